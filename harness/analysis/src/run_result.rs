//! A run's result as reports show it: verdict, provenance, notes, warnings and settings.

use brakebench_interface::Description;
use brakebench_plant::Surface;
use brakebench_reports::{Provenance, ScenarioResult, Setting, SkippedCheck, VariantOf};
use brakebench_scenarios::{CALIBRATION_KEY, Check, Fault, Loaded, Scenario, SurfaceSpec};
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_sim::run::Outcome;
use brakebench_text::{number, quantity};
use xxhash_rust::xxh3::xxh3_64;

/// Longer values, such as tables, are cut in the list of settings; `scenario.toml` has them whole.
const SETTING_CHARS: usize = 200;
/// Ours: the multiples of a tyre's nominal load that the heavier axle may put on it at rest.
const FITTING_LOADS: std::ops::RangeInclusive<f64> = 0.3..=1.8;

/// The result of one run, before anything is compared with it.
pub fn run_result(
    loaded: &Loaded,
    software: &dyn Ecu,
    outcome: &Outcome,
    command: String,
) -> ScenarioResult {
    let (scenario, inherited) = (&loaded.scenario, loaded.inherited());
    let setting = |(key, value): (String, toml::Value)| {
        let mut value = value.to_string();
        if let Some((end, _)) = value.char_indices().nth(SETTING_CHARS) {
            value.replace_range(end.., " …");
        }
        Setting {
            inherited: inherited.contains(&key),
            key,
            value,
        }
    };
    let details = outcome.details.as_deref();
    let notes = details.iter().flat_map(|own| own.notes.iter().cloned());
    let mut result = ScenarioResult {
        id: loaded.id.clone(),
        variant: variant_of(loaded),
        description: scenario.description.clone(),
        verdict: outcome.verdict(),
        cause: outcome.cause(),
        metrics: outcome.metrics.clone(),
        checks: outcome.checks.clone(),
        skipped_checks: [left_out_checks(loaded), outcome.skipped_checks.clone()].concat(),
        trace_hash: format!("{:016x}", outcome.trace_hash),
        seed: scenario.seed,
        command,
        provenance: Provenance {
            controller: software.describe().name.clone(),
            controller_hash: if OpenLoop::is(software) {
                software.describe().hash.clone()
            } else {
                calibrated_hash(software.describe(), scenario)
            },
            vehicle: scenario.vehicle.name.clone(),
            tyre: scenario.tyre.label(),
            model: toml::Value::try_from(scenario.model)
                .ok()
                .and_then(|model| model.as_str().map(String::from))
                .unwrap_or_default(),
            road: surfaces(scenario)
                .iter()
                .map(|surface| surface_name(surface))
                .collect::<Vec<_>>()
                .join(", "),
        },
        notes: notes
            .chain(fault_notes(scenario, outcome))
            .chain(tyre_notes(scenario))
            .collect(),
        warnings: (loaded.warnings_of_keys_without_effect().into_iter())
            .chain(loaded.variant_warnings.iter().cloned())
            .chain(loaded.assumed_units())
            .chain(tyre_misfit(scenario))
            .chain(tyre_overridden(loaded))
            .collect(),
        tables: (details
            .into_iter()
            .flat_map(|own| own.tables.iter().cloned()))
        .chain(
            outcome
                .trace
                .as_ref()
                .and_then(|trace| brakebench_reports::step_table(trace, &outcome.checks)),
        )
        .collect(),
        settings: shown_settings(scenario).into_iter().map(setting).collect(),
        link: outcome.link,
        ..ScenarioResult::default()
    };
    mark_if_not_repeatable(&mut result, software);
    result
}

/// Says so in `result`, if `software` is on an ECU.
pub(crate) fn mark_if_not_repeatable(result: &mut ScenarioResult, software: &dyn Ecu) {
    let warning = match (software.remote(), software.is_real_time()) {
        (None, _) => return,
        (_, true) => "This result is not repeatable: an ECU ran it by the wall clock.",
        (_, false) => {
            "This result is not repeatable for certain: an ECU ran it in lock step, and gives the same trace again only if its code depends on nothing but the bench."
        }
    };
    result.not_repeatable = true;
    if !result.warnings.iter().any(|known| known == warning) {
        result.warnings.push(warning.into());
    }
}

/// A long calibration would fill the report, and the scenario's file has all of it.
fn shown_settings(scenario: &Scenario) -> Vec<(String, toml::Value)> {
    const MOST_CALIBRATION_ROWS: usize = 100;
    let (mut settings, count) = (scenario.settings(), scenario.controller.calibration.len());
    if count > MOST_CALIBRATION_ROWS {
        settings.retain(|(key, _)| !key.starts_with(CALIBRATION_KEY));
        let key = CALIBRATION_KEY.trim_end_matches('.');
        settings.push((
            key.into(),
            format!("{count} values, which are in scenario.toml").into(),
        ));
    }
    settings
}

