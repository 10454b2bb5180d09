//! The `[web]` section: Deskhand's own browser.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::Deserialize;

use crate::Folders;

const DEFAULT_SIZE: (u16, u16) = (1280, 900);

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WebSettings {
    /// The browser's program. By default, Deskhand uses the first of Chrome, Edge and Chromium that it finds.
    browser: Option<String>,
    /// Extra arguments for the browser, as in `["--proxy-server=proxy.example:8080"]`.
    arguments: Vec<String>,
    /// Set this to `true` to run the browser without a window. It never has one when there is no display.
    headless: bool,
    /// The size of the browser's window. The default is `"1280x900"`.
    #[serde(deserialize_with = "size")]
    size: Option<(u16, u16)>,
    /// The folder for downloads, which never replace an existing file. The default is your Downloads folder.
    downloads: Option<PathBuf>,
}

fn size<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<(u16, u16)>, D::Error> {
    let text = String::deserialize(input)?;
    let size = text
        .split_once('x')
        .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    size.map(Some).ok_or_else(|| serde::de::Error::custom("expected a size such as \"1280x900\""))
}

impl WebSettings {
    /// The program that the settings name, or else the installed one. The error says what to install.
    pub(crate) fn executable(&self, folders: &Folders) -> Result<PathBuf, String> {
        match &self.browser {
            Some(name) if name.contains(std::path::is_separator) => {
                Ok(folders.resolve(name.as_ref()))
            }
            Some(name) => Ok(name.into()),
            None => deskhand_browser::find_executable(),
        }
    }

    pub(crate) fn options(
        &self,
        folders: &Folders,
        has_display: bool,
        withheld: Vec<OsString>,
    ) -> deskhand_browser::Options {
        let usual = || {
            let user = directories::UserDirs::new()?;
            Some(user.download_dir().map_or_else(|| user.home_dir().join("Downloads"), Into::into))
        };
        let downloads =
            self.downloads.as_deref().map(|folder| folders.resolve(folder)).or_else(usual);
        let downloads = downloads.unwrap_or_else(|| folders.resolve("downloads".as_ref()));
        deskhand_browser::Options {
            executable: self.browser.as_ref().and_then(|_| self.executable(folders).ok()),
            arguments: self.arguments.clone(),
            is_headless: self.headless || !has_display,
            size: self.size.unwrap_or(DEFAULT_SIZE),
            folder: folders.browser(),
            // The browser refuses a path that holds `..`.
            downloads: soft_canonicalize::soft_canonicalize(&downloads).unwrap_or(downloads),
            withheld,
        }
    }
}
