//! FMVSS 126 and UN R140: slowly increasing steer, and both sine-with-dwell series.

mod page;

use brakebench_plant::{GRAVITY_MPS2, Surface, Vehicle};
use brakebench_reports::Better::{Higher, Lower, Neither};
use brakebench_scenarios::{Profile, Scenario, Shape, SineWithDwell, Waveform};
use brakebench_sim::judge::MetricKind;
use brakebench_text::{number, quantity};

use crate::car::in_top_gear;
use crate::measure::steer;
use crate::measure::steer::{Channels, DISPLACEMENT_READING_S, RAW_LATERAL, Ramp, Swerve};
use crate::scope::{FMVSS_126, Scope};
use crate::series::{MISSING_RUNS, SPEED_ERROR, side};
use crate::{Bench, Clause, Evaluation, Halt, Method, RunRecord};

const SPEED_KPH: f64 = 80.0;
/// S7.6.
const RAMP_DEGPS: f64 = 13.5;
const RAMP_END_G: f64 = 0.5;
const RAMP_START_S: f64 = 1.0;
/// Long enough for 200°; a car that needs more for 0.5 g is no car.
const LONGEST_RAMP_S: f64 = 15.0;
/// Two seconds are recorded before the steering, and three after it.
const STEER_START_S: f64 = 2.0;
const SWERVE_S: f64 = 7.0;
/// Ours: the tyre's data, on the scenario's road, stand for a track with this PFC.
const ROAD_PFC: f64 = 1.02;
/// Ours: a measured amplitude this close to a prescribed one counts as it.
const AMPLITUDE_TOLERANCE: f64 = 0.02;
/// S6.3.1.
const INITIALISING_S: f64 = 120.0;
/// The name and clause of the three criteria.
const CRITERIA: [(&str, &str); 3] = [
    ("yaw-after-1s", "FMVSS 126 S5.2.1"),
    ("yaw-after-1750ms", "FMVSS 126 S5.2.2"),
    ("responsiveness", "FMVSS 126 S5.2.3"),
];
/// S5.2.1 and S5.2.2.
const YAW_LIMITS_PERCENT: [f64; 2] = [35.0, 20.0];
const YAW_METRICS: [&str; 2] = ["yaw_ratio_1000ms_percent", "yaw_ratio_1750ms_percent"];

#[rustfmt::skip]
static METRICS: [MetricKind; 8] = [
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
struct Row {
    label: String,
    direction: f64,
    amplitude_deg: f64,
    speed_kph: f64,
    peak_degps: Option<f64>,
    ratios_percent: Option<[f64; 2]>,
    displacement_m: f64,
    /// Where the record has a position.
    true_displacement_m: Option<f64>,
    sideslip_deg: Option<f64>,
    zeroed_by_our_rule: bool,
    /// Yaw rate against time since the beginning of steer.
    yaw_curve: Vec<[f64; 2]>,
}

/// The runs evaluated so far.
struct Series<'a> {
    keys: &'a SineWithDwell,
    ramps: Vec<(String, Ramp)>,
    rows: Vec<Row>,
    /// The run that came nearest to a yaw-rate limit, with the share of that limit.
    worst: Option<(f64, Swerve, RunRecord)>,
}

impl Method for SineWithDwell {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn scope(&self) -> Scope {
        Scope::new(FMVSS_126, &CRITERIA)
    }

    fn perform(&self, bench: &mut Bench<'_>, evaluation: &mut Evaluation) -> Result<(), Halt> {
        scale_friction(&mut bench.basis, self.pfc / ROAD_PFC);
        let mut series = Series::new(self);
        if self.a_deg.is_none() {
            let runs = ramps(bench)?;
            bench.run(runs, |record| series.add(record))?;
        }
        let runs = swerves(bench, series.a_deg()?)?;
        bench.run(runs, |record| series.add(record))?;
        evaluation.note(format!(
            "PFC {}: the road's friction is scaled by {}, as we take it to stand for PFC {ROAD_PFC}.",
            self.pfc,
            number(self.pfc / ROAD_PFC)
        ));
        evaluation.note("Not simulated: wind, and the conditioning of brakes and tyres.");
        if bench.basis.driver.warm_up_s < INITIALISING_S {
            let reason = format!(
                "runs have no drive of 2 min before them, unless `driver.warm_up_s` is {INITIALISING_S}"
            );
            evaluation.skip("initialisation", "FMVSS 126 S6.3.1", reason);
        }
        series.conclude(&bench.basis.vehicle, evaluation)
    }

