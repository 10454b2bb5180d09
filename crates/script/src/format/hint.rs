//! Hints: the part of a step in square brackets, which says exactly what to do.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use deskhand_step::{
    Direction, Fields, Modifier, Query, Signature, Step, Verb, join_words, nearest, quote,
};
use deskhand_toolbox::REDACTED;
use regex::Regex;
use strum::VariantNames;

use super::syntax::{
    NO_REFS, bare_or_json, find_unpaired_bracket, find_unquoted, has_ref, parse_query, split,
};
use super::{Block, ToolCall, command, template};
use crate::{file_name, pattern};

const OWN_VERBS: [&str; 14] = [
    "call",
    "output",
    "skip",
    "fail",
    "verdict",
    "commit",
    "run",
    "shell",
    "read",
    "snapshot",
    "screenshot",
    "step",
    "scroll_up",
    "scroll_down",
];

/// Alone in brackets these are words, as people write [screenshot] where a picture is to go.
const ALSO_WORDS: [&str; 10] =
    ["screenshot", "export", "call", "output", "skip", "fail", "verdict", "if", "while", "retry"];

fn own_verbs() -> impl Iterator<Item = &'static str> {
    OWN_VERBS.into_iter().chain(Block::VERBS)
}

static OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([A-Za-z_]+)(\?)?(?: *[:：]|(\]))"));

/// What a hint asks for. Its texts may hold `{{parameters}}`. The tables in `docs/hints.md` are generated from the
/// comments here, on [`Commit`] and on [`Block`].
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Hint {
    /// `[step:{"do":"type","value":"a]"}]` runs a desktop step that is written as JSON, for the rare step that does
    /// not fit the short form.
    Step(Step),
    /// `[scroll_down]` scrolls down by three notches, wherever the pointer is. `[scroll_up]` scrolls up.
    Wheel(Direction),
    /// `[run:log_in user={{name}}]` runs another script from the same folder or from the library. That script also
    /// receives your parameters of the same name.
    Run(String, Vec<(String, String)>),
    /// `[shell:make]` runs a command, for up to ten minutes. Write a command that contains `]` as a JSON string.
    Shell(String),
    /// `[read:textfield "Total" = total]` stores the text of an element as `{{total}}`. A table yields all of its
    /// rows, with tabs between the cells, or the step fails.
    Read(Query, String),
    /// `[snapshot:main]` compares the front window with a stored screenshot. `[snapshot:canvas = chart 2%]` compares
    /// one element, and lets 2% of its pixels differ.
    Snapshot(Snapshot),
    /// `[screenshot:{{name}}.png]` saves a screenshot of the front window.
    Screenshot(String),
    Commit(Commit),
    Block(Block),
    /// `[call:rate = bank.get_rate {"day": "{{date}}"}]` calls a tool of an MCP server, or the built-in `read`,
    /// `write`, `edit` or `search`. The optional `rate =` stores the answer as `{{rate}}`.
    Call(ToolCall),
    /// `[output:count = python3 count.py]` runs a command, and stores its standard output as `{{count}}`, without the
    /// last line break.
    Output(String, String),
    /// `[skip:REASON]` ends the current row of a batch, or else the run, as skipped. A skipped run exits with status
    /// 0.
    Skip(String),
    /// `[fail:REASON]` ends the current row of a batch, or else the run, as failed.
    Fail(String),
    /// `[verdict:stored]` says that the app has stored an interrupted row, and `[verdict:not stored]` says that it
    /// has not. Both belong under `## If interrupted`.
    Verdict {
        is_stored: bool,
    },
}

/// What a script says of the input that stores its row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Commit {
    /// `[commit]` says that the next input may store a record, and that it must have a visible effect.
    Shown,
    /// `[commit:silent]` says that the next input may store a record, in an app that shows nothing when it does.
    Silent,
    /// `[commit:never]` says that the script stores nothing, so that any of its steps is safe to retry.
    Never,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Snapshot {
    /// The element; with none, the front window.
    pub of: Option<Query>,
    pub name: String,
    /// The share of its pixels that may differ, in percent.
    pub tolerance: f64,
}

