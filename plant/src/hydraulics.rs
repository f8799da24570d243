//! The brake modulator: valves, calipers, accumulators and pumps.
//!
//! What belongs to a circuit is held at both of its wheels, which lie on a diagonal.

use crate::Car;
use crate::lanes::{Lanes, Real, lane_state, per_lane};
use crate::step::{Lag, Step};

/// Give of the pipe between pump and inlets, which fixes its pressure when isolated.
const LINE_CM3_PER_BAR: f64 = 0.001;
/// From this opening an ideal inlet passes pressure at once.
const FULLY_OPEN: f64 = 0.9999;
/// So fast that the limit of one step's pressure difference always decides.
const INSTANT_BARPS: f64 = 1e9;

lane_state! {
    pub struct Fluid<L: Lanes> {
        /// Inlet and outlet opening.
        pub valves: L::Pair,
        /// How far the isolation valve is shut, and the pump's share of full flow.
        pub circuit: L::Pair,
        pub line_bar: L::Wheel,
        pub accumulator_cm3: L::Wheel,
        pub pressure_bar: L::Wheel,
        /// The pressure that the pads have turned into torque so far.
        pub clamping_bar: L::Wheel,
    }
}

impl<L: Lanes> Fluid<L> {
    pub fn released(lanes: L) -> Self {
        let zero = lanes.all(0.0);
        Self {
            valves: lanes.pair(1.0, 0.0),
            circuit: L::twice(zero),
            line_bar: zero,
            accumulator_cm3: zero,
            pressure_bar: zero,
            clamping_bar: zero,
        }
    }
}

/// What acts on the modulator, laid out as in [`Fluid`].
pub struct Commands<L: Lanes> {
    pub master_bar: L::Wheel,
    pub valves: L::Pair,
    pub circuit: L::Pair,
}

per_lane! {
    pub struct Modulator<L: Lanes> {
        valve_lag: Lag<L>,
        torque_lag: Lag<L>,
        /// Inlet and outlet.
        orifice_barps: L::Pair,
        open_inlet_barps: L::Wheel,
        caliper_cm3_per_bar: L::Wheel,
        /// The share of a pressure difference that an isolated line can close without overshoot.
        line_share: L::Wheel,
        /// Caliper pressure that half of a volume stands for, since two wheels share the accumulator.
        shared_bar_per_cm3: L::Wheel,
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
        let (actuator, step) = (&car.actuator, Step::of(car));
        let (mut front, mut rear) = (
            actuator.caliper_front_cm3_per_bar,
            actuator.caliper_rear_cm3_per_bar,
        );
        if !car.model.has_yaw() {
            // All wheels must act alike, and still fill the accumulator as a front and a rear do.
            front = front.midpoint(rear);
            rear = front;
        }
        let by_caliper = |of: fn(f64) -> f64| lanes.axles(of(front), of(rear));
        let spring_bar = actuator.accumulator_full_bar - actuator.accumulator_empty_bar;
        Self {
            valve_lag: Lag::new(lanes, step, actuator.valve_lag_ms / 1e3),
            torque_lag: Lag::new(lanes, step, actuator.torque_lag_ms / 1e3),
            orifice_barps: lanes.pair(actuator.inlet_barps, actuator.outlet_barps),
            open_inlet_barps: lanes.all(if actuator.instant_inlet {
                INSTANT_BARPS
            } else {
                actuator.inlet_barps
            }),
            caliper_cm3_per_bar: lanes.axles(front, rear),
            line_share: by_caliper(|caliper| LINE_CM3_PER_BAR / (LINE_CM3_PER_BAR + 2.0 * caliper)),
            shared_bar_per_cm3: by_caliper(|caliper| 0.5 / caliper),
            accumulator_cm3: lanes.all(actuator.accumulator_cm3),
            accumulator_empty_bar: lanes.all(actuator.accumulator_empty_bar),
            accumulator_bar_per_cm3: lanes.all(spring_bar / actuator.accumulator_cm3),
            pump_cm3ps: lanes.all(actuator.pump_cm3ps),
            pump_max_bar: lanes.all(actuator.pump_max_bar),
            pressure_lead_s: lanes
                .all(step.lead_s * if actuator.instant_inlet { 1.0 } else { 0.5 }),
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
        let (circuit, circuit_rates) = self.valve_lag.follow_pair(fluid.circuit, commands.circuit);
        let (isolation, pump) = L::split(circuit);
        let (master, wheel) = (commands.master_bar, fluid.pressure_bar);

        // The driver can always push through the isolation valve; it only holds pressure back.
        let ceiling = (self.pump_max_bar * isolation).at_least(master);
        let line = fluid.line_bar.at_least(master).at_most(ceiling);
        let supply = line - wheel;
        let accumulator =
            self.accumulator_empty_bar + self.accumulator_bar_per_cm3 * fluid.accumulator_cm3;
        let head = (wheel - accumulator).floored(0.0);

        // Flowing back, the check valve acts as an open inlet.
        let (inlet_barps, outlet_barps) = L::split(valves * self.orifice_barps);
        let inlet_barps = L::split(valves).0.if_below(
            wheel.constant(FULLY_OPEN),
            inlet_barps,
            self.open_inlet_barps,
        );
        let inlet_barps = supply.if_below(wheel.constant(0.0), -self.open_inlet_barps, inlet_barps);
        let (inflow, outflow) =
            L::split(L::join(inlet_barps, outlet_barps) * L::join(supply.abs(), head).sqrt());

        // A square root reaches zero in finite time, so no flow may pass equal pressure in a step.
        let from_line = supply * self.line_share;
        let inflow = inflow
            .at_most(from_line.at_least(master - wheel).floored(0.0) * step.per_s)
            .at_least(from_line.at_most(ceiling - wheel).capped(0.0) * step.per_s);
        let room =
            (self.accumulator_cm3 - fluid.accumulator_cm3).floored(0.0) * self.shared_bar_per_cm3;
        let outflow = outflow.at_most(head.at_most(room) * step.per_s);
        let pressure_rate = (inflow - outflow).at_least(wheel * -step.per_s);

        let (drawn_cm3ps, dumped_cm3ps) = (
            inflow * self.caliper_cm3_per_bar,
            outflow * self.caliper_cm3_per_bar,
        );
        let pumped_cm3ps = pump * self.pump_cm3ps;
        let (clamping_bar, clamping_rate) = self.torque_lag.follow(
            fluid.clamping_bar,
            wheel + pressure_rate * self.pressure_lead_s,
        );
        let rates = Fluid {
            valves: valve_rates,
            circuit: circuit_rates,
            line_bar: (pumped_cm3ps - (drawn_cm3ps + L::diagonal(drawn_cm3ps)))
                * (1.0 / LINE_CM3_PER_BAR)
                + (line - fluid.line_bar) * step.per_s,
            accumulator_cm3: (dumped_cm3ps + L::diagonal(dumped_cm3ps) - pumped_cm3ps)
                .at_least(fluid.accumulator_cm3 * -step.per_s),
            pressure_bar: pressure_rate,
            clamping_bar: clamping_rate,
        };
        (rates, clamping_bar.floored(0.0))
    }
}
