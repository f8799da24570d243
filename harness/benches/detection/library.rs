//! A build of the reference controller from `bindings/mutant`, loaded into this process.
#![allow(unsafe_code, reason = "calls a shared library")]

use std::ffi::c_void;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use brakebench::ecu::{Controller, Description, Failure, Reference, Refusal, Setup, Software};
use brakebench::signal::{Command, Sensed};
use brakebench_controller::{Fix, Memory, Outputs, PARAMETERS, SIGNAL_NAMES, Wide};
use brakebench_mutant::{Answer, Record, Start, Words, put, take};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub struct Library {
    start: extern "C" fn(&Record) -> *mut c_void,
    step: extern "C" fn(*mut c_void, &mut Record),
    stop: extern "C" fn(*mut c_void, &mut Record),
    /// Sums of a hash for each run: of its commands, and of its reported signals.
    said: [AtomicU64; 2],
}

impl Library {
    pub fn open(path: &Path) -> &'static Self {
        // SAFETY: `bindings/mutant` defines these, and the library is never unloaded.
        unsafe {
            let library = libloading::Library::new(path).expect("it is a library");
            let library = Box::leak(Box::new(library));
            Box::leak(Box::new(Self {
                start: *library.get("mutant_start").expect("it is a mutant"),
                step: *library.get("mutant_step").expect("it is a mutant"),
                stop: *library.get("mutant_stop").expect("it is a mutant"),
                said: Default::default(),
            }))
        }
    }

    /// Equal for builds that have given equal commands, and equal signals.
    pub fn said(&self) -> [u64; 2] {
        self.said.each_ref().map(|sum| sum.load(Ordering::Relaxed))
    }
}

impl Software for &'static Library {
    fn describe(&self) -> &Description {
        Reference.describe()
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        let given = |name| setup.calibration.get(name).copied();
        let memory = <[u8; Memory::BYTES]>::try_from(setup.memory).ok();
        let start = Start {
            nameplate: *Reference::calibration(setup)?.nameplate(),
            switches: [setup.abs, setup.esc],
            overrides: std::array::from_fn(|at| given(PARAMETERS[at].name).map(Wide::from_num)),
            memory: memory.map(|bytes| bytes.map(u32::from)),
        };
        let mut record = [0; _];
        put(start, &mut record);
        let state = (self.start)(&record);
        if state.is_null() {
            return Err(Failure("it refuses the car".into()).into());
        }
        let mut command_words = 0;
        { Outputs::PASSIVE }.walk(&mut |_| command_words += 1);
        Ok(Box::new(Running {
            library: self,
            state: Some(state),
            record,
            answer: Answer {
                outputs: Outputs::PASSIVE,
                signals: [Fix::ZERO; SIGNAL_NAMES.len()],
            },
            command_words,
            said: [0; 2],
        }))
    }
}

struct Running {
    library: &'static Library,
    /// Until it is shut down.
    state: Option<*mut c_void>,
    record: Record,
    answer: Answer,
    /// How many words of an answer come before its signals.
    command_words: usize,
    said: [u64; 2],
}

impl Controller for Running {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        put(Reference::inputs(sensed), &mut self.record);
        (self.library.step)(self.state.expect("it runs"), &mut self.record);
        self.answer = take(self.answer, &self.record);
        let (commands, rest) = self.record.split_at(self.command_words);
        for (hash, words) in self
            .said
            .iter_mut()
            .zip([commands, &rest[..SIGNAL_NAMES.len()]])
        {
            *hash = xxh3_64_with_seed(bytemuck::cast_slice(words), *hash);
        }
        Ok(Reference::command(&self.answer.outputs))
    }

    fn signals(&self, values: &mut [f64]) {
        for (value, signal) in values.iter_mut().zip(self.answer.signals) {
            *value = f64::from(signal.to_bits()) / f64::from(Fix::ONE.to_bits());
        }
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        if let Some(state) = self.state.take() {
            (self.library.stop)(state, &mut self.record);
        }
        let words = take([0_u32; Memory::BYTES], &self.record);
        Ok(words.map(|word| word as u8).into())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.shut_down();
        for (sum, hash) in self.library.said.iter().zip(self.said) {
            sum.fetch_add(hash, Ordering::Relaxed);
        }
    }
}
