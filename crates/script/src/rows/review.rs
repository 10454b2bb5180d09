//! Verdicts on the rows that the app may or may not hold. The user gives them, or the steps under If interrupted do.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use deskhand_step::quote;
use deskhand_toolbox::{Answer, Call, Question, RowStatus, abridge, tr};

use super::journal::{Attempt, Standing};
use super::{MAX_LISTED, Rows, add_outputs, list_rows};
use crate::format::Values;
use crate::{Result, invalid};

/// Verdicts that are given beforehand, by the rows' numbers.
#[derive(Debug, Clone, Default)]
pub struct Verdicts {
    /// The rows that the app holds.
    pub stored: Vec<RangeInclusive<u64>>,
    /// The rows that it lacks, which the next run enters.
    pub not_stored: Vec<RangeInclusive<u64>>,
}

fn describe(attempt: &Attempt) -> String {
    let cells = attempt.cells().into_iter().filter(|(_, text)| !text.is_empty());
    let cells: Vec<_> =
        cells.map(|(name, text)| format!("{name} = {}", quote(&abridge(&text, 60)))).collect();
    format!("Row {}: {}", attempt.row, cells.join(", "))
}

impl Rows {
    fn record_verdict(&mut self, id: u64, is_stored: bool) -> Result<()> {
        let (status, detail) = match is_stored {
            true => (RowStatus::Done, "The user said that the app holds it."),
            false => (RowStatus::Failed, "The user said that the app lacks it."),
        };
        self.journal.change(id, |attempt| {
            attempt.statuses.push(status);
            (attempt.detail, attempt.problem) = (detail.into(), None);
        })
    }

    /// Records that the user has entered the row `number` by hand, unless it counts as entered already.
    pub(crate) fn mark_entered(&mut self, number: u64, call: &Call<'_>) -> Result<()> {
        self.reconcile(call)?;
        let index = self.identities.iter().position(|&(own, _)| own == number);
        if let Some(index) = index.filter(|&index| self.is_pending(index)) {
            self.add_attempt(index, RowStatus::Done, "The user said that the app holds it.")?;
        }
        self.results.rewrite(&self.journal)
    }

    /// The id of the row's attempt, if the script is to give the verdict on it.
    pub(super) fn attempt_to_settle(&self, index: usize) -> Option<u64> {
        let attempt = self.attempt_of(index).filter(|_| self.gives_verdicts)?;
        (attempt.status() == RowStatus::Interrupted).then_some(attempt.id)
    }

    /// Records the script's verdict on `row`, with the `values` that it has read. A row that the app lacks runs next.
    pub(crate) fn settle(&mut self, row: u64, is_stored: bool, values: &Values) -> Result<()> {
        let index = self.identities.iter().position(|&(number, _)| number == row);
        let found = index.and_then(|index| Some((index, self.attempt_to_settle(index)?)));
        // The user may have given a verdict meanwhile.
        let Some((index, id)) = found else { return Ok(()) };
        self.journal.change(id, |attempt| {
            let (status, finding) =
                if is_stored { (RowStatus::Done, "holds") } else { (RowStatus::Failed, "lacks") };
            attempt.statuses.push(status);
            attempt.detail =
                format!("It was interrupted, and the script found that the app {finding} it.");
            if is_stored {
                add_outputs(attempt, &self.outputs, values);
            }
        })?;
        if !is_stored {
            self.queue.push_front(index);
        }
        self.update_results();
        Ok(())
    }

