//! The verbs, and the arguments that each takes in its one-line form.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// The word that names an action. The table in `docs/hints.md` is generated from these comments.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    /// `[open:mousepad a.txt]` starts an app by its program name, its displayed name or a generic name such as
    /// "browser" or 记事本. It also opens a file, or a URL in your own browser. With `web URL`, it opens the page in
    /// Deskhand's browser.
    Open,
    /// `[focus:Mousepad]` brings an app, or the window with that title, to the front.
    Focus,
    /// `[close]` closes the current window. It also accepts the name of an app or the title of a window.
    Close,
    /// `[window:maximize]` changes the current window. It also accepts `minimize`, `restore`, a size such as
    /// `800x600`, a position such as `at 100,50`, or a size and a position.
    Window,
    /// `[clipboard:text]` puts the text on the clipboard, or reads the clipboard if no text is given. On X11, the
    /// text lasts only while Deskhand runs.
    Clipboard,
    /// `[click:button "Save"]` clicks the target. To hold modifier keys, add them as the value, as in
    /// `[click:Ann = ctrl+shift]`.
    Click,
    /// `[double_click:report.txt]` double-clicks the target, and accepts modifier keys as `click` does.
    DoubleClick,
    /// `[right_click:report.txt]` right-clicks the target, and accepts modifier keys as `click` does.
    RightClick,
    /// `[hover:button "Help"]` rests the pointer on the target, waits up to 1.2 seconds for a tooltip, and reports
    /// its text.
    Hover,
    /// `[select:Ann = Bob]` selects a row, a range of cells, a piece of text or a shape. The value is optional, and
    /// names a second target to extend the selection to.
    Select,
    /// `[expand:Costs]` opens a tree row, an expander, a menu or a dropdown, unless it is already open.
    Expand,
    /// `[collapse:Costs]` closes such an element, unless it is already closed.
    Collapse,
    /// `[set:Name = Ann]` replaces the value of a control and reads it back. The value can be text, `on` or `off`, a
    /// choice, a number, a date, or the content of a cell or a paragraph.
    Set,
    /// `[type:hello]` types text wherever the focus is. In JSON, it also accepts a target.
    Type,
    /// `[key:ctrl+s]` presses a shortcut, or several in turn, as in `tab enter`. The modifier `mod` is Cmd on macOS
    /// and Ctrl elsewhere. In JSON, it also accepts a target.
    Key,
    /// `[scroll:down 5]` turns the mouse wheel by that many notches. It avoids dropdowns, spin boxes and sliders
    /// unless you name one as the target, as in `[scroll:Volume = up 2]`.
    Scroll,
    /// `[drag:report.txt = Archive]` drags the first target onto the second.
    Drag,
    /// `[expect:Total = 15.00]` waits up to 10 seconds for the target to appear, and fails if it does not. The value
    /// is optional.
    Expect,
    /// `[expect_new:Saved]` works like `expect`, but ignores anything that was already showing before the last input.
    ExpectNew,
    /// `[expect_gone:dialog "Save As"]` waits for the target to disappear.
    ExpectGone,
    /// `[wait:2]` waits for that many seconds, up to 600.
    Wait,
    /// `[secret:Password = erp]` types the secret of that name from your settings into a password field.
    Secret,
    /// `[handover:Please log in]` asks you to do something yourself, and waits until you say that it is done.
    Handover,
    /// `[eval:document.title]` runs JavaScript in a page of Deskhand's browser, and reports the result.
    Eval,
    /// `[export:table "Orders" = orders.xlsx]` writes every row of a table or a list to a `.csv`, `.xlsx` or `.json`
    /// file.
    Export,
}

/// The arguments that a verb takes in its one-line form, such as a script's `[set:Name = text]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signature {
    /// Only a target.
    Target,
    /// A target, and perhaps ` = ` and a value.
    TargetAndValue,
    /// A target, and perhaps ` = ` and the modifiers to hold.
    TargetAndModifiers,
    /// Only a value, without the spaces around it.
    Value,
    /// Only a value, in which every character counts.
    Text,
}

impl Verb {
    /// The arguments that the verb takes in its one-line form.
    pub fn signature(self) -> Signature {
        match self {
            Self::Click | Self::DoubleClick | Self::RightClick => Signature::TargetAndModifiers,
            Self::Hover | Self::Expand | Self::Collapse => Signature::Target,
            Self::Set
            | Self::Select
            | Self::Scroll
            | Self::Drag
            | Self::Expect
            | Self::ExpectNew
            | Self::ExpectGone
            | Self::Export
            | Self::Secret => Signature::TargetAndValue,
            Self::Open
            | Self::Focus
            | Self::Close
            | Self::Window
            | Self::Key
            | Self::Wait
            | Self::Handover => Signature::Value,
            Self::Type | Self::Clipboard | Self::Eval => Signature::Text,
        }
    }
}
