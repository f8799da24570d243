//! The procedures after ISO standards, and the NHTSA fishhook. Here is what they share.
//!
//! These standards define figures, not limits. So a procedure itself requires only that it was
//! carried out properly; limits on the car are checks of the scenario.

mod abs_stops;
mod fishhook;
mod frequency;
mod lane_change;
mod split;
mod steady;
mod transient;
mod turn;

use brakebench_logs::Sampled;
use brakebench_reports::Better::{Higher, Lower};
use brakebench_reports::{Chart, Series, Style};
use brakebench_scenarios::{Profile, Scenario, Shape, Turn, Waveform};
use brakebench_sim::judge::MetricKind;
use brakebench_sim::rig::{FULL_PEDAL_BAR, bar_per_mps2};
use brakebench_text::quantity;

use crate::braking::real_car;
use crate::evaluation::fixed;
use crate::series::{MISSING_RUNS, SIDES, SPEED_ERROR, side};
use crate::{Bench, Clause, Evaluation, Halt, RunRecord};

const TURNS: [Turn; 2] = [Turn::Left, Turn::Right];
/// Straight running before any input.
const START_S: f64 = 1.0;
/// Ours, for every prescribed speed.
const SPEED_TOLERANCE_KPH: f64 = 2.0;
/// Ours: how far a steady lateral acceleration may miss the prescribed one.
const LATERAL_TOLERANCE_PERCENT: f64 = 5.0;

const LATERAL_ERROR: MetricKind =
    MetricKind::declared("lateral_error_percent", Lower, [1.0, 0.0], [5.0, 0.0]);
const STEERING_MOVEMENT: MetricKind =
    MetricKind::declared("steering_movement_deg", Lower, [0.5, 0.0], [3.0, 0.0]);
const HIGHEST_DECELERATION: MetricKind =
    MetricKind::declared("highest_deceleration_mps2", Higher, [0.05, 1.0], [0.3, 5.0]);

/// The size of a miss of a test condition, as finely as a track measures it.
fn tenths(miss: f64) -> f64 {
    (10.0 * miss.abs()).round() / 10.0
}

/// `evaluate` of each record, whose complaint names the run.
fn read_each<T>(
    records: &[RunRecord],
    evaluate: impl Fn(&RunRecord) -> Result<T, String>,
) -> Result<Vec<(&RunRecord, T)>, Halt> {
    let read = |record| {
        Ok((
            record,
            evaluate(record).map_err(|cause| record.halt(cause))?,
        ))
    };
    records.iter().map(read).collect()
}

fn require_steering(bench: &Bench<'_>) -> Result<(), Halt> {
    let cause = || Halt::Error("this procedure needs a `model` that can steer".into());
    bench.basis.model.has_yaw().then_some(()).ok_or_else(cause)
}

/// A run at a held speed, with the noise of run `number`.
fn cruising(bench: &Bench<'_>, number: usize, speed_kph: f64, duration_s: f64) -> Scenario {
    let mut scenario = bench.basis.clone();
    (scenario.seed, scenario.duration_s) = (bench.seed(number), duration_s);
    (scenario.driver.speed_kph, scenario.driver.hold_speed) = (speed_kph, true);
    scenario
}

/// On a circle.
fn speed_kph(radius_m: f64, lateral_mps2: f64) -> f64 {
    (radius_m * lateral_mps2).sqrt() * 3.6
}

fn wave(shape: Shape, amplitude: f64, start_s: f64) -> Profile {
    Profile::Waveform(Waveform {
        shape,
        amplitude,
        start_s,
    })
}

/// The labels and pressures of each deceleration that the nameplate promises, then of full pedal.
fn pedal_series(basis: &Scenario, decelerations_mps2: &[f64]) -> Vec<(String, f64)> {
    let per_mps2 = bar_per_mps2(&real_car(basis));
    let each_bar = (decelerations_mps2.iter()).map(|mps2| (mps2 * per_mps2).round().max(3.0));
    let each_bar = each_bar
        .filter(|&bar| bar < FULL_PEDAL_BAR)
        .chain([FULL_PEDAL_BAR]);
    each_bar.map(|bar| (quantity(bar, "bar"), bar)).collect()
}

/// A gentle turn-in to `angle_deg`, which is steady by [`SETTLED_S`].
fn turn_in(angle_deg: f64) -> Profile {
    wave(Shape::Step { rise_s: 2.0 }, angle_deg, START_S)
}

const SETTLED_S: f64 = 7.0;

