//! The `.tir` reader, on files written here.

use brakebench_plant::tyre::{MagicFormula, Side, Version};
use brakebench_scenarios::{Error, parse_tir};

use crate::{TYPED_TIR, assert_refused};

fn parse(text: &str) -> Result<MagicFormula, Error> {
    parse_tir("t.tir", text)
}

fn with(lines: &str) -> Result<MagicFormula, Error> {
    parse(&format!("{lines}\n[ANY]\n{TYPED_TIR}"))
}

#[test]
fn spelling_does_not_change_the_tyre() {
    let plain = parse(TYPED_TIR).unwrap();
    assert_eq!((plain.get("PKY2"), plain.given.len()), (1.5, 8));
    for text in [
        TYPED_TIR.to_lowercase(),
        TYPED_TIR.replace('\n', "\t$ isn't PDX1 = 'this'\r\n"),
        TYPED_TIR.replace('\n', "\r").replace(" = ", "="),
        TYPED_TIR.replace('.', ","),
        TYPED_TIR.replace("4000", "4.0D+003"),
        format!(
            "My tyre\n! PDX1 = 9\n[SHAPE]\n{{radial width}}\n 1.0 0.4\n[A]\nPDX2 =\nPDX1 = 1.10\n{TYPED_TIR}"
        ),
    ] {
        assert_eq!(parse(&text).unwrap(), plain, "{text}");
    }
}

#[test]
fn units_apply_to_dimensional_entries() {
    let tyre = with(
        "[UNITS]\nLENGTH = 'mm'\nFORCE = 'pound_force'\nPRESSURE = 'bar'\nMASS = 'kg'\n\
         [INERTIA]\nMASS = 9\nUNLOADED_RADIUS = 250\nLATERAL_STIFFNESS = 20\nNOMPRES = 2",
    )
    .unwrap();
    for (name, si) in [
        ("FNOMIN", 17_792.886),
        ("UNLOADED_RADIUS", 0.25),
        ("LATERAL_STIFFNESS", 88_964.432),
        ("NOMPRES", 2e5),
        ("PKX1", 25.0),
    ] {
        assert!((tyre.get(name) - si).abs() < 1e-3, "{name}");
    }
}

#[test]
fn fittyp_decides_the_version_and_tyreside_the_side() {
    let tyre =
        with("PROPERTY_FILE_FORMAT = 'PAC2002'\nFITTYP = 62\nNOMPRES = 2e5\nTYRESIDE = 'Right'");
    assert_eq!(
        tyre.map(|tyre| (tyre.version, tyre.side)).unwrap(),
        (Version::Mf61, Side::Right)
    );
}

#[test]
fn faults_give_line_and_cause() {
    for (lines, line, cause) in [
        ("[UNITS]\nLENGTH = 'furlong'", 2, "unknown LENGTH unit"),
        ("\nPDX2 = nan", 2, "finite number"),
        ("PDX2 = 1e999", 1, "finite number"),
        ("PDX2 -0.08", 1, "KEY = value"),
        ("PDX1 = 1.2", 5, "another value at t.tir:1"),
        ("FZMAX = 9,000", 1, "decimals or thousands"),
        ("FITTYP = 70", 1, "not supported"),
        ("PROPERTY_FILE_FORMAT = 'FTIRE'", 1, "not supported"),
        ("PKY4 = 1.5", 1, "add FITTYP"),
        ("FITTYP = 61", 10, "NOMPRES"),
        ("TYRESIDE = 'TOP'", 1, "TYRESIDE"),
        ("IP = 2e5\nIP_NOM = 2.4e5\nPPX1 = 0.3", 1, "pressure terms"),
        ("RCY1 = 2.5", 1, "from -2 to 2"),
        ("LMUX = 0", 1, "LMUX"),
        ("SIGN_CONVENTION = 'ADAPTED_SAE'", 1, "where it is positive"),
    ] {
        assert_refused(with(lines), &[cause, &format!("t.tir:{line}: ")]);
    }
    assert_refused(parse(&TYPED_TIR.replace("4000", "-4000")), &["SAE"]);
    assert_refused(parse(""), &["FNOMIN"]);
}

