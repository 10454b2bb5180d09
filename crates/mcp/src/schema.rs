//! Names and schemas that every model service accepts. One that it rejects fails the whole request.

use serde_json::{Map, Value, json};

const MAX_NAME_BYTES: usize = 64;

/// `server__tool`, within `[A-Za-z0-9_-]{1,64}`.
///
/// A name that had to be altered ends in a hash of the original. So it is unique, and does not
/// depend on which other tools exist.
pub(crate) fn portable_name(server: &str, tool: &str) -> String {
    let joined = format!("{server}__{tool}");
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if joined.len() <= MAX_NAME_BYTES
        && joined.chars().all(is_allowed)
        && joined.find("__") == Some(server.len())
    {
        return joined;
    }
    // FNV-1a, since the standard library's hash may change between releases.
    let bytes = server.bytes().chain([0]).chain(tool.bytes());
    let hash = bytes
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let stem: String = joined
        .chars()
        .map(|c| if is_allowed(c) { c } else { '_' })
        .take(MAX_NAME_BYTES - 9)
        .collect();
    format!("{stem}_{hash:08x}")
}

/// `schema` with a plain object at its root, and the items of every array described.
pub(crate) fn portable_schema(schema: &Map<String, Value>) -> Map<String, Value> {
    let mut root = schema.clone();
    root.shift_remove("$schema");
    let mut properties =
        root.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    // A choice at the root becomes the union of its branches. The server still checks the call.
    for branches in ["oneOf", "anyOf", "allOf"].iter().filter_map(|key| root.shift_remove(*key)) {
        for branch in branches.as_array().into_iter().flatten() {
            properties.extend(branch["properties"].as_object().cloned().unwrap_or_default());
        }
    }
    root.insert("type".into(), "object".into());
    root.insert("properties".into(), properties.into());
    root.values_mut().for_each(describe_items);
    root
}

fn describe_items(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            if fields.get("type").is_some_and(|kind| kind == "array") {
                fields.entry("items").or_insert(json!({}));
            }
            fields.values_mut().for_each(describe_items);
        }
        Value::Array(branches) => branches.iter_mut().for_each(describe_items),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn names_are_legal_and_distinct() {
        let long = "x".repeat(90);
        let pairs = [
            ("s", "a_b"),
            ("s", "a.b"),
            ("s", "搜索"),
            ("s", "查找"),
            ("s", &long),
            ("s__a", "b"),
            ("s", "a__b"),
            ("s_", "a"),
            ("s", "_a"),
        ];
        let names: HashSet<_> =
            pairs.iter().map(|(server, tool)| portable_name(server, tool)).collect();
        assert_eq!(names.len(), pairs.len());
        assert!(
            names.contains("s__a_b")
                && names
                    .iter()
                    .all(|name| name.is_ascii() && !name.contains('.') && name.len() <= 64)
        );
    }

    #[test]
    fn the_root_becomes_a_plain_object() {
        let schema = json!({"type": ["object", "null"], "anyOf": [{"properties": {"tags": {"type": "array"}}}]});
        let expected =
            json!({"type": "object", "properties": {"tags": {"type": "array", "items": {}}}});
        assert_eq!(Value::from(portable_schema(schema.as_object().unwrap())), expected);
    }
}
