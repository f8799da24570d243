//! MDF4 files that cannot be read, or are damaged.

use crate::*;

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
