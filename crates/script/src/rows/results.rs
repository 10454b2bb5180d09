//! The results file: a report of the journal, which the user may open, sort and save at any time.
//!
//! Each line ends its own columns with a token, which names its attempt and the status that it showed.
//! That tells a status that the user has changed from one in a copy that is merely old.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use deskhand_table::{Options, csv_line};
use deskhand_toolbox::{RowStatus, files};
use indexmap::IndexSet;

use super::columns::unique;
use super::identity::{Identity, hash};
use super::journal::{Attempt, Journal, Standing};
use crate::{Result, invalid};

/// The column of the tokens. Its name carries the format's version.
const TOKEN: &str = "deskhand_key_v2";
/// The token column of version 1, which holds a hash of all the row's cells and has no journal behind it.
const V1_TOKEN: &str = "deskhand_key_v1";
/// An empty column that a shard's file has until its run ends, so that a copy made before then shows it too.
pub(super) const RUNNING: &str = "deskhand_running";
pub(super) const OWN_COLUMNS: [&str; 5] = ["row", "status", "seconds", "detail", TOKEN];
/// While someone else holds or changes the file, it is written anew at most this often.
const REWRITE_PAUSE: Duration = Duration::from_secs(5);

/// Pairs of a column and its text.
pub(super) type Cells = Vec<(String, String)>;

#[derive(Default)]
pub(super) struct Results {
    pub path: PathBuf,
    /// The columns that follow [`OWN_COLUMNS`].
    columns: IndexSet<String>,
    /// What the user has written in columns of their own, by attempt, and on lines of their own.
    notes: HashMap<u64, Cells>,
    own_lines: Vec<Cells>,
    /// The file's size and time after the last write, as long as it shows the whole journal.
    stamp: Option<(u64, SystemTime)>,
    /// The attempts whose lines end the file, from the oldest that is under way, and the offset of the first.
    tail: Vec<u64>,
    tail_start: u64,
    rewritten_at: Option<Instant>,
    /// Whether the file had the column [`RUNNING`] when it was last merged.
    pub was_running: bool,
}

fn stamp_of(path: &Path) -> Option<(u64, SystemTime)> {
    fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok()
}

/// Formats an attempt's token. The leading letter keeps a spreadsheet from reading it as a number.
fn token(attempt: &Attempt) -> String {
    let Attempt { id, identity: Identity { exact, loose, content }, given, statuses, .. } = attempt;
    format!("k{id:x}-{:x}-{exact:x}-{loose:x}-{content:x}-{given:x}", statuses.len())
}

fn numbers_in(token: &str) -> Option<Vec<u64>> {
    token
        .strip_prefix(['k', 'K'])?
        .split('-')
        .map(|part| u64::from_str_radix(part, 16).ok())
        .collect()
}

impl Results {
    pub(super) fn new(path: PathBuf, columns: impl IntoIterator<Item = String>) -> Self {
        Self { path, columns: columns.into_iter().collect(), ..Self::default() }
    }

    /// Adds or removes the column [`RUNNING`], as of the next rewrite.
    pub(super) fn mark_running(&mut self, is_running: bool) {
        match is_running {
            true => self.columns.insert(RUNNING.into()),
            false => self.columns.shift_remove(RUNNING),
        };
    }

