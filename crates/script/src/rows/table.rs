//! A CSV file, as spreadsheets save it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use csv::{ByteRecord, Reader, ReaderBuilder, StringRecord};
use deskhand_toolbox::{Code, ToolError, files};

use crate::{Result, invalid};

const MAX_BYTES: u64 = 256 << 20;
/// The header is looked for in this much of the file.
const HEAD_BYTES: u64 = 1 << 20;
const SEPARATORS: [u8; 4] = *b"|\t;,";

pub(super) struct Table {
    path: PathBuf,
    reader: Reader<BufReader<File>>,
    pub separator: u8,
    pub header: StringRecord,
    /// Whether its separators have spaces beside them, as the header shows.
    is_padded: bool,
    /// How many rows have been read, the header included.
    count: u64,
}

fn reader<R: Read>(source: R, separator: u8) -> Reader<R> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(source)
}

fn is_blank(record: &ByteRecord) -> bool {
    record.iter().all(|cell| cell.trim_ascii().is_empty())
}

impl Table {
    /// The separator is the one that gives the header the most columns that are `wanted`.
    pub(super) fn open(path: &Path, wanted: impl Fn(&str) -> bool) -> Result<Self> {
        let unreadable = |error: std::io::Error| {
            ToolError::new(
                Code::InvalidArgs,
                format!("Cannot read {}: {error}. Check the path.", path.display()),
            )
        };
        let mut file = BufReader::new(files::open(path).map_err(unreadable)?);
        if file.get_ref().metadata().map_err(unreadable)?.len() > MAX_BYTES {
            return invalid(format!(
                "{} is over {} MiB. Split it.",
                path.display(),
                MAX_BYTES >> 20
            ));
        }
        let mut head = Vec::new();
        file.by_ref()
            .take(HEAD_BYTES)
            .read_to_end(&mut head)
            .and_then(|_| file.rewind())
            .map_err(unreadable)?;
        // Excel takes a first line such as `sep=;` for an instruction, and not for a row.
        let declared = head
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&head)
            .strip_prefix(b"sep=")
            .and_then(|rest| rest.first());
        if declared.is_some() {
            file.skip_until(b'\n').map_err(unreadable)?;
        }
        let fit = |separator: &u8| {
            let header = reader(head.as_slice(), *separator)
                .into_byte_records()
                .flatten()
                .find(|record| !is_blank(record));
            let header = header.unwrap_or_default();
            (
                header.iter().filter(|cell| wanted(&String::from_utf8_lossy(cell))).count(),
                header.len(),
            )
        };
        let separator =
            declared.copied().or(SEPARATORS.into_iter().max_by_key(fit)).unwrap_or(b',');
        let mut table = Self {
            path: path.into(),
            reader: reader(file, separator),
            separator,
            header: StringRecord::new(),
            is_padded: false,
            count: 0,
        };
        table.header = table.next_record()?.map(|(_, header)| header).unwrap_or_default();
        table.is_padded = table.header.iter().any(|cell| cell.starts_with(' '));
        table.header.trim();
        Ok(table)
    }

    /// The next row that holds anything, with its number and a cell for each column.
    pub(super) fn next(&mut self) -> Result<Option<(u64, StringRecord)>> {
        let Some((row, mut record)) = self.next_record()? else { return Ok(None) };
        let (file, width) = (self.path.display(), self.header.len());
        if record.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            return invalid(format!(
                "Row {row} of {file} has more cells than the header's {width}. Put a value that holds the separator in quotes."
            ));
        }
        if self.is_padded {
            record.trim();
        }
        record.truncate(width);
        (record.len()..width).for_each(|_| record.push_field(""));
        Ok(Some((row, record)))
    }

    fn is_in_open_quote(&self) -> bool {
        let end = self.reader.position().byte();
        let mut tail = [0; 3];
        let read = File::open(&self.path).and_then(|mut file| {
            let length = file.seek(SeekFrom::End(-3))? + 3;
            file.read_exact(&mut tail).map(|()| length)
        });
        read.is_ok_and(|length| end >= length && !tail.contains(&b'"'))
    }

    fn next_record(&mut self) -> Result<Option<(u64, StringRecord)>> {
        let (mut record, file) = (ByteRecord::new(), self.path.display());
        loop {
            let read = self.reader.read_byte_record(&mut record);
            if !read.or_else(|error| invalid(format!("Cannot read {file}: {error}.")))? {
                return Ok(None);
            }
            self.count += 1;
            let row = self.count;
            if is_blank(&record) {
                continue;
            }
            let text = StringRecord::from_byte_record(record)
                .ok()
                .filter(|text| !text.as_slice().contains('\0'));
            let Some(text) = text else {
                return invalid(format!(
                    "{file} is not UTF-8 (row {row}). In Excel or WPS, use Save As and pick \"CSV UTF-8\"; in Notepad, the encoding UTF-8."
                ));
            };
            // Only a quote that is never closed runs into the end of the file.
            if text.as_slice().ends_with('\n') && self.is_in_open_quote() {
                return invalid(format!(
                    "Row {row} of {file} opens a quote that is never closed. Write \"\" for a quote in a value."
                ));
            }
            return Ok(Some((row, text)));
        }
    }
}
