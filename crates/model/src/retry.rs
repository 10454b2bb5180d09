//! Whether and when to send a request again.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

use crate::ModelError;

/// A longer wait is not sat out: the user hears of the failure instead.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// The wait before the next attempt, or `None` to give up.
pub(crate) fn wait(
    error: &ModelError,
    headers: &HeaderMap,
    retries_so_far: u32,
) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let told = header("x-should-retry").and_then(|text| text.parse().ok());
    if !told.unwrap_or(error.is_transient()) {
        return None;
    }
    let seconds = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? / per_second).ok()
    };
    let date = || httpdate::parse_http_date(header("retry-after")?).ok();
    let asked = (seconds("retry-after-ms", 1000.0).or_else(|| seconds("retry-after", 1.0)))
        .or_else(|| Some(date()?.duration_since(SystemTime::now()).unwrap_or_default()));
    let backoff = Duration::from_millis(500 << retries_so_far.min(4));
    Some(asked.unwrap_or(backoff.mul_f64(1.0 - fastrand::f64() / 4.0)))
        .filter(|&wait| wait <= LONGEST_WAIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(headers: &[(&str, &str)]) -> Option<Duration> {
        let parse = |(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
        wait(&ModelError::Busy(String::new()), &headers.iter().map(parse).collect(), 9)
    }

    #[test]
    fn the_service_has_the_first_word() {
        let both = [("retry-after-ms", "250"), ("retry-after", "9")];
        assert_eq!(after(&both), Some(Duration::from_millis(250)));
        assert_eq!(after(&both[1..]), Some(Duration::from_secs(9)));
        assert_eq!(
            after(&[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")]),
            Some(Duration::ZERO)
        );
        assert_eq!(after(&[("retry-after", "86400")]), None);
        assert_eq!(after(&[("x-should-retry", "false")]), None);
        assert!((6.0..=8.0).contains(&after(&[("retry-after", "-1")]).unwrap().as_secs_f64()));
    }
}
