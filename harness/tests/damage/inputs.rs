//! Each kind of file is damaged, and then refused or used to the end. `.tir` files, scenarios and
//! `--set` have such tests in their own crate, and MDF in `mdf`.

use brakebench_analysis::baseline::BaselineFile;
use brakebench_logs::Log;
use brakebench_scenarios::{Loaded, LogMap, Overrides};

use crate::desk;
use crate::mutation::try_damaged;
use crate::support::Desk;

const LOG: &str = "A title\ntime_s,vx_mps,speed [km/h],wheel_speed_fl_mps,wheel_speed_fr_mps,\
                   wheel_speed_rl_mps,wheel_speed_rr_mps,master_pressure_bar,yaw_rate_degps,ax_mps2,\
                   ay_mps2,steering_wheel_deg,note\n\
                   0.00,20,72,20,20,20,20,0,0,0,0,0,start\n0.01,19.9,,19,19,19,19,50,0.1,-5,0,1,\n\
                   # a remark\n0.02,19.8,71,18,18,18,18,99,0.2,-9,0.1,2,\n0.03,19.7,70,17,17,17,17,99,0,-9,0,2,\n";

/// Whether the command ran to its end. It must not panic, nor blame the output for bad input.
fn completes(desk: &Desk, words: &str) -> bool {
    let output = desk.command(words).output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(0 | 1) => true,
        Some(2) => false,
        Some(3) if error.is_empty() => false,
        code => panic!("{code:?}: {error}"),
    }
}

/// Damages the file `name`, which `words` read.
#[track_caller]
fn try_command(desk: &Desk, name: &str, cases: u32, words: &str) {
    let whole = desk.read(name);
    try_damaged(&whole, cases, |text| {
        completes(desk.write(name, text), words)
    });
    desk.write(name, whole);
}

#[test]
fn a_csv_log_that_is_read_is_finite() {
    let desk = Desk::new();
    try_damaged(LOG, 500, |text| {
        let log = Log::read(&desk.write("log.csv", text).path("log.csv"), None);
        let trace = log.map(|log| log.trace(log.duration_us() / 9 + 1));
        (trace.map(|trace| assert!(trace.values().all(f64::is_finite)))).is_ok()
    });
}

#[test]
fn a_log_is_replayed_and_judged() {
    let desk = desk();
    desk.write("log.csv", LOG);
    try_command(&desk, "log.csv", 30, "replay log.csv");
    try_command(&desk, "log.csv", 30, "judge stop.toml log.csv");
}

#[test]
fn a_project_with_its_matrix_and_requirements() {
    let desk = desk();
    let project = "targets = ['st*.toml']\nexclude = ['tag:slow', '*=b,*']\n\
        requirements = { file = 'r.csv', text_column = 'text' }\n[matrix]\ndeviation.laden = [false, true]\n\
        car = [{ name = 'a', vehicle = 'van', 'road.grade_percent' = 1 }, { name = 'b' }]\n";
    desk.write("brakebench.toml", project).write(
        "r.csv",
        "Brakes;\r\nID;Text\r\nR-1;\"Stop; \"\"früh\"\"\nand straight\"\r\n# x\r\nR-2;Steer\r\n",
    );
    for name in ["brakebench.toml", "r.csv"] {
        try_command(&desk, name, 40, "run --controller none --trace none");
    }
}

#[test]
fn a_dcm_file() {
    let dcm = "KONSERVIERUNG_FORMAT 2.0\nFESTWERT a\n LANGNAME \"ä\"\n WERT 1\nEND\nFESTWERTEBLOCK b 2 @ 2\n WERT 1 2\n \
        WERT 3 4\nEND\nGRUPPENKENNFELD c 2 1\n*SSTX d\n ST/Y 1\n WERT 5 6\nEND\nSTUETZSTELLENVERTEILUNG d 2\n ST/X 1 2\nEND\n";
    let desk = Desk::new();
    try_damaged(dcm, 500, |text| {
        let overrides = Overrides {
            calibration: Some(desk.write("a.dcm", text).path("a.dcm")),
            ..Overrides::default()
        };
        let loaded = Loaded::from_toml("", "", &overrides)
            .map(|loaded| loaded.scenario.controller.calibration);
        loaded
            .map(|values| assert!(values.values().all(|value| value.is_finite())))
            .is_ok()
    });
}

#[test]
fn a_column_map() {
    let map = "[time]\ncolumn = 'time_s'\nunit = 's'\neven = true\nfrom_s = 0.01\nto_s = 0.03\nmax_gap_s = 1\n\
               [signals]\nvx_mps = { column = 'speed [km/h]', unit = 'km/h', sign = -1, scale = 2, offset = 1 }\n\
               ax_mps2 = 'ax_mps2'\ngear = 3\ncontroller.pump = { column = 'ay_mps2', hold = true }\n\
               [vehicle]\nmass_kg = 1600\n";
    let desk = Desk::new();
    let none = Overrides::default();
    let base = Loaded::from_toml("base.toml", "", &none).unwrap();
    desk.write("log.csv", LOG);
    try_damaged(map, 500, |text| {
        let map = LogMap::read(&desk.write("map.toml", text).path("map.toml"));
        let log = map.and_then(|map| {
            map.lay_over(&base, &none)?;
            Log::read(&desk.path("log.csv"), Some(&map.columns))
        });
        log.map(|log| log.trace(log.duration_us() / 9 + 1)).is_ok()
    });
}

