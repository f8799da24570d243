//! An ECU in the loop: the C side of the link in a host process, on a pseudo-terminal or loopback.

mod commands;
mod faults;
mod real_time;
mod relay;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::{Desk, ON_OFF_ABS};
use crate::{Source, shell, stepping};

/// A full stop of about 300 ticks of 5 ms.
const STOP: &str =
    "model = 'planar'\ndriver = { speed_kph = 35, brake_bar = [[0.2, 0], [0.35, 180]] }
    [[check]]\nmetric = 'stopping_distance_m'\nmax = 50\n";

/// A desk with `stop.toml`, and `source` built as the library `own.so` and as the program `ecu`.
fn desk_with(source: &str) -> Desk {
    let desk = Desk::new();
    desk.write("stop.toml", STOP).build("own", source);
    desk.expect(0, "link-files .");
    shell(
        &desk,
        0,
        "cc -ffp-contract=off -fsanitize=undefined -fsanitize-undefined-trap-on-error \
            -o ecu own.c brakebench_link.c brakebench_host.c -lm",
    );
    desk
}

/// The program `ecu` of a desk, running.
struct Host {
    process: Child,
    /// What it says to give to `--controller`.
    address: String,
}

impl Host {
    fn start(desk: &Desk, arguments: &str) -> Self {
        let mut command = Command::new(desk.path("ecu"));
        command.args(arguments.split(' ')).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let address = lines.next().unwrap().unwrap();
        Self { process, address }
    }

    fn udp(desk: &Desk) -> Self {
        Self::start(desk, "udp 0")
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// The results of `words` under `controller`, which end with exit `code`.
#[track_caller]
fn results(desk: &Desk, code: i32, words: &str, controller: &str) -> Vec<Value> {
    desk.expect(code, &format!("{words} --controller {controller}"));
    desk.results()
}

/// Asserts that `words` pass with the same traces at `address` as with the library.
#[track_caller]
fn same_as_library(desk: &Desk, words: &str, address: &str) -> Vec<Value> {
    let [library, ecu] = ["own.so", address].map(|name| results(desk, 0, words, name));
    assert_eq!(library.len(), ecu.len());
    for (library, ecu) in library.iter().zip(&ecu) {
        assert_eq!(library["trace_hash"], ecu["trace_hash"], "{}", ecu["id"]);
        assert_eq!(library["metrics"], ecu["metrics"]);
        assert!(library.get("not_repeatable").is_none() && library.get("link").is_none());
        assert_eq!(ecu["not_repeatable"], true);
    }
    ecu
}

fn traced_rows(desk: &Desk) -> usize {
    desk.read("brakebench-out/stop/trace.csv").lines().count() - 1
}

#[test]
fn the_starter_gives_its_library_s_traces_over_both_lines_on_several_threads() {
    let desk = desk_with(include_str!("../../starter/controller.c"));
    let words = "run stop.toml --matrix road.mu=0.5,0.7,1 --jobs 3";
    for arguments in ["serial", "udp 0"] {
        let host = Host::start(&desk, arguments);
        for result in same_as_library(&desk, words, &host.address) {
            assert!(result["metrics"]["valve_cycles"].as_f64().unwrap() > 0.0);
            assert!(result["link"]["real_time"].is_null());
        }
        let listed = |name| {
            desk.expect(0, &format!("list calibration --controller {name}"))
                .all
        };
        assert_eq!(listed("own.so"), listed(&host.address));
    }
}

#[test]
fn arrays_curves_and_maps_reach_the_ecu() {
    let desk = desk_with(include_str!("../support/tables.c"));
    desk.write("a.dcm", crate::tables::DCM);
    let host = Host::udp(&desk);
    for calibration in ["", "--calibration a.dcm"] {
        same_as_library(
            &desk,
            &format!("run stop.toml {calibration}"),
            &host.address,
        );
    }
}

#[test]
fn calibration_warm_up_and_memory_reach_the_ecu_and_no_global_survives_a_power_on() {
    let remembering = Source {
        globals: r#"static brakebench_parameter all[40]; static char names_of_all[40][4];
            void brakebench_shutdown(void) { told->nvm[599] = ticks; }"#,
        describe: r#"d.nvm_size = 600; d.parameters = all; d.parameter_count = 40;
            for (int i = 0; i < 40; i++) {
                sprintf(names_of_all[i], "p%d", i);
                all[i] = (brakebench_parameter){names_of_all[i], i, 0, 100};
            }"#,
        init: "setup->nvm[0]++",
        step: "signals[0] = ticks + told->calibration[39] + told->calibration[38] + told->teeth + told->esc_on;
            if (ticks == 0) signals[1] = told->nvm[0] * 1000 + told->nvm[599] + told->vehicle->mass_kg",
    };
    let desk = desk_with(&remembering.text());
    let keys = "duration_s = 1\ncontroller = { esc = false, calibration.p39 = 0.5 }
        driver = { warm_up_s = 0.5, ignition_off_s = [[0.2, 0.3], [0.5, 0.6]] }";
    desk.write("a.toml", keys).write("b.toml", keys);
    let host = Host::udp(&desk);
    let words = "run a.toml b.toml --allow-unchecked --seeds 2 --jobs 2";
    let results = same_as_library(&desk, words, &host.address);
    // Each seed has 100 ticks of warm-up and 201 rows, of which 40 have no power.
    assert_eq!(results[0]["link"]["ticks"], 2 * 261);
}

#[test]
fn requests_for_pressures_and_torques_are_served_as_for_a_library() {
    for (describe, step) in [
        (
            "d.commands = BRAKEBENCH_PRESSURES",
            "out->pressure_bar[1] *= 0.4",
        ),
        (
            "d.commands = BRAKEBENCH_TORQUES",
            "out->brake_torque_nm[2] *= 0.4",
        ),
    ] {
        let desk = desk_with(
            &Source {
                describe,
                ..stepping(step)
            }
            .text(),
        );
        same_as_library(&desk, "run stop.toml", &Host::udp(&desk).address);
    }
}

#[test]
fn the_link_is_freestanding_c99_and_replaces_no_file() {
    let desk = Desk::new();
    desk.expect(0, "link-files .");
    let needed = shell(
        &desk,
        0,
        "cc -std=c99 -pedantic -Wall -Wextra -Werror -ffreestanding -fno-stack-protector -fno-pic \
            -c brakebench_link.c && nm -u brakebench_link.o",
    );
    let foreign = needed.lines().filter(|line| !line.contains(" brakebench_"));
    assert_eq!(Vec::from_iter(foreign), Vec::<&str>::new());

    desk.expect(0, "link-files .");
    desk.write("brakebench_link.h", "edited");
    desk.expect(2, "link-files .")
        .says(&["already has brakebench_link.h"]);
    assert_eq!(desk.read("brakebench_link.h"), "edited");
}

#[test]
fn a_procedure_sums_the_timing_of_its_runs() {
    let desk = desk_with(ON_OFF_ABS);
    let host = Host::udp(&desk);
    let words = "run iso/7401-step --set model=planar";
    let [result] = &same_as_library(&desk, words, &host.address)[..] else {
        panic!("it is one scenario");
    };
    let trace = desk.read("brakebench-out/iso/7401-step/trace.csv");
    assert!(result["link"]["ticks"].as_u64().unwrap() > 2 * trace.lines().count() as u64);
}
