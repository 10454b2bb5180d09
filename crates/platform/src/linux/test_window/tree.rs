//! Describes the form on the accessibility bus, with as much of AT-SPI as reading it takes.

use atspi_common::{Role, State, StateSet};
use zbus::message::Header;
use zbus::zvariant::{ObjectPath, Value};
use zbus::{Connection, Message};

use super::form::{Element, Form};
use super::surface::Surface;
use crate::linux::atspi::{REGISTRY, ROOT};
use crate::{Rect, Result};

const ELEMENTS: &str = "/org/a11y/atspi/accessible/";

type Address = (String, ObjectPath<'static>);

/// The address of `element`, or of the app itself.
fn address(bus: &Connection, element: Option<Element>) -> Address {
    let path = element.map_or_else(|| ROOT.into(), |element| format!("{ELEMENTS}{element}"));
    let name = bus.unique_name().map(ToString::to_string).unwrap_or_default();
    (name, ObjectPath::from_string_unchecked(path))
}

/// Adds the app to the registry's list.
pub(super) async fn register(bus: &Connection) -> Result<()> {
    let (socket, app) = (Some("org.a11y.atspi.Socket"), (address(bus, None),));
    bus.call_method(Some(REGISTRY), ROOT, socket, "Embed", &app).await?;
    Ok(())
}

/// Tells listeners which element has the focus, which also has them read the form again.
pub(super) async fn announce(bus: &Connection, form: &Form) -> Result<()> {
    let no_properties = std::collections::HashMap::<&str, Value<'_>>::new();
    let (path, body) =
        (address(bus, Some(form.focus)).1, ("focused", 1, 0, Value::from(0), no_properties));
    Ok(bus
        .emit_signal(None::<()>, path, "org.a11y.atspi.Event.Object", "StateChanged", &body)
        .await?)
}

fn role(element: Option<Element>) -> Role {
    match element {
        None => Role::Application,
        Some(Element::Main) => Role::Frame,
        Some(Element::Dialog) => Role::Dialog,
        Some(Element::Field) => Role::Entry,
        Some(Element::Save | Element::Ok) => Role::Button,
    }
}

fn states(element: Element, form: &Form) -> StateSet {
    let mut states = StateSet::new(State::Enabled | State::Sensitive);
    for (state, holds) in [
        (State::Visible, true),
        (State::Showing, form.windows().contains(&element.window())),
        (State::Focusable, element.children().is_empty()),
        (State::Focused, element == form.focus),
        (State::Modal, element == Element::Dialog),
        (State::Editable, element == Element::Field),
        (State::SingleLine, element == Element::Field),
    ] {
        if holds {
            states.insert(state);
        }
    }
    states
}

fn children(element: Option<Element>, form: &Form) -> &'static [Element] {
    element.map_or(form.windows(), Element::children)
}

/// Answers a method call.
pub(super) async fn answer(
    bus: &Connection,
    call: &Message,
    form: &Form,
    surface: &Surface,
) -> Result<()> {
    let (header, body) = (call.header(), call.body());
    let name = header.path().and_then(|path| path.strip_prefix(ELEMENTS));
    let element = name.and_then(|name| name.parse::<Element>().ok());
    let sent = match (header.member().map_or("", |member| member.as_str()), element) {
        ("GetRole", _) => bus.reply(&header, &(role(element) as u32)).await,
        ("GetChildren", _) => {
            let all: Vec<_> =
                children(element, form).iter().map(|&child| address(bus, Some(child))).collect();
            bus.reply(&header, &all).await
        }
        ("GetState", Some(element)) => bus.reply(&header, &states(element, form)).await,
        ("GetExtents", Some(element)) if form.windows().contains(&element.window()) => {
            let Rect { x, y, width, height } = surface.on_screen(element)?;
            bus.reply(&header, &((x, y, width, height),)).await
        }
        ("GetText", Some(Element::Field)) => bus.reply(&header, &form.text).await,
        ("Get", _) => match property(bus, body.deserialize::<(&str, &str)>()?.1, element, form) {
            Some(value) => bus.reply(&header, &value).await,
            None => refuse(bus, &header).await,
        },
        _ => refuse(bus, &header).await,
    };
    Ok(sent?)
}

fn property(
    bus: &Connection,
    name: &str,
    element: Option<Element>,
    form: &Form,
) -> Option<Value<'static>> {
    Some(match (name, element) {
        ("Name", _) => element.unwrap_or(Element::Main).name().into(),
        ("ChildCount", _) => (children(element, form).len() as i32).into(),
        ("Parent", Some(element)) => {
            address(bus, Some(element.window()).filter(|&window| window != element)).into()
        }
        ("CharacterCount", Some(Element::Field)) => (form.text.chars().count() as i32).into(),
        _ => return None,
    })
}

async fn refuse(bus: &Connection, call: &Header<'_>) -> zbus::Result<()> {
    bus.reply_error(call, "org.freedesktop.DBus.Error.UnknownMethod", &"").await
}
