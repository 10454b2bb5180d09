//! The pages of the manual.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::repository;

pub struct Page {
    pub path: PathBuf,
    pub text: String,
}

/// A fenced block of code.
pub struct Block {
    pub language: String,
    /// What follows the language on the opening line. Readers do not see it.
    pub remark: String,
    pub text: String,
}

impl Page {
    /// A relative path starts at the root of the repository.
    pub fn read(path: impl AsRef<Path>) -> Self {
        let path = repository().join(path);
        let text =
            fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        Self { path, text }
    }

    pub fn all() -> Vec<Self> {
        let manual = ignore::Walk::new(repository().join("docs"))
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "md"));
        let at_root = ["README.md", "README.zh-CN.md", "CHANGELOG.md", "CONTRIBUTING.md"];
        at_root.map(PathBuf::from).into_iter().chain(manual).map(Self::read).collect()
    }

    pub fn blocks(&self) -> Vec<Block> {
        let events: Vec<_> = Parser::new(&self.text).collect();
        let block = |pair: &[Event]| match pair {
            [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(opening))), Event::Text(text)] => {
                let (language, remark) = opening.split_once(' ').unwrap_or((opening, ""));
                Some(Block {
                    language: language.into(),
                    remark: remark.into(),
                    text: text.to_string(),
                })
            }
            _ => None,
        };
        events.windows(2).filter_map(block).collect()
    }

    /// The text of each block that is in `language`.
    pub fn code(&self, language: &str) -> Vec<String> {
        let blocks = self.blocks().into_iter();
        blocks.filter(|block| block.language == language).map(|block| block.text).collect()
    }

    /// Whether GitHub gives this anchor to one of its headings.
    pub fn has_anchor(&self, anchor: &str) -> bool {
        let anchor_of = |heading: &str| {
            let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
            words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
        };
        let mut events = Parser::new(&self.text).into_offset_iter();
        events.any(|(event, span)| {
            matches!(event, Event::Start(Tag::Heading { .. }))
                && anchor_of(&self.text[span]) == anchor
        })
    }
}
