//! What the stops with a failed ABS or circuit must show beside their distance.

use brakebench_scenarios::FaultKind;

use super::rules::{FailedPart, StopRules};
use crate::shared::car::permanent_fault;
use crate::shared::ignition_cycle::{IgnitionCycle, ignition_cycles_run};
use crate::shared::stop::stop_in;
use crate::shared::{Abort, Clause, Evaluation, ProvingGround, RunRecord};

/// The wheels whose sensors are disconnected in turn.
pub const SILENT_WHEELS: [&str; 2] = ["fl", "rr"];
/// Ours: a wheel whose pressure rises by this much is braked.
const BRAKED_BAR: f64 = 10.0;

/// A stop is over sooner than some checks of the lamp at power-on, so the lamp is also watched in
/// whole drives: with each fault, and with none.
pub fn watch_lamp(
    ground: &mut ProvingGround<'_>,
    rules: &StopRules,
    evaluation: &mut Evaluation,
) -> Result<(), Abort> {
    let Some(clause) = rules.lamp else {
        return Ok(());
    };
    let runs = SILENT_WHEELS.map(|wheel| {
        let mut scenario = ignition_cycles_run(&ground.basis, &[IgnitionCycle::FIRST]);
        (scenario.fault).push(permanent_fault(
            FaultKind::Dropout,
            &format!("wheel_speed_{wheel}"),
        ));
        (format!("sensor {wheel} off, a drive of 2 min"), scenario)
    });
    ground.run(runs.into(), |record| {
        let is_warned = IgnitionCycle::FIRST.is_warned(&record, rules.lamp_may_flash)?;
        evaluation.measure_worst("lamp_lit", &record.label, Ok(u8::from(is_warned).into()));
        Ok(())
    })?;
    evaluation.note(
        "Ours: the lamp must be lit throughout each stop and each drive of 2 min with a sensor \
         off, and out in a drive without a fault.",
    );
    IgnitionCycle::FIRST.require_dark_at_speed(ground, evaluation, Clause::ours(clause.requirement))
}

/// Lists what is left out of the test of a failure, in simulation or on `logs`.
pub fn list_untested(rules: &StopRules, on_logs: bool, evaluation: &mut Evaluation) {
    if let Some(lamp) = rules.lamp {
        let reason = match on_logs {
            true => {
                "the logs of stops do not show that the lamp stays lit, nor that it is out without the fault"
            }
            false => {
                "a controller without power cannot light its lamp here, and valves and pump do not fail"
            }
        };
        evaluation.skip("lamp-of-every-fault", lamp.requirement, reason);
    }
    if let Some(clause) = rules.circuit_warning {
        let reason = "the warning of a failed circuit is not judged";
        evaluation.skip("circuit-warning", clause, reason);
    }
    if on_logs && rules.failure != FailedPart::None {
        let reason =
            "the logs are taken to be of one failure of this kind; judge each other one by itself";
        evaluation.skip("every-failure", rules.clause, reason);
    }
}

/// Refuses a log that shows all four brakes working where a circuit must have failed.
pub fn check_circuit(rules: &StopRules, log: &RunRecord) -> Result<(), Abort> {
    let stop = stop_in(log)?;
    let is_braked = |wheel| {
        let rise = stop.change(&format!("pressure_{wheel}_bar"));
        rise.is_ok_and(|rise| rise.extent(stop.onset_s, stop.end_s)[1] > BRAKED_BAR)
    };
    match rules.failure == FailedPart::Circuit
        && brakebench_plant::WHEELS.into_iter().all(is_braked)
    {
        true => Err(log.abort("all four brakes get pressure, so no circuit has failed")),
        false => Ok(()),
    }
}
