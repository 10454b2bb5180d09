//! Scripts that call MCP tools, built-in tools and commands.

use super::*;

fn sums() -> String {
    server("sums", &format!("exec {}", everything())) + "read_only_tools = []\n"
}

#[test]
fn answers_become_values_and_a_second_channel_decides_a_row() {
    let sandbox = Sandbox::new();
    sandbox.configure(&(sums() + &server("unused", "touch started")));
    let steps = [
        r#"[call:weather = sums.get-structured-content {"location": "Chicago"}]"#,
        r#"[call:sum = sums.get-sum {"a": {{weather.humidity}}, "b": "{{amount}}"}]"#,
        r#"[commit] [call:write {"path": "last.txt", "content": "{{name}} on {{today}}"}]"#,
        "[output:stored = echo noise >&2; grep -c Ann last.txt || true]",
        "[if:{{stored}} != 1] [fail:The file has it {{stored}} times]",
    ];
    sandbox.save_script("add", "params:\n  name: {}\n  amount: {}", &steps);
    sandbox.write("rows.csv", "name,amount\nAnn,1000\n\"\"\"}, {{today}}\",0\n");

    sandbox.run(&["script", "run", "add", "--yes", "--data", "rows.csv"]).exits(1);

    assert_eq!(statuses(&sandbox), ["done", "check"]);
    sandbox.read("rows.add.results.csv").holds("and 1000 is 1082").holds("has it 0 times");
    assert_eq!(sandbox.read("last.txt") + "\n", sandbox.sh("date +'\"}, {{today}} on %F'"));
    assert!(!sandbox.has("started"));
    sandbox.assert_nothing_is_left();

    sandbox.save_script("add", "", &["[shell:touch began]", "[call:sums.get-total]"]);
    sandbox
        .run(&["script", "run", "add", "--yes"])
        .exits(2)
        .stderr
        .holds("It has: ")
        .holds("get-sum");
    assert!(!sandbox.has("began"));
}

#[test]
fn an_approval_covers_one_step_with_any_values() {
    let sandbox = Sandbox::new();
    sandbox.configure(&sums());
    let steps = [
        r#"[for_each:n = [1, 2]] [call:sums.get-sum {"a": {{n}}, "b": 1}]"#,
        r#"[call:sums.get-sum {"a": 5, "b": 1}]"#,
    ];
    sandbox.save_script("add", "", &steps);
    sandbox.run(&["script", "run", "add"]).exits(1).stderr.holds("nobody is there to ask");

    let mut terminal = sandbox.at_terminal(&["script", "run", "add"]);
    for (shown, answer) in [(r#"{"a":"{{n}}","b":1}"#, "y"), (r#"{"a":5,"b":1}"#, "n")] {
        terminal.exp_string("with any values").unwrap();
        terminal.exp_string("[n] no").unwrap().holds(shown).lacks("once");
        terminal.send_line(answer).unwrap();
    }
    terminal.exp_string("The user said no").unwrap();
}

#[test]
fn a_saved_task_keeps_its_calls_and_edits_and_ties_values_to_answers() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::playing([
        call(&[("sums__get-structured-content", json!({"location": "Chicago"}))]),
        call(&[shell("cat number.txt"), shell("ls"), read("report.txt")]),
        call(&[(
            "edit",
            json!({"path": "report.txt", "edits": [{"old": "END", "new": "No. A-1001\nEND"}]}),
        )]),
        call(&[("write", json!({"path": "sky.txt", "content": "Light rain / drizzle"}))]),
        say("done"),
    ])
    .unwrap();
    sandbox.use_model(&model, "chat", &server("sums", &format!("exec {}", everything())));
    sandbox.write("number.txt", "A-1001\n");
    sandbox.write("report.txt", "END\n");

    sandbox.run(&["run", "--yes", "--save-as", "report", "Report on Chicago"]).exits(0);

    sandbox.read(&script_file("report")).holds("location: { default: \"Chicago\" }").lacks("ls]");
    sandbox.write("number.txt", "A-1002\n");
    sandbox.run(&["script", "run", "report", "--yes", "location=New York"]).exits(0);
    assert_eq!(sandbox.read("report.txt"), "No. A-1001\nNo. A-1002\nEND\n");
    assert_eq!(sandbox.read("sky.txt"), "Cloudy");
}
