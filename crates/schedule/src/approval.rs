//! Finds what a schedule's script may do now, and whether that is still what the user approved.

use std::path::Path;

use deskhand_config::{Config, RuntimeOptions};
use deskhand_script::{Data, EFFECTS, Permissions, Request};
use deskhand_toolbox::tr;

use crate::folder::ScheduleFolder;
use crate::store::Schedule;
use crate::{Result, invalid};

/// Why a schedule's script may not run.
#[derive(Debug)]
pub enum Objection {
    /// It has changed since it was approved.
    Changed,
    /// It, or the settings, cannot be used, for this reason.
    Broken(String),
}

impl Objection {
    /// The reason and the next step, for the schedule in `folder`.
    pub fn describe(self, folder: &ScheduleFolder) -> String {
        match self {
            Self::Changed => tr!(
                "The script has changed since you approved it. Approve it again in the window, or with `deskhand schedule add {name}`.",
                name = folder.quoted_name()
            ),
            Self::Broken(why) => why,
        }
    }
}

/// What `request` may do when it runs in `workspace`.
pub(crate) async fn permissions(request: &Request, workspace: &Path) -> Result<Permissions> {
    let start = async { Config::load_in(workspace)?.start_tools(RuntimeOptions::default()).await };
    let runtime = start.await.or_else(|error| invalid(error.to_string()))?;
    runtime.scripts.permissions(request, &runtime.toolbox.begin("script", EFFECTS)).await
}

impl Schedule {
    /// The request as far as it bears on the permissions. The values among the flags were checked when it was added.
    pub(crate) fn request(&self) -> Request {
        let mut words = self.flags.iter().flat_map(|flag| match flag.strip_prefix("--app=") {
            Some(app) => vec!["--app", app],
            None => vec![flag.as_str()],
        });
        Request {
            script: self.script.to_string_lossy().into(),
            app: words.find(|&word| word == "--app").and_then(|_| words.next()).map(String::from),
            data: Some(Data::default()),
            ..Request::default()
        }
    }

    /// Fails unless the script is still the one that the user approved.
    pub async fn check_approval(&self) -> Result<(), Objection> {
        match permissions(&self.request(), &self.workspace).await {
            Ok(permissions) if permissions.fingerprint == self.fingerprint => Ok(()),
            Ok(_) => Err(Objection::Changed),
            Err(error) => Err(Objection::Broken(error.message)),
        }
    }
}
