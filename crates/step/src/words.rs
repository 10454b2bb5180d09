//! Splits and joins a line of words, as in the value of `open`. Quotes group words as in a POSIX shell.

/// The words of `line`, or `None` if a quote stays open. On Windows a backslash is part of a path, and escapes nothing.
pub fn split_words(line: &str) -> Option<Vec<String>> {
    match cfg!(windows) {
        true => Some(
            shlex::split(&line.replace('\\', "\0"))?
                .iter()
                .map(|word| word.replace('\0', "\\"))
                .collect(),
        ),
        false => shlex::split(line),
    }
}

/// The line that [`split_words`] takes apart into `words`.
pub fn join_words(words: &[impl AsRef<str>]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "+-./:=@_,%".contains(c);
    let quoted = |word: &str| match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', "'\"'\"'")),
    };
    words.iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_words_come_back() {
        let words = [r"C:\My Files\a.txt", "it's \"so\"", "", "#1", "文件"];
        assert_eq!(super::split_words(&super::join_words(&words)).unwrap(), words);
    }
}
