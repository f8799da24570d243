//! The body on its springs: heave, roll, pitch and the hop of four wheels.
//!
//! Each wheel slides along a strut that leans with the body. The geometry is exact and forces act
//! through it, so no motion makes energy at any angle. What belongs to the body is held at each
//! wheel. The half car and the quarter car have their wheels moved together, the 10-DOF model has
//! wheels without mass, and the bicycle with roll has one spring about the roll axis.

use std::f64::consts::FRAC_PI_3;

use crate::body::Turn;
use crate::lanes::{Lanes, Real, lane_state, per_lane};
use crate::step::Step;
use crate::suspension::Corners;
use crate::{Car, Model};

lane_state! {
    /// From the position at rest on a flat road.
    pub struct Ride<L: Lanes> {
        pub heave_m: L::Wheel,
        pub heave_mps: L::Wheel,
        /// Roll and pitch.
        pub tilt_rad: L::Pair,
        pub tilt_radps: L::Pair,
        /// The height of each wheel.
        pub hop_m: L::Wheel,
        pub hop_mps: L::Wheel,
    }
}

/// Forward, leftward and upward, in level axes that yaw with the car.
pub type Level<L> = [<L as crate::lanes::Wheels>::Wheel; 3];

/// Where the wheels are under the tilted body.
pub struct Posture<L: Lanes> {
    roll: Turn<L::Wheel>,
    pitch: Turn<L::Wheel>,
    /// The direction of the struts.
    up: Level<L>,
    per_up: L::Wheel,
    /// From the body's centre of gravity to each contact patch.
    arm_m: Level<L>,
    /// Compression of each strut.
    travel_m: L::Wheel,
    travel_mps: L::Wheel,
    /// How far each patch is from its place under the upright body, forward and leftward.
    pub sway_m: [L::Wheel; 2],
    pub sway_mps: [L::Wheel; 2],
    /// 1, or 0 once the car has rolled over. Then its tyres have left the road for good.
    upright: L::Wheel,
}

per_lane! {
    /// What the last step found on the way.
    #[derive(Clone, Copy)]
    pub struct Riding<L: Lanes> {
        /// What accelerometers on the body read.
        pub felt_mps2: [L::Wheel; 2],
        /// What a yaw-rate sensor on the body reads.
        pub gyro_radps: L::Wheel,
        pub heave_mps2: L::Wheel,
        pub travel_m: L::Wheel,
        pub road_m: L::Wheel,
        pub sway_m: [L::Wheel; 2],
        pub sway_mps: [L::Wheel; 2],
    }
}

impl<L: Lanes> Riding<L> {
    pub fn at_rest(felt_mps2: [L::Wheel; 2], road_m: L::Wheel) -> Self {
        let zero = road_m.constant(0.0);
        Self {
            felt_mps2,
            gyro_radps: zero,
            heave_mps2: zero,
            travel_m: zero,
            road_m,
            sway_m: [zero; 2],
            sway_mps: [zero; 2],
        }
    }
}

/// What acts on the sprung car during a step.
pub struct Shaking<L: Lanes> {
    /// From the road, on each wheel.
    pub force_n: Level<L>,
    pub road_m: L::Wheel,
    /// Level acceleration less gravity.
    pub felt_mps2: [L::Wheel; 2],
    pub yaw_rate_radps: L::Wheel,
}

per_lane! {
    pub struct Springs<L: Lanes> {
        x_m: L::Wheel,
        y_m: L::Wheel,
        height_m: L::Wheel,
        gravity_mps2: L::Wheel,
        per_sprung_kg: L::Wheel,
        per_tilt_kgm2: L::Pair,
        per_hop_kg: L::Wheel,
        /// The wheels' weight times the height of the centre of gravity, which it is part of. The
        /// struts do not carry it, but it leans with the body.
        unsprung_nm: L::Wheel,
        /// The force of each strut at rest.
        preload_n: L::Wheel,
        spring_n_per_m: L::Wheel,
        damper_ns_per_m: L::Wheel,
        bar_n_per_m: L::Wheel,
        bump_m: L::Wheel,
        rebound_m: L::Wheel,
        stop_n_per_m: L::Wheel,
        static_n: L::Wheel,
        tyre_n_per_m: L::Wheel,
        tyre_ns_per_m: L::Wheel,
        /// 1, or 0 with the contact patches held fixed.
        sway: L::Wheel,
        /// Stiffness and damping of the bicycle's roll.
        roll_spring: [L::Wheel; 2],
        /// Beyond these angles the centre of gravity is outside the wheels.
        tipping_rad: L::Pair,
    }
    shared {
        /// False for the bicycle with roll, whose wheel loads are a rigid car's.
        pub has_struts: bool,
    }
}