/// The words and hints of a line. Spans count from the start of the file.
#[derive(Default)]
pub(super) struct Scan {
    pub words: String,
    pub hints: Vec<(Range<usize>, Hint)>,
    pub unfilled: Vec<Range<usize>>,
    pub faults: Vec<String>,
    /// The offset in the line of its first hint, which may be blank or faulty.
    pub first_hint: Option<usize>,
}

pub(super) fn scan(line: &str, offset: usize) -> Scan {
    let mut scan = Scan::default();
    let (mut copied, mut from) = (0, 0);
    while let Some(opening) = OPENING.captures_at(line, from) {
        let (whole, verb) = (opening.get_match(), opening[1].to_lowercase());
        let (after, is_bare) = (&line[whole.end()..], opening.get(3).is_some());
        let is_known = verb.parse::<Verb>().is_ok() || own_verbs().any(|own| own == verb);
        let length = if is_bare { Some(0) } else { closing(&verb, after) };
        let end = length.map_or(line.len(), |length| whole.end() + length + usize::from(!is_bare));
        from = whole.end();
        let is_link = line[end..].starts_with('(') || after.starts_with("//");
        if (!is_known || ALSO_WORDS.contains(&verb.as_str())) && (is_bare || is_link) {
            continue;
        }
        scan.first_hint.get_or_insert(whole.start());
        scan.words.push_str(line[copied..whole.start()].trim_end_matches('`'));
        (from, copied) = (end, line.len() - line[end..].trim_start_matches('`').len());
        let Some(length) = length else {
            scan.faults
                .push(format!("[{verb}: lacks its closing ], or a closing quote before that"));
            break;
        };
        let span = offset + whole.start()..offset + end;
        match Hint::parse(&verb, opening.get(2).is_some(), &after[..length]) {
            Ok(Some(hint)) => scan.hints.push((span, hint)),
            Ok(None) => scan.unfilled.push(span),
            Err(message) => scan.faults.push(message),
        }
    }
    scan.words.push_str(&line[copied..]);
    scan
}

fn takes_target(verb: Verb) -> bool {
    matches!(
        verb.signature(),
        Signature::Target | Signature::TargetAndValue | Signature::TargetAndModifiers
    )
}

/// Where the hint of `verb` ends in `text`.
fn closing(verb: &str, text: &str) -> Option<usize> {
    if matches!(verb, "call" | "for_each") {
        return find_unpaired_bracket(text);
    }
    let has_quotes = verb.parse().map_or(
        matches!(verb, "step" | "read" | "snapshot" | "run" | "if" | "if_not" | "while"),
        takes_target,
    );
    // A lone quote, as in 5" disk, quotes nothing.
    has_quotes.then(|| find_unquoted(text, "]")).flatten().or_else(|| text.find(']'))
}

/// Whether a template's blank, such as `coord= (…)` or `coord=X,Y`, is still there.
fn is_unfilled(verb: Verb, body: &str) -> bool {
    let is_blank = |text: &str| text.chars().all(|c| c.is_whitespace() || "…()（）".contains(c));
    match body.trim().strip_prefix("coord=").filter(|_| takes_target(verb)) {
        Some(pair) => {
            !pair.starts_with(|c: char| c.is_ascii_digit())
                && pair.split(['(', '（']).next().is_some_and(|before| {
                    !before.contains(|c: char| c.is_ascii_digit() || c == '{')
                })
        }
        None if verb.signature() == Signature::Text => body.is_empty() && verb.needs_argument(),
        None => is_blank(body) && verb.needs_argument(),
    }
}

impl Hint {
    /// The hint without the fixed text that it enters or passes to another script. Until the field is found, that text
    /// may be a password. A text that is only a placeholder stays.
    pub(crate) fn without_fixed_text(mut self) -> Self {
        let texts = match &mut self {
            Self::Step(step) if step.action.enters_text() => Vec::from_iter(step.action.text_mut()),
            Self::Run(_, values) => values.iter_mut().map(|(_, value)| value).collect(),
            _ => Vec::new(),
        };
        for text in texts.into_iter().filter(|text| template::only_name(text).is_none()) {
            *text = REDACTED.into();
        }
        self
    }

