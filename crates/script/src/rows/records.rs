//! Reads a table file for `for_each`, with the checks that a batch's table gets.

use std::path::Path;

use deskhand_table::Options;
use deskhand_toolbox::Call;

use super::columns::ColumnMatcher;
use super::table::Table;
use crate::fields;
use crate::format::{Param, Params, Spelling};

/// Returns each record as a value. The script uses the columns that are named in `used`.
pub(crate) fn records(
    path: &Path,
    used: Vec<String>,
    spelling: Spelling,
    call: &Call<'_>,
) -> Result<Vec<String>, String> {
    let mut params: Params = used.into_iter().map(|name| (name, Param::default())).collect();
    let matcher = ColumnMatcher { params: &params, map: &[] };
    let is_heading = |text: &str| params.is_empty() || matcher.is_heading(text);
    let mut sheets = deskhand_table::read(path, Options::default(), &is_heading)
        .map_err(|error| error.to_string())?;
    sheets.retain(|sheet| sheet.rows().len() > 0);
    let Some(first) = sheets.first() else { return Ok(Vec::new()) };
    let first: Vec<_> = first.row(0).texts().map(String::from).collect();
    if params.is_empty() {
        params.extend(first.iter().map(|name| (name.clone(), Param::default())));
    }
    let matcher = ColumnMatcher { params: &params, map: &[] };
    let fitting = sheets.into_iter().filter_map(|sheet| {
        let (header, _) = matcher.find_header(&sheet)?;
        Some((header, sheet))
    });
    let (header, sheet) = match <[_; 1]>::try_from(fitting.collect::<Vec<_>>()) {
        Ok([only]) => only,
        Err(all) if all.is_empty() => {
            let names: Vec<_> = params.keys().collect();
            return Err(format!("The script uses the columns {names:?}, and it has {first:?}."));
        }
        Err(_) => return Err("Several of its sheets have those columns. Keep only one.".into()),
    };
    let (columns, faults) = matcher.columns(&sheet.row(header), &[]);
    let mut table = Table::new(sheet, header, columns, None, spelling);
    table.faults = faults;
    table.check(false)?;
    table.remarks().iter().for_each(|remark| call.toolbox().events().notice(remark));
    let record = |row| {
        let values = table.values(&row)?;
        let named = values.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        Ok(fields::record(table.public_cells(&row).into_iter().chain(named)))
    };
    table.rows().map(record).collect()
}
