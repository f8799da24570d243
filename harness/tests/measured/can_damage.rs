//! CAN logs and DBC files that are cut off or damaged.

use brakebench_logs::{Contents, Database};

use crate::can::{ASC, CANDUMP, DBC, TRC, blf, read, with_dbc};
use crate::mutation::try_damaged;
use crate::noise;
use crate::support::Desk;

/// Whether it is both read and listed. Neither may panic.
fn is_read(desk: &Desk, database: &Database, log: &[u8]) -> bool {
    read(desk, log).is_ok() & Contents::read(&desk.path("log"), database).is_ok()
}

fn database(desk: &Desk) -> Database {
    let mut database = Database::default();
    _ = database.add(&desk.path("bus.dbc"), None);
    database
}

#[test]
fn no_damage_to_a_log_panics() {
    let desk = with_dbc("");
    let database = database(&desk);
    for whole in [CANDUMP, ASC, TRC] {
        try_damaged(whole, 150, |text| {
            is_read(&desk, &database, text.as_bytes())
        });
    }
    for case in 0..400 {
        let mut bytes = blf();
        for change in 0..=case % 3 {
            let [place, value] = [0, 1].map(|part| noise(8 * case + 2 * change + part).abs());
            let place = (place * bytes.len() as f64) as usize;
            bytes[place] = (value * 256.0) as u8;
        }
        is_read(&desk, &database, &bytes);
    }
}

#[test]
fn no_damage_to_a_dbc_file_or_a_listed_table_panics() {
    let desk = with_dbc("");
    let nested = "SG_MUL_VAL_ 419361059 Tail Page 1-1, 3-4;\nSIG_VALTYPE_ 291 Gear : 0;\n";
    try_damaged(&format!("{DBC}{nested}"), 200, |text| {
        is_read(
            &desk,
            &database(desk.write("bus.dbc", text)),
            CANDUMP.as_bytes(),
        )
    });
    let table = "Run 1\nTime [s],Speed (km/h) [0..250],Speed,Speed\n0,1,2,3\n0.1,2,3,4\n";
    try_damaged(table, 300, |text| {
        Contents::read(&desk.write("log", text).path("log"), &Database::default()).is_ok()
    });
}

#[test]
fn a_log_that_is_cut_off_is_read_up_to_there_and_says_so() {
    let desk = with_dbc("");
    // A fourth frame, of 30 km/h.
    let asc = ASC.replace("End TriggerBlock\n", "");
    for (whole, last) in [
        (CANDUMP, "(1700000000.130000) can0 123#0BB80000"),
        (&asc, "1.030000 1 123 Rx d 4 0B B8 00 00"),
        (TRC, "6 1030.000 DT 0123 Rx 4 0B B8 00 00"),
    ] {
        for length in 1..last.len() {
            let log = read(&desk, format!("{whole}{}", &last[..length])).unwrap();
            let peak_kph = log.signal("v_kph").unwrap().peak();
            assert!(
                [20.0, 30.0].contains(&peak_kph) && log.warnings().count() > 0,
                "{}",
                &last[..length]
            );
        }
        let log = read(&desk, format!("{whole}{}", "\0".repeat(5000))).unwrap();
        assert!(log.warnings().any(|warning| warning.contains("cut off")));
    }
    let whole = blf();
    // The last bytes may be padding.
    for length in (8..whole.len() - 3).step_by(3) {
        let said = read(&desk, &whole[..length])
            .map_or_else(|error| error, |log| log.warnings().collect());
        assert!(said.contains("cut off"), "{length}: {said}");
    }
    let mut longer = whole.clone();
    longer.extend(&whole[144..170]);
    assert!(
        read(&desk, longer)
            .unwrap()
            .warnings()
            .any(|warning| warning.contains("cut off"))
    );
}

#[test]
fn damage_is_refused_with_its_place() {
    let desk = with_dbc("");
    let mut packed = blf();
    packed[290] ^= 0xff;
    let long = format!("{CANDUMP}{}\n", "#".repeat(1 << 20));
    for (log, phrase) in [
        (
            CANDUMP.replace("FEFF", "FEF").into_bytes(),
            "log:6: the data of this frame is damaged",
        ),
        (
            CANDUMP.replace(".120", ".020").into(),
            "log:7: time must not go back",
        ),
        (
            b"can0  123   [4]  03 E8 00 00\n".into(),
            "log:1: this frame has no time stamp",
        ),
        (
            ASC.replace(" ID = 291", "").into(),
            "log:7: this frame has a name in place of its id",
        ),
        (
            ASC.replace("TxRq", "R~").into(),
            "this frame has no `Rx` or `Tx`",
        ),
        (
            TRC.replace("E8 ", "").into(),
            "log:3: the data of this frame is damaged",
        ),
        (long.into(), "log:8: a line may have at most 1 MiB"),
        (packed, "it is damaged at byte 248"),
    ] {
        let error = read(&desk, log).err().unwrap();
        assert!(error.contains(phrase), "{phrase}: {error}");
    }
    for (dbc, phrase) in [
        (
            DBC.replace("7|16@0+", "7|16@"),
            "bus.dbc:6: this `SG_` statement is damaged",
        ),
        (
            DBC.replace("7|16@0+", "7|65@0+"),
            "bus.dbc:6: `Speed` has 65 bits",
        ),
        (
            DBC.replace("Page M", "Page"),
            "bus.dbc:13: no one multiplexer",
        ),
        (
            format!("{DBC}SG_MUL_VAL_ 419361059 Tail Tail 1-1;"),
            "nest more than 8 deep",
        ),
        (
            DBC[..DBC.find("Ghost").unwrap()].into(),
            "bus.dbc:14: a quotation mark is never closed",
        ),
        ("time,speed\n".into(), "it is no DBC file"),
    ] {
        let error = read(desk.write("bus.dbc", dbc), CANDUMP).err().unwrap();
        assert!(error.contains(phrase), "{phrase}: {error}");
    }
}
