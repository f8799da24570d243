//! Time to write the outputs of a stop that lasts so many seconds, with an open-loop twin.

#[allow(dead_code, reason = "shared with the tests")]
#[path = "../tests/outputs/made_up.rs"]
mod made_up;

use divan::Bencher;

const DURATIONS_S: [f64; 3] = [4.0, 30.0, 600.0];

fn main() {
    divan::main();
}

#[divan::bench(args = DURATIONS_S, max_time = 2)]
fn report_svg(bencher: Bencher, duration_s: f64) {
    let (ours, theirs) = (
        made_up::stop(duration_s, true),
        made_up::stop(duration_s, false),
    );
    let result = made_up::result("stop", 40.0);
    bencher.bench(|| {
        brakebench_reports::report_svg(&result, &made_up::charts(&ours, Some(&theirs), &[]))
    });
}

#[divan::bench(args = DURATIONS_S, max_time = 2)]
fn trace_csv(bencher: Bencher, duration_s: f64) {
    let trace = made_up::stop(duration_s, true);
    bencher.bench(|| {
        let mut bytes = Vec::new();
        trace.write_csv(&mut bytes).map(|()| bytes)
    });
}