#[test]
fn a_baseline_is_compared_with_and_rewritten() {
    let desk = desk();
    desk.expect(0, "accept stop.toml --baseline b.toml --seeds 2");
    // Without most tolerances, so that more of the damage falls on the rest.
    let whole = desk.read("b.toml");
    let lines = whole.split_inclusive('\n');
    let whole =
        String::from_iter(lines.filter(|line| !line.contains('{') || line.starts_with("peak_yaw")));
    let path = desk.path("b.toml");
    try_damaged(&whole, 300, |text| {
        let Ok(before) = BaselineFile::read(&desk.write("b.toml", text).path("b.toml")) else {
            return false;
        };
        BaselineFile::update(&path, |_| Ok(())).unwrap();
        let after = BaselineFile::read(&path).unwrap();
        assert!((before.baseline.entries.keys()).eq(after.baseline.entries.keys()));
        true
    });
    desk.write("b.toml", whole);
    try_command(&desk, "b.toml", 30, "run stop.toml --baseline b.toml");
}

#[test]
fn earlier_results_are_compared_with() {
    let desk = desk();
    desk.expect(0, "run stop.toml --seeds 2 --out old");
    for name in ["summary.json", "stop/seeds.json", "stop/trace.csv"] {
        let words = "compare stop.toml --against old --seeds 2";
        try_command(&desk, &format!("old/{name}"), 15, words);
    }
}

#[test]
fn shards_are_merged() {
    let desk = desk();
    desk.expect(0, "sweep stop.toml --shard 1/2 --out a");
    desk.expect(0, "sweep stop.toml --shard 2/2 --out b");
    for name in ["summary.json", "sweep.json", "runs.csv"] {
        try_command(&desk, &format!("a/{name}"), 40, "merge a b");
    }
    // Changes that leave a file well-formed.
    for (name, from, to) in [
        ("a/sweep.json", "\"steps\": 2", "\"steps\": 0"),
        ("a/runs.csv", ",0.4,", ",0.5,"),
    ] {
        let whole = desk.read(name);
        desk.write(name, whole.replace(from, to));
        desk.expect(2, "merge a b")
            .says(&["was changed after the sweep"]);
        desk.write(name, whole.replace('\n', "\r\n"))
            .expect(0, "merge a b");
    }
}

#[cfg(unix)]
#[test]
fn an_fmu_and_its_map() {
    use std::env::consts::{DLL_SUFFIX, OS};
    use std::io::{Cursor, Write};

    let second = "<fmiModelDescription fmiVersion='2.0' modelName='m' guid='g'>\n\
        <CoSimulation modelIdentifier='m'/>\n<DefaultExperiment stepSize='0.005'/>\n\
        <UnitDefinitions><Unit name='kph'><BaseUnit m='1' s='-1' factor='0.2778' offset='0'/></Unit></UnitDefinitions>\n\
        <TypeDefinitions><SimpleType name='T'><Real unit='kph' min='0'/></SimpleType></TypeDefinitions>\n<ModelVariables>\n\
        <ScalarVariable name='v' valueReference='0' causality='input'><Real declaredType='T'/></ScalarVariable>\n\
        <ScalarVariable name='dump' valueReference='1' causality='output'><Boolean/></ScalarVariable>\n\
        <ScalarVariable name='gain' valueReference='2' causality='parameter'><Integer start='3' min='1' max='9'/></ScalarVariable>\n\
        </ModelVariables></fmiModelDescription>";
    let third = "<fmiModelDescription fmiVersion='3.0' instantiationToken='g'>\n\
        <CoSimulation modelIdentifier='m' fixedInternalStepSize='0.001'/>\n<ModelVariables>\n\
        <UInt64 name='n' valueReference='9' causality='structuralParameter' start='4'/>\n\
        <Float64 name='wheel_speed_mps' valueReference='0' causality='input' unit='km/h'><Dimension valueReference='9'/></Float64>\n\
        <Float32 name='outlet' valueReference='1' causality='output'><Dimension start='2'/><Dimension start='2'/></Float32>\n\
        <Int8 name='gain' valueReference='2' causality='parameter' start='1 2' max='9'><Dimension start='2'/></Int8>\n\
        </ModelVariables></fmiModelDescription>";
    let map = "period_ms = 5\nfunctions = ['abs']\nlogging = true\nparameters.gain = 2\n\
        [inputs]\nv = { signal = 'wheel_speed_fl_mps', unit = 'km/h', sign = -1, scale = 2, offset = 1 }\n\
        [outputs]\ndump = ['outlet_fl', 'outlet_fr']\n[signals]\ndump = 'abs_active'\n";
    let desk = Desk::new();
    let binds = |description: &str, map: &str| {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        let library = format!("binaries/{}64/m{DLL_SUFFIX}", OS.replace("macos", "darwin"));
        for name in [library.as_str(), "modelDescription.xml"] {
            zip.start_file(name, stored).unwrap();
        }
        zip.write_all(description.as_bytes()).unwrap();
        desk.write("m.fmu", zip.finish().unwrap().into_inner());
        brakebench_loaders::Unpacked::new(&desk.write("m.map.toml", map).path("m.fmu")).is_ok()
    };
    try_damaged(second, 100, |text| binds(text, map));
    try_damaged(third, 100, |text| binds(text, ""));
    try_damaged(map, 100, |text| binds(second, text));
}
