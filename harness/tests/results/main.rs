//! What the output folder holds, and that no command loses another's work.

mod campaigns;
#[path = "../support/mod.rs"]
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

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("slide.toml", SLIDE);
    desk
}

const SWEEP: &str = "sweep slide.toml --controller none --runs 20 --vary road.mu=0.3..0.8";
const RUN: &str = "run slide.toml --controller none";

fn kept(desk: &Desk) -> Vec<String> {
    let folders = std::fs::read_dir(desk.path("brakebench-out/kept"))
        .into_iter()
        .flatten();
    let mut names =
        Vec::from_iter(folders.map(|own| own.unwrap().file_name().display().to_string()));
    names.sort();
    names
}

/// Takes away what version 0.1.0 did not write.
fn unmark(desk: &Desk) {
    std::fs::remove_file(desk.path("brakebench-out/.brakebench/work")).unwrap();
}

#[test]
fn long_work_outlasts_later_commands_and_is_kept_once() {
    let margin = "margin slide.toml --controller none --key road.mu --to 0.7 --seeds 1";
    let search = "search slide.toml --controller none --vary road.mu=0.2..0.8";
    for (code, words, place, file) in [
        (1, SWEEP, "sweep-1", "runs.csv"),
        (1, search, "search-1", "slide-found/scenario.toml"),
        (0, margin, "margin-1", "slide/road.mu/report.svg"),
    ] {
        for is_marked in [true, false] {
            let desk = desk();
            for _ in 0..2 {
                desk.expect(code, words);
                let before = desk.read(&format!("brakebench-out/{file}"));
                if !is_marked {
                    unmark(&desk);
                }
                let place = format!("brakebench-out/kept/{place}");
                desk.expect(0, RUN).says(&[&place]);
                desk.expect(0, RUN);
                assert_eq!(desk.read(&format!("{place}/{file}")), before);
                assert!(!desk.path(&format!("brakebench-out/{file}")).exists());
                assert_eq!(desk.results().len(), 1);
            }
            assert_eq!(kept(&desk), [place]);
        }
    }
}

#[test]
fn a_sweep_that_was_edited_is_kept_as_edited() {
    let desk = desk();
    desk.expect(1, SWEEP);
    desk.write("brakebench-out/runs.csv", "sorted by hand\n")
        .expect(1, SWEEP);
    assert_eq!(
        desk.read("brakebench-out/kept/sweep-1/runs.csv"),
        "sorted by hand\n"
    );
}

#[test]
fn shards_in_one_folder_merge_there() {
    let desk = desk();
    desk.expect(1, &format!("{SWEEP} --out whole"));
    for shard in 1..=3 {
        desk.command(&format!("{SWEEP} --shard {shard}/3"))
            .output()
            .unwrap();
    }
    let explicit = "merge brakebench-out/kept/sweep-1 brakebench-out/kept/sweep-2 brakebench-out";
    for words in [explicit, explicit, "merge brakebench-out"] {
        desk.expect(1, words);
        assert_eq!(
            desk.read("brakebench-out/runs.csv"),
            desk.read("whole/runs.csv")
        );
    }
    desk.expect(0, RUN);
    desk.expect(1, "merge brakebench-out");
    assert_eq!(
        desk.read("brakebench-out/runs.csv"),
        desk.read("whole/runs.csv")
    );
}

#[test]
fn a_merge_names_why_a_kept_shard_does_not_fit() {
    let second = format!("{SWEEP} --shard 2/2");
    for (own, other, cause) in [
        (
            "--controller none",
            "--controller ./on_off.so",
            "its controller or calibration is `",
        ),
        (
            "--runs 20",
            "--runs 22",
            "its sweep has 22 runs, and not 20",
        ),
        (
            "0.3..0.8",
            "0.3..0.7",
            "its scenario, seed, ranges or sampling differ",
        ),
    ] {
        let desk = desk();
        desk.build("on_off", ON_OFF_ABS);
        let first = format!("{SWEEP} --shard 1/2").replace(own, other);
        for words in [&first, &second] {
            desk.command(words).output().unwrap();
        }
        desk.expect(2, "merge brakebench-out").says(&[
            "missing: 1/2",
            "brakebench-out/kept/sweep-1",
            cause,
        ]);
    }
}

/// Version 0.1.0 made these shards of `SLIDE`. Their summaries' lists of settings were emptied.
#[test]
fn released_shards_merge_with_each_other_but_not_with_new_ones() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released_shards");
    let [first, second] = [1, 2].map(|shard| format!("'{folder}/{shard}'"));
    let desk = desk();
    desk.expect(1, &format!("merge {first} {second}"))
        .says(&["1 of 2 runs passed"]);
    let sweep = "sweep slide.toml --controller none --vary road.mu=0.3,0.8";
    desk.expect(0, &format!("{sweep} --shard 2/2 --out new"));
    desk.expect(2, &format!("merge {first} new"))
        .says(&["another version of the bench"]);
}