    /// Returns `None` for a hint that was left blank.
    fn parse(word: &str, optional: bool, body: &str) -> Result<Option<Self>, String> {
        let hint = match word {
            _ if let Ok(verb) = word.parse() => match is_unfilled(verb, body) {
                true => return Ok(None),
                false => Self::Step(parse_step(verb, optional, body)?),
            },
            _ if optional && own_verbs().any(|own| own == word) => {
                return Err(format!("`{word}` cannot be optional; remove the ?"));
            }
            "step" => Self::Step(
                serde_json::from_str(body)
                    .map_err(|error| format!("[step:…] holds no step: {error}"))?,
            ),
            "commit" => match body.trim().to_lowercase().as_str() {
                "" => Self::Commit(Commit::Shown),
                "silent" => Self::Commit(Commit::Silent),
                "never" => Self::Commit(Commit::Never),
                _ => {
                    return Err(
                        "`commit` is written [commit], [commit:silent] or [commit:never]".into()
                    );
                }
            },
            _ if Block::VERBS.contains(&word) => Self::Block(Block::parse(word, body)?),
            "call" => Self::Call(ToolCall::parse(body)?),
            "output" => match body.split_once('=') {
                Some((name, command)) if template::is_name(name.trim()) => {
                    Self::Output(name.trim().into(), parse_command(word, command)?)
                }
                _ => return Err("`output` is written [output:name = COMMAND]".into()),
            },
            "skip" | "fail" => match bare_or_json(body) {
                reason if reason.is_empty() => return Err(format!("`{word}` needs a reason")),
                reason if word == "skip" => Self::Skip(reason),
                reason => Self::Fail(reason),
            },
            "verdict" => match body.trim().to_lowercase().as_str() {
                "stored" => Self::Verdict { is_stored: true },
                "not stored" => Self::Verdict { is_stored: false },
                _ => {
                    return Err(
                        "`verdict` is written [verdict:stored] or [verdict:not stored]".into()
                    );
                }
            },
            "scroll_up" => Self::Wheel(Direction::Up),
            "scroll_down" => Self::Wheel(Direction::Down),
            "shell" => Self::Shell(parse_command(word, body)?),
            "screenshot" => match bare_or_json(body) {
                file if file.is_empty() => return Err("`screenshot` needs a file".into()),
                file => Self::Screenshot(file),
            },
            "run" => parse_run(body)?,
            "read" => match split(body)? {
                (of, Some(name)) if template::is_name(&name) => Self::Read(parse_query(of)?, name),
                _ => return Err("`read` is written [read:TARGET = name]".into()),
            },
            "snapshot" => match split(body)? {
                (of, Some(rest)) => Self::Snapshot(parse_snapshot(Some(parse_query(of)?), &rest)?),
                (rest, None) => Self::Snapshot(parse_snapshot(None, rest)?),
            },
            _ => {
                let near = nearest(
                    word,
                    Verb::VARIANTS.iter().copied().chain(own_verbs()),
                    |verb| verb,
                    3,
                );
                return Err(format!("`{word}` is no verb; the nearest are {}", near.join(", ")));
            }
        };
        Ok(Some(hint))
    }

    /// The name that it gives a value for the steps that follow.
    pub(crate) fn result(&self) -> Option<&String> {
        match self {
            Self::Read(_, name) | Self::Output(name, _) => Some(name),
            Self::Call(call) => call.result.as_ref(),
            _ => None,
        }
    }

    /// Whether no step runs after it.
    pub(crate) fn ends_pass(&self) -> bool {
        matches!(self, Self::Skip(_) | Self::Fail(_) | Self::Verdict { .. })
    }

    /// Whether it looks at an app or operates one.
    pub(crate) fn needs_desktop(&self) -> bool {
        match self {
            Self::Step(_) | Self::Wheel(_) | Self::Read(..) => true,
            Self::Snapshot(_) | Self::Screenshot(_) => true,
            Self::Block(block) => block.reads_app(),
            Self::Run(..) | Self::Shell(_) | Self::Commit(_) | Self::Call(_) => false,
            Self::Output(..) | Self::Skip(_) | Self::Fail(_) | Self::Verdict { .. } => false,
        }
    }

