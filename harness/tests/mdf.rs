//! MDF4: our own traces, and files put together here after the standard. `.ci/interchange` tries
//! those of asammdf.

mod support;

use std::io::Write;

use brakebench_logs::{Contents, Log};
use brakebench_scenarios::LogMap;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};

use support::Desk;

/// A file being put together. A block is added after those it links to.
struct File(Vec<u8>);

/// Data type, bit offset, byte offset and bit count.
type Bits = (u8, u8, u32, u32);

const F64: Bits = (4, 0, 0, 64);

#[derive(Clone, Copy, Default)]
struct Channel<'a> {
    name: &'a str,
    unit: &'a str,
    /// 2 for a master, 3 for a virtual one.
    kind: u8,
    bits: Bits,
    conversion: u64,
    invalidation_bit: Option<u32>,
    /// The shape of an array.
    composition: u64,
    /// Where the bytes of a channel of kind 1 are.
    data: u64,
}

fn channel<'a>(name: &'a str, bits: Bits) -> Channel<'a> {
    Channel {
        name,
        bits,
        ..Channel::default()
    }
}

fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

impl File {
    fn new() -> Self {
        let mut file = Self(
            [
                &b"MDF     4.10    test\0\0\0\0\0\0\0\0\x9a\x01"[..],
                &[0; 34],
            ]
            .concat(),
        );
        file.add("HD", &[0; 6], &[0; 32]);
        file
    }

    fn add(&mut self, id: &str, links: &[u64], data: &[u8]) -> u64 {
        self.0.resize(self.0.len().next_multiple_of(8), 0);
        let (address, length) = (self.0.len(), 24 + 8 * links.len() + data.len());
        self.0.extend(format!("##{id}\0\0\0\0").bytes());
        self.0.extend(words(&[length as u64, links.len() as u64]));
        self.0.extend([&words(links), data].concat());
        address as u64
    }

    fn text(&mut self, text: &str) -> u64 {
        let id = if text.starts_with('<') { "MD" } else { "TX" };
        self.add(id, &[], format!("{text}\0").as_bytes())
    }

    fn conversion(&mut self, kind: u8, unit: &str, values: &[f64], texts: &[u64]) -> u64 {
        let unit = self.text(unit);
        let counts = [kind, 0, 0, 0, texts.len() as u8, 0, values.len() as u8, 0];
        let values = Vec::from_iter(values.iter().map(|value| value.to_bits()));
        let data = [&counts[..], &[0; 16], &words(&values)].concat();
        self.add("CC", &[&[0, unit, 0, 0], texts].concat(), &data)
    }

