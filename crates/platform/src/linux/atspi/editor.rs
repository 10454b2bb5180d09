//! Presents a page's rich-text editor as one text, with a line for each paragraph. The browser spreads that text
//! over an object for each paragraph and link.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};

use super::object::Object;
use super::protocol::{EMBEDDED, TEXT};
use super::selection;
use crate::{Error, Rect, Result, Selection};

const MAX_DEPTH: u8 = 16;
/// Firefox puts this after each character that takes two UTF-16 units.
const PADDING: char = '\u{feff}';

/// A character of an editor, and where the browser keeps it.
struct Character<'a> {
    shown: char,
    holder: Arc<Object<'a>>,
    offset: usize,
}

pub(super) struct Editor<'a>(Vec<Character<'a>>);

impl<'a> Editor<'a> {
    /// Reads `field`, if it is in a browser and keeps its text in other objects.
    pub(super) async fn of(field: &Object<'a>) -> Option<Self> {
        if !field.app.toolkit.is_browser() || field.child_count().await == 0 {
            return None;
        }
        let own = field.raw_text().await.ok()?;
        if !own.contains(EMBEDDED) {
            return None;
        }
        let mut characters = characters_of(field.clone(), 0).await;
        characters.pop_if(|last| last.shown == '\n');
        Some(Self(characters))
    }

    pub(super) fn text(&self) -> String {
        self.0.iter().map(|character| character.shown).collect()
    }

    /// Selects from the character `start` up to `end`, which must lie in one paragraph.
    pub(super) async fn select(&self, start: usize, end: usize) -> Result<()> {
        let (first, from) = match (self.0.get(start), self.0.last()) {
            (Some(first), _) => (first, first.offset),
            (None, Some(last)) => (last, last.offset + 1),
            (None, None) => return Err(Error::Unsupported),
        };
        match self.0.get(start..end).and_then(<[_]>::last) {
            None => selection::select(&first.holder, from, from).await,
            Some(last) if Arc::ptr_eq(&first.holder, &last.holder) => {
                selection::select(&first.holder, from, last.offset + 1).await
            }
            Some(_) => Err(Error::Unsupported),
        }
    }

    /// Returns what [`selection::read`] does, counted in the editor's whole text.
    pub(super) async fn selection(&self) -> Result<(Selection, Rect)> {
        let mut holders: Vec<_> = self.0.iter().map(|character| &character.holder).collect();
        holders.dedup_by(|one, other| Arc::ptr_eq(one, other));
        let in_holder = async |holder: &Arc<Object<'a>>| {
            let (caret, own) =
                tokio::join!(holder.property::<i32>(TEXT, "CaretOffset"), selection::read(holder));
            let (own, extents) = own.ok()?;
            let is_first =
                |at: &Character<'_>| Arc::ptr_eq(&at.holder, holder) && at.offset == own.start;
            let start = self.0.iter().position(is_first)?;
            let text: String = own.text.chars().filter_map(shown).collect();
            (!text.is_empty() || caret.ok()? >= 0)
                .then_some((Selection { start, text, ..own }, extents))
        };
        let found = join_all(holders.into_iter().map(in_holder)).await.into_iter().flatten();
        let end = Selection { start: self.0.len(), text: String::new(), bounds: None };
        Ok(found.min_by_key(|(own, _)| own.text.is_empty()).unwrap_or((end, Rect::default())))
    }
}

/// An editor turns some typed spaces into no-break ones.
fn shown(stored: char) -> Option<char> {
    match stored {
        PADDING | EMBEDDED => None,
        '\u{a0}' => Some(' '),
        other => Some(other),
    }
}

/// The object that is embedded in the text of `holder` at `index`, and whether it takes lines of its own.
async fn embedded<'a>(holder: &Object<'a>, index: i32) -> Result<(Object<'a>, bool)> {
    let object = holder.embedded(index).await?;
    let is_block = object.attribute("display").await.is_some_and(|how| !how.starts_with("inline"));
    Ok((object, is_block))
}

fn characters_of(holder: Object<'_>, depth: u8) -> BoxFuture<'_, Vec<Character<'_>>> {
    async move {
        let text = holder.raw_text().await.unwrap_or_default();
        let holder = Arc::new(holder);
        let read = async |index| {
            let (object, is_block) =
                embedded(&holder, index).await.ok().filter(|_| depth < MAX_DEPTH)?;
            let end = object.text_length().await.unwrap_or(0).max(0) as usize;
            let mut inner = characters_of(object.clone(), depth + 1).await;
            if is_block && inner.last().is_none_or(|last| last.shown != '\n') {
                inner.push(Character { shown: '\n', holder: object.into(), offset: end });
            }
            Some((inner, is_block))
        };
        let count = text.matches(EMBEDDED).count() as i32;
        let mut inner = join_all((0..count).map(read)).await.into_iter();
        let mut all: Vec<Character<'_>> = Vec::new();
        for (offset, stored) in text.chars().enumerate() {
            let own = |shown| Character { shown, holder: holder.clone(), offset };
            if stored != EMBEDDED {
                all.extend(shown(stored).map(own));
            } else if let Some((characters, is_block)) = inner.next().flatten() {
                if is_block && all.last().is_some_and(|last| last.shown != '\n') {
                    all.push(own('\n'));
                }
                all.extend(characters);
            }
        }
        all
    }
    .boxed()
}
