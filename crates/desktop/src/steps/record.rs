//! Converts a step that ran into steps that can be replayed.

use deskhand_platform::{States, WindowKind};
use deskhand_step::{Action, ActionKind, Click, NamedKey, Role, Step, Target, normalise};
use deskhand_toolbox::{Delivery, ToolError, without_text};

use super::StepRunner;
use super::expect::is_present;
use crate::attempt::{ResolvedTarget, StepNote};
use crate::error::Result;
use crate::messages::confirmation;
use crate::naming::{dialog_of, selector_for};
use crate::recorded_step::{RecordedStep, StepObserver, StepRelevance};
use crate::view::View;

impl StepRunner<'_, '_> {
    /// Runs the step, and reports it to `observer` if it completed or may have had an effect.
    pub(crate) async fn run_recorded(
        &mut self,
        observer: &StepObserver,
    ) -> Result<StepNote, ToolError> {
        self.attempt.targets = Some(Vec::new());
        self.app.want_start_view();
        let ran = self.run(None).await;
        let (caller, before) = (self.app.call.caller(), self.app.take_start_view());
        if ran.is_ok() {
            let steps = self.recorded_steps(&before.unwrap_or_default());
            if !self.still_matches_another(&steps[0].step).await {
                steps.into_iter().for_each(|step| observer(caller, step));
            }
        } else if self.attempt.delivery != Delivery::NotDelivered {
            let failed = RecordedStep::new(without_text(self.attempt.step().clone()).action, None);
            observer(caller, RecordedStep { relevance: StepRelevance::Failed, ..failed });
        }
        ran
    }

    /// Whether `recorded` is an `expect_gone` whose name another element still has, as when a ref's Save
    /// button has gone with its dialog and the toolbar's stays. No replay could pass such a step.
    async fn still_matches_another(&self, recorded: &Step) -> bool {
        let (Action::ExpectGone(query, value), Ok(permitted), Ok(view)) =
            (&recorded.action, self.app.permitted(), self.app.view())
        else {
            return false;
        };
        recorded != self.attempt.step()
            && (self.app.session.resolve_in(permitted, view, query, false).await)
                .is_ok_and(|resolved| is_present(&resolved, value.as_deref()))
    }

    fn recorded_steps(&self, before: &View) -> Vec<RecordedStep> {
        let targets = self.attempt.targets.as_deref().unwrap_or_default();
        // A replay follows the app into its plug-ins by itself.
        let host = self.app.session.host.as_ref();
        let app = self.app.permitted().ok().map(|permitted| match host {
            Some((plug_in, host)) if *plug_in == permitted.app.pid => host.names[0].clone(),
            _ => permitted.app.names[0].clone(),
        });
        let mut recorded = RecordedStep {
            intent: self.attempt.options.intent.clone(),
            ..RecordedStep::new(self.attempt.step().clone(), app)
        };
        recorded.step.action.retarget(|target| {
            match targets.iter().find(|known| known.target == *target) {
                Some(ResolvedTarget { named, .. }) => {
                    recorded.pictures.extend(named.picture.clone());
                    *target = named.target.clone();
                }
                None => self.replace_refs(target),
            }
        });
        let after = self.app.view().ok();
        let found = targets.first().and_then(|first| first.found.as_ref());
        let element = found.map(|found| &found.node);
        let receiver = element.or(before.focused());
        recorded.subject = receiver.map(|node| node.name.clone()).unwrap_or_default();
        recorded.is_secret = recorded.step.action.entered_text().is_some()
            && (self.attempt.is_password
                || receiver.is_some_and(|node| node.states.contains(States::SECURE)));
        // A click toggles, and so depends on the state that a replay finds.
        if let (Action::Click(Click::Single, Target::Element(query), held), Some(found)) =
            (&recorded.step.action, found)
            && held.is_empty()
            && matches!(found.node.role, Role::Checkbox | Role::Switch)
        {
            recorded.step.action = Action::Set(
                query.clone(),
                if found.is(States::CHECKED) { "off" } else { "on" }.into(),
            );
        }
        let Some(after) = after else { return vec![recorded] };
        let is_control = element.is_some_and(|node| {
            node.role != Role::StaticText || node.states.contains(States::INFERRED_ROLE)
        });
        recorded.relevance =
            relevance(&recorded, self.attempt.was_idle && !is_control, before, after);
        let arrival = dialog_of(after).filter(|(dialog, _)| {
            recorded.relevance == StepRelevance::Opened && before.pane(dialog.id).is_none()
        });
        // On a later run the dialog may stay open, to ask whether a file is to be replaced.
        let is_clear = after.panes.iter().all(|pane| pane.window.kind != WindowKind::Dialog);
        let is_answer = recorded.relevance == StepRelevance::Acted
            && matches!(
                recorded.step.action,
                Action::Click(..) | Action::Key(..) | Action::Type(..)
            );
        let departure = dialog_of(before).filter(|_| is_answer && is_clear && after.has_window());
        let check = (arrival.map(|(_, query)| Action::Expect(query, None)))
            .or(departure.map(|(_, query)| Action::ExpectGone(query, None)))
            .map(|action| RecordedStep {
                intent: recorded.intent.clone(),
                relevance: StepRelevance::Prepared,
                ..RecordedStep::new(action, recorded.app.clone())
            });
        let confirmation = confirmation(before, after).filter(|_| recorded.may_save());
        let confirmed = confirmation.and_then(|confirmation| recorded.confirm(confirmation));
        [recorded].into_iter().chain(confirmed).chain(check).collect()
    }

