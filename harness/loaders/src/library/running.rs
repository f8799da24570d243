//! A loaded copy of a library from one power-on to the next.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use brakebench_interface::{Command, Commander, Controller, Failure, Sensed, abi};

use super::image::Image;
use crate::guarded::Guarded;

/// An image and the memory that it is lent. Neither is ever freed.
#[derive(Clone, Copy)]
pub struct Board {
    pub image: Image,
    pub nvm: Guarded,
    own_signals: Guarded,
    outputs: Guarded,
    /// The address of each part of its state, with what that held before the first power-on.
    as_loaded: &'static [(usize, Vec<u8>)],
}

impl Board {
    /// # Safety
    /// `state` must be writable parts of `image`.
    pub unsafe fn new(image: Image, state: &[Range<usize>], lent: [Guarded; 3]) -> Self {
        let copy = |part: &Range<usize>| {
            let address = image.base + part.start;
            // SAFETY: the caller vouches for the place.
            let bytes = unsafe { std::slice::from_raw_parts(address as *const u8, part.len()) };
            (address, bytes.to_vec())
        };
        let [nvm, own_signals, outputs] = lent;
        Self {
            image,
            nvm,
            own_signals,
            outputs,
            as_loaded: Vec::from_iter(state.iter().map(copy)).leak(),
        }
    }

    fn check_bounds(&self) -> Result<(), Failure> {
        let lent = [&self.outputs, &self.nvm, &self.own_signals];
        (lent.into_iter().try_for_each(Guarded::check_bounds)).map_err(|lent| {
            let deed = lent.overrun().trim_end_matches(',');
            Failure(format!("the controller {deed}"))
        })
    }
}

/// The boards whose controllers have been switched off.
#[derive(Clone, Default)]
pub struct Idle(Arc<Mutex<Vec<Board>>>);

impl Idle {
    /// One of them, set back to how it was loaded.
    pub fn take(&self) -> Option<Board> {
        let mut board = self.0.lock().expect("taking cannot panic").pop()?;
        for (address, bytes) in board.as_loaded {
            // SAFETY: they were copied from there, and none of the image's code runs now.
            unsafe { (*address as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
        }
        board.own_signals.content().fill(0);
        Some(board)
    }
}

pub struct Running {
    pub board: Board,
    /// Where the board goes afterwards, if many runs share the process.
    pub idle: Option<Idle>,
    /// The controller's own, then any pressure requests.
    pub signals: Vec<f64>,
    pub commander: Commander,
}

impl Controller for Running {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        let mut outputs = abi::Outputs::new(&Command::PASSIVE, sensed);
        let (board, ours) = (&mut self.board, (&raw mut outputs).cast::<u8>());
        let size = board.outputs.content().len();
        // SAFETY: as in `Library::open`. Its outputs are the first `size` bytes of ours, which are plain numbers.
        unsafe {
            board.outputs.start.copy_from(ours, size);
            (board.image.step)(
                &sensed.into(),
                board.outputs.start.cast(),
                board.own_signals.start.cast(),
            );
            ours.copy_from(board.outputs.start, size);
        }
        if self.idle.is_none() {
            board.check_bounds()?;
        }
        let own = bytemuck::cast_slice(board.own_signals.content());
        self.signals[..own.len()].copy_from_slice(own);
        self.commander.command(sensed, &outputs, &mut self.signals)
    }

    fn signals(&self, values: &mut [f64]) {
        values.copy_from_slice(&self.signals);
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        if let Some(shutdown) = self.board.image.shutdown {
            // SAFETY: as in `Library::open`.
            unsafe { shutdown() };
        }
        self.board.check_bounds()?;
        Ok(self.board.nvm.content().to_vec())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(Idle(idle)) = &self.idle {
            // The bench then repeats each run alone, which finds the tick.
            if self.board.check_bounds().is_err() {
                std::process::exit(1);
            }
            idle.lock().expect("adding cannot panic").push(self.board);
        }
    }
}
