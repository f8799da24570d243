//! Controller code in worker processes, where it cannot harm the bench or another run.
//!
//! The bench starts one worker for each thread that needs it. A worker never runs controller code
//! itself: for each job it forks a process, which loads the code, does the job and ends. A whole
//! run is one job, and its rows reach the bench through shared memory, which outlasts a crash.

mod crash;
mod link;
mod serve;
mod stepped;
mod worker;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use brakebench_interface::{Controller, Description, Failure, Refusal, Setup, seconds};
use brakebench_loaders::Unpacked;

use crate::ecu::Ecu;
use crate::run::{Ending, Outcome, Recorder, Run, warm_up_ticks};
use link::{Job, Order, Reply, Ring, Stage};
pub use serve::serve;
use stepped::Stepped;
use worker::Worker;

/// How to start workers, and how long to wait for them.
#[derive(Clone, Debug)]
pub struct Workers {
    /// A program and its arguments, which end up calling [`serve`].
    pub command: Vec<OsString>,
    /// Controller code that takes longer than this over one call has hung.
    pub patience: Duration,
    /// The controller's library, in which the line of a crash is looked up.
    pub library: Option<PathBuf>,
    /// Further variables of their environment.
    pub environment: Vec<(OsString, OsString)>,
    /// Whether a sanitizer may print findings.
    pub has_sanitizer: bool,
}

impl Workers {
    /// Workers with the default patience.
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            command: command.into_iter().map(Into::into).collect(),
            patience: super::DEFAULT_PATIENCE,
            library: None,
            environment: Vec::new(),
            has_sanitizer: false,
        }
    }
}

/// Why software could not be loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    /// It is no valid controller.
    #[error("{0}")]
    Invalid(String),
    /// It crashed or hung, or no worker started.
    #[error(transparent)]
    Failed(#[from] Failure),
}

/// Software that runs only in workers.
///
/// [`run_one`](super::run_one) and its kin hand over whole runs. [`Ecu::start`] gives a
/// controller in a process of its own, at the price of a round trip for each step.
pub struct Isolated {
    workers: Workers,
    description: Description,
    idle: Mutex<Vec<Worker>>,
    /// Dropped after the workers.
    fmu: Option<Unpacked>,
}

impl Isolated {
    /// Asks a worker what its software is.
    pub fn load(workers: Workers) -> Result<Self, LoadError> {
        let mut worker = Worker::start(&workers)?;
        let description = match worker.ask(&Order::Describe)? {
            Reply::Described(description) => description,
            Reply::Invalid(cause) => return Err(LoadError::Invalid(cause)),
            other => return Err(worker.failure(other).into()),
        };
        Ok(Self {
            workers,
            description,
            idle: Mutex::new(Vec::from_iter(worker.freed())),
            fmu: None,
        })
    }

    /// Keeps the FMU that the workers run, and so its folder, until they have ended.
    #[must_use]
    pub fn holding(mut self, fmu: Option<Unpacked>) -> Self {
        self.fmu = fmu;
        self
    }

    /// The outcome of one run. This thread judges the rows as they arrive.
    pub fn run(&self, run: &Run) -> Outcome {
        let mut recorder = Recorder::new(run, &self.description);
        let ending = match run.scenario.why_not_applicable(&self.description) {
            Some(cause) => Ending::NotApplicable(cause),
            None => {
                (self.follow(run, &mut recorder)).unwrap_or_else(|failure| Ending::Error(failure.0))
            }
        };
        recorder.finish(ending)
    }

    fn worker(&self) -> Result<Worker, Failure> {
        let idle = self.idle.lock().expect("taking cannot panic").pop();
        idle.map_or_else(|| Worker::start(&self.workers), Ok)
    }

    fn order<'a>(&'a self, job: Job<'a>) -> Order<'a> {
        let hash = Cow::Borrowed(self.description.hash.as_str());
        Order::Do { hash, job }
    }

    fn follow(&self, run: &Run, recorder: &mut Recorder<'_>) -> Result<Ending, Failure> {
        let mut worker = self.worker()?;
        let mut row = vec![0.0; recorder.width()];
        let mut ring = Ring::new(row.len());
        let mut reply = worker.ask(&self.order(Job::Run(Box::new(Cow::Borrowed(run)))));
        let ending = loop {
            let is_full = matches!(reply, Ok(Reply::HalfFull));
            for _ in 0..ring.waiting(worker.shared(), is_full) {
                ring.take(worker.shared(), &mut row);
                recorder.record(&row);
            }
            match reply {
                Ok(Reply::HalfFull) => reply = worker.answer(&Order::GoOn),
                Ok(Reply::Ended(ending)) => break ending,
                Ok(other) => return Ok(self.cut_short(run, &worker, worker.failure(other), &ring)),
                Err(failure) => return Ok(self.cut_short(run, &worker, failure, &ring)),
            }
        };
        let freed = worker.freed();
        self.idle.lock().expect("adding cannot panic").extend(freed);
        Ok(ending)
    }

    /// Says when in the run `failure` came.
    fn cut_short(
        &self,
        run: &Run,
        worker: &Worker,
        Failure(cause): Failure,
        ring: &Ring,
    ) -> Ending {
        let (period_us, shared) = (i64::from(self.description.period_us), worker.shared());
        let steps = i64::from(shared.steps() as u32);
        let before = warm_up_ticks(&run.scenario, &self.description);
        if ring.rows() == 0 && shared.stage() != Stage::Step {
            Ending::Error(format!("{cause}, before tick 0"))
        } else if ring.rows() == 0 && steps <= before {
            let time_s = seconds((steps - 1 - before) * period_us);
            Ending::Error(format!("{cause}, at {time_s} s in the warm-up drive"))
        } else {
            Ending::error_at(&cause, ring.rows() as i64, period_us)
        }
    }
}

impl Ecu for Isolated {
    fn describe(&self) -> &Description {
        &self.description
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        let order = self.order(Job::Start(Box::new(setup.into())));
        let stepped = Stepped::start(self.worker()?, &order)?;
        Ok(Box::new(stepped))
    }

    fn check_calibration(&self, calibration: &BTreeMap<String, f64>) -> Result<(), Refusal> {
        (self.fmu.as_ref()).map_or(Ok(()), |fmu| fmu.check_calibration(calibration))
    }

    fn isolated(&self) -> Option<&Self> {
        Some(self)
    }
}
