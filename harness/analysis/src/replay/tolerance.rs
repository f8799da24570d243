//! How far two controllers' outputs may differ.

use std::str::FromStr;

use brakebench_text::{Error, did_you_mean};

use super::OUTPUT;

/// `[SIGNAL=]AMOUNT`, where the amount is a number, a percentage or `any`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tolerance {
    /// A name, or with `*` at its end the start of several. Empty for all.
    signals: String,
    amount: f64,
    is_percent: bool,
}

/// All tolerances of a comparison. The default is exact.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tolerances {
    /// Of those that fit a signal, the last amount and the last percentage count. `any` counts
    /// only as the very last.
    pub values: Vec<Tolerance>,
    /// How much earlier or later a value may come.
    pub time_us: i64,
}

/// The tolerances of one signal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    pub amount: f64,
    pub share: f64,
    pub time_us: i64,
}

impl FromStr for Tolerance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (signals, amount) = text.rsplit_once('=').unwrap_or(("", text));
        let (signals, amount) = (signals.trim(), amount.trim());
        let percent = amount.strip_suffix('%');
        let number = percent.unwrap_or(amount).trim().parse().ok();
        let amount = match amount {
            "any" => Some(f64::INFINITY),
            _ => number.filter(|number| (0.0..f64::INFINITY).contains(number)),
        };
        Ok(Self {
            signals: signals.strip_prefix(OUTPUT).unwrap_or(signals).into(),
            amount: amount.ok_or("write it like 0.01, speed_mps=2% or 'inlet_*=any'")?,
            is_percent: percent.is_some(),
        })
    }
}

impl Tolerance {
    fn fits(&self, column: &str) -> bool {
        let name = column.strip_prefix(OUTPUT).unwrap_or(column);
        match self.signals.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => self.signals.is_empty() || name == self.signals,
        }
    }
}

impl Tolerances {
    /// Refuses a tolerance that fits none of the compared `columns`, and leaving nothing to compare.
    pub fn check_names(&self, columns: &[String]) -> Result<(), Error> {
        let mut values = self.values.iter();
        if let Some(Tolerance { signals, .. }) =
            values.find(|value| !columns.iter().any(|name| value.fits(name)))
        {
            let hint = did_you_mean(
                signals,
                columns.iter().filter_map(|name| name.strip_prefix(OUTPUT)),
            );
            return Err(Error::new(format!(
                "a tolerance names `{signals}`, which is not among the outputs of both sides{hint}"
            )));
        }
        match columns.iter().any(|name| self.band(name).is_some()) {
            true => Ok(()),
            false => Err(Error::new("the tolerances leave no signal to compare")),
        }
    }

    /// `None` if the signal may be anything.
    pub(super) fn band(&self, column: &str) -> Option<Band> {
        let fitting = || self.values.iter().filter(|value| value.fits(column));
        let last = |is_percent| {
            let value = fitting().rfind(|value| value.is_percent == is_percent);
            let amount = value.map(|value| value.amount);
            amount.filter(|amount| amount.is_finite()).unwrap_or(0.0)
        };
        let is_free = (fitting().next_back()).is_some_and(|value| value.amount.is_infinite());
        (!is_free).then(|| Band {
            amount: last(false),
            share: last(true) / 100.0,
            time_us: self.time_us,
        })
    }

    pub(super) fn are_exact(&self) -> bool {
        self.time_us == 0
            && self
                .values
                .iter()
                .all(|value| [0.0, f64::INFINITY].contains(&value.amount))
    }
}
