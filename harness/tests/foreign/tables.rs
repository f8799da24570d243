//! Arrays, curves and maps, from TOML and DCM files. Expected values are interpolated by hand.

use brakebench_interface::Table;

use crate::probe_fmu::Probe;
use crate::support::{Desk, column, traced};
use crate::{Source, shell, stepping};

const SOURCE: &str = include_str!("../support/tables.c");
const RUN: &str = "run brief.toml --controller ./tables.so --allow-unchecked";
const EXPORT: &str = "export-calibration --controller ./tables.so";
const TOML: &str = "at_kn = 5\nweights = [4, 5, 6]\ngrid = [[5, 6], [7, 8]]\n\
    slip = { x = [0, 16, 24], values = [0.5, 0.25, 0.75] }\n\
    [gain]\nx = [0, 20, 40]\ny = [4, 8]\nvalues = [[1, 2, 3], [4, 10, 6]]\n";
pub const DCM: &str = "* Größe\nKONSERVIERUNG_FORMAT 2.0\n\nFUNKTIONEN\n FKT abs \"1\" \"ABS\"\nEND\n\
    FESTWERT at_kn\n LANGNAME \"END of \\\"WERT\\\" 1\"\n EINHEIT_W \"kN\"\n WERT 5.0\n VAR car=7\nEND\n\
    FESTWERTEBLOCK weights 3\n WERT 4 5\n WERT 6\nEND\n\
    FESTWERTEBLOCK grid 2 @ 2\n WERT 5 6\n WERT 7 8\nEND\n\
    KENNLINIE slip 3\n ST/X 0 16 24\n WERT 0.5 2.5e-1 0.75\nEND\n\
    GRUPPENKENNFELD gain 3 2\n*SSTX speeds\n ST/X 0 20 40\n ST/Y 4\n WERT 1 2 3\n ST/Y 8\n WERT 4 10 6\nEND\n\
    STUETZSTELLENVERTEILUNG speeds 3\n ST/X 0 20 40\nEND\n";
/// Half-way from 0.25 to 0.75, and a quarter of the way from 2 to 10.
const CALIBRATED: [f64; 4] = [6.0, 7.0, 0.5, 4.0];

fn desk() -> Desk {
    let desk = Desk::new();
    (desk.build("tables", SOURCE)).write("brief.toml", "model = 'bicycle'\nduration_s = 0.02\n");
    desk
}

/// The last values of the controller's `signals` in the run that `words` make.
#[track_caller]
fn last<const N: usize>(desk: &Desk, words: &str, signals: [&str; N]) -> [f64; N] {
    desk.expect(0, words);
    let id = desk.results()[0]["id"].as_str().unwrap().to_owned();
    let trace = desk.read(&format!("brakebench-out/{id}/trace.csv"));
    let [names, row] =
        [trace.lines().next(), trace.lines().last()].map(|line| line.unwrap().split(','));
    signals.map(|signal| {
        let mut cells = names.clone().zip(row.clone());
        let cell = cells.find(|(name, _)| name.strip_prefix("controller.") == Some(signal));
        cell.unwrap().1.parse().unwrap()
    })
}

#[track_caller]
fn reported(desk: &Desk, options: &str) -> [f64; 4] {
    last(
        desk,
        &format!("{RUN} {options}"),
        ["weight", "corner", "slip", "gain"],
    )
}

