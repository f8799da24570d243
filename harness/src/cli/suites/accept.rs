//! `accept`: a suite's results become entries of a baseline.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brakebench_analysis::baseline::{Baseline, BaselineFile, DEFAULT_SEEDS, Entry};
use brakebench_analysis::{Aim, Suite};
use brakebench_text::counted;
use clap::Args;

use super::{cases, exit, report, seeds_from, untested_targets};
use crate::cli::options::{Common, option, quoted};
use crate::cli::{CommandError, Exit, controllers, terminal};

#[derive(Args)]
pub struct AcceptArguments {
    /// Files, folders, or built-in names and groups [default: the standard suite]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// The file to write or update
    #[arg(long, value_name = "FILE")]
    baseline: PathBuf,
    /// Remove the file's entries for scenarios that are not among the targets
    #[arg(long)]
    prune: bool,
    /// Also record scenarios that fail; `run` then fails only if they get worse
    #[arg(long)]
    known_failures: bool,
    /// Seeds per scenario; a noisy one takes more [default: as many as the file has, or 16]
    #[arg(long, value_name = "N", value_parser = seeds_from(2))]
    seeds: Option<usize>,
    #[command(flatten)]
    common: Common,
}

pub fn accept(arguments: &AcceptArguments) -> Result<Exit, CommandError> {
    let AcceptArguments {
        targets,
        common,
        baseline: path,
        ..
    } = arguments;
    let software = controllers::load(common.controller.as_deref())?;
    let file = BaselineFile::read_or_new(path)?;
    let seeds = arguments
        .seeds
        .or(file.baseline.seeds())
        .unwrap_or(DEFAULT_SEEDS);
    let cases = cases(targets, common, software.as_ref(), |loaded| {
        let mut more = option("seeds", Some(seeds));
        let is_unchecked = loaded.scenario.check.is_empty() && loaded.scenario.procedure.is_none();
        more.extend(is_unchecked.then(|| "--allow-unchecked".into()));
        Ok((common.repeating("run", &loaded.target, &more), None))
    })?;
    let suite = Suite {
        software: software.as_ref(),
        seeds,
        aim: Aim::Accept {
            baseline: &file.baseline,
            known_failures: arguments.known_failures,
        },
    };
    let (summary, case_result) = report(&suite, &cases, common, Vec::new(), false)?;
    terminal::results(&summary.scenarios, &common.out, false);
    let exit = exit(&summary).max(untested_targets(targets, &cases, &summary));
    if exit != Exit::Passed {
        let rule = match exit {
            Exit::Failed if !arguments.known_failures => {
                "only passing runs are accepted without `--known-failures`"
            }
            Exit::Failed => "every target must be tested",
            _ => "an error is never accepted",
        };
        terminal::error(&format!("{rule}, so {} was not written", path.display()));
        return Ok(exit);
    }

    let (mut accepted, mut others) = (0, 0);
    let mut written = file.baseline.clone();
    let change = |entries: &mut BTreeMap<String, Entry>| {
        entries.retain(|id, _| cases.iter().all(|case| case.loaded.id != *id));
        others = entries.len();
        entries.retain(|_, _| !arguments.prune);
        for (case, case_result) in cases.iter().zip(case_result) {
            if let Some(entry) = case_result.entry {
                entries.insert(case.loaded.id.clone(), entry);
                accepted += 1;
            }
        }
        written.entries.clone_from(entries);
    };
    BaselineFile::update(path, change).map_err(|cause| {
        CommandError::Incomplete(format!("cannot write {}: {cause}", path.display()))
    })?;
    tell_noise(&written, cases.iter().map(|case| &case.loaded.id));
    let known = match summary
        .scenarios
        .iter()
        .filter(|result| result.known_failure)
        .count()
    {
        0 => String::new(),
        count => format!(", {count} of them as known failures"),
    };
    let rest = match (others, arguments.prune) {
        (0, _) => String::new(),
        (_, true) => format!("; {others} removed"),
        (_, false) => format!("; {others} more kept as before"),
    };
    terminal::line(&format!(
        "Baseline: {} ({accepted} accepted with {seeds} seeds each{known}{rest})",
        path.display()
    ));
    Ok(Exit::Passed)
}

/// Says which of the scenarios `ids` took more seeds, and which metrics even those left too noisy.
fn tell_noise<'a>(baseline: &Baseline, ids: impl Iterator<Item = &'a String>) {
    let entries = Vec::from_iter(ids.filter_map(|id| Some((id, baseline.entries.get(id)?))));
    let extended = entries
        .iter()
        .filter(|(_, entry)| entry.samples.seeds.len() > entry.first_seeds);
    let seeds = Vec::from_iter(extended.map(|(_, entry)| entry.samples.seeds.len()));
    if let Some(most) = seeds.iter().max() {
        terminal::line(&format!(
            "{} took up to {most} seeds, because a cap or a limit lay inside the noise.",
            counted(seeds.len(), "scenario")
        ));
    }
    terminal::too_noisy(
        entries
            .iter()
            .map(|(id, entry)| (id.as_str(), baseline.too_noisy(entry))),
    );
}

/// The command that accepts `targets` again, as they were accepted in `baseline`.
pub fn command(targets: &[String], common: &Common, path: &Path, baseline: &Baseline) -> String {
    let mut words = vec![controllers::program(), "accept".into()];
    words.extend(option("baseline", Some(path.display())));
    words.extend(
        baseline
            .has_known_failures()
            .then(|| "--known-failures".into()),
    );
    words.extend(option("controller", common.controller.as_ref()));
    words.extend(common.scenario.words());
    words.extend(
        targets
            .iter()
            .any(|target| target.starts_with('-'))
            .then(|| "--".into()),
    );
    words.extend_from_slice(targets);
    quoted(words.into_iter())
}
