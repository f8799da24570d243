//! Bad input names file, line and cause.

use brakebench_scenarios::{Overrides, load_one};
use brakebench_text::{MAX_FILE_BYTES, read_text};

use crate::{Folder, assert_refused, try_load};

#[test]
fn bad_keys_and_values_give_line_and_cause() {
    #[rustfmt::skip]
    let cases = [
        ("[vehicle]\nmas_kg = 1", 2, "unknown key `vehicle.mas_kg`; did you mean `mass_kg`?"),
        ("\n[vehicel]\nmass_kg = 1500", 2, "did you mean `vehicle`?"),
        ("[road]\nspeed_kph = 50", 2, "belongs in `[driver]`"),
        ("[driver]\nduration_s = 5", 2, "belongs at the top"),
        ("[vehicle]\nmass_kg = nan", 2, "a finite number, not nan"),
        ("[vehicle]\nmass_kg = -1500", 2, "from 50 to 60000, not -1500"),
        ("[vehicle]\nmass_kg = \"1500\"", 2, "must be a number"),
        ("[vehicle]\npreset = \"sedna\"", 2, "did you mean `sedan`?"),
        ("\nduration_s = 1e9", 2, "to 3600"),
        ("step_ms = 0", 1, "from 0.1 to 5"),
        ("seed = 1.5", 1, "a whole number"),
        ("seed = 1\nseed = 2", 2, "duplicate key"),
        ("extends = \"abs/dry100\"", 1, "did you mean `abs/dry-100`?"),
        ("[driver]\nbrake_bar = [\n[2, 0],\n[1, 9]]", 4, "increasing time_s, but 1 follows 2"),
        ("[driver]\nbrake_bar = [1, 180]", 2, "pairs"),
        ("[driver]\nbrake_bar = { shape = \"sine\", amplitude = 9 }", 2, "cannot be negative"),
        ("[driver]\nsteering_wheel_deg = { shape = \"sine\" }", 2, "needs an `amplitude`"),
        ("model = \"quarter-car\"\n[driver]\nsteering_wheel_deg = 5", 3, "cannot steer"),
        ("model = \"quarter-car\"\n[driver]\ncorrect_steering = true", 3, "cannot steer"),
        ("[deviation]\npayload_kg = 1450\npayload_x_m = 2", 3, "between the axles"),
        ("[road]\nsurface = \"sonw\"", 2, "did you mean `snow`?"),
        ("[road]\nsurface = \"wet\"\nmu = 0.5", 3, "not both"),
        ("[[road.patch]]\nmu = 0.2\nx_m = [5, 1]", 3, "low to high"),
        ("[[road.patch]]\nx_m = [1, 5]", 1, "needs `surface` or `mu`"),
        ("road.mu = 0.3\n[[road.patch]]\nx_m = [1, 5]\nplough = 0.1", 2, "does not inherit the friction of the road"),
        ("procedure.kind = \"stop\"\nduration_s = 5", 2, "takes no `duration_s`"),
        ("procedure.kind = \"stop\"\nstop_at_rest = false", 2, "takes no `stop_at_rest`"),
        ("[road.patch]\nmu = 0.2", 1, "`[[road.patch]]`"),
        ("[tyre]\nmodel = \"linear\"\n[road]\nsurface = \"wet\"", 4, "no friction limit"),
        ("[tyre]\ncurve = \"snow\"", 2, "needs `tyre.model` to be `burckhardt`"),
        ("[tyre]\nb = 10\nc = 1.9", 2, "all of `b`, `c` and `d`"),
        ("[tyre]\nmodel = \"burckhardt\"\nc1 = 0.5\nc2 = 20\nc3 = 0.6", 5, "no friction"),
        ("[tyre]\nmodel = \"piecewise\"\npoints = [[0, 0.5]]", 3, "at least 0.001"),
        ("[tyre.coefficients]\nLCX = 2", 2, "PCX1·LCX"),
        ("[tyre.coefficients]\nPDX1 = 1.2", 1, "no FNOMIN"),
        ("[tyre]\nfile = \"none.tir\"", 2, "`none.tir` cannot be read"),
        ("[[check]]\nmetric = \"a\"", 1, "has no limit"),
        ("[[check]]\nmetrc = \"a\"\nmax = 1", 2, "did you mean `metric`?"),
        ("[[check]]\nmetric = \"a\"\nmin = 2\nmax = 1", 3, "can never pass"),
        ("[[check]]\nmetric = \"a\"\nmax = 1\ntolerate_s = 1", 4, "needs a `signal`"),
        ("[[check]]\nsignal = \"a\"\nmax = 1\nwithin_s = 1", 4, "needs a `when`"),
        ("[[check]]\nsignal = \"a\"\nmax = 1\nwhen = { signal = \"b\" }", 4, "needs `above`"),
        ("[[check]]\nname = \"a\"\n[[check]]\nname = \"a\"", 3, "given twice"),
        ("[controller.calibration]\ngain = inf", 2, "finite"),
    ];
    for (text, line, cause) in cases {
        let quoted = text.lines().nth(line - 1).unwrap();
        assert_refused(
            try_load(text, &[]),
            &[cause, &format!("test.toml:{line}: "), quoted],
        );
    }
}

