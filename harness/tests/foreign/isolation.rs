//! Whatever foreign code does, it harms neither the bench nor another run.

use std::process::Stdio;
use std::time::{Duration, Instant};

use brakebench_interface::Sensed;
use brakebench_plant::{Instructions, Width};
use brakebench_reports::Verdict;
use brakebench_sim::ecu::{Ecu, setup_of};
use brakebench_sim::exec::{run_all, run_in_lanes, run_one};
use brakebench_sim::run::Run;

use crate::support::{Desk, FULL_PEDAL, column, scenario, traced};
use crate::{Source, stepping};

const COUNTING: &str = "static double sum; sum += in->wheel_speed_mps[0]; signals[0] = ticks;
    signals[1] = sum; out->outlet[0] = ticks % 7 == 0";

#[test]
fn globals_reach_no_other_run_in_series_or_in_parallel() {
    let desk = Desk::new();
    let software = stepping(COUNTING).load(&desk);
    let run = |seed| Run::traced(scenario(&format!("seed = {seed}\n{FULL_PEDAL}")));
    let runs = [1, 2, 1, 3, 1, 4].map(run);
    let series = runs.each_ref().map(|run| run_one(&software, run));
    assert_eq!(series[0], series[2]);
    assert_ne!(series[0].trace_hash, series[1].trace_hash);
    // Many times round the ring, with no row lost or doubled.
    let ticks = column(&series[5], "controller.a");
    assert!(ticks.len() > 700 && (0..).zip(ticks).all(|(row, tick)| f64::from(row) == tick));

    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(4)
        .build()
        .unwrap();
    assert_eq!(pool.install(|| run_all(&software, &runs)), series);
    let mut seen = 0;
    let tagged = runs.iter().enumerate();
    run_in_lanes(
        &software,
        Width::Four,
        Instructions::Best,
        tagged,
        |index, outcome| {
            assert_eq!(outcome, series[index]);
            seen += 1;
        },
    );
    assert_eq!(seen, runs.len());
    let untraced = run_one(&software, &Run::new(runs[0].scenario.clone()));
    assert_eq!(untraced.trace_hash, series[0].trace_hash);
}

#[test]
fn controllers_stepped_by_hand_share_nothing_and_report_a_crash() {
    let desk = Desk::new();
    let software = stepping("if (ticks == 3) abort(); signals[0] = ticks").load(&desk);
    let nominal = scenario("");
    let [mut one, mut other] = [(); 2].map(|()| software.start(&setup_of(&nominal)).unwrap());
    let (sensed, mut signals) = (Sensed::default(), [0.0; 2]);
    for _ in 0..3 {
        assert!(!one.step(&sensed).unwrap().intervenes());
    }
    one.signals(&mut signals);
    assert_eq!(signals[0], 2.0);
    assert!(one.step(&sensed).unwrap_err().0.contains("SIGABRT"));
    other.step(&sensed).unwrap();
    other.signals(&mut signals);
    assert_eq!(signals[0], 0.0);
}

#[test]
fn foreseen_steps_give_what_single_ones_do_up_to_the_step_of_a_crash() {
    let desk = Desk::new();
    let step =
        "if (ticks == 1500) abort(); signals[0] += in->ax_mps2; out->pump_on = ticks % 3 == 0";
    let software = stepping(step).load(&desk);
    let mut controller = software.start(&setup_of(&scenario(""))).unwrap();
    // More than one round trip holds.
    let coming = Vec::from_iter((0..2000).map(|tick| Sensed {
        ax_mps2: f64::from(tick),
        ..Sensed::default()
    }));
    controller.foresee(&mut coming.iter());
    for (tick, sensed) in (0..1500).zip(&coming) {
        assert_eq!(controller.step(sensed).unwrap().pump_on, tick % 3 == 0);
        let mut signals = [0.0; 2];
        controller.signals(&mut signals);
        assert_eq!(signals[0], f64::from(tick * (tick + 1) / 2));
    }
    let failure = controller.step(&coming[1500]).unwrap_err();
    assert!(failure.0.contains("SIGABRT"));
}

#[test]
fn each_mishap_names_its_cause_and_tick_and_keeps_the_trace() {
    // A wild output is itself recorded, as one more row.
    for (deed, cause, rows) in [
        ("*(volatile int *)0 = 1", "SIGSEGV", 700),
        ("abort()", "SIGABRT", 700),
        ("exit(0)", "called exit(0) in a step", 700),
        ("_exit(7)", "called exit(7)", 700),
        ("for (volatile int spin = 1; spin;) {}", "hung for 2 s", 700),
        ("out->inlet[2] = NAN", "`inlet_rl` to NaN", 701),
        ("out->outlet[1] = 1.5", "`outlet_fr` to 1.5", 701),
        ("out->pressure_bar[0] = 9", "not BRAKEBENCH_PRESSURES", 700),
    ] {
        let desk = Desk::new();
        let software = stepping(&format!("if (ticks == 700) {{ {deed}; }}")).load(&desk);
        let outcome = traced(&software, "duration_s = 5");
        let error = outcome.error().unwrap();
        assert!(
            error.contains(cause) && error.ends_with("at 3.5 s (tick 700)"),
            "{error}"
        );
        assert_eq!(column(&outcome, "time_s").len(), rows, "{deed}");
        assert_eq!(outcome.verdict(), Verdict::Error);
        assert_eq!(
            traced(&software, "duration_s = 1").error(),
            None,
            "after {deed}"
        );
    }
}

