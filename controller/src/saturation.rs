//! Counts every operation that runs out of range.
//!
//! This is the crate's one global. An operator has nowhere else to report to, and no command
//! depends on it. A controller takes the difference over each of its steps.

/// A host runs many controllers at once, so there it is one for each thread.
#[cfg(not(target_os = "none"))]
mod counter {
    extern crate std;

    use core::cell::Cell;

    std::thread_local!(static COUNT: Cell<u32> = const { Cell::new(0) });

    #[inline]
    pub fn count() -> u32 {
        COUNT.get()
    }

    pub fn store(count: u32) {
        COUNT.set(count);
    }
}

#[cfg(target_os = "none")]
mod counter {
    use core::sync::atomic::{AtomicU32, Ordering};

    static COUNT: AtomicU32 = AtomicU32::new(0);

    #[inline]
    pub fn count() -> u32 {
        COUNT.load(Ordering::Relaxed)
    }

    pub fn store(count: u32) {
        COUNT.store(count, Ordering::Relaxed);
    }
}

/// Saturations so far; wraps.
pub use counter::count;

#[inline]
pub fn record() {
    counter::store(count().wrapping_add(1));
}
