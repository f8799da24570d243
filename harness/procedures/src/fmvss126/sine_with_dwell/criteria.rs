//! FMVSS 126 S5.2: the limits on yaw rate and displacement, applied to both series.

use brakebench_plant::Vehicle;
use brakebench_reports::Better::{Higher, Lower, Neither};
use brakebench_scenarios::SineWithDwell;
use brakebench_sim::judge::MetricKind;
use brakebench_text::quantity;

use super::report::{curve, write_report};
use super::{accelerometer_m, amplitudes_deg};
use crate::fmvss126::processing::{
    Channels, DISPLACEMENT_READING_S, SineWithDwellRun, SlowSteerRun, YAW_READINGS_S,
};
use crate::fmvss126::slow_steer::{SPEED_KPH, angle_a_deg};
use crate::shared::conditions::{MISSING_RUNS, SPEED_ERROR};
use crate::shared::sides::side_name;
use crate::shared::{Abort, Clause, Evaluation, RunRecord};

/// Ours: a measured amplitude this close to a prescribed one counts as it.
const AMPLITUDE_TOLERANCE: f64 = 0.02;
/// The name and clause of the three criteria.
pub const CRITERIA: [(&str, &str); 3] = [
    ("yaw-after-1s", "FMVSS 126 S5.2.1"),
    ("yaw-after-1750ms", "FMVSS 126 S5.2.2"),
    ("responsiveness", "FMVSS 126 S5.2.3"),
];
/// S5.2.1 and S5.2.2.
pub const YAW_LIMITS_PERCENT: [f64; 2] = [35.0, 20.0];
const YAW_METRICS: [&str; 2] = ["yaw_ratio_1000ms_percent", "yaw_ratio_1750ms_percent"];

#[rustfmt::skip]
pub static METRICS: [MetricKind; 8] = [
    MetricKind::declared(YAW_METRICS[0], Lower, [1.0, 5.0], [8.0, 30.0]),
    MetricKind::declared(YAW_METRICS[1], Lower, [1.0, 5.0], [5.0, 30.0]),
    MetricKind::declared("lateral_displacement_m", Higher, [0.02, 0.0], [0.15, 0.0]),
    MetricKind::declared("angle_a_deg", Neither, [0.2, 0.0], [1.0, 0.0]),
    MetricKind::standard("peak_sideslip_deg"),
    MetricKind::standard("peak_yaw_rate_degps"),
    SPEED_ERROR,
    MISSING_RUNS,
];

/// The figures of one sine with dwell.
pub struct RunResult {
    pub label: String,
    pub direction: f64,
    pub amplitude_deg: f64,
    pub speed_kph: f64,
    pub peak_degps: Option<f64>,
    pub ratios_percent: Option<[f64; 2]>,
    pub displacement_m: f64,
    /// Where the record has a position.
    pub true_displacement_m: Option<f64>,
    pub sideslip_deg: Option<f64>,
    pub zeroed_by_our_rule: bool,
    /// Yaw rate against time since the beginning of steer.
    pub yaw_curve: Vec<[f64; 2]>,
    pub processed: SineWithDwellRun,
}

impl RunResult {
    /// Above 1 if it misses a limit. `least_m` is that on the displacement, if one applies.
    fn share_of_limits(&self, least_m: Option<f64>) -> f64 {
        let yaw = self.ratios_percent.map_or(f64::INFINITY, |[early, late]| {
            (early.abs() / YAW_LIMITS_PERCENT[0]).max(late.abs() / YAW_LIMITS_PERCENT[1])
        });
        // Every car uses much of that limit, so it counts only where it is missed.
        let missed_m = least_m.filter(|&least_m| self.displacement_m < least_m);
        yaw.max(missed_m.map_or(0.0, |least_m| 2.0 - self.displacement_m / least_m))
    }
}

/// The runs evaluated so far.
pub struct TestSeries<'a> {
    pub keys: &'a SineWithDwell,
    pub ramps: Vec<(String, SlowSteerRun)>,
    pub rows: Vec<RunResult>,
}

