//! Whether a run is the test that it stands for: long enough, and on the right surfaces.

use brakebench_logs::Sampled;
use brakebench_plant::GRAVITY_MPS2;
use brakebench_scenarios::AbsTest;
use brakebench_sim::judge::braking::Braking;
use brakebench_text::quantity;

use super::{SPEED_TOLERANCE_KPH, TestConditions};
use crate::r13h::formulas::ABS_TIMED_KPH;
use crate::shared::RunRecord;
use crate::shared::stop::full_braking::{check_split, hardest_mps2};

/// Ours: more than the low surface of 5.2.2 allows, and less than an ABS gets from the high one.
const HIGH_SURFACE_MPS2: f64 = 0.45 * GRAVITY_MPS2;
/// Ours: where no full stop is needed, the pedal is held this long after it moves, or after the jump.
const LEAST_HELD_S: f64 = 2.0;
/// Ours: the deceleration before a jump is the mean over this long, and so is the one after it,
/// from as long after it.
const MEAN_S: f64 = 0.5;

/// Says how `stop` falls short, if it does. `judged_s` is the time of the jump, or of the pedal.
pub fn check_run(
    conditions: &TestConditions,
    record: &RunRecord,
    stop: &Braking<'_>,
    judged_s: f64,
) -> Result<(), String> {
    (check_held(conditions, record, stop, judged_s))
        .and_then(|()| check_surfaces(conditions, stop, judged_s))
        .map_err(|cause| format!("{}: {cause}", record.label))
}

fn check_held(
    conditions: &TestConditions,
    record: &RunRecord,
    stop: &Braking<'_>,
    judged_s: f64,
) -> Result<(), String> {
    let (pedal, half_bar) = (
        Sampled::of(&record.trace, "master_pressure_bar")?,
        0.5 * stop.pedal_bar()?,
    );
    let pressed_s = pedal.rises_to(1.5 * half_bar, stop.onset_s);
    let released_s = pressed_s.and_then(|from_s| pedal.falls_to(half_bar, from_s));
    let until_s = released_s.unwrap_or(f64::INFINITY).min(stop.end_s);
    let (speed_kph, slow_kph) = (stop.speed_kph.at(until_s), ABS_TIMED_KPH[1]);
    let (is_split, held_s) = (conditions.test == AbsTest::Split, until_s - judged_s);
    if speed_kph <= slow_kph || (!is_split && held_s >= LEAST_HELD_S) {
        return Ok(());
    }
    let or_else = match (is_split, conditions.is_jump()) {
        (true, _) => String::new(),
        (_, true) => format!(", or for {LEAST_HELD_S} s after the jump"),
        _ => format!(", or for {LEAST_HELD_S} s"),
    };
    Err(format!(
        "the braking ends at {speed_kph:.0} km/h, but must go on to {slow_kph} km/h{or_else}"
    ))
}

fn check_surfaces(
    conditions: &TestConditions,
    stop: &Braking<'_>,
    judged_s: f64,
) -> Result<(), String> {
    let Some([k_high, k_low]) = conditions.k else {
        return Ok(());
    };
    let mean_mps2 = |from_s: f64| {
        let [from, to] = [from_s, from_s + MEAN_S].map(|time_s| stop.speed_kph.at(time_s));
        (from - to) / 3.6 / MEAN_S
    };
    let (place, mps2) = match conditions.test {
        AbsTest::HighToLow => ("after", mean_mps2(judged_s + MEAN_S)),
        AbsTest::LowToHigh => ("before", mean_mps2(judged_s - MEAN_S)),
        AbsTest::Split | AbsTest::Lock => return check_split(hardest_mps2(stop), [k_high, k_low]),
    };
    let before_mps2 = mean_mps2(judged_s - MEAN_S);
    if mps2 > 0.5 * (k_high + k_low) * GRAVITY_MPS2 {
        let slowing = quantity(mps2, "m/s²");
        Err(format!(
            "the car slows at {slowing} {place} the jump, so that surface is not the low one"
        ))
    } else if conditions.test == AbsTest::HighToLow && before_mps2 < k_low * GRAVITY_MPS2 {
        let slowing = quantity(before_mps2, "m/s²");
        Err(format!(
            "the car slows at {slowing} before the jump, which the low surface would allow too"
        ))
    } else {
        Ok(())
    }
}

/// 5.3.1 takes each speed on each surface, which a log shows only by its deceleration.
pub fn check_both_surfaces(conditions: &TestConditions, logs: &[RunRecord]) -> Result<(), String> {
    let mut made = Vec::new();
    for log in logs {
        let stop = Braking::of(&log.trace)?;
        made.push((stop.initial_kph(), hardest_mps2(&stop) > HIGH_SURFACE_MPS2));
    }
    for &wanted_kph in &conditions.speeds_kph {
        for (surface, wants_high) in [("high", true), ("low", false)] {
            let is_wanted = |&(speed_kph, is_high): &(f64, bool)| {
                is_high == wants_high && (speed_kph - wanted_kph).abs() <= SPEED_TOLERANCE_KPH
            };
            if !made.iter().any(is_wanted) {
                let speed = quantity(wanted_kph, "km/h");
                return Err(format!(
                    "no log is a stop from {speed} on the {surface} surface"
                ));
            }
        }
    }
    Ok(())
}
