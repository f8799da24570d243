//! The charts of one stop.

use brakebench_logs::Sampled;
use brakebench_reports::{Chart, Colour, Limit, Series, Style, WHEEL_LINES};
use brakebench_sim::judge::braking::Braking;

/// Draws the signals of `stop`, under titles that end in `label`.
pub struct Charts<'a> {
    pub stop: &'a Braking<'a>,
    pub label: &'a str,
}

impl Charts<'_> {
    fn line(&self, label: &str, signal: &Sampled) -> Series {
        let onset_s = self.stop.onset_s;
        let samples = signal.between(onset_s - 0.25, self.stop.end_s);
        Series::line(
            label,
            samples.map(|[time_s, value]| [time_s - onset_s, value]),
        )
    }

    fn empty(&self, name: &str, unit: &str) -> Chart {
        let title = format!("{name}: {}", self.label);
        Chart::new(
            title,
            "Time since the pedal moved (s)",
            format!("{name} ({unit})"),
        )
    }

    /// One signal, showing at least `include`.
    pub fn of(&self, name: &str, unit: &str, signal: &Sampled, include: [f64; 2]) -> Chart {
        let mut chart = self.empty(name, unit);
        chart.y.include = Some(include);
        chart.with(self.line("", signal).styled(Style::Bold))
    }

    fn with_wheels(&self, chart: Chart, name: [&str; 2], factor: f64) -> Chart {
        let signals = self.stop.wheels(name).unwrap_or_default();
        let lines = (signals.iter().zip(WHEEL_LINES)).map(|(signal, (wheel, _, colour))| {
            self.line(&wheel.to_uppercase(), &signal.map(|value| value * factor))
                .coloured(colour)
        });
        lines.fold(chart, Chart::with)
    }

    /// Of the car and its wheels.
    pub fn speeds(&self) -> Chart {
        let car = self.line("car", &self.stop.speed_kph).styled(Style::Bold);
        let chart = self
            .empty("Speed", "km/h")
            .with(car.coloured(Colour::Black));
        self.with_wheels(chart, ["wheel_speed_", "_mps"], 3.6)
    }

    /// Of the wheels, if the record has them.
    pub fn pressures(&self) -> Option<Chart> {
        let chart = self.with_wheels(self.empty("Pressure", "bar"), ["pressure_", "_bar"], 1.0);
        Some(chart).filter(|chart| !chart.series.is_empty())
    }

    /// With a labelled level drawn in, if there is one.
    pub fn deceleration(&self, level: Option<(String, f64)>) -> Chart {
        let signal = self.stop.deceleration_mps2();
        let mut chart = self.of("Deceleration", "m/s²", &signal, [0.0, 1.0]);
        chart.limits.extend(level.map(|(label, y)| Limit {
            label,
            y,
            spans: Vec::new(),
        }));
        chart
    }

    /// Of the centre of gravity from its line, if the record has it.
    pub fn offset(&self) -> Option<Chart> {
        let offset_m = self.stop.offset_m([0.0; 2]).ok()?;
        Some(self.of("Offset to the left", "m", &offset_m, [-0.5, 0.5]))
    }
}
