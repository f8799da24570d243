//! Faults of valves, pump, circuits, calipers, pads and wheels.

use brakebench_plant::Input;
use brakebench_scenarios::{FaultKind, Part};

use super::{Injected, WHEELS};

impl Injected {
    /// Changes what acts on the car during one step.
    pub(super) fn impair(&mut self, input: &mut Input) {
        let target = self.spec.target;
        for member in (0..WHEELS).filter(|&member| target.has(member)) {
            let valves = &mut input.valves;
            match target.part {
                Part::Inlet => valves.inlet[member] = self.opening(valves.inlet[member]),
                Part::Outlet => {
                    // A damaged seat is a steady opening, which must not pass through the driver.
                    let (command, leak) =
                        (&mut valves.outlet[member], &mut input.outlet_leak[member]);
                    if self.spec.kind == FaultKind::LeakingValve {
                        *leak = self.opening(*leak);
                    } else {
                        *leak = self.opening(command.max(*leak));
                        *command = 0.0;
                    }
                }
                Part::Isolation => {
                    valves.isolation[member] = 1.0 - self.opening(1.0 - valves.isolation[member]);
                }
                Part::Pump => valves.pump[member] *= self.grown_from(1.0) as f32,
                Part::Circuit => {
                    // The fluid is gone: there is nothing to press, to pump or to shut in.
                    input.master_bar[member] = 0.0;
                    (valves.pump[member], valves.isolation[member]) = (0.0, 0.0);
                }
                Part::Brake => input.pad_factor[member] *= self.grown_from(1.0) as f32,
                Part::Wheel => {
                    // The same torque on a shorter lever.
                    let leverage = (1.0 / self.size()) as f32;
                    input.pad_factor[member] *= leverage;
                    input.direct_brake_nm[member] *= leverage;
                    input.drive_nm[member] *= leverage;
                }
                Part::Caliper => match self.spec.kind {
                    FaultKind::DeadCaliper => input.wire.clamp_n[member] = 0.0,
                    FaultKind::StuckCaliper => input.wire.spindle_factor[member] = 0.0,
                    _ => input.wire.spindle_factor[member] *= self.grown_from(1.0) as f32,
                },
                Part::Sensor | Part::Controller => {}
            }
        }
    }

    fn opening(&mut self, commanded: f32) -> f32 {
        if self.spec.kind == FaultKind::LeakingValve {
            return commanded.max(self.grown_from(0.0) as f32);
        }
        let given = self.spec.size.map(|opening| opening as f32);
        *self.stuck_opening.get_or_insert(given.unwrap_or(commanded))
    }
}
