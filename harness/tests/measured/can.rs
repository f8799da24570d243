//! CAN logs as real tools write them. `.ci/interchange` compares random ones with cantools.

use std::io::Write;

use brakebench_logs::{Log, RecordedColumn};
use brakebench_scenarios::{LogMap, Overrides, Parcel, load_one};

use crate::support::{Desk, assert_near};
use crate::{ALONE, Drive, STOP_M, desk, metric};

pub const DBC: &str = r#"VERSION ""
NS_ :
	VAL_
BU_: ESC
BO_ 291 ACC: 4 ESC
 SG_ Speed : 7|16@0+ (0.01,0) [0|300] "km/h" ESC
 SG_ Pressure : 16|8@1+ (1,0) [0|250] "Unit_Bar" ESC
 SG_ Gear : 24|4@1+ (1,0) [0|15] "" ESC
 SG_ Valid : 28|1@1+ (1,0) [0|1] "" ESC

BO_ 419361059 Long: 12 ESC
 SG_ Page M : 0|8@1+ (1,0) [0|0] "" ESC
 SG_ Tail m1 : 80|16@1- (1,0) [0|0] "" ESC
CM_ BO_ 291 "A comment of two lines, the second of which looks like a message:
BO_ 1 Ghost: 8 ESC";
BA_ "Odd" BO_ 291 what is this;
VAL_ 291 Speed 0 "Standstill" 65535 "Fehler" ;
VAL_ 291 Pressure 251 "Reserviert"
  200 "Sensor error" ;
VAL_ 291 Gear 14 "Fault" 15 "SNA" ;
VAL_ 291 Valid 0 "Invalid" 1 "Valid" ;
"#;
const MAP: &str = "dbc = 'bus.dbc'\nsignals = { v_kph = 'speed', tail = 'Long.Tail' }";

// Each has 10 and 20 km/h 20 ms apart, and a tail of -2.
pub const CANDUMP: &str = "(1700000000.100000) can0 123#03E80000
(1700000000.101000) can0 123#R4
(1700000000.102000) can0 20000004#0004000000000000
(1700000000.103000) can0 00000123#FFFF0000
DROPCOUNT: dropped 2 CAN frames on 'can0' socket (total drops 2)
(1700000000.104000) can0 18FEF123##101000000000000000000FEFF
(1700000000.120000) can0 123#07D0000000000000_E T
";
const SCREEN: &str = " (2027-01-31 23:59:59.990000)  can0  RX - -  123   [4]  03 E8 00 00   '....'
 (2027-01-31 23:59:59.991000)  can0  RX - -  123   [4]  remote request
 (2027-01-31 23:59:59.992000)  can0  RX - -  20000004   [8]  00 04 00 00 00 00 00 00   ERRORFRAME
\tcontroller-problem{rx-error-warning}
 (2027-01-31 23:59:59.994000)  can0  RX B -  18FEF123  [12]  01 00 00 00 00 00 00 00 00 00 FE FF
 (2027-02-01 00:00:00.010000)  can0  TX - -  123   [4]  07 D0 00 00
";
pub const ASC: &str = "date Mit Mär 3 10:00:00.000 2027
base hex  timestamps absolute
// version 13.0.0
Begin TriggerBlock Mit Mär 3 10:00:00.000 2027
   0.000000 Start of measurement
   0.015991 CAN 1 Status:chip status error active
   1.000000 1  ACC   Rx   d 4 03 E8 00 00  Length = 240015 BitCount = 124 ID = 291
   1.001000 1  Statistic: D 0 R 0 XD 0 XR 0 E 0 O 0 B 0.00%
   1.002000 1  123   TxRq d 4 FF 00 00 00
   1.003000 1  ErrorFrame ECC: 10100010
   1.004000 CANFD   1 Rx 18fef123x  Long  1 0 9 12 01 00 00 00 00 00 00 00 00 00 fe ff 102203 133 303000
   1.005000 L1 23    Rx   2 01 02 checksum = 70
   1.020000 1  123   Tx   d 4 07 D0 00 00
