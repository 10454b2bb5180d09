//! Turns a model's call whose meaning is plain into the call that it means.
//!
//! Small models send a number as text, a list as JSON text, or the names that another agent's tools have. The tool's
//! schema says what was meant. Whatever is in doubt is left as it is, for the tool to refuse with its own message. So an
//! unknown field such as `append` is never dropped from a call that changes something.

mod json;
mod names;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value};

use super::Spec;
use crate::ToolKind;

/// The fields that a model may wrap all its arguments in.
const WRAPPERS: [&str; 5] = ["arguments", "args", "parameters", "input", "properties"];

/// A call as it was meant.
pub(super) struct Repaired<'a> {
    pub tool: &'a Spec,
    pub arguments: Value,
    /// The fields that a tool which only reads does not have.
    pub ignored: Vec<String>,
}

/// Returns `None` if `name` is none of `specs`, or `arguments` are no object.
pub(super) fn repair<'a>(name: &str, arguments: &str, specs: &'a [Spec]) -> Option<Repaired<'a>> {
    let name = name.trim().trim_start_matches("functions.");
    let name = names::meant(name, specs.iter().map(|spec| spec.name.as_str()))?;
    let tool = specs.iter().find(|spec| spec.name == name)?;
    let mut arguments = json::parse(if arguments.trim().is_empty() { "{}" } else { arguments })?;
    let mut repair = Repair { kind: tool.kind, ignored: Vec::new() };
    repair.value(&mut arguments, &tool.schema);
    arguments.is_object().then_some(Repaired { tool, arguments, ignored: repair.ignored })
}

type Schema = Map<String, Value>;

struct Repair {
    kind: ToolKind,
    ignored: Vec<String>,
}

impl Repair {
    fn value(&mut self, value: &mut Value, schema: &Schema) {
        let wanted = schema.get("type").and_then(Value::as_str).unwrap_or_default();
        if let Some(converted) = convert(value, wanted) {
            *value = converted;
        }
        match value {
            Value::String(word) => {
                let choices = list(schema, "enum").filter_map(Value::as_str);
                if let Some(choice) = names::meant(word, choices) {
                    *word = choice.into();
                }
            }
            Value::Array(items) if let Some(schema) = object(schema, "items") => {
                items.iter_mut().for_each(|item| self.value(item, schema));
            }
            Value::Object(fields) if let Some(properties) = object(schema, "properties") => {
                // A server's tool may take fields that its schema does not list.
                if self.kind != ToolKind::Remote {
                    self.fields(fields, properties, schema);
                }
                for (key, value) in &mut *fields {
                    if let Some(schema) = object(properties, key) {
                        self.value(value, schema);
                    }
                }
                if self.kind != ToolKind::Remote {
                    hoist(fields, properties);
                }
            }
            _ => {}
        }
    }

    /// Gives the fields their right names and places.
    fn fields(&mut self, fields: &mut Schema, properties: &Schema, schema: &Schema) {
        if let [(key, inner)] = Vec::from_iter(&*fields)[..]
            && WRAPPERS.contains(&key.as_str())
            && !properties.contains_key(key)
            && let Value::Object(inner) = convert(inner, "object").unwrap_or_else(|| inner.clone())
        {
            *fields = inner;
        }
        fields
            .retain(|key, value| !value.is_null() || list(schema, "required").any(|it| it == key));
        let unknown: Vec<_> =
            fields.keys().filter(|key| !properties.contains_key(*key)).cloned().collect();
        let mut others = Map::new();
        for key in unknown {
            let Some(value) = fields.shift_remove(&key) else { continue };
            let free =
                properties.keys().map(String::as_str).filter(|key| !fields.contains_key(*key));
            match names::meant(&key, free) {
                Some(our) => fields.insert(our.into(), value),
                None => others.insert(key, value),
            };
        }
        if let Some(list) = list_for(&others, fields, properties, schema) {
            fields.insert(list.into(), Value::Array(vec![others.into()]));
            return;
        }
        let is_complete =
            list(schema, "required").filter_map(Value::as_str).all(|key| fields.contains_key(key));
        for (key, value) in others {
            if names::is_remark(&key) || is_default(&key, &value) {
                continue;
            }
            if is_complete && self.kind.only_reads() {
                self.ignored.push(key);
            } else {
                fields.insert(key, value);
            }
        }
    }
}

