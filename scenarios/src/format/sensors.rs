//! `[sensors]`.

use brakebench_text::Error;
use documented::DocumentedFields;
use serde::{Serialize, Serializer, ser::SerializeMap};

use super::keys::{Field, Key, Keys, Section};
use super::rig::Rig;
use crate::input::tree::Node;
pub use equipment::OptionalSensor;

/// The key names of a [`Channel`] whose signal is in `$unit`.
macro_rules! names {
    ($unit:literal) => {
        [
            concat!("noise_", $unit),
            concat!("offset_", $unit),
            concat!("bias_", $unit),
            concat!("resolution_", $unit),
            "gain_percent",
            "period_ms",
            "latency_ms",
        ]
    };
}

// After the macro, which it uses.
mod equipment;

table! {
    /// The `[sensors]` table.
    pub struct Sensors {
        /// A factor on the noise of every sensor and on the tooth error.
        noise_scale: f64 = 1.0, 0.0..=100.0;
        /// The four wheel-speed sensors.
        wheel_speed: WheelSpeed = WheelSpeed::default();
        /// The yaw-rate sensor.
        yaw_rate: Channel = Channel {
            noise: 0.1,
            offset: 1.0,
            gain_percent: 1.5,
            ..Channel::on_bus(names!("degps"))
        };
        /// The longitudinal accelerometer.
        ax: Channel = Channel::ACCELEROMETER;
        /// The lateral accelerometer.
        ay: Channel = Channel::ACCELEROMETER;
        /// The steering-angle sensor.
        steering_wheel: Channel = Channel {
            offset: 2.0,
            resolution: 0.1,
            ..Channel::on_bus(names!("deg"))
        };
        /// The pressure sensor at the master cylinder.
        master_pressure: Channel = Channel {
            noise: 0.3,
            ..Channel::exact(names!("bar"))
        };
        /// The sensors that this car has beside those of every car.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        optional: Vec<OptionalSensor> = Vec::new();
        /// The force sensor in each electromechanical caliper.
        #[serde(skip_serializing_if = "Option::is_none")]
        clamp_force: Option<Channel> = None;
        /// The optional pressure sensor at each hydraulic caliper.
        #[serde(skip_serializing_if = "Option::is_none")]
        wheel_pressure: Option<Channel> = None;
        /// The optional sensor of the speed over the ground.
        #[serde(skip_serializing_if = "Option::is_none")]
        ground_speed: Option<Channel> = None;
    }
    also {
        /// What the values started from.
        preset: Rig = Rig::Production;
    }
}

table! {
    /// A toothed wheel and the timer that captures its edges.
    pub struct WheelSpeed {
        /// Whether the controller gets the true wheel speed, in place of the one computed from
        /// tooth edges.
        exact: bool = false;
        /// The number of teeth on the tone wheel.
        teeth: u64 = 48, 4..=1024;
        /// The standard deviation of each tooth's position, as a share of the pitch.
        tooth_error_percent: f64 = 0.3, 0.0..=10.0;
        /// The resolution of the timer that captures the edges.
        capture_us: u64 = 1, 1..=1000;
        /// Where the count of edges stands when the warm-up drive begins, or the run if it has none.
        #[serde(skip_serializing_if = "Option::is_none")]
        edge_count_start: Option<u64> = None, 0..=u32::MAX as u64;
        /// The standard deviation of white noise that is added to the speed.
        noise_mps: f64 = 0.0, 0.0..=10.0;
        /// The age of a reading when it reaches the controller.
        latency_ms: f64 = 0.0, 0.0..=1000.0;
    }
}

plain_section!(WheelSpeed);

impl Sensors {
    /// Whether `noise_scale` has anything to scale.
    pub(crate) fn has_noise(&self) -> bool {
        let wheels = &self.wheel_speed;
        (self
            .channels()
            .into_iter()
            .map(|(_, channel)| channel.noise))
        .chain(
            [self.clamp_force, self.wheel_pressure, self.ground_speed]
                .iter()
                .flatten()
                .map(|channel| channel.noise),
        )
        .chain([wheels.noise_mps, wheels.tooth_error_percent])
        .any(|noise| noise > 0.0)
    }
}

