//! A sampled sensor: gain, offset, noise, rounding, and a message that arrives late.

use brakebench_interface::Clock;
use brakebench_scenarios::Channel as Spec;

use super::faults::Message;
use super::history::History;
use super::noise::Noise;

pub struct Channel {
    /// Its place in the history's samples.
    index: usize,
    gain: f64,
    offset: f64,
    deviation: f64,
    resolution: f64,
    noise: Noise,
    period_us: i64,
    latency_us: i64,
    /// The number of the sample that is held, and when it arrived.
    number: i64,
    arrival_us: i64,
    value: f64,
}

impl Channel {
    pub fn new(
        name: &str,
        index: usize,
        spec: &Spec,
        noise_scale: f64,
        seed: u64,
        clock: Clock,
    ) -> Self {
        let errors = Noise::new(seed, &format!("{name} errors"));
        let latency_us = Clock::micros(spec.latency_ms / 1e3);
        // The first message after time 0 is the one that was sampled at a whole number of periods.
        let (period_us, phase_us) = match Clock::micros(spec.period_ms / 1e3) {
            0 => (clock.period_us, 0),
            period_us => (period_us, latency_us),
        };
        let number = (-phase_us).div_euclid(period_us) - 1;
        Self {
            index,
            gain: 1.0 + errors.uniform(0) * spec.gain_percent / 100.0,
            offset: errors.uniform(1) * spec.offset + spec.bias,
            deviation: spec.noise * noise_scale,
            resolution: spec.resolution,
            noise: Noise::new(seed, name),
            period_us,
            latency_us,
            number,
            arrival_us: number * period_us + phase_us,
            value: 0.0,
        }
    }

    /// How far into the past it samples.
    pub fn reach_us(&self) -> i64 {
        self.latency_us + self.period_us
    }

    /// Takes the latest value to have arrived.
    pub fn read(&mut self, history: &History, now_us: i64) {
        let index = self.index;
        self.sample(now_us, |time_us| {
            history.at(time_us, |sample| sample.channels[index])
        });
    }

    /// The same, where `truth_at` gives the true value at a time within reach.
    #[inline]
    pub fn sample(&mut self, now_us: i64, truth_at: impl FnOnce(i64) -> f64) {
        let waited_us = now_us - self.arrival_us;
        if waited_us >= self.period_us {
            let messages = if waited_us < 2 * self.period_us {
                1
            } else {
                waited_us / self.period_us
            };
            self.number += messages;
            self.arrival_us += messages * self.period_us;
            let truth = truth_at(self.arrival_us - self.latency_us);
            self.value = truth * self.gain + self.offset;
            if self.deviation > 0.0 {
                self.value += self.deviation * self.noise.normal(self.number);
            }
            if self.resolution > 0.0 {
                self.value = (self.value / self.resolution).round() * self.resolution;
            }
            // The trace holds no −0, and must hold exactly what the controller received.
            self.value += 0.0;
        }
    }

    /// That value with its time, counted from `start_us`.
    pub fn message(&self, start_us: i64) -> Message {
        Message {
            due_us: self.arrival_us - start_us,
            value: self.value,
        }
    }
}
