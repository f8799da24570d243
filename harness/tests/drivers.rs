//! The closed-loop drivers, and profiles from CSV files.

mod support;

use std::fs;

use brakebench::ecu::{Controller, Description, OpenLoop, Reference, Refusal, Setup, Software};
use brakebench::exec::{run_all, run_one};
use brakebench::reports::Verdict;
use brakebench::rig::{Lane, Outline, Track};
use brakebench::run::{Outcome, Run};
use brakebench::scenarios::{Loaded, Overrides, Profile, Scenario, load_one, vehicle_presets};
use support::column;

fn load(text: &str, settings: &[&str]) -> Result<Scenario, String> {
    let loaded = Loaded::from_toml("test.toml", text, &Overrides::default());
    let loaded = loaded.and_then(|loaded| loaded.with(settings));
    let scenario = loaded.map_err(|error| error.to_string())?.scenario;
    let again = Loaded::from_toml("shown.toml", &scenario.to_toml(), &Overrides::default());
    assert_eq!(again.unwrap().scenario, scenario);
    Ok(scenario)
}

fn drive(text: &str, settings: &[&str]) -> Outcome {
    let outcome = run_one(&Reference, &Run::traced(load(text, settings).unwrap()));
    assert_eq!(outcome.error, None);
    outcome
}

fn at(outcome: &Outcome, name: &str, time_s: f64) -> f64 {
    let row = column(outcome, "time_s").partition_point(|&row_s| row_s < time_s);
    column(outcome, name)[row]
}

fn peak(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).fold(0.0, f64::max)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, within: f64) {
    assert!(
        (found - expected).abs() <= within,
        "{found} is not {expected} ± {within}"
    );
}

const LANE_CHANGE: &str = "duration_s = 10
driver = { speed_kph = 60, hold_speed = true, path = { course = 'iso-3888-1', follower = 'robot' } }";

#[test]
fn the_robot_follows_the_double_lane_change_within_a_decimetre_in_any_car() {
    for vehicle in vehicle_presets() {
        for variant in [
            "model=planar",
            "model=bicycle",
            "model=full",
            "deviation.payload_kg=300",
            "tyre.model=burckhardt",
            "driver.gear=auto",
            "driver.path.side=right",
        ] {
            let outcome = drive(
                LANE_CHANGE,
                &[&format!("vehicle.preset={vehicle}"), variant],
            );
            let [error_m, clear_m] = ["peak_path_error_m", "least_cone_clearance_m"]
                .map(|name| outcome.metric(name).unwrap());
            println!("{vehicle} {variant}: {error_m:.3} m off, {clear_m:.3} m clear");
            assert!(error_m < 0.1 && clear_m > 0.0);
        }
    }
}

#[test]
fn on_a_circle_the_wheel_settles_at_the_angle_of_the_linear_bicycle() {
    let circle = "duration_s = 40
        model = 'bicycle'
        tyre = { model = 'linear', cornering_stiffness_front_n_per_rad = 6e4, cornering_stiffness_rear_n_per_rad = 6e4 }
        driver = { speed_kph = 54, hold_speed = true, path = { course = 'circle', radius_m = 80 } }";
    // The wheelbase over the radius, and 2.397 °/g of understeer; more than one lap.
    let expected_deg = 16.0 * ((2.55_f64 / 80.0).to_degrees() + 2.397 * 15.0 * 15.0 / 80.0 / 9.81);
    for follower in ["robot", "human"] {
        let outcome = drive(circle, &[&format!("driver.path.follower={follower}")]);
        assert_near(at(&outcome, "steering_wheel_deg", 39.0), expected_deg, 0.4);
        assert_near(at(&outcome, "path_error_m", 39.0), 0.0, 0.02);
    }
}

#[test]
fn a_human_reacts_late_keeps_to_the_limits_and_joins_the_path() {
    let aside = "duration_s = 30
        [driver]
        hold_speed = true
        reaction_s = 0.4
        steering_rate_degps = 100
        steering_limit_deg = 60
        path.points = [[0, 3], [10, 3]]";
    for speed_kph in [10, 50, 130, 200] {
        let outcome = drive(aside, &[&format!("driver.speed_kph={speed_kph}")]);
        let wheel_deg = column(&outcome, "steering_wheel_deg");
        assert_eq!(at(&outcome, "steering_wheel_deg", 0.4), 0.0);
        assert!(at(&outcome, "steering_wheel_deg", 0.45) > 0.0);
        assert!(peak(wheel_deg.iter().copied()) <= 60.001);
        assert!(peak(wheel_deg.windows(2).map(|pair| (pair[1] - pair[0]) / 0.005)) <= 100.001);
        println!(
            "{speed_kph}: y {} ay {}",
            peak(column(&outcome, "y_m")),
            peak(column(&outcome, "ay_mps2"))
        );
        assert!(
            peak(column(&outcome, "y_m")) < 3.5,
            "overshoots at {speed_kph} km/h"
        );
        assert_near(at(&outcome, "y_m", 29.0), 3.0, 0.02);
    }
}