End TriggerBlock
";
const RELATIVE_ASC: &str = "base dec  timestamps relative
1.000000 1 291 Rx d 4 3 232 0 0
0.004000 CANFD 1 Rx 419361059x 1 0 9 12 1 0 0 0 0 0 0 0 0 0 254 255 0 0
0.006000 1 ErrorFrame
0.010000 1 291 Rx d 4 7 208 0 0
";
pub const TRC: &str = ";$FILEVERSION=2.0
;$COLUMNS=N,O,T,I,d,l,D
  1  1000.000 DT     0123 Rx 4  03 E8 00 00
  2  1001.000 ST          Rx    00 00 00 08
  3  1002.000 RR     0123 Rx 4
  4  1004.000 FB 18FEF123 Rx 12 01 00 00 00 00 00 00 00 00 00 FE FF
  5  1020.000 DT     0123 Rx 4  07 D0 00 00
";

fn blf_object(kind: u32, tens_of_us: u64, body: &[u8]) -> Vec<u8> {
    let sizes = [1 << 16 | 32, 32 + body.len() as u32, kind, 1, 0].map(u32::to_le_bytes);
    let padding = vec![0; body.len() % 4];
    [
        b"LOBJ",
        sizes.as_flattened(),
        &tens_of_us.to_le_bytes(),
        body,
        &padding,
    ]
    .concat()
}

/// With a comment, a frame of Vector's FD hardware, and containers that end within objects.
pub fn blf() -> Vec<u8> {
    let classic = |speed: [u8; 2]| [&b"\x01\0\0\x04\x23\x01\0\0"[..], &speed, &[0; 14]].concat();
    let long = [
        &b"\x01\x09\x0c\0\x23\xf1\xfe\x98"[..],
        &[0; 32],
        b"\x01\0\0\0\0\0\0\0\0\0\xfe\xff",
    ];
    let objects = [
        blf_object(86, 100_000, &classic([0x03, 0xe8])),
        blf_object(65, 100_100, b"a remark!"),
        blf_object(101, 100_400, &long.concat()),
        blf_object(86, 102_000, &classic([0x07, 0xd0])),
    ];
    let mut file = [&b"LOGG\x90\0\0\0"[..], &[0; 136]].concat();
    for (number, plain) in objects.concat().chunks(70).enumerate() {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
        encoder.write_all(plain).unwrap();
        let (method, packed) = match number % 2 {
            0 => (0, plain.to_vec()),
            _ => (2, encoder.finish().unwrap()),
        };
        let words = [
            1 << 16 | 16,
            32 + packed.len() as u32,
            10,
            method,
            0,
            plain.len() as u32,
            0,
        ];
        let (words, padding) = (words.map(u32::to_le_bytes), vec![0; packed.len() % 4]);
        file.extend([b"LOBJ", words.as_flattened(), &packed, &padding].concat());
    }
    let size = (file.len() as u64).to_le_bytes();
    file[16..24].copy_from_slice(&size);
    file
}

pub fn with_dbc(map: &str) -> Desk {
    let desk = Desk::new();
    desk.write("bus.dbc", DBC)
        .write("map.toml", if map.is_empty() { MAP } else { map });
    desk
}

pub fn read(desk: &Desk, log: impl AsRef<[u8]>) -> Result<Log, String> {
    let map = LogMap::read(&desk.write("log", log).path("map.toml"));
    (map.and_then(|map| Log::read(&desk.path("log"), Some(&map.columns))))
        .map_err(|error| error.to_string())
}

fn samples(log: &Log, name: &str) -> Vec<f64> {
    Vec::from_iter(log.trace(10_000).column(name).unwrap())
}

