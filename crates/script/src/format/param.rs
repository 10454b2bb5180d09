//! Parameter declarations. A date or a number is read in any usual spelling, and written in the app's format.

use deskhand_table::Cell;
use deskhand_table::date::{self, Order};
use deskhand_table::number::{self, Mark, Number};
use jiff::civil::Date;
use jiff::fmt::strtime;
use serde::{Deserialize, Serialize};

const USUAL_DATE: &str = "%Y-%m-%d";
/// The common ways in which apps write a date.
pub(crate) const DATE_FORMATS: [&str; 7] =
    [USUAL_DATE, "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%Y年%m月%d日"];

/// A parameter's declaration in the front matter.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Param {
    pub default: Option<String>,
    pub secret: bool,
    pub description: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<Kind>,
    /// How the app wants a date or a number.
    pub format: Option<String>,
    /// Whether the app wants a number with the opposite sign, as for an expense that a table lists with none.
    pub negate: bool,
}

/// What `type:` may say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// It is entered as it is.
    Text,
    /// It is entered in the app's format for dates.
    Date,
    /// It is entered with no sign of a currency, and with the app's decimal mark.
    Number,
}

/// How to read dates and numbers that could mean two things.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spelling {
    /// Which part of a date comes first.
    pub order: Option<Order>,
    /// The sign before a number's decimals.
    pub mark: Option<Mark>,
}

impl Spelling {
    /// How scripts and programs write.
    pub(crate) const PLAIN: Self = Self { order: None, mark: Some(Mark::Point) };
}

/// Why a text cannot be a parameter's value. Its message is a phrase to follow that text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum BadValue {
    #[error("is no date, or not in the order that --dates says. Write it as 2026-01-31")]
    NoDate,
    #[error(
        "may be {0} or {1}. Say which part comes first, with --dates day-first, month-first or year-first"
    )]
    UnclearDate(Date, Date),
    #[error("is no number, or not with the mark that --decimal says. Write it as 1234.50")]
    NoNumber,
    #[error("may be {0} or {1}. Say which with --decimal point or --decimal comma")]
    UnclearNumber(String, String),
    #[error("has more decimals than the parameter's format. Round it in the table")]
    TooManyDecimals,
    #[error(
        "is a number that a spreadsheet has rounded to a short form. Format the column as text, and enter it again"
    )]
    Rounded,
    #[error("is a spreadsheet's error. Mend its formula")]
    FormulaError,
}

/// A parameter's type, with its checked format.
#[derive(Clone)]
pub(crate) enum Type {
    Text,
    Date(String),
    Number(Option<number::Format>),
    /// A number that is entered with the opposite sign.
    Negated(Box<Self>),
}

impl Type {
    pub(crate) fn of(param: &Param) -> Result<Self, String> {
        match (param.kind, param.format.as_deref()) {
            (Some(Kind::Number), _) if param.negate => {
                Ok(Self::Negated(Self::of(&Param { negate: false, ..param.clone() })?.into()))
            }
            _ if param.negate => Err("`negate` needs `type: number`".into()),
            (None | Some(Kind::Text), None) => Ok(Self::Text),
            (None | Some(Kind::Text), Some(_)) => {
                Err("a format needs `type: date` or `type: number`".into())
            }
            (Some(Kind::Date), format) => {
                let format = format.unwrap_or(USUAL_DATE);
                match strtime::format(format, Date::ZERO) {
                    Ok(text) if text != format => Ok(Self::Date(format.into())),
                    _ => Err(format!(
                        "a date's format is written as \"%d/%m/%Y\", not as {format:?}"
                    )),
                }
            }
            (Some(Kind::Number), None) => Ok(Self::Number(None)),
            (Some(Kind::Number), Some(format)) => match number::Format::parse(format) {
                Some(format) => Ok(Self::Number(Some(format))),
                None => Err(format!(
                    "a number's format is written as \"0.00\" or \"0,00\", not as {format:?}"
                )),
            },
        }
    }

