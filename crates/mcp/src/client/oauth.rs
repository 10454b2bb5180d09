//! OAuth login to a remote server, and storage of the credentials.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use async_trait::async_trait;
use axum::extract::RawQuery;
use deskhand_net::{LoopbackServer, Token, web_address};
use deskhand_toolbox::{files, fingerprint, tr};
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession,
    CredentialRefreshGuard, CredentialStore, OAuthClientConfig, StoredCredentials,
    WWWAuthenticateParams,
};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use url::Url;

use super::{ClientContext, Remote};

const FORMAT: u32 = 1;
/// The challenge to assume when a server has sent none. Its provider is then discovered at the well-known URLs.
pub(super) const BARE_CHALLENGE: &str = "Bearer";
const BROWSER_TIMEOUT: Duration = Duration::from_secs(300);

/// Starts or resumes the OAuth login for one server URL.
pub(super) struct OAuthFlow<'a> {
    name: &'a str,
    remote: &'a Remote,
    context: &'a ClientContext,
    file: CredentialFile,
}

#[derive(Clone)]
struct CredentialFile(PathBuf);

#[derive(Default, Serialize, Deserialize)]
struct StoredLogin {
    format: u32,
    credentials: Option<StoredCredentials>,
    /// The secret from dynamic registration, which a token refresh must present again.
    client_secret: Option<String>,
    /// Scopes that a call lacked, which the next login requests.
    #[serde(rename = "wished")]
    pending_scopes: BTreeSet<String>,
}

impl CredentialFile {
    fn of(url: &Url, store: &Path) -> Self {
        Self(store.join(format!("login-{}.json", fingerprint(url.as_str()))))
    }

    /// A missing file is an empty login. A file that cannot be understood is an error, so that it is not overwritten.
    fn read(&self) -> Result<StoredLogin, AuthError> {
        let fault = |why: &str| {
            let path = self.0.display();
            AuthError::CredentialStoreError(format!(
                "{path} {why}; `deskhand mcp logout` removes it"
            ))
        };
        let json = match fs::read(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(StoredLogin::default());
            }
            json => json.map_err(|error| fault(&format!("cannot be read ({error})")))?,
        };
        let stored = serde_json::from_slice::<StoredLogin>(&json).ok();
        stored
            .filter(|stored| stored.format <= FORMAT)
            .ok_or_else(|| fault("is damaged, or from a newer Deskhand"))
    }

    fn change(&self, change: impl FnOnce(&mut StoredLogin)) -> Result<(), AuthError> {
        let mut stored = StoredLogin { format: FORMAT, ..self.read()? };
        change(&mut stored);
        let json = serde_json::to_vec(&stored).unwrap_or_default();
        files::write_own(&self.0, &json)
            .map_err(|error| AuthError::CredentialStoreError(error.message))
    }
}

#[async_trait]
impl CredentialStore for CredentialFile {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.read()?.credentials)
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        self.change(|stored| stored.credentials = Some(credentials))
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.change(|stored| *stored = StoredLogin { format: FORMAT, ..StoredLogin::default() })
    }

    /// Locks the file, because a refresh token may work only once and two Deskhand processes may hold it.
    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        let path = self.0.with_extension("lock");
        let take = move || fs::File::create(path).and_then(|file| file.lock().map(|()| file));
        let taken = tokio::task::spawn_blocking(take).await.ok().and_then(Result::ok);
        Ok(taken.map(CredentialRefreshGuard::new))
    }
}

/// Deletes the tokens for `url` from `store`, and returns whether there were any. Unless `for_good` is set, the next
/// login requests the same scopes again.
pub fn log_out(url: &Url, store: &Path, for_good: bool) -> bool {
    let file = CredentialFile::of(url, store);
    let Ok(stored) = file.read() else { return for_good && fs::remove_file(&file.0).is_ok() };
    let Some(credentials) = stored.credentials else { return false };
    let keep_scopes = |stored: &mut StoredLogin| {
        stored.pending_scopes.extend(credentials.granted_scopes);
        stored.credentials = None;
    };
    if for_good { fs::remove_file(&file.0).is_ok() } else { file.change(keep_scopes).is_ok() }
}

impl<'a> OAuthFlow<'a> {
    pub(super) fn new(name: &'a str, remote: &'a Remote, context: &'a ClientContext) -> Self {
        Self { name, remote, context, file: CredentialFile::of(&remote.url, &context.store) }
    }

    pub(super) fn has_credentials(&self) -> bool {
        self.file.read().is_ok_and(|stored| stored.credentials.is_some())
    }

    async fn manager(&self) -> Result<AuthorizationManager, AuthError> {
        // A company's provider often has a private address.
        let mut manager =
            AuthorizationManager::new_allowing_private_addresses(self.remote.url.clone()).await?;
        manager.set_credential_store(self.file.clone());
        Ok(manager)
    }

    /// Loads the stored login, if there is a readable one. The returned manager refreshes the tokens by itself.
    pub(super) async fn resume(&self) -> Result<Option<AuthorizationManager>, String> {
        let Ok(StoredLogin { credentials: Some(credentials), client_secret, .. }) =
            self.file.read()
        else {
            return Ok(None);
        };
        let resumed = async {
            let mut manager = self.manager().await?;
            if !manager.initialize_from_store().await? {
                return Ok(None);
            }
            if let Some(secret) = self.remote.login.client_secret.clone().or(client_secret) {
                let client =
                    OAuthClientConfig::new(credentials.client_id, self.remote.url.as_str());
                manager.configure_client(client.with_client_secret(secret))?;
            }
            Ok(Some(manager))
        };
        resumed.await.map_err(|error: AuthError| format!("its login cannot be used ({error})"))
    }

