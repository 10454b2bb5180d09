//! Compares two values for a condition.

use std::cmp::Ordering;

use deskhand_step::quote;
use deskhand_table::number::{self, Mark, Number};
use deskhand_table::{date, normalise_width};
use deskhand_toolbox::abridge;
use jiff::civil::DateTime;

use crate::format::{Operator, Spelling};

/// A text, and how to read it as a number or a date.
pub(super) type Operand<'a> = (&'a str, Spelling);

/// Whether `left` stands in this relation to `right`. It fails if that depends on how they are meant.
pub(super) fn holds(
    left: Operand<'_>,
    operator: Operator,
    right: Operand<'_>,
) -> Result<bool, String> {
    let operands = [left, right].map(|(text, spelling)| (text.trim(), spelling));
    let [(left, _), (right, _)] = operands;
    let is_wanted = match operator {
        Operator::Contains => return Ok(left.contains(right)),
        Operator::Equal => Ordering::is_eq,
        Operator::NotEqual => Ordering::is_ne,
        Operator::Less => Ordering::is_lt,
        Operator::AtMost => Ordering::is_le,
        Operator::Greater => Ordering::is_gt,
        Operator::AtLeast => Ordering::is_ge,
    };
    let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
    let compares_texts = is_equality && (left == right || is_code(left) || is_code(right));
    let orders = if compares_texts { Vec::new() } else { orders(operands) };
    let mut verdicts: Vec<_> = orders.into_iter().map(is_wanted).collect();
    verdicts.dedup();
    let both = format!("{} and {}", quote(&abridge(left, 100)), quote(&abridge(right, 100)));
    match verdicts[..] {
        [only] => Ok(only),
        [] if is_equality => Ok(is_wanted(left.cmp(right))),
        [] => Err(format!(
            "`{operator}` compares two dates, or two numbers in one currency, and these are {both}."
        )),
        _ => Err(format!(
            "How {both} compare depends on how they are meant. Say so with --decimal or --dates."
        )),
    }
}

/// Whether `text` has a leading zero that a number would lose, as 007 has.
fn is_code(text: &str) -> bool {
    text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The currency of an amount, as it is written.
fn currency_of(amount: &str) -> String {
    let signs = normalise_width(amount).replace('元', "¥");
    signs.chars().filter(|&c| !c.is_ascii_digit() && !"+-().,'’ ".contains(c)).collect()
}

/// How the two compare under each way to read them as numbers, or else as dates, or else as times.
fn orders(operands: [Operand<'_>; 2]) -> Vec<Ordering> {
    fn each<T>([left, right]: [Vec<T>; 2], order: impl Fn(&T, &T) -> Ordering) -> Vec<Ordering> {
        left.iter().flat_map(|one| right.iter().map(|other| order(one, other))).collect()
    }
    let numbers = |(text, spelling): Operand<'_>| {
        // Programs and scripts write 7.125 for a little over seven.
        let mark = spelling.mark.or(text.parse::<f64>().is_ok().then_some(Mark::Point));
        preferred(number::readings(text.into()), mark)
    };
    let dates =
        |(text, spelling): Operand<'_>| preferred(date::readings(text.into()), spelling.order);
    let times = |(text, _): Operand<'_>| text.parse::<DateTime>().into_iter().collect();
    let [one, other] = operands.map(|(text, _)| currency_of(text));
    let is_one_currency = one == other || one.is_empty() || other.is_empty();
    let amounts =
        if is_one_currency { each(operands.map(numbers), Number::compare) } else { Vec::new() };
    let ways = [amounts, each(operands.map(dates), Ord::cmp), each(operands.map(times), Ord::cmp)];
    ways.into_iter().find(|orders| !orders.is_empty()).unwrap_or_default()
}

/// The readings in the `chosen` way, or all of them if there is none.
fn preferred<Way: PartialEq + Copy, T>(readings: Vec<(Way, T)>, chosen: Option<Way>) -> Vec<T> {
    let chosen = chosen.filter(|&chosen| readings.iter().any(|(way, _)| *way == chosen));
    let kept = readings.into_iter().filter(|(way, _)| chosen.is_none_or(|chosen| chosen == *way));
    kept.map(|(_, reading)| reading).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_compare_by_what_they_mean_or_not_at_all() {
        for (left, operator, right, verdict) in [
            ("9", "<", "10", Some(true)),
            ("¥1,234.50", ">", "100", Some(true)),
            ("7.125", "<", "8", Some(true)),
            ("-10", "<", "-9.5", Some(true)),
            ("100.00 ", "=", "100", Some(true)),
            ("007", "=", "7", Some(false)),
            ("12345678901234567891", "!=", "12345678901234567892", Some(true)),
            ("2026/1/5", "<=", "2026-01-31", Some(true)),
            ("INV1001", "=", "CRN1001", Some(false)),
            ("$100", "=", "€100", Some(false)),
            ("USD 5", "<", "EUR 6", None),
            ("2026-01-05 09:30:00", ">", "2026-01-05", Some(true)),
            ("Paid", "=", "paid", Some(false)),
            ("上海分公司", "contains", "上海", Some(true)),
            ("1,234", ">", "1", Some(true)),
            ("1,234", ">", "100", None),
            ("05/01/2026", "<", "2026-02-01", None),
            ("", ">", "0", None),
            ("abc", "<", "abd", None),
        ] {
            let found = holds(
                (left, Spelling::default()),
                operator.parse().unwrap(),
                (right, Spelling::default()),
            );
            assert_eq!(found.ok(), verdict, "{left} {operator} {right}");
        }
    }
}
