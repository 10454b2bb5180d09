//! Finds the tool calls that a model has written into its text.

use std::ops::Range;

use serde_json::{Map, Value};

use crate::{ToolCall, ToolDef};

pub(crate) const OPEN: &str = "<tool_call>";
pub(crate) const CLOSE: &str = "</tool_call>";
/// The markup that models put around a call, longest first.
const WRAPPERS: [&str; 9] =
    [OPEN, CLOSE, "```tool_call", "```json", "```xml", "```", "[", "]", ","];

/// Like [`extract`], for a model that was offered native calls. Its answers may quote a call, so only two forms count:
/// a reply that is nothing but calls, and calls from the first `<tool_call>` that is not set as code.
pub(crate) fn extract_stray(text: &str, tools: &[ToolDef]) -> Option<(String, Vec<ToolCall>)> {
    let is_code = |at: usize| text[..at].matches('`').count() % 2 == 1;
    let tag = text.match_indices(OPEN).map(|(at, _)| at).find(|&at| !is_code(at));
    let (before, rest) = text.split_at(tag.unwrap_or(0));
    let (after, calls) = extract(rest, tools);
    let has_arguments = ["\"arguments\"", "\"parameters\""].iter().any(|key| text.contains(key));
    let is_meant = !calls.is_empty() && (tag.is_some() || after.is_empty() && has_arguments);
    is_meant.then(|| (format!("{}\n{after}", before.trim()).trim().into(), calls))
}

/// Parses the tool calls in `text`, and returns the remaining text and the calls.
pub(crate) fn extract(text: &str, tools: &[ToolDef]) -> (String, Vec<ToolCall>) {
    let (mut words, mut calls, mut at, mut kept) = (Vec::new(), Vec::new(), 0, 0);
    while let Some(start) = text[at..].find(['{', '<']).map(|start| at + start) {
        // The model has invented a tool result, so everything after that is ignored.
        if !calls.is_empty() && text[start..].starts_with("<tool_result") {
            break;
        }
        let is_tagged = text[..start].trim_end().ends_with(OPEN);
        let (found, span) = match read_markup(&text[start..]) {
            Some((call, length)) => (vec![call], start..start + length),
            None if text[start..].starts_with('<') => (Vec::new(), start..start + 1),
            None => read_json(text, start, is_tagged, tools),
        };
        if !found.is_empty() {
            words.push(unwrapped(&text[kept..span.start]));
            calls.extend(found);
            kept = span.end;
        }
        at = span.end;
    }
    words.push(match calls.is_empty() {
        true => text,
        false => unwrapped(text[kept..].split("<tool_result").next().unwrap_or_default()),
    });
    words.retain(|words| !words.is_empty());
    (words.join("\n"), calls)
}

fn unwrapped(mut text: &str) -> &str {
    loop {
        text = text.trim();
        match WRAPPERS
            .iter()
            .find_map(|wrapper| text.strip_suffix(wrapper).or(text.strip_prefix(wrapper)))
        {
            Some(inner) => text = inner,
            None => return text,
        }
    }
}

/// Reads a call in Qwen's or GLM's markup from the start of `text`, and returns it with its length. Its arguments are
/// all text.
fn read_markup(text: &str) -> Option<(ToolCall, usize)> {
    let rest = text.strip_prefix(OPEN).filter(|rest| !rest.trim_start().starts_with(['{', '[']))?;
    let inner = rest.split_once(CLOSE)?.0;
    let (name, arguments) = match inner.trim_start().strip_prefix("<function=") {
        Some(function) => read_qwen(function)?,
        None => read_glm(inner)?,
    };
    let name = Some(name.trim()).filter(|name| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
    })?;
    let call = ToolCall::read(&Value::Null, &name.into(), &arguments.into());
    Some((call, OPEN.len() + inner.len() + CLOSE.len()))
}

/// Reads the tool's name and its arguments from what follows `<function=`.
fn read_qwen(function: &str) -> Option<(&str, Map<String, Value>)> {
    let (name, parameters) = function.split_once('>')?;
    let argument = |part: &str| {
        let (key, value) = part.split_once("</parameter>")?.0.split_once('>')?;
        let value = value.strip_prefix('\n').unwrap_or(value);
        Some((key.trim().to_owned(), Value::from(value.strip_suffix('\n').unwrap_or(value))))
    };
    Some((name, parameters.split("<parameter=").skip(1).map(argument).collect::<Option<_>>()?))
}

/// Reads the tool's name, and the pairs of `<arg_key>` and `<arg_value>` that follow it.
fn read_glm(call: &str) -> Option<(&str, Map<String, Value>)> {
    let argument = |part: &str| {
        let (key, rest) = part.split_once("</arg_key>")?;
        let value = rest.split_once("<arg_value>")?.1.split_once("</arg_value>")?.0;
        Some((key.trim().to_owned(), Value::from(value)))
    };
    let mut parts = call.split("<arg_key>");
    Some((parts.next()?, parts.map(argument).collect::<Option<_>>()?))
}

