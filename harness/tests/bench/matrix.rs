//! A suite over a matrix of variants.

use serde_json::{Value, json};

use crate::support::*;

/// Locked wheels from 36 km/h, which stop in 5.1 m over the friction that they keep.
pub const SLIDE: &str = "model = 'quarter-car'\ndriver = { speed_kph = 36, brake_bar = 180 }\n\
    [[check]]\nname = 'distance'\nrequirement = 'R-1'\nmetric = 'stopping_distance_m'\nmax = 15\n";
pub const RUN: &str = "run --controller none --trace none";
const CARS: &str = "[matrix]\nroad.mu = [0.8, 1]\n\
    [[matrix.car]]\nname = 'small'\nvehicle = 'hatchback'\n\
    [[matrix.car]]\nname = 'big'\nvehicle = 'cars/big.toml'\n'vehicle.cg_height_m' = 0.7\n";

pub fn ids(desk: &Desk) -> Vec<String> {
    let results = desk.results().into_iter();
    Vec::from_iter(results.map(|result| result["id"].as_str().unwrap().to_owned()))
}

fn setting<'a>(result: &'a Value, key: &str) -> Option<&'a str> {
    let mut settings = result["settings"].as_array().unwrap().iter();
    settings.find(|setting| setting["key"] == key)?["value"].as_str()
}

/// The command of each result gives that result, alone.
fn assert_each_repeats(desk: &Desk) {
    for result in desk.results() {
        let words = result["command"].as_str().unwrap();
        let code = i32::from(result["verdict"] != "pass");
        desk.expect(code, words.trim_start_matches("brakebench"));
        let [again] = &desk.results()[..] else {
            panic!("`{words}` runs more than one variant")
        };
        for key in ["id", "trace_hash", "settings"] {
            assert_eq!(again[key], result[key], "{words}");
        }
    }
}

fn project() -> Desk {
    let desk = Desk::new();
    desk.write("brakebench.toml", format!("targets = 'slide.toml'\n{CARS}"))
        .write("cars/big.toml", "preset = 'van'\nmass_kg = 2500")
        .write("slide.toml", SLIDE);
    desk
}

#[test]
fn three_cars_by_two_loads_by_two_tyres_are_twelve_single_runs() {
    let desk = Desk::new();
    desk.build("abs", include_str!("../../starter/controller.c"))
        .write("stop.toml", SLIDE.replace("quarter-car", "planar"))
        .write("tyres/summer.toml", "model = 'magic-formula'")
        .write("tyres/winter.toml", "coefficients.LMUX = 0.8");
    let run = "run stop.toml --controller abs.so --trace none";
    let matrix = "--matrix vehicle=sedan,hatchback,van --matrix deviation.laden=false,true \
                  --matrix tyre=tyres/summer.toml,tyres/winter.toml";
    desk.expect(0, &format!("{run} {matrix}"))
        .says(&["12 pass"]);
    let mut results = desk.results().into_iter();
    for vehicle in ["sedan", "hatchback", "van"] {
        for laden in ["false", "true"] {
            for tyre in ["summer", "winter"] {
                let result = results.next().unwrap();
                let id = format!("stop/deviation.laden={laden},tyre={tyre},vehicle={vehicle}");
                let values = json!({ "vehicle": vehicle, "deviation.laden": laden, "tyre": tyre });
                assert_eq!(result["id"], id);
                assert_eq!(
                    result["variant"],
                    json!({ "scenario": "stop", "values": values })
                );
                let alone = format!(
                    "--vehicle {vehicle} --set deviation.laden={laden} --tyre tyres/{tyre}.toml"
                );
                desk.expect(0, &format!("{run} {alone}"));
                assert_eq!(result["trace_hash"], desk.results()[0]["trace_hash"]);
            }
        }
    }
}

