//! A batch: one run of a script for each row of a table, and each row at most once.
//!
//! The `table` is checked whole before the first step. The `journal` says which of its rows earlier runs
//! have entered, and the `results` file shows that to the user.

mod classify;
mod columns;
mod corrections;
mod fault;
mod identity;
mod journal;
mod matching;
mod preview;
mod records;
mod results;
mod review;
mod samples;
mod shards;
mod source;
mod summary;
mod table;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use deskhand_toolbox::{Call, Event, RowStatus, abridge, files};
pub use fault::{Fault, OtherRow, RowFault};
use identity::{Identity, hash};
use journal::{Attempt, Journal, Standing};
pub use preview::{PreviewColumn, PreviewRow, RowOutcome, RowState, TablePreview};
pub(crate) use records::records;
use results::Results;
pub use review::Verdicts;
use serde::{Deserialize, Serialize};
use shards::{Marker, Shards};
use source::Source;
use table::Table;

use crate::format::{Phase, Values};
use crate::plan::Plan;
use crate::{Data, Problem, Request, Result, invalid};

/// The most rows that a message lists.
const MAX_LISTED: usize = 10;
/// The most of an output that the results file gets. A spreadsheet's cell takes little more.
const MAX_CELL_CHARS: usize = 30_000;

pub(crate) struct Rows {
    source: Source,
    data: Data,
    journal: Journal,
    results: Results,
    shards: Shards,
    _marker: Option<Marker>,
    /// The names that the script gives to what it reads or asks for.
    outputs: Vec<String>,
    /// Whether the script has steps that give the verdict on an interrupted row.
    gives_verdicts: bool,
    /// Each row's number and identity.
    identities: Vec<matching::NumberedRow>,
    /// The id of each row's latest attempt.
    attempt_ids: Vec<Option<u64>>,
    /// The attempts from other tables that count for a row, by the row's index.
    other_attempts: HashMap<usize, OtherAttempt>,
    /// The indexes of the rows that are still to run.
    queue: VecDeque<usize>,
    /// The rows under way, by their numbers: the id of each one's attempt, and when it began.
    current: BTreeMap<u64, (u64, Instant)>,
    /// Whether an earlier run has finished one of the rows.
    has_earlier_rows: bool,
    /// When the first row of this run began, how many have ended since, and how many of those are done.
    began: Instant,
    ended: u64,
    done: u64,
    /// Why the results file could not be brought up to date.
    results_error: Option<String>,
}

/// The row that a job is to work on.
#[derive(Serialize, Deserialize)]
pub(crate) struct NextRow {
    /// Its number in a spreadsheet.
    pub number: u64,
    pub values: Values,
    /// Whether it was interrupted, so that the job is only to find out whether the app holds it.
    pub needs_verdict: bool,
}

/// The row that a run was stopped or killed in.
#[derive(Clone, Copy)]
pub(crate) struct InterruptedRow {
    pub number: u64,
    /// Whether the user has yet to look at it, and at what it left in the app.
    pub awaits_verdict: bool,
}

/// How a row has ended.
#[derive(Serialize, Deserialize)]
pub(crate) struct RowEnd {
    pub row: u64,
    pub status: RowStatus,
    pub detail: String,
    pub problem: Option<Problem>,
    /// What it has read.
    pub values: Values,
}

/// An attempt at the same row, in the run of another table.
struct OtherAttempt {
    results: PathBuf,
    status: RowStatus,
    content: u64,
}

/// Formats row numbers as `row 4` or `rows 4, 7`, and abridges a long list.
fn list_rows(rows: &[u64]) -> String {
    let numbers: Vec<_> = rows.iter().take(MAX_LISTED).map(u64::to_string).collect();
    let more = if rows.len() > MAX_LISTED {
        format!(" and {} more", rows.len() - MAX_LISTED)
    } else {
        String::new()
    };
    format!("row{} {}{more}", if rows.len() == 1 { "" } else { "s" }, numbers.join(", "))
}

