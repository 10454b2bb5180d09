//! Asks the gate to permit what a step will really do, and checks afterwards that the step still does that.

use deskhand_toolbox::effect::{Operate, Place, Trigger};
use deskhand_toolbox::{Code, Permit, is_own_window};

use crate::attempt::Attempt;
use crate::error::{Result, fail};
use crate::observer::Observer;
use crate::trigger;
use crate::view::{Found, View};

/// Gets the permits for one step.
pub(crate) struct Gate<'r, 'a> {
    pub app: &'r mut Observer<'a>,
    pub attempt: &'r mut Attempt,
}

impl Gate<'_, '_> {
    /// Asks the gate for the current step, with every detail of the effect given explicitly.
    pub(crate) async fn ask_gate(
        &self,
        app: Vec<String>,
        trigger: Option<Trigger>,
        place: Place,
        hosts_deskhand: bool,
    ) -> Result<Permit<Operate>> {
        self.app.note_activity();
        let (intent, steps) = (self.attempt.options.intent.clone(), self.attempt.steps.clone());
        Ok(self
            .app
            .call
            .permit(Operate {
                app,
                intent,
                steps,
                index: self.attempt.index,
                trigger,
                place,
                hosts_deskhand,
            })
            .await?)
    }

    /// Asks the gate for the current step, which sends no input to a window. `names` are the app's names.
    pub(crate) async fn permit_in(&self, names: Vec<String>) -> Result<Permit<Operate>> {
        self.ask_gate(names, None, Place::Window, false).await
    }

    /// Asks the gate for the current step, in the current app.
    pub(crate) async fn permit(&mut self, trigger: Option<Trigger>) -> Result<Permit<Operate>> {
        let (app, view) = (&self.app.permitted()?.app, self.app.view()?);
        if view.panes.iter().any(|pane| is_own_window(&pane.window.title)) {
            return fail(
                Code::PolicyDenied,
                "This app shows Deskhand's own window or watch page, where the user approves steps. Use another browser, or `open` with `web URL`.",
            );
        }
        let permit = self
            .ask_gate(
                app.names.clone(),
                trigger,
                self.app.place()?,
                deskhand_process::is_ancestor(app.pid),
            )
            .await?;
        self.app.prepare().await?;
        self.attempt.capture_start(self.app);
        Ok(permit)
    }

    /// Asks the gate for the current step, which presses `found`.
    pub(crate) async fn permit_for(&mut self, found: &Found) -> Result<Permit<Operate>> {
        self.permit(Some(trigger::of(self.app.view()?, found))).await
    }

    /// Asks the gate for input that has no element as its target. `hit` says what the input would trigger in a view.
    pub(crate) async fn permit_hitting(
        &mut self,
        hit: impl Fn(&View) -> Option<Trigger>,
    ) -> Result<Permit<Operate>> {
        let (approved, waited) = (hit(self.app.view()?), self.app.call.toolbox().user().waited());
        let permit = self.permit(approved.clone()).await?;
        match hit(self.app.view()?) {
            Some(now)
                if Some(&now) != approved.as_ref()
                    && waited != self.app.call.toolbox().user().waited() =>
            {
                fail(
                    Code::StaleRef,
                    format!(
                        "During the question, this step came to hit {:?}. Look again.",
                        now.name
                    ),
                )
            }
            now if now != approved => self.permit(now).await,
            _ => Ok(permit),
        }
    }
}
