//! Whether a rigid car would tip over.
//!
//! The planar model cannot roll. Beside it, this turns a rigid block about its outer wheels
//! whenever the side force would lift the inner ones. It does not act back on the car.

use crate::{Car, Model};

#[derive(Clone, Copy)]
pub struct Tipping {
    /// The side acceleration that lifts the inner wheels; negative while they are up.
    lifting_mps2: f32,
    /// Whether the centre of gravity has passed over the outer wheels. It never comes back.
    pub has_tipped: bool,
    half_track_m: f64,
    height_m: f64,
    gravity_mps2: f64,
    /// Inertia about the outer wheels, over mass.
    gyration_m2: f64,
    step_s: f64,
    /// 1 with the left wheels up, −1 with the right.
    side: f64,
    angle_rad: f64,
    rate_radps: f64,
}

impl Tipping {
    pub fn new(car: &Car) -> Self {
        let vehicle = car.vehicle.with(&car.deviation);
        let half_track_m = vehicle.half_track_at_cg_m();
        let height_m = match car.model {
            Model::Planar => vehicle.cg_height_m,
            _ => 0.0,
        };
        let mut tipping = Self {
            lifting_mps2: 0.0,
            has_tipped: false,
            half_track_m,
            height_m,
            gravity_mps2: car.road.gravity_mps2().1,
            gyration_m2: vehicle.suspension.roll_inertia_kgm2 / vehicle.mass_kg
                + (half_track_m * half_track_m + height_m * height_m),
            step_s: car.step_s,
            side: 0.0,
            angle_rad: 0.0,
            rate_radps: 0.0,
        };
        tipping.land();
        tipping
    }

    /// Takes one step at this leftward acceleration.
    #[inline(always)]
    pub fn follow(&mut self, felt_mps2: f32) {
        if felt_mps2.abs() > self.lifting_mps2 {
            self.turn(felt_mps2.into());
        }
    }

    #[cold]
    #[inline(never)]
    fn turn(&mut self, felt_mps2: f64) {
        if self.angle_rad == 0.0 {
            self.side = felt_mps2.signum();
        }
        let (sin, cos) = libm::sincos(self.angle_rad);
        let inside_m = self.half_track_m * cos - self.height_m * sin;
        let above_m = self.half_track_m * sin + self.height_m * cos;
        let moment = self.side * felt_mps2 * above_m - self.gravity_mps2 * inside_m;
        self.rate_radps += moment / self.gyration_m2 * self.step_s;
        self.angle_rad += self.rate_radps * self.step_s;
        self.has_tipped = inside_m < 0.0;
        self.lifting_mps2 = if self.has_tipped { f32::INFINITY } else { -1.0 };
        if self.angle_rad <= 0.0 {
            self.land();
        }
    }

    fn land(&mut self) {
        (self.angle_rad, self.rate_radps) = (0.0, 0.0);
        self.lifting_mps2 = (self.gravity_mps2 * self.half_track_m / self.height_m) as f32;
    }
}
