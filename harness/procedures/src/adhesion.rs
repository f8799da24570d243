//! UN R13-H Annex 6, 5.2 and Appendix 2: the ABS must use three quarters of the measured adhesion.

use brakebench_plant::{GRAVITY_MPS2, Vehicle};
use brakebench_reports::Better::{Higher, Neither};
use brakebench_scenarios::{Adhesion, Grip, Scenario};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::judge::MetricKind;

use crate::braking::charts::Charts;
use crate::braking::friction::{AXLES, AxleStop, Friction};
use crate::braking::{CYCLES, LOCK, LOCK_S, PEDAL_S, braking, cell, pressing, real_car};
use crate::measure::adhesion::{ABS_TIMED_KPH, abs_rate, surface_k, utilisation, weighted_k};
use crate::scope::{R13H, Scope};
use crate::{Bench, Clause, Evaluation, Halt, Method, RunRecord};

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

impl Method for Adhesion {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn scope(&self) -> Scope {
        Scope::new(R13H, &[("utilisation", UTILISATION)])
    }

    fn perform(&self, bench: &mut Bench<'_>, evaluation: &mut Evaluation) -> Result<(), Halt> {
        let (car, surface) = (real_car(&bench.basis), bench.basis.road.surface);
        let friction = Friction::measure(bench, surface)?;
        let mut scenario = bench.arriving(bench.basis.clone(), SPEED_KPH, PEDAL_S)?;
        let ideal_s = SPEED_KPH / 3.6 / (surface_k(&car, friction.k) * GRAVITY_MPS2);
        scenario.duration_s = (PEDAL_S + 1.0 + 3.0 * ideal_s).min(120.0);
        let stops = |bench: &mut Bench<'_>, bar| {
            let run = |number| {
                let mut scenario = pressing(scenario.clone(), bar, PEDAL_S);
                scenario.seed = bench.seed(number);
                (format!("ABS stop {number}"), scenario)
            };
            let runs = (1..=STOPS).map(run).collect();
            bench.run(runs, Ok)
        };
        let mut records = stops(bench, self.full_pedal_bar)?;
        if self.grip == Grip::High && is_too_weak(bench, &records[0])? {
            let cause = "a full pedal does not bring the ABS to cycle on this surface (5.2.5)";
            if bench.basis.deviation.payload_kg >= bench.basis.vehicle.laden_payload_kg {
                return Err(Halt::NotApplicable(cause.into()));
            }
            evaluation.note(format!("The pedal force is doubled, as {cause}."));
            records = stops(bench, (2.0 * self.full_pedal_bar).min(400.0))?;
        }

        for record in &records {
            let outcome = record.simulated.as_ref().map(|run| &run.1);
            let efficiency = outcome.and_then(|outcome| outcome.metric("braking_efficiency"));
            let efficiency = efficiency.ok_or_else(|| "the stop did not end".into());
            evaluation.worst("braking_efficiency", &record.label, efficiency);
        }
        evaluation.note(
            "k is what the car achieves with a constant pedal, air drag included. \
             braking_efficiency sets the same stops against the tyre model's true peak.",
        );
        evaluation.note("Not simulated: pedal force and brake temperature.");
        conclude(self, &car, &friction, records, evaluation)?;
        if self.grip == Grip::Low {
            evaluation.measure("peak_over_locked", Ok(peak_over_locked(&bench.basis)));
            let clause = Clause::cited(LOW_SURFACE);
            evaluation.require("surface-curve", clause, "peak_over_locked", 1.0..=2.0);
        }
        Ok(())
    }

    /// A log whose name holds `front` or `rear` is a stop on that axle alone.
    fn judge(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Halt> {
        let (mut alone, mut with_abs) = ([Vec::new(), Vec::new()], Vec::new());
        for log in logs {
            let name = log.label.to_lowercase();
            match AXLES.map(|axle| name.contains(axle)) {
                [true, true] => return Err(log.halt("its name holds both `front` and `rear`")),
                [false, false] => with_abs.push(log.clone()),
                [_, rear] => alone[usize::from(rear)].push(AxleStop::of(log)?),
            }
        }
        if with_abs.is_empty() || alone.iter().any(Vec::is_empty) {
            let cause = "it takes logs of each axle braked alone, with `front` or `rear` in their \
                         names, and logs of ABS stops";
            return Err(Halt::Unmeasurable(cause.into()));
        }
        if self.grip == Grip::Low {
            let reason = "the logs do not show the surface's friction against slip";
            evaluation.skip("surface-curve", LOW_SURFACE, reason);
        }
        let car = real_car(basis);
        conclude(
            self,
            &car,
            &Friction::of(&car, alone)?,
            with_abs,
            evaluation,
        )
    }
}

/// Whether the brakes did not make the ABS cycle, and lock no wheel without it either. A controller
/// that merely holds the pressure down is no excuse.
fn is_too_weak(bench: &mut Bench<'_>, record: &RunRecord) -> Result<bool, Halt> {
    let stop = braking(record)?;
    let is_cycling = stop
        .releases(stop.end_s)
        .is_ok_and(|releases| releases >= 2);
    let Some(run) = record.simulated.as_ref().filter(|_| !is_cycling) else {
        return Ok(false);
    };
    let without_abs = vec![("stop without ABS".into(), run.0.clone())];
    let rolls = bench.run_with(&OpenLoop, without_abs, |record| {
        Ok(braking(&record)?.longest_lock_s(ABS_TIMED_KPH[1]) == Ok(0.0))
    })?;
    Ok(rolls[0])
}

fn peak_over_locked(scenario: &Scenario) -> f64 {
    let tyre = scenario.steady_tyre(0, &scenario.road.surface.values);
    let load_n = real_car(scenario).static_wheel_load_n()[0];
    let ratio = tyre.peak(load_n).friction * load_n / -tyre.force_n(load_n, -1.0, 0.0)[0];
    // Rounded, so that a curve which peaks at lock gives exactly 1.
    (ratio * 1000.0).round() / 1000.0
}

fn conclude(
    keys: &Adhesion,
    car: &Vehicle,
    friction: &Friction,
    mut records: Vec<RunRecord>,
    evaluation: &mut Evaluation,
) -> Result<(), Halt> {
    let [from_kph, to_kph] = ABS_TIMED_KPH;
    let (mut total_s, mut rows) = (0.0, Vec::new());
    for record in &records {
        let stop = braking(record)?;
        let time_s = (stop.time_s(from_kph, to_kph)).map_err(|cause| record.halt(cause))?;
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
            cell(&lock_s, 3),
            cell(&cycles, 0),
        ]);
        evaluation.worst(LOCK.name, &record.label, lock_s);
        evaluation.worst(CYCLES.name, &record.label, cycles);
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
    let stop = braking(&record)?;
    evaluation.charts(|| {
        let charts = Charts {
            stop: &stop,
            label: &record.label,
        };
        let level = ("0.75 k".into(), 0.75 * k_m * GRAVITY_MPS2);
        let of_stop = [charts.speeds(), charts.deceleration(Some(level))];
        (friction.charts().into_iter())
            .chain(of_stop)
            .chain(charts.pressures())
    });
    Friction::table(evaluation, &[("This road", friction)]);
    let header = [
        "Stop",
        "Speed (km/h)",
        "45 to 15 km/h (s)",
        "z",
        "Lock (s)",
        "Releases",
    ];
    evaluation.table("Stops with the ABS cycling", header, rows);
    evaluation.show(record);
    Ok(())
}
