//! `export`. `.ci/interchange` runs what it writes under FMPy.

use std::fs::File;

use zip::ZipArchive;

use crate::support::Desk;

fn packed(desk: &Desk, fmu: &str, name: &str) -> String {
    let mut archive = ZipArchive::new(File::open(desk.path(fmu)).unwrap()).unwrap();
    std::io::read_to_string(archive.by_name(name).unwrap()).unwrap()
}

#[test]
fn what_cannot_be_exported_is_refused_and_nothing_is_written() {
    let desk = Desk::new();
    let waits = "[[step]]\nbrake_bar = 100\nuntil = 'controller.abs_active > 0'\n";
    desk.write("waits.toml", waits).write("Abs.fmu", "mine");
    for (words, cause) in [
        ("fmvss126/sine-with-dwell", "a procedure is many runs"),
        ("abs/wet-80 --period-ms 0.125", "a multiple of 0.05"),
        ("abs/wet-80 --period-ms 5.0001", "not 5.0001"),
        ("abs/wet-80 --period-ms nan", "not NaN"),
        ("abs/wet-80 --out car.zip", "must end in `.fmu`"),
        ("abs/wet-80 --out Abs.fmu", "is no exported plant"),
        ("traction/four-motors --vehicle sedan", "is not applicable"),
        (
            "abs/wet-80 --set actuator.kind=electromechanical --commands valves",
            "have no valves",
        ),
        ("waits.toml", "waits.toml:3"),
        ("waits.toml", "there is no `controller.abs_active` signal"),
    ] {
        desk.expect(2, &format!("export {words}")).says(&[cause]);
    }
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 2);
    assert_eq!(desk.read("Abs.fmu"), "mine");
}

#[test]
#[cfg(target_os = "linux")]
fn an_export_keeps_text_as_text_and_calibration_and_checks_at_home() {
    let desk = Desk::new();
    let scenario = "description = '<a> & \"b\"'\ncontroller.calibration.secret_gain = 3\n\
        signal = { secret_m = 'x_m - 41.7', gone_m = 'x_m', far_m = 'gone_m - 5' }\n\
        [[fault]]\nkind = 'dead-pump'\nwhen = 'far_m > 0'\n\
        [[check]]\nname = 'secret_limit'\nmetric = 'stopping_distance_m'\nmax = 40\n";
    desk.write("2 stops.toml", scenario);
    (desk.expect(0, "export '2 stops.toml' --out new/2-stops.fmu")).says(&["every 5 ms"]);
    // An earlier export is replaced.
    desk.expect(0, "export '2 stops.toml' --out new/2-stops.fmu --fmi 3");
    let read = |name| packed(&desk, "new/2-stops.fmu", name);
    assert!(!read("resources/plant.json").contains("secret"));
    assert!(read("resources/plant.json").contains("gone_m ="));
    let xml = read("modelDescription.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let root = document.root_element();
    assert_eq!(root.attribute("fmiVersion"), Some("3.0"));
    assert_eq!(root.attribute("description"), Some("<a> & \"b\""));
    let co_simulation = root.first_element_child().unwrap();
    assert_eq!(co_simulation.attribute("modelIdentifier"), Some("x2_stops"));
}
