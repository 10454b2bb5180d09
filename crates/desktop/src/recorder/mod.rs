//! Turns what the user does into steps.
//!
//! Input is reported after the app has got it, when the menu that was clicked may be gone. So the recorder
//! reads the app all the time, keeps those `snapshots`, and explains each event by the snapshot from just
//! before it. `pointer` and `keys` then merge several events into one step, and `outcomes` corrects the steps
//! by what the app showed afterwards.

mod branches;
mod keys;
mod outcomes;
mod pickers;
mod pointer;
mod snapshots;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use deskhand_platform::{
    Handle, InputEvent, Point, Purpose, UserInput, Window, WindowId, WindowKind,
};
use deskhand_step::{Action, Chord, Key, Modifier, NamedKey, Query, Role};
use deskhand_toolbox::{Call, Event, is_own_window, tr};
use snapshots::SnapshotHistory;

use crate::RecordedStep;
use crate::apps::{self, App};
use crate::banner::{self, Edge};
use crate::error::Result;
use crate::messages::Confirmation;
use crate::naming::dialog_of;
use crate::session::Session;
use crate::view::Found;
use crate::view::{View, descendants};

/// An event is explained once the app has been read this long after it, so its effect is known too.
const EFFECT_DELAY: Duration = Duration::from_millis(150);
/// The pause between two snapshots.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(30);

/// What to record, and how.
#[derive(Clone, Copy, Default)]
pub struct Recording<'a> {
    /// A page to open in Deskhand's own browser. Only what is done there is then recorded.
    pub page: Option<&'a str>,
    /// Whether each step gets a small picture.
    pub has_previews: bool,
    /// Whether a banner on the screen says that recording is on, and how to stop it.
    pub has_banner: bool,
    /// Called once the user may begin.
    pub on_ready: Option<&'a (dyn Fn() + Sync)>,
    /// Gets the steps so far whenever they have changed.
    pub on_change: Option<&'a OnChange<'a>>,
}

type OnChange<'a> = dyn Fn(&[&RecordedStep]) + Sync + 'a;

impl Recording<'_> {
    /// The id in the events of recorded steps.
    pub const ID: &'static str = "record";
}

struct Recorder<'a> {
    session: &'a mut Session,
    call: &'a Call<'a>,
    snapshots: SnapshotHistory,
    entries: Vec<Entry>,
    /// The processes that had a window before the recording, or have had a step since.
    known: Vec<u32>,
    /// The process of the last step.
    app: Option<(u32, String)>,
    /// The dialog that the last step was done in.
    dialog: Option<(WindowId, Query)>,
    terminals: Vec<deskhand_platform::InstalledApp>,
    press: Option<InputEvent>,
    typing: Option<keys::Typing>,
    picker: Option<pickers::Picker>,
    /// When the focus may last have moved.
    moved_at: Instant,
    /// The time of the event that is being explained, or for a release that of its press.
    event_at: Instant,
    warnings: Vec<String>,
    /// The event that is being explained.
    source: Option<outcomes::SourceEvent>,
    /// The best sign so far that the last step has saved a form.
    confirmation: Option<Confirmation>,
}

/// A recorded step, with the details that are needed to merge a later event into it.
struct Entry {
    recorded: RecordedStep,
    element: Option<(Handle, Role)>,
    click: Option<(Instant, Point)>,
    /// The event behind the step. It is dropped once the step's outcome is settled.
    source: Option<outcomes::SourceEvent>,
}

/// Records on the session's desktop. `opening` is the step that has opened its current app for the recording.
pub(crate) async fn record(
    session: &mut Session,
    call: &Call<'_>,
    recording: Recording<'_>,
    opening: Option<Action>,
    stop: impl Future<Output = ()>,
) -> Result<Vec<RecordedStep>> {
    let stop_key = session.desktop.settings.stop_key.clone();
    let mut events = session.desktop.platform.listener.listen(&stop_key)?;
    let system = session.desktops.system().ok().filter(|_| recording.has_banner);
    let mut recorder = Recorder::new(session, call)?;
    recorder.snapshots.keeps_scenes = recording.has_previews;
    recorder.watch().await?;
    let sign = vec![tr!("● Deskhand is recording. Press {stop_key} to stop.", stop_key)];
    let _banner = match &system {
        Some(system) => banner::show(&system.platform, sign, Edge::Top).await,
        None => None,
    };
    let advice =
        if opening.is_some() { "" } else { " Start its app now, and the script will too." };
    call.toolbox()
        .events()
        .notice(format!("Recording. Do the task, then press {stop_key}.{advice}"));
    recording.on_ready.into_iter().for_each(|on_ready| on_ready());
    if let Some(action) = opening {
        recorder.app = recorder.session.current.as_ref().map(|app| (app.pid, app.names[0].clone()));
        recorder.push(action, None);
    }
    let (mut stop, mut stopped_at) = (std::pin::pin!(stop), None);
    let (mut queue, mut reported) = (VecDeque::new(), Vec::new());
    loop {
        let round = Instant::now();
        recorder.watch().await?;
        queue.extend(std::iter::from_fn(|| events.try_recv().ok()));
        while let Some(event) =
            queue.pop_front_if(|next: &mut InputEvent| next.at + EFFECT_DELAY < round)
        {
            if matches!(&event.input, UserInput::Chord(chord) if chord.is_same_as(&stop_key)) {
                return Ok(recorder.finish(event.at).await);
            }
            recorder.explain(event).await;
        }
        let steps = recorder.entries.iter().map(|entry| &entry.recorded);
        if let Some(on_change) = recording.on_change
            && steps.clone().map(|recorded| &recorded.step).ne(&reported)
        {
            reported = steps.clone().map(|recorded| recorded.step.clone()).collect();
            on_change(&steps.collect::<Vec<_>>());
        }
        // The browser ends with its last tab, and nothing more can happen there.
        if events.is_closed() {
            stopped_at.get_or_insert(round);
        }
        if let Some(at) = stopped_at.filter(|&at| at + EFFECT_DELAY < round) {
            recorder.forget_interruption();
            return Ok(recorder.finish(at).await);
        }
        recorder.watch_for_confirmation(recorder.oldest_needed(queue.front()));
        recorder.snapshots.forget_before(recorder.oldest_needed(queue.front()));
        tokio::select! {
            () = tokio::time::sleep(SNAPSHOT_INTERVAL) => {}
            () = &mut stop, if stopped_at.is_none() => stopped_at = Some(Instant::now()),
        }
    }
}

