//! A table that is split among machines, each of which keeps results of its own until they are merged.
//!
//! While shards have results, only shards of that split may run, since any other run could not know which rows they are
//! about to enter.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use deskhand_toolbox::{Call, files};

use super::Rows;
use super::journal::{Attempt, Journal, Standing};
use super::results::{RUNNING, Results};
use crate::format::Script;
use crate::{Result, Shard, invalid};

/// The results files and journals of one table and one script. In its methods, no shard means the whole table.
pub(super) struct Shards {
    whole: PathBuf,
    script: PathBuf,
    journals: PathBuf,
}

/// A file that exists while a shard runs, and after it was killed.
pub(super) struct Marker {
    path: PathBuf,
    _lock: File,
}

impl Drop for Marker {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

impl Shards {
    pub(super) fn new(table: &Path, script: &Script, journals: &Path) -> Self {
        let whole = table.with_extension(format!("{}.results.csv", script.name()));
        Self { whole, script: script.path.clone(), journals: journals.into() }
    }

    pub(super) fn results_of(&self, shard: Option<Shard>) -> PathBuf {
        shard.map_or(self.whole.clone(), |shard| self.whole.with_extension(format!("{shard}.csv")))
    }

    pub(super) fn journal_of(&self, shard: Option<Shard>) -> PathBuf {
        Journal::path_in(&self.journals, &self.script, &self.results_of(shard))
    }

    fn marker_of(&self, shard: Shard) -> PathBuf {
        self.results_of(Some(shard)).with_extension("running")
    }

    /// Shows the other machines that share the table's folder that `shard` is running.
    pub(super) fn mark_running(&self, shard: Shard) -> Result<Marker> {
        let path = self.marker_of(shard);
        let file = File::create(&path).map_err(|error| files::failure("write", &path, &error))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                invalid("Another machine is running this shard. Wait for it to end.")
            }
            // A shared folder may have no locks.
            _ => Ok(Marker { path, _lock: file }),
        }
    }

    fn shard_at(&self, results: &Path) -> Option<Shard> {
        let name = Path::new(results.file_stem()?).extension()?.to_str()?;
        let shard = name.replace("-of-", "/").parse().ok()?;
        (self.results_of(Some(shard)) == results).then_some(shard)
    }

    pub(super) fn owns(&self, results: &Path) -> bool {
        results == self.whole || self.shard_at(results).is_some()
    }

    /// The shards that have a results file.
    fn present(&self) -> Vec<Shard> {
        let files = fs::read_dir(self.whole.with_file_name("")).into_iter().flatten().flatten();
        let mut shards: Vec<_> = files.filter_map(|file| self.shard_at(&file.path())).collect();
        shards.sort();
        shards
    }

    /// Fails if a shard of another split than that of `own` has results.
    pub(super) fn check_split(&self, own: Option<Shard>, call: &Call<'_>) -> Result<()> {
        let is_foreign = |shard: &Shard| own.is_none_or(|own| own.count != shard.count);
        let Some(other) = self.present().into_iter().find(is_foreign) else { return Ok(()) };
        invalid(format!(
            "This table is being entered in {count} shards, as {} shows. Go on with --shard I/{count}, or once they have all ended, join their results with `script merge`.",
            call.workspace().show(&self.results_of(Some(other))),
            count = other.count
        ))
    }
}

impl Rows {
    /// Adds the attempts of `shard` to the journal, unless it has later news of them.
    pub(super) fn import(&mut self, shard: Option<Shard>) -> Result<()> {
        let file = self.shards.results_of(shard);
        if !file.exists() {
            return Ok(());
        }
        // The journal is here only if the shard ran on this machine.
        let mut theirs = Journal::read(&self.shards.journal_of(shard))?;
        self.source.merge(&mut Results::new(file, []), &mut theirs)?;
        let is_new = |attempt: &&Attempt| !self.journal.attempts.contains_key(&attempt.id);
        let tried: HashSet<_> =
            theirs.attempts.values().filter(is_new).map(|new| new.identity.exact).collect();
        // A shard's file leaves out the attempts that it has replaced.
        let is_replaced = |own: &&Attempt| {
            let is_shown =
                theirs.attempts.get(&own.id).is_some_and(|it| it.standing != Standing::Replaced);
            shard.is_some()
                && !is_shown
                && own.status().runs_again()
                && tried.contains(&own.identity.exact)
        };
        let replaced: Vec<_> =
            self.journal.attempts.values().filter(is_replaced).map(|own| own.id).collect();
        let mut attempts: Vec<_> = theirs.attempts.into_values().collect();
        attempts.sort_by_key(|attempt| attempt.row);
        for attempt in attempts {
            let known = self.journal.attempts.get(&attempt.id);
            if known.is_none_or(|own| own.statuses.len() < attempt.statuses.len()) {
                self.journal.put(attempt)?;
            }
        }
        replaced
            .into_iter()
            .try_for_each(|id| self.journal.change(id, |own| own.standing = Standing::Replaced))
    }

    /// Joins the results of all shards. Returns a report, and whether every row is settled.
    pub(crate) fn merge_shards(&mut self, call: &Call<'_>) -> Result<(String, bool)> {
        let (shards, show) = (self.shards.present(), |path: &Path| call.workspace().show(path));
        if shards.is_empty() {
            let example = show(&self.shards.results_of(Some(Shard { index: 1, count: 2 })));
            return invalid(format!(
                "No shard has results here. Copy their files, such as {example}, into the table's folder."
            ));
        }
        let split = |shard: &Shard| {
            let count = shard.count;
            (1..=count).map(move |index| Shard { index, count })
        };
        if let Some(missing) = shards.iter().flat_map(split).find(|&shard| !shards.contains(&shard))
        {
            return invalid(format!(
                "{} is missing, so nothing was merged. Copy it here, or run that shard.",
                show(&self.shards.results_of(Some(missing)))
            ));
        }
        if let Some(marker) =
            shards.iter().map(|&shard| self.shards.marker_of(shard)).find(|file| file.exists())
        {
            return invalid(format!(
                "A shard is still running, or was killed, as {} shows. Let it run to its end, or remove that file if it never will.",
                show(&marker)
            ));
        }
        // A shard that ran here has been judged by its marker.
        for &shard in shards.iter().filter(|&&shard| !self.shards.journal_of(Some(shard)).exists())
        {
            let mut theirs = Results::new(self.shards.results_of(Some(shard)), []);
            self.source.merge(&mut theirs, &mut Journal::default())?;
            if theirs.was_running {
                return invalid(format!(
                    "{} is from a shard that had not ended. Copy it again once that has, or delete its column {RUNNING} if it never will.",
                    show(&theirs.path)
                ));
            }
        }
        self.load_attempts(call)?;
        shards.iter().try_for_each(|&shard| self.import(Some(shard)))?;
        self.pair_attempts()?;
        self.journal.attempts.sort_by_cached_key(|_, attempt| attempt.row);
        self.journal.sync()?;
        self.results.rewrite(&self.journal)?;
        for &shard in &shards {
            let file = self.shards.results_of(Some(shard));
            files::rename(&file, &file.with_extension("merged.csv"))
                .map_err(|error| files::failure("rename", &file, &error))?;
            Journal::read(&self.shards.journal_of(Some(shard)))?.retire()?;
        }
        Ok(self.merge_report(shards.len(), call))
    }
}