    /// Adds the user's verdicts to the journal, and any attempts that the journal lacks, as it does on another machine.
    ///
    /// A line of version 1 holds no identity. `identify` computes that from the line's cells and its hash, and `given` is
    /// the hash of the values that are given beside the table.
    pub(super) fn merge(
        &mut self,
        journal: &mut Journal,
        identify: &dyn Fn(&Cells, Option<u64>) -> Identity,
        given: u64,
    ) -> Result<()> {
        let file = self.path.display();
        self.rewritten_at = Some(Instant::now());
        if !self.path.exists() {
            return Ok(());
        }
        let is_token =
            |text: &str| [TOKEN, V1_TOKEN].iter().any(|own| own.eq_ignore_ascii_case(text));
        let sheets = deskhand_table::read(&self.path, Options::default(), &is_token);
        let sheets = sheets.or_else(|why| invalid(format!("{file}: {why}")))?;
        let Some(sheet) = sheets.first().filter(|sheet| sheet.rows().len() > 0) else {
            return Ok(());
        };
        // Sorting may have moved the header too.
        let Some(header) = sheet.rows().find(|row| row.texts().any(is_token)) else {
            return invalid(format!(
                "{file} has lost its column {TOKEN}. Put it back, or remove the file to start afresh."
            ));
        };
        let own =
            |text: &'_ str| OWN_COLUMNS.into_iter().find(|own| own.eq_ignore_ascii_case(text));
        let names = unique(
            header
                .texts()
                .map(|text| if is_token(text) { TOKEN } else { own(text).unwrap_or(text) }),
            &[],
        );
        self.was_running = names.iter().any(|name| name == RUNNING);
        let (mut notes, mut own_lines, mut repeats) = (HashMap::new(), Vec::new(), HashMap::new());
        for line in sheet.rows().filter(|line| line.number != header.number) {
            let mut cells: Cells =
                names.iter().cloned().zip(line.texts().map(String::from)).collect();
            let field =
                |name| names.iter().position(|own| own == name).map_or("", |at| line.text(at));
            let (row, status) =
                (field("row").parse().unwrap_or_default(), field("status").parse::<RowStatus>());
            let (token, status) = match (numbers_in(field(TOKEN)), status) {
                (None, Err(_)) => {
                    own_lines.push(cells);
                    continue;
                }
                (Some(token), Ok(status)) if matches!(token.len(), 1 | 6) => (token, status),
                _ => {
                    return invalid(format!(
                        "Row {} of {file} lacks its key, or a status of done, failed, skipped, check or interrupted. Mend it.",
                        line.number
                    ));
                }
            };
            cells.retain(|(name, _)| !OWN_COLUMNS.contains(&name.as_str()));
            let (id, version) = match *token.as_slice() {
                [id, version, ..] => (id, version as usize),
                _ => {
                    let repeat =
                        repeats.entry((token[0], row)).and_modify(|count| *count += 1).or_insert(0);
                    (hash([token[0], row, *repeat].map(u64::to_le_bytes)), 1)
                }
            };
            let Some(known) = journal.attempts.get(&id) else {
                let (identity, given) = match *token.as_slice() {
                    [_, _, exact, loose, content, given] => {
                        (Identity { exact, loose, content }, given)
                    }
                    _ => (identify(&cells, token.first().copied()), given),
                };
                journal.put(Attempt {
                    corrects: None,
                    id,
                    row,
                    identity,
                    given,
                    statuses: vec![status; version.clamp(1, 100)],
                    seconds: field("seconds").parse().ok(),
                    detail: field("detail").into(),
                    problem: None,
                    cells: Attempt::pack(&cells),
                    standing: Standing::Current,
                })?;
                continue;
            };
            let recorded = known.cells();
            cells.retain(|(name, text)| {
                !text.is_empty() && recorded.iter().all(|(own, _)| !own.eq_ignore_ascii_case(name))
            });
            notes.extend((!cells.is_empty()).then_some((id, cells)));
            // A line that shows an older status cannot have a row entered again.
            let is_verdict = known.statuses.get(version.wrapping_sub(1)) != Some(&status)
                && (status == RowStatus::Done
                    || (status.runs_again() && version >= known.statuses.len()));
            if is_verdict && status != known.status() && known.standing != Standing::Replaced {
                journal.change(id, |attempt| attempt.statuses.push(status))?;
            }
        }
        (self.notes, self.own_lines) = (notes, own_lines);
        Ok(())
    }

