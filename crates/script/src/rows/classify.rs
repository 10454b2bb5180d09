//! Tells a table's records from its other rows, such as totals, units and notes.

use std::sync::LazyLock;

use deskhand_table::{Cell, Row, Value, normalise_width, number};
use regex::Regex;

use super::columns::{Column, normalise_heading};
use super::fault::OtherRow;
use crate::format::BadValue;
use crate::pattern;

/// A spreadsheet keeps fifteen digits of a number.
const LOSES_DIGITS: f64 = 1e15;

pub(super) enum RowKind {
    Record,
    /// The row is certainly that, and is skipped.
    Other(OtherRow),
    /// The row may be that, or a record.
    Doubtful(OtherRow),
}

/// Classifies the rows under a header, from the top down.
pub(super) struct RowClassifier<'a> {
    header: Row<'a>,
    columns: &'a [Column],
    /// Each column's sum over all the records so far, and over those since the last total.
    sums: Vec<[f64; 2]>,
    records: usize,
    /// Whether a row of totals has come, and no record since.
    is_below_totals: bool,
}

fn amount(cell: Cell<'_>) -> Option<f64> {
    match cell.value {
        Some(Value::Number(number)) => Some(number),
        _ if !cell.text.contains(|c: char| c.is_ascii_digit()) => None,
        _ => cell.text.parse().ok().or_else(|| Some(number::readings(cell).first()?.1.as_f64())),
    }
}

impl<'a> RowClassifier<'a> {
    pub(super) fn under(header: Row<'a>, columns: &'a [Column]) -> Self {
        Self {
            header,
            columns,
            sums: vec![[0.0; 2]; columns.len()],
            records: 0,
            is_below_totals: false,
        }
    }

    pub(super) fn classify(&mut self, row: &Row<'_>, next: Option<&Row<'_>>) -> RowKind {
        let kind = self.kind_of(row, next);
        for (column, sums) in self.sums.iter_mut().enumerate() {
            match kind {
                RowKind::Record => {
                    let amount = amount(row.cell(column)).unwrap_or_default();
                    sums.iter_mut().for_each(|sum| *sum += amount);
                }
                RowKind::Other(OtherRow::Totals) => sums[1] = 0.0,
                _ => {}
            }
        }
        self.records += usize::from(matches!(kind, RowKind::Record));
        match kind {
            RowKind::Record => self.is_below_totals = false,
            RowKind::Other(what) | RowKind::Doubtful(what) => {
                self.is_below_totals |= what == OtherRow::Totals;
            }
        }
        kind
    }

    fn kind_of(&self, row: &Row<'_>, next: Option<&Row<'_>>) -> RowKind {
        static TOTAL: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?i)^((grand |sub-? ?)?totals?( amount)?|sum|summe|gesamt|(本.|.{0,2}[月页])?[合总小累共] *计|总和|汇总)\s*($|[:(\d])",
            )
        });
        static SIGNATURE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?i)^((制 *表|填 *表|制 *单|填 *报|审 *核|复 *核|审 *批|批 *准|经 *办|.{0,2}负责) *人?|(prepared|checked|reviewed|approved|signed) by) *:",
            )
        });
        static UNIT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?i)^([(\[【].*[)\]】]|\p{Sc}|%|[万千]?元|[个件台吨米]|千克|公斤|usd|eur|gbp|cny|rmb|[km]?[gml]|pcs|units?|单位.*|[ymd]{2,4}([-/.][ymd]{2,4}){2})$",
            )
        });
        let filled = || row.texts().filter(|text| !text.is_empty());
        let is_heading = |(text, heading): (&str, &str)| {
            text.len() <= heading.len() * 3 && normalise_heading(text) == normalise_heading(heading)
        };
        if row.texts().len() == self.header.texts().len()
            && row.texts().zip(self.header.texts()).all(is_heading)
        {
            return RowKind::Other(OtherRow::Header);
        }
        let used =
            || (0..self.columns.len()).filter(|&column| self.columns[column].param.is_some());
        let has_gap = used().any(|column| row.text(column).is_empty());
        let adds_up = || {
            let is_sum = |amount: f64, sums: [f64; 2]| {
                amount != 0.0 && sums.iter().any(|sum| (sum - amount).abs() < 0.0051)
            };
            self.sums.iter().zip(0..).any(|(&sums, column)| {
                amount(row.cell(column)).is_some_and(|amount| is_sum(amount, sums))
            })
        };
        let first = normalise_width(filled().next().unwrap_or_default());
        if self.is_below_totals && SIGNATURE.is_match(&first) {
            return RowKind::Other(OtherRow::Note);
        }
        // The word alone is not enough, since a firm may be called Total.
        if TOTAL.is_match(&first) && self.records > 0 {
            let is_sum = adds_up() && (has_gap || next.is_none() || self.records > 1);
            // A formula that was never calculated has no value.
            let is_uncalculated =
                has_gap && filled().skip(1).all(|text| amount(text.into()) == Some(0.0));
            if is_sum || is_uncalculated {
                return RowKind::Other(OtherRow::Totals);
            }
            if has_gap || next.is_none() {
                return RowKind::Doubtful(OtherRow::Totals);
            }
        }
        let is_unit = |text: &str| UNIT.is_match(&normalise_width(text));
        let is_over_number = || {
            next.is_some_and(|next| {
                row.texts()
                    .zip(0..)
                    .any(|(text, column)| is_unit(text) && amount(next.cell(column)).is_some())
            })
        };
        let is_note = || {
            first.contains(':')
                || first.starts_with(['#', '*', '注'])
                || first.split(' ').count() > 3
        };
        let has_only_numbers = || {
            row.texts()
                .zip(0..)
                .all(|(text, column)| text.is_empty() || amount(row.cell(column)).is_some())
        };
        if self.records == 0 && is_over_number() {
            match filled().all(is_unit) {
                true => RowKind::Other(OtherRow::Units),
                false => RowKind::Doubtful(OtherRow::Units),
            }
        } else if self.records > 1 && has_gap && has_only_numbers() && adds_up() {
            RowKind::Doubtful(OtherRow::Totals)
        } else if has_gap
            && used().count() > 1
            && is_note()
            && filled().skip(1).all(|text| normalise_width(text).contains(':'))
        {
            RowKind::Doubtful(OtherRow::Note)
        } else {
            RowKind::Record
        }
    }
}

/// Says how a spreadsheet has corrupted `cell`, if it has.
pub(super) fn corruption_of(cell: Cell<'_>) -> Option<BadValue> {
    static ROUNDED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^-?\d([.,]\d+)?E\+\d\d$"));
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(#(N/A|(DIV/0|REF|VALUE|NUM|NULL|SPILL)!|NAME\?)|#{4,}|Err:5\d\d)$")
    });
    let is_long = matches!(cell.value, Some(Value::Number(number)) if number.abs() >= LOSES_DIGITS);
    if is_long || ROUNDED.is_match(cell.text) {
        return Some(BadValue::Rounded);
    }
    ERROR.is_match(cell.text).then_some(BadValue::FormulaError)
}
