//! The file names of scripts and of their pictures.

use std::path::{Path, PathBuf};

use deskhand_toolbox::fingerprint;

pub(crate) const MAX_NAME_CHARS: usize = 80;

/// Whether `name` is a valid file name on every OS, and cannot lead out of its folder.
pub(crate) fn is_portable(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim().to_lowercase();
    let is_port = stem.len() == 4
        && ["com", "lpt"].iter().any(|port| stem.starts_with(port))
        && stem.ends_with(char::is_numeric);
    let is_device = is_port || ["con", "prn", "aux", "nul"].contains(&stem.as_str());
    !stem.is_empty()
        && !is_device
        && name.chars().count() <= MAX_NAME_CHARS
        && !name.ends_with(['.', ' '])
        && !name.contains(|c: char| c.is_control() || "/\\:*?\"<>|".contains(c))
}

/// The folder that holds the pictures of the script at `script`.
pub(crate) fn pictures_folder(script: &Path) -> PathBuf {
    script.with_extension("files")
}

/// The file name for a step's picture. It follows from the content, so a new picture never replaces another.
pub(crate) fn preview_name(png: &[u8]) -> String {
    format!("step-{}.png", &fingerprint(png)[..8])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_stays_in_its_folder() {
        assert!(
            ["周报", "save note", "v1.2", "_log-in", "common"].into_iter().all(super::is_portable)
        );
        for name in
            ["", "..", "../a", "a/b", r"a\b", "C:a", ".hidden", "NUL", "com1.x", "a\n", "a."]
        {
            assert!(!super::is_portable(name), "{name}");
        }
    }
}
