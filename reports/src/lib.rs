//! Results as plain data, and their SVG, HTML, JUnit and JSON forms for brakebench.
//!
//! A run gives a trace and a [`ScenarioResult`], and [`standard_charts`] turns the trace into
//! [`Chart`]s. Other work gives a report of its own kind, such as a [`SweepReport`] or a
//! [`FitSummary`], whose file here chooses its tables and charts. An [`OutputFolder`] writes
//! everything down. Equal input gives equal bytes.

mod back_to_back;
mod campaign;
mod changes;
mod chart;
mod check;
mod comparison;
mod conclusion;
mod contrast;
mod document;
mod driver_charts;
mod figures;
mod fit;
mod folder;
mod glossary;
mod grid;
mod history;
mod html;
mod junit;
mod known;
mod label;
mod layout;
mod link_timing;
mod markdown;
mod metric;
mod overview;
mod page;
mod plot;
pub mod procedure_charts;
mod report;
mod requirements;
mod result;
mod shell_command;
mod source;
mod spread;
mod standard_charts;
mod steps;
mod summary;
mod svg;
mod tyre;
mod viewer;
mod wording;

pub use back_to_back::{BackToBackReport, OutputDifference, SampledOutput};
pub use campaign::{
    CalibratedScenario, CalibratedValue, CalibrationReport, Generation, Influence, MarginLevel,
    MarginReport, MetricDistribution, PassCount, RunFigures, SampledRun, SearchEnd, SearchReport,
    SearchedInput, SweepReport, SweptInput, WorstRun,
};
pub use chart::{
    Axis, Chart, Colour, Divider, Limit, Marker, Region, Series, Shade, Source, Spot, Style,
};
pub use check::{CheckResult, CheckStatus, SkippedCheck, Subject};
pub use comparison::{
    BaselineComparison, BaselineMetric, BenchChange, Change, Comparison, Difference, Outlier,
    ReferenceStop,
};
pub use contrast::Contrast;
pub use driver_charts::{BodyPosition, ConeLane, DrivenCourse, DriverTask};
pub use fit::{
    Estimate, FitData, FitSummary, Identification, SensorError, Validation, ValidationCurves,
    ValidationRows,
};
pub use folder::*;
pub use glossary::{MetricTerm, TRUE_SIGNALS, requirement_title, title_of};
pub use grid::Grid;
pub use history::{History, Stage};
pub use junit::junit_xml;
pub use known::{Failing, FailureKind, FigureChange, Share, Standing};
pub use label::label_of;
pub use link_timing::{Deadlines, Delays, LinkTiming};
pub use metric::{Absence, Better, Metric};
pub use overview::HEADLINE_METRICS;
pub use page::{Page, Table};
pub use report::report_svg;
pub use requirements::{ListedRequirement, RequirementStatus};
pub use result::{Provenance, ScenarioResult, Setting, VariantOf, Verdict};
pub use shell_command::ShellCommand;
pub use source::{
    ChangeOutcome, CoverageReport, CoveredFile, CoveredLine, MutationReport, TriedChange,
};
pub use spread::Spread;
pub use standard_charts::{
    ChartInputs, FrictionCurve, RoadPatch, WHEEL_LINES, beside_procedure, standard_charts,
};
pub use steps::step_table;
pub use summary::{Summary, SummaryError};
pub use tyre::{CombinedSlipCurve, TyreAtLoad, TyreReport};
pub use viewer::{Scene, ShownRun};