#[test]
fn c_and_rust_interpolate_and_stay_level_beyond_the_breakpoints() {
    let desk = desk();
    let flags = "-pedantic -Wall -Wextra -Wconversion -Werror -fsyntax-only";
    shell(&desk, 0, &format!("cc -std=c99 {flags} tables.c"));
    desk.write("short.c", SOURCE.replace("0.125, ", ""));
    shell(&desk, 1, "cc -fsyntax-only short.c");
    let software = crate::isolated(&desk.path("tables.so"));
    let speeds_mps = [0.0, 10.0, 30.0];
    let curve = Table::curve("slip", &speeds_mps, &[0.25, 0.125, 0.0625]);
    let map = Table::map(
        "gain",
        &speeds_mps,
        &[2.0, 6.0],
        &[10.0, 20.0, 30.0, 50.0, 60.0, 90.0],
    );
    for (x, y, expected) in [
        (20.0, 3.0, [0.09375, 37.5]),
        (10.0, 6.0, [0.125, 60.0]),
        (-5.0, 4.0, [0.25, 30.0]),
        (99.0, -9.0, [0.0625, 30.0]),
        (5.0, 99.0, [0.1875, 55.0]),
    ] {
        let keys =
            format!("duration_s = 0.02\ncontroller.calibration = {{ at_mps = {x}, at_kn = {y} }}");
        let outcome = traced(&software, &keys);
        assert_eq!(
            ["controller.slip", "controller.gain"].map(|name| column(&outcome, name)[0]),
            expected
        );
        assert_eq!([curve.at(x), map.at_xy(x, y)], expected);
    }
}

#[test]
fn a_dcm_file_is_read_however_it_was_saved() {
    let desk = desk();
    assert_eq!(
        reported(desk.write("a.toml", TOML), "--calibration a.toml"),
        CALIBRATED
    );
    let latin_1 = Vec::from_iter(DCM.chars().map(|character| character as u8));
    for saved in [
        DCM.into(),
        latin_1,
        format!("\u{feff}Winter tyres\n\n{DCM}")
            .replace('\n', "\r\n\r\n")
            .into(),
        DCM.to_lowercase().replace(' ', "\t").into(),
        DCM.replace("0.", "0,")
            .replace("WERT 6", "WERT 6 ! was 7")
            .into(),
        DCM.replace("KONSERVIERUNG_FORMAT 2.0", "")
            .replacen(" ST/X 0 20 40\n", "", 1)
            .into(),
    ] {
        assert_eq!(
            reported(desk.write("A.DCM", saved), "--calibration A.DCM"),
            CALIBRATED
        );
    }
    // The scenario that was saved needs no other file.
    desk.write(
        "brief.toml",
        desk.read("brakebench-out/brief/scenario.toml"),
    );
    assert_eq!(reported(&desk, ""), CALIBRATED);
}

#[test]
fn of_an_array_and_its_element_the_later_layer_wins() {
    let desk = desk();
    let brief =
        desk.read("brief.toml") + "[controller.calibration]\nweights = [7, 8, 9]\nweights_3 = 50";
    desk.write("brief.toml", brief).write("a.dcm", DCM);
    let weight = |options| reported(&desk, options)[0];
    assert_eq!(weight(""), 50.0);
    assert_eq!(weight("--calibration a.dcm"), 6.0);
    assert_eq!(
        weight("--calibration a.dcm --set controller.calibration.weights_3=1"),
        1.0
    );
}

#[test]
fn a_bound_in_single_precision_stands_for_the_bound() {
    let desk = desk();
    desk.build(
        "tables",
        &SOURCE.replace("(weights), 0, 100", "(weights), 0, 3.3333"),
    );
    let beyond = f64::from(3.3333_f32.next_up());
    let set = |value| format!("--set controller.calibration.weights_3={value}");
    assert!((reported(&desk, &set(beyond))[0] - 3.3333).abs() < 1e-9);
    desk.expect(2, &format!("{RUN} {}", set(3.33331)));
}