    fn judge(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Halt> {
        let mut series = Series::new(self);
        for log in logs {
            if accelerometer_m(self) != [0.0; 3] && log.trace.column_index(RAW_LATERAL).is_none() {
                return Err(log.halt(format!(
                    "the accelerometer's place is set, but there is no `{RAW_LATERAL}` to correct"
                )));
            }
            series.add(log.clone())?;
        }
        series.conclude(&basis.vehicle, evaluation)
    }
}

fn accelerometer_m(keys: &SineWithDwell) -> [f64; 3] {
    [
        keys.accelerometer_x_m,
        keys.accelerometer_y_m,
        keys.accelerometer_z_m,
    ]
}

fn scale_friction(scenario: &mut Scenario, factor: f64) {
    if factor != 1.0 && scenario.tyre.build(&scenario.vehicle).has_friction_limit() {
        let measured = scenario
            .steady_tyre(0, &Surface::AS_MEASURED)
            .nominal_friction();
        let surface = &mut scenario.road.surface;
        surface.values.mu = Some(factor * surface.values.mu.unwrap_or(measured));
        surface.name = None;
    }
}

/// S7.6: three each way, for as long as a trial takes to reach 0.5 g.
pub(super) fn ramps(bench: &mut Bench<'_>) -> Result<Vec<(String, Scenario)>, Halt> {
    let basis = in_top_gear(bench.basis.clone());
    let ramp = |direction: f64, length_s: f64, seed| {
        let mut scenario = basis.clone();
        (scenario.duration_s, scenario.seed) = (RAMP_START_S + length_s, seed);
        (scenario.driver.speed_kph, scenario.driver.hold_speed) = (SPEED_KPH, true);
        scenario.driver.steering_wheel_deg = Profile::Points(vec![
            [RAMP_START_S, 0.0],
            [scenario.duration_s, direction * RAMP_DEGPS * length_s],
        ]);
        scenario
    };
    let trial = ("trial steer".into(), ramp(1.0, LONGEST_RAMP_S, basis.seed));
    let end_s = bench.trying(|bench| {
        bench.run(vec![trial], |record| {
            Ok((record.signal("ay_mps2")?).rises_to(RAMP_END_G * GRAVITY_MPS2, RAMP_START_S))
        })
    })?;
    let length_s = end_s[0].map_or(LONGEST_RAMP_S, |end_s| end_s - RAMP_START_S + 0.1);
    let run = |number: usize| {
        let direction = if number < 3 { 1.0 } else { -1.0 };
        let label = format!("slow steer {} {}", side(direction), number % 3 + 1);
        (label, ramp(direction, length_s, bench.seed(number)))
    };
    Ok((0..6).map(run).collect())
}

/// S7.9.
fn swerves(bench: &mut Bench<'_>, a_deg: f64) -> Result<Vec<(String, Scenario)>, Halt> {
    let coasting = bench.arriving(in_top_gear(bench.basis.clone()), SPEED_KPH, STEER_START_S)?;
    let mut runs = Vec::new();
    for direction in [1.0, -1.0] {
        for amplitude_deg in steer::amplitudes_deg(a_deg) {
            let mut scenario = coasting.clone();
            (scenario.duration_s, scenario.seed) = (SWERVE_S, bench.seed(6 + runs.len()));
            scenario.driver.steering_wheel_deg = Profile::Waveform(Waveform {
                shape: Shape::SineWithDwell {
                    frequency_hz: 0.7,
                    dwell_s: 0.5,
                },
                amplitude: direction * amplitude_deg,
                start_s: STEER_START_S,
            });
            let label = format!("{} {} first", quantity(amplitude_deg, "°"), side(direction));
            runs.push((label, scenario));
        }
    }
    Ok(runs)
}

/// How far the centre of gravity has really moved across its initial course.
fn true_displacement_m(record: &RunRecord, swerve: &Swerve) -> Option<f64> {
    let [x, y] = ["x_m", "y_m"].map(|name| record.signal(name).ok());
    let moved = |axis: &Option<brakebench_logs::Sampled>, for_s: f64| {
        let axis = axis.as_ref()?;
        Some(axis.at(swerve.beginning_s + for_s) - axis.at(swerve.beginning_s))
    };
    let (sin, cos) = libm::sincos(libm::atan2(-moved(&y, -0.5)?, -moved(&x, -0.5)?));
    let [dx, dy] = [&x, &y].map(|axis| moved(axis, DISPLACEMENT_READING_S));
    Some(swerve.direction * (cos * dy? - sin * dx?))
}

impl<'a> Series<'a> {
    fn new(keys: &'a SineWithDwell) -> Self {
        Self {
            keys,
            ramps: Vec::new(),
            rows: Vec::new(),
            worst: None,
        }
    }

