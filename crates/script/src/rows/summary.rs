//! The reports on a batch: of a dry run, of a run that has ended or was stopped, and of a merge.

use deskhand_step::quote;
use deskhand_toolbox::{Call, RowStatus, abridge};

use super::{Rows, list_rows};
use crate::format::Values;
use crate::plan::Plan;

/// How many rows a dry run shows.
const PREVIEW_ROWS: usize = 5;

impl Rows {
    fn numbers(&self, test: impl Fn(usize) -> bool) -> Vec<u64> {
        self.selected().filter(|&index| test(index)).map(|index| self.identities[index].0).collect()
    }

    /// Returns the status of the attempt that counts for a row, and the hash of that attempt's values.
    pub(super) fn outcome_of(&self, index: usize) -> Option<(RowStatus, u64)> {
        let own =
            self.attempt_of(index).map(|attempt| (attempt.status(), attempt.identity.content));
        let other = self.other_attempts.get(&index).map(|other| (other.status, other.content));
        own.filter(|&(status, _)| !status.runs_again()).or(other).or(own)
    }

    /// The rows that need the user, as a sentence for each kind.
    fn unresolved(&self, call: &Call<'_>) -> Vec<String> {
        let file = call.workspace().show(&self.results.path);
        let is_here = |index: usize| !self.other_attempts.contains_key(&index);
        let with = |test: fn(RowStatus) -> bool, here| {
            self.numbers(|index| {
                is_here(index) == here
                    && self.outcome_of(index).is_some_and(|(status, _)| test(status))
            })
        };
        let has_changed = |index: usize| {
            self.outcome_of(index).is_some_and(|(status, content)| {
                status == RowStatus::Done && content != self.identities[index].1.content
            })
        };
        let other = self
            .other_attempts
            .values()
            .find(|other| other.status.is_unsure())
            .map_or_else(String::new, |other| call.workspace().show(&other.results));
        let groups = [
            (
                "Failed",
                with(|status| status == RowStatus::Failed, true),
                "The same command tries again, and repeats no finished row.".into(),
            ),
            (
                "To be checked in the app, and not repeated",
                with(RowStatus::is_unsure, true),
                format!(
                    "Give your verdict with `script review` in place of `script run`, or in {file} change the status to `done` or `failed`."
                ),
            ),
            (
                "Left for checking by another table's run, and not repeated",
                with(RowStatus::is_unsure, false),
                format!("See {other}."),
            ),
            (
                "Not entered, since the key was entered before with other values",
                self.numbers(|index| !self.source.key.is_empty() && has_changed(index)),
                "Change that in the app, and take it out of the table.".into(),
            ),
        ];
        let told = groups.into_iter().filter(|(_, rows, _)| !rows.is_empty());
        told.map(|(what, rows, advice)| format!("{what}: {}. {advice}", list_rows(&rows))).collect()
    }

    fn done_earlier(&self) -> Option<String> {
        let done = self.numbers(|index| {
            self.outcome_of(index).is_some_and(|(status, _)| status == RowStatus::Done)
        });
        let count = (done.len() as u64).checked_sub(self.done).filter(|&count| count > 0)?;
        Some(format!("Rows done earlier, and not repeated: {count}."))
    }

    fn skipped(&self) -> Option<String> {
        let rows = self.numbers(|index| {
            self.outcome_of(index).is_some_and(|(status, _)| status == RowStatus::Skipped)
        });
        (!rows.is_empty())
            .then(|| format!("Skipped: {}. The next run looks at them again.", list_rows(&rows)))
    }

    /// The report on merging this many `shards`, and whether every row is settled.
    pub(super) fn merge_report(&self, shards: usize, call: &Call<'_>) -> (String, bool) {
        let has =
            |status| self.numbers(|index| self.outcome_of(index).map(|(own, _)| own) == status);
        let (file, done, untried) =
            (call.workspace().show(&self.results.path), has(Some(RowStatus::Done)), has(None));
        let lines = [format!(
            "The results of {shards} shards are in {file}. Rows done: {}.",
            done.len()
        )]
        .into_iter()
        .chain((!untried.is_empty()).then(|| {
            format!(
                "Not reached: {}. If no shard is still running, `script run` goes on with them.",
                list_rows(&untried)
            )
        }))
        .chain(self.skipped())
        .chain(self.unresolved(call));
        (lines.collect::<Vec<_>>().join("\n"), untried.is_empty() && self.is_complete(call))
    }

    /// The report on a run that the user has stopped.
    pub(crate) fn stop_report(&self, call: &Call<'_>) -> String {
        let place = match self.current.keys().copied().collect::<Vec<_>>().as_slice() {
            [] => String::new(),
            [row] => format!(" in row {row}, which is marked as interrupted"),
            rows => format!(" in {}, which are marked as interrupted", list_rows(rows)),
        };
        format!("Stopped{place}.\n{}", self.report(call))
    }

    pub(crate) fn is_complete(&self, call: &Call<'_>) -> bool {
        self.unresolved(call).is_empty()
    }

    pub(crate) fn report(&self, call: &Call<'_>) -> String {
        let file = call.workspace().show(&self.results.path);
        let afresh = if self.other_attempts.is_empty() {
            format!(" Remove {file} to run them again.")
        } else {
            String::new()
        };
        let lines = [format!("Rows done: {}. The results are in {file}.", self.done)].into_iter();
        lines
            .chain(self.done_earlier().map(|line| line + &afresh))
            .chain((self.left() > 0).then(|| {
                format!(
                    "Rows not reached: {}. The same command goes on with them.",
                    self.queue.len()
                )
            }))
            .chain(self.skipped())
            .chain(self.unresolved(call))
            .chain(self.results_error.as_ref().map(|why| {
                format!("The results file is out of date, and the next run will mend it. {why}")
            }))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Where each parameter comes from, and the first rows as they would be entered.
    pub(crate) fn dry_run_report(&self, plan: &Plan, given: &Values, call: &Call<'_>) -> String {
        let (table, params) = (&self.source.table, &plan.script.front_matter.params);
        let show = |name: &String, value: &String| match plan.script.is_secret(name) {
            true => "(secret)".into(),
            false => quote(&abridge(value, 200)),
        };
        let sources = params.keys().map(|name| {
            match (table.parameters().contains(name), table.position(name), given.get(name)) {
                (true, Some(at), _) => {
                    format!("  {name}: the column {}", quote(&table.columns[at].name))
                }
                (.., value) => format!(
                    "  {name}: {} in every row",
                    value.map_or_else(String::new, |value| show(name, value))
                ),
            }
        });
        let unused = table.left_over();
        let rows = self.queue.iter().take(PREVIEW_ROWS).map(|&index| {
            let values = table.values(&table.row(index)).unwrap_or_default();
            let values = params
                .keys()
                .filter_map(|name| Some(format!("{name} = {}", show(name, values.get(name)?))));
            format!("  Row {}: {}", self.identities[index].0, values.collect::<Vec<_>>().join(", "))
        });
        (["This is a dry run, and nothing was entered. The parameters come from:".to_owned()]
            .into_iter())
        .chain(sources)
        .chain((!unused.is_empty()).then(|| format!("Columns that are not used: {unused:?}.")))
        .chain(table.remarks())
        .chain([format!("Rows to enter: {}.", self.queue.len())])
        .chain(rows)
        .chain(self.done_earlier())
        .chain(self.unresolved(call))
        .collect::<Vec<_>>()
        .join("\n")
    }
}
