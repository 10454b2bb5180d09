//! Compares the value that an element shows with the value that was wanted.

use deskhand_platform::{Node, States};
use deskhand_step::Role;

use crate::lookalike::looks_like;

/// Whether `node` has the value `wanted`, in the sense of `set` and `expect`.
pub(crate) fn holds(node: &Node, wanted: &str) -> bool {
    let is = |state| node.states.contains(state);
    let (actual, wanted) = (
        node.value.as_ref().unwrap_or(&node.name).replace("\r\n", "\n"),
        wanted.replace("\r\n", "\n"),
    );
    match (node.role, parse_switch(&wanted)) {
        (Role::Tab, Some(on)) => is(States::SELECTED) == on,
        (_, Some(on)) if is(States::CHECKABLE) => is(States::CHECKED) == on,
        _ if is(States::INEXACT) => looks_like(&actual, &wanted),
        _ if is(States::SECURE) => [wanted.chars().count(), wanted.encode_utf16().count()]
            .contains(&actual.chars().count()),
        _ if is(States::TRUNCATED) => wanted.starts_with(&actual),
        (Role::Incrementor, _)
            if let Some(unit) = &node.note
                && shows_measure(&actual, unit, &wanted) =>
        {
            true
        }
        (Role::Slider | Role::Incrementor | Role::ProgressBar | Role::Cell, _) => {
            actual == wanted || shows_number(&actual, &wanted)
        }
        _ => actual == wanted,
    }
}

/// Whether `now` has the same value and checked state as `then`. The value may be in another format.
pub fn is_unchanged(now: &Node, then: &Node) -> bool {
    let (new, old) =
        (now.value.as_deref().unwrap_or_default(), then.value.as_deref().unwrap_or_default());
    !(now.states ^ then.states).contains(States::CHECKED)
        && (new == old || is_reformatted(new, old) || is_reformatted(old, new))
}

/// Whether `shown` is `wanted` in the app's own format, which means the same to anyone.
pub(crate) fn is_reformatted(shown: &str, wanted: &str) -> bool {
    let is_unit = |c: char| c.is_whitespace() || "$€£¥￥元".contains(c);
    // A mask for a telephone or card number adds only spaces, hyphens and brackets.
    let is_masked = shown.starts_with(|c: char| c != '-')
        && !shown.ends_with([')', '-'])
        && shown.replace([' ', '-', '(', ')'], "") == wanted;
    let is_same_colour = wanted.len() == 6
        && wanted.bytes().all(|c| c.is_ascii_hexdigit())
        && shown.eq_ignore_ascii_case(wanted);
    let (shown, wanted) =
        shown.strip_suffix('%').zip(wanted.strip_suffix('%')).unwrap_or((shown, wanted));
    let measure = [" pt", " cm", " mm", "″"].iter().find_map(|unit| shown.strip_suffix(unit));
    let number = measure.unwrap_or(shown).trim_matches(is_unit);
    // A comma before a decimal point can only separate thousands, which a field may drop.
    let plain = wanted.replace(',', "");
    let is_grouped = wanted.split_once('.').is_some_and(|(_, decimals)| !decimals.contains(','))
        && shows_number(wanted, &plain);
    shows_number(number, if is_grouped { &plain } else { wanted })
        || shows_date(shown, wanted)
        || is_masked
        || is_same_colour
}

/// Whether `held`, in a spreadsheet's spelling, means what `typed` does.
pub(crate) fn is_same_entry(held: &str, typed: &str) -> bool {
    let [held, typed] = [held, typed].map(|text| text.strip_prefix('\'').unwrap_or(text).trim());
    // A date that starts with its year is read in one way only, whatever order the cell shows it in.
    let is_same_date =
        date_parts(typed).zip(date_parts(held)).is_some_and(|([year, month, day], held)| {
            year > 999 && [[month, day, year], [day, month, year]].contains(&held)
        });
    let is_same_time = time_of_day(typed).is_some_and(|time| time_of_day(held) == Some(time));
    held == typed
        || (matches!(held, "TRUE" | "FALSE") && held.eq_ignore_ascii_case(typed))
        || is_reformatted(held, typed)
        || (is_reformatted(typed, held)
            && !typed.starts_with('0')
            && !typed.contains([' ', '-', '(']))
        || is_same_date
        || is_same_time
}

/// Reads `13:30` or `01:30:00 PM` as hours, minutes and seconds.
fn time_of_day(text: &str) -> Option<[u32; 3]> {
    let (clock, half) = text.split_once(' ').unwrap_or((text, ""));
    let (hours, minutes, seconds) = match clock.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes] if minutes.len() == 2 => (hours, minutes, "0"),
        [hours, minutes, seconds] if minutes.len() == 2 => (hours, minutes, seconds),
        _ => return None,
    };
    let hours: u32 = hours.parse().ok()?;
    let hours = match half.to_uppercase().as_str() {
        "" => hours,
        "AM" => hours % 12,
        "PM" => hours % 12 + 12,
        _ => return None,
    };
    Some([hours, minutes.parse().ok()?, seconds.parse().ok()?])
}

