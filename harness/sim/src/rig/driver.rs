//! The driver: tables against time, and hands and feet that answer what the car does.

mod added;
mod correction;
mod cruise;
mod feet;
mod handling;
mod least_squares;
mod line;
mod pace;
mod path;
mod preview;
mod propulsion;
mod steps;
mod tables;
mod torques;
mod track;
mod view;

use brakebench_interface::{Clock, seconds};
use brakebench_plant::{Gear, Input, Model, Truth};
use brakebench_scenarios::Scenario;

use crate::columns::Tracking;
pub use added::Added;
use correction::Correction;
use cruise::Cruise;
pub use cruise::SpeedLoop;
use feet::Feet;
use pace::Pace;
use path::OnPath;
pub use path::{Pose, seen_from};
use tables::Tables;
use torques::Torques;
pub use track::{Lane, Outline, Track};
use view::{LOOK_US, View};

/// How far a closed-loop driver turns the road wheels, which no car's go beyond 40°.
fn steering_limit_rad(scenario: &Scenario) -> f64 {
    let wheel_deg = scenario.driver.steering_limit_deg;
    (wheel_deg / scenario.true_vehicle().steering_ratio)
        .min(40.0)
        .to_radians()
}

/// What the driver does at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Controls {
    /// Positive to the left.
    pub steering_wheel_deg: f64,
    /// The pressure that the pedal makes.
    pub master_pressure_bar: f64,
}

enum SpeedHolding {
    None,
    /// The bicycle's speed is a parameter, not a state. That leaves no throttle to keep.
    Exact,
    ByTorque(Box<Cruise>),
}

impl SpeedHolding {
    fn new(scenario: &Scenario) -> Self {
        let spec = &scenario.driver;
        match (spec.hold_speed, scenario.model) {
            (false, _) => Self::None,
            (true, Model::Bicycle | Model::BicycleRoll)
                if spec.gear.0 == Gear::Neutral && spec.keep_throttle_from_s.is_none() =>
            {
                Self::Exact
            }
            (true, _) => Self::ByTorque(Box::new(Cruise::new(scenario))),
        }
    }
}

/// Copies what stays the same. A copy of the whole would be a call, and take several times as long.
#[inline(always)]
fn hold(held: &Input, input: &mut Input) {
    macro_rules! all_but_controls_and_valves {
        ($($field:ident),*) => {{
            let Input { $($field,)* master_bar: _, steer_rad: _, valves: _ } = held;
            $(input.$field = *$field;)*
        }};
    }
    all_but_controls_and_valves!(
        outlet_leak,
        accelerator,
        gear,
        torque_request,
        drive_nm,
        direct_brake_nm,
        pad_factor,
        wire,
        hold_speed
    );
}

pub struct Driver {
    clock: Clock,
    tables: Tables,
    road_rad_per_wheel_deg: f64,
    torques: Option<Torques>,
    next_look_us: i64,
    /// What stays the same from one look to the next.
    held: Input,
    /// When holding the speed ends.
    coast_from_us: i64,
    keep_throttle_from_us: i64,
    holding: SpeedHolding,
    correction: Option<Correction>,
    path: Option<OnPath>,
    pace: Option<(Pace, Feet)>,
    controls: Controls,
    added: Option<Added>,
    most: Added,
    /// The scenario with the driver that its steps have made so far, if it has steps.
    instructed: Option<Box<Scenario>>,
}

impl Driver {
    pub fn new(scenario: &Scenario, clock: Clock) -> Self {
        let spec = &scenario.driver;
        let brake_start_us = spec.brake_start_s().map(Clock::micros);
        let mut tables = Tables::new(&spec.steering_wheel_deg, &spec.brake_bar, clock.step_us);
        Self {
            clock,
            road_rad_per_wheel_deg: 1.0_f64.to_radians() / scenario.true_vehicle().steering_ratio,
            torques: Torques::new(spec),
            next_look_us: 0,
            held: Input {
                gear: spec.gear.0,
                ..Input::default()
            },
            coast_from_us: (spec.coast_from_s.map(Clock::micros).into_iter())
                .chain(brake_start_us.filter(|_| spec.hold_speed))
                .fold(i64::MAX, i64::min),
            keep_throttle_from_us: spec.keep_throttle_from_s.map_or(i64::MAX, Clock::micros),
            path: spec.path.as_ref().map(|path| OnPath::new(scenario, path)),
            pace: Pace::new(spec).map(|pace| (pace, Feet::new(scenario))),
            holding: SpeedHolding::new(scenario),
            correction: spec
                .correct_steering
                .then(|| Correction::new(scenario, brake_start_us.unwrap_or(0))),
            controls: tables.advance(),
            tables,
            added: None,
            most: Added::most(scenario),
            instructed: (!scenario.step.is_empty()).then(|| Box::new(scenario.clone())),
        }
    }

