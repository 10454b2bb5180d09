//! The test window's elements, and what input does to them.

use xkeysym::Keysym;

use crate::test_window::{DIALOG_TITLE, FIRST_TEXT, OK, Report, SAVE, TITLE};
use crate::{Point, Rect};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
pub(super) enum Element {
    Main,
    Field,
    Save,
    Dialog,
    Ok,
}

impl Element {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Main => TITLE,
            Self::Field => "Name",
            Self::Save => SAVE,
            Self::Dialog => DIALOG_TITLE,
            Self::Ok => OK,
        }
    }

    /// The window that it is, or is in.
    pub(super) fn window(self) -> Self {
        match self {
            Self::Main | Self::Field | Self::Save => Self::Main,
            Self::Dialog | Self::Ok => Self::Dialog,
        }
    }

    pub(super) fn children(self) -> &'static [Self] {
        match self {
            Self::Main => &[Self::Field, Self::Save],
            Self::Dialog => &[Self::Ok],
            _ => &[],
        }
    }

    /// Its area within its window.
    pub(super) fn area(self) -> Rect {
        let [x, y, width, height] = match self {
            Self::Main => [0, 0, 360, 120],
            Self::Field => [20, 20, 320, 30],
            Self::Save => [240, 70, 100, 30],
            Self::Dialog => [0, 0, 200, 70],
            Self::Ok => [50, 20, 100, 30],
        };
        Rect { x, y, width, height }
    }
}

/// The field has no caret to move. Text goes at the end, or replaces all that is there if that is selected.
pub(super) struct Form {
    pub text: String,
    pub is_selected: bool,
    pub focus: Element,
}

impl Form {
    pub(super) fn new() -> Self {
        Self { text: FIRST_TEXT.into(), is_selected: false, focus: Element::Field }
    }

    pub(super) fn has_dialog(&self) -> bool {
        self.focus == Element::Ok
    }

    /// The windows that are open.
    pub(super) fn windows(&self) -> &'static [Element] {
        if self.has_dialog() { &[Element::Main, Element::Dialog] } else { &[Element::Main] }
    }

    pub(super) fn click(&mut self, window: Element, point: Point) {
        let hit = window.children().iter().find(|child| child.area().contains(point));
        match hit.filter(|_| window == self.focus.window()) {
            Some(Element::Field) => (self.focus, self.is_selected) = (Element::Field, false),
            Some(Element::Save) => {
                Report::Saved(self.text.clone()).print();
                self.focus = Element::Ok;
            }
            Some(Element::Ok) => {
                Report::Confirmed.print();
                self.focus = Element::Save;
            }
            _ => {}
        }
    }

    pub(super) fn press(&mut self, key: Keysym, with_shift: bool, with_ctrl: bool) {
        match (self.focus, key) {
            (Element::Field, Keysym::Tab) => self.focus = Element::Save,
            (Element::Save, Keysym::Tab) => self.focus = Element::Field,
            (Element::Field, Keysym::End) => self.is_selected = with_shift,
            (Element::Field, Keysym::BackSpace) => self.insert(""),
            (Element::Field, Keysym::v) if with_ctrl => {
                let text = arboard::Clipboard::new().and_then(|mut clipboard| clipboard.get_text());
                self.insert(&text.unwrap_or_default());
            }
            (Element::Field, _)
                if let Some(letter) = key.key_char().filter(|c| !c.is_control()) =>
            {
                self.insert(&letter.to_string());
            }
            _ => {}
        }
    }

    fn insert(&mut self, text: &str) {
        if std::mem::take(&mut self.is_selected) {
            self.text.clear();
        }
        self.text += text;
    }
}
