//! The verdict on a manoeuvre rests on the manoeuvre alone, and on sensors that work.

use std::f64::consts::{PI, TAU};

use crate::support::{Desk, Printed, assert_near};
use crate::{START_MPS, STOP_M, metric, noise};

const COLUMNS: &str = "time_s,speed_mps,master_pressure_bar,steering_wheel_deg,x_m,y_m,yaw_deg,\
    yaw_rate_degps,sideslip_deg,wheel_speed_fl_mps,wheel_speed_fr_mps,wheel_speed_rl_mps,\
    wheel_speed_rr_mps,controller.warning_lamp";

/// A point mass at 100 Hz, whose yaw rate is its speed times the steering angle over 40 m.
#[derive(Clone)]
struct Car(Vec<[f64; 14]>);

impl Car {
    fn at(mps: f64) -> Self {
        let mut row = [0.0; 14];
        row[1] = mps;
        row[9..13].fill(mps);
        Self(vec![row])
    }

    /// `inputs` gives the acceleration, pedal and steering at each time from now.
    fn drive(mut self, length_s: f64, inputs: impl Fn(f64) -> [f64; 3]) -> Self {
        for step in 1..=(length_s * 100.0).round() as u32 {
            let [time_s, last_mps, _, _, x_m, y_m, yaw_deg, ..] = self.0[self.0.len() - 1];
            let [mps2, bar, steering_deg] = inputs(f64::from(step) / 100.0);
            let mps = (last_mps + mps2 / 100.0).max(0.0);
            let (rate_degps, step_m) = (mps * steering_deg / 40.0, (mps + last_mps) / 200.0);
            let sideslip_deg = -rate_degps / 20.0;
            let (sin, cos) =
                libm::sincos((yaw_deg + rate_degps / 200.0 + sideslip_deg).to_radians());
            #[rustfmt::skip]
            self.0.push([
                time_s + 0.01, mps, bar, steering_deg, x_m + cos * step_m, y_m + sin * step_m,
                yaw_deg + rate_degps / 100.0, rate_degps, sideslip_deg, mps, mps, mps, mps, 0.0,
            ]);
        }
        self
    }

    fn coast(self, length_s: f64) -> Self {
        self.drive(length_s, |_| [0.0; 3])
    }

    fn brake(self, mps2: f64, bar: f64) -> Self {
        let length_s = self.0[self.0.len() - 1][1] / mps2 + 1.0;
        self.drive(length_s, |_| [-mps2, bar, 0.0])
    }

    /// From rest to `mps` in ten seconds, round a bend, and then straight on.
    fn run_up(self, mps: f64) -> Self {
        let steering_deg = |time_s: f64| 40.0 * libm::sin(PI * (time_s / 6.0).min(1.0));
        self.drive(10.0, |time_s| [mps / 10.0, 0.0, steering_deg(time_s)])
            .coast(2.0)
    }

    /// Changes the columns whose names start with `name`, given the row.
    fn with(mut self, name: &str, change: impl Fn(&[f64; 14], f64) -> f64) -> Self {
        for (column, _) in COLUMNS
            .split(',')
            .enumerate()
            .filter(|(_, own)| own.starts_with(name))
        {
            self.0
                .iter_mut()
                .for_each(|row| row[column] = change(row, row[column]));
        }
        self
    }

    #[track_caller]
    fn judge(&self, code: i32, keys: &str) -> (Desk, Printed) {
        let rows = self
            .0
            .iter()
            .map(|row| row.map(|value| format!("{value:.5}")).join(",") + "\n");
        let desk = Desk::new();
        desk.write("log.csv", format!("{COLUMNS}\n{}", String::from_iter(rows)))
            .write("test.toml", keys);
        let printed = desk.expect(code, "judge test.toml log.csv");
        (desk, printed)
    }
}

/// These stops are at 9 m/s², which is 0.88 of what the built-in tyre allows.
const DRY: &str = "extends = 'abs/dry-100'\n[[check]]\nname = 'efficiency'\nmin = 0.85\n";
const SPLIT: &str = "extends = 'abs/split-50'\n";

