//! The figures and limits of UN R13-H Annex 6, 5.3.1 to 5.3.7.

use brakebench_scenarios::AbsTest;
use brakebench_sim::judge::braking::Braking;
use brakebench_text::{number, quantity};

use super::report::charts;
use super::validity::check_run;
use super::{EARLY_S, RATE, SPEED_TOLERANCE_KPH, STEERING, STEERING_DEG, TestConditions, clause};
use crate::r13h::formulas::{ABS_TIMED_KPH, abs_rate, least_split_rate};
use crate::shared::stop::{CYCLES, LOCK_S, StopStability, stop_in};
use crate::shared::{Abort, Clause, Evaluation, RunRecord};

/// Ours, for 5.3.3: the time within which deceleration must recover.
const RECOVERY_S: f64 = 1.0;
/// Ours: the "brief" lock that 5.3.6 allows after a jump to low friction. An outlet that opens
/// fully at the very jump still leaves over 0.1 s.
const JUMP_LOCK_S: f64 = 0.3;

pub fn conclude(
    conditions: &TestConditions,
    mut records: Vec<RunRecord>,
    evaluation: &mut Evaluation,
) -> Result<(), Abort> {
    let (mut rows, mut speeds_kph, mut shown) = (Vec::new(), Vec::new(), (0, (false, 0.0)));
    for (index, record) in records.iter().enumerate() {
        let (stop, label) = (stop_in(record)?, &record.label);
        let judged_s = match conditions.is_jump() {
            true => stop.crossing_s().map_err(|cause| record.abort(cause))?,
            false => stop.onset_s,
        };
        evaluation.check_validity(conditions.full.check(record));
        evaluation.check_validity(check_run(conditions, record, &stop, judged_s));
        let stability = StopStability::of(&stop, &conditions.car);
        stability.add_to(evaluation, label);
        let figures = figures(conditions, &stop, judged_s);
        for (name, value) in &figures {
            let time_s = (*name == "recovery_s").then_some(judged_s + RECOVERY_S);
            evaluation.measure_worst_at(name, label, time_s, value.clone());
        }
        evaluation.charts(|| charts(conditions, &stop, label, judged_s));

        let speed_kph = stop.speed_kph.at(judged_s);
        let [lock, yaw, lane] = stability.cells();
        let own = figures.iter().map(|(name, value)| {
            format!(
                "{name} {}",
                value.as_ref().map_or("none".into(), |&value| number(value))
            )
        });
        let own = own.collect::<Vec<_>>().join(", ");
        rows.push([
            label.clone(),
            format!("{speed_kph:.1}"),
            lock,
            yaw,
            lane,
            own,
        ]);
        speeds_kph.push(speed_kph);
        let badness = (!stability.is_clean(), stability.lock_s.unwrap_or(0.0));
        if badness >= shown.1 {
            shown = (index, badness);
        }
    }
    for &wanted_kph in &conditions.speeds_kph {
        let errors_kph = speeds_kph
            .iter()
            .map(|speed_kph| (speed_kph - wanted_kph).abs());
        let label = format!("the run nearest to {}", quantity(wanted_kph, "km/h"));
        evaluation.measure_worst(
            "speed_error_kph",
            &label,
            Ok(errors_kph.fold(f64::INFINITY, f64::min)),
        );
    }
    if let Some([high, low]) = conditions.k {
        for (name, value) in [("k_high", high), ("k_low", low), ("k_ratio", high / low)] {
            evaluation.measure(name, Ok(value));
        }
    }
    require(conditions, evaluation);
    let speed = if conditions.is_jump() {
        "At the jump (km/h)"
    } else {
        "Speed (km/h)"
    };
    let header = [
        "Run",
        speed,
        "Lock (s)",
        "Yaw (°)",
        "Lane (m)",
        "Other figures",
    ];
    evaluation.table("Runs", header, rows);
    evaluation.keep_trace_of(records.swap_remove(shown.0));
    Ok(())
}