impl<'a> Recorder<'a> {
    fn new(session: &'a mut Session, call: &'a Call<'a>) -> Result<Self> {
        let mut terminals = session.desktop.platform.apps.installed();
        terminals.retain(|app| app.purposes.contains(&Purpose::Terminal));
        Ok(Self {
            known: session
                .desktop
                .platform
                .windows
                .list()?
                .iter()
                .map(|window| window.pid)
                .collect(),
            session,
            call,
            snapshots: SnapshotHistory::default(),
            entries: Vec::new(),
            app: None,
            dialog: None,
            terminals,
            press: None,
            typing: None,
            picker: None,
            moved_at: Instant::now(),
            event_at: Instant::now(),
            warnings: Vec::new(),
            source: None,
            confirmation: None,
        })
    }

    /// Whether input to `window` is recorded. Terminals are not: they take unseen passwords, and one runs the recorder.
    fn is_recorded(&self, window: &Window) -> bool {
        !matches!(window.kind, WindowKind::Auxiliary | WindowKind::Tray)
            && !is_own_window(&window.title)
            && self.call.rules().check_app(&window.app).is_ok()
            && !self.terminals.iter().any(|terminal| apps::belongs_to(window, terminal))
    }

    /// Reads the apps that the next event may go to.
    async fn watch(&mut self) -> Result<()> {
        let platform = &self.session.desktop.platform;
        let windows = platform.windows.list()?;
        let pointed = platform.windows.at(platform.input.pointer()?, &windows).ok().flatten();
        let active = windows.iter().find(|window| window.active);
        let watched = active
            .into_iter()
            .chain(pointed)
            .filter(|window| apps::is_listed(window) && self.is_recorded(window));
        let mut watched: Vec<_> = watched.map(App::of).collect();
        watched.dedup_by_key(|app| app.pid);
        for app in watched {
            // An app that is busy or closing is read again in a moment.
            if let Err(error) = self.snapshots.take(self.session, app, self.call).await {
                tracing::debug!(?error, "unread");
            }
        }
        Ok(())
    }

    fn has_closed(&self, window: &Window) -> bool {
        let lacks_it = |open: Vec<Window>| open.iter().all(|other| other.id != window.id);
        self.session.desktop.platform.windows.list().is_ok_and(lacks_it)
    }

    fn oldest_needed(&self, queued: Option<&InputEvent>) -> Instant {
        let waiting = [queued.map(|next| next.at), self.press.as_ref().map(|press| press.at)];
        waiting.into_iter().flatten().min().unwrap_or_else(Instant::now)
    }

    async fn explain(&mut self, mut event: InputEvent) {
        // A menu or a dialog closes faster than the system can be asked what the pointer was over.
        if let UserInput::Press(_, point, _) | UserInput::Release(_, point) = event.input
            && let Some(seen) = self.snapshots.window_at(point, self.moved_at, event.at)
            && self.has_closed(seen)
        {
            event.window = Some(seen.clone());
        }
        self.event_at = self.press.as_ref().map_or(event.at, |press| press.at);
        if self.follow_picker(&event).await {
            self.moved_at = event.at;
            return;
        }
        if !matches!(event.input, UserInput::Release(..)) {
            self.settle_outcomes(event.at, Some(&event)).await;
        }
        if let UserInput::Release(_, point) = event.input {
            if let Some(press) = self.press.take() {
                self.explain_gesture(&press, &event, point).await;
            }
            self.moved_at = event.at;
            return;
        }
        let window = event.window.clone().filter(|window| self.is_recorded(window));
        match (&event.input, window) {
            // The step that follows goes to its app by name.
            (UserInput::Chord(chord), _) if switches_app(chord) => {
                _ = self.end_typing(event.at).await
            }
            (UserInput::Character(_) | UserInput::Chord(_), Some(window)) => {
                self.explain_key(&event, &window).await;
            }
            (&UserInput::Wheel(direction, point), Some(window)) => {
                self.end_typing(event.at).await;
                self.explain_wheel(event.at, &window, direction, point);
            }
            (_, window) => {
                self.end_typing(event.at).await;
                self.press = window.map(|_| event);
            }
        }
    }

