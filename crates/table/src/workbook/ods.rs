//! Reads the displayed text of an `.ods` file's cells, which the file stores beside each number and date.

use std::collections::HashMap;
use std::io::{BufReader, Cursor};
use std::ops::Range;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

use super::CellPosition;

/// The limit on displayed texts, which is more than any sheet that fits in memory has.
const MAX_TEXTS: usize = 10_000_000;

#[derive(Default)]
pub(super) struct DisplayedCells {
    pub texts: HashMap<CellPosition, String>,
    pub merged: Vec<Dimensions>,
    pub hidden_rows: Vec<Range<u32>>,
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(element.try_get_attribute(name).ok()??.value.to_string())
}

fn count(element: &BytesStart<'_>, name: &str) -> u32 {
    attribute(element, name).and_then(|count| count.parse().ok()).unwrap_or(1)
}

/// The `count` rows or columns that come after `previous`.
fn following(previous: &Range<u32>, count: u32) -> Range<u32> {
    previous.end..previous.end.saturating_add(count)
}

impl DisplayedCells {
    /// Reads the displayed texts and the merged cells of the sheet at `index`.
    pub(super) fn read(file: &[u8], index: usize) -> Result<Self, Box<dyn std::error::Error>> {
        let mut archive = zip::ZipArchive::new(Cursor::new(file))?;
        let mut reader =
            quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml")?));
        reader.config_mut().expand_empty_elements = true;
        let (mut shown, mut buffer, mut sheets) = (Self::default(), Vec::new(), 0);
        let (mut rows, mut columns) = (0..0_u32, 0..0_u32);
        // The current cell's text so far, if the cell holds a number or a date.
        let mut text = None::<String>;
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer)? {
                Event::Start(element) => match element.name().as_ref() {
                    "table:table" => sheets += 1,
                    _ if sheets != index + 1 => {}
                    "table:table-row" => {
                        rows = following(&rows, count(&element, "table:number-rows-repeated"));
                        columns = 0..0;
                        if attribute(&element, "table:visibility")
                            .is_some_and(|state| state != "visible")
                        {
                            shown.hidden_rows.push(rows.clone());
                        }
                    }
                    "table:table-cell" | "table:covered-table-cell" => {
                        let repeats = count(&element, "table:number-columns-repeated");
                        columns = following(&columns, repeats);
                        text = attribute(&element, "office:value-type")
                            .filter(|kind| kind != "string")
                            .map(|_| String::new());
                        if let span @ 2.. = count(&element, "table:number-rows-spanned") {
                            let last = (rows.start.saturating_add(span - 1), columns.start);
                            shown.merged.push(Dimensions::new((rows.start, columns.start), last));
                        }
                    }
                    "office:annotation" => {
                        _ = reader.read_to_end_into(element.name(), &mut Vec::new())?
                    }
                    "text:s" => text.iter_mut().for_each(|text| text.push(' ')),
                    _ => {}
                },
                Event::Text(part) => {
                    text.iter_mut().for_each(|text| text.push_str(&part.xml10_content()))
                }
                Event::End(element) if element.name().as_ref() == "table:table-cell" => {
                    let Some(text) = text.take().filter(|text| !text.trim().is_empty()) else {
                        continue;
                    };
                    if shown.texts.len() + rows.len() * columns.len() > MAX_TEXTS {
                        return Err(format!("it has over {MAX_TEXTS} numbers").into());
                    }
                    let positions = rows
                        .clone()
                        .flat_map(|row| columns.clone().map(move |column| (row, column)));
                    shown.texts.extend(positions.map(|position| (position, text.clone())));
                }
                Event::Eof => return Ok(shown),
                _ => {}
            }
        }
    }
}
