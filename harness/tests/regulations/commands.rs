//! Procedures and logs through the command line.

use std::fmt::Write;

use crate::support::{Desk, assert_close};

const OWN: &str = r#"
extends = "r13h/adhesion-high-laden"

[[check]]
name = "house-rule"
metric = "adhesion_utilisation"
min = 0.9
"#;

#[test]
fn a_procedure_takes_checks_comparisons_and_baselines() {
    let desk = Desk::new();
    desk.write("own.toml", OWN);
    desk.expect(1, "run own.toml --set check.house-rule.min=1.09")
        .says(&["house-rule"]);
    desk.expect(0, "accept own.toml --baseline base.toml --seeds 2");
    assert!(
        desk.read("base.toml")
            .contains("metrics.adhesion_utilisation")
    );
    desk.expect(0, "run own.toml --baseline base.toml --out before");
    let page = desk.read("before/own/report.svg");
    for words in [
        "UN R13-H Annex 6, 5.2.1",
        "not type approval",
        "Pedal force is not simulated",
        "front axle alone",
    ] {
        assert!(page.contains(words), "{words}");
    }

    let worse = "own.toml --controller none";
    desk.expect(1, &format!("run {worse} --baseline base.toml"))
        .says(&["z_al"]);
    desk.expect(1, &format!("compare {worse} --against before --seeds 2"))
        .says(&["z_al"]);
}

#[test]
fn the_shown_run_can_be_repeated_alone_and_judged_as_a_log() {
    let desk = Desk::new();
    desk.expect(0, "run r13h/type-0-laden --out first");
    let run = "first/r13h/type-0-laden/trace";
    desk.expect(0, &format!("run {run}.toml --allow-unchecked"));
    assert!(desk.read("brakebench-out/trace/trace.csv") == desk.read(&format!("{run}.csv")));
    let distance_m = || {
        desk.results()[0]["metrics"]["stopping_distance_m"]
            .as_f64()
            .unwrap()
    };
    let simulated_m = distance_m();
    desk.expect(0, &format!("judge r13h/type-0-laden {run}.csv"));
    assert_close(distance_m(), simulated_m, 0.01);
}

const MAP: &str = r#"
time = { column = "t", unit = "ms" }

[signals]
speed_mps = { column = "GPS", unit = "km/h" }
master_pressure_bar = "Pedal"
"#;

/// From 100 km/h at a constant deceleration, on a speed that never reads zero.
fn logged_stop(mps2: f64) -> String {
    let mut text = String::from("Track test\n\nt;GPS;Pedal\n");
    for ms in (0..8000).step_by(10) {
        let braked_s = (f64::from(ms) / 1e3 - 1.0).max(0.0);
        let (kph, bar) = (
            (100.0 - mps2 * braked_s * 3.6).max(0.1),
            (900.0 * braked_s).min(90.0),
        );
        writeln!(text, "{ms};{kph:.3};{bar:.1}").unwrap();
    }
    text.replace('.', ",")
}

#[test]
fn plain_checks_judge_each_log_through_a_map() {
    let desk = Desk::new();
    desk.write("map.toml", MAP)
        .write("good.csv", logged_stop(8.0))
        .write("poor.csv", logged_stop(6.0));
    desk.write(
        "limits.toml",
        "[[check]]\nmetric = 'stopping_distance_m'\nmax = 50\n",
    );
    desk.expect(1, "judge limits.toml good.csv poor.csv --map map.toml");
    for (result, (verdict, distance_m)) in desk
        .results()
        .iter()
        .zip([("pass", 48.225), ("fail", 64.3)])
    {
        assert_eq!(result["verdict"], verdict);
        assert_close(
            result["metrics"]["stopping_distance_m"].as_f64().unwrap(),
            distance_m,
            0.05,
        );
    }
    // The log cannot show that no wheel locked.
    desk.expect(1, "judge fmvss135/cold-laden good.csv --map map.toml")
        .says(&["no `slip_fl` signal"]);
    desk.expect(2, "judge limits.toml good.csv ./good.csv --map map.toml")
        .says(&["twice"]);
    desk.expect(2, "judge limits.toml good.csv")
        .says(&["--map"]);
    let log = desk.read("good.csv");
    desk.expect(0, "judge limits.toml good.csv --map map.toml --out .");
    assert!(desk.read("good.csv") == log);
}

/// What `abs/dry-100` asks of a log. With `mu` on tyres whose friction ignores load, and no drag,
/// the limit is `mu` times g.
#[test]
fn a_log_is_measured_against_the_limit_of_the_scenarios_road() {
    let desk = Desk::new();
    let others = [
        "wheel_speed_fl_mps,wheel_speed_fr_mps,wheel_speed_rl_mps,wheel_speed_rr_mps",
        "sideslip_deg",
        "yaw_deg",
        "controller.warning_lamp",
    ];
    let mut log = format!(
        "time_s,master_pressure_bar,speed_mps,{}\n",
        others.join(",")
    );
    for ms in (0..6000).step_by(10) {
        let braked_s = (f64::from(ms) / 1e3 - 1.0).max(0.0);
        let (mps, bar) = (
            (27.7 - 0.8 * 9.81 * braked_s).max(0.0),
            (900.0 * braked_s).min(180.0),
        );
        writeln!(log, "{ms}e-3,{bar},{mps},{mps},{mps},{mps},{mps},0,0,0").unwrap();
    }
    desk.write("three.csv", log.replace("wheel_speed_rr", "spare"))
        .expect(2, "judge abs/dry-100 three.csv")
        .says(&["three.csv", "`wheel_speed_rr_mps`"]);
    desk.write("log.csv", log)
        .write("tyre.toml", "model = 'burckhardt'");
    let judge = |code, target: &str, mu: f64| {
        let car = "--tyre tyre.toml --set vehicle.drag_area_m2=0";
        desk.expect(
            code,
            &format!("judge {target} log.csv {car} --set road.mu={mu}"),
        )
    };
    judge(0, "abs/dry-100", 0.85);
    let efficiency = desk.results()[0]["metrics"]["braking_efficiency"].as_f64();
    assert_close(efficiency.unwrap(), 0.8 / 0.85, 0.1);
    judge(1, "abs/dry-100", 1.0).says(&["efficiency"]);
    judge(1, "abs/dry-100", 0.7).says(&["1.14 times as hard", "`road.mu`"]);
    judge(1, "abs/dry-to-snow", 0.85).says(&["`x_m`"]);
}

#[test]
fn a_log_is_of_the_projects_car() {
    let desk = Desk::new();
    desk.write("map.toml", MAP)
        .write("log.csv", logged_stop(8.0))
        .write("brakebench.toml", "vehicle = 'van'");
    desk.expect(1, "judge iso/21994 log.csv --map map.toml")
        .says(&["vehicle van"]);
}

#[test]
fn what_a_procedure_would_ignore_is_refused() {
    let desk = Desk::new();
    for (setting, words) in [
        ("procedure.kind=stopp", "`stop`"),
        ("procedure.pfc=0.9", "unknown key"),
        ("driver.speed_kph=60", "drives the car itself"),
        ("model=quarter-car", "can steer"),
        ("check.house-rule.metric=mfdd_mps2", "no metric `mfdd_mps2`"),
        ("check.house-rule.signal=slip_fl", "one of its metrics"),
    ] {
        desk.write("own.toml", OWN)
            .expect(2, &format!("run own.toml --set {setting}"))
            .says(&[words]);
    }
}
