//! Guards, sanitizers, the debugger, coverage and mutation, on controllers whose faults are known.

use serde_json::Value;

use crate::examples::walk_through;
use crate::support::Desk;
use crate::{Source, shell, stepping};

/// 100 ticks, in which the car only rolls.
const ROLLING: &str = "duration_s = 0.495\ndriver.speed_kph = 50\n\
                       check = [{ name = 'quiet', signal = 'controller.a', max = 10 }]";
const RUN: &str = "run roll.toml --controller ./probe.so";

/// The desk with `source` built by `compiler`, and the line of `probe.c` that holds `HERE`.
fn built(source: Source<'_>, compiler: &str) -> (Desk, usize) {
    let (desk, text) = (Desk::new(), source.text());
    desk.write("brakebench.h", brakebench_interface::abi::HEADER)
        .write("probe.c", &text)
        .write("roll.toml", ROLLING);
    let build = format!("{compiler} -w -g -shared -fPIC -o probe.so probe.c -lm");
    shell(&desk, 0, &build);
    let line = text.lines().position(|line| line.contains("HERE"));
    (desk, 1 + line.unwrap_or(0))
}

fn cause(desk: &Desk) -> String {
    desk.results()[0]["cause"].as_str().unwrap().into()
}

#[test]
fn a_write_beside_what_the_bench_lends_is_an_error_in_any_build() {
    for (write, what) in [
        ("signals[2] = 1", "`signals`"),
        ("signals[5000] = 1", "`signals`"),
        ("signals[-1] = 1", "`signals`"),
        ("signals[-300] = 1", "`signals`"),
        ("signals[-5000] = 1", "`signals`"),
        ("((char *)out)[sizeof *out] = 1", "outputs"),
        ("told->nvm[13] = 1", "`nvm`"),
        ("told->nvm[16] = 1", "`nvm`"),
    ] {
        let step = format!("told->nvm[12] = 1; signals[1] = 1; if (ticks == 40) {write}");
        let source = Source {
            describe: "d.nvm_size = 13",
            ..stepping(&step)
        };
        let (desk, _) = built(source, "cc");
        desk.expect(3, RUN);
        let cause = cause(&desk);
        assert!(
            cause.contains(what) && cause.contains("tick 40"),
            "{write}: {cause}"
        );
    }
}

fn assert_findings_are_traced(compiler: &str) {
    for (sanitizer, bug, finding) in [
        (
            "undefined",
            "table[ticks / 10] = 1",
            "index 4 out of bounds",
        ),
        ("undefined", "table[0] = 2147483608 + ticks", "overflow"),
        (
            "address",
            "((int *)table)[ticks / 10] = 1",
            "buffer-overflow",
        ),
    ] {
        let step = format!("{bug}; /* HERE */");
        let source = Source {
            globals: "int table[4];",
            ..stepping(&step)
        };
        let (desk, line) = built(source, &format!("{compiler} -fsanitize={sanitizer}"));
        desk.expect(3, RUN);
        let cause = cause(&desk);
        for part in [finding, &format!("probe.c:{line}"), "tick 40"] {
            assert!(cause.contains(part), "{compiler}, {bug}: {cause}");
        }
    }
    let (desk, _) = built(
        stepping("signals[0] = 1"),
        &format!("{compiler} -fsanitize=address,undefined"),
    );
    desk.expect(0, RUN);
}

#[test]
#[ignore = "needs GCC with its sanitizers"]
fn an_exception_that_is_caught_is_no_finding() {
    let source = stepping("try { throw 1; } catch (int thrown) { signals[0] = thrown; }");
    let (desk, _) = built(source, "g++ -fpermissive -fsanitize=address");
    desk.expect(0, RUN);
}

#[test]
#[ignore = "needs GCC and clang with their sanitizers"]
fn a_sanitizers_finding_is_an_error_with_its_line_and_tick() {
    assert_findings_are_traced("gcc");
    assert_findings_are_traced("clang-19");
}

#[test]
#[ignore = "needs gdb"]
fn the_debugger_stops_in_the_step_that_breaks_a_check() {
    let (desk, _) = built(stepping("signals[0] = ticks == 62 ? 11 : 0"), "cc");
    for (stop, tick) in [("violation", 62), ("0.1", 20)] {
        let script = format!(
            "printf 'print ticks\\nkill\\nquit\\n' | brakebench {RUN} --debug --stop-at {stop}"
        );
        let printed = shell(&desk, 0, &script);
        assert!(printed.contains(&format!("$1 = {tick}\n")), "{printed}");
    }
}

