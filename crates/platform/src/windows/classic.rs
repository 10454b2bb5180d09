//! Reads and operates the classic Win32 controls through their window messages.
//!
//! Old business software is made of these controls. Any other control becomes a canvas, and is read from its pixels.

use deskhand_step::Role;
use windows_sys::Win32::UI::Controls::{EM_REPLACESEL, EM_SETSEL, PBM_GETPOS, TBM_SETPOS};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::SetFocus;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::hwnd::Hwnd;
use super::menus;
use super::naming::{Part, caption, handle};
use crate::{Error, Node, Request, Result, Scope, States};

const MAX_TEXT: usize = 10_000;
const MAX_ITEMS: isize = 2000;
const MAX_DEPTH: usize = 30;
/// Defined here, since the bindings lack this constant from the C header.
const TBM_GETPOS: u32 = WM_USER;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ControlKind {
    Button,
    Edit,
    Static,
    ComboBox,
    ListBox,
    Trackbar,
    Progress,
    Status,
    ScrollBar,
}

/// The messages by which one kind of list is read.
struct ListMessages {
    count: u32,
    selection: u32,
    item_length: u32,
    item_text: u32,
}

const COMBO: ListMessages = ListMessages {
    count: CB_GETCOUNT,
    selection: CB_GETCURSEL,
    item_length: CB_GETLBTEXTLEN,
    item_text: CB_GETLBTEXT,
};
const LIST: ListMessages = ListMessages {
    count: LB_GETCOUNT,
    selection: LB_GETCURSEL,
    item_length: LB_GETTEXTLEN,
    item_text: LB_GETTEXT,
};

fn kind_of(control: Hwnd) -> Option<ControlKind> {
    Some(match control.base_class().to_lowercase().as_str() {
        "button" => ControlKind::Button,
        class if class == "edit" || class.starts_with("richedit") => ControlKind::Edit,
        "static" => ControlKind::Static,
        "combobox" => ControlKind::ComboBox,
        "listbox" => ControlKind::ListBox,
        "msctls_trackbar32" => ControlKind::Trackbar,
        "msctls_progress32" => ControlKind::Progress,
        "msctls_statusbar32" => ControlKind::Status,
        "scrollbar" | "msctls_updown32" => ControlKind::ScrollBar,
        _ => return None,
    })
}

/// Whether `window` holds only controls that messages fully describe. Windows Forms draws its own controls.
pub(super) fn is_all_classic(window: Hwnd) -> bool {
    let is_known = |child: Hwnd| {
        !child.class().starts_with("WindowsForms")
            && (kind_of(child).is_some() || is_all_classic(child))
    };
    window.children().next().is_some() && window.children().all(is_known)
}

pub(super) fn canvas(control: Hwnd, number: usize, area: crate::Rect) -> Node {
    Node {
        bounds: Some(area),
        ..Node::new(handle(control, Part::Pixels, number), Role::Canvas, String::new())
    }
}

/// The menu bar of `window`, or the items of `window` if it is a popup menu.
pub(super) fn menu_nodes(window: Hwnd, scope: Scope) -> Vec<Node> {
    menus::read(window, scope).unwrap_or_else(|| {
        Vec::from_iter(menus::bar_area(window).map(|bar| canvas(window, 1, bar)))
    })
}

pub(super) fn read(window: Hwnd, scope: Scope) -> Result<Node> {
    let mut root = Node::new(handle(window, Part::Whole, 0), Role::Window, window.title());
    root.children = menu_nodes(window, scope);
    let has_menu_only = window.class() == menus::POPUP_CLASS && !root.children.is_empty();
    if window.children().next().is_none() && !has_menu_only {
        root.children.push(canvas(window, 0, window.client_area()));
    }
    add_controls(window, window.focus(), scope, 0, &mut root.children)?;
    Ok(root)
}