#[test]
fn one_failing_variant_fails_the_command_and_every_report_says_which() {
    let desk = Desk::new();
    desk.write("slide.toml", SLIDE);
    // Sliding keeps 0.73 of the peak: 7 m at mu = 1 and 23 m at 0.3, or a quarter from half the speed.
    let matrix = "--matrix road.mu=1,0.3 --matrix driver.speed_kph=18,36";
    desk.expect(1, &format!("{RUN} slide.toml {matrix}"))
        .says(&[
            "road.mu           1           0.3\n\
         driver.speed_kph  18    36    18    36\n\
         ----------------------------------------\n\
         slide             pass  pass  pass  FAIL\n",
            "3 pass, 1 fail",
        ]);
    let failed = "slide/driver.speed_kph=36,road.mu=0.3";
    assert!(
        desk.path(&format!("brakebench-out/{failed}/report.svg"))
            .exists()
    );
    let junit = desk.read("brakebench-out/junit.xml");
    let suite = junit
        .split("<testsuite ")
        .find(|suite| suite.contains("<failure"));
    for part in [
        failed,
        r#"name="matrix.road.mu" value="0.3""#,
        r#"name="scenario" value="slide""#,
    ] {
        assert!(suite.unwrap().contains(part), "{part}");
    }
    assert_each_repeats(&desk);
}

#[test]
fn a_long_list_leaves_to_the_grid_what_it_shows_and_a_wide_grid_is_cut() {
    let desk = Desk::new();
    desk.write("slide.toml", SLIDE)
        .write("tall.toml", format!("vehicle_needs = 'tall'\n{SLIDE}"));
    let speeds = Vec::from_iter((10..34).chain([72]).map(|speed| speed.to_string())).join(",");
    let matrix = format!("--matrix driver.speed_kph={speeds}");
    let printed = desk.expect(1, &format!("{RUN} slide.toml tall.toml {matrix}"));
    let count = |start| {
        printed
            .all
            .lines()
            .filter(|line| line.starts_with(start))
            .count()
    };
    assert_eq!(["pass", "FAIL", "n/a", "slide "].map(count), [1, 1, 1, 2]);
    printed.says(&[
        "pass       24 scenarios\n",
        "24 pass, 1 fail, 25 not applicable",
    ]);
}

#[test]
fn one_baseline_gates_every_variant_in_any_order_of_keys() {
    let desk = Desk::new();
    desk.write("slide.toml", SLIDE);
    let common = "slide.toml --controller none --trace none --baseline b.toml";
    let (cars, mu) = ("--matrix vehicle=sedan,van", "--matrix road.mu=0.8,1");
    desk.expect(0, &format!("accept {common} {cars} {mu} --seeds 2"))
        .says(&["4 accepted"]);
    desk.expect(0, &format!("run {common} {mu} {cars}"));
    assert_each_repeats(&desk);
    desk.expect(1, &format!("run {common} {mu} --matrix vehicle=van"))
        .says(&["slide/road.mu=1,vehicle=sedan", "missing", "2 pass, 2 fail"]);
    desk.expect(
        1,
        &format!("run {common} {cars} --matrix road.mu=0.8,1,0.9"),
    )
    .says(&["4 pass, 2 fail"]);

    // One variant is made to have stopped in a metre.
    let mut baseline: toml::Table = desk.read("b.toml").parse().unwrap();
    baseline["scenario"]["slide/road.mu=1,vehicle=van"]["metrics"]["stopping_distance_m"] =
        vec![1.0, 1.0].into();
    desk.write("b.toml", baseline.to_string());
    desk.expect(1, &format!("run {common} {cars} {mu}"))
        .says(&["worse than the baseline", "pass   pass  pass  FAIL"]);
}

