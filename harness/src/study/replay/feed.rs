//! What a controller receives at each tick of a log.

use brakebench_plant::{Gear, WHEELS};
use brakebench_reports::quantity;
use brakebench_scenarios::{Error, Scenario, did_you_mean};

use crate::log::{Cursor, Log, Signal};
use crate::rig::Edges;
use crate::run::SKIPPED_COLUMN;
use crate::signal::Sensed;

/// Ours: no wheel is this fast, so the log's unit is wrong.
const ABSURD_MPS: f64 = 300.0;

/// Puts a value into its place, for a wheel if it belongs to one.
type Put = fn(&mut Sensed, usize, f64);

/// A sensor's name without `sensor.`, with `*` for each wheel.
type Input = (&'static str, Put);

const NEEDED: &[Input] = &[
    ("wheel_speed_*_mps", |to, wheel, value| {
        to.wheels[wheel].speed_mps = value
    }),
    ("yaw_rate_degps", |to, _, value| to.yaw_rate_degps = value),
    ("ax_mps2", |to, _, value| to.ax_mps2 = value),
    ("ay_mps2", |to, _, value| to.ay_mps2 = value),
    ("steering_wheel_deg", |to, _, value| {
        to.steering_wheel_deg = value
    }),
    ("master_pressure_bar", |to, _, value| {
        to.master_pressure_bar = value
    }),
];
const NEEDED_IN_GEAR: &[Input] = &[
    ("drive_torque_*_nm", |to, wheel, value| {
        to.drive.torque_nm[wheel] = value
    }),
    ("drive_demand_*_nm", |to, wheel, value| {
        to.drive.demand_nm[wheel] = value
    }),
    ("engine_speed_rpm", |to, _, value| {
        to.drive.engine_speed_rpm = value
    }),
    ("accelerator_percent", |to, _, value| {
        to.drive.accelerator_percent = value
    }),
    ("gear", |to, _, value| to.drive.gear = value as i32),
    ("shifting", |to, _, value| to.drive.shifting = value != 0.0),
];
/// Without them, every tick has a fresh message.
const AGES: &[Input] = &[
    ("inertial_age_us", |to, _, value| {
        to.inertial_age_us = value as u32
    }),
    ("steering_age_us", |to, _, value| {
        to.steering_age_us = value as u32
    }),
];
/// They mean something only together, and at the ticks at which they were recorded.
const TIMING: &[Input] = &[
    ("time_us", |to, _, value| to.time_us = value as u32),
    ("edge_count_*", |to, wheel, value| {
        to.wheels[wheel].edge_count = value as u32
    }),
    ("last_edge_*_us", |to, wheel, value| {
        to.wheels[wheel].last_edge_us = value as u32
    }),
];

struct Bound<'a> {
    cursor: Cursor<'a>,
    wheel: usize,
    put: Put,
}

pub struct Feed<'a> {
    inputs: Vec<Bound<'a>>,
    skipped: Option<Cursor<'a>>,
    edges: Option<Edges>,
}

/// What the controller was given, if the log tells that from the true value.
fn sensor<'a>(log: &'a Log, name: &str) -> Option<&'a Signal> {
    log.signal(&format!("sensor.{name}")).or(log.signal(name))
}

/// The names of the log's signals that a controller can be given.
pub fn sensor_names(log: &Log) -> Vec<String> {
    let patterns = NEEDED.iter().chain(NEEDED_IN_GEAR);
    let names = patterns.flat_map(|(pattern, _)| WHEELS.map(|wheel| pattern.replace('*', wheel)));
    (names.filter_map(|name| Some(sensor(log, &name)?.name.clone()))).collect()
}

fn check_speeds(log: &Log) -> Result<(), Error> {
    let mut speeds = WHEELS
        .iter()
        .filter_map(|wheel| sensor(log, &format!("wheel_speed_{wheel}_mps")));
    speeds
        .find(|speed| speed.peak() > ABSURD_MPS)
        .map_or(Ok(()), |speed| {
            let (name, peak) = (&speed.name, quantity(speed.peak(), "m/s"));
            let cause = format!("`{name}` reaches {peak}; check its `unit` and `scale` in the map");
            Err(Error::in_file(log.path(), cause))
        })
}

