//! After ISO 4138: steady cornering by any of its three methods, up to the car's limit.

use brakebench_logs::statistics::slope;
use brakebench_plant::{GRAVITY_MPS2, Vehicle};
use brakebench_reports::Better::{Higher, Lower, Neither};
use brakebench_reports::{Chart, Style};
use brakebench_scenarios::{
    ConstantRadius, ConstantSpeed, ConstantSteer, Course, Follower, PathSpec, Profile, Route,
    Scenario, Turn,
};
use brakebench_sim::judge::MetricKind;
use brakebench_text::quantity;

use super::{Bench, Evaluation, Halt, RunRecord, SIDES, TURNS, by_side, fixed, speed_kph, turn_in};
use crate::Method;
use crate::measure::handling::SteadyPoint;

const STANDARD: &str = "after ISO 4138";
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
/// Ours: how far a logged radius or steering angle may be from the one that is held.
const HELD_SHARE: f64 = 0.1;

#[rustfmt::skip]
static METRICS: [MetricKind; 5] = [
    MetricKind::declared("understeer_gradient_deg_per_g", Neither, [0.03, 1.0], [0.2, 10.0]),
    MetricKind::declared("highest_lateral_mps2", Higher, [0.1, 0.0], [0.4, 0.0]),
    MetricKind::declared("sideslip_gradient_deg_per_g", Neither, [0.03, 1.0], [0.2, 10.0]),
    MetricKind::declared("roll_gradient_deg_per_g", Lower, [0.03, 1.0], [0.2, 10.0]),
    super::MISSING_RUNS,
];

/// Sets the driver of a run for a nominal lateral acceleration.
type Drive<'a> = &'a dyn Fn(&mut Scenario, Turn, f64);

macro_rules! steady_method {
    ($keys:ty, $perform:ident, $check_held:ident) => {
        impl Method for $keys {
            fn metrics(&self) -> &'static [MetricKind] {
                &METRICS
            }

            fn perform(
                &self,
                bench: &mut Bench<'_>,
                evaluation: &mut Evaluation,
            ) -> Result<(), Halt> {
                let points = $perform(self, bench, evaluation)?;
                conclude(&points, &bench.basis, self.fit_to_mps2, evaluation);
                Ok(())
            }

            fn judge(
                &self,
                basis: &Scenario,
                logs: &[RunRecord],
                evaluation: &mut Evaluation,
            ) -> Result<(), Halt> {
                let holds = super::read_each(logs, |log| SteadyPoint::all(&log.trace))?;
                let points = Vec::from_iter(holds.into_iter().flat_map(|(_, points)| points));
                evaluation.insist($check_held(self, &points));
                conclude(&points, basis, self.fit_to_mps2, evaluation);
                Ok(())
            }
        }
    };
}

steady_method!(ConstantRadius, on_one_circle, check_radius);
steady_method!(ConstantSteer, at_one_angle, check_angle);
steady_method!(ConstantSpeed, at_one_speed, check_speed);

/// Refuses points of which one is further than `tolerance` from `wanted`: they are of another method.
fn check_held(
    mut values: impl Iterator<Item = f64>,
    [wanted, tolerance]: [f64; 2],
    unit: &str,
) -> Result<(), String> {
    match values.find(|value| (value - wanted).abs() > tolerance) {
        Some(value) => {
            let [value, wanted] = [value, wanted].map(|each| quantity(each, unit));
            Err(format!(
                "a point is driven at {value}, but this method holds {wanted}"
            ))
        }
        None => Ok(()),
    }
}

fn fitted(points: &[SteadyPoint], to_mps2: f64) -> impl Iterator<Item = &SteadyPoint> + Clone {
    (points.iter()).filter(move |point| point.lateral_mps2 <= to_mps2)
}

