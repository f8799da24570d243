//! What `compare --against` names.

use std::path::{Path, PathBuf};

use brakebench_reports::Summary;
use brakebench_scenarios::{self as scenarios, Error, Loaded};

use super::options::Common;
use super::{Stop, controllers};
use crate::ecu::{OpenLoop, Software};
use crate::study::OtherSide;
use crate::study::check_names;

pub enum Against {
    Controller(Box<dyn Software>),
    Calibration(PathBuf),
    Results(PathBuf, Summary),
}

impl Against {
    pub fn new(name: &str, common: &Common) -> Result<Self, Stop> {
        let path = Path::new(name);
        if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        {
            return Ok(Self::Calibration(path.into()));
        }
        if !path.is_dir() || ["none", "reference"].contains(&name) {
            return Ok(Self::Controller(controllers::load(Some(name))?));
        }
        if path.canonicalize().ok() == common.out.canonicalize().ok() {
            return Err(Error::in_file(path, "holds the earlier results, and writing there would replace them; give another --out").into());
        }
        Ok(Self::Results(
            path.into(),
            Summary::read(path).map_err(|cause| Error::new(cause.to_string()))?,
        ))
    }

    /// The other side of `loaded`, which `tested` runs.
    pub fn side<'a>(
        &'a self,
        loaded: &Loaded,
        tested: &'a dyn Software,
        common: &Common,
    ) -> Result<OtherSide<'a>, Stop> {
        let (software, calibration, label) = match self {
            Self::Results(folder, summary) => {
                return Ok(OtherSide::stored(folder, summary, loaded)?);
            }
            Self::Controller(software) if OpenLoop::is(software.as_ref()) => {
                return Ok(OtherSide::open_loop(&loaded.scenario));
            }
            Self::Controller(software) => {
                (software.as_ref(), None, software.describe().name.clone())
            }
            Self::Calibration(path) => (
                tested,
                Some(path.clone()),
                path.file_name().unwrap_or_default().display().to_string(),
            ),
        };
        // The command line's calibration is what is under test, so the other side goes without.
        let mut overrides = common.scenario.overrides();
        overrides.calibration = calibration;
        overrides
            .set
            .retain(|setting| !setting.trim_start().starts_with("controller.calibration"));
        let mut other = scenarios::load_one(&loaded.target, &overrides)?;
        // Checks may name signals that only the controller under test has.
        let checks = std::mem::take(&mut other.scenario.check);
        check_names(&other, software)?;
        other.scenario.check = checks;
        Ok(OtherSide::Live {
            label,
            software,
            scenario: Box::new(other.scenario),
        })
    }
}
