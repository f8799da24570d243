//! UN R13-H Annex 6, 5.2 and Appendix 2: the ABS must use three quarters of the measured adhesion.

use brakebench_plant::{GRAVITY_MPS2, Vehicle};
use brakebench_reports::Better::{Higher, Neither};
use brakebench_reports::procedure_charts::StopCurves;
use brakebench_scenarios::{Adhesion, Grip, Scenario};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::judge::MetricKind;

use super::axle_adhesion::{AXLES, AxleAdhesion, AxleStop};
use super::formulas::{ABS_TIMED_KPH, abs_rate, surface_k, utilisation, weighted_k};
use super::{R13H_UNTESTED, doubled_pedal_bar, is_laden};
use crate::shared::car::with_pedal;
use crate::shared::stop::curves::stop_curves;
use crate::shared::stop::{CYCLES, LOCK, LOCK_S, PEDAL_S, stop_in};
use crate::shared::{
    Abort, Clause, Coverage, Evaluation, NO_FORCE_OR_WARMING, ProvingGround, RunRecord,
    TestProcedure, result_cell,
};

const SPEED_KPH: f64 = 55.0;
const STOPS: usize = 3;
const UTILISATION: &str = "UN R13-H Annex 6, 5.2.1";
const LOW_SURFACE: &str = "UN R13-H Annex 6, Appendix 4";

#[rustfmt::skip]
static METRICS: [MetricKind; 10] = [
    MetricKind::declared("adhesion_utilisation", Higher, [0.011, 0.0], [0.04, 0.0]),
    MetricKind::declared("z_al", Higher, [0.0, 0.5], [0.0, 4.0]),
    MetricKind::declared("k_weighted", Neither, [0.005, 0.0], [0.02, 0.0]),
    MetricKind::standard("braking_efficiency"),
    MetricKind::declared("k_front", Neither, [0.005, 0.0], [0.02, 0.0]),
    MetricKind::declared("k_rear", Neither, [0.005, 0.0], [0.02, 0.0]),
    LOCK,
    CYCLES,
    MetricKind::declared("peak_over_locked", Neither, [0.01, 0.0], [0.05, 0.0]),
    MetricKind::declared("timed_stops", Neither, [0.0, 0.0], [0.0, 0.0]),
];

impl TestProcedure for Adhesion {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn coverage(&self) -> Coverage {
        Coverage::new(R13H_UNTESTED, &[("utilisation", UTILISATION)])
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let (car, surface) = (ground.basis.loaded_vehicle(), ground.basis.road.surface);
        let friction = AxleAdhesion::measure(ground, surface)?;
        let mut scenario = ground.coasting_to(ground.basis.clone(), SPEED_KPH, PEDAL_S)?;
        let ideal_s = SPEED_KPH / 3.6 / (surface_k(&car, friction.k) * GRAVITY_MPS2);
        scenario.duration_s = (PEDAL_S + 1.0 + 3.0 * ideal_s).min(120.0);
        let stops = |ground: &mut ProvingGround<'_>, bar| {
            let run = |number| {
                let mut scenario = with_pedal(scenario.clone(), bar, PEDAL_S);
                scenario.seed = ground.seed(number);
                (format!("ABS stop {number}"), scenario)
            };
            let runs = (1..=STOPS).map(run).collect();
            ground.run(runs, Ok)
        };
        let mut records = stops(ground, self.full_pedal_bar)?;
        if self.grip == Grip::High && is_too_weak(ground, &records[0])? {
            let cause = "a full pedal does not bring the ABS to cycle on this surface (5.2.5)";
            if is_laden(&ground.basis) {
                return Err(Abort::NotApplicable(cause.into()));
            }
            evaluation.note(format!("The pedal force is doubled, as {cause}."));
            records = stops(ground, doubled_pedal_bar(self.full_pedal_bar))?;
        }

        for record in &records {
            let outcome = record.simulated.as_ref().map(|run| &run.1);
            let efficiency = outcome.and_then(|outcome| outcome.metric("braking_efficiency"));
            let efficiency = efficiency.ok_or_else(|| "the stop did not end".into());
            evaluation.measure_worst("braking_efficiency", &record.label, efficiency);
        }
        evaluation.note(
            "k is what the car achieves with a constant pedal, air drag included. \
             braking_efficiency sets the same stops against the tyre model's true peak.",
        );
        evaluation.note(NO_FORCE_OR_WARMING);
        conclude(self, &car, &friction, records, evaluation)?;
        if self.grip == Grip::Low {
            evaluation.measure("peak_over_locked", Ok(peak_over_locked(&ground.basis)));
            let clause = Clause::cited(LOW_SURFACE);
            evaluation.require("surface-curve", clause, "peak_over_locked", 1.0..=2.0);
        }
        Ok(())
    }

    /// A log whose name holds `front` or `rear` is a stop on that axle alone.
    fn evaluate(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let (mut alone, mut with_abs) = ([Vec::new(), Vec::new()], Vec::new());
        for log in logs {
            let name = log.label.to_lowercase();
            match AXLES.map(|axle| name.contains(axle)) {
                [true, true] => {
                    return Err(log.abort(
                        "the name contains both `front` and `rear`, so the braked axle is unknown",
                    ));
                }
                [false, false] => with_abs.push(log.clone()),
                [_, rear] => alone[usize::from(rear)].push(AxleStop::of(log)?),
            }
        }
        if with_abs.is_empty() || alone.iter().any(Vec::is_empty) {
            let cause = "this test needs logs of each axle braked alone, with `front` or `rear` in \
                         their names, and logs of ABS stops";
            return Err(Abort::InvalidTest(cause.into()));
        }
        if self.grip == Grip::Low {
            let reason = "the logs do not show the surface's friction against slip";
            evaluation.skip("surface-curve", LOW_SURFACE, reason);
        }
        let car = basis.loaded_vehicle();
        conclude(
            self,
            &car,
            &AxleAdhesion::of(&car, alone)?,
            with_abs,
            evaluation,
        )
    }
}