#[test]
fn a_campaign_whose_traces_cannot_be_held_is_refused_before_it_runs() {
    // An hour at 20 kHz is 72 million rows.
    let fast = "#include \"brakebench.h\"
        const brakebench_description *brakebench_describe(void) {
            static const brakebench_description it = {
                .header = BRAKEBENCH_HEADER, .name = \"fast\", .period_us = 50,
                .functions = BRAKEBENCH_ABS, .commands = BRAKEBENCH_VALVES };
            return &it;
        }
        const char *brakebench_init(const brakebench_setup *setup) { return 0; }
        void brakebench_step(const brakebench_inputs *in, brakebench_outputs *out, double *own) {}";
    let desk = desk();
    desk.build("fast", fast);
    for options in [
        "--set duration_s=3600 --set stop_at_rest=false --vary road.mu=0.3,0.8",
        "--vary duration_s=1,2,3600,3,4 --vary stop_at_rest=false,true",
    ] {
        for verb in ["sweep", "search"] {
            let words = format!("{verb} slide.toml --controller ./fast.so {options}");
            desk.expect(2, &words)
                .says(&["72000001 rows", "--trace none"]);
            assert!(!desk.path("brakebench-out").exists());
        }
    }
}

#[test]
fn an_input_among_the_earlier_results_stays() {
    let desk = desk();
    desk.expect(
        1,
        "search slide.toml --controller none --vary road.mu=0.2..0.8",
    );
    let found = "brakebench-out/slide-found/scenario.toml";
    let text = desk.read(found);
    desk.write("child.toml", format!("extends = '{found}'"));
    for target in [found, found, "child.toml", "child.toml"] {
        desk.expect(1, &format!("run {target} --controller none"));
        assert_eq!(desk.read(found), text);
    }
    // Once edited it is the user's, and outlasts commands that do not read it.
    desk.write(found, format!("# mine\n{text}"));
    desk.expect(1, &format!("run {found} --controller none"));
    desk.expect(0, RUN);
    assert!(desk.read(found).starts_with("# mine"));
    assert_eq!(kept(&desk), ["search-1"]);
}

#[test]
fn an_error_says_where_a_result_has_moved() {
    let desk = desk();
    let search = "search slide.toml --controller none --vary road.mu=0.2..0.8 --out q";
    let found = "q/slide-found/scenario.toml";
    desk.expect(1, search).says(&[found]);
    desk.expect(0, &format!("{RUN} --out q"));
    let moved = "q/kept/search-1/slide-found/scenario.toml";
    desk.write("child.toml", format!("extends = '{found}'"));
    for command in ["run", "show", "sweep"] {
        for target in [found, "child.toml"] {
            desk.expect(2, &format!("{command} {target}"))
                .says(&[moved]);
        }
    }
    desk.expect(1, &format!("run {moved} --controller none"));
    (desk.expect(2, "run q/never-found/scenario.toml")).never_says(&["moved"]);
}

#[test]
fn a_fitted_file_that_was_used_stays_until_another_fit_replaces_it() {
    let desk = desk();
    let fit = |peak: f64| {
        let rows = (-40..=40).map(|step| {
            let slip = f64::from(step) / 100.0;
            let force_n = peak * 4000.0 * libm::sin(1.6 * libm::atan(14.0 * slip));
            format!("4000,{slip},0,0,{force_n},0\n")
        });
        let table =
            "fz_n,kappa,alpha_rad,gamma_rad,fx_n,fy_n\n".to_owned() + &String::from_iter(rows);
        desk.write("forces.csv", table)
            .expect(0, "fit --forces forces.csv --out o");
        desk.read("o/tyre.toml")
    };
    let first = fit(1.0);
    let with_it =
        "run abs/dry-100 --controller none --set driver.speed_kph=30 --tyre o/tyre.toml --out o";
    for _ in 0..2 {
        desk.expect(1, with_it);
        desk.expect(0, &format!("{RUN} --out o"));
        assert_eq!(desk.read("o/tyre.toml"), first);
    }
    // No command has read this one.
    (desk.expect(2, &format!("{RUN} --vehicle o/vehicle.toml")))
        .says(&["o/kept/fit-1/vehicle.toml"]);
    assert_ne!(fit(0.8), first);
    assert_eq!(desk.read("o/kept/fit-1/tyre.toml"), first);
}

#[test]
fn an_input_whose_place_a_result_needs_is_kept() {
    let desk = desk();
    desk.write("scenario.toml", SLIDE)
        .expect(0, "run scenario.toml --controller none");
    let saved = "brakebench-out/scenario/scenario.toml";
    let text = desk.read(saved);
    desk.expect(
        0,
        &format!("run {saved} --controller none --set road.mu=0.7"),
    )
    .says(&["kept/input-1"]);
    assert_eq!(
        desk.read("brakebench-out/kept/input-1/scenario/scenario.toml"),
        text
    );
}
