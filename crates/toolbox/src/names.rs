//! Tool names that every model service accepts.

const MAX_NAME_BYTES: usize = 64;

/// `parts`, joined by `__`, within the `[A-Za-z0-9_-]{1,64}` that every model service accepts.
///
/// A name that had to be altered ends in a hash of the original. So it is unique, and does not
/// depend on which other tools exist.
pub fn portable_name(parts: &[&str]) -> String {
    let joined = parts.join("__");
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let splits_back = parts.len() == 1 || joined.find("__") == Some(parts[0].len());
    if joined.len() <= MAX_NAME_BYTES && joined.chars().all(is_allowed) && splits_back {
        return joined;
    }
    // FNV-1a, since the standard library's hash may change between releases.
    let hash = parts
        .join("\0")
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let stem = joined.chars().map(|c| if is_allowed(c) { c } else { '_' });
    format!("{}_{hash:08x}", stem.take(MAX_NAME_BYTES - 9).collect::<String>())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn names_are_legal_and_distinct() {
        let long = "x".repeat(90);
        let pairs = [
            ["s", "a_b"],
            ["s", "a.b"],
            ["s", "搜索"],
            ["s", "查找"],
            ["s", &long],
            ["s__a", "b"],
            ["s", "a__b"],
            ["s_", "a"],
            ["s", "_a"],
        ];
        let names: HashSet<_> = pairs.iter().map(|pair| portable_name(pair)).collect();
        assert_eq!(names.len(), pairs.len());
        assert!(names.contains("s__a_b"));
        assert!(
            names.iter().all(|name| name.is_ascii() && !name.contains('.') && name.len() <= 64)
        );
    }
}
