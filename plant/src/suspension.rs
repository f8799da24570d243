//! What describes a suspension, and the rates and masses that follow from it.

use documented::DocumentedFields;
use serde::{Deserialize, Serialize};

use crate::car::Layout;
use crate::{Car, GRAVITY_MPS2, Model, Vehicle};

/// How far the bars may miss `front_roll_share`.
const SHARE_TOLERANCE: f64 = 1e-3;
/// A wheel is given this many times the least mass that the step is stable with, because a strut
/// that leans with the body is stiffer in the vertical.
const STABILITY_MARGIN: f64 = 3.0;

/// Springs, dampers and tyres in the vertical. Rates are per wheel, and measured at the wheel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(deny_unknown_fields)]
pub struct Suspension {
    /// The body's roll moment of inertia about its centre of gravity.
    pub roll_inertia_kgm2: f64,
    /// The body's pitch moment of inertia about its centre of gravity.
    pub pitch_inertia_kgm2: f64,
    /// The unsprung mass of one front corner, which is part of `mass_kg`.
    pub unsprung_front_kg: f64,
    /// The unsprung mass of one rear corner, which is part of `mass_kg`.
    pub unsprung_rear_kg: f64,
    /// The spring rate at one front wheel.
    pub spring_front_n_per_m: f64,
    /// The spring rate at one rear wheel.
    pub spring_rear_n_per_m: f64,
    /// The damping rate at one front wheel.
    pub damper_front_ns_per_m: f64,
    /// The damping rate at one rear wheel.
    pub damper_rear_ns_per_m: f64,
    /// The stiffness of both anti-roll bars together. It is divided to give `front_roll_share`; if
    /// that needs more, one axle has no bar and the other a stiffer one.
    pub anti_roll_nm_per_rad: f64,
    /// The travel from the unladen position to the bump stop.
    pub bump_travel_m: f64,
    /// The travel from the unladen position to the rebound stop.
    pub rebound_travel_m: f64,
    /// The stiffness of the bump and rebound stops.
    pub stop_n_per_m: f64,
    /// The vertical stiffness of a tyre. The value in a tyre file does not change it.
    pub tyre_n_per_m: f64,
    /// The vertical damping of a tyre.
    pub tyre_ns_per_m: f64,
    /// Whether the contact patches move under the leaning body. Holding them fixed creates energy,
    /// so do that only to compare with a simulator that does.
    pub patch_sway: bool,
}

/// Why a car cannot be simulated on its springs.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum SuspensionError {
    /// The wheels outweigh the body.
    #[error("the unsprung masses must be under half of the load on their axle")]
    HeavyWheels,
    /// The body would lie on its stops.
    #[error("the springs and tyres are too soft to hold a body of this mass and height upright")]
    TooSoft,
    /// No pair of bars gives `front_roll_share`.
    #[error("no anti-roll bars give this `front_roll_share`; the nearest is {nearest:.2}")]
    RollShare {
        /// The share that comes closest.
        nearest: f64,
    },
    /// The integration would be unstable.
    #[error("this suspension needs a step of at most {:.2} ms", (longest_s * 1e5).floor() / 1e2)]
    StepTooLong {
        /// The longest step that is stable.
        longest_s: f64,
    },
}

impl Vehicle {
    /// Front and rear anti-roll bar.
    pub fn anti_roll_bars_nm_per_rad(&self) -> [f64; 2] {
        let total = self.suspension.anti_roll_nm_per_rad;
        let bars = |front: f64| [front.max(0.0), (total - front).max(0.0)];
        // A bar much stiffer than the tyres under it adds nothing.
        let stiffest = self.as_roll_rate([self.suspension.tyre_n_per_m; 2])[0];
        let (mut low, mut high) = (-stiffest, total + stiffest);
        for _ in 0..40 {
            let middle = low.midpoint(high);
            if share(self.roll_stiffness_with(bars(middle))) < self.front_roll_share {
                low = middle;
            } else {
                high = middle;
            }
        }
        bars(low)
    }

    /// Of the front and the rear axle: springs and bar, in series with the tyres.
    pub fn roll_stiffness_nm_per_rad(&self) -> [f64; 2] {
        self.roll_stiffness_with(self.anti_roll_bars_nm_per_rad())
    }