    fn line_of(&self, attempt: &Attempt) -> Vec<u8> {
        let seconds = attempt.seconds.map(|seconds| format!("{seconds:.2}")).unwrap_or_default();
        let own = [
            attempt.row.to_string(),
            attempt.status().to_string(),
            seconds,
            attempt.detail.clone(),
            token(attempt),
        ];
        let mut cells = attempt.cells();
        cells.extend(self.notes.get(&attempt.id).into_iter().flatten().cloned());
        csv_line(
            own.iter()
                .map(String::as_str)
                .chain(self.columns.iter().map(|name| text_in(&cells, name))),
        )
    }

    /// Rewrites the whole file. The user's changes must have been merged first.
    pub(super) fn rewrite(&mut self, journal: &Journal) -> Result<()> {
        (self.stamp, self.rewritten_at) = (None, Some(Instant::now()));
        let shown =
            || journal.attempts.values().filter(|attempt| attempt.standing != Standing::Replaced);
        let theirs = self.notes.values().chain(&self.own_lines).flatten().cloned();
        let filled =
            shown().flat_map(Attempt::cells).chain(theirs).filter(|(_, text)| !text.is_empty());
        self.columns.extend(
            filled.map(|(name, _)| name).filter(|name| !OWN_COLUMNS.contains(&name.as_str())),
        );
        let header = || OWN_COLUMNS.into_iter().chain(self.columns.iter().map(String::as_str));
        // Without a byte order mark, Excel reads the file in the system's legacy encoding.
        let mut bytes = ["\u{feff}".as_bytes(), &csv_line(header())].concat();
        let tail: HashSet<_> = self.tail.iter().collect();
        let settled = shown().filter(|attempt| !tail.contains(&attempt.id));
        bytes.extend(settled.flat_map(|attempt| self.line_of(attempt)));
        bytes.extend(
            self.own_lines
                .iter()
                .flat_map(|cells| csv_line(header().map(|name| text_in(cells, name)))),
        );
        self.tail_start = bytes.len() as u64;
        bytes.extend(self.tail_lines(journal).concat());
        files::write_own(&self.path, &bytes)?;
        self.stamp = stamp_of(&self.path);
        Ok(())
    }

    /// Whether the file is as we left it, and shows all of the journal.
    pub(super) fn is_current(&self) -> bool {
        self.stamp.is_some() && self.stamp == stamp_of(&self.path)
    }

    pub(super) fn is_rewrite_due(&self) -> bool {
        self.stamp.is_none() && self.rewritten_at.is_none_or(|then| then.elapsed() > REWRITE_PAUSE)
    }

    fn tail_lines(&self, journal: &Journal) -> Vec<Vec<u8>> {
        self.tail.iter().map(|id| self.line_of(&journal.attempts[id])).collect()
    }

    /// Adds or replaces the line of the attempt `id`, unless someone else has changed the file or holds it.
    pub(super) fn update_line(&mut self, id: u64, journal: &Journal) {
        if !self.tail.contains(&id) {
            self.tail.push(id);
        }
        let lines = self.tail_lines(journal);
        let write = || -> io::Result<()> {
            let mut file = File::options().write(true).open(&self.path)?;
            file.seek(SeekFrom::Start(self.tail_start))?;
            file.write_all(&lines.concat())?;
            let end = file.stream_position()?;
            file.set_len(end)
        };
        let is_written = self.is_current() && write().is_ok();
        self.stamp = stamp_of(&self.path).filter(|_| is_written);
        let has_ended = |id: &&u64| journal.attempts[*id].seconds.is_some();
        let ended = self.tail.iter().take_while(has_ended).count();
        self.tail.drain(..ended);
        self.tail_start += lines[..ended].iter().map(|line| line.len() as u64).sum::<u64>();
    }
}

pub(super) fn text_in<'a>(cells: &'a Cells, column: &str) -> &'a str {
    cells.iter().find(|(name, _)| name == column).map_or("", |(_, text)| text)
}
