//! FMVSS 126 S5.3.3 and S7.10: a drive with a fault, another after a restart, and one after the repair.

use brakebench_reports::Better::Lower;
use brakebench_scenarios::{FaultKind, Malfunction};
use brakebench_sim::judge::MetricKind;

use super::FMVSS_126_UNTESTED;
use crate::shared::car::permanent_fault;
use crate::shared::ignition_cycle::{
    FALSE_ALARM, IgnitionCycle, OFF_S, WATCHED_S, ignition_cycles_run,
};
use crate::shared::lamp::Lamp;
use crate::shared::{
    Abort, Clause, Coverage, Evaluation, ProvingGround, RunRecord, TestProcedure, result_cell,
};

/// Ours: after a restart, the lamp has this long to come on.
const RESTART_S: f64 = 1.0;
/// Ours: the car then stands for longer than any check of the lamp itself, which would hide that
/// the fault was forgotten.
const IDLING_S: f64 = 30.0;
const CONTINUOUS: &str = "FMVSS 126 S5.3.3";

#[rustfmt::skip]
static METRICS: [MetricKind; 5] = [
    MetricKind::declared("lamp_on_after_s", Lower, [0.5, 0.0], [5.0, 0.0]),
    MetricKind::declared("dark_with_fault_s", Lower, [0.0, 0.0], [0.0, 0.0]),
    MetricKind::declared("dark_after_restart_s", Lower, [0.0, 0.0], [0.0, 0.0]),
    MetricKind::declared("lamp_off_after_s", Lower, [0.5, 0.0], [5.0, 0.0]),
    FALSE_ALARM,
];

/// The name, clause and limit of the check on each of the first four metrics.
const CHECKS: [(&str, &str, f64); 4] = [
    ("lamp-on", "FMVSS 126 S7.10.2", WATCHED_S),
    ("lamp-stays-on", CONTINUOUS, 0.0),
    ("lamp-after-restart", "FMVSS 126 S7.10.3", 0.0),
    ("lamp-off", "FMVSS 126 S7.10.4", WATCHED_S),
];

#[rustfmt::skip]
const FAULTS: [(&str, FaultKind, &str); 3] = [
    ("Wheel sensor fl disconnected", FaultKind::Dropout, "wheel_speed_fl"),
    ("Inertial sensor disconnected", FaultKind::LostMessages, "inertial"),
    ("Steering sensor disconnected", FaultKind::LostMessages, "steering_wheel"),
];

/// The values of the first four metrics.
fn figures(
    record: &RunRecord,
    lamp: &Lamp,
    [first, restarted, repaired]: [IgnitionCycle; 3],
) -> Result<[Result<f64, String>; 4], Abort> {
    let after_s = |drive: IgnitionCycle, lit, otherwise: &str| {
        let (reached_s, since_s) = (drive.reached_s(record)?, lamp.since_s(lit, drive.last_s()));
        let after_s = since_s.map(|since_s| (since_s - reached_s).max(0.0));
        Ok(after_s.ok_or_else(|| otherwise.to_owned()))
    };
    restarted.reached_s(record)?;
    let warnings_s = lamp.stretches_s(true, [first.at_speed_s(), first.last_s()]);
    let dark_s = (warnings_s.first())
        .map(|&[lit_s, _]| lamp.duration_s(false, [lit_s, first.last_s()]))
        .ok_or_else(|| "the lamp was never lit during the drive".into());
    Ok([
        after_s(first, true, "the lamp did not come on and stay on")?,
        dark_s,
        Ok(lamp.duration_s(false, [restarted.on_s + RESTART_S, restarted.last_s()])),
        after_s(repaired, false, "the lamp did not go out")?,
    ])
}

impl TestProcedure for Malfunction {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn coverage(&self) -> Coverage {
        Coverage::new(
            FMVSS_126_UNTESTED,
            &CHECKS.map(|(name, clause, _)| (name, clause)),
        )
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let (first, restarted) = (IgnitionCycle::FIRST, IgnitionCycle::FIRST.next(IDLING_S));
        let drives = [first, restarted, restarted.next(first.standing_s)];
        let runs = FAULTS.map(|(label, kind, target)| {
            let (mut scenario, mut fault) = (
                ignition_cycles_run(&ground.basis, &drives),
                permanent_fault(kind, target),
            );
            fault.duration_s = Some(restarted.off_s() + OFF_S / 2.0);
            scenario.fault.push(fault);
            (label.to_owned(), scenario)
        });
        let mut is_first = true;
        let rows = ground.run(runs.into(), |record| {
            let lamp = Lamp::of(&record)?;
            let figures = figures(&record, &lamp, drives)?;
            let [on, dark, forgotten, off] =
                figures.each_ref().map(|figure| result_cell(figure, 2));
            let row = [record.label.clone(), on, dark, forgotten, off];
            let mut is_shown = std::mem::take(&mut is_first);
            for ((kind, (.., most_s)), figure) in METRICS.iter().zip(CHECKS).zip(figures) {
                is_shown |= !figure.as_ref().is_ok_and(|&time_s| time_s <= most_s);
                evaluation.measure_worst(kind.name, &record.label, figure);
            }
            let chart = lamp.chart(&record, drives.len())?;
            evaluation.charts(|| [chart]);
            if is_shown {
                evaluation.keep_trace_of(record);
            }
            Ok(row)
        })?;
        for (kind, (name, clause, most_s)) in METRICS.iter().zip(CHECKS) {
            evaluation.require(name, Clause::cited(clause), kind.name, ..=most_s);
        }
        first.require_dark_at_speed(ground, evaluation, Clause::cited(CONTINUOUS))?;
        let header = [
            "Fault",
            "On after (s)",
            "Dark again (s)",
            "Dark after the restart (s)",
            "Off after (s)",
        ];
        evaluation.table("The lamp, timed from reaching 40 km/h", header, rows);
        evaluation.note(format!(
            "Each run is three drives of over two minutes: with the fault, after a restart, and \
             after the repair. Ours: after the restart the lamp has {RESTART_S} s to come on, and \
             the car stands for {IDLING_S} s. The five minutes without power are not waited for."
        ));
        evaluation.skip(
            "other-faults",
            "FMVSS 126 S7.10.1",
            "three sensors are disconnected, but not the valves, the pump or the controller's power",
        );
        Ok(())
    }
}
