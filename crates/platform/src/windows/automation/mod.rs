//! The calls to UI Automation. They yield plain records, and `crate::uia` decides everything about those.
//!
//! The objects live in the process's multithreaded apartment, so any thread that has joined no other may call them.

mod control;
mod record;
#[cfg(test)]
pub(super) mod stand_in;
#[cfg(test)]
mod tests;

use std::sync::Once;

use windows::Win32::Foundation::HWND;
use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance, CoIncrementMTAUsage};
use windows::Win32::UI::Accessibility::{CUIAutomation8, IUIAutomation2};

use self::control::{Connection, translate};
use crate::uia::{Client, Depth, Element};
use crate::{Error, Result, WindowId};

/// How long UI Automation waits for an app to connect, and for one answer. They free a thread that has been left behind.
const TIMEOUTS_MS: (u32, u32) = (2000, 10_000);

/// The system's UI Automation.
pub(super) struct Automation;

/// Makes a new client. One that has seen Chromium without its page has been measured to go on showing it so.
fn connect() -> windows::core::Result<IUIAutomation2> {
    static APARTMENT: Once = Once::new();
    static FIRST_CALL: Once = Once::new();
    // SAFETY: these are COM calls with plain arguments, on a live object.
    unsafe {
        // Threads come and go, and the apartment must outlast them.
        APARTMENT.call_once(|| _ = CoIncrementMTAUsage());
        // Only this class has timeouts.
        let client: IUIAutomation2 = CoCreateInstance(&CUIAutomation8, None, CLSCTX_INPROC_SERVER)?;
        client.SetConnectionTimeout(TIMEOUTS_MS.0)?;
        client.SetTransactionTimeout(TIMEOUTS_MS.1)?;
        // Otherwise most patterns would first take the keyboard from the user.
        client.SetAutoSetFocus(false)?;
        // The library starts up in its first call, and fails any other that is made meanwhile.
        FIRST_CALL.call_once(|| _ = client.GetRootElement());
        Ok(client)
    }
}

impl Client for Automation {
    fn window(&self, window: WindowId, depth: Depth) -> Result<Element> {
        let missing = |error| Error::Unavailable(format!("UI Automation did not start: {error}"));
        let client = connect().map_err(missing)?;
        let connection = Connection::new(&client).map_err(missing)?;
        // SAFETY: a stale handle only makes the call fail, and the request is a live object.
        let root = unsafe {
            client.ElementFromHandleBuildCache(HWND(window.0 as _), connection.request(depth))
        };
        Ok(connection.record(&root.map_err(translate)?, depth))
    }
}
