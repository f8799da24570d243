//! What a controller receives at each tick of a log.

use brakebench_interface::PedalMap;
use brakebench_interface::Sensed;
use brakebench_interface::ports::{Group, SENSOR_PORTS, SensorPort};
use brakebench_logs::{Cursor, Log, Signal};
use brakebench_plant::WHEELS;
use brakebench_scenarios::Scenario;
use brakebench_sim::ecu::setup_of;
use brakebench_sim::rig::Edges;
use brakebench_sim::run::SKIPPED_COLUMN;
use brakebench_text::{Error, closest, quantity};

/// Ours: no wheel is this fast, so the log's unit is wrong.
const ABSURD_MPS: f64 = 300.0;

struct Bound<'a> {
    cursor: Cursor<'a>,
    wheel: usize,
    put: fn(&mut Sensed, usize, f64),
}

pub struct Feed<'a> {
    inputs: Vec<Bound<'a>>,
    skipped: Option<Cursor<'a>>,
    edges: Option<Edges>,
    pedal: PedalMap,
}

/// What the controller was given, if the log tells that from the true value.
fn sensor<'a>(log: &'a Log, name: &str) -> Option<&'a Signal> {
    log.signal(&format!("sensor.{name}")).or(log.signal(name))
}

/// The names of the log's signals that a controller can be given.
pub fn sensor_names(log: &Log) -> Vec<String> {
    let names = ports_of(&[Group::Measured, Group::Powertrain]).flat_map(SensorPort::columns);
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

fn ports_of(groups: &[Group]) -> impl Iterator<Item = &'static SensorPort> {
    (SENSOR_PORTS.iter()).filter(|port| groups.contains(&port.group))
}

/// The inputs of these `groups` that the log has, and the names of the others.
fn bind<'a>(log: &'a Log, groups: &[Group]) -> (Vec<Bound<'a>>, Vec<String>) {
    let (mut bound, mut missing) = (Vec::new(), Vec::new());
    for port in ports_of(groups) {
        for (wheel, name) in port.columns().enumerate() {
            match sensor(log, &name) {
                Some(signal) => bound.push(Bound {
                    cursor: signal.cursor(),
                    wheel,
                    put: port.write,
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
        let in_gear = scenario.uses_powertrain();
        let needed: &[Group] = match in_gear {
            true => &[Group::Measured, Group::Powertrain],
            false => &[Group::Measured],
        };
        let (mut inputs, missing) = bind(log, needed);
        if !missing.is_empty() {
            return Err(Error::in_file(log.path(), lacking(log, &missing)));
        }
        inputs.extend(bind(log, &[Group::Optional, Group::Equipment]).0);

        let (timing, untimed) = bind(log, &[Group::Timing]);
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
            pedal: PedalMap::new(&setup_of(scenario)),
        })
    }

    /// Whether the log holds exactly what a controller of this period received.
    pub fn is_as_received(&self) -> bool {
        self.edges.is_none()
    }

    /// The signals of the next tick, and whether the controller missed it.
    pub fn at(&mut self, time_us: i64) -> (Sensed, bool) {
        let mut sensed = read(&mut self.inputs, time_us);
        sensed.brake_request_nm = self.pedal.torques_nm([sensed.master_pressure_bar; 4]);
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
    let needed = Vec::from_iter(ports_of(&[Group::Measured]).flat_map(SensorPort::columns));
    let names = log.signals().iter().map(|signal| &signal.name);
    let hint = (names.filter(|name| !needed.contains(name)))
        .find(|name| closest(name, [missing[0].as_str()]).is_some())
        .map(|name| format!(" (it has `{name}`)"));
    format!(
        "the controller needs `{}`, which the log lacks{}. Under `[signals]` in the `--map`, name \
         its column, or state a constant: `{} = 0`",
        missing.join("`, `"),
        hint.unwrap_or_default(),
        missing[0]
    )
}
