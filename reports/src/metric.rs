//! Figures that describe a whole run.

use serde::{Deserialize, Serialize};

/// Which way a metric improves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Better {
    /// Less is better.
    Lower,
    /// More is better.
    Higher,
    /// It only describes the run.
    #[default]
    Neither,
}

/// One figure of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    /// Ends in the unit.
    pub name: String,
    /// The value, or the reason there is none.
    pub value: Result<f64, Absence>,
    /// Which way it improves.
    pub better: Better,
}

/// Why a metric has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Absence {
    /// The run or log lacks the signal of this name.
    #[error("there is no `{0}` signal")]
    MissingSignal(String),
    /// The signals do not show it, for this reason.
    #[error("{0}")]
    NotMeasured(String),
}

impl From<&str> for Absence {
    fn from(reason: &str) -> Self {
        Self::NotMeasured(reason.into())
    }
}

impl From<String> for Absence {
    fn from(reason: String) -> Self {
        Self::NotMeasured(reason)
    }
}

pub(crate) fn value_of(metrics: &[Metric], name: &str) -> Option<f64> {
    let metric = metrics.iter().find(|metric| metric.name == name)?;
    metric.value.as_ref().ok().copied()
}

/// Stores metrics as three maps by name, so that `metrics` holds nothing but numbers.
pub(crate) mod as_maps {
    use super::{Better, Metric};
    use indexmap::IndexMap;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Default, Serialize, Deserialize)]
    struct Maps {
        metrics: IndexMap<String, f64>,
        #[serde(default)]
        absent_metrics: IndexMap<String, String>,
        #[serde(default)]
        better: IndexMap<String, Better>,
    }

    pub fn serialize<S: Serializer>(metrics: &[Metric], out: S) -> Result<S::Ok, S::Error> {
        let mut maps = Maps::default();
        for metric in metrics {
            let name = metric.name.clone();
            maps.better.insert(name.clone(), metric.better);
            match &metric.value {
                Ok(value) if value.is_finite() => _ = maps.metrics.insert(name, *value),
                Ok(value) => _ = maps.absent_metrics.insert(name, format!("is {value}")),
                Err(reason) => _ = maps.absent_metrics.insert(name, reason.to_string()),
            }
        }
        maps.serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Metric>, D::Error> {
        let maps = Maps::deserialize(input)?;
        let present = maps.metrics.into_iter().map(|(name, v)| (name, Ok(v)));
        let absent = (maps.absent_metrics.into_iter()).map(|(name, why)| (name, Err(why.into())));
        let mut metrics: Vec<Metric> = (present.chain(absent))
            .map(|(name, value)| Metric {
                better: maps.better.get(&name).copied().unwrap_or_default(),
                name,
                value,
            })
            .collect();
        metrics.sort_by_key(|metric| maps.better.get_index_of(&metric.name));
        Ok(metrics)
    }
}
