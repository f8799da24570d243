//! The car's sensors together.

use brakebench_interface::{Clock, Sensed};
use brakebench_plant::Measurable;
use brakebench_scenarios::Scenario;

use super::Controls;
use super::channel::Channel;
use super::faults::Message;
use super::history::{History, Sample};
use super::tone_wheel::ToneWheel;

/// The ECU's clock at time 0. It has been running, so that earlier edges have times too.
pub const ECU_START_US: i64 = 10_000_000;

/// A time of the run on the ECU's clock, which wraps.
pub fn ecu_time_us(time_us: i64) -> u32 {
    (time_us + ECU_START_US) as u32
}

pub struct Sensors {
    history: History,
    wheels: [ToneWheel; 4],
    /// In the order of [`channel_values`].
    channels: [Channel; 5],
}

fn channel_values(measured: &Measurable, controls: Controls) -> [f64; 5] {
    let [ax_mps2, ay_mps2] = measured.felt_mps2.map(f64::from);
    [
        f64::from(measured.yaw_rate_radps).to_degrees(),
        ax_mps2,
        ay_mps2,
        controls.steering_wheel_deg,
        controls.master_pressure_bar,
    ]
}

impl Sensors {
    pub fn new(scenario: &Scenario, clock: Clock, start: &Measurable, controls: Controls) -> Self {
        let specs = &scenario.sensors;
        let named = specs.channels();
        let channels = std::array::from_fn(|index| {
            Channel::new(
                named[index].0,
                index,
                named[index].1,
                specs.noise_scale,
                scenario.seed,
                clock,
            )
        });
        let wheel_speed_mps = start.wheel_speed_mps.map(f64::from);
        let wheels = std::array::from_fn(|wheel| {
            ToneWheel::new(wheel, scenario, clock, wheel_speed_mps[wheel])
        });
        let reach_us = channels
            .iter()
            .map(Channel::reach_us)
            .fold(wheels[0].reach_us(), i64::max);
        let start = Sample {
            channels: channel_values(start, controls),
            wheel_speed_mps,
            rolled_m: [0.0; 4],
        };
        Self {
            history: History::new(clock.step_us, reach_us, start),
            wheels,
            channels,
        }
    }

    /// Takes in the end of one step.
    #[inline]
    pub fn record(&mut self, measured: &Measurable, controls: Controls) {
        self.history.push(
            channel_values(measured, controls),
            measured.wheel_speed_mps.map(f64::from),
        );
    }

    /// Takes this many neighbouring teeth off each tone wheel, and puts all others back.
    pub fn break_teeth(&mut self, missing: [usize; 4]) {
        for (wheel, missing) in self.wheels.iter_mut().zip(missing) {
            wheel.missing_teeth = missing;
        }
    }

    /// The latest message of each sampled sensor, timed from `start_us`.
    pub fn messages(&self, start_us: i64) -> [Message; 5] {
        self.channels
            .each_ref()
            .map(|channel| channel.message(start_us))
    }

    /// Sets all of `sensed` but the powertrain's part.
    pub fn read(&mut self, now_us: i64, sensed: &mut Sensed) {
        let history = &self.history;
        let [yaw_rate, ax, ay, steering_wheel, master_pressure] = &mut self.channels;
        ToneWheel::read_all(&mut self.wheels, history, now_us, &mut sensed.wheels);
        sensed.yaw_rate_degps = yaw_rate.read(history, now_us);
        sensed.ax_mps2 = ax.read(history, now_us);
        sensed.ay_mps2 = ay.read(history, now_us);
        sensed.steering_wheel_deg = steering_wheel.read(history, now_us);
        sensed.master_pressure_bar = master_pressure.read(history, now_us);
        sensed.time_us = ecu_time_us(now_us);
        sensed.inertial_age_us = yaw_rate
            .age_us(now_us)
            .max(ax.age_us(now_us))
            .max(ay.age_us(now_us));
        sensed.steering_age_us = steering_wheel.age_us(now_us);
    }
}
