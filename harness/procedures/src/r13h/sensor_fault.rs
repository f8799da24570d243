//! UN R13-H Annex 6, 4.1.1: the speed by which a wheel sensor's fault is found.

use brakebench_plant::WHEELS;
use brakebench_reports::Better::Lower;
use brakebench_scenarios::{FaultKind, SensorFault};
use brakebench_sim::judge::MetricKind;

use super::R13H_UNTESTED;
use crate::shared::car::permanent_fault;
use crate::shared::ignition_cycle::{FALSE_ALARM, IgnitionCycle, TOWN_KPH, ignition_cycles_run};
use crate::shared::lamp::Lamp;
use crate::shared::{
    Abort, Clause, Coverage, Evaluation, ProvingGround, TestProcedure, result_cell,
};

const CLAUSE: &str = "UN R13-H Annex 6, 4.1.1";
/// Ours: the car pulls away at 1 m/s².
const DRIVE: IgnitionCycle = IgnitionCycle {
    pulling_away_s: TOWN_KPH / 3.6,
    ..IgnitionCycle::FIRST
};
/// Ours: the anomaly is a sensor that reads this share of its wheel's speed.
const ANOMALY: f64 = 0.5;

#[rustfmt::skip]
static METRICS: [MetricKind; 3] = [
    MetricKind::declared("silence_found_at_kph", Lower, [0.3, 0.0], [2.0, 0.0]),
    MetricKind::declared("anomaly_found_at_kph", Lower, [0.3, 0.0], [2.0, 0.0]),
    FALSE_ALARM,
];

impl TestProcedure for SensorFault {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn coverage(&self) -> Coverage {
        Coverage::new(R13H_UNTESTED, &[("sensor-faults", CLAUSE)])
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let [silence, anomaly] = [METRICS[0].name, METRICS[1].name];
        let (sound, mut rows) = (ignition_cycles_run(&ground.basis, &[DRIVE]), Vec::new());
        for (metric, what, kind, size) in [
            (silence, "gives no signal", FaultKind::Dropout, None),
            (anomaly, "reads half", FaultKind::Gain, Some(ANOMALY)),
        ] {
            let runs = WHEELS.map(|wheel| {
                let (mut scenario, mut fault) = (
                    sound.clone(),
                    permanent_fault(kind, &format!("wheel_speed_{wheel}")),
                );
                fault.size = size;
                scenario.fault.push(fault);
                (format!("Sensor {wheel} {what}"), scenario)
            });
            ground.run(runs.into(), |record| {
                DRIVE.reached_s(&record)?;
                let (lamp, speed_mps) = (Lamp::of(&record)?, record.signal("speed_mps")?);
                let chart = lamp.chart(&record, 1)?;
                evaluation.charts(|| [chart]);
                let found_kph = (lamp.since_s(true, DRIVE.last_s()))
                    .map(|lit_s| speed_mps.peak(0.0, lit_s) * 3.6)
                    .ok_or_else(|| "the lamp did not come on and stay on".to_owned());
                rows.push([record.label.clone(), result_cell(&found_kph, 1)]);
                evaluation.measure_worst(metric, &record.label, found_kph);
                if rows.len() == 1 {
                    evaluation.keep_trace_of(record);
                }
                Ok(())
            })?;
        }
        evaluation.require("silent-sensor", Clause::cited(CLAUSE), silence, ..=15.0);
        evaluation.require("sensor-anomaly", Clause::cited(CLAUSE), anomaly, ..=10.0);
        DRIVE.require_dark(ground, evaluation, DRIVE.standing_s, Clause::ours(CLAUSE))?;
        evaluation.table("Faults", ["Run", "Lamp on for good at (km/h)"], rows);
        evaluation.note(format!(
            "Ours: the car stands for {} s, pulls away at 1 m/s², drives for two minutes and \
             stops, and the anomaly is a sensor that reads half its wheel's speed.",
            DRIVE.standing_s
        ));
        evaluation.skip(
            "electrical-faults",
            "UN R13-H Annex 6, 4.1",
            "electrical faults that show at rest, and those of valves and pump, are not staged",
        );
        Ok(())
    }
}
