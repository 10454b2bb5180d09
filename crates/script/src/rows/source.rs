//! Joins a table with the parameters that are given beside it, and computes each row's identity.

use std::collections::{BTreeMap, HashMap};

use deskhand_table::{Cell, Row};

use super::columns::normalise_heading;
use super::fault::{Fault, RowFault};
use super::identity::{Identity, hash};
use super::journal::Journal;
use super::matching;
use super::results::{self, Cells, Results};
use super::table::Table;
use crate::format::{Hint, Phase, Values};
use crate::plan::Plan;
use crate::{Data, Request};

pub(super) struct Source {
    pub table: Table,
    /// The values that are given beside the table, and differ from their defaults.
    given: Values,
    /// The columns of the parameters that the script uses, and of its key.
    used: Vec<(String, usize)>,
    pub key: Vec<(String, Option<usize>)>,
}

impl Source {
    /// Joins them, and adds to the table's faults those of the match.
    pub(super) fn new(mut table: Table, plan: &Plan, request: &Request) -> Self {
        let (front, columns) = (&plan.script.front_matter, table.parameters());
        let is_public = |name: &String| plan.script.is_public(name);
        let in_use: Vec<_> = [Phase::Before, Phase::Steps]
            .into_iter()
            .flat_map(|phase| plan.parameters_of(phase))
            .collect();
        let is_given = |name: &String| {
            columns.contains(name) || request.params.iter().any(|(own, _)| own == name)
        };
        let mut left_over = table.left_over();
        left_over.retain(|column| {
            front.key.iter().all(|key| normalise_heading(key) != normalise_heading(column))
        });
        let falls_back = |name: &&String| {
            !is_given(name)
                && front.params[*name].default.as_ref().is_some_and(|default| !default.is_empty())
        };
        let mut faults = Vec::new();
        if let Some(&column) = left_over.first() {
            faults.extend(in_use.iter().find(falls_back).map(|name| Fault::FallsBack {
                parameter: name.clone(),
                column: column.into(),
                left_over: left_over.iter().map(|&column| column.into()).collect(),
            }));
        }
        for phase in [Phase::Before, Phase::After] {
            let from_column =
                plan.parameters_of(phase).into_iter().find(|name| columns.contains(name));
            faults.extend(
                from_column
                    .map(|parameter| Fault::UsedOnce { parameter, section: phase.to_string() }),
            );
        }
        let is_own = |(name, value): &&(String, String)| {
            is_public(name)
                && !columns.contains(name)
                && front.params[name].default.as_ref() != Some(value)
        };
        let given: Values = request.params.iter().filter(is_own).cloned().collect();
        // A script that this one runs gets its parameters too.
        let is_used = |name: &&String| {
            is_public(name)
                && (in_use.contains(name)
                    || plan
                        .instructions
                        .iter()
                        .any(|instruction| matches!(instruction.hint(), Some(Hint::Run(..)))))
        };
        let used = columns
            .iter()
            .filter(is_used)
            .filter_map(|name| Some((name.clone(), table.position(name)?)))
            .collect();
        let part = |name: &String| match table.position(name) {
            _ if plan.script.is_secret(name) => Err(Fault::SecretKey(name.clone())),
            None if !is_public(name) => Err(Fault::NoKeyColumn(name.clone())),
            column => Ok((name.clone(), column)),
        };
        let key = front.key.iter().map(part).collect::<Result<_, _>>();
        let key = key.map_err(|fault| faults.push(fault)).unwrap_or_default();
        table.faults.extend(faults);
        Self { table, given, used, key }
    }

    /// The names of the parameters or key columns that identify a row.
    pub(super) fn known_by(&self) -> Vec<String> {
        let mut names: Vec<_> = match self.key.is_empty() {
            true => self.used.iter().map(|(name, _)| name.clone()).collect(),
            false => self.key.iter().map(|(name, _)| format!("key {name}")).collect(),
        };
        names.sort();
        names
    }

    pub(super) fn given(&self) -> u64 {
        hash(self.given.iter().flat_map(|(name, value)| [name, value]))
    }

    fn identity<'a>(&'a self, cell: impl Fn(usize) -> Cell<'a>) -> Identity {
        let given = self.given.iter().map(|(name, value)| (name.as_str(), value.as_str().into()));
        let values: BTreeMap<_, _> =
            self.used.iter().map(|(name, at)| (name.as_str(), cell(*at))).chain(given).collect();
        let part = |(name, column): &'a (String, Option<usize>)| {
            (
                name.as_str(),
                column.map(&cell).or(values.get(name.as_str()).copied()).unwrap_or_default(),
            )
        };
        Identity::of(
            &values,
            Some(&self.key.iter().map(part).collect()).filter(|_| !self.key.is_empty()),
        )
    }

    /// Returns each row's number and identity. A key that is empty or occurs twice is added to the table's faults.
    pub(super) fn identities(&mut self, data: &Data) -> Vec<matching::NumberedRow> {
        let (mut faults, mut first) = (Vec::new(), HashMap::new());
        let identify = |row: Row<'_>| {
            let (number, identity) = (row.number, self.identity(|at| row.cell(at)));
            if !self.key.is_empty() && !data.left_out.contains(&number) {
                let is_blank = self
                    .key
                    .iter()
                    .any(|(_, column)| column.is_some_and(|at| row.text(at).is_empty()));
                let fault = match is_blank {
                    true => Some(RowFault::NoKey),
                    false => first.insert(identity.exact, number).map(RowFault::SameKey),
                };
                faults.extend(fault.map(|fault| (number, fault)));
            }
            (number, identity)
        };
        let all = self.table.rows().map(identify).collect();
        self.table.row_faults.extend(faults);
        all
    }

    /// Merges the results file into the journal.
    pub(super) fn merge(&self, results: &mut Results, journal: &mut Journal) -> crate::Result<()> {
        let by_v1_hash = std::cell::LazyCell::new(|| {
            let v1_hash = |row: &Row<'_>| {
                hash(self.table.public_cells(row).into_iter().map(|(_, text)| text))
            };
            self.table
                .rows()
                .map(|row| (v1_hash(&row), self.identity(|at| row.cell(at))))
                .collect::<HashMap<_, _>>()
        });
        let identify = |cells: &Cells, v1_hash: Option<u64>| {
            let cell = |at: usize| results::text_in(cells, &self.table.columns[at].name).into();
            v1_hash
                .and_then(|hash| by_v1_hash.get(&hash).copied())
                .unwrap_or_else(|| self.identity(cell))
        };
        results.merge(journal, &identify, self.given())
    }
}
