//! The worker's side: a process for each job.
#![allow(unsafe_code, reason = "handles processes and file descriptors")]

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use brakebench_interface::{
    Command, Controller, Description, Failure, Refusal, Sensed, Setup, Software,
};
use brakebench_plant::{Batch, Instructions};
use brakebench_scenarios::Scenario;

use super::link::{Connection, Job, Order, Reply, Shared, Stage, VARIABLE};
use super::ring::Stream;
use super::stepped;
use crate::exec::lanes::{lanes_for, simulate};

/// The process of the job under way, or 0.
static JOB: AtomicI32 = AtomicI32::new(0);

/// How many runs a job's process makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tenancy {
    /// One.
    Alone,
    /// Many, which only a self-contained library is given.
    Shared,
}

/// Makes this process a worker of the bench that started it, until that ends. It returns only if
/// no bench did. `load` is called anew in each job's process, and says what is wrong if it fails.
///
/// Call it before any thread is started, since it forks.
pub fn serve(load: impl Fn(Tenancy) -> Result<Box<dyn Software>, String>) -> io::Error {
    let (mut line, shared) = match connect() {
        Ok(ends) => ends,
        Err(error) => return error,
    };
    super::crash::note_crashes(shared);
    // Asking the processor for its instruction sets is slow, and every job inherits the answer.
    drop(Batch::single(&Scenario::default().car(1e-3)));
    loop {
        let reply = match line.receive() {
            // Meant for a job that died before reading it. As a new job it would hide where that was.
            Ok(Order::GoOn | Order::Steps(_) | Order::ShutDown) => continue,
            Ok(order) => in_new_process(|| {
                let reply =
                    catch_unwind(AssertUnwindSafe(|| work(&load, order, &mut line, shared)));
                let reply = reply.unwrap_or_else(|panic| {
                    let text = panic.downcast_ref::<String>().map(String::as_str);
                    let text = text.or(panic.downcast_ref::<&str>().copied());
                    Reply::Panicked(text.unwrap_or("no message").into())
                });
                _ = line.send(&reply);
            }),
            Err(error) if error.kind() == ErrorKind::InvalidData => Err(error),
            Err(_) => leave(),
        };
        let failed = |cause| Reply::Failed(format!("the worker cannot do the job: {cause}"));
        _ = line.send(&reply.map_or_else(failed, Reply::Exited));
    }
}

fn connect() -> io::Result<(Connection, &'static Shared)> {
    let passed = std::env::var(VARIABLE).unwrap_or_default();
    let passed: Vec<RawFd> = passed.split(' ').flat_map(str::parse).collect();
    let [socket, memory] = passed[..] else {
        return Err(io::Error::other("only the bench starts workers"));
    };
    // SAFETY: the bench opened these two for this process alone.
    let (socket, memory) = unsafe { (UnixStream::from_raw_fd(socket), File::from_raw_fd(memory)) };
    let shared = Box::leak(Box::new(Shared::map(&memory)?));
    buffer_c_output_by_line();

    // Past the barrier the thread takes no lock that a fork could copy.
    let started = Arc::new(Barrier::new(2));
    let watcher = Arc::clone(&started);
    std::thread::Builder::new().spawn(move || {
        watcher.wait();
        // SAFETY: the buffer has the length given. Nothing is ever written: it ends with the bench.
        while unsafe { libc::read(0, [0_u8].as_mut_ptr().cast(), 1) } == -1
            && io::Error::last_os_error().kind() == ErrorKind::Interrupted
        {}
        leave()
    })?;
    started.wait();
    Ok((Connection::new(socket), shared))
}

/// Otherwise a crash would swallow the last lines that a controller printed.
fn buffer_c_output_by_line() {
    unsafe extern "C" {
        #[cfg_attr(not(target_os = "linux"), link_name = "__stdoutp")]
        static stdout: *mut libc::FILE;
    }
    // SAFETY: the stream is the C library's own, and chooses its own buffer.
    unsafe { libc::setvbuf(stdout, std::ptr::null_mut(), libc::_IOLBF, 0) };
}

/// Ends the job, anything that it started, and the worker.
fn leave() -> ! {
    // SAFETY: the job is our child, and the bench gave us a process group of our own.
    unsafe {
        if let job @ 1.. = JOB.load(SeqCst) {
            libc::kill(job, libc::SIGKILL);
            libc::waitpid(job, std::ptr::null_mut(), 0);
        }
        libc::kill(0, libc::SIGKILL);
        libc::_exit(0)
    }
}

/// Returns the wait status.
fn in_new_process(job: impl FnOnce()) -> io::Result<i32> {
    // SAFETY: the only other thread holds no lock.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            // SAFETY: it takes no pointers. The job then ends even if the worker is killed.
            #[cfg(target_os = "linux")]
            unsafe {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL)
            };
            job();
            _ = io::stdout().flush();
            // C's exit handlers run, which write coverage data for instance.
            std::process::exit(0)
        }
        process => {
            JOB.store(process, SeqCst);
            let mut status = 0;
            // SAFETY: `status` outlives the call.
            while unsafe { libc::waitpid(process, &mut status, 0) } == -1
                && io::Error::last_os_error().kind() == ErrorKind::Interrupted
            {}
            JOB.store(0, SeqCst);
            Ok(status)
        }
    }
}

fn work(
    load: impl Fn(Tenancy) -> Result<Box<dyn Software>, String>,
    order: Order<'_>,
    line: &mut Connection,
    shared: &'static Shared,
) -> Reply {
    shared.enter(Stage::Load);
    let tenancy = match &order {
        Order::Do {
            job: Job::Runs { scenarios, .. },
            ..
        } if scenarios.are_several() => Tenancy::Shared,
        _ => Tenancy::Alone,
    };
    let software = match load(tenancy) {
        Ok(software) => Watched(software, shared),
        Err(cause) => return Reply::Invalid(cause),
    };
    let description = software.describe();
    let Order::Do { hash, job } = order else {
        let described = |()| Reply::Described(description.clone());
        return description
            .validate()
            .map_or_else(Reply::Invalid, described);
    };
    if hash != description.hash {
        return Reply::Failed("the controller's code has changed since the bench started".into());
    }
    match job {
        Job::Runs { scenarios, width } => {
            let runs = scenarios.into_runs().expect("the bench has loaded them");
            let mut stream = Stream::new(runs.len(), width, line, shared);
            let (width, mut runs) = (lanes_for(runs.len()).0, runs.iter().enumerate());
            simulate(&software, width, Instructions::Best, &mut runs, &mut stream);
            Reply::Ended(stream.finish())
        }
        Job::Start(setup) => match software.start(&setup.borrow()) {
            Ok(mut controller) => {
                stepped::obey(&mut *controller, description.signals.len(), line, shared)
                    .unwrap_or_else(|failure| Reply::Failed(failure.0))
            }
            Err(refusal) => Reply::Refused(refusal),
        },
    }
}

/// Software or a controller that notes each call where the bench can see it.
struct Watched<T: ?Sized>(Box<T>, &'static Shared);

impl Software for Watched<dyn Software> {
    fn describe(&self) -> &Description {
        self.0.describe()
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        self.1.enter(Stage::Init);
        Ok(Box::new(Watched(self.0.start(setup)?, self.1)))
    }
}

impl Controller for Watched<dyn Controller> {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        self.1.enter(Stage::Step);
        self.0.step(sensed)
    }

    fn signals(&self, values: &mut [f64]) {
        self.0.signals(values);
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        self.1.enter(Stage::ShutDown);
        self.0.shut_down()
    }
}
