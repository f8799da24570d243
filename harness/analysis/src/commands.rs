//! The bench's commands, which the command line and Python both call.
//!
//! Each is a function that takes a request and a [`Context`], and returns what came of it. None
//! prints. A request's fields have the names of the command's options.

mod accept;
mod against;
mod calibrate;
mod compare;
mod context;
mod controllers;
mod coverage;
mod debug;
mod error;
mod export_calibration;
mod fit;
mod history;
mod inspect;
mod judge;
mod library;
mod margin;
mod mutate;
mod options;
mod remote;
mod replay;
mod report;
mod run;
mod search;
mod shell;
mod suite;
mod sweep;
mod tyre;

pub use crate::calibration::Cluster;
pub use accept::{AcceptRequest, AcceptResponse, Accepted, NotAccepted, accept};
pub use brakebench_scenarios::SuiteOptions;
pub use calibrate::{CalibrateRequest, CalibrateResponse, calibrate, calibrate_on, run_trials};
pub use compare::{CompareRequest, CompareResponse, compare};
pub use context::{Context, Event};
pub use controllers::{Controllers, controller_files};
pub use coverage::{CoverageRequest, CoverageResponse, coverage};
pub use debug::{DebuggedRun, StopAt, debugged_run};
pub use error::{CommandError, Exit};
pub use export_calibration::{ExportCalibrationRequest, ExportedCalibration, export_calibration};
pub use fit::{FitRequest, FitResponse, fit};
pub use history::{HistoryRequest, HistoryResponse, history};
pub use inspect::{InspectRequest, InspectResponse, inspect};
pub use judge::{JudgeRequest, judge};
pub use library::{ListRequest, Listing, ShowRequest, list, show};
pub use margin::{MarginRequest, margin};
pub use mutate::{MutateRequest, MutateResponse, mutate};
pub use options::{CarOptions, RunOptions, ScenarioOptions};
pub(crate) use remote::require_answering;
pub use replay::{ReplayRequest, ReplayResponse, replay};
pub use report::{CampaignResponse, Report};
pub use run::{RunRequest, RunResponse, run};
pub use search::{SearchRequest, search};
pub use sweep::{MergeRequest, PackedSweep, SweepRequest, merge, pack_sweep, sweep, sweep_row};
pub use tyre::{TyreRequest, TyreResponse, tyre};

/// Any command that writes a results folder.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each request says what it is")]
pub enum Request {
    Run(RunRequest),
    Compare(CompareRequest),
    Accept(AcceptRequest),
    Sweep(SweepRequest),
    Merge(MergeRequest),
    Search(SearchRequest),
    Margin(MarginRequest),
    Calibrate(CalibrateRequest),
    Judge(JudgeRequest),
    Replay(ReplayRequest),
    Fit(FitRequest),
    Inspect(InspectRequest),
    Tyre(TyreRequest),
    History(HistoryRequest),
    Coverage(CoverageRequest),
    Mutate(MutateRequest),
}

/// What came of a [`Request`].
#[expect(missing_docs, reason = "each response says what it is")]
pub enum Response {
    Run(RunResponse),
    Compare(CompareResponse),
    Accept(AcceptResponse),
    Campaign(CampaignResponse),
    Calibrate(Box<CalibrateResponse>),
    Judge(Report),
    Replay(ReplayResponse),
    Fit(Box<FitResponse>),
    Inspect(InspectResponse),
    Tyre(TyreResponse),
    History(HistoryResponse),
    Coverage(CoverageResponse),
    Mutate(MutateResponse),
}

impl Request {
    /// Whether a project file applies to it.
    pub fn uses_project(&self) -> bool {
        !matches!(self, Self::Tyre(_) | Self::History(_))
    }

    /// Carries it out, under [`Context::supervise`].
    pub fn execute(&self, context: &Context) -> Result<Response, CommandError> {
        context.supervise(|| {
            Ok(match self {
                Self::Run(request) => Response::Run(run(request, context)?),
                Self::Compare(request) => Response::Compare(compare(request, context)?),
                Self::Accept(request) => Response::Accept(accept(request, context)?),
                Self::Sweep(request) => Response::Campaign(sweep(request, context)?),
                Self::Merge(request) => Response::Campaign(merge(request, context)?),
                Self::Search(request) => Response::Campaign(search(request, context)?),
                Self::Margin(request) => Response::Campaign(margin(request, context)?),
                Self::Calibrate(request) => {
                    Response::Calibrate(calibrate(request, context)?.into())
                }
                Self::Judge(request) => Response::Judge(judge(request, context)?),
                Self::Replay(request) => Response::Replay(replay(request, context)?),
                Self::Fit(request) => Response::Fit(fit(request, context)?.into()),
                Self::Inspect(request) => Response::Inspect(inspect(request, context)?),
                Self::Tyre(request) => Response::Tyre(tyre(request, context)?),
                Self::History(request) => Response::History(history(request, context)?),
                Self::Coverage(request) => Response::Coverage(coverage(request, context)?),
                Self::Mutate(request) => Response::Mutate(mutate(request, context)?),
            })
        })
    }
}

impl Response {
    /// How the command ends.
    pub fn exit(&self) -> Exit {
        match self {
            Self::Run(RunResponse { report, .. })
            | Self::Compare(CompareResponse { report, .. })
            | Self::Accept(AcceptResponse { report, .. })
            | Self::Campaign(CampaignResponse { report, .. })
            | Self::Replay(ReplayResponse { report, .. })
            | Self::Judge(report) => report.exit(),
            // No run that the tuning used has a say in it.
            Self::Calibrate(calibrated) => calibrated.report.exit(),
            Self::Inspect(_) => Exit::Passed,
            Self::Fit(report) if !report.fit.has_succeeded() => Exit::Failed,
            Self::Coverage(CoverageResponse { exit, .. })
            | Self::Mutate(MutateResponse { exit, .. }) => *exit,
            Self::Fit(_) | Self::Tyre(_) | Self::History(_) => Exit::Passed,
        }
    }
}