/// The errors and timing of one sensor, in the unit of its signal. Its keys end in that unit.
#[derive(Clone, Copy, Debug, PartialEq, DocumentedFields)]
pub struct Channel {
    /// The standard deviation of white noise.
    pub noise: f64,
    /// The bound of a random offset. Each run draws one between minus and plus this value.
    pub offset: f64,
    /// A fixed offset, which adds to the random one.
    pub bias: f64,
    /// The step to which readings are rounded, or 0 for no rounding.
    pub resolution: f64,
    /// The bound of a random gain error. Each run draws one between minus and plus this value.
    pub gain_percent: f64,
    /// The time between samples, or 0 for a sample at every controller tick.
    pub period_ms: f64,
    /// The age of a sample when it reaches the controller.
    pub latency_ms: f64,
    /// The keys of the fields above, in their order.
    names: [&'static str; 7],
}

impl Channel {
    const ACCELEROMETER: Self = Self {
        noise: 0.15,
        offset: 0.25,
        gain_percent: 1.5,
        ..Self::on_bus(names!("mps2"))
    };

    const fn exact(names: [&'static str; 7]) -> Self {
        Self {
            noise: 0.0,
            offset: 0.0,
            bias: 0.0,
            resolution: 0.0,
            gain_percent: 0.0,
            period_ms: 0.0,
            latency_ms: 0.0,
            names,
        }
    }

    const fn on_bus(names: [&'static str; 7]) -> Self {
        Self {
            period_ms: 10.0,
            latency_ms: 10.0,
            ..Self::exact(names)
        }
    }

    /// Each key with its value and range.
    fn fields(&mut self) -> impl Iterator<Item = (&'static str, (&mut f64, super::keys::Range))> {
        let most = if self.names[0].ends_with("_n") {
            10_000.0
        } else {
            100.0
        };
        self.names.into_iter().zip([
            (&mut self.noise, 0.0..=most),
            (&mut self.offset, 0.0..=most),
            (&mut self.bias, -10.0 * most..=10.0 * most),
            (&mut self.resolution, 0.0..=most),
            (&mut self.gain_percent, 0.0..=50.0),
            (&mut self.period_ms, 0.0..=1000.0),
            (&mut self.latency_ms, 0.0..=1000.0),
        ])
    }
}

impl Section for Channel {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        for (name, meaning) in self.names.into_iter().zip(Self::FIELD_DOCS) {
            keys.describe(&[(name, meaning)]);
        }
        self.fields()
            .try_for_each(|(name, (value, range))| keys.read(name, value, &range))
    }
}

impl Serialize for Channel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.names.len()))?;
        for (name, (value, _)) in { *self }.fields() {
            map.serialize_entry(name, value)?;
        }
        map.end()
    }
}

impl Sensors {
    /// How many sampled sensors there are.
    pub const CHANNELS: usize = 5;

    /// The sampled sensors with their names, in the order in which they follow the wheels in
    /// [`Part::Sensor`](crate::Part::Sensor).
    pub fn channels(&self) -> [(&'static str, &Channel); Self::CHANNELS] {
        [
            ("yaw_rate", &self.yaw_rate),
            ("ax", &self.ax),
            ("ay", &self.ay),
            ("steering_wheel", &self.steering_wheel),
            ("master_pressure", &self.master_pressure),
        ]
    }
}

impl Section for Sensors {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        self.preset = Rig::read(keys)?;
        if self.preset == Rig::Ideal {
            self.wheel_speed.exact = true;
            self.wheel_speed.tooth_error_percent = 0.0;
            for channel in [
                &mut self.yaw_rate,
                &mut self.ax,
                &mut self.ay,
                &mut self.steering_wheel,
                &mut self.master_pressure,
            ] {
                *channel = Channel::exact(channel.names);
            }
        }
        self.read_with_equipment(keys)
    }
}

optional_section!(Channel, Channel::ACCELEROMETER);
