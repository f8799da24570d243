//! The map that `inspect` drafts, for a drive whose signs and units are known.

use std::f64::consts::TAU;

use crate::support::{Desk, assert_near};
use crate::{desk, noise};

/// Speed, four wheels, yaw rate, both accelerations and steering, in SI units and ISO axes. The car
/// has a track of 1.5 m, a wheelbase of 2.7 m and a steering ratio of 15, and does not slip.
fn motion(time_s: f64, turning: f64) -> [f64; 9] {
    let (mps, ax) = (
        15.0 + 5.0 * libm::sin(time_s / 2.0),
        2.5 * libm::cos(time_s / 2.0),
    );
    let radps = turning * libm::sin(TAU * time_s / 5.0);
    // The left tyres are half a percent smaller.
    let [left, right] = [1.005 * (mps - 0.75 * radps), mps + 0.75 * radps];
    [
        mps,
        left,
        right,
        left,
        right,
        radps,
        ax,
        mps * radps,
        15.0 * 2.7 * radps / mps,
    ]
}

/// What `inspect` drafts for half a minute of that, with each signal times its factor.
fn drafted(header: &str, factors: [f64; 9], turning: f64) -> (Desk, String) {
    let rows = (0..1500).map(|row| {
        let values = motion(row as f64 / 50.0, turning)
            .into_iter()
            .zip(factors)
            .enumerate();
        let cells = values.map(|(column, (value, factor))| {
            format!(",{}", factor * (value + 0.002 * noise(9 * row + column)))
        });
        format!("{}{}\n", row as f64 / 50.0, String::from_iter(cells))
    });
    let desk = desk(&format!("{header}\n{}", String::from_iter(rows)));
    desk.expect(0, "inspect log.csv");
    let map = desk.read("brakebench-out/inspect/map.toml");
    (desk, map)
}

fn doubts(map: &str) -> Vec<&str> {
    let marked = map.lines().filter(|line| line.contains("UNCONFIRMED:"));
    Vec::from_iter(marked.filter_map(|line| line.trim_start_matches("# ").split(' ').next()))
}

/// The draft gives a replay the true motion.
#[track_caller]
fn assert_true(desk: &Desk) {
    let names = "speed_mps wheel_speed_fl_mps wheel_speed_fr_mps wheel_speed_rl_mps \
        wheel_speed_rr_mps yaw_rate_degps ax_mps2 ay_mps2 steering_wheel_deg";
    let map = brakebench_scenarios::LogMap::read(&desk.path("brakebench-out/inspect/map.toml"));
    let log =
        brakebench_logs::Log::read(&desk.path("log.csv"), Some(&map.unwrap().columns)).unwrap();
    for (name, expected) in names.split(' ').zip(motion(1.0, 0.1)) {
        let found = log.signal(name).unwrap().cursor().at(1_000_000);
        let found = if name.contains("deg") {
            found.to_radians()
        } else {
            found
        };
        assert_near(found, expected, 0.003);
    }
}

#[test]
fn signs_and_missing_units_follow_from_physics() {
    let header = "t,VehSpd,WhlSpdFL,WhlSpdFR,WhlSpdRL,WhlSpdRR,YawRate,LongAcc,LatAcc,SWA";
    let (g, deg) = (1.0 / 9.80665, 1_f64.to_degrees());
    let (desk, map) = drafted(
        header,
        [1.0 / 0.44704, 3.6, 3.6, 3.6, 3.6, -1.0, -g, -1.0, -deg],
        0.1,
    );
    assert_eq!(doubts(&map), ["unit", "master_pressure_bar"], "{map}");
    assert_true(&desk);
}

#[test]
fn a_wrong_unit_in_the_file_is_corrected_and_marked() {
    let header = "Zeit [s],v [m/s],vRad_VL [rad/s],vRad_VR [rad/s],vRad_HL [rad/s],vRad_HR [rad/s],\
        Gierrate [deg/s],ax [m/s2],ay [m/s2],Lenkwinkel [rad]";
    let spin = 1.0 / 0.31;
    let (desk, map) = drafted(
        header,
        [1.0, spin, spin, spin, spin, 1.0, 1.0, 1.0, 1.0],
        0.1,
    );
    assert!(
        doubts(&map).contains(&"yaw_rate_degps") && map.contains("not in the file's"),
        "{map}"
    );
    assert_true(&desk);
}

