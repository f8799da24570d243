//! The chart of a drive in which the warning lamp is watched.

use super::Curve;
use crate::{Chart, Series, Shade};

/// When the lamp was lit during a drive.
#[derive(Clone, Debug)]
pub struct LampDrive {
    /// The run's name.
    pub run: String,
    /// How often the ignition was switched on.
    pub ignition_cycles: usize,
    /// The car's speed against time.
    pub speed_kph: Curve,
    /// From when to when the lamp was lit.
    pub lit_s: Vec<[f64; 2]>,
}

impl LampDrive {
    /// Speed against time, shaded while the lamp is lit.
    pub fn chart(self) -> Chart {
        let mut chart = Chart::new(self.run, "Time (s)", "Speed (km/h)");
        chart.wide = self.ignition_cycles > 1;
        chart.shades.push(Shade {
            label: "lamp lit".into(),
            spans: self.lit_s,
        });
        chart.with(Series::line("", self.speed_kph))
    }
}