fn check_radius(keys: &ConstantRadius, points: &[SteadyPoint]) -> Result<(), String> {
    let radii_m = fitted(points, keys.fit_to_mps2).map(|point| 1.0 / point.curvature_per_m);
    check_held(radii_m, [keys.radius_m, HELD_SHARE * keys.radius_m], "m")
}

fn check_angle(keys: &ConstantSteer, points: &[SteadyPoint]) -> Result<(), String> {
    SIDES.into_iter().try_for_each(|(direction, ..)| {
        let own = fitted(points, keys.fit_to_mps2).filter(|point| point.direction == direction);
        let angles_deg = own.map(|point| point.steering_deg);
        let first_deg = angles_deg.clone().next().unwrap_or_default();
        check_held(angles_deg, [first_deg, HELD_SHARE * first_deg.abs()], "°")
    })
}

fn check_speed(keys: &ConstantSpeed, points: &[SteadyPoint]) -> Result<(), String> {
    let speeds_kph = fitted(points, keys.fit_to_mps2).map(|point| point.speed_mps * 3.6);
    check_held(
        speeds_kph,
        [keys.speed_kph, super::SPEED_TOLERANCE_KPH],
        "km/h",
    )
}

fn on_one_circle(
    keys: &ConstantRadius,
    bench: &mut Bench<'_>,
    evaluation: &mut Evaluation,
) -> Result<Vec<SteadyPoint>, Halt> {
    let radius_m = keys.radius_m;
    climb(bench, evaluation, &|scenario, side, level_mps2| {
        let (driver, speed_kph) = (&mut scenario.driver, speed_kph(radius_m, level_mps2));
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

fn at_one_angle(
    keys: &ConstantSteer,
    bench: &mut Bench<'_>,
    evaluation: &mut Evaluation,
) -> Result<Vec<SteadyPoint>, Halt> {
    climb(bench, evaluation, &|scenario, turn, level_mps2| {
        let car = &scenario.vehicle;
        let angle_deg = (car.wheelbase_m() / keys.radius_m).to_degrees() * car.steering_ratio;
        scenario.driver.speed_kph = speed_kph(keys.radius_m, level_mps2);
        scenario.driver.steering_wheel_deg = turn_in(turn.sign() * angle_deg);
    })
}

fn at_one_speed(
    keys: &ConstantSpeed,
    bench: &mut Bench<'_>,
    evaluation: &mut Evaluation,
) -> Result<Vec<SteadyPoint>, Halt> {
    let step_deg = super::angle_for(bench, keys.speed_kph, STEPS_MPS2[0])?;
    climb(bench, evaluation, &|scenario, turn, level_mps2| {
        scenario.driver.speed_kph = keys.speed_kph;
        scenario.driver.steering_wheel_deg =
            turn_in(turn.sign() * step_deg * level_mps2 / STEPS_MPS2[0]);
    })
}

/// One run for each level and side, until the car no longer corners steadily or no harder.
fn climb(
    bench: &mut Bench<'_>,
    evaluation: &mut Evaluation,
    drive: Drive<'_>,
) -> Result<Vec<SteadyPoint>, Halt> {
    super::require_steering(bench)?;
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
                    let mut scenario = super::cruising(bench, number, 0.0, RUN_S);
                    drive(&mut scenario, turn, level_mps2);
                    runs.push((
                        format!(
                            "level {} {}",
                            quantity(level_mps2, "m/s²"),
                            super::side(turn.sign())
                        ),
                        scenario,
                    ));
                    levels.push((turn, level_mps2));
                    number += 1;
                }
            }
            let records = bench.trying(|bench| bench.run(runs, Ok))?;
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
                    bench.count(&record);
                    evaluation.show(record);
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

type Figure = fn(&SteadyPoint, &Vehicle) -> Option<f64>;

fn conclude(
    points: &[SteadyPoint],
    basis: &Scenario,
    fit_to_mps2: f64,
    evaluation: &mut Evaluation,
) {
    let car = &basis.vehicle.with(&basis.deviation);
    let curve = |direction: f64, figure: Figure| -> Vec<[f64; 2]> {
        let own = points.iter().filter(|point| point.direction == direction);
        own.filter_map(|point| Some([point.lateral_mps2, figure(point, car)?]))
            .collect()
    };
    let gradient = |direction: f64, figure: Figure| {
        let mut fitted = curve(direction, figure);
        fitted.retain(|[lateral_mps2, _]| *lateral_mps2 <= 1.02 * fit_to_mps2);
        slope(&fitted).map(|per_mps2| per_mps2 * GRAVITY_MPS2)
    };
    let understeer: Figure = |point, car| Some(point.understeer_deg(car));
    let gradients: [(&str, Figure); 3] = [
        ("understeer_gradient_deg_per_g", understeer),
        ("sideslip_gradient_deg_per_g", SteadyPoint::drift_deg),
        ("roll_gradient_deg_per_g", |point, _| point.roll_deg),
    ];
    let highest_mps2 = |direction| {
        curve(direction, understeer)
            .into_iter()
            .map(|[mps2, _]| mps2)
            .reduce(f64::max)
    };
    for (name, figure) in gradients {
        let mean = gradient(1.0, figure)
            .zip(gradient(-1.0, figure))
            .map(|(left, right)| 0.5 * (left + right));
        let reason = match points.iter().any(|point| figure(point, car).is_none()) {
            true => "there is no such signal",
            false => "a side has fewer than three steady points to fit",
        };
        evaluation.measure(name, mean.ok_or_else(|| reason.into()));
    }
    for (direction, side, _) in SIDES {
        evaluation.worst(
            "highest_lateral_mps2",
            side,
            highest_mps2(direction).ok_or_else(|| "nothing is steady".into()),
        );
    }
    let fitted = [1.0, -1.0]
        .into_iter()
        .filter(|&direction| gradient(direction, understeer).is_some());
    super::require_both_sides(evaluation, STANDARD, fitted);
    super::disclaim(evaluation, STANDARD);
    evaluation.note(format!(
        "Each point is the mean of a 3 s hold, and right turns are drawn mirrored. Gradients are fitted up to {} (ours), and are the mean of both sides. Understeer is at the road wheels; it and sideslip are net of what the circle takes at walking pace.",
        quantity(fit_to_mps2, "m/s²")
    ));

    let figures: [(&str, &str, Figure); 5] = [
        ("Understeer", "Road wheels beyond Ackermann (°)", understeer),
        ("Steering wheel angle", "Angle (°)", |point, _| {
            Some(point.steering_deg)
        }),
        ("Sideslip", "Sideslip (°)", |point, _| point.sideslip_deg),
        ("Roll", "Roll (°)", |point, _| point.roll_deg),
        ("Speed", "Speed (km/h)", |point, _| {
            Some(point.speed_mps * 3.6)
        }),
    ];
    evaluation.charts(|| {
        figures.into_iter().filter_map(|(title, y_label, figure)| {
            let mut chart = Chart::new(title, "Lateral acceleration (m/s²)", y_label);
            chart.y.include = Some([0.0; 2]);
            by_side(
                chart,
                Style::Points,
                [1.0, -1.0].map(|direction| (direction, curve(direction, figure))),
            )
        })
    });
    evaluation.table(
        "Each side",
        [
            "Side",
            "Points",
            "Understeer (°/g)",
            "Sideslip (°/g)",
            "Roll (°/g)",
            "Highest (m/s²)",
        ],
        SIDES.map(|(direction, side, _)| {
            let [understeer_deg, drift_deg, roll_deg] =
                gradients.map(|(_, figure)| fixed(gradient(direction, figure), 2));
            [
                side.into(),
                curve(direction, understeer).len().to_string(),
                understeer_deg,
                drift_deg,
                roll_deg,
                fixed(highest_mps2(direction), 2),
            ]
        }),
    );
}
