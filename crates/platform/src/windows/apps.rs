//! The apps of the Start menu, those from the Store included, under the names that it shows.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use deskhand_process::Detached;
use windows::Win32::Storage::EnhancedStorage::{PKEY_Link_Arguments, PKEY_Link_TargetParsingPath};
use windows::Win32::System::Com::{
    COINIT_APARTMENTTHREADED, CoInitializeEx, CoTaskMemFree, CoUninitialize,
};
use windows::Win32::UI::Shell::{
    BHID_EnumItems, FOLDERID_AppsFolder, IEnumShellItems, IShellItem, IShellItem2, KF_FLAG_DEFAULT,
    SHGetKnownFolderItem, SIGDN_NORMALDISPLAY, SIGDN_PARENTRELATIVEPARSING,
};
use windows::core::{Interface, PWSTR};
use windows_sys::Win32::UI::Shell::ShellExecuteW;
use windows_sys::Win32::UI::WindowsAndMessaging::SW_SHOWNORMAL;

use super::{shortcuts, wide};
use crate::{Apps, Error, InstalledApp, Purpose, Result, lock};

/// A command that starts with this word has the shell open its second word, as a double click would.
const START: &str = "start";
const CACHE_LIFETIME: Duration = Duration::from_secs(30);

/// The programs for each purpose. Those that come with Windows are offered even if no menu lists them.
const PURPOSES: [(Purpose, &[&str]); 6] = [
    (Purpose::TextEditor, &["notepad"]),
    (Purpose::Browser, &["msedge", "chrome", "firefox"]),
    (Purpose::Calculator, &["calc", "CalculatorApp", "win32calc"]),
    (Purpose::FileManager, &["explorer"]),
    (Purpose::Spreadsheet, &["excel", "et"]),
    (Purpose::Terminal, &["cmd", "powershell", "pwsh", "wt"]),
];

#[derive(Default)]
pub(super) struct StartMenu(Mutex<Option<(Instant, Vec<InstalledApp>)>>);

/// Runs `work` on a new thread in a single-threaded COM apartment, which the shell requires.
fn in_apartment<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    let enter = || {
        // SAFETY: the thread is new, and every COM object that `work` creates is dropped before `CoUninitialize`.
        unsafe {
            let is_entered = CoInitializeEx(None, COINIT_APARTMENTTHREADED).is_ok();
            let done = work();
            is_entered.then(|| CoUninitialize());
            done
        }
    };
    std::thread::scope(|scope| scope.spawn(enter).join().ok())
}

/// Runs `work` with `variables` added to this process's environment, and without the `withheld` ones. `ShellExecuteW`
/// takes no environment, and passes on the caller's.
fn with_environment<T>(
    variables: &[(String, String)],
    withheld: &[OsString],
    work: impl FnOnce() -> T,
) -> T {
    static CHANGING: Mutex<()> = Mutex::new(());
    /// Sets or removes a variable, and returns its name and old value.
    fn replace((name, value): (OsString, Option<OsString>)) -> (OsString, Option<OsString>) {
        let old = env::var_os(&name);
        // SAFETY: on Windows, the environment may be changed while other threads use it.
        unsafe {
            match value {
                Some(value) => env::set_var(&name, value),
                None => env::remove_var(&name),
            }
        }
        (name, old)
    }
    let _one_at_a_time = lock(&CHANGING);
    let removed = withheld.iter().filter(|name| env::var_os(name).is_some());
    // `set_var` panics on what no environment can hold.
    let added = variables.iter().filter(|(name, value)| {
        !name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0')
    });
    let changes = removed
        .map(|name| (name.clone(), None))
        .chain(added.map(|(name, value)| (name.into(), Some(value.into()))));
    let old: Vec<_> = changes.map(replace).collect();
    let done = work();
    old.into_iter().rev().for_each(|change| _ = replace(change));
    done
}

fn menu() -> windows::core::Result<Vec<InstalledApp>> {
    // SAFETY: each text that the shell returns is read once and freed, and the rest are COM calls on live objects.
    unsafe {
        let text = |given: windows::core::Result<PWSTR>| {
            given
                .map(|raw| {
                    (raw.to_string().unwrap_or_default(), CoTaskMemFree(Some(raw.0.cast()))).0
                })
                .unwrap_or_default()
        };
        let items: IEnumShellItems =
            SHGetKnownFolderItem::<IShellItem>(&FOLDERID_AppsFolder, KF_FLAG_DEFAULT, None)?
                .BindToHandler(None, &BHID_EnumItems)?;
        let shortcuts = shortcuts::in_start_menu();
        let next = || {
            let mut one = [None];
            items.Next(&mut one, None).ok()?;
            let item: IShellItem2 = one[0].take()?.cast().ok()?;
            let [name, id] = [SIGDN_NORMALDISPLAY, SIGDN_PARENTRELATIVEPARSING]
                .map(|form| text(item.GetDisplayName(form)));
            let [target, arguments] = [PKEY_Link_TargetParsingPath, PKEY_Link_Arguments]
                .map(|key| text(item.GetString(&key)));
            let folder = shortcuts::start_folder(&shortcuts, &name, &target);
            Some(InstalledApp { folder, ..entry(name, id, &target, !arguments.is_empty()) })
        };
        Ok(std::iter::from_fn(next).collect())
    }
}

