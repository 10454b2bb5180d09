//! The built-in prompts, and the user's own in their place.

use std::collections::HashMap;

/// A built-in prompt.
#[derive(Debug, Clone, Copy)]
pub struct Prompt {
    /// Its file's name, without `.md`.
    pub name: &'static str,
    /// What it says unless the user has replaced it.
    pub text: &'static str,
}

/// The [`Prompt`] in the file of this name in the calling crate's `prompts/`.
#[macro_export]
macro_rules! prompt {
    ($name:literal) => {
        $crate::Prompt {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/", $name, ".md")),
        }
    };
}

/// The user's prompts, by name. One with a tool's name is that tool's description.
#[derive(Debug, Clone, Default)]
pub struct Prompts(pub HashMap<String, String>);

impl Prompts {
    /// The user's version of `prompt`, else the built-in one.
    pub fn get(&self, prompt: Prompt) -> &str {
        self.0.get(prompt.name).map_or(prompt.text, String::as_str)
    }
}
