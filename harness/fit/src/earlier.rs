//! An earlier fit in the output folder, which a fit of other data continues.

use std::path::{Path, PathBuf};

use brakebench_reports::{Estimate, FitData, Work};
use brakebench_scenarios::{Loaded, Overrides, Scenario, TyreSpec};
use brakebench_text::{MAX_FILE_BYTES, number, read_text};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Fit;
use crate::parameters::{is_same_car, tyre_value};

/// The fitted car.
pub const VEHICLE_FILE: &str = "vehicle.toml";
/// The fitted tyre.
pub const TYRE_FILE: &str = "tyre.toml";
/// The figures.
pub const FIGURES_FILE: &str = "fit.json";

/// What one identification of an earlier fit found.
#[derive(Clone, Serialize, Deserialize)]
pub struct EarlierIdentification {
    #[serde(rename = "title")]
    data: FitData,
    estimates: Vec<Estimate>,
}

/// What a later fit needs of `fit.json`. Version 0.1.0 wrote only the `findings`.
#[derive(Deserialize)]
struct Figures {
    #[serde(rename = "findings")]
    identifications: Vec<EarlierIdentification>,
    #[serde(default)]
    carried_over: Vec<EarlierIdentification>,
    #[serde(default)]
    is_distrusted: bool,
    given_tyre: Option<String>,
}

/// The last fit that determined something and did not fail its validation.
pub struct EarlierFit {
    folder: PathBuf,
    scenario: Scenario,
    found: Vec<EarlierIdentification>,
    given_tyre: Option<String>,
}

/// The files of an earlier fit that take the place of the prior's.
#[derive(Default, PartialEq)]
pub struct StartingFiles {
    /// For `--vehicle`.
    pub vehicle: Option<PathBuf>,
    /// For `--tyre`.
    pub tyre: Option<PathBuf>,
}

/// Equal for equal tyres.
pub(super) fn fingerprint(tyre: &TyreSpec) -> String {
    let keys = toml::to_string(tyre).expect("every field has a TOML form");
    format!("{:016x}", xxh3_64(keys.as_bytes()))
}

impl EarlierIdentification {
    fn is_of_forces(&self) -> bool {
        self.data == FitData::TyreForces
    }

    fn determined(&self) -> impl Iterator<Item = &Estimate> {
        self.estimates.iter().filter(|each| each.interval.is_some())
    }

    /// The values that `fit` has not determined again in the same way.
    fn beyond<'a>(&'a self, fit: &'a Fit) -> impl Iterator<Item = &'a Estimate> {
        let again = fit
            .identifications
            .iter()
            .filter(|own| own.data == self.data);
        let again = again
            .flat_map(|own| &own.estimates)
            .filter(|own| own.interval.is_some());
        self.determined()
            .filter(move |old| again.clone().all(|own| own.name != old.name))
    }
}

impl EarlierFit {
    /// The one in `out`, or else among those that are kept there.
    pub fn find(out: &Path) -> Option<Self> {
        let folders = [out.to_owned()].into_iter().chain(Work::Fit.kept_in(out));
        folders.into_iter().find_map(Self::read)
    }

    fn read(folder: PathBuf) -> Option<Self> {
        let json = read_text(&folder.join(FIGURES_FILE), MAX_FILE_BYTES).ok()?;
        let figures: Figures = serde_json::from_str(&json).ok()?;
        let mut found = [figures.carried_over, figures.identifications].concat();
        found.retain(|each| each.determined().next().is_some());
        if figures.is_distrusted || found.is_empty() {
            return None;
        }
        let files = Overrides {
            vehicle: Some(folder.join(VEHICLE_FILE).to_string_lossy().into_owned()),
            tyre: Some(folder.join(TYRE_FILE)),
            ..Overrides::default()
        };
        Some(Self {
            scenario: Loaded::from_toml("", "", &files).ok()?.scenario,
            folder,
            found,
            given_tyre: figures.given_tyre,
        })
    }

    /// What a fit from `prior` starts from instead, unless the user gave another car or tyre.
    /// `usual` is the prior when they give nothing.
    pub fn start(&self, prior: &Scenario, usual: &Scenario, has_logs: bool) -> StartingFiles {
        let has_car = self.found.iter().any(|each| !each.is_of_forces());
        // A table of forces says nothing of the car, so the usual one is not meant as its car.
        let names_no_car = !has_logs && prior.vehicle == usual.vehicle;
        let is_of_car = names_no_car || is_same_car(&prior.vehicle, &self.scenario.vehicle);
        let is_of_tyre = [&usual.tyre, &self.scenario.tyre].contains(&&prior.tyre)
            || self.given_tyre == Some(fingerprint(&prior.tyre));
        StartingFiles {
            vehicle: (has_car && is_of_car).then(|| self.folder.join(VEHICLE_FILE)),
            tyre: (is_of_tyre && (is_of_car || !has_car)).then(|| self.folder.join(TYRE_FILE)),
        }
    }

    /// Whether `fit` determines each of its values again, so that it has nothing to add.
    pub fn is_repeated_by(&self, fit: &Fit) -> bool {
        self.found
            .iter()
            .all(|found| found.beyond(fit).next().is_none())
    }

    /// Records in `fit`, which was made from `start` in place of `given`, what became of each value.
    pub fn carry_over(&self, start: &StartingFiles, given: &Scenario, fit: &mut Fit) {
        fit.given_tyre = fingerprint(&given.tyre);
        let (mut carried, mut replaced, mut dropped) = (Vec::new(), Vec::new(), Vec::new());
        for found in &self.found {
            let mut estimates = Vec::new();
            for old in found.beyond(fit) {
                let [before, now] =
                    [&self.scenario, &fit.scenario].map(|car| value(car, &old.name));
                let is_of_tyre =
                    found.is_of_forces() || tyre_value(&self.scenario, &old.name).is_some();
                let source = if is_of_tyre {
                    &start.tyre
                } else {
                    &start.vehicle
                };
                match before
                    .zip(now)
                    .map(|(before, now)| [before, now].map(number))
                {
                    _ if source.is_none() => dropped.push(old.name.clone()),
                    Some([before, now]) if before != now => {
                        replaced.push(format!("{} from {before} to {now}", old.name))
                    }
                    _ => estimates.push(old.clone()),
                }
            }
            carried.extend(estimates.iter().map(|each| each.name.clone()));
            let data = found.data;
            (fit.carried_over).extend(
                (!estimates.is_empty()).then_some(EarlierIdentification { data, estimates }),
            );
        }
        fit.history = [
            ("Carried over from the earlier fit", carried, ""),
            (
                "Changed from the earlier fit",
                replaced,
                " To fit the car on the measured tyre, give logs and --forces in one command.",
            ),
            (
                "Not carried over, as the earlier fit is of another car or tyre",
                dropped,
                "",
            ),
        ]
        .into_iter()
        .filter(|(_, names, _)| !names.is_empty())
        .map(|(lead, names, hint)| format!("{lead}: {}.{hint}", names.join(", ")))
        .collect();
    }
}

/// What `car` has for the parameter `name`.
fn value(car: &Scenario, name: &str) -> Option<f64> {
    let is_it = |key: &str| key.starts_with("vehicle.") && key.rsplit('.').next() == Some(name);
    let of_vehicle = || {
        car.settings()
            .into_iter()
            .find(|(key, _)| is_it(key))?
            .1
            .as_float()
    };
    tyre_value(car, name).or_else(of_vehicle)
}
