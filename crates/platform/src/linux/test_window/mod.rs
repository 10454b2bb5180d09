//! The test window of [`crate::test_window`]. A static program can load no toolkit, so this draws the window and
//! describes it by itself. AccessKit would describe it only once the user has switched accessibility on for every app.

mod form;
mod surface;
mod tree;

use std::time::Duration;

use form::Form;
use futures_util::StreamExt;
use surface::Surface;
use zbus::MessageStream;
use zbus::message::Type;

use super::atspi;
use crate::Result;

const POLL: Duration = Duration::from_millis(5);

/// Shows the test window until it is closed.
pub async fn show_test_window() -> Result<()> {
    let bus = atspi::connect_to_bus().await?;
    let mut messages = MessageStream::from(&bus);
    tree::register(&bus).await?;
    let (surface, mut form) = (Surface::open()?, Form::new());
    loop {
        let message = tokio::time::timeout(POLL, messages.next()).await;
        if surface.handle_events(&mut form)? {
            tree::announce(&bus, &form).await?;
        }
        match message {
            Ok(Some(Ok(call))) if call.message_type() == Type::MethodCall => {
                tree::answer(&bus, &call, &form, &surface).await?;
            }
            Ok(None | Some(Err(_))) => return Ok(()),
            _ => {}
        }
    }
}
