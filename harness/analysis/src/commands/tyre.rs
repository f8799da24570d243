//! `tyre`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use brakebench_logs::CsvTable;
use brakebench_plant::Vehicle;
use brakebench_plant::tyre::SteadyTyre;
use brakebench_reports::{TracePolicy, TyreReport};
use brakebench_scenarios::{Nameplate, TyreSpec, load_tyre};
use serde::{Deserialize, Serialize};

use super::{CommandError, Context};
use crate::tyre_report::tyre_report;

const POINT_COLUMNS: [&str; 4] = ["fz_n", "kappa", "alpha_rad", "gamma_rad"];
/// Far beyond any tyre's load or slip, and well within single precision.
const MOST_LOAD_OR_SLIP: f64 = 1e6;

/// Describes and plots a tyre, or gives its forces at listed points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TyreRequest {
    /// A `.tir` file, or a TOML file of `[tyre]` keys.
    pub file: PathBuf,
    /// A CSV file of loads, slips and camber angles.
    pub points: Option<PathBuf>,
    /// The folder for the charts. With `points`, they are drawn only if it is given.
    pub out: Option<PathBuf>,
}

/// What came of a [`TyreRequest`].
pub enum TyreResponse {
    /// The points with their forces, as CSV.
    Forces(String),
    /// The tyre's figures.
    Description {
        /// What the charts show.
        report: Box<TyreReport>,
        /// The file that holds the charts.
        charts: PathBuf,
    },
}

/// Does `tyre`.
pub fn tyre(request: &TyreRequest, context: &Context) -> Result<TyreResponse, CommandError> {
    context.note_inputs(&request.points);
    let spec = load_tyre(&request.file, &context.files_read)?;
    let vehicle = Nameplate::default();
    if let Some(points) = &request.points {
        let csv = forces(&spec, &vehicle, points)?;
        if let Some(out) = &request.out {
            write(&describe(&spec, &vehicle), out, context)?;
        }
        return Ok(TyreResponse::Forces(csv));
    }
    let report = describe(&spec, &vehicle);
    let out = context.out_below(request.out.as_deref(), "tyre");
    Ok(TyreResponse::Description {
        charts: write(&report, &out, context)?,
        report: report.into(),
    })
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

fn describe(spec: &TyreSpec, vehicle: &Vehicle) -> TyreReport {
    let mut report = tyre_report(spec, vehicle);
    let note = |(_, lack)| format!("The tyre {lack}: those figures and curves are placeholders.");
    report.notes.extend(unfitted(spec).map(note));
    report
}

fn write(report: &TyreReport, out: &Path, context: &Context) -> Result<PathBuf, CommandError> {
    const NAME: &str = "tyre.svg";
    let folder = context
        .destination(out, TracePolicy::default(), None)
        .open([""; 0])?;
    folder.write_file(NAME, report.svg().as_bytes())?;
    folder.close()?;
    Ok(out.join(NAME))
}

fn forces(spec: &TyreSpec, vehicle: &Vehicle, points: &Path) -> Result<String, CommandError> {
    let tyre = &spec.build(vehicle);
    let sheet = CsvTable::read(points, &POINT_COLUMNS)?;
    let mut csv = POINT_COLUMNS.join(",") + ",fx_n,fy_n,mz_nm\n";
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
        let mz_nm = cambered.1.aligning_nm(load_n, slip, angle_rad) + 0.0;
        writeln!(
            csv,
            "{load_n},{slip},{angle_rad},{camber_rad},{fx_n:.3},{fy_n:.3},{mz_nm:.3}"
        )
        .map_err(|cause| cause.to_string())
    })?;
    Ok(csv)
}