/// The names that the steps give to what they read or ask for, and that are no secrets.
fn outputs_of(plan: &Plan) -> Vec<String> {
    let own = plan
        .instructions_of(Phase::Steps)
        .iter()
        .filter(|instruction| instruction.script.path == plan.script.path);
    let names = own
        .filter_map(|instruction| instruction.hint()?.result())
        .filter(|name| !plan.script.is_secret(name));
    names.cloned().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// Adds a cell to `attempt` for each of the script's `outputs`.
fn add_outputs(attempt: &mut Attempt, outputs: &[String], values: &Values) {
    let output = |name| abridge(values.get(name).map_or("", |text| text), MAX_CELL_CHARS);
    let mut cells = attempt.cells();
    let names = cells.iter().map(|(name, _)| name).chain(outputs).map(String::as_str);
    let names = columns::unique(names, &results::OWN_COLUMNS).split_off(cells.len());
    cells.extend(names.into_iter().zip(outputs.iter().map(output)));
    attempt.cells = Attempt::pack(&cells);
}

/// A table, and the run that is to enter it.
pub(crate) struct Input<'a> {
    pub path: PathBuf,
    pub data: Data,
    pub plan: &'a Plan,
    pub request: &'a Request,
    /// The folder of all journals.
    pub journals: &'a Path,
}

impl Input<'_> {
    /// Reads the table with its faults. A large one takes seconds, so that is done on another thread.
    async fn read(&self) -> Result<Result<Source, Fault>> {
        let (path, data) = (self.path.clone(), self.data.clone());
        let (script, spelling) = (self.plan.script.clone(), self.request.spelling);
        let open = move || Table::open_batch(&path, &script.front_matter.params, &data, spelling);
        let table =
            tokio::task::spawn_blocking(open).await.or_else(|error| invalid(error.to_string()))?;
        Ok(table.map(|table| Source::new(table, self.plan, self.request)))
    }
}

impl Rows {
    /// Checks the whole table, and finds out what earlier runs got done. Nothing is written before [`Self::start`].
    pub(crate) async fn open(input: Input<'_>, call: &Call<'_>) -> Result<Self> {
        let refuse =
            |why: String| invalid(format!("{}: {why}", call.workspace().show(&input.path)));
        let mut source = match input.read().await? {
            Ok(source) => source,
            Err(fault) => return refuse(fault.to_string()),
        };
        let identities = source.identities(&input.data);
        match source.table.check(true) {
            Ok(()) => Self::with_source(source, identities, &input, call),
            Err(why) => refuse(why),
        }
    }

    fn with_source(
        source: Source,
        identities: Vec<matching::NumberedRow>,
        Input { path, data, plan, journals, .. }: &Input<'_>,
        call: &Call<'_>,
    ) -> Result<Self> {
        let shards = Shards::new(path, &plan.script, journals);
        let file = shards.results_of(data.shard);
        call.rules().check_path(&file)?;
        let journal = shards.journal_of(data.shard);
        let journal = if data.is_dry_run {
            Journal::read(&journal)
        } else {
            Journal::lock(&journal, &shards.journal_of(None), data.shard, !source.key.is_empty())
        }?;
        let outputs = outputs_of(plan);
        let header = source.table.public_cells(&source.table.sheet.row(source.table.header));
        let header: Vec<_> = header
            .into_iter()
            .map(|(name, _)| name)
            .chain(outputs.iter().map(String::as_str))
            .collect();
        let results =
            Results::new(file, columns::unique(header.into_iter(), &results::OWN_COLUMNS));
        Ok(Self {
            source,
            data: data.clone(),
            journal,
            results,
            _marker: data
                .shard
                .filter(|_| !data.is_dry_run)
                .map(|shard| shards.mark_running(shard))
                .transpose()?,
            shards,
            has_earlier_rows: false,
            outputs,
            gives_verdicts: !plan.range_of(Phase::IfInterrupted).is_empty() && !data.is_dry_run,
            identities,
            attempt_ids: Vec::new(),
            other_attempts: HashMap::new(),
            queue: VecDeque::new(),
            current: BTreeMap::new(),
            began: Instant::now(),
            ended: 0,
            done: 0,
            results_error: None,
        })
    }