    /// The names in its placeholders.
    pub(crate) fn placeholders(&self) -> Vec<String> {
        let texts = match self {
            Self::Step(step) => {
                let Fields { on, value, .. } = step.clone().into();
                on.into_iter().chain(value).collect()
            }
            Self::Wheel(_) | Self::Commit(_) | Self::Verdict { .. } => Vec::new(),
            Self::Block(block) => block.texts(),
            Self::Call(call) => call.texts(),
            Self::Output(_, text) | Self::Skip(text) | Self::Fail(text) => vec![text.clone()],
            Self::Run(_, values) => values.iter().map(|(_, value)| value.clone()).collect(),
            Self::Shell(text) | Self::Screenshot(text) => vec![text.clone()],
            Self::Read(of, _) => vec![of.to_string()],
            Self::Snapshot(snapshot) => snapshot.of.iter().map(Query::to_string).collect(),
        };
        texts.iter().flat_map(|text| template::names(text)).map(String::from).collect()
    }
}

fn parse_step(verb: Verb, optional: bool, body: &str) -> Result<Step, String> {
    let is_direction =
        body.split_whitespace().next().is_some_and(|word| word.parse::<Direction>().is_ok());
    let (on, value) = match verb.signature() {
        Signature::Text => (None, Some(body.to_owned()).filter(|text| !text.is_empty())),
        Signature::Value => (None, Some(body.trim().into())),
        // `[scroll:up 5]` has no target.
        _ if verb == Verb::Scroll && is_direction => (None, Some(body.trim().into())),
        Signature::TargetAndModifiers => match body.rsplit_once(" = ") {
            Some((on, held)) if Modifier::parse_set(held).is_ok() => {
                (Some(without_remark(on).to_owned()), Some(held.to_owned()))
            }
            _ => (Some(without_remark(body).to_owned()), None),
        },
        Signature::Target | Signature::TargetAndValue => {
            split(body).map(|(on, value)| (Some(without_remark(on).to_owned()), value))?
        }
    };
    if value.is_some() && verb.signature() == Signature::Target {
        return Err(format!("`{verb}` takes no value; put a name that holds ` = ` in quotes"));
    }
    let step = Step::try_from(Fields { verb, on, value, optional }).map_err(|error| {
        let message = error.to_string().replace(" in `on`", "").replace(" in `value`", "");
        match template::names(body).next() {
            Some(_) => format!("{message} (a parameter can stand only for a name or a text)"),
            None => message.replace("a `value`", "a value, as in [set:Name = text]"),
        }
    })?;
    let is_ref =
        |target| matches!(target, deskhand_step::Target::Element(query) if has_ref(&query));
    if step.action.targets().into_iter().any(is_ref) { Err(NO_REFS.into()) } else { Ok(step) }
}

/// Drops the remark from a target such as `coord=10,20 (the Save button)`.
fn without_remark(target: &str) -> &str {
    match target.trim().starts_with("coord=") {
        true => target.split(['(', '（']).next().unwrap_or(target),
        false => target,
    }
}

fn parse_command(verb: &str, body: &str) -> Result<String, String> {
    let command = bare_or_json(body);
    if command.is_empty() {
        return Err(format!("`{verb}` needs a command"));
    }
    command::check(&command).map(|()| command)
}

fn parse_run(body: &str) -> Result<Hint, String> {
    const FORM: &str = "`run` is written [run:NAME key=value other=\"two words\"]";
    let words = template::split_words(body).ok_or(FORM)?;
    let (name, values) = words.split_first().ok_or(FORM)?;
    let pair = |word: &String| {
        let (key, value) = word.split_once('=').filter(|(key, _)| template::is_name(key))?;
        Some((key.into(), value.into()))
    };
    Ok(Hint::Run(name.clone(), values.iter().map(pair).collect::<Option<_>>().ok_or(FORM)?))
}

