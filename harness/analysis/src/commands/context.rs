//! What a command needs beside its request.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brakebench_reports::{Destination, Kept, TracePolicy, Work};
use brakebench_scenarios::{Overrides, Parcel, Project};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::exec::Interrupt;
use brakebench_text::FilesRead;

use super::{CommandError, Controllers, controller_files};

/// Where results go unless a request says otherwise.
pub(super) const DEFAULT_OUT: &str = "brakebench-out";

/// The surroundings of one command. A program may have several commands under way at once.
pub struct Context {
    /// The project that applies, if any does.
    pub project: Option<Project>,
    /// What the names of controllers stand for.
    pub controllers: Controllers,
    /// What to type to start the bench, for the commands that reports give.
    pub program: String,
    /// Stops the command.
    pub interrupt: Interrupt,
    /// Is told how the command gets on, from any of its threads.
    pub on_event: Arc<dyn Fn(Event) + Send + Sync>,
    /// The command's input files, which its results must not replace.
    pub files_read: FilesRead,
    /// Takes the results if the request names no folder. Reports do not record it.
    pub temporary_out: Option<PathBuf>,
    /// Stands for a sweep's target, scenario options and project, which lie on another machine.
    pub parcel: Option<Parcel>,
    /// What a merge records in place of its own command: that of the sweep which it completes.
    pub sweep_command: Option<String>,
}

/// What happens while a command is under way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// Earlier results have moved out of the way.
    Kept(Kept),
    /// Work of so many runs or scenarios begins.
    Started(u64),
    /// So many more of them are done.
    Advanced(u64),
    /// An unfinished calibration is taken up, with so many runs done.
    CalibrationResumed(u64),
    /// The rows of an unfinished sweep came out differently when run again, and are not used.
    SweepRestarted,
    /// So many changes of the source were tried by an earlier command, and are not tried again.
    MutationResumed(u64),
    /// An unfinished sweep is taken up.
    SweepResumed {
        /// The rows that stay.
        done: u64,
        /// The `error` rows, which run again.
        retried: u64,
        /// The rows that it is to have.
        runs: u64,
    },
}

impl Context {
    /// A context outside any project, which tells nobody of its progress.
    pub fn new(controllers: Controllers) -> Self {
        Self {
            project: None,
            controllers,
            program: "brakebench".into(),
            interrupt: Interrupt::default(),
            on_event: Arc::new(|_| {}),
            files_read: FilesRead::default(),
            temporary_out: None,
            parcel: None,
            sweep_command: None,
        }
    }

    /// Does a `command` of this context so that the interrupt ends it with an error. If it misses
    /// an input that a later command has moved to `kept`, the error says where that is now.
    pub fn supervise<T>(
        &self,
        command: impl FnOnce() -> Result<T, CommandError>,
    ) -> Result<T, CommandError> {
        self.interrupt.watch();
        let mut result = Interrupt::catch(command).unwrap_or(Err(CommandError::Interrupted));
        Interrupt::default().watch();
        if let Err(CommandError::Input(error)) = &mut result {
            for path in self.files_read.paths() {
                if let Some(place) = Kept::new_place_of(&path) {
                    error.cause += &format!(
                        "; a later command has moved `{}` to `{}`",
                        path.display(),
                        place.display()
                    );
                }
            }
        }
        result
    }

    pub(super) fn tell(&self, event: Event) {
        (self.on_event)(event);
    }

    /// Counts `paths` as input. Scenarios do this themselves for the files that they name.
    pub(super) fn note_inputs(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        (paths.into_iter()).for_each(|path| self.files_read.note(path.as_ref()));
    }

    /// The controller that `--controller` names.
    pub(super) fn controller(&self, name: Option<&str>) -> Result<Box<dyn Ecu>, CommandError> {
        self.note_inputs(name.into_iter().flat_map(controller_files));
        self.controllers.load(name, self.project.as_ref())
    }

    /// The project's files, with nothing laid over them.
    pub(super) fn overrides(&self) -> Overrides {
        let defaults = self.project.as_ref().map(|own| own.defaults.clone());
        Overrides {
            defaults: defaults.unwrap_or_default(),
            files_read: self.files_read.clone(),
            ..Overrides::default()
        }
    }

    /// The results folder: the one that was `given`, or else the usual one.
    pub(super) fn out(&self, given: Option<&Path>) -> PathBuf {
        self.out_or(given, DEFAULT_OUT)
    }

    /// The same for a command that usually writes to a `subfolder` of its own.
    pub(super) fn out_below(&self, given: Option<&Path>, subfolder: &str) -> PathBuf {
        self.out_or(given, Path::new(DEFAULT_OUT).join(subfolder))
    }

    fn out_or(&self, given: Option<&Path>, usual: impl Into<PathBuf>) -> PathBuf {
        (given.or(self.temporary_out.as_deref())).map_or(usual.into(), Path::to_owned)
    }

    /// The folder `out`, for `work` that takes long or for any other command. Ask for it once all
    /// input has been read.
    pub(super) fn destination(
        &self,
        out: &Path,
        traces: TracePolicy,
        work: Option<Work>,
    ) -> Destination {
        let on_event = Arc::clone(&self.on_event);
        Destination {
            root: out.to_owned(),
            traces,
            work,
            inputs: self.files_read.paths(),
            on_kept: Arc::new(move |kept| on_event(Event::Kept(kept.clone()))),
        }
    }

    /// Does `work` on so many threads, or on one for each core.
    pub(super) fn on_threads<T: Send>(
        &self,
        jobs: Option<usize>,
        work: impl FnOnce() -> T + Send,
    ) -> Result<T, CommandError> {
        let (mut work, mut result) = (Some(work), None);
        self.in_pool(jobs, &mut || result = work.take().map(|work| work()))?;
        Ok(result.expect("the pool has done the work"))
    }

    /// Apart from its generic caller, so that it is compiled once.
    fn in_pool(
        &self,
        jobs: Option<usize>,
        work: &mut (dyn FnMut() + Send),
    ) -> Result<(), CommandError> {
        // More threads than cores only cost memory.
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let interrupt = self.interrupt.clone();
        let pool = rayon::ThreadPoolBuilder::new()
            .start_handler(move |_| interrupt.watch())
            .num_threads(jobs.map_or(cores, |jobs| jobs.min(4 * cores)))
            .build()
            .map_err(|cause| CommandError::Incomplete(format!("cannot start threads: {cause}")))?;
        pool.install(work);
        Ok(())
    }
}
