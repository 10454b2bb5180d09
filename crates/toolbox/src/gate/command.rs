//! Parses a shell command line, so that the gate can check it without running it.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{Node, Parser, Tree};

/// A longer line never counts as plain: see [`CommandLine::is_plain`].
const MAX_PLAIN_BYTES: usize = 10_000;
/// How many levels of nested shells, such as `sh -c`, are parsed.
const MAX_DEPTH: usize = 3;

/// The node kinds of bash's grammar that neither expand nor redirect anything.
const PLAIN_KINDS: [&str; 17] = [
    "program",
    "list",
    "pipeline",
    "redirected_statement",
    "command",
    "command_name",
    "word",
    "number",
    "string",
    "string_content",
    "raw_string",
    "concatenation",
    "&&",
    "||",
    "|",
    ";",
    "\"",
];
const PLAIN_REDIRECTIONS: [&str; 4] = ["2>&1", ">/dev/null", "2>/dev/null", "1>/dev/null"];

/// Programs that start whatever follows their own options.
const LAUNCHERS: [&str; 14] = [
    "sudo", "doas", "env", "exec", "command", "builtin", "nohup", "time", "timeout", "nice",
    "setsid", "stdbuf", "xargs", "find",
];

/// The lines that PowerShell splits into the same words as bash does.
///
/// PowerShell ends a word at its closing quote or between a first dot and a quote, and an option with one dash at a dot or
/// a colon. A command that starts with a quote, a digit or a sign is an expression there, and `.` runs a script.
static SAME_WORDS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let (quoted, bare) = (r#"(?:'[^']*'|"[^"]*")"#, r#"[^ ;|'"]"#);
    let program = format!(r"(?:\p{{L}}|\.*[/\\]){bare}*");
    let argument = format!(
        r#"(?:-[^ ;|'".:]*|(?:(?:--|[^ ;|'".-]){bare}*)?{quoted}|(?:--|[^ ;|'"-]){bare}*)"#
    );
    let command = format!(" *{program}(?: +{argument})* *");
    Regex::new(&format!("^{command}(?:[;|]{command})*;? *$")).ok()
});

#[derive(Default)]
pub(super) struct CommandLine {
    /// The words of each command in the line, nested ones included.
    pub parts: Vec<Vec<String>>,
    /// Whether `parts` fully describes the line: it has no redirection to a file, substitution or other construct.
    pub is_plain: bool,
    /// Whether a word has a wildcard, which the shell will expand.
    pub has_wildcard: bool,
    /// Whether the line starts a background command.
    pub forks: bool,
    /// Whether the line starts as `cd FOLDER &&`, so that all the rest runs in that folder.
    pub begins_with_cd: bool,
    /// The words outside any command, such as the target of a redirection.
    others: Vec<String>,
}

fn syntax_tree(text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    parser.parse(text, None)
}

fn unquoted(text: &str) -> String {
    shlex::split(text).map_or_else(|| text.into(), |words| words.join(" "))
}

/// A program's name, without its folder or Windows' suffix.
pub(super) fn program(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name).into()
}

impl CommandLine {
    /// Parses `text` for this system's shell.
    pub(super) fn parse(text: &str) -> Self {
        if cfg!(windows) { Self::of_powershell(text) } else { Self::of_bash(text, 0) }
    }

    /// Parses with bash's grammar. So a line is plain only where both shells agree: bare words and simple quotes,
    /// joined by `;` or `|`.
    fn of_powershell(text: &str) -> Self {
        let line = Self::of_bash(&text.replace('\\', "/"), 0);
        let is_simple = |c: char| c.is_alphanumeric() || " ./\\:=_-*?|;'\"".contains(c);
        let is_plain = line.is_plain
            && text.chars().all(is_simple)
            && !text.contains("\\\\")
            && SAME_WORDS.as_ref().is_some_and(|words| words.is_match(text));
        Self { is_plain, ..line }
    }

    fn of_bash(text: &str, depth: usize) -> Self {
        // tree-sitter's grammar and bash itself treat these characters differently.
        let is_odd = |c: char| (c.is_control() || c.is_whitespace()) && !" \t\n".contains(c);
        let is_plain = text.len() <= MAX_PLAIN_BYTES
            && !text.contains(is_odd)
            && !text.contains("\\\n")
            && !text.contains("\n\\");
        let text = &text.replace("\\\n", "");
        let Some(tree) = syntax_tree(text) else { return Self::default() };
        let mut line =
            Self { is_plain: is_plain && !tree.root_node().has_error(), ..Self::default() };
        let mut pending = vec![tree.root_node()];
        while let Some(node) = pending.pop() {
            if line.visit(node, text) {
                pending
                    .extend(node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev());
            }
        }
        let inner: Vec<_> = line
            .parts
            .iter()
            .filter(|_| depth < MAX_DEPTH)
            .filter_map(|part| script_in(part))
            .map(|script| Self::of_bash(&script, depth + 1))
            .collect();
        for inner in inner {
            line.parts.extend(inner.parts);
            line.others.extend(inner.others);
            line.is_plain &= inner.is_plain;
        }
        line
    }

