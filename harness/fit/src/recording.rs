//! A log on one even grid, with its dropouts marked and its spikes removed.

use brakebench_logs::Log;
use brakebench_plant::{Vehicle, WHEELS};

const ROW_US: i64 = 10_000;
pub const ROW_S: f64 = ROW_US as f64 / 1e6;
/// The speed that the plant follows is the mean over this many rows to either side.
const SMOOTHING_ROWS: usize = 15;

/// A signal that a fit can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Speed,
    Steering,
    YawRate,
    Sideslip,
    Ax,
    Ay,
    Accelerator,
    Gear,
    Brake,
    Intervention,
}

impl Channel {
    /// In the order of the variants.
    const NAMES: [&str; 10] = [
        "vx_mps",
        "steering_wheel_deg",
        "yaw_rate_degps",
        "sideslip_deg",
        "ax_mps2",
        "ay_mps2",
        "accelerator_percent",
        "gear",
        "master_pressure_bar",
        "intervention",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// The signals of one log that a fit can use.
pub struct Recording {
    pub(super) name: String,
    pub(super) rows: usize,
    /// What was assumed or bridged in the log.
    pub warnings: Vec<String>,
    /// Empty if not logged, and NaN in a dropout.
    columns: [Vec<f64>; Channel::NAMES.len()],
    smooth_speed_mps: Vec<f64>,
}

impl Recording {
    /// `vehicle` tells which wheels are not driven, should their speeds be the only ones logged.
    pub fn of(log: &Log, vehicle: &Vehicle) -> Self {
        let column = |name: &str| {
            let signal = (log.signal(name)).or(log.signal(&format!("sensor.{name}")))?;
            Some(despiked(&log.measured(signal, ROW_US)))
        };
        let rolling = || {
            let axle = &WHEELS[if vehicle.front_drive_share < 0.5 {
                0
            } else {
                2
            }..];
            let [left, right] =
                [0, 1].map(|side| column(&format!("wheel_speed_{}_mps", axle[side])));
            Some(paired(&left?, &right?, |left, right| (left + right) / 2.0))
        };
        let mut columns = Channel::NAMES.map(|name| column(name).unwrap_or_default());
        let [speed, _, _, sideslip, ..] = &mut columns;
        if speed.is_empty() {
            *speed = column("speed_mps").or_else(rolling).unwrap_or_default();
        }
        if sideslip.is_empty() {
            let leftward = column("vy_mps").unwrap_or_default();
            *sideslip = paired(&leftward, speed, |vy, vx| libm::atan2(vy, vx).to_degrees());
        }
        Self {
            name: log.path().display().to_string(),
            rows: log.ticks(ROW_US).count(),
            warnings: log.warnings().collect(),
            smooth_speed_mps: smoothed(speed),
            columns,
        }
    }

    pub(super) fn has(&self, channel: Channel) -> bool {
        !self.columns[channel as usize].is_empty()
    }

    /// NaN where nothing was measured.
    pub(super) fn at(&self, channel: Channel, row: usize) -> f64 {
        let column = &self.columns[channel as usize];
        column.get(row).copied().unwrap_or(f64::NAN)
    }

    pub(super) fn smooth_speed_mps(&self, row: usize) -> f64 {
        self.smooth_speed_mps[row]
    }
}

fn paired(first: &[f64], second: &[f64], join: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    first
        .iter()
        .zip(second)
        .map(|(&a, &b)| join(a, b))
        .collect()
}

/// The median of five, which leaves ramps and steps as they are.
fn despiked(values: &[f64]) -> Vec<f64> {
    let mut medians = values.to_vec();
    for (first, window) in values.array_windows::<5>().enumerate() {
        if !window.iter().any(|value| value.is_nan()) {
            let mut sorted = *window;
            sorted.sort_unstable_by(f64::total_cmp);
            medians[first + 2] = sorted[2];
        }
    }
    medians
}

fn smoothed(values: &[f64]) -> Vec<f64> {
    let mean = |row: usize| {
        let reach = SMOOTHING_ROWS.min(row).min(values.len() - 1 - row);
        let window = &values[row - reach..=row + reach];
        window.iter().sum::<f64>() / window.len() as f64
    };
    (0..values.len()).map(mean).collect()
}
