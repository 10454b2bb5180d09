//! The locations of Deskhand's settings and data.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use deskhand_net::Token;
use deskhand_toolbox::files;

use crate::ConfigError;

const CONFIG_FILE: &str = "config.toml";
pub(crate) const CONFIG_TEMPLATE: &str = include_str!("../config.toml");

/// Deskhand's configuration and data folders.
#[derive(Debug, Clone)]
pub struct Folders {
    config: PathBuf,
    data: PathBuf,
}

impl Folders {
    /// Uses `DESKHAND_HOME`, else the executable's folder if it holds `config.toml`, else the OS's standard folders.
    pub fn find() -> Result<Self, ConfigError> {
        let named = env::var_os("DESKHAND_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let beside = || {
            Some(env::current_exe().ok()?.parent()?.to_owned())
                .filter(|folder| folder.join(CONFIG_FILE).is_file())
        };
        if let Some(home) = named.or_else(beside) {
            return Ok(Self::at(home));
        }
        let usual = directories::ProjectDirs::from("", "", "deskhand").ok_or_else(|| {
            ConfigError(
                "There is no home folder. Set DESKHAND_HOME to a folder for Deskhand's files."
                    .into(),
            )
        })?;
        Ok(Self { config: usual.config_dir().into(), data: usual.data_local_dir().into() })
    }

    /// Keeps both settings and data in `home`.
    pub(crate) fn at(home: PathBuf) -> Self {
        Self { config: home.clone(), data: home }
    }

    /// The folder that the window works in. That is the current one, unless the user has not chosen it or it is too
    /// wide to be a workspace. Then it is `Deskhand` among the user's documents, which is created.
    pub fn workspace_for_app(is_double_click: bool) -> Result<PathBuf, ConfigError> {
        let is_project = |folder: &PathBuf| {
            files::Workspace::new(folder)
                .is_ok_and(|workspace| workspace.contains(workspace.root()))
        };
        if let Some(current) =
            env::current_dir().ok().filter(is_project).filter(|_| !is_double_click)
        {
            return Ok(current);
        }
        let user = directories::UserDirs::new().ok_or_else(|| {
            ConfigError("There is no home folder. Start Deskhand in the folder to work in.".into())
        })?;
        let folder = user.document_dir().unwrap_or(user.home_dir()).join("Deskhand");
        fs::create_dir_all(&folder)
            .map_err(|error| ConfigError(files::failure("create", &folder, &error).message))?;
        Ok(folder)
    }

    /// The settings file, which need not exist.
    pub fn config_file(&self) -> PathBuf {
        self.config.join(CONFIG_FILE)
    }

    /// The folder for the refs and sessions of `deskhand ui`. If missing, it is created for the user's access only.
    pub fn ui_state(&self) -> Result<PathBuf, ConfigError> {
        let folder = self.data.join("ui");
        create_private(&folder).map_err(|error| ConfigError(unwritable(&folder, &error)))?;
        Ok(folder)
    }

    /// The file that holds the chat's input history.
    pub fn input_history(&self) -> PathBuf {
        self.private_folder("chat").join("input.txt")
    }

    /// The stored conversations.
    pub fn conversations(&self) -> deskhand_agent::Conversations {
        deskhand_agent::Conversations(self.private_folder("conversations"))
    }

    /// The folder of the user's notes on apps.
    pub fn app_notes(&self) -> PathBuf {
        self.config.join("apps")
    }

    pub(crate) fn traces(&self) -> PathBuf {
        self.private_folder("traces")
    }

    pub(crate) fn desktop_state(&self) -> PathBuf {
        self.private_folder("desktop")
    }

    pub(crate) fn browser(&self) -> PathBuf {
        self.private_folder("browser")
    }

    pub(crate) fn model_cache(&self) -> PathBuf {
        self.private_folder("models")
    }

    /// The configuration and data folders, with symbolic links resolved.
    pub(crate) fn all(&self) -> Vec<PathBuf> {
        [&self.config, &self.data]
            .into_iter()
            .filter_map(|folder| soft_canonicalize::soft_canonicalize(folder).ok())
            .collect()
    }

    /// The paths that no tool may access, because they hold keys, rules or other projects' work.
    pub(crate) fn protected(&self) -> Vec<PathBuf> {
        let data = [
            "mcp",
            "projects",
            "conversations",
            "traces",
            "live",
            "chat",
            "logs",
            "desktop",
            "batches",
            "browser",
            "schedules",
            "app",
        ]
        .map(|name| self.data.join(name));
        let servers = self.plugins().into_iter().map(|plugin| plugin.join("mcp.json"));
        let all = [self.config_file(), self.config.join("prompts")]
            .into_iter()
            .chain(data)
            .chain(servers);
        all.filter_map(|path| std::path::absolute(path).ok()).collect()
    }

