//! Steps, and the `{"do", "on", "value"}` form that they take in JSON.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::VariantNames;

use crate::argument::{parse_scroll, parse_seconds, parse_window_change};
use crate::{Action, Chord, Click, Modifier, SyntaxError, Target, Verb, quote};

/// One thing to do on the desktop.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Fields", into = "Fields")]
pub struct Step {
    /// What to do.
    pub action: Action,
    /// Whether the step is skipped when its target is absent.
    pub optional: bool,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, optional: false }
    }
}

impl Verb {
    /// Whether the verb is incomplete without a target or a value.
    pub fn needs_argument(self) -> bool {
        Step::try_from(Fields { verb: self, on: None, value: None, optional: false }).is_err()
    }
}

/// A step as it is written, before its parts are parsed.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step such as {\"do\": \"click\", \"on\": \"e9\"}")]
pub struct Fields {
    /// What to do.
    #[serde(rename = "do")]
    pub verb: Verb,
    /// The target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<String>,
    /// The verb's other argument, such as the text to type.
    #[serde(default, deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// See [`Step::optional`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
}

/// Models write `2` for a wait and `true` for a checkbox, whatever the schema says.
fn scalar<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        scalar @ (Value::Number(_) | Value::Bool(_)) => Ok(Some(scalar.to_string())),
        _ => Err(serde::de::Error::custom("`value` must be text")),
    }
}

impl TryFrom<Fields> for Step {
    type Error = SyntaxError;

    fn try_from(Fields { verb, on, value, optional }: Fields) -> Result<Self, SyntaxError> {
        let on = on.filter(|on| !on.trim().is_empty());
        let word = value.clone().filter(|value| !value.trim().is_empty());
        let needs = |what: &str| SyntaxError::new(format!("`{verb}` needs {what}"));
        let maybe_target = || on.as_deref().map(str::parse::<Target>).transpose();
        let target = || maybe_target()?.ok_or_else(|| needs("a target in `on`"));
        let element = || match target()? {
            Target::Element(query) => Ok(query),
            Target::Point(_) => Err(needs("an element in `on`, not a point")),
        };
        let text = |what| word.as_deref().ok_or_else(|| needs(&format!("{what} in `value`")));
        let app = word.clone().or(on.clone());
        let click = |kind| {
            let held = word.as_deref().map(Modifier::parse_set).transpose();
            let held =
                held.map_err(|_| needs("no `value`, or modifiers to hold such as ctrl+shift"))?;
            Ok::<_, SyntaxError>(Action::Click(kind, target()?, held.unwrap_or_default()))
        };
        let action = match verb {
            Verb::Open => Action::Open(app.ok_or_else(|| needs("an app, file or URL in `value`"))?),
            Verb::Focus => Action::Focus(app.ok_or_else(|| needs("an app in `value`"))?),
            Verb::Close => Action::Close(app),
            Verb::Window => Action::Window(parse_window_change(text("a change")?)?),
            Verb::Clipboard => Action::Clipboard(value),
            Verb::Click => click(Click::Single)?,
            Verb::DoubleClick => click(Click::Double)?,
            Verb::RightClick => click(Click::Right)?,
            Verb::Hover => Action::Hover(target()?),
            Verb::Select => match word.as_deref().map(str::parse).transpose()? {
                None => Action::Select(element()?, None),
                Some(Target::Element(to)) => Action::Select(element()?, Some(to)),
                Some(Target::Point(_)) => return Err(needs("an element in `value`, not a point")),
            },
            Verb::Expand => Action::Expand(element()?),
            Verb::Collapse => Action::Collapse(element()?),
            Verb::Set => Action::Set(element()?, value.ok_or_else(|| needs("a `value`"))?),
            Verb::Type => {
                Action::Type(maybe_target()?, value.ok_or_else(|| needs("text in `value`"))?)
            }
            Verb::Key => Action::Key(maybe_target()?, Chord::parse_sequence(text("keys")?)?),
            Verb::Scroll => {
                let (direction, notches) = parse_scroll(word.as_deref().unwrap_or("down"))?;
                Action::Scroll(maybe_target()?, direction, notches)
            }
            Verb::Drag => Action::Drag(target()?, text("the target to drop on")?.parse()?),
            Verb::Expect => Action::Expect(element()?, value),
            Verb::ExpectNew => Action::ExpectNew(element()?, value),
            Verb::ExpectGone => Action::ExpectGone(element()?, value),
            Verb::Secret => Action::Secret(element()?, text("the secret's name")?.into()),
            Verb::Handover => Action::Handover(text("what the user is to do")?.into()),
            Verb::Eval => Action::Eval(text("JavaScript")?.into()),
            Verb::Export => Action::Export(element()?, text("a file")?.trim().into()),
            Verb::Wait => Action::Wait(parse_seconds(word.as_deref().unwrap_or("1"))?),
        };
        Ok(Self { action, optional })
    }
}