    /// Evaluates a run of either manoeuvre.
    fn add(&mut self, record: RunRecord) -> Result<(), Halt> {
        let keys = self.keys;

        let halt = |cause| record.halt(cause);
        let channels = Channels::of(&record.trace, accelerometer_m(keys)).map_err(halt)?;
        if channels.is_ramp() {
            let ramp = (channels.ramp([keys.fit_from_g, keys.fit_to_g])).map_err(halt)?;
            self.ramps.push((record.label, ramp));
            return Ok(());
        }
        let swerve = channels.swerve().map_err(halt)?;
        let ratios_percent = swerve.yaw_ratios_percent();
        self.rows.push(Row {
            label: record.label.clone(),
            direction: swerve.direction,
            amplitude_deg: swerve.amplitude_deg,
            speed_kph: swerve.speed_kph,
            peak_degps: swerve.peak.map(|[_, rate]| rate.abs()),
            ratios_percent,
            displacement_m: swerve.lateral_displacement_m(),
            true_displacement_m: true_displacement_m(&record, &swerve),
            sideslip_deg: (record.signal("sideslip_deg").ok())
                .map(|sideslip| sideslip.peak(swerve.beginning_s, f64::INFINITY)),
            zeroed_by_our_rule: swerve.zeroed_by_our_rule,
            yaw_curve: page::curve(&swerve, &swerve.channels.yaw_rate_degps),
        });
        let share = ratios_percent.map_or(f64::INFINITY, |[early, late]| {
            (early.abs() / YAW_LIMITS_PERCENT[0]).max(late.abs() / YAW_LIMITS_PERCENT[1])
        });
        // Among runs that are far from the limits, the last is the hardest.
        let share = share.max(0.1);
        if self.worst.as_ref().is_none_or(|(most, ..)| share >= *most) {
            self.worst = Some((share, swerve, record));
        }
        Ok(())
    }

    fn a_deg(&self) -> Result<f64, Halt> {
        let angles_deg = Vec::from_iter(self.ramps.iter().map(|(_, ramp)| ramp.angle_deg));
        let measured = (!angles_deg.is_empty()).then(|| steer::angle_a_deg(&angles_deg));
        self.keys.a_deg.or(measured).ok_or_else(|| {
            let cause = "no run is a slowly increasing steer; add them, or set `procedure.a_deg`";
            Halt::Unmeasurable(cause.into())
        })
    }

    /// The prescribed runs that no record stands for. No record stands for two.
    fn missing(&self, a_deg: f64) -> Vec<String> {
        let mut missing = Vec::new();
        for direction in [1.0, -1.0] {
            let ramps = (self.ramps.iter()).filter(|(_, ramp)| ramp.angle_deg * direction > 0.0);
            if self.keys.a_deg.is_none() {
                let label = |number| format!("slow steer {} {number}", side(direction));
                missing.extend((ramps.count() + 1..=3).map(label));
            }
            let rows = self.rows.iter().filter(|row| row.direction == direction);
            let mut made_deg: Vec<f64> = rows.map(|row| row.amplitude_deg).collect();
            made_deg.sort_by(f64::total_cmp);
            for wanted_deg in steer::amplitudes_deg(a_deg) {
                let is_near = |made: &f64| (made / wanted_deg - 1.0).abs() <= AMPLITUDE_TOLERANCE;
                match made_deg.iter().position(is_near) {
                    Some(index) => _ = made_deg.remove(index),
                    None => {
                        missing.push(format!("{} {}", quantity(wanted_deg, "°"), side(direction)))
                    }
                }
            }
        }
        missing
    }

    fn conclude(self, vehicle: &Vehicle, evaluation: &mut Evaluation) -> Result<(), Halt> {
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
                evaluation.worst("speed_error_kph", label, Ok((speed_kph - SPEED_KPH).abs()));
            }
        }
        for row in &self.rows {
            let mut worst = |name, value| evaluation.worst(name, &row.label, value);
            for (index, name) in YAW_METRICS.into_iter().enumerate() {
                let ratio = row.ratios_percent.map(|ratios| ratios[index].abs());
                worst(
                    name,
                    ratio.ok_or("the car spun, with no peak of yaw rate".into()),
                );
            }
            if row.amplitude_deg >= responsive_deg {
                worst("lateral_displacement_m", Ok(row.displacement_m));
            }
            worst("speed_error_kph", Ok((row.speed_kph - SPEED_KPH).abs()));
            for (name, value) in [
                ("peak_yaw_rate_degps", row.peak_degps),
                ("peak_sideslip_deg", row.sideslip_deg),
            ] {
                value.into_iter().for_each(|value| worst(name, Ok(value)));
            }
        }
        let missing = self.missing(a_deg);
        evaluation.worst(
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
        if steer::amplitudes_deg(a_deg).last() >= Some(&responsive_deg) {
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
        page::write(self, a_deg, least_m, evaluation);
        Ok(())
    }
}
