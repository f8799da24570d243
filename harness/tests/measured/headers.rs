//! Headers as loggers write them, and files that are no log.

use crate::support::assert_near;
use crate::{ALONE, Drive, STOP_M, desk, metric, refused};

/// The stop with its speed in km/h and its pressure in MPa, under this `header`.
fn table(header: &str, is_stamped: bool) -> String {
    let drive = Drive::stop().with("speed", |_, mps| mps * 3.6);
    let drive = drive.with("master", |_, bar| bar / 10.0);
    let text = drive.stamped(ALONE, |row| (10 * row).to_string());
    let rows = text.lines().skip(1).map(|row| match is_stamped {
        true => row,
        false => row.split_once(',').unwrap().1,
    });
    format!("{header}\n{}\n", Vec::from_iter(rows).join("\n"))
}

#[test]
fn units_and_ranges_in_headings_are_read_with_a_map_or_a_draft() {
    let map = "time = 'Time'\nsignals = { speed_mps = 'Speed', master_pressure_bar = 'Brake' }";
    for header in [
        "Time [ms],Speed [km/h] (0..250),Brake (0 to 25 MPa)",
        r#""Time"|"ms"|0|0|1,"Speed"|"km/h"|0.0|250.0|100,"Brake"|"MPa"|0|25|100"#,
        "Stop 3, dry\nRate,100\n\nTime,Speed,Brake\nms,km/h,MPa",
    ] {
        let desk = desk(&table(header, true));
        desk.write("map.toml", map).expect(0, "inspect log.csv");
        for map in ["map.toml", "brakebench-out/inspect/map.toml"] {
            (desk.expect(0, &format!("judge stop.toml log.csv --map {map}")))
                .never_says(&["Warning"]);
            assert_near(metric(&desk, "stopping_distance_m"), STOP_M, 0.02);
        }
    }
}

#[test]
fn a_preamble_that_lists_the_channels_is_no_header() {
    let preamble = "Channels,Speed,Brake\nUnits,km/h,MPa\nRate,100\n\nSpeed [km/h],Brake [MPa]";
    let desk = desk(&table(preamble, false));
    let map =
        "time.period_ms = 10\nsignals = { speed_mps = 'Speed', master_pressure_bar = 'Brake' }";
    desk.write("map.toml", map)
        .expect(0, "judge stop.toml log.csv --map map.toml");
    assert_near(metric(&desk, "stopping_distance_m"), STOP_M, 0.02);
    desk.expect(0, "inspect log.csv")
        .says(&["# period_ms", "no column holds time"]);
}

#[test]
fn an_unknown_format_is_named_as_such() {
    let binary = String::from_iter((0..200).map(|at| char::from(at % 40)));
    for (text, phrase) in [
        (binary.as_str(), "its format is unknown"),
        (
            "Dear colleague,\nthe log follows tomorrow.\n",
            "its format is unknown",
        ),
        ("PK\x03\x04", "a ZIP archive"),
    ] {
        refused(text).says(&["log.csv", phrase, "candump"]);
        desk(text).expect(2, "inspect log.csv").says(&[phrase]);
    }
}
