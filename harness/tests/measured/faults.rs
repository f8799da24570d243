//! What no car can do is bridged or refused, and what it can do stays.

use brakebench_logs::Log;
use brakebench_scenarios::LogMap;

use crate::support::{assert_near, reference};
use crate::{ALL, ALONE, Drive, STOP_M, desk, judged, metric, noise, refused};

#[test]
fn wrong_samples_of_speed_are_bridged_with_or_without_other_signals() {
    for (rows, wrong, place) in [
        (300..301, 0.0, "at 3 s"),
        (300..330, 0.0, "from 3 s to 3.29 s"),
        (490..493, 0.0, "from 4.9 s to 4.92 s"),
        (200..201, 40.0, "at 2 s"),
        (400..402, 655.35, "from 4 s to 4.01 s"),
        (0..2, 0.0, "from 0 s to 0.01 s"),
        (1..2, 0.0, "at 0.01 s"),
    ] {
        for names in [ALL, ALONE] {
            let drive = Drive::stop().reading("speed", rows.clone(), wrong);
            let (distance_m, printed) = judged(&drive.csv(names));
            assert_near(distance_m, STOP_M, 0.02);
            printed.says(&["log.csv: `speed_mps` reads", place]);
        }
    }
}

#[test]
fn a_dropout_does_not_pass_a_procedure_and_is_in_its_report() {
    let weak = Drive::new(crate::START_MPS, &[[2.0, 20.0, 5.0 / 0.09]]);
    let desk = desk(&weak.reading("speed", 400..401, 0.0).csv(ALL));
    desk.expect(1, "judge fmvss135/cold-unladen log.csv");
    assert_near(metric(&desk, "stopping_distance_m"), 77.16, 0.05);
    let report = desk.read("brakebench-out/fmvss135/cold-unladen/report.svg");
    assert!(report.contains("at 4 s"));
}

#[test]
fn what_cannot_be_bridged_is_refused_with_its_time() {
    let stop = Drive::stop;
    let fading = |row: usize, mps: f64| (mps - 0.7 * row.saturating_sub(300) as f64).max(0.0);
    #[rustfmt::skip]
    let cases = [
        (stop().reading("speed", 300..2000, 0.0), ALONE, "from 2.99 s to 3 s"),
        (stop().reading("speed", 300..400, 0.0), ALONE, "from 2.99 s to 3 s"),
        (stop().with("speed", fading), ALONE, "no car can"),
        (stop().with("speed", |_, mps| mps * 3.6), ALONE, "check its `unit`"),
        (stop().with("master", |_, bar| bar * 100.0), ALONE, "outside -600 to 600"),
        (stop().with("speed", |_, mps| mps * 0.92), ALL, "but `x_m` with `y_m`"),
        (stop().with("ax", |_, mps2| mps2 / 9.81), ALL, "but `ax_mps2`"),
        (stop().with("wheel", |_, mps| mps * 3.6), ALL, "though the wheel is braked"),
        (stop().reading("wheel_speed_rr", 250..2000, 23.3), ALL, "`wheel_speed_rr_mps` is far above"),
        (stop().with("wheel", |_, mps| mps / 3.6), ALL, "no unbraked wheel"),
        (stop().with("yaw_deg", |row, _| row as f64 / 5.0).with("yaw_rate", |row, _| 0.35 + noise(row) / 99.0), ALL, "but `yaw_rate_degps`"),
    ];
    for (drive, names, phrase) in cases {
        refused(&drive.csv(names)).says(&["log.csv", phrase]);
    }
}

fn held(log: &str) -> Log {
    let mut log = Log::read(&desk(log).path("log.csv"), None).unwrap();
    log.hold_to_physics().unwrap();
    log
}

#[test]
fn spikes_are_bridged_in_every_signal() {
    let sound = held(&Drive::stop().csv(ALL)).trace(10_000);
    for (name, wrong) in [
        ("master_pressure_bar", 0.0),
        ("x_m", 0.0),
        ("y_m", 2.0),
        ("ax_mps2", 30.0),
        ("yaw_deg", 20.0),
        ("yaw_rate_degps", -40.0),
        ("wheel_speed_rl_mps", 0.0),
    ] {
        let log = held(&Drive::stop().reading(name, 300..302, wrong).csv(ALL));
        assert!(log.warnings().all(|warning| warning.contains(name)));
        let trace = log.trace(10_000);
        for (value, sound) in trace.values().zip(sound.values()) {
            assert_near(value, sound, 0.002);
        }
    }
}

#[test]
fn a_heading_goes_on_through_north() {
    let turning = Drive::stop().with("yaw_deg", |row, _| (359.0 + row as f64 / 500.0) % 360.0);
    let trace = held(&turning.csv(ALL)).trace(10_000);
    assert_near(
        trace.column("yaw_deg").unwrap().nth(1000).unwrap(),
        361.0,
        1e-3,
    );
}

