//! The whole car: joins the parts into one set of rates, and integrates them.

use crate::body::{Acceleration, Body, Motion, Push, Turn};
use crate::hydraulics::{Commands, Fluid, Modulator};
use crate::lanes::{Integrated, Lanes, Real, lane_state, per_lane};
use crate::road::grip::{Grip, GripMap};
use crate::stance::Stance;
use crate::step::Step;
use crate::tyre::contact::Contact;
use crate::wheel::{self, Loading, Wheel};
use crate::{Car, Integrator};

lane_state! {
    pub struct State<L: Lanes> {
        pub motion: Motion<L>,
        pub rim_mps: L::Wheel,
        /// The lagged slip and tangent of the slip angle.
        pub slip: L::Pair,
        /// One step behind the forces that shift it, which avoids an algebraic loop.
        pub load_n: L::Wheel,
        pub fluid: Fluid<L>,
    }
}

/// [`crate::Input`] in lanes.
pub struct Drive<L: Lanes> {
    pub commands: Commands<L>,
    pub steer_rad: L::Wheel,
    pub drive_nm: L::Wheel,
    pub direct_brake_nm: L::Wheel,
    pub pad_factor: L::Wheel,
    /// 1, or 0 while the forward speed is held.
    pub free: L::Body,
}

impl<L: Lanes> Drive<L> {
    /// Gives every wheel what acts on the first, and steers none.
    #[inline(always)]
    pub fn keep_first_wheel(&mut self, lanes: L) {
        let (inlet, outlet) = L::split(self.commands.valves);
        let (isolation, pump) = L::split(self.commands.circuit);
        self.commands = Commands {
            master_bar: lanes.first(self.commands.master_bar),
            valves: L::join(lanes.first(inlet), lanes.first(outlet)),
            circuit: L::join(lanes.first(isolation), lanes.first(pump)),
        };
        self.steer_rad = lanes.all(0.0);
        self.drive_nm = lanes.first(self.drive_nm);
        self.direct_brake_nm = lanes.first(self.direct_brake_nm);
        self.pad_factor = lanes.first(self.pad_factor);
    }
}

per_lane! {
    /// What the last step found on the way.
    #[derive(Clone, Copy)]
    pub struct Forces<L: Lanes> {
        pub acceleration: Acceleration<L>,
        /// In wheel axes.
        pub tyre_n: L::Pair,
        pub load_n: L::Wheel,
        pub grip: Grip<L>,
        pub steer_rad: L::Wheel,
    }
}

per_lane! {
    pub struct Dynamics<L: Lanes> {
        body: Body<L>,
        stance: Stance<L>,
        pub road: GripMap<L>,
        contact: Contact<L>,
        wheel: Wheel<L>,
        modulator: Modulator<L>,
    }
    shared {
        pub lanes: L,
        step: Step,
        integrator: Integrator,
    }
}

impl<L: Lanes> Dynamics<L> {
    pub fn new(lanes: L, car: &Car) -> Self {
        Self {
            body: Body::new(lanes, car),
            stance: Stance::new(lanes, car),
            road: GripMap::new(lanes, car),
            contact: Contact::new(lanes, car),
            wheel: Wheel::new(lanes, car),
            modulator: Modulator::new(lanes, car),
            lanes,
            step: Step::of(car),
            integrator: car.integrator,
        }
    }

    /// Rolling straight ahead with released brakes and relaxed tyres.
    pub fn start(&self, car: &Car) -> (State<L>, Forces<L>) {
        let lanes = self.lanes;
        let (motion, nothing) = (Motion::start(lanes, car), lanes.pair(0.0, 0.0));
        let (heading, zero) = (Body::heading(&motion), lanes.body(0.0));
        let push = Push {
            x_n: zero,
            y_n: zero,
            yaw_nm: zero,
        };
        let forces = Forces {
            acceleration: self
                .body
                .rates(self.step, &motion, heading, &push, lanes.body(1.0))
                .1,
            tyre_n: nothing,
            load_n: self.stance.static_n,
            grip: self.grip(&motion, heading),
            steer_rad: lanes.all(0.0),
        };
        let state = State {
            motion,
            rim_mps: lanes.all(car.speed_mps),
            slip: nothing,
            load_n: self.stance.static_n,
            fluid: Fluid::released(lanes),
        };
        (state, forces)
    }