    fn scopes_in(&self, challenge: &str) -> Option<String> {
        WWWAuthenticateParams::parse(challenge, &self.remote.url).scope
    }

    pub(super) fn remember_scopes(&self, challenge: &str) {
        if let Some(scopes) = self.scopes_in(challenge) {
            let _ = self.file.change(|stored| {
                stored.pending_scopes.extend(scopes.split_whitespace().map(String::from))
            });
        }
    }

    /// Opens the provider's login page in the browser, and stores the resulting credentials.
    pub(super) async fn log_in(&self, challenge: &str) -> Result<(), String> {
        let failed = |error: &dyn std::fmt::Display| format!("the login failed ({error})");
        // The browser cannot send a bearer token, so OAuth's `state` parameter authenticates the callback.
        let loopback = LoopbackServer::bind(self.remote.login.callback_port, Token::from("")).await;
        let loopback = loopback.map_err(|error| failed(&error))?;
        let redirect_uri = format!("{}/callback", loopback.url());
        let session = self.begin(challenge, &redirect_uri).await.map_err(|error| failed(&error))?;
        let page = session.get_authorization_url().to_owned();
        let state = web_address(&page).and_then(|page| {
            Some(page.query_pairs().find(|(key, _)| key == "state")?.1.into_owned())
        });
        let state = state.ok_or_else(|| failed(&"its login page is no web address"))?;
        self.context.events.notice(format!("Log in to {} in the browser, at {page}", self.name));
        tokio::task::spawn_blocking(move || webbrowser::open(&page));

        let (answers, mut answered) = mpsc::channel(1);
        let callback = async move |RawQuery(query): RawQuery| {
            let query = query.unwrap_or_default();
            let is_ours = url::form_urlencoded::parse(query.as_bytes())
                .any(|pair| pair == ("state".into(), (&state).into()));
            if is_ours && answers.try_send(query).is_ok() {
                tr!("Deskhand has the answer. You can close this page.")
            } else {
                tr!("This is not the login that Deskhand waits for.")
            }
        };
        let routes = axum::Router::new().route("/callback", axum::routing::get(callback));
        let _serving =
            tokio_util::task::AbortOnDropHandle::new(tokio::spawn(loopback.serve(routes)));
        let query = tokio::time::timeout(BROWSER_TIMEOUT, answered.recv()).await.ok().flatten();
        let query =
            query.ok_or_else(|| failed(&"the browser did not come back in five minutes"))?;
        session
            .handle_callback_url(&format!("{redirect_uri}?{query}"))
            .await
            .map(drop)
            .map_err(|error| failed(&error))
    }

    /// The scopes that the server asks for, those of the settings, and those that were granted or lacking before.
    fn scopes_to_request(
        &self,
        challenge: &str,
        stored: StoredLogin,
        manager: &AuthorizationManager,
    ) -> BTreeSet<String> {
        // The library would otherwise request every scope that the server supports.
        let named = self.scopes_in(challenge).filter(|named| !named.trim().is_empty());
        let is_asked_for = |scope: &String| {
            scope == "offline_access"
                || named
                    .as_ref()
                    .is_none_or(|named| named.split_whitespace().any(|own| own == scope))
        };
        let mut scopes = stored.pending_scopes;
        scopes
            .extend(manager.select_scopes(named.as_deref(), &[]).into_iter().filter(is_asked_for));
        scopes.extend(self.remote.login.scopes.iter().cloned());
        scopes.extend(stored.credentials.into_iter().flat_map(|old| old.granted_scopes));
        scopes
    }

    async fn begin(
        &self,
        challenge: &str,
        redirect_uri: &str,
    ) -> Result<AuthorizationSession, AuthError> {
        let login = &self.remote.login;
        let stored = self.file.read()?;
        let mut manager = self.manager().await?;
        let provider = manager.resolve_metadata_from_challenge(Some(challenge)).await?.metadata;
        let takes_documents =
            provider.additional_fields.get("client_id_metadata_document_supported")
                == Some(&true.into());
        let can_register = provider.registration_endpoint.is_some();
        manager.set_metadata(provider);
        let scopes = self.scopes_to_request(challenge, stored, &manager);
        let mut request =
            AuthorizationRequest::new(redirect_uri).with_scopes(scopes.iter().cloned());
        (request.client_id, request.client_secret) =
            (login.client_id.clone(), login.client_secret.clone());
        request.client_metadata_url = login.client_metadata_url.clone().filter(|_| takes_documents);
        if request.client_id.is_none() && request.client_metadata_url.is_none() {
            if !can_register {
                let hint = "its provider lets no program register itself. Register Deskhand there, and set oauth.client_id and oauth.callback_port";
                return Err(AuthError::RegistrationFailed(hint.into()));
            }
            let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
            let client = manager.register_client("Deskhand", redirect_uri, &scopes).await?;
            self.file.change(|stored| {
                (stored.credentials, stored.client_secret) = (None, client.client_secret.clone())
            })?;
            (request.client_id, request.client_secret) =
                (Some(client.client_id), client.client_secret);
        }
        AuthorizationSession::new(manager, request).await.map_err(|(_, error)| error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_a_logout_replaces_a_damaged_or_newer_login() {
        let (store, url) = (tempfile::tempdir().unwrap(), "http://localhost/mcp".parse().unwrap());
        let file = CredentialFile::of(&url, store.path());
        for json in [r#"{"format": 1, "wis"#, r#"{"format": 2, "wished": [], "tokens": "new"}"#] {
            fs::write(&file.0, json).unwrap();
            assert!(file.clear().await.unwrap_err().to_string().contains("mcp logout"));
            assert!(!log_out(&url, store.path(), false));
            assert_eq!(fs::read_to_string(&file.0).unwrap(), json);
            assert!(log_out(&url, store.path(), true));
            file.clear().await.unwrap();
        }
    }
}
