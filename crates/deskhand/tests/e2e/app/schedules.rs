//! Schedules are added, run and removed in the window. The crontab is a file in the sandbox.

use crate::support::*;

#[test]
fn a_schedule_is_approved_run_approved_again_and_removed() {
    let sandbox = Sandbox::new();
    sandbox.install_crontab("");
    sandbox.save_script("note", "params:\n  word: {}", &["[shell:echo {{word}} >> out.txt]"]);
    let path =
        format!("{}:{}", sandbox.path("../home/bin").display(), std::env::var("PATH").unwrap());
    let app = App::with(|program| {
        let mut command = sandbox.program(program);
        command.env("PATH", &path).env("DESKHAND_SCHEDULER", "cron");
        command
    });

    app.drive("schedules.mjs", "looks_after_schedules", &[]);

    assert_eq!(sandbox.read("out.txt"), "hello\nhello again\none again\ntwo again\n");
    sandbox.read("../home/crontab").holds("* * * * * ").lacks("15 7 * * *");
    sandbox.run(&["schedule", "list"]).stdout.holds("inbox: for each file").lacks("every day");
}
