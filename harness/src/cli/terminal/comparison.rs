//! What `compare` prints beneath a scenario's verdict.

use brakebench_reports::{Change, Contrast, ScenarioResult};
use brakebench_text::quantity;

use super::verdicts::named;
use super::{MOST_ROWS, aligned};

/// The most telling of the differences that matter, and the names of the others that do.
pub fn differences(result: &ScenarioResult, is_judged: bool) -> Vec<String> {
    let Some(other) = &result.comparison else {
        return Vec::new();
    };
    let stops = (result.reference_stops.iter())
        .map(|stop| format!("{} {}", stop.label, quantity(stop.distance_m, "m")));
    let at_seed = match (result.seeds, result.reference_stops.is_empty()) {
        (Some(_), false) => format!("at seed {}: ", result.seed),
        _ => String::new(),
    };
    let mut lines = Vec::from_iter(result.conclusion().filter(|_| is_judged));
    lines.push(at_seed + &Vec::from_iter(stops).join("; "));

    let mut contrasts = result.contrasts();
    contrasts.retain(|contrast| contrast.matters);
    let (shown, rest) = contrasts.split_at(contrasts.len().min(MOST_ROWS));
    let difference = match other.differences.iter().map(|paired| paired.pairs).max() {
        Some(seeds @ 2..) => format!("means of {seeds} seeds, ± 95 %"),
        _ => "difference".into(),
    };
    let row = |contrast: &Contrast| {
        let [ours, theirs] = &contrast.values;
        [
            contrast.name,
            ours,
            theirs,
            &contrast.difference,
            contrast.judgement(),
        ]
        .map(String::from)
        .to_vec()
    };
    let mut rows = vec![
        ["", "under test", &other.label, &difference]
            .map(String::from)
            .to_vec(),
    ];
    rows.extend(shown.iter().map(row));
    if !shown.is_empty() {
        lines.extend(aligned(&rows, 1));
    }
    for (change, lead) in [
        (Some(Change::Worse), "also worse"),
        (Some(Change::Better), "also better"),
        (None, "also different"),
    ] {
        let alike = rest.iter().filter(|contrast| contrast.change == change);
        lines.extend(named(lead, alike.map(|contrast| contrast.name)));
    }
    lines.extend_from_slice(&result.notes);
    lines
}
