//! The bench's hold on one worker process.
#![allow(unsafe_code, reason = "handles processes and file descriptors")]

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use brakebench_interface::Failure;

use super::Workers;
use super::crash::{CrashSite, SanitizerLog, source_line};
use super::link::{Connection, Order, Reply, Shared, Stage, VARIABLE};
use crate::exec::Interrupt;

/// How often progress is looked at. Looks are counted, so a suspended bench blames nobody.
const LOOK: Duration = Duration::from_millis(50);
/// For the worker's own start, which may be an interpreter's.
const START_PATIENCE: Duration = Duration::from_secs(60);

pub struct Worker {
    /// When its standard input closes, however the bench ends, it kills its process group.
    process: Child,
    line: Connection,
    shared: Shared,
    patience: Duration,
    library: Option<PathBuf>,
    log: Option<SanitizerLog>,
}

#[cfg(target_os = "linux")]
fn nameless_file() -> io::Result<File> {
    // A file on disk costs several times as much for each page that a job first writes.
    // SAFETY: the name is a C string.
    match unsafe { libc::memfd_create(c"brakebench".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, so nothing else owns it.
        descriptor => Ok(unsafe { std::os::fd::FromRawFd::from_raw_fd(descriptor) }),
    }
}

#[cfg(not(target_os = "linux"))]
use tempfile::tempfile as nameless_file;

impl Worker {
    pub fn start(workers: &Workers) -> Result<Self, Failure> {
        Self::spawn(workers).map_err(|cause| Failure(format!("cannot start a worker: {cause}")))
    }

    fn spawn(workers: &Workers) -> io::Result<Self> {
        let (program, arguments) = workers.command.split_first().ok_or(ErrorKind::NotFound)?;
        let ((ours, theirs), memory) = (UnixStream::pair()?, nameless_file()?);
        memory.set_len(Shared::BYTES)?;
        ours.set_read_timeout(Some(LOOK))?;
        let passed = [theirs.as_raw_fd(), memory.as_raw_fd()];
        let mut command = Command::new(program);
        command
            .args(arguments)
            .env(VARIABLE, format!("{} {}", passed[0], passed[1]))
            .stdin(Stdio::piped())
            // What a controller prints must not mix with the bench's results.
            .stdout(io::stderr())
            .envs(workers.environment.iter().cloned())
            .process_group(0);
        let log = workers.has_sanitizer.then(nameless_file).transpose()?;
        if let Some(file) = &log {
            command.stderr(file.try_clone()?);
        }
        // SAFETY: `fcntl` may be called between fork and exec.
        unsafe {
            command.pre_exec(move || {
                match passed.map(|descriptor| libc::fcntl(descriptor, libc::F_SETFD, 0)) {
                    [0, 0] => Ok(()),
                    _ => Err(io::Error::last_os_error()),
                }
            })
        };
        Ok(Self {
            shared: Shared::map(&memory)?,
            process: command.spawn()?,
            line: Connection::new(ours),
            patience: workers.patience,
            library: workers.library.clone(),
            log: log.map(|file| SanitizerLog {
                file,
                finding: None,
            }),
        })
    }

    pub fn shared(&self) -> &Shared {
        &self.shared
    }

    /// Begins a job, and waits for its first reply.
    pub fn ask(&mut self, order: &Order<'_>) -> Result<Reply, Failure> {
        self.shared.reset();
        self.answer(order)
    }

    /// Carries on with the job, and waits for its next reply.
    pub fn answer(&mut self, order: &Order<'_>) -> Result<Reply, Failure> {
        // A worker that is gone may have left word of why.
        _ = self.line.send(order);
        self.listen()
    }

    fn listen(&mut self) -> Result<Reply, Failure> {
        let (mut progress, mut waited) = (None, Duration::ZERO);
        loop {
            Interrupt::heed();
            match self.line.receive() {
                Ok(reply) => {
                    if let (Reply::Exited(_), Some(log)) = (&reply, &mut self.log) {
                        _ = log.pass_on();
                    }
                    return Ok(reply);
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(_) => return Err(self.blame("lost its worker process")),
            }
            let now = Some(self.shared.progress());
            waited = if now == progress { waited + LOOK } else { LOOK };
            progress = now;
            let patience = match self.shared.stage() {
                Stage::Waiting => self.patience.max(START_PATIENCE),
                _ => self.patience,
            };
            if waited > patience {
                return Err(self.blame(&format!("hung for {} s", patience.as_secs_f64())));
            }
        }
    }

    /// What a reply means that is not the one expected.
    pub fn failure(&self, reply: Reply) -> Failure {
        match reply {
            Reply::Failed(cause) => Failure(cause),
            Reply::Invalid(cause) => Failure(format!("the controller no longer loads: {cause}")),
            Reply::Panicked(message) => self.blame(&format!("panicked ({message})")),
            Reply::Exited(status) => self.crash(ExitStatus::from_raw(status)),
            _ => self.blame("disturbed its worker process"),
        }
    }

    /// What ended a job before its time, and at which line.
    fn crash(&self, status: ExitStatus) -> Failure {
        let CrashSite { offset, overrun } = self.shared.crash_site();
        let (finding, told) = self
            .log
            .as_ref()
            .and_then(|log| log.finding.clone())
            .unzip();
        let Failure(cause) = self.blame(&match (overrun, finding, status.code()) {
            (Some(lent), ..) => lent.overrun().into(),
            (_, Some(finding), _) => format!("was stopped by its sanitizer ({finding})"),
            (.., Some(code)) => format!("called exit({code})"),
            _ => format!(
                "crashed with {}",
                status.to_string().replace("signal:", "signal")
            ),
        });
        let line = told
            .flatten()
            .or_else(|| source_line(self.library.as_ref()?, offset?));
        Failure(cause + &line.map_or(String::new(), |line| format!(", at {line}")))
    }

    fn blame(&self, deed: &str) -> Failure {
        let stage = match self.shared.stage() {
            Stage::Waiting => "before it was loaded",
            Stage::Load => "while loading",
            Stage::Init => "in init",
            Stage::Step => "in a step",
            Stage::ShutDown => "while shutting down",
        };
        Failure(format!("the controller {deed} {stage}"))
    }

    /// Waits for the process of a finished job to end. Returns the worker if it can take another.
    pub fn freed(mut self) -> Option<Self> {
        matches!(self.listen(), Ok(Reply::Exited(0))).then_some(self)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Left to itself for a moment, the worker reaps its job, and no orphan remains.
        drop(self.process.stdin.take());
        while self.line.receive::<Reply>().is_ok() {}
        // SAFETY: the group is the worker's own, and its number is not reused before `wait`.
        unsafe { libc::killpg(self.process.id() as libc::pid_t, libc::SIGKILL) };
        _ = self.process.wait();
        _ = self.log.as_mut().map(SanitizerLog::pass_on);
    }
}
