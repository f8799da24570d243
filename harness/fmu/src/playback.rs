//! The rig, driven by the recorded changes of the inputs.

use brakebench_interface::{Command, abi};
use brakebench_sim::rig::Added;
use brakebench_sim::run::{Ending, Hand, Hosted, Run};

use crate::Plant;
use crate::state::Change;
use crate::variables::{Source, Variable};

self_cell::self_cell! {
    struct Running {
        owner: (Run, Hand),
        #[not_covariant]
        dependent: Hosted,
    }
}

pub struct Playback {
    running: Running,
    /// How many ticks it has taken, and how many changes.
    pub ticks: u32,
    pub changes: usize,
    /// By value reference, the inputs of the last tick.
    pub held: Vec<f64>,
}

impl Playback {
    /// At the first tick.
    pub fn new(plant: &Plant, seed: f64, variables: &[Variable]) -> Result<Self, Ending> {
        let owner = (plant.run(seed), plant.hand());
        Ok(Self {
            running: Running::try_new(owner, |(run, hand)| Hosted::new(run, hand))?,
            ticks: 0,
            changes: 0,
            held: variables.iter().map(|variable| variable.start).collect(),
        })
    }

    /// Goes on until it has taken `ticks` ticks.
    pub fn play(
        &mut self,
        changes: &[Change],
        ticks: u32,
        variables: &[Variable],
    ) -> Result<(), Ending> {
        while self.ticks < ticks {
            while let Some(change) = changes.get(self.changes).filter(|it| it.tick == self.ticks) {
                self.held[change.reference as usize] = f64::from_bits(change.bits);
                self.changes += 1;
            }
            let held = &self.held;
            (self.running).with_dependent_mut(|_, hosted| step(hosted, variables, held))?;
            self.ticks += 1;
        }
        Ok(())
    }

    /// Sets the outputs among `values`.
    pub fn read(&self, variables: &[Variable], values: &mut [f64]) {
        self.running.with_dependent(|_, hosted| {
            for (variable, value) in variables.iter().zip(values) {
                *value = match variable.source {
                    Source::Sensor(port, element) => (port.read)(hosted.sensed(), element),
                    Source::Column(index) => hosted.row()[index],
                    Source::Ended => hosted.has_ended().into(),
                    _ => continue,
                };
            }
        });
    }

    /// Why the car's motion can no longer be trusted, if that is so.
    pub fn doubt(&self) -> Option<String> {
        (self.running).with_dependent(|_, hosted| hosted.lift().map(|lift| lift.to_string()))
    }
}

fn step(hosted: &mut Hosted<'_>, variables: &[Variable], inputs: &[f64]) -> Result<(), Ending> {
    let mut outputs = abi::Outputs::new(&Command::PASSIVE, hosted.sensed());
    let mut added = Added::default();
    for (variable, &value) in variables.iter().zip(inputs) {
        match variable.source {
            // At its start value, an input leaves the command of an ordinary brake.
            _ if value.to_bits() == variable.start.to_bits() => {}
            Source::Command(port, element) => (port.write)(&mut outputs, element, value),
            Source::Driver(field) => *field(&mut added) = value,
            _ => {}
        }
    }
    hosted.step(outputs, added)
}
