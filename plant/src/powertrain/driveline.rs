//! Engine or motors, clutch and half-shafts.
//!
//! Open differentials give each wheel a fixed share of one torque, so all shafts are one spring.
//! The gearbox has no inertia, so the clutch is a limit on that spring's torque. Each wheel holds
//! a whole powertrain and takes its share: alike for one engine, and apart for a motor per wheel.

use super::{Motor, RADPS_PER_RPM};
use crate::Car;
use crate::lanes::polyline::{self, Segment};
use crate::lanes::{Lanes, Real, lane_state, per_lane};
use crate::step::{Lag, Step};

/// The limiter fades torque out over this share of its speed.
const LIMITER_BAND: f64 = 0.02;
/// An engine's drag at rest, as a share of that at its top speed.
const LEAST_DRAG: f64 = 0.35;
/// The clutch begins to bite at this multiple of idle speed, and holds fully at the next.
const BITING_IDLES: [f64; 2] = [1.1, 2.0];
/// Idle control and the matching of speeds in a shift settle in about this time, and the lag's.
const GOVERNING_S: f64 = 0.05;
/// Braking by the engine or motors fades out below this road speed in first gear.
const FADING_MPS: f64 = 1.0;
/// A motor has no clutch; it is coupled by one this many times stronger than itself.
const UNSLIPPING: f64 = 20.0;

lane_state! {
    pub struct Turning<L: Lanes> {
        engine_radps: L::Wheel,
        /// The lagged torque, before an engine's own drag.
        torque_nm: L::Wheel,
        boost_nm: L::Wheel,
        twist_rad: L::Wheel,
    }
}

/// What acts on the powertrain during a step.
pub struct Controls<L: Lanes> {
    pub accelerator: L::Wheel,
    /// The least and the most torque at each wheel.
    pub request_nm: [L::Wheel; 2],
    /// Negative in reverse, and 0 in neutral.
    pub ratio: L::Wheel,
    pub engagement: L::Wheel,
    /// 1 while the clutch is open for a shift, else 0.
    pub shifting: L::Wheel,
}

per_lane! {
    /// What the last step found on the way, at each wheel.
    #[derive(Clone, Copy)]
    pub struct Driving<L: Lanes> {
        pub accelerator: L::Wheel,
        pub shaft_nm: L::Wheel,
        pub engine_nm: L::Wheel,
        pub demand_nm: L::Wheel,
    }
}

impl<L: Lanes> Driving<L> {
    pub fn idle(lanes: L) -> Self {
        let zero = lanes.all(0.0);
        Self {
            accelerator: zero,
            shaft_nm: zero,
            engine_nm: zero,
            demand_nm: zero,
        }
    }
}

per_lane! {
    pub struct Driveline<L: Lanes> {
        share: L::Wheel,
        per_share: L::Wheel,
        per_radius_m: L::Wheel,
        /// Full torque at rest, and from there on.
        stall_nm: L::Wheel,
        segments: Vec<Segment<L::Wheel>>,
        top_radps: L::Wheel,
        per_limiter_radps: L::Wheel,
        /// Drag at rest, and its growth with speed.
        drag_nm: [L::Wheel; 2],
        regeneration_nm: L::Wheel,
        per_fading_radps: L::Wheel,
        idle_radps: L::Wheel,
        governor_nms: L::Wheel,
        torque_lag: Lag<L>,
        boost_lag: Lag<L>,
        turbo_share: L::Wheel,
        per_kgm2: L::Wheel,
        clutch_nm: L::Wheel,
        /// The share of it that bites is `[0] + [1]·speed`.
        bite: [L::Wheel; 2],
        efficiency: L::Wheel,
        shaft_nm_per_rad: L::Wheel,
        shaft_nms_per_rad: L::Wheel,
    }
    shared {
        motor: Motor,
    }
}

