//! The hints that decide and repeat. Each governs the hints after it, and the list that is indented under its step.

use std::fmt;
use std::sync::LazyLock;

use deskhand_step::{Query, quote};
use regex::Regex;

use super::syntax::{find_unquoted, parse_query, split, text_in};
use super::template;
use crate::pattern;

/// The most times that `retry` tries again.
const MAX_RETRIES: u32 = 100;
/// The extensions of the files that `for_each` reads.
const TABLE_FILES: [&str; 7] = [".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".json"];

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Block {
    /// `[if:row "Ann"]` runs its steps if the app shows the target. `[if:Status = Paid]` also checks its value, and
    /// `[if:{{total}} > 100]` compares two values with `=`, `!=`, `<`, `<=`, `>`, `>=` or `contains`.
    If(Condition),
    /// `[if_not:row "Ann"]` runs its steps if the condition does not hold.
    IfNot(Condition),
    /// `[else]` runs its steps unless every `if` of the previous step held. Write `[else] [if:…]` to test another
    /// condition.
    Else,
    /// `[for_each:order = table "Orders"]` runs its steps once for each row of a table in the app, with cells such as
    /// `{{order.Amount}}`. It also accepts a table file, a `.json` file, a pattern such as `inbox/*.csv`, or a JSON
    /// list such as `["a", "b"]` or `{{reply.items}}`.
    ForEach(String, Source),
    /// `[while:button "Next"]` repeats its steps as long as the target is present and enabled. It also accepts a
    /// comparison.
    While(Condition),
    /// `[retry:3]` runs its steps once, and up to three more times if they fail. The pause between attempts starts at
    /// half a second and grows.
    Retry(u32),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Condition {
    /// The app shows this element, with this value if one is given.
    Shows(Query, Option<String>),
    Compare(String, Operator, String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
pub(crate) enum Operator {
    #[strum(to_string = "=", serialize = "==")]
    Equal,
    #[strum(to_string = "!=")]
    NotEqual,
    #[strum(to_string = "<")]
    Less,
    #[strum(to_string = "<=")]
    AtMost,
    #[strum(to_string = ">")]
    Greater,
    #[strum(to_string = ">=")]
    AtLeast,
    #[strum(to_string = "contains")]
    Contains,
}

/// What `for_each` goes through.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Source {
    /// The rows of a table or a list in the app.
    Element(Query),
    /// The rows of a table's file, or the list in a JSON file.
    File(String),
    /// The paths that match a pattern.
    Glob(String),
    /// A JSON list that the script spells out.
    List(String),
    /// The value of this name, which is a JSON list or the path of a table's file.
    Value(String),
}

pub(crate) fn is_table_file(path: &str) -> bool {
    TABLE_FILES.iter().any(|extension| path.to_lowercase().ends_with(extension))
}

impl Block {
    pub(super) const VERBS: [&str; 6] = ["if", "if_not", "else", "for_each", "while", "retry"];

    pub(super) fn parse(verb: &str, body: &str) -> Result<Self, String> {
        let body = body.trim();
        match verb {
            "if" => Condition::parse(body).map(Self::If),
            "if_not" => Condition::parse(body).map(Self::IfNot),
            "while" => Condition::parse(body).map(Self::While),
            "else" if body.is_empty() => Ok(Self::Else),
            "else" => Err("`else` takes nothing; for another condition write [else] [if:…]".into()),
            "retry" => (body.parse().ok().filter(|count| (1..=MAX_RETRIES).contains(count)))
                .map(Self::Retry)
                .ok_or(format!("`retry` is written [retry:3], with a count of 1 to {MAX_RETRIES}")),
            _ => match body.split_once('=').map(|(name, of)| (name.trim(), of.trim())) {
                Some((name, of)) if template::is_name(name) && !of.is_empty() => {
                    Ok(Self::ForEach(name.into(), Source::parse(of)?))
                }
                _ => Err("`for_each` is written [for_each:order = table \"Orders\"]".into()),
            },
        }
    }

    pub(crate) fn is_if(&self) -> bool {
        matches!(self, Self::If(_) | Self::IfNot(_))
    }

    /// Whether it looks at the app.
    pub(crate) fn reads_app(&self) -> bool {
        matches!(
            self,
            Self::If(Condition::Shows(..))
                | Self::IfNot(Condition::Shows(..))
                | Self::While(Condition::Shows(..))
                | Self::ForEach(_, Source::Element(_))
        )
    }

    /// Its texts, which may hold placeholders.
    pub(super) fn texts(&self) -> Vec<String> {
        match self {
            Self::If(condition) | Self::IfNot(condition) | Self::While(condition) => {
                match condition {
                    Condition::Shows(of, value) => {
                        value.iter().cloned().chain([of.to_string()]).collect()
                    }
                    Condition::Compare(left, _, right) => vec![left.clone(), right.clone()],
                }
            }
            Self::ForEach(_, source) => vec![source.to_string()],
            Self::Else | Self::Retry(_) => Vec::new(),
        }
    }
}

impl Condition {
    fn parse(body: &str) -> Result<Self, String> {
        if body.is_empty() {
            return Err("a condition is a target, or a comparison such as {{total}} > 100".into());
        }
        let is_number = |text: &str| text.parse::<f64>().is_ok_and(f64::is_finite);
        match first_operator(body) {
            Some((left, operator, right)) if left.starts_with("{{") || is_number(left) => {
                check_operands(left, right)?;
                Ok(Self::Compare(left.into(), operator, text_in(right)?))
            }
            // A target has ` = ` before its value, and ` > ` in its path.
            Some((_, Operator::Equal, _)) | None => Self::parse_target(body),
            Some((_, Operator::Greater, right)) if !is_number(right) => Self::parse_target(body),
            Some((left, operator, _)) => Err(format!(
                "`{operator}` compares values, so first get one with [read:{left} = name]; if it is part of a name, put that in quotes"
            )),
        }
    }

    fn parse_target(body: &str) -> Result<Self, String> {
        let (of, value) = split(body)?;
        Ok(Self::Shows(parse_query(of)?, value))
    }
}

/// Refuses what looks like a part of an expression, and would be compared as mere text.
fn check_operands(left: &str, right: &str) -> Result<(), &'static str> {
    static JOINER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\s(and|or|[-+*/]|[且或和])\s|&&|\|\||[且或] *_"));
    let (left, right) = (blank_placeholders(left), blank_placeholders(right));
    if left.contains([' ', '+', '*']) || (!right.starts_with('"') && JOINER.is_match(&right)) {
        Err(
            "a condition compares two values; write [if:…] [if:…] for both of two, [if_not:…] for the opposite, and a text in double quotes",
        )
    } else if right.starts_with(['<', '>', '=']) {
        Err("a condition's sign is one of =, !=, <, <=, >, >= and contains")
    } else if right.starts_with(['\'', '‘', '“']) {
        Err("a text in a condition takes straight double quotes, or none")
    } else {
        Ok(())
    }
}

/// `text` with each placeholder replaced by as many underscores.
fn blank_placeholders(text: &str) -> String {
    let mut blanked = text.to_owned();
    template::spans(text)
        .for_each(|span| blanked.replace_range(span.clone(), &"_".repeat(span.len())));
    blanked
}

/// Splits `body` at its first operator outside quotes and placeholders.
fn first_operator(body: &str) -> Option<(&str, Operator, &str)> {
    let masked = blank_placeholders(body);
    let found = [" contains ", "!=", "<=", ">=", "==", "=", "<", ">"]
        .into_iter()
        .filter_map(|sign| Some((find_unquoted(&masked, sign)?, sign)));
    let (at, sign) = found.min_by_key(|&(at, _)| at)?;
    Some((body[..at].trim(), sign.trim().parse().ok()?, body[at + sign.len()..].trim()))
}

impl Source {
    fn parse(text: &str) -> Result<Self, String> {
        if let Some(name) = template::only_name(text) {
            return Ok(Self::Value(name.into()));
        }
        if text.starts_with('[') {
            let list = serde_json::from_str::<Vec<serde::de::IgnoredAny>>(text);
            return list
                .map(|_| Self::List(text.into()))
                .map_err(|error| format!("the list is no JSON: {error}"));
        }
        let query = parse_query(text);
        let is_element = |query: &Query| {
            query.selectors().iter().any(|part| part.role.is_some() || part.id.is_some())
        };
        let path = serde_json::from_str(text).unwrap_or_else(|_| text.to_owned());
        match query {
            Ok(query) if is_element(&query) && !is_table_file(text) => Ok(Self::Element(query)),
            _ if path.contains(['*', '?']) => Ok(Self::Glob(path)),
            _ if is_table_file(&path) => Ok(Self::File(path)),
            query => query.map(Self::Element),
        }
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::If(condition) => write!(f, "[if:{condition}]"),
            Self::IfNot(condition) => write!(f, "[if_not:{condition}]"),
            Self::Else => write!(f, "[else]"),
            Self::ForEach(name, source) => write!(f, "[for_each:{name} = {source}]"),
            Self::While(condition) => write!(f, "[while:{condition}]"),
            Self::Retry(count) => write!(f, "[retry:{count}]"),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shows(of, None) => write!(f, "{of}"),
            Self::Shows(of, Some(value)) => write!(f, "{of} = {}", quote(value)),
            Self::Compare(left, operator, right) => write!(f, "{left} {operator} {}", quote(right)),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Element(of) => write!(f, "{of}"),
            Self::File(text) | Self::Glob(text) | Self::List(text) => f.write_str(text),
            Self::Value(name) => f.write_str(&template::placeholder(name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_condition_is_a_comparison_only_if_it_starts_with_a_value() {
        for (typed, printed) in [
            ("{{total}}>100", r#"{{total}} > "100""#),
            ("100 <= {{a.b = c}}", r#"100 <= "{{a.b = c}}""#),
            ("{{a}} contains x > y", r#"{{a}} contains "x > y""#),
            ("{{a}} =", r#"{{a}} = """#),
            ("{{name}}", r#""{{name}}""#),
            ("Costs > Rent", r#""Costs" > "Rent""#),
            ("Status = a < b", r#""Status" = "a < b""#),
            ("row \"a != b\"", r#"row "a != b""#),
        ] {
            assert_eq!(Condition::parse(typed).unwrap().to_string(), printed);
        }
        for unclear in [
            "Total > 100",
            "Status != Done",
            "Total < {{a}}",
            "e5",
            "",
            "{{a}} not contains b",
            "{{a}} => 5",
            "{{a}} = 7 or {{a}} = 8",
            "{{a}} = “b”",
            "{{a}} + 1 = 8",
        ] {
            assert!(Condition::parse(unclear).is_err(), "{unclear}");
        }
    }

    #[test]
    fn a_source_is_told_by_its_form() {
        assert!(matches!(Source::parse("table \"a.csv*\""), Ok(Source::Element(_))));
        assert!(matches!(Source::parse("Orders"), Ok(Source::Element(_))));
        assert!(matches!(Source::parse("list of orders.XLSX"), Ok(Source::File(_))));
        assert!(matches!(Source::parse("{{folder}}/*.csv"), Ok(Source::Glob(_))));
        assert!(matches!(Source::parse("{{a.items}}"), Ok(Source::Value(_))));
        assert!(matches!(Source::parse("[1, \"*\"]"), Ok(Source::List(_))));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_condition_survives_printing(text in "(\\{\\{a\\}\\}|\\{\\{a.名 b\\}\\}|row |\"|a|1| = | > |!=| contains |\\\\){1,6}") {
            if let Ok(condition) = Condition::parse(text.trim()) {
                prop_assert_eq!(Condition::parse(&condition.to_string()), Ok(condition));
            }
        }
    }
}