    /// Records the words and flags of `node`, and returns whether to visit its children.
    fn visit(&mut self, node: Node<'_>, line: &str) -> bool {
        let text = |node: Node<'_>| line.get(node.byte_range()).unwrap_or_default();
        match node.kind() {
            "file_redirect"
                if PLAIN_REDIRECTIONS.contains(&text(node).replace("> ", ">").as_str()) =>
            {
                return false;
            }
            "command" => {
                let words = node.child_by_field_name("name").into_iter().chain(
                    node.children_by_field_name("argument", &mut node.walk()).collect::<Vec<_>>(),
                );
                let words: Vec<_> = words.map(|word| unquoted(text(word))).collect();
                // The line is plain only if shlex splits the words as tree-sitter does.
                self.is_plain = self.is_plain && shlex::split(text(node)).as_ref() == Some(&words);
                self.begins_with_cd |= node.start_byte() == 0
                    && words.first().is_some_and(|first| first == "cd")
                    && line
                        .get(node.end_byte()..)
                        .is_some_and(|rest| rest.trim_start().starts_with("&&"));
                self.parts.push(words);
            }
            "word" => {
                self.is_plain &= !text(node).contains(['{', '}', '$', '`', '\n']);
                self.has_wildcard |= text(node).contains(['*', '?', '[']);
            }
            "&" => self.forks = true,
            "string_content" => self.is_plain &= !text(node).contains(['$', '`']),
            "file_redirect" | "variable_assignment" | "for_statement" => {
                self.others.extend(
                    node.named_children(&mut node.walk())
                        .filter(|word| word.kind() != "do_group")
                        .map(|word| unquoted(text(word))),
                );
            }
            _ => {}
        }
        self.is_plain &= PLAIN_KINDS.contains(&node.kind());
        true
    }

    /// Whether any command matches `rule`, also by its full path, behind a launcher or with options before its verb.
    pub(super) fn runs(&self, rule: &[String]) -> bool {
        let Some((wanted, arguments)) = rule.split_first() else { return false };
        self.parts.iter().any(|part| {
            let is_launched =
                part.first().is_some_and(|first| LAUNCHERS.contains(&&*program(first)));
            let starts = if is_launched { part.len() } else { part.len().min(1) };
            (0..starts).any(|start| {
                program(&part[start]) == program(wanted)
                    && starts_after_options(&part[start + 1..], arguments)
            })
        })
    }

    /// Every word but the programs, any of which may be a path.
    pub(super) fn arguments(&self) -> impl Iterator<Item = &str> {
        self.parts
            .iter()
            .flat_map(|part| part.iter().skip(1))
            .chain(&self.others)
            .map(String::as_str)
    }

    /// The folders that the line changes to with `cd` or `pushd`.
    pub(super) fn folders(&self) -> impl Iterator<Item = &str> {
        let moves = self.parts.iter().filter(|part| {
            part.first().is_some_and(|first| ["cd", "pushd"].contains(&first.as_str()))
        });
        moves.map(|part| part.get(1).map_or("~", String::as_str))
    }
}

/// Whether `words` start with `wanted`, after any number of their leading options. An option may have a value.
fn starts_after_options(words: &[String], wanted: &[String]) -> bool {
    let is_option =
        |&at: &usize| words[at].starts_with('-') || (at > 0 && words[at - 1].starts_with('-'));
    let options = (0..words.len()).take_while(is_option).count();
    (0..=options).any(|skipped| words[skipped..].starts_with(wanted))
}

