//! Following a path, and the cones beside it.

use brakebench_scenarios::vehicle_presets;
use brakebench_sim::rig::{Lane, Outline, Track};

use crate::support::{assert_near, column};
use crate::{LANE_CHANGE, at, drive, load, peak};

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