    /// Forgets which rows of the table at `path` have been entered, so that the next run enters them all.
    pub(crate) fn forget(path: &Path, plan: &Plan, journals: &Path) -> Result<()> {
        let shards = Shards::new(path, &plan.script, journals);
        let (journal, results) = (shards.journal_of(None), shards.results_of(None));
        let journal =
            Journal::lock(&journal, &journal, None, !plan.script.front_matter.key.is_empty())?;
        match std::fs::remove_file(&results) {
            Err(error) if results.exists() => Err(files::failure("delete", &results, &error)),
            _ => journal.retire(),
        }
    }

    /// Whether a batch of the script at `script` has been run.
    pub(crate) fn has_journals(script: &Path, journals: &Path) -> bool {
        Journal::folder_in(journals, script).read_dir().is_ok_and(|mut all| all.next().is_some())
    }

    /// The parameters that the rows give.
    pub(crate) fn parameters(&self) -> Vec<String> {
        self.source.table.parameters()
    }

    /// Pairs the table's rows with earlier attempts. Returns the finished attempts whose row may be a new, equal one.
    fn reconcile(&mut self, call: &Call<'_>) -> Result<Vec<u64>> {
        self.shards.check_split(self.data.shard, call)?;
        self.load_attempts(call)?;
        self.pair_attempts()
    }

    /// The fault, if rows were entered that were known by other values than these are.
    fn change_of_identity(&self, call: &Call<'_>) -> Option<Fault> {
        let (then, now) = (self.journal.run.known_by.clone(), self.source.known_by());
        let entered =
            || self.journal.attempts.values().filter(|attempt| !attempt.status().runs_again());
        if then == now || entered().next().is_none() || !self.results.path.exists() {
            return None;
        }
        let current = entered().filter(|attempt| attempt.standing == Standing::Current);
        let rows = Vec::from_iter(current.map(|attempt| attempt.row).collect::<BTreeSet<_>>());
        let results = call.workspace().show(&self.results.path);
        Some(Fault::KnownOtherwise { then, now, results, rows })
    }

    /// Brings the journal up to date with the results file.
    fn load_attempts(&mut self, call: &Call<'_>) -> Result<()> {
        if !self.results.path.exists() {
            self.journal.start_afresh()?;
        }
        if let Some(fault) = self.change_of_identity(call) {
            return invalid(fault.to_string());
        }
        self.journal.begin(&self.results.path, self.source.known_by())?;
        self.source.merge(&mut self.results, &mut self.journal)?;
        match self.data.shard {
            Some(_) => self.import(None),
            None => Ok(()),
        }
    }

    fn pair_attempts(&mut self) -> Result<Vec<u64>> {
        self.attempt_ids = matching::pair(&self.identities, &self.journal);
        for (&(row, _), id) in self.identities.iter().zip(&self.attempt_ids) {
            id.iter().for_each(|id| self.journal.attempts[id].row = row);
        }
        let has_key = !self.source.key.is_empty();
        if has_key || self.data.counts_other_files {
            self.pair_other_attempts(has_key)?;
        }
        if has_key {
            return Ok(Vec::new());
        }
        self.mark_corrections()?;
        matching::mark_possible_repeats(&self.attempt_ids, self.source.given(), &mut self.journal)
    }

    /// Finds the rows that were entered from other tables. With no key, each attempt there stands for one equal row.
    fn pair_other_attempts(&mut self, has_key: bool) -> Result<()> {
        let known_by = |identity: &Identity| if has_key { identity.exact } else { identity.loose };
        let mut free = HashMap::<_, Vec<_>>::new();
        for (index, (_, identity)) in self.identities.iter().enumerate().rev() {
            if has_key || self.is_pending(index) {
                free.entry(known_by(identity)).or_default().push(index);
            }
        }
        for other in self.journal.others() {
            let other = other?;
            if self.shards.owns(&other.run.results) {
                continue;
            }
            let counts = |attempt: &&Attempt| {
                attempt.standing != Standing::Replaced && !attempt.status().runs_again()
            };
            self.other_attempts.extend(other.attempts.values().filter(counts).filter_map(
                |attempt| {
                    let index = free.get_mut(&known_by(&attempt.identity))?.pop()?;
                    let (results, content) = (other.run.results.clone(), attempt.identity.content);
                    Some((index, OtherAttempt { results, status: attempt.status(), content }))
                },
            ));
        }
        Ok(())
    }