    /// Takes one step.
    #[inline(always)]
    pub fn advance(&self, state: &mut State<L>, forces: &mut Forces<L>, drive: &Drive<L>) {
        // Each stage's weight, and how far along the next one is probed. One loop serves both
        // integrators, because each call of `rates` is another inlined copy of the whole car.
        let stages: &[(f64, f64)] = match self.integrator {
            Integrator::SemiImplicit => &[(1.0, 0.0)],
            Integrator::RungeKutta => &[
                (1.0 / 6.0, 0.5),
                (1.0 / 3.0, 0.5),
                (1.0 / 3.0, 1.0),
                (1.0 / 6.0, 0.0),
            ],
        };
        let mut probes = if stages.len() > 1 {
            Some((*state, *state))
        } else {
            None
        };
        for &(weight, next) in stages {
            let at = probes.as_ref().map_or(&*state, |(_, probe)| probe);
            let rates = self.rates(at, forces, drive);
            state.add_scaled(&rates, weight * self.step.length_s);
            if let Some((start, probe)) = &mut probes {
                *probe = *start;
                probe.add_scaled(&rates, next * self.step.length_s);
            }
        }
        state.rim_mps = wheel::settled(state.rim_mps);
    }

    /// The velocity of each contact patch in its wheel's axes.
    #[inline(always)]
    pub fn patch_velocity_mps(
        &self,
        motion: &Motion<L>,
        steer: Turn<L::Wheel>,
    ) -> (L::Wheel, L::Wheel) {
        let lanes = self.lanes;
        let yaw_rate = lanes.spread(motion.yaw_rate_radps);
        steer.inward(
            lanes.spread(motion.vx_mps) - yaw_rate * self.stance.y_m,
            lanes.spread(motion.vy_mps) + yaw_rate * self.stance.x_m,
        )
    }

    #[inline(always)]
    fn grip(&self, motion: &Motion<L>, heading: Turn<L::Body>) -> Grip<L> {
        if !self.road.has_patches() {
            return self.road.elsewhere();
        }
        let lanes = self.lanes;
        let heading = Turn {
            cos: lanes.spread(heading.cos),
            sin: lanes.spread(heading.sin),
        };
        let (x_m, y_m) = heading.outward(self.stance.x_m, self.stance.y_m);
        self.road.at(L::join(
            lanes.spread(motion.x_m) + x_m,
            lanes.spread(motion.y_m) + y_m,
        ))
    }

    #[inline(always)]
    fn rates(&self, state: &State<L>, forces: &mut Forces<L>, drive: &Drive<L>) -> State<L> {
        let (lanes, step) = (self.lanes, self.step);
        let (heading, steer) = (Body::heading(&state.motion), Turn::by(drive.steer_rad));
        let (along_mps, across_mps) = self.patch_velocity_mps(&state.motion, steer);
        let grip = self.grip(&state.motion, heading);
        let load_n = state.load_n.floored(0.0);
        let sliding_mps = L::join(state.rim_mps - along_mps, across_mps);
        let grasp = self
            .contact
            .grasp(step, state.slip, sliding_mps, along_mps, load_n, &grip);

        let (along_n, across_n) = L::split(grasp.force_n);
        let (x_n, y_n) = steer.outward(along_n, across_n);
        let (forward_n, leftward_n) = (L::total(x_n), L::total(y_n));
        let push = Push {
            x_n: lanes.collect(forward_n),
            y_n: lanes.collect(leftward_n),
            yaw_nm: lanes.collect(L::total(self.stance.x_m * y_n - self.stance.y_m * x_n)),
        };
        let (motion, acceleration) =
            self.body
                .rates(step, &state.motion, heading, &push, drive.free);

        let (fluid, clamping_bar) = self.modulator.rates(step, &state.fluid, &drive.commands);
        let loading = Loading {
            drive_nm: drive.drive_nm,
            clamping_bar: clamping_bar * drive.pad_factor,
            direct_brake_nm: drive.direct_brake_nm,
            load_n,
            tyre_force_n: along_n,
            tyre_resistance_n_per_mps: grasp.resistance_n_per_mps,
            road_mps2: lanes.spread(motion.vx_mps),
        };
        *forces = Forces {
            acceleration,
            tyre_n: grasp.force_n,
            load_n,
            grip,
            steer_rad: drive.steer_rad,
        };
        State {
            motion,
            rim_mps: self.wheel.acceleration_mps2(step, state.rim_mps, &loading),
            slip: grasp.slip_rate,
            load_n: (self.stance.load_n(forward_n, leftward_n) - state.load_n) * step.per_s,
            fluid,
        }
    }
}
