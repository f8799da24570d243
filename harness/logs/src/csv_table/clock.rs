//! Clock times and dates as seconds.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

const HOUR_S: f64 = 3600.0;
const DAY_S: f64 = 24.0 * HOUR_S;

/// What one cell says.
enum Stamp {
    /// Seconds since 1970.
    Absolute(f64),
    /// Seconds on a dial, and after how many it starts again.
    Dial(f64, f64),
    /// The date if the day comes first, that if the month does, and the seconds since midnight.
    Local([Option<NaiveDate>; 2], f64),
}

pub fn is_time(text: &str) -> bool {
    Stamp::parse(text).is_some()
}

fn time_of_day_s(text: &str) -> Option<f64> {
    let mut formats = ["%H:%M:%S%.f", "%I:%M:%S%.f %p"].into_iter();
    let time = formats.find_map(|format| NaiveTime::parse_from_str(text, format).ok())?;
    Some(f64::from(time.num_seconds_from_midnight()) + f64::from(time.nanosecond()) / 1e9)
}

impl Stamp {
    fn parse(text: &str) -> Option<Self> {
        let text = text.contains(':').then(|| text.replace(',', "."))?;
        let iso = text.replacen(' ', "T", 1).replace('/', "-");
        let zoned = DateTime::parse_from_rfc3339(&iso).map(|time| time.naive_utc());
        // A year of two digits, as in 02-01-27, is no ISO date.
        let has_year = text.bytes().take(4).all(|byte| byte.is_ascii_digit());
        if has_year && let Ok(time) = zoned.or_else(|_| iso.parse::<NaiveDateTime>()) {
            return Some(Self::Absolute(
                time.and_utc().timestamp_micros() as f64 / 1e6,
            ));
        }
        if let Some(time_s) = time_of_day_s(&text) {
            return Some(Self::Dial(time_s, DAY_S));
        }
        // Without decimals, 13:05 may be hours and minutes.
        if let Some(time_s) = time_of_day_s(&format!("00:{text}")).filter(|_| text.contains('.')) {
            return Some(Self::Dial(time_s, HOUR_S));
        }
        let (date, time) = text.split_once(' ')?;
        let date = date.replace(['.', '-'], "/");
        let dates =
            ["%d/%m/%Y", "%m/%d/%Y"].map(|order| NaiveDate::parse_from_str(&date, order).ok());
        dates[0].or(dates[1])?;
        Some(Self::Local(dates, time_of_day_s(time.trim())?))
    }

    fn parse_hhmmss(text: &str) -> Option<Self> {
        let number: f64 = text.replace(',', ".").parse().ok()?;
        let [hours, minutes] = [number / 1e4, number / 100.0 % 100.0].map(f64::floor);
        let seconds = number % 100.0;
        // Rounding may make 60 of the last moment of a minute.
        ((0.0..24.0).contains(&hours) && minutes < 60.0 && seconds <= 60.0)
            .then_some(Self::Dial(hours * HOUR_S + minutes * 60.0 + seconds, DAY_S))
    }
}

/// Reads a column's cells in order, so that time goes on when a clock starts again.
#[derive(Default)]
pub struct Reader {
    last: Option<Stamp>,
    passed_s: f64,
}

impl Reader {
    pub fn seconds(&mut self, text: &str, is_hhmmss: bool) -> Result<f64, &'static str> {
        const UNLIKE: &str = "is not a time like those before it";
        let stamp = match is_hhmmss {
            true => Stamp::parse_hhmmss(text).ok_or("is not a time as HHMMSS")?,
            false => Stamp::parse(text).ok_or(UNLIKE)?,
        };
        self.passed_s += match (self.last.as_ref().unwrap_or(&stamp), &stamp) {
            (Stamp::Absolute(_), Stamp::Absolute(_)) => 0.0,
            (Stamp::Dial(last_s, turn_s), Stamp::Dial(now_s, same_s)) if turn_s == same_s => {
                if last_s - now_s > turn_s / 2.0 {
                    *turn_s
                } else {
                    0.0
                }
            }
            (Stamp::Local(last, _), Stamp::Local(now, _)) if last == now => 0.0,
            // Only the time between rows counts, so the order of day and month can stay open.
            (Stamp::Local(last, _), Stamp::Local(now, _)) => {
                let is_next =
                    |order: usize| now[order].is_some_and(|day| day.pred_opt() == last[order]);
                if !(is_next(0) || is_next(1)) {
                    return Err(
                        "is not the next day, whether its day or its month comes first; write dates as 2027-01-31",
                    );
                }
                DAY_S
            }
            _ => return Err(UNLIKE),
        };
        let (Stamp::Absolute(time_s) | Stamp::Dial(time_s, _) | Stamp::Local(_, time_s)) = stamp;
        self.last = Some(stamp);
        Ok(self.passed_s + time_s)
    }
}
