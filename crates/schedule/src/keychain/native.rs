//! The Credential Manager of Windows, and the login keychain of macOS.

#[cfg(target_os = "macos")]
use apple_native_keyring_store::keychain::Store;
use keyring_core::api::CredentialStoreApi;
use keyring_core::{Entry, Error};
#[cfg(windows)]
use windows_native_keyring_store::Store;

use super::SERVICE;

pub(super) fn advice() -> String {
    deskhand_toolbox::tr!("Add the schedule from your own desktop, with its keychain unlocked.")
}

/// Returns `None` if the entry does not exist. The call may wait for the user, so it gets a thread of its own.
async fn with_entry<T: Send + 'static>(
    account: String,
    work: impl FnOnce(Entry) -> Result<T, Error> + Send + 'static,
) -> Result<Option<T>, String> {
    let done =
        tokio::task::spawn_blocking(move || work(Store::new()?.build(SERVICE, &account, None)?));
    match done.await.map_err(|error| error.to_string())? {
        Err(Error::NoEntry) => Ok(None),
        done => done.map(Some).map_err(|error| error.to_string()),
    }
}

pub(super) async fn get(account: String) -> Result<Option<String>, String> {
    with_entry(account, |entry| entry.get_password()).await
}

pub(super) async fn set(account: String, value: String) -> Result<(), String> {
    with_entry(account, move |entry| entry.set_password(&value)).await.map(drop)
}

pub(super) async fn delete(account: String) -> Result<(), String> {
    with_entry(account, |entry| entry.delete_credential()).await.map(drop)
}
