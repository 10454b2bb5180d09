//! Fills parameters into shell commands. Each value is escaped for the quotes that surround it.

use super::template::{self, Values};

/// After any of these, quotes no longer mean what [`Quotes::after`] takes them to.
const NESTING: [&str; 11] = ["`", "$(", "${", "$'", "$[", "((", "[[", "<<", "#", "@\"", "@'"];
/// PowerShell takes typographic quotes for plain ones.
const POWER_SINGLE: &str = "'‘’‚‛";
const POWER_DOUBLE: &str = "\"“”„";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shell {
    Posix,
    Power,
}

const SHELL: Shell = if cfg!(windows) { Shell::Power } else { Shell::Posix };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Quotes {
    None,
    Single,
    Double,
}

impl Quotes {
    /// The quotes that are open after `text`, or `None` if it ends in an escape.
    fn after(text: &str, shell: Shell) -> Option<Self> {
        let (mut open, mut chars) = (Self::None, text.chars());
        while let Some(c) = chars.next() {
            let c = match shell {
                Shell::Power if POWER_SINGLE.contains(c) => '\'',
                Shell::Power if POWER_DOUBLE.contains(c) => '"',
                _ => c,
            };
            open = match (open, c) {
                (Self::None | Self::Double, '\\') if shell == Shell::Posix => {
                    chars.next().map(|_| open)?
                }
                (Self::None, '\'') => Self::Single,
                (Self::None, '"') => Self::Double,
                (Self::Single, '\'') | (Self::Double, '"') => Self::None,
                _ => open,
            };
        }
        Some(open)
    }
}

impl Shell {
    /// `text` as one word.
    pub(crate) fn quote(self, text: &str) -> String {
        self.quote_within(Quotes::None, text)
    }

    fn quote_within(self, open: Quotes, text: &str) -> String {
        match (self, open) {
            (_, Quotes::None) => format!("'{}'", self.quote_within(Quotes::Single, text)),
            (Self::Posix, Quotes::Single) => text.replace('\'', r"'\''"),
            (Self::Posix, Quotes::Double) => format!("\"{}\"", self.quote(text)),
            (Self::Power, Quotes::Single) => text
                .chars()
                .flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(POWER_SINGLE.contains(c))))
                .collect(),
            (Self::Power, Quotes::Double) => text
                .chars()
                .flat_map(|c| {
                    let is_special = "`$".contains(c) || POWER_DOUBLE.contains(c);
                    is_special.then_some('`').into_iter().chain([c])
                })
                .collect(),
        }
    }

    fn fill(self, command: &str, values: &Values) -> String {
        let command = if self == Self::Power { &with_whole_words(command) } else { command };
        template::fill_with(command, values, |before, value| {
            self.quote_within(Quotes::after(before, self).unwrap_or(Quotes::None), value)
        })
    }
}

/// Puts double quotes around each word that starts with a placeholder and goes on, such as `{{name}}.txt`. PowerShell
/// would end the word with the value's own quotes.
fn with_whole_words(command: &str) -> String {
    let is_break = |c: char| c.is_whitespace() || ";|&(){},<>".contains(c);
    let is_quote = |c: char| POWER_SINGLE.contains(c) || POWER_DOUBLE.contains(c);
    let spans: Vec<_> = template::spans(command).collect();
    let (mut whole, mut copied) = (String::new(), 0);
    for span in &spans {
        let before = &command[..span.start];
        let starts_word = before.chars().next_back().is_none_or(is_break);
        if span.start < copied
            || !starts_word
            || Quotes::after(before, Shell::Power) != Some(Quotes::None)
        {
            continue;
        }
        let mut rest = command.char_indices().skip_while(|&(at, _)| at < span.end);
        let end = rest.find(|&(at, c)| {
            (is_break(c) || is_quote(c)) && !spans.iter().any(|other| other.contains(&at))
        });
        let end = end.map_or(command.len(), |(at, _)| at);
        // What is followed by a bracket is a call of one of the text's methods.
        if end > span.end && !command[end..].starts_with('(') {
            whole.extend([&command[copied..span.start], "\"", &command[span.start..end], "\""]);
            copied = end;
        }
    }
    whole + &command[copied..]
}