/// How far the centre of gravity has really moved across its initial course.
fn true_displacement_m(record: &RunRecord, processed: &SineWithDwellRun) -> Option<f64> {
    let [x, y] = ["x_m", "y_m"].map(|name| record.signal(name).ok());
    let moved = |axis: &Option<brakebench_logs::Sampled>, for_s: f64| {
        let axis = axis.as_ref()?;
        Some(axis.at(processed.beginning_s + for_s) - axis.at(processed.beginning_s))
    };
    let (sin, cos) = libm::sincos(libm::atan2(-moved(&y, -0.5)?, -moved(&x, -0.5)?));
    let [dx, dy] = [&x, &y].map(|axis| moved(axis, DISPLACEMENT_READING_S));
    Some(processed.direction * (cos * dy? - sin * dx?))
}

impl<'a> TestSeries<'a> {
    pub fn new(keys: &'a SineWithDwell) -> Self {
        Self {
            keys,
            ramps: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// Evaluates a run of either manoeuvre.
    pub fn add(&mut self, record: RunRecord) -> Result<(), Abort> {
        let keys = self.keys;

        let abort = |cause| record.abort(cause);
        let channels = Channels::of(&record.trace, accelerometer_m(keys)).map_err(abort)?;
        if channels.is_slow_steer() {
            let ramp = (channels.slow_steer([keys.fit_from_g, keys.fit_to_g])).map_err(abort)?;
            self.ramps.push((record.label, ramp));
            return Ok(());
        }
        let processed = channels.sine_with_dwell().map_err(abort)?;
        let ratios_percent = processed.yaw_ratios_percent();
        self.rows.push(RunResult {
            label: record.label.clone(),
            direction: processed.direction,
            amplitude_deg: processed.amplitude_deg,
            speed_kph: processed.speed_kph,
            peak_degps: processed.peak.map(|[_, rate]| rate.abs()),
            ratios_percent,
            displacement_m: processed.lateral_displacement_m(),
            true_displacement_m: true_displacement_m(&record, &processed),
            sideslip_deg: (record.signal("sideslip_deg").ok())
                .map(|sideslip| sideslip.peak(processed.beginning_s, f64::INFINITY)),
            zeroed_by_our_rule: processed.zeroed_by_our_rule,
            yaw_curve: curve(&processed, &processed.channels.yaw_rate_degps),
            processed,
        });
        Ok(())
    }

    pub fn a_deg(&self) -> Result<f64, Abort> {
        let angles_deg = Vec::from_iter(self.ramps.iter().map(|(_, ramp)| ramp.angle_deg));
        let measured = (!angles_deg.is_empty()).then(|| angle_a_deg(&angles_deg));
        self.keys.a_deg.or(measured).ok_or_else(|| {
            let cause =
                "no run is a slowly increasing steer; add such runs, or set `procedure.a_deg`";
            Abort::InvalidTest(cause.into())
        })
    }

    /// The prescribed runs that no record stands for. No record stands for two.
    fn missing(&self, a_deg: f64) -> Vec<String> {
        let mut missing = Vec::new();
        for direction in [1.0, -1.0] {
            let ramps = (self.ramps.iter()).filter(|(_, ramp)| ramp.angle_deg * direction > 0.0);
            if self.keys.a_deg.is_none() {
                let label = |number| format!("slow steer {} {number}", side_name(direction));
                missing.extend((ramps.count() + 1..=3).map(label));
            }
            let rows = self.rows.iter().filter(|row| row.direction == direction);
            let mut made_deg: Vec<f64> = rows.map(|row| row.amplitude_deg).collect();
            made_deg.sort_by(f64::total_cmp);
            for wanted_deg in amplitudes_deg(a_deg) {
                let is_near = |made: &f64| (made / wanted_deg - 1.0).abs() <= AMPLITUDE_TOLERANCE;
                match made_deg.iter().position(is_near) {
                    Some(index) => _ = made_deg.remove(index),
                    None => missing.push(format!(
                        "{} {}",
                        quantity(wanted_deg, "°"),
                        side_name(direction)
                    )),
                }
            }
        }
        missing
    }

    pub fn conclude(self, vehicle: &Vehicle, evaluation: &mut Evaluation) -> Result<(), Abort> {
        let a_deg = self.a_deg()?;
        let responsive_deg = 5.0 * a_deg * (1.0 - AMPLITUDE_TOLERANCE);
        let gross_kg = vehicle.mass_kg + vehicle.laden_payload_kg;
        let least_m = if gross_kg <= 3500.0 { 1.83 } else { 1.52 };
        evaluation.measure("angle_a_deg", Ok(a_deg));
        for name in [YAW_METRICS[0], YAW_METRICS[1], "lateral_displacement_m"] {
            if self.rows.is_empty() {
                evaluation.measure(name, Err("no run is a sine with dwell".into()));
            }
        }
        for (label, ramp) in &self.ramps {
            for speed_kph in ramp.speed_kph {
                evaluation.measure_worst(
                    "speed_error_kph",
                    label,
                    Ok((speed_kph - SPEED_KPH).abs()),
                );
            }
        }
        for row in &self.rows {
            let mut read = |name, at_s, value| {
                evaluation.measure_worst_at(name, &row.label, Some(at_s), value)
            };
            for (index, name) in YAW_METRICS.into_iter().enumerate() {
                let ratio = row.ratios_percent.map(|ratios| ratios[index].abs());
                read(
                    name,
                    row.processed.completion_s + YAW_READINGS_S[index],
                    ratio.ok_or("the car spun, with no peak of yaw rate".into()),
                );
            }
            if row.amplitude_deg >= responsive_deg {
                let at_s = row.processed.beginning_s + DISPLACEMENT_READING_S;
                read("lateral_displacement_m", at_s, Ok(row.displacement_m));
            }
            let mut worst = |name, value| evaluation.measure_worst(name, &row.label, value);
            worst("speed_error_kph", Ok((row.speed_kph - SPEED_KPH).abs()));
            for (name, value) in [
                ("peak_yaw_rate_degps", row.peak_degps),
                ("peak_sideslip_deg", row.sideslip_deg),
            ] {
                value.into_iter().for_each(|value| worst(name, Ok(value)));
            }
        }
        let missing = self.missing(a_deg);
        evaluation.measure_worst(
            "missing_runs",
            &missing.join(", "),
            Ok(missing.len() as f64),
        );

        let clause = Clause::cited;
        for (index, metric) in YAW_METRICS.into_iter().enumerate() {
            let (name, cited) = CRITERIA[index];
            evaluation.require(name, clause(cited), metric, ..=YAW_LIMITS_PERCENT[index]);
        }
        let (name, cited) = CRITERIA[2];
        if amplitudes_deg(a_deg).last() >= Some(&responsive_deg) {
            evaluation.require(name, clause(cited), "lateral_displacement_m", least_m..);
        } else {
            evaluation.skip(name, cited, "the series ends below 5A");
        }
        if self.keys.a_deg.is_some() {
            evaluation.skip("angle-a", "FMVSS 126 S7.6.1", "A is given, not measured");
        }
        let reason = "the lamp is not looked at, as it may be checking itself or flashing";
        evaluation.skip("esc-enabled", "FMVSS 126 S7.8", reason);
        evaluation.require(
            "test-speed",
            clause("FMVSS 126 S7.6, S7.9"),
            "speed_error_kph",
            ..=2.0,
        );
        evaluation.require(
            "whole-series",
            clause("FMVSS 126 S7.6, S7.9"),
            "missing_runs",
            ..=0.0,
        );

        if gross_kg > 4536.0 {
            evaluation.note("At over 4536 kg laden, this vehicle is outside FMVSS 126 (S3).");
        }
        let slow = self.rows.iter().filter(|row| row.zeroed_by_our_rule);
        let slow: Vec<&str> = slow.map(|row| row.label.as_str()).collect();
        if !slow.is_empty() {
            evaluation.note(format!(
                "The steering is too slow for the zeroing rule of S7.11.5.1 in: {}. There, our \
                 zeroing range ends where the rate first reaches half its peak.",
                slow.join(", ")
            ));
        }
        evaluation.note(
            "Ours: a yaw-rate ratio is judged by its magnitude, and a run without a peak fails. \
             UN R140 sets the same three limits in 7.1 to 7.3.",
        );
        let share = |row: &RunResult| {
            row.share_of_limits((row.amplitude_deg >= responsive_deg).then_some(least_m))
        };
        // The checks name the first of the worst runs. Among runs far from the limits, the last is the hardest.
        let worst = (self
            .rows
            .iter()
            .min_by(|a, b| share(b).total_cmp(&share(a))))
        .filter(|worst| share(worst) > 0.1)
        .or(self.rows.last());
        write_report(&self, worst, a_deg, least_m, evaluation);
        Ok(())
    }
}
