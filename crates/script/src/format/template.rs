//! `{{name}}`, and filling it in so that the value stays data.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use deskhand_step::{Action, Query, Step};
use regex::{Captures, Regex};

use crate::pattern;

/// The values of parameters, by name.
pub(crate) type Values = BTreeMap<String, String>;

/// The name of the placeholder that stands for two braces.
const BRACES: &str = "{{";

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{\{ *(\w+(?:\.[^{}]+?)?|\{\{) *\}\}"));

/// Whether `text` can be the name of a parameter or a value.
pub(crate) fn is_name(text: &str) -> bool {
    !text.contains('.') && names(&placeholder(text)).eq([text])
}

/// The value that `name` is, or is a field of: `order` for `order.Amount`.
pub(crate) fn root(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// The name in `text`, if that is one placeholder and nothing else.
pub(crate) fn only_name(text: &str) -> Option<&str> {
    PLACEHOLDER.find(text).filter(|found| found.len() == text.len()).and(names(text).next())
}

/// The spans of the placeholders in `text`.
pub(crate) fn spans(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    PLACEHOLDER.find_iter(text).map(|found| found.range())
}

pub(crate) fn placeholder(name: &str) -> String {
    format!("{{{{{name}}}}}")
}

/// The parameters that `text` uses.
pub(crate) fn names(text: &str) -> impl Iterator<Item = &str> {
    places(text).map(|(_, name)| name)
}

/// The parameters that `text` uses, each with the offset of its placeholder.
pub(crate) fn places(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = PLACEHOLDER
        .captures_iter(text)
        .map(|found| (found.get_match().start(), found.extract::<1>().1[0]));
    all.filter(|&(_, name)| name != BRACES)
}

/// `text`, written so that filling it in changes nothing.
pub(crate) fn escape(text: &str) -> String {
    PLACEHOLDER
        .replace_all(text, |found: &Captures<'_>| placeholder(BRACES) + &found[0][2..])
        .into()
}

/// Splits a command line into words. A placeholder stays whole, though it may hold spaces.
pub(crate) fn split_words(text: &str) -> Option<Vec<String>> {
    // A character for private use stands in for those spaces meanwhile.
    const SPACE: &str = "\u{f8ff}";
    let tight = |found: &Captures<'_>| placeholder(&found[1].replace(' ', SPACE));
    let words = deskhand_step::split_words(&PLACEHOLDER.replace_all(text, tight))?;
    Some(words.iter().map(|word| word.replace(SPACE, " ")).collect())
}

pub(crate) fn fill(text: &str, values: &Values) -> String {
    fill_with(text, values, |_, value| value.into())
}

/// The value that `text` stands for if it is one placeholder, or else `text` itself.
pub(crate) fn fill_only(text: &str, values: &Values) -> String {
    only_name(text).and_then(|name| values.get(name)).map_or(text, |value| value).into()
}

/// Fills `text` in. `write` gets all of it before a placeholder, and that placeholder's value.
pub(crate) fn fill_with(
    text: &str,
    values: &Values,
    write: impl Fn(&str, &str) -> String,
) -> String {
    let replace = |found: &Captures<'_>| match values.get(&found[1]) {
        Some(value) => write(&text[..found.get_match().start()], value),
        None if &found[1] == BRACES => BRACES.into(),
        None => found[0].into(),
    };
    PLACEHOLDER.replace_all(text, replace).into()
}

/// Lets `change` rewrite the text in each name of `query`.
pub(crate) fn rewrite_names(query: &mut Query, mut change: impl FnMut(&str) -> String) {
    for selector in query.selectors_mut() {
        let pieces = selector.name.iter_mut().flat_map(|name| name.pieces_mut());
        for text in pieces.chain(&mut selector.id).chain(&mut selector.image) {
            *text = change(text);
        }
    }
}

pub(crate) fn fill_query(query: &Query, values: &Values) -> Query {
    let mut query = query.clone();
    rewrite_names(&mut query, |text| fill(text, values));
    query
}

pub(crate) fn fill_step(step: &Step, values: &Values) -> Step {
    let mut step = step.clone();
    step.action.change_queries(|query| *query = fill_query(query, values));
    match &mut step.action {
        Action::Open(what) if PLACEHOLDER.is_match(what) => *what = fill_open(what, values),
        action => action.text_mut().into_iter().for_each(|text| *text = fill(text, values)),
    }
    step
}

/// Fills in the command line of `open`. A value stays within one argument, whatever it contains.
fn fill_open(what: &str, values: &Values) -> String {
    let words = split_words(what)
        .filter(|_| PLACEHOLDER.replace_all(what, "").contains([' ', '"', '\'']))
        .unwrap_or_else(|| vec![what.into()]);
    // Always in quotes, so that a value is never taken for an app's name and its arguments.
    let words =
        words.iter().map(|word| format!("'{}'", fill(word, values).replace('\'', "'\"'\"'")));
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_never_syntax() {
        let values =
            Values::from([("a".into(), "* > b\" @2 {{b}}".into()), ("b".into(), "no".into())]);
        let filled = |step| fill_step(&serde_json::from_value(step).unwrap(), &values).to_string();
        assert_eq!(filled(json!({"do": "click", "on": "{{a}}*"})), r#"click "\* > b\" @2 {{b}}*""#);
        assert_eq!(
            filled(json!({"do": "open", "value": "app x/{{ a }}"})),
            r#"open 'app' 'x/* > b" @2 {{b}}'"#
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn escaped_text_is_filled_in_as_itself(text in "(\\{|\\}|\\{\\{|\\}\\}|a| ){0,10}") {
            prop_assert_eq!(fill(&escape(&text), &Values::from([("a".into(), "!".into())])), text);
        }
    }
}
