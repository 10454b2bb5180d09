//! What the user has chosen for a run. The page keeps it as a draft.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use deskhand_script::{Data, Fault, Mark, Order, Preview, Request, Spelling};
use deskhand_table::ReadError;
use serde::{Deserialize, Serialize};

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::areas) struct Choices {
    /// The name of a dropped table, or the whole path of another. With none, the script runs once.
    pub file: Option<String>,
    sheet: Option<String>,
    encoding: Option<String>,
    /// The parameter that each column gives, by its heading. An empty one means none.
    map: BTreeMap<String, String>,
    /// The values that are the same for every row.
    values: BTreeMap<String, String>,
    dates: Option<Order>,
    decimal: Option<Mark>,
    left_out: BTreeSet<u64>,
    /// The rows to enter though they are hidden, or look like no records.
    confirmed: BTreeSet<u64>,
    /// Whether rows are entered that equal those entered from another file.
    repeats_other_files: bool,
    keep_going: bool,
}

impl Choices {
    /// The request for `script`, whose dropped tables are in `folder`.
    pub(in crate::areas) fn request(&self, script: &str, folder: &Path) -> Request {
        let data = self.file.as_ref().map(|file| Data {
            file: folder.join(file).to_string_lossy().into(),
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
            map: self.map.clone().into_iter().collect(),
            rows: self.confirmed.iter().map(|&row| row..=row).chain([1..=u64::MAX]).collect(),
            left_out: self.left_out.clone(),
            counts_other_files: !self.repeats_other_files,
            ..Data::default()
        });
        Request {
            script: script.into(),
            params: self.values.clone().into_iter().collect(),
            spelling: Spelling { order: self.dates, mark: self.decimal },
            keep_going: self.keep_going && data.is_some(),
            data,
            ..Request::default()
        }
    }

    /// The flags of `script run` for those choices that hold for any table with the same columns.
    pub(in crate::areas) fn flags(&self) -> Vec<String> {
        let values = self.values.iter().map(|(name, value)| format!("--set={name}={value}"));
        let dates = self.dates.map(|order| match order {
            Order::Day => "--dates=day-first",
            Order::Month => "--dates=month-first",
            Order::Year => "--dates=year-first",
        });
        let decimal = self.decimal.map(|mark| match mark {
            Mark::Point => "--decimal=point",
            Mark::Comma => "--decimal=comma",
        });
        let mut flags: Vec<_> =
            values.chain(dates.into_iter().chain(decimal).map(String::from)).collect();
        if self.file.is_some() {
            let renamed = self.map.iter().filter(|(column, name)| column != name);
            flags.extend(renamed.map(|(column, name)| format!("--map={column}={name}")));
            flags.extend(self.keep_going.then(|| "--keep-going".into()));
        }
        flags
    }

    /// Drops the choices that name what the script or the table no longer has. Returns whether there were any.
    pub(super) fn drop_stale(&mut self, preview: &Preview) -> bool {
        let before = self.clone();
        let is_known = |name: &String| preview.parameters.iter().any(|own| own.name == *name);
        self.values.retain(|name, _| is_known(name));
        self.map.retain(|_, name| name.is_empty() || is_known(name));
        for fault in preview.table.iter().flat_map(|table| &table.faults) {
            match fault {
                Fault::UnknownColumn { name, .. } => _ = self.map.remove(name),
                Fault::Unreadable(ReadError::NoSheet { .. } | ReadError::NoWorkbook) => {
                    self.sheet = None
                }
                _ => {}
            }
        }
        *self != before
    }
}
