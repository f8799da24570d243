//! MDF 3.

use crate::*;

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
