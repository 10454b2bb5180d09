//! The folder of one schedule, and the names that follow from it.

use std::path::PathBuf;

use deskhand_toolbox::fingerprint;

/// The folder of one schedule, which holds its approval, its state and its log.
#[derive(Debug, Clone)]
pub struct ScheduleFolder(pub PathBuf);

impl ScheduleFolder {
    /// The schedule's name.
    pub fn name(&self) -> String {
        self.0.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// The name as it is typed in a command.
    pub(crate) fn quoted_name(&self) -> String {
        let name = self.name();
        if name.contains(' ') { format!("\"{name}\"") } else { name }
    }

    /// The name that the scheduler and the keychain know it by. It is plain ASCII, and differs between data folders.
    pub(crate) fn id(&self) -> String {
        let plain = self.name().chars().filter(char::is_ascii_alphanumeric).collect::<String>();
        let hash = fingerprint(self.0.as_os_str().as_encoded_bytes());
        format!("deskhand-{plain}-{}", &hash[..8]).replace("--", "-")
    }

    /// A file that all schedules share.
    pub(crate) fn shared_file(&self, name: &str) -> PathBuf {
        self.0.with_file_name(name)
    }
}
