//! One wake of a schedule: finds what is due, runs it, and tells the user of whatever went wrong.

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use deskhand_toolbox::{Event, Workspace, files, tr};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::child::ScriptRun;
use crate::folder::ScheduleFolder;
use crate::inbox::{Arrival, Inbox, Retry, Verdict};
use crate::keychain::Keychain;
use crate::lock::Lock;
use crate::log::{Entry, Log, RowCounts, Status};
use crate::notification::Notification;
use crate::state::{Running, State};
use crate::store::Schedule;
use crate::trigger::Trigger;
use crate::{Result, desktop, failure, local_time};

/// How long a run waits for that of another schedule to end.
const MAX_WAIT: Duration = Duration::from_hours(1);
/// How long it is until the user is told again of an obstacle that has stayed the same.
const REMINDER: SignedDuration = SignedDuration::from_hours(12);
/// The least time between two notifications of one status, for a schedule with an interval.
const QUIET: SignedDuration = SignedDuration::from_mins(55);
/// The most notifications that are kept for a user who is away. The log has all.
const MAX_UNSENT: usize = 5;

/// What a run needs from the program around it.
#[async_trait(?Send)]
pub trait Host {
    /// Shows an event of the running script.
    fn show_event(&self, event: &Event);

    /// Shows an entry that has been added to the log.
    fn show_entry(&self, entry: &Entry);

    /// Completes once this process has been asked to end.
    async fn stop_requested(&self);
}

/// Who has asked for a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunMode {
    /// The user. The script runs whatever the time, and so does each file that is not finished.
    Now,
    /// The scheduler. Only what is due runs.
    IfDue,
}

/// Runs the schedule in `folder`, and returns the status of each thing that it did or could not do.
pub async fn run(folder: &ScheduleFolder, mode: RunMode, host: &dyn Host) -> Result<Vec<Status>> {
    let Some(_lock) = Lock::acquire(&folder.0.join("run.lock"), Duration::ZERO).await? else {
        return match mode {
            RunMode::IfDue => Ok(Vec::new()),
            RunMode::Now => Err(failure(tr!(
                "{name} is running already. Wait for it, or press the stop key.",
                name = folder.name()
            ))),
        };
    };
    let Some(schedule) = folder.load()? else { return Ok(Vec::new()) };
    let ran = async {
        let state = State::load(folder)?;
        let mut runner =
            Runner { folder, schedule: &schedule, state, mode, host, statuses: Vec::new() };
        runner.run().await.map(|()| runner.statuses)
    };
    let ran = ran.await;
    // With the state out of reach, only the log can tell whether the user knows of this already.
    if let Err(error) = &ran
        && Log::of(folder).entries().last().is_none_or(|last| last.text != error.message)
    {
        let entry = Entry::now(Status::Failed, None, error.message.clone());
        if Log::of(folder).append(&entry).is_ok() {
            notification_for(folder, &entry).show().await;
        }
    }
    ran
}

fn notification_for(folder: &ScheduleFolder, entry: &Entry) -> Notification {
    let file = entry.file.as_ref().map(|file| format!(" ({file})")).unwrap_or_default();
    Notification::new(
        format!("Deskhand: {} {}{file}", folder.name(), entry.status.label()),
        &deskhand_toolbox::localize(&entry.text),
    )
}

struct Runner<'a> {
    folder: &'a ScheduleFolder,
    schedule: &'a Schedule,
    state: State,
    mode: RunMode,
    host: &'a dyn Host,
    statuses: Vec<Status>,
}

