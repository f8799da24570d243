//! Injected faults: when each is active, and where it takes hold.
//!
//! They wrap the sound rig and draw their own random numbers, so no other signal's noise changes.

mod brakes;
mod messages;
mod reading;

use brakebench_interface::{Clock, Sensed, seconds};
use brakebench_plant::{Input, Measurable};
use brakebench_scenarios::{Fault, FaultKind, Part, Scenario, Sensors, Step};

use super::noise::Noise;
pub use messages::Message;
use messages::MessageLine;
use reading::Memory;

/// Sensors are numbered as in [`Part::Sensor`]; the wheels come first.
const WHEELS: usize = 4;
const SENSORS: usize = WHEELS + super::sensors::CHANNELS;
/// With those that only some cars have.
const ALL_SENSORS: usize = SENSORS + Sensors::EQUIPMENT;

/// The faults of one run.
pub struct Faults {
    each: Vec<Injected>,
    period_us: i64,
    now_us: i64,
    lines: [MessageLine; SENSORS - WHEELS],
    equipment_lines: [MessageLine; Sensors::EQUIPMENT],
    /// Whether any of them ever does.
    misleads_wheels: bool,
    /// What each wheel's sensor took its speed to be, at the end of the last step.
    wheel_speed_mps: [f64; WHEELS],
}

/// One fault and its state.
struct Injected {
    spec: Fault,
    /// When it first starts. One that waits for a condition does not know yet.
    start_us: Option<i64>,
    /// How long it lasts, and the time from one start to the next.
    lasts_us: i64,
    repeat_us: i64,
    /// While it is active, for how long it has been.
    active_us: Option<i64>,
    /// Decides which messages or ticks are lost.
    chance: Noise,
    sensors: [Memory; ALL_SENSORS],
    stuck_opening: Option<f32>,
}

impl Injected {
    fn move_to(&mut self, now_us: i64) {
        let since_us = self.start_us.map(|start_us| now_us - start_us);
        let active_us = since_us
            .filter(|&since_us| since_us >= 0)
            .map(|since_us| since_us % self.repeat_us)
            .filter(|&since_us| since_us < self.lasts_us);
        if self.active_us.is_some() && active_us.is_none() {
            self.stuck_opening = None;
            self.sensors.iter_mut().for_each(Memory::forget);
        }
        self.active_us = active_us;
    }

    fn is(&self, kind: FaultKind, member: usize) -> bool {
        self.spec.kind == kind && self.active_us.is_some() && self.spec.target.has(member)
    }

    fn size(&self) -> f64 {
        self.spec.size.unwrap_or(0.0)
    }

    /// Its size, on the way from `sound` while it ramps.
    fn grown_from(&self, sound: f64) -> f64 {
        let active_s = seconds(self.active_us.unwrap_or(0));
        if active_s >= self.spec.ramp_s {
            return self.size();
        }
        sound + (self.size() - sound) * active_s / self.spec.ramp_s
    }

    /// Whether it takes the message or tick of this time.
    fn strikes(&self, time_us: i64) -> bool {
        self.chance.uniform(time_us) < 2.0 * self.size() - 1.0
    }
}

/// Rounded up.
fn whole_ticks_us(time_s: f64, clock: Clock) -> i64 {
    let late_us = Clock::micros(time_s) + clock.period_us - 1;
    late_us - late_us % clock.period_us
}

/// However short, a fault lasts for a tick, and long enough to meet a message of its sensors.
fn least_us(spec: &Fault, scenario: &Scenario, clock: Clock) -> i64 {
    let standard = scenario
        .sensors
        .channels()
        .map(|(_, channel)| Some(*channel));
    let channels = (WHEELS..).zip(standard.into_iter().chain(scenario.equipment_channels()));
    let struck =
        channels.filter_map(|(sensor, channel)| channel.filter(|_| spec.target.has(sensor)));
    let periods_us = struck.map(|channel| whole_ticks_us(channel.period_ms / 1e3, clock));
    periods_us.fold(clock.period_us, i64::max)
}

impl Faults {
    /// The faults at time 0, if the scenario has any.
    pub fn new(scenario: &Scenario, clock: Clock, start: &Measurable) -> Option<Box<Self>> {
        let inject = |spec: &Fault| {
            let source = |part| Noise::new(scenario.seed, &format!("fault {} {part}", spec.name));
            let at_us = whole_ticks_us(spec.at_s, clock);
            let least_us = least_us(spec, scenario, clock);
            Injected {
                start_us: (spec.when.is_empty() && !scenario.steps_start(spec)).then_some(at_us),
                lasts_us: (spec.duration_s)
                    .map_or(i64::MAX, |lasts_s| Clock::micros(lasts_s).max(least_us)),
                repeat_us: spec.repeat_s.map_or(i64::MAX, Clock::micros),
                active_us: None,
                chance: source(SENSORS),
                sensors: std::array::from_fn(|sensor| {
                    // The number after the standard sensors' is taken by `chance`.
                    Memory::new(source(sensor + usize::from(sensor >= SENSORS)))
                }),
                stuck_opening: None,
                spec: spec.clone(),
            }
        };
        (!scenario.fault.is_empty()).then(|| {
            let mut faults = Box::new(Self {
                each: scenario.fault.iter().map(inject).collect(),
                period_us: clock.period_us,
                now_us: 0,
                lines: Default::default(),
                equipment_lines: Default::default(),
                misleads_wheels: scenario.fault.iter().any(|Fault { target, .. }| {
                    matches!(target.part, Part::Sensor | Part::Wheel)
                        && (0..WHEELS).any(|wheel| target.has(wheel))
                }),
                wheel_speed_mps: start.wheel_speed_mps.map(|speed| speed.abs().into()),
            });
            faults.move_to(0);
            faults
        })
    }

