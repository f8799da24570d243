//! Applies a scenario's procedure or checks to measured logs.

mod without_pedal;

use std::path::Path;

use brakebench_interface::units::unit_of;
use brakebench_logs::{ColumnMap, DeadSignal, Log, MappedSignal, Trace, dead_signals};
use brakebench_plant::Start;
use brakebench_procedures as procedure;
use brakebench_procedures::RunRecord;
use brakebench_reports::{Chart, ChartInputs, ScenarioResult, standard_charts};
use brakebench_scenarios::{Check, Loaded, Scenario};
use brakebench_sim::columns::Layout;
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::judge::braking::{pedal_onset_s, pedal_remark};
use brakebench_sim::judge::{
    Criteria, SlowDown, TracedExpressions, judge_trace_against, with_derived_signals,
};
use brakebench_sim::run::Outcome;
use brakebench_text::{Error, quantity};
use xxhash_rust::xxh3::Xxh3Default;

use crate::log_conditions::{self, LoggedTest, PEDAL};
use crate::run_charts::{drawn_checks, procedure_charts};
use crate::run_result::run_result;

/// Nothing that is judged needs finer rows, and a faster log would take much memory.
const SHORTEST_PERIOD_US: i64 = 250;
const EFFICIENCY: &str = "braking_efficiency";
/// Beyond this the log is of a better road than the scenario's, and would pass for that alone.
/// UN R13-H allows its own ratio as much (Annex 6, Appendix 2, 1.3).
const MOST_EFFICIENCY: f64 = 1.1;

/// What a scenario makes of logs: one for a procedure, else one for each log.
pub struct Judged {
    /// As reported.
    pub result: ScenarioResult,
    /// Its charts.
    pub charts: Vec<Chart>,
    /// The log, or a procedure's representative one, as it was judged.
    pub trace: Option<Trace>,
}

/// Reads a log that `loaded` is to judge, with a warning for all that was assumed or bridged.
pub fn read_log(
    loaded: &Loaded,
    path: &Path,
    map: Option<&ColumnMap>,
) -> Result<(RunRecord, Vec<String>), Error> {
    let mut log = Log::read(path, map)?;
    log.hold_to_physics()?;
    let mut record = record_of(&log)?;
    // A replay needs a pedal, so a map gives one that was not recorded as a constant.
    let is_constant = |signal: &MappedSignal| signal.name == PEDAL && signal.column.is_none();
    if map.is_some_and(|map| map.signals.iter().any(is_constant)) {
        let mut without = record.trace.clone();
        without.retain_columns(|name| name != PEDAL);
        if pedal_onset_s(&without).is_ok() {
            record.trace = without;
        }
    }
    check_wheels(&loaded.scenario, &record).map_err(|cause| Error::in_file(path, cause))?;
    // A scenario that stages a stop chooses it, and the result then says which it was.
    let is_chosen_later = loaded.scenario.procedure.is_none()
        && log_conditions::is_found_by_pedal(&loaded.scenario, &record.trace);
    if let Some(remark) = pedal_remark(&record.trace).filter(|_| !is_chosen_later) {
        log.warn(remark);
    }
    Ok((record, log.warnings().collect()))
}

/// `log` with evenly spaced rows, and the signals that follow from those it has.
fn record_of(log: &Log) -> Result<RunRecord, Error> {
    let period_us = log.period_us().max(SHORTEST_PERIOD_US);
    log.check_trace_size(period_us)?;
    let stem = log.path().file_stem().unwrap_or_default();
    Ok(RunRecord {
        label: stem.display().to_string(),
        trace: with_derived_signals(&log.trace(period_us)),
        simulated: None,
    })
}

fn hash(logs: &[RunRecord]) -> u64 {
    let mut hash = Xxh3Default::new();
    for row in logs.iter().flat_map(|log| log.trace.rows()) {
        hash.update(bytemuck::cast_slice(&row));
    }
    hash.digest()
}

