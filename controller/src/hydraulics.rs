//! The modulator as the controller believes it to be: there is no pressure sensor at the wheels.
//!
//! One flow law serves both ways. It turns a wanted pressure into valve openings, and those
//! openings into the pressure that will result.

use heapless::Deque;

use crate::io::Outputs;
use crate::layout::{each_wheel, wheels_of};
use crate::tuning::Tuning;
use crate::units::{Gain, Pressure, Ratio, TICKS_PER_S, ticks};

const ACCUMULATOR_EMPTY: Pressure = Pressure::lit("1");
const ACCUMULATOR_SPAN: Pressure = Pressure::lit("4");
const PUMP_MAX: Pressure = Pressure::lit("160");
/// An inlet under control never opens fully, which some modulators take as "pass everything".
const METERED_MAX: Ratio = Ratio::lit("0.98");
/// Errors under this, and this share of the pressure, are sensor noise, and not worth a valve's movement.
const DEADBAND: Pressure = Pressure::lit("0.5");
const DEADBAND_SHARE: Ratio = Ratio::lit("0.006");
/// That share grows with an accumulator's back pressure. Chasing a rough road or a ringing wheel
/// would fill it, and leave no room to release a real skid.
const THRIFT: Gain<Ratio, Pressure> = Gain::lit("0.05");
/// The pump runs on after the last release, since the model may have missed some fluid.
const PUMP_OVERRUN_TICKS: i32 = ticks(200);
/// Holds the longest dead time that can be calibrated.
const MAX_IN_TRANSIT: usize = 8;
const TICK_MS: Ratio = Ratio::lit("5");

/// What a wheel's valves are asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Leave the wheel to the driver.
    Driver,
    /// Bring it to this pressure.
    Hold(Pressure),
}

#[derive(Clone, Debug)]
pub struct Hydraulics {
    /// Wheel pressures once every command so far has taken effect.
    pub committed: [Pressure; 4],
    /// Wheel pressures as the brake torques now feel them.
    pub acting: [Pressure; 4],
    /// `committed` of the tick before.
    previous: [Pressure; 4],
    /// `committed` of the ticks whose commands are still on their way.
    in_transit: Deque<[Pressure; 4], MAX_IN_TRANSIT>,
    /// Fluid in each accumulator, as the front caliper pressure it would make.
    stored: [Pressure; 2],
    pump_ticks: i32,
    delay_ticks: usize,
    lag_share: Ratio,
    back_pressure: Gain<Pressure, Pressure>,
    rear_per_front: Ratio,
}

impl Hydraulics {
    pub fn new(tuning: &Tuning) -> Self {
        let delay = tuning.valve_delay_ms() / TICK_MS;
        // What is not a whole tick of dead time joins the lag.
        let lag_ms = tuning.brake_lag_ms() + TICK_MS * Ratio(delay.0.frac());
        Self {
            committed: [Pressure::ZERO; 4],
            acting: [Pressure::ZERO; 4],
            previous: [Pressure::ZERO; 4],
            in_transit: Deque::new(),
            stored: [Pressure::ZERO; 2],
            pump_ticks: 0,
            delay_ticks: delay.0.saturating_to_num(),
            lag_share: (TICK_MS / (lag_ms + TICK_MS / 2)).min(Ratio::ONE),
            back_pressure: Gain::of(ACCUMULATOR_SPAN, tuning.accumulator_capacity_bar()),
            rear_per_front: Ratio::ONE / tuning.caliper_rear_share(),
        }
    }

    /// The pressure that an open outlet leaves in a wheel, at most.
    pub fn residual(&self) -> Pressure {
        ACCUMULATOR_EMPTY + self.back_pressure * self.stored[0].max(self.stored[1])
    }

    /// Whether no brake holds pressure.
    pub fn is_idle(&self) -> bool {
        self.acting
            .iter()
            .all(|&pressure| pressure < ACCUMULATOR_EMPTY * 2)
    }

