//! The runs of a calibration on other machines. What travels is JSON, and names no file.

use brakebench_reports::Verdict;
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::Run;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Goal, Trial};
use crate::commands::CommandError;

/// Other machines that have the controller.
pub trait Cluster: Sync {
    /// An answer to each of the `runs`, in order. The machines share them out in any way, and give
    /// their parts to [`run_trials`](crate::commands::run_trials) with the `goal`.
    fn trials(&self, goal: &str, runs: Vec<String>) -> Result<Vec<String>, CommandError>;
}

fn written(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}

fn read<T: DeserializeOwned>(text: &str) -> Result<T, CommandError> {
    let damaged =
        |cause| CommandError::Incomplete(format!("a message of the cluster is damaged: {cause}"));
    serde_json::from_str(text).map_err(damaged)
}

/// Has the `cluster` make the `runs`, and repeats one of them with the `software` here.
pub(super) fn order(
    cluster: &dyn Cluster,
    goal: &Goal,
    software: &dyn Ecu,
    runs: &[Run],
) -> Result<Vec<Trial>, CommandError> {
    let answers = cluster.trials(&written(goal), runs.iter().map(written).collect())?;
    let trials: Vec<Trial> = answers
        .iter()
        .map(|own| read(own))
        .collect::<Result<_, _>>()?;
    let control = trials
        .iter()
        .position(|own| own.verdict != Verdict::Error)
        .unwrap_or(0);
    match trials.len() == runs.len() && goal.trials(software, &runs[control..=control]) == trials[control..=control] {
        true => Ok(trials),
        false => Err(CommandError::Incomplete(
            "a run comes out differently on the cluster than here, so the calibration has stopped; \
             give every worker the same bench, and the same files that the controller loads"
                .into(),
        )),
    }
}

/// What a machine of the cluster answers.
pub fn answer_order(
    software: &dyn Ecu,
    goal: &str,
    runs: &[String],
) -> Result<Vec<String>, CommandError> {
    let runs: Vec<Run> = runs.iter().map(|own| read(own)).collect::<Result<_, _>>()?;
    Ok(read::<Goal>(goal)?
        .trials(software, &runs)
        .iter()
        .map(written)
        .collect())
}
