//! Stops runs that are under way, in a process that must live on.
//!
//! An interrupted run has no outcome, so that nothing can record it as a failure. Its thread
//! unwinds instead, as far as [`Interrupt::catch`].

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

thread_local! {
    static WATCHED: RefCell<Option<Interrupt>> = const { RefCell::new(None) };
}

/// A request to stop, which its clones share.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

struct Unwinding;

impl Interrupt {
    /// Stops the runs of every thread that watches it.
    pub fn request(&self) {
        self.0.store(true, Relaxed);
    }

    /// Makes this thread's runs heed it.
    pub fn watch(&self) {
        WATCHED.set(Some(self.clone()));
    }

    /// What `work` gives, unless it is interrupted.
    pub fn catch<T>(work: impl FnOnce() -> T) -> Option<T> {
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(result) => Some(result),
            Err(cause) if cause.is::<Unwinding>() => None,
            Err(panic) => resume_unwind(panic),
        }
    }

    /// Goes no further if this thread has been asked to stop.
    pub fn heed() {
        if WATCHED.with_borrow(|watched| watched.as_ref().is_some_and(|it| it.0.load(Relaxed))) {
            resume_unwind(Box::new(Unwinding));
        }
    }
}
