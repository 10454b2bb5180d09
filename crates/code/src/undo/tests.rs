//! Random tasks, each of which is undone and redone.

use std::fs;
use std::path::Path;
use std::process::Command;

use deskhand_toolbox::{RuleContext, Workspace, effect};

use super::*;

const SEEDS: u64 = 40;
const NAMES: [&str; 9] = ["a", "b", "d", "e", "d/a", "d/b", "d/e", "e/a", "d/e/a"];

fn sh(script: &str, folder: &Path) -> String {
    let output = Command::new("sh").args(["-c", script]).current_dir(folder).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn random_script(random: &mut fastrand::Rng) -> String {
    let command = |_| {
        let [one, other] = [(); 2].map(|()| random.choice(NAMES).unwrap());
        match random.u8(..10) {
            0 | 1 => format!("[ -L {one} ] || echo {} >> {one}", random.u16(..)),
            2 | 3 => format!("mkdir -p {one}"),
            4..=6 => format!("mv {one} {other}"),
            7 => format!("rm -r {one}"),
            8 => format!("cp -r {one} {other}"),
            _ if random.bool() => format!("ln -s nowhere {one}"),
            _ => format!("chmod 7{}0 {one}", random.u8(..8)),
        }
    };
    (0..8).map(command).collect::<Vec<_>>().join("\n")
}

#[tokio::test]
async fn any_task_is_undone_and_redone_exactly() {
    let events = Events::default();
    let everything = "find . ! -type f -printf '%p %y %m %l\\n' -o -printf '%p %m %T@ ' -exec cksum {} \\; | sort";
    for seed in 0..SEEDS {
        let (folder, random) = (tempfile::tempdir().unwrap(), &mut fastrand::Rng::with_seed(seed));
        let root = &folder.path().join("work");
        fs::create_dir(root).unwrap();
        let set_up = format!(
            "mkdir d; echo key > d/.env; mkdir d/.git; echo x > d/.git/HEAD\n{}",
            random_script(random)
        );
        sh(&set_up, root);
        let rules = Rules::new(&[], Workspace::new(root).unwrap(), RuleContext::default()).unwrap();
        let checkpoints = Checkpoints::new(folder.path().join("undo"), Vec::new(), rules.into());
        let before = sh(everything, root);

        checkpoints.begin("task", Some("id"));
        let scripts = [(); 2].map(|()| random_script(random));
        for script in &scripts {
            let run = effect::Run {
                command: "make".into(),
                confinement: effect::Confinement::Usual,
                is_background: false,
            };
            checkpoints.before((&run).into(), &events).await;
            sh(script, root);
            checkpoints.after(&events).await;
        }
        checkpoints.finish(&events).await;
        let after = sh(everything, root);

        for (direction, wanted) in
            [(Direction::Undo, &before), (Direction::Redo, &after), (Direction::Undo, &before)]
        {
            let report =
                checkpoints.reversal(direction).await.unwrap().apply(&[]).await.unwrap().report;
            // A protected file has no copy, so its loss or duplication is only reported.
            if before == after
                || report.contains("No copy exists")
                || report.contains("protected or")
            {
                break;
            }
            assert_eq!(
                &sh(everything, root),
                wanted,
                "seed {seed}, {direction:?}\n{set_up}\n{scripts:#?}\n{report}"
            );
        }
    }
}
