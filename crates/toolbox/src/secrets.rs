//! The secrets to mask in any text that is shown or stored.

use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::{Change, lock};

/// The placeholder for a secret.
pub const MASK: &str = "[secret]";

/// A shorter part of a secret may as well be an ordinary word.
const MIN_PART_BYTES: usize = 6;

/// A growing set of secrets. Clones share the set.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Mutex<Vec<String>>>);

/// The places where `text` has the start of `secret`, and was then abridged.
fn cut_short<'a>(secret: &'a str, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    text.match_indices('…').filter_map(|(end, _)| {
        let mut starts =
            (MIN_PART_BYTES..secret.len()).rev().filter_map(|length| secret.get(..length));
        starts.find(|start| text[..end].ends_with(start)).map(|start| (end - start.len(), start))
    })
}

impl Secrets {
    /// Adds `secret`, both as it is and as it appears inside a quoted string.
    pub fn add(&self, secret: &str) {
        let quoted = deskhand_step::quote(secret);
        let mut secrets = lock(&self.0);
        for form in [&quoted[1..quoted.len() - 1], secret] {
            if !form.is_empty() && !secrets.iter().any(|known| known == form) {
                secrets.push(form.into());
            }
        }
    }

    /// `text` with each secret replaced by [`MASK`]. Secrets that overlap share one mask, so no part of either shows.
    pub fn masked(&self, text: &str) -> String {
        let mut found: Vec<_> = lock(&self.0)
            .iter()
            .flat_map(|secret| text.match_indices(secret.as_str()).chain(cut_short(secret, text)))
            .map(|(start, secret)| (start, start + secret.len()))
            .collect();
        found.sort_unstable();
        let (mut masked, mut done) = (String::new(), 0);
        for (start, end) in found {
            if start >= done {
                masked.extend([&text[done..start], MASK]);
            }
            done = done.max(end);
        }
        masked + &text[done..]
    }

    /// How many bytes of `text` can be masked now, when more text is to follow. The rest may become a secret.
    pub fn settled_len(&self, text: &str) -> usize {
        let secrets = lock(&self.0);
        let longest = secrets.iter().map(String::len).max().unwrap_or_default();
        let may_grow = |&start: &usize| {
            text.get(start..).is_some_and(|end| {
                secrets.iter().any(|secret| secret.len() > end.len() && secret.starts_with(end))
            })
        };
        let mut end =
            (text.len().saturating_sub(longest)..text.len()).find(may_grow).unwrap_or(text.len());
        // The start of one secret may be the end of another, which must stay whole too.
        let spans = |start: usize, end: usize| {
            text.get(start..).is_some_and(|rest| {
                secrets.iter().any(|secret| start + secret.len() > end && rest.starts_with(secret))
            })
        };
        while let Some(start) = (end.saturating_sub(longest)..end).find(|&start| spans(start, end))
        {
            end = start;
        }
        end
    }

    /// Masks the secrets in every string of `json`.
    pub fn mask_json(&self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.masked(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_json(field)),
            _ => {}
        }
    }

    pub(crate) fn masked_change(&self, change: &Change) -> Change {
        Change {
            path: change.path.clone(),
            old: change.old.as_deref().map(|old| self.masked(old)),
            new: self.masked(&change.new),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    /// Whether `change` would overwrite a secret in the file with the mask.
    pub(crate) fn is_replaced_by_mask(&self, change: &Change) -> bool {
        let old = change.old.as_deref().unwrap_or_default();
        let is_lost =
            |secret: &String| change.new.matches(secret).count() < old.matches(secret).count();
        change.new.contains(MASK) && lock(&self.0).iter().any(is_lost)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_also_in_an_abridged_text() {
        let secrets = Secrets::default();
        secrets.add("hunter-密码-42");
        assert_eq!(secrets.masked(&crate::abridge("a hunter-密码-42", 10)), "a [secret]…");
    }

    #[test]
    fn a_text_is_masked_the_same_in_whatever_pieces_it_comes() {
        let secrets = Secrets::default();
        ["hunter", "my-hunter-42", "42-密码"].into_iter().for_each(|secret| secrets.add(secret));
        let text = "my-hunt, my-hunter-42-密码 my-hunter-42-密 hunterhunter 42-";
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut held, mut shown) = (String::new(), String::new());
            for character in text.chars() {
                held.push(character);
                if random.bool() {
                    let rest = held.split_off(secrets.settled_len(&held));
                    shown += &secrets.masked(&std::mem::replace(&mut held, rest));
                }
            }
            assert_eq!(shown + &secrets.masked(&held), secrets.masked(text));
        }
        assert_eq!(secrets.settled_len("a line\n"), 7);
    }

    #[test]
    fn no_part_of_a_secret_shows_where_it_overlaps_another() {
        let secrets = Secrets::default();
        ["hunter", "my-hunter-42", "42-密码"].into_iter().for_each(|secret| secrets.add(secret));
        assert_eq!(
            secrets.masked("my-hunter-42, my-hunter-42-密码, hunterhunter."),
            "[secret], [secret], [secret][secret]."
        );
    }
}
