//! `deskhand init`, `trust`, `rules` and `acp --setup`.

use deskhand_config::{Config, Folders, Trust};

use crate::{Exit, Fatal, terminal};

pub fn init(template: Option<&str>) -> Result<Exit, Fatal> {
    let folders = Folders::find()?;
    for (path, is_new) in folders.init()? {
        terminal::report(&format!(
            "{} {}",
            if is_new { "Created" } else { "Kept   " },
            path.display()
        ));
    }
    terminal::report(&match template {
        Some(name) => super::template::apply(&folders, name)?.join("\n"),
        None => "Next: `deskhand doctor` says what works, and what is still to be set up.".into(),
    });
    Ok(Exit::Done)
}

pub fn trust(is_trusted: bool) -> Result<Exit, Fatal> {
    let config = Config::load()?;
    let project = config.project();
    project.set_trust(is_trusted)?;
    terminal::report(&match project.trust() {
        Trust::NotNeeded => "This project has no files that need trust.".into(),
        Trust::Trusted => {
            format!("{}This project is trusted, until these files change.", project.contents())
        }
        Trust::Undecided | Trust::Denied => "This project is not trusted.".into(),
    });
    Ok(Exit::Done)
}

pub fn rules(revoke: Option<&str>) -> Result<Exit, Fatal> {
    terminal::result(&deskhand_session::rules::revoke_and_list(&Config::load()?, revoke)?);
    Ok(Exit::Done)
}

pub async fn choose_model() -> Result<Exit, Fatal> {
    super::wizard::wizard(&Config::load()?).await?;
    Ok(Exit::Done)
}
