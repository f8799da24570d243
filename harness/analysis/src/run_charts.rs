//! Gathers what the charts of a run show beside its trace: limits, patches and friction curves.

use brakebench_interface::units::unit_of;
use brakebench_logs::Trace;
use brakebench_reports::{
    Chart, ChartInputs, CheckResult, CheckStatus, FrictionCurve, RoadPatch, ShownRun, Subject,
    beside_procedure, procedure_charts, standard_charts,
};
use brakebench_scenarios::{Check, PatchSpec, Scenario, SurfaceSpec};
use brakebench_sim::driver_task::{driver_task, scene};
use brakebench_sim::run::Outcome;

use crate::run_result::{surface_name, surfaces};

fn patches(scenario: &Scenario) -> Vec<RoadPatch> {
    let patch = |patch: &PatchSpec| RoadPatch {
        surface: surface_name(&patch.surface),
        x_m: patch.x_m,
        y_m: patch.y_m,
    };
    scenario.road.patch.iter().map(patch).collect()
}

/// The true signals whose sensors the scenario's faults spoil.
fn faulty_sensors(scenario: &Scenario) -> Vec<String> {
    let signals = scenario
        .fault
        .iter()
        .flat_map(|fault| fault.target.sensed_signals());
    signals.map(String::from).collect()
}

/// The `trace` of `scenario` for the viewer.
pub fn shown_run<'a>(
    scenario: &Scenario,
    trace: &'a Trace,
    other: Option<(&'a str, &'a Trace)>,
) -> ShownRun<'a> {
    ShownRun {
        trace,
        other,
        scene: scene(scenario, patches(scenario)),
    }
}

/// The same for a measured log, of whose road nothing is known.
pub fn shown_log<'a>(scenario: &Scenario, trace: &'a Trace) -> ShownRun<'a> {
    ShownRun {
        trace,
        other: None,
        scene: scene(scenario, Vec::new()),
    }
}

/// The charts of a procedure with those of `other` laid over them, and those of the run that it shows.
pub fn procedure_charts(outcome: &Outcome, other: Option<(&str, &[Chart])>) -> Vec<Chart> {
    let Some(details) = &outcome.details else {
        return Vec::new();
    };
    let faulty_sensors = details
        .shown
        .as_ref()
        .map(faulty_sensors)
        .unwrap_or_default();
    let of_run = outcome.trace.iter().flat_map(|trace| {
        let inputs = ChartInputs {
            faulty_sensors: &faulty_sensors,
            ..ChartInputs::new(trace, &details.shown_failures)
        };
        beside_procedure(standard_charts(&inputs))
    });
    of_run
        .chain(procedure_charts::overlay(&details.charts, other))
        .collect()
}

/// The charts of a run, with `other` overlaid.
pub fn run_charts(
    scenario: &Scenario,
    trace: &Trace,
    checks: &[CheckResult],
    other: Option<(&str, &Trace)>,
) -> Vec<Chart> {
    let tyre = scenario.tyre.build(&scenario.vehicle);
    let curves = surfaces(scenario)
        .into_iter()
        .filter(|_| tyre.has_friction_limit())
        .map(|surface| friction_curve(scenario, surface));
    driver_task(scenario, trace).charts(&ChartInputs {
        trace,
        other,
        checks: &drawn_checks(scenario, checks),
        faulty_sensors: &faulty_sensors(scenario),
        patches: &patches(scenario),
        friction_curves: &curves.collect::<Vec<_>>(),
    })
}

/// What the charts are to show of the checks' `results`. A signal that is drawn for another reason
/// stands as a check with no limits: each derived one, and those of a formula that did not hold.
pub fn drawn_checks(scenario: &Scenario, results: &[CheckResult]) -> Vec<CheckResult> {
    let bare = |signal: String, status, first_violation_s| CheckResult {
        subject: Some(Subject::Signal(signal)),
        status,
        first_violation_s,
        ..CheckResult::default()
    };
    let mut drawn = Vec::new();
    for (result, check) in results.iter().zip(&scenario.check) {
        drawn.push(with_signal_limits(result, check));
        if ![CheckStatus::Pass, CheckStatus::NotJudged].contains(&result.status) {
            let signals = result.signals.iter().filter(|name| *name != "time_s");
            drawn.extend(
                signals.map(|name| bare(name.clone(), result.status, result.first_violation_s)),
            );
        }
    }
    // A comparison's check follows the scenario's own.
    drawn.extend_from_slice(results.get(scenario.check.len()..).unwrap_or_default());
    let scope = scenario.scope();
    for signal in scope.signals {
        let is_constant = signal.expression.mentions(scope).is_empty();
        let names = scope.expand(&signal.name).filter(|_| !is_constant);
        drawn.extend(names.map(|(name, _)| bare(name, CheckStatus::Pass, None)));
    }
    drawn
}

/// A response check reports a time, but its chart shows the signal's limits until each deadline.
fn with_signal_limits(result: &CheckResult, check: &Check) -> CheckResult {
    let (Some(within_s), Some(Subject::Signal(signal))) = (check.within_s, &result.subject) else {
        return result.clone();
    };
    CheckResult {
        min: check.min,
        max: check.max,
        unit: unit_of(signal).into(),
        spans_s: result
            .spans_s
            .iter()
            .map(|&[onset_s, _]| [onset_s, onset_s + within_s])
            .collect(),
        ..result.clone()
    }
}

fn friction_curve(scenario: &Scenario, surface: &SurfaceSpec) -> FrictionCurve {
    let tyre = scenario.steady_tyre(0, &surface.values);
    let load_n = scenario.true_vehicle().static_wheel_load_n()[0];
    // Squaring crowds the points where the curve bends.
    let slips = (0..=80).map(|point| f64::from(point * point) / 6400.0);
    FrictionCurve {
        label: surface_name(surface),
        points: slips
            .map(|slip| [slip, -tyre.force_n(load_n, -slip, 0.0)[0] / load_n])
            .collect(),
    }
}