    /// Completes `given` with what `column` shows. For example, one 31/1/2026 tells how 5/1/2026 is meant.
    pub(crate) fn spelling_of<'a>(
        &self,
        column: impl Iterator<Item = Cell<'a>>,
        given: Spelling,
    ) -> Spelling {
        match self {
            Self::Text => given,
            Self::Negated(number) => number.spelling_of(column, given),
            Self::Date(_) => Spelling {
                order: given.order.or_else(|| agreed(column.map(date::readings))),
                ..given
            },
            Self::Number(_) => Spelling {
                mark: given.mark.or_else(|| agreed(column.map(number::readings))),
                ..given
            },
        }
    }

    /// Converts `cell` to the app's format.
    pub(crate) fn convert(&self, cell: Cell<'_>, spelling: Spelling) -> Result<String, BadValue> {
        match self {
            Self::Negated(number) => number.convert(cell, spelling).map(negated),
            _ if cell.text.is_empty() => Ok(String::new()),
            Self::Text => Ok(cell.text.into()),
            Self::Date(format) => match *meanings(date::readings(cell), spelling.order) {
                [date] => Ok(date.strftime(format).to_string()),
                [] => Err(BadValue::NoDate),
                [one, other, ..] => Err(BadValue::UnclearDate(one, other)),
            },
            Self::Number(format) => {
                match (meanings(number::readings(cell), spelling.mark).as_slice(), format) {
                    ([number], None) => Ok(number.to_string()),
                    ([number], &Some(format)) => {
                        number.written(format).ok_or(BadValue::TooManyDecimals)
                    }
                    ([], _) => Err(BadValue::NoNumber),
                    ([one, other, ..], _) => {
                        Err(BadValue::UnclearNumber(one.to_string(), other.to_string()))
                    }
                }
            }
        }
    }

    /// The inverse of [`Self::convert`]: returns a date or a number in [`Spelling::PLAIN`].
    pub(crate) fn plain(&self, converted: &str) -> Option<String> {
        match self {
            Self::Text => None,
            Self::Negated(number) => number.plain(converted).map(negated),
            Self::Date(format) => Some(Date::strptime(format, converted).ok()?.to_string()),
            Self::Number(format) => Some(
                Number::parse(converted, format.map_or(Mark::Point, number::Format::mark))?
                    .to_string(),
            ),
        }
    }

    /// Like [`Self::convert`], for a default or a command-line value, which may be in the app's format already.
    pub(crate) fn convert_given(&self, text: &str, given: Spelling) -> Result<String, BadValue> {
        let is_as_wanted = match self {
            Self::Negated(number) => return number.convert_given(text, given).map(negated),
            Self::Date(format) => Date::strptime(format, text)
                .is_ok_and(|date| date.strftime(format).to_string() == text),
            &Self::Number(Some(format)) => {
                Number::parse(text, format.mark())
                    .and_then(|number| number.written(format))
                    .as_deref()
                    == Some(text)
            }
            _ => false,
        };
        match is_as_wanted && given.order.is_none() && given.mark.is_none() {
            true => Ok(text.into()),
            false => self.convert(text.into(), given),
        }
    }
}

/// `number` with the opposite sign. Zero has none.
fn negated(number: String) -> String {
    match number.strip_prefix('-') {
        Some(size) => size.into(),
        None if number.contains(|c| ('1'..='9').contains(&c)) => format!("-{number}"),
        None => number,
    }
}

/// The formats that write some date as `value`, one for each order of its parts.
pub(crate) fn date_formats_of(value: &str) -> Vec<String> {
    let formats = DATE_FORMATS.into_iter();
    let formats = formats.flat_map(|format| [format.to_owned(), format.replace("%Y", "%y")]);
    let formats = formats
        .flat_map(|format| [format.clone(), format.replace("%m", "%-m").replace("%d", "%-d")]);
    let writes_it = |format: &String| {
        Date::strptime(format, value)
            .is_ok_and(|date| date.year() > 1800 && date.strftime(format).to_string() == value)
    };
    let mut formats: Vec<_> = formats.filter(writes_it).collect();
    formats.dedup_by_key(|format| format.replace("%-", "%"));
    formats
}

/// Returns the only interpretation that all readable cells of a column allow, if there is one.
fn agreed<Way: Copy + PartialEq, T>(cells: impl Iterator<Item = Vec<(Way, T)>>) -> Option<Way> {
    let ways = cells.filter(|readings| !readings.is_empty()).reduce(|mut common, readings| {
        common.retain(|(way, _)| readings.iter().any(|(other, _)| other == way));
        common
    })?;
    (ways.len() == 1).then(|| ways[0].0)
}

fn meanings<Way: PartialEq, T: PartialEq>(readings: Vec<(Way, T)>, chosen: Option<Way>) -> Vec<T> {
    let is_chosen = |(way, _): &(Way, T)| chosen.as_ref().is_none_or(|chosen| chosen == way);
    let mut all: Vec<_> =
        readings.into_iter().filter(is_chosen).map(|(_, meaning)| meaning).collect();
    all.dedup();
    all
}