#[test]
fn a_table_that_does_not_fit_is_refused_at_its_line() {
    let desk = desk();
    for (from, to, phrase) in [
        (
            "weights 3\n WERT 4 5\n",
            "weights 2\n WERT 5\n",
            ":13: `weights` must be a list of 3 values, not a list of 2 values",
        ),
        (
            "grid 2 @ 2",
            "grid 4",
            ":17: `grid` must be a list of 2 rows of 2 values",
        ),
        (
            "FESTWERT at_kn",
            "FESTWERT weights_1_1",
            "no calibration value `weights_1_1`",
        ),
        (
            "FESTWERT at_kn",
            "FESTWERT weights[1]",
            ":10: an index may count from 0",
        ),
        (
            "speeds",
            "weights",
            "`weights` is both an axis in this file and an array",
        ),
        ("slip 3", "slipp 3", "did you mean `slip`"),
        (
            "WERT 6\n",
            "WERT 600\n",
            ":15: `weights_3` must be from 0 to 100",
        ),
        (
            "WERT 6\n",
            "WERT 6 7\n",
            ":13: the count of numbers after `WERT` in `weights` must be 3, not 4",
        ),
        (
            "WERT 6\n",
            "TEXT \"high\"\n",
            ":15: `controller.calibration.weights_3` must be a number",
        ),
        (
            "0 16 24",
            "0 26 24",
            ":22: the breakpoints of `slip` must not fall",
        ),
        (
            "1 2 3\n ST/Y 8\n WERT",
            "1 2\n ST/Y 8\n WERT 3",
            ":30: each `ST/Y` of `gain` must be followed by 3",
        ),
        (
            "speeds 3\n ST/X 0 20",
            "speeds 3\n ST/X 0 21",
            ":25: the breakpoints of `gain` differ",
        ),
        ("7 8\nEND", "7 8", ":17: this entry has no `END`"),
        (
            "FESTWERTEBLOCK grid",
            "FESTWERTBLOCK grid",
            "did you mean `FESTWERTEBLOCK`",
        ),
        (
            "BLOCK grid",
            "BLOCK weights",
            ":17: `weights` is given twice",
        ),
        (
            "grid 2 @ 2",
            "grid 99999999999 @ 2",
            ":17: `FESTWERTEBLOCK` needs a name",
        ),
    ] {
        desk.write("a.dcm", DCM.replace(from, to));
        desk.expect(2, &format!("{RUN} --calibration a.dcm"))
            .says(&["a.dcm", phrase]);
    }
    for (text, phrase) in [
        (
            "slip = 0.1",
            "must be a list of 3 values, not a single value",
        ),
        ("at_kn = [1]", "must be a single value"),
        ("grid = [[1, 2], [3]]", "rows with 2 numbers each"),
        ("weights.x = [1, 2, 3]", "no calibration value `weights_x`"),
    ] {
        desk.write("a.toml", text);
        desk.expect(2, &format!("{RUN} --calibration a.toml"))
            .says(&["a.toml:1", phrase]);
    }
}

#[test]
fn what_is_exported_reads_back_and_holds_only_this_controllers_part() {
    let desk = desk();
    let foreign = "FESTWERT Engine.mode\n TEXT \"eco\"\nEND\n".repeat(2)
        + "FESTWERTEBLOCK boost 1 @ 1 @ 2\n WERT 2 3\nEND\n";
    desk.write("ecu.dcm", [DCM, &foreign].concat());
    desk.expect(2, &format!("{EXPORT} --calibration ecu.dcm"));
    for format in ["dcm", "toml"] {
        let printed = desk.expect(
            0,
            &format!("{EXPORT} --calibration ecu.dcm --drop-unknown --format {format}"),
        );
        printed.says(&["left out: `Engine_mode`, `boost`.", "in part: `at_mps`."]);
        desk.write(&format!("mine.{format}"), printed.stdout);
        assert_eq!(
            reported(&desk, &format!("--calibration mine.{format}")),
            CALIBRATED
        );
    }
    desk.expect(
        0,
        "compare brief.toml --controller ./tables.so --against mine.dcm",
    );
    desk.expect(0, "list calibration --controller ./tables.so")
        .says(&["Over speed and load (map of 2 rows of 3 values)"]);
}