fn add_controls(
    parent: Hwnd,
    focus: Option<Hwnd>,
    scope: Scope,
    depth: usize,
    all: &mut Vec<Node>,
) -> Result<()> {
    for control in
        parent.children().filter(|control| !control.area().is_empty() && depth < MAX_DEPTH)
    {
        let kind = kind_of(control);
        match kind.map(|kind| describe(control, kind, scope)) {
            Some(Ok(Some(mut node))) => {
                node.bounds = Some(control.area());
                node.states.set(States::DISABLED, control.has_style(WS_DISABLED));
                node.states.set(States::FOCUSED, focus == Some(control));
                node.id = scope.ids.then(|| control.long(GWL_ID).to_string());
                add_controls(
                    control,
                    focus,
                    scope,
                    depth + 1,
                    if kind == Some(ControlKind::ComboBox) { &mut node.children } else { all },
                )?;
                all.push(node);
            }
            Some(Err(Error::Unresponsive)) => return Err(Error::Unresponsive),
            Some(_) => {}
            None if control
                .children()
                .all(|child| matches!(child.class().as_str(), "SysHeader32" | "ScrollBar")) =>
            {
                all.push(canvas(control, 0, control.area()))
            }
            None => add_controls(control, focus, scope, depth + 1, all)?,
        }
    }
    Ok(())
}

fn text(control: Hwnd) -> Result<(String, States)> {
    let length = control.send(WM_GETTEXTLENGTH, 0, 0)?.max(0).cast_unsigned();
    if kind_of(control) == Some(ControlKind::Edit) && control.has_style(ES_PASSWORD.cast_unsigned())
    {
        return Ok(("•".repeat(length.min(MAX_TEXT)), States::SECURE));
    }
    let text = control.text(length.min(MAX_TEXT))?;
    Ok((
        text.replace("\r\n", "\n"),
        if length > MAX_TEXT { States::TRUNCATED } else { States::empty() },
    ))
}

fn describe(control: Hwnd, kind: ControlKind, scope: Scope) -> Result<Option<Node>> {
    let (style, (text, states)) = (control.long(GWL_STYLE).cast_signed(), text(control)?);
    let named = |role| Node::new(handle(control, Part::Whole, 0), role, caption(&text));
    let holding = |role, value: String| Node {
        value: Some(value),
        states,
        ..Node::new(handle(control, Part::Whole, 0), role, String::new())
    };
    let flag = |is_set: bool, state: States| if is_set { state } else { States::empty() };
    Ok(Some(match (kind, style & BS_TYPEMASK) {
        (ControlKind::Button, BS_GROUPBOX) | (ControlKind::Static, _) => named(Role::StaticText),
        (
            ControlKind::Button,
            kind @ (BS_CHECKBOX | BS_AUTOCHECKBOX | BS_3STATE | BS_AUTO3STATE | BS_RADIOBUTTON
            | BS_AUTORADIOBUTTON),
        ) => {
            let (check, is_radio) = (
                control.send(BM_GETCHECK, 0, 0)?,
                matches!(kind, BS_RADIOBUTTON | BS_AUTORADIOBUTTON),
            );
            Node {
                states: States::CHECKABLE
                    | flag(check == 1, States::CHECKED)
                    | flag(check == 2, States::MIXED),
                ..named(if is_radio { Role::RadioButton } else { Role::Checkbox })
            }
        }
        (ControlKind::Button, kind) => {
            Node { states: flag(kind == BS_DEFPUSHBUTTON, States::DEFAULT), ..named(Role::Button) }
        }
        (ControlKind::Edit, _) => Node {
            states: states
                | flag(style & ES_READONLY != 0, States::READONLY)
                | flag(style & ES_MULTILINE != 0, States::MULTILINE),
            ..holding(Role::TextField, text.clone())
        },
        (ControlKind::Status, _) => named(Role::Status),
        (ControlKind::Trackbar, _) => {
            holding(Role::Slider, control.send(TBM_GETPOS, 0, 0)?.to_string())
        }
        (ControlKind::Progress, _) => {
            holding(Role::ProgressBar, control.send(PBM_GETPOS, 0, 0)?.to_string())
        }
        // An owner-drawn list holds pointers, not strings.
        (ControlKind::ListBox, _)
            if style & (LBS_OWNERDRAWFIXED | LBS_OWNERDRAWVARIABLE) != 0
                && style & LBS_HASSTRINGS == 0 =>
        {
            canvas(control, 0, control.area())
        }
        (ControlKind::ListBox, _) => Node {
            children: items(control, LIST, Role::ListItem)?,
            states: flag(control.send(LB_GETCOUNT, 0, 0)? > MAX_ITEMS, States::INCOMPLETE),
            ..Node::new(handle(control, Part::Whole, 0), Role::List, String::new())
        },
        (ControlKind::ComboBox, _) => {
            let has_texts = style & (CBS_OWNERDRAWFIXED | CBS_OWNERDRAWVARIABLE) == 0
                || style & CBS_HASSTRINGS != 0;
            let mut node = holding(Role::Combobox, text.clone());
            match has_texts && scope.menus {
                true => node.children = items(control, COMBO, Role::Option)?,
                false => node.unread = control.send(CB_GETCOUNT, 0, 0)?.max(0).cast_unsigned(),
            }
            node
        }
        (ControlKind::ScrollBar, _) => return Ok(None),
    }))
}