    fn roll_stiffness_with(&self, bars: [f64; 2]) -> [f64; 2] {
        let springs = self.as_roll_rate(self.suspension.springs_n_per_m());
        let tyres = self.as_roll_rate([self.suspension.tyre_n_per_m; 2]);
        [0, 1].map(|axle| in_series(springs[axle] + bars[axle], tyres[axle]))
    }

    /// What a rate at each wheel of an axle gives in roll.
    pub(crate) fn as_roll_rate(&self, [front, rear]: [f64; 2]) -> [f64; 2] {
        [(front, self.track_front_m), (rear, self.track_rear_m)]
            .map(|(rate, track_m)| rate * track_m * track_m / 2.0)
    }
}

impl Suspension {
    pub(crate) fn springs_n_per_m(&self) -> [f64; 2] {
        [self.spring_front_n_per_m, self.spring_rear_n_per_m]
    }

    pub(crate) fn dampers_ns_per_m(&self) -> [f64; 2] {
        [self.damper_front_ns_per_m, self.damper_rear_ns_per_m]
    }
}

fn share([front, rear]: [f64; 2]) -> f64 {
    front / (front + rear)
}

fn in_series(first: f64, second: f64) -> f64 {
    first * second / (first + second)
}

/// The real car's suspension as its model sees it. Pairs are a front and a rear wheel.
pub(crate) struct Corners {
    /// From the body's centre of gravity.
    pub x_m: [f64; 2],
    pub half_track_m: [f64; 2],
    pub height_m: f64,
    pub sprung_kg: f64,
    /// Infinite where the model has no such motion.
    pub roll_kgm2: f64,
    pub pitch_kgm2: f64,
    pub unsprung_kg: [f64; 2],
    /// What resists a wheel's hop: its mass, or without one the least that the step allows.
    pub hop_kg: [f64; 2],
    pub spring_n_per_m: [f64; 2],
    pub damper_ns_per_m: [f64; 2],
    /// Force over the difference in travel across the axle.
    pub bar_n_per_m: [f64; 2],
    /// Travel from the laden position to each stop.
    pub bump_m: [f64; 2],
    pub rebound_m: [f64; 2],
}

impl Corners {
    pub fn of(car: &Car) -> Self {
        let (vehicle, layout) = (car.vehicle.with(&car.deviation), car.model.layout());
        let given = &vehicle.suspension;
        // The quarter car is a front corner.
        let axles = |[front, rear]: [f64; 2]| match layout {
            Layout::Point => [front; 2],
            _ => [front, rear],
        };
        let wide = |values: [f64; 2]| match layout {
            Layout::Corners => values,
            _ => [0.0; 2],
        };
        let unsprung_kg = match car.model {
            Model::TenDof => [0.0; 2],
            _ => axles([given.unsprung_front_kg, given.unsprung_rear_kg]),
        };
        let sprung_kg = vehicle.mass_kg - 2.0 * (unsprung_kg[0] + unsprung_kg[1]);
        let x_m = match layout {
            Layout::Point => [0.0; 2],
            _ => [vehicle.cg_to_front_m, -vehicle.cg_to_rear_m],
        };
        let body_x_m = -2.0 * (unsprung_kg[0] * x_m[0] + unsprung_kg[1] * x_m[1]) / sprung_kg;
        let spring_n_per_m = axles(given.springs_n_per_m());
        let (laden_n, unladen_n) = (
            vehicle.static_wheel_load_n(),
            car.vehicle.static_wheel_load_n(),
        );
        let sag_m = [0, 1].map(|axle| {
            let added_n = match layout {
                Layout::Point => car.deviation.payload_kg * GRAVITY_MPS2 / 4.0,
                _ => laden_n[axle] - unladen_n[axle],
            };
            (added_n / spring_n_per_m[axle]).clamp(-given.rebound_travel_m, given.bump_travel_m)
        });
        let (bars, per_rate) = (
            vehicle.anti_roll_bars_nm_per_rad(),
            vehicle.as_roll_rate([2.0; 2]),
        );
        let mut corners = Self {
            x_m: x_m.map(|x_m| x_m - body_x_m),
            half_track_m: wide([vehicle.track_front_m / 2.0, vehicle.track_rear_m / 2.0]),
            height_m: vehicle.cg_height_m,
            sprung_kg,
            roll_kgm2: match layout {
                Layout::Corners => given.roll_inertia_kgm2,
                _ => f64::INFINITY,
            },
            pitch_kgm2: match layout {
                Layout::Point => f64::INFINITY,
                _ => given.pitch_inertia_kgm2,
            },
            unsprung_kg,
            hop_kg: unsprung_kg,
            spring_n_per_m,
            damper_ns_per_m: axles(given.dampers_ns_per_m()),
            bar_n_per_m: wide([bars[0] / per_rate[0], bars[1] / per_rate[1]]),
            bump_m: sag_m.map(|sag_m| given.bump_travel_m - sag_m),
            rebound_m: sag_m.map(|sag_m| given.rebound_travel_m + sag_m),
        };
        if car.model == Model::TenDof {
            corners.hop_kg = corners
                .least_stable_kg(given, car.step_s)
                .map(|least_kg| STABILITY_MARGIN * least_kg);
        }
        corners
    }

