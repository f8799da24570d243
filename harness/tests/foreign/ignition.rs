//! Warm-up drives, ignition cycles and non-volatile memory.

use std::sync::mpsc::{Sender, channel};

use brakebench_interface::{
    Command, Controller, Description, Failure, Refusal, Sensed, Setup, Software,
};
use brakebench_sim::ecu::OpenLoop;

use crate::support::{Desk, column, traced};
use crate::{Source, stepping};

/// Passes on all that it senses.
#[derive(Clone)]
struct Listener(Sender<Sensed>);

impl Software for Listener {
    fn describe(&self) -> &Description {
        OpenLoop.describe()
    }

    fn start(&self, _: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        Ok(Box::new(self.clone()))
    }
}

impl Controller for Listener {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        self.0.send(*sensed).unwrap();
        Ok(Command::PASSIVE)
    }
}

fn heard(keys: &str) -> Vec<Sensed> {
    let (sender, sensed) = channel();
    let outcome = traced(&Listener(sender), &format!("duration_s = 1\n{keys}"));
    assert_eq!(outcome.error(), None, "{keys}");
    assert_eq!(column(&outcome, "time_s").len(), 201);
    sensed.into_iter().collect()
}

#[test]
fn a_long_warm_up_drives_off_turns_both_ways_and_brakes() {
    let sensed = heard("driver.warm_up_s = 30");
    assert_eq!(sensed.len(), 6000 + 201);
    assert_eq!(sensed[0].wheels[0].speed_mps, 0.0);
    let first = |is: fn(&Sensed) -> bool| sensed.iter().position(is).unwrap();
    let left = first(|now| now.yaw_rate_degps > 5.0 && now.ay_mps2 > 1.2);
    let right = first(|now| now.yaw_rate_degps < -5.0 && now.ay_mps2 < -1.2);
    let brake = first(|now| now.master_pressure_bar > 10.0 && now.ax_mps2 < -1.5);
    assert!(left < right && right < brake && brake < 6000);
}

#[test]
fn no_signal_jumps_at_the_end_of_a_warm_up() {
    let pitch_m = std::f64::consts::TAU * 0.31 / 48.0;
    for keys in [
        "driver.warm_up_s = 30",
        "driver.warm_up_s = 1",
        "driver = { warm_up_s = 60, speed_kph = 180 }",
        "driver = { warm_up_s = 30, speed_kph = -20 }",
        "driver = { warm_up_s = 30, speed_kph = 0 }",
        "driver = { warm_up_s = 30, speed_kph = 60, gear = 3 }",
        "driver.warm_up_s = 30\nroad.grade_percent = 15",
        "driver.warm_up_s = 30\nmodel = 'quarter-car'",
        "driver.warm_up_s = 30\nmodel = 'bicycle'",
        "driver.warm_up_s = 30\nmodel = 'full'",
    ] {
        let sensed = heard(keys);
        for pair in sensed[sensed.len() - 221..][..40].windows(2) {
            assert_eq!(pair[1].time_us - pair[0].time_us, 5000);
            let [before, now] = [pair[0].wheels[0], pair[1].wheels[0]];
            assert!(
                (now.speed_mps - before.speed_mps).abs() < 0.3,
                "{keys}: {before:?} {now:?}"
            );
            if now.edge_count != before.edge_count {
                let rolled_m = f64::from(now.edge_count - before.edge_count) * pitch_m;
                let edges_mps = rolled_m * 1e6 / f64::from(now.last_edge_us - before.last_edge_us);
                assert!((edges_mps - now.speed_mps).abs() < 1e-6, "{keys}");
            }
        }
    }
}

const REMEMBERING: Source<'_> = Source {
    globals: "static double sum; void brakebench_shutdown(void) { told->nvm[1] = ticks; }",
    describe: "d.nvm_size = 2",
    init: "setup->nvm[0]++",
    step: "signals[0] = ticks; signals[1] = told->nvm[0] * 1000 + told->nvm[1];
        sum += in->ax_mps2; out->inlet[0] = 0.5 + 0.4 * sin(sum)",
};

#[test]
fn an_ignition_cycle_resets_globals_and_keeps_the_memory() {
    let desk = Desk::new();
    let software = REMEMBERING.load(&desk);
    for _ in 0..2 {
        let keys = "duration_s = 3\ndriver.ignition_off_s = [[1, 1.5], [2, 2.5]]";
        let outcome = traced(&software, keys);
        let at = |name| [199, 200, 300, 399, 500].map(|row| column(&outcome, name)[row]);
        assert_eq!(at("controller.a"), [199.0, 0.0, 0.0, 99.0, 0.0]);
        assert_eq!(at("controller.b"), [1000.0, 0.0, 2200.0, 2200.0, 3100.0]);
        assert_eq!(at("intervention"), [1.0, 0.0, 1.0, 1.0, 1.0]);
    }
    desk.expect(2, "show abs/dry-100 --set 'driver.ignition_off_s=[[2, 1]]'")
        .says(&["must end after"]);
}

#[test]
fn a_trace_replays_exactly_after_a_warm_up_and_an_ignition_cycle() {
    let requesting = Source {
        describe: "d.commands = BRAKEBENCH_PRESSURES; d.period_us = 2500",
        ..stepping("out->pressure_bar[0] = 5 + 5 * sin(ticks / 50.0)")
    };
    for source in [REMEMBERING, requesting] {
        let desk = Desk::new();
        source.build(&desk);
        desk.write(
            "own.toml",
            "duration_s = 3\n[driver]\nwarm_up_s = 4\nignition_off_s = [[1, 1.5]]",
        );
        desk.expect(
            0,
            "run own.toml --controller probe.so --allow-unchecked --out first",
        );
        desk.expect(0, "replay first/own/trace.csv --controller probe.so");
        desk.write(
            "first/own/scenario.toml",
            desk.read("first/own/scenario.toml")
                .replace("warm_up_s = 4", "warm_up_s = 2"),
        );
        desk.expect(1, "replay first/own/trace.csv --controller probe.so");
    }
}