/// Refuses a log that holds only some of the car's wheels, if locks are checked: one would go unseen.
fn check_wheels(scenario: &Scenario, log: &RunRecord) -> Result<(), String> {
    let is_lock = |check: &Check| check.metric.as_deref() == Some("longest_lock_s");
    let columns = Layout::of_model(scenario.model).names(&[]);
    let (logged, lacking): (Vec<_>, Vec<_>) = (columns.iter())
        .filter_map(|name| name.strip_prefix("slip_"))
        .partition(|wheel| log.trace.column_index(&format!("slip_{wheel}")).is_some());
    match lacking.first() {
        Some(wheel) if !logged.is_empty() && scenario.check.iter().any(is_lock) => Err(format!(
            "has no `wheel_speed_{wheel}_mps`, so a lock of that wheel would go unseen"
        )),
        _ => Ok(()),
    }
}

/// The shortest distance for a `part` of the stop in `log`, by the scenario's car, tyre and road.
fn shortest_m(scenario: &Scenario, log: &Trace, part: SlowDown) -> Result<f64, String> {
    let mut start = Start::from(part);
    if scenario.road.patch.is_empty() {
        // Only slope and wind depend on the course, and a log's heading may have any origin.
        start.is_reversing = scenario.driver.speed_kph < 0.0;
        let backwards_deg = if start.is_reversing { 180.0 } else { 0.0 };
        start.course_rad = (scenario.driver.heading_deg + backwards_deg).to_radians();
    } else if ["x_m", "y_m"]
        .iter()
        .any(|name| log.column_index(name).is_none())
    {
        return Err("the road has patches, so the log needs `x_m` and `y_m` on that road".into());
    }
    let mut car = scenario.car(scenario.step_ms / 1e3);
    // A seed cannot tell where a real road's friction lay above its mean.
    let patches = car.road.patches.iter_mut().map(|patch| &mut patch.surface);
    for surface in patches.chain([&mut car.road.surface]) {
        surface.mu_variation_percent = 0.0;
    }
    (car.shortest_stop_m(start, part.to_mps))
        .ok_or_else(|| "the tyres have no friction limit that stops the car".into())
}

/// Removes the signals of dead sensors, so that no check believes them, and gives a warning for each.
fn remove_dead_signals(label: &str, log: &mut Trace) -> Vec<String> {
    let dead = dead_signals(log);
    let is_dead = |name: &str| dead.iter().any(|signal| signal.name == name);
    // Slips follow from these, and the others alone would leave a lock unseen.
    let spoils_slips = |name: &str| {
        name == "vx_mps" || name.starts_with("wheel_speed_") || name.starts_with("slip_")
    };
    let has_slips = !dead.iter().any(|signal| spoils_slips(&signal.name));
    log.retain_columns(|name| !is_dead(name) && (has_slips || !name.starts_with("slip_")));
    let warning = |DeadSignal {
                       name,
                       value,
                       although,
                   }: &DeadSignal| {
        let value = quantity(*value, unit_of(name));
        format!(
            "{label}: `{name}` stays at exactly {value} although {although}, so it counts as missing."
        )
    };
    dead.iter().map(warning).collect()
}

fn plain_outcome(scenario: &Scenario, test: LoggedTest, trace_hash: u64) -> Outcome {
    let trace = &test.trace;
    let judge = |shortest_m: &dyn Fn(SlowDown) -> Result<f64, String>| {
        judge_trace_against(
            trace,
            Criteria::of(scenario),
            test.brake_start_s,
            shortest_m,
        )
    };
    let mut outcome = Outcome {
        skipped_checks: log_conditions::unconfirmed(scenario, trace),
        trace_hash,
        ..Outcome::default()
    };
    (outcome.metrics, outcome.checks) = judge(&|part| shortest_m(scenario, trace, part));
    if let Some(efficiency) = outcome
        .metric(EFFICIENCY)
        .filter(|&share| share > MOST_EFFICIENCY)
    {
        let cause = format!(
            "the car slowed {efficiency:.2} times as hard as the scenario's road allows; set \
             `road.mu` to the measured friction"
        );
        (outcome.metrics, outcome.checks) = judge(&|_| Err(cause.clone()));
    }
    Outcome {
        unmet: test.unmet,
        trace: Some(TracedExpressions::extend_trace(scenario, test.trace)),
        ..outcome
    }
}

