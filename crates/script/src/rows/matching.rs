//! Pairs a table's rows with the attempts of earlier runs.

use std::collections::{HashMap, HashSet};

use deskhand_toolbox::RowStatus;

use super::identity::Identity;
use super::journal::{Attempt, Journal, Standing};
use crate::{Cause, Result};

const MAY_BE_NEW: &str = "An equal row was entered from this file, but other finished rows have left it since. It may now hold another day's rows, so this one may be new.";

/// A row's number and identity.
pub(super) type NumberedRow = (u64, Identity);

/// Gives each row an attempt, which no other row gets. Two equal rows are two rows.
pub(super) fn pair(rows: &[NumberedRow], journal: &Journal) -> Vec<Option<u64>> {
    let (mut attempt_ids, mut taken) = (vec![None; rows.len()], HashSet::new());
    // An attempt that may have stored its row must find that row first.
    let kinds = [(Standing::Current, false), (Standing::Current, true), (Standing::Gone, false)];
    let keys: [fn(NumberedRow) -> (u64, u64); 4] = [
        |(row, it)| (row, it.exact),
        |(_, it)| (0, it.exact),
        |(row, it)| (row, it.loose),
        |(_, it)| (0, it.loose),
    ];
    for ((standing, runs_again), key) in
        kinds.into_iter().flat_map(|kind| keys.map(|key| (kind, key)))
    {
        let is_free = |attempt: &&Attempt| {
            attempt.standing == standing
                && attempt.status().runs_again() == runs_again
                && !taken.contains(&attempt.id)
        };
        let mut free = HashMap::<_, Vec<_>>::new();
        for attempt in journal.attempts.values().rev().filter(is_free) {
            free.entry(key((attempt.row, attempt.identity))).or_default().push(attempt.id);
        }
        for (&row, own) in rows.iter().zip(&mut attempt_ids).filter(|(_, own)| own.is_none()) {
            *own = free.get_mut(&key(row)).and_then(Vec::pop);
            taken.extend(*own);
        }
    }
    attempt_ids
}

/// The finished attempts whose rows have left the table since the last run. A row that was corrected has not.
pub(super) fn departed<'a>(
    attempt_ids: &[Option<u64>],
    given: u64,
    journal: &'a Journal,
) -> impl Iterator<Item = &'a Attempt> + use<'a> {
    let standing = journal.attempts.values().filter(|attempt| !attempt.status().runs_again());
    let corrected = standing.filter_map(|attempt| attempt.corrects);
    let present: HashSet<_> = attempt_ids.iter().flatten().copied().chain(corrected).collect();
    journal.attempts.values().filter(move |attempt| {
        (attempt.given, attempt.status()) == (given, RowStatus::Done)
            && attempt.standing == Standing::Current
            && !present.contains(&attempt.id)
    })
}

/// If finished rows have left the table, marks the remaining finished ones as `check`, and returns their attempts.
///
/// The file may now hold another day's rows, and a recurring payment looks the same on both days.
pub(super) fn mark_possible_repeats(
    attempt_ids: &[Option<u64>],
    given: u64,
    journal: &mut Journal,
) -> Result<Vec<u64>> {
    let present: HashSet<_> = attempt_ids.iter().flatten().collect();
    let is_done =
        |attempt: &&Attempt| attempt.given == given && attempt.status() == RowStatus::Done;
    let done = || journal.attempts.values().filter(is_done);
    let gone: Vec<_> = departed(attempt_ids, given, journal).map(|attempt| attempt.id).collect();
    let is_doubtful = |attempt: &&Attempt| {
        present.contains(&attempt.id) && (!gone.is_empty() || attempt.standing == Standing::Gone)
    };
    let doubtful: Vec<_> = done().filter(is_doubtful).map(|attempt| attempt.id).collect();
    for &id in &doubtful {
        journal.change(id, |attempt| {
            attempt.statuses.push(RowStatus::Check);
            (attempt.standing, attempt.detail) = (Standing::Current, MAY_BE_NEW.into());
            attempt.problem = Some(Box::new(Cause::MayBeNew.into()));
        })?;
    }
    gone.into_iter()
        .try_for_each(|id| journal.change(id, |attempt| attempt.standing = Standing::Gone))?;
    Ok(doubtful)
}
