//! Key codes. They name places on the keyboard, here with what a US layout has there.

use core_graphics::event::CGEventFlags;
use deskhand_step::{Key, Modifier, NamedKey};

/// The character of each code from 0, where it has one.
const CHARACTERS: &str = "asdfhgzxcv\0bqweryt123465=97-80]ou[ip\0lj'k;\\,/nm.\0\0`";
const FUNCTIONS: [u16; 20] =
    [122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80, 90];
const NAMED: [(NamedKey, u16); 15] = [
    (NamedKey::Enter, 36),
    (NamedKey::Tab, 48),
    (NamedKey::Space, 49),
    (NamedKey::Backspace, 51),
    (NamedKey::Escape, 53),
    (NamedKey::Menu, 110),
    (NamedKey::Home, 115),
    (NamedKey::PageUp, 116),
    (NamedKey::Delete, 117),
    (NamedKey::End, 119),
    (NamedKey::PageDown, 121),
    (NamedKey::Left, 123),
    (NamedKey::Right, 124),
    (NamedKey::Down, 125),
    (NamedKey::Up, 126),
];
pub(super) const MODIFIERS: [(Modifier, u16, CGEventFlags); 4] = [
    (Modifier::Ctrl, 59, CGEventFlags::CGEventFlagControl),
    (Modifier::Alt, 58, CGEventFlags::CGEventFlagAlternate),
    (Modifier::Shift, 56, CGEventFlags::CGEventFlagShift),
    (Modifier::Super, 55, CGEventFlags::CGEventFlagCommand),
];

/// Every key but the modifiers, with its code.
pub(super) fn all() -> impl Iterator<Item = (Key, u16)> {
    let characters = CHARACTERS
        .chars()
        .zip(0..)
        .filter(|&(c, _)| c != '\0')
        .map(|(c, code)| (Key::Char(c), code));
    characters
        .chain((1..).map(Key::Function).zip(FUNCTIONS))
        .chain(NAMED.map(|(name, code)| (Key::Named(name), code)))
}
