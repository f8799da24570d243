//! After ISO 4138: steady cornering by any of its three methods, up to the car's limit.

mod processing;
mod runs;

use brakebench_logs::statistics::slope;
use brakebench_plant::{GRAVITY_MPS2, Vehicle};
use brakebench_reports::Better::{Higher, Lower, Neither};
use brakebench_reports::procedure_charts::{Direction, Figure};
use brakebench_scenarios::{ConstantRadius, ConstantSpeed, ConstantSteer, Scenario};
use brakebench_sim::judge::MetricKind;
use brakebench_text::quantity;

use crate::shared::conditions::{
    MISSING_RUNS, SPEED_TOLERANCE_KPH, note_standard_not_read, require_both_sides,
};
use crate::shared::sides::SIDES;
use crate::shared::{Abort, Evaluation, ProvingGround, RunRecord, TestProcedure, fixed, read_each};
use processing::SteadyPoint;
use runs::{at_one_angle, at_one_speed, on_one_circle};

const STANDARD: &str = "after ISO 4138";
/// Ours: how far a logged radius or steering angle may be from the one that is held.
const HELD_SHARE: f64 = 0.1;

#[rustfmt::skip]
static METRICS: [MetricKind; 5] = [
    MetricKind::declared("understeer_gradient_deg_per_g", Neither, [0.03, 1.0], [0.2, 10.0]),
    MetricKind::declared("highest_lateral_mps2", Higher, [0.1, 0.0], [0.4, 0.0]),
    MetricKind::declared("sideslip_gradient_deg_per_g", Neither, [0.03, 1.0], [0.2, 10.0]),
    MetricKind::declared("roll_gradient_deg_per_g", Lower, [0.03, 1.0], [0.2, 10.0]),
    MISSING_RUNS,
];

macro_rules! steady_method {
    ($keys:ty, $simulate:ident, $check_held:ident) => {
        impl TestProcedure for $keys {
            fn metrics(&self) -> &'static [MetricKind] {
                &METRICS
            }

            fn simulate(
                &self,
                ground: &mut ProvingGround<'_>,
                evaluation: &mut Evaluation,
            ) -> Result<(), Abort> {
                let points = $simulate(self, ground, evaluation)?;
                conclude(&points, &ground.basis, self.fit_to_mps2, evaluation);
                Ok(())
            }

            fn evaluate(
                &self,
                basis: &Scenario,
                logs: &[RunRecord],
                evaluation: &mut Evaluation,
            ) -> Result<(), Abort> {
                let holds = read_each(logs, |log| SteadyPoint::all(&log.trace))?;
                let points = Vec::from_iter(holds.into_iter().flat_map(|(_, points)| points));
                evaluation.check_validity($check_held(self, &points));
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

/// A point that was aimed at the limit may land a little above it.
fn is_fitted(lateral_mps2: f64, to_mps2: f64) -> bool {
    lateral_mps2 <= 1.02 * to_mps2
}

fn fitted(points: &[SteadyPoint], to_mps2: f64) -> impl Iterator<Item = &SteadyPoint> + Clone {
    (points.iter()).filter(move |point| is_fitted(point.lateral_mps2, to_mps2))
}

fn check_radius(keys: &ConstantRadius, points: &[SteadyPoint]) -> Result<(), String> {
    let radii_m = fitted(points, keys.fit_to_mps2).map(|point| 1.0 / point.curvature_per_m);
    check_held(radii_m, [keys.radius_m, HELD_SHARE * keys.radius_m], "m")
}

fn check_angle(keys: &ConstantSteer, points: &[SteadyPoint]) -> Result<(), String> {
    SIDES.into_iter().try_for_each(|(direction, _)| {
        let own = fitted(points, keys.fit_to_mps2).filter(|point| point.direction == direction);
        let angles_deg = own.map(|point| point.steering_deg);
        let first_deg = angles_deg.clone().next().unwrap_or_default();
        check_held(angles_deg, [first_deg, HELD_SHARE * first_deg.abs()], "°")
    })
}

fn check_speed(keys: &ConstantSpeed, points: &[SteadyPoint]) -> Result<(), String> {
    let speeds_kph = fitted(points, keys.fit_to_mps2).map(|point| point.speed_mps * 3.6);
    check_held(speeds_kph, [keys.speed_kph, SPEED_TOLERANCE_KPH], "km/h")
}

type Quantity = fn(&SteadyPoint, &Vehicle) -> Option<f64>;

fn conclude(
    points: &[SteadyPoint],
    basis: &Scenario,
    fit_to_mps2: f64,
    evaluation: &mut Evaluation,
) {
    let car = &basis.loaded_vehicle();
    let curve = |direction: f64, figure: Quantity| -> Vec<[f64; 2]> {
        let own = points.iter().filter(|point| point.direction == direction);
        own.filter_map(|point| Some([point.lateral_mps2, figure(point, car)?]))
            .collect()
    };
    let gradient = |direction: f64, figure: Quantity| {
        let mut fitted = curve(direction, figure);
        fitted.retain(|[lateral_mps2, _]| is_fitted(*lateral_mps2, fit_to_mps2));
        slope(&fitted).map(|per_mps2| per_mps2 * GRAVITY_MPS2)
    };
    let understeer: Quantity = |point, car| Some(point.understeer_deg(car));
    let gradients: [(&str, Quantity); 3] = [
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
    for (direction, side) in SIDES {
        evaluation.measure_worst(
            "highest_lateral_mps2",
            side,
            highest_mps2(direction).ok_or_else(|| "no run reaches a steady state".into()),
        );
    }
    let fitted = [1.0, -1.0]
        .into_iter()
        .filter(|&direction| gradient(direction, understeer).is_some());
    require_both_sides(evaluation, STANDARD, fitted);
    note_standard_not_read(evaluation, STANDARD);
    evaluation.note(format!(
        "Each point is the mean of a 3 s hold, and right turns are drawn mirrored. Gradients are fitted up to {} (ours), and are the mean of both sides. Understeer is at the road wheels; it and sideslip are net of what the circle takes at walking pace.",
        quantity(fit_to_mps2, "m/s²")
    ));

    let figures: [(&str, &str, Quantity); 5] = [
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
            let results = [1.0, -1.0].into_iter().flat_map(|direction| {
                let points = curve(direction, figure).into_iter();
                points.map(move |point| (Direction::of(direction), point))
            });
            Figure::new(title, "Lateral acceleration (m/s²)", y_label)
                .against_zero()
                .results_by_side(results)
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
        SIDES.map(|(direction, side)| {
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
