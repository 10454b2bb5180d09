//! `deskhand init` and `deskhand doctor`.

use clap::ValueEnum;
use deskhand_host::{Folders, Host, Verdict};

use crate::args::Part;
use crate::{Exit, Fatal, terminal};

pub fn init() -> Result<Exit, Fatal> {
    for (path, is_new) in Folders::find()?.init()? {
        terminal::result(&format!(
            "{} {}",
            if is_new { "Created" } else { "Kept   " },
            path.display()
        ));
    }
    terminal::result("Next: name a model in config.toml, then run `deskhand doctor`.");
    Ok(Exit::Done)
}

pub async fn doctor(parts: Vec<Part>) -> Result<Exit, Fatal> {
    let host = Host::load()?;
    let mut exit = Exit::Done;
    for part in if parts.is_empty() { Part::value_variants() } else { &parts } {
        let part = match part {
            Part::Settings => deskhand_host::Part::Settings,
            Part::Desktop => deskhand_host::Part::Desktop,
            Part::Ocr => deskhand_host::Part::Ocr,
            Part::Mcp => deskhand_host::Part::Mcp,
            Part::Model => deskhand_host::Part::Model,
        };
        for check in host.check(part).await {
            terminal::check(&check);
            if check.verdict == Verdict::Failed {
                exit = Exit::Failed;
            }
        }
    }
    Ok(exit)
}
