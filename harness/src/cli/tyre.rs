//! `tyre`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use brakebench_analysis::tyre_page;
use brakebench_logs::CsvTable;
use brakebench_plant::Vehicle;
use brakebench_plant::tyre::SteadyTyre;
use brakebench_reports::Page;
use brakebench_scenarios as scenarios;
use brakebench_scenarios::{Nameplate, TyreSpec};
use clap::Args;

use super::options::DEFAULT_OUT;
use super::{CommandError, Exit, terminal};

const POINT_COLUMNS: [&str; 4] = ["fz_n", "kappa", "alpha_rad", "gamma_rad"];
/// Far beyond any tyre's load or slip, and well within single precision.
const MOST_LOAD_OR_SLIP: f64 = 1e6;

#[derive(Args)]
pub struct TyreArguments {
    /// A .tir file, or a TOML file of [tyre] keys
    file: PathBuf,
    /// Print the forces at the rows of this CSV file: fz_n, kappa, alpha_rad, gamma_rad
    #[arg(long, value_name = "CSV")]
    points: Option<PathBuf>,
    /// Where to write tyre.svg [default: brakebench-out/tyre; nowhere with --points]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn tyre(arguments: &TyreArguments) -> Result<Exit, CommandError> {
    let (spec, vehicle) = (scenarios::load_tyre(&arguments.file)?, Nameplate::default());
    if let Some(points) = &arguments.points {
        let csv = forces(&spec, &vehicle, points)?;
        if let Some(out) = &arguments.out {
            write(&page(&spec, &vehicle), out)?;
        }
        terminal::data(&csv)?;
        return Ok(Exit::Passed);
    }
    let page = page(&spec, &vehicle);
    let out = Path::new(DEFAULT_OUT).join("tyre");
    let file = write(&page, arguments.out.as_ref().unwrap_or(&out))?;

    terminal::line(&page.title);
    let facts: Vec<_> = page
        .facts
        .into_iter()
        .map(|(name, value)| vec![name, value])
        .collect();
    terminal::line(&terminal::aligned(&facts, 2).join("\n"));
    for table in page.tables {
        terminal::line(&format!(
            "\n{}",
            terminal::aligned(&[vec![table.header], table.rows].concat(), 0).join("\n")
        ));
    }
    terminal::line(&format!("\nCharts: {}", file.display()));
    Ok(Exit::Passed)
}

/// What the tyre was not fitted for, each with the column of the slip that needs it.
fn unfitted(spec: &TyreSpec) -> impl Iterator<Item = (usize, String)> {
    let kinds = [
        (spec.fitted_for_braking, 1, "braking or driving"),
        (spec.fitted_for_cornering, 2, "cornering"),
    ];
    let lacking = kinds.into_iter().filter(|(is_fitted, ..)| !is_fitted);
    lacking.map(|(_, column, what)| (column, format!("was not fitted for {what}")))
}

fn page(spec: &TyreSpec, vehicle: &Vehicle) -> Page {
    let mut page = tyre_page(spec, vehicle);
    let note = |(_, lack)| format!("The tyre {lack}: those figures and curves are placeholders.");
    (page.facts).extend(unfitted(spec).map(|lack| ("Note".into(), note(lack))));
    page
}

fn write(page: &Page, out: &Path) -> Result<PathBuf, CommandError> {
    const NAME: &str = "tyre.svg";
    let folder = super::destination::destination(out).open([""; 0])?;
    folder.write_file(NAME, page.to_svg().as_bytes())?;
    folder.close()?;
    Ok(out.join(NAME))
}

fn forces(spec: &TyreSpec, vehicle: &Vehicle, points: &Path) -> Result<String, CommandError> {
    let tyre = &spec.build(vehicle);
    let sheet = CsvTable::read(points, &POINT_COLUMNS)?;
    let mut csv = POINT_COLUMNS.join(",") + ",fx_n,fy_n\n";
    let mut cambered = (0.0, SteadyTyre::new(tyre, vehicle, 0, 0.0));
    sheet.for_each_row(sheet.required(), |row| {
        let most = [
            MOST_LOAD_OR_SLIP,
            MOST_LOAD_OR_SLIP,
            std::f64::consts::FRAC_PI_2,
            std::f64::consts::FRAC_PI_2,
        ];
        if let Some(column) = (0..4).find(|&column| !(..=most[column]).contains(&row[column].abs()))
        {
            return Err(format!(
                "`{}` must be a number within ±{:.4}",
                POINT_COLUMNS[column], most[column]
            ));
        }
        if let Some((column, lack)) = unfitted(spec).find(|&(column, _)| row[column] != 0.0) {
            return Err(format!(
                "the tyre {lack}, so `{}` must be 0",
                POINT_COLUMNS[column]
            ));
        }
        let &[load_n, slip, angle_rad, camber_rad] = row else {
            unreachable!("four columns were asked for")
        };
        if camber_rad != cambered.0 {
            cambered = (camber_rad, SteadyTyre::new(tyre, vehicle, 0, camber_rad));
        }
        let [fx_n, fy_n] = cambered
            .1
            .force_n(load_n, slip, angle_rad)
            .map(|force_n| force_n + 0.0);
        writeln!(
            csv,
            "{load_n},{slip},{angle_rad},{camber_rad},{fx_n:.3},{fy_n:.3}"
        )
        .map_err(|cause| cause.to_string())
    })?;
    Ok(csv)
}
