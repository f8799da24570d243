//! What `calibrate` prints when it ends.

use brakebench_analysis::commands::CalibrateResponse;

use super::verdicts::verdicts;
use super::{Terminal, aligned};

impl Terminal {
    pub(super) fn calibration(&self, CalibrateResponse { report, file }: &CalibrateResponse) {
        let own = &report.summary.scenarios[0];
        self.line(&format!("{}.", own.description));
        // The table that leads to each scenario is left to the report, as their verdicts follow.
        for table in own.tables.iter().filter(|table| table.links.is_empty()) {
            let rows = [std::slice::from_ref(&table.header), &table.rows].concat();
            let lines = aligned(&rows, usize::MAX);
            self.line(&format!("\n{}\n  {}", table.title, lines.join("\n  ")));
        }
        self.line(&format!("\n{}", own.notes.join("\n")));
        self.line("");
        verdicts(self, report, None, |_| Vec::new());
        self.untested_targets(report);
        if self.names_report {
            self.line(&format!("Calibration: {}", file.display()));
        }
    }
}