#[test]
fn sound_logs_stay_as_they_are() {
    let stop = Drive::stop;
    let slow = |every: usize| {
        let mut kept = 0.0;
        move |row: usize, value: f64| {
            kept = if row.is_multiple_of(every) {
                value
            } else {
                kept
            };
            kept
        }
    };
    let drives = [
        stop().reading("wheel", 250..2000, 0.0),
        stop().reading("wheel", 0..200, 40.0),
        stop().reading("wheel_speed_fl", 300..310, 0.0),
        stop().with("", |row, value| value + 0.3 * noise(row)),
        stop().with("speed", |row, mps| mps + noise(row)),
        stop().with("speed", |_, mps| mps.round()),
        stop().with("speed", |_, mps| if mps < 1.4 { 0.0 } else { mps }),
        stop().with("", slow(10)),
        stop().with("speed", slow(20)),
        stop().with("x_m", slow(100)),
        stop().with("ax", |_, mps2| mps2 + 2.5),
        stop().with("yaw_deg", |row, _| {
            if row > 510 {
                150.0 * noise(row / 9)
            } else {
                0.0
            }
        }),
    ];
    for (case, drive) in drives.iter().enumerate() {
        let (text, log) = (drive.csv(ALL), held(&drive.csv(ALL)));
        assert_eq!(Vec::from_iter(log.warnings()), [""; 0], "{case}");
        let recorded = Log::read(&desk(&text).path("log.csv"), None).unwrap();
        assert!(log.trace(10_000) == recorded.trace(10_000), "{case}");
    }
}

/// The racing car's steering has four single samples that are 120° to 480° from their neighbours.
#[test]
#[ignore = "needs BRAKEBENCH_REFERENCE"]
fn real_logs_lose_only_their_own_spikes() {
    let warnings = |log: &str, map: &str| {
        let map = format!("{}/../examples/{map}-map.toml", env!("CARGO_MANIFEST_DIR"));
        let map = LogMap::read(map.as_ref()).unwrap();
        let log = Log::read_with_gaps(&reference(&format!("logs/{log}.csv")), Some(&map.columns));
        Vec::from_iter(log.unwrap().warnings())
    };
    assert_eq!(warnings("comma2k19_rav4_can_83hz", "rav4"), [""; 0]);
    let [spikes] = &warnings("revs_ferrari250lm_100hz", "ferrari")[..] else {
        panic!("one signal has spikes");
    };
    assert!(spikes.contains("at 57.28 s") && spikes.contains("3 more places"));
}

#[test]
fn a_spin_is_no_fault_of_the_log() {
    // On no friction, the velocity stays while the car turns at 3 rad/s under it.
    let mut log = String::from("time_s,vx_mps,vy_mps,ax_mps2\n");
    for row in 0..300 {
        let (sin, cos) = libm::sincos(0.03 * row as f64);
        log += &format!("{row}e-2,{},{},{}\n", 25.0 * cos, -25.0 * sin, noise(row));
    }
    assert_eq!(held(&log).warnings().count(), 0);
}

#[test]
fn a_replay_mends_the_cars_motion_but_not_the_controllers_sensors() {
    let faulty =
        (Drive::stop().reading("speed", 300..301, 0.0)).reading("wheel_speed_fl", 100..101, 0.0);
    let desk = desk(&faulty.csv(ALL));
    let columns = ALL.split(' ').map(|name| format!("{name} = '{name}'\n"));
    let others = "distance_m = 'x_m'\nay_mps2 = 0\nsteering_wheel_deg = 0";
    desk.write(
        "map.toml",
        format!("[signals]\n{}{others}", String::from_iter(columns)),
    );
    let replay = "replay log.csv --map map.toml --controller none";
    (desk.expect(0, &format!("{replay} --scenario stop.toml")))
        .says(&["`speed_mps` reads 0.00 at 3 s"]);
    assert_near(metric(&desk, "stopping_distance_m"), STOP_M, 0.02);
    let given = Log::read(&desk.path("brakebench-out/log/trace.csv"), None).unwrap();
    let wheel = given.signal("sensor.wheel_speed_fl_mps").unwrap();
    assert_eq!(wheel.cursor().at(1_000_000), 0.0);

    desk.write(
        "log.csv",
        Drive::stop().reading("speed", 300..2000, 0.0).csv(ALL),
    );
    (desk.expect(2, &format!("{replay} --scenario stop.toml"))).says(&["no car can"]);
    (desk.expect(0, &format!("{replay} --allow-unchecked"))).says(&["no car can"]);
    desk.expect(2, "fit log.csv").says(&["no car can"]);
}