/// Whether `shown` is the number `wanted` in another format. With a leading zero, it is a code and no number.
fn shows_number(shown: &str, wanted: &str) -> bool {
    let is_code = matches!(wanted.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let groups_thousands =
        shown.split(',').skip(1).all(|group| group.find('.').unwrap_or(group.len()) == 3);
    let numbers = parse_number(&shown.replace(',', "")).zip(parse_number(wanted));
    // A long code loses its last digits as a number, and still compares equal.
    let has_all_digits = wanted.bytes().filter(u8::is_ascii_digit).count() <= 15;
    // Some toolkits keep a number in single precision, but a cent in a million must still count.
    let is_near = |(shown, wanted): (f64, f64)| {
        (shown - wanted).abs() <= (wanted.abs() * 1e-6).clamp(1e-12, 1e-4)
    };
    let is_plain = !wanted.contains(['e', 'E', '+']);
    !is_code && is_plain && has_all_digits && groups_thousands && numbers.is_some_and(is_near)
}

/// Whether the number `shown`, in `unit`, is the measure `wanted`, such as `2 cm`. A length that was converted
/// from another unit may be cut to two decimals.
fn shows_measure(shown: &str, unit: &str, wanted: &str) -> bool {
    const MILLIMETRES: [(&str, f64); 6] =
        [("mm", 1.0), ("cm", 10.0), ("in", 25.4), ("\"", 25.4), ("″", 25.4), ("pt", 25.4 / 72.0)];
    if let Some(number) = wanted.strip_suffix(unit) {
        return shows_number(shown, number.trim());
    }
    let is_near = || {
        let (_, per_unit) = MILLIMETRES.iter().find(|(name, _)| *name == unit)?;
        let in_millimetres =
            |(name, size): &(&str, f64)| Some(parse_number(wanted.strip_suffix(name)?)? * size);
        let wanted = MILLIMETRES.iter().find_map(in_millimetres)? / per_unit;
        Some((parse_number(shown)? - wanted).abs() < 0.01)
    };
    is_near() == Some(true)
}

/// Whether both are the same three numbers in the same order, but for leading zeros and the century.
fn shows_date(shown: &str, wanted: &str) -> bool {
    let is_same = |(shown, wanted): (u32, u32)| shown == wanted || shown.abs_diff(wanted) == 2000;
    date_parts(shown)
        .zip(date_parts(wanted))
        .is_some_and(|(shown, wanted)| shown.into_iter().zip(wanted).all(is_same))
}

pub(crate) fn date_parts(text: &str) -> Option<[u32; 3]> {
    let parts = text.trim().trim_end_matches('日').split(['-', '/', '.', '年', '月']);
    parts.map(|part| part.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Whether `text` has a line break or a tab, which a keyboard would send as Enter or Tab.
pub(crate) fn has_key_characters(text: &str) -> bool {
    text.contains(['\n', '\t'])
}

/// The choices in a value such as `Red, Green`.
pub(crate) fn split_choices(value: &str) -> Vec<&str> {
    value
        .split([',', '，', '、', '\n'])
        .map(str::trim)
        .filter(|choice| !choice.is_empty())
        .collect()
}

pub(crate) fn parse_switch(value: &str) -> Option<bool> {
    match value.trim().to_lowercase().as_str() {
        "on" | "true" | "yes" | "checked" | "1" | "开" | "是" => Some(true),
        "off" | "false" | "no" | "unchecked" | "0" | "关" | "否" => Some(false),
        _ => None,
    }
}

pub(crate) fn parse_number(value: &str) -> Option<f64> {
    value.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_may_spell_an_entry_in_its_own_way() {
        for (held, typed) in [
            ("1250.5", "1,250.5"),
            ("01:30:00 PM", "13:30"),
            ("03/04/2026", "2026-03-04"),
            ("007", "'007"),
            ("TRUE", "true"),
        ] {
            assert!(is_same_entry(held, typed), "{typed}");
        }
        for (held, typed) in [
            ("7", "007"),
            ("Abc", "abc"),
            ("a:b", "c:d"),
            ("03:02:00 AM", "3:2"),
            ("09:00", "21:00"),
            ("2024-03-04", "2024-04-03"),
            ("01/05/2027", "Jan 5"),
            ("12", "1 2"),
        ] {
            assert!(!is_same_entry(held, typed), "{typed}");
        }
    }

    #[test]
    fn a_measure_may_be_shown_in_another_unit() {
        assert!(shows_measure("0.79", "in", "2 cm") && shows_measure("45", "°", "45°"));
        assert!(!shows_measure("2", "in", "2 cm") && !shows_measure("0.79", "in", "2"));
    }

    #[test]
    fn a_value_may_be_formatted_but_not_changed() {
        for (shown, wanted) in [
            ("1,250.50", "1250.5"),
            ("0.30000001", "0.3"),
            ("0.0", "0"),
            ("$ 12.00", "12"),
            ("20 pt", "20"),
            ("0000ff", "0000FF"),
            ("50.00%", "50%"),
            ("2026-01-05", "2026/1/5"),
            ("01/05/26", "1/5/2026"),
            ("2026年1月5日", "2026-01-05"),
            ("(555) 010-9999", "5550109999"),
            ("4299", "4,299.00"),
        ] {
            assert!(is_reformatted(shown, wanted), "{shown}");
        }
        for (shown, wanted) in [
            ("7", "007"),
            ("1,5", "15"),
            ("4299", "4,299"),
            ("4", "4,299.00"),
            ("0", "0.00005"),
            ("1000000", "1000000.01"),
            ("-12", "12"),
            ("(12)", "12"),
            ("12.50", "1250"),
            ("1000", "1E3"),
            ("110101199003070000", "110101199003070001"),
            ("05/01/2026", "2026-01-05"),
        ] {
            assert!(!is_reformatted(shown, wanted), "{shown}");
        }
    }
}