/// Whether the brakes did not make the ABS cycle, and lock no wheel without it either. A controller
/// that merely holds the pressure down is no excuse.
fn is_too_weak(ground: &mut ProvingGround<'_>, record: &RunRecord) -> Result<bool, Abort> {
    let stop = stop_in(record)?;
    let is_cycling = stop
        .releases(stop.end_s)
        .is_ok_and(|releases| releases >= 2);
    let Some(run) = record.simulated.as_ref().filter(|_| !is_cycling) else {
        return Ok(false);
    };
    let without_abs = vec![("stop without ABS".into(), run.0.clone())];
    let rolls = ground.run_with(&OpenLoop, without_abs, |record| {
        Ok(stop_in(&record)?.longest_lock_s(ABS_TIMED_KPH[1]) == Ok(0.0))
    })?;
    Ok(rolls[0])
}

fn peak_over_locked(scenario: &Scenario) -> f64 {
    let tyre = scenario.steady_tyre(0, &scenario.road.surface.values);
    let load_n = scenario.loaded_vehicle().static_wheel_load_n()[0];
    let ratio = tyre.peak(load_n).friction * load_n / -tyre.force_n(load_n, -1.0, 0.0)[0];
    // Rounded, so that a curve which peaks at lock gives exactly 1.
    (ratio * 1000.0).round() / 1000.0
}

fn conclude(
    keys: &Adhesion,
    car: &Vehicle,
    friction: &AxleAdhesion,
    mut records: Vec<RunRecord>,
    evaluation: &mut Evaluation,
) -> Result<(), Abort> {
    let [from_kph, to_kph] = ABS_TIMED_KPH;
    let (mut total_s, mut rows) = (0.0, Vec::new());
    for record in &records {
        let stop = stop_in(record)?;
        let time_s = (stop.time_s(from_kph, to_kph)).map_err(|cause| record.abort(cause))?;
        let (lock_s, cycles) = (
            stop.longest_lock_s(to_kph),
            stop.releases(stop.end_s).map(f64::from),
        );
        total_s += time_s;
        rows.push([
            record.label.clone(),
            format!("{:.1}", stop.initial_kph()),
            format!("{time_s:.3}"),
            format!("{:.3}", abs_rate(time_s)),
            result_cell(&lock_s, 3),
            result_cell(&cycles, 0),
        ]);
        evaluation.measure_worst(LOCK.name, &record.label, lock_s);
        evaluation.measure_worst(CYCLES.name, &record.label, cycles);
    }
    let z_al = abs_rate(total_s / records.len() as f64);
    let k_m = weighted_k(car, friction.k, z_al);
    for (name, value) in [
        ("adhesion_utilisation", utilisation(z_al, k_m)),
        ("z_al", z_al),
        ("k_weighted", k_m),
        ("k_front", friction.k[0]),
        ("k_rear", friction.k[1]),
        ("timed_stops", records.len() as f64),
    ] {
        evaluation.measure(name, Ok(value));
    }

    let cited = Clause::cited;
    evaluation.require(
        "utilisation",
        cited(UTILISATION),
        "adhesion_utilisation",
        0.75..,
    );
    let clause = cited("UN R13-H Annex 6, Appendix 2, 1.3");
    evaluation.require("k-is-plausible", clause, "adhesion_utilisation", ..=1.1);
    let rolling = Clause::ours("UN R13-H Annex 6, 5.3.1");
    evaluation.require("lock", rolling, LOCK.name, ..=LOCK_S);
    let method = "UN R13-H Annex 6, Appendix 2, 1.2.2";
    evaluation.require("fully-cycling", Clause::ours(method), CYCLES.name, 2.0..);
    evaluation.require("three-stops", cited(method), "timed_stops", STOPS as f64..);
    let surfaces = "UN R13-H Annex 6, 5.2.2";
    match keys.grip {
        Grip::High => {
            evaluation.require("surface", Clause::ours(surfaces), "k_weighted", 0.6..=1.0)
        }
        // 0.3, and up to 0.4 by the footnote.
        Grip::Low => evaluation.require("surface", cited(surfaces), "k_weighted", ..=0.4),
    }

    let record = records.swap_remove(0);
    let stop = stop_in(&record)?;
    evaluation.charts(|| {
        let curves = StopCurves {
            required_mps2: Some(("0.75 k".into(), 0.75 * k_m * GRAVITY_MPS2)),
            offset_m: None,
            ..stop_curves(&stop, &record.label)
        };
        friction.charts().into_iter().chain(curves.charts())
    });
    AxleAdhesion::table(evaluation, &[("This road", friction)]);
    let header = [
        "Stop",
        "Speed (km/h)",
        "45 to 15 km/h (s)",
        "z",
        "Lock (s)",
        "Releases",
    ];
    evaluation.table("Stops with the ABS cycling", header, rows);
    evaluation.keep_trace_of(record);
    Ok(())
}
