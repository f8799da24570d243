//! What the output folder holds, and that no command loses another's work.

mod support;

use support::*;

/// Locked wheels slide at half of `mu`, so the stop from 10 m/s takes 12.7 m.
const SLIDE: &str = "model = 'quarter-car'\nactuator.preset = 'ideal'\n\
    tyre = { model = 'piecewise', mu = 0.8, relaxation = false }\n\
    driver = { speed_kph = 36, brake_bar = 400 }\nroad.mu = 0.8\n\
    [[check]]\nmetric = 'stopping_distance_m'\nrequirement = 'STOP'\nmax = 25\n";

#[test]
fn traces_are_written_for_all_scenarios_the_failed_ones_or_none() {
    let desk = Desk::new();
    desk.write("good.toml", SLIDE)
        .write("bad.toml", SLIDE.replace("25", "5"));
    let has_trace = |id: &str| {
        desk.path(&format!("brakebench-out/{id}/trace.csv"))
            .exists()
    };
    let mut reports = Vec::new();
    for (policy, expected) in [
        ("csv", [true, true]),
        ("failed", [false, true]),
        ("none", [false, false]),
    ] {
        desk.expect(
            1,
            &format!("run good.toml bad.toml --controller none --trace {policy}"),
        );
        assert_eq!(["good", "bad"].map(has_trace), expected, "{policy}");
        let index = desk.read("brakebench-out/index.html");
        assert_eq!(index.contains("bad/trace.csv"), expected[1]);
        reports.push(desk.read("brakebench-out/good/report.svg"));

        let sweep = "sweep good.toml --controller none --vary road.mu=0.8,0.2";
        desk.expect(1, &format!("{sweep} --trace {policy}"));
        assert_eq!(["run-1", "run-2"].map(has_trace), expected, "{policy}");
        desk.expect(1, &format!("{sweep} --out shard"));
        desk.expect(1, &format!("merge shard --trace {policy}"));
        assert_eq!(["run-1", "run-2"].map(has_trace), expected, "{policy}");
    }
    assert!(reports.iter().all(|report| *report == reports[0]));
}
