//! FMUs and maps that cannot be used.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use zip::write::SimpleFileOptions;

use crate::fmu::RUN;
use crate::probe_fmu::{Files, Probe, packed, zipped};
use crate::shell;
use crate::support::Desk;

fn probe(version: u8) -> Probe<'static> {
    Probe {
        version,
        variables: "input Float64 speed 0 unit='km/h'
                    output Float64 valve 1
                    output Float64 other 2
                    parameter Float64 gain 3 start='1'",
        ..Probe::default()
    }
}

const MAP: &str = "inputs.speed = 'wheel_speed_fl_mps'\noutputs.valve = 'outlet_fl'\n";

fn is_empty(desk: &Desk, folder: &str) -> bool {
    desk.path(folder).read_dir().unwrap().next().is_none()
}

#[test]
fn a_faulty_map_is_told_its_file_and_line() {
    let desk = probe(2).desk();
    let unfed = "probe.fmu/modelDescription.xml:4: nothing feeds the input `speed`";
    desk.expect(2, RUN).says(&[unfed, "probe.map.toml"]);
    desk.write("probe.map.toml", MAP).expect(0, RUN);
    #[rustfmt::skip]
    let cases = [
        ("inputs.speed = 1", "no output is a command"),
        ("\ninputs.sped = 1", ":2: the FMU has no input `sped`; did you mean `speed`?"),
        ("inputs.valve = 1", ":1: `valve` is no input"),
        ("inputs.speed = 'wheel_speed_fl'", ":1: there is no sensor signal `wheel_speed_fl`; did"),
        ("inputs.speed = 'vx_mps'", ":1: there is no sensor signal `vx_mps`"),
        ("inputs.speed = 'wheel_speed_mps'", ":1: the sizes differ: 1 in the FMU's `speed`, and 4"),
        ("inputs.speed = 'ax_mps2'", ":1: `ax_mps2` cannot be in `km/h`"),
        ("inputs.speed = { signal = 'gear', scale = 0 }", ":1: `scale` must not be 0"),
        ("inputs.speed = { signal = 'gear', gain = 2 }", ":1: unknown key `inputs.speed.gain`"),
        ("+outputs.other = 'outlet_f'", ":3: there is no command `outlet_f`"),
        ("+outputs.other = 'outlet'", ":3: two outputs command `outlet_fl`"),
        ("+outputs.other = 'pressure_bar'", "both `pressure_bar` and `outlet`"),
        ("+outputs.other = 'drive_max_nm'", "`lower_drive` and all four `drive_max_nm`"),
        ("+signals.other = 'pump'", ":3: `pump` is taken"),
        ("+parameters.gain = 'mass'", ":3: there is no value of the car `mass`"),
        ("+period_ms = 0.07", ":3: its period must be a multiple of 50 µs"),
        ("+period = 5", ":3: unknown key `period`"),
    ];
    for (map, phrase) in cases {
        desk.write("probe.map.toml", map.replace('+', MAP));
        desk.expect(2, RUN).says(&["probe.map.toml", phrase]);
    }
    desk.write("probe.map.toml", format!("{MAP}functions = 'abs'"));
    let needing = format!("{RUN} --set 'controller.needs=[\"esc\"]'");
    desk.expect(1, &needing);
    assert_eq!(desk.results()[0]["verdict"], "not-applicable");
}

