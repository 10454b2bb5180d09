//! Deskhand's hands in programs of other languages.

use crate::support::*;

#[test]
fn a_c_program_writes_a_note() {
    let stage = Stage::new();
    let mut compiler = stage.program("cc");
    compiler.args([
        "-std=c11",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-o",
        "note",
        &program_file("note.c"),
        "-I",
    ]);
    Ran::of(compiler.arg(repository().join("crates/ffi/include")).arg(library())).exits(0);
    let calls = [act("Open", &["open = mousepad note.txt"]), act("Save", &["key = ctrl+s"])];
    Ran::of(stage.on_desktop("./note").args(calls.map(|(_, arguments)| arguments.to_string())))
        .exits(0);
    stage.await_file("note.txt", |text| text == "--来自 C");
}

#[test]
fn python_writes_a_note_through_ctypes() {
    let stage = Stage::new();
    let example = repository().join("examples/embed.py");
    Ran::of(stage.on_desktop(python()).args([
        example,
        library(),
        stage.path("note.txt"),
        "你好".into(),
    ]))
    .exits(0);
    stage.await_file("note.txt", |text| text == "你好");
}

#[test]
fn a_server_s_own_tool_operates_an_app_over_the_bridge() {
    let sandbox = Sandbox::new();
    let example = repository().join("examples/bridge_server.py");
    let notes =
        server("notes", &format!("exec {} {}", python(), example.display())) + "bridge = true";
    let results = sandbox.results(
        &["--yes", "--offscreen"],
        &[("notes__write_note", json!({"text": "过桥"}))],
        &notes,
    );
    assert_eq!(sandbox.read("note.txt"), "过桥", "{results:?}");
}