/// Judges `logs` by `loaded`, which gives the car's data and the limits. No run is simulated.
pub fn judge_logs(loaded: &Loaded, mut logs: Vec<RunRecord>, command: &str) -> Vec<Judged> {
    if loaded.scenario.procedure.is_none() {
        return Vec::from_iter(
            logs.into_iter()
                .map(|log| judge_alone(loaded, &log, command)),
        );
    }
    let (trace_hash, mut warnings) = (hash(&logs), Vec::new());
    for log in &mut logs {
        warnings.extend(remove_dead_signals(&log.label, &mut log.trace));
        warnings.extend(without_pedal::warning(&log.label, &log.trace));
        log_conditions::align_heading(&mut log.trace, &loaded.scenario);
    }
    let mut outcome =
        procedure::judge(&loaded.scenario, &logs).expect("the scenario has a procedure");
    without_pedal::allow_for_delay(&mut outcome, &logs);
    let mut judged = reported(
        loaded,
        Outcome {
            trace_hash,
            ..outcome
        },
        command,
    );
    judged.result.warnings = warnings;
    vec![judged]
}

fn judge_alone(loaded: &Loaded, log: &RunRecord, command: &str) -> Judged {
    let mut loaded = loaded.clone();
    loaded.id.clone_from(&log.label);
    let mut test = log_conditions::find_test(&loaded, &log.trace);
    let mut warnings = remove_dead_signals(&log.label, &mut test.trace);
    warnings.extend(without_pedal::warning(&log.label, &log.trace));
    let note = test.span_s.map(|[from_s, to_s]| {
        format!(
            "The test is the part of the log from {from_s:.2} s to {to_s:.2} s. All other times are on the \
             scenario's clock."
        )
    });
    let outcome = plain_outcome(&loaded.scenario, test, hash(std::slice::from_ref(log)));
    let mut judged = reported(&loaded, outcome, command);
    judged.result.warnings = warnings;
    judged.result.notes.extend(note);
    judged
}

fn reported(loaded: &Loaded, outcome: Outcome, command: &str) -> Judged {
    let mut result = run_result(loaded, &OpenLoop, &outcome, command.into());
    if outcome.failure.is_none() && outcome.unmet.len() > 1 {
        let causes = outcome.unmet.iter().map(|unmet| unmet.cause.as_str());
        result.cause = Some(Vec::from_iter(causes).join("\n"));
    }
    let assumed = std::mem::take(&mut result.provenance);
    (result.provenance.controller, result.provenance.vehicle) =
        ("as measured".into(), assumed.vehicle);
    result.notes = (outcome.details.as_ref()).map_or(Vec::new(), |own| own.notes.clone());
    result
        .notes
        .push("Judged from measured logs; no run was simulated.".into());
    result.warnings.clear();
    let mut used = vec![
        "procedure.",
        "vehicle.",
        "deviation.payload",
        "deviation.vehicle.",
        "deviation.factor.vehicle.",
    ];
    if outcome.metric(EFFICIENCY).is_some() {
        (result.provenance.tyre, result.provenance.road) = (assumed.tyre, assumed.road);
        used.extend(["tyre.", "road."]);
        result.notes.push(format!(
            "`{EFFICIENCY}` takes the scenario's car, tyre and road for those of the log. If the \
             track's friction was measured, set `road.mu` to it."
        ));
    }
    (result.settings).retain(|setting| used.iter().any(|table| setting.key.starts_with(table)));
    let charts = match (&outcome.details, &outcome.trace) {
        (None, Some(trace)) => standard_charts(&ChartInputs::new(
            trace,
            &drawn_checks(&loaded.scenario, &outcome.checks),
        )),
        _ => procedure_charts(&outcome, None),
    };
    Judged {
        result,
        charts,
        trace: outcome.trace,
    }
}