impl<L: Lanes> Springs<L> {
    /// `static_n` is the load on each wheel at rest.
    pub fn new(lanes: L, car: &Car, static_n: L::Wheel) -> Self {
        let (vehicle, mut corners) = (car.vehicle.with(&car.deviation), Corners::of(car));
        let (given, gravity_mps2) = (&vehicle.suspension, car.road.gravity_mps2().1);
        let has_struts = car.model != Model::BicycleRoll;
        if !has_struts {
            (corners.roll_kgm2, corners.pitch_kgm2) = (given.roll_inertia_kgm2, f64::INFINITY);
            (corners.sprung_kg, corners.hop_kg) = (f64::INFINITY, [f64::INFINITY; 2]);
            corners.unsprung_kg = [0.0; 2];
        }
        let axles = |[front, rear]: [f64; 2]| lanes.axles(front, rear);
        let both = |[front, rear]: [f64; 2]| lanes.all(front + rear);
        let tipping_rad = |arm_m: f64| libm::atan2(arm_m, corners.height_m).min(FRAC_PI_3);
        let [front_m, rear_m] = corners.half_track_m;
        Self {
            x_m: axles(corners.x_m),
            y_m: lanes.wheels([front_m, -front_m, rear_m, -rear_m]),
            height_m: lanes.all(corners.height_m),
            gravity_mps2: lanes.all(gravity_mps2),
            per_sprung_kg: lanes.all(1.0 / corners.sprung_kg),
            per_tilt_kgm2: lanes.pair(1.0 / corners.roll_kgm2, 1.0 / corners.pitch_kgm2),
            per_hop_kg: axles(corners.hop_kg.map(f64::recip)),
            unsprung_nm: both(
                corners
                    .unsprung_kg
                    .map(|kg| 2.0 * kg * gravity_mps2 * corners.height_m),
            ),
            preload_n: static_n - axles(corners.unsprung_kg.map(|kg| kg * gravity_mps2)),
            spring_n_per_m: axles(corners.spring_n_per_m),
            damper_ns_per_m: axles(corners.damper_ns_per_m),
            bar_n_per_m: axles(corners.bar_n_per_m),
            bump_m: axles(corners.bump_m),
            rebound_m: axles(corners.rebound_m),
            stop_n_per_m: lanes.all(given.stop_n_per_m),
            static_n,
            tyre_n_per_m: lanes.all(given.tyre_n_per_m),
            tyre_ns_per_m: lanes.all(given.tyre_ns_per_m),
            sway: lanes.all(given.patch_sway.into()),
            roll_spring: [
                both(vehicle.roll_stiffness_nm_per_rad()),
                both(vehicle.as_roll_rate(given.dampers_ns_per_m())),
            ],
            tipping_rad: lanes.pair(
                tipping_rad(vehicle.half_track_at_cg_m()),
                tipping_rad(vehicle.cg_to_front_m.max(vehicle.cg_to_rear_m)),
            ),
            has_struts,
        }
    }

    /// At rest on wheels at the heights `road_m`, with the body parallel to them.
    pub fn start(&self, road_m: L::Wheel) -> Ride<L> {
        let zero = road_m.constant(0.0);
        let mean = |values| L::total(values) * 0.25;
        let centre_m = mean(self.x_m);
        let slope = |arm_m: L::Wheel| mean(road_m * arm_m) / mean(arm_m * arm_m).floored(1e-6);
        let pitch_rad = -slope(self.x_m - centre_m);
        Ride {
            heave_m: mean(road_m) + centre_m * pitch_rad,
            heave_mps: zero,
            tilt_rad: L::join(slope(self.y_m), pitch_rad),
            tilt_radps: L::twice(zero),
            hop_m: road_m,
            hop_mps: zero,
        }
    }

    /// 1, or 0 for a car that has rolled over.
    #[inline(always)]
    pub fn upright(&self, ride: &Ride<L>) -> L::Wheel {
        let (tilt, limit) = (ride.tilt_rad.abs(), self.tipping_rad);
        let (roll, pitch) = L::split(limit.if_below(tilt, tilt.constant(0.0), tilt.constant(1.0)));
        roll * pitch
    }

    /// The gap under each tyre; negative by the tyre's deflection.
    #[inline(always)]
    pub fn gap_m(&self, ride: &Ride<L>, road_m: L::Wheel) -> L::Wheel {
        ride.hop_m - road_m - self.static_n / self.tyre_n_per_m
    }

