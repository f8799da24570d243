//! The samples that an MDF4 file gives.

use crate::*;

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
