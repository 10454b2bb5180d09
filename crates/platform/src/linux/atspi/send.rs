//! Sends the calls that run an app's own code. See [`super::action_connection`] for how, and why.

use std::time::Duration;

use zbus::zvariant::{Fd, StructureBuilder, Value};

use super::object::Object;
use super::protocol::{PROPERTIES, VALUE};
use crate::{Error, Result};

/// A request that opens a modal dialog may be answered only when the dialog closes. After this long
/// the app has read the request, and the caller checks the effect.
const REPLY_WAIT: Duration = Duration::from_millis(500);

/// Calls `method` on `object`. A reply of `false` means that the object does not support it.
pub(super) async fn send(
    object: &Object<'_>,
    interface: &str,
    method: &str,
    arguments: Vec<Value<'_>>,
) -> Result<()> {
    let app = object.app;
    let (connection, attached_fds) = app.connection_for_request().await?;
    let attached_fds = attached_fds.iter().map(|file| Value::from(Fd::from(file)));
    let arguments = arguments
        .into_iter()
        .chain(attached_fds)
        .fold(StructureBuilder::new(), StructureBuilder::append_field);
    let (name, path, interface) = (Some(app.name.as_str()), object.path.as_str(), Some(interface));
    let reply = async {
        let reply = match arguments.build() {
            Ok(arguments) => {
                connection.call_method(name, path, interface, method, &arguments).await
            }
            Err(_) => connection.call_method(name, path, interface, method, &()).await,
        };
        reply.map_err(Error::from)
    };
    let reply = tokio::time::timeout(REPLY_WAIT, reply).await;
    app.note_answer();
    match reply {
        Ok(Ok(reply)) if reply.body().deserialize() == Ok(false) => Err(Error::Unsupported),
        // An app that quits on a click takes the connection with it.
        Err(_) | Ok(Ok(_) | Err(Error::Gone)) => Ok(()),
        Ok(Err(error)) => Err(error),
    }
}

pub(super) async fn set_number(object: &Object<'_>, number: f64) -> Result<()> {
    send(
        object,
        PROPERTIES,
        "Set",
        vec![VALUE.into(), "CurrentValue".into(), Value::new(Value::from(number))],
    )
    .await
}