#[test]
fn a_cut_file_is_refused() {
    let full = format!(
        "[LONGITUDINAL_COEFFICIENTS]\nPEX3 = 0\nPEX4 = 0\nPKX3 = 0\nPHX2 = 0\nPVX2 = 0\nRHX1 = 0\n\
         [LATERAL_COEFFICIENTS]\n{TYPED_TIR}\nPHY2 = 0\nPVY4 = 0\nRBY1 = 7.25\nRVY6 = 0.125\n"
    );
    parse(&full).unwrap();
    for end in 0..full.len() {
        assert!(parse(&full[..end]).is_err(), "accepted: {}", &full[..end]);
    }
    for end in ["\nPDY2 =", "\nPDY2 = 1e-", "\nPDY2", "\nPD", "\n[LAT"] {
        assert_refused(parse(&format!("{TYPED_TIR}{end}")), &["t.tir:9: "]);
    }
}

/// The MF 6.1 side force under combined slip at nominal load, over load, in the coefficients' own axes.
fn side_force(tyre: &MagicFormula, slip: f64, angle: f64, camber: f64) -> f64 {
    use libm::{atan, cos, sin};
    let c = |name| tyre.get(name);
    let stiffness = c("PKY1") * sin(2.0 * atan(1.0 / c("PKY2")));
    let camber_lift = c("PVY3") * camber;
    let shifted = angle + c("PHY1") + (c("PKY6") * camber - camber_lift) / stiffness;
    let curvature = c("PEY1") * (1.0 - (c("PEY3") + c("PEY4") * camber) * shifted.signum());
    let x = shifted * stiffness / (c("PCY1") * c("PDY1"));
    let pure = c("PDY1") * sin(c("PCY1") * atan(x - curvature * (x - atan(x))));
    let weight = cos(atan(
        slip * c("RBY1") * cos(atan(c("RBY2") * (angle - c("RBY3")))),
    ));
    let induced = c("PDY1") * (c("RVY1") + c("RVY3") * camber) * sin(atan(slip));
    (pure + c("PVY1") + camber_lift) * weight + induced
}

#[test]
fn every_sign_convention_gives_the_forces_it_means() {
    let offsets = "FITTYP = 61\nNOMPRES = 2e5\nPHY1 = 0.003\nPVY1 = 0.03\nPVY3 = -0.3\nPKY6 = -0.9\n\
                   PEY1 = -0.8\nPEY3 = 0.2\nPEY4 = -4\nRBY1 = 7\nRBY2 = 9\nRBY3 = 0.02\n\
                   RVY1 = 0.05\nRVY3 = -0.2\nRVY5 = 1\nRVY6 = 1";
    // The signs of slip angle, camber and side force against ISO.
    for (mark, stiffness, peak, [angle, camber, force]) in [
        ("SIGN_CONVENTION = 'SAE'", -15.0, 0.9, [-1.0, 1.0, -1.0]),
        (
            "SIGN_CONVENTION = 'adapted SAE'",
            15.0,
            0.9,
            [1.0, 1.0, -1.0],
        ),
        (
            "SIGN_CONVENTION = 'ADAPTED_ISO'",
            15.0,
            0.9,
            [-1.0, -1.0, 1.0],
        ),
        ("USE_MODE = -14", -15.0, 0.9, [-1.0, -1.0, -1.0]),
        ("", -15.0, -0.9, [1.0, 1.0, 1.0]),
    ] {
        let mut written = with(offsets).unwrap();
        written.given.extend([("PKY1", stiffness), ("PDY1", peak)]);
        let lines: String = (written.given.iter())
            .map(|(name, value)| format!("{name} = {value}\n"))
            .collect();
        let iso = parse(&format!("FITTYP = 61\n{mark}\n{lines}")).unwrap();
        for [slip, alpha, gamma] in [[0.0, 0.05, 0.0], [-0.1, -0.2, 0.06], [0.3, 0.01, -0.04]] {
            let meant = force * side_force(&written, slip, angle * alpha, camber * gamma);
            assert!(
                (side_force(&iso, slip, alpha, gamma) - meant).abs() < 1e-12,
                "{mark}"
            );
        }
    }
}

#[test]
fn positive_cornering_stiffness_is_converted_unless_ambiguous() {
    let adapted = TYPED_TIR.replace("-15", "15");
    assert_eq!(parse(&adapted).unwrap(), parse(TYPED_TIR).unwrap());
    assert_refused(
        parse(&format!("{adapted}\nPHY1 = 0.002")),
        &["t.tir:7: ", "SIGN_CONVENTION"],
    );
}
