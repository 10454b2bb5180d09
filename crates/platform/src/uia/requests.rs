//! Which pattern carries out a request, and how far that can stand in for real input.
//!
//! No test has compared a pattern with real input on Windows, so none is proved. Clicks and text are real input, and
//! a pattern takes their place only where real input is forbidden. The step is then reported as unverified.
//!
//! These requests are sent although there is real input. None enters a value, and the step reads each one's effect back.
//!
//! | Request | Pattern | What that rests on |
//! |---|---|---|
//! | `Focus` | `SetFocus`; `Select` for a sheet's cell | It is documented to give the keyboard focus. No key is sent unless the element then has it, and a click is tried next |
//! | `Reveal` | `ScrollIntoView` | It is documented only to scroll. The element's new place is read before the click |
//! | `ScrollForward`, `ScrollToStart` | `Scroll` | A large step is documented to equal Page Down. An export fails if two readings share no row |
//! | `Expand` on a tree's row | `ExpandCollapse` | It is documented only to show or hide the children. If the state stays, the arrow is clicked |
//! | `SelectText` | `Text` | No pointer can be aimed at a character. The selection is compared with the wanted text |
//! | `SetNumber` on a slider | `RangeValue` | No pointer hits an exact value. Arrow keys then move one step away and back, so the app's handlers run |

use deskhand_step::Role;

use super::element::{Action, Element};
use super::nodes::Source;
use crate::{Error, Fidelity, Request, Result};

pub(super) fn fidelity(source: &Source, request: Request<'_>) -> Fidelity {
    match request {
        // Others have measured this on Windows.
        Request::Press
            if source.element.framework == "WPF"
                && press(&source.element) == Some(Action::Toggle) =>
        {
            Fidelity::Differs("WPF would switch it without running the app's handler for a click")
        }
        // Others have met this on Windows. The box even shows the new name.
        Request::SetText(_) if source.place.is_in_file_name => {
            Fidelity::Differs("the dialog would save under the name that it had before")
        }
        _ => Fidelity::Unproved,
    }
}

fn press(element: &Element) -> Option<Action> {
    // `Invoke` on such a button does not return while a dialog that it opened shows, and blocks the app's other calls.
    let is_win32_button = element.window.as_ref().is_some_and(|own| own.base_class == "button");
    (is_win32_button.then_some(Action::PostClick))
        .or(element.can_invoke.then_some(Action::Invoke))
        .or(element.toggle.map(|_| Action::Toggle))
        .or(element.is_selected.map(|_| Action::Select))
        .or(turn(element))
}

fn turn(element: &Element) -> Option<Action> {
    element.is_expanded.map(|is_open| if is_open { Action::Collapse } else { Action::Expand })
}

/// The method that carries out `request`. `SelectText` needs several calls, and is not among them.
pub(super) fn action(element: &Element, role: Role, request: Request<'_>) -> Result<Action> {
    let set_value = |text: String| element.can_set_value.then_some(Action::SetValue(text));
    let action = match request {
        Request::Press => press(element),
        Request::Select => element.is_selected.map(|_| Action::Select).or_else(|| {
            matches!(role, Role::Option | Role::MenuItem | Role::Tab).then(|| press(element))?
        }),
        Request::Focus => Some(Action::SetFocus),
        Request::SetText(text) => set_value(text.into()),
        Request::SetNumber(number) if element.number.is_some() => Some(Action::SetNumber(number)),
        Request::SetNumber(number) => set_value(number.to_string()),
        Request::Expand => turn(element),
        Request::Reveal => Some(Action::ScrollIntoView),
        Request::ScrollToStart => element.scrolled.map(|_| Action::ScrollToTop),
        Request::ScrollForward => element.scrolled.map(|_| Action::ScrollPageDown),
        Request::SelectText(..)
        | Request::SelectThrough(_)
        | Request::InsertText(_)
        | Request::Leave
        | Request::SetFiles(_) => None,
    };
    action.ok_or(Error::Unsupported)
}

/// Carries out `action`, and judges the app's answer.
pub(super) fn send(element: &Element, action: &Action) -> Result<()> {
    let is_at_end = element.scrolled.is_some_and(|percent| percent > 99.9);
    match (action, element.control()?.perform(action)) {
        // Some lists refuse to scroll beyond their end.
        (Action::ScrollPageDown, Err(Error::Unsupported)) if is_at_end => Ok(()),
        // These change nothing that matters, so real input may follow whatever went wrong.
        (Action::SetFocus | Action::ScrollIntoView, Err(Error::Failed(_) | Error::Refused(_))) => {
            Err(Error::Unsupported)
        }
        (_, done) => done,
    }
}
