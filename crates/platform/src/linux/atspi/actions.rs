//! Asking an object to do something.

use std::time::Duration;

use atspi_common::Role as Native;
use futures_util::future::join_all;

use super::app::{App, Toolkit};
use super::object::{ACCESSIBLE, ACTION, COMPONENT, EDITABLE_TEXT, Object, SELECTION, TEXT, VALUE};
use crate::{Error, Handle, Request, Result};

/// The toolkits' names for what a click does, the surest first.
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

/// A request that opens a modal dialog may be answered only when that closes. By now it has been
/// read, and what came of it is for the caller to see.
const REPLY_WAIT: Duration = Duration::from_millis(500);

pub(super) async fn perform(app: &App, element: &Handle, request: Request<'_>) -> Result<()> {
    let app = app.on_spare_link().await?;
    let object = Object::of(&app, element).await?;
    let offers = object.call::<Vec<String>>(ACCESSIBLE, "GetInterfaces", &()).await?;
    let needs = |interface| {
        if offers.iter().any(|offered| offered == interface) {
            Ok(())
        } else {
            Err(Error::Unsupported)
        }
    };
    match request {
        Request::Press => {
            needs(ACTION)?;
            press(&object).await
        }
        Request::Select => select(&object).await,
        Request::Focus => {
            accepted(object.call(COMPONENT, "GrabFocus", &())).await?;
            // GTK selects a field's text when it gains the focus, and typing would replace it.
            if needs(EDITABLE_TEXT).is_ok() || object.role().await? == Native::Entry {
                object.call::<bool>(TEXT, "SetCaretOffset", &object.text_length().await?).await?;
            }
            Ok(())
        }
        Request::SetText(text) => {
            needs(EDITABLE_TEXT)?;
            accepted(object.call(EDITABLE_TEXT, "SetTextContents", &text)).await
        }
        Request::SetNumber(number) => {
            needs(VALUE)?;
            accepted(async {
                object.set_property(VALUE, "CurrentValue", number.into()).await.map(|()| true)
            })
            .await
        }
        Request::Reveal => {
            const ANYWHERE: u32 = 6;
            accepted(object.call(COMPONENT, "ScrollTo", &ANYWHERE)).await
        }
    }
}

async fn accepted(request: impl Future<Output = Result<bool>>) -> Result<()> {
    match tokio::time::timeout(REPLY_WAIT, request).await {
        // An app that quits on a click takes the connection with it.
        Err(_) | Ok(Ok(true) | Err(Error::Gone)) => Ok(()),
        Ok(Ok(false)) => Err(Error::Unsupported),
        Ok(Err(error)) => Err(error),
    }
}

async fn press(object: &Object<'_>) -> Result<()> {
    // `GetActions` would be one call, but it aborts the apps of Ubuntu 22.04.
    let count: i32 = object.property(ACTION, "NActions").await?;
    let name = |index: i32| async move {
        object.call::<String>(ACTION, "GetName", &index).await.unwrap_or_default()
    };
    let names = join_all((0..count.min(16)).map(name)).await;
    let index = CLICKS
        .iter()
        .find_map(|click| names.iter().position(|name| name.eq_ignore_ascii_case(click)));
    accepted(object.call(ACTION, "DoAction", &(index.ok_or(Error::Unsupported)? as i32))).await
}

async fn select(object: &Object<'_>) -> Result<()> {
    if object.app.toolkit == Toolkit::Chromium {
        return press(object).await;
    }
    let index: i32 = object.call(ACCESSIBLE, "GetIndexInParent", &()).await?;
    let mut holder = object.parent().await?;
    // A GTK dropdown's options sit in a menu, but it is the dropdown that selects.
    if let Ok(outer) = holder.parent().await
        && outer.role().await? == Native::ComboBox
    {
        holder = outer;
    }
    accepted(holder.call(SELECTION, "SelectChild", &index)).await
}
