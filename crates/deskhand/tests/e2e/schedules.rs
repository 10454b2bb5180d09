//! Scripts that run by themselves. The crontab is a file in the sandbox, and the test runs its lines as cron would.

use std::process::{Command, Stdio};

use rustix::process::Signal;

use crate::support::*;

const OWN_JOB: &str = "0 3 * * * backup\n";

/// A user who is logged in to a desktop, and has a crontab.
struct User(Stage);

impl std::ops::Deref for User {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        &self.0
    }
}

impl User {
    fn new() -> Self {
        let user = Self(Stage::new());
        user.install_crontab(OWN_JOB);
        user.write("../services.py", include_str!("programs/desktop_services.py"));
        // With no runtime folder of a private desktop, this passes for a program of the user's own login.
        user.sh("env -u XDG_RUNTIME_DIR /usr/bin/python3 ../services.py >/dev/null 2>&1 &");
        user.await_service("org.freedesktop.ScreenSaver");
        user
    }

    fn await_service(&self, name: &str) {
        let list =
            "dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames";
        assert!(eventually(|| self.sh(list).contains(name)));
    }

    fn command(&self, args: &[&str]) -> Command {
        let path =
            format!("{}:{}", self.path("../home/bin").display(), std::env::var("PATH").unwrap());
        let mut command = self.on_desktop(DESKHAND);
        command.arg("schedule").args(args).env("PATH", path).env("DESKHAND_SCHEDULER", "cron");
        command
    }

    fn schedule(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// The crontab's last job, with no more variables than cron sets. No system bus is to be found.
    fn cron(&self) -> Command {
        let crontab = self.read("../home/crontab");
        let job = crontab.lines().last().unwrap().splitn(6, ' ').last().unwrap();
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", &format!("exec {job}")])
            .current_dir("/")
            .stdin(Stdio::null())
            .env_clear();
        command.env("HOME", self.sh("printf %s ~")).env("PATH", "/usr/bin:/bin");
        command
            .env("GSETTINGS_BACKEND", "memory")
            .env("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/dev/null");
        command
    }

    /// Runs cron's job, and returns the statuses that it added to the log.
    fn wake(&self) -> Vec<String> {
        let log = || self.schedule(&["log", "--json", "-n", "100"]).exits(0).events();
        let known = log().len();
        self.cron().status().unwrap();
        log()[known..].iter().map(|entry| entry["status"].as_str().unwrap().to_owned()).collect()
    }

    /// Makes it seem that the schedule was added so long ago, and has not been woken since.
    fn backdate(&self, name: &str, minutes: i64) {
        let file = |kind: &str| format!("../deskhand/schedules/{name}/{kind}.json");
        for (kind, field) in [("schedule", "added"), ("state", "handled_until")] {
            if self.has(&file(kind)) {
                let mut json: Value = serde_json::from_str(&self.read(&file(kind))).unwrap();
                json[field] =
                    json!(jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes));
                self.write(&file(kind), json.to_string());
            }
        }
    }

    fn take_notifications(&self) -> String {
        self.sh("cat notified.txt; rm -f notified.txt")
    }
}

#[test]
fn a_dropped_table_is_entered_once_though_deskhand_is_killed() {
    let user = User::new();
    let enter = "[shell:echo {{order}} >> ledger.txt; test {{order}} != B || sleep 600]";
    user.save_script("orders", "params:\n  order: {}", &[enter]);
    let add = ["add", "orders", "--when-file", "inbox/*.csv", "--settle", "0s"];
    user.schedule(&add).exits(1).stdout.holds(enter);
    assert_eq!(user.read("../home/crontab"), OWN_JOB);
    user.schedule(&[&add[..], &["--yes"]].concat()).exits(0);

    user.write("inbox/monday.csv", "order\nA\nB\nC\n");
    let job = user.cron().spawn().unwrap();
    user.await_file("ledger.txt", |ledger| ledger == "A\nB\n");
    assert!(user.wake().is_empty());
    user.schedule(&["run", "orders"]).exits(1).stderr.holds("is running already");
    Ran::after(Signal::KILL, job);

    assert_eq!(user.wake(), ["interrupted", "failed"]);
    assert_eq!(user.read("ledger.txt"), "A\nB\nC\n");
    user.take_notifications()
        .holds("orders interrupted (inbox/monday.csv)")
        .holds("not repeated: row 3");
    assert!(user.wake().is_empty());
    user.sh("mv inbox/monday.orders.results.csv .");
    user.schedule(&["run", "orders"]).exits(1).stdout.holds("results file is gone");
    user.sh("mv monday.orders.results.csv inbox");
    user.run(&["script", "review", "orders", "--data", "inbox/monday.csv", "--stored", "3"])
        .exits(0);
    user.schedule(&["run", "orders"]).exits(0);

    user.sh("cp inbox/monday.csv inbox/again.csv");
    assert_eq!(user.wake(), ["skipped"]);
    user.write("inbox/tuesday.csv", "order\nD\n");
    assert_eq!(user.wake(), ["done"]);
    assert!(user.wake().is_empty());
    assert_eq!(user.read("ledger.txt"), "A\nB\nC\nD\n");

    user.schedule(&["remove", "orders"]).exits(0);
    assert_eq!(user.read("../home/crontab"), OWN_JOB);
    user.schedule(&["run", "orders"]).exits(2);
}

