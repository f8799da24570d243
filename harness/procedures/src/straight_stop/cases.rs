//! The states of the car in which a stop is made: sound, or with each failure in turn.

use brakebench_plant::{CircuitSplit, WHEELS};
use brakebench_scenarios::{Fault, FaultKind, IgnitionOff, Scenario};

use super::failed_part::SILENT_WHEELS;
use super::rules::{FailedPart, StopRules};
use crate::shared::car::{in_top_gear, permanent_fault};
use crate::shared::stop::PEDAL_S;
use crate::shared::{Abort, ProvingGround};

/// Every limit asks for more than this, so a stop that takes longer has failed anyway.
const LEAST_DECELERATION_MPS2: f64 = 1.5;
/// With a fault, the controller has this long before the stop to find it.
const FAULTY_PEDAL_S: f64 = 3.0;

/// One state of the car that the test covers.
pub struct TestCase {
    /// What the names of its runs begin with.
    pub prefix: String,
    pub scenario: Scenario,
    pub pedal_s: f64,
    /// The share of the front and of the rear brakes that works.
    pub sound_share: [f64; 2],
}

pub fn cases(
    ground: &mut ProvingGround<'_>,
    rules: &StopRules,
    speed_kph: f64,
) -> Result<Vec<TestCase>, Abort> {
    let mut sound = ground.basis.clone();
    if rules.in_gear {
        sound = in_top_gear(sound);
    }
    let pedal_s = match rules.failure {
        FailedPart::Abs => FAULTY_PEDAL_S,
        _ => PEDAL_S,
    };
    // Both regulations let the driver steer.
    sound.driver.correct_steering = true;
    sound.duration_s = pedal_s + 1.0 + speed_kph / 3.6 / LEAST_DECELERATION_MPS2;
    let sound = ground.coasting_to(sound, speed_kph, pedal_s)?;
    let case = |prefix: &str, sound_share, change: &dyn Fn(&mut Scenario)| {
        let mut scenario = sound.clone();
        change(&mut scenario);
        TestCase {
            prefix: prefix.into(),
            scenario,
            pedal_s,
            sound_share,
        }
    };
    let broken = |prefix: &str, sound_share, kind, target: &str| {
        case(prefix, sound_share, &|scenario| {
            scenario.fault.push(permanent_fault(kind, target))
        })
    };
    Ok(match rules.failure {
        FailedPart::None => vec![case("", [1.0; 2], &|_| {})],
        FailedPart::Abs => {
            let silent = SILENT_WHEELS.map(|wheel| {
                let (prefix, target) = (
                    format!("sensor {wheel} off, "),
                    format!("wheel_speed_{wheel}"),
                );
                broken(&prefix, [1.0; 2], FaultKind::Dropout, &target)
            });
            let unpowered = case("no power, ", [1.0; 2], &|scenario| {
                scenario.driver.ignition_off_s = IgnitionOff(vec![[0.0, 3600.0]]);
            });
            silent.into_iter().chain([unpowered]).collect()
        }
        FailedPart::Circuit => {
            let circuits = match sound.actuator.circuit_split {
                CircuitSplit::Diagonal => [
                    ("no fl and rr, ", [0.5; 2], "circuit_fl_rr"),
                    ("no fr and rl, ", [0.5; 2], "circuit_fr_rl"),
                ],
                CircuitSplit::FrontRear => [
                    ("no front brakes, ", [0.0, 1.0], "circuit_front"),
                    ("no rear brakes, ", [1.0, 0.0], "circuit_rear"),
                ],
            };
            let circuit_of_wheel = sound.actuator.circuit_split.circuit_of_wheel();
            let of_circuit = |(circuit, (prefix, sound_share, target))| match sound.is_hydraulic() {
                true => broken(prefix, sound_share, FaultKind::FailedCircuit, target),
                // Electromechanical calipers have two supplies in place of the circuits.
                false => case(prefix, sound_share, &|scenario| {
                    let wheels = WHEELS
                        .into_iter()
                        .zip(circuit_of_wheel)
                        .filter(|&(_, own)| own == circuit);
                    scenario.fault.extend(wheels.map(|(wheel, _)| Fault {
                        name: format!("procedure-{wheel}"),
                        ..permanent_fault(FaultKind::DeadCaliper, &format!("caliper_{wheel}"))
                    }));
                }),
            };
            circuits.into_iter().enumerate().map(of_circuit).collect()
        }
    })
}