#[test]
fn bad_settings_name_the_option() {
    for (setting, cause) in [
        ("road.muu=0.3", "did you mean `mu`?"),
        ("road.mu=nan", "finite"),
        ("road.mu=0,5", "must be a number"),
        ("road.mu", "KEY=VALUE"),
        ("road=wet", "must be a table"),
        ("road.patch.icy.mu=0.2", "did you mean `ice`?"),
        ("check.lokc.max=1", "did you mean `lock`?"),
        ("check.lokc.remove=true", "did you mean `lock`?"),
        ("driver.brake_bar=[[1,0]", "invalid TOML"),
        ("extends=abs/wet-80", "only in a file"),
    ] {
        let result = try_load("extends = \"abs/dry-to-ice\"", &[setting]);
        assert_refused(result, &[cause, &format!("--set {setting}: ")]);
    }
}

#[test]
fn an_error_in_a_lower_layer_names_that_file() {
    let folder = Folder::with(&[
        ("top.toml", "extends = \"sub/base.toml\""),
        ("sub/base.toml", "[vehicle]\npreset = \"car.toml\""),
        ("sub/car.toml", "mass_kg = 900\n\ncg_hieght_m = 0.5"),
    ]);
    assert_refused(folder.load("top.toml"), &["car.toml:3: ", "`cg_height_m`"]);
}

#[test]
fn cycles_and_endless_chains_are_refused() {
    let folder = Folder::with(&[
        ("a.toml", "extends = \"b.toml\""),
        ("b.toml", "\nextends = \"./a.toml\""),
        ("c.toml", "vehicle.preset = \"car.toml\""),
        ("car.toml", "preset = \"car.toml\""),
    ]);
    assert_refused(folder.load("a.toml"), &["b.toml:2: ", "cycle"]);
    assert_refused(folder.load("c.toml"), &["car.toml:1: ", "cycle"]);
    for link in 0..40 {
        let text = format!("extends = \"{}.toml\"", link + 1);
        std::fs::write(folder.path(&format!("{link}.toml")), text).unwrap();
    }
    assert_refused(folder.load("0.toml"), &["at most 32"]);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let patches = "[[road.patch]]\nmu = 0.2\nx_m = [1, 2]\n".repeat(257);
    assert_refused(try_load(&patches, &[]), &["at most 256 patches"]);
    let deep = format!("a = {}", "[".repeat(100_000));
    assert_refused(try_load(&deep, &[]), &["test.toml:1: "]);
    let deep = format!("{}a = 1", "a.".repeat(100_000));
    assert_refused(try_load(&deep, &[]), &["test.toml:1: "]);
    let folder = Folder::with(&[]);
    let file = std::fs::File::create(folder.path("big.toml")).unwrap();
    file.set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_refused(folder.load("big.toml"), &["big.toml", "the limit is"]);
}

#[test]
fn names_bound_later_are_located() {
    let text = "[[check]]\nsignal = \"slip\"\nmax = 1\nwhen = { signal = \"v\", above = 1 }\n\
                [controller.calibration]\nabs.gain = 2";
    let loaded = try_load(text, &["controller.calibration.x=1"]).unwrap();
    for (key, place) in [
        ("check.slip.signal", "test.toml:2: why"),
        ("check.slip.when.0.signal", "test.toml:4: why"),
        ("controller.calibration.abs.gain", "test.toml:6: why"),
        (
            "controller.calibration.x",
            "--set controller.calibration.x=1: why",
        ),
        ("step_ms", "test.toml: why"),
    ] {
        let message = loaded.error(key, "why").to_string();
        assert!(message.starts_with(place), "{message}");
    }
}

#[test]
fn messages_carry_no_control_characters() {
    let error = load_one("\u{1b}[2J", &Overrides::default()).unwrap_err();
    assert!(!error.to_string().contains('\u{1b}'));
}

#[test]
fn text_reads_the_same_in_every_encoding() {
    let text = "# Bremsprüfung bei 20 °C\r\n";
    let utf16 = [0xfeff].into_iter().chain(text.encode_utf16());
    let folder = Folder::with(&[]);
    for bytes in [
        text.as_bytes().to_vec(),
        format!("\u{feff}{text}").into_bytes(),
        utf16.flat_map(u16::to_le_bytes).collect(),
        text.chars().map(|latin| latin as u8).collect(),
    ] {
        std::fs::write(folder.path("text"), bytes).unwrap();
        assert_eq!(read_text(&folder.path("text"), 100).unwrap(), text);
    }
}