/// Stiffness and damping of the shafts, softened if the step could not follow them.
fn shaft_rates(car: &Car) -> [f64; 2] {
    let (given, step) = (&car.vehicle.powertrain, Step::of(car));
    let top_ratio = given.ratio(given.gear_ratios.len() as i8);
    let largest_share = car.drive_shares().into_iter().fold(0.0, f64::max);
    let per_kgm2 = 1.0 / (given.inertia_kgm2 * top_ratio * top_ratio * given.efficiency)
        + largest_share / car.vehicle.wheel_inertia_kgm2;
    let most_damping = 0.5 * step.per_s / per_kgm2;
    let stiffness = given.shaft_nm_per_rad.min(most_damping * step.per_s);
    // With the lead, the twist advances ahead of the torque it causes.
    let damping = given.shaft_nms_per_rad.min(most_damping) + stiffness * step.lead_s;
    [stiffness, damping.max(stiffness * step.length_s)]
}

impl<L: Lanes> Driveline<L> {
    pub fn new(lanes: L, car: &Car) -> Self {
        let (given, step) = (&car.vehicle.powertrain, Step::of(car));
        let (radius_m, top_radps) = (car.vehicle.wheel_radius_m, given.top_rpm() * RADPS_PER_RPM);
        let is_engine = given.motor == Motor::Combustion;
        let either = |engine: f64, motor: f64| lanes.all(if is_engine { engine } else { motor });
        let points = given.torque_nm.iter();
        let points = Vec::from_iter(points.map(|&[rpm, nm]| [rpm * RADPS_PER_RPM, nm]));
        let segments = polyline::segments(&points).map(|piece| piece.map(|value| lanes.all(value)));
        let (idle_radps, lag_s) = (given.idle_rpm * RADPS_PER_RPM, given.torque_lag_ms / 1e3);
        let per_biting_idles = 1.0 / (BITING_IDLES[1] - BITING_IDLES[0]);
        // No torque may fade so sharply that it overshoots within a step.
        let least_band_radps = given.peak_nm() * step.length_s / given.inertia_kgm2;
        let per_band = |band_radps: f64| lanes.all(1.0 / band_radps.max(least_band_radps));
        let [stiffness, damping] = shaft_rates(car);
        let shares = car.drive_shares();
        Self {
            share: lanes.wheels(shares),
            per_share: lanes.wheels(shares.map(f64::recip)),
            per_radius_m: lanes.all(1.0 / radius_m),
            stall_nm: lanes.all(given.torque_nm[0][1]),
            segments: segments.collect(),
            top_radps: lanes.all(top_radps),
            per_limiter_radps: per_band(LIMITER_BAND * top_radps),
            drag_nm: [LEAST_DRAG, (1.0 - LEAST_DRAG) / top_radps]
                .map(|share| either(share * given.overrun_nm, 0.0)),
            regeneration_nm: either(0.0, given.overrun_nm),
            per_fading_radps: per_band(FADING_MPS / radius_m * given.ratio(1)),
            idle_radps: either(idle_radps, 0.0),
            governor_nms: lanes.all(given.inertia_kgm2 / (GOVERNING_S + lag_s)),
            torque_lag: Lag::new(lanes, step, lag_s),
            boost_lag: Lag::new(lanes, step, given.turbo_lag_ms / 1e3),
            turbo_share: either(given.turbo_share, 0.0),
            per_kgm2: lanes.all(1.0 / given.inertia_kgm2),
            clutch_nm: either(given.clutch_nm, UNSLIPPING * given.peak_nm()),
            bite: [
                either(-BITING_IDLES[0] * per_biting_idles, 1.0),
                either(per_biting_idles / idle_radps, 0.0),
            ],
            efficiency: lanes.all(given.efficiency),
            shaft_nm_per_rad: lanes.all(stiffness),
            shaft_nms_per_rad: lanes.all(damping),
            motor: given.motor,
        }
    }

