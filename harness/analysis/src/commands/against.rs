//! What `--against` names.

use std::path::{Path, PathBuf};

use brakebench_procedures::check_names;
use brakebench_reports::Summary;
use brakebench_scenarios::{Loaded, Overrides};
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_text::{Error, has_extension};

use super::controllers::BUILT_IN;
use super::options::{drop_foreign_calibration, knows_any};
use super::remote::refuse_same_ecu;
use super::{CommandError, Context, RunOptions};
use crate::Counterpart;

pub(super) enum Against {
    /// With the name by which it was asked for.
    Controller(Box<dyn Ecu>, String),
    Calibration(PathBuf),
    Results(PathBuf, Summary),
}

impl Against {
    pub fn new(name: &str, options: &RunOptions, context: &Context) -> Result<Self, CommandError> {
        refuse_same_ecu(options.controller.as_deref(), name)?;
        let path = Path::new(name);
        if has_extension(path, "toml") || has_extension(path, "dcm") {
            context.note_inputs([path]);
            return Ok(Self::Calibration(path.into()));
        }
        if !path.is_dir() || BUILT_IN.contains(&name) {
            return Ok(Self::Controller(
                context.controller(Some(name))?,
                name.into(),
            ));
        }
        context.note_inputs([path]);
        let out = context.out(options.out.as_deref());
        if path.canonicalize().ok() == out.canonicalize().ok() {
            return Err(Error::in_file(path, "holds the earlier results, and writing there would replace them; give another --out").into());
        }
        Ok(Self::Results(
            path.into(),
            Summary::read(path).map_err(|cause| Error::new(cause.to_string()))?,
        ))
    }

    /// What `loaded`, which `tested` runs, is compared with.
    pub fn counterpart<'a>(
        &'a self,
        loaded: &Loaded,
        tested: &'a dyn Ecu,
        options: &RunOptions,
        context: &Context,
    ) -> Result<Counterpart<'a>, CommandError> {
        if let Self::Results(folder, summary) = self {
            return Ok(Counterpart::stored(folder, summary, loaded)?);
        }
        let (label, software, overrides) = self
            .live(tested, options, context)
            .expect("it is not stored");
        if matches!(self, Self::Controller(..)) && OpenLoop::is(software) {
            return Ok(Counterpart::open_loop(&loaded.scenario));
        }
        // Both sides are the same variant, unless its calibration is not for the other side.
        let bare = loaded.reloaded(&overrides, &loaded.variant.without_calibration())?;
        let mut other = loaded.reloaded(&overrides, &loaded.variant)?;
        let values = &other.scenario.controller.calibration;
        if matches!(self, Self::Calibration(_)) || !knows_any(software, values) {
            other = bare;
        }
        brakebench_sim::run::leave_out_unwatchable(&mut other, software);
        // Checks may name signals that only the controller under test has.
        let checks = std::mem::take(&mut other.scenario.check);
        check_names(&other, software)?;
        other.scenario.check = checks;
        Ok(Counterpart::Live {
            label,
            software,
            scenario: Box::new(other.scenario),
        })
    }

    /// The name, controller and overrides of a counterpart that is run and not read from a folder.
    pub fn live<'a>(
        &'a self,
        tested: &'a dyn Ecu,
        options: &RunOptions,
        context: &Context,
    ) -> Option<(String, &'a dyn Ecu, Overrides)> {
        let (label, software, calibration) = match self {
            Self::Results(..) => return None,
            Self::Controller(software, asked) => {
                // Two builds of one controller give the same name.
                let name = Some(&software.describe().name);
                let name = name.filter(|&name| *name != tested.describe().name);
                (name.unwrap_or(asked).clone(), software.as_ref(), None)
            }
            Self::Calibration(path) => (
                path.file_name().unwrap_or_default().display().to_string(),
                tested,
                Some(path.clone()),
            ),
        };
        // The request's calibration is what is under test, so the counterpart goes without.
        let mut overrides = options.overrides(context);
        overrides.calibration = calibration;
        drop_foreign_calibration(&mut overrides.defaults, software);
        overrides
            .set
            .retain(|setting| !setting.trim_start().starts_with("controller.calibration"));
        Some((label, software, overrides))
    }
}
