//! The recent past of what sensors measure, so that each can sample at its own times.

use super::sensors::CHANNELS;

/// True values at the end of one step.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// What each sampled sensor measures, in its unit.
    pub channels: [f64; CHANNELS],
    pub wheel_speed_mps: [f64; 4],
    /// How far each rim has rolled since time 0.
    pub rolled_m: [f64; 4],
}

pub struct History {
    step_us: i64,
    /// A ring whose length is a power of two, indexed by step number.
    samples: Vec<Sample>,
    newest: i64,
}

impl History {
    /// Remembers `reach_us`. Before time 0 the car was in the steady state `start`.
    pub fn new(step_us: i64, reach_us: i64, start: Sample) -> Self {
        let length = ((reach_us / step_us + 3) as usize).next_power_of_two();
        let mut history = Self {
            step_us,
            samples: vec![start; length],
            newest: 0,
        };
        for step in 1 - length as i64..0 {
            let slot = history.slot(step);
            history.samples[slot].rolled_m = start
                .wheel_speed_mps
                .map(|speed| speed * (step * step_us) as f64 / 1e6);
        }
        history
    }

    fn slot(&self, step: i64) -> usize {
        step as usize & (self.samples.len() - 1)
    }

    fn sample(&self, step: i64) -> &Sample {
        &self.samples[self.slot(step)]
    }

    #[inline]
    pub fn push(&mut self, channels: [f64; CHANNELS], wheel_speed_mps: [f64; 4]) {
        let (last, half_s) = (self.sample(self.newest), self.step_us as f64 * 0.5e-6);
        let rolled_m = std::array::from_fn(|wheel| {
            last.rolled_m[wheel] + (last.wheel_speed_mps[wheel] + wheel_speed_mps[wheel]) * half_s
        });
        self.newest += 1;
        let slot = self.slot(self.newest);
        self.samples[slot] = Sample {
            channels,
            wheel_speed_mps,
            rolled_m,
        };
    }

    /// The first step that ends at or after `time_us`, and by how much.
    fn step_after(&self, time_us: i64) -> (i64, i64) {
        // Most samples are of the present, which needs no division.
        match self.newest * self.step_us - time_us {
            0 => (self.newest, 0),
            age_us => {
                let (age_us, step_us) = (age_us as u32, self.step_us as u32);
                (
                    self.newest - i64::from(age_us / step_us),
                    (age_us % step_us).into(),
                )
            }
        }
    }

    /// A value at a time within reach, linear between steps.
    pub fn at(&self, time_us: i64, value: impl Fn(&Sample) -> f64) -> f64 {
        self.all_at(time_us, |sample| [value(sample)])[0]
    }

    /// The same for several values.
    #[inline]
    pub fn all_at<const N: usize>(
        &self,
        time_us: i64,
        values: impl Fn(&Sample) -> [f64; N],
    ) -> [f64; N] {
        let (step, early_us) = self.step_after(time_us);
        let after = values(self.sample(step));
        if early_us == 0 {
            return after;
        }
        let before = values(self.sample(step - 1));
        std::array::from_fn(|at| {
            after[at] + (before[at] - after[at]) * early_us as f64 / self.step_us as f64
        })
    }

    /// When each wheel last rolled over its mark within `span_us`, if it did, in microseconds.
    pub fn crossings_us(
        &self,
        marks_m: [f64; 4],
        forwards: [bool; 4],
        span_us: [i64; 2],
    ) -> [f64; 4] {
        let beyond_m = |step, wheel: usize| self.sample(step).rolled_m[wheel] - marks_m[wheel];
        // The last step that began short of the mark. Looking at all is quicker than stopping early.
        let (first, last) = (
            self.step_after(span_us[0] + 1).0,
            self.step_after(span_us[1]).0,
        );
        let mut steps = [first; 4];
        for later in first + 1..last + 1 {
            for (wheel, step) in steps.iter_mut().enumerate() {
                *step = std::hint::select_unpredictable(
                    (beyond_m(later - 1, wheel) >= 0.0) == forwards[wheel],
                    *step,
                    later,
                );
            }
        }
        std::array::from_fn(|wheel| {
            let (after_m, before_m) = (
                beyond_m(steps[wheel], wheel),
                beyond_m(steps[wheel] - 1, wheel),
            );
            let time_us =
                (steps[wheel] as f64 - after_m / (after_m - before_m)) * self.step_us as f64;
            time_us.max(span_us[0] as f64).min(span_us[1] as f64)
        })
    }
}
