//! The scripts in `examples/`. `sign_in` is with the browser's tests.

use super::*;

fn run_example(stage: &Stage, name: &str, flags: &[&str]) {
    let file = repository().join(format!("examples/{name}.md"));
    stage.replay(&[&[file.to_str().unwrap(), "--yes"], flags].concat()).exits(0);
}

#[test]
fn save_note() {
    let stage = Stage::new();
    run_example(&stage, "save_note", &["--set", "text=你好"]);
    stage.await_file("note.txt", |text| text == "你好");
}

#[test]
fn replace_text() {
    let stage = Stage::new();
    stage.write("a.txt", "red, green, red");
    stage.write("words.csv", "old,new\nred,红\ngreen,绿\n");
    run_example(&stage, "replace_text", &["--set", "file=a.txt", "--data", "words.csv"]);
    assert_eq!(stage.read("a.txt"), "红, 绿, 红");
}

#[test]
fn calculate() {
    let stage = Stage::new();
    run_example(&stage, "calculate", &["--set", "sum=12*(3+4)"]);
    assert_eq!(stage.read("results.txt"), "12*(3+4) = 84\n");
}

#[test]
fn cmake_option() {
    let stage = Stage::new();
    configure_cmake(&stage, "option(GREET \"\")");
    run_example(&stage, "cmake_option", &["--set", "option=GREET"]);
    stage.await_file("build/CMakeCache.txt", |cache| cache.contains("GREET:BOOL=ON"));
}