    /// Replaces a ref that matched nothing, as in `expect_gone`, with the role and name that its element had.
    fn replace_refs(&self, target: &mut Target) {
        let Target::Element(query) = target else { return };
        for selector in query.selectors_mut() {
            if let Some(known) =
                selector.reference.and_then(|reference| self.app.session.refs.get(reference))
            {
                *selector = selector_for(known.role, &known.name, known.is_role_inferred);
            }
        }
    }
}

fn relevance(
    recorded: &RecordedStep,
    hit_nothing: bool,
    before: &View,
    after: &View,
) -> StepRelevance {
    let is_cancel = |name: &str| matches!(normalise(name).as_str(), "cancel" | "取消");
    let windows =
        |view: &View| view.panes.iter().filter(|pane| crate::apps::is_listed(&pane.window)).count();
    let depth = |view: &View| view.popups.len() + windows(view);
    // Escape also dismisses the message that a job is done, and that has no Cancel.
    let can_cancel = !before.popups.is_empty() || before.nodes().any(|node| is_cancel(&node.name));
    let is_deeper = depth(after) > depth(before);
    // A Cancel that closes the dialog behind its own as well does more than undo the last opening.
    let is_shallower = depth(after) < depth(before) && windows(after) + 1 >= windows(before);
    match &recorded.step.action {
        Action::Click(..) if hit_nothing => StepRelevance::Missed,
        Action::Click(..) if is_shallower && is_cancel(&recorded.subject) => {
            StepRelevance::BackedOut
        }
        Action::Key(_, keys)
            if is_shallower && can_cancel && *keys == [NamedKey::Escape.into()] =>
        {
            StepRelevance::BackedOut
        }
        Action::Click(..) | Action::Key(..)
            if is_deeper || (!before.popups.is_empty() && dialog_of(after).is_some()) =>
        {
            StepRelevance::Opened
        }
        Action::Type(_, text) if text.contains('\n') => StepRelevance::Acted,
        Action::Export(..) => StepRelevance::Acted,
        Action::Expect(..) | Action::Wait(_) => StepRelevance::Prepared,
        action if action.enters_text() || action.kind() == ActionKind::Browse => {
            StepRelevance::Prepared
        }
        _ => StepRelevance::Acted,
    }
}
