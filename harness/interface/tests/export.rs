//! A controller in Rust behind the C header.
#![allow(unsafe_code, reason = "calls it as the bench does")]

use brakebench_interface::*;

struct Reporting(Description);

fn slip() -> Table {
    Table::curve("slip", &[0.0, 20.0], &[0.25, 0.125])
}

impl Software for Reporting {
    fn describe(&self) -> &Description {
        &self.0
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        let value = slip()
            .calibrated(setup.calibration)
            .at(setup.calibration["at_mps"]);
        Err(Failure(value.to_string()).into())
    }
}

#[test]
fn its_tables_and_its_single_values_cross_the_header() {
    let single = Parameter::declared("at_mps".into(), 0.0, [0.0, 50.0], String::new()).unwrap();
    let software = Reporting(Description {
        name: "reporting".into(),
        hash: String::new(),
        period_us: 5000,
        functions: vec![],
        signals: vec![],
        parameters: [slip().parameters().unwrap(), vec![single]].concat(),
    });
    // SAFETY: it returns a lasting description, and every pointer of the setup is as the header says.
    let (described, reported) = unsafe {
        let described = &*export::describe(&software);
        let setup = abi::Setup {
            vehicle: &std::mem::zeroed(),
            calibration: &10.0,
            nvm: vec![0; described.nvm_size as usize].leak().as_mut_ptr(),
            tables: &abi::Table::lasting(Table::curve("slip", &[0.0, 40.0], &[1.0, 5.0])),
            ..std::mem::zeroed()
        };
        (
            described,
            std::ffi::CStr::from_ptr(export::init(&software, &setup)),
        )
    };
    assert_eq!([described.parameter_count, described.table_count], [1, 1]);
    assert_eq!(reported, c"2");
}
