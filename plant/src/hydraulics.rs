//! The brake modulator: how fluid moves between master cylinder, calipers and accumulators.

mod caliper;
pub mod circuits;
mod discs;
mod drivers;
mod orifice;
mod pads;

use crate::Car;
use crate::lanes::{Lanes, Real, lane_state, per_lane};
use crate::step::{Lag, Step};
use caliper::Caliper;
use circuits::Circuits;
pub use discs::Discs;
pub use drivers::{OutletDriver, PumpDriver};
pub use orifice::Orifice;
use orifice::Orifices;
use pads::{Clamp, Pads};

/// Give of the pipe between pump and inlets, which fixes its pressure when isolated.
const LINE_CM3_PER_BAR: f64 = 0.001;
/// From this opening an ideal inlet passes pressure at once.
const FULLY_OPEN: f64 = 0.9999;
/// So wide an opening that the limit of one step's pressure difference always decides.
const INSTANT_OPENING: f64 = 1e9;
/// With less than this share of room an accumulator is full, as rounding would lose what it took.
const LEAST_ROOM: f64 = 2e-6;

/// A front and a rear figure at each wheel. The quarter car has a front wheel in every lane.
pub fn by_axle<L: Lanes>(lanes: L, car: &Car, [front, rear]: [f64; 2]) -> L::Wheel {
    lanes.axles(front, if car.model.has_yaw() { rear } else { front })
}

lane_state! {
    pub struct Fluid<L: Lanes> {
        /// Inlet and outlet opening.
        pub valves: L::Pair,
        /// How far the isolation valve is shut.
        pub isolation: L::Wheel,
        pub line_bar: L::Wheel,
        pub accumulator_cm3: L::Wheel,
        pub caliper_cm3: L::Wheel,
        pub pressure_bar: L::Wheel,
        pub clamp: Clamp<L>,
    }
}

impl<L: Lanes> Fluid<L> {
    pub fn released(lanes: L) -> Self {
        let zero = lanes.all(0.0);
        Self {
            valves: lanes.pair(1.0, 0.0),
            isolation: zero,
            line_bar: zero,
            accumulator_cm3: zero,
            caliper_cm3: zero,
            pressure_bar: zero,
            clamp: Clamp {
                piston_bar: zero,
                clamping_bar: zero,
            },
        }
    }
}

/// What acts on the modulator, behind its drivers.
pub struct Commands<L: Lanes> {
    pub master_bar: L::Wheel,
    /// Inlet and outlet opening.
    pub valves: L::Pair,
    /// How far the isolation valve is to shut, and the pump's share of full flow.
    pub circuit: L::Pair,
}

per_lane! {
    pub struct Modulator<L: Lanes> {
        pub circuits: Circuits<L>,
        orifices: Orifices<L>,
        caliper: Caliper<L>,
        pads: Pads<L>,
        valve_lag: Lag<L>,
        /// The opening that a fully open inlet counts as.
        open_inlet: L::Wheel,
        /// A caliper's part of what evens out each bar between an isolated line and both its calipers.
        line_cm3_per_bar: L::Wheel,
        /// One wheel's share of the room in the accumulator.
        room_share: L::Wheel,
        accumulator_cm3: L::Wheel,
        accumulator_empty_bar: L::Wheel,
        accumulator_bar_per_cm3: L::Wheel,
        pump_cm3ps: L::Wheel,
        pump_max_bar: L::Wheel,
        /// How far into the step the pressure that acts during it is taken.
        pressure_lead_s: L::Wheel,
    }
}

impl<L: Lanes> Modulator<L> {
    pub fn new(lanes: L, car: &Car) -> Self {
        let (actuator, step) = (car.actuator.behind_valves(), Step::of(car));
        let (caliper, circuits) = (Caliper::new(lanes, car), Circuits::new(lanes, car));
        let give = caliper.seated_cm3_per_bar;
        let spring_bar = actuator.accumulator_full_bar - actuator.accumulator_empty_bar;
        let (open_inlet, lead) = match actuator.instant_inlet {
            true => (INSTANT_OPENING, 1.0),
            false => (1.0, 0.5),
        };
        Self {
            orifices: Orifices::new(lanes, car),
            pads: Pads::new(lanes, car),
            valve_lag: Lag::new(lanes, step, actuator.valve_lag_ms / 1e3),
            open_inlet: lanes.all(open_inlet),
            line_cm3_per_bar: give * LINE_CM3_PER_BAR / (circuits.total(give) + LINE_CM3_PER_BAR),
            room_share: circuits.total(lanes.all(1.0)).reciprocal(),
            circuits,
            caliper,
            accumulator_cm3: lanes.all(actuator.accumulator_cm3),
            accumulator_empty_bar: lanes.all(actuator.accumulator_empty_bar),
            accumulator_bar_per_cm3: lanes.all(spring_bar / actuator.accumulator_cm3),
            pump_cm3ps: lanes.all(actuator.pump_cm3ps),
            pump_max_bar: lanes.all(actuator.pump_max_bar),
            pressure_lead_s: lanes.all(step.lead_s * lead),
        }
    }

