//! FMUs that keep time as exporting tools' wrappers do, against the same controller in C.

use crate::fmu::{RUN, column};
use crate::probe_fmu::Probe;

const VARIABLES: &str = "input Float64 wheel_speed_fl_mps 0
                         output Float64 outlet_fl 1
                         output Float64 a 4
                         output Float64 b 5";
const TRACE: &str = "brakebench-out/stop/trace.csv";

/// One sample of the controller. `b` never forgets one that was skipped, doubled or late.
fn sample(speed: &str, outlet: &str, a: &str, b: &str) -> String {
    format!("{outlet} = {speed} < {a} - 0.1; {a} = {speed}; {b} = fmod(3 * {b} + {a}, 1000)")
}

/// A wrapper's tool, whether it samples as initialisation ends, and the head of the loop in which
/// it samples. There, `N` is the samples so far, `H` its own step, and `END` that of the call.
#[rustfmt::skip]
const WRAPPERS: [(&str, bool, &str); 7] = [
    ("Simulink 9.6 with FMI Kit 3.1 (grtfmi.tlc)", true, "while (N * H < END + (1 + N * H) * 2 * DBL_EPSILON)"),
    // A model that has no use for the time.
    ("Simulink 9.6 with FMI Kit 3.1 (grtfmi.tlc)", true, ""),
    ("Simulink 9.2 with FMI Kit 2.9 (grtfmi.tlc)", false, "while (N * H + H < END + (1 + N * H) * 2 * DBL_EPSILON)"),
    ("Simulink 9.2 with FMI Kit 2.7 (grtfmi.tlc)", false, "while (N * H + H < END + DBL_EPSILON)"),
    ("Simulink 9.2 with FMI Kit 2.9 (rtwsfcnfmi.tlc)", true, "while (N * H - END <= (1 + END) * 2e-13)"),
    ("Reference FMUs", false, "while ((N + 1) * H - END <= 1e-5)"),
    ("OpenModelica Compiler 1.26", false, "for (; v[8][0] + H <= END; v[8][0] += H)"),
];

#[test]
fn every_wrapper_gives_the_trace_of_the_same_code_in_c() {
    let in_c = sample(
        "in->wheel_speed_mps[0]",
        "out->outlet[0]",
        "signals[0]",
        "signals[1]",
    );
    let in_fmu = sample("v[0][0]", "v[1][0]", "v[4][0]", "v[5][0]") + "; v[9][0]++";
    // Two minutes before the stop, and a second power-on within it.
    let long = "--set driver.warm_up_s=120 --set duration_s=3 --set driver.speed_kph=130 \
                --set 'driver.ignition_off_s=[[0.6,0.7]]'";
    let mut expected = None;
    for (index, (tool, samples_at_start, head)) in WRAPPERS.into_iter().enumerate() {
        let head = (head
            .replace("END", "(point + h)")
            .replace("N *", "v[9][0] *"))
        .replace("(N +", "(v[9][0] +")
        .replace('H', "0.005");
        let desk = Probe {
            version: [2, 3][index % 2],
            tool,
            definitions: "<DefaultExperiment stepSize='0.005'/>",
            variables: VARIABLES,
            init: if samples_at_start { &in_fmu } else { "" },
            step: &format!("{head} {{ {in_fmu}; }}"),
            ..Probe::default()
        }
        .desk();
        let expected = expected.get_or_insert_with(|| {
            crate::stepping(&in_c).build(&desk);
            desk.expect(0, &format!("run stop.toml --controller probe.so {long}"));
            assert!(column(&desk, "controller.outlet_fl").contains(&1.0));
            desk.read(TRACE)
        });
        desk.expect(0, &format!("{RUN} {long}"));
        assert!(desk.read(TRACE) == *expected, "{tool}: {head}");
    }
}

#[test]
fn a_default_step_is_kept_to_whatever_the_period() {
    for version in [2, 3] {
        // Its own clock gains 2 ms in each call.
        let probe = Probe {
            version,
            definitions: "<DefaultExperiment stepSize='0.002'/>",
            variables: VARIABLES,
            step: "v[4][0] += 0.002; v[5][0] = h",
            ..Probe::default()
        };
        let desk = probe.desk();
        let mapped = |map: &str, code| desk.write("probe.map.toml", map).expect(code, RUN);
        mapped("period_ms = 6", 0);
        let clocks = column(&desk, "controller.a").into_iter();
        for (own_s, time_s) in clocks.zip(column(&desk, "time_s")) {
            assert!((own_s - time_s - 0.006).abs() < 1e-9, "{own_s} at {time_s}");
        }
        for period_ms in [1, 5] {
            let remedy = format!("`step_ms = {period_ms}`");
            mapped(&format!("period_ms = {period_ms}"), 2).says(&[
                "probe.map.toml:1",
                "0.002 s",
                "wrong rate",
                &remedy,
            ]);
        }
        mapped("period_ms = 5\nstep_ms = 2", 2).says(&["of `step_ms`"]);
        mapped("period_ms = 5\nstep_ms = 5", 0);
        assert_eq!(column(&desk, "controller.b")[1], 0.005);

        let tool = WRAPPERS[0].0;
        let desk = Probe { tool, ..probe }.desk();
        let refusal = desk.write("probe.map.toml", "step_ms = 4").expect(2, RUN);
        refusal.says(&["probe.map.toml:1", "built for a step of 0.002 s"]);
    }
}