    /// Asks whether rows that equal finished ones are new. With nobody to ask, they stay to be checked.
    pub(super) async fn ask_if_new(&mut self, doubtful: &[u64], call: &Call<'_>) -> Result<()> {
        for ids in doubtful.chunks(if doubtful.len() > MAX_LISTED { doubtful.len() } else { 1 }) {
            let attempts: Vec<_> = ids.iter().map(|id| &self.journal.attempts[id]).collect();
            let title = match attempts.as_slice() {
                [only] => tr!("Enter row {row} again, as new?", row = only.row),
                all => tr!("Enter {count} rows again, as new?", count = all.len()),
            };
            let detail = attempts
                .iter()
                .take(MAX_LISTED)
                .map(|attempt| describe(attempt))
                .chain([tr!("An equal row was entered from this file, but other finished rows have left it since. It may now hold another day's rows, so this one may be new.")]);
            let question = Question::new(title, detail.collect::<Vec<_>>().join("\n"));
            let Some(answer) = call.toolbox().user().ask(question).await else { break };
            ids.iter().try_for_each(|&id| self.record_verdict(id, answer == Answer::No))?;
        }
        Ok(())
    }

    /// Takes the `verdicts`, or with none asks for each. Returns a report, and whether no row is left.
    pub(crate) async fn review(
        &mut self,
        verdicts: &Verdicts,
        call: &Call<'_>,
    ) -> Result<(String, bool)> {
        self.reconcile(call)?;
        let given = self.source.given();
        let in_table: HashSet<_> = self.attempt_ids.iter().flatten().copied().collect();
        let is_unsure = |attempt: &&Attempt| {
            attempt.status().is_unsure()
                && in_table.contains(&attempt.id)
                && attempt.standing == Standing::Current
                && (attempt.given == given || !self.source.key.is_empty())
        };
        let unsure = self.journal.attempts.values().filter(is_unsure);
        let unsure: Vec<_> = unsure.cloned().collect();
        let named_rows = || verdicts.stored.iter().chain(&verdicts.not_stored);
        if let Some(rows) =
            named_rows().find(|rows| !unsure.iter().any(|attempt| rows.contains(&attempt.row)))
        {
            return invalid(format!(
                "Row {} is not waiting to be checked, so no verdict was taken.",
                rows.start()
            ));
        }
        let (mut left, mut counts) = (Vec::new(), [0; 2]);
        for attempt in unsure {
            let has =
                |rows: &[RangeInclusive<u64>]| rows.iter().any(|rows| rows.contains(&attempt.row));
            let text =
                format!("{}\n  {}", describe(&attempt), attempt.detail.replace('\n', "\n  "));
            let verdict = match (has(&verdicts.stored), has(&verdicts.not_stored)) {
                (stored, not_stored) if stored != not_stored => Some(stored),
                _ if named_rows().next().is_some() => None,
                _ => {
                    call.toolbox().events().notice(&text);
                    ask_verdict(attempt.row, call).await
                }
            };
            match verdict {
                Some(is_stored) => {
                    self.record_verdict(attempt.id, is_stored)?;
                    counts[usize::from(!is_stored)] += 1;
                }
                None => left.push(attempt.row),
            }
        }
        self.journal.sync()?;
        self.results.rewrite(&self.journal)?;
        let taken = (counts != [0; 2]).then(|| {
            format!("Marked as done: {}. To be entered by the next run: {}.", counts[0], counts[1])
        });
        let rest = match left.is_empty() {
            true => "No row is left to check.".into(),
            false => format!(
                "Left to check: {}. Look in the app, then give --stored ROWS or --not-stored ROWS.",
                list_rows(&left)
            ),
        };
        Ok((taken.into_iter().chain([rest]).collect::<Vec<_>>().join("\n"), left.is_empty()))
    }
}

/// Asks whether the app holds `row`. Only a clear yes or no counts, so that a typo enters nothing twice.
async fn ask_verdict(row: u64, call: &Call<'_>) -> Option<bool> {
    let prompt = tr!("Does the app hold row {row}? (yes, no, or Enter to decide later)", row);
    match call.toolbox().user().ask_text(&prompt, false).await?.trim().to_lowercase().as_str() {
        "y" | "yes" | "是" => Some(true),
        "n" | "no" | "否" => Some(false),
        _ => None,
    }
}
