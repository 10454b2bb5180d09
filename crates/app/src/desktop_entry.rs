//! Puts Deskhand into the menu of apps on Linux. It ships as one file, so no installer does that.

use std::path::Path;
use std::{env, fs, io};

const ICON: &str = include_str!("../page/icon.svg");
const ENTRY: &str = "[Desktop Entry]
Type=Application
Name=Deskhand
Comment=Record a job, and run it on a table
Comment[zh_CN]=录制一项工作，再按表格批量运行
Icon=deskhand
Categories=Utility;
StartupWMClass=deskhand
Terminal=false
";

/// Writes the user's desktop entry and its icon, so that the entry starts this very file.
pub(crate) fn install() -> io::Result<()> {
    let folders = directories::BaseDirs::new().ok_or(io::ErrorKind::NotFound)?;
    let mut words = Vec::new();
    if let Some(home) = env::var_os("DESKHAND_HOME").filter(|home| !home.is_empty()) {
        let setting = format!("DESKHAND_HOME={}", std::path::absolute(home)?.display());
        words.extend(["env".into(), quote(&setting)]);
    }
    words.push(quote(&env::current_exe()?.to_string_lossy()));
    let entry = format!("{ENTRY}Exec={} app\n", words.join(" "));
    write(&folders.data_dir().join("icons/hicolor/scalable/apps/deskhand.svg"), ICON)?;
    write(&folders.data_dir().join("applications/deskhand.desktop"), &entry)
}

/// Quotes an argument of `Exec`. A backslash is doubled once for the argument, and again for the file's format.
fn quote(word: &str) -> String {
    let escaped = word.chars().map(|c| match c {
        '"' | '`' | '$' => format!(r"\\{c}"),
        '\\' => r"\\\\".into(),
        '\n' => r"\n".into(),
        '%' => "%%".into(),
        _ => c.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn write(file: &Path, content: &str) -> io::Result<()> {
    if fs::read_to_string(file).is_ok_and(|old| old == content) {
        return Ok(());
    }
    deskhand_toolbox::files::write_own(file, content.as_bytes())
        .map_err(|error| io::Error::other(error.message))
}
