//! Coverage as CI servers read it: lcov's trace file, and Cobertura's XML.

use std::fmt::Write;

use askama::Template;
use brakebench_text::printable;

use super::coverage::Share;
use super::{CoverageReport, CoveredLine};
use crate::summary::BENCH_VERSION;

#[derive(Template)]
#[template(path = "cobertura.xml")]
struct Cobertura<'a> {
    report: &'a CoverageReport,
}

fn rate([some, all]: &Share) -> f64 {
    if *all == 0 {
        1.0
    } else {
        *some as f64 / *all as f64
    }
}

impl CoveredLine {
    fn taken(&self) -> usize {
        self.branches.iter().filter(|&&count| count > 0).count()
    }
}

impl CoverageReport {
    /// The text of `cobertura.xml`.
    pub fn to_cobertura(&self) -> String {
        printable(
            &Cobertura { report: self }
                .render()
                .expect("writing to memory cannot fail"),
        )
    }

    /// The text of `coverage.info`.
    pub fn to_lcov(&self) -> String {
        let mut text = String::new();
        for (name, file) in &self.files {
            let [lines, branches, _, functions] = file.shares();
            _ = writeln!(text, "SF:{}", name.replace('\n', " "));
            for ((line, name), count) in &file.functions {
                _ = writeln!(text, "FN:{line},{name}\nFNDA:{count},{name}");
            }
            for (number, line) in &file.lines {
                _ = writeln!(text, "DA:{number},{}", line.count);
                for (branch, count) in line.branches.iter().enumerate() {
                    let taken = if line.count == 0 {
                        "-".into()
                    } else {
                        count.to_string()
                    };
                    _ = writeln!(text, "BRDA:{number},0,{branch},{taken}");
                }
            }
            for (kind, [hit, found]) in [("FN", functions), ("BR", branches), ("L", lines)] {
                _ = writeln!(text, "{kind}F:{found}\n{kind}H:{hit}");
            }
            text += "end_of_record\n";
        }
        text
    }
}
