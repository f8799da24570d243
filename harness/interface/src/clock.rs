//! Time, in whole microseconds.

/// Controller periods are multiples of this, so that each divides into steps of a useful length.
pub const PERIOD_GRAIN_US: i64 = 50;

/// The controller's period, divided into equal plant steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clock {
    /// One controller tick, and one row of the trace.
    pub period_us: i64,
    /// One plant step.
    pub step_us: i64,
}

impl Clock {
    /// Takes the longest step that divides the period and is at most `longest_step_ms`.
    pub fn new(period_us: u32, longest_step_ms: f64) -> Self {
        let period_us = i64::from(period_us);
        let steps_us = (1..=Self::micros(longest_step_ms / 1e3)).rev();
        Self {
            period_us,
            step_us: steps_us
                .into_iter()
                .find(|step_us| period_us % step_us == 0)
                .unwrap_or(1),
        }
    }

    /// Plant steps per tick.
    #[inline]
    pub fn steps(self) -> usize {
        (self.period_us / self.step_us) as usize
    }

    /// The nearest whole microsecond.
    pub fn micros(time_s: f64) -> i64 {
        (time_s * 1e6).round() as i64
    }
}

/// The nearest `f64`, so that 5000 µs prints as 0.005.
#[inline]
pub fn seconds(time_us: i64) -> f64 {
    time_us as f64 / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_divides_the_period_and_is_no_longer_than_asked() {
        for (period_us, longest_ms, step_us) in [
            (5000, 1.0, 1000),
            (2500, 1.0, 625),
            (5000, 2.0, 1250),
            (500, 1.0, 500),
            (5000, 0.1, 100),
        ] {
            assert_eq!(Clock::new(period_us, longest_ms).step_us, step_us);
        }
    }
}