#[test]
fn every_format_gives_the_same_signals_however_it_was_saved() {
    let desk = with_dbc("");
    let texts = [CANDUMP, SCREEN, ASC, RELATIVE_ASC, TRC]
        .into_iter()
        .flat_map(|text| {
            let wide = format!("\u{feff}{text}");
            let wide = Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes));
            let saved = [
                text.into(),
                format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")),
            ];
            saved.map(String::into_bytes).into_iter().chain([wide])
        });
    for bytes in texts.chain([blf()]) {
        let log = read(&desk, &bytes).unwrap();
        let found = (
            samples(&log, "v_kph"),
            samples(&log, "tail")[0],
            log.warnings().count(),
        );
        assert_eq!(
            found,
            (vec![10.0, 15.0, 20.0], -2.0, 0),
            "{}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn trc_files_of_version_1_have_their_own_columns() {
    let desk = with_dbc("dbc = 'bus.dbc'\nsignals.v_kph = 'Speed'");
    for (header, columns) in [
        (";#####", "0123 4"),
        (";$FILEVERSION=1.1", "Rx 0123 4"),
        (";$FILEVERSION=1.2", "2 Rx 0123 4"),
        (";$FILEVERSION=1.3", "2 Tx 0123 - 4"),
    ] {
        let text = format!(
            "{header}\n 1) 5 {columns} 03 E8 00 00\n 2) 9 {columns} RTR\n 3) 25 {columns} 07 D0 00 00\n"
        );
        assert_eq!(
            samples(&read(&desk, text).unwrap(), "v_kph"),
            [10.0, 15.0, 20.0]
        );
    }
}

#[test]
fn invalid_codes_are_no_samples_but_named_values_and_states_are() {
    let desk = with_dbc(
        "dbc = 'bus.dbc'\n[signals]\nv_kph = 'Speed'\np_bar = 'Pressure'\ngear = 'Gear'\nok = 'Valid'",
    );
    let frames = ["00000A11", "FFFFC80F", "07D0FB1E", "0BB82812"]
        .iter()
        .enumerate();
    let lines = frames.map(|(at, data)| format!("(0.0{at}) can0 123#{data}\n"));
    let log = read(&desk, String::from_iter(lines)).unwrap();
    assert_eq!(samples(&log, "v_kph"), [0.0, 10.0, 20.0, 30.0]);
    assert_eq!(samples(&log, "p_bar"), [10.0, 20.0, 30.0, 40.0]);
    assert_eq!(samples(&log, "gear"), [1.0, 1.0, 14.0, 2.0]);
    assert_eq!(samples(&log, "ok"), [1.0, 0.0, 1.0, 1.0]);

    // Ford's files give every state this unit.
    let lines = "(0.00) can0 123#00000A11\n(0.01) can0 123#00000A1E\n(0.02) can0 123#00000A11\n";
    let log = read(
        desk.write("bus.dbc", DBC.replace("] \"\" ", "] \"SED\" ")),
        lines,
    )
    .unwrap();
    assert_eq!(samples(&log, "gear"), [1.0, 14.0, 1.0]);
}

#[test]
fn a_message_on_two_buses_is_never_mixed() {
    let log = "(0.00) can0 123#03E80000\n(0.00) can1 123#07D00000\n\
               (0.01) can1 123#07D00000\n(0.01) can0 123#03E80000\n";
    let speed = |dbc: &str, column: &str| {
        let desk = with_dbc(&format!("dbc = {dbc}\nsignals.v_kph = '{column}'"));
        desk.write("other.dbc", DBC.replace("0.01,0", "0.02,0"));
        read(&desk, log).map(|log| samples(&log, "v_kph")[0])
    };
    assert_eq!(speed("'bus.dbc'", "Speed@can1"), Ok(20.0));
    assert_eq!(speed("{ can0 = 'bus.dbc' }", "Speed"), Ok(10.0));
    assert_eq!(
        speed("{ can0 = 'bus.dbc', can1 = 'other.dbc' }", "ACC.Speed@can1"),
        Ok(40.0)
    );
    for (dbc, column, phrase) in [
        (
            "'bus.dbc'",
            "Speed",
            "name one as `ACC.Speed@can0` or `ACC.Speed@can1`",
        ),
        (
            "'bus.dbc'",
            "Speed@can2",
            "there is no `Speed@can2`, but `ACC.Speed@can0`",
        ),
        (
            "['bus.dbc', 'other.dbc']",
            "Speed@can0",
            "other.dbc:6 describe `Speed@can0` differently",
        ),
        ("'bus.dbc'", "Sped", "did you mean `Speed`?"),
        ("'bus.dbc'", "Tail", "no frame of `Long`, id 0x18FEF123"),
        ("'lost.dbc'", "Speed", "map.toml:1: `"),
        ("[]", "Speed", "name their DBC file with `--dbc`"),
    ] {
        let error = speed(dbc, column).unwrap_err();
        assert!(error.contains(phrase), "{phrase}: {error}");
    }
}

/// The usual stop, after half a second of other frames.
fn stop() -> Desk {
    let table = Drive::stop().csv(ALONE);
    let lines = table.lines().skip(1).map(|line| {
        let cells = Vec::from_iter(line.split(',').map(|cell| cell.parse::<f64>().unwrap()));
        let (speed, bar) = ((cells[1] * 360.0).round() as u16, cells[2] as u8);
        format!(
            "({:.2}) can0 123#{speed:04X}{bar:02X}00\n",
            100.5 + cells[0]
        )
    });
    let desk = desk("");
    desk.write(
        "stop.log",
        format!("(100.0) can0 700#\n{}", String::from_iter(lines)),
    );
    desk.write("bus.dbc", DBC);
    desk
}

#[test]
fn a_stop_is_judged_with_the_dbc_as_an_option() {
    let desk = stop();
    desk.write(
        "map.toml",
        "signals = { speed_mps = 'Speed', master_pressure_bar = 'Pressure' }",
    );
    desk.expect(
        0,
        "judge stop.toml stop.log --map map.toml --dbc can0=bus.dbc",
    );
    assert_near(metric(&desk, "stopping_distance_m"), STOP_M, 0.02);
    assert!(
        desk.read("brakebench-out/summary.json")
            .contains("--dbc 'can0=bus.dbc'")
    );
    (desk.expect(2, "fit stop.log --dbc bus.dbc")).says(&["give a `--map`"]);

    let ours = DBC
        .replace("Speed", "speed_mps")
        .replace("Pressure", "master_pressure_bar");
    desk.write("ours.dbc", ours)
        .expect(0, "judge stop.toml stop.log --dbc ours.dbc");
    assert_near(metric(&desk, "stopping_distance_m"), STOP_M, 0.02);
}

#[test]
fn a_profile_counts_from_the_first_frame_and_travels_without_its_log() {
    let desk = stop();
    desk.write(
        "drive.toml",
        "driver.brake_bar = { file = 'stop.log', dbc = 'bus.dbc', column = 'Pressure' }",
    );
    assert!(RecordedColumn::is_needed_for(&desk.path("stop.log")));
    let loaded = load_one(
        desk.path("drive.toml").to_str().unwrap(),
        &Overrides::default(),
    )
    .unwrap();
    let gear = loaded.with(&["driver.brake_bar.column='Gear'"]).unwrap();
    assert!(gear.scenario.driver.brake_bar.is_zero() && gear.assumed_units().len() == 1);

    let sent = serde_json::to_string(&Parcel::new(&loaded, Overrides::default())).unwrap();
    drop(desk);
    let arrived = serde_json::from_str::<Parcel>(&sent)
        .unwrap()
        .open()
        .unwrap();
    let pedal = &arrived.scenario.driver.brake_bar;
    assert_eq!([2.49, 2.52].map(|time_s| pedal.at(time_s)), [0.0, 100.0]);
}
