//! Gives a finished download its name.

use std::io;
use std::path::{Path, PathBuf};

const MAX_NAMESAKES: usize = 10_000;

/// Renames the file `download` in `folder` to the name that its page suggests, and replaces no other file.
pub(crate) fn finish(folder: &Path, download: &str, suggested: &str) -> io::Result<PathBuf> {
    // A name that starts with a dot could be some program's settings.
    let name = suggested.rsplit(['/', '\\']).next().unwrap_or_default().trim_start_matches('.');
    let name = if name.is_empty() { "download" } else { name };
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let numbered = (2..MAX_NAMESAKES).map(|number| format!("{stem} ({number}){extension}"));
    for path in [name.into()].into_iter().chain(numbered).map(|name: String| folder.join(name)) {
        match std::fs::File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            reserved => {
                return reserved
                    .map(drop)
                    .and_then(|()| deskhand_toolbox::files::rename(&folder.join(download), &path))
                    .map(|()| path);
            }
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_download_stays_in_its_folder_and_replaces_nothing() {
        let folder = tempfile::tempdir().unwrap();
        for (suggested, name) in
            [("a.csv", "a.csv"), ("../a.csv", "a (2).csv"), (".env", "env"), ("", "download")]
        {
            std::fs::write(folder.path().join("1"), suggested).unwrap();
            let path = super::finish(folder.path(), "1", suggested).unwrap();
            assert_eq!(
                (std::fs::read_to_string(&path).unwrap(), path),
                (suggested.into(), folder.path().join(name))
            );
        }
    }
}
