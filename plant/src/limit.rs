//! The physical limit of braking: the same car with every tyre held at its own peak.

use crate::Car;
use crate::lanes::{Both, OneWheel, Scalar};
use crate::road::grip::GripMap;
use crate::stance::Stance;
use crate::tyre::SteadyTyre;

/// Short enough to place a change of surface within 0.1 % of a stop.
const STEP_S: f64 = 0.002;
/// A car that takes longer than this to slow down has no useful limit.
const LONGEST_S: f64 = 600.0;
/// Peak friction is tabulated at these multiples of a wheel's static load; it is nearly linear in load.
const LOADS: [f64; 4] = [0.25, 1.0, 1.75, 2.5];

/// Where a straight stop begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    /// World position of the centre of gravity.
    pub position_m: [f64; 2],
    /// Direction of travel.
    pub course_rad: f64,
    /// Speed.
    pub speed_mps: f64,
}

/// The two tyres of an axle.
struct PeakAxle {
    tyre: SteadyTyre,
    road: GripMap<OneWheel>,
    /// Peak friction at [`LOADS`] on each surface met so far.
    tables: Vec<([Scalar<f32>; 3], [f64; 4])>,
}

impl PeakAxle {
    fn braking_n(&mut self, stance: &Stance<OneWheel>, [x_m, y_m]: [f64; 2], total_n: f64) -> f64 {
        let grip = self.road.at(Both(Scalar(x_m as f32), Scalar(y_m as f32)));
        let static_n = f64::from(stance.static_n.0);
        let surface = [grip.force_scale, grip.slip_scale, grip.plough];
        let known = self
            .tables
            .iter()
            .find(|(known, _)| *known == surface)
            .map(|(_, friction)| *friction);
        let friction = known.unwrap_or_else(|| {
            self.tyre.set_grip(grip);
            let friction = LOADS.map(|share| self.tyre.peak(share * static_n).friction);
            self.tables.push((surface, friction));
            friction
        });
        let load_n = f64::from(stance.straight_load_n(Scalar(-total_n as f32)).0);
        let place = (load_n / static_n - LOADS[0]) / (LOADS[1] - LOADS[0]);
        let below = (place as usize).min(LOADS.len() - 2);
        load_n
            * (friction[below] + (friction[below + 1] - friction[below]) * (place - below as f64))
    }
}

impl Car {
    /// The shortest distance in which the car can slow to `end_mps` in a straight line.
    ///
    /// `None` if its tyres have no limit, or cannot slow it against the grade.
    pub fn shortest_stop_m(&self, start: Start, end_mps: f64) -> Option<f64> {
        if !self.tyre.has_friction_limit() {
            return None;
        }
        let stances = [0, 1, 2, 3].map(|wheel| Stance::new(OneWheel(wheel), self));
        let mut axles = [0, 2].map(|wheel| PeakAxle {
            tyre: SteadyTyre::new(&self.tyre, &self.vehicle, wheel, 0.0),
            road: GripMap::new(OneWheel(wheel), self),
            tables: Vec::new(),
        });
        let (sin, cos) = libm::sincos(start.course_rad);
        let mut braking_n = |distance_m: f64, total_n: f64| -> f64 {
            let each = stances.iter().enumerate().map(|(wheel, stance)| {
                let (ahead_m, left_m) = (
                    distance_m + f64::from(stance.x_m.0),
                    f64::from(stance.y_m.0),
                );
                let x_m = start.position_m[0] + cos * ahead_m - sin * left_m;
                let y_m = start.position_m[1] + sin * ahead_m + cos * left_m;
                axles[wheel / 2].braking_n(stance, [x_m, y_m], total_n)
            });
            each.sum()
        };

        let per_kg = 1.0 / self.vehicle.with(&self.deviation).mass_kg;
        let drag_per_m = self.drag_n_per_mps2() * per_kg;
        let downhill_mps2 = self.road.gravity_mps2().0 * cos;
        // Load transfer and force depend on each other, and settle within a few rounds.
        let mut total_n = (0..8).fold(0.0, |total_n, _| braking_n(0.0, total_n));
        let (mut speed_mps, mut distance_m) = (start.speed_mps, 0.0);
        for _ in 0..(LONGEST_S / STEP_S) as usize {
            if !self.road.patches.is_empty() {
                total_n = braking_n(distance_m, total_n);
            }
            let deceleration =
                total_n * per_kg - downhill_mps2 + drag_per_m * speed_mps * speed_mps;
            if speed_mps - deceleration * STEP_S <= end_mps {
                return Some(
                    distance_m + (speed_mps * speed_mps - end_mps * end_mps) / (2.0 * deceleration),
                );
            }
            distance_m += (speed_mps - deceleration * STEP_S / 2.0) * STEP_S;
            speed_mps -= deceleration * STEP_S;
        }
        None
    }
}