#[test]
fn a_project_names_sets_of_keys_and_the_command_line_picks_among_them() {
    let desk = project();
    desk.expect(0, RUN);
    let variants = [
        "small,road.mu=0.8",
        "big,road.mu=0.8",
        "small,road.mu=1",
        "big,road.mu=1",
    ];
    assert_eq!(ids(&desk), variants.map(|rest| format!("slide/car={rest}")));
    let big = &desk.results()[1];
    assert_eq!(setting(big, "vehicle.mass_kg"), Some("2500.0"));
    assert_eq!(setting(big, "vehicle.cg_height_m"), Some("0.7"));
    assert_each_repeats(&desk);

    // Paths start at the project file, whatever the working folder.
    let mut below = desk.command(&format!(
        "{RUN} --matrix car=big --matrix road.mu=0.9 --out ../brakebench-out"
    ));
    assert!(
        below
            .current_dir(desk.path("cars"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(ids(&desk), ["slide/car=big,road.mu=0.9"]);
    desk.expect(0, &format!("{RUN} --no-matrix --vehicle van"));
    assert_eq!(ids(&desk), ["slide"]);
    assert_each_repeats(&desk);
}

#[test]
fn a_scenario_adds_replaces_and_drops_keys_of_the_matrix() {
    let desk = project();
    desk.write(
        "s/_base.toml",
        format!("{SLIDE}[matrix]\ncar = []\n'road.mu' = [0.5]"),
    )
    .write(
        "s/own.toml",
        "extends = '_base.toml'\nmatrix = { road.mu = [0.9], tyre = ['a.toml', 'b.toml'] }",
    )
    .write("s/a.toml", "coefficients.LKX = 0.9")
    .write("s/b.toml", "coefficients.LKX = 0.8");
    let expected = ["own/road.mu=0.9,tyre=a", "own/road.mu=0.9,tyre=b"];
    desk.expect(0, &format!("{RUN} s"));
    assert_eq!(ids(&desk), expected);
    // The tyre that is left out is still no scenario.
    desk.expect(0, &format!("{RUN} s --matrix tyre=b"));
    assert_eq!(ids(&desk), expected[1..]);
    desk.expect(1, &format!("{RUN} s --matrix car=big"))
        .says(&["Nothing in `car=big`"]);

    desk.write("own.toml", desk.expect(0, "show s/own.toml").stdout);
    desk.expect(0, &format!("{RUN} own.toml"));
    assert_eq!(ids(&desk), expected);
}

#[test]
fn a_scenario_need_be_valid_only_in_its_variants() {
    let desk = Desk::new();
    desk.write("rough.toml", format!("road.roughness = 'B'\n{SLIDE}"));
    desk.expect(2, &format!("{RUN} rough.toml"));
    desk.expect(
        0,
        &format!("{RUN} rough.toml --matrix model=quarter-car-ride,half-car"),
    );
}

#[test]
fn awkward_values_stay_text_and_inside_the_folder() {
    let desk = Desk::new();
    desk.write(
        "slide.toml",
        format!("{SLIDE}[matrix]\npedal = [{{ name = '../<b> 5.10' }}, {{ name = '1.50' }}]"),
    )
    .write("a,b.toml", "preset = 'van'");
    let sets = "ramp=[{name='soft', driver.brake_bar=[[0, 0], [0.1, 170]]}]";
    desk.expect(
        0,
        &format!("{RUN} slide.toml --matrix \"{sets}\" --matrix \"vehicle=['a,b.toml']\""),
    );
    assert_eq!(
        ids(&desk)[0],
        "slide/pedal=..__b_ 5.10,ramp=soft,vehicle=a_b"
    );
    assert_each_repeats(&desk);
}

#[test]
fn the_other_side_of_a_comparison_is_the_same_variant() {
    let desk = Desk::new();
    desk.build("abs", include_str!("../../starter/controller.c"))
        .write("stop.toml", SLIDE.replace("quarter-car", "planar"))
        .write("early.toml", "slip_threshold = 0.05")
        .write("usual.toml", "# The defaults.");
    let compare = "compare stop.toml --controller abs.so --seeds 1 --trace none \
                   --matrix road.mu=0.5,1 --matrix calibration=usual.toml,early.toml";
    let are_equal = || {
        let is_equal = |own: &Value| own["metrics"] == own["comparison"]["metrics"];
        Vec::from_iter(desk.results().iter().map(is_equal))
    };
    desk.expect(0, &format!("{compare} --against abs.so --out earlier"));
    for against in ["abs.so", "earlier"] {
        desk.expect(0, &format!("{compare} --against {against}"));
        assert_eq!(are_equal(), [true; 4]);
    }
    desk.expect(0, &format!("{compare} --against usual.toml"));
    assert_eq!(are_equal(), [true, false, true, false]);
    // The reference controller has no `slip_threshold`.
    desk.expect(0, &format!("{compare} --against reference"));
}

#[test]
fn a_campaign_runs_no_matrix_and_nor_do_its_commands() {
    let desk = project();
    desk.expect(
        0,
        "sweep slide.toml --controller none --vary road.mu=0.7,0.9",
    );
    let worst = &desk.results()[1];
    desk.expect(
        0,
        worst["command"]
            .as_str()
            .unwrap()
            .trim_start_matches("brakebench"),
    )
    .says(&["1 pass"]);
}

#[test]
fn a_value_that_tests_nothing_new_is_never_passed_in_silence() {
    let desk = Desk::new();
    desk.write("slide.toml", SLIDE)
        .write("tall.toml", format!("vehicle_needs = 'tall'\n{SLIDE}"));
    desk.expect(1, &format!("{RUN} tall.toml --matrix vehicle=van,sedan"))
        .says(&["Nothing in `vehicle=sedan` was applicable"]);
    let damper = "--matrix vehicle.suspension.damper_front_ns_per_m=1000,2000";
    desk.expect(
        0,
        &format!("{RUN} slide.toml {damper} --matrix model=quarter-car,half-car"),
    )
    .says(&["has no effect", "and 1 more"]);
    assert_each_repeats(&desk);
    desk.expect(
        0,
        &format!(
            "{RUN} slide.toml --matrix \"x=[{{name='a'}}, {{name='b', road.grade_percent=0}}]\""
        ),
    )
    .says(&["`x=a` and `x=b` give the same test"]);
    for words in [
        format!("slide.toml {damper}"),
        "r13h/type-0-laden --matrix deviation.laden=false,true".into(),
    ] {
        desk.expect(2, &format!("{RUN} {words}"))
            .says(&["no effect in any target"]);
    }
}

#[test]
fn a_bad_matrix_is_refused_before_anything_runs() {
    let desk = project();
    let many = |key: &str, count: u32| {
        let values = Vec::from_iter((1..=count).map(|value| value.to_string()));
        format!("--matrix {key}={}", values.join(","))
    };
    let speeds = |count| many("driver.speed_kph", count);
    for (words, cause) in [
        ("--matrix road.mu", "expected KEY=A,B"),
        ("--matrix road.mu=0.5,", "expected KEY=A,B"),
        ("--matrix road.mu=0.5,0.50", "two values called `0.5`"),
        (
            "--matrix road.mu=0.5 --matrix road.mu=1",
            "in the matrix twice",
        ),
        ("--matrix road.mu=9", "(in `slide/car=small,road.mu=9`)"),
        ("--matrix laden=false,true", "`deviation.laden`"),
        ("--matrix car=bog", "did you mean `big`"),
        ("--matrix seed=1,2", "`--seeds`"),
        ("--matrix extends=a,b", "only in a file"),
        (
            "--matrix calibration=none.toml",
            "`none.toml` cannot be read",
        ),
        ("--matrix 'driver.brake_bar=[[[0, 1]]]'", "needs a name"),
        ("--matrix 'x=[{road.grade_percent=1}]'", "needs a `name`"),
        ("--vehicle van", "brakebench.toml:4"),
        ("--set vehicle.preset=van", "`--no-matrix`"),
        ("--matrix vehicle=van", "`--no-matrix`"),
        ("--set road.mu=1", "`--matrix road.mu=…`"),
        ("--set road.surface=wet", "`road.mu` would have no effect"),
        ("--set 'matrix.model=[\"full\"]'", "only in a file"),
        (&speeds(251), "1004 variants, and the limit is 1000"),
        (&format!("abs {}", speeds(250)), "more than 10000 scenarios"),
    ] {
        desk.expect(2, &format!("{RUN} {words}")).says(&[cause]);
    }
    desk.write("brakebench.toml", "[matrix]\nvehicle = 'van'");
    desk.expect(2, RUN)
        .says(&["brakebench.toml:2", "a list of values"]);
    assert!(!desk.path("brakebench-out").exists());
}
