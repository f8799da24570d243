//! Measured logs.

use crate::Identification;
use crate::support::{Desk, reference};

fn desk(log: &str, map: &str) -> Desk {
    let desk = Desk::new();
    let map = format!("{}/../examples/{map}", env!("CARGO_MANIFEST_DIR"));
    desk.write("log.csv", std::fs::read(reference(log)).unwrap());
    desk.write("map.toml", std::fs::read(map).unwrap());
    desk
}

/// A linear single-track model with the data set's own parameters, driven open loop by the logged
/// steering and speed, is off by 5.8 °/s and 0.67°.
#[test]
#[ignore = "needs BRAKEBENCH_REFERENCE"]
fn fitted_on_half_of_its_laps_the_plant_follows_a_racing_car_on_the_rest() {
    let desk = desk("logs/revs_ferrari250lm_100hz.csv", "ferrari-map.toml");
    desk.expect(0, "fit log.csv --map map.toml --split-s 275");
    let identification = Identification::read(&desk, "Handling");
    assert!(
        identification.held_out_errors("yaw_rate_degps")[1] <= 5.8 / 2.0,
        "{:#}",
        identification.0
    );
    assert!(
        identification.held_out_errors("sideslip_deg")[1] < 0.67,
        "{:#}",
        identification.0
    );
}

#[test]
#[ignore = "needs BRAKEBENCH_REFERENCE"]
fn a_minute_of_motorway_determines_nothing() {
    let desk = desk("logs/comma2k19_rav4_can_83hz.csv", "rav4-map.toml");
    desk.expect(1, "fit log.csv --map map.toml")
        .says(&["determines nothing"]);
}

/// The tables come from other programs' Magic Formula, so its coefficients can repeat them.
#[test]
#[ignore = "needs BRAKEBENCH_REFERENCE"]
fn fitted_tyres_repeat_held_out_forces_within_a_hundredth_of_their_load() {
    for (tyre, load_n) in [("335_65R22_5_G275MSA_60psi", 21_674.0), ("pactest", 4850.0)] {
        let (desk, table) = (Desk::new(), reference(&format!("tyres/forces/{tyre}.csv")));
        desk.write("forces.csv", std::fs::read(table).unwrap());
        desk.expect(0, "fit --forces forces.csv");
        let identification = Identification::read(&desk, "Tyre forces");
        for force in ["fx_n", "fy_n"] {
            let [error_n, _] = identification.held_out_errors(force);
            assert!(error_n < 0.01 * load_n, "{tyre} {force}: {error_n} N");
        }
    }
}
