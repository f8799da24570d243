//! What passes between bench and worker: lines of JSON on a socket, and numbers in shared memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use brakebench_interface::{Description, ModulatorData, Refusal, Setup, Vehicle};
use brakebench_loaders::Lent;
use memmap2::MmapRaw;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::crash::CrashSite;
use super::scenarios::Scenarios;
use crate::run::Ending;

/// Holds the file descriptors of a worker's socket and shared memory.
pub const VARIABLE: &str = "BRAKEBENCH_WORKER";

/// From the bench.
#[derive(Serialize, Deserialize)]
pub enum Order<'a> {
    Describe,
    /// A job for the software that was described with this hash.
    Do {
        hash: Cow<'a, str>,
        job: Job<'a>,
    },
    /// Half of the ring has been read.
    GoOn,
    /// The inputs of so many steps are in shared memory.
    Steps(usize),
    ShutDown,
}

#[derive(Serialize, Deserialize)]
pub enum Job<'a> {
    /// Runs of one shape, whose rows have at most `width` values.
    Runs {
        scenarios: Scenarios<'a>,
        width: usize,
    },
    /// Start a controller, and step it as ordered.
    Start(Box<OwnedSetup>),
}

/// From a worker or its job.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Described(Description),
    Invalid(String),
    HalfFull,
    Ended(Vec<Ending>),
    Refused(Refusal),
    /// After the steps, their outputs and signals are in shared memory.
    Ready,
    Memory(Vec<u8>),
    Failed(String),
    Panicked(String),
    /// The job's process is gone, with this wait status.
    Exited(i32),
}

#[derive(Serialize, Deserialize)]
pub struct OwnedSetup {
    vehicle: Vehicle,
    teeth: u32,
    abs: bool,
    esc: bool,
    calibration: BTreeMap<String, f64>,
    memory: Vec<u8>,
    modulator: ModulatorData,
}

impl From<&Setup<'_>> for OwnedSetup {
    fn from(setup: &Setup<'_>) -> Self {
        Self {
            vehicle: setup.vehicle,
            teeth: setup.teeth,
            abs: setup.abs,
            esc: setup.esc,
            calibration: setup.calibration.clone(),
            memory: setup.memory.into(),
            modulator: setup.modulator,
        }
    }
}

impl OwnedSetup {
    pub fn borrow(&self) -> Setup<'_> {
        Setup {
            vehicle: self.vehicle,
            teeth: self.teeth,
            abs: self.abs,
            esc: self.esc,
            calibration: &self.calibration,
            memory: &self.memory,
            modulator: self.modulator,
        }
    }
}

/// One end of the socket.
pub struct Connection {
    socket: BufReader<UnixStream>,
    /// A message so far, kept if reading times out.
    partial: Vec<u8>,
}

impl Connection {
    pub fn new(socket: UnixStream) -> Self {
        Self {
            socket: BufReader::new(socket),
            partial: Vec::new(),
        }
    }

    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(message)?;
        bytes.push(b'\n');
        self.socket.get_mut().write_all(&bytes)
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        self.socket.read_until(b'\n', &mut self.partial)?;
        let message = serde_json::from_slice(&self.partial);
        self.partial.clear();
        Ok(message?)
    }
}

/// What a job last set about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// No controller code has run yet.
    Waiting,
    Load,
    Init,
    Step,
    ShutDown,
}

/// Both halves together stay in a core's cache, and bench and job seldom take turns.
pub const HALF_WORDS: usize = 24 * 1024;
/// The counters come first, on a cache line of their own.
const COUNTER_WORDS: usize = 8;
const STAGE: usize = 0;
const STEPS: usize = 1;
const ROWS: usize = 2;
/// These two are 0 for none.
const CRASH_OFFSET: usize = 3;
const OVERRUN: usize = 4;

/// Memory that bench and job both see. The bench trusts none of it.
pub struct Shared(MmapRaw);

impl Shared {
    pub const BYTES: u64 = 8 * (COUNTER_WORDS + 2 * HALF_WORDS) as u64;

    pub fn map(file: &File) -> io::Result<Self> {
        MmapRaw::map_raw(file).map(Self)
    }

    /// A new process meets each page afresh. Taking all at once is cheaper than a fault for each.
    pub fn prefetch(&self) {
        #[cfg(target_os = "linux")]
        let _ = self.0.advise(memmap2::Advice::PopulateWrite);
    }

    #[allow(unsafe_code)]
    fn words(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is aligned to a page and lives as long as `self`. Atomics may change
        // under us, and any bits are valid.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() / 8) }
    }

    pub fn reset(&self) {
        (self.words()[..COUNTER_WORDS].iter()).for_each(|word| word.store(0, Relaxed));
    }

    pub fn enter(&self, stage: Stage) {
        self.words()[STAGE].store(stage as u64, Relaxed);
        if stage == Stage::Step {
            self.words()[STEPS].store(self.steps() + 1, Relaxed);
        }
    }

    pub fn stage(&self) -> Stage {
        let stages = [
            Stage::Waiting,
            Stage::Load,
            Stage::Init,
            Stage::Step,
            Stage::ShutDown,
        ];
        let index = self.words()[STAGE].load(Relaxed) as usize;
        stages.get(index).copied().unwrap_or(Stage::Step)
    }

    /// How many steps have begun.
    pub fn steps(&self) -> u64 {
        self.words()[STEPS].load(Relaxed)
    }

    pub fn note_crash(&self, site: CrashSite) {
        self.words()[CRASH_OFFSET].store(site.offset.unwrap_or(0), Relaxed);
        self.words()[OVERRUN].store(site.overrun.map_or(0, |lent| lent as u64 + 1), Relaxed);
    }

    pub fn crash_site(&self) -> CrashSite {
        let [offset, overrun] =
            [CRASH_OFFSET, OVERRUN].map(|word| self.words()[word].load(Relaxed));
        CrashSite {
            offset: Some(offset).filter(|&offset| offset > 0),
            overrun: Lent::ALL
                .into_iter()
                .find(|&lent| lent as u64 + 1 == overrun),
        }
    }

    /// Says that so many `rows` have been written.
    pub fn publish(&self, rows: usize) {
        self.words()[ROWS].store(rows as u64, Release);
    }

    pub fn published_rows(&self) -> usize {
        self.words()[ROWS].load(Acquire) as usize
    }

    /// Changes while the job gets on.
    pub fn progress(&self) -> [u64; 3] {
        [STAGE, STEPS, ROWS].map(|counter| self.words()[counter].load(Relaxed))
    }

    pub fn write(&self, at: usize, values: &[u64]) {
        for (word, &value) in self.words()[COUNTER_WORDS + at..].iter().zip(values) {
            word.store(value, Relaxed);
        }
    }

    pub fn read(&self, at: usize, values: &mut [u64]) {
        for (word, value) in self.words()[COUNTER_WORDS + at..].iter().zip(values) {
            *value = word.load(Relaxed);
        }
    }
}
