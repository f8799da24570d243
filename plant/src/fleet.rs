//! Cars in one layout of lanes: turns their inputs into lanes, and steps them.

mod truth;

use crate::by_wire::ByWire;
use crate::dynamics::{Drive, Dynamics, Forces, State};
use crate::hydraulics::circuits::diagonally;
use crate::hydraulics::{Commands, Discs, OutletDriver, PumpDriver};
use crate::lanes::{Integrated, Lanes, PerLane, Real, gather};
use crate::powertrain::battery::Charge;
use crate::powertrain::driveline::Controls;
use crate::powertrain::gearbox::Gearbox;
use crate::tipping::Tipping;
use crate::{Car, Input, Measurable, Relief, Truth};

pub trait Cars: Send {
    fn lanes(&self) -> usize;
    fn load(&mut self, lane: usize, car: &Car);
    fn advance(&mut self, inputs: &[Input], measured: &mut [Measurable]);
    fn read(&self, truths: &mut [Truth]);
}

/// What is worked out car by car, one for each lane. A list is empty if the shape has no such part.
struct Apart {
    reliefs: Vec<Relief>,
    gearboxes: Vec<Gearbox>,
    tippings: Vec<Tipping>,
}

impl Apart {
    fn new(car: &Car, cars: usize) -> Self {
        let relief = || Relief::new(&car.road, car.vehicle.wheel_radius_m);
        let reliefs = (0..cars).filter(|_| car.feels_relief()).map(|_| relief());
        let gearboxes = (0..cars).filter_map(|_| car.gear.map(|lever| Gearbox::new(car, lever)));
        Self {
            reliefs: reliefs.collect(),
            gearboxes: gearboxes.collect(),
            tippings: vec![Tipping::new(car); cars],
        }
    }

    fn take_lane(&mut self, mut from: Self, lane: usize) {
        fn take<T>(to: &mut [T], from: &mut Vec<T>, lane: usize) {
            if let Some(fresh) = from.pop() {
                to[lane] = fresh;
            }
        }
        take(&mut self.reliefs, &mut from.reliefs, lane);
        take(&mut self.gearboxes, &mut from.gearboxes, lane);
        take(&mut self.tippings, &mut from.tippings, lane);
    }
}

pub struct Fleet<L: Lanes> {
    dynamics: Dynamics<L>,
    state: State<L>,
    forces: Forces<L>,
    outlets: OutletDriver<L>,
    pump: PumpDriver<L>,
    discs: Discs<L>,
    by_wire: Option<ByWire<L>>,
    charge: Option<Charge<L>>,
    apart: Apart,
    has_one_wheel: bool,
    /// The lanes whose cars have yet to take a step.
    fresh_lanes: Vec<usize>,
}

impl<L: Lanes> Fleet<L> {
    #[inline(never)]
    pub fn new(lanes: L, car: &Car) -> Self {
        let (dynamics, apart) = (Dynamics::new(lanes, car), Apart::new(car, L::CARS));
        let ratio = apart.gearboxes.first().map_or(0.0, Gearbox::ratio);
        let (state, forces) = dynamics.start(car, ratio);
        Self {
            dynamics,
            state,
            forces,
            outlets: OutletDriver::new(lanes, car),
            pump: PumpDriver::new(lanes, car),
            discs: Discs::new(lanes, car),
            by_wire: ByWire::new(lanes, car),
            charge: Charge::new(lanes, car),
            apart,
            has_one_wheel: !car.model.has_yaw(),
            fresh_lanes: Vec::from_iter(0..L::CARS),
        }
    }

    /// A car that starts with its wheels turned has not just turned them.
    #[inline(never)]
    fn place_fresh_wheels(&mut self, inputs: &[Input]) {
        let steps = inputs.len() / L::CARS;
        for lane in self.fresh_lanes.drain(..) {
            let (mut steered, steer_rad) = (self.state, inputs[lane * steps].steer_rad);
            if let Some(ride) = &mut steered.ride {
                ride.place_steered(self.dynamics.lanes.axles(steer_rad.into(), 0.0));
            }
            self.state.take_lane(&steered, lane, L::CARS);
        }
    }

