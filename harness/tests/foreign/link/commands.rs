//! What each command does with an ECU, and who may name one.

use std::fs::File;
use std::net::UdpSocket;

use super::{Host, desk_with, results};
use crate::support::{Desk, ON_OFF_ABS};

#[test]
fn baselines_comparisons_and_campaigns_work_in_lock_step() {
    let desk = desk_with(ON_OFF_ABS);
    let host = Host::udp(&desk);
    let ecu = &host.address;
    desk.expect(
        0,
        &format!("accept stop.toml --baseline b.toml --seeds 2 --controller {ecu}"),
    );
    for name in ["own.so", ecu] {
        let gated = &results(&desk, 0, "run stop.toml --baseline b.toml", name)[0];
        assert!(gated["baseline"]["compared"].is_array());
    }

    let compared = &results(
        &desk,
        0,
        &format!("compare stop.toml --seeds 2 --against {ecu}"),
        "own.so",
    )[0];
    assert_eq!(compared["not_repeatable"], true);
    let differences = compared["comparison"]["differences"].as_array().unwrap();
    assert!(!differences.is_empty() && differences.iter().all(|each| each["mean"] == 0.0));

    // Each side has the ECU to itself in turn.
    desk.write("other.toml", "dump_slip = 0.5");
    results(&desk, 0, "run stop.toml --out first", ecu);
    results(
        &desk,
        1,
        "replay first/stop/trace.csv --against other.toml --jobs 2",
        ecu,
    );

    let [library, linked] = ["own.so", ecu].map(|name| {
        let swept = results(
            &desk,
            0,
            "sweep stop.toml --vary road.mu=0.8..1 --runs 2",
            name,
        );
        assert_eq!(swept[0].get("not_repeatable").is_some(), name == ecu);
        desk.read("brakebench-out/runs.csv")
    });
    assert_eq!(library, linked);

    desk.expect(
        2,
        &format!("compare stop.toml --controller {ecu} --against {ecu}"),
    )
    .says(&["both sides"]);
}

#[test]
fn a_port_that_is_in_use_is_refused() {
    let desk = desk_with(ON_OFF_ABS);
    let host = Host::start(&desk, "serial");
    let path = &host.address["serial:".len()..];
    desk.expect(2, &format!("run stop.toml --controller {path}"))
        .says(&["`serial:` before a port"]);
    let port = File::open(path).unwrap();
    port.lock().unwrap();
    desk.expect(2, &format!("run stop.toml --controller {}", host.address))
        .says(&["it is in use"]);
}

#[test]
fn nothing_is_sent_for_a_refused_command_or_for_a_file_that_names_an_address() {
    let (desk, socket) = (Desk::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let ecu = format!("udp:{}", socket.local_addr().unwrap());
    desk.write("plain", "data")
        .write("own.toml", format!("controller = '{ecu}'"));
    desk.write("log.csv", "time_s\n0\n1\n");
    for (words, cause) in [
        ("run abs/dry-100 --realtime", "`--realtime` needs an ECU"),
        (
            "run abs/dry-100 --controller ECU --max-missed-percent 5",
            "needs `--realtime`",
        ),
        (
            "run abs/dry-100 --controller ECU --realtime --max-missed-percent nan",
            "from 0 to 100",
        ),
        (
            "accept abs/dry-100 --baseline b.toml --controller ECU --realtime",
            "unexpected argument",
        ),
        (
            "run abs/dry-100 --controller ECU --debug",
            "cannot use an ECU",
        ),
        ("coverage --controller ECU", "cannot use an ECU"),
        (
            "mutate --source a.c --build true --controller ECU",
            "cannot use an ECU",
        ),
        ("run --controller udp:127.0.0.1", "and a port"),
        ("run --controller udp:127.0.0.1:0", "other than 0"),
        ("run --controller serial:", "name the port"),
        ("run --controller serial:absent@300", "from 9600"),
        ("run --controller serial:absent", "cannot be opened"),
        ("run --controller serial:plain", "no serial port"),
        ("run own.toml", "own.toml"),
        ("replay log.csv --map own.toml", "own.toml"),
        ("run ECU", "udp:"),
    ] {
        desk.expect(2, &words.replace("ECU", &ecu)).says(&[cause]);
    }
    desk.write("brakebench.toml", desk.read("own.toml"));
    desk.expect(2, "run abs/dry-100").says(&["brakebench.toml"]);

    socket.set_nonblocking(true).unwrap();
    assert!(socket.recv(&mut [0; 64]).is_err());
    assert_eq!(desk.read("plain"), "data");
    assert!(!desk.path("brakebench-out").exists());
}