    fn attempt_of(&self, index: usize) -> Option<&Attempt> {
        self.journal.attempts.get(&self.attempt_ids[index]?)
    }

    /// Whether the row is still to be entered, because the app certainly does not hold it.
    fn is_pending(&self, index: usize) -> bool {
        self.attempt_of(index).is_none_or(|attempt| attempt.status().runs_again())
            && !self.other_attempts.contains_key(&index)
    }

    /// Whether this run is to enter the row, or to give the verdict on it.
    fn is_due(&self, index: usize) -> bool {
        self.is_pending(index) || self.attempt_to_settle(index).is_some()
    }

    /// The indexes of the rows that `--rows` and `--shard` select.
    fn selected(&self) -> impl Iterator<Item = usize> {
        (0..self.identities.len()).filter(|&index| {
            let (row, identity) = self.identities[index];
            self.data.includes(row)
                && self.data.shard.is_none_or(|shard| shard.takes(identity.loose))
        })
    }

    /// Settles which rows are to run, and writes the results file.
    pub(crate) async fn start(&mut self, call: &Call<'_>) -> Result<()> {
        let doubtful = self.reconcile(call)?;
        if self.journal.is_writable() {
            self.ask_if_new(&doubtful, call).await?;
            self.results.mark_running(self.data.shard.is_some());
            // A missing file would mean a fresh start, so it must be created. One that a spreadsheet has locked is
            // written later.
            self.results
                .rewrite(&self.journal)
                .or_else(|error| if self.results.path.exists() { Ok(()) } else { Err(error) })?;
            self.source
                .table
                .remarks()
                .iter()
                .for_each(|remark| call.toolbox().events().notice(remark));
        }
        let due = self.selected().filter(|&index| self.is_due(index));
        self.queue = due.take(self.data.limit.unwrap_or(usize::MAX)).collect();
        self.has_earlier_rows = (0..self.identities.len()).any(|index| {
            self.attempt_of(index).is_some_and(|attempt| attempt.status() == RowStatus::Done)
        });
        Ok(())
    }

    /// How many rows are still to begin.
    pub(crate) fn left(&self) -> usize {
        self.queue.len()
    }

    pub(crate) fn has_earlier_rows(&self) -> bool {
        self.has_earlier_rows
    }

    /// Whether the last run stopped with work under way in the app.
    pub(crate) fn was_cut_short(&self) -> bool {
        self.journal.is_unfinished
    }

    /// The row that the last run did not clean up after.
    pub(crate) fn interrupted_row(&self) -> Option<InterruptedRow> {
        let (&id, attempt) = self.journal.attempts.last().filter(|_| self.was_cut_short())?;
        let awaits_verdict = attempt.status().is_unsure() && self.attempt_ids.contains(&Some(id));
        Some(InterruptedRow { number: attempt.row, awaits_verdict })
    }

    /// Records on disk that the next row is under way, and returns it.
    pub(crate) fn begin(&mut self, call: &Call<'_>) -> Result<Option<NextRow>> {
        // The user may have marked a row as done meanwhile.
        let closed = self.queue.iter().take_while(|&&index| !self.is_due(index)).count();
        self.queue.drain(..closed);
        let Some(index) = self.queue.pop_front() else { return Ok(None) };
        let (row, (number, _)) = (self.source.table.row(index), self.identities[index]);
        let values = self.source.table.values(&row).or_else(invalid)?;
        if let Some(id) = self.attempt_to_settle(index) {
            // The line tells the next run to clear up, if this one is killed too.
            self.journal.change(id, |_| {})?;
            self.journal.sync()?;
            call.toolbox()
                .events()
                .notice(format!("Row {number} was interrupted, so the script looks it up."));
            return Ok(Some(NextRow { number, values, needs_verdict: true }));
        }
        let detail = "Deskhand was stopped during this row. Clear what it left in the app's form before you give a verdict.";
        let id = self.add_attempt(index, RowStatus::Interrupted, detail)?;
        self.update_line(id);
        if self.ended == 0 && self.current.is_empty() {
            self.began = Instant::now();
        }
        self.current.insert(number, (id, Instant::now()));
        let left = (self.queue.len() + self.current.len()) as u64;
        let seconds_left =
            (self.began.elapsed().as_millis() as u64 * left / 1000).checked_div(self.ended);
        call.toolbox().events().emit(Event::ScriptRow {
            row: number,
            ended: self.ended,
            total: self.ended + left,
            seconds_left,
        });
        Ok(Some(NextRow { number, values, needs_verdict: false }))
    }

