//! Reads CSV files with any common separator and encoding, and writes CSV lines.

use csv::{Reader, ReaderBuilder, StringRecord};
use deskhand_toolbox::text::{Encoding, Text};

use crate::{ReadError, Result, Sheet};

/// The candidate separators. If several fit equally well, the last one wins.
const SEPARATORS: [u8; 4] = *b"|\t;,";
/// The separator is detected from this many rows.
const SAMPLE_ROWS: usize = 50;
/// A line that is appended to the text. An unclosed quote swallows it, which is how that error is detected.
const SENTINEL: &str = "\0";

fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes())
}

fn decode(bytes: Vec<u8>, encoding: Option<&'static Encoding>) -> Result<String> {
    let Some(Text { content, encoding, .. }) = Text::decode(&bytes, encoding) else {
        return Err(ReadError::NotText);
    };
    if let Some(at) = content.find(['\u{fffd}', '\0']) {
        let line = content[..at].matches('\n').count() + 1;
        return Err(ReadError::WrongEncoding { line, encoding: encoding.name() });
    }
    if content.trim_start().starts_with('<')
        && content.contains("</")
        && content.trim_end().ends_with('>')
    {
        return Err(ReadError::Markup);
    }
    let mut text = content.replace("\r\n", "\n");
    drop(content);
    drop(bytes);
    if text.contains('\r') {
        text = text.replace('\r', "\n");
    }
    Ok(text + "\n" + SENTINEL)
}

pub(crate) fn read(
    bytes: Vec<u8>,
    encoding: Option<&'static Encoding>,
    is_heading: &dyn Fn(&str) -> bool,
) -> Result<Sheet> {
    let text = decode(bytes, encoding)?;
    // Excel treats a first line such as `sep=;` as an instruction, and not as a row.
    let declared = text
        .strip_prefix("sep=")
        .and_then(|rest| rest.split_once('\n'))
        .filter(|(line, _)| line.starts_with(|c: char| c.is_ascii_punctuation() || c == '\t'));
    let text = declared.map_or(&*text, |(_, rest)| rest);
    let fit = |&separator: &u8| {
        let rows = reader(text, separator).into_records().take(SAMPLE_ROWS).flatten();
        rows.map(|row| {
            (row.iter().filter(|cell| is_heading(unquoted(cell).trim())).count(), row.len())
        })
        .max()
    };
    let separator = match declared {
        Some((line, _)) => line.as_bytes()[0],
        None => SEPARATORS.into_iter().max_by_key(fit).unwrap_or(b','),
    };
    let (mut reader, mut record) = (reader(text, separator), StringRecord::new());
    let (mut sheet, mut row) = (Sheet::default(), 0);
    loop {
        // The reader skips empty lines, but a spreadsheet counts them as rows.
        let rest = &text.as_bytes()[reader.position().byte() as usize..];
        row += 1 + rest.iter().take_while(|&&byte| byte == b'\n').count() as u32;
        reader
            .read_record(&mut record)
            .map_err(|error| ReadError::BadRow { row, why: error.to_string() })?;
        match record.as_slice() {
            SENTINEL => return Ok(sheet),
            all if all.ends_with(SENTINEL) => return Err(ReadError::OpenQuote(row)),
            _ => {}
        }
        for (column, cell) in record.iter().enumerate() {
            sheet.push(row, column, as_shown(unquoted(cell)), None)?;
        }
    }
}

/// Strips the quotes that the reader leaves on a cell that has a space before its opening quote.
fn unquoted(cell: &str) -> &str {
    let inner = || cell.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"');
    inner().filter(|inner| !inner.contains('"')).unwrap_or(cell)
}

/// Unwraps `="007"` and `'007`, which exports write to keep a code's leading zeros, and the `'=1+1` of [`csv_line`].
fn as_shown(cell: &str) -> &str {
    let formula =
        || cell.strip_prefix("=\"")?.strip_suffix('"').filter(|inner| !inner.contains('"'));
    let is_code = |rest: &&str| {
        !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit() || b".-X".contains(&byte))
    };
    formula()
        .or(cell.strip_prefix('\'').filter(|rest| is_code(rest) || needs_escape(rest)))
        .unwrap_or(cell)
}

/// Whether a spreadsheet would run `cell` as a formula, or it would be read back as the escape of one.
fn needs_escape(cell: &str) -> bool {
    let cell = cell.trim_start_matches('\'');
    let is_number = cell.strip_prefix('-').is_some_and(|rest| {
        !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte))
    });
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with(['\t', '\r']);
    is_formula && !is_number
}

/// Formats `cells` as a line of CSV, escaping any cell that a spreadsheet would run as a formula.
pub fn csv_line<'a>(cells: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    let as_text = |cell: &str| if needs_escape(cell) { format!("'{cell}") } else { cell.into() };
    let mut writer =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    // Writing to memory cannot fail.
    let _ = writer.write_record(cells.into_iter().map(as_text));
    writer.into_inner().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rows(bytes: impl Into<Vec<u8>>) -> Result<Vec<(u64, Vec<String>)>> {
        let sheet = read(bytes.into(), None, &|cell| cell == "a")?;
        Ok(sheet.rows().map(|row| (row.number, row.texts().map(String::from).collect())).collect())
    }

    #[test]
    fn rows_have_the_numbers_that_a_spreadsheet_gives_them() {
        let read = rows("x, y\r\n\r\na;b\r\n\"1\r\n2\";=\"007\"\r\n;\r\n\r\n;'08").unwrap();
        let wanted =
            [(1, vec!["x, y"]), (3, vec!["a", "b"]), (4, vec!["1\n2", "007"]), (7, vec!["", "08"])];
        assert_eq!(format!("{read:?}"), format!("{wanted:?}"));
    }

    #[test]
    fn only_what_could_be_a_formula_is_marked_as_text() {
        assert_eq!(csv_line(["-11.50", "-1+1", "=A1"]), b"-11.50,'-1+1,'=A1\r\n");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_written_line_reads_back(cells in prop::collection::vec("['=+@x]{1,3}x[x\",;\n中 ]{0,5}x", 1..4)) {
            let line = [&b"a,a\n"[..], &csv_line(cells.iter().map(String::as_str))].concat();
            prop_assert_eq!(&rows(line).unwrap()[1].1, &cells);
        }

        #[test]
        fn any_text_is_read_or_refused(text in "(sep=|a|,|;|\"|\r|\n| |中|=){0,12}") {
            prop_assert!(rows(text).map_or_else(|why| matches!(why, ReadError::OpenQuote(_)), |rows| rows.len() <= 12));
        }
    }
}