    pub(super) fn move_to(&mut self, now_us: i64) {
        self.now_us = now_us;
        for fault in &mut self.each {
            fault.move_to(now_us);
        }
    }

    /// Says that the conditions of the scenario's fault `index` hold now. The first time that is
    /// so from its `at_s` on, it starts with the next tick. Returns whether that has come about.
    pub fn trigger(&mut self, index: usize) -> bool {
        let fault = &mut self.each[index];
        if self.now_us >= Clock::micros(fault.spec.at_s) {
            fault.start_us.get_or_insert(self.now_us + self.period_us);
        }
        fault.start_us.is_some()
    }

    /// Starts and ends the faults that `step` names, from its first row at `from_us` on.
    pub(super) fn follow(&mut self, step: &Step, from_us: i64) {
        for fault in &mut self.each {
            if step.start_fault.contains(&fault.spec.name) {
                fault.start_us = Some(from_us);
            } else if step.end_fault.contains(&fault.spec.name) {
                fault.start_us = Some(i64::MAX);
            }
            if from_us == self.now_us {
                fault.move_to(from_us);
            }
        }
    }

    /// Whether each of the scenario's faults is active now.
    pub fn active(&self) -> impl Iterator<Item = bool> {
        self.each.iter().map(|fault| fault.active_us.is_some())
    }

    /// Whether the controller misses this tick.
    pub fn skip_tick(&self) -> bool {
        let mut each = self.each.iter();
        each.any(|fault| fault.is(FaultKind::SkippedTicks, 0) && fault.strikes(self.now_us))
    }

    /// The motion that the wheel sensors take for true. Edge count, edge time and speed all follow
    /// from it, so they agree with one another.
    pub(super) fn mislead_wheels(&mut self, measured: &Measurable) -> Measurable {
        let mut misled = *measured;
        if !self.misleads_wheels {
            return misled;
        }
        for (wheel, speed_mps) in misled.wheel_speed_mps.iter_mut().enumerate() {
            let (mut seen_mps, last_mps) = (speed_mps.abs().into(), self.wheel_speed_mps[wheel]);
            for fault in &mut self.each {
                if fault.is(FaultKind::SpareWheel, wheel) {
                    seen_mps /= fault.size();
                } else if fault.spec.target.part == Part::Sensor {
                    seen_mps = fault.corrupt(wheel, self.now_us, seen_mps, last_mps);
                }
            }
            self.wheel_speed_mps[wheel] = seen_mps;
            *speed_mps = (if seen_mps < 0.0 { 0.0 } else { seen_mps as f32 }).copysign(*speed_mps);
        }
        misled
    }

    /// How many teeth each tone wheel lacks now.
    pub(super) fn missing_teeth(&self) -> [usize; WHEELS] {
        std::array::from_fn(|wheel| {
            let each = self.each.iter();
            let gaps = each.filter(|fault| fault.is(FaultKind::MissingTooth, wheel));
            gaps.map(|fault| fault.size() as usize).sum()
        })
    }

    /// Replaces all but the wheels with what gets through of the sound sensors' `latest` messages.
    pub(super) fn deliver(&mut self, latest: [Message; SENSORS - WHEELS], sensed: &mut Sensed) {
        let passed = std::array::from_fn(|line| {
            self.lines[line].pass(latest[line], WHEELS + line, &mut self.each, self.now_us)
        });
        super::sensors::receive(passed, self.now_us, sensed);
    }

    /// The value that gets through from the sensor `index` of those that only some cars have.
    pub(super) fn deliver_equipment(&mut self, index: usize, latest: Message) -> f64 {
        let line = &mut self.equipment_lines[index];
        line.pass(latest, SENSORS + index, &mut self.each, self.now_us)
            .value
    }

    /// Changes what acts on the car in each step of the coming tick.
    pub(super) fn impair(&mut self, inputs: &mut [Input]) {
        for fault in self.each.iter_mut() {
            if fault.active_us.is_some() && fault.spec.target.part != Part::Sensor {
                inputs.iter_mut().for_each(|input| fault.impair(input));
            }
        }
    }
}
