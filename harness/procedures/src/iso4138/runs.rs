//! The runs of the three methods of ISO 4138, from gentle cornering up to the limit.

use brakebench_scenarios::{
    ConstantRadius, ConstantSpeed, ConstantSteer, Course, Follower, PathSpec, Profile, Route,
    Scenario, Turn,
};
use brakebench_text::quantity;

use super::processing::SteadyPoint;
use crate::shared::handling::runs::{angle_for, circle_speed_kph, cruising_run, turn_in};
use crate::shared::sides::{TURNS, side_name};
use crate::shared::{Abort, Evaluation, ProvingGround};

/// Levels of lateral acceleration are this far apart, and then closer near the limit.
const STEPS_MPS2: [f64; 2] = [0.5, 0.1];
const LEVELS_AT_ONCE: usize = 4;
/// The series ends here even if the tyres have no limit.
const HIGHEST_MPS2: f64 = 15.0;
const HIGHEST_LEVEL_MPS2: f64 = 30.0;
/// A level that adds less than this share of its step is past the limit.
const LEAST_GAIN: f64 = 0.05;
/// Settling, and then the hold of 3 s.
const RUN_S: f64 = 11.0;
/// The circle is entered at this share of the speed, which is then raised over this long.
const ENTRY_SHARE: f64 = 0.9;
const SPEEDING_UP_S: f64 = 4.0;

/// Sets the driver of a run for a nominal lateral acceleration.
type SetUpRun<'a> = &'a dyn Fn(&mut Scenario, Turn, f64);

pub fn on_one_circle(
    keys: &ConstantRadius,
    ground: &mut ProvingGround<'_>,
    evaluation: &mut Evaluation,
) -> Result<Vec<SteadyPoint>, Abort> {
    let radius_m = keys.radius_m;
    raise_to_limit(ground, evaluation, &|scenario, side, level_mps2| {
        let (driver, speed_kph) = (&mut scenario.driver, circle_speed_kph(radius_m, level_mps2));
        (driver.speed_kph, driver.hold_speed) = (ENTRY_SHARE * speed_kph, false);
        driver.target_speed_kph = Some(Profile::Points(vec![
            [1.0, driver.speed_kph],
            [1.0 + SPEEDING_UP_S, speed_kph],
        ]));
        driver.path = Some(PathSpec {
            follower: Follower::Robot,
            route: Route::Course {
                course: Course::Circle { radius_m },
                side,
                run_up_m: driver.speed_kph / 3.6,
            },
        });
    })
}

pub fn at_one_angle(
    keys: &ConstantSteer,
    ground: &mut ProvingGround<'_>,
    evaluation: &mut Evaluation,
) -> Result<Vec<SteadyPoint>, Abort> {
    raise_to_limit(ground, evaluation, &|scenario, turn, level_mps2| {
        let car = &scenario.true_vehicle();
        let angle_deg = (car.wheelbase_m() / keys.radius_m).to_degrees() * car.steering_ratio;
        scenario.driver.speed_kph = circle_speed_kph(keys.radius_m, level_mps2);
        scenario.driver.steering_wheel_deg = turn_in(turn.sign() * angle_deg);
    })
}

pub fn at_one_speed(
    keys: &ConstantSpeed,
    ground: &mut ProvingGround<'_>,
    evaluation: &mut Evaluation,
) -> Result<Vec<SteadyPoint>, Abort> {
    let step_deg = angle_for(ground, keys.speed_kph, STEPS_MPS2[0])?;
    raise_to_limit(ground, evaluation, &|scenario, turn, level_mps2| {
        scenario.driver.speed_kph = keys.speed_kph;
        scenario.driver.steering_wheel_deg =
            turn_in(turn.sign() * step_deg * level_mps2 / STEPS_MPS2[0]);
    })
}

/// One run for each level and side, until the car no longer corners steadily or no harder.
fn raise_to_limit(
    ground: &mut ProvingGround<'_>,
    evaluation: &mut Evaluation,
    drive: SetUpRun<'_>,
) -> Result<Vec<SteadyPoint>, Abort> {
    let (mut points, mut number) = (Vec::new(), 0);
    // Each side's last good level, and the lateral acceleration that it gave.
    let mut reached = [[0.0; 2]; 2];
    for step_mps2 in STEPS_MPS2 {
        let mut rising = [true; 2];
        while rising.contains(&true) {
            let (mut levels, mut runs) = (Vec::new(), Vec::new());
            for turn in TURNS.into_iter().filter(|&turn| rising[turn as usize]) {
                for steps in 1..=LEVELS_AT_ONCE {
                    let level_mps2 = reached[turn as usize][0] + steps as f64 * step_mps2;
                    let mut scenario = cruising_run(ground, number, 0.0, RUN_S);
                    drive(&mut scenario, turn, level_mps2);
                    runs.push((
                        format!(
                            "level {} {}",
                            quantity(level_mps2, "m/s²"),
                            side_name(turn.sign())
                        ),
                        scenario,
                    ));
                    levels.push((turn, level_mps2));
                    number += 1;
                }
            }
            let records = ground.with_trial_runs(|ground| ground.run(runs, Ok))?;
            for ((turn, level_mps2), record) in levels.into_iter().zip(records) {
                let (rising, reached) = (&mut rising[turn as usize], &mut reached[turn as usize]);
                let is_sound = record
                    .simulated
                    .as_ref()
                    .is_some_and(|run| run.1.failure.is_none());
                let holds = SteadyPoint::all(&record.trace).unwrap_or_default();
                let last = holds.first().filter(|hold| {
                    let gain = (hold.lateral_mps2 - reached[1]) / step_mps2;
                    *rising
                        && is_sound
                        && hold.direction == turn.sign()
                        && hold.end_s > RUN_S - 0.1
                        && gain > LEAST_GAIN
                });
                *rising = last.is_some_and(|hold| {
                    hold.lateral_mps2 < HIGHEST_MPS2 && level_mps2 < HIGHEST_LEVEL_MPS2
                });
                if let Some(&hold) = last {
                    *reached = [level_mps2, hold.lateral_mps2];
                    points.push(hold);
                    ground.accept_trial(&record);
                    evaluation.keep_trace_of(record);
                }
            }
            // The finer steps only fill the last coarse one.
            if step_mps2 < STEPS_MPS2[0] {
                break;
            }
        }
    }
    Ok(points)
}