    /// Chooses this tick's commands and advances the model by them.
    pub fn command(
        &mut self,
        tuning: &Tuning,
        master: Pressure,
        requests: [Request; 4],
        pumped: [bool; 4],
    ) -> Outputs {
        let mut outputs = Outputs::PASSIVE;
        self.previous = self.committed;
        let at_rest =
            |pressures: [Pressure; 4]| pressures.iter().all(|&pressure| pressure < DEADBAND);
        if master < DEADBAND * 2
            && self.pump_ticks == 0
            && requests == [Request::Driver; 4]
            && at_rest(self.committed)
            && at_rest(self.acting)
        {
            // Nothing but the sensor's noise would move.
            return outputs;
        }
        let inlet_flow = tuning.inlet_barps() / TICKS_PER_S;
        let outlet_flow = tuning.outlet_barps() / TICKS_PER_S;
        let pump_flow = tuning.pump_front_barps() / TICKS_PER_S;
        for circuit in 0..2 {
            let wheels = wheels_of(circuit);
            let isolated = pumped[wheels[0]] || pumped[wheels[1]];
            let supply = if isolated {
                PUMP_MAX.max(master)
            } else {
                master
            };
            let sink = ACCUMULATOR_EMPTY + self.back_pressure * self.stored[circuit];
            let room = (tuning.accumulator_capacity_bar() - self.stored[circuit] + pump_flow) / 2;
            let tolerated = DEADBAND_SHARE + THRIFT * (sink - ACCUMULATOR_EMPTY);
            outputs.isolation_shut[circuit] = isolated;
            for (wheel, volume, response) in [
                (wheels[0], Ratio::ONE, Ratio::ONE),
                (wheels[1], tuning.caliper_rear_share(), self.rear_per_front),
            ] {
                // The remainder lets the compiler drop the bounds checks, and with them the panic.
                let wheel = wheel % 4;
                let pressure = &mut self.committed[wheel];
                let target = match requests[wheel] {
                    Request::Hold(target) => target,
                    // Drained, since the pump may have got some fluid past its closing inlet.
                    Request::Driver if isolated && master < ACCUMULATOR_EMPTY => -ACCUMULATOR_EMPTY,
                    Request::Driver if isolated => master,
                    Request::Driver => {
                        let head = master - *pressure;
                        *pressure += if head < DEADBAND {
                            head
                        } else {
                            head.min(inlet_flow * head.root())
                        };
                        continue;
                    }
                };
                let change = target - *pressure;
                let deadband = DEADBAND + *pressure * tolerated;
                outputs.inlet[wheel] = Ratio::ZERO;
                if change > deadband {
                    let (opening, mut rise) = meter(change, supply - *pressure, inlet_flow);
                    if *pressure + rise > master {
                        rise = rise.min(pump_flow * response);
                    }
                    outputs.inlet[wheel] = opening.min(METERED_MAX);
                    *pressure += rise;
                } else if change < -deadband {
                    let (opening, fall) = meter(-change, *pressure - sink, outlet_flow);
                    // A full accumulator takes only what the pump clears, which its two wheels share.
                    let fall = fall.min(room * response);
                    outputs.outlet[wheel] = opening;
                    *pressure -= fall;
                    self.stored[circuit] += fall * volume;
                    self.pump_ticks = PUMP_OVERRUN_TICKS;
                }
                // The check valve lets a wheel follow a released pedal.
                *pressure = (*pressure).min(supply);
            }
            self.stored[circuit] = (self.stored[circuit] - pump_flow)
                .within(Pressure::ZERO, tuning.accumulator_capacity_bar());
        }
        outputs.pump_on = self.pump_ticks > 0 || outputs.isolation_shut != [false; 2];
        if self.stored == [Pressure::ZERO; 2] {
            self.pump_ticks = (self.pump_ticks - 1).max(0);
        }
        self.follow_commands();
        outputs
    }

