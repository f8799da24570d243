//! The sensors that only some cars have. Their figures are ours.

use brakebench_plant::WHEELS;
use brakebench_text::Error;
use serde::Serialize;

use super::{Channel, Sensors};
use crate::format::keys::{Field, Key, Keys, choose};
use crate::input::tree::Node;
use crate::{Rig, Scenario};

/// Within 2 % of the range of either caliper.
const CLAMP_FORCE: Channel = Channel {
    noise: 20.0,
    offset: 180.0,
    gain_percent: 1.0,
    ..Channel::exact(names!("n"))
};
const WHEEL_PRESSURE: Channel = Channel {
    noise: 0.3,
    offset: 0.5,
    gain_percent: 1.0,
    ..Channel::exact(names!("bar"))
};
const GROUND_SPEED: Channel = Channel {
    noise: 0.05,
    gain_percent: 0.5,
    ..Channel::on_bus(names!("mps"))
};

/// A sensor that a scenario may add to its car.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum OptionalSensor {
    /// At each hydraulic caliper.
    WheelPressure,
    /// Each wheel-speed sensor also tells which way its wheel turns.
    WheelDirection,
    /// Along the car.
    GroundSpeed,
}

impl OptionalSensor {
    const NAMED: [(&str, Self); 3] = [
        ("wheel-pressure", Self::WheelPressure),
        ("wheel-direction", Self::WheelDirection),
        ("ground-speed", Self::GroundSpeed),
    ];
}

several_named!(OptionalSensor, OptionalSensor::NAMED);

impl Sensors {
    /// How many sampled sensors only some cars have.
    pub const EQUIPMENT: usize = 9;
    /// The number of the first of them in [`Part::Sensor`](crate::Part::Sensor).
    pub const FIRST_OF_EQUIPMENT: usize = WHEELS.len() + Self::CHANNELS;

    /// Whether the car has this one.
    pub fn has(&self, sensor: OptionalSensor) -> bool {
        self.optional.contains(&sensor)
    }

    fn preset_of(&self, production: Channel) -> Option<Channel> {
        Some(match self.preset {
            Rig::Production => production,
            Rig::Ideal => Channel::exact(production.names),
        })
    }

    /// Reads all keys. The table of a sensor that the car lacks is kept only if it was given.
    pub(super) fn read_with_equipment(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        [self.clamp_force, self.wheel_pressure, self.ground_speed] =
            [CLAMP_FORCE, WHEEL_PRESSURE, GROUND_SPEED].map(|channel| self.preset_of(channel));
        self.read_keys(keys)?;
        let [has_pressure, has_speed] =
            [OptionalSensor::WheelPressure, OptionalSensor::GroundSpeed]
                .map(|sensor| self.has(sensor));
        for (name, channel, is_fitted) in [
            ("clamp_force", &mut self.clamp_force, false),
            ("wheel_pressure", &mut self.wheel_pressure, has_pressure),
            ("ground_speed", &mut self.ground_speed, has_speed),
        ] {
            channel.take_if(|_| !is_fitted && keys.table.get(name).is_none());
        }
        Ok(())
    }

    pub(crate) fn fit_clamp_force(&mut self) {
        self.clamp_force = self.clamp_force.or(self.preset_of(CLAMP_FORCE));
    }
}

impl Scenario {
    /// Whether `name` is the table of a sensor that its car lacks.
    pub(crate) fn lacks_sensor(&self, name: &str) -> bool {
        match name {
            "clamp_force" => self.is_hydraulic(),
            "wheel_pressure" => !self.sensors.has(OptionalSensor::WheelPressure),
            "ground_speed" => !self.sensors.has(OptionalSensor::GroundSpeed),
            _ => false,
        }
    }

    /// Four clamp forces, four wheel pressures and the ground speed, as far as its car has them.
    pub fn equipment_channels(&self) -> [Option<Channel>; Sensors::EQUIPMENT] {
        let sensors = &self.sensors;
        let [force, pressure, speed] = [
            ("clamp_force", sensors.clamp_force),
            ("wheel_pressure", sensors.wheel_pressure),
            ("ground_speed", sensors.ground_speed),
        ]
        .map(|(name, channel)| channel.filter(|_| !self.lacks_sensor(name)));
        std::array::from_fn(|at| [force, pressure, speed][at / WHEELS.len()])
    }
}
