//! Which signals share a chart against time, and how each is drawn.

use super::WHEEL_LINES;
use crate::{Colour, Style};

pub const SPEED: &str = "Speed";
pub const SLIP: &str = "Slip";
pub const PRESSURE: &str = "Brake pressure";
/// What begins the name of a sensor's reading.
pub const SENSED: &str = "sensor.";
/// Stands for a wheel's letters in a column name.
pub const WHEEL: &str = "{wheel}";
const ESTIMATE: &str = "controller's estimate";

/// One chart against time.
#[derive(Clone, Copy)]
pub struct Topic<'a> {
    pub title: &'a str,
    /// The signal of the whole car, and its label.
    pub main: Option<(&'a str, &'a str)>,
    /// The signal of each wheel.
    pub per_wheel: Option<&'a str>,
    /// The controller's estimate of the main signal.
    pub estimate: Option<&'a str>,
    /// −1 draws the signals upside down.
    pub sign: f64,
    /// The chart is left out unless a signal is checked or grows larger than this.
    pub least: f64,
    pub wide: bool,
}

pub const fn topic<'a>(title: &'a str, signal: &'a str, least: f64) -> Topic<'a> {
    Topic {
        title,
        main: Some((signal, "")),
        per_wheel: None,
        estimate: None,
        sign: 1.0,
        least,
        wide: false,
    }
}

pub const TOPICS: [Topic; 16] = [
    Topic {
        main: Some(("vx_mps", "car")),
        per_wheel: Some("wheel_speed_{wheel}_mps"),
        estimate: Some("controller.speed_mps"),
        wide: true,
        ..topic(SPEED, "", 0.0)
    },
    Topic {
        main: None,
        per_wheel: Some("slip_{wheel}"),
        wide: true,
        ..topic(SLIP, "", 0.01)
    },
    Topic {
        main: Some(("master_pressure_bar", "master cylinder")),
        per_wheel: Some("pressure_{wheel}_bar"),
        wide: true,
        ..topic(PRESSURE, "", 0.5)
    },
    Topic {
        main: None,
        per_wheel: Some("clamp_force_{wheel}_n"),
        wide: true,
        ..topic("Clamp force", "", 100.0)
    },
    Topic {
        sign: -1.0,
        ..topic("Deceleration", "ax_mps2", 0.6)
    },
    topic("Steering wheel angle", "steering_wheel_deg", 1.0),
    topic("Yaw rate", "yaw_rate_degps", 1.0),
    Topic {
        estimate: Some("controller.sideslip_deg"),
        ..topic("Sideslip", "sideslip_deg", 1.0)
    },
    topic("Lateral acceleration", "ay_mps2", 1.0),
    topic("Roll", "roll_deg", 1.0),
    topic("Pitch", "pitch_deg", 1.0),
    Topic {
        main: None,
        per_wheel: Some("lift_{wheel}_m"),
        ..topic("Wheel lift", "", 0.001)
    },
    Topic {
        main: None,
        per_wheel: Some("drive_torque_{wheel}_nm"),
        ..topic("Drive torque", "", 1.0)
    },
    topic("Engine speed", "engine_speed_rpm", 1.0),
    topic("Heading", "yaw_deg", f64::INFINITY),
    topic("Lateral position", "y_m", f64::INFINITY),
];

impl Topic<'_> {
    /// The columns drawn, topmost first: name, label, colour and style.
    pub fn lines(&self) -> Vec<(String, &str, Colour, Style)> {
        let estimate = |name: &str| (name.to_owned(), ESTIMATE, Colour::Green, Style::Dashed);
        let mut lines = Vec::from_iter(self.estimate.map(estimate));
        if let Some((signal, label)) = self.main {
            lines.push(match self.per_wheel {
                Some(_) => (signal.to_owned(), label, Colour::Black, Style::Bold),
                None => (signal.to_owned(), label, Colour::Blue, Style::Line),
            });
        }
        if let Some(pattern) = self.per_wheel {
            let line = |(wheel, label, colour)| {
                (pattern.replace(WHEEL, wheel), label, colour, Style::Line)
            };
            lines.extend(WHEEL_LINES.map(line));
        }
        lines
    }

    /// Whether it draws `signal`, or the true value of which that is a reading.
    pub fn draws(&self, signal: &str) -> bool {
        let signal = signal.strip_prefix(SENSED).unwrap_or(signal);
        self.lines().iter().any(|(name, ..)| name == signal)
    }

    /// A chart of nothing but the signal or signals called `family`.
    pub fn of_family<'a>(family: &'a str, title: &'a str) -> Topic<'a> {
        match family.contains(WHEEL) {
            true => Topic {
                main: None,
                per_wheel: Some(family),
                ..topic(title, "", 0.0)
            },
            false => topic(title, family, 0.0),
        }
    }
}

/// A column's name with [`WHEEL`] for its wheel, so that the four share a chart.
pub fn family_of(signal: &str) -> String {
    let is_wheel = |word| WHEEL_LINES.iter().any(|&(wheel, ..)| wheel == word);
    let words = signal
        .split('_')
        .map(|word| if is_wheel(word) { WHEEL } else { word });
    words.collect::<Vec<_>>().join("_")
}