/// Refuses a command with a parameter where its value could not be kept from being run.
pub(crate) fn check(command: &str) -> Result<(), String> {
    for (at, name) in template::places(command) {
        let before = &command[..at];
        let is_escaped = Quotes::after(before, SHELL).is_none() || before.ends_with('$');
        let nesting = NESTING.into_iter().find(|mark| before.contains(mark));
        if let Some(mark) = nesting.or(is_escaped.then(|| &before[at - 1..])) {
            let place = template::placeholder(name);
            let variable = if SHELL == Shell::Power { "$v" } else { "v" };
            return Err(format!(
                "{place} cannot be quoted safely after {mark}; start the command with `{variable}={place};` and use \"$v\""
            ));
        }
    }
    Ok(())
}

pub(crate) fn fill(command: &str, values: &Values) -> String {
    SHELL.fill(command, values)
}

/// The command that runs a code block.
pub(crate) fn for_code(language: &str, code: &str) -> Option<String> {
    let program = match language {
        // Windows PowerShell drops the double quotes in a program's argument.
        "" | "python" | "python3" | "py" if SHELL == Shell::Power => {
            return Some(format!("{} | python -", SHELL.quote(code)));
        }
        "" | "python" | "python3" | "py" => "python3 -c",
        "sh" | "bash" | "shell" if SHELL == Shell::Posix => return Some(code.into()),
        "powershell" | "pwsh" if SHELL == Shell::Power => return Some(code.into()),
        "sh" | "bash" | "shell" => "bash -c",
        "powershell" | "pwsh" => "pwsh -Command",
        _ => return None,
    };
    Some(format!("{program} {}", SHELL.quote(code)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;

    use super::*;

    #[test]
    fn a_parameter_is_refused_where_quotes_nest() {
        assert!(check("v={{a}}; echo \"$(cat \"$v\")\"").is_ok());
        for command in ["echo \"$(cat {{a}})\"", "echo ${{a}}", "cat <<E\n{{a}}\nE", "echo # {{a}}"]
        {
            assert!(check(command).is_err(), "{command}");
        }
    }

    #[test]
    fn powershell_gets_its_own_escapes() {
        let values = Values::from([("a".into(), "$x ’\"".into())]);
        assert_eq!(Shell::Power.fill("e {{a}} \"{{a}}\"", &values), "e '$x ’’\"' \"`$x ’`\"\"");
    }

    #[test]
    fn real_powershell_takes_a_value_as_one_word_in_any_quotes() {
        let places = [
            ("{{a}}", "V"),
            ("'x {{a}}'", "x V"),
            ("\"x {{a}}y\"", "x Vy"),
            ("“x {{a}}”", "x V"),
            ("‘x {{a}}’", "x V"),
            ("--out={{a}}", "--out=V"),
            ("{{a}}.txt", "V.txt"),
            (r"{{a}}\{{a}}-1", r"V\V-1"),
            ("{{a}}.ToString()", "V"),
        ];
        let (any, mut runner) = (
            "[a中'\"‘’“”„`$@(){};|&# \n\\\\-]{0,8}",
            proptest::test_runner::TestRunner::deterministic(),
        );
        let (mut lines, mut wanted) = (String::new(), Vec::new());
        for (place, word) in places.into_iter().cycle().take(900) {
            let value = any.new_tree(&mut runner).unwrap().current();
            wanted.push(vec![word.replace('V', &value)]);
            lines += &Shell::Power
                .fill(&format!("Add-Words {place}\n"), &Values::from([("a".into(), value)]));
        }
        let script = tempfile::Builder::new().suffix(".ps1").tempfile().unwrap().into_temp_path();
        let start =
            "$all = [Collections.ArrayList]::new(); function Add-Words { $null = $all.Add($args) }";
        let end = "ConvertTo-Json $all -Compress -EscapeHandling EscapeNonAscii";
        std::fs::write(&script, format!("{start}\n{lines}{end}")).unwrap();
        let mut shell = std::process::Command::new("pwsh");
        let output = shell
            .args(["-NoProfile", "-File"])
            .arg(&script)
            .output()
            .expect("scripts/test installs pwsh");
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let got: Vec<Vec<String>> = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(got, wanted);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_is_one_word_in_any_quotes(value in "[a'\"\\\\$` ;\n]{0,8}", quote in "|'|\"") {
            let values = Values::from([("a".into(), value.clone())]);
            let filled = Shell::Posix.fill(&format!("echo {quote}x{{{{a}}}}{quote} end"), &values);
            prop_assert_eq!(shlex::split(&filled), Some(vec!["echo".into(), format!("x{value}"), "end".into()]));
        }
    }
}
