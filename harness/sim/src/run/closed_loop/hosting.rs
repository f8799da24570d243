//! What a loop must do besides when its controller runs in another simulator.

use brakebench_interface::Command;
use brakebench_plant::{Lift, Truth};

use super::{ClosedLoop, Ending};
use crate::columns::{Frame, Tracking};
use crate::ecu::{Ecu, setup_of};
use crate::rig::Added;
use crate::run::warm_up::WarmUp;
use crate::run::{Ignition, Run};

impl<'a> ClosedLoop<'a> {
    /// The loop at time 0, with any warm-up drive still to be made by [`Self::warm_up`].
    pub(in crate::run) fn cold(
        run: &'a Run,
        software: &'a dyn Ecu,
        start: &Truth,
    ) -> Result<Self, Ending> {
        let switch_on = || {
            let controller = software.start(&setup_of(&run.scenario))?;
            Ok((Ignition::new(&run.scenario, software, controller), None))
        };
        Self::after(switch_on, run, software, start)
    }

    /// Takes a tick of `drive`. Returns it unless that was its last.
    pub(in crate::run) fn warm_up(&mut self, mut drive: WarmUp) -> Result<Option<WarmUp>, Ending> {
        let controller = self.controller.powered().expect("no key has turned yet");
        (drive.step(&mut **controller)).map_err(|failure| Ending::Error(failure.0))?;
        if !drive.is_over() {
            return Ok(Some(drive));
        }
        self.rig.follow(drive.rig);
        Ok(None)
    }

    /// The row of a tick of `drive`, without a command. No step runs, and no fault is marked.
    pub(in crate::run) fn foresee_warm_up(&mut self, drive: &WarmUp, signals: usize) -> &[f64] {
        let controls = drive.rig.controls();
        let frame = Frame {
            time_us: drive.time_us(),
            truth: &drive.truth[0],
            steering_wheel_deg: controls.steering_wheel_deg,
            master_pressure_bar: controls.master_pressure_bar,
            tracking: &Tracking::default(),
            sensed: &drive.sensed,
            command: &Command::PASSIVE,
        };
        let rest = self.layout.fill(&frame, &mut self.row);
        let end = signals + self.on_request.names().len();
        self.on_request.fill(true, frame.truth, &mut rest[..end]);
        &self.row
    }

    /// The row of the tick that was just sensed, still with the last tick's command.
    pub(in crate::run) fn foresee(&mut self, truth: &Truth) -> Result<&[f64], Ending> {
        if self.is_due()
            && let Err(failure) = self.controller.follow_key(&self.sensed)
        {
            self.broken = self.error(&failure.0);
        }
        if let Some(ending) = self.broken.take() {
            return Err(ending);
        }
        let tracking = self.rig.tracking(truth);
        self.fill_row(truth, &tracking);
        self.foreseen = Some(tracking);
        if let Some(faults) = self.rig.faults() {
            self.triggers.mark(faults, &mut self.row);
        }
        Ok(&self.row)
    }

    pub(in crate::run) fn add_to_driver(&mut self, added: Added) {
        self.rig.add_to_driver(added);
    }

    pub(in crate::run) fn lift(&self) -> Option<Lift> {
        self.lift.lift()
    }
}
