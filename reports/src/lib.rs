//! Traces, verdicts and their SVG, HTML, JUnit, CSV, MDF4 and JSON forms for brakebench.
//!
//! A run gives a trace and a [`ScenarioResult`]. [`standard_charts`] turns the trace into
//! [`Chart`]s, and an [`OutputFolder`] writes everything down. Equal input gives equal bytes.

mod changes;
mod chart;
mod check;
mod comparison;
mod driver_charts;
mod folder;
mod html;
mod junit;
mod known;
mod label;
mod metric;
mod page;
mod plot;
pub mod procedure_charts;
mod report;
mod requirements;
mod result;
mod sheet;
mod standard_charts;
mod summary;
mod svg;
mod wording;

pub use changes::Contrast;
pub use chart::{Axis, Chart, Colour, Limit, Marker, Region, Series, Shade, Style};
pub use check::{CheckResult, CheckStatus, SkippedCheck, Subject};
pub use comparison::{
    BaselineComparison, BaselineMetric, BenchChange, Change, Comparison, Difference, ReferenceStop,
};
pub use driver_charts::{BodyPosition, ConeLane, DrivenCourse, DriverTask};
pub use folder::*;
pub use junit::junit_xml;
pub use known::{Failing, Share, Standing};
pub use label::label_of;
pub use metric::{Absence, Better, Metric};
pub use page::{Page, Table};
pub use report::report_svg;
pub use result::{Provenance, ScenarioResult, Setting, Verdict};
pub use standard_charts::{ChartInputs, FrictionCurve, WHEEL_LINES, standard_charts};
pub use summary::{Summary, SummaryError};
