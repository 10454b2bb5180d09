//! Installed apps, from their bundles.

use std::path::PathBuf;

use deskhand_process::Detached;

use crate::{Apps, Error, InstalledApp, Purpose, Result};

const FOLDERS: [&str; 4] = [
    "/Applications",
    "/Applications/Utilities",
    "/System/Applications",
    "/System/Applications/Utilities",
];
const FINDER: &str = "/System/Library/CoreServices/Finder.app";
const PURPOSES: [(Purpose, &[&str]); 6] = [
    (Purpose::TextEditor, &["TextEdit"]),
    (Purpose::Browser, &["Safari", "Google Chrome", "Firefox"]),
    (Purpose::Calculator, &["Calculator"]),
    (Purpose::FileManager, &["Finder"]),
    (Purpose::Spreadsheet, &["Numbers", "Microsoft Excel"]),
    (Purpose::Terminal, &["Terminal", "iTerm"]),
];

pub(super) struct Bundles;

fn describe(bundle: PathBuf) -> Option<InstalledApp> {
    let name = bundle.file_name()?.to_str()?.strip_suffix(".app")?.to_owned();
    let purposes = PURPOSES
        .iter()
        .filter(|(_, apps)| apps.contains(&name.as_str()))
        .map(|(purpose, _)| *purpose)
        .collect();
    Some(InstalledApp {
        aliases: vec![name.clone()],
        name,
        generic_names: Vec::new(),
        purposes,
        command: vec!["open".into(), "-a".into(), bundle.to_str()?.into()],
        folder: None,
    })
}

impl Apps for Bundles {
    fn installed(&self) -> Vec<InstalledApp> {
        let folders = FOLDERS
            .map(PathBuf::from)
            .into_iter()
            .chain(std::env::home_dir().map(|home| home.join("Applications")));
        let bundles =
            folders.flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
        bundles.chain([FINDER.into()]).filter_map(describe).collect()
    }

    fn preferred(&self, _: Purpose) -> Option<String> {
        None
    }

    fn opener(&self, file_or_url: &str) -> Result<Vec<String>> {
        Ok(vec!["open".into(), file_or_url.into()])
    }

    fn launch(
        &self,
        words: &[String],
        context: crate::LaunchContext<'_>,
    ) -> Result<Option<Detached>> {
        let (program, arguments) = words.split_first().ok_or(Error::Unsupported)?;
        let mut command = tokio::process::Command::new(program);
        command.args(arguments);
        crate::apps::start(command, context)
    }

    fn kill(&self, pid: u32) -> Result<()> {
        // SAFETY: the call takes no pointers, and a positive id names one process.
        let is_done = i32::try_from(pid)
            .is_ok_and(|pid| pid > 0 && unsafe { libc::kill(pid, libc::SIGKILL) } == 0);
        if is_done {
            Ok(())
        } else {
            Err(Error::Failed(format!(
                "process {pid} cannot be ended: {}",
                std::io::Error::last_os_error()
            )))
        }
    }
}