/// The second condition never decides, and the last branch is never taken.
const BRANCHING: &str = "if (ticks < 30 || ticks > 1000)\nsignals[0] = 1;\n\
                         else if (ticks > 500)\nsignals[0] = 2; /* HERE */";

fn assert_counts(compiler: &str) -> Desk {
    let (desk, unreached) = built(stepping(BRANCHING), compiler);
    let coverage = "coverage roll.toml --controller ./probe.so --seeds 3";
    // Counts of an earlier command must not add up.
    desk.expect(1, &format!("{coverage} --require 100"));
    desk.expect(0, coverage)
        .says(&[&format!("probe.c:{unreached}: never runs")]);
    let counts = desk.read("brakebench-out/coverage/coverage.info");
    for (line, count) in [(unreached - 2, 3 * 30), (unreached, 0)] {
        let record = format!("\nDA:{line},{count}\n");
        assert!(counts.contains(&record), "{compiler}: {counts}");
    }
    let xml = desk.read("brakebench-out/coverage/cobertura.xml");
    assert!(xml.contains(&format!(r#"number="{unreached}" hits="0""#)));
    desk
}

#[test]
#[ignore = "needs GCC, and clang with llvm-cov"]
fn coverage_counts_each_line_over_all_runs() {
    assert_counts("gcc --coverage");
    let desk =
        assert_counts("clang-19 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc");
    let page = desk.read("brakebench-out/coverage/coverage.html");
    assert!(page.contains("effect of condition 2 (of 2)"));
}

#[test]
fn coverage_names_the_option_that_a_library_lacks() {
    let (desk, _) = built(stepping(""), "cc");
    desk.expect(2, "coverage roll.toml --controller ./probe.so")
        .says(&["--coverage"]);
}

#[test]
fn mutate_tells_caught_bugs_from_missed_ones_and_leaves_the_source_alone() {
    let (desk, _) = built(
        Source {
            globals: "void law(double *signals);",
            ..stepping("law(signals)")
        },
        "cc",
    );
    // Doubling 6 breaks the limit of 10, doubling 3.5 only changes `b`, and nothing reads `unused`.
    let law = "double unused;\nvoid law(double *signals) {\n*signals = 6;\n\
               signals[1] = 3.5;\nunused = 7;\n}";
    desk.write("law.c", law);
    let mutate = "mutate roll.toml --source law.c --controller ./probe.so --harmless 2 \
                  --build 'cc -w -shared -fPIC -o probe.so probe.c law.c'";
    desk.expect(0, mutate)
        .says(&["law.c:4: missed", "0 false alarms in 2"]);
    let journal = desk.read("brakebench-out/mutate/mutants.jsonl");
    let tried: Vec<Value> = Vec::from_iter(journal.lines().flat_map(serde_json::from_str));
    for (change, outcome) in [
        ("`6` becomes `12`", "caught"),
        ("`1` becomes `2`", "caught"),
        ("`3.5` becomes `7.0`", "missed"),
        ("`7` becomes `14`", "unchanged"),
    ] {
        let is_it = |own: &&Value| own["change"].as_str().unwrap().ends_with(change);
        assert_eq!(
            tried.iter().find(is_it).unwrap()["outcome"],
            outcome,
            "{change}"
        );
    }
    assert_eq!(desk.read("law.c"), law);

    desk.expect(1, &format!("{mutate} --require 100"))
        .never_says(&["Resuming"]);
    desk.expect(0, &format!("{mutate} --sample 2 --mutants 1"));
    assert_eq!(
        desk.read("brakebench-out/mutate/kept/mutation-1/mutants.jsonl"),
        journal
    );
    desk.write("unused.c", law);
    desk.expect(2, &format!("{mutate} --source unused.c"))
        .says(&["unused.c", "is not compiled"]);
    desk.expect(2, &format!("{mutate} --set check.quiet.max=1"))
        .says(&["must pass before it is changed"]);
}

#[test]
#[ignore = "needs make, gdb and GCC with its sanitizers"]
fn the_manuals_walk_through_the_tools_goes_as_it_says() {
    let page = include_str!("../../../docs/code-tools.md");
    let (codes, printed) = walk_through(page);
    assert_eq!(codes, [2, 0]);
    let shown = page.split("```text\n").skip(1);
    for line in shown.flat_map(|block| block.split("```").next().unwrap().lines()) {
        assert!(
            line == "…" || printed.contains(line.trim()),
            "{line}\n{printed}"
        );
    }
}
