//! Matches a table's columns with a script's parameters.

use std::collections::HashSet;

use deskhand_table::{Row, Sheet, normalise_width};

use super::fault::Fault;
use crate::format::{Params, Spelling, Type};

/// The header is looked for in this many rows.
const HEADER_ROWS: usize = 50;

pub(super) struct Column {
    /// Its heading, made unique.
    pub name: String,
    pub param: Option<Binding>,
    /// Whether the user has said that it gives no parameter.
    pub is_unused: bool,
}

pub(super) struct Binding {
    pub name: String,
    pub kind: Type,
    pub spelling: Spelling,
    pub is_secret: bool,
}

/// A heading without its case, spaces and marks such as `*`.
pub(super) fn normalise_heading(heading: &str) -> String {
    normalise_width(heading).to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Like [`normalise_heading`], but also without a unit or a remark in brackets.
fn stem(heading: &str) -> String {
    let heading = normalise_width(heading);
    let end = heading.char_indices().skip(1).find(|&(_, c)| "([【".contains(c));
    let rest =
        heading.rfind([')', ']', '】']).filter(|&at| end.is_some_and(|(start, _)| start < at));
    normalise_heading(&heading[..end.map_or(heading.len(), |(at, _)| at)])
        + &rest.map_or_else(String::new, |at| normalise_heading(&heading[at..]))
}

/// `headings`, with a number after each that is taken or that came before.
pub(super) fn unique<'a>(headings: impl Iterator<Item = &'a str>, taken: &[&str]) -> Vec<String> {
    let mut taken: HashSet<_> = taken.iter().map(|name| name.to_lowercase()).collect();
    let rename = |heading: &str| {
        let mut names =
            (1..).map(
                |number| if number == 1 { heading.into() } else { format!("{heading} ({number})") },
            );
        names.find(|name: &String| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    headings.map(rename).collect()
}

/// Matches headings with a script's parameters, and with the user's `--map`.
pub(super) struct ColumnMatcher<'a> {
    pub params: &'a Params,
    /// Pairs of a column and the parameter that it gives.
    pub map: &'a [(String, String)],
}

impl ColumnMatcher<'_> {
    /// Returns how well a heading fits its parameter (higher is better), and that parameter. An empty name marks the
    /// column as unused.
    fn param_of(&self, heading: &str) -> Option<(u8, &str)> {
        let (whole, stem) = (normalise_heading(heading), stem(heading));
        let (params, map) = (|| self.params.keys(), || self.map.iter());
        let mapped = map()
            .find(|(column, _)| normalise_heading(column) == whole)
            .or_else(|| map().find(|(column, _)| normalise_heading(column) == stem));
        let by_name = |grade, name: &String| {
            Some((grade, params().find(|param| normalise_heading(param) == *name)?.as_str()))
        };
        let exact = params().find(|param| *param == heading).map(|param| (2, param.as_str()));
        (mapped.map(|(_, param)| (3, param.as_str())))
            .or(exact)
            .or_else(|| by_name(2, &whole))
            .or_else(|| by_name(1, &stem))
            .filter(|_| !heading.is_empty())
    }

    pub(super) fn is_heading(&self, text: &str) -> bool {
        self.param_of(text).is_some_and(|(_, param)| !param.is_empty())
    }

    /// The index of the first row that names the most parameters, and how many it names.
    pub(super) fn find_header(&self, sheet: &Sheet) -> Option<(usize, usize)> {
        let count = |row: Row<'_>| row.texts().filter(|text| self.is_heading(text)).count();
        let counts = sheet.rows().take(HEADER_ROWS).map(count).enumerate();
        counts.rev().max_by_key(|&(_, count)| count).filter(|&(_, count)| count > 0)
    }

    /// Returns the columns under `header`, with names that differ from those in `taken`, and the faults of the match.
    pub(super) fn columns(&self, header: &Row<'_>, taken: &[&str]) -> (Vec<Column>, Vec<Fault>) {
        let (params, mut faults) = (self.params, Vec::new());
        for (column, param) in self.map {
            if !param.is_empty() && !params.contains_key(param) {
                let known = params.keys().cloned().collect();
                faults.push(Fault::UnknownParameter { name: param.clone(), known });
            }
            if !header.texts().any(|heading| {
                [normalise_heading(heading), stem(heading)].contains(&normalise_heading(column))
            }) {
                let known = header.texts().map(String::from).collect();
                faults.push(Fault::UnknownColumn { name: column.clone(), known });
            }
        }
        let fits: Vec<_> = header.texts().map(|heading| self.param_of(heading)).collect();
        let rivals = |(grade, param): (u8, &str)| {
            fits.iter()
                .flatten()
                .filter(|&&(other, own)| own == param && other >= grade)
                .map(|fit| fit.0)
                .collect::<Vec<_>>()
        };
        let column = |(name, fit): (String, &Option<(u8, &str)>)| {
            let is_unused = fit.is_some_and(|(_, param)| param.is_empty());
            let param = match fit.filter(|_| !is_unused).map(|fit| (fit, rivals(fit))) {
                Some(((_, name), rivals)) if rivals.len() == 1 => {
                    params.get(name).map(|param| Binding {
                        name: name.into(),
                        kind: Type::of(param).unwrap_or(Type::Text),
                        spelling: Spelling::default(),
                        is_secret: param.secret,
                    })
                }
                Some(((grade, param), rivals)) if rivals.iter().all(|&other| other == grade) => {
                    let fault = Fault::TwoColumns(param.into());
                    faults.extend((!faults.contains(&fault)).then_some(fault));
                    None
                }
                _ => None,
            };
            Column { name, param, is_unused }
        };
        let columns = unique(header.texts(), taken).into_iter().zip(&fits).map(column).collect();
        (columns, faults)
    }
}
