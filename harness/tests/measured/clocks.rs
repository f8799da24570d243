//! Time as loggers write it.

use crate::support::assert_near;
use crate::{ALL, ALONE, Drive, STOP_M, desk, judged, metric, refused};

/// The clock of a row, which passes midnight 3 s into the log, and the days that have passed.
fn clock(row: usize) -> (String, usize) {
    match row.checked_sub(300) {
        None => (format!("23:59:{:05.2}", 57.0 + row as f64 / 100.0), 0),
        Some(rows) => (format!("00:00:{:05.2}", rows as f64 / 100.0), 1),
    }
}

#[test]
fn a_clock_goes_on_past_midnight_however_it_is_written() {
    let dated = |dates: [&str; 2]| {
        Drive::stop().stamped(ALONE, |row| {
            format!("{}{}", dates[clock(row).1], clock(row).0)
        })
    };
    for log in [
        dated(["", ""]),
        dated(["02.01.2027 ", "03.01.2027 "]),
        dated(["01/31/2027 ", "02/01/2027 "]),
        dated(["31-12-26 ", "01-01-27 "]),
        dated(["2027/01/02 ", "2027/01/03 "]),
        Drive::stop().stamped(ALONE, |row| clock(row).0[3..].into()),
    ] {
        assert_near(judged(&log).0, STOP_M, 0.02);
    }
    refused(&dated(["02/01/2027 ", "05/01/2027 "])).says(&["log.csv:302", "2027-01-31"]);
}

#[test]
fn rounded_stamps_are_spread_or_refused() {
    let rounded = |time_s: fn(f64) -> f64| {
        Drive::stop().stamped(ALL, |row| format!("{:.1}", time_s(row as f64)))
    };
    let (distance_m, printed) = judged(&rounded(|row| row / 100.0));
    assert_near(distance_m, STOP_M, 0.03);
    printed.says(&["time stamps are repeated", "10.00 ms apart"]);
    refused(&rounded(|row| {
        row / 100.0 + (row - 300.0).clamp(0.0, 50.0) / 100.0
    }))
    .says(&["time stamps are repeated"]);
}

#[test]
fn a_vbox_file_gives_its_clock_and_units() {
    let drive = Drive::stop()
        .with("speed", |_, mps| mps * 3.6)
        .with("master", |_, bar| bar / 10.0);
    let table = drive.stamped(ALONE, |row| {
        clock(row + 100)
            .0
            .replace(':', "")
            .replace("2359", "1000")
            .replacen("0000", "1001", usize::from(row >= 200))
    });
    let rows = table.split_once('\n').unwrap().1.replace(',', " ");
    let sections = "File created on 01/01/2020 @ 10:00\n\n[header]\ntime\nvelocity kmh\nBrake\n\n\
        [channel units]\nMPa\n\n[column names]\ntime velocity Brake\n\n[data]\n";
    let map = "time.column = 'time'\nsignals = { speed_mps = 'velocity', master_pressure_bar = 'Brake' }\n";
    let desk = desk(&format!("time velocity Brake\ns km/h MPa\n{rows}"));
    desk.write("log.vbo", format!("{sections}{rows}").replace('\n', "\r\n"));
    desk.write("map.toml", map);
    assert!(
        !desk
            .expect(0, "judge stop.toml log.vbo --map map.toml")
            .all
            .contains("Warning")
    );
    assert_near(metric(&desk, "stopping_distance_m"), STOP_M, 0.02);

    // Saved as a plain table, its clock must not pass for a gap of 40 s.
    let judge = "judge stop.toml log.csv --map map.toml";
    desk.write("map.toml", format!("{map}time.max_gap_s = 60"));
    desk.expect(2, judge).says(&["log.csv:203", "hhmmss"]);
    desk.write("map.toml", format!("{map}time.unit = 'hhmmss'"))
        .expect(0, judge);
    assert_near(metric(&desk, "stopping_distance_m"), STOP_M, 0.02);
}