#[test]
fn a_human_takes_a_street_corner_and_an_unforeseen_wet_bend() {
    let corner = "duration_s = 20
        driver = { speed_kph = 15, hold_speed = true, path.points = [[0, 0], [30, 0], [30, 50]] }";
    let outcome = drive(corner, &[]);
    assert_near(at(&outcome, "x_m", 19.0), 30.0, 0.05);
    assert_near(at(&outcome, "yaw_deg", 19.0), 90.0, 0.5);

    let bend = "duration_s = 15
        road.patch = [{ surface = 'wet', x_m = [60, 1000] }]
        driver = { speed_kph = 70, hold_speed = true, path.course = 'circle' }";
    let error_m = drive(bend, &[]).metric("peak_path_error_m").unwrap();
    assert!(error_m < 0.6, "{error_m}");
}

#[test]
fn lanes_and_outline_have_the_dimensions_of_iso_3888() {
    let lanes = |course: &str| {
        let scenario = load(LANE_CHANGE, &[course, "driver.path.run_up_m=0"]).unwrap();
        Track::new(&scenario.driver.path.unwrap().route, 1.8).lanes
    };
    let expected = [
        [0.0, 12.0, -1.115, 1.115],
        [25.5, 36.5, 2.115, 4.915],
        [49.0, 61.0, -1.115, 1.885],
    ];
    for (Lane { x_m, y_m }, expected) in lanes("driver.path.course=iso-3888-2")
        .into_iter()
        .zip(expected)
    {
        for (found, expected) in x_m.into_iter().chain(y_m).zip(expected) {
            assert_near(found, expected, 1e-9);
        }
    }
    let first = lanes("driver.path.course=iso-3888-1");
    assert_near(0.5 * (first[1].y_m[0] + first[1].y_m[1]), 3.59, 1e-9);
    assert_eq!(first[2].x_m, [95.0, 125.0]);

    let body = Outline {
        ends_m: [-2.0, 2.0],
        half_width_m: 1.0,
    };
    let lane = [Lane {
        x_m: [0.0, 10.0],
        y_m: [-1.5, 1.5],
    }];
    let (sin, cos) = libm::sincos(0.3);
    // A corner within the lane; a side against its last cone, the tail still clear; well past it.
    assert_near(
        body.clearance_m(&lane, [5.0, 0.0], 0.3),
        1.5 - 2.0 * sin - cos,
        1e-12,
    );
    assert_near(
        body.clearance_m(&lane, [10.0, 0.6], 0.3),
        0.9 - 1.0 / cos,
        1e-12,
    );
    assert_eq!(body.clearance_m(&lane, [13.0, 5.0], 0.3), 1.0);
}

#[test]
fn a_course_is_not_clear_until_the_car_is_through() {
    assert_eq!(
        drive(LANE_CHANGE, &["duration_s=8"]).metric("least_cone_clearance_m"),
        None
    );
    let on_ice = drive(LANE_CHANGE, &["road.surface=ice"]);
    assert!(on_ice.metric("least_cone_clearance_m").unwrap() < 0.0);
}

const FOLLOWING: &str = "duration_s = 30\ndriver = { speed_kph = 90, lead = {} }";

#[test]
fn a_gap_error_dies_away_and_the_gap_follows_the_speed() {
    for variant in [
        "driver.gear=neutral",
        "driver.gear=auto",
        "road.grade_percent=-8",
        "model=quarter-car",
    ] {
        let slowing = "driver.lead.speed_kph=[[10, 90], [15, 54]]";
        let outcome = drive(FOLLOWING, &["driver.lead.gap_m=35.5", slowing, variant]);
        assert_near(at(&outcome, "gap_error_m", 0.0), -5.0, 1e-9);
        assert_near(
            at(&outcome, "gap_error_m", 5.0),
            -5.0 * libm::exp(-0.4 * 5.0),
            0.3,
        );
        assert_near(at(&outcome, "gap_m", 29.0), 3.0 + 1.5 * 15.0, 0.15);
    }
}

