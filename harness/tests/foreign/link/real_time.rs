//! Runs that the wall clock paces. A busy machine can only make them later, which no test minds.

use std::time::{Duration, Instant};

use brakebench_reports::{Delays, LinkTiming};

use super::{Host, desk_with, results, traced_rows};
use crate::stepping;
use crate::support::{ON_OFF_ABS, assert_near};

#[test]
fn a_run_takes_its_own_time_reports_its_timing_and_replays() {
    let desk = desk_with(ON_OFF_ABS);
    let host = Host::start(&desk, "serial");
    let library = results(&desk, 0, "run stop.toml", "own.so");
    let words = format!(
        "run stop.toml --controller {} --realtime --max-missed-percent 100",
        host.address
    );
    let began = Instant::now();
    let printed = desk.expect(0, &words);
    let (result, ticks) = (&desk.results()[0], traced_rows(&desk));
    assert!(began.elapsed().as_millis() as usize >= 5 * (ticks - 1));

    assert_eq!(result["trace_hash"], library[0]["trace_hash"]);
    assert_eq!(result["command"], format!("brakebench {words}"));
    assert_eq!(result["not_repeatable"], true);
    let link: LinkTiming = serde_json::from_value(result["link"].clone()).unwrap();
    assert_eq!((link.ticks, link.period_ms), (ticks as u64, 5.0));
    assert!(0.0 < link.latency_ms.mean && link.latency_ms.mean < link.latency_ms.most);
    assert!(link.latency_ms.jitter > 0.0 && link.real_time.is_some());
    let figures = ["Latency", "Jitter", "Missed deadlines", "epeatable"];
    printed.says(&figures);
    for file in ["stop/report.svg", "index.html", "summary.md"] {
        let text = desk.read(&format!("brakebench-out/{file}"));
        assert!(figures.iter().all(|figure| text.contains(figure)), "{file}");
    }

    for controller in ["own.so", &host.address] {
        let words =
            format!("replay brakebench-out/stop/trace.csv --out again --controller {controller}");
        desk.expect(0, &words)
            .says(&["match those of the log exactly"]);
    }
}

#[test]
fn too_many_missed_deadlines_are_an_error_and_no_verdict() {
    // An answer that is 32 ms late misses its own deadline, and those of the five ticks that fall due meanwhile.
    let desk = desk_with(&stepping("if (ticks == 10) usleep(32000)").text());
    desk.write(
        "stop.toml",
        "duration_s = 0.5\n[[check]]\nsignal = 'controller.a'\nmin = 1",
    );
    let host = Host::udp(&desk);
    let result = &results(&desk, 3, "run stop.toml --realtime", &host.address)[0];
    assert_eq!(result["verdict"], "error");
    assert_eq!(result["checks"][0]["status"], "not-judged");
    assert!(
        result["cause"]
            .as_str()
            .unwrap()
            .contains("deadlines were missed")
    );
    assert!(
        result["link"]["real_time"]["missed_deadlines"]
            .as_u64()
            .unwrap()
            >= 6
    );
    assert!(result["link"]["latency_ms"]["most"].as_f64().unwrap() >= 32.0);
    assert_eq!(traced_rows(&desk), 101);

    for words in [
        "run stop.toml",
        "run stop.toml --realtime --max-missed-percent 100",
    ] {
        assert_eq!(
            results(&desk, 1, words, &host.address)[0]["checks"][0]["status"],
            "fail"
        );
    }
}

#[test]
fn an_ecu_that_cannot_keep_up_ends_the_run_and_a_slow_line_is_named() {
    let desk = desk_with(&stepping("usleep(30000)").text());
    let host = Host::start(&desk, "serial");
    let words = format!(
        "BRAKEBENCH_HANG_S=2 brakebench run stop.toml --realtime --controller {}",
        host.address
    );
    let printed = crate::shell(&desk, 3, &words);
    assert!(
        printed.contains("fell more than 2 s behind") && printed.contains("At this baud rate"),
        "{printed}"
    );
    // Each tick loses at least 25 ms.
    assert!((1..=81).contains(&traced_rows(&desk)));
}

#[test]
fn jitter_is_the_standard_deviation_however_the_ticks_are_grouped() {
    let tick = |ms: &u64| {
        let latency_ms = Delays::of(Duration::from_millis(*ms));
        Some(LinkTiming {
            ticks: 1,
            latency_ms,
            ..LinkTiming::default()
        })
    };
    let runs =
        [&[2, 4, 4][..], &[], &[4, 5, 9, 5, 7]].map(|run| LinkTiming::total(run.iter().map(tick)));
    let Delays { mean, jitter, most } = LinkTiming::total(runs).unwrap().latency_ms;
    for (found, expected) in [(mean, 5.0), (jitter, 2.0), (most, 9.0)] {
        assert_near(found, expected, 1e-12);
    }
}