    pub fn controls(&self) -> Controls {
        self.controls
    }

    pub fn add(&mut self, added: Added) {
        self.added = Some(added).filter(|added| *added != Added::default());
    }

    pub fn measure(&mut self, now_us: i64, truth: &Truth) -> Tracking {
        // Between courses, no cone is touched and no finish is reached.
        let mut tracking = Tracking {
            cone_clearance_m: 1.0,
            to_finish_m: 1.0,
            ..Tracking::default()
        };
        if let Some(path) = &mut self.path {
            path.measure(truth, &mut tracking);
        }
        if let Some((pace, _)) = &self.pace {
            pace.measure(seconds(now_us), truth, &mut tracking);
        }
        tracking
    }

    /// Decides what to do until the next look.
    fn look(&mut self, now_us: i64, view: &View) {
        match &mut self.holding {
            SpeedHolding::None => {}
            SpeedHolding::Exact => self.held.hold_speed = true,
            SpeedHolding::ByTorque(cruise) if now_us > self.keep_throttle_from_us => {
                cruise.keep(view, &mut self.held);
            }
            SpeedHolding::ByTorque(cruise) => cruise.look(view, &mut self.held),
        }
        if let Some(correction) = &mut self.correction {
            correction.look(now_us, view);
        }
        if let Some(path) = &mut self.path {
            path.look(view);
        }
        if let Some((pace, feet)) = &mut self.pace {
            feet.look(pace.look(seconds(now_us), view), view, &mut self.held);
        }
    }

    /// Sets the driver's part of each step's input, and notes the controls at each step's end.
    pub fn plan(
        &mut self,
        now_us: i64,
        truth: &Truth,
        inputs: &mut [Input],
        ends: &mut [Controls],
    ) {
        let step_s = seconds(self.clock.step_us);
        let mut end_us = now_us;
        for (input, noted) in inputs.iter_mut().zip(ends) {
            let mut end = self.tables.advance();
            if end_us >= self.next_look_us {
                self.look(end_us, &View::of(truth, seconds(end_us - now_us)));
                self.next_look_us += LOOK_US;
            }
            if end_us >= self.coast_from_us {
                (self.holding, self.coast_from_us) = (SpeedHolding::None, i64::MAX);
                (self.held.accelerator, self.held.drive_nm) = (0.0, [0.0; 4]);
                self.held.hold_speed = false;
            }
            end_us += self.clock.step_us;
            let middle_s = || seconds(end_us) - step_s / 2.0;
            if let Some(correction) = &mut self.correction {
                end.steering_wheel_deg += correction.turn_deg(step_s);
            }
            if let Some(path) = &mut self.path {
                end.steering_wheel_deg += path.turn_deg(step_s);
            }
            if let Some((pace, feet)) = &mut self.pace {
                pace.step(middle_s(), step_s);
                end.master_pressure_bar += feet.press_bar(step_s);
            }
            if let Some(added) = &self.added {
                end = added.to_controls(end, &self.most);
            }
            let start = std::mem::replace(&mut self.controls, end);
            *noted = end;
            hold(&self.held, input);
            input.master_bar =
                [(0.5 * (start.master_pressure_bar + end.master_pressure_bar)) as f32; 2];
            input.steer_rad = (0.5
                * (start.steering_wheel_deg + end.steering_wheel_deg)
                * self.road_rad_per_wheel_deg) as f32;
            if let Some(torques) = &self.torques {
                torques.add_to(input, middle_s());
            }
            if let Some(added) = &self.added {
                input.accelerator = added.to_accelerator(input.accelerator);
            }
        }
    }
}
