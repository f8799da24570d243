//! One command under way. A program such as Python's interpreter may have several at once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::{Arc, Mutex, OnceLock};

use brakebench_scenarios::{Loaded, Parcel, Project};
use brakebench_sim::exec::Interrupt;
use brakebench_text::FilesRead;

use super::{Command, CommandError, Exit, terminal};

thread_local! {
    static CURRENT: RefCell<Option<Arc<Running>>> = const { RefCell::new(None) };
}

/// A command, and what the program that gives it has to add.
#[derive(Debug, Default)]
pub struct Call {
    /// The command line, without the program's name.
    pub words: Vec<OsString>,
    /// What reports give as the command, if not `words`.
    pub recorded: Option<Vec<OsString>>,
    /// What starts the `brakebench` command as a worker, if this program does not.
    pub launcher: Option<Vec<OsString>>,
    /// The file to load for a controller's name, where that is not the name itself.
    pub controller_files: HashMap<String, String>,
    /// Stands for a sweep's target, scenario options and project, which lie on another machine.
    pub parcel: Option<Parcel>,
    /// Stops it.
    pub interrupt: Interrupt,
}

/// A call, and what it has found and said so far.
#[derive(Default)]
pub(super) struct Running {
    pub call: Call,
    pub project: OnceLock<Project>,
    pub inputs: FilesRead,
    /// What takes the place of standard output, if anything does.
    pub kept_output: Option<Mutex<String>>,
}

impl Call {
    /// Does it as the command line does, printing results and errors.
    pub fn print(self) -> Exit {
        self.perform(super::obey).unwrap_or_else(|stop| {
            terminal::stopped(&stop);
            stop.exit()
        })
    }

    /// Does it, and returns what it would have printed.
    pub fn capture(self) -> Result<(Exit, String), CommandError> {
        let running = Arc::new(Running {
            call: self,
            kept_output: Some(Mutex::default()),
            ..Running::default()
        });
        let exit = running.during(super::obey)?;
        let kept = running.kept_output.as_ref().expect("it was asked for");
        Ok((exit, kept.lock().expect("adding cannot panic").clone()))
    }

    /// Checks a `sweep` and runs nothing. Returns its [`parcel`](Self::parcel) and number of runs.
    pub fn pack(self) -> Result<(Parcel, u64), CommandError> {
        self.perform(|| match super::parse()? {
            Command::Sweep(arguments) => super::campaigns::pack(&arguments),
            _ => Err(CommandError::usage(
                "only a sweep can be sent to other machines",
            )),
        })
    }

    /// The scenario that a `show` would print, for stepping by hand.
    pub fn load(self) -> Result<Loaded, CommandError> {
        self.perform(|| match super::parse()? {
            Command::Show(arguments) => {
                let loaded = arguments.load()?;
                brakebench_scenarios::check_settings_act(std::slice::from_ref(&loaded))?;
                Ok(loaded)
            }
            _ => Err(CommandError::usage("only `show` gives one scenario")),
        })
    }

    fn perform<T>(self, work: impl FnOnce() -> Result<T, CommandError>) -> Result<T, CommandError> {
        let running = Running {
            call: self,
            ..Running::default()
        };
        Arc::new(running).during(work)
    }
}

impl Running {
    /// The call that this thread works for.
    pub fn current() -> Arc<Self> {
        CURRENT
            .with_borrow(Clone::clone)
            .expect("every command is part of a call")
    }

    /// Makes this thread work for it.
    pub fn adopt(self: &Arc<Self>) {
        self.call.interrupt.watch();
        FilesRead::watch(Some(&self.inputs));
        CURRENT.set(Some(Arc::clone(self)));
    }

    fn during<T>(
        self: &Arc<Self>,
        work: impl FnOnce() -> Result<T, CommandError>,
    ) -> Result<T, CommandError> {
        self.adopt();
        let result = Interrupt::catch(work);
        CURRENT.set(None);
        FilesRead::watch(None);
        Interrupt::default().watch();
        result.unwrap_or_else(|| Err(CommandError::Incomplete("interrupted".into())))
    }
}
