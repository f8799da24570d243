//! MDF files, put together here after the standard for the tests of each module. `.ci/interchange`
//! tries those of asammdf.

mod frames;
mod reading;
mod refusals;
#[path = "../support/mod.rs"]
mod support;
mod traces;
mod version_3;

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
            prop_assert!(trace.values().all(|value| !value.is_nan()));
        }
        _ = Contents::read(&desk.path("log.mf4"), &database);
        Ok(())
    });
    outcome.unwrap();
}
