//! Finds the sockets of the programs outside the sandbox, such as the display, the buses and an SSH agent.
//!
//! A network namespace cuts off abstract sockets, but not those that are files.

use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::places::{Places, resolve};

/// Folders where sockets come and go, or are mounted from another system and so are not in the kernel's list.
const SOCKET_FOLDERS: [&str; 4] = ["/run", "/tmp/.X11-unix", "/tmp/.ICE-unix", "/mnt/wslg"];

/// The sockets and folders of sockets to hide.
pub(super) fn outside(places: &Places) -> Vec<PathBuf> {
    let runtime =
        std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|path| path.is_absolute());
    let folders = SOCKET_FOLDERS.map(PathBuf::from).into_iter().chain(runtime);
    let mut found = Vec::new();
    for folder in folders.filter_map(|folder| folder.canonicalize().ok()) {
        add_unless_needed(folder, places, &mut found);
    }
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let mut bound: Vec<_> =
        table.lines().filter_map(|line| Some(Path::new(&line[line.find(" /")? + 1..]))).collect();
    bound.sort();
    bound.dedup();
    bound.retain(|path| !found.iter().any(|folder| path.starts_with(folder)));
    let is_socket = |path: &&Path| path.metadata().is_ok_and(|facts| facts.file_type().is_socket());
    found.extend(bound.into_iter().filter(is_socket).filter_map(resolve));
    found
}

/// Adds `path`, or if commands need something below it, all else that is there.
fn add_unless_needed(path: PathBuf, places: &Places, found: &mut Vec<PathBuf>) {
    let needed = || places.writable.iter().chain(&places.on_path).chain([&places.project]);
    if !needed().any(|place| place.starts_with(&path)) {
        found.push(path);
    } else if !needed().any(|place| *place == path) {
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_socket()) {
                add_unless_needed(entry.path(), places, found);
            }
        }
    }
}