#[test]
fn a_stop_behind_the_lead_is_measured_from_its_own_pedal_and_ends_the_run() {
    for variant in [
        "driver.gear=neutral",
        "driver.gear=auto",
        "deviation.pad_friction=0.5",
        "road.grade_percent=-10",
        "road.grade_percent=10",
    ] {
        // It slows once, which is no stop, and then brakes hard from 20 m/s.
        let lead = "driver.lead.speed_kph=[[1, 90], [3, 72], [15, 72], [17.5, 0]]";
        let outcome = drive(FOLLOWING, &[lead, variant]);
        assert!(
            outcome.simulated_s < 24.0 && outcome.cause().is_none(),
            "{variant}: {}",
            outcome.simulated_s
        );
        assert_near(outcome.metric("least_gap_m").unwrap(), 3.0, 0.5);
        if !variant.ends_with("-10") {
            assert_near(outcome.brake_onset.unwrap().time_s, 15.32, 0.03);
            // The gap, and the lead's 25 m, less the way covered while reacting.
            assert_near(
                outcome.metric("stopping_distance_m").unwrap(),
                30.0 + 25.0 - 20.0 * 0.32,
                1.0,
            );
        }
    }
}

#[test]
fn a_collision_or_a_stop_that_never_ends_fails() {
    let standing = ["driver.lead.speed_kph=0", "driver.lead.gap_m=25"];
    let outcome = drive(FOLLOWING, &standing);
    assert_eq!(outcome.cause(), Some("the car hit the vehicle ahead"));
    assert_eq!(peak(column(&outcome, "master_pressure_bar")), 180.0);
    let cut_short = drive(
        FOLLOWING,
        &[standing[0], "driver.lead.gap_m=80", "duration_s=2"],
    );
    assert_eq!(cut_short.verdict_if_checked(), Verdict::Fail);
}

#[test]
fn a_drive_cycle_is_kept_through_a_standstill() {
    let cycle = "duration_s = 60
        stop_at_rest = false
        road.grade_percent = 4
        [driver]
        speed_kph = 0
        target_speed_kph = [[2, 0], [16, 50], [24, 50], [32, 0], [38, 0], [48, 30]]";
    for vehicle in vehicle_presets() {
        for gear in ["driver.gear=neutral", "driver.gear=auto"] {
            let outcome = drive(cycle, &[gear, &format!("vehicle.preset={vehicle}")]);
            let pairs = column(&outcome, "vx_mps")
                .into_iter()
                .zip(column(&outcome, "target_speed_mps"));
            let error_kph = 3.6 * peak(pairs.map(|(speed, target)| speed - target));
            // No driver can make up for a shift: the clutch is open for `shift_s`, and then closes
            // as a square over twice that, while the target gains 1 m/s² and the grade takes 0.5.
            let car = load(cycle, &[&format!("vehicle.preset={vehicle}")])
                .unwrap()
                .vehicle;
            let gap_s = car.powertrain.shift_s * (1.0 + 2.0 * 2.0 / 3.0);
            let most_kph = match gear.ends_with("auto") {
                true => (1.0 + 3.6 * 1.5 * gap_s).max(4.0),
                false => 1.0,
            };
            assert!(error_kph < most_kph, "{vehicle} {gear}: {error_kph} km/h");
            assert_near(at(&outcome, "x_m", 37.5), at(&outcome, "x_m", 34.0), 0.01);
        }
    }
}

#[test]
fn a_driver_gives_the_same_bits_alone_and_in_lanes() {
    let runs = [50, 60, 70, 80, 90].map(|speed_kph| {
        let settings = [
            "driver.hold_speed=false",
            "driver.lead.gap_m=20",
            &format!("driver.speed_kph={speed_kph}"),
        ];
        Run::new(load(LANE_CHANGE, &settings).unwrap())
    });
    for (run, together) in runs.iter().zip(run_all(&OpenLoop, &runs)) {
        assert_eq!(run_one(&OpenLoop, run).trace_hash, together.trace_hash);
    }
}

/// Open loop at another period.
struct Idle(Description);

impl Software for Idle {
    fn describe(&self) -> &Description {
        &self.0
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        OpenLoop.start(setup)
    }
}

#[test]
fn a_driver_keeps_its_own_rate_whatever_the_controllers_period() {
    let both = [
        "driver.hold_speed=false",
        "driver.lead.speed_kph=[[1, 60], [4, 40]]",
    ];
    let run = Run::traced(load(LANE_CHANGE, &both).unwrap());
    let [fast, usual, odd, slow] = [1000, 5000, 7000, 35_000].map(|period_us| {
        let description = Description {
            period_us,
            ..OpenLoop.describe().clone()
        };
        let outcome = run_one(&Idle(description), &run);
        // All four have a row at this time.
        ["x_m", "y_m", "gap_m"].map(|name| at(&outcome, name, 4.2))
    });
    assert_eq!(fast, usual);
    for (found, expected) in odd.into_iter().chain(slow).zip(usual.into_iter().cycle()) {
        assert_near(found, expected, 0.05);
    }
}

