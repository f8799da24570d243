//! Faults in the value that a sensor reads.

use brakebench_interface::{Clock, seconds};
use brakebench_scenarios::FaultKind;

use super::Injected;
use crate::rig::noise::Noise;

/// What one fault remembers of one sensor.
pub struct Memory {
    noise: Noise,
    frozen: Option<f64>,
    /// The number of the latest spike, and the time of the reading that has it.
    spike: Option<(i64, i64)>,
}

impl Memory {
    pub fn new(noise: Noise) -> Self {
        Self {
            noise,
            frozen: None,
            spike: None,
        }
    }

    pub fn forget(&mut self) {
        (self.frozen, self.spike) = (None, None);
    }
}

impl Injected {
    /// What becomes of `value`, which `sensor` read at `time_us`, after it had read `last`.
    pub(super) fn corrupt(&mut self, sensor: usize, time_us: i64, value: f64, last: f64) -> f64 {
        let Some(active_us) = self.active_us.filter(|_| self.spec.target.has(sensor)) else {
            return value;
        };
        let (size, memory) = (self.size(), &mut self.sensors[sensor]);
        match self.spec.kind {
            FaultKind::Dropout => 0.0,
            FaultKind::Freeze => *memory.frozen.get_or_insert(last),
            FaultKind::Spikes => {
                let number = active_us / Clock::micros(self.spec.interval_s);
                let spike = memory.spike.filter(|spike| spike.0 == number);
                let (_, spike_us) = *memory.spike.insert(spike.unwrap_or((number, time_us)));
                value + if spike_us == time_us { size } else { 0.0 }
            }
            FaultKind::Bias => value + self.grown_from(0.0),
            FaultKind::Drift => value + size * seconds(active_us),
            FaultKind::Gain => value * self.grown_from(1.0),
            FaultKind::ReversedSign => -value,
            FaultKind::Noise => value + size * memory.noise.normal(time_us),
            _ => value,
        }
    }
}