    /// Records on disk a new attempt at the row at `index`, in place of its last, and returns its id.
    fn add_attempt(&mut self, index: usize, status: RowStatus, detail: &str) -> Result<u64> {
        let (row, (number, identity)) = (self.source.table.row(index), self.identities[index]);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let id = hash([now, identity.exact.into(), number.into()].map(u128::to_le_bytes));
        self.journal.put(Attempt {
            id,
            row: number,
            identity,
            given: self.source.given(),
            statuses: vec![status],
            seconds: None,
            detail: detail.into(),
            problem: None,
            cells: Attempt::pack(&self.source.table.public_cells(&row)),
            standing: Standing::Current,
            corrects: None,
        })?;
        if let Some(old) = self.attempt_ids[index].replace(id) {
            self.journal.change(old, |old| old.standing = Standing::Replaced)?;
        }
        self.journal.sync()?;
        Ok(id)
    }

    /// Records that the app lacks the rows that are under way, so that the next run enters them.
    pub(crate) fn take_back(&mut self) -> Result<()> {
        for (id, _) in std::mem::take(&mut self.current).into_values() {
            self.journal.change(id, |attempt| {
                attempt.statuses.push(RowStatus::Failed);
                attempt.detail = "Deskhand was stopped before the app could store this row.".into();
            })?;
            self.update_line(id);
        }
        self.journal.sync()
    }

    /// Writes how a row ended.
    pub(crate) fn end(&mut self, end: RowEnd, call: &Call<'_>) -> Result<()> {
        let RowEnd { row, status, detail, problem, values } = end;
        let Some((id, began)) = self.current.remove(&row) else { return Ok(()) };
        (self.ended, self.done) =
            (self.ended + 1, self.done + u64::from(status == RowStatus::Done));
        self.journal.change(id, |attempt| {
            add_outputs(attempt, &self.outputs, &values);
            attempt.statuses.push(status);
            attempt.problem = problem.map(Box::new);
            (attempt.seconds, attempt.detail) = (Some(began.elapsed().as_secs_f64()), detail);
        })?;
        self.update_line(id);
        call.toolbox().events().emit(Event::ScriptRowFinished { row, status });
        Ok(())
    }

    /// Leaves a pause out of the time that rows are reckoned to take.
    pub(crate) fn discount(&mut self, pause: Duration) {
        self.began += pause;
    }

    fn update_line(&mut self, id: u64) {
        self.results.update_line(id, &self.journal);
        if self.results.is_rewrite_due() {
            self.update_results();
        }
    }

    /// Merges and rewrites the results file. The run goes on if this fails, since the journal is the record.
    fn update_results(&mut self) {
        let merged = if self.results.is_current() {
            Ok(())
        } else {
            self.source.merge(&mut self.results, &mut self.journal)
        };
        self.results_error = merged
            .and_then(|()| self.results.rewrite(&self.journal))
            .err()
            .map(|error| error.message);
    }

    /// Ends the run. `is_clean` says that it has left the app ready for the next one.
    pub(crate) fn finish(&mut self, is_clean: bool) -> Result<()> {
        if is_clean {
            self.journal.end()?;
        }
        self.results.mark_running(false);
        self.update_results();
        self.journal.sync()
    }
}