    /// Advances the model by a tick in which the valves stayed as they were.
    pub fn repeat(&mut self) {
        let before = core::mem::replace(&mut self.previous, self.committed);
        self.committed =
            each_wheel(|wheel| (self.committed[wheel] * 2 - before[wheel]).max(Pressure::ZERO));
        self.follow_commands();
    }

    fn follow_commands(&mut self) {
        let full = self.in_transit.push_back(self.committed).is_err();
        if self.in_transit.len() <= self.delay_ticks && !full {
            return;
        }
        let arrived = self.in_transit.pop_front().unwrap_or(self.committed);
        self.acting = each_wheel(|wheel| {
            self.acting[wheel] + (arrived[wheel] - self.acting[wheel]) * self.lag_share
        });
    }
}

/// The opening that moves the pressure by `wanted` in one tick, and how far it really moves.
#[inline]
fn meter(wanted: Pressure, head: Pressure, flow: Pressure) -> (Ratio, Pressure) {
    let full = flow * head.root();
    if wanted < full {
        (wanted / full, wanted.min(head))
    } else {
        (Ratio::ONE, full.min(head).max(Pressure::ZERO))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MASTER: Pressure = Pressure::lit("100");

    fn run(model: &mut Hydraulics, request: Request, pumped: bool, count: i32) -> Outputs {
        let master = if pumped { Pressure::ZERO } else { MASTER };
        let requests = [request, Request::Driver, Request::Driver, Request::Driver];
        let mut step = || {
            model.command(
                &Tuning::DEFAULT,
                master,
                requests,
                [pumped, false, false, false],
            )
        };
        (0..count).fold(Outputs::PASSIVE, |_, _| step())
    }

    fn bar(model: &Hydraulics) -> f64 {
        model.committed[0].0.to_num()
    }

    #[test]
    fn an_open_inlet_follows_the_orifice_law() {
        let mut model = Hydraulics::new(&Tuning::DEFAULT);
        assert_eq!(
            run(&mut model, Request::Driver, false, ticks(100)),
            Outputs::PASSIVE
        );
        // The root of the difference falls by half the flow constant each second.
        let root = 10.0 - 40.0 * 0.1;
        assert!((bar(&model) - (100.0 - root * root)).abs() < 1.0);
    }

    #[test]
    fn a_request_is_met_and_then_the_valves_rest() {
        let mut model = Hydraulics::new(&Tuning::DEFAULT);
        run(&mut model, Request::Driver, false, ticks(500));
        let request = Request::Hold(Pressure::lit("40"));
        let outputs = run(&mut model, request, false, ticks(200));
        assert!((bar(&model) - 40.0).abs() < 0.11, "{}", bar(&model));
        assert_eq!(
            (outputs.inlet[0], outputs.outlet[0]),
            (Ratio::ZERO, Ratio::ZERO)
        );
        assert!(outputs.pump_on);
    }

    #[test]
    fn a_filling_accumulator_is_kept_for_large_releases() {
        let mut model = Hydraulics::new(&Tuning::DEFAULT);
        run(&mut model, Request::Driver, false, ticks(500));
        let opens = |model: &Hydraulics, share| {
            let request = Request::Hold(model.committed[0] * Ratio::lit(share));
            run(&mut model.clone(), request, false, 1).outlet[0] > Ratio::ZERO
        };
        assert!(opens(&model, "0.97") && !opens(&model, "0.995"));
        model.stored[0] = Tuning::DEFAULT.accumulator_capacity_bar() / 2;
        assert!(opens(&model, "0.8") && !opens(&model, "0.97"));
    }

    #[test]
    fn the_pump_feeds_one_wheel_of_one_circuit() {
        let mut model = Hydraulics::new(&Tuning::DEFAULT);
        let outputs = run(&mut model, Request::Hold(MASTER), true, ticks(100));
        // 8 cm³/s into 0.025 cm³/bar.
        assert!((bar(&model) - 32.0).abs() < 0.1);
        assert_eq!(outputs.isolation_shut, [true, false]);
        assert_eq!(outputs.inlet[1..], [Ratio::ONE, Ratio::ONE, Ratio::ZERO]);
    }
}
