//! Turning the texts that were entered into parameters.

use deskhand_desktop::Deed;
use deskhand_step::{Action, Role, Step, Target, normalise, quote};

use crate::format::template;

/// A shorter value stands for its parameter only where it is the whole text.
const MIN_PART_CHARS: usize = 3;

/// Each with its value, and whether that is secret.
#[derive(Default)]
pub(super) struct Params(pub Vec<(String, String, bool)>);

impl Params {
    /// Makes a parameter of the text that `deed` entered, and returns its name.
    pub(super) fn add(&mut self, deed: &Deed) -> Option<String> {
        let (Action::Set(_, value) | Action::Type(_, value)) = &deed.step.action else {
            return None;
        };
        let value = value.trim_end_matches('\n');
        if !deed.is_secret && matches!(value.trim(), "" | "on" | "off") {
            return None;
        }
        let same = self.0.iter().find(|(_, known, is_secret)| {
            known == value && !value.is_empty() && *is_secret == deed.is_secret
        });
        if let Some((name, ..)) = same {
            return Some(name.clone());
        }
        let label = normalise(&deed.subject);
        let label = label
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(3)
            .collect::<Vec<_>>()
            .join("_");
        let stem = match () {
            // Its name becomes that of a variable.
            () if deed.is_secret && (!label.is_ascii() || label.is_empty()) => "password",
            () if template::is_name(&label) && label.chars().count() <= 30 => &label,
            () => "text",
        };
        let mut names = (1..)
            .map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}_{number}") });
        let name = names.find(|name| self.0.iter().all(|(taken, ..)| taken != name))?;
        self.0.push((name.clone(), value.into(), deed.is_secret));
        Some(name)
    }

    /// `text` as a template, with each value in it replaced by its parameter.
    pub(super) fn generalise(&self, text: &str) -> String {
        let joins = |edge: Option<char>, beside: Option<char>| {
            [edge, beside].iter().all(|c| c.is_some_and(|c| c.is_ascii_alphanumeric()))
        };
        let place = |value: &str| {
            let may_be_part = value.chars().count() >= MIN_PART_CHARS || !value.is_ascii();
            let mut places = text.match_indices(value).map(|(at, _)| at);
            places.find(|&at| {
                (value == text || may_be_part)
                    && !joins(value.chars().next(), text[..at].chars().last())
                    && !joins(value.chars().last(), text[at + value.len()..].chars().next())
            })
        };
        let found = self
            .0
            .iter()
            .filter(|(_, value, _)| !value.is_empty())
            .filter_map(|(name, value, _)| Some((place(value)?, name, value.len())));
        match found.max_by_key(|&(.., length)| length) {
            Some((at, name, length)) => {
                self.generalise(&text[..at])
                    + &template::placeholder(name)
                    + &self.generalise(&text[at + length..])
            }
            None => template::escape(text),
        }
    }

    /// `text` as a template that holds no secret.
    pub(super) fn without_secrets(&self, text: &str) -> String {
        let secrets = self.0.iter().filter(|(_, value, is_secret)| *is_secret && !value.is_empty());
        secrets.fold(template::escape(text), |text, (_, value, _)| text.replace(value, "…"))
    }

    /// `step` as a template. `own` is the parameter for the text that it enters.
    pub(super) fn generalise_step(&self, mut step: Step, own: Option<&str>) -> Step {
        step.action.retarget(|target| {
            let Target::Element(query) = target else { return };
            // A text that happens to be a button's or a field's name has nothing to do with it.
            let is_fixed = |role: Role| {
                role.takes_label()
                    || matches!(role, Role::Button | Role::Menu | Role::MenuItem | Role::Tab)
            };
            for selector in query.selectors_mut() {
                let is_fixed = selector.role.is_some_and(is_fixed);
                for text in selector.name.iter_mut().flat_map(|name| name.pieces_mut()) {
                    *text = if is_fixed { template::escape(text) } else { self.generalise(text) };
                }
            }
        });
        match (&mut step.action, own) {
            (Action::Set(_, text) | Action::Type(_, text), Some(name)) => {
                *text = template::placeholder(name) + &text[text.trim_end_matches('\n').len()..];
            }
            (Action::Open(text), _) => *text = template::escape(text),
            (action, _) => {
                action.text_mut().into_iter().for_each(|text| *text = self.generalise(text))
            }
        }
        step
    }

    /// The `params` part of the front matter.
    pub(super) fn declaration(&self) -> String {
        let line = |(name, value, is_secret): &(String, String, bool)| match is_secret {
            true => format!("  {name}: {{ secret: true }}\n"),
            false => format!("  {name}: {{ default: {} }}\n", quote(value)),
        };
        let lines: String = self.0.iter().map(line).collect();
        if lines.is_empty() { lines } else { format!("params:\n{lines}") }
    }
}
