//! Finds what a shell may expand a word to.

use std::path::Path;

use wildmatch::WildMatch;

const MAX_MATCHES: usize = 2000;

/// Every word that `word` may become in `folder`, and perhaps more. Returns `None` if that cannot be told.
pub(super) fn expand(word: &str, folder: &Path) -> Option<Vec<String>> {
    if cfg!(windows) || word.contains('[') || word.starts_with('~') {
        return None;
    }
    let mut found = vec![String::new()];
    for (index, piece) in word.split('/').enumerate() {
        found.iter_mut().filter(|_| index > 0).for_each(|start| start.push('/'));
        if !piece.contains(['*', '?']) {
            found.iter_mut().for_each(|start| start.push_str(piece));
            continue;
        }
        // `?` is one byte or one character, by the locale.
        let (pattern, mut longer) = (WildMatch::new(&piece.replace('?', "*")), Vec::new());
        // In some shells `.*` matches `..`.
        if pattern.matches("..") && piece.starts_with('.') {
            return None;
        }
        for start in &found {
            for entry in folder.join(start).read_dir().into_iter().flatten().flatten() {
                let name = entry.file_name().into_string().ok()?;
                if pattern.matches(&name) && (piece.starts_with('.') || !name.starts_with('.')) {
                    longer.push(format!("{start}{name}"));
                }
            }
        }
        found = Some(longer).filter(|longer| longer.len() <= MAX_MATCHES)?;
    }
    Some(found)
}
