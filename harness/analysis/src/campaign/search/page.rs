//! The report of a search.

use brakebench_reports::{Better, Chart, Metric, ScenarioResult, Series, Verdict};
use brakebench_sim::run::Outcome;

use super::{Search, Searched};
use crate::campaign::space::label;
use crate::campaign::sweep_page::{dot_style, limit_line, spread_text, table};
use crate::presentation;

impl Search<'_> {
    /// The search's own page.
    pub fn present(&self, searched: &Searched, command: String) -> (ScenarioResult, Vec<Chart>) {
        let Searched {
            found,
            runs,
            unconfirmed,
            ..
        } = searched;
        let mut result = presentation::result(
            self.space.nominal,
            self.space.software,
            &Outcome::default(),
            command,
        );
        result.trace_hash = String::new();
        (result.skipped_checks).extend_from_slice(&searched.skipped_checks);
        result.warnings.extend(self.space.warnings_of_idle_axes());
        let mut tested = *runs;
        if let Some((count, why)) = &searched.untested {
            tested -= *count as u64;
            result.warnings.push(format!(
                "In {count} of {runs} runs the test did not take place, so the search says nothing \
                 of those inputs. In the first: {why}."
            ));
        }
        (result.verdict, result.cause) = match found {
            Some(found) => (
                Verdict::Fail,
                Some(format!(
                    "found a failure in {runs} runs, and confirmed it at half the step: {}",
                    found.loaded.scenario.description
                )),
            ),
            None if *unconfirmed > 0 => (
                Verdict::Fail,
                Some(format!(
                    "{unconfirmed} of {runs} runs failed, but none of them at half the step"
                )),
            ),
            None if tested == 0 => (
                Verdict::Fail,
                Some(format!("the test took place in none of {runs} runs")),
            ),
            None if searched.nearest.is_none() => (
                Verdict::Fail,
                Some(format!("none of {runs} runs had a check with a margin")),
            ),
            None => (Verdict::Pass, None),
        };
        let smallest = searched
            .margins
            .iter()
            .flatten()
            .copied()
            .reduce(f64::min)
            .ok_or("no run had one".into());
        result.metrics = vec![
            Metric {
                name: "runs".into(),
                value: Ok(*runs as f64),
                better: Better::Neither,
            },
            Metric {
                name: "smallest_margin".into(),
                value: smallest,
                better: Better::Higher,
            },
        ];
        result.notes = Vec::from_iter((result.verdict == Verdict::Pass).then(|| {
            format!("No failure in {tested} runs. That does not prove that there is none.")
        }));

        let columns = match found {
            Some(found) => vec![("Found", &found.first), ("Shrunk", &found.shrunk)],
            None => Vec::from_iter(
                searched
                    .nearest
                    .as_ref()
                    .map(|nearest| ("Nearest to failing", nearest)),
            ),
        };
        let header: Vec<&str> = ["Input", "Searched", "Nominal"]
            .into_iter()
            .chain(columns.iter().map(|(heading, _)| *heading))
            .collect();
        let rows = self.space.axes.iter().enumerate().map(|(index, axis)| {
            let values = columns
                .iter()
                .map(|(_, point)| point[index].as_ref().map_or("nominal".into(), label));
            [
                axis.key.clone(),
                spread_text(&axis.spread),
                self.space.nominal_values[index]
                    .as_ref()
                    .map_or("-".into(), label),
            ]
            .into_iter()
            .chain(values)
            .collect()
        });
        result.tables = vec![table("Inputs", &header, rows)];

        let margins = || {
            searched
                .margins
                .iter()
                .zip(1_u32..)
                .filter_map(|(margin, run)| Some([f64::from(run), (*margin)?]))
        };
        let lowest = margins().scan(f64::INFINITY, |lowest, [run, margin]| {
            *lowest = lowest.min(margin);
            Some([run, *lowest])
        });
        let chart = Chart {
            wide: true,
            limits: vec![limit_line()],
            ..Chart::new("Progress", "Run", "Smallest check margin")
        };
        (
            result,
            vec![
                chart
                    .with(Series::line("lowest so far", lowest))
                    .with(Series::line("each run", margins()).styled(dot_style(*runs))),
            ],
        )
    }
}