fn parse_snapshot(of: Option<Query>, text: &str) -> Result<Snapshot, String> {
    let text = text.trim();
    let given = text.strip_suffix('%').and_then(|rest| rest.rsplit_once(' '));
    let (name, tolerance) =
        given.map_or((text, Some(0.0)), |(name, share)| (name.trim(), share.parse().ok()));
    let name = name.trim_end_matches(".png");
    match tolerance.filter(|share| (0.0..=100.0).contains(share) && file_name::is_portable(name)) {
        Some(tolerance) => Ok(Snapshot { of, name: name.into(), tolerance }),
        None => {
            Err("`snapshot` is written [snapshot:name] or [snapshot:TARGET = name 0.5%]".into())
        }
    }
}

/// Returns the first of `forms` that parses back to `hint`.
fn first_exact_form(hint: &Hint, forms: impl IntoIterator<Item = String>) -> Option<String> {
    let reads_back = |form: &String| {
        !form.contains(char::is_control)
            && matches!(scan(&format!("{form} \"]"), 0).hints.as_slice(), [(span, read)] if span.len() == form.len() && read == hint)
    };
    forms.into_iter().find(reads_back)
}

/// Prints a hint that ends in `text`: bare if possible, else as JSON with each `]` escaped.
fn one_text(hint: &Hint, head: &str, text: &str) -> String {
    first_exact_form(hint, [format!("[{head}{text}]")])
        .unwrap_or_else(|| format!("[{head}{}]", quote(text).replace(']', "\\u005d")))
}

