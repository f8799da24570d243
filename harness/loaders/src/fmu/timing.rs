//! When an FMU is stepped, and by how much.

use std::path::Path;

use brakebench_interface::limits::check_period;
use brakebench_scenarios::FmuMap;
use brakebench_text::Error;
use serde::{Deserialize, Serialize};

use super::model::Model;

/// That of the standard rig, for an FMU that prefers none.
const DEFAULT_PERIOD_S: f64 = 0.005;
/// Steps are written in decimals, sometimes of single precision.
const STEP_TOLERANCE: f64 = 1e-6;
const MAX_STEPS_PER_TICK: f64 = 2000.0;
/// How late a step ends for an FMU that compares times with no tolerance: more than a sum of sample
/// periods drifts in the longest run, and far less than any period.
const LEAD_S: f64 = 2e-6;

/// The tools whose FMUs keep time in a way that the standard does not tell.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tool {
    /// Simulink's FMI Kit. Its default step is the model's fixed step, and a model that has no use
    /// for the time takes one such step in each call, whatever the call's length.
    /// It takes the sample of time 0 as its initialisation ends.
    FmiKit,
    /// Its target `grtfmi` before version 3, which does not. Up to 2.7, its tolerance on time is
    /// lost in rounding after 2 s.
    EarlyFmiKit,
    /// It sums its sample times, and leaves one that is a rounding error late to the next step.
    OpenModelica,
    Other,
}

impl Tool {
    /// From the attribute `generationTool`.
    pub fn named(name: &str) -> Self {
        match name.split_once("FMI Kit ") {
            Some((_, rest)) if rest.starts_with("2.") && !rest.contains("rtwsfcnfmi") => {
                Self::EarlyFmiKit
            }
            Some(_) => Self::FmiKit,
            None if name.starts_with("OpenModelica") => Self::OpenModelica,
            None => Self::Other,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Timing {
    pub period_us: u32,
    steps_per_tick: u32,
    tool: Tool,
}

fn is_whole(count: f64) -> bool {
    (count / count.round() - 1.0).abs() < STEP_TOLERANCE
}

impl Timing {
    pub fn new(model: &Model, map: &FmuMap, map_path: &Path) -> Result<Self, Error> {
        let [given_period, given_step] = [&map.period_ms, &map.step_ms]
            .map(|given| given.as_ref().map(|(ms, origin)| (ms / 1e3, origin)));
        let own_s = model.internal_step_s.or(model.usual_step_s);
        let own = own_s.map(|step_s| (step_s, &model.origin));
        let (period_s, origin) =
            (given_period.or(given_step).or(own)).unwrap_or((DEFAULT_PERIOD_S, &model.origin));
        let period_us = (period_s * 1e6).round() as u32;
        let checked = match is_whole(period_s * 1e6) {
            true => check_period(period_us),
            false => Err("its period is no whole number of µs".into()),
        };
        checked.map_err(|cause| match given_period {
            Some(_) => origin.error(cause),
            None => origin.error(format!(
                "{cause}; set `period_ms` in {}",
                map_path.display()
            )),
        })?;

        let is_kit = matches!(model.tool, Tool::FmiKit | Tool::EarlyFmiKit);
        let (step_s, step_origin) = match (given_step, own) {
            (Some(step), _) => step,
            // Only an FMU that states a fixed internal step promises to take several in one call.
            (None, Some(step)) if model.internal_step_s.is_none() => step,
            (None, _) => (period_s, origin),
        };
        if let Some(fixed_s) = model.internal_step_s.filter(|own| !is_whole(step_s / own)) {
            return Err(step_origin.error(format!(
                "it must be a multiple of the FMU's fixed internal step, {fixed_s} s"
            )));
        }
        if let Some(fixed_s) = own_s.filter(|own| (step_s / own - 1.0).abs() > STEP_TOLERANCE)
            && is_kit
        {
            return Err(step_origin.error(format!(
                "the model was built for a step of {fixed_s} s; take out `step_ms`, or export it again"
            )));
        }
        let count = period_s / step_s;
        if !is_whole(count) || count.round() > MAX_STEPS_PER_TICK {
            let (step, remedy) = match (given_step, is_kit) {
                (Some(_), _) => ("`step_ms`", String::new()),
                (None, true) => ("the model's fixed step", String::new()),
                (None, false) => (
                    "the step of the FMU's default experiment",
                    format!(
                        "; if its code is right at a step of one period, add `step_ms = {}`",
                        f64::from(period_us) / 1e3
                    ),
                ),
            };
            return Err(origin.error(format!(
                "the period must be a whole multiple, up to {MAX_STEPS_PER_TICK}, of {step}, \
                 {step_s} s, or the controller would run at the wrong rate{remedy}"
            )));
        }
        Ok(Self {
            period_us,
            steps_per_tick: count.round() as u32,
            tool: model.tool,
        })
    }

    /// The start and length of each step of the tick numbered `tick` since power-on.
    ///
    /// A start is a count times the step, to the bit as generated code keeps its own time. A sum
    /// would drift from that, and make such code skip steps and double others.
    pub fn steps(&self, tick: u64) -> impl Iterator<Item = (f64, f64)> + use<> {
        let per_tick = u64::from(self.steps_per_tick);
        let step_s = f64::from(self.period_us) / f64::from(self.steps_per_tick) / 1e6;
        let (taken, lead_s) = match self.tool {
            Tool::FmiKit => (1, 0.0),
            Tool::EarlyFmiKit | Tool::OpenModelica => (0, LEAD_S),
            Tool::Other => (0, 0.0),
        };
        let counts = (tick * per_tick).saturating_sub(taken)..(tick + 1) * per_tick - taken;
        counts.map(move |count| match count {
            0 => (0.0, step_s + lead_s),
            _ => (count as f64 * step_s + lead_s, step_s),
        })
    }
}
