//! Repairing a script whose target is gone.

use super::*;

/// The ref that the last message's outline gives to `name`.
fn ref_of(request: &Request, name: &str) -> String {
    let brief = request.body["messages"][1]["content"].to_string();
    let rest =
        brief.split_once(&format!("\\\"{name}\\\" e")).unwrap_or_else(|| panic!("{brief}")).1;
    format!("e{}", rest.split(|c: char| !c.is_ascii_digit()).next().unwrap())
}

#[test]
fn a_lost_target_is_found_by_the_step_s_words() {
    let stage = Stage::new();
    open_buttons(&stage, &mut stage.client(), &["Save changes", "Export", "Delete"]);
    let steps = [
        "Save the changes. [click:Save] [expect:Did Save*]",
        "Press Export. [click:coord=50%,99%]",
    ];
    stage.save_script("two", "timeout: 1", &steps);
    let before = stage.read(&script_file("two"));
    stage.replay(&["two"]).exits(1);

    stage
        .replay(&["two", "--heal"])
        .exits(0)
        .stdout
        .holds("This repair was not written")
        .holds("+1. Save the changes. [click:\"Save changes\"]");
    assert_eq!(stage.read(&script_file("two")), before);
    stage.replay(&["two", "--heal", "--yes"]).exits(0).stdout.holds("Repaired");

    let repaired = before
        .replace("[click:Save]", "[click:\"Save changes\"]")
        .replace("coord=50%,99%", "\"Export\"");
    assert_eq!(stage.read(&script_file("two")), repaired);
    stage.replay(&["two"]).exits(0);
    assert_eq!(stage.read("clicks.txt"), "Save changes\nExport\n".repeat(3));
}

#[test]
fn a_model_s_repair_passes_the_gate_and_the_next_expectation() {
    let stage = Stage::new();
    open_buttons(&stage, &mut stage.client(), &["Store", "Export", "Delete"]);
    stage.save_script("save", "timeout: 1", &["Save it. [click:Save]", "[expect:Did Store]"]);
    let before = stage.read(&script_file("save"));
    let mut choices = ["Delete", "Export", "Store"].into_iter();
    let model = ScriptedModel::deciding(move |request| {
        say(&format!("**TARGET** {}", ref_of(request, choices.next().unwrap())))
    })
    .unwrap();
    stage.use_model(&model, "chat", "");

    stage.replay(&["save", "--heal"]).exits(1).stderr.holds("involve \"delete\"");
    stage
        .replay(&["save", "--heal", "--yes"])
        .exits(1)
        .stderr
        .holds("The repair of step 1 is not offered");
    assert_eq!(stage.read(&script_file("save")), before);
    stage.replay(&["save", "--heal", "--yes"]).exits(0);
    stage.replay(&["save"]).exits(0);

    assert_eq!(
        (stage.read("clicks.txt").as_str(), model.requests().len()),
        ("Export\nStore\nStore\n", 3)
    );
}

#[test]
fn a_step_gains_hints_unless_it_depends_on_the_moment() {
    let stage = Stage::new();
    let list = "foreach name [glob -directory reports -tails *] { pack [button .b[incr n] -text $name -command [list note $name]] -pady 6 }";
    stage.write("app.tcl", buttons(&["Refresh"]) + list);
    stage.save_script(
        "report",
        "",
        &["[open:wish app.tcl]", "Refresh the list.", "Pick the newest report.", "[close]"],
    );
    // It calls both steps repeatable, as a careless model would.
    let model = ScriptedModel::deciding(|request| {
        let brief = request.body["messages"][1]["content"].to_string();
        let newest = ["March", "February"].into_iter().find(|month| brief.contains(month)).unwrap();
        let name = if brief.contains("The step: Refresh") { "Refresh" } else { newest };
        match request.results.is_empty() {
            true => call(&[act("Press it", &[&format!("click {}", ref_of(request, name))])]),
            false => say("DONE"),
        }
    })
    .unwrap();
    stage.use_model(&model, "chat", "vision = true");
    ["January", "February"].iter().for_each(|month| stage.write(&format!("reports/{month}"), ""));

    stage.replay(&["report", "--heal", "--yes"]).exits(0);
    stage
        .read(&script_file("report"))
        .holds("2. Refresh the list. [click:\"Refresh\"]\n3. Pick the newest report.\n");
    stage.write("reports/March", "");
    stage.replay(&["report", "--heal", "--yes"]).exits(0);

    assert_eq!(stage.read("clicks.txt"), "Refresh\nFebruary\nRefresh\nMarch\n");
    assert_eq!((model.requests().len(), model.requests()[0].images), (6, 1));
}

#[test]
fn a_model_that_babbles_and_then_loops_is_stopped() {
    let stage = Stage::new();
    let drawn = "pack [canvas .c -width 300 -height 100]\n\
        foreach {text x} {保存 70 删除 220} { .c bind [.c create text $x 50 -text $text -font {{Noto Sans CJK SC} 14}] <1> [list note $text] }";
    open_tk(&stage, &mut stage.client(), &(buttons(&[]) + drawn));
    stage.save_script("save", "", &["保存。 [click:保存]", "关闭提示。", "[shell:touch reached]"]);
    let mut first = Some(say("1.0"));
    let model = ScriptedModel::deciding(move |_| {
        first.take().unwrap_or(call(&[act("Again", &["key = f9"])]))
    })
    .unwrap();
    stage.use_model(&model, "chat", "");

    stage
        .replay(&["save", "--yes"])
        .exits(1)
        .stderr
        .holds("Step 2 failed")
        .holds("repeated a call");

    assert_eq!((stage.read("clicks.txt").as_str(), stage.has("reached")), ("保存\n", false));
    assert!(model.requests().len() <= 4);
}