/// The steering-wheel angle for a steady `lateral_mps2` to the left, by the secant method.
fn angle_for(bench: &mut Bench<'_>, speed_kph: f64, lateral_mps2: f64) -> Result<f64, Halt> {
    const TRIALS: usize = 10;
    require_steering(bench)?;
    let (car, speed_mps) = (&bench.basis.vehicle, speed_kph / 3.6);
    // Half of what neutral steer would take is safe in any car.
    let neutral_rad = car.wheelbase_m() * lateral_mps2 / (speed_mps * speed_mps);
    let (mut angle_deg, mut last) = (
        0.5 * neutral_rad.to_degrees() * car.steering_ratio,
        [0.0; 2],
    );
    for number in 0..TRIALS {
        let mut trial = cruising(bench, 0, speed_kph, SETTLED_S);
        trial.driver.steering_wheel_deg = turn_in(angle_deg);
        let reached_mps2 = bench.trying(|bench| {
            bench.run(vec![("trial steer".into(), trial)], |record| {
                Ok(record.signal("ay_mps2")?.mean(SETTLED_S - 1.0, SETTLED_S))
            })
        })?[0];
        let per_deg = (reached_mps2 - last[1]) / (angle_deg - last[0]);
        let is_last = per_deg.is_nan() || per_deg <= 0.0 || number == TRIALS - 1;
        // A controller that intervenes may keep it from coming very close.
        let tolerance = if is_last { 0.02 } else { 0.0004 };
        if (reached_mps2 / lateral_mps2 - 1.0).abs() < tolerance {
            return Ok(angle_deg);
        } else if is_last {
            break;
        }
        last = [angle_deg, reached_mps2];
        angle_deg = (angle_deg + (lateral_mps2 - reached_mps2) / per_deg)
            .clamp(0.5 * angle_deg, 4.0 * angle_deg)
            .min(1080.0);
    }
    Err(Halt::Unmeasurable(format!(
        "the car cannot hold {} at {}; lower `procedure.lateral_mps2`",
        quantity(lateral_mps2, "m/s²"),
        quantity(speed_kph, "km/h")
    )))
}

fn require_speed<'a>(
    evaluation: &mut Evaluation,
    standard: &'static str,
    wanted_kph: f64,
    runs: impl IntoIterator<Item = (&'a RunRecord, f64)>,
) {
    for (record, speed_kph) in runs {
        evaluation.worst(
            "speed_error_kph",
            &record.label,
            Ok(tenths(speed_kph - wanted_kph)),
        );
    }
    evaluation.require(
        "test-speed",
        Clause::ours(standard),
        "speed_error_kph",
        ..=SPEED_TOLERANCE_KPH,
    );
}

fn measure_hardest_stop(
    evaluation: &mut Evaluation,
    decelerations_mps2: impl Iterator<Item = f64>,
) {
    let highest_mps2 = decelerations_mps2.reduce(f64::max);
    evaluation.measure(
        "highest_deceleration_mps2",
        highest_mps2.ok_or_else(|| "there are no runs".into()),
    );
}

fn require_lateral<'a>(
    evaluation: &mut Evaluation,
    standard: &'static str,
    wanted_mps2: f64,
    runs: impl IntoIterator<Item = (&'a RunRecord, f64)>,
) {
    const METRIC: &str = "lateral_error_percent";
    for (record, lateral_mps2) in runs {
        evaluation.worst(
            METRIC,
            &record.label,
            Ok(tenths(100.0 * (lateral_mps2 / wanted_mps2 - 1.0))),
        );
    }
    evaluation.require(
        "test-level",
        Clause::ours(standard),
        METRIC,
        ..=LATERAL_TOLERANCE_PERCENT,
    );
}

fn require_both_sides(
    evaluation: &mut Evaluation,
    standard: &'static str,
    directions: impl IntoIterator<Item = f64>,
) {
    let made: Vec<&str> = directions.into_iter().map(side).collect();
    let missing = Vec::from_iter(
        SIDES
            .map(|(_, name, _)| name)
            .into_iter()
            .filter(|name| !made.contains(name)),
    );
    evaluation.worst(
        "missing_runs",
        &missing.join(", "),
        Ok(missing.len() as f64),
    );
    evaluation.require("both-sides", Clause::ours(standard), "missing_runs", ..=0.0);
}

fn disclaim(evaluation: &mut Evaluation, standard: &str) {
    evaluation.note(format!(
        "This test is {standard}, whose text was not read in full. It sets no limits on the car: those here are ours, or the scenario's."
    ));
}

/// `signal` against the time since `zero_s`, within `span_s` of it.
fn around(signal: &Sampled, zero_s: f64, span_s: [f64; 2]) -> Vec<[f64; 2]> {
    let samples = signal.between(zero_s + span_s[0], zero_s + span_s[1]);
    samples
        .map(|[time_s, value]| [time_s - zero_s, value])
        .collect()
}

/// `chart` with each of `lines`, in the colour of its direction. Without points, there is none.
fn by_side(
    mut chart: Chart,
    style: Style,
    lines: impl IntoIterator<Item = (f64, Vec<[f64; 2]>)>,
) -> Option<Chart> {
    for (direction, points) in lines.into_iter().filter(|(_, points)| !points.is_empty()) {
        let (_, label, colour) = SIDES[usize::from(direction < 0.0)];
        match chart.series.iter_mut().find(|known| known.label == label) {
            Some(known) if style == Style::Points => known.points.extend(points),
            Some(known) => known
                .points
                .extend([[f64::NAN; 2]].into_iter().chain(points)),
            None => chart
                .series
                .push(Series::line(label, points).styled(style).coloured(colour)),
        }
    }
    (!chart.series.is_empty()).then_some(chart)
}
