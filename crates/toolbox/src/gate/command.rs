//! Just enough shell syntax to tell a plain command from one that must be asked about.

/// A command line, cut at its operators.
pub(super) struct CommandLine {
    /// The words of each command in it.
    parts: Vec<Vec<String>>,
    /// Whether those words are all that it does: no redirection, expansion or subshell.
    plain: bool,
}

impl CommandLine {
    pub(super) fn parse(text: &str) -> Self {
        let mut pieces = Vec::new();
        let (mut start, mut quote, mut escaped, mut plain) = (0, None, false, true);
        for (index, c) in text.char_indices() {
            let ends_part = match (quote, c) {
                _ if std::mem::take(&mut escaped) => false,
                (Some(open), _) if c == open => quote.take().is_none(),
                (Some('\''), _) => false,
                (_, '\\') => std::mem::replace(&mut escaped, true),
                (None, '\'' | '"') => quote.replace(c).is_some(),
                (None, ';' | '&' | '|' | '\n') => true,
                (_, '$' | '`') | (None, '<' | '>' | '(' | ')' | '{' | '}' | '#') => {
                    plain = false;
                    quote.is_none()
                }
                _ => false,
            };
            if ends_part {
                pieces.push(&text[start..index]);
                start = index + c.len_utf8();
            }
        }
        pieces.push(&text[start..]);
        let mut parts = Vec::new();
        for piece in pieces.into_iter().filter(|piece| !piece.trim().is_empty()) {
            let words = shlex::split(piece);
            plain &= words.is_some();
            parts.push(
                words.unwrap_or_else(|| piece.split_whitespace().map(String::from).collect()),
            );
        }
        Self { parts, plain }
    }

    /// Whether the line is plain, and each command in it starts with the words of a rule.
    pub(super) fn is_allowed_by(&self, rules: &[Vec<String>]) -> bool {
        self.plain && self.parts.iter().all(|part| rules.iter().any(|rule| part.starts_with(rule)))
    }

    /// Whether any command in it is `rule`, also by its full path or behind a launcher.
    pub(super) fn runs(&self, rule: &[String]) -> bool {
        const LEAD_INS: &[&str] = &[
            "sudo", "env", "exec", "command", "nohup", "time", "xargs", "if", "then", "else", "do",
            "!",
        ];
        let leads_in = |word: &&String| {
            LEAD_INS.contains(&word.as_str()) || word.contains('=') || word.starts_with('-')
        };
        let program = |word: &String| word.rsplit('/').next().map(str::to_owned);
        self.parts.iter().any(|part| {
            let skipped = part.iter().take_while(leads_in).count();
            (0..=skipped).any(|start| match (&part[start..], rule) {
                ([first, rest @ ..], [wanted, arguments @ ..]) => {
                    program(first) == program(wanted) && rest.starts_with(arguments)
                }
                _ => false,
            })
        })
    }

    /// Every word, any of which may be a path.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().flatten().map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn words(rule: &str) -> Vec<String> {
        shlex::split(rule).unwrap()
    }

    fn allowed(line: &str) -> bool {
        CommandLine::parse(line).is_allowed_by(&[words("ls"), words("cargo test")])
    }

    #[test]
    fn a_rule_covers_only_its_own_command() {
        for line in ["ls", "ls \"a;b\" '$x'", "cargo test -q && ls | ls", r"ls a\;b"] {
            assert!(allowed(line), "{line}");
        }
        for line in [
            "lsof",
            "cargo run",
            "ls && touch m",
            "ls $(touch m)",
            "ls \"`touch m`\"",
            "ls > m",
            "ls\ntouch m",
            "ls #'\ntouch m #'",
            "X=1 ls",
            "ls 'open",
        ] {
            assert!(!allowed(line), "{line}");
        }
    }

    #[test]
    fn a_denied_command_is_found_in_any_part() {
        let runs = |line| CommandLine::parse(line).runs(&words("git push"));
        for line in
            ["git push -f", "ls; /usr/bin/git push", "echo $(git push)", "A=1 sudo git push"]
        {
            assert!(runs(line), "{line}");
        }
        assert!(!runs("echo git push") && !runs("git pushed"));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn quoting_makes_any_text_an_argument(text in "[ -~\n中]{0,12}", operator in "[;&|\n]") {
            let line = format!("ls {}", shlex::try_quote(&text).unwrap());
            let extended = format!("{line}{operator}touch m");
            prop_assert!(allowed(&line));
            prop_assert!(!allowed(&extended));
        }
    }
}
