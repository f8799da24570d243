//! The scenarios of a job on their way to it.

use std::borrow::Cow;

use brakebench_scenarios::{Difference, Scenario};
use brakebench_text::Error;
use serde::{Deserialize, Serialize};

use crate::run::Run;

/// The first is whole.
#[derive(Serialize, Deserialize)]
pub struct Scenarios<'a>(Vec<Sent<'a>>);

#[derive(Serialize, Deserialize)]
enum Sent<'a> {
    Whole(Box<Cow<'a, Scenario>>),
    /// From the one before.
    Changed(Difference),
}

impl<'a> Scenarios<'a> {
    pub fn of(runs: &[&'a Run]) -> Self {
        let mut last = None;
        let send = |run: &&'a Run| {
            let difference =
                (last.replace(&run.scenario)).and_then(|last| run.scenario.difference_from(last));
            difference.map_or_else(
                || Sent::Whole(Cow::Borrowed(&run.scenario).into()),
                Sent::Changed,
            )
        };
        Self(runs.iter().map(send).collect())
    }

    pub fn are_several(&self) -> bool {
        self.0.len() > 1
    }

    pub fn into_runs(self) -> Result<Vec<Run>, Error> {
        let mut runs = Vec::<Run>::with_capacity(self.0.len());
        for sent in self.0 {
            runs.push(Run::new(match sent {
                Sent::Whole(scenario) => scenario.into_owned(),
                Sent::Changed(difference) => {
                    let last = runs.last().expect("the first is whole");
                    last.scenario.with(difference)?
                }
            }));
        }
        Ok(runs)
    }
}
