//! `judge`: a scenario's procedure or checks, applied to measured logs.

use std::path::PathBuf;

use brakebench_analysis::{Judged, check_wheels, judge_logs};
use brakebench_logs::Log;
use brakebench_procedures::{RunRecord, check_metric_names};
use brakebench_reports::Summary;
use brakebench_scenarios::{LogMap, load_one};
use brakebench_sim::judge::braking::pedal_remark;
use brakebench_text::Error;
use clap::Args;
use rayon::prelude::*;

use super::options::{DEFAULT_OUT, MeasuredCar, TraceOption, invocation, refuse_repeats};
use super::{CommandError, Exit, suites, terminal};

#[derive(Args)]
pub struct JudgeArguments {
    /// A file or a built-in name: the procedure or checks, and the car
    target: String,
    /// Logs in CSV, MDF4 or VBO. A procedure takes them as its runs; plain checks judge each alone
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// Which column is which signal [default: columns have the names of traces]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Where to write the results
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    #[command(flatten)]
    trace: TraceOption,
    #[command(flatten)]
    car: MeasuredCar,
}

pub fn judge(arguments: &JudgeArguments) -> Result<Exit, CommandError> {
    let map = arguments.map.as_deref().map(LogMap::read).transpose()?;
    let loaded = arguments.car.load(map.as_ref(), |overrides| {
        load_one(&arguments.target, overrides)
    })?;
    check_metric_names(&loaded)?;
    loaded.check_settings_act_on_logs()?;
    refuse_repeats(&arguments.logs)?;

    let read = |path: &PathBuf| -> Result<_, Error> {
        let mut read = Log::read(path, map.as_ref().map(|map| &map.columns))?;
        read.hold_to_physics()?;
        let log = brakebench_analysis::record_of(&read)?;
        check_wheels(&loaded.scenario, &log).map_err(|cause| Error::in_file(path, cause))?;
        if let Some(remark) = pedal_remark(&log.trace) {
            read.warn(remark);
        }
        Ok((log, Vec::from_iter(read.warnings())))
    };
    let read: Vec<_> = arguments.logs.par_iter().map(read).collect();
    let (mut logs, warnings): (Vec<_>, Vec<_>) = read.into_iter().collect::<Result<_, _>>()?;
    label_apart(&mut logs);

    let mut judged = judge_logs(&loaded, logs, &invocation());
    // Each log has a result of its own, or all share one.
    let last = judged.len() - 1;
    for (index, warnings) in warnings.into_iter().enumerate() {
        judged[index.min(last)].result.warnings.extend(warnings);
    }
    let ids = judged.iter().map(|each| &each.result.id);
    let folder = arguments.trace.open(&arguments.out, ids)?;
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
            trace.as_ref(),
            Some(&loaded.scenario.to_toml()),
        )?;
        results.push(result);
    }
    let summary = Summary::new(invocation(), results);
    folder.finish(&summary)?;
    terminal::results(&summary.scenarios, &arguments.out, false);
    Ok(suites::exit(&summary))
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
