//! Finds the installed browser.

use std::ffi::OsString;
use std::path::PathBuf;

/// The programs that are searched for on `PATH`, the preferred one first.
const PROGRAMS: [&str; 7] = [
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "chromium",
    "chromium-browser",
    "chrome",
    "msedge",
];
/// Where installers put a browser on Windows, below each of [`WINDOWS_FOLDERS`].
const ON_WINDOWS: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"Chromium\Application\chrome.exe",
];
const WINDOWS_FOLDERS: [&str; 3] = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
const ON_MACOS: [&str; 3] = ["Google Chrome", "Microsoft Edge", "Chromium"];

/// The program of the installed Chrome, Edge or Chromium. The error says what to install.
pub fn find_executable() -> Result<PathBuf, String> {
    find(std::env::var_os)
}

fn find(variable: impl Fn(&'static str) -> Option<OsString>) -> Result<PathBuf, String> {
    let below = |name, path: &str| Some(PathBuf::from(variable(name)?).join(path));
    let on_windows =
        ON_WINDOWS.iter().flat_map(|path| WINDOWS_FOLDERS.map(|folder| below(folder, path)));
    let on_macos = ON_MACOS.iter().flat_map(|name| {
        let path = format!("Applications/{name}.app/Contents/MacOS/{name}");
        [Some(PathBuf::from("/").join(&path)), below("HOME", &path)]
    });
    let on_path = PROGRAMS.iter().map(|name| which::which(name).ok());
    on_windows.chain(on_macos).chain(on_path).flatten().find(|path| path.is_file()).ok_or_else(|| {
        "no browser was found. Install Google Chrome, Microsoft Edge or Chromium, or name its program as `browser` under [web] in the settings".into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edge_is_found_where_windows_has_it_unless_chrome_is_installed() {
        let drive = tempfile::tempdir().unwrap();
        let found = || find(|name| Some(drive.path().join(name).into())).unwrap();
        for (folder, program) in [
            ("ProgramFiles(x86)", r"Microsoft\Edge\Application\msedge.exe"),
            ("LOCALAPPDATA", r"Google\Chrome\Application\chrome.exe"),
        ] {
            let path = drive.path().join(folder).join(program);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, "").unwrap();
            assert_eq!(found(), path);
        }
    }
}
