//! `fit`.

use std::path::PathBuf;

use brakebench_fit::{
    Choices, Earlier, FIGURES_FILE, Fit, ForceTable, HoldOut, Manoeuvre, Recording, Start,
    TYRE_FILE, VEHICLE_FILE,
};
use brakebench_logs::Log;
use brakebench_reports::{Destination, Work};
use brakebench_scenarios::{Loaded, LogMap, Overrides};
use brakebench_text::Error;
use clap::Args;

use super::destination::destination;
use super::options::{MeasuredCar, invocation, refuse_repeats};
use super::{CommandError, Exit, terminal};

#[derive(Args)]
pub struct FitArguments {
    /// Recorded logs of one car
    #[arg(value_name = "LOG", required_unless_present = "forces")]
    logs: Vec<PathBuf>,
    /// A TOML file that says which column is which signal
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Fit Magic Formula coefficients to this table: fz_n, kappa, alpha_rad, gamma_rad, fx_n, fy_n
    #[arg(long, value_name = "CSV")]
    forces: Option<PathBuf>,
    /// What to look for in the logs [default: all]
    #[arg(long, value_name = "WHAT", value_delimiter = ',', requires = "logs")]
    only: Vec<Manoeuvre>,
    /// Validate on this log; may be repeated [default: every fourth piece of the fitted logs]
    #[arg(long, value_name = "LOG", requires = "logs")]
    validate: Vec<PathBuf>,
    /// Fit each log up to this time, and validate on the rest
    #[arg(long, value_name = "S", value_parser = positive, conflicts_with = "validate", requires = "logs")]
    split_s: Option<f64>,
    /// Where to write vehicle.toml, tyre.toml, fit.svg and fit.json
    #[arg(long, value_name = "DIR", default_value = "brakebench-out/fit")]
    out: PathBuf,
    #[command(flatten)]
    car: MeasuredCar,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| *number > 0.0);
    number.ok_or("it must be a positive number")
}

pub fn fit(arguments: &FitArguments) -> Result<Exit, CommandError> {
    let map = arguments.map.as_deref().map(LogMap::read).transpose()?;
    let unnamed = |overrides: &Overrides| Loaded::from_toml("the default scenario", "", overrides);
    let load = |start: &Start| (arguments.car.starting_from(start)).load(map.as_ref(), unnamed);
    let mut prior = load(&Start::default())?;
    let forces = arguments
        .forces
        .as_deref()
        .map(ForceTable::read)
        .transpose()?;
    refuse_repeats(&arguments.logs)?;
    let mut logs = Vec::new();
    for path in arguments.logs.iter().chain(&arguments.validate) {
        let log = Log::read_with_gaps(path, map.as_ref().map(|map| &map.columns))?;
        logs.push(Recording::of(&log, &prior.scenario.vehicle));
    }
    let choices = Choices {
        only: arguments.only.clone(),
        hold_out: arguments.hold_out()?,
    };

    let fitted = |prior: &Loaded| Fit::new(&prior.scenario, forces.as_ref(), &logs, &choices);
    let mut fit = fitted(&prior);
    if let Some(earlier) = Earlier::find(&arguments.out).filter(|own| !own.is_repeated_by(&fit)) {
        let given = prior.scenario.clone();
        let usual = MeasuredCar::default().load(None, unnamed)?.scenario;
        let start = earlier.start(&given, &usual, !logs.is_empty());
        if start != Start::default() {
            prior = load(&start)?;
            fit = fitted(&prior);
        }
        earlier.hand_over(&start, &given, &mut fit);
    }
    let files = [
        (VEHICLE_FILE, fit.vehicle_file()),
        (TYRE_FILE, fit.tyre_file()),
        ("fit.svg", fit.page(&prior, &invocation()).to_svg()),
        (
            FIGURES_FILE,
            serde_json::to_string_pretty(&fit).expect("every field has a JSON form") + "\n",
        ),
    ];
    let destination = Destination {
        work: Some(Work::Fit),
        ..destination(&arguments.out)
    };
    let folder = destination.open([""; 0])?;
    for (name, text) in &files {
        folder.write_file(name, text.as_bytes())?;
    }
    folder.close()?;

    for finding in &fit.findings {
        terminal::line(&format!("{}. {}\n", finding.title, finding.notes.join(" ")));
        for table in finding.tables() {
            let lines = terminal::aligned(&[vec![table.header], table.rows].concat(), 1);
            terminal::line(&format!("{}\n{}\n", table.title, lines.join("\n")));
        }
    }
    if let Some(values) = fit.taken_as_known(&prior) {
        terminal::line(&format!("Taken as known: {values}."));
    }
    for warning in &fit.warnings {
        terminal::line(&format!("Warning: {warning}"));
    }
    fit.history.iter().for_each(|words| terminal::line(words));
    terminal::line(&fit.conclusion());
    let names = files.map(|(name, _)| name).join(", ");
    terminal::line(&format!("Wrote {names} in {}", arguments.out.display()));
    Ok(if fit.has_succeeded() {
        Exit::Passed
    } else {
        Exit::Failed
    })
}

impl FitArguments {
    fn hold_out(&self) -> Result<HoldOut, Error> {
        let is_fitted = |path: &&PathBuf| {
            (self.logs.iter()).any(|log| log.canonicalize().ok() == path.canonicalize().ok())
        };
        if let Some(path) = self.validate.iter().find(is_fitted) {
            return Err(Error::in_file(
                path,
                "is fitted too, so it cannot validate the fit",
            ));
        }
        Ok(match self.split_s {
            Some(time_s) => HoldOut::After(time_s),
            None if self.validate.is_empty() => HoldOut::Pieces,
            None => HoldOut::Logs(self.logs.len()),
        })
    }
}
