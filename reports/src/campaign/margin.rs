//! How the checks' margins shrink as one key moves.

use indexmap::IndexMap;

use super::{key_label, limit_line};
use crate::{Chart, Colour, Marker, Series, Style};

/// The chart shows this many checks, the nearest to failing.
const CHARTED_CHECKS: usize = 5;

/// Every value of one key that `margin` tried.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarginReport {
    /// The key that moved.
    pub key: String,
    /// From the start onwards.
    pub levels: Vec<MarginLevel>,
    /// The value that ended the walk by failing, if one did.
    pub first_failure: Option<f64>,
}

/// The runs of all seeds at one value of the key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarginLevel {
    /// The key's value.
    pub value: f64,
    /// By check, the lowest relative margin of any seed.
    pub margins: IndexMap<String, f64>,
    /// Whether any seed failed.
    pub has_failed: bool,
}

impl MarginReport {
    /// The margins against the key.
    pub fn charts(&self) -> Vec<Chart> {
        let line = |name: &str| {
            let point = |level: &MarginLevel| {
                Some([level.value, level.margins.get(name)?.clamp(-1.0, 1.0)])
            };
            Series::line(name, self.levels.iter().filter_map(point))
        };
        let failures = self.levels.iter().filter(|level| level.has_failed);
        let failures = Series::line("failed", failures.map(|level| [level.value, 0.0]))
            .styled(Style::Points)
            .coloured(Colour::Black);
        let checks = self.checks_nearest_to_failing().take(CHARTED_CHECKS);
        let title = "Check margins, at the worst seed";
        vec![Chart {
            series: [failures].into_iter().chain(checks.map(line)).collect(),
            limits: vec![limit_line()],
            markers: Vec::from_iter(self.first_failure.map(|value| Marker {
                label: "first failure".into(),
                at: [value, 0.0],
                colour: Colour::Vermilion,
            })),
            wide: true,
            ..Chart::new(title, key_label(&self.key), "Margin over limit")
        }]
    }

    fn checks_nearest_to_failing(&self) -> impl Iterator<Item = &str> {
        let mut lowest: IndexMap<&str, f64> = IndexMap::new();
        for (name, &margin) in self.levels.iter().flat_map(|level| &level.margins) {
            let lowest = lowest.entry(name).or_insert(margin);
            *lowest = lowest.min(margin);
        }
        lowest.sort_by(|_, a, _, b| a.total_cmp(b));
        lowest.into_keys()
    }
}