    /// The folder in which each running Deskhand registers for the watch page.
    pub fn live(&self) -> PathBuf {
        self.private_folder("live")
    }

    /// The window's folder, with its address, its drafts and its browser's profile. A private desktop that is shown
    /// has a window of its own.
    pub fn app(&self) -> PathBuf {
        self.private_folder(if crate::is_on_shown_desktop() { "app/shown" } else { "app" })
    }

    pub(crate) fn scripts(&self) -> PathBuf {
        self.config.join("scripts")
    }

    /// Each plugin's folder, sorted by name.
    pub(crate) fn plugins(&self) -> Vec<PathBuf> {
        entries(&self.config.join("plugins")).into_iter().filter(|path| path.is_dir()).collect()
    }

    pub(crate) fn projects(&self) -> PathBuf {
        self.private_folder("projects")
    }

    pub(crate) fn servers(&self) -> PathBuf {
        self.private_folder("mcp")
    }

    /// The token that clients of `mcp serve --http` must send, and the variable or file that it comes from.
    /// The token persists between runs, since clients keep it in their settings.
    pub fn token(&self) -> Result<(Token, String), ConfigError> {
        const VARIABLE: &str = "DESKHAND_TOKEN";
        let given = |text: &String| !text.trim().is_empty();
        if let Some(token) = env::var(VARIABLE).ok().filter(given) {
            return Ok((token.as_str().into(), VARIABLE.into()));
        }
        let file = self.servers().join("token");
        let token = match fs::read_to_string(&file).ok().filter(given) {
            Some(token) => token.as_str().into(),
            None => {
                let token = Token::random().map_err(|error| ConfigError(error.to_string()))?;
                files::write_own(&file, token.expose().as_bytes())
                    .map_err(|error| ConfigError(unwritable(&file, &error.message)))?;
                token
            }
        };
        Ok((token, file.display().to_string()))
    }

    pub(crate) fn journals(&self) -> PathBuf {
        self.private_folder("batches")
    }

    /// The folder of the schedules, with their approvals and logs.
    pub fn schedules(&self) -> PathBuf {
        self.private_folder("schedules")
    }

    /// The folder for copies of the tables that are dropped on the window.
    pub fn tables(&self) -> PathBuf {
        self.private_folder("tables")
    }

    /// The folder for the pictures that show why a step failed.
    pub fn failures(&self) -> PathBuf {
        self.private_folder("failures")
    }

    /// Creates a data folder that only the user can read. A failure surfaces later, on the first write to it.
    fn private_folder(&self, name: &str) -> PathBuf {
        let folder = self.data.join(name);
        let _ = create_private(&folder);
        folder
    }

    pub(crate) fn ocr(&self) -> PathBuf {
        self.data.join("ocr")
    }

    /// Resolves a path from the settings: `~` is the home folder, and a relative path starts at the settings' folder.
    pub(crate) fn resolve(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.config.join(path),
        }
    }

    pub(crate) fn logs(&self) -> PathBuf {
        self.data.join("logs")
    }

    /// Makes the folders and a commented settings file. Returns each path, and whether it is new.
    pub fn init(&self) -> Result<Vec<(PathBuf, bool)>, ConfigError> {
        let mut made = Vec::new();
        for folder in ["scripts", "plugins", "prompts"]
            .map(|name| self.config.join(name))
            .into_iter()
            .chain([self.logs()])
        {
            let is_new = !folder.is_dir();
            create_private(&folder).map_err(|error| ConfigError(unwritable(&folder, &error)))?;
            made.push((folder, is_new));
        }
        let file = self.config_file();
        let is_new = match write_new(&file) {
            Ok(()) => true,
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => false,
            Err(error) => return Err(ConfigError(unwritable(&file, &error))),
        };
        made.insert(0, (file, is_new));
        Ok(made)
    }
}

/// The entries of `folder`, sorted by name.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn write_new(path: &Path) -> io::Result<()> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)?.write_all(CONFIG_TEMPLATE.as_bytes())
}

/// Makes a folder that only the user can open.
pub(crate) fn create_private(folder: &Path) -> io::Result<()> {
    let builder = &mut fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
    builder.recursive(true).create(folder)
}

pub(crate) fn unwritable(path: &Path, error: &dyn std::fmt::Display) -> String {
    format!(
        "Cannot write {}: {error}. Set DESKHAND_HOME to a folder that you can write.",
        path.display()
    )
}
