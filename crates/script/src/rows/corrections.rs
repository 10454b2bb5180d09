//! Finds the finished rows that the user has since corrected in the table. With no key, those would count as new.

use std::collections::HashMap;

use deskhand_step::quote;
use deskhand_toolbox::{RowStatus, abridge};

use super::identity::hash;
use super::results::text_in;
use super::{Rows, matching};
use crate::{Cause, Result};

/// A row counts as a correction only if it has kept at least this many values.
const LEAST_KEPT: usize = 2;

/// For each of `texts` that enough others remain beside, its index and a hash of those others.
fn without_each(texts: &[&str]) -> impl Iterator<Item = (usize, u64)> {
    (0..texts.len()).filter_map(move |at| {
        let others = || texts[..at].iter().chain(&texts[at + 1..]);
        (others().filter(|text| !text.is_empty()).count() >= LEAST_KEPT)
            .then(|| (at, hash(others())))
    })
}

impl Rows {
    /// Marks as `check` each new row that differs in one value from a finished row that has left the table.
    pub(super) fn mark_corrections(&mut self) -> Result<()> {
        let table = &self.source.table;
        let columns = table.columns.iter().zip(0..);
        let used: Vec<(&str, usize)> = columns
            .filter(|(column, _)| column.param.as_ref().is_some_and(|param| !param.is_secret))
            .map(|(column, at)| (column.name.as_str(), at))
            .collect();
        let mut departed = HashMap::new();
        for attempt in matching::departed(&self.attempt_ids, self.source.given(), &self.journal) {
            let cells = attempt.cells();
            let texts: Vec<_> = used.iter().map(|(name, _)| text_in(&cells, name)).collect();
            departed.extend(
                without_each(&texts).map(|key| (key, (attempt.id, abridge(texts[key.0], 100)))),
            );
        }
        let is_new = |&index: &usize| self.attempt_ids[index].is_none() && self.is_pending(index);
        let mut found = HashMap::new();
        for index in (0..self.identities.len()).filter(|_| !departed.is_empty()).filter(is_new) {
            let texts: Vec<_> = used.iter().map(|&(_, at)| table.row(index).text(at)).collect();
            let near = without_each(&texts).find_map(|key| Some((key.0, departed.get(&key)?)));
            if let Some((at, (id, was))) = near {
                found.entry(*id).or_insert((index, used[at].0.to_owned(), was.clone()));
            }
        }
        // If most rows have changed, the file holds another day's.
        if found.len() > self.attempt_ids.iter().flatten().count().max(1) {
            return Ok(());
        }
        for (old, (index, column, was)) in found {
            let detail = format!(
                "This row was entered before, when {} was {}. If it was only corrected, do the same in the app, and mark it as stored.",
                quote(&column),
                quote(&was)
            );
            let id = self.add_attempt(index, RowStatus::Check, &detail)?;
            self.journal.change(id, |attempt| {
                attempt.problem = Some(Box::new(Cause::Corrected { column, was }.into()));
                attempt.corrects = Some(old);
            })?;
        }
        Ok(())
    }
}