    /// Turning with the wheels, or idling, and giving no torque.
    pub fn start(&self, lanes: L, car: &Car, ratio: f64) -> Turning<L> {
        let mut engine_radps = lanes.all(car.speed_mps * ratio) * self.per_radius_m;
        if self.motor == Motor::Combustion {
            engine_radps = engine_radps.at_least(self.idle_radps);
        }
        Turning {
            engine_radps,
            torque_nm: self.drag_nm[0] + self.drag_nm[1] * engine_radps,
            boost_nm: lanes.all(0.0),
            twist_rad: lanes.all(0.0),
        }
    }

    /// The speed of the engine, or the mean of the motors.
    #[inline(always)]
    pub fn mean_radps(&self, state: &Turning<L>) -> L::Wheel {
        L::total(state.engine_radps * self.share)
    }

    /// Each wheel's share of the power that the motors gave in the last step.
    #[inline(always)]
    pub fn power_w(
        &self,
        state: &Turning<L>,
        driving: &Driving<L>,
        controls: &Controls<L>,
    ) -> L::Wheel {
        // In neutral no torque reaches the wheels.
        let gains = self.gains(controls.ratio.abs().floored(f64::EPSILON));
        driving.engine_nm / by_sign(driving.engine_nm, gains) * state.engine_radps
    }

    /// The braking torque at each wheel that `charging_w` allows, and what the motors can give of it.
    #[inline(always)]
    pub fn regeneration_nm(
        &self,
        state: &Turning<L>,
        controls: &Controls<L>,
        charging_w: L::Wheel,
    ) -> (L::Wheel, L::Wheel) {
        let radps = state.engine_radps.abs();
        let full_nm = polyline::value(&self.segments, self.stall_nm, radps);
        let to_wheel = self.gains(controls.ratio.abs())[1] * self.share;
        let allowed_nm = (charging_w / radps.floored(f64::EPSILON)).at_most(full_nm) * to_wheel;
        let unfaded = (radps * self.per_fading_radps).capped(1.0);
        (allowed_nm, allowed_nm * unfaded * controls.engagement)
    }

    /// From the engine's torque to the wheels', as it drives and as it brakes. Losses always take
    /// from the side that gives the power.
    #[inline(always)]
    fn gains(&self, ratio: L::Wheel) -> [L::Wheel; 2] {
        [ratio * self.efficiency, ratio / self.efficiency]
    }

