//! The warning lamp's signal.

use brakebench_logs::Sampled;
use brakebench_reports::Chart;
use brakebench_reports::procedure_charts::LampDrive;

use super::procedure::Abort;
use super::record::RunRecord;

/// Ours: a lamp that may flash is dark for no longer than this at a time.
const FLASH_S: f64 = 1.0;

/// The lamp's signal.
pub struct Lamp(Sampled);

impl Lamp {
    pub fn of(record: &RunRecord) -> Result<Self, Abort> {
        record.signal("controller.warning_lamp").map(Self)
    }

    /// Since when it has been `lit`, or not, without a break up to `to_s`.
    pub fn since_s(&self, lit: bool, to_s: f64) -> Option<f64> {
        let backwards = self.0.between(0.0, to_s).rev();
        let unbroken = backwards.take_while(|&[_, value]| (value > 0.5) == lit);
        unbroken.last().map(|[time_s, _]| time_s)
    }

    /// For how long it is `lit`, or not, within a span.
    pub fn duration_s(&self, lit: bool, [from_s, to_s]: [f64; 2]) -> f64 {
        let samples = self.0.between(from_s, to_s);
        samples.filter(|&[_, value]| (value > 0.5) == lit).count() as f64 * self.0.period_s
    }

    /// The first and last time of each stretch within a span in which it is `lit`, or not.
    pub fn stretches_s(&self, lit: bool, [from_s, to_s]: [f64; 2]) -> Vec<[f64; 2]> {
        let samples = Vec::from_iter(self.0.between(from_s, to_s));
        let stretches = samples.chunk_by(|a, b| (a[1] > 0.5) == (b[1] > 0.5));
        let wanted = stretches.filter(|stretch| (stretch[0][1] > 0.5) == lit);
        Vec::from_iter(wanted.map(|stretch| [stretch[0][0], stretch[stretch.len() - 1][0]]))
    }

    /// Whether it warns throughout a span.
    pub fn warns(&self, span_s: [f64; 2], may_flash: bool) -> bool {
        let is_flash = |[from_s, to_s]: [f64; 2]| may_flash && to_s - from_s <= FLASH_S;
        self.duration_s(true, span_s) > 0.0
            && self.stretches_s(false, span_s).into_iter().all(is_flash)
    }

    /// The speed in `record`, and when the lamp is lit.
    pub fn chart(&self, record: &RunRecord, ignition_cycles: usize) -> Result<Chart, Abort> {
        let speed_mps = record.signal("speed_mps")?;
        let samples = speed_mps.since(0.0);
        let drive = LampDrive {
            run: record.label.clone(),
            ignition_cycles,
            speed_kph: samples.map(|[time_s, mps]| [time_s, mps * 3.6]).collect(),
            lit_s: self.stretches_s(true, [0.0, speed_mps.end_s()]),
        };
        Ok(drive.chart())
    }
}
