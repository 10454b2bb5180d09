//! The handles and names of the nodes for classic controls and menus.

use super::hwnd::Hwnd;
use crate::Handle;

/// What a node stands for, of its control or its window.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
pub(super) enum Part {
    #[strum(serialize = "w")]
    Whole,
    /// An item of a list, by its index.
    #[strum(serialize = "i")]
    Item,
    /// A submenu, by its handle.
    #[strum(serialize = "m")]
    Menu,
    /// A menu's item, by its command id.
    #[strum(serialize = "c")]
    Command,
    /// An area that is read from its pixels.
    #[strum(serialize = "p")]
    Pixels,
}

/// Builds the handle for a `part` of a control.
pub(super) fn handle(control: Hwnd, part: Part, number: usize) -> Handle {
    Handle(format!("w{} {part} {number}", control.0).into())
}

/// The inverse of [`handle`].
pub(super) fn parts(handle: &Handle) -> Option<(Hwnd, Part, usize)> {
    let mut words = handle.0.strip_prefix('w')?.split(' ');
    Some((
        Hwnd(words.next()?.parse().ok()?),
        words.next()?.parse().ok()?,
        words.next()?.parse().ok()?,
    ))
}

/// Removes the access key marker from `text`, as in `&Save` and `保存(&S)`.
pub(super) fn caption(text: &str) -> String {
    let bare = match text
        .split_once("(&")
        .and_then(|(before, rest)| Some((before, rest.get(1..)?.strip_prefix(')')?)))
    {
        Some((before, after)) => format!("{before}{after}"),
        None => text.into(),
    };
    bare.split("&&").map(|piece| piece.replace('&', "")).collect::<Vec<_>>().join("&").trim().into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_caption_loses_its_key() {
        assert_eq!(
            ["&Save", "另存为(&A)...", "R&&D", "(&"].map(super::caption),
            ["Save", "另存为...", "R&D", "("]
        );
    }
}
