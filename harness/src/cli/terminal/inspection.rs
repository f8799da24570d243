//! What `inspect` prints.

use brakebench_analysis::commands::InspectResponse;
use brakebench_text::{counted, excerpt, number};

use super::{Terminal, aligned};

impl Terminal {
    pub(super) fn inspection(
        &self,
        InspectResponse {
            contents,
            map,
            files,
        }: &InspectResponse,
    ) {
        let cell = |value: Option<f64>| value.map_or("-".into(), number);
        let rows = contents.signals.iter().map(|signal| {
            vec![
                excerpt(&signal.column),
                excerpt(signal.unit.as_deref().unwrap_or("-")),
                signal.samples.to_string(),
                cell(signal.rate_hz),
                cell(signal.range.map(|[least, _]| least)),
                cell(signal.range.map(|[_, most]| most)),
            ]
        });
        let header = ["column", "unit", "samples", "rate Hz", "min", "max"].map(String::from);
        let rows = Vec::from_iter([header.into()].into_iter().chain(rows));
        let count = counted(contents.signals.len(), "signal");
        self.line(&format!("{}, {count}", contents.format));
        self.line(&format!("{}\n\n{map}", aligned(&rows, 2).join("\n")));
        self.line("");
        for warning in &contents.warnings {
            self.line(&format!("Warning: {warning}."));
        }
        if self.names_report {
            let [map, list] = files.each_ref().map(|file| file.display());
            self.line(&format!("Wrote {map} and {list}"));
        }
    }
}
