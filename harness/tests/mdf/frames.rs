//! CAN frames in MDF4.

use crate::*;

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
