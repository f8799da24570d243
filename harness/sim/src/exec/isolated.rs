//! Controller code in worker processes, where it cannot harm the bench or another run.
//!
//! The bench starts one worker for each thread that needs it. A worker never runs controller code
//! itself: for each job it forks a process, which loads the code, does the job and ends. A job is
//! one whole run, or many of a self-contained library. Its rows reach the bench through shared
//! memory, which outlasts a crash.

mod crash;
mod link;
mod ring;
mod scenarios;
mod serve;
mod stepped;
mod worker;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use brakebench_interface::{Controller, Description, Failure, Refusal, Setup, seconds};
use brakebench_loaders::{Library, Unpacked};

use super::Done;
use crate::ecu::Ecu;
use crate::judge::Precompiled;
use crate::run::{Ending, Outcome, Recorder, Run, warm_up_ticks};
use link::{Job, Order, Reply, Stage};
use ring::Ring;
use scenarios::Scenarios;
pub use serve::{Tenancy, serve};
use stepped::Stepped;
use worker::Worker;

/// How to start workers, and how long to wait for them.
#[derive(Clone, Debug)]
pub struct Workers {
    /// A program and its arguments, which end up calling [`serve`].
    pub command: Vec<OsString>,
    /// Controller code that takes longer than this over one call has hung.
    pub patience: Duration,
    /// The controller's library, which tells whether runs can share a process, and the line of a crash.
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
/// controller in a process of its own, at the price of a round trip for each step that is not foreseen.
pub struct Isolated {
    workers: Workers,
    description: Description,
    idle: Mutex<Vec<Worker>>,
    /// It ends with the first crash, as the next would cost a whole job again.
    shares_processes: AtomicBool,
    /// Whether a run in a shared process has been seen to give what it gives alone.
    is_sharing_proven: AtomicBool,
    /// Dropped after the workers.
    fmu: Option<Unpacked>,
}

impl Isolated {
    /// A process costs about as much as one short run, and no outcome is known before it ends.
    pub(super) const MOST_RUNS_TOGETHER: usize = 128;

    /// Asks a worker what its software is.
    pub fn load(workers: Workers) -> Result<Self, LoadError> {
        let mut worker = Worker::start(&workers)?;
        let description = match worker.ask(&Order::Describe)? {
            Reply::Described(description) => description,
            Reply::Invalid(cause) => return Err(LoadError::Invalid(cause)),
            other => return Err(worker.failure(other).into()),
        };
        let is_self_contained =
            (workers.library.as_deref()).is_some_and(Library::is_self_contained);
        Ok(Self {
            shares_processes: is_self_contained.into(),
            is_sharing_proven: false.into(),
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

    /// Whether [`run_all`](super::run_all) gives one process many runs.
    pub fn shares_processes(&self) -> bool {
        self.shares_processes.load(Relaxed)
    }

    /// The outcome of one run, in a process of its own. This thread judges the rows as they arrive.
    pub fn run(&self, run: &Run) -> Outcome {
        let mut recorder = [Recorder::new(run, &self.description)];
        let ending = match run.scenario.why_not_applicable(&self.description) {
            Some(cause) => Ending::NotApplicable(cause),
            None => (self.follow(&[run], &mut recorder))
                .map_or_else(|error| error, |mut endings| endings.remove(0)),
        };
        let [recorder] = recorder;
        recorder.finish(ending)
    }

    /// Does numbered runs of one shape in one process. If that fails, each is done again alone, as
    /// whatever ended it may have harmed any of them.
    pub(super) fn run_together(&self, numbered: &[(usize, &Run)], done: Done<'_>) {
        if numbered.len() > 1 && self.shares_processes() {
            let runs = Vec::from_iter(numbered.iter().map(|&(_, run)| run));
            let mut earlier = Precompiled::default();
            let recorder = |run| Recorder::after(&mut earlier, run, &self.description);
            let mut recorders = Vec::from_iter(runs.iter().copied().map(recorder));
            if let Ok(endings) = self.follow(&runs, &mut recorders) {
                let ended = recorders.into_iter().zip(endings).zip(numbered).rev();
                let mut outcomes = ended
                    .map(|((rows, ending), &(number, run))| (number, run, rows.finish(ending)))
                    .peekable();
                if (outcomes.peek()).is_some_and(|(_, run, last)| self.is_as_if_alone(run, last)) {
                    return outcomes.for_each(|(number, _, outcome)| done(number, outcome));
                }
            }
            self.shares_processes.store(false, Relaxed);
        }
        (numbered.iter()).for_each(|&(number, run)| done(number, self.run(run)));
    }

    /// Tried once. Code that reads an uninitialised variable finds there what another run has left.
    fn is_as_if_alone(&self, run: &Run, in_company: &Outcome) -> bool {
        let is_same = self.is_sharing_proven.load(Relaxed) || self.run(run) == *in_company;
        self.is_sharing_proven.fetch_or(is_same, Relaxed);
        is_same
    }

    fn worker(&self) -> Result<Worker, Failure> {
        let idle = self.idle.lock().expect("taking cannot panic").pop();
        idle.map_or_else(|| Worker::start(&self.workers), Ok)
    }

    fn order<'a>(&'a self, job: Job<'a>) -> Order<'a> {
        let hash = Cow::Borrowed(self.description.hash.as_str());
        Order::Do { hash, job }
    }

    /// How each of `runs` ended, or else what ended their process, as an error of the first.
    fn follow(&self, runs: &[&Run], recorders: &mut [Recorder<'_>]) -> Result<Vec<Ending>, Ending> {
        let mut worker = self.worker().map_err(|failure| Ending::Error(failure.0))?;
        let width = recorders.iter().map(Recorder::width).fold(0, usize::max);
        let (mut ring, mut row) = (Ring::new(width), vec![0.0; width]);
        let job = Job::Runs {
            scenarios: Scenarios::of(runs),
            width,
        };
        let mut reply = worker.ask(&self.order(job));
        let failure = loop {
            let is_full = matches!(reply, Ok(Reply::HalfFull));
            for _ in 0..ring.waiting(worker.shared(), is_full) {
                if let Some(recorder) = recorders.get_mut(ring.take(worker.shared(), &mut row)) {
                    recorder.record(&row[..recorder.width()]);
                }
            }
            match reply {
                Ok(Reply::HalfFull) => reply = worker.answer(&Order::GoOn),
                Ok(Reply::Ended(endings)) if endings.len() == runs.len() => {
                    let freed = worker.freed();
                    self.idle.lock().expect("adding cannot panic").extend(freed);
                    return Ok(endings);
                }
                Ok(other) => break worker.failure(other),
                Err(failure) => break failure,
            }
        };
        Err(self.cut_short(runs[0], &worker, failure, &ring))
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
        let stepped = Stepped::start(self.worker()?, &order, self.description.signals.len())?;
        Ok(Box::new(stepped))
    }

    fn check_calibration(&self, calibration: &BTreeMap<String, f64>) -> Result<(), Refusal> {
        (self.fmu.as_ref()).map_or(Ok(()), |fmu| fmu.check_calibration(calibration))
    }

    fn isolated(&self) -> Option<&Self> {
        Some(self)
    }
}
