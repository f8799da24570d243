//! An open-loop run that is of interest only if no wheel locks, with no work spent beyond that.

use brakebench_interface::Software;
use brakebench_plant::{Batch, Input, Measurable, Truth};

use super::{ClosedLoop, Outcome, Recorder, Run};
use crate::ecu::OpenLoop;

/// The outcome of `run` with no controller, unless a wheel locks. Its metrics are those of a whole
/// run, but its `sensor.` columns may be blank.
pub fn unless_locked(run: &Run) -> Option<Outcome> {
    let description = OpenLoop.describe();
    let reads_sensors = run.scenario.mentions("sensor.") || run.scenario.brakes_by_wire();

    let mut recorder = Recorder::new(run, description);
    let (mut batch, mut truth) = (
        Batch::single(&run.car(OpenLoop.describe())),
        [Truth::default()],
    );
    batch.read(&mut truth);
    let mut closed_loop = ClosedLoop::new(run, &OpenLoop, &truth[0]).ok()?;
    let mut inputs = vec![Input::default(); run.clock(description).steps()];
    let mut measured = vec![Measurable::default(); inputs.len()];
    loop {
        if reads_sensors {
            closed_loop.sense(&truth[0]);
        }
        closed_loop.observe(&truth[0]);
        let ending = closed_loop.report(&truth[0], |row| recorder.record(row));
        if recorder.has_locked() {
            return None;
        } else if let Some(ending) = ending {
            return Some(recorder.finish(ending));
        }
        closed_loop.plan(&truth[0], &mut inputs);
        batch.advance(&inputs, &mut measured);
        batch.read(&mut truth);
        closed_loop.absorb(if reads_sensors { &measured } else { &[] });
    }
}

#[cfg(test)]
mod tests {
    use brakebench_scenarios::{Overrides, Profile, load_one};

    use super::*;
    use crate::exec::run_one;

    #[test]
    fn it_agrees_with_a_whole_run() {
        for id in ["abs/dry-100", "faults/failed-circuit", "faults/stuck-inlet"] {
            let scenario = load_one(id, &Overrides::default()).unwrap().scenario;
            for (bar, locks) in [(40.0, false), (180.0, true)] {
                let mut run = Run::new(scenario.clone());
                run.scenario.driver.brake_bar = Profile::Points(vec![[1.0, 0.0], [1.15, bar]]);
                let whole = run_one(&OpenLoop, &run);
                assert_eq!(whole.metric("longest_lock_s") > Some(0.0), locks, "{id}");
                let metrics = unless_locked(&run).map(|outcome| outcome.metrics);
                assert_eq!(metrics, (!locks).then_some(whole.metrics), "{id}");
            }
        }
    }
}
