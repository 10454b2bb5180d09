//! The result of each row. The same file tells the next run what not to repeat.
//!
//! A row's line is on disk, as `interrupted`, before the row's first step. Its real ending is then
//! written over that line, so however the process dies, the file never lacks a row that began.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use deskhand_toolbox::files;
use ring::digest;

use super::table::Table;
use crate::{Result, invalid};

/// Its name carries the format's version.
const KEY_COLUMN: &str = "deskhand_key_v1";
const OWN_COLUMNS: [&str; 5] = ["row", "status", "seconds", "detail", KEY_COLUMN];

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(crate) enum Status {
    Interrupted,
    Done,
    Failed,
}

/// What a row is known by: its cells, so that it may move or have rows added before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u64);

impl Key {
    pub(super) fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut hash = digest::Context::new(&digest::SHA256);
        for cell in cells {
            hash.update(cell.as_bytes());
            hash.update(&[0]);
        }
        Self(hash.finish().as_ref().iter().take(8).fold(0, |key, &byte| key << 8 | u64::from(byte)))
    }
}

pub(super) struct Results {
    pub path: PathBuf,
    file: File,
    /// How often each row was done, and how often interrupted. A table may hold a row twice.
    earlier: HashMap<Key, [u32; 2]>,
    open: Option<Open>,
}

/// The line of the row under way.
struct Open {
    start: u64,
    began: Instant,
    row: u64,
    key: Key,
    cells: Vec<String>,
}

/// `cells` as a line in which a spreadsheet finds no formula.
fn line<'a>(cells: impl Iterator<Item = &'a str>) -> io::Result<Vec<u8>> {
    let mut writer =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    writer.write_record(cells.map(as_text))?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

fn as_text(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with(['\t', '\r']);
    if is_formula { format!("'{cell}") } else { cell.into() }
}

impl Results {
    pub(super) fn open<'a>(path: &Path, columns: impl Iterator<Item = &'a str>) -> Result<Self> {
        let failed = |error: io::Error| {
            files::failure("write (close it, if a spreadsheet has it open)", path, &error)
        };
        let header: Vec<&str> = OWN_COLUMNS.into_iter().chain(columns).collect();
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
            .map_err(failed)?;
        let is_new = file.metadata().map_err(failed)?.len() == 0;
        let earlier = if is_new { HashMap::new() } else { read_earlier(path, &header)? };
        if file.try_lock().is_err() {
            return invalid(format!(
                "Another run is writing {}. Wait for it to end.",
                path.display()
            ));
        }
        let start = if is_new {
            // Without the mark, Excel reads the file in the system's old encoding.
            ["\u{feff}".as_bytes(), &line(header.into_iter()).map_err(failed)?].concat()
        } else {
            let mut last = [0];
            file.seek(SeekFrom::End(-1))
                .and_then(|_| file.read_exact(&mut last))
                .map_err(failed)?;
            if last == *b"\n" { Vec::new() } else { b"\r\n".into() }
        };
        file.write_all(&start).map_err(failed)?;
        Ok(Self { path: path.into(), file, earlier, open: None })
    }

    /// How an earlier run left such a row, unless it failed. Each line counts for one row.
    pub(super) fn take_earlier(&mut self, key: Key) -> Option<Status> {
        let counts =
            self.earlier.get_mut(&key)?.iter_mut().zip([Status::Done, Status::Interrupted]);
        let (count, status) = counts.into_iter().find(|(count, _)| **count > 0)?;
        *count -= 1;
        Some(status)
    }

    pub(super) fn begin<'a>(
        &mut self,
        row: u64,
        key: Key,
        cells: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let start = self
            .file
            .seek(SeekFrom::End(0))
            .map_err(|error| files::failure("write", &self.path, &error))?;
        self.open = Some(Open {
            start,
            began: Instant::now(),
            row,
            key,
            cells: cells.map(String::from).collect(),
        });
        self.write(Status::Interrupted, "", std::iter::empty())
    }

    /// `detail` is a sentence, so the line is longer than the one that it covers.
    pub(super) fn end<'a>(
        &mut self,
        status: Status,
        detail: &str,
        outputs: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        self.write(status, detail, outputs)
    }

    fn write<'a>(
        &mut self,
        status: Status,
        detail: &str,
        outputs: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let Some(open) = &self.open else { return Ok(()) };
        let seconds = if status == Status::Interrupted {
            String::new()
        } else {
            format!("{:.2}", open.began.elapsed().as_secs_f64())
        };
        // The letter keeps a spreadsheet from taking the key for a number.
        let own = [
            open.row.to_string(),
            status.to_string(),
            seconds,
            detail.into(),
            format!("k{:016x}", open.key.0),
        ];
        let cells: Vec<String> = own
            .into_iter()
            .chain(open.cells.iter().cloned())
            .chain(outputs.map(String::from))
            .collect();
        let written = line(cells.iter().map(String::as_str)).and_then(|line| {
            self.file.seek(SeekFrom::Start(open.start))?;
            self.file.write_all(&line)?;
            self.file.sync_data()
        });
        written.map_err(|error| files::failure("write", &self.path, &error))
    }
}

fn read_earlier(path: &Path, header: &[&str]) -> Result<HashMap<Key, [u32; 2]>> {
    let mut table = Table::open(path, |column| column == KEY_COLUMN)?;
    let plain = |column: &str| as_text(column).to_lowercase();
    if !table.header.iter().map(plain).eq(header.iter().map(|column| plain(column))) {
        return invalid(format!(
            "{} has other columns than this run would write. Move it away to start afresh.",
            path.display()
        ));
    }
    if table.separator != b',' {
        return invalid(format!(
            "{} was saved with another separator. Save it with commas, or move it away to start afresh.",
            path.display()
        ));
    }
    let mut earlier = HashMap::<_, [u32; 2]>::new();
    while let Some((row, record)) = table.next()? {
        let key =
            record[4].strip_prefix('k').and_then(|digits| u64::from_str_radix(digits, 16).ok());
        match (key.map(Key), record[1].trim().parse()) {
            (Some(key), Ok(Status::Done)) => earlier.entry(key).or_default()[0] += 1,
            (Some(key), Ok(Status::Interrupted)) => earlier.entry(key).or_default()[1] += 1,
            (Some(_), Ok(Status::Failed)) => {}
            _ => {
                return invalid(format!(
                    "Row {row} of {} lacks its key, or a status of done, failed or interrupted. Mend or remove it.",
                    path.display()
                ));
            }
        }
    }
    Ok(earlier)
}