fn entry(name: String, id: String, target: &str, has_arguments: bool) -> InstalledApp {
    let program = target
        .to_lowercase()
        .ends_with(".exe")
        .then(|| Path::new(target).file_stem()?.to_str())
        .flatten();
    let job = PURPOSES.iter().find(|(_, programs)| {
        program
            .is_some_and(|program| programs.iter().any(|known| known.eq_ignore_ascii_case(program)))
    });
    let command = match (program, job) {
        // A terminal needs a console of its own, which the shell gives it.
        (Some(_), Some((Purpose::Terminal, _))) if !has_arguments => {
            vec![START.into(), target.into()]
        }
        (Some(_), _) if !has_arguments => vec![target.into()],
        _ => vec![START.into(), format!("shell:AppsFolder\\{id}")],
    };
    let related = job
        .filter(|(purpose, _)| *purpose == Purpose::Calculator)
        .into_iter()
        .flat_map(|(_, programs)| programs.iter().copied());
    let aliases =
        program.into_iter().chain(related).map(String::from).chain([name.clone(), id]).collect();
    InstalledApp {
        name,
        aliases,
        generic_names: Vec::new(),
        purposes: Vec::from_iter(job.map(|(purpose, _)| *purpose)),
        command,
        folder: None,
    }
}

impl Apps for StartMenu {
    fn installed(&self) -> Vec<InstalledApp> {
        let mut listed = lock(&self.0);
        listed.take_if(|(at, _)| at.elapsed() > CACHE_LIFETIME);
        let list = || {
            let own =
                ["notepad", "calc", "explorer", "mspaint", "cmd"].into_iter().filter_map(|name| {
                    Some(entry(name.into(), name.into(), which::which(name).ok()?.to_str()?, false))
                });
            (
                Instant::now(),
                own.chain(in_apartment(|| menu().ok()).flatten().unwrap_or_default()).collect(),
            )
        };
        listed.get_or_insert_with(list).1.clone()
    }

    fn preferred(&self, _: Purpose) -> Option<String> {
        None
    }

    fn opener(&self, file_or_url: &str) -> Result<Vec<String>> {
        Ok(vec![START.into(), file_or_url.into()])
    }

    fn launch(
        &self,
        words: &[String],
        context: crate::LaunchContext<'_>,
    ) -> Result<Option<Detached>> {
        match words {
            [start, what, rest @ ..] if start == START => {
                let arguments = rest
                    .iter()
                    .map(|word| format!("\"{}\"", word.replace('"', "\\\"")))
                    .collect::<Vec<_>>()
                    .join(" ");
                let [file, arguments, folder] =
                    [what.as_str(), &arguments, &context.folder.to_string_lossy()].map(wide);
                // SAFETY: each text ends in a zero, and outlives the call.
                let open = || unsafe {
                    ShellExecuteW(
                        std::ptr::null_mut(),
                        std::ptr::null(),
                        file.as_ptr(),
                        arguments.as_ptr(),
                        folder.as_ptr(),
                        SW_SHOWNORMAL,
                    )
                } as usize;
                // Success is any number over 32.
                with_environment(context.variables, context.withheld, || in_apartment(open))
                    .filter(|&status| status > 32)
                    .map(|_| None)
                    .ok_or_else(|| Error::Failed(format!("Windows has no app that opens {what}")))
            }
            [program, arguments @ ..] => {
                let mut command = tokio::process::Command::new(
                    self.program(program, context.folder).unwrap_or(program.into()),
                );
                command.args(arguments);
                let process = crate::apps::start(command, context)?;
                // Explorer hands over to the running shell and exits with 1, so its process tells nothing.
                let name = Path::new(program).file_stem().unwrap_or_default();
                Ok(process.filter(|_| !name.eq_ignore_ascii_case("explorer")))
            }
            [] => Err(Error::Unsupported),
        }
    }

    fn kill(&self, pid: u32) -> Result<()> {
        super::process::kill(pid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_exit_status_of_explorer_is_not_judged() {
        let folder = tempfile::tempdir().unwrap();
        for (name, is_judged) in [("Explorer.exe", false), ("other.exe", true)] {
            // This test's own program stands in for both, and only lists its tests.
            let program = folder.path().join(name);
            std::fs::copy(env::current_exe().unwrap(), &program).unwrap();
            let command = [program.display().to_string(), "--list".into()];
            let process = StartMenu::default()
                .launch(&command, crate::LaunchContext::new(folder.path()))
                .unwrap();
            assert_eq!(process.is_some(), is_judged);
        }
    }

    #[test]
    fn what_the_shell_starts_gets_the_variables_and_no_withheld_one() {
        let folder = tempfile::tempdir().unwrap();
        let (script, seen) = (folder.path().join("show.bat"), folder.path().join("seen.txt"));
        std::fs::write(&script, "set > draft.txt\r\nmove draft.txt seen.txt\r\n").unwrap();
        // SAFETY: on Windows, the environment may be changed while other threads use it.
        unsafe { env::set_var("SHELL_TEST_KEY", "secret") };
        let command = [START.into(), script.display().to_string()];
        let added = [("SHELL_TEST_ADDED".into(), "yes".into())];
        StartMenu::default()
            .launch(
                &command,
                crate::LaunchContext {
                    variables: &added,
                    withheld: &["SHELL_TEST_KEY".into()],
                    ..crate::LaunchContext::new(folder.path())
                },
            )
            .unwrap();
        let start = Instant::now();
        let seen = loop {
            match std::fs::read(&seen) {
                Ok(seen) => break String::from_utf8_lossy(&seen).into_owned(),
                Err(error) => assert!(start.elapsed() < Duration::from_secs(40), "{error}"),
            }
            std::thread::sleep(Duration::from_millis(20));
        };
        assert!(seen.contains("SHELL_TEST_ADDED=yes") && !seen.contains("SHELL_TEST_KEY"));
        assert_eq!(env::var("SHELL_TEST_KEY").as_deref(), Ok("secret"));
        assert_eq!(env::var_os("SHELL_TEST_ADDED"), None);
    }
}
