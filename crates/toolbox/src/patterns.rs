//! Wildcard patterns for names.

use serde::Deserialize;
use wildmatch::WildMatch;

/// A list of case-insensitive name patterns, with the wildcards `*` and `?`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Patterns(Vec<WildMatch>);

impl From<Vec<String>> for Patterns {
    fn from(names: Vec<String>) -> Self {
        Self(names.iter().map(|name| WildMatch::new_case_insensitive(name)).collect())
    }
}

impl Patterns {
    /// Whether any pattern matches `name`.
    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(name))
    }

    /// The patterns, as text.
    pub fn texts(&self) -> Vec<String> {
        self.0.iter().map(ToString::to_string).collect()
    }

    /// Whether the list has no patterns.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
