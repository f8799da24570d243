//! An FMU's parameters may be whole numbers, and may have several names.

use std::env::consts::{ARCH, DLL_SUFFIX, OS};
use std::io::Write;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::found;
use crate::support::Desk;

const MODEL: &str = "<fmiModelDescription fmiVersion='3.0' modelName='probe' instantiationToken='{token}'>\
    <CoSimulation modelIdentifier='probe'/><ModelVariables>\
    <Float64 name='wheel_speed_fl_mps' valueReference='0' causality='input'/>\
    <Float64 name='inlet_fl' valueReference='1' causality='output'/>\
    <Float64 name='miss' valueReference='2' causality='output'/>\
    <Int32 name='pulses' valueReference='3' causality='parameter' start='15' min='1' max='20'>\
    <Alias name='twin'/></Int32>\
    </ModelVariables></fmiModelDescription>";

#[test]
fn a_whole_number_stays_whole_and_is_tuned_under_one_name() {
    let desk = Desk::new();
    let macros = "#define VERSION 3\n#define INIT\n\
        #define STEP v[1][0] = 1; v[2][0] = (v[3][0] - 6.7) * (v[3][0] - 6.7)\n";
    desk.build(
        "probe",
        &[macros, include_str!("../foreign/probe_fmu.c")].concat(),
    );
    let mut fmu = ZipWriter::new(std::fs::File::create(desk.path("probe.fmu")).unwrap());
    let system = OS.replace("macos", "darwin");
    for (name, bytes) in [
        ("modelDescription.xml".into(), MODEL.into()),
        (
            format!("binaries/{ARCH}-{system}/probe{DLL_SUFFIX}"),
            std::fs::read(desk.path("probe.so")).unwrap(),
        ),
    ] {
        fmu.start_file::<String, _>(name, SimpleFileOptions::default())
            .unwrap();
        fmu.write_all(&bytes).unwrap();
    }
    fmu.finish().unwrap();
    desk.write(
        "brief.toml",
        "duration_s = 0.04\n[[metric]]\nname = 'miss'\nexpr = 'controller.miss'\n",
    );

    let printed = desk.expect(0, "calibrate brief.toml --controller probe.fmu --minimise miss --allow-unchecked --runs 300 --seeds 2");
    printed.says(&["`twin` is not tuned", "are one parameter of the FMU"]);
    assert_eq!(found(&desk, "pulses"), 7.0);
    assert_eq!(crate::row(&desk.results()[0], 1, "pulses")[2], "15");
}
