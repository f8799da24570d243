//! `index.html`.

use crate::Summary;

/// The text of `index.html`.
pub(crate) fn index_html(summary: &Summary) -> String {
    let lines = summary
        .scenarios
        .iter()
        .map(|s| crate::page::heading(&format!("{}: {}", s.id, s.verdict)));
    format!("<!doctype html>{}", lines.collect::<String>())
}
