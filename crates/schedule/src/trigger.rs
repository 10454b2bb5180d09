//! When a schedule runs.

use std::fmt;

use deskhand_toolbox::tr;
use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use serde::{Deserialize, Serialize};

/// How long a file must stay unchanged before it counts as whole, unless the user says otherwise.
pub const DEFAULT_SETTLE: SignedDuration = SignedDuration::from_secs(5);
/// How late a daily run may start. Later than this, the user does not expect the desktop to be taken over.
const MAX_DELAY: SignedDuration = SignedDuration::from_mins(10);
const MAX_INTERVAL: SignedDuration = SignedDuration::from_hours(7 * 24);
/// A scheduler's clock may fire this much early.
const TOLERANCE: SignedDuration = SignedDuration::from_secs(2);
/// How many minutes after a daily time the hourly check comes. It is within [`MAX_DELAY`], so a time that a change to
/// summer time skips is still run.
const CHECK_OFFSET: u8 = 5;

/// What starts a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    /// Each day at this local time.
    At(Time),
    /// At this interval, which is a whole number of minutes.
    Every(SignedDuration),
    /// When a file has arrived.
    File {
        /// A glob, which starts at the schedule's workspace unless it is absolute.
        pattern: String,
        /// How long a file must stay unchanged.
        settle: SignedDuration,
    },
}

/// Times at which the system's scheduler is to wake Deskhand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wake {
    Daily {
        hour: u8,
        minute: u8,
    },
    Hourly {
        minute: u8,
    },
    /// Every so many minutes from the full hour. The number divides 60.
    Minutes(u8),
}

/// What has come due since the last check.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Due {
    /// The times that passed with no run, the oldest first.
    pub missed: Vec<Timestamp>,
    pub should_run: bool,
    /// The last time that is now dealt with.
    pub latest: Option<Timestamp>,
}

/// Parses a time of day such as `08:30`.
pub fn parse_time(text: &str) -> Result<Time, &'static str> {
    Time::strptime("%H:%M", text.trim().replace('：', ":"))
        .map_err(|_| "write it as 08:30, from 00:00 to 23:59")
}

/// Parses a duration such as `30s` or `1h30m`.
pub fn parse_duration(text: &str) -> Result<SignedDuration, &'static str> {
    let span = text.trim().parse::<Span>();
    span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
        .ok()
        .filter(|duration| !duration.is_negative())
        .ok_or("write it with its unit, as 30s, 15m or 2h")
}

/// Parses the time between two runs.
pub fn parse_interval(text: &str) -> Result<SignedDuration, &'static str> {
    let is_valid = |interval: &SignedDuration| {
        (1..=MAX_INTERVAL.as_mins()).contains(&interval.as_mins())
            && *interval == SignedDuration::from_mins(interval.as_mins())
    };
    parse_duration(text)
        .ok()
        .filter(is_valid)
        .ok_or("write it as 15m, 2h or 1d: whole minutes, up to 7d")
}

/// The longest period that divides both an hour and `interval`, in minutes.
fn wake_period(interval: SignedDuration) -> u8 {
    let divides = |&period: &u8| 60 % period == 0 && interval.as_mins() % i64::from(period) == 0;
    (1..=60).rev().find(divides).unwrap_or(1)
}

impl Trigger {
    pub(crate) fn wakes(&self) -> Vec<Wake> {
        match *self {
            // The hourly check notices a missed time on the same day.
            Self::At(time) => {
                let (hour, minute) = (time.hour().unsigned_abs(), time.minute().unsigned_abs());
                vec![
                    Wake::Daily { hour, minute },
                    Wake::Hourly { minute: (minute + CHECK_OFFSET) % 60 },
                ]
            }
            Self::Every(interval) => match wake_period(interval) {
                60 => vec![Wake::Hourly { minute: 0 }],
                period => vec![Wake::Minutes(period)],
            },
            Self::File { .. } => vec![Wake::Minutes(1)],
        }
    }

    /// The first time later than `after`, for a schedule that was `added` then. A file trigger has none.
    pub(crate) fn next(
        &self,
        added: Timestamp,
        after: Timestamp,
        zone: &TimeZone,
    ) -> Option<Timestamp> {
        match *self {
            Self::At(time) => {
                let days = std::iter::successors(Some(zone.to_datetime(after).date()), |day| {
                    day.tomorrow().ok()
                });
                days.map_while(|day| zone.to_timestamp(day.to_datetime(time)).ok())
                    .find(|&at| at > after)
            }
            Self::Every(interval) => {
                // Intervals count from the last wake before the schedule was added, so that each ends on a wake.
                let local = added.as_second() + i64::from(zone.to_offset(added).seconds());
                let start =
                    added.as_second() - local.rem_euclid(i64::from(wake_period(interval)) * 60);
                let passed = (after.as_second() - start).checked_div_euclid(interval.as_secs())?;
                Timestamp::from_second(start + (passed + 1) * interval.as_secs()).ok()
            }
            Self::File { .. } => None,
        }
    }

