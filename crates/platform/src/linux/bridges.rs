//! What each toolkit needs in order to publish an accessibility tree, and the advice for an app that runs without it.

use std::path::{Path, PathBuf};

use deskhand_step::join_words;

use crate::TreeSnapshot;

/// Qt, Chromium and Firefox publish no tree without these.
pub(super) const ACCESSIBILITY_ON: [(&str, &str); 4] = [
    ("ACCESSIBILITY_ENABLED", "1"),
    ("GNOME_ACCESSIBILITY", "1"),
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"),
    ("QTWEBENGINE_ENABLE_LINUX_ACCESSIBILITY", "1"),
];
/// GTK publishes no tree with these.
pub(super) const ACCESSIBILITY_OFF: [&str; 2] = ["NO_AT_BRIDGE", "GTK_A11Y"];

const GTK2_MODULES: &str = "gail:atk-bridge";
const JAVA_BRIDGE: &str = "/usr/share/java/java-atk-wrapper.jar";
const JAVA_PROPERTY: &str =
    "-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper";
/// A longer command line is left out of the advice.
const MAX_COMMAND_CHARS: usize = 400;

/// Whether `file` is among the system's libraries.
fn has_library(file: &str) -> bool {
    let own = format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH);
    [own.as_str(), "/usr/lib64", "/usr/lib"]
        .iter()
        .any(|folder| Path::new(folder).join(file).exists())
}

fn has_gtk2_bridge() -> bool {
    has_library("gtk-2.0/modules/libgail.so") && has_library("gtk-2.0/modules/libatk-bridge.so")
}

fn has_java_bridge() -> bool {
    Path::new(JAVA_BRIDGE).exists() && has_library("jni/libatk-wrapper.so")
}

/// An app's own class path would replace the usual one, so the bridge goes on the boot class path.
fn java_options() -> String {
    format!("-Xbootclasspath/a:{JAVA_BRIDGE} {JAVA_PROPERTY}")
}

/// Whether `program` is one of the system's own. A Java app fails to start if it is told of a bridge that it cannot
/// load, as it may be with a runtime of its own or in a sandbox.
fn is_system_program(program: &str) -> bool {
    let path = which::which(program).and_then(|path| path.canonicalize().or(Ok(PathBuf::new())));
    path.is_ok_and(|path| {
        path.starts_with("/usr")
            && !path.starts_with("/usr/local")
            && !path.ends_with("flatpak")
            && !path.ends_with("snap")
    })
}

/// The variables that load those bridges which are installed, added to any values that the user has set.
pub(super) fn variables(program: &str) -> Vec<(&'static str, String)> {
    let extended = |name: &'static str, separator: &str, more: &str| match std::env::var(name) {
        Ok(own) if own.contains(more) => (name, own),
        Ok(own) if !own.is_empty() => (name, format!("{own}{separator}{more}")),
        _ => (name, more.into()),
    };
    let gtk2 = has_gtk2_bridge().then(|| extended("GTK_MODULES", ":", GTK2_MODULES));
    let java = (has_java_bridge() && is_system_program(program))
        .then(|| extended("JAVA_TOOL_OPTIONS", " ", &java_options()));
    gtk2.into_iter().chain(java).collect()
}

/// The snapshot for an app that is not on the bus. It is pending if the app's toolkit may be about to register.
pub(super) fn without_tree(pid: u32) -> TreeSnapshot {
    let read = |name: &str| {
        String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/{name}")).unwrap_or_default())
            .into_owned()
    };
    let cause = advice(&read("maps"), &read("cmdline"));
    TreeSnapshot { pending: cause.is_some(), cause, ..TreeSnapshot::default() }
}

/// How to start an app so that it has a tree, given the files that it has mapped and its arguments.
fn advice(mapped: &str, arguments: &str) -> Option<String> {
    let has = |file| mapped.contains(file);
    let (setting, missing) = match () {
        () if has("/libxul") => ("GNOME_ACCESSIBILITY=1".into(), None),
        () if has("/libatk-wrapper") => {
            return Some("Java's accessibility bridge is loaded, but has not answered".into());
        }
        () if has("/libawt_xawt") => (
            format!("JAVA_TOOL_OPTIONS='{}'", java_options()),
            (!has_java_bridge()).then_some("libatk-wrapper-java libatk-wrapper-java-jni"),
        ),
        () if has("/libgtk-x11-2") => (
            format!("GTK_MODULES={GTK2_MODULES}"),
            (!has_gtk2_bridge()).then_some("libgail-common libatk-adaptor"),
        ),
        () if has("/libQt") => ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1".into(), None),
        () if has("/v8_context_snapshot") => ("ACCESSIBILITY_ENABLED=1".into(), None),
        () if has("/libgtk-") => {
            (ACCESSIBILITY_OFF.map(|name| format!("-u {name}")).join(" "), None)
        }
        () => return None,
    };
    let install =
        missing.map(|packages| format!("run `sudo apt install {packages}`, ")).unwrap_or_default();
    Some(format!(
        "to get one, {install}close the app and start it as `env {setting} {}`",
        command_line(arguments)
    ))
}

/// The command that started a process. A password may be among its options, so only the words that name the program
/// and its files are kept.
fn command_line(arguments: &str) -> String {
    let words: Vec<_> = arguments.split_terminator('\0').collect();
    let is_harmless = |(index, word): (usize, &&str)| {
        let is_option = matches!(*word, "-jar" | "-cp" | "-classpath");
        let is_file = (word.starts_with('/')
            || word.ends_with(".jar")
            || word.ends_with(".java")
            || word.ends_with(".py"))
            && !word.contains('=');
        // A class path is followed by the main class.
        let follows_path = words[index.saturating_sub(2)..index]
            .iter()
            .any(|before| matches!(*before, "-cp" | "-classpath"));
        index == 0 || is_option || is_file || (follows_path && !word.starts_with('-'))
    };
    let count = words.iter().enumerate().take_while(|&word| is_harmless(word)).count();
    let line = join_words(&words[..count]);
    match words.first() {
        // Some programs rewrite their arguments as one string.
        Some(program) if line.len() > MAX_COMMAND_CHARS || program.contains(" -") => {
            format!("{} …", program.split(" -").next().unwrap_or_default())
        }
        _ if count < words.len() => format!("{line} …"),
        _ => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_is_a_whole_command_without_the_options_that_may_be_secret() {
        let swing =
            advice("/lib/libawt_xawt.so /lib/libgtk-3.so", "java\0-cp\0my lib\0Orders\0").unwrap();
        assert!(swing.ends_with("AtkWrapper' java -cp 'my lib' Orders`"), "{swing}");
        let qt = advice("/lib/libQt5Core.so", "books\0/a.db\0--password\0hunter2\0").unwrap();
        assert!(qt.ends_with("`env QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1 books /a.db …`"), "{qt}");
        assert_eq!(advice("/lib/libtk8.6.so", "wish\0"), None);
    }
}
