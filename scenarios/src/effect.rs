//! Refuses to set or vary a key that cannot act: its result would certify any value.

use brakebench_text::{Error, Kind, Origin};

use crate::{CALIBRATION_KEY, Loaded, Matrix, Spread};

impl Loaded {
    /// Why `key` has no effect on this scenario, nor at any value of the other keys that it sweeps.
    pub fn why_without_effect(&self, key: &str) -> Option<&'static str> {
        let reason = self.scenario.why_without_effect(key)?;
        let others = self.sweep.iter().filter(|axis| axis.key != key);
        let settings = others.flat_map(|axis| {
            let values = match &axis.spread {
                Spread::Values(values) => values.clone(),
                Spread::Uniform(ends) | Spread::LogUniform(ends) => ends.map(Into::into).into(),
                Spread::Normal([mean, _]) => vec![(*mean).into()],
            };
            (values.into_iter()).map(|value| format!("{}={value}", axis.key))
        });
        let mut variants = settings.filter_map(|setting| self.with(&[setting]).ok());
        (variants.all(|variant| variant.scenario.why_without_effect(key).is_some()))
            .then_some(reason)
    }

    /// Refuses a `key` that a campaign is to vary, if it cannot act.
    pub fn check_effect(&self, key: &str) -> Result<(), Error> {
        self.refuse(key, self.why_without_effect(key))
    }

    /// Refuses a `--set` that cannot act where the scenario judges measured logs.
    pub fn check_settings_act_on_logs(&self) -> Result<(), Error> {
        let mut keys = self.keys_from(|origin| origin.kind() == Kind::Option);
        keys.try_for_each(|key| self.refuse(&key, self.scenario.why_without_effect_on_logs(&key)))
    }

    fn refuse(&self, key: &str, reason: Option<&str>) -> Result<(), Error> {
        let Some(reason) = reason else {
            return Ok(());
        };
        let cause = format!("`{key}` has no effect in `{}`: {reason}", self.id);
        let origin = self.origin(&format!("sweep.{key}")).or(self.origin(key));
        Err(
            match origin.filter(|origin| origin.kind() != Kind::Preset) {
                Some(origin) => origin.error(cause),
                None => Error::new(cause),
            },
        )
    }

    /// The keys that were given with `--set` and cannot act.
    pub fn settings_without_effect(&self) -> Vec<String> {
        let mut keys = self.keys_without_effect(|origin| origin.kind() == Kind::Option);
        keys.retain(|key| !self.variant.gives(key));
        keys
    }

    /// A warning for each key of the scenario's own file that cannot act. They are no error, as a
    /// stored scenario must still load; one that the bench wrote gets none. Such a file gives most
    /// keys itself, though not those that later versions added.
    pub fn warnings_of_keys_without_effect(&self) -> Vec<String> {
        let Some(file) = self.source.file() else {
            return Vec::new();
        };
        let mut keys = self.keys_without_effect(|origin| origin.file() == Some(file));
        keys.retain(|key| !self.variant.gives(key));
        if !keys.is_empty() && 2 * self.inherited().len() < self.scenario.keys().len() {
            keys.clear();
        }
        let warning = |key: &String| {
            let (origin, reason) = (self.origin(key)?, self.why_without_effect(key)?);
            Some(format!("{origin}: `{key}` has no effect: {reason}."))
        };
        keys.iter().filter_map(warning).collect()
    }

    fn keys_without_effect(&self, is_meant: impl Fn(&Origin) -> bool) -> Vec<String> {
        let keys = self.keys_from(is_meant);
        Vec::from_iter(keys.filter(|key| self.why_without_effect(key).is_some()))
    }

    fn keys_from(&self, is_meant: impl Fn(&Origin) -> bool) -> impl Iterator<Item = String> {
        let keys = self.scenario.keys().into_iter();
        let labels = self
            .calibration_labels()
            .filter(|label| is_meant(label.origin));
        let labels = Vec::from_iter(labels.map(|label| format!("{CALIBRATION_KEY}{}", label.name)));
        (keys.filter(move |key| self.origin(key).is_some_and(&is_meant))).chain(labels)
    }
}

/// Refuses a `--set` that can act in none of the `scenarios` that it is laid over.
pub fn check_settings_act(scenarios: &[Loaded]) -> Result<(), Error> {
    let Some(first) = scenarios.first() else {
        return Ok(());
    };
    let is_idle =
        |key: &&String| (scenarios.iter()).all(|each| each.why_without_effect(key).is_some());
    let keys = first.settings_without_effect();
    (keys.iter().find(is_idle)).map_or(Ok(()), |key| first.check_effect(key))
}

/// Refuses a key of the command line's `matrix` that can act in none of the `scenarios`.
pub(crate) fn check_matrix_acts(matrix: &Matrix, scenarios: &[Loaded]) -> Result<(), Error> {
    for (key, origin) in matrix.varied() {
        let mut reasons = scenarios
            .iter()
            .map(|each| each.scenario.why_without_effect(key));
        if let Some(Some(reason)) = reasons.next()
            && reasons.all(|reason| reason.is_some())
        {
            return Err(origin.error(format!("`{key}` has no effect in any target: {reason}")));
        }
    }
    Ok(())
}

/// Marks those `variants` of one scenario that test less than their ids suggest. The words are the
/// same for every scenario, so that the terminal says them once.
pub(crate) fn warn_of_idle_variation(variants: &mut [Loaded]) {
    for place in 0..variants.len() {
        let (own, values) = (&variants[place], variants[place].variant.values());
        let idle = values.iter().filter_map(|value| {
            let (key, reason) = (&value.key, own.scenario.why_without_effect(&value.key)?);
            Some(format!("The matrix's `{key}` has no effect: {reason}."))
        });
        let twin = (variants[..place].iter()).find(|other| other.scenario == own.scenario);
        let pairs = twin
            .into_iter()
            .flat_map(|twin| twin.variant.values().iter().zip(values));
        let names = pairs.map(|(one, other)| (one.name(), other.name()));
        let alike = (names.filter(|(one, other)| one != other))
            .map(|(one, other)| format!("`{one}` and `{other}` give the same test."));
        variants[place].variant_warnings = idle.chain(alike).collect();
    }
}