impl From<Step> for Fields {
    fn from(Step { action, optional }: Step) -> Self {
        fn text(value: impl ToString) -> Option<String> {
            Some(value.to_string())
        }
        let (verb, on, value) = match action {
            Action::Open(what) => (Verb::Open, None, Some(what)),
            Action::Focus(app) => (Verb::Focus, None, Some(app)),
            Action::Close(app) => (Verb::Close, None, app),
            Action::Window(change) => (Verb::Window, None, text(change)),
            Action::Clipboard(content) => (Verb::Clipboard, None, content),
            Action::Click(kind, on, held) => {
                let verb = match kind {
                    Click::Single => Verb::Click,
                    Click::Double => Verb::DoubleClick,
                    Click::Right => Verb::RightClick,
                };
                let held: Vec<_> = held.iter().map(Modifier::to_string).collect();
                (verb, text(on), Some(held.join("+")).filter(|held| !held.is_empty()))
            }
            Action::Select(from, to) => (Verb::Select, text(from), to.and_then(text)),
            Action::Expand(on) => (Verb::Expand, text(on), None),
            Action::Collapse(on) => (Verb::Collapse, text(on), None),
            Action::Hover(on) => (Verb::Hover, text(on), None),
            Action::Set(on, value) => (Verb::Set, text(on), Some(value)),
            Action::Type(on, value) => (Verb::Type, on.and_then(text), Some(value)),
            Action::Key(on, chords) => {
                let chords: Vec<_> = chords.iter().map(Chord::to_string).collect();
                (Verb::Key, on.and_then(text), Some(chords.join(" ")))
            }
            Action::Scroll(on, direction, notches) => {
                (Verb::Scroll, on.and_then(text), Some(format!("{direction} {notches}")))
            }
            Action::Drag(from, to) => (Verb::Drag, text(from), text(to)),
            Action::Expect(on, value) => (Verb::Expect, text(on), value),
            Action::ExpectNew(on, value) => (Verb::ExpectNew, text(on), value),
            Action::ExpectGone(on, value) => (Verb::ExpectGone, text(on), value),
            Action::Secret(on, name) => (Verb::Secret, text(on), Some(name)),
            Action::Handover(what) => (Verb::Handover, None, Some(what)),
            Action::Eval(source) => (Verb::Eval, None, Some(source)),
            Action::Export(on, file) => (Verb::Export, text(on), Some(file)),
            Action::Wait(time) => (Verb::Wait, None, text(time.as_secs_f64())),
        };
        Self { verb, on, value, optional }
    }
}

/// One line for people, such as `set textfield "Name" = "note.txt"`.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Fields { verb, on, value, optional } = self.clone().into();
        write!(f, "{verb}{}", if optional { "?" } else { "" })?;
        let is_text = matches!(
            verb,
            Verb::Set
                | Verb::Type
                | Verb::Clipboard
                | Verb::Expect
                | Verb::ExpectNew
                | Verb::ExpectGone
        );
        match (on, value.map(|value| if is_text { quote(&value) } else { value })) {
            (Some(on), Some(value)) => write!(f, " {on} = {value}"),
            (Some(only), None) | (None, Some(only)) => write!(f, " {only}"),
            (None, None) => Ok(()),
        }
    }
}

impl JsonSchema for Step {
    fn schema_name() -> Cow<'static, str> {
        "Step".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "properties": {
                "do": { "type": "string", "enum": Verb::VARIANTS },
                "on": { "type": "string" },
                "value": { "type": "string" },
                "optional": { "type": "boolean", "description": "Skip if the target is absent" },
            },
            "required": ["do"],
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn steps_read_as_one_line() {
        for (step, line) in [
            (json!({"do": "open", "on": "mousepad"}), "open mousepad"),
            (json!({"do": "set", "on": "Name", "value": "a\nb"}), r#"set "Name" = "a\nb""#),
            (json!({"do": "expect_new", "on": "e9", "value": "a\nb"}), r#"expect_new e9 = "a\nb""#),
            (json!({"do": "click", "on": "e9", "optional": true}), "click? e9"),
            (json!({"do": "key", "on": "", "value": "Ctrl+S"}), "key ctrl+s"),
            (json!({"do": "click", "on": "e9", "value": " "}), "click e9"),
            (
                json!({"do": "click", "on": "e9", "value": "Control + Shift"}),
                "click e9 = ctrl+shift",
            ),
            (json!({"do": "select", "on": "e1", "value": "Ann"}), r#"select e1 = "Ann""#),
            (json!({"do": "wait", "value": 0.5}), "wait 0.5"),
            (json!({"do": "scroll", "value": "Up"}), "scroll up 3"),
            (json!({"do": "window", "value": "0,-5 800x600"}), "window 800x600 at 0,-5"),
        ] {
            assert_eq!(from_value::<Step>(step).unwrap().to_string(), line);
        }
    }

    #[test]
    fn a_wrong_step_says_what_it_lacks() {
        for (step, hint) in [
            (json!({"do": "click"}), "`click` needs a target in `on`"),
            (json!({"do": "press", "value": "a"}), "expected one of `open`"),
            (json!({"do": "type", "text": "a"}), "unknown field `text`"),
            (json!({"do": "set", "on": "coord=1,2", "value": "a"}), "not a point"),
            (json!({"do": "wait", "value": "NaN"}), "0 to 600 seconds"),
            (json!({"do": "click", "on": "e9", "value": "ctrl+a"}), "modifiers to hold"),
            (json!("click Save"), "a step such as"),
        ] {
            let error = from_value::<Step>(step).unwrap_err().to_string();
            assert!(error.contains(hint), "{error}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_step_survives_json(
            verb in prop::sample::select(Verb::VARIANTS),
            on in prop::option::of("e7|button \"OK\"|coord=1,2|\\PC{0,6}"),
            value in prop::option::of("ctrl\\+s|alt\\+shift|up 2|1\\.5|9x9|e3|\\PC{0,6}"),
        ) {
            if let Ok(step) = from_value::<Step>(json!({"do": verb, "on": on, "value": value})) {
                prop_assert_eq!(from_value::<Step>(json!(step)).unwrap(), step);
            }
        }
    }
}
