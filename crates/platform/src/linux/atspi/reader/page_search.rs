//! Tells which items of a page's long list may hold a text, in a few calls for each.
//!
//! Chromium gives the names of all the objects in an item at once. That settles an item of plain texts and named
//! controls. A field's value or an icon's name takes a proper read to find, so an item that has one always passes.

use std::cmp::Ordering;
use std::collections::HashMap;

use atspi_common::Role as Native;
use zbus::zvariant::OwnedValue;

use crate::Keyword;
use crate::linux::atspi::object::Object;
use crate::linux::atspi::protocol::{Address, COLLECTION};
use crate::linux::atspi::roles::is_icon_glyph;

const NAME: &str = "Name";
const CHILD_COUNT: &str = "ChildCount";
const TEXT_LENGTH: &str = "Text.CharacterCount";
const NUMBER: &str = "Value.CurrentValue";

/// What the browser tells of one object in an item.
struct Part {
    address: Address,
    name: String,
    child_count: usize,
    text_length: usize,
    has_number: bool,
}

impl Part {
    fn new((address, mut properties): (Address, HashMap<String, OwnedValue>)) -> Option<Self> {
        let mut count =
            |name: &str| usize::try_from(i32::try_from(properties.remove(name)?).ok()?).ok();
        let (child_count, text_length) = (count(CHILD_COUNT)?, count(TEXT_LENGTH).unwrap_or(0));
        let name = properties.remove(NAME)?.try_into().ok()?;
        Some(Self {
            address,
            name,
            child_count,
            text_length,
            has_number: properties.contains_key(NUMBER),
        })
    }

    /// Whether this has a text and no children, as a plain text, a button or a filled field has.
    fn is_text(&self) -> bool {
        self.child_count == 0 && self.text_length > 0
    }

    /// A wrapper around mere signs may be a button that is named after its icon.
    fn has_words(&self) -> bool {
        self.name.contains(char::is_alphanumeric)
    }

    /// Whether the name has more than spaces and the glyphs of an icon font.
    fn is_named(&self) -> bool {
        self.name.contains(|c: char| !c.is_whitespace() && !is_icon_glyph(c))
    }

    /// Whether a read would find no more than the name, if the object has the role `native`.
    fn is_told_by_name(&self, native: Native) -> bool {
        use Native::*;
        match native {
            TableCell | Paragraph => !self.is_text(),
            Static => self.is_text(),
            Image => self.has_words(),
            Button | ToggleButton | CheckBox | RadioButton | Link => self.is_named(),
            _ => false,
        }
    }
}

/// Whether any element of `item` may have `keyword` in its name or value. In any doubt it may.
pub(super) async fn may_hold(item: &Object<'_>, keyword: &Keyword) -> bool {
    let Some(parts) = parts_of(item).await else { return true };
    if is_in_names(&parts, keyword) {
        return true;
    }
    let mut doubtful = Vec::new();
    if take_subtree(&mut parts.iter(), &mut doubtful, 0).is_none() {
        return true;
    }
    for part in doubtful {
        let native = async { item.follow(part.address.clone())?.role().await };
        if !native.await.is_ok_and(|native| part.is_told_by_name(native)) {
            return true;
        }
    }
    false
}

fn is_in_names(parts: &[Part], keyword: &Keyword) -> bool {
    // A text is split at each change of style.
    let texts = parts.iter().filter(|part| part.is_text()).map(|part| part.name.as_str());
    parts.iter().any(|part| keyword.is_in(&part.name)) || keyword.is_in(&texts.collect::<String>())
}

/// `item` and its descendants, each before its children.
async fn parts_of(item: &Object<'_>) -> Option<Vec<Part>> {
    const MATCH_ALL: i32 = 1;
    let (none, no_attributes, no_interfaces) =
        (Vec::<i32>::new(), HashMap::<&str, &str>::new(), Vec::<&str>::new());
    let any_object = (
        &none,
        MATCH_ALL,
        no_attributes,
        MATCH_ALL,
        &none,
        MATCH_ALL,
        no_interfaces,
        MATCH_ALL,
        false,
    );
    let arguments = (any_object, vec![NAME, CHILD_COUNT, TEXT_LENGTH, NUMBER]);
    let tree: Vec<_> = item.call(COLLECTION, "GetTree", &arguments).await.ok()?;
    tree.into_iter().map(Part::new).collect()
}

/// Takes the next part and its descendants from `parts`, and adds those whose role must be asked for to `doubtful`.
/// Returns that part, or `None` if one of them has a value or is missing.
fn take_subtree<'p>(
    parts: &mut impl Iterator<Item = &'p Part>,
    doubtful: &mut Vec<&'p Part>,
    depth: u8,
) -> Option<&'p Part> {
    let part = parts.next().filter(|part| !part.has_number && depth < super::MAX_DEPTH)?;
    if part.is_text() {
        doubtful.extend((part.text_length == 1).then_some(part));
        // Only its parent tells a plain text from a field.
        return (depth > 0).then_some(part);
    }
    let children: Option<Vec<_>> =
        (0..part.child_count).map(|_| take_subtree(parts, doubtful, depth + 1)).collect();
    let children = children?;
    let length_of = |child: &&Part| if child.is_text() { child.text_length } else { 1 };
    // A parent's text takes in a plain text whole, and has one placeholder for a field or a button.
    match children.iter().map(length_of).sum::<usize>().cmp(&part.text_length) {
        Ordering::Less => return None,
        Ordering::Equal => {}
        Ordering::Greater => {
            doubtful.extend(children.iter().copied().filter(|child| child.is_text()))
        }
    }
    let is_blank = children.iter().all(|child| child.is_text() && !child.has_words());
    doubtful.extend(is_blank.then_some(part));
    Some(part)
}