    /// Lets the gearboxes decide, if there are any.
    #[inline(always)]
    fn controls<'a>(&mut self, input: &impl Fn(usize) -> &'a Input) -> Option<Controls<L>> {
        let (lanes, gearboxes) = (
            self.dynamics.lanes,
            self.apart.gearboxes.get_mut(..L::CARS)?,
        );
        for (car, gearbox) in gearboxes.iter_mut().enumerate() {
            let rim_mps = L::wheels_of(&self.state.spin.rim_mps, car);
            gearbox.follow(input(car).gear, input(car).accelerator, rim_mps);
        }
        Some(Controls {
            accelerator: gather!(lanes, |car| [input(car).accelerator; 4]),
            request_nm: [
                gather!(lanes, |car| input(car).torque_request.least_nm),
                gather!(lanes, |car| input(car).torque_request.most_nm),
            ],
            ratio: gather!(lanes, |car| [gearboxes[car].ratio() as f32; 4]),
            engagement: gather!(lanes, |car| [gearboxes[car].engagement() as f32; 4]),
            shifting: gather!(lanes, |car| [u8::from(gearboxes[car].is_shifting()).into();
                4]),
        })
    }

    #[inline(always)]
    fn drive<const PLAIN: bool>(&mut self, inputs: &[Input], step: usize) -> Drive<L> {
        let (lanes, steps) = (self.dynamics.lanes, inputs.len() / L::CARS);
        let input = |car: usize| &inputs[car * steps + step];
        macro_rules! of_input {
            (|$input:ident| $values:expr) => {
                gather!(lanes, |car| {
                    let $input = input(car);
                    $values
                })
            };
        }
        let circuits = &self.dynamics.modulator.circuits;
        let outlet = self.outlets.switch(of_input!(|input| input.valves.outlet));
        let pump = circuits.routed(of_input!(|input| diagonally(input.valves.pump)));
        let mut drive = Drive {
            commands: Commands {
                master_bar: circuits.routed(of_input!(|input| diagonally(input.master_bar))),
                valves: L::join(
                    of_input!(|input| input.valves.inlet),
                    outlet.at_least(of_input!(|input| input.outlet_leak)),
                ),
                circuit: L::join(
                    circuits.routed(of_input!(|input| diagonally(input.valves.isolation))),
                    self.pump.run(pump),
                ),
            },
            steer_rad: of_input!(|input| [input.steer_rad, input.steer_rad, 0.0, 0.0]),
            drive_nm: of_input!(|input| input.drive_nm),
            direct_brake_nm: of_input!(|input| input.direct_brake_nm),
            pad_factor: of_input!(|input| input.pad_factor) * self.discs.pad_factor(),
            free: lanes.gather_body(
                #[inline(always)]
                |car| f64::from(u8::from(!input(car).hold_speed)),
            ),
            powertrain: if PLAIN { None } else { self.controls(&input) },
        };
        if self.has_one_wheel {
            drive.keep_first_wheel(lanes);
        }
        if !PLAIN && let Some(by_wire) = &mut self.by_wire {
            let circuits = &self.dynamics.modulator.circuits;
            by_wire.advance(lanes, &input, circuits, &mut self.state.fluid, &mut drive);
        }
        if !PLAIN
            && let Some(charge) = &mut self.charge
            && let (Some(driveline), Some(controls)) =
                (&self.dynamics.driveline, &mut drive.powertrain)
            && let (Some(turning), Some(driving)) = (&self.state.turning, &self.forces.driving)
        {
            charge.advance(driveline, (turning, driving), controls);
        }
        drive
    }

    #[inline(always)]
    fn heat_discs<const PLAIN: bool>(&mut self, drive: &Drive<L>) {
        let (dynamics, state) = (&self.dynamics, &self.state);
        let mut clamping_bar = state.fluid.clamp.clamping_bar;
        if !PLAIN && let Some(by_wire) = &self.by_wire {
            clamping_bar = by_wire.clamping_bar().unwrap_or(clamping_bar);
        }
        let clamping_bar = clamping_bar * drive.pad_factor;
        let power_w = dynamics
            .wheel
            .brake_power_w(clamping_bar, state.spin.rim_mps);
        self.discs
            .heat(power_w, dynamics.lanes.spread(state.motion.vx_mps));
    }

    #[inline(always)]
    fn measurable<const PLAIN: bool>(&self, car: usize) -> Measurable {
        let wheel_speed_mps = L::wheels_of(&self.state.spin.rim_mps, car);
        if !PLAIN && let Some(riding) = &self.forces.riding {
            let [felt_x, felt_y] = &riding.felt_mps2;
            return Measurable {
                wheel_speed_mps,
                yaw_rate_radps: L::wheels_of(&riding.gyro_radps, car)[0],
                felt_mps2: [L::wheels_of(felt_x, car)[0], L::wheels_of(felt_y, car)[0]],
            };
        }
        let [felt_x, felt_y] = &self.forces.acceleration.felt_mps2;
        Measurable {
            wheel_speed_mps,
            yaw_rate_radps: L::body_of(&self.state.motion.yaw_rate_radps, car) as f32,
            felt_mps2: [
                L::body_of(felt_x, car) as f32,
                L::body_of(felt_y, car) as f32,
            ],
        }
    }

    fn take_steps<const PLAIN: bool>(&mut self, inputs: &[Input], measured: &mut [Measurable]) {
        let steps = inputs.len() / L::CARS;
        self.dynamics.lanes.vectorize(
            #[inline(always)]
            || {
                // A vector on the stack aligns the frame, so spills do not straddle cache lines.
                std::hint::black_box(self.state.spin.rim_mps);
                for step in 0..steps {
                    let drive = self.drive::<PLAIN>(inputs, step);
                    self.dynamics.advance::<PLAIN>(
                        &mut self.state,
                        &mut self.forces,
                        &drive,
                        &mut self.apart.reliefs,
                    );
                    self.heat_discs::<PLAIN>(&drive);
                    for car in 0..L::CARS {
                        let now = self.measurable::<PLAIN>(car);
                        self.apart.tippings[car].follow(now.felt_mps2[1]);
                        measured[car * steps + step] = now;
                    }
                }
                self.state.flush();
            },
        );
    }
}