impl Runner<'_> {
    async fn run(&mut self) -> Result<()> {
        if self.state.script != self.schedule.script {
            self.state = State { script: self.schedule.script.clone(), ..State::default() };
        }
        if let Some(Running { since, file }) = self.state.running.take() {
            let text = tr!(
                "Deskhand was killed during the run that began at {time}.",
                time = local_time(since)
            );
            self.report(Status::Interrupted, file, text).await?;
            // That was an earlier run's end, and not this one's.
            self.statuses.clear();
        }
        self.send_notifications().await?;
        match &self.schedule.trigger {
            Trigger::File { pattern, settle } => self.enter_files(pattern, *settle).await?,
            _ if self.mode == RunMode::Now || self.is_due().await? => {
                _ = self.run_script(None).await?
            }
            _ => {}
        }
        self.state.save(self.folder)
    }

    /// Returns whether a time has come, and reports those that were missed. Each time is dealt with once.
    async fn is_due(&mut self) -> Result<bool> {
        let (Schedule { trigger, added, .. }, now) = (self.schedule, Timestamp::now());
        // A time that lies well ahead was handled while the clock was wrong.
        let since = self.state.handled_until.unwrap_or(*added).max(*added);
        let since =
            if since.duration_since(now) > SignedDuration::from_hours(1) { now } else { since };
        let due = trigger.due(*added, since, now, &TimeZone::system());
        self.state.handled_until = Some(due.latest.unwrap_or(since));
        if let Some(&last) = due.missed.last() {
            let text = tr!(
                "Runs missed: {count}, the last at {time}. The computer was off or asleep, nobody was logged in, or a run was still going. Run it now in the window, or with `deskhand schedule run {name}`.",
                count = due.missed.len(),
                time = local_time(last),
                name = self.folder.quoted_name()
            );
            self.report(Status::Missed, None, text).await?;
        }
        Ok(due.should_run)
    }

    async fn enter_files(&mut self, pattern: &str, settle: SignedDuration) -> Result<()> {
        let root = &self.schedule.workspace;
        let inbox = Inbox::new(
            pattern,
            &Workspace::new(root).map_err(|error| files::failure("find", root, &error))?,
        )?;
        if let Err(error) = inbox.folder().read_dir() {
            let text = tr!(
                "The folder {folder} cannot be read: {error}. Put it back, or remove the schedule.",
                folder = inbox.folder().display(),
                error
            );
            return self.report_obstacle(None, text).await;
        }
        self.state.files.history.renew(self.schedule.added);
        let arrivals = tokio::select! {
            arrivals = self.state.files.arrivals(&inbox, settle) => arrivals,
            () = self.host.stop_requested() => return Ok(()),
        };
        for path in self.state.files.take_stuck(settle) {
            let text = tr!(
                "The file is still open in a program, or cannot be read. It is entered once it is closed."
            );
            self.report(Status::Blocked, Some(self.show(&path)), text).await?;
        }
        for arrival in &arrivals {
            let is_new = self.state.files.mark_reported(&arrival.path);
            match self.state.files.history.verdict(&arrival.content, &arrival.path) {
                Verdict::Known(path, time) if is_new => {
                    let text = tr!(
                        "The same content was taken from {file} at {time}, so it is not entered again.",
                        file = self.show(&path),
                        time = local_time(time)
                    );
                    self.report(Status::Skipped, Some(self.show(&arrival.path)), text).await?;
                }
                Verdict::Known(..) => {}
                Verdict::Enter(Retry::Never) if self.mode == RunMode::IfDue => {}
                Verdict::Enter(Retry::At(time))
                    if self.mode == RunMode::IfDue && time > Timestamp::now() => {}
                Verdict::Enter(_) if self.has_lost_results(arrival) => {
                    self.state.files.history.end(
                        &arrival.content,
                        Status::Blocked,
                        Timestamp::now(),
                    );
                    let text = tr!(
                        "Its results file is gone, so its finished rows would be entered again. Put that back, and run `deskhand schedule run {name}`.",
                        name = self.folder.quoted_name()
                    );
                    self.report(Status::Blocked, Some(self.show(&arrival.path)), text).await?;
                }
                Verdict::Enter(_) => {
                    if !self.run_script(Some(arrival)).await? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// A batch takes a missing results file as the wish to start afresh. Here it may only have been tidied away.
    fn has_lost_results(&self, arrival: &Arrival) -> bool {
        self.state.files.history.has_rows(&arrival.content)
            && !arrival.has_results(&self.schedule.script)
    }

    /// Runs the script once, unless something stands in its way. Returns whether the next file may follow.
    async fn run_script(&mut self, arrival: Option<&Arrival>) -> Result<bool> {
        let (host, file) = (self.host, arrival.map(|arrival| self.show(&arrival.path)));
        let ready = tokio::select! {
            biased;
            () = host.stop_requested() => return Ok(false),
            ready = self.prepare() => ready,
        };
        // While this run waited, the schedule may have been changed or removed, and the file may have grown.
        if self.folder.load()?.as_ref() != Some(self.schedule) {
            return Ok(false);
        }
        if arrival.is_some_and(|arrival| !arrival.is_unchanged()) {
            return Ok(true);
        }
        let (turn, secrets) = match ready {
            Ok(ready) => ready,
            Err(why) => return self.report_obstacle(file, why).await.map(|()| false),
        };
        let since = Timestamp::now();
        (self.state.running, self.state.obstacle) =
            (Some(Running { since, file: file.clone() }), None);
        if let Some(Arrival { content, path, .. }) = arrival {
            self.state.files.history.begin(content, path, since);
        }
        self.state.save(self.folder)?;

        let run = ScriptRun {
            schedule: self.schedule,
            file: arrival.map(|arrival| &*arrival.path),
            secrets: &secrets,
            turn: &turn,
        };
        let mut rows = None::<RowCounts>;
        let on_event = |event: &Event| {
            if let &Event::ScriptRowFinished { status, .. } = event {
                rows.get_or_insert_default().add(status);
            }
            if let (Event::ScriptRow { .. }, Some(arrival)) = (event, arrival)
                && self.state.files.history.note_row(&arrival.content)
            {
                // A failure shows when the run's end is saved.
                let _ = self.state.save(self.folder);
            }
            host.show_event(event);
        };
        let (status, mut text) = run.run(on_event, host.stop_requested()).await;
        self.state.running = None;
        if let Some(Arrival { content, path, .. }) = arrival {
            self.state.files.history.end(content, status, Timestamp::now());
            if let Verdict::Enter(retry) = self.state.files.history.verdict(content, path) {
                text = format!("{text}\n{}", self.describe(&retry));
            }
        }
        self.report_entry(Entry { rows, ..Entry::now(status, file, text) }).await?;
        Ok(matches!(status, Status::Done | Status::Failed))
    }

    /// Waits for the turn at the desktop, and returns it with the secrets. The error is what keeps the script from running.
    async fn prepare(&self) -> Result<(Lock, Vec<(String, String)>), String> {
        let name = self.folder.quoted_name();
        let turn = Lock::acquire(&self.folder.shared_file("turn.lock"), MAX_WAIT)
            .await
            .map_err(|error| error.message)?;
        let turn = turn.ok_or_else(|| {
            tr!(
                "Another schedule has been running for an hour. Wait for it, or press the stop key."
            )
        })?;
        self.schedule
            .check_approval()
            .await
            .map_err(|objection| objection.describe(self.folder))?;
        if self.schedule.needs_screen {
            desktop::check_available().await?;
        }
        let (keychain, mut secrets) = (Keychain::of(self.folder), Vec::new());
        for variable in self.schedule.keychain_variables() {
            let value = keychain.get(variable).await.map_err(|error| error.message)?;
            let missing = || {
                tr!(
                    "The keychain no longer holds {variable}. Approve the schedule again in the window, or with `deskhand schedule add {name}`.",
                    variable,
                    name
                )
            };
            secrets.push((variable.clone(), value.ok_or_else(missing)?));
        }
        Ok((turn, secrets))
    }

    fn describe(&self, retry: &Retry) -> String {
        match *retry {
            Retry::Now => tr!("The next run goes on with the rows that are left."),
            Retry::At(time) => {
                tr!("The rows that are left are tried again at {time}.", time = local_time(time))
            }
            Retry::Never => tr!(
                "The file is left until it changes, or until you run `deskhand schedule run {name}`.",
                name = self.folder.quoted_name()
            ),
        }
    }

    /// Reports why a run cannot start. One that lasts raises a single notification, and a waiting file a single entry.
    async fn report_obstacle(&mut self, file: Option<String>, text: String) -> Result<()> {
        let now = Timestamp::now();
        let is_known = |(known, time): &(String, Timestamp)| {
            *known == text && now.duration_since(*time) < REMINDER
        };
        if self.mode == RunMode::Now || !self.state.obstacle.as_ref().is_some_and(is_known) {
            self.state.obstacle = Some((text.clone(), now));
            return self.report(Status::Blocked, file, text).await;
        }
        match self.schedule.trigger {
            Trigger::File { .. } => Ok(()),
            _ => self.log(&Entry::now(Status::Blocked, file, text)),
        }
    }

    async fn report(&mut self, status: Status, file: Option<String>, text: String) -> Result<()> {
        self.report_entry(Entry::now(status, file, text)).await
    }

    /// Logs what happened, and raises a notification unless all is well or the user did it.
    async fn report_entry(&mut self, entry: Entry) -> Result<()> {
        self.log(&entry)?;
        if !matches!(entry.status, Status::Done | Status::Stopped)
            && !self.is_too_soon(entry.status)
        {
            let unsent = &mut self.state.unsent;
            unsent.push(notification_for(self.folder, &entry));
            unsent.drain(..unsent.len().saturating_sub(MAX_UNSENT));
        }
        self.send_notifications().await
    }

    /// Whether a notification of this status came too recently for another. A short interval may fail all night.
    fn is_too_soon(&mut self, status: Status) -> bool {
        let is_interval = matches!(self.schedule.trigger, Trigger::Every(_));
        if self.mode == RunMode::Now || !is_interval || status == Status::Blocked {
            return false;
        }
        let (recent, now) = (&mut self.state.recent, Timestamp::now());
        recent.retain(|&(_, time)| now.duration_since(time).abs() < QUIET);
        let is_too_soon = recent.iter().any(|&(earlier, _)| earlier == status);
        recent.extend((!is_too_soon).then_some((status, now)));
        is_too_soon
    }

    fn log(&mut self, entry: &Entry) -> Result<()> {
        self.state.save(self.folder)?;
        self.statuses.push(entry.status);
        self.host.show_entry(entry);
        Log::of(self.folder).append(entry)
    }

    /// Sends the notifications that wait. With nobody logged in, they stay for a later wake.
    async fn send_notifications(&mut self) -> Result<()> {
        while let Some(notification) = self.state.unsent.first()
            && notification.show().await
        {
            self.state.unsent.remove(0);
        }
        self.state.save(self.folder)
    }

    fn show(&self, path: &Path) -> String {
        path.strip_prefix(&self.schedule.workspace).unwrap_or(path).display().to_string()
    }
}