    #[inline(always)]
    pub fn rates(
        &self,
        state: &Turning<L>,
        controls: &Controls<L>,
        rim_mps: L::Wheel,
    ) -> (Turning<L>, Driving<L>) {
        let (engine_radps, zero) = (state.engine_radps, rim_mps.constant(0.0));
        let mut output_radps = rim_mps * self.per_radius_m;
        if self.motor != Motor::ElectricPerWheel {
            output_radps = L::total(output_radps * self.share);
        }
        // In neutral any ratio serves, since the clutch passes nothing.
        let ratio = zero.if_below(controls.ratio.abs(), controls.ratio, zero + 1.0);
        let (size, per_ratio) = (ratio.abs(), ratio.reciprocal());
        let gains = self.gains(size);

        let full_nm = polyline::value(&self.segments, self.stall_nm, engine_radps.abs());
        let drag_nm = self.drag_nm[0] + self.drag_nm[1] * engine_radps.abs();
        let released_nm = -drag_nm - self.regeneration_nm.at_most(full_nm);
        let demand_nm = released_nm + controls.accelerator * (full_nm - released_nm);
        // Through a shift the engine matches the gear's speed, and the pedal returns with the clutch.
        let matching_nm = ((output_radps * ratio - engine_radps) * self.governor_nms)
            .at_least(-full_nm)
            .at_most(full_nm);
        let matching = zero.if_below(controls.ratio.abs(), -controls.engagement + 1.0, zero);
        let wanted_nm = demand_nm + (matching_nm - demand_nm) * matching;
        let mut asked_nm = zero.if_below(
            controls.shifting,
            wanted_nm,
            self.bounded(wanted_nm, controls, gains),
        );
        let mut least_nm = -full_nm;
        if self.motor == Motor::Combustion {
            asked_nm = asked_nm.at_least((self.idle_radps - engine_radps) * self.governor_nms);
            least_nm = zero;
        }

        // From here on torques are gross: an engine must first make up for its own drag.
        let most_nm = full_nm + drag_nm;
        let asked_nm = (asked_nm + drag_nm).at_least(least_nm).at_most(most_nm);
        let unboosted_nm = most_nm - full_nm * self.turbo_share;
        let (lagged_nm, torque_rate) = self.torque_lag.follow(state.torque_nm, asked_nm);
        let (boost_nm, boost_rate) = self
            .boost_lag
            .follow(state.boost_nm, (asked_nm - unboosted_nm).floored(0.0));
        let gross_nm = lagged_nm.at_most(unboosted_nm + boost_nm);
        let allowed = ((self.top_radps - engine_radps) * self.per_limiter_radps + 1.0)
            .floored(0.0)
            .capped(1.0);
        let turning = (engine_radps * self.per_fading_radps).within(zero + 1.0);
        let engine_nm =
            gross_nm.floored(0.0) * allowed + (gross_nm.capped(0.0) - drag_nm) * turning;

        let bite = (self.bite[0] + self.bite[1] * engine_radps)
            .floored(0.0)
            .capped(1.0);
        let elastic_nm = self.shaft_nm_per_rad * state.twist_rad;
        let shaft_nm = (elastic_nm
            + self.shaft_nms_per_rad * (engine_radps * per_ratio - output_radps))
            .within(self.clutch_nm * bite * controls.engagement * size);
        let loss = (shaft_nm * per_ratio * engine_radps).if_below(zero, gains[1], gains[0]);
        let rates = Turning {
            engine_radps: (engine_nm - shaft_nm / loss.copysign(ratio)) * self.per_kgm2,
            torque_nm: torque_rate,
            boost_nm: boost_rate,
            twist_rad: (shaft_nm - elastic_nm) / self.shaft_nms_per_rad,
        };
        let reaching = self.share * controls.engagement;
        let driving = Driving {
            accelerator: controls.accelerator,
            shaft_nm: shaft_nm * self.share,
            engine_nm: engine_nm * by_sign(engine_nm, gains) * reaching,
            demand_nm: demand_nm * by_sign(demand_nm, gains) * reaching,
        };
        (rates, driving)
    }

    /// The driver's demand within the controller's bounds.
    #[inline(always)]
    fn bounded(
        &self,
        demand_nm: L::Wheel,
        controls: &Controls<L>,
        gains: [L::Wheel; 2],
    ) -> L::Wheel {
        let (zero, none) = (demand_nm.constant(0.0), demand_nm.constant(f64::INFINITY));
        let [least_nm, most_nm] = controls.request_nm;
        let mut least_nm = zero.if_below(self.share, least_nm * self.per_share, -none);
        let mut most_nm = zero.if_below(self.share, most_nm * self.per_share, none);
        if self.motor != Motor::ElectricPerWheel {
            least_nm = least_nm.at_least(L::across(least_nm));
            least_nm = least_nm.at_least(L::diagonal(least_nm));
            most_nm = most_nm.at_most(L::across(most_nm));
            most_nm = most_nm.at_most(L::diagonal(most_nm));
        }
        demand_nm
            .at_least(least_nm / by_sign(least_nm, gains))
            .at_most(most_nm / by_sign(most_nm, gains))
    }
}

/// The first gain for a torque that drives, and the second for one that brakes.
#[inline(always)]
fn by_sign<R: Real>(torque: R, [driving, braking]: [R; 2]) -> R {
    torque.if_below(torque.constant(0.0), braking, driving)
}
