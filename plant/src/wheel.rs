//! Wheel spin under tyre, brake, rolling resistance and drive.
//!
//! Spin is held as rim speed against the wheel's carrier, which is what a brake stops and a
//! sensor measures.

use crate::Car;
use crate::lanes::{Real, Wheels, lane_state, per_lane};
use crate::step::Step;
use crate::tyre::belt::{Belt, BeltMotion};
use crate::tyre::radius::RollingRadius;

lane_state! {
    pub struct Spin<L: Wheels> {
        /// Spin times the vehicle's `wheel_radius_m`.
        pub rim_mps: L::Wheel,
        pub belt: Option<BeltMotion<L>>,
    }
}

per_lane! {
    pub struct Wheel<L: Wheels> {
        /// Spin inertia as a mass at the rim, without a belt that moves on its own.
        mass_kg: L::Wheel,
        pub per_radius_m: L::Wheel,
        brake_nm_per_bar: L::Wheel,
        rolling_resistance: L::Wheel,
        radius: Option<RollingRadius<L>>,
        pub belt: Option<Belt<L>>,
    }
}

/// What the road does to a tread during a step.
#[derive(Clone, Copy)]
pub struct Tread<L: Wheels> {
    /// The tyre's torque over the vehicle's radius.
    pub force_n: L::Wheel,
    pub resistance_n_per_mps: L::Wheel,
    /// How fast the road speed under the wheel changes.
    pub road_mps2: L::Wheel,
    /// How fast the carrier's own turning changes, at the rim.
    pub carrier_mps2: L::Wheel,
}

/// What acts on a wheel during a step.
pub struct Loading<L: Wheels> {
    pub drive_nm: L::Wheel,
    pub clamping_bar: L::Wheel,
    /// Brake torque that bypasses the hydraulics.
    pub direct_brake_nm: L::Wheel,
    pub load_n: L::Wheel,
    pub tread: Tread<L>,
}

impl<L: Wheels> Wheel<L> {
    pub fn new(lanes: L, car: &Car) -> Self {
        let (vehicle, ring) = (car.vehicle.with(&car.deviation), car.belt());
        let radius_m = vehicle.wheel_radius_m;
        let rear_gain = if car.model.has_yaw() {
            vehicle.brake_rear_nm_per_bar
        } else {
            vehicle.brake_front_nm_per_bar
        };
        let belt_kg = ring.as_ref().map_or(0.0, |ring| ring.mass_kg[0]);
        Self {
            mass_kg: lanes.all(vehicle.wheel_inertia_kgm2 / (radius_m * radius_m) - belt_kg),
            per_radius_m: lanes.all(1.0 / radius_m),
            brake_nm_per_bar: lanes.axles(vehicle.brake_front_nm_per_bar, rear_gain),
            rolling_resistance: lanes.all(vehicle.rolling_resistance),
            radius: RollingRadius::new(lanes, car),
            belt: ring.map(|ring| Belt::new(lanes, &ring)),
        }
    }

    /// Rolling freely at `road_mps`.
    pub fn start(&self, road_mps: L::Wheel, load_n: L::Wheel) -> Spin<L> {
        let rim_mps = road_mps / self.radius_share(load_n);
        Spin {
            rim_mps,
            belt: self.belt.as_ref().map(|_| BeltMotion::rolling(rim_mps)),
        }
    }

    /// The heat that the pads make. A locked wheel leaves it all to the tyre.
    #[inline(always)]
    pub fn brake_power_w(&self, clamping_bar: L::Wheel, rim_mps: L::Wheel) -> L::Wheel {
        clamping_bar * self.brake_nm_per_bar * self.per_radius_m * rim_mps.abs()
    }

    /// The effective rolling radius over the vehicle's.
    #[inline(always)]
    pub fn radius_share(&self, load_n: L::Wheel) -> L::Wheel {
        match &self.radius {
            Some(radius) => radius.share(load_n),
            None => load_n.constant(1.0),
        }
    }

    /// The road speed at which the tread would not slip. `RIGID` promises that there is no belt.
    #[inline(always)]
    pub fn tread_mps<const RIGID: bool>(spin: &Spin<L>, radius_share: L::Wheel) -> L::Wheel {
        if !RIGID && let Some(belt) = &spin.belt {
            let (turning_mps, shifting_mps) = L::split(belt.speed_mps);
            return turning_mps * radius_share - shifting_mps;
        }
        spin.rim_mps * radius_share
    }

    /// The rates, and the force at the rim with which brake and bearing hold the wheel back.
    #[inline(always)]
    pub fn rates<const RIGID: bool>(
        &self,
        step: Step,
        spin: &Spin<L>,
        on: &Loading<L>,
    ) -> (Spin<L>, L::Wheel) {
        if !RIGID && let (Some(belt), Some(motion)) = (&self.belt, &spin.belt) {
            let on_rim = Tread {
                force_n: -L::split(belt.sidewall_n(motion, spin.rim_mps)).0,
                resistance_n_per_mps: on.load_n.constant(0.0),
                ..on.tread
            };
            let (rim_mps2, friction_n) = self.rim_rates(step, spin.rim_mps, on, &on_rim);
            let rates = Spin {
                rim_mps: rim_mps2,
                belt: Some(belt.rates(step, motion, [spin.rim_mps, rim_mps2], &on.tread)),
            };
            return (rates, friction_n);
        }
        let (rim_mps, friction_n) = self.rim_rates(step, spin.rim_mps, on, &on.tread);
        (
            Spin {
                rim_mps,
                belt: None,
            },
            friction_n,
        )
    }

    #[inline(always)]
    fn rim_rates(
        &self,
        step: Step,
        rim_mps: L::Wheel,
        on: &Loading<L>,
        tread: &Tread<L>,
    ) -> (L::Wheel, L::Wheel) {
        // Near rest the tyre is too stiff for an explicit step. The excess is taken implicitly,
        // as inertia against changes of slip, which steady braking does not feel.
        let implicit_kg =
            (tread.resistance_n_per_mps * step.length_s - self.mass_kg * 0.5).floored(0.0);
        let mass_kg = self.mass_kg + implicit_kg;
        let per_kg = mass_kg.reciprocal();
        let unbraked = (on.drive_nm * self.per_radius_m - tread.force_n
            + implicit_kg * tread.road_mps2)
            * per_kg
            - tread.carrier_mps2;

        // Friction removes spin up to its capacity and no further, so it never reverses a wheel.
        let brake_nm = on.clamping_bar * self.brake_nm_per_bar + on.direct_brake_nm;
        let capacity =
            (brake_nm * self.per_radius_m + on.load_n * self.rolling_resistance) * per_kg;
        let rim_mps2 = (rim_mps * -step.per_s)
            .at_least(unbraked - capacity)
            .at_most(unbraked + capacity);
        (rim_mps2, (unbraked - rim_mps2) * mass_kg)
    }
}

/// Clears the rounding that is left when a brake has stopped a wheel.
#[inline(always)]
pub fn settled<R: Real>(rim_mps: R) -> R {
    rim_mps.zero_below(1e-6)
}
