//! The roads and runs of the additional checks.

use brakebench_plant::{GRAVITY_MPS2, Surface};
use brakebench_scenarios::{AbsCheck, AbsTest, PatchSpec, Scenario, SurfaceSpec};
use brakebench_text::quantity;

use super::{TestConditions, clause};
use crate::r13h::doubled_pedal_bar;
use crate::shared::car::with_pedal;
use crate::shared::stop::pedal_search::locking_bar;
use crate::shared::stop::{PEDAL_S, stop_in};
use crate::shared::{Abort, Evaluation, ProvingGround, RunRecord};

/// Ours: no full stop is needed, so a run with the wheel held ends this long after pedal or jump.
const WATCHED_S: f64 = 5.0;
/// At the limit of the first surface, the jump comes after this much braking.
const RUN_IN_S: f64 = 1.5;
/// Long enough for any stop from 50 km/h on split friction, and for any run-in.
const LONGEST_S: f64 = 20.0;
const FAR_M: f64 = 1e6;

/// The high and the low surface.
pub fn test_surfaces(keys: &AbsCheck, basis: &Scenario) -> Result<[SurfaceSpec; 2], Abort> {
    if !basis.tyre.build(&basis.vehicle).has_friction_limit() {
        return Err(Abort::NotApplicable(
            "the tyre has no friction limit".into(),
        ));
    }
    if keys.test == AbsTest::Split && !basis.model.has_track() {
        return Err(Abort::NotApplicable(
            "this model has no left and right wheels".into(),
        ));
    }
    let values = Surface {
        mu: Some(keys.low_mu),
        stiffness: keys.low_stiffness,
        ..Surface::AS_MEASURED
    };
    Ok([basis.road.surface, SurfaceSpec { name: None, values }])
}

fn patch(surface: SurfaceSpec, x_m: Option<[f64; 2]>, y_m: Option<[f64; 2]>) -> PatchSpec {
    PatchSpec {
        mu_variation_percent: None,
        optional: false,
        under_braking: false,
        name: "procedure".into(),
        surface,
        x_m,
        y_m,
    }
}

pub fn make_runs(
    keys: &AbsCheck,
    ground: &mut ProvingGround<'_>,
    conditions: &TestConditions,
    [high, low]: [SurfaceSpec; 2],
    evaluation: &mut Evaluation,
) -> Result<Vec<RunRecord>, Abort> {
    // 5.3 allows more than the full force where the ABS needs it; we allow twice, as 5.2.5 does.
    let locking_bar = locking_bar(&ground.basis, [1.0; 2]);
    let is_weak = locking_bar
        .iter()
        .all(|&bar| 1.1 * bar > keys.full_pedal_bar);
    let bar = match is_weak {
        true => doubled_pedal_bar(keys.full_pedal_bar),
        false => keys.full_pedal_bar,
    };
    evaluation.note(format!("The pedal makes {}.", quantity(bar, "bar")));
    if locking_bar.iter().all(|&locking_bar| locking_bar > bar) {
        let reason =
            "the pedal cannot lock a wheel on the high surface, so the ABS is not needed there";
        evaluation.skip("cycling-on-high", clause(conditions.test), reason);
    }
    let mut number = 0;
    let mut stop = |ground: &mut ProvingGround<'_>, surface, speed_kph, for_s| {
        let mut scenario = ground.basis.clone();
        number += 1;
        (scenario.road.surface, scenario.seed) = (surface, ground.seed(number));
        scenario.duration_s = PEDAL_S + for_s;
        Ok::<_, Abort>(with_pedal(
            ground.coasting_to(scenario, speed_kph, PEDAL_S)?,
            bar,
            PEDAL_S,
        ))
    };

    let mut runs = Vec::new();
    for &speed_kph in &conditions.speeds_kph {
        let speed = quantity(speed_kph, "km/h");
        match (conditions.test, conditions.k) {
            (AbsTest::Split, _) => {
                for (side, y_m) in [("left", [0.0, FAR_M]), ("right", [-FAR_M, 0.0])] {
                    let mut scenario = stop(ground, high, speed_kph, LONGEST_S)?;
                    scenario.road.patch.push(patch(low, None, Some(y_m)));
                    scenario.driver.correct_steering = true;
                    runs.push((format!("low on the {side}"), scenario));
                }
            }
            (AbsTest::HighToLow | AbsTest::LowToHigh, Some([k_high, k_low])) => {
                let (first, second, k) = match conditions.test {
                    AbsTest::HighToLow => (high, low, k_high),
                    _ => (low, high, k_low),
                };
                let start_kph = speed_kph + RUN_IN_S * k * GRAVITY_MPS2 * 3.6;
                let scenario = stop(ground, first, start_kph, 3.0 * RUN_IN_S)?;
                let scenario = with_jump(ground, conditions, scenario, second, speed_kph)?;
                runs.push((format!("jump at {speed}"), scenario));
            }
            _ => {
                for (name, surface) in [("high", high), ("low", low)] {
                    runs.push((
                        format!("{name} from {speed}"),
                        stop(ground, surface, speed_kph, WATCHED_S)?,
                    ));
                }
            }
        }
    }
    if conditions.test != AbsTest::Split {
        evaluation.note(format!(
            "Ours: the steering wheel is held still, and a run ends {WATCHED_S} s after the {}.",
            if conditions.is_jump() {
                "jump"
            } else {
                "pedal moves"
            }
        ));
    }
    ground.run(runs, Ok)
}

/// `scenario` with `surface` laid from where a trial shows the front axle to be at `speed_kph`.
fn with_jump(
    ground: &mut ProvingGround<'_>,
    conditions: &TestConditions,
    mut scenario: Scenario,
    surface: SurfaceSpec,
    speed_kph: f64,
) -> Result<Scenario, Abort> {
    let trial = ("run-in".into(), scenario.clone());
    let (at_s, x_m) = ground.with_trial_runs(|ground| {
        ground.run(vec![trial], |record| {
            let stop = stop_in(&record)?;
            let at_s = stop.speed_kph.falls_to(speed_kph, stop.onset_s);
            let at_s =
                at_s.ok_or_else(|| record.abort("the car hardly slows on the first surface"))?;
            Ok((at_s, record.signal("x_m")?.at(at_s)))
        })
    })?[0];
    let from_m = x_m + conditions.car.cg_to_front_m;
    scenario
        .road
        .patch
        .push(patch(surface, Some([from_m, FAR_M]), None));
    scenario.duration_s = at_s + WATCHED_S;
    Ok(scenario)
}
