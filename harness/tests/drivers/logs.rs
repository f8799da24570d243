//! Profiles and paths from CSV files.

use std::fs;

use brakebench_scenarios::{Overrides, Profile, Scenario, load_one};

use crate::load;
use crate::support::assert_near;

/// The scenario `text` from a folder that holds `log.csv`.
fn with_log(csv: &str, text: &str) -> Result<Scenario, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.toml");
    fs::write(folder.path().join("log.csv"), csv).unwrap();
    fs::write(&path, text).unwrap();
    let loaded = load_one(path.to_str().unwrap(), &Overrides::default());
    let loaded = loaded.map_err(|error| error.to_string())?;
    // The file is not read again, and the resolved scenario does without it.
    drop(folder);
    let scenario = loaded.with(&["seed=2"]).unwrap().scenario;
    load(&scenario.to_toml(), &[])
}

#[test]
fn a_profile_comes_from_a_column_however_the_file_was_saved() {
    let text = "[driver.brake_bar]
        file = 'log.csv'
        column = 'P'
        time_column = 'T'
        scale = 10
        deadband = 0.5
        time_scale = 0.001
        start_s = 1";
    for csv in [
        "T,P,Other\n9000,-0.02,1\n9250,,2\n9500,0.03,3\n10000,1.5,4\n",
        "Brake test\r\n\r\nt;p\r\nms;MPa\r\n9000;-0,02\r\n9500;0,03\r\n;\r\n10000;1,5\r\n",
    ] {
        let points = vec![[1.0, 0.0], [1.5, 0.0], [2.0, 15.0]];
        assert_eq!(
            with_log(csv, text).unwrap().driver.brake_bar,
            Profile::Points(points)
        );
    }
    for (csv, complaint) in [
        (
            "T,P\n0,0\n1,50\n",
            "log.csv:3: `driver.brake_bar` must be from 0 to 400",
        ),
        ("T,P\n5,0\n6,1\n6,2\n", "log.csv:4: time must increase"),
        ("T,Q\n0,0\n", "log.csv:1: there is no column `P`"),
    ] {
        let error = with_log(csv, text).unwrap_err();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_logged_path_is_moved_to_the_car() {
    let csv = "x_m,y_m\n500000,700\n500000,700\n500000,710\n499990,720\n";
    let logged = with_log(csv, "driver.path = { file = 'log.csv', align = true }").unwrap();
    let typed = load("driver.path.points = [[0, 0], [10, 0], [20, 10]]", &[]).unwrap();
    assert_eq!(logged.driver, typed.driver);
}

#[test]
fn a_column_is_converted_from_its_own_unit_unless_it_is_scaled() {
    let text = "driver.brake_bar = { file = 'log.csv', column = 'p', time_column = 't' }";
    let named = "driver.brake_bar = { file = 'log.csv', column = 'p_kpa', time_column = 't_ms' }";
    for (csv, text) in [
        ("t,p\nms,MPa\n0,0\n500,2\n", text),
        ("t,p\nSekunden,barG\n0,0\n0.5,20\n", text),
        ("t_ms,p_kpa\n0,0\n500,2000\n", named),
    ] {
        assert_near(
            with_log(csv, text).unwrap().driver.brake_bar.at(0.25),
            10.0,
            1e-9,
        );
    }
    let error = with_log("t,p\ns,mm\n0,0\n", text).unwrap_err();
    assert!(
        error.contains("log.csv:1: the column `p` is in `mm`"),
        "{error}"
    );

    let path = "driver.path = { file = 'log.csv', x_column = 'x', y_column = 'y' }";
    let logged = with_log("x,y\nkm,km\n0,0\n2,1\n", path).unwrap();
    let typed = load("driver.path.points = [[0, 0], [2000, 1000]]", &[]).unwrap();
    assert_eq!(logged.driver, typed.driver);
}