#[test]
fn a_table_is_tuned_when_it_is_named_and_written_whole() {
    let desk = desk();
    let metric = "[[metric]]\nname = 'miss'\nexpr = 'abs(controller.weight - 40)'\n";
    desk.write("brief.toml", desk.read("brief.toml") + metric);
    let words =
        "calibrate brief.toml --controller ./tables.so --allow-unchecked --minimise miss --seeds 2";
    desk.expect(2, &format!("{words} --tune slip_x_2"))
        .says(&["it is a breakpoint"]);
    desk.expect(0, &format!("{words} --tune weights --runs 600"));
    let tuned = desk.read("brakebench-out/calibration.dcm");
    assert!(
        tuned.contains("FESTWERTEBLOCK weights 3") && tuned.contains("WERT 1.0 2.0 "),
        "{tuned}"
    );
    let [weight, ..] = reported(desk.write("tuned.dcm", tuned), "--calibration tuned.dcm");
    assert!((weight - 40.0).abs() < 2.0, "{weight}");
}

#[test]
fn a_library_from_before_tables_is_not_read_beyond_its_description() {
    let desk = Desk::new();
    let describe = "d.header.description_size = offsetof(brakebench_description, tables); \
        d.header.setup_size = offsetof(brakebench_setup, tables); d.table_count = 7";
    let software = Source {
        describe,
        ..stepping("signals[0] = 5")
    }
    .load(&desk);
    assert_eq!(
        column(&traced(&software, "duration_s = 0.02"), "controller.a")[0],
        5.0
    );
}

#[test]
fn an_fmu_takes_its_arrays_and_the_tables_of_its_map() {
    // The map's values are stored with x as their first index, and count from 0.
    let values = (0..6).map(|at| {
        format!(
            "parameter Float64 Map.Table[{},{}] {} start='0'\n",
            at / 2,
            at % 2,
            10 + at
        )
    });
    let axes = [("Map.bp1", 3, 20), ("Map.bp2", 2, 30), ("weights", 3, 40)]
        .into_iter()
        .flat_map(|(name, count, first)| {
            (1..=count).map(move |at| {
                format!(
                    "parameter Float64 {name}[{at}] {} start='{at}'\n",
                    first + at
                )
            })
        });
    let variables =
        "input Float64 wheel_speed_fl_mps 0\noutput Float64 inlet_fl 1\noutput Float64 a 2\n\
        output Float64 b 3\noutput Float64 c 4\n"
            .to_owned()
            + &String::from_iter(values.chain(axes));
    let desk = Probe {
        version: 2,
        variables: &variables,
        step: "v[1][0] = 1; v[2][0] = v[13][0]; v[3][0] = v[32][0]; v[4][0] = v[43][0]",
        ..Probe::default()
    }
    .desk();
    let map = |order| {
        format!("[tables]\ngain = {{ x = 'Map.bp1', y = 'Map.bp2', values = 'Map.Table{order}' }}")
    };
    let run = "run stop.toml --controller probe.fmu --calibration own.dcm";
    desk.write("ecu.dcm", DCM)
        .write("probe.map.toml", map("[x,y]"));
    let own = desk.expect(0, "export-calibration --controller probe.fmu --calibration ecu.dcm --drop-unknown --format dcm");
    own.says(&["KENNFELD gain 3 2", "FESTWERTEBLOCK weights 3"]);
    assert_eq!(
        last(desk.write("own.dcm", own.stdout), run, ["a", "b", "c"]),
        [10.0, 8.0, 6.0]
    );
    for (order, phrase) in [("", "say which index"), ("[y,x]", "has 3 by 2 values")] {
        desk.write("probe.map.toml", map(order))
            .expect(2, run)
            .says(&["probe.map.toml:2", phrase]);
    }
}

#[test]
#[ignore = "needs make"]
fn the_manuals_curve_is_calibrated_as_it_says() {
    let page = include_str!("../../../docs/calibration-data.md");
    let (walk, _) = page.split_once("\n## TOML").unwrap();
    assert_eq!(crate::examples::walk_through(walk).0, [0, 1]);
}