fn variant_of(loaded: &Loaded) -> Option<VariantOf> {
    let values = loaded.variant.values();
    let named = (values.iter()).map(|value| (value.key.clone(), value.label().to_owned()));
    (!values.is_empty()).then(|| VariantOf {
        scenario: loaded.scenario_id().to_owned(),
        values: named.collect(),
    })
}

/// The built-in checks that the model, the controller or the log has no signal for.
pub(crate) fn left_out_checks(loaded: &Loaded) -> Vec<SkippedCheck> {
    let skipped = |(check, reason): &(Check, String)| SkippedCheck {
        name: check.name.clone(),
        requirement: check.requirement.clone(),
        reason: reason.clone(),
    };
    loaded.left_out.iter().map(skipped).collect()
}

/// The code's hash, and a second one if any calibration value is set.
fn calibrated_hash(controller: &Description, scenario: &Scenario) -> String {
    let calibration = &scenario.controller.calibration;
    if calibration.is_empty() {
        return controller.hash.clone();
    }
    format!(
        "{}+{:08x}",
        controller.hash,
        xxh3_64(format!("{calibration:?}").as_bytes()) as u32
    )
}

/// Each different surface of the road.
pub fn surfaces(scenario: &Scenario) -> Vec<&SurfaceSpec> {
    let mut surfaces = vec![&scenario.road.surface];
    for patch in &scenario.road.patch {
        if !surfaces.contains(&&patch.surface) {
            surfaces.push(&patch.surface);
        }
    }
    surfaces
}

/// Its name, or else its friction.
pub fn surface_name(surface: &SurfaceSpec) -> String {
    surface.name.map_or_else(
        || {
            format!(
                "mu {}",
                surface.values.mu.map_or("as measured".into(), number)
            )
        },
        String::from,
    )
}

/// When each fault struck, which a condition may have decided.
fn fault_notes(scenario: &Scenario, outcome: &Outcome) -> Vec<String> {
    let note = |fault: &Fault| {
        let trace = outcome.trace.as_ref()?;
        let active = trace.column(&fault.column())?;
        let (start_s, _) = (trace.column("time_s")?.zip(active)).find(|&(_, flag)| flag > 0.5)?;
        Some(format!(
            "The fault `{}` began at {}.",
            fault.name,
            quantity(start_s, "s")
        ))
    };
    Vec::from_iter(scenario.fault.iter().filter_map(note))
}

fn tyre_notes(scenario: &Scenario) -> Vec<String> {
    let tyre = scenario.tyre.build(&scenario.vehicle);
    let measured = scenario
        .steady_tyre(0, &Surface::AS_MEASURED)
        .nominal_friction();
    let rescaled = surfaces(scenario).into_iter().filter(|surface| surface.values != Surface::AS_MEASURED).map(|surface| {
        let [friction, stiffness] = [surface.values.mu.map_or(1.0, |mu| mu / measured), surface.values.stiffness].map(number);
        format!("On {}, the tyre's friction is scaled by {friction} and its stiffness by {stiffness}.", surface_name(surface))
    });
    let mut notes = tyre.substitutions();
    notes.extend(scenario.tyre.rear_note());
    notes.extend(rescaled.filter(|_| scenario.tyre.name.is_some()));
    notes
}

/// A user's tyre is tested as it is only where the scenario leaves it alone. The words are the same
/// for every scenario, so that the terminal says them once.
fn tyre_overridden(loaded: &Loaded) -> Option<String> {
    if let Some(name) = &loaded.replaced_tyre {
        return Some(format!(
            "The scenario's own tyre replaces the project's, `{name}`."
        ));
    }
    let (scenario, name) = (&loaded.scenario, loaded.scenario.tyre.name.as_ref()?);
    let sets_friction = (surfaces(scenario).iter()).any(|surface| surface.values.mu.is_some());
    let friction = |of: &Scenario| of.steady_tyre(0, &Surface::AS_MEASURED).nominal_friction();
    // The surfaces are made for the built-in tyre, so one with its grip loses nothing.
    let mut standard = scenario.clone();
    standard.tyre = Default::default();
    (sets_friction && friction(scenario) != friction(&standard)).then(|| {
        format!(
            "The road's surface overrides the grip of the tyre `{name}`, whose own peak friction is {:.2}.",
            friction(scenario)
        )
    })
}

/// Few tyre files state the loads that they hold for, so a wrong one would go unnoticed.
fn tyre_misfit(scenario: &Scenario) -> Option<String> {
    let tyre = scenario.steady_tyre(0, &Surface::AS_MEASURED);
    let [front_n, rear_n] = scenario.true_vehicle().static_wheel_load_n();
    let (nominal_n, load_n) = (tyre.nominal_load_n(), front_n.max(rear_n));
    (!FITTING_LOADS.contains(&(load_n / nominal_n))).then(|| {
        let [nominal, load] = [nominal_n, load_n].map(|load_n| quantity(load_n.round(), "N"));
        format!(
            "The tyre `{}` does not suit the vehicle `{}`: its data are for {nominal}, \
             and a wheel carries {load} at rest.",
            scenario.tyre.label(),
            scenario.vehicle.name
        )
    })
}
