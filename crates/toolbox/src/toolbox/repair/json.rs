//! Reads JSON with the slips that leave no doubt of its meaning. Text that was cut short is never completed.

use serde_json::Value;

/// Bounds the depth to which the JSON5 parser recurses.
const MAX_BRACKETS: usize = 128;

/// Parses `text`. Beyond JSON, this takes line breaks and tabs inside strings, single quotes, and a comma before a closing bracket.
pub(super) fn parse(text: &str) -> Option<Value> {
    let strict = serde_json::from_str(text).or_else(|_| serde_json::from_str(&escape_breaks(text)));
    // JSON5 drops a backslash that starts no escape, which would change a Windows path or a pattern.
    let is_safe = !text.contains('\\') && text.matches(['[', '{']).count() <= MAX_BRACKETS;
    strict.ok().or_else(|| json5::from_str(is_safe.then_some(text)?).ok())
}

fn escape_breaks(text: &str) -> String {
    let (mut escaped, mut is_in_string, mut is_after_backslash) = (String::new(), false, false);
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' if is_in_string && !is_after_backslash => {
                escaped.extend(c.escape_default());
            }
            c => escaped.push(c),
        }
        is_in_string ^= c == '"' && !is_after_backslash;
        is_after_backslash = c == '\\' && !is_after_backslash;
    }
    escaped
}
