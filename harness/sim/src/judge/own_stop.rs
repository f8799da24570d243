//! A stop that the controller begins by itself, with the pedal up. Every threshold is ours.

use super::Columns;
use super::stop::StopProgress;

/// With more than these, a wheel is braked.
const BRAKED_BAR: f64 = 2.0;
const BRAKED_N: f64 = 200.0;
/// A request for no more than this only keeps the pads at the disc.
const TOUCHING_NM: f64 = 20.0;
/// A controller that lets go for longer has ended its braking.
const LONGEST_PAUSE_S: f64 = 0.3;

/// Follows each intervention, until one that has braked both wheels of an axle brings the car to rest.
pub struct OwnStop {
    /// The columns `intervention` and `master_pressure_bar`.
    columns: Option<[usize; 2]>,
    /// The column of each brake, and the value above which it acts.
    brakes: Vec<(usize, f64)>,
    /// The same of the requests and of `lower_drive`, if the controller makes requests.
    requests: Vec<(usize, f64)>,
    progress: StopProgress,
    /// When the present intervention was last seen.
    last_seen_s: Option<f64>,
    has_braked: bool,
    is_complete: bool,
}

impl OwnStop {
    pub fn new(columns: Columns<'_>) -> Self {
        let above = |name, least| {
            columns
                .of_wheels(name)
                .into_iter()
                .map(move |at| (at, least))
        };
        let brakes =
            above(["pressure_", "_bar"], BRAKED_BAR).chain(above(["clamp_force_", "_n"], BRAKED_N));
        let mut requests = Vec::from_iter(
            above(["controller.request_", "_bar"], BRAKED_BAR)
                .chain(above(["controller.request_", "_nm"], TOUCHING_NM)),
        );
        if !requests.is_empty() {
            requests.extend(columns.find("controller.lower_drive").map(|at| (at, 0.0)));
        }
        Self {
            requests,
            columns: (columns
                .find("intervention")
                .zip(columns.find("master_pressure_bar")))
            .map(Into::into),
            brakes: brakes.collect(),
            progress: StopProgress::new(columns, None),
            last_seen_s: None,
            has_braked: false,
            is_complete: false,
        }
    }

    #[inline]
    pub fn observe(&mut self, time_s: f64, row: &[f64]) {
        let Some([intervention, pedal]) = self.columns.filter(|_| !self.is_complete) else {
            return;
        };
        let acts = |&(at, least): &(usize, f64)| row[at] > least;
        let asks = || self.requests.is_empty() || self.requests.iter().any(acts);
        if row[intervention] > 0.0 && row[pedal] < BRAKED_BAR && asks() {
            if self.last_seen_s.replace(time_s).is_none() {
                self.progress.begin_anew_at(time_s);
                self.has_braked = false;
            }
        } else if (self.last_seen_s).is_none_or(|seen_s| time_s - seen_s > LONGEST_PAUSE_S) {
            self.last_seen_s = None;
            return;
        }
        self.has_braked |= self.brakes.chunks(2).any(|axle| axle.iter().all(acts));
        self.progress.observe(time_s, row);
        self.is_complete = self.has_braked && self.progress.has_ended();
    }

    /// The stop to measure: this one, if there was one and the pedal began none.
    pub fn or<'a>(&'a self, of_pedal: &'a StopProgress) -> &'a StopProgress {
        match self.is_complete && !of_pedal.has_begun() {
            true => &self.progress,
            false => of_pedal,
        }
    }
}
