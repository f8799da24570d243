//! What the link did in one run.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use brakebench_reports::LinkTiming;

/// Ours. Deadlines are also counted within so long a stretch, or a long drive would excuse a
/// controller that is late throughout its stop.
pub const STRETCH_S: f64 = 10.0;

/// The ticks so far, which its clones share.
#[derive(Clone, Default)]
pub struct Tally(Arc<Mutex<Counts>>);

#[derive(Default)]
pub struct Counts {
    pub total: Option<LinkTiming>,
    /// The ticks whose answer alone took longer than the period.
    pub slow_answers: u64,
    /// The greatest share of deadlines that one stretch has missed.
    pub worst_stretch_percent: f64,
    /// The numbers of the ticks that the latest stretch has missed.
    recent_misses: VecDeque<u64>,
}

impl Tally {
    pub fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().expect("adding cannot panic")
    }
}

impl Counts {
    pub fn add(&mut self, tick: LinkTiming) {
        self.total = LinkTiming::total([self.total, Some(tick)]);
        self.slow_answers += u64::from(tick.latency_ms.most > tick.period_ms);
        if tick.missed_percent() > 0.0 {
            let (now, stretch) = (
                self.total.map_or(0, |total| total.ticks),
                STRETCH_S * 1e3 / tick.period_ms,
            );
            self.recent_misses.push_back(now);
            while (self
                .recent_misses
                .pop_front_if(|then| (now - *then) as f64 >= stretch))
            .is_some()
            {}
            let percent = 100.0 * self.recent_misses.len() as f64 / stretch;
            self.worst_stretch_percent = self.worst_stretch_percent.max(percent);
        }
    }
}

#[test]
fn a_long_quiet_drive_does_not_thin_out_the_misses_of_a_stop() {
    let mut counts = Counts::default();
    // One miss in each 10 s, and then 100 in a row.
    for number in 1..=60_100 {
        let missed_deadlines = u64::from(number % 2000 == 0 || number > 60_000);
        counts.add(LinkTiming {
            period_ms: 5.0,
            ticks: 1,
            real_time: Some(brakebench_reports::Deadlines {
                missed_deadlines,
                ..Default::default()
            }),
            ..LinkTiming::default()
        });
    }
    assert!(counts.total.unwrap().missed_percent() < 0.25);
    assert_eq!(counts.worst_stretch_percent, 100.0 * 101.0 / 2000.0);
}
