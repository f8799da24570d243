//! The reference controller as a shared library that does not depend on the bench.
//!
//! So a mutant of it builds in seconds, and a bench that was built once judges it. See
//! `docs/detection.md`.
#![allow(unsafe_code, reason = "exports symbols")]

use brakebench_controller::{Calibration, Controller, Inputs, Memory, Nameplate, PARAMETERS, Wide};
pub use brakebench_firmware::{Answer, Words};

/// Room for the words of any value that is passed.
pub type Record = [u32; 256];

/// Puts `value` at the start of `record`.
pub fn put(mut value: impl Words, record: &mut Record) {
    let mut words = record.iter_mut();
    value.walk(&mut |word| *words.next().expect("a record has room") = *word);
}

/// What [`put`] left in `record`, read over `blank`.
pub fn take<T: Words>(mut blank: T, record: &Record) -> T {
    let mut words = record.iter();
    blank.walk(&mut |word| *word = *words.next().expect("a record has room"));
    blank
}

/// What a controller is told at power-on.
pub struct Start {
    /// The car.
    pub nameplate: Nameplate,
    /// Whether ABS and ESC are switched on.
    pub switches: [bool; 2],
    /// Those of [`PARAMETERS`] that the scenario sets.
    pub overrides: [Option<Wide>; PARAMETERS.len()],
    /// What [`mutant_stop`] left, a byte in each word.
    pub memory: Option<[u32; Memory::BYTES]>,
}

impl Words for Start {
    fn walk(&mut self, each: &mut dyn FnMut(&mut u32)) {
        self.nameplate.walk(each);
        self.switches.walk(each);
        self.overrides.walk(each);
        self.memory.walk(each);
    }
}

/// A controller for a [`Start`], unless it refuses.
#[unsafe(no_mangle)]
pub extern "C" fn mutant_start(record: &Record) -> Option<Box<Controller>> {
    let blank = Start {
        nameplate: Nameplate::SEDAN,
        switches: [false; 2],
        overrides: [None; PARAMETERS.len()],
        memory: None,
    };
    let start = take(blank, record);
    let [abs, esc] = start.switches;
    let mut calibration = Calibration::new(&start.nameplate, abs, esc).ok()?;
    for (parameter, value) in PARAMETERS.iter().zip(start.overrides) {
        if let Some(value) = value {
            calibration.set(parameter.name, value).ok()?;
        }
    }
    let bytes = Vec::from_iter(start.memory.iter().flatten().map(|&word| word as u8));
    let memory = Memory::from_bytes(&bytes);
    Some(Box::new(Controller::remembering(&calibration, memory)))
}

/// Replaces the [`Inputs`] in `record` by their [`Answer`].
#[unsafe(no_mangle)]
pub extern "C" fn mutant_step(controller: &mut Controller, record: &mut Record) {
    let outputs = controller.step(&take(Inputs::default(), record));
    let signals = controller.signals();
    put(Answer { outputs, signals }, record);
}

/// Ends a controller, and leaves its memory in `record`.
#[unsafe(no_mangle)]
pub extern "C" fn mutant_stop(controller: Box<Controller>, record: &mut Record) {
    put(controller.memory().to_bytes().map(u32::from), record);
}