/// The metrics of one run beside its behaviour. `judged_s` is the time of the jump, if there is one.
fn figures(
    conditions: &TestConditions,
    stop: &Braking<'_>,
    judged_s: f64,
) -> Vec<(&'static str, Result<f64, String>)> {
    let mut figures = Vec::new();
    if conditions.is_jump() {
        figures.push((CYCLES.name, stop.releases(judged_s).map(f64::from)));
    }
    if let Some(level_mps2) = conditions.recovered_mps2() {
        let reached_s = stop.deceleration_mps2().rises_to(level_mps2, judged_s);
        let never = || {
            format!(
                "deceleration never reached {}",
                quantity(level_mps2, "m/s²")
            )
        };
        figures.push((
            "recovery_s",
            reached_s.map(|at_s| at_s - judged_s).ok_or_else(never),
        ));
    }
    if conditions.test == AbsTest::Split {
        let steering_deg = |within_s| stop.peak_change("steering_wheel_deg", within_s);
        figures.extend([
            (
                "z_split",
                stop.time_s(ABS_TIMED_KPH[0], ABS_TIMED_KPH[1])
                    .map(abs_rate),
            ),
            ("early_steering_deg", steering_deg(EARLY_S)),
            ("steering_correction_deg", steering_deg(f64::INFINITY)),
            ("line_clearance_m", stop.line_clearance_m(&conditions.car)),
        ]);
    }
    figures
}

fn require(conditions: &TestConditions, evaluation: &mut Evaluation) {
    let clause = clause(conditions.test);
    let (ours, cited) = (Clause::ours(clause), Clause::cited);
    let lock_s = match conditions.test {
        AbsTest::HighToLow => JUMP_LOCK_S,
        _ => LOCK_S,
    };
    let course = cited("UN R13-H Annex 6, 5.3.6");
    StopStability::require(evaluation, &conditions.car, ours, lock_s, course);
    if conditions.test == AbsTest::LowToHigh {
        evaluation.require("recovery", ours, "recovery_s", ..=RECOVERY_S);
    }
    if let (AbsTest::Split, Some([k_high, k_low])) = (conditions.test, conditions.k) {
        if conditions.rate_is_judged {
            let least = least_split_rate(k_high, k_low);
            evaluation.require("braking-rate", cited(RATE), "z_split", least..);
        } else if conditions.category != 1 {
            evaluation.skip("braking-rate", RATE, "an ABS of category 2 is excused it");
        }
        let (steering, car) = (cited(STEERING), conditions.car.clone());
        for name in ["early_steering_deg", "steering_correction_deg"] {
            evaluation.follow(name, |stop| {
                Ok(stop.change("steering_wheel_deg")?.map(f64::abs))
            });
        }
        evaluation.follow("line_clearance_m", move |stop| stop.line_gap_m(&car));
        evaluation.require(
            "early-steering",
            steering,
            "early_steering_deg",
            ..=STEERING_DEG[0],
        );
        evaluation.require(
            "steering",
            steering,
            "steering_correction_deg",
            ..=STEERING_DEG[1],
        );
        evaluation.require("boundary", steering, "line_clearance_m", 0.0..);
        evaluation.note(
            "Ours: the braking rate is timed from 45 to 15 km/h, and tyres are 0.2 m wide. That \
             rate is judged only for a laden car of category 1.",
        );
    }
    if conditions.is_jump() {
        evaluation.require("fully-cycling", ours, CYCLES.name, 2.0..);
    }
    if conditions.k.is_some() {
        evaluation.require("high-surface", cited(clause), "k_high", 0.5..);
        evaluation.require("surfaces-differ", cited(clause), "k_ratio", 2.0..);
    }
    evaluation.require(
        "test-speed",
        ours,
        "speed_error_kph",
        ..=SPEED_TOLERANCE_KPH,
    );
}