fn escaped(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""))
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Step(step) => {
                let Fields { verb, on, value, optional } = step.clone().into();
                let bodies = match (on, value) {
                    (Some(on), Some(value)) => {
                        vec![format!("{on} = {value}"), format!("{on} = {}", quote(&value))]
                    }
                    (on, value) => vec![on.or(value).unwrap_or_default()],
                };
                let mark = if optional { "?" } else { "" };
                first_exact_form(self, bodies.iter().map(|body| format!("[{verb}{mark}:{body}]")))
                    .unwrap_or_else(|| format!("[step:{}]", serde_json::json!(step)))
            }
            Self::Commit(Commit::Shown) => "[commit]".into(),
            Self::Commit(Commit::Silent) => "[commit:silent]".into(),
            Self::Commit(Commit::Never) => "[commit:never]".into(),
            Self::Block(block) => block.to_string(),
            Self::Call(call) => call.to_string(),
            Self::Output(name, command) => one_text(self, &format!("output:{name} = "), command),
            Self::Skip(reason) => one_text(self, "skip:", reason),
            Self::Fail(reason) => one_text(self, "fail:", reason),
            Self::Verdict { is_stored: true } => "[verdict:stored]".into(),
            Self::Verdict { is_stored: false } => "[verdict:not stored]".into(),
            Self::Wheel(direction) => format!("[scroll_{direction}]"),
            Self::Run(name, values) => {
                let form = |name: &str, word: fn(&str) -> String| {
                    let pairs = values.iter().map(|(key, value)| format!(" {key}={}", word(value)));
                    format!("[run:{name}{}]", pairs.collect::<String>())
                };
                // A backslash escapes nothing on Windows, so the forms that need none come first.
                let words: [fn(&str) -> String; _] =
                    [|text| format!("\"{text}\""), |text| join_words(&[text]), escaped];
                let forms =
                    words.iter().flat_map(|&word| [form(name, word), form(&word(name), word)]);
                first_exact_form(self, forms).unwrap_or_else(|| form(&escaped(name), escaped))
            }
            Self::Shell(command) => one_text(self, "shell:", command),
            Self::Screenshot(file) => one_text(self, "screenshot:", file),
            Self::Read(of, name) => format!("[read:{of} = {name}]"),
            Self::Snapshot(Snapshot { of, name, tolerance }) => {
                let of = of.as_ref().map(|of| format!("{of} = ")).unwrap_or_default();
                let tolerance =
                    if *tolerance == 0.0 { String::new() } else { format!(" {tolerance}%") };
                format!("[snapshot:{of}{name}{tolerance}]")
            }
        };
        f.write_str(&text)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn only(text: &str) -> Hint {
        let mut scan = scan(text, 0);
        assert_eq!((scan.hints.len(), &scan.faults), (1, &Vec::new()), "{text}");
        scan.hints.remove(0).1
    }

    #[test]
    fn each_form_has_one_spelling() {
        for (typed, printed) in [
            ("[TYPE: a = \"b ]", "[type: a = \"b ]"),
            ("[set:textfield \"a = ]\" = x = y]", "[set:textfield \"a = ]\" = x = y]"),
            ("[set:Name = \"a]\\n\"]", "[set:\"Name\" = \"a]\\n\"]"),
            ("[set:Size = 5\" disk]", "[set:\"Size\" = \"5\\\" disk\"]"),
            ("[click?:coord=-3，4 (保存)]", "[click?:coord=-3,4]"),
            ("[click:Ann = Ctrl+shift]", "[click:\"Ann\" = ctrl+shift]"),
            ("[click:a = b]", "[click:\"a = b\"]"),
            ("[click:\"a = ctrl\"]", "[click:\"a = ctrl\"]"),
            ("[select:Ann = row \"Bob\"]", "[select:\"Ann\" = row \"Bob\"]"),
            ("[expand:Costs > Rent]", "[expand:\"Costs\" > \"Rent\"]"),
            ("[scroll:list]", "[scroll:list = down 3]"),
            ("[scroll:up 5]", "[scroll:up 5]"),
            ("[scroll_up:]", "[scroll_up]"),
            ("[close]", "[close:]"),
            ("[ELSE]", "[else]"),
            ("[if_not:row \"a]\"]", "[if_not:row \"a]\"]"),
            ("[for_each:n=[1, [\"]\"]]]", "[for_each:n = [1, [\"]\"]]]"),
            ("[call:r=a.b.c {\"x\": [{{n}}]}]", "[call:r = a.b.c {\"x\":[\"{{n}}\"]}]"),
            ("[output:n=a=1 b]", "[output:n = a=1 b]"),
            ("[run:add price={{order.Unit price}}]", "[run:add price=\"{{order.Unit price}}\"]"),
            ("[Commit: Silent]", "[commit:silent]"),
            (r#"[step:{"do":"type","value":"a]"}]"#, r#"[step:{"do":"type","value":"a]"}]"#),
            ("[run:log_in user={{ name }}]", "[run:log_in user=\"{{name}}\"]"),
            (r"[run:save file='C:\a b']", r#"[run:save file="C:\a b"]"#),
            (r"[run:save into='C:\a\']", r"[run:save into='C:\a\']"),
            ("[snapshot:canvas = chart.png 2%]", "[snapshot:canvas = chart 2%]"),
        ] {
            assert_eq!(only(typed).to_string(), printed);
        }
    }

    #[test]
    fn a_blank_is_no_hint() {
        for text in [
            "[click:coord= (…)]",
            "[click:coord=X,Y]",
            "[click:coord= (第2个)]",
            "[click:]",
            "[key: ]",
        ] {
            assert_eq!(scan(text, 0).unfilled.len(), 1, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_step_survives_printing(
            verb in prop::sample::select(Verb::VARIANTS),
            on in prop::option::of("button \"O\\]K\"|coord=1,2|up|([a\"\\]\\\\ …]| = ){1,5}"),
            value in prop::option::of("ctrl\\+s|alt|up 2|1\\.5|9x9|([a\"\\]\\[\\\\ \n]| = ){0,6}"),
            optional: bool,
        ) {
            let step = json!({"do": verb, "on": on, "value": value, "optional": optional});
            if let Ok(step) = serde_json::from_value(step).map(Hint::Step) {
                prop_assert_eq!(only(&format!("Do \"it. {step} \"")), step);
            }
        }

        #[test]
        fn any_command_or_file_survives_printing(command in "a([a\"\\]\\[\\\\ \n]){0,8}") {
            for hint in [Hint::Shell(command.clone()), Hint::Output("a".into(), command.clone()), Hint::Screenshot(command)] {
                prop_assert_eq!(only(&hint.to_string()), hint);
            }
        }
    }
}