fn dry_stop() -> Car {
    Car::at(START_MPS).coast(1.0).brake(9.0, 150.0)
}

#[test]
fn a_stop_is_the_same_whatever_comes_before_and_after() {
    let faster_stop = Car::at(40.0).coast(1.0).brake(3.0, 30.0).coast(1.0);
    let busy = faster_stop
        .run_up(START_MPS)
        .brake(9.0, 150.0)
        .coast(1.0)
        .run_up(20.0);
    for car in [
        dry_stop(),
        Car::at(START_MPS).coast(0.3).brake(9.0, 150.0),
        busy.clone(),
    ] {
        let (desk, _) = car.judge(0, DRY);
        assert_near(metric(&desk, "stopping_distance_m"), STOP_M, 0.02);
        assert_near(metric(&desk, "heading_change_deg"), 0.0, 0.01);
        assert_near(metric(&desk, "lateral_deviation_m"), 0.0, 0.01);
    }
    // Checks alone stage no stop, so the bends count.
    busy.judge(1, "[[check]]\nmetric = 'heading_change_deg'\nmax = 15");
}

#[test]
fn checks_on_time_use_the_scenarios_clock() {
    let keys = "duration_s = 9\n[driver]\nspeed_kph = 72\n\
        steering_wheel_deg = { shape = 'sine', amplitude = 30, cycles = 1, start_s = 1 }\n\
        [[check]]\nsignal = 'yaw_rate_degps'\nmin = -1\nmax = 1\nwhen = { signal = 'time_s', above = 4 }";
    let swerve = |car: Car| {
        car.drive(2.0, |time_s| {
            [0.0, 0.0, 30.0 * libm::sin(TAU * 0.5 * time_s)]
        })
    };
    let bend = |car: Car| car.drive(4.0, |time_s| [0.0, 0.0, 30.0 * time_s.min(1.0)]);
    let practice = swerve(Car::at(10.0).coast(2.0)).coast(3.0).brake(3.0, 30.0);
    for start in [
        Car::at(20.0).coast(1.0),
        Car::at(0.0).run_up(20.0),
        practice.run_up(20.0),
    ] {
        swerve(start.clone()).coast(8.0).judge(0, keys);
        bend(swerve(start.clone()).coast(3.0)).judge(0, keys);
        // The response to the swerve lasts 2 s, and the check starts after 1 s.
        bend(swerve(start).coast(1.2)).judge(1, keys);
    }
}

#[test]
fn the_origin_of_the_heading_does_not_matter() {
    // A tenth of a degree at the wheel makes a circle of 40 m over that angle in radians.
    let veering = Car::at(START_MPS)
        .coast(1.0)
        .drive(4.0, |_| [-9.0, 150.0, 0.1]);
    let deviation_m = STOP_M * STOP_M * 0.1_f64.to_radians() / 80.0;
    let patch = format!("{DRY}[[road.patch]]\nmu = 1\ny_m = [0, 9]");
    let alone = "[[check]]\nmetric = 'lateral_deviation_m'\nmax = 0.1";
    for keys in [DRY, &patch, alone] {
        for origin_deg in [0.0, 2.0, 90.0, 359.99] {
            let (desk, _) = veering
                .clone()
                .with("yaw_deg", |_, deg| (deg + origin_deg) % 360.0)
                .judge(0, keys);
            assert_near(metric(&desk, "lateral_deviation_m"), deviation_m, 0.005);
        }
    }
}