impl<L: Lanes> Cars for Fleet<L> {
    fn lanes(&self) -> usize {
        L::CARS
    }

    fn load(&mut self, lane: usize, car: &Car) {
        let fresh = Self::new(self.dynamics.lanes, car);
        self.dynamics.take_lane(&fresh.dynamics, lane, L::CARS);
        self.state.take_lane(&fresh.state, lane, L::CARS);
        self.forces.take_lane(&fresh.forces, lane, L::CARS);
        self.outlets.take_lane(&fresh.outlets, lane, L::CARS);
        self.pump.take_lane(&fresh.pump, lane, L::CARS);
        self.discs.take_lane(&fresh.discs, lane, L::CARS);
        self.by_wire.take_lane(&fresh.by_wire, lane, L::CARS);
        self.charge.take_lane(&fresh.charge, lane, L::CARS);
        self.apart.take_lane(fresh.apart, lane);
        self.fresh_lanes.push(lane);
    }

    fn advance(&mut self, inputs: &[Input], measured: &mut [Measurable]) {
        if !self.fresh_lanes.is_empty() && !inputs.is_empty() {
            self.place_fresh_wheels(inputs);
        }
        if self.dynamics.is_plain() && self.by_wire.is_none() {
            self.take_steps::<true>(inputs, measured);
        } else {
            self.take_steps::<false>(inputs, measured);
        }
    }

    fn read(&self, truths: &mut [Truth]) {
        self.dynamics.lanes.vectorize(
            #[inline(always)]
            || self.truths(truths),
        );
    }
}