fn read_json(
    text: &str,
    start: usize,
    is_tagged: bool,
    tools: &[ToolDef],
) -> (Vec<ToolCall>, Range<usize>) {
    let is_call = |name: &str| is_tagged || tools.iter().any(|tool| tool.name == name);
    let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
    if let Some(Ok(value)) = values.next() {
        let all =
            value["tool_calls"].as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        let calls = all.iter().filter_map(|call| {
            call_in(call.get("function").filter(|inner| inner.is_object()).unwrap_or(call))
        });
        return (
            calls.filter(|call| is_call(&call.name)).collect(),
            start..start + values.byte_offset(),
        );
    }
    // A call with broken JSON still counts as a call, so that the model gets an error for it.
    let rest = &text[start..];
    let head = rest[1..rest.floor_char_boundary(100)].split(['{', '<']).next().unwrap_or_default();
    let mut quoted = head.split('"').skip(1).step_by(2);
    match (quoted.next(), quoted.next()) {
        (Some("name" | "tool"), Some(name)) if is_call(name) => {
            let end = rest.find(CLOSE).unwrap_or(rest.len());
            (
                vec![ToolCall::read(&Value::Null, &name.into(), &rest[..end].into())],
                start..start + end,
            )
        }
        _ => (Vec::new(), start..start + 1),
    }
}

fn call_in(object: &Value) -> Option<ToolCall> {
    let mut fields = object.as_object()?.clone();
    let name = ["tool", "name"]
        .iter()
        .find_map(|key| fields.shift_remove(*key))
        .filter(Value::is_string)?;
    let arguments = ["arguments", "parameters", "args", "input"]
        .iter()
        .find_map(|key| fields.shift_remove(*key));
    Some(ToolCall::read(&Value::Null, &name, &arguments.unwrap_or(fields.into())))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use serde_json::json;

    use super::*;

    fn tools() -> [ToolDef; 1] {
        [ToolDef { name: "shell".into(), description: String::new(), schema: Map::new().into() }]
    }

    fn read(text: &str) -> (String, Vec<String>) {
        let (words, calls) = extract(text, &tools());
        (words, calls.iter().map(|call| format!("{} {}", call.name, call.arguments)).collect())
    }

    #[test]
    fn a_call_is_found_however_it_is_wrapped() {
        for call in [
            r#"<tool_call>{"name": "shell", "arguments": {"command": "ls"}}</tool_call>"#,
            "```json\n{\"tool\": \"shell\", \"parameters\": {\"command\": \"ls\"}}\n```",
            r#"[{"name": "shell", "command": "ls"}]"#,
            "<tool_call>\n<function=shell>\n<parameter=command>\nls\n</parameter>\n</function>\n</tool_call>",
            "<tool_call>shell\n<arg_key>command</arg_key>\n<arg_value>ls</arg_value>\n</tool_call>",
            r#"{"tool_calls": [{"function": {"name": "shell", "arguments": "{\"command\":\"ls\"}"}}]}"#,
            r#"{"name": "shell", "arguments": {"command": "ls"}} <tool_result>a</tool_result> {"name": "shell"}"#,
        ] {
            assert_eq!(
                read(&format!("我看看。\n{call}")),
                ("我看看。".into(), vec![r#"shell {"command":"ls"}"#.into()]),
                "{call}"
            );
        }
    }

    #[test]
    fn other_json_is_words_and_a_broken_call_is_a_call() {
        let answer =
            "Use this:\n```json\n{\"name\": \"app\", \"scripts\": {\"name\": \"shell\"}}\n```";
        assert_eq!(read(answer), (answer.into(), Vec::new()));
        assert_eq!(
            read(r#"<tool_call>{"name": "shell", "arguments": {'a'}}</tool_call>"#).1.len(),
            1
        );
    }

    #[test]
    fn beside_native_calls_a_quoted_call_is_only_words() {
        let call = r#"{"name": "shell", "arguments": {"command": "ls"}}"#;
        let words = |text: String| extract_stray(&text, &tools()).map(|(words, _)| words);
        assert_eq!(
            words(format!("I will run `ls`. {OPEN}{call}{CLOSE}")).unwrap(),
            "I will run `ls`."
        );
        assert_eq!(words(format!("```json\n{call}\n```")).unwrap(), "");
        assert_eq!(words(format!("The log has {call} in it.")), None);
        assert_eq!(words(format!("It writes `{OPEN}{call}{CLOSE}`.")), None);
        assert_eq!(words(format!("The format:\n```\n{OPEN}\n{call}\n{CLOSE}\n```")), None);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_arguments_come_through_any_noise(noise in "([{}\"`<中 :,\n]|name|</tool_call>){0,12}", command in "(.|</tool_call>|```|<tool_result>){0,8}") {
            let arguments = json!({"command": command});
            let (_, calls) = read(&format!("{noise}\n{OPEN}{}{CLOSE}{noise}", json!({"name": "shell", "arguments": arguments})));
            prop_assert_eq!(calls, [format!("shell {arguments}")]);
        }
    }
}
