//! The user's input, through an event tap.

use std::time::Duration;

use core_foundation::runloop::{CFRunLoop, kCFRunLoopDefaultMode};
use core_graphics::event::CGEventType::{
    KeyDown, LeftMouseDown, LeftMouseUp, RightMouseDown, RightMouseUp, ScrollWheel,
};
use core_graphics::event::{
    CGEvent, CGEventRef, CGEventTap, CGEventTapLocation, CGEventTapOptions, CGEventTapPlacement,
    CGEventType, CallbackResult, EventField,
};
use deskhand_step::Direction;

use super::keys::{self, MODIFIERS};
use super::screen::pixel_at;
use crate::tap::Wire;
use crate::{Button, Error, UserInput};

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    fn CGEventKeyboardGetUnicodeString(
        event: *const std::ffi::c_void,
        capacity: usize,
        length: &mut usize,
        text: *mut u16,
    );
}

fn character_of(event: &CGEvent) -> Option<char> {
    let (mut units, mut length) = ([0; 2], 0);
    // SAFETY: the capacity is the buffer's, and a reference to a `CGEventRef` is the event's own pointer.
    unsafe {
        CGEventKeyboardGetUnicodeString(
            std::ptr::from_ref::<CGEventRef>(event).cast(),
            2,
            &mut length,
            units.as_mut_ptr(),
        )
    };
    // Arrows and function keys have characters in the private range.
    char::decode_utf16(units.into_iter().take(length))
        .next()?
        .ok()
        .filter(|c| !('\u{f700}'..='\u{f8ff}').contains(c))
}

fn hear(wire: &Wire, kind: CGEventType, event: &CGEvent) {
    let held: Vec<_> = MODIFIERS
        .iter()
        .filter(|&&(.., flag)| event.get_flags().contains(flag))
        .map(|&(modifier, ..)| modifier)
        .collect();
    let (point, field) =
        (|| pixel_at(event.location()), |field| event.get_integer_value_field(field));
    match kind {
        KeyDown => {
            _ = wire.report_key(
                held,
                keys::all()
                    .find(|&(_, code)| i64::from(code) == field(EventField::KEYBOARD_EVENT_KEYCODE))
                    .map(|(key, _)| key),
                character_of(event),
            )
        }
        LeftMouseDown => wire.report(UserInput::Press(Button::Left, point(), !held.is_empty())),
        RightMouseDown => wire.report(UserInput::Press(Button::Right, point(), !held.is_empty())),
        LeftMouseUp => wire.report(UserInput::Release(Button::Left, point())),
        RightMouseUp => wire.report(UserInput::Release(Button::Right, point())),
        ScrollWheel
            if let lines @ (..=-1 | 1..) = field(EventField::SCROLL_WHEEL_EVENT_DELTA_AXIS_1) =>
        {
            wire.report(UserInput::Wheel(
                if lines > 0 { Direction::Up } else { Direction::Down },
                point(),
            ));
        }
        _ => {}
    }
}

/// It withholds nothing, since a key that one tap drops reaches no other Deskhand.
pub(super) fn tap(wire: Wire) {
    let kinds = if wire.wants_all {
        vec![KeyDown, LeftMouseDown, LeftMouseUp, RightMouseDown, RightMouseUp, ScrollWheel]
    } else {
        vec![KeyDown]
    };
    let on_event = |_, kind, event: &CGEvent| {
        hear(&wire, kind, event);
        CallbackResult::Keep
    };
    let listen = || {
        let _ = wire.started.send(Ok(()));
        while wire.is_wanted() {
            // SAFETY: the mode is a constant of the framework.
            CFRunLoop::run_in_mode(
                unsafe { kCFRunLoopDefaultMode },
                Duration::from_millis(100),
                false,
            );
        }
    };
    // A tap that only listens would need a third permission.
    if CGEventTap::with_enabled(
        CGEventTapLocation::Session,
        CGEventTapPlacement::HeadInsertEventTap,
        CGEventTapOptions::Default,
        kinds,
        on_event,
        listen,
    )
    .is_err()
    {
        let _ = wire.started.send(Err(Error::Unavailable("macOS does not let Deskhand hear the keyboard; `deskhand doctor` checks the permissions".into())));
    }
}
