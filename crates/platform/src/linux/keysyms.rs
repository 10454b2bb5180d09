//! The symbols by which X11 and Wayland both name keys.

use deskhand_step::{Key, Modifier, NamedKey};
use xkeysym::Keysym;

pub(super) fn symbol(key: Key) -> Keysym {
    match key {
        Key::Char('\n') => Keysym::Return,
        Key::Char('\t') => Keysym::Tab,
        Key::Char(c) => Keysym::from_char(c),
        Key::Function(number) => Keysym::new(Keysym::F1.raw() + u32::from(number) - 1),
        Key::Modifier(Modifier::Ctrl | Modifier::Mod) => Keysym::Control_L,
        Key::Modifier(Modifier::Shift) => Keysym::Shift_L,
        Key::Modifier(Modifier::Alt) => Keysym::Alt_L,
        Key::Modifier(Modifier::Super) => Keysym::Super_L,
        Key::Named(name) => match name {
            NamedKey::Enter => Keysym::Return,
            NamedKey::Escape => Keysym::Escape,
            NamedKey::Tab => Keysym::Tab,
            NamedKey::Space => Keysym::space,
            NamedKey::Backspace => Keysym::BackSpace,
            NamedKey::Delete => Keysym::Delete,
            NamedKey::Insert => Keysym::Insert,
            NamedKey::Home => Keysym::Home,
            NamedKey::End => Keysym::End,
            NamedKey::PageUp => Keysym::Page_Up,
            NamedKey::PageDown => Keysym::Page_Down,
            NamedKey::Up => Keysym::Up,
            NamedKey::Down => Keysym::Down,
            NamedKey::Left => Keysym::Left,
            NamedKey::Right => Keysym::Right,
            NamedKey::Menu => Keysym::Menu,
            NamedKey::PrintScreen => Keysym::Print,
        },
    }
}