#[test]
fn a_crash_is_exit_3_and_the_other_scenarios_finish() {
    let desk = Desk::new();
    stepping("printf(\"chatter %d\\n\", ticks); if (in->master_pressure_bar > 100) abort()")
        .build(&desk);
    let printed = desk.expect(
        3,
        "run abs/dry-100 ordinary/gentle-stop --controller probe.so",
    );
    printed.says(&["SIGABRT", "tick 217", "chatter 217"]);
    assert!(!printed.stdout.contains("chatter"));
    let verdicts = Vec::from_iter(
        desk.results()
            .iter()
            .map(|result| result["verdict"].clone()),
    );
    assert_eq!(verdicts, ["error", "pass"]);
    let trace = desk.read("brakebench-out/abs/dry-100/trace.csv");
    assert_eq!(trace.lines().count(), 1 + 217);
}

#[test]
fn mishaps_before_the_first_tick_are_named() {
    let early = |deed| format!("__attribute__((constructor)) void early(void) {{ {deed}; }}");
    let (crashes, hangs) = (early("abort()"), early("pause()"));
    let plain = Source::default();
    for (source, says) in [
        (
            Source {
                globals: &crashes,
                ..plain
            },
            &["SIGABRT", "while loading"][..],
        ),
        (
            Source {
                globals: &hangs,
                ..plain
            },
            &["hung for 1 s while loading"],
        ),
        (
            Source {
                init: "abort()",
                ..plain
            },
            &["SIGABRT", "in init, before tick 0"],
        ),
        (
            Source {
                init: "pause()",
                ..plain
            },
            &["hung for 1 s in init"],
        ),
        (
            Source {
                init: "return \"no ROM\"",
                ..plain
            },
            &["did not start: no ROM"],
        ),
        (
            stepping("if (ticks == 100) abort()"),
            &["at -1.5 s in the warm-up drive"],
        ),
    ] {
        let desk = Desk::new();
        source.build(&desk);
        let script = "BRAKEBENCH_HANG_S=1 brakebench run abs/dry-100 --set driver.warm_up_s=2 \
                      --controller probe.so";
        let printed = crate::shell(&desk, 3, script);
        assert!(
            says.iter().all(|phrase| printed.contains(phrase)),
            "{printed}"
        );
    }
}

#[test]
fn a_library_that_is_rebuilt_meanwhile_is_not_reported_under_the_old_hash() {
    let desk = Desk::new();
    let software = Source::default().load(&desk);
    stepping(COUNTING).build(&desk);
    let outcome = traced(&software, "duration_s = 1");
    let error = outcome.error().unwrap();
    assert!(error.contains("has changed"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn no_worker_outlives_a_killed_bench() {
    let desk = Desk::new();
    let step = r#"int child = fork();
        if (child) {
            FILE *file = fopen("pids", "w");
            fprintf(file, "%d %d %d\n", getppid(), getpid(), child);
            fclose(file);
        }
        sleep(60); _exit(0)"#;
    stepping(step).build(&desk);
    let eventually = |what: &str, holds: &dyn Fn() -> bool| {
        let start = Instant::now();
        while !holds() {
            assert!(start.elapsed() < Duration::from_secs(30), "never {what}");
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    let mut command = desk.command("run abs/dry-100 --controller probe.so");
    let command = command
        .env("BRAKEBENCH_HANG_S", "100")
        .stdout(Stdio::null());
    let mut bench = command.spawn().unwrap();
    let pids = || std::fs::read_to_string(desk.path("pids")).unwrap_or_default();
    eventually("started", &|| pids().ends_with('\n'));
    let read = |pid: &str, file: &str| std::fs::read_to_string(format!("/proc/{pid}/{file}"));
    let is_alive = |pid: &str| read(pid, "stat").is_ok_and(|stat| !stat.contains(") Z "));
    assert!(pids().split_whitespace().all(is_alive));
    assert!(
        !read(&bench.id().to_string(), "maps")
            .unwrap()
            .contains("probe.so")
    );

    bench.kill().unwrap();
    bench.wait().unwrap();
    eventually("ended", &|| !pids().split_whitespace().any(is_alive));
}

#[test]
fn a_crash_leaves_unjudged_every_check_that_was_not_broken_before_it() {
    let desk = Desk::new();
    stepping("if (ticks == 200) abort()").build(&desk);
    let checks = "check = [{ signal = 'x_m', max = 1 }, { signal = 'x_m', max = 900 }, \
                  { metric = 'stopping_distance_m', max = 900 }, { metric = 'mean_speed_mps', max = 1 }]";
    desk.write("stop.toml", format!("driver.brake_bar = 20\n{checks}"));
    desk.expect(3, "run stop.toml --controller ./probe.so");
    let statuses = [0, 1, 2, 3].map(|place| desk.results()[0]["checks"][place]["status"].clone());
    assert_eq!(statuses, ["fail", "not-judged", "not-judged", "not-judged"]);
    let page = desk.read("brakebench-out/stop/report.svg");
    assert_eq!(page.matches(">not judged<").count(), 3);
}

#[test]
fn runs_that_broke_off_are_compared_with_nothing() {
    let desk = Desk::new();
    stepping("if (ticks == 300) abort()").build(&desk);
    desk.expect(0, "compare abs/wet-80 --against ./probe.so --seeds 3")
        .says(&["Nothing is compared", "at 3 of 3 seeds"]);
    let other = &desk.results()[0]["comparison"];
    assert_eq!(other["verdict"], "error");
    assert!(other["differences"].as_array().unwrap().is_empty());
    // This side's figures are still means.
    assert_eq!(other["unpaired"]["stopping_distance_m"][0]["seeds"], 3);
    desk.expect(3, "compare abs/wet-80 --controller ./probe.so --seeds 3")
        .never_says(&["better"]);
}
