//! `junit.xml`.

use crate::{Summary, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

/// The text of `junit.xml`.
pub fn junit_xml(summary: &Summary) -> String {
    let mut report = Report::new("brakebench");
    for result in &summary.scenarios {
        let status = match result.verdict {
            Verdict::Pass => TestCaseStatus::success(),
            _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        let mut suite = TestSuite::new(&result.id);
        suite.add_test_case(TestCase::new("run", status));
        report.add_test_suite(suite);
    }
    report.to_string().expect("writing to memory cannot fail")
}