    /// A master channel that counts records, `step_s` apart.
    fn clock(&mut self, start_s: f64, step_s: f64) -> Channel<'static> {
        Channel {
            kind: 3,
            conversion: self.conversion(1, "s", &[start_s, step_s], &[]),
            ..channel("t", (0, 0, 0, 0))
        }
    }

    /// `sizes` are the record's id, the records, the flags, and the bytes of values and of marks.
    fn group(
        &mut self,
        [next, master]: [u64; 2],
        sizes: [u64; 5],
        channels: &[Channel<'_>],
    ) -> u64 {
        let first = channels.iter().rev().fold(0, |next, channel| {
            let (data_type, bit, byte, count) = channel.bits;
            let (flags, mark) = channel.invalidation_bit.map_or((0, 0), |bit| (2, bit));
            let kinds = [channel.kind, (channel.kind > 1).into(), data_type, bit];
            let places = [byte, count, flags, mark].map(u32::to_le_bytes);
            let (name, unit) = (self.text(channel.name), self.text(channel.unit));
            let links = [
                next,
                channel.composition,
                name,
                0,
                channel.conversion,
                channel.data,
                unit,
                0,
            ];
            self.add(
                "CN",
                &links,
                &[&kinds, places.as_flattened(), &[0; 52]].concat(),
            )
        });
        let [id, records, flags, values, marks] = sizes;
        let data = words(&[id, records, flags, values | marks << 32]);
        self.add("CG", &[next, first, 0, 0, 0, 0, master], &data)
    }

    fn store(&mut self, group: u64, data: u64, id_bytes: u64) {
        let next = u64::from_le_bytes(self.0[88..96].try_into().unwrap());
        let address = self.add("DG", &[next, group, data, 0], &words(&[id_bytes]));
        self.0[88..96].copy_from_slice(&address.to_le_bytes());
    }

    fn zipped(&mut self, method: u8, width: usize, bytes: &[u8]) -> u64 {
        let (whole, mut plain) = (bytes.len() / width * width, bytes.to_vec());
        for at in (0..whole).filter(|_| method % 2 == 1) {
            plain[at % width * (whole / width) + at / width] = bytes[at];
        }
        let packed = match method / 2 {
            0 => {
                let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
                encoder.write_all(&plain).unwrap();
                encoder.finish().unwrap()
            }
            1 => {
                let level = ruzstd::encoding::CompressionLevel::Fastest;
                ruzstd::encoding::compress_to_vec(&plain[..], level)
            }
            _ => {
                let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
                encoder.write_all(&plain).unwrap();
                encoder.finish().unwrap()
            }
        };
        let start = [b'D', b'T', method, 0, width as u8, 0, 0, 0];
        let sizes = words(&[bytes.len() as u64, packed.len() as u64]);
        self.add("DZ", &[], &[&start[..], &sizes, &packed].concat())
    }

    /// One group, 10 ms apart.
    fn simple(mut self, channels: &[Channel<'_>], records: &[&[u8]]) -> Self {
        let channels = [&[self.clock(0.0, 0.01)], channels].concat();
        let sizes = [0, records.len() as u64, 0, records[0].len() as u64, 0];
        let group = self.group([0, 0], sizes, &channels);
        let data = self.add("DT", &[], &records.concat());
        self.store(group, data, 0);
        self
    }
}

fn read(desk: &Desk, bytes: &[u8], map: &str) -> Result<Log, String> {
    desk.write("log.mf4", bytes).write("map.toml", map);
    let map = (!map.is_empty()).then(|| LogMap::read(&desk.path("map.toml")).unwrap());
    Log::read(&desk.path("log.mf4"), map.as_ref().map(|map| &map.columns))
        .map_err(|error| error.to_string())
}

#[track_caller]
fn assert_samples(log: &Log, name: &str, step_us: i64, expected: &[f64]) {
    let samples = Vec::from_iter(log.trace(step_us).column(name).unwrap());
    let is_close = |(sample, expected): (&f64, &f64)| (sample - expected).abs() < 1e-9;
    assert!(
        samples.len() == expected.len() && samples.iter().zip(expected).all(is_close),
        "{name}: {samples:?}"
    );
}

/// As a logger writes: two rates and texts mixed in one stream, whose blocks end within records.
fn unsorted() -> File {
    let mut file = File::new();
    let mut stream = Vec::new();
    for tick in 0..=40_u8 {
        let (is_lost, time_s) = (tick == 5, 100.0 + f64::from(tick) / 100.0);
        let kph = if is_lost { 255 } else { tick };
        stream.extend(
            [
                &[1][..],
                &time_s.to_le_bytes(),
                &[kph, u8::from(is_lost) << 3],
            ]
            .concat(),
        );
        if tick % 4 == 0 && tick > 0 {
            stream.extend([2, tick]);
            stream.extend(b"\x03\x05\0\0\0hello");
        }
    }
    let parts = stream.chunks(stream.len() / 7 + 1).zip(0..);
    let parts = Vec::from_iter(parts.map(|(part, method)| match method {
        6 => file.add("DT", &[], part),
        _ => file.zipped(method, 11, part),
    }));
    let later = file.add("DL", &[&[0], &parts[3..]].concat(), &words(&[4 << 32]));
    let list = file.add("DL", &[&[later], &parts[..3]].concat(), &words(&[3 << 32]));
    let data = file.add("HL", &[list], &[0; 8]);

    let texts = file.group([0, 0], [3, 10, 1, 0, 0], &[]);
    let pressure = Channel {
        conversion: file.conversion(1, "kPa", &[0.0, 50.0], &[]),
        ..channel("Line bar", (0, 0, 0, 8))
    };
    let clock = file.clock(100.04, 0.04);
    let slow = file.group([texts, 0], [2, 10, 0, 1, 0], &[clock, pressure]);
    let time = Channel {
        kind: 2,
        ..channel("t", F64)
    };
    let speed = Channel {
        unit: "<CNunit><TX>km/h</TX></CNunit>",
        invalidation_bit: Some(3),
        ..channel("speed_mps", (0, 0, 8, 8))
    };
    let fast = file.group([slow, 0], [1, 41, 0, 9, 1], &[time, speed]);
    file.store(fast, data, 1);
    file
}

#[test]
fn a_trace_is_written_reproducibly_and_replays_as_its_csv_does() {
    let desk = Desk::new();
    let path = "brakebench-out/abs/in-gear-snow-50/trace.mf4";
    let run = "run abs/in-gear-snow-50 --trace mf4";
    desk.expect(0, run);
    let first = std::fs::read(desk.path(path)).unwrap();
    desk.expect(0, run);
    assert!(std::fs::read(desk.path(path)).unwrap() == first);
    assert!(desk.read("brakebench-out/index.html").contains("trace.mf4"));

    let trace = |path: &str| Log::read(&desk.path(path), None).unwrap().trace(5000);
    assert!(trace(path) == trace(&path.replace("mf4", "csv")));
    (desk.expect(0, &format!("replay {path} --trace mf4")))
        .says(&["match those of the log exactly"]);
    assert!(
        desk.path(path).exists() && desk.path("brakebench-out/replay/trace/trace.mf4").exists()
    );
}

#[test]
fn a_users_own_trace_is_never_replaced_and_ours_never_stays() {
    let desk = Desk::new();
    let path = "brakebench-out/abs/dry-100/trace.mf4";
    desk.expect(0, "run abs/dry-100 --trace mf4");
    desk.expect(0, "run abs/dry-100");
    assert!(!desk.path(path).exists());
    desk.write(path, "mine").expect(0, "run abs/dry-100");
    (desk.expect(3, "run abs/dry-100 --trace mf4")).says(&["trace.mf4 is in the way"]);
    assert!(desk.read(path) == "mine" && desk.path("brakebench-out/summary.json").exists());
    (desk.expect(2, "sweep abs/dry-100 --runs 2 --trace mf4")).says(&["writes no traces"]);
}

#[test]
fn an_unsorted_file_keeps_its_rates_and_units_in_every_compression() {
    let ticks = || (0..=40).map(f64::from);
    let speeds = Vec::from_iter(ticks().map(|kph| kph / 3.6));
    let pressures = Vec::from_iter(ticks().map(|tick| tick.max(4.0) / 2.0));
    // Evening out a group that starts late must not move it.
    let evened = "time.even = true\nsignals = { speed_mps = 'speed_mps', line_bar = 'line_bar' }";
    for map in ["", evened] {
        let log = read(&Desk::new(), &unsorted().0, map).unwrap();
        assert_samples(&log, "speed_mps", 10_000, &speeds);
        assert_samples(&log, "line_bar", 10_000, &pressures);
    }
}

#[test]
fn a_file_stored_by_column_finds_its_times_in_another_group() {
    let mut file = File::new();
    let time = Channel {
        kind: 2,
        unit: "ms",
        ..channel("t", (0, 0, 0, 8))
    };
    let master = file.group([0, 0], [0, 4, 0, 1, 0], &[time]);
    let times = file.add("DV", &[], &[5, 15, 25, 35]);
    file.store(master, times, 0);
    let marked = Channel {
        invalidation_bit: Some(0),
        ..channel("x_m", (0, 0, 0, 8))
    };
    let group = file.group([0, master], [0, 4, 8, 1, 1], &[marked]);
    let values = [[1, 99], [3, 4]].map(|part| file.add("DV", &[], &part));
    let marks = file.add("DI", &[], &[0, 1]);
    let list = file.add(
        "LD",
        &[0, values[0], values[1], marks, 0],
        &words(&[2 << 32 | 1 << 31]),
    );
    file.store(group, list, 0);
    let log = read(&Desk::new(), &file.0, "").unwrap();
    assert_samples(&log, "x_m", 10_000, &[1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn bits_are_found_at_any_offset_and_in_either_order() {
    let cases: [(Bits, f64); 8] = [
        ((0, 4, 0, 12), 0xf31.into()),
        ((1, 4, 0, 12), 0x12f.into()),
        ((2, 4, 0, 12), (0xf31 - 0x1000).into()),
        ((3, 0, 1, 16), (0xf33e - 0x10000).into()),
        ((0, 1, 0, 1), 1.0),
        ((5, 0, 2, 16), 1.5),
        ((5, 0, 2, 32), 0.125),
        ((2, 4, 6, 64), -2.0),
    ];
    let record = b"\x12\xf3\x3e\0\0\0\xe0\xff\xff\xff\xff\xff\xff\xff\x0f";
    let desk = Desk::new();
    for (bits, expected) in cases {
        let file = File::new().simple(&[channel("x", bits)], &[record, record]);
        let log = read(&desk, &file.0, "").unwrap();
        assert_samples(&log, "x", 10_000, &[expected; 2]);
    }
}

#[test]
fn conversions_give_physical_values() {
    let mut file = File::new();
    let (text, double) = (file.text("SNA"), file.conversion(1, "", &[0.0, 2.0], &[]));
    let (identity, texts) = (
        file.conversion(0, "", &[], &[]),
        file.conversion(7, "", &[3.0], &[text, 0]),
    );
    let nested = file.conversion(7, "", &[4.0], &[text, identity]);
    let formula = file.text("20 - 8/2/2 - -(X1 - 1) * 5e-1 + sqrt(pow(X, 2))");
    let (points, ranges) = ([2.0, 10.0, 6.0, 30.0], [0.0, 3.0, 7.0, 5.0, 5.0, 8.0, -1.0]);
    #[rustfmt::skip]
    let cases = [
        (file.conversion(2, "", &[1.0, 0.0, 1.0, 0.0, 0.0, 2.0], &[]), [0.5, 5.0, 8.5, 13.0, 32.5]),
        (file.conversion(3, "", &[], &[formula]), [17.5, 22.0, 23.5, 25.0, 29.5]),
        (file.conversion(4, "", &points, &[]), [10.0, 15.0, 20.0, 25.0, 30.0]),
        (file.conversion(5, "", &points, &[]), [10.0, 10.0, 10.0, 30.0, 30.0]),
        (file.conversion(6, "", &ranges, &[]), [7.0, 7.0, -1.0, 8.0, -1.0]),
        // States keep their codes, and a text among numbers is a missing sample.
        (file.conversion(7, "", &[3.0], &[text, 0]), [0.0, 3.0, 4.0, 5.0, 8.0]),
        (file.conversion(7, "", &[3.0], &[text, double]), [0.0, 4.0, 8.0, 10.0, 16.0]),
        // The same where the other codes are the values, and where the texts are a table within.
        (file.conversion(7, "", &[3.0], &[text, identity]), [0.0, 2.0, 4.0, 5.0, 8.0]),
        (file.conversion(7, "m", &[3.0], &[text, 0]), [0.0, 2.0, 4.0, 5.0, 8.0]),
        (file.conversion(8, "", &[3.0, 3.0], &[texts, double]), [0.0, 4.0, 8.0, 10.0, 16.0]),
        (file.conversion(7, "", &[3.0], &[text, nested]), [0.0, 5.0 / 3.0, 10.0 / 3.0, 5.0, 8.0]),
        (file.conversion(8, "", &[3.0, 4.0], &[text, double]), [0.0, 10.0 / 3.0, 20.0 / 3.0, 10.0, 16.0]),
    ];
    let desk = Desk::new();
    let converted = |file: &File, conversion| {
        let channel = Channel {
            conversion,
            ..channel("x_m", (0, 0, 0, 8))
        };
        let file = File(file.0.clone()).simple(&[channel], &[&[0], &[3], &[4], &[5], &[8]]);
        read(&desk, &file.0, "")
    };
    for (conversion, expected) in cases {
        assert_samples(
            &converted(&file, conversion).unwrap(),
            "x_m",
            10_000,
            &expected,
        );
    }
    let unknown = file.conversion(3, "", &[], &[text]);
    let itself = (file.0.len() as u64).next_multiple_of(8) + 32;
    assert_eq!(file.conversion(7, "", &[], &[itself]), itself);
    for (conversion, phrase) in [
        (unknown, "`SNA` is not understood"),
        (itself, "nests more than 8"),
    ] {
        let error = converted(&file, conversion).err().unwrap();
        assert!(error.contains(phrase) && error.contains("`x_m`"), "{error}");
    }
}

#[test]
fn named_states_keep_their_codes_unless_they_are_not_available() {
    let mut file = File::new();
    let texts = [
        file.text("Neutral"),
        file.text("Not available"),
        file.conversion(0, "", &[], &[]),
    ];
    let gear = Channel {
        conversion: file.conversion(7, "", &[0.0, 15.0], &texts),
        ..channel("gear", (0, 0, 0, 8))
    };
    let file = file.simple(&[gear], &[&[2], &[15], &[0], &[3]]);
    let log = read(&Desk::new(), &file.0, "").unwrap();
    assert_samples(&log, "gear", 10_000, &[2.0, 2.0, 0.0, 3.0]);
}

#[test]
fn the_maps_unit_of_time_overrides_the_files() {
    let file = File::new().simple(&[channel("x_m", (0, 0, 0, 8))], &[&[0], &[1], &[2]]);
    let log = read(
        &Desk::new(),
        &file.0,
        "time.unit = 'ms'\nsignals.x_m = 'x_m'",
    )
    .unwrap();
    assert_eq!(log.duration_us(), 20);
}

#[test]
fn what_cannot_be_read_is_told_why() {
    let speed = Channel {
        unit: "furlong",
        ..channel("Speed", (0, 0, 0, 8))
    };
    let twice = (File::new().simple(&[speed], &[&[1], &[1]]))
        .simple(&[speed, channel("Note", (7, 0, 0, 8))], &[&[2], &[2]])
        .0;
    let desk = Desk::new();
    let map = "[signals]\na = 'speed@0'\nb_mps = { column = 'Speed@1', unit = 'm/s' }";
    let log = read(&desk, &twice, map).unwrap();
    assert_samples(&log, "a", 10_000, &[2.0; 2]);
    assert_samples(&log, "b_mps", 10_000, &[1.0; 2]);

    let changed =
        |at: usize, bytes: &[u8]| [&twice[..at], bytes, &twice[at + bytes.len()..]].concat();
    let at = |id: &[u8]| twice.windows(4).rposition(|found| found == id).unwrap();
    let records = |count: u64| changed(at(b"##CG") + 88, &count.to_le_bytes());
    let mut backwards = File::new();
    let channels = [backwards.clock(0.0, -1.0), speed];
    let (group, data) = (
        backwards.group([0, 0], [0, 2, 0, 1, 0], &channels),
        backwards.add("DT", &[], &[1, 2]),
    );
    backwards.store(group, data, 0);
    #[rustfmt::skip]
    let cases = [
        (twice.clone(), "", "2 channels `Speed`; in a `--map`, name one as `Speed@0` or `Speed@1`"),
        (twice.clone(), "signals.v = 'Sped'", "no channel `Sped`; did you mean `Speed`?"),
        (twice.clone(), "signals.v = 'Note'", "`Note` is a text"),
        (twice.clone(), "signals.v_mps = 'Speed@0'", "map.toml:1: `v_mps` cannot be in `furlong`"),
        (records(3), map, "a group has 2 of its 3 records"),
        (records(1 << 60), map, "over 250000000 samples"),
        (changed(at(b"##DG") + 24, &words(&[at(b"##DG") as u64])), map, "two links lead to"),
        ([b"UnFinMF ", &changed(62, &[1])[8..]].concat(), map, "its recording was not finished"),
        (changed(28, &500_u16.to_le_bytes()), map, "it is MDF 5.00"),
        (vec![b','; 100], map, "it is no MDF file"),
        (File::new().0, "", "no numbers against time"),
        (backwards.0, "", "time must not go back"),
    ];
    for (bytes, map, phrase) in cases {
        let error = read(&desk, &bytes, map).err().unwrap();
        assert!(error.contains(phrase), "{phrase}: {error}");
    }
}

#[test]
fn a_file_cut_short_is_refused_and_no_damage_panics() {
    let (desk, File(whole)) = (Desk::new(), unsorted());
    for length in (0..whole.len()).step_by(7) {
        let error = read(&desk, &whole[..length], "").err().unwrap();
        assert!(error.contains("cut short"), "{length}: {error}");
    }
    damage(&desk, &whole, "", 3000);
}

/// Reads and lists so many damaged copies of `whole`.
fn damage(desk: &Desk, whole: &[u8], map: &str, cases: u32) {
    read(desk, whole, map).unwrap();
    let database = LogMap::read(&desk.path("map.toml")).map(|map| map.columns.database);
    let database = database.unwrap_or_default();
    let word = prop_oneof![
        any::<u64>(),
        0..whole.len() as u64,
        0..70_u64,
        Just(u64::MAX)
    ];
    let damage = prop::collection::vec((0..whole.len() - 8, word, 1..=8_usize), 1..4);
    let config = Config {
        cases,
        failure_persistence: None,
        ..Config::default()
    };
    let seeded = proptest::test_runner::TestRng::deterministic_rng(config.rng_algorithm);
    let outcome = TestRunner::new_with_rng(config, seeded).run(&damage, |damage| {
        let mut bytes = whole.to_vec();
        for (at, word, count) in damage {
            let at = at / count * count;
            bytes[at..at + count].copy_from_slice(&word.to_le_bytes()[..count]);
        }
        if let Ok(log) = read(desk, &bytes, map) {
            let trace = log.trace(log.duration_us() / 50 + 1);
            prop_assert!(trace.rows().flatten().all(|value| !value.is_nan()));
        }
        _ = Contents::read(&desk.path("log.mf4"), &database);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn an_infinite_sample_is_left_out_with_a_warning() {
    let records = [1.0, f64::INFINITY, 3.0].map(f64::to_le_bytes);
    let file = File::new().simple(
        &[channel("x_m", F64)],
        &records.each_ref().map(|all| &all[..]),
    );
    let log = read(&Desk::new(), &file.0, "").unwrap();
    assert_samples(&log, "x_m", 10_000, &[1.0, 2.0, 3.0]);
    assert!(
        log.warnings()
            .any(|warning| warning.contains("infinite in 1 sample, first at 0.01 s"))
    );
}

#[test]
fn the_elements_of_an_array_are_found_in_either_layout() {
    let desk = Desk::new();
    for (flags, expected) in [(0, 13.0), (1 << 6, 11.0)] {
        let mut file = File::new();
        let array = Channel {
            composition: file.add("CA", &[0], &words(&[flags << 32 | 2 << 16, 1, 2, 3])),
            ..channel("Map", (0, 0, 0, 8))
        };
        let file = file.simple(&[array], &[&[10, 11, 12, 13, 14, 15][..]; 2]);
        let log = read(&desk, &file.0, "signals.x = 'Map[1][0]'").unwrap();
        assert_samples(&log, "x", 10_000, &[expected; 2]);
        for column in ["Map", "Map[2][0]", "Map[1]"] {
            let error = read(&desk, &file.0, &format!("signals.x = '{column}'"))
                .err()
                .unwrap();
            assert!(
                error.contains("name one of `Map[0][0]` to `Map[1][2]`"),
                "{error}"
            );
        }
        damage(&desk, &file.0, "signals.x = 'Map[1][0]'", 200);
    }
}

/// Five frames that count from 0, 10 ms apart, with their bytes stored apart: in a block of their
/// own, or among the records of a file that is not finalised, as a CANedge has them.
fn frames(is_finalised: bool) -> Vec<u8> {
    let (mut file, mut records, mut entries) = (File::new(), Vec::new(), Vec::new());
    for count in 0..5_u8 {
        let (frame, entry) = (
            [&[0x23, 1][..], &words(&[5 * u64::from(count)])].concat(),
            [1, 0, 0, 0, count],
        );
        match is_finalised {
            true => records.extend(frame),
            false => records.extend([&[1][..], &frame, &[2], &entry].concat()),
        }
        entries.extend(entry);
    }
    let data = match is_finalised {
        true => file.add("SD", &[], &entries),
        false => file.group([0, 0], [2, 0, 1, 0, 0], &[]),
    };
    let bytes = Channel {
        kind: 1,
        data,
        ..channel("CAN_DataFrame.DataBytes", (10, 0, 2, 64))
    };
    let channels = [
        file.clock(7.0, 0.01),
        channel("CAN_DataFrame.ID", (0, 0, 0, 11)),
        bytes,
    ];
    if is_finalised {
        let (group, records) = (
            file.group([0, 0], [0, 5, 0, 10, 0], &channels),
            file.add("DT", &[], &records),
        );
        file.store(group, records, 0);
        return file.0;
    }
    let group = file.group([data, 0], [1, 0, 0, 10, 0], &channels);
    let after_store = file.0.len().next_multiple_of(8) as u64 + 64;
    file.store(group, after_store, 1);
    assert_eq!(file.add("DT", &[], &[]), after_store);
    file.0[60] = 0b10_0101;
    [b"UnFinMF ", &file.0[8..], &records].concat()
}

#[test]
fn frames_are_decoded_also_in_a_recording_that_broke_off() {
    let (desk, map) = (Desk::new(), "dbc = 'bus.dbc'\nsignals.x_m = 'Count'");
    desk.write(
        "bus.dbc",
        "BO_ 291 M: 1 X\n SG_ Count : 0|8@1+ (1,0) [0|0] \"m\" X\n",
    );
    for whole in [frames(true), frames(false)] {
        let log = read(&desk, &whole, map).unwrap();
        assert_samples(&log, "x_m", 10_000, &[0.0, 1.0, 2.0, 3.0, 4.0]);
        assert_eq!(log.warnings().count(), 0);
        assert!(read(&desk, &whole, "").err().unwrap().contains("--dbc"));
        damage(&desk, &whole, map, 300);
    }
    let whole = frames(false);
    let padded = [&whole[..whole.len() - 17], &[0; 100]].concat();
    for cut in [
        &whole[..whole.len() - 2],
        &whole[..whole.len() - 10],
        &padded,
    ] {
        let log = read(&desk, cut, map).unwrap();
        assert_samples(&log, "x_m", 10_000, &[0.0, 1.0, 2.0, 3.0]);
        assert!(log.warnings().any(|warning| warning.contains("cut off")));
    }
}

/// MDF 3, with ids around its records and no stored time: 1, 2 and 3 times 18 km/h, big-endian.
fn version_3() -> Vec<u8> {
    let mut file = [
        &b"MDF     3.30    "[..],
        &[0; 12],
        &330_u16.to_le_bytes(),
        &[0; 34],
    ]
    .concat();
    // Each block has 256 bytes, and these fields at their offsets.
    let link = |block: u32| (64 + 256 * block).to_le_bytes();
    type Fields<'a> = &'a [(usize, &'a [u8])];
    let blocks: [(&[u8; 2], Fields<'_>); 6] = [
        (b"HD", &[(4, &link(1))]),
        (b"DG", &[(8, &link(2)), (16, &link(6)), (22, &[2])]),
        (b"CG", &[(8, &link(3)), (16, &[7]), (20, &[2]), (22, &[3])]),
        (
            b"CN",
            &[
                (4, &link(4)),
                (24, &[1]),
                (26, b"t"),
                (210, &0.01_f64.to_le_bytes()),
            ],
        ),
        (
            b"CN",
            &[
                (8, &link(5)),
                (26, b"Speed\\ETK:1"),
                (188, &[16]),
                (190, &[9]),
            ],
        ),
        (b"CC", &[(22, b"km/h"), (54, &18_f64.to_le_bytes())]),
    ];
    for (id, fields) in blocks {
        let mut block = [&id[..], &[0, 1], &[0; 252]].concat();
        for (offset, bytes) in fields {
            block[*offset..][..bytes.len()].copy_from_slice(bytes);
        }
        file.extend(block);
    }
    file.extend([1, 2, 3].into_iter().flat_map(|count| [7, 0, count, 7]));
    file
}

#[test]
fn version_3_is_read_whole_or_refused() {
    let (desk, whole, map) = (Desk::new(), version_3(), "signals.v_mps = 'Speed'");
    assert_samples(
        &read(&desk, &whole, map).unwrap(),
        "v_mps",
        10_000,
        &[5.0, 10.0, 15.0],
    );
    for length in (0..whole.len()).step_by(23).chain([whole.len() - 1]) {
        assert!(
            read(&desk, &whole[..length], map)
                .err()
                .unwrap()
                .contains("cut short")
        );
    }
    damage(&desk, &whole, map, 1000);
}
