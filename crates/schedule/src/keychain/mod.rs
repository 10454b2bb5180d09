//! Keeps a schedule's secrets in the system's keychain.

#[cfg(not(target_os = "linux"))]
mod native;
#[cfg(target_os = "linux")]
mod secret_service;

use std::time::Duration;

use deskhand_toolbox::tr;

#[cfg(not(target_os = "linux"))]
use self::native as system;
#[cfg(target_os = "linux")]
use self::secret_service as system;
use crate::folder::ScheduleFolder;
use crate::{Result, failure};

const SERVICE: &str = "deskhand";
/// A keychain may ask for its password on the desktop, where there may be nobody to answer.
const TIMEOUT: Duration = Duration::from_secs(60);

async fn in_time<T>(request: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    let answer = tokio::time::timeout(TIMEOUT, request).await;
    answer.unwrap_or_else(|_| Err("it did not answer, or was not unlocked, within a minute".into()))
}

/// The secrets of one schedule, by the names of their variables.
pub(crate) struct Keychain(String);

impl Keychain {
    /// The secrets of the schedule in `folder`.
    pub(crate) fn of(folder: &ScheduleFolder) -> Self {
        Self(folder.id())
    }

    fn account(&self, variable: &str) -> String {
        format!("{}/{variable}", self.0)
    }

    /// Reads a secret, if it is there. This does not unlock the keychain.
    pub(crate) async fn get(&self, variable: &str) -> Result<Option<String>> {
        in_time(system::get(self.account(variable))).await.map_err(|why| {
            failure(tr!("The keychain cannot be read: {why}. Log in to the desktop, and unlock the keychain.", why))
        })
    }

    /// Stores a secret. The system may ask the user to unlock the keychain.
    pub(crate) async fn set(&self, variable: &str, value: &str) -> Result<()> {
        in_time(system::set(self.account(variable), value.into())).await.map_err(|why| {
            failure(tr!(
                "The keychain cannot keep {variable}: {why}. {advice}",
                variable,
                why,
                advice = system::advice()
            ))
        })
    }

    /// Deletes a secret, if it is there.
    pub(crate) async fn delete(&self, variable: &str) -> Result<()> {
        let account = self.account(variable);
        in_time(system::delete(account.clone())).await.map_err(|why| {
            failure(format!(
                "The keychain may still hold {account}: {why}. Delete it in the keychain's own app."
            ))
        })
    }
}