/// The inputs that the log has, and the names of the others.
fn bind<'a>(log: &'a Log, inputs: &[Input]) -> (Vec<Bound<'a>>, Vec<String>) {
    let (mut bound, mut missing) = (Vec::new(), Vec::new());
    for &(pattern, put) in inputs {
        let count = if pattern.contains('*') { 4 } else { 1 };
        for (wheel, letters) in WHEELS.into_iter().enumerate().take(count) {
            let name = pattern.replace('*', letters);
            match sensor(log, &name) {
                Some(signal) => bound.push(Bound {
                    cursor: signal.cursor(),
                    wheel,
                    put,
                }),
                None => missing.push(name),
            }
        }
    }
    (bound, missing)
}

fn read(inputs: &mut [Bound<'_>], time_us: i64) -> Sensed {
    let mut sensed = Sensed::default();
    for Bound { cursor, wheel, put } in inputs {
        put(&mut sensed, *wheel, cursor.at(time_us));
    }
    sensed
}

impl<'a> Feed<'a> {
    pub fn new(log: &'a Log, scenario: &Scenario, period_us: i64) -> Result<Self, Error> {
        let in_gear = scenario.driver.gear.0 != Gear::Neutral;
        let needed = [NEEDED, if in_gear { NEEDED_IN_GEAR } else { &[] }].concat();
        let (mut inputs, missing) = bind(log, &needed);
        if !missing.is_empty() {
            return Err(Error::in_file(log.path(), lacking(log, &missing)));
        }
        inputs.extend(bind(log, AGES).0);

        let (timing, untimed) = bind(log, TIMING);
        let clock = log.signal("sensor.time_us");
        let (mut skipped, mut edges) = (None, None);
        if untimed.is_empty() && clock.is_some_and(|clock| clock.ticks_with(period_us)) {
            inputs.extend(timing);
            skipped = log.signal(SKIPPED_COLUMN).map(|signal| signal.cursor());
        } else {
            check_speeds(log)?;
            let speeds_mps = read(&mut inputs, 0).wheels.map(|wheel| wheel.speed_mps);
            edges = Some(Edges::new(scenario, period_us, speeds_mps));
        }
        Ok(Self {
            inputs,
            skipped,
            edges,
        })
    }

    /// Whether the log holds exactly what a controller of this period received.
    pub fn is_as_received(&self) -> bool {
        self.edges.is_none()
    }

    /// The signals of the next tick, and whether the controller missed it.
    pub fn at(&mut self, time_us: i64) -> (Sensed, bool) {
        let mut sensed = read(&mut self.inputs, time_us);
        if let Some(edges) = &mut self.edges {
            edges.complete(&mut sensed);
        }
        let skipped = self.skipped.as_mut();
        (
            sensed,
            skipped.is_some_and(|skipped| skipped.at(time_us) != 0.0),
        )
    }
}

fn lacking(log: &Log, missing: &[String]) -> String {
    let is_misspelt = |name: &&str| did_you_mean(name, [&missing[0]]).contains("did you mean");
    let needed = |name: &str| {
        NEEDED.iter().any(|(pattern, _)| {
            WHEELS
                .iter()
                .any(|wheel| pattern.replace('*', wheel) == name)
        })
    };
    let mut others = log
        .signals()
        .iter()
        .map(|signal| signal.name.as_str())
        .filter(|name| !needed(name));
    let hint = others
        .find(is_misspelt)
        .map(|name| format!(" (it has `{name}`)"));
    format!(
        "the controller needs `{}`, which the log lacks{}. Under `[signals]` in the `--map`, name \
         its column, or state a constant: `{} = 0`",
        missing.join("`, `"),
        hint.unwrap_or_default(),
        missing[0]
    )
}