/// Moves a field of the call out of the items of a list, where each of them repeats it, as with a `path` in every edit.
fn hoist(fields: &mut Schema, properties: &Schema) {
    for (name, schema) in properties {
        let Some(own) = schema["items"]["properties"].as_object() else { continue };
        for key in properties.keys().filter(|key| !own.contains_key(*key)) {
            let items = fields.get(name).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
            let Some(value) = items.first().and_then(|item| item.get(key)).cloned() else {
                continue;
            };
            if items.iter().all(|item| item.get(key) == Some(&value))
                && *fields.entry(key).or_insert_with(|| value.clone()) == value
            {
                let items = fields[name].as_array_mut().into_iter().flatten();
                items
                    .filter_map(Value::as_object_mut)
                    .for_each(|item| drop(item.shift_remove(key)));
            }
        }
    }
}

/// The required list that `fields` lack, if `others` are the fields of one item of it.
fn list_for<'a>(
    others: &Schema,
    fields: &Schema,
    properties: &Schema,
    schema: &'a Schema,
) -> Option<&'a str> {
    let required = list(schema, "required").filter_map(Value::as_str);
    required.filter(|key| !fields.contains_key(*key)).find(|key| {
        let item = object(properties, key).and_then(|list| object(list, "items"));
        item.and_then(|item| object(item, "properties")).is_some_and(|own| {
            others.keys().any(|key| names::meant(key, own.keys().map(String::as_str)).is_some())
        })
    })
}

/// Whether a field that we do not have asks for nothing, as `"append": false` and `"workdir": "."` do.
fn is_default(key: &str, value: &Value) -> bool {
    match value {
        Value::Bool(is_on) => *is_on == (key == "overwrite"),
        Value::String(text) if key == "encoding" => text.eq_ignore_ascii_case("utf-8"),
        Value::String(text) => ["", ".", "./"].contains(&text.as_str()),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Null | Value::Number(_) => false,
    }
}

/// `value` as the `wanted` type, if it is of another and has one plain reading.
fn convert(value: &Value, wanted: &str) -> Option<Value> {
    match (wanted, value) {
        ("integer" | "number", Value::String(text)) => {
            let number = Value::Number(text.trim().parse().ok()?);
            Some(convert(&number, wanted).unwrap_or(number))
        }
        ("integer", Value::Number(number)) if number.is_f64() => {
            Some(number.as_f64()?.to_string().parse::<i64>().ok()?.into())
        }
        ("boolean", Value::String(_) | Value::Number(_)) => {
            match value.to_string().trim_matches(['"', ' ']).to_lowercase().as_str() {
                "true" | "yes" | "1" => Some(true.into()),
                "false" | "no" | "0" => Some(false.into()),
                _ => None,
            }
        }
        // A fraction is left alone, since 1.10 has lost its zero by now.
        ("string", Value::Number(number)) if !number.is_f64() => Some(number.to_string().into()),
        ("string", Value::Array(words)) => match &words[..] {
            [only @ Value::String(_)] => Some(only.clone()),
            [shell, flag, line @ Value::String(_)]
                if (shell == "bash" || shell == "sh") && (flag == "-c" || flag == "-lc") =>
            {
                Some(line.clone())
            }
            _ => None,
        },
        ("object", Value::String(text)) => json::parse(text).filter(Value::is_object),
        ("array", Value::String(text)) => {
            let parsed = json::parse(text).filter(|json| json.is_array() || json.is_object())?;
            Some(convert(&parsed, wanted).unwrap_or(parsed))
        }
        ("array", Value::Object(_)) => Some(vec![value.clone()].into()),
        _ => None,
    }
}

fn object<'a>(schema: &'a Schema, key: &str) -> Option<&'a Schema> {
    schema.get(key)?.as_object()
}

fn list<'a>(schema: &'a Schema, key: &str) -> std::slice::Iter<'a, Value> {
    schema.get(key).and_then(Value::as_array).map_or(&[][..], Vec::as_slice).iter()
}
