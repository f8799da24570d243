//! Files that once took endless time or memory, or were misread.

use brakebench_logs::Log;

use crate::support::Desk;
use crate::{STOP, desk};

fn header(columns: usize) -> String {
    String::from_iter((0..columns).map(|column| format!(",flag{column}")))
        .replacen(',', "time_s,", 1)
}

fn read(text: &str) -> Result<Log, String> {
    let desk = Desk::new();
    Log::read(&desk.write("log.csv", text).path("log.csv"), None).map_err(|error| error.to_string())
}

#[test]
fn a_very_wide_log_is_read() {
    let ones = ",1".repeat(30_000);
    let log = read(&format!("{}\n0{ones}\n1{ones}\n", header(30_000))).unwrap();
    assert_eq!(log.signals().len(), 30_000);
}

#[test]
fn a_small_log_cannot_ask_for_all_memory() {
    for (text, phrase) in [
        (
            header(10_000) + &"\n1".repeat(30_000),
            "over 250000000 samples",
        ),
        (
            format!("time_s,x\n0,1\n{}", ",".repeat(2 << 20)),
            "log.csv:3: a line may have at most",
        ),
        (
            "time_s,x_m\n0,1e308\n1,-1e308\n".into(),
            "`x_m` has a value that is infinite or too large",
        ),
    ] {
        let error = read(&text).err().unwrap();
        assert!(error.contains(phrase), "{error}");
    }
    let rows = ["0", "0.001", "0.002", "14000"].map(|time| format!("\n{time}{}", ",1".repeat(100)));
    (desk().write("log.csv", header(100) + &rows.concat() + "\n"))
        .expect(2, "judge stop.toml log.csv")
        .says(&["at its fastest rate, it has over"]);
}

#[test]
fn a_tyre_that_repeats_a_line_very_often_is_read() {
    let rest = "PCX1 = 1,6\nPDX1 = 1\nPKX1 = 25\nPCY1 = 1\nPDY1 = 1\nPKY1 = -15\nPKY2 = 2\n";
    let text = "FNOMIN = 4000\n".to_owned() + &"LKX = 1,125\n".repeat(100_000) + rest;
    let tyre = brakebench_scenarios::parse_tir("t.tir", &text).unwrap();
    assert_eq!(tyre.get("LKX"), 1.125);
}

#[test]
fn a_seed_beyond_the_range_of_toml_is_refused_in_a_baseline() {
    let entry =
        "seeds = [1, 18446744073709551615]\nmetrics.longest_lock_s = [0, 0]\nfingerprint = ''";
    (desk().write("b.toml", format!("format = 1\n[scenario.stop]\n{entry}")))
        .expect(2, "run stop.toml --baseline b.toml")
        .says(&["b.toml:3: not a baseline"]);
}

#[test]
fn an_empty_part_does_not_pass_for_the_default_one() {
    let desk = desk();
    for option in ["vehicle", "tyre", "calibration"] {
        let words = format!("show stop.toml --{option} part.toml");
        desk.write("part.toml", "\u{feff}\r\n");
        desk.expect(2, &words).says(&["part.toml", "is empty"]);
        desk.write("part.toml", "# As built in.").expect(0, &words);
    }
}

#[test]
fn toml_from_other_programs_is_read_or_told_what_is_wrong() {
    let desk = desk();
    let clean = desk.expect(0, "show stop.toml").stdout;
    desk.write("stop.toml", STOP.replace('\n', "\r"));
    assert_eq!(desk.expect(0, "show stop.toml").stdout, clean);
    for (line, phrase) in [
        ("seed =\u{a0}1", "no-break space"),
        ("description = “wet”", "curly quotes"),
        (r#"tyre.file = "C:\Users\my.tir""#, "write a path with `/`"),
    ] {
        desk.write("stop.toml", format!("\r{line}"));
        desk.expect(2, "show stop.toml")
            .says(&["stop.toml:2", phrase]);
    }
}
