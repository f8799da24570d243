//! Setting values by name, and refusing what does not fit.

use brakebench_controller::{Calibration, CalibrationError, Nameplate, PARAMETERS, Wide};

fn sedan() -> Calibration {
    Calibration::new(&Nameplate::SEDAN, true, true).unwrap()
}

#[test]
fn every_parameter_takes_its_whole_range_and_nothing_beyond() {
    let step = Wide::from_num(1e-4);
    for parameter in PARAMETERS {
        let (mut calibration, name) = (sedan(), parameter.name);
        for value in [calibration.get(name).unwrap(), parameter.min, parameter.max] {
            calibration.set(name, value).unwrap();
            let quantised = calibration.get(name).unwrap();
            assert!((quantised - value).abs() <= 0.5 / 65536.0, "{name}");
            calibration.set(name, quantised).unwrap();
        }
        let before = calibration;
        for value in [
            parameter.min - step,
            parameter.max + step,
            Wide::MIN,
            Wide::MAX,
        ] {
            assert_eq!(
                calibration.set(name, value),
                Err(CalibrationError::OutOfRange(parameter))
            );
        }
        assert_eq!(calibration, before);
    }
}

#[test]
fn an_unknown_name_is_refused() {
    assert_eq!(sedan().get("abs_slip"), Err(CalibrationError::UnknownName));
    assert_eq!(
        sedan().set("", Wide::ONE),
        Err(CalibrationError::UnknownName)
    );
}

#[test]
fn cars_from_600_to_5000_kg_fit() {
    for mass_kg in [600, 5000] {
        let scale = Wide::from_num(mass_kg) / 1450;
        let sedan = Nameplate::SEDAN;
        let nameplate = Nameplate {
            mass_kg: sedan.mass_kg * scale,
            yaw_inertia_kgm2: sedan.yaw_inertia_kgm2 * scale * scale,
            brake_front_nm_per_bar: sedan.brake_front_nm_per_bar * scale,
            brake_rear_nm_per_bar: sedan.brake_rear_nm_per_bar * scale,
            ..sedan
        };
        assert!(Calibration::new(&nameplate, true, true).is_ok());
    }
}

#[test]
fn a_nameplate_that_does_not_fit_is_refused_by_name() {
    let refusal = |nameplate| {
        Calibration::new(&nameplate, true, true)
            .unwrap_err()
            .to_string()
    };
    let lorry = Nameplate {
        mass_kg: Wide::from_num(40_000),
        ..Nameplate::SEDAN
    };
    assert!(refusal(lorry).ends_with("mass_kg from 200 to 10000"));
    let feeble = Nameplate {
        mass_kg: Wide::from_num(9000),
        brake_rear_nm_per_bar: Wide::ONE,
        ..Nameplate::SEDAN
    };
    assert!(refusal(feeble).contains("brake gain"));
}

#[test]
fn the_manual_lists_every_parameter() {
    let manual = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../docs/controller.md"
    ))
    .unwrap();
    for parameter in PARAMETERS {
        let default = sedan().get(parameter.name).unwrap().to_num::<f64>();
        let default = (default * 1000.0).round() / 1000.0;
        let row = format!(
            "| `{}` | {default} | {} to {} | {} |",
            parameter.name, parameter.min, parameter.max, parameter.description
        );
        assert!(manual.contains(&row), "missing: {row}");
    }
}