    /// Twice the mass on a corner's springs below which a step of `step_s` is unstable.
    fn least_stable_kg(&self, given: &Suspension, step_s: f64) -> [f64; 2] {
        [0, 1].map(|axle| {
            let stiffness = self.spring_n_per_m[axle]
                + 2.0 * self.bar_n_per_m[axle]
                + (given.stop_n_per_m + given.tyre_n_per_m);
            let damping = self.damper_ns_per_m[axle] + given.tyre_ns_per_m;
            step_s * (damping + step_s * stiffness / 2.0)
        })
    }

    fn is_stable(&self, given: &Suspension, step_s: f64) -> bool {
        let least_kg = self.least_stable_kg(given, step_s);
        [0, 1].into_iter().all(|axle| {
            let (x_m, y_m) = (self.x_m[axle], self.half_track_m[axle]);
            let body_per_kg = (4.0 / self.sprung_kg)
                .max(4.0 * x_m * x_m / self.pitch_kgm2)
                .max(4.0 * y_m * y_m / self.roll_kgm2);
            least_kg[axle] * (body_per_kg + 1.0 / self.hop_kg[axle]) <= 1.0
        })
    }
}

impl Car {
    /// Whether the model can simulate this suspension. A rigid model ignores it.
    pub fn check_suspension(&self) -> Result<(), SuspensionError> {
        if !self.model.is_sprung() {
            return Ok(());
        }
        let vehicle = self.vehicle.with(&self.deviation);
        let (given, load_n) = (&vehicle.suspension, vehicle.static_wheel_load_n());
        let heaviest_kg = load_n.map(|load_n| load_n / GRAVITY_MPS2 / 2.0);
        if given.unsprung_front_kg > heaviest_kg[0] || given.unsprung_rear_kg > heaviest_kg[1] {
            return Err(SuspensionError::HeavyWheels);
        }
        // Below twice the moment of its own weight, the body leans by over a radian per g.
        let least_nm_per_rad = 2.0 * vehicle.mass_kg * GRAVITY_MPS2 * vehicle.cg_height_m;
        let roll = vehicle.roll_stiffness_nm_per_rad();
        let [front, rear] = given
            .springs_n_per_m()
            .map(|spring| 2.0 * in_series(spring, given.tyre_n_per_m));
        let pitch = in_series(front, rear) * vehicle.wheelbase_m() * vehicle.wheelbase_m();
        if self.model.has_roll() && roll[0] + roll[1] < least_nm_per_rad
            || self.model.has_pitch() && pitch < least_nm_per_rad
        {
            return Err(SuspensionError::TooSoft);
        }
        let nearest = share(roll);
        if self.model.has_track() && (nearest - vehicle.front_roll_share).abs() > SHARE_TOLERANCE {
            return Err(SuspensionError::RollShare { nearest });
        }
        if !self.model.has_heave() {
            return Ok(());
        }
        let is_stable = |step_s| {
            let car = Self {
                step_s,
                ..self.clone()
            };
            Corners::of(&car).is_stable(given, step_s)
        };
        let mut longest_s = self.step_s;
        while longest_s > 1e-6 && !is_stable(longest_s) {
            longest_s *= 0.9;
        }
        if longest_s < self.step_s {
            return Err(SuspensionError::StepTooLong { longest_s });
        }
        Ok(())
    }
}
