//! Sends input to an element or a point, by a back end's request or by the real pointer and keyboard.
//!
//! This part knows no target and no verb. It is given an element and a permit, makes the element
//! reachable, and checks just before each press that the input will reach nothing else.

mod aim;
mod branches;
mod focus;
mod popups;
mod route;
mod send;
mod text;
mod tooltip;
mod turn;
mod wheel;

pub(crate) use aim::{AimPoint, HitTarget};
pub(crate) use route::Alternative;
pub(crate) use tooltip::Tooltip;
pub(crate) use turn::InputTurn;

use crate::attempt::Attempt;
use crate::gate::Gate;
use crate::observer::Observer;
use crate::verify::Verifier;

/// Sends the input of one step.
pub(crate) struct InputSender<'r, 'a> {
    pub app: &'r mut Observer<'a>,
    pub attempt: &'r mut Attempt,
    pub turn: &'r mut InputTurn,
}

impl<'a> InputSender<'_, 'a> {
    fn gate(&mut self) -> Gate<'_, 'a> {
        Gate { app: self.app, attempt: self.attempt }
    }

    fn verifier(&mut self) -> Verifier<'_, 'a> {
        Verifier { app: self.app, attempt: self.attempt }
    }
}
