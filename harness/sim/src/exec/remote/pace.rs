//! Holds the ECU's clock to the wall clock.

use std::time::{Duration, Instant};

use crate::exec::Interrupt;

/// A sleep may end this much late, so the rest of a wait is spent awake.
const AWAKE: Duration = Duration::from_micros(300);
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

/// When ticks are due. A late one does not move those after it, which then follow sooner.
#[derive(Default)]
pub struct Pace {
    /// The last tick on both clocks.
    last: Option<(u32, Instant)>,
}

impl Pace {
    /// Waits until the tick at `time_us` is due, and returns that moment. The first is due at once.
    pub fn wait_for(&mut self, time_us: u32) -> Instant {
        // A scenario may skip ticks, so they are not counted.
        let due = self.last.map_or_else(Instant::now, |(last_us, last)| {
            last + Duration::from_micros(time_us.wrapping_sub(last_us).into())
        });
        self.last = Some((time_us, due));
        while let Some(left) = due.checked_duration_since(Instant::now()) {
            match left.checked_sub(AWAKE) {
                Some(asleep) => std::thread::sleep(asleep.min(LONGEST_SLEEP)),
                None => std::hint::spin_loop(),
            }
            Interrupt::heed();
        }
        due
    }
}
