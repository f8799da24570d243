//! Measured data with the faults that loggers, sensors and drivers put into it.

mod can;
mod can_damage;
mod clocks;
mod drafts;
mod faults;
mod headers;
mod manoeuvre;
#[path = "../damage/mutation.rs"]
mod mutation;
mod pedal;
#[path = "../support/mod.rs"]
mod support;
mod units;

use support::{Desk, Printed};

/// 100 km/h.
const START_MPS: f64 = 100.0 / 3.6;
/// At 9 m/s²: the square of the speed over twice that.
const STOP_M: f64 = START_MPS * START_MPS / 18.0;

const ALL: &str = "speed_mps master_pressure_bar x_m y_m ax_mps2 yaw_deg yaw_rate_degps \
    wheel_speed_fl_mps wheel_speed_fr_mps wheel_speed_rl_mps wheel_speed_rr_mps";
const ALONE: &str = "speed_mps master_pressure_bar";

/// A straight drive at 100 Hz, whose brakes give 0.09 m/s² for each bar.
struct Drive(Vec<(&'static str, Vec<f64>)>);

impl Drive {
    /// Each of `spans` is from, to and the pressure; a negative one stands for the engine.
    fn new(mut mps: f64, spans: &[[f64; 3]]) -> Self {
        let mut columns = Vec::from_iter(ALL.split(' ').map(|name| (name, Vec::new())));
        let mut x_m = 0.0;
        for row in 0..2000 {
            let time_s = f64::from(row) / 100.0 - 0.005;
            let span = spans
                .iter()
                .find(|span| (span[0]..span[1]).contains(&time_s));
            let (bar, last_mps) = (span.map_or(0.0, |span| span[2]), mps);
            mps = (mps - 0.0009 * bar).max(0.0);
            x_m += (mps + last_mps) / 200.0;
            let ax_mps2 = (mps - last_mps) * 100.0;
            let values = [
                mps,
                bar.max(0.0),
                x_m,
                0.0,
                ax_mps2,
                0.0,
                0.0,
                mps,
                mps,
                mps,
                mps,
            ];
            for (column, value) in columns.iter_mut().zip(values) {
                column.1.push(value);
            }
        }
        Self(columns)
    }

    /// From 100 km/h at 2 s.
    fn stop() -> Self {
        Self::new(START_MPS, &[[2.0, 20.0, 100.0]])
    }

    /// Changes the signals whose names start with `name`, given the row and the value.
    fn with(mut self, name: &str, mut change: impl FnMut(usize, f64) -> f64) -> Self {
        for (_, values) in self
            .0
            .iter_mut()
            .filter(|column| column.0.starts_with(name))
        {
            for (row, value) in values.iter_mut().enumerate() {
                *value = change(row, *value);
            }
        }
        self
    }

    fn reading(self, name: &str, rows: std::ops::Range<usize>, wrong: f64) -> Self {
        self.with(
            name,
            |row, value| if rows.contains(&row) { wrong } else { value },
        )
    }

    fn stamped(&self, names: &str, stamp: impl Fn(usize) -> String) -> String {
        let columns = Vec::from_iter(self.0.iter().filter(|column| names.contains(column.0)));
        let mut text = String::from("time_s");
        text.extend(columns.iter().map(|column| format!(",{}", column.0)));
        for row in 0..columns[0].1.len() {
            text += &format!("\n{}", stamp(row));
            text.extend(
                columns
                    .iter()
                    .map(|column| format!(",{:.4}", column.1[row])),
            );
        }
        text + "\n"
    }

    fn csv(&self, names: &str) -> String {
        self.stamped(names, |row| format!("{row}e-2"))
    }
}

/// Evenly distributed within ±1, and the same each time.
fn noise(row: usize) -> f64 {
    xxhash_rust::xxh3::xxh3_64(&row.to_le_bytes()) as f64 / (1_u64 << 63) as f64 - 1.0
}

fn desk(log: &str) -> Desk {
    let desk = Desk::new();
    desk.write("log.csv", log).write(
        "stop.toml",
        "[[check]]\nmetric = 'stopping_distance_m'\nmax = 1000",
    );
    desk
}

fn metric(desk: &Desk, name: &str) -> f64 {
    desk.results()[0]["metrics"][name].as_f64().unwrap()
}

/// The stopping distance, and what was printed.
#[track_caller]
fn judged(log: &str) -> (f64, Printed) {
    let desk = desk(log);
    let printed = desk.expect(0, "judge stop.toml log.csv");
    (metric(&desk, "stopping_distance_m"), printed)
}

#[track_caller]
fn refused(log: &str) -> Printed {
    desk(log).expect(2, "judge stop.toml log.csv")
}