#[test]
fn cron_finds_the_desktop_and_the_keychain_and_the_user_hears_of_each_run_that_did_not_happen() {
    const PASSWORD: &str = "correct-horse-电池";
    let user = User::new();
    user.sh("printf login | gnome-keyring-daemon --unlock --components=secrets >/dev/null 2>&1");
    user.await_service("org.freedesktop.secrets");
    let steps = [
        "[shell:printf %s {{password}} | rev > proof.txt]",
        "[open:mousepad note.txt] [set:textfield = Morning] [click:File > Save]",
    ];
    user.save_script("note", "params:\n  password: { secret: true }", &steps);
    let add = ["add", "note", "--every", "1h", "--yes"];
    user.schedule(&add).exits(2).stderr.holds("Set DESKHAND_SECRET_PASSWORD");
    Ran::of(user.command(&add).env("DESKHAND_SECRET_PASSWORD", PASSWORD))
        .exits(0)
        .stdout
        .holds("mousepad note.txt");

    user.write("locked", "");
    user.backdate("note", 180);
    assert_eq!(user.wake(), ["missed", "blocked"]);
    user.take_notifications().holds("Runs missed: 2").holds("The screen is locked");
    user.backdate("note", 120);
    assert_eq!(user.wake(), ["missed", "blocked"]);
    assert!(!user.has("proof.txt") && !user.has("notified.txt"));

    user.sh("rm locked");
    user.backdate("note", 60);
    assert_eq!(user.wake(), ["done"]);
    user.await_file("note.txt", |note| note == "Morning");
    assert_eq!(user.read("proof.txt").trim_end(), PASSWORD.chars().rev().collect::<String>());
    assert_eq!(user.sh(&format!("grep -rl {PASSWORD} ..; true")) + &user.take_notifications(), "");

    let stored = || user.sh("secret-tool search service deskhand 2>&1; true");
    stored().holds(PASSWORD);
    user.schedule(&["remove", "note"]).exits(0);
    stored().lacks(PASSWORD);
}

#[test]
fn only_what_was_approved_runs() {
    let user = User::new();
    user.save_script("report", "", &["[run:part]", r#"[call:read {"path": "out.txt"}]"#]);
    user.save_script("part", "", &["[shell:echo one >> out.txt]"]);
    user.schedule(&["add", "report", "--at", "8:30", "--yes"])
        .exits(0)
        .stdout
        .holds("echo one")
        .holds("[call:read");
    user.read("../home/crontab").holds("\n30 8 * * * ");
    user.schedule(&["run", "report"]).exits(0);

    user.save_script("part", "", &["[shell:echo two >> out.txt]"]);
    user.schedule(&["run", "report"]).exits(1);
    user.take_notifications().holds("has changed since you approved it");
    // The run checks too, since the script may change as it starts.
    let stored: Value =
        serde_json::from_str(&user.read("../deskhand/schedules/report/schedule.json")).unwrap();
    user.replay(&["report", "--yes", "--approved", stored["fingerprint"].as_str().unwrap()])
        .exits(2);
    user.schedule(&["list"]).stdout.holds("every day at 08:30").holds("has changed");
    user.schedule(&["add", "report", "--yes"]).exits(0).stdout.holds("echo two");
    user.schedule(&["run", "report"]).exits(0);

    user.configure("[safety]\ndeny_commands = ['echo']");
    user.schedule(&["run", "report"]).exits(1);
    user.take_notifications().holds("deny_commands");
    assert_eq!(user.read("out.txt"), "one\ntwo\n");

    user.save_script("vague", "", &["Tidy up."]);
    user.save_script(
        "login",
        "params:\n  user: {}\n  password: { secret: true }",
        &["[type:{{user}}{{password}}]"],
    );
    for (args, error) in [
        (&["vague"][..], "has no hint"),
        (&["login"], "`user` has no value"),
        (&["login", "--", "user=a", "password=b"], "is a secret"),
        (&["report", "--", "--heal"], "takes no --heal"),
        (&["report", "--name", "../up"], "cannot be a schedule's name"),
    ] {
        user.schedule(&[&["add", "--yes", "--every", "5m"], args].concat())
            .exits(2)
            .stderr
            .holds(error);
    }
    assert_eq!(user.read("../home/crontab").lines().count(), 3);
}
