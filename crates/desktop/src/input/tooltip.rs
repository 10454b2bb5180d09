//! Rests the pointer on something, and reads the tooltip that this brings up.

use deskhand_platform::{Handle, Node, Window};
use deskhand_step::Role;
use deskhand_toolbox::Permit;
use deskhand_toolbox::effect::Operate;
use tokio::time::Instant;

use super::{AimPoint, InputSender};
use crate::error::Result;
use crate::view::{Found, View};

/// A tooltip that shows.
pub(crate) enum Tooltip {
    /// The app has reported its text.
    Reported(String),
    /// Its text was read from pixels.
    Recognised(String),
    Unreadable,
}

impl Tooltip {
    pub(crate) fn text(self) -> Option<String> {
        match self {
            Self::Reported(text) | Self::Recognised(text) => Some(text),
            Self::Unreadable => None,
        }
    }
}

impl InputSender<'_, '_> {
    /// Moves the pointer to `aim`, and waits for a tooltip or for whatever else opens there.
    pub(crate) async fn rest_pointer(
        &mut self,
        permit: &Permit<Operate>,
        aim: AimPoint,
    ) -> Result<Option<Tooltip>> {
        self.send_pointer(permit, aim, &[]).await?;
        self.await_input_handled().await?;
        let (before, deadline) =
            (self.app.view()?.clone(), Instant::now() + self.app.timing.tooltip);
        // The tooltip of the pointer's last place may linger, and a menu that opens is all that will come.
        let is_done = |view: &View| {
            tooltip_of(view).is_some_and(|now| Some(now) != tooltip_of(&before))
                || view.has_open_list()
                || view.extent() > before.extent() + 1
        };
        self.app.read_settled().await?;
        while !is_done(self.app.view()?) && Instant::now() < deadline {
            self.app.await_change(deadline).await?;
        }
        if tooltip_of(self.app.view()?).is_some() {
            // A window shows before it is painted.
            self.await_input_handled().await?;
            self.app.read_settled().await?;
        }
        match tooltip_of(self.app.view()?) {
            Some(window) => self.read_tooltip(window).await.map(Some),
            None => Ok(None),
        }
    }

    async fn read_tooltip(&self, window: &Window) -> Result<Tooltip> {
        if let Some(text) = &self.app.view()?.tooltip {
            return Ok(Tooltip::Reported(text.clone()));
        }
        let node = Node::new(
            Handle(format!("tooltip {}", window.id.0).into()),
            Role::StaticText,
            String::new(),
        );
        let drawn = Found {
            node: Node { bounds: Some(window.bounds), ..node },
            window: window.clone(),
            ancestors: Vec::new(),
        };
        let text = self.app.text_at(&drawn).await?.filter(|text| !text.is_empty());
        Ok(text.map_or(Tooltip::Unreadable, Tooltip::Recognised))
    }
}

fn tooltip_of(view: &View) -> Option<&Window> {
    view.popups.iter().find(|popup| popup.tooltip)
}