    /// The rates of `fluid`, and the pressure that the pads turn into torque during the step.
    #[inline(always)]
    pub fn rates(
        &self,
        step: Step,
        fluid: &Fluid<L>,
        commands: &Commands<L>,
    ) -> (Fluid<L>, L::Wheel) {
        let (valves, valve_rates) = self.valve_lag.follow_pair(fluid.valves, commands.valves);
        let (isolation, pump) = L::split(commands.circuit);
        let (isolation, isolation_rate) = self.valve_lag.follow(fluid.isolation, isolation);
        let (master, wheel) = (commands.master_bar, fluid.pressure_bar);

        // The driver can always push through the isolation valve; it only holds pressure back.
        let ceiling = (self.pump_max_bar * isolation).at_least(master);
        let line = fluid.line_bar.at_least(master).at_most(ceiling);
        let supply = line - wheel;
        let accumulator =
            self.accumulator_empty_bar + self.accumulator_bar_per_cm3 * fluid.accumulator_cm3;
        let head = (wheel - accumulator).floored(0.0);

        // Flowing back, the check valve acts as an open inlet.
        let (inlet, outlet) = L::split(valves);
        let inlet = inlet.if_below(wheel.constant(FULLY_OPEN), inlet, self.open_inlet);
        let inlet = supply.if_below(wheel.constant(0.0), self.open_inlet, inlet);
        let (inflow, outflow) =
            L::split(L::join(inlet, outlet) * self.orifices.flow_cm3ps(L::join(supply, head)));

        // A turbulent flow evens out pressures in finite time, so none may pass that in a step.
        let tangent = self.caliper.tangent(fluid.caliper_cm3, wheel);
        let (give, surplus) = (self.caliper.seated_cm3_per_bar, tangent.surplus_cm3);
        let from_line = supply * self.line_cm3_per_bar;
        let most_cm3 = from_line.at_least((master - wheel) * give - surplus);
        let least_cm3 = from_line.at_most((ceiling - wheel) * give - surplus);
        let inflow = inflow
            .at_most(most_cm3.floored(0.0) * step.per_s)
            .at_least(least_cm3.capped(0.0) * step.per_s);
        let room = (self.accumulator_cm3 - fluid.accumulator_cm3) * self.room_share;
        let room = room.if_below(self.accumulator_cm3 * LEAST_ROOM, room.constant(0.0), room);
        let outflow = outflow
            .at_most((head * give + surplus).at_most(room) * step.per_s)
            .at_most(fluid.caliper_cm3 * step.per_s + inflow)
            .floored(0.0);

        let filling_cm3ps = inflow - outflow;
        let pressure_rate = ((filling_cm3ps + surplus * step.per_s) * tangent.bar_per_cm3)
            .at_least(wheel * -step.per_s);
        let acting_bar = wheel + pressure_rate * self.pressure_lead_s;
        let (clamp, clamping_bar) = self.pads.rates(step, &fluid.clamp, acting_bar);
        let pumped_cm3ps = pump * self.pump_cm3ps;
        let rates = Fluid {
            valves: valve_rates,
            isolation: isolation_rate,
            line_bar: (pumped_cm3ps - self.circuits.total(inflow)) * (1.0 / LINE_CM3_PER_BAR)
                + (line - fluid.line_bar) * step.per_s,
            accumulator_cm3: (self.circuits.total(outflow) - pumped_cm3ps)
                .at_least(fluid.accumulator_cm3 * -step.per_s),
            caliper_cm3: filling_cm3ps,
            pressure_bar: pressure_rate,
            clamp,
        };
        (rates, clamping_bar)
    }
}
