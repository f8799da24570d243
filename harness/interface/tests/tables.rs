//! A calibration reaches the numbers of a table by their exact names.

use std::collections::BTreeMap;

use brakebench_interface::Table;

fn tables() -> [Table; 3] {
    let axis = Vec::from_iter((0..12).map(f64::from));
    [
        Table::array("gain", &[0.0; 12]),
        Table::curve("gain", &axis, &[0.0; 12]),
        Table::map("gain", &axis, &axis[..11], &[0.0; 132]),
    ]
}

#[test]
fn each_name_sets_its_own_number() {
    for table in tables() {
        let names = table.numbers().map(|(name, ..)| name);
        let mut calibration = BTreeMap::from_iter(names.zip((100..).map(f64::from)));
        for (name, number, _) in table.calibrated(&calibration).numbers() {
            assert_eq!(number, calibration[&name], "{name}");
        }
        assert!(table.is_all_set_in(&calibration));
        calibration.pop_last();
        assert!(!table.is_all_set_in(&calibration));
    }
}

#[test]
fn a_name_that_is_only_alike_sets_nothing() {
    let endings = "0 01 +1 13 1s 1_ 1_0 1_01 1_+1 1_13 12_1 1_1_1 x_13 y_12 rear_1";
    let names = endings.split(' ').map(|ending| format!("gain_{ending}"));
    let calibration = BTreeMap::from_iter(names.map(|name| (name, 7.0)));
    for table in tables() {
        assert_eq!(table.calibrated(&calibration), table);
    }
}
