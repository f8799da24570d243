//! Damaged input is refused or loads to something sound. It never panics.

use brakebench_scenarios::parse_tir;
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};

use crate::{TYPED_TIR, scenario, try_load};

#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "", "0", "-1", "0.5", "3", "1e308", "-1e-320", "nan", "inf", "99999999999999999999", "true", "'ice'",
    "'ideal'", "'linear'", "[]", "[[]]", "[[0, 0]]", "[1, 2]", "{}", "[{}]", "{ remove = true }",
    "1979-05-27", "é", "\"", "[", "=", "$", ",", "\r", "\n", "\0",
];

type Damage = (Index, &'static str, bool);

fn damages() -> impl Strategy<Value = Vec<Damage>> {
    prop::collection::vec(
        (any::<Index>(), select(SCRAPS), prop::bool::weighted(0.8)),
        1..3,
    )
}

/// Replaces the value of some lines, or the whole line.
fn damage(text: &str, damages: &[Damage]) -> Vec<String> {
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    for (index, scrap, keep_key) in damages {
        let line = index.get_mut(&mut lines);
        let key_end = line.find('=').filter(|_| *keep_key).map_or(0, |at| at + 1);
        line.replace_range(key_end.., scrap);
    }
    lines
}

proptest! {
    #![proptest_config(Config {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_damaged_scenario_that_loads_survives_show(
        base in select(&["abs/split-50", "esc/swerve-left"]),
        tyre in select(&["magic-formula", "burckhardt", "piecewise", "linear"]),
        damages in damages(),
    ) {
        let mut whole = scenario(&format!("extends = '{base}'"), &[]);
        whole.tyre = scenario("", &[&format!("tyre.model={tyre}")]).tyre;
        match try_load(&damage(&whole.to_toml(), &damages).join("\n"), &[]) {
            Ok(loaded) => prop_assert_eq!(scenario(&loaded.scenario.to_toml(), &[]), loaded.scenario),
            Err(error) => prop_assert!(error.to_string().starts_with("test.toml:")),
        }
    }

    #[test]
    fn any_setting_is_refused_or_survives_show(
        key in "(road|tyre|check|vehicle|driver|controller)(\\.(patch|ice|lock|when|name|preset|model|calibration|\"a.b\")){0,3}",
        value in select(SCRAPS),
    ) {
        if let Ok(loaded) = try_load("extends = 'abs/dry-to-ice'", &[&format!("{key}={value}")]) {
            prop_assert_eq!(scenario(&loaded.scenario.to_toml(), &[]), loaded.scenario);
        }
    }

    #[test]
    fn a_damaged_tyre_that_loads_is_finite(damages in damages()) {
        let whole = format!("[UNITS]\nFORCE = 'kN'\n[MODEL]\nFITTYP = 61\nNOMPRES = 2\nINFLPRES = 2\nLKY = 1\n{}", TYPED_TIR.replace("4000", "4"));
        match parse_tir("t.tir", &damage(&whole, &damages).join("\n")) {
            Ok(tyre) => prop_assert!(tyre.given.values().all(|value| value.is_finite())),
            Err(error) => prop_assert!(error.to_string().starts_with("t.tir:")),
        }
    }
}