#[test]
fn an_unusable_fmu_is_told_why_and_leaves_nothing_behind() {
    let desk = probe(3).desk();
    let good = probe(3).files(&desk);
    desk.write("probe.map.toml", MAP);
    std::fs::create_dir(desk.path("tmp")).unwrap();
    let changed = |change: &dyn Fn(&mut Files)| {
        let mut files = good.clone();
        change(&mut files);
        packed(&files)
    };
    let xml = |from: &str, to: &str| changed(&|f| f[0].1 = probe(3).xml().replace(from, to).into());
    let with = |name: &str| changed(&|files| files.push((name.into(), "x".into())));
    let mut linked = zipped(&good);
    let options = SimpleFileOptions::default();
    linked
        .add_symlink("resources/up", "../../..", options)
        .unwrap();
    let whole = packed(&good);
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 0xff;
    // The central directory has a file's unpacked size 24 bytes into its record.
    let record = whole.windows(4).position(|at| at == b"PK\x01\x02").unwrap();
    let sized = |bytes: u32| {
        [
            &whole[..record + 24],
            &bytes.to_le_bytes(),
            &whole[record + 28..],
        ]
        .concat()
    };
    let huge = "><Dimension start='99999999999'/><Dimension start='99999999999'/></Float64>";

    #[rustfmt::skip]
    let cases = [
        (Vec::new(), "damaged, or no FMU"),
        (whole[..whole.len() / 2].to_vec(), "damaged, or no FMU"),
        (flipped, "cannot be unpacked"),
        (sized(10), "cannot be unpacked"),
        (sized(2_000_000_000), "larger than 1073741824 bytes"),
        (with("../../escaped"), "would lie outside"),
        (with("resources\\..\\..\\..\\escaped"), "would lie outside"),
        (with(desk.path("tmp/escaped").to_str().unwrap()), "would lie outside"),
        (linked.finish().unwrap().into_inner(), "`resources/up` is a link"),
        (changed(&|files| drop(files.remove(0))), "its `modelDescription.xml` cannot be read"),
        (changed(&|files| drop(files.remove(1))), "holds no compiled code"),
        (changed(&|files| files[1].0 = "binaries/win64/probe.dll".into()), "another platform, `win64`"),
        (changed(&|files| files[1].1 = vec![0; 4000]), "cannot be loaded"),
        (changed(&|files| files[0].1 = probe(2).xml().into()), "lacks the function `fmi2DoStep`"),
        (xml("CoSimulation", "ModelExchange"), "for model exchange only"),
        (xml("'3.0'", "'1.0'"), "its FMI version is 1.0"),
        (xml("</ModelVariables>", ""), "not valid XML"),
        (xml("<ModelVariables>", &"<a>".repeat(100_000)), "nests more than 64 deep"),
        (xml("Identifier='probe'", "Identifier='../probe'"), "a name, not a path"),
        (xml("valueReference='1'", "valueReference='x'"), "xml:5: its `valueReference` is not valid"),
        (xml("start='1'></Float64>", huge), "xml:7: its variables hold over 1000000 values"),
        (xml("<ModelVariables>", "<ModelVariables><Clock causality='input'/>"), "tick this clock"),
        (xml("<ModelVariables>", "<ModelVariables><Clock causality='output'/>"), "xml:3: nothing would handle the events"),
    ];
    for (bytes, phrase) in cases {
        desk.write("probe.fmu", bytes);
        let printed = shell(&desk, 2, &format!("TMPDIR=tmp brakebench {RUN}"));
        assert!(
            printed.contains("probe.fmu") && printed.contains(phrase),
            "{phrase}: {printed}"
        );
        assert!(is_empty(&desk, "tmp") && !desk.path("brakebench-out").exists());
    }
    let refusing = desk
        .write("probe.fmu", xml("{token}", "other"))
        .expect(3, RUN);
    refusing.says(&["`fmi3InstantiateCoSimulation` failed (wrong token other)"]);
}

#[test]
fn a_killed_bench_leaves_no_unpacked_files() {
    let waiting = Probe {
        step: r#"puts("stepping"); sleep(60)"#,
        ..probe(2)
    };
    let desk = waiting.desk();
    desk.write("probe.map.toml", MAP);
    std::fs::create_dir(desk.path("tmp")).unwrap();
    let mut command = desk.command(RUN);
    command.env("TMPDIR", desk.path("tmp"));
    let mut bench = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(bench.stderr.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "stepping");
    assert!(!is_empty(&desk, "tmp"));
    bench.kill().unwrap();
    bench.wait().unwrap();
    let deadline = Instant::now() + Duration::from_secs(20);
    while !is_empty(&desk, "tmp") {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(10));
    }
}
