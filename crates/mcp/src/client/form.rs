//! Handles elicitation: asks the user to fill in a server's form, one field at a time.

use deskhand_toolbox::{Answer, Question, User, abridge, tr};
use rmcp::model::{ElicitResult, ElicitationAction};
use serde_json::{Map, Value};

use super::{ClientContext, schema};

const MAX_FIELDS: usize = 50;

pub(super) async fn fill(
    server: &str,
    message: &str,
    form: &Value,
    context: &ClientContext,
) -> ElicitResult {
    let fields = form["properties"].as_object().into_iter().flatten().take(MAX_FIELDS);
    let is_required =
        |key: &str| form["required"].as_array().is_some_and(|keys| keys.contains(&key.into()));
    let defaults = fields
        .clone()
        .filter_map(|(key, field)| Some((key.clone(), field.get("default")?.clone())));
    let mut content: Map<_, _> = defaults.collect();
    let (user, message) = (&context.user, abridge(message, 2000));
    match user
        .ask(Question::new(
            tr!("The MCP server {server} asks for input. Answer it?", server),
            &message,
        ))
        .await
    {
        Some(Answer::No) => return ElicitResult::new(ElicitationAction::Decline),
        Some(_) => {
            for (key, field) in fields {
                let may_be_empty = !is_required(key) || content.contains_key(key);
                match ask(user, key, field, may_be_empty).await {
                    Some(Value::Null) => {}
                    Some(value) => drop(content.insert(key.clone(), value)),
                    None => return ElicitResult::new(ElicitationAction::Cancel),
                }
            }
        }
        None if context.accepts_defaults
            && fields.clone().all(|(key, _)| !is_required(key) || content.contains_key(key)) => {}
        None => {
            context.events.notice(format!(
                "The MCP server {server} asked for input, and nobody is there to give it: {}",
                abridge(&message, 200)
            ));
            return ElicitResult::new(ElicitationAction::Cancel);
        }
    }
    ElicitResult::new(ElicitationAction::Accept).with_content(content.into())
}

/// Asks until the answer is valid. Returns null for an empty answer, and `None` if the user has gone.
async fn ask(user: &User, key: &str, field: &Value, may_be_empty: bool) -> Option<Value> {
    let mut prompt = prompt_for(key, field);
    loop {
        let typed = user.ask_text(&prompt, false).await?;
        let value = read(typed.trim(), field);
        let fault = match typed.trim() {
            "" if may_be_empty => return Some(Value::Null),
            "" => tr!("It is required"),
            _ => match schema::faults(field, &value) {
                None => return Some(value),
                Some(faults) => faults,
            },
        };
        prompt = format!("{fault}. {}", prompt_for(key, field));
    }
}

fn prompt_for(key: &str, field: &Value) -> String {
    let mut prompt = field["title"].as_str().unwrap_or(key).to_owned();
    prompt.extend(field["description"].as_str().map(|words| format!(", {words}")));
    let choices = choices(field);
    if !choices.is_empty() {
        let several =
            if field["type"] == "array" { tr!("any of, with commas: ") } else { String::new() };
        prompt += &format!(" ({several}{})", choices.join(" / "));
    }
    prompt.extend(field.get("default").map(|default| format!(" [{default}]")));
    abridge(&prompt, 500)
}

fn choices(field: &Value) -> Vec<String> {
    if field["type"] == "boolean" {
        return vec!["yes".into(), "no".into()];
    }
    let field = field.get("items").unwrap_or(field);
    let listed =
        ["enum", "oneOf", "anyOf"].iter().filter_map(|key| field[key].as_array()).flatten();
    let choice = |choice: &Value| match (choice["const"].as_str(), choice["title"].as_str()) {
        (Some(value), Some(title)) => Some(format!("{value} = {title}")),
        (value, _) => value.or(choice.as_str()).map(String::from),
    };
    listed.filter_map(choice).collect()
}

/// Parses `typed` as the field's type. Input that does not parse stays a string, which validation then rejects.
fn read(typed: &str, field: &Value) -> Value {
    match (field["type"].as_str(), typed.to_lowercase().as_str()) {
        (Some("boolean"), "y" | "yes" | "true" | "是") => true.into(),
        (Some("boolean"), "n" | "no" | "false" | "否") => false.into(),
        (Some("number" | "integer"), _) => {
            typed.parse().map_or_else(|_| typed.into(), Value::Number)
        }
        (Some("array"), _) => typed.split([',', '，']).map(str::trim).collect(),
        _ => typed.into(),
    }
}
