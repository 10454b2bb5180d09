//! Parses dates in their common formats.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

use crate::{Cell, Value, normalise_width, pattern};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// A two-digit year below this is in the 2000s, as it is for `strptime`.
const CENTURY_PIVOT: i16 = 69;

/// Which part of a date is written first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// 31/1/26
    Day,
    /// 1/31/26
    Month,
    /// 26/1/31
    Year,
}

const ORDERS: [Order; 3] = [Order::Day, Order::Month, Order::Year];

/// Returns the date that `cell` means in each order in which it is valid. An unambiguous cell gives the same date for
/// every order.
pub fn readings(cell: Cell<'_>) -> Vec<(Order, Date)> {
    static WEEKDAY_OR_MIDNIGHT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(星期|周).$|[ t](0?0:00(:00(\.0+)?)?z?|12:00(:00)? ?am)$",
        )
    });
    static PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+|[^-0-9/., 年月日号]+"));
    let certain =
        |date: Option<Date>| ORDERS.iter().filter_map(|&order| Some((order, date?))).collect();
    if let Some(Value::Date(date)) = cell.value {
        return certain(Some(date));
    }
    let text = normalise_width(cell.text).to_lowercase();
    let text = WEEKDAY_OR_MIDNIGHT.replace_all(&text, "");
    let parts = PART.find_iter(&text).map(|part| part.as_str());
    let parts: Vec<_> =
        parts.filter(|part| !["st", "nd", "rd", "th", "of"].contains(part)).collect();
    let is_name = |part: &str| part.starts_with(char::is_alphabetic);
    match *parts.as_slice() {
        [all] if all.len() == 8 && all.is_ascii() => {
            certain(date(&all[..4], &all[4..6], &all[6..]))
        }
        [year, month, day] if (year.len() == 4 && !is_name(year)) || text.contains('年') => {
            certain(date(year, month, day))
        }
        [month, day, year] | [day, month, year] if is_name(month) => {
            certain(date(year, month, day))
        }
        [one, two, three] => {
            let dates = [date(three, two, one), date(three, one, two), date(one, two, three)];
            ORDERS.into_iter().zip(dates).filter_map(|(order, date)| Some((order, date?))).collect()
        }
        _ => Vec::new(),
    }
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let year = match (year.len(), year.parse().ok()?) {
        (2, year @ ..CENTURY_PIVOT) => 2000 + year,
        (2, year) => 1900 + year,
        (4, year @ 1800..2200) => year,
        _ => return None,
    };
    let named =
        || MONTHS.iter().zip(1..).find(|(name, _)| month.len() >= 3 && name.starts_with(month));
    Date::new(year, month.parse().ok().or_else(|| Some(named()?.1))?, day.parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn meanings(text: &str) -> String {
        let mut all: Vec<_> =
            readings(text.into()).iter().map(|(_, date)| date.to_string()).collect();
        all.dedup();
        all.join(" or ")
    }

    #[test]
    fn day_and_month_are_never_guessed() {
        assert_eq!(meanings("05.01.2026"), "2026-01-05 or 2026-05-01");
        assert_eq!(meanings("26/1/5"), "2026-01-05");
        assert_eq!(meanings("26/1/05"), "2005-01-26 or 2026-01-05");
        for text in ["46027", "2026-02-30", "2026-01-05 14:30", "5 Ju 2026", "1月5日"] {
            assert_eq!(meanings(text), "", "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_date_reads_back_from_each_plain_spelling(
            (year, month, day) in (1970..2060_i16, 1..=12_i8, 1..=28_i8),
            format in prop::sample::select(vec![
                "%F", "%Y/%-m/%-d", "%Y%m%d", "%Y年%-m月%-d日", "%F 00:00:00", "%FT00:00:00Z", "%d-%b-%y", "%A, %B %-dth, %Y", "%-d %B %Y",
            ]),
        ) {
            let date = Date::constant(year, month, day);
            prop_assert_eq!(meanings(&date.strftime(format).to_string()), date.to_string());
        }
    }
}
