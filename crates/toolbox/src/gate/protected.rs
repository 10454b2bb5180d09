//! The files that are protected by default: files that hold secrets, and Deskhand's own.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::repository::Repository;
use crate::{Workspace, files};

/// Protected paths, relative to the home folder.
const SECRET_PATHS: [&str; 11] = [
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".config/gcloud",
    ".config/gh",
    "AppData/Roaming/gcloud",
    "AppData/Roaming/GitHub CLI",
    ".npmrc",
    ".cargo/credentials",
    ".cargo/credentials.toml",
];
/// Path suffixes that are protected in any folder.
const SECRET_FILES: [&str; 17] = [
    ".env",
    ".dev.vars",
    ".netrc",
    "_netrc",
    ".pypirc",
    ".pgpass",
    ".my.cnf",
    ".htpasswd",
    ".git-credentials",
    ".vault-token",
    ".aws/credentials",
    ".kube/config",
    ".docker/config.json",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
];
/// A file with one of these words in its name is a template, and holds no real secret.
const TEMPLATES: [&str; 6] = ["example", "sample", "template", "dist", "defaults", "schema"];
/// Extensions of key stores. They count only if the file exists, because a word such as `process.env` names no file.
const KEY_STORES: [&str; 8] = ["env", "p12", "pfx", "jks", "keystore", "ppk", "kdbx", "tfstate"];
/// Files with these extensions, or with the names below, are protected if their content looks like a key.
const SUSPECT_KINDS: [&str; 3] = ["pem", "key", "p8"];
const SUSPECT_FILES: [&str; 3] = [".npmrc", ".yarnrc.yml", ".envrc"];
const SUSPECT_STEMS: [&str; 5] =
    ["secret", "credential", "client_secret", "service-account", "service_account"];
const SETTINGS_KINDS: [&str; 6] = ["json", "yaml", "yml", "toml", "ini", "properties"];
/// How many bytes of a suspect file are searched for a key.
const SUSPECT_BYTES: u64 = 256 << 10;

/// Whether a file is secret, as far as its name tells.
#[derive(PartialEq)]
enum Secrecy {
    Certain,
    IfItExists,
    IfItHoldsAKey,
}

fn secrecy_of(path: &Path) -> Option<Secrecy> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let kind = name.rsplit_once('.').map_or("", |(_, kind)| kind);
    let is = |file: &&str| *file == name || (file.ends_with(&name) && path.ends_with(file));
    if name.split(['.', '-', '_']).any(|word| TEMPLATES.contains(&word)) {
        None
    } else if SECRET_FILES.iter().any(is)
        || [".env.", ".env-", ".env_", ".env~"].iter().any(|start| name.starts_with(start))
    {
        Some(Secrecy::Certain)
    } else if KEY_STORES.contains(&kind) || name == "master.key" {
        Some(Secrecy::IfItExists)
    } else {
        let is_settings = (SETTINGS_KINDS.contains(&kind)
            && SUSPECT_STEMS.iter().any(|stem| name.starts_with(stem)))
            || Repository::is_settings_file(path);
        (is_settings || SUSPECT_KINDS.contains(&kind) || SUSPECT_FILES.iter().any(is))
            .then_some(Secrecy::IfItHoldsAKey)
    }
}

/// Whether `text` holds a private key, a URL with a login, or a literal password or token.
pub fn may_hold_key(text: &str) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        let setting = r#"(?i-u:_auth|token|secret|password|key|authorization)(?-u:\w)*["']?[ \t]*[=:][ \t]*["']?[^\s"'$]"#;
        Regex::new(&format!(
            r"PRIVATE KEY|https?://[^/\s]+@|{setting}|\A(?-u:[\w+/=-]){{24,}}\s*\z"
        ))
        .expect("a valid pattern")
    });
    KEY.is_match(&text.replace("signingkey", ""))
}

fn holds_a_key(path: &Path) -> bool {
    let mut start = Vec::new();
    files::open(path).and_then(|file| file.take(SUSPECT_BYTES).read_to_end(&mut start)).is_ok()
        && may_hold_key(&String::from_utf8_lossy(&start))
}

/// Tells whether a path is protected. It runs for each file of a search, so it compares prefixes and uses no glob.
#[derive(Default)]
pub(super) struct ProtectedMatcher(Vec<String>);

fn comparable(path: &Path) -> Cow<'_, str> {
    if cfg!(target_os = "linux") {
        path.to_string_lossy()
    } else {
        path.to_string_lossy().to_lowercase().into()
    }
}

impl ProtectedMatcher {
    pub(super) fn new(own: &[PathBuf], workspace: &Workspace) -> Self {
        let places = SECRET_PATHS
            .map(|place| format!("~/{place}"))
            .into_iter()
            .chain(own.iter().map(|path| path.to_string_lossy().into()));
        Self(
            places
                .filter_map(|place| Some(comparable(&workspace.resolve(&place).ok()?).into()))
                .collect(),
        )
    }

    /// The protected folders, and the protected files that tools keep in the home folder.
    pub(super) fn places(&self, workspace: &Workspace) -> Vec<PathBuf> {
        let in_home =
            SECRET_FILES.iter().filter_map(|file| workspace.resolve(&format!("~/{file}")).ok());
        self.0.iter().map(PathBuf::from).chain(in_home).collect()
    }

    pub(super) fn is_protected(&self, path: &Path) -> bool {
        let text = comparable(path);
        let is_below = |place: &String| {
            text.strip_prefix(place)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(std::path::is_separator))
        };
        self.0.iter().any(is_below)
            || secrecy_of(path).is_some_and(|secrecy| match secrecy {
                // A folder called `.env` is a Python environment.
                Secrecy::Certain => !path.is_dir(),
                Secrecy::IfItExists => path.is_file(),
                Secrecy::IfItHoldsAKey => holds_a_key(path),
            })
    }
}

/// Whether a file of this name may hold a secret.
pub(super) fn may_be_secret(path: &Path) -> bool {
    secrecy_of(path).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_protected_by_its_name_or_by_the_key_in_it() {
        let folder = tempfile::tempdir().unwrap();
        let is_protected = |name: &str, content: &str| {
            let path = folder.path().join(name);
            files::write_own(&path, content.as_bytes()).unwrap();
            ProtectedMatcher::default().is_protected(&path)
        };
        for name in
            [".env.staging", ".ENV.prod.local", "prod.env", "a/.aws/credentials", "_netrc", "x.p12"]
        {
            assert!(is_protected(name, ""), "{name}");
        }
        for name in
            [".env.example", ".env.local.sample", "example.env", "credentials", "secrets.rs"]
        {
            assert!(!is_protected(name, "TOKEN=abc"), "{name}");
        }
        for (name, with_key, without) in [
            ("a.pem", "-----BEGIN EC PRIVATE KEY-----", "-----BEGIN CERTIFICATE-----"),
            (".npmrc", "//a.test/:_authToken=abc", "//a.test/:_authToken=${TOKEN}"),
            (".git/config", "url = https://me:abc@a.test/x", "url = git@a.test:x\nsigningkey = 1F"),
            (".envrc", "export API_KEY='abc'", "use flake"),
            ("secrets.yaml", "password: abc", "kind: List"),
        ] {
            assert!(is_protected(name, with_key) && !is_protected(name, without), "{name}");
        }
        assert!(!ProtectedMatcher::default().is_protected(&folder.path().join("process.env")));
    }
}
