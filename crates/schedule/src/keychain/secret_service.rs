//! The Secret Service, which GNOME Keyring, KWallet and KeePassXC offer on the session bus.

use std::collections::HashMap;

use secret_service::{EncryptionType, Error, SecretService};

use super::SERVICE;

pub(super) fn advice() -> String {
    deskhand_toolbox::tr!(
        "Add the schedule from a desktop where GNOME Keyring, KWallet or KeePassXC runs, and unlock that."
    )
}

fn attributes(account: &str) -> HashMap<&str, &str> {
    HashMap::from([("service", SERVICE), ("username", account)])
}

async fn with_service<T>(
    work: impl AsyncFnOnce(&SecretService<'_>) -> Result<T, Error>,
) -> Result<T, String> {
    let done = async { work(&SecretService::connect(EncryptionType::Dh).await?).await }.await;
    done.map_err(|error| match error {
        Error::Locked | Error::Prompt => "it is locked".into(),
        Error::NoResult => "it has no default keyring".into(),
        error => error.to_string(),
    })
}

pub(super) async fn get(account: String) -> Result<Option<String>, String> {
    with_service(async |service| {
        let found = service.search_items(attributes(&account)).await?;
        match found.unlocked.first() {
            Some(item) => Ok(Some(String::from_utf8_lossy(&item.get_secret().await?).into())),
            None if found.locked.is_empty() => Ok(None),
            None => Err(Error::Locked),
        }
    })
    .await
}

pub(super) async fn set(account: String, value: String) -> Result<(), String> {
    with_service(async |service| {
        let keyring = service.get_default_collection().await?;
        keyring.unlock().await?;
        keyring
            .create_item(&account, attributes(&account), value.as_bytes(), true, "text/plain")
            .await
            .map(drop)
    })
    .await
}

pub(super) async fn delete(account: String) -> Result<(), String> {
    with_service(async |service| {
        let found = service.search_items(attributes(&account)).await?;
        for item in found.unlocked.iter().chain(&found.locked) {
            item.unlock().await?;
            item.delete().await?;
        }
        Ok(())
    })
    .await
}
