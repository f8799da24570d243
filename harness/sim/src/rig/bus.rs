//! The bus between controller and powertrain, which delays both ways.

use std::collections::VecDeque;

use brakebench_interface::{Clock, Command, DriveSensed};
use brakebench_plant::{Input, PowertrainTruth, RADPS_PER_RPM, TorqueRequest};
use brakebench_scenarios::Scenario;

pub struct Bus {
    /// One for each tick, oldest first. A report takes at least a tick.
    reports: VecDeque<DriveSensed>,
    /// One for each step, oldest first.
    requests: VecDeque<TorqueRequest>,
}

impl Bus {
    /// `None` for a car that stays in neutral.
    pub fn new(scenario: &Scenario, clock: Clock, start: &PowertrainTruth) -> Option<Self> {
        let delay_us = Clock::micros(scenario.true_actuator().bus_delay_ms / 1e3) as usize;
        let ticks = delay_us.div_ceil(clock.period_us as usize).max(1);
        let steps = delay_us.div_ceil(clock.step_us as usize);
        scenario.uses_powertrain().then(|| {
            let mut requests = VecDeque::with_capacity(steps + 1);
            requests.resize(steps, TorqueRequest::NONE);
            let reports = vec![report(start); ticks].into();
            Self { reports, requests }
        })
    }

    /// The report that has arrived last.
    pub fn read(&self) -> DriveSensed {
        self.reports[0]
    }

    /// Sends this tick's report and request, and hands each step the request that has arrived.
    pub fn plan(&mut self, command: &Command, truth: &PowertrainTruth, inputs: &mut [Input]) {
        self.reports.pop_front();
        self.reports.push_back(report(truth));
        let mut request = TorqueRequest::NONE;
        if command.lower_drive {
            request.most_nm = command.drive_max_nm.map(|nm| nm as f32);
        }
        if command.raise_drive {
            request.least_nm = command.drive_min_nm.map(|nm| nm as f32);
        }
        for input in inputs {
            self.requests.push_back(request);
            input.torque_request = self.requests.pop_front().unwrap_or(request);
        }
    }
}

fn report(truth: &PowertrainTruth) -> DriveSensed {
    DriveSensed {
        torque_nm: truth.engine_nm.map(f64::from),
        demand_nm: truth.demand_nm.map(f64::from),
        engine_speed_rpm: f64::from(truth.engine_radps) / RADPS_PER_RPM,
        accelerator_percent: f64::from(truth.accelerator) * 100.0,
        gear: truth.gear.into(),
        shifting: truth.shifting,
        regeneration_limit_nm: truth.regeneration_limit_nm.map(f64::from),
    }
}

#[cfg(test)]
mod tests {
    use brakebench_plant::Gear;
    use brakebench_scenarios::Lever;

    use super::*;

    #[test]
    fn requests_and_reports_arrive_after_the_delay() {
        for (delay_ms, step, tick) in [(0.0, 0, 1), (10.0, 10, 2), (12.0, 12, 3)] {
            let mut scenario = Scenario::default();
            scenario.driver.gear = Lever(Gear::Automatic);
            scenario.actuator.values.bus_delay_ms = delay_ms;
            let mut truth = PowertrainTruth::default();
            let mut bus = Bus::new(&scenario, Clock::new(5000, 1.0), &truth).unwrap();
            truth.gear = 3;
            let command = Command {
                lower_drive: true,
                ..Command::PASSIVE
            };
            let (mut inputs, mut gears) = (vec![Input::default(); 25], Vec::new());
            for inputs in inputs.chunks_mut(5) {
                gears.push(bus.read().gear);
                bus.plan(&command, &truth, inputs);
            }
            let is_bounded = |input: &Input| input.torque_request.most_nm == [0.0; 4];
            assert_eq!(inputs.iter().position(is_bounded), Some(step));
            assert_eq!(gears.iter().position(|&gear| gear == 3), Some(tick));
        }
    }
}