#[test]
fn speeds_of_a_wrong_size_and_a_yaw_rate_without_sign_are_not_confirmed() {
    for (unit, factor) in [
        (" [km/h]", 1.0 / 0.44704),
        ("", 1.0 / 0.31),
        (" [rad/s]", 1.0 / 0.36),
    ] {
        let wheels = ["FL", "FR", "RL", "RR"]
            .map(|wheel| format!("WhlSpd{wheel}{unit}"))
            .join(",");
        let header = format!("time_s,other,{wheels},yaw_radps,ax_mps2,ay_mps2,steer_rad");
        let (_, map) = drafted(
            &header,
            [0.0, factor, factor, factor, factor, 1.0, 1.0, 1.0, 1.0],
            0.1,
        );
        assert!(doubts(&map).contains(&"wheel_speed_fl_mps"), "{map}");
    }
    // Mostly right turns, whose size alone is logged.
    let rows = (0..1500).map(|row| {
        let [mps, .., radps, _, _, _] = motion(f64::from(row) / 50.0, 0.1);
        let radps = radps - 0.08;
        let [left, right] = [mps - 0.75 * radps, mps + 0.75 * radps];
        format!(
            "{},{left},{right},{left},{right},{}\n",
            f64::from(row) / 50.0,
            radps.abs()
        )
    });
    let header = "time_s,wheel_fl_mps,wheel_fr_mps,wheel_rl_mps,wheel_rr_mps,yaw_radps\n";
    desk(&(header.to_owned() + &String::from_iter(rows)))
        .expect(0, "inspect log.csv")
        .says(&["never negative"]);
}

#[test]
fn what_the_drive_does_not_show_is_marked_and_left_as_it_is() {
    let header = "time_s,speed_mps,wheel_fl_mps,wheel_fr_mps,wheel_rl_mps,wheel_rr_mps,\
        yaw_radps,ax_mps2,ay_mps2,steer_rad";
    let (desk, map) = drafted(header, [1.0; 9], 0.0);
    let unseen = [
        "yaw_rate_degps",
        "ay_mps2",
        "steering_wheel_deg",
        "master_pressure_bar",
    ];
    assert!(doubts(&map) == unseen && !map.contains("sign ="), "{map}");
    // The range of 15 + 5 sin(t / 2), and 1500 rows at 50 Hz.
    let listed = desk.read("brakebench-out/inspect/signals.csv");
    let figures = listed
        .lines()
        .nth(1)
        .unwrap()
        .strip_prefix("speed_mps,,")
        .unwrap();
    for (found, expected) in figures.split(',').zip([1500.0, 50.0, 10.0, 20.0]) {
        assert_near(found.parse().unwrap(), expected, 0.003);
    }
}

#[test]
fn a_columns_name_stays_text_in_the_draft() {
    let desk = desk("t,\"=speed \"\"a\"\" \\ #1\"\n0,1\n0.1,2\n");
    desk.expect(0, "inspect log.csv");
    let map: toml::Table = desk
        .read("brakebench-out/inspect/map.toml")
        .parse()
        .unwrap();
    assert_eq!(
        map["signals"]["speed_mps"]["column"].as_str(),
        Some("=speed \"a\" \\ #1")
    );
    assert!(
        desk.read("brakebench-out/inspect/signals.csv")
            .contains("'=speed")
    );
}

#[test]
fn wheels_that_slip_turn_no_sign_and_change_no_unit() {
    let (desk, names) = (
        Desk::new(),
        ["abs/snow-50", "abs/pedal-released", "abs/reverse-in-gear"],
    );
    desk.command(&format!("run {} --out runs", names.join(" ")))
        .output()
        .unwrap();
    for name in names {
        // A trace has the bench's own signs and units.
        (desk.expect(0, &format!("inspect runs/{name}/trace.csv")))
            .never_says(&["sign =", "unit ="]);
    }
}