/// The script that `part` hands to another shell.
fn script_in(part: &[String]) -> Option<String> {
    if part.first()? == "eval" {
        return Some(part[1..].join(" "));
    }
    let shell = part.iter().position(|word| {
        ["sh", "bash", "zsh", "dash", "cmd", "powershell", "pwsh"].contains(&&*program(word))
    })?;
    let is_flag = |word: &String| {
        word.starts_with(['-', '/'])
            && (word.ends_with(['c', 'C']) || word.eq_ignore_ascii_case("-command"))
    };
    Some(part[shell + 1 + part[shell..].iter().position(is_flag)?..].join(" "))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn bash(line: &str) -> CommandLine {
        CommandLine::of_bash(line, 0)
    }

    #[test]
    fn only_words_and_operators_are_plain() {
        for line in [
            "ls",
            "ls \"a;b\" '$x'",
            "cargo test -q 2>&1 && ls | ls 2> /dev/null",
            r"ls a\;b",
            "ls 目录\nls",
        ] {
            assert!(bash(line).is_plain, "{line}");
        }
        for line in [
            "ls $(a)",
            "ls \"`a`\"",
            "ls > m",
            "ls 2>&1 m",
            "ls <(a)",
            "ls #'\na #'",
            "X=1 ls",
            "ls 'open",
            "ls {a,b}",
            "(ls)",
            "ls $X",
            "ls\r",
            "ls <<E\nE",
            "ls &",
        ] {
            assert!(!bash(line).is_plain, "{line}");
        }
    }

    #[test]
    fn powershell_is_plain_only_where_it_reads_as_bash_does() {
        assert_eq!(
            CommandLine::of_powershell(r"git diff src\a.rs; ls 'a b'").parts,
            [vec!["git", "diff", "src/a.rs"], vec!["ls", "a b"]]
        );
        for line in [
            "ls (a)",
            "ls @a",
            "ls ‘a’",
            "ls a,b",
            "git --% a",
            "ls 'a'b",
            r"ls \\host\share",
            "ls > $null",
            "ls `; a",
            "head -n1.env",
            r#"ls "'" 'a'b"#,
        ] {
            assert!(!CommandLine::of_powershell(line).is_plain, "{line}");
        }
    }

    /// Prints the words of each command in each line of its input, as PowerShell's own parser has them.
    const PRINT_WORDS: &str = r"
        while ($null -ne ($line = [Console]::In.ReadLine())) {
            $errors = $null
            $tree = [Management.Automation.Language.Parser]::ParseInput($line, [ref]$null, [ref]$errors)
            $parts = foreach ($part in $tree.EndBlock.Statements.PipelineElements) {
                $words = foreach ($word in $part.CommandElements) {
                    if ($word.Value -is [string]) { $word.Value } else { $word.Extent.Text }
                }
                $words -join ','
            }
            [Console]::WriteLine($(if ($errors) { '!' } else { $parts -join '&' }))
        }";

    #[test]
    fn real_powershell_has_the_same_words_in_every_plain_line() {
        let any = r#"(git|ls|\./a|[a1.'-]{1,2})( (-|--|'|"|a|1|\.|:|=|\\|\*|;|\|| |'a b'|"a;"){1,4}){1,3}"#;
        let mut runner = proptest::test_runner::TestRunner::deterministic();
        let lines = std::iter::repeat_with(|| any.new_tree(&mut runner).unwrap().current());
        let plain: Vec<_> =
            lines.filter(|line| CommandLine::of_powershell(line).is_plain).take(1500).collect();
        let input = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&input, plain.join("\n")).unwrap();
        let output = std::process::Command::new("pwsh")
            .args(["-NoProfile", "-NonInteractive", "-Command", PRINT_WORDS])
            .stdin(input.reopen().unwrap())
            .output()
            .expect("scripts/test installs pwsh");
        let printed = String::from_utf8(output.stdout).unwrap().replace('\\', "/");
        assert_eq!(printed.lines().count(), plain.len());
        let ours = |line: &str| {
            let parts = CommandLine::of_powershell(line).parts;
            parts.iter().map(|words| words.join(",")).collect::<Vec<_>>().join("&")
        };
        // A line with an error does not run at all.
        let parsed = plain.iter().zip(printed.lines()).filter(|(_, theirs)| *theirs != "!");
        let (same, others): (Vec<_>, Vec<_>) =
            parsed.partition(|(line, theirs)| ours(line) == *theirs);
        assert!(others.is_empty() && same.len() > 1400, "{others:#?}");
    }

    #[test]
    fn a_denied_command_is_found_in_any_part() {
        let runs = |line| bash(line).runs(&["git".into(), "push".into()]);
        for line in [
            "git push -f",
            "ls; /usr/bin/git 'push'",
            "echo \"$(git push)\"",
            "A=1 sudo -u x git push",
            "if a; then git -C b push; fi",
            "bash -lc 'a && git push'",
            "timeout 5 git pu\\\nsh",
        ] {
            assert!(runs(line), "{line}");
        }
        assert!(!runs("echo git push") && !runs("git pushed") && !runs("git commit -m push"));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn quoting_makes_any_text_an_argument(text in "[ -&(-~中]{1,12}", operator in "[;&|\n]") {
            let parts = bash(&format!("ls '{text}'{operator}touch m")).parts;
            prop_assert_eq!(parts, [["ls", &text], ["touch", "m"]]);
        }
    }
}
