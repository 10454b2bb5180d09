//! Parses numbers in their common formats. A number stays decimal text throughout, so no digit changes.

use std::cmp::Ordering;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use crate::{Cell, Value, normalise_width, pattern};

/// The codes of the common currencies. Other letters before a number make it a code, such as INV1001.
const CURRENCIES: &str = "CNY|RMB|USD|EUR|GBP|JPY|HKD|TWD|MOP|KRW|SGD|MYR|THB|VND|IDR|PHP|INR|AUD|NZD|CAD|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RUB|TRY|AED|SAR|ZAR|BRL|MXN";

/// The decimal separator.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// An exact decimal number.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Number {
    is_negative: bool,
    /// The digits before the decimal separator, with no leading zero.
    whole: String,
    /// The digits after the decimal separator, as they were written.
    fraction: String,
}

/// The number format that an app expects: a decimal separator and a count of decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format(Mark, usize);

impl Mark {
    fn as_char(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }
}

/// Returns the number that `cell` means with each decimal separator that fits it. `1,234` has two meanings.
pub fn readings(cell: Cell<'_>) -> Vec<(Mark, Number)> {
    let read = |mark| Some((mark, Number::parse(cell.text, mark)?));
    let mut all: Vec<_> = [Mark::Point, Mark::Comma].into_iter().filter_map(read).collect();
    if let (Some(Value::Number(value)), [one, other]) = (cell.value, all.as_slice())
        && one.1 != other.1
    {
        let gap = |(_, number): &(Mark, Number)| (number.as_f64() - value).abs();
        all.remove(usize::from(gap(one) <= gap(other)));
    }
    all
}

impl Number {
    /// Parses `text`. It may have a currency, thousands separators, and a leading or trailing minus or brackets.
    pub fn parse(text: &str, mark: Mark) -> Option<Self> {
        static SPELLING: LazyLock<Regex> = LazyLock::new(|| {
            let money = format!(r"(?:(?:[A-Z]{{0,2}}\p{{Sc}}|{CURRENCIES}|元) ?)?");
            pattern(&format!(r"^([-+(]?) ?{money}([-(]?)([0-9.,][0-9.,'’ ]*?) ?{money}([-)]?)$"))
        });
        let text = normalise_width(text);
        let (_, [before, inside, digits, after]) = SPELLING.captures(&text)?.extract();
        let is_negative = match ([before, inside].concat().as_str(), after) {
            ("" | "+", "") => false,
            ("-", "") | ("", "-") | ("(", ")") => true,
            _ => return None,
        };
        let (whole, fraction) = digits.split_once(mark.as_char()).unwrap_or((digits, ""));
        let groups: Vec<_> = whole.split(|c: char| !c.is_ascii_digit()).collect();
        let is_grouped = match groups.as_slice() {
            // In India, the groups between the first and the last have two digits.
            [first, middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && last.len() == 3
                    && [2, 3].iter().any(|&length| middle.iter().all(|group| group.len() == length))
            }
            _ => !whole.is_empty() || !fraction.is_empty(),
        };
        let whole = groups.concat().trim_start_matches('0').to_owned();
        (is_grouped && fraction.bytes().all(|byte| byte.is_ascii_digit())).then(|| Self {
            is_negative,
            whole,
            fraction: fraction.into(),
        })
    }

    /// Returns the nearest float.
    pub fn as_f64(&self) -> f64 {
        self.to_string().parse().unwrap_or(f64::NAN)
    }

    /// Compares two numbers by their exact values.
    pub fn compare(&self, other: &Self) -> Ordering {
        fn size(number: &Number) -> (usize, &str, &str) {
            (number.whole.len(), &number.whole, number.fraction.trim_end_matches('0'))
        }
        let is_below_zero = |number: &Self| number.is_negative && size(number) != (0, "", "");
        match (is_below_zero(self), is_below_zero(other)) {
            (false, false) => size(self).cmp(&size(other)),
            (true, true) => size(other).cmp(&size(self)),
            (own, theirs) => theirs.cmp(&own),
        }
    }

    /// Returns the canonical text, which is the same for all spellings of one number.
    pub fn shortest(&self) -> String {
        Self { fraction: self.fraction.trim_end_matches('0').into(), ..self.clone() }.to_string()
    }

    /// Formats the number in `format`, or returns `None` if that would round it.
    pub fn written(&self, Format(mark, decimals): Format) -> Option<String> {
        let fraction = format!("{:0<decimals$}", self.fraction.trim_end_matches('0'));
        let text =
            (fraction.len() == decimals).then(|| Self { fraction, ..self.clone() }.to_string())?;
        Some(text.replace('.', &mark.as_char().to_string()))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_zero = self.whole.is_empty() && self.fraction.bytes().all(|digit| digit == b'0');
        let sign = if self.is_negative && !is_zero { "-" } else { "" };
        let point = if self.fraction.is_empty() { "" } else { "." };
        write!(f, "{sign}{:0>1}{point}{}", self.whole, self.fraction)
    }
}

impl Format {
    /// Parses a format from an example such as `0.00`, `0,00` or `0`.
    pub fn parse(example: &str) -> Option<Self> {
        let mark = if example.contains(',') { Mark::Comma } else { Mark::Point };
        let (whole, fraction) = example.split_once(mark.as_char()).unwrap_or((example, ""));
        (whole == "0" && fraction.bytes().all(|digit| digit == b'0'))
            .then_some(Self(mark, fraction.len()))
    }

    /// Returns the decimal separator.
    pub fn mark(self) -> Mark {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn meanings(text: &str) -> String {
        let mut all: Vec<_> =
            readings(text.into()).iter().map(|(_, number)| number.to_string()).collect();
        all.dedup();
        all.join(" or ")
    }

    #[test]
    fn a_spelling_has_one_meaning_two_or_none() {
        for (text, wanted) in [
            ("¥1,234.50", "1234.50"),
            ("1.234,5 €", "1234.5"),
            ("(1 234,50)", "-1234.50"),
            ("-$.5", "-0.5"),
            ("１２．５元", "12.5"),
            ("12-", "-12"),
            ("12,34,567", "1234567"),
            ("0,125", "0.125"),
            ("1,234", "1234 or 1.234"),
            ("1.23457E+17", ""),
            ("1,2,3", ""),
            ("13%", ""),
            ("3万", ""),
            ("5 CR", ""),
            ("INV-100", ""),
            ("USD 5", "5"),
            (".", ""),
        ] {
            assert_eq!(meanings(text), wanted, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn numbers_compare_as_their_values_do(texts in ["-?[01]{1,3}\\.[05]{0,3}", "-?[01]{1,3}\\.[05]{0,3}"]) {
            let [one, other] = texts.map(|text| Number::parse(&text, Mark::Point).unwrap());
            prop_assert_eq!(Some(one.compare(&other)), one.as_f64().partial_cmp(&other.as_f64()));
        }

        #[test]
        fn a_number_is_written_whole_or_not_at_all(text in "-?[1-9][0-9]{0,20}\\.[0-9]{0,4}") {
            let number = Number::parse(&text, Mark::Point).unwrap();
            match number.written(Format::parse("0,00").unwrap()) {
                Some(written) => prop_assert_eq!(Number::parse(&written, Mark::Comma).unwrap().shortest(), number.shortest()),
                None => prop_assert!(number.fraction.trim_end_matches('0').len() > 2),
            }
        }
    }
}
