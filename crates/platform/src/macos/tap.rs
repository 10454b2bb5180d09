//! The user's input, through an event tap.

use std::time::Duration;

use core_foundation::runloop::{CFRunLoop, kCFRunLoopDefaultMode};
use core_graphics::event::CGEventType::{
    KeyDown, LeftMouseDown, LeftMouseUp, RightMouseDown, RightMouseUp, ScrollWheel,
};
use core_graphics::event::{
    CGEvent, CGEventTap, CGEventTapLocation, CGEventTapOptions, CGEventTapPlacement, CGEventType,
    CallbackResult, EventField,
};
use deskhand_step::Direction;

use super::keys::{self, MODIFIERS};
use super::screen::pixel_at;
use crate::tap::Wire;
use crate::{Button, Error, UserInput};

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
                keys::key_for(field(EventField::KEYBOARD_EVENT_KEYCODE) as u16),
                keys::character_of(event),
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
    // A tap that only listens would need a third permission.
    let (place, order) = (CGEventTapLocation::Session, CGEventTapPlacement::HeadInsertEventTap);
    // SAFETY: the tap is called only from this thread's run loop, and is dropped before the wire.
    let tap = unsafe {
        CGEventTap::new_unchecked(place, order, CGEventTapOptions::Default, kinds, on_event)
    };
    let Ok((source, tap)) =
        tap.and_then(|tap| Ok((tap.mach_port().create_runloop_source(0)?, tap)))
    else {
        let why = "macOS does not let Deskhand hear the keyboard; `deskhand doctor` checks the permissions";
        let _ = wire.started.send(Err(Error::Unavailable(why.into())));
        return;
    };
    // SAFETY: the mode is a constant of the framework.
    let mode = unsafe { kCFRunLoopDefaultMode };
    CFRunLoop::get_current().add_source(&source, mode);
    let _ = wire.started.send(Ok(()));
    while wire.is_wanted() {
        // The system switches off a tap that has once answered late.
        tap.enable();
        CFRunLoop::run_in_mode(mode, Duration::from_millis(100), false);
    }
}