fn items(list: Hwnd, messages: ListMessages, role: Role) -> Result<Vec<Node>> {
    let (chosen, area) = (list.send(messages.selection, 0, 0)?, list.client_area());
    let rows = if role == Role::ListItem {
        let height = list.send(LB_GETITEMHEIGHT, 0, 0)? as f64 * super::screen::dpi_stretch(list);
        Some((list.send(LB_GETTOPINDEX, 0, 0)?, height))
    } else {
        None
    };
    let item = |index: isize| {
        let at = index.cast_unsigned();
        let text = list.item_text([messages.item_length, messages.item_text], at)?;
        let mut node = Node::new(handle(list, Part::Item, at), role, text);
        node.bounds = rows.and_then(|(top, height)| {
            let y = area.y + ((index - top) as f64 * height) as i32;
            crate::Rect { y, height: height as i32, ..area }.intersect(area)
        });
        node.states.set(States::OFFSCREEN, node.bounds.is_none());
        node.states.set(States::SELECTED, index == chosen);
        Ok(node)
    };
    (0..list.send(messages.count, 0, 0)?.min(MAX_ITEMS)).map(item).collect()
}

/// Tells the control's parent of a change, as the control does when a person makes it.
fn notify(control: Hwnd, code: u32) -> Result<()> {
    control.ancestor(GA_PARENT).ok_or(Error::Gone)?.post(
        WM_COMMAND,
        (code << 16 | control.long(GWL_ID) & 0xffff) as usize,
        control.0.cast_signed(),
    )
}

pub(super) fn perform(
    (control, part, number): (Hwnd, Part, usize),
    request: Request<'_>,
) -> Result<()> {
    match (part, kind_of(control), request) {
        (Part::Command, _, Request::Press)
            if control.menu().is_some() && !menus::is_any_open(control) =>
        {
            control.post(WM_COMMAND, number, 0)
        }
        // Posted, since the click may open a modal dialog and not return.
        (Part::Whole, Some(ControlKind::Button), Request::Press) => control.post(BM_CLICK, 0, 0),
        (Part::Whole, Some(kind), Request::Focus) => {
            // SAFETY: the call dereferences none of its arguments.
            control.attached(|| _ = unsafe { SetFocus(control.raw()) });
            if kind == ControlKind::Edit {
                control.send(EM_SETSEL, i32::MAX as usize, i32::MAX as isize)?;
            }
            Ok(())
        }
        // Unlike WM_SETTEXT, this marks the text as changed, respects the length limit and can be undone.
        (Part::Whole, Some(ControlKind::Edit), Request::SetText(text)) => {
            control.send(EM_SETSEL, 0, -1)?;
            control
                .send_text(EM_REPLACESEL, 1, &text.replace("\r\n", "\n").replace('\n', "\r\n"))
                .map(drop)
        }
        (Part::Whole, Some(ControlKind::Trackbar), Request::SetNumber(value)) => {
            control.send(TBM_SETPOS, 1, value as isize)?;
            let position = ((value as usize) << 16 | SB_THUMBPOSITION as usize) & 0xffff_ffff;
            control.ancestor(GA_PARENT).ok_or(Error::Gone)?.post(
                WM_HSCROLL,
                position,
                control.0.cast_signed(),
            )
        }
        (Part::Item, Some(ControlKind::ComboBox), Request::Select) => {
            control.send(CB_SETCURSEL, number, 0)?;
            [CBN_SELENDOK, CBN_SELCHANGE].into_iter().try_for_each(|code| notify(control, code))
        }
        (Part::Item, Some(ControlKind::ListBox), Request::Select) => {
            control.send(LB_SETCURSEL, number, 0).and_then(|_| notify(control, LBN_SELCHANGE))
        }
        (Part::Item, Some(ControlKind::ListBox), Request::Reveal) => {
            control.send(LB_SETTOPINDEX, number, 0).map(drop)
        }
        _ => Err(Error::Unsupported),
    }
}