    /// What has come due after `since`, up to `now`.
    pub(crate) fn due(
        &self,
        added: Timestamp,
        since: Timestamp,
        now: Timestamp,
        zone: &TimeZone,
    ) -> Due {
        let times =
            std::iter::successors(self.next(added, since, zone), |&at| self.next(added, at, zone));
        let mut missed: Vec<_> =
            times.take_while(|at| at.duration_since(now) <= TOLERANCE).collect();
        let latest = missed.last().copied();
        let is_in_time = |at: &mut Timestamp| {
            matches!(self, Self::Every(_)) || now.duration_since(*at) <= MAX_DELAY
        };
        Due { should_run: missed.pop_if(is_in_time).is_some(), missed, latest }
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::At(time) => tr!("every day at {time}", time = time.strftime("%H:%M")),
            Self::Every(interval) if interval.as_mins() < 60 => {
                tr!("every {minutes}m", minutes = interval.as_mins())
            }
            Self::Every(interval) if interval.as_mins() % 60 == 0 => {
                tr!("every {hours}h", hours = interval.as_hours())
            }
            Self::Every(interval) => tr!("every {interval}", interval = format!("{interval:#}")),
            Self::File { pattern, .. } => tr!("for each file that arrives as {pattern}", pattern),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn berlin() -> TimeZone {
        TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap()
    }

    fn at(text: &str) -> Timestamp {
        text.parse().unwrap()
    }

    /// Wakes `trigger` as a scheduler would for `minutes`, and returns when it ran. It must miss nothing.
    fn runs(trigger: &Trigger, added: Timestamp, minutes: i64, zone: &TimeZone) -> Vec<Timestamp> {
        let (mut since, mut runs) = (added, Vec::new());
        for minute in 1..=minutes {
            let now = Timestamp::from_second((added.as_second() / 60 + minute) * 60).unwrap();
            let clock = zone.to_datetime(now);
            let clock = (clock.hour().unsigned_abs(), clock.minute().unsigned_abs());
            let fires = |wake: &Wake| match *wake {
                Wake::Daily { hour, minute } => clock == (hour, minute),
                Wake::Hourly { minute } => clock.1 == minute,
                Wake::Minutes(period) => clock.1.is_multiple_of(period),
            };
            if trigger.wakes().iter().any(fires) {
                let due = trigger.due(added, since, now, zone);
                assert_eq!(due.missed, []);
                since = due.latest.unwrap_or(since);
                runs.extend(due.should_run.then_some(now));
            }
        }
        runs
    }

    #[test]
    fn a_daily_time_runs_once_on_the_days_that_the_clocks_change() {
        let trigger = Trigger::At(parse_time("2:30").unwrap());
        assert_eq!(
            runs(&trigger, at("2026-03-28T12:00Z"), 48 * 60, &berlin()),
            [at("2026-03-29T03:35+02"), at("2026-03-30T02:30+02")]
        );
        assert_eq!(
            runs(&trigger, at("2026-10-24T12:00Z"), 48 * 60, &berlin()),
            [at("2026-10-25T02:30+02"), at("2026-10-26T02:30+01")]
        );
    }

    #[test]
    fn a_daily_time_is_missed_after_ten_minutes_and_an_interval_goes_on() {
        let added = at("2026-01-05T08:00+01");
        let due = |trigger: Trigger, now| {
            let due = trigger.due(added, added, at(now), &berlin());
            (due.missed.len(), due.should_run)
        };
        let daily = || Trigger::At(parse_time("08:30").unwrap());
        assert_eq!(due(daily(), "2026-01-05T08:29+01"), (0, false));
        assert_eq!(due(daily(), "2026-01-05T08:40+01"), (0, true));
        assert_eq!(due(daily(), "2026-01-05T08:41+01"), (1, false));
        assert_eq!(due(daily(), "2026-01-07T08:30+01"), (2, true));
        assert_eq!(
            due(Trigger::Every(parse_interval("1h").unwrap()), "2026-01-05T11:45+01"),
            (2, true)
        );
    }

    #[test]
    fn times_and_intervals_that_no_scheduler_can_keep_are_refused() {
        for text in ["24:00", "8", "08:60", "8:30pm", ""] {
            assert!(parse_time(text).is_err(), "{text}");
        }
        for text in ["15", "0m", "30s", "90s", "-5m", "8d", "1 month", "99999999999h"] {
            assert!(parse_interval(text).is_err(), "{text}");
        }
        assert_eq!(parse_interval("1h30m"), Ok(SignedDuration::from_mins(90)));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Config::default() })]

        #[test]
        fn any_interval_is_kept_exactly(minutes in 1..200_i64, second in 0..86_400_i64, quarter_hours in -40..56_i32) {
            let (interval, added) = (SignedDuration::from_mins(minutes), Timestamp::from_second(1_800_000_000 + second).unwrap());
            let zone = TimeZone::fixed(jiff::tz::Offset::from_seconds(quarter_hours * 900).unwrap());
            let runs = runs(&Trigger::Every(interval), added, minutes * 4, &zone);
            prop_assert_eq!(runs.len(), 4);
            prop_assert!(runs.windows(2).all(|pair| pair[1].duration_since(pair[0]) == interval));
        }
    }
}
