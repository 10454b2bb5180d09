//! Performs a [`Request`] on an accessible object.

use std::time::Duration;

use atspi_common::Role as Native;
use futures_util::future::join_all;

use super::app::{App, Toolkit};
use super::editor::Editor;
use super::gtk4::{self, LongList};
use super::object::Object;
use super::page_list;
use super::protocol::{ACCESSIBLE, ACTION, COMPONENT, EDITABLE_TEXT, SELECTION, TEXT, VALUE};
use super::send::{send, set_number};
use crate::{Error, Handle, Request, Result};

/// The toolkits' names for the click action, the most reliable first.
const CLICKS: [&str; 11] = [
    "click",
    "press",
    "showmenu",
    "toggle",
    "check",
    "uncheck",
    "jump",
    "open",
    "select",
    "activate",
    "dodefault",
];

const EXPANDS: [&str; 4] = ["expand or contract", "click", "press", "open"];

/// GTK 4 runs a button's handler this long after its press. No state shows the delay, so any other
/// change meanwhile would be mistaken for the effect, and a second press would be dropped.
const GTK4_PRESS_DELAY: Duration = Duration::from_millis(250);

pub(super) async fn perform(app: &App, element: &Handle, request: Request<'_>) -> Result<()> {
    let object = Object::of(app, element).await?;
    let offers = object.call::<Vec<String>>(ACCESSIBLE, "GetInterfaces", &()).await?;
    let offers = |interface| offers.iter().any(|offered| offered == interface);
    match request {
        Request::Press if offers(ACTION) => press(object).await,
        Request::Expand if offers(ACTION) => do_action(&object, &EXPANDS).await,
        Request::Select => select(&object).await,
        Request::SelectText(start, end) if offers(TEXT) => match Editor::of(&object).await {
            Some(editor) => editor.select(start, end).await,
            None => super::selection::select(&object, start, end).await,
        },
        Request::Focus
            if app.toolkit == Toolkit::Swing && object.role().await? == Native::SpinButton =>
        {
            let editor = super::swing::editor_of(&object).await.ok_or(Error::Unsupported)?;
            send(&editor, COMPONENT, "GrabFocus", Vec::new()).await
        }
        Request::Focus => {
            send(&object, COMPONENT, "GrabFocus", Vec::new()).await?;
            // A field selects its text when it gains the focus, and typing would replace it.
            if offers(EDITABLE_TEXT) || object.role().await? == Native::Entry {
                put_caret_last(&object).await;
            }
            Ok(())
        }
        Request::SetText(text) if offers(EDITABLE_TEXT) => {
            send(&object, EDITABLE_TEXT, "SetTextContents", vec![text.into()]).await?;
            put_caret_last(&object).await;
            Ok(())
        }
        Request::InsertText(text) if offers(EDITABLE_TEXT) => insert_text(&object, text).await,
        Request::SetNumber(number) if offers(VALUE) => set_number(&object, number).await,
        Request::Reveal if app.toolkit.is_browser() => {
            const ANYWHERE: u32 = 6;
            send(&object, COMPONENT, "ScrollTo", vec![ANYWHERE.into()]).await
        }
        Request::Reveal
            if app.toolkit == Toolkit::Gtk4 && gtk4::reveal_row(&object).await.is_ok() =>
        {
            Ok(())
        }
        Request::Reveal => super::scrolling::scroll_into_view(&object, element).await,
        Request::ScrollToStart if app.toolkit.is_browser() => {
            page_list::scroll_to_start(&object).await
        }
        Request::ScrollForward if app.toolkit.is_browser() => {
            page_list::scroll_forward(&object).await
        }
        Request::ScrollToStart => {
            LongList::of(&object).await.ok_or(Error::Unsupported)?.scroll_to_start().await
        }
        Request::ScrollForward => {
            LongList::of(&object).await.ok_or(Error::Unsupported)?.scroll_forward().await
        }
        _ => Err(Error::Unsupported),
    }
}

async fn press(object: Object<'_>) -> Result<()> {
    let is_gtk4 = object.app.toolkit == Toolkit::Gtk4;
    let is_late = is_gtk4 && matches!(object.role().await?, Native::Button | Native::ToggleButton);
    match do_action(&object, &CLICKS).await {
        Err(Error::Unsupported) if is_gtk4 => {
            do_action(&matching_descendant(object).await?, &CLICKS).await?
        }
        done => done?,
    }
    if is_late {
        tokio::time::sleep(GTK4_PRESS_DELAY).await;
    }
    Ok(())
}

async fn insert_text(field: &Object<'_>, text: &str) -> Result<()> {
    let (caret, selections) = tokio::try_join!(
        field.property::<i32>(TEXT, "CaretOffset"),
        field.call::<i32>(TEXT, "GetNSelections", &())
    )?;
    let bytes =
        i32::try_from(text.len()).ok().filter(|_| selections == 0).ok_or(Error::Unsupported)?;
    send(field, EDITABLE_TEXT, "InsertText", vec![caret.into(), text.into(), bytes.into()]).await
}

/// Moves the caret to the end. A failure is ignored, since it does not affect the text.
async fn put_caret_last(field: &Object<'_>) {
    if let Ok(length) = field.text_length().await {
        let _ = send(field, TEXT, "SetCaretOffset", vec![length.into()]).await;
    }
}

/// Does the first of the `wanted` actions that the object has.
async fn do_action(object: &Object<'_>, wanted: &[&str]) -> Result<()> {
    // `GetActions` would be one call, but it aborts the apps of Ubuntu 22.04.
    let count: i32 = object.property(ACTION, "NActions").await?;
    let names = join_all((0..count.min(16)).map(|index| object.action_name(index))).await;
    let index = wanted
        .iter()
        .find_map(|click| names.iter().position(|name| name.eq_ignore_ascii_case(click)));
    // LibreOffice's own menus have one action, with no name.
    let index = index.or((names == [""]).then_some(0)).ok_or(Error::Unsupported)?;
    send(object, ACTION, "DoAction", vec![(index as i32).into()]).await
}

/// Finds a descendant with the role and name of `row`. A libadwaita switch row has no action, but
/// the switch nested in it has one.
async fn matching_descendant(row: Object<'_>) -> Result<Object<'_>> {
    const MOST: usize = 32;
    let (role, name, mut waiting) = (row.role().await?, row.name().await, row.children().await?);
    for _ in 0..MOST {
        let Some(inner) = waiting.pop() else { break };
        if inner.role().await? == role && inner.name().await == name {
            return Ok(inner);
        }
        waiting.extend(inner.children().await?);
    }
    Err(Error::Unsupported)
}

async fn select(object: &Object<'_>) -> Result<()> {
    if object.app.toolkit.is_browser() {
        return do_action(object, &CLICKS).await;
    }
    let index = object.index_in_parent().await?;
    let mut holder = object.parent().await?;
    // A GTK dropdown's options sit in a menu, but it is the dropdown that selects.
    if let Ok(outer) = holder.parent().await
        && outer.role().await? == Native::ComboBox
    {
        holder = outer;
    }
    send(&holder, SELECTION, "SelectChild", vec![index.into()]).await
}