    #[inline(always)]
    pub fn posture(&self, ride: &Ride<L>) -> Posture<L> {
        let tilt = Turn::by(ride.tilt_rad);
        let (cos, sin) = (L::split(tilt.cos), L::split(tilt.sin));
        let roll = Turn {
            cos: cos.0,
            sin: sin.0,
        };
        let pitch = Turn {
            cos: cos.1,
            sin: sin.1,
        };
        let up = [roll.cos * pitch.sin, -roll.sin, roll.cos * pitch.cos];
        let (per_up, zero) = (up[2].reciprocal(), up[2].constant(0.0));
        let (roll_radps, pitch_radps) = L::split(ride.tilt_radps);

        // A patch lies where the strut, through its place on the body, reaches the wheel's height.
        let (fixed_y, rolled_z) = roll.outward(self.y_m, -self.height_m);
        let (fixed_z, fixed_x) = pitch.outward(rolled_z, self.x_m);
        let mut below_m = ride.hop_m - ride.heave_m - self.height_m;
        let mut travel_m = (below_m - fixed_z) * per_up;
        if !self.has_struts {
            (travel_m, below_m) = (zero, fixed_z);
        }
        let [x, y, z] = [
            fixed_x + travel_m * up[0],
            fixed_y + travel_m * up[1],
            below_m,
        ];

        let spin = [roll_radps * pitch.cos, pitch_radps, -roll_radps * pitch.sin];
        let carried_mps = cross(spin, [x, y, z]);
        let travel_mps = if self.has_struts {
            (ride.hop_mps - ride.heave_mps - carried_mps[2]) * per_up
        } else {
            zero
        };
        Posture {
            roll,
            pitch,
            up,
            per_up,
            arm_m: [x, y, z],
            travel_m,
            travel_mps,
            sway_m: [(x - self.x_m) * self.sway, (y - self.y_m) * self.sway],
            sway_mps: [
                (carried_mps[0] + travel_mps * up[0]) * self.sway,
                (carried_mps[1] + travel_mps * up[1]) * self.sway,
            ],
            upright: self.upright(ride),
        }
    }

    /// The load on each tyre, over a road that is `road_m` high and rises at `road_mps`.
    #[inline(always)]
    pub fn load_n(
        &self,
        ride: &Ride<L>,
        posture: &Posture<L>,
        road_m: L::Wheel,
        road_mps: L::Wheel,
    ) -> L::Wheel {
        let zero = road_m.constant(0.0);
        let elastic_n = self.static_n + self.tyre_n_per_m * (road_m - ride.hop_m);
        let load_n = elastic_n + self.tyre_ns_per_m * (road_mps - ride.hop_mps);
        elastic_n.if_below(zero, zero, load_n.floored(0.0)) * posture.upright
    }

    #[inline(always)]
    pub fn rates(
        &self,
        step: Step,
        ride: &Ride<L>,
        posture: &Posture<L>,
        on: &Shaking<L>,
    ) -> (Ride<L>, Riding<L>) {
        let Posture {
            roll,
            pitch,
            up,
            travel_m,
            upright,
            ..
        } = *posture;
        let ([x_n, y_n, load_n], zero) = (on.force_n, upright.constant(0.0));
        let (roll_radps, pitch_radps) = L::split(ride.tilt_radps);

        // The vertical force that each wheel passes to the body.
        let (passed_n, righting_nm) = if self.has_struts {
            let past_stop_m = travel_m - travel_m.at_least(-self.rebound_m).at_most(self.bump_m);
            let strut_n = (self.preload_n + self.spring_n_per_m * travel_m)
                + self.damper_ns_per_m * posture.travel_mps
                + self.bar_n_per_m * (travel_m - L::across(travel_m))
                + self.stop_n_per_m * past_stop_m;
            (
                (strut_n - (x_n * up[0] + y_n * up[1])) * posture.per_up,
                zero,
            )
        } else {
            let [stiffness, damping] = self.roll_spring;
            let roll_rad = L::split(ride.tilt_rad).0;
            (load_n, stiffness * roll_rad + damping * roll_radps)
        };
        let moment_nm = cross(posture.arm_m, [x_n, y_n, passed_n]);
        let roll_nm = L::total(moment_nm[0] * pitch.cos - moment_nm[2] * pitch.sin)
            + (self.unsprung_nm * roll.sin * pitch.cos - righting_nm);
        // Taking off what rounding leaves at rest keeps an undisturbed car exactly still.
        let pitch_nm =
            L::total(moment_nm[1] + self.x_m * self.preload_n) + self.unsprung_nm * up[0];
        let lifting_n = passed_n - self.preload_n;

        let heave_mps2 = L::total(lifting_n) * self.per_sprung_kg * upright;
        let tilt_radps2 = L::join(roll_nm, pitch_nm) * self.per_tilt_kgm2 * L::twice(upright);
        let hop_mps2 = (load_n - self.static_n - lifting_n) * self.per_hop_kg * upright;
        let rates = Ride {
            heave_m: (ride.heave_mps + heave_mps2 * step.lead_s) * upright,
            heave_mps: heave_mps2,
            tilt_rad: (ride.tilt_radps + tilt_radps2 * step.lead_s) * L::twice(upright),
            tilt_radps: tilt_radps2,
            hop_m: (ride.hop_mps + hop_mps2 * step.lead_s) * upright,
            hop_mps: hop_mps2,
        };

        let (felt_z, felt_x) = pitch.inward(self.gravity_mps2 + heave_mps2, on.felt_mps2[0]);
        let riding = Riding {
            felt_mps2: [felt_x, roll.inward(on.felt_mps2[1], felt_z).0],
            gyro_radps: on.yaw_rate_radps * up[2] + pitch_radps * up[1],
            heave_mps2,
            travel_m,
            road_m: on.road_m,
            sway_m: posture.sway_m,
            sway_mps: posture.sway_mps,
        };
        (rates, riding)
    }
}

#[inline(always)]
fn cross<R: Real>(a: [R; 3], b: [R; 3]) -> [R; 3] {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}
