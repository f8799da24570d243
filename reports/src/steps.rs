//! The steps of a run, as its trace shows them.

use brakebench_logs::Trace;
use brakebench_text::quantity;

use crate::{CheckResult, CheckStatus, Divider, Table};

/// Each step's name, start and end. It has begun by the last row of the one before.
fn steps(trace: &Trace) -> Vec<(String, [f64; 2])> {
    let [Some(times_s), Some(numbers)] = ["time_s", "step"].map(|name| trace.column(name)) else {
        return Vec::new();
    };
    let (mut steps, mut last_number) = (Vec::<(String, [f64; 2])>::new(), None);
    for (row, (time_s, number)) in times_s.zip(numbers).enumerate() {
        if last_number.replace(number) != Some(number) {
            let is_set =
                |name: &&String| trace.column(name).is_some_and(|flags| flags.at(row) > 0.5);
            // A group's column comes before those of its members.
            let mut flags = trace
                .columns()
                .iter()
                .rev()
                .filter(|name| name.starts_with("step."));
            let Some(name) = flags.find(is_set) else {
                return Vec::new();
            };
            let start_s = steps.last().map_or(time_s, |(_, [_, end_s])| *end_s);
            steps.push((name["step.".len()..].into(), [start_s; 2]));
        }
        if let Some((_, [_, end_s])) = steps.last_mut() {
            *end_s = time_s;
        }
    }
    steps
}

/// What marks the steps on a chart against time.
pub(crate) fn step_dividers(trace: &Trace) -> Vec<Divider> {
    let steps = steps(trace).into_iter();
    steps.map(|(label, [x, _])| Divider { label, x }).collect()
}

/// When each step ran, if the run had steps, and which of the `checks` were first broken in it.
pub fn step_table(trace: &Trace, checks: &[CheckResult]) -> Option<Table> {
    let failed = (checks.iter())
        .filter(|check| check.status == CheckStatus::Fail && check.measured_over_s().is_none());
    let rows = (1..)
        .zip(steps(trace))
        .map(|(number, (name, [from_s, to_s]))| {
            let is_within = |time_s: f64| (number == 1 || from_s < time_s) && time_s <= to_s;
            let broken = failed
                .clone()
                .filter(|check| check.first_violation_s.is_some_and(is_within));
            let broken = Vec::from_iter(broken.map(|check| check.name.as_str())).join(", ");
            let times = [from_s, to_s, to_s - from_s].map(|time_s| quantity(time_s, "s"));
            let result = if broken.is_empty() { "" } else { "fail" };
            [number.to_string(), name]
                .into_iter()
                .chain(times)
                .chain([result.into(), broken])
                .collect()
        });
    let header = [
        "Number",
        "Step",
        "From",
        "To",
        "Duration",
        "Result",
        "Checks first broken",
    ];
    let table = Table::of_rows("Steps", &header, rows);
    (!table.rows.is_empty()).then_some(table)
}
