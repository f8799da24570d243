//! `judge`: a scenario's procedure or checks, applied to measured logs.

use std::path::PathBuf;

use brakebench_procedures::{RunRecord, check_metric_names};
use brakebench_reports::TracePolicy;
use brakebench_scenarios::load_one;
use serde::{Deserialize, Serialize};

use super::options::{read_map, refuse_repeats, require};
use super::{CarOptions, CommandError, Context, Report};
use crate::measured::{Judged, judge_logs, read_log};
use crate::parallel;
use crate::run_charts::shown_log;

/// Applies a scenario's procedure or checks to measured logs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JudgeRequest {
    /// A scenario file or built-in name: the procedure or checks, and the car.
    pub target: String,
    /// The logs. A procedure takes them as its runs, and plain checks judge each alone.
    pub logs: Vec<PathBuf>,
    /// The column map, if the columns do not have the names of a trace.
    pub map: Option<PathBuf>,
    /// The DBC files of CAN frames, each as `FILE` or `BUS=FILE`.
    pub dbc: Vec<PathBuf>,
    /// The results folder.
    pub out: Option<PathBuf>,
    /// Which traces to write.
    pub trace: TracePolicy,
    /// The car that was measured.
    #[serde(flatten)]
    pub car: CarOptions,
}

/// Does `judge`.
pub fn judge(request: &JudgeRequest, context: &Context) -> Result<Report, CommandError> {
    require(!request.logs.is_empty(), "`judge` needs at least one log")?;
    context.note_inputs(&request.logs);
    let (map, columns) = read_map(request.map.as_deref(), &request.dbc, context)?;
    let loaded = request.car.load(context, map.as_ref(), |overrides| {
        load_one(&request.target, overrides)
    })?;
    check_metric_names(&loaded)?;
    loaded.check_settings_act_on_logs()?;
    refuse_repeats(&request.logs)?;

    let read = |path: &PathBuf| read_log(&loaded, path, Some(&columns));
    let read = parallel::map(&request.logs, read);
    let (mut logs, warnings): (Vec<_>, Vec<_>) = read.into_iter().collect::<Result<_, _>>()?;
    label_apart(&mut logs);

    let command = request.command(context);
    let mut judged = judge_logs(&loaded, logs, &command);
    // Each log has a result of its own, or all share one.
    let last = judged.len() - 1;
    for (index, warnings) in warnings.into_iter().enumerate() {
        judged[index.min(last)].result.warnings.extend(warnings);
    }
    let ids = judged.iter().map(|each| &each.result.id);
    let out = context.out(request.out.as_deref());
    let folder = context.destination(&out, request.trace, None).open(ids)?;
    let mut results = Vec::new();
    for Judged {
        result,
        charts,
        trace,
    } in judged
    {
        folder.write_scenario(
            &result,
            &charts,
            trace
                .as_ref()
                .map(|trace| shown_log(&loaded.scenario, trace)),
            Some(&loaded.scenario.to_toml()),
        )?;
        results.push(result);
    }
    Ok(Report::write(folder, command, results, false, None)?)
}

/// Numbers logs whose names are alike.
fn label_apart(logs: &mut [RunRecord]) {
    let labels = Vec::from_iter(logs.iter().map(|log| log.label.to_lowercase()));
    for (index, log) in logs.iter_mut().enumerate() {
        let alike = labels.iter().filter(|&label| *label == labels[index]);
        if alike.count() > 1 {
            log.label += &format!("-{}", index + 1);
        }
    }
}
