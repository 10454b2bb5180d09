//! Expands `${NAME}` and `${NAME:-default}`. A `$` in any other form is literal, as in a password.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub(super) type Lookup<'a> = dyn Fn(&str) -> Option<String> + 'a;

/// Expands the variables in `text`. The error is the name of a variable that is not set.
pub(super) fn expand(text: &str, lookup: &Lookup<'_>) -> Result<String, String> {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}").expect("a valid pattern")
    });
    let mut unset = None;
    let expanded = VARIABLE.replace_all(text, |found: &Captures<'_>| {
        match (lookup(&found[1]), found.get(2)) {
            (Some(value), None) => value,
            (value, Some(default)) => {
                value.filter(|value| !value.is_empty()).unwrap_or_else(|| default.as_str().into())
            }
            (None, None) => unset.get_or_insert_with(|| found[1].to_owned()).clone(),
        }
    });
    unset.map_or(Ok(expanded.into_owned()), Err)
}

/// The text that expands to `text` itself. Each `${` gets its `$` as the default of a variable that nobody sets.
pub(crate) fn literal(text: &str) -> String {
    text.replace("${", "${DESKHAND_DOLLAR:-$}{")
}

/// The `${VARIABLE}` for a value that the user must supply. Its prefix is the server's name, so servers share none.
pub(crate) fn variable_for(server: &str, what: &str) -> String {
    let plain = |text: &str| {
        let words =
            text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("_").to_uppercase()
    };
    let (server, what) = (plain(server), plain(what));
    let start =
        if server.starts_with(char::is_alphabetic) { server } else { format!("MCP{server}") };
    format!("${{{start}_{}}}", what.strip_prefix(&format!("{start}_")).unwrap_or(&what))
}

/// Rewrites the variable syntax of VS Code and Cursor as ours, in `text` from the entry for `server`.
pub(super) fn from_editor(text: &str, server: &str) -> String {
    static EDITOR_VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{(env|input):([^}-][^}]*)\}").expect("a valid pattern"));
    let ours = |found: &Captures<'_>| match &found[1] {
        "env" => format!("${{{}}}", &found[2]),
        _ => variable_for(server, &found[2]),
    };
    EDITOR_VARIABLE
        .replace_all(text, ours)
        .replace("${userHome}", if cfg!(windows) { "${USERPROFILE}" } else { "${HOME}" })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_value_is_data_and_other_dollars_stay(around in "[a$}中 ]{0,6}", value in "(\\$\\{B\\}|\\$1|.){1,4}") {
            let lookup = |name: &str| (name == "A").then(|| value.clone());
            let text = format!("{around}${{A}}${{B:-b}}{around}");
            prop_assert_eq!(expand(&text, &lookup), Ok(format!("{around}{value}b{around}")));
            prop_assert_eq!(expand(&format!("{text}${{C}}"), &lookup), Err("C".into()));
            prop_assert_eq!(expand(&literal(&text), &lookup), Ok(text));
        }
    }
}
