//! The Start menu's shortcut files. Only they hold an app's "Start in" folder, where older apps look for their settings.

use std::path::{Path, PathBuf};

use windows::Win32::System::Com::{
    CLSCTX_INPROC_SERVER, CoCreateInstance, IPersistFile, STGM_READ,
};
use windows::Win32::UI::Shell::{IShellLinkW, ShellLink};
use windows::core::{HSTRING, Interface};
use windows_sys::Win32::System::Environment::ExpandEnvironmentStringsW;

use super::{text_from, wide};

const MAX_DEPTH: usize = 4;
const MAX_PATH_UNITS: usize = 1024;

pub(super) struct Shortcut {
    name: String,
    target: String,
    folder: PathBuf,
}

/// The text up to the zero in `units`, with variables such as `%HOMEPATH%` filled in.
fn expanded(units: &[u16]) -> String {
    let raw = wide(&String::from_utf16_lossy(units));
    text_from(MAX_PATH_UNITS, |buffer, length| {
        // SAFETY: the text ends in a zero, and the length is the buffer's.
        _ = unsafe { ExpandEnvironmentStringsW(raw.as_ptr(), buffer, length.cast_unsigned()) }
    })
}

fn read(file: &Path) -> windows::core::Result<Shortcut> {
    let (mut target, mut folder) = ([0; MAX_PATH_UNITS], [0; MAX_PATH_UNITS]);
    // SAFETY: these are COM calls on a live object, and the buffers state their lengths.
    unsafe {
        let link: IShellLinkW = CoCreateInstance(&ShellLink, None, CLSCTX_INPROC_SERVER)?;
        link.cast::<IPersistFile>()?.Load(&HSTRING::from(file.as_os_str()), STGM_READ)?;
        link.GetPath(&mut target, std::ptr::null_mut(), 0)?;
        link.GetWorkingDirectory(&mut folder)?;
    }
    let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Shortcut { name, target: expanded(&target), folder: expanded(&folder).into() })
}

fn add_shortcuts(folder: &Path, depth: usize, all: &mut Vec<Shortcut>) {
    for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lnk")) {
            all.extend(read(&path));
        } else if depth < MAX_DEPTH {
            add_shortcuts(&path, depth + 1, all);
        }
    }
}

/// The shortcuts in this user's Start menu, and then in that of all users. The thread must be in a COM apartment.
pub(super) fn in_start_menu() -> Vec<Shortcut> {
    let mut all = Vec::new();
    for base in ["APPDATA", "ProgramData"].into_iter().filter_map(std::env::var_os) {
        add_shortcuts(&Path::new(&base).join(r"Microsoft\Windows\Start Menu"), 0, &mut all);
    }
    all
}

/// The folder that the program `target` is to start in. Of several shortcuts to it, the one called `name` decides.
pub(super) fn start_folder(shortcuts: &[Shortcut], name: &str, target: &str) -> Option<PathBuf> {
    let own = shortcuts.iter().filter(|shortcut| shortcut.target.eq_ignore_ascii_case(target));
    let folder = &own.min_by_key(|shortcut| shortcut.name != name)?.folder;
    (folder.is_absolute() && folder.is_dir()).then(|| folder.clone())
}

#[cfg(test)]
mod tests {
    use windows::Win32::System::Com::{COINIT_APARTMENTTHREADED, CoInitializeEx};

    use super::*;

    #[test]
    fn an_app_starts_in_the_folder_of_its_own_shortcut_if_that_exists() {
        let menu = tempfile::tempdir().unwrap();
        let group = menu.path().join("用友 U8");
        std::fs::create_dir(&group).unwrap();
        let program = std::env::current_exe().unwrap().display().to_string();
        let folders =
            [("Ledger", group.to_str().unwrap()), ("Help", "%WINDIR%"), ("Old", r"C:\no")];
        for (name, folder) in folders {
            let file = HSTRING::from(group.join(name).with_extension("lnk").as_os_str());
            // SAFETY: these are COM calls on a live object.
            unsafe {
                CoInitializeEx(None, COINIT_APARTMENTTHREADED).unwrap();
                let link: IShellLinkW =
                    CoCreateInstance(&ShellLink, None, CLSCTX_INPROC_SERVER).unwrap();
                link.SetPath(&HSTRING::from(&program)).unwrap();
                link.SetWorkingDirectory(&HSTRING::from(folder)).unwrap();
                link.cast::<IPersistFile>().unwrap().Save(&file, true).unwrap();
            }
        }
        let mut shortcuts = Vec::new();
        add_shortcuts(menu.path(), 0, &mut shortcuts);
        assert_eq!(
            ["Ledger", "Help", "Old"].map(|name| start_folder(&shortcuts, name, &program)),
            [Some(group), std::env::var_os("WINDIR").map(PathBuf::from), None]
        );
        assert_eq!(start_folder(&shortcuts, "Ledger", r"C:\other.exe"), None);
    }
}