    /// Adds the steps that lead to `view`: opening or focusing its app, and awaiting its dialog.
    fn push_navigation(&mut self, window: &Window, view: Option<&View>) {
        if self.app.as_ref().is_none_or(|(pid, _)| *pid != window.pid) {
            let own = view.and_then(View::front).map_or(window, |pane| &pane.window);
            let name = own.app[0].clone();
            let is_new = !self.known.contains(&window.pid);
            let can_open =
                !apps::meant_by(&name, &self.session.desktop.platform.apps.installed()).is_empty();
            self.known.push(window.pid);
            (self.app, self.dialog) = (Some((window.pid, name.clone())), None);
            self.push(
                if is_new && can_open { Action::Open(name) } else { Action::Focus(name) },
                None,
            );
        }
        if let Some(view) = view {
            self.follow_dialogs(view);
        }
    }

    fn follow_dialogs(&mut self, view: &View) {
        let now = dialog_of(view).map(|(window, query)| (window.id, query));
        match (std::mem::replace(&mut self.dialog, now.clone()), now) {
            (old, Some((id, query))) if old.as_ref().is_none_or(|(old, _)| *old != id) => {
                self.push(Action::Expect(query, None), None);
            }
            (Some((_, query)), None) if view.has_window() => {
                self.push(Action::ExpectGone(query, None), None)
            }
            _ => {}
        }
    }

    fn push(&mut self, action: Action, found: Option<&Found>) {
        self.push_recorded(self.recorded_step(action, found), found);
    }

    fn recorded_step(&self, action: Action, found: Option<&Found>) -> RecordedStep {
        RecordedStep {
            subject: found.map(|found| found.node.name.clone()).unwrap_or_default(),
            preview: found.and_then(|found| self.snapshots.preview(found, self.event_at)),
            ..RecordedStep::new(action, self.app.as_ref().map(|(_, name)| name.clone()))
        }
    }

    fn push_recorded(&mut self, recorded: RecordedStep, found: Option<&Found>) {
        let (number, step) = (self.entries.len() + 1, recorded.step.clone());
        self.call.toolbox().events().emit(Event::Step { id: Recording::ID.into(), number, step });
        let element = found.map(|found| (found.node.handle.clone(), found.node.role));
        self.entries.push(Entry { recorded, element, click: None, source: self.source.clone() });
    }

    /// Removes the last steps, for as long as they pass `test`.
    fn retract(&mut self, test: impl Fn(&Entry) -> bool) {
        while self.entries.pop_if(|last| test(last)).is_some() {}
    }

    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|said| said == warning) {
            self.call.toolbox().events().notice(warning);
            self.warnings.push(warning.into());
        }
    }

    /// Drops a final Ctrl+C in an editor's own terminal and the steps that led there, which are no part of the task.
    fn forget_interruption(&mut self) {
        let is_ctrl_c = |entry: &Entry| matches!(&entry.recorded.step.action, Action::Key(_, keys) if keys.iter().any(|chord| chord.key == Key::Char('c')));
        let arrival = self
            .entries
            .iter()
            .rposition(|entry| matches!(entry.recorded.step.action, Action::Focus(_)));
        if let Some(arrival) = arrival.filter(|_| self.entries.last().is_some_and(is_ctrl_c)) {
            self.entries.truncate(arrival.max(1));
            self.dialog = None;
        }
    }

    async fn finish(mut self, at: Instant) -> Vec<RecordedStep> {
        self.event_at = at;
        self.end_picker(at).await;
        self.settle_outcomes(at, None).await;
        self.end_typing(at).await;
        self.update_values(at);
        if let Some(last) =
            self.app.as_ref().and_then(|&(pid, _)| self.snapshots.of(pid).last()).cloned()
        {
            self.follow_dialogs(&last.view);
        }
        self.entries.into_iter().map(|entry| entry.recorded).collect()
    }
}

/// Whether `chord` is the system's shortcut for going to another app.
fn switches_app(chord: &Chord) -> bool {
    let holds = |modifier| chord.modifiers.contains(&modifier);
    chord.key == Key::Named(NamedKey::Tab) && (holds(Modifier::Alt) || holds(Modifier::Super))
}

impl Entry {
    /// Whether the step acted on `found`, or on a part of it.
    fn is_on(&self, found: &Found) -> bool {
        self.element
            .as_ref()
            .is_some_and(|(handle, _)| descendants(&found.node).any(|node| node.handle == *handle))
    }

    fn is_click_on(&self, role: Role) -> bool {
        self.click.is_some() && self.element.as_ref().is_some_and(|&(_, own)| own == role)
    }
}