#[test]
fn a_dead_sensor_counts_as_missing() {
    let locked = dry_stop().with("wheel", |row, mps| if row[0] > 1.2 { 0.0 } else { mps });
    locked.judge(1, DRY).1.says(&["lock"]);
    for wheels in ["wheel", "wheel_speed_rl"] {
        let stuck = dry_stop().with(wheels, |_, _| 27.7);
        for keys in [DRY, "extends = 'fmvss135/cold-unladen'"] {
            stuck
                .judge(1, keys)
                .1
                .says(&["`wheel_speed_rl_mps` stays at exactly 27.7 m/s"]);
        }
    }
    let turning = Car::at(20.0)
        .coast(2.0)
        .drive(2.0, |time_s| [0.0, 0.0, 20.0 * time_s]);
    for name in ["yaw_rate_degps", "sideslip_deg", "yaw_deg", "y_m"] {
        let keys = format!("[[check]]\nsignal = '{name}'\nmin = -1000\nmax = 1000");
        turning.judge(0, &keys).1.never_says(&["stays at"]);
        let dead = turning.clone().with(name, |_, _| 0.0);
        dead.judge(1, &keys)
            .1
            .says(&[&format!("`{name}` stays at")]);
        dry_stop().judge(0, &keys).1.never_says(&["stays at"]);
    }
}

#[test]
fn a_stop_is_held_to_the_surface_under_each_wheel() {
    let stop = |mps2: f64, steering_deg: f64| {
        let weave = |time_s: f64| steering_deg * libm::sin(2.0 * TAU * time_s);
        Car::at(50.0 / 3.6)
            .coast(1.0)
            .drive(5.0, |time_s| [-mps2, 150.0, weave(time_s)])
    };
    // The sides have 0.35 and 0.85, so no car does better than 0.6 g, nor than 0.35 g in a straight line.
    stop(0.85 * 9.81, 0.0)
        .judge(1, SPLIT)
        .1
        .says(&["mean mu of 0.6"]);
    stop(0.55 * 9.81, 0.0)
        .judge(1, SPLIT)
        .1
        .says(&["without yawing"]);
    let steered = stop(0.55 * 9.81, 0.0).with("steering", |row, _| {
        if row[0] > 1.0 {
            -40.0 * (row[0] - 1.0).min(1.0)
        } else {
            0.0
        }
    });
    let steered = steered.with("y", |row, _| noise(row[0].to_bits() as usize) / 1e3);
    steered.judge(0, SPLIT);
    steered
        .with("y_m", |_, m| m - 3.0)
        .judge(1, SPLIT)
        .1
        .says(&["`offset` in the map"]);
    // Ice begins at 45 m, and this car goes on at 9 m/s² to 71 m.
    dry_stop()
        .judge(1, "extends = 'abs/dry-to-ice'")
        .1
        .says(&["under its wheels"]);
}

#[test]
fn a_car_is_at_rest_when_only_its_speed_signal_moves() {
    for floor_mps in [0.15, 0.3, 0.45] {
        let floored = dry_stop().with("speed", |_, mps| mps.max(floor_mps));
        for keys in [DRY, "extends = 'fmvss135/cold-unladen'"] {
            assert_near(
                metric(&floored.judge(0, keys).0, "stopping_distance_m"),
                STOP_M,
                0.03,
            );
        }
    }
    let creeping = Car::at(27.3)
        .coast(1.0)
        .drive(3.0, |_| [-9.0, 150.0, 0.0])
        .drive(2.0, |_| [0.0, 150.0, 0.0]);
    creeping.judge(1, DRY).1.says(&["ends at 1.1 km/h"]);

    let wandering = dry_stop().with("yaw_deg", |row, deg| match row[1] < 0.4 {
        true => 180.0 + 180.0 * noise((row[0] * 10.0) as usize),
        false => deg,
    });
    for keys in [DRY, "[[check]]\nmetric = 'heading_change_deg'\nmax = 0.1"] {
        wandering.judge(0, keys).1.never_says(&["full turn"]);
    }
}

#[test]
fn a_pedal_that_can_lock_every_wheel_is_enough() {
    // On snow a front wheel takes about 0.3 × 4.7 kN × 0.31 m = 440 N·m, which is near 20 bar.
    let snow = |bar| Car::at(50.0 / 3.6).coast(1.0).brake(2.9, bar);
    snow(80.0).judge(0, "extends = 'abs/snow-50'");
    snow(12.0)
        .judge(1, "extends = 'abs/snow-50'")
        .1
        .says(&["only 12 bar"]);
}
