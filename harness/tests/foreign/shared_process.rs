//! Many runs of a self-contained library share a process, and give what each gives alone.

use brakebench_interface::abi::HEADER;
use brakebench_loaders::Library;
use brakebench_sim::exec::{Isolated, run_all, run_one};
use brakebench_sim::run::{Outcome, Run};

use crate::support::{Desk, FULL_PEDAL, column, scenario};
use crate::{Source, isolated, shell, stepping};

/// They end at different times, so that lanes are filled again while others go on.
fn runs(more: &str) -> Vec<Run> {
    let run = |seed| {
        let text = format!(
            "seed = {seed}\nduration_s = 0.{}\n{FULL_PEDAL}\n{more}",
            5 + seed % 4
        );
        Run::traced(scenario(&text))
    };
    (1..=9).map(run).collect()
}

#[track_caller]
fn as_if_alone(software: &Isolated, runs: &[Run]) -> Vec<Outcome> {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let together = one_thread.unwrap().install(|| run_all(software, runs));
    let alone = Vec::from_iter(runs.iter().map(|run| run_one(software, run)));
    assert_eq!(together, alone);
    together
}

#[test]
fn statics_signals_and_nvm_start_afresh_in_each_run() {
    let source = Source {
        globals: "static double table[3000] = {4}; static int built;
            __attribute__((constructor)) static void build(void) { built += 7; }",
        describe: "d.nvm_size = 3",
        step: "signals[0] += table[0]++ + table[2999]++ + built++ + told->nvm[2]++;
            signals[1] = sin(in->wheel_speed_mps[0]); out->outlet[0] = ticks % 7 == 0",
        ..Source::default()
    };
    let desk = Desk::new();
    let software = source.load(&desk);
    for more in [
        "",
        "driver.ignition_off_s = [[0.1, 0.2]]",
        "driver.warm_up_s = 0.2",
    ] {
        let outcomes = as_if_alone(&software, &runs(more));
        assert!(software.shares_processes());
        assert_ne!(outcomes[0].trace_hash, outcomes[4].trace_hash);
    }
}

#[test]
fn the_statics_of_cpp_inline_functions_outlast_neither_a_run_nor_the_ignition() {
    let desk = Desk::new();
    let source = Source {
        globals: "inline int count() { static int calls; return ++calls; }",
        step: "signals[0] = count()",
        ..Source::default()
    };
    desk.write("brakebench.h", HEADER)
        .write("probe.cpp", source.text());
    shell(
        &desk,
        0,
        "c++ -w -fpermissive -shared -fPIC -o probe.so probe.cpp",
    );
    let software = isolated(&desk.path("probe.so"));
    let outcomes = as_if_alone(&software, &runs("driver.ignition_off_s = [[0.1, 0.2]]"));
    assert!(software.shares_processes());
    for outcome in &outcomes {
        let calls = column(outcome, "controller.a");
        assert_eq!(
            [calls[0], calls[19], calls[20], calls[40]],
            [1.0, 20.0, 0.0, 1.0]
        );
    }
}

#[test]
fn a_controllers_names_are_its_own_though_the_c_library_has_them_too() {
    let desk = Desk::new();
    let own = "int daylight, locs; double error, y1; int step(int by) { return daylight += by; }
        double total(void) { return step(1) + ++locs + ++error + ++y1; }";
    let source = Source {
        globals: "double total(void);",
        ..stepping("signals[0] = total()")
    };
    desk.write("brakebench.h", HEADER)
        .write("own.c", own)
        .write("probe.c", source.text());
    shell(&desk, 0, "cc -w -shared -fPIC -o probe.so probe.c own.c");
    let software = isolated(&desk.path("probe.so"));
    let outcomes = as_if_alone(&software, &runs("driver.ignition_off_s = [[0.1, 0.2]]"));
    assert!(software.shares_processes());
    for outcome in &outcomes {
        let total = column(outcome, "controller.a");
        assert_eq!([total[0], total[19], total[40]], [4.0, 80.0, 4.0]);
    }
}

#[test]
fn a_library_with_state_elsewhere_has_a_process_for_each_run() {
    let desk = Desk::new();
    shell(
        &desk,
        0,
        "echo 'int calls; double sin(double x) { return ++calls; }' > model.c; cc -w -shared -fPIC -o libmodel.so model.c",
    );
    for (step, libraries) in [
        ("signals[0] = rand()", ""),
        (
            "static int *calls; if (!calls) calls = calloc(1, 4); signals[0] = ++*calls",
            "",
        ),
        ("static __thread int calls; signals[0] = ++calls", ""),
        ("signals[0] = sin(ticks)", "-L. -lmodel -Wl,-rpath,$PWD"),
    ] {
        desk.write("brakebench.h", HEADER)
            .write("probe.c", stepping(step).text());
        shell(
            &desk,
            0,
            &format!("cc -w -shared -fPIC -o probe.so probe.c {libraries}"),
        );
        let software = isolated(&desk.path("probe.so"));
        assert!(!software.shares_processes(), "{step}");
        as_if_alone(&software, &runs("")[..3]);
    }
}

#[test]
fn a_fault_in_some_runs_is_found_at_its_tick_and_harms_no_other() {
    for (deed, cause) in [
        ("*(volatile int *)0 = 1", "SIGSEGV"),
        ("signals[-300] = 1", "outside `signals`"),
        ("((char *)out)[-1] = 1", "outside its outputs"),
    ] {
        let desk = Desk::new();
        // Only the runs of 0.8 s get so far.
        let software = stepping(&format!("if (ticks == 150) {deed}")).load(&desk);
        assert!(software.shares_processes());
        let outcomes = as_if_alone(&software, &runs(""));
        let errors = Vec::from_iter(outcomes.iter().filter_map(Outcome::error));
        assert_eq!(errors.len(), 2, "{errors:?}");
        assert!(
            errors[0].contains(cause) && errors[0].contains("tick 150"),
            "{errors:?}"
        );
    }
}

#[test]
fn code_that_reads_what_another_run_left_on_the_stack_runs_alone() {
    let desk = Desk::new();
    // Deeper than the bench's own calls reach between two steps.
    let step = "volatile double unset[30000]; if (ticks) signals[0] = unset[0];
        unset[0] = in->wheel_speed_mps[0]";
    let software = stepping(step).load(&desk);
    assert!(software.shares_processes());
    as_if_alone(&software, &runs(""));
    assert!(!software.shares_processes());
}

#[test]
fn a_refused_start_gives_its_copy_of_the_library_back() {
    let desk = Desk::new();
    let source = Source {
        globals: "static char where[] = \"at ........\";",
        init:
            "for (int i = 0; i < 8; i++) where[3 + i] = 'a' + ((size_t)where >> (12 + 4 * i) & 15);
            return where",
        ..Source::default()
    };
    let library = Library::open(&source.build(&desk), None).unwrap();
    let library = library.for_many_runs().unwrap();
    let refusals = Vec::from_iter(runs("").iter().map(|run| run_one(&library, run)));
    let first = refusals[0].error().unwrap();
    assert!(first.contains("did not start: at "), "{first}");
    assert!(refusals.iter().all(|later| later.error() == Some(first)));
}