#[test]
fn the_correcting_driver_settles_against_a_steady_pull() {
    let pulling = "duration_s = 9
        controller.esc = false
        driver = { correct_steering = true, brake_fr_nm = [[1, 0], [1.2, 400]] }";
    for vehicle in vehicle_presets() {
        for speed_kph in [70, 130] {
            let settings = [
                format!("vehicle.preset={vehicle}"),
                format!("driver.speed_kph={speed_kph}"),
            ];
            let outcome = drive(pulling, &[&settings[0], &settings[1]]);
            assert_eq!(at(&outcome, "steering_wheel_deg", 1.3), 0.0);
            let yaw_degps = column(&outcome, "yaw_rate_degps");
            let late_degps = peak(yaw_degps[7 * 200..].iter().copied());
            assert!(
                late_degps < 0.15 * peak(yaw_degps),
                "{settings:?}: {late_degps}"
            );
            assert_near(at(&outcome, "y_m", 8.9), 0.0, 0.1);
        }
    }
}

#[test]
fn the_correcting_driver_holds_the_line_on_split_friction_with_little_steering() {
    let split = load_one("abs/split-50", &Overrides::default()).unwrap();
    for vehicle in vehicle_presets() {
        let settings = [
            &format!("vehicle.preset={vehicle}"),
            "road.patch.left.mu=0.2",
        ];
        let outcome = run_one(
            &Reference,
            &Run::new(split.with(&settings).unwrap().scenario),
        );
        // Within what UN R13-H allows in the first 2 s, and well on its own side of the line.
        assert!(
            outcome.metric("steering_correction_deg").unwrap() < 120.0,
            "{vehicle}"
        );
        assert!(
            outcome.metric("lateral_deviation_m").unwrap() < 0.4,
            "{vehicle}"
        );
    }
}

#[test]
fn tasks_that_do_not_go_together_are_refused() {
    for (text, setting, cause) in [
        (LANE_CHANGE, "driver.steering_wheel_deg=5", "both steer"),
        (LANE_CHANGE, "driver.speed_kph=-10", "forwards only"),
        (LANE_CHANGE, "driver.heading_deg=90", "along x"),
        (LANE_CHANGE, "model=quarter-car", "cannot steer"),
        (LANE_CHANGE, "driver.path.radius_m=50", "unknown key"),
        (
            LANE_CHANGE,
            "driver.path.points=[[1, 1], [1, 1]]",
            "different points",
        ),
        (
            LANE_CHANGE,
            "driver.path.points=[[5e5, 0], [5e5, 9]]",
            "`align = true`",
        ),
        (FOLLOWING, "driver.brake_bar=5", "both work the pedals"),
    ] {
        let error = load(text, &[setting]).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

/// The scenario `text` from a folder that holds `log.csv`.
fn with_log(csv: &str, text: &str) -> Result<Scenario, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.toml");
    fs::write(folder.path().join("log.csv"), csv).unwrap();
    fs::write(&path, text).unwrap();
    let loaded = load_one(path.to_str().unwrap(), &Overrides::default());
    let loaded = loaded.map_err(|error| error.to_string())?;
    // The file is not read again, and the resolved scenario does without it.
    drop(folder);
    let scenario = loaded.with(&["seed=2"]).unwrap().scenario;
    load(&scenario.to_toml(), &[])
}

#[test]
fn a_profile_comes_from_a_column_however_the_file_was_saved() {
    let text = "[driver.brake_bar]
        file = 'log.csv'
        column = 'P'
        time_column = 'T'
        scale = 10
        deadband = 0.5
        time_scale = 0.001
        start_s = 1";
    for csv in [
        "T,P,Other\n9000,-0.02,1\n9250,,2\n9500,0.03,3\n10000,1.5,4\n",
        "Brake test\r\n\r\nt;p\r\nms;MPa\r\n9000;-0,02\r\n9500;0,03\r\n;\r\n10000;1,5\r\n",
    ] {
        let points = vec![[1.0, 0.0], [1.5, 0.0], [2.0, 15.0]];
        assert_eq!(
            with_log(csv, text).unwrap().driver.brake_bar,
            Profile::Points(points)
        );
    }
    for (csv, complaint) in [
        (
            "T,P\n0,0\n1,50\n",
            "log.csv:3: `driver.brake_bar` must be from 0 to 400",
        ),
        ("T,P\n5,0\n6,1\n6,2\n", "log.csv:4: time must increase"),
        ("T,Q\n0,0\n", "log.csv:1: there is no column `P`"),
    ] {
        let error = with_log(csv, text).unwrap_err();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_logged_path_is_moved_to_the_car() {
    let csv = "x_m,y_m\n500000,700\n500000,700\n500000,710\n499990,720\n";
    let logged = with_log(csv, "driver.path = { file = 'log.csv', align = true }").unwrap();
    let typed = load("driver.path.points = [[0, 0], [10, 0], [20, 10]]", &[]).unwrap();
    assert_eq!(logged.driver, typed.driver);
}
