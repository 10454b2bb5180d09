//! `deskhand test`, which runs scripts as a test suite.

use rustix::process::Signal;

use super::*;

#[test]
fn a_suite_compares_pictures_and_reports_in_text() {
    let sandbox = Sandbox::new();
    let lamp = |colour: &str| {
        sandbox.write("app.tcl", format!("pack [frame .f -width 200 -height 100 -background gray]; place [frame .l -width 20 -height 20 -background {colour}] -x 9 -y 9"))
    };
    sandbox.write("gui/_open.md", "## Steps\n1. [open:wish app.tcl]");
    sandbox.write(
        "gui/strict.md",
        "## Steps\n1. [run:_open]\n2. <script>alert(1)</script> \u{1} & [snapshot:lamp]",
    );
    sandbox.write("gui/lax.md", "## Steps\n1. [run:_open] [snapshot:lamp 5%]");
    lamp("red");
    sandbox.run(&["test", "gui/lax.md", "--yes"]).exits(1).stdout.holds("run with --accept");
    sandbox
        .run(&["test", "gui", "--yes", "--accept"])
        .exits(0)
        .stdout
        .holds("2 of 2 scripts passed");
    lamp("green");
    sandbox.write("gui/typo.md", "## Steps\n1. [clik:a]");

    let ran = sandbox.run(&["test", "gui", "--yes", "--jobs", "2", "--report", "out"]).exits(1);

    ran.stdout
        .holds("ok    gui/lax.md")
        .holds("2.000% of the pixels differ")
        .holds("1 of 3 scripts passed");
    let page = sandbox.read("out/report.html");
    page.holds("&lt;script&gt;alert(1)").lacks("<script").holds("typo.md:2: `clik` is no verb");
    assert_eq!(page.matches("src=\"data:image/png").count(), 4);
    let read = "import xml.etree.ElementTree as x; s = x.parse('out/junit.xml').find('testsuite'); print([s.get(k) for k in ('tests', 'failures', 'errors')], s.find('*[failure]').get('name'))";
    assert_eq!(
        Ran::of(sandbox.program("/usr/bin/python3").args(["-c", read])).exits(0).stdout,
        "['3', '1', '1'] gui/strict.md\n"
    );
    sandbox.assert_nothing_is_left();
}

#[test]
fn a_report_has_no_fixed_text_that_may_be_a_password() {
    let sandbox = Sandbox::new();
    sandbox.write("app.tcl", "pack [entry .e -show *]; focus .e");
    sandbox.write("gui/_enter.md", "---\nparams:\n  word: {}\n---\n## Steps\n1. [type:{{word}}]");
    sandbox.write(
        "gui/login.md",
        "## Steps\n1. [open:wish app.tcl] [type:CANARY-1] [run:_enter word=CANARY-2]",
    );
    sandbox.run(&["test", "gui", "--yes", "--report", "out"]).exits(0).stdout.lacks("CANARY");
    for report in ["out/junit.xml", "out/report.html"] {
        sandbox.read(report).holds("[type:…]").holds("[type:{{word}}]").lacks("CANARY");
    }
}

#[test]
fn shards_cover_the_suite_once_and_each_script_has_its_own_desktop() {
    let sandbox = Sandbox::new();
    for name in ["a", "b", "sub/c"] {
        sandbox.write(&format!("gui/{name}.md"), format!("## Steps\n1. [shell:echo {name} >> ran.txt; echo $DBUS_SESSION_BUS_ADDRESS >> buses.txt]"));
    }
    for shard in ["2/2", "1/2"] {
        sandbox.run(&["test", "gui", "--yes", "--jobs", "1", "--shard", shard]).exits(0);
    }
    assert_eq!(sandbox.read("ran.txt"), "b\na\nsub/c\n");
    assert_eq!(
        sandbox.read("buses.txt").lines().collect::<std::collections::HashSet<_>>().len(),
        3
    );
    sandbox.run(&["test", "gui", "--shard", "0/2"]).exits(2);
}

#[test]
fn ctrl_c_ends_every_desktop() {
    let sandbox = Sandbox::new();
    sandbox.write("slow.md", "## Steps\n1. [shell:touch began; sleep 500]");
    let child = sandbox.spawn(&["test", "slow.md", "--yes"]);
    assert!(eventually(|| sandbox.has("began")));
    Ran::after(Signal::INT, child).exits(130);
    sandbox.assert_nothing_is_left();
}
