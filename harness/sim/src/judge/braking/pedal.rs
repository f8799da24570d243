//! Which application of the pedal begins the stop under test. Every threshold is ours.

mod from_speed;

use brakebench_logs::statistics::quantile;
use brakebench_logs::{Sampled, StoredColumn, Trace};

/// The pedal has clearly moved once it makes this much more pressure, and more than its noise.
const PRESSED_BAR: f64 = 2.0;
/// No sensor's offset is larger, so a pedal that never reads less is down throughout.
const MOST_OFFSET_BAR: f64 = 10.0;
/// No foot is quicker.
const SHORTEST_PRESS_S: f64 = 0.04;
/// A release shorter than the first is always part of a stop, and one longer than the second never.
const PUMPING_S: [f64; 2] = [0.3, 3.0];
/// A hard application that the next follows within this is no tap.
const STROKE_S: f64 = 1.0;
/// A tap takes off less than this share of the speed.
const TAP_SHARE: f64 = 0.05;
/// A stop that ends near rest takes off this share of the speed.
const STOP_SHARE: f64 = 0.9;
/// Without a pedal, a smaller loss of speed is no stop.
const LEAST_STOP_MPS: f64 = 2.0;

/// From the first movement of the pedal to its release, in samples.
#[derive(Clone, Copy, PartialEq)]
struct Application {
    onset: usize,
    end: usize,
    /// Whether the pedal was down at the first sample already.
    is_cut: bool,
}

struct Pedal {
    bar: Sampled<StoredColumn>,
    /// Zero if it was not logged.
    speed_mps: Sampled<StoredColumn>,
    /// Whether the pressure only stands in for one that was not logged.
    is_inferred: bool,
}

impl Pedal {
    fn of(trace: &Trace) -> Result<Self, String> {
        const PEDAL: &str = "master_pressure_bar";
        let speed_mps = Sampled::stored(trace, "speed_mps").map(|speed| speed.map(f64::abs));
        let is_inferred = trace.column_index(PEDAL).is_none();
        let bar = match &speed_mps {
            Ok(speed_mps) if is_inferred => from_speed::pressure_bar(speed_mps),
            _ => Sampled::stored(trace, PEDAL)?,
        };
        Ok(Self {
            speed_mps: speed_mps.unwrap_or_else(|_| bar.map(|_| 0.0)),
            bar,
            is_inferred,
        })
    }

    /// What the released pedal reads, and the standard deviation of its noise.
    fn released_bar(&self) -> [f64; 2] {
        let values = &self.bar.values;
        let means = self.bar.moving_average(0.1).values;
        let lowest_bar = means.iter().fold(f64::INFINITY, f64::min).max(0.0);
        if lowest_bar > MOST_OFFSET_BAR {
            return [0.0; 2];
        }
        let low = values.iter().filter(|&bar| bar <= lowest_bar + PRESSED_BAR);
        let released_bar = quantile(low.clone(), 0.5);
        // Pressing only adds, so the readings below tell the noise.
        let below = low
            .filter(|&bar| bar <= released_bar)
            .map(|bar| released_bar - bar);
        [released_bar, 1.5 * quantile(below, 0.5)]
    }

    fn applications(&self) -> Vec<Application> {
        let (values, [released_bar, noise_bar]) = (&self.bar.values, self.released_bar());
        let is_down = |at: usize| values.at(at) > released_bar + PRESSED_BAR.max(5.0 * noise_bar);
        let (mut all, mut end) = (Vec::<Application>::new(), 0);
        while let Some(start) = (end..values.rows()).find(|&at| is_down(at)) {
            end = (start..values.rows())
                .find(|&at| !is_down(at))
                .unwrap_or(values.rows());
            if self.seconds(end - start) < SHORTEST_PRESS_S {
                continue;
            }
            // Back to the foot of the rise, over the steps and the noise on it.
            let earliest = all.last().map_or(0, |last| last.end);
            let recent = start
                .saturating_sub((1.0 / self.bar.period_s) as usize)
                .max(earliest);
            let resting_bar = quantile(values.within(recent..start), 0.5).max(released_bar);
            let is_rising = |at: usize| {
                values.at(at) > resting_bar + 1.5 * noise_bar
                    || values.at(at) > released_bar + 1.5 * noise_bar
                        && values.at(at - 1) < values.at(at)
            };
            let onset = (earliest + 1..=start)
                .rfind(|&at| !is_rising(at))
                .unwrap_or(earliest);
            let onset = match self.is_inferred {
                true => from_speed::onset(&self.speed_mps, earliest, onset).min(end - 1),
                false => onset,
            };
            all.push(Application {
                onset,
                end: end - 1,
                is_cut: start == 0,
            });
        }
        all
    }

    fn seconds(&self, samples: usize) -> f64 {
        samples as f64 * self.bar.period_s
    }

    /// The speed that it takes off.
    fn shed_mps(&self, Application { onset, end, .. }: Application) -> f64 {
        let speeds_mps = self.speed_mps.values.within(onset..end + 1);
        self.speed_mps.values.at(onset) - speeds_mps.fold(f64::INFINITY, f64::min)
    }

    /// Whether the driver only pumped the pedal between two applications that follow each other.
    fn is_pumped(&self, earlier: Application, later: Application) -> bool {
        let released_s = self.seconds(later.onset - earlier.end);
        let [first_mps, released_mps, next_mps] =
            [earlier.onset, earlier.end, later.onset].map(|at| self.speed_mps.values.at(at));
        let has_driven_on = next_mps > (released_mps + 1.0).max((1.0 - TAP_SHARE) * first_mps);
        // The strokes of a driver who pumps take off little too, but are alike, or hard and quick.
        let [earlier_bar, later_bar] = [earlier, later]
            .map(|each| (self.bar).peak(self.bar.time_s(each.onset), self.bar.time_s(each.end)));
        let is_stroke = earlier_bar > later_bar / 2.0 && released_s <= STROKE_S;
        // Without a pedal, a tap looks like brakes that let go too early.
        let is_tap = !is_stroke
            && !self.is_inferred
            && self.shed_mps(earlier) <= (TAP_SHARE * first_mps).min(self.shed_mps(later) / 4.0);
        released_s < PUMPING_S[0] || released_s <= PUMPING_S[1] && !has_driven_on && !is_tap
    }

    /// The applications, with those of one stop joined.
    fn brakings(&self) -> Vec<Application> {
        let all = self.applications();
        let stops = all.chunk_by(|&earlier, &later| self.is_pumped(earlier, later));
        let joined = stops.map(|strokes| Application {
            end: strokes[strokes.len() - 1].end,
            ..strokes[0]
        });
        // A car slows in a bend or a spin too, so only a stop tells of the brakes.
        let is_stop = |&braking: &Application| {
            self.ends_near_rest(braking) && self.shed_mps(braking) >= LEAST_STOP_MPS
        };
        Vec::from_iter(joined.filter(|braking| !self.is_inferred || is_stop(braking)))
    }

    fn ends_near_rest(&self, braking: Application) -> bool {
        self.shed_mps(braking) >= STOP_SHARE * self.speed_mps.values.at(braking.onset)
    }

    /// The first of those that take off most speed. One that does not end near rest counts half.
    fn under_test(&self, brakings: &[Application]) -> Option<Application> {
        let weight = |braking: Application| {
            let shed_mps = self.shed_mps(braking);
            if self.ends_near_rest(braking) {
                shed_mps
            } else {
                shed_mps / 2.0
            }
        };
        let most = brakings.iter().copied().map(weight).fold(0.0, f64::max);
        brakings
            .iter()
            .copied()
            .find(|&braking| weight(braking) >= 0.9 * most)
    }
}

const CUT: &str = "the pedal is down from the first row, so the start of the stop is not recorded";

/// When `master_pressure_bar` began to rise for the stop under test, or without that signal, when
/// the car began to slow.
pub fn pedal_onset_s(trace: &Trace) -> Result<f64, String> {
    let pedal = Pedal::of(trace)?;
    match pedal.under_test(&pedal.brakings()) {
        None if pedal.is_inferred => Err(
            "there is no `master_pressure_bar` signal, and the car never brakes to a stop".into(),
        ),
        None => Err("the pedal never moved".into()),
        Some(stop) if stop.is_cut && pedal.is_inferred => {
            Err("the car slows from the first row, so the start of the stop is not recorded".into())
        }
        Some(stop) if stop.is_cut => Err(CUT.into()),
        Some(stop) => Ok(pedal.bar.time_s(stop.onset)),
    }
}

/// The same for every stop whose start is recorded: that one first, and then the others in turn.
pub fn pedal_onsets_s(trace: &Trace) -> Vec<f64> {
    let Ok(pedal) = Pedal::of(trace) else {
        return Vec::new();
    };
    let mut brakings = pedal.brakings();
    let likeliest = pedal.under_test(&brakings);
    brakings.retain(|braking| !braking.is_cut);
    brakings.sort_by_key(|&braking| Some(braking) != likeliest);
    Vec::from_iter(
        brakings
            .iter()
            .map(|braking| pedal.bar.time_s(braking.onset)),
    )
}

/// Which stop is judged, if the pedal leaves any doubt.
pub fn pedal_remark(trace: &Trace) -> Option<String> {
    let pedal = Pedal::of(trace).ok().filter(|pedal| !pedal.is_inferred)?;
    let brakings = pedal.brakings();
    let stop = pedal.under_test(&brakings)?;
    if stop.is_cut {
        return (pedal.shed_mps(stop) > 1.0).then(|| CUT.into());
    }
    let other = brakings.iter().find(|&&braking| braking != stop)?;
    let [stop_s, other_s] = [stop.onset, other.onset].map(|at| pedal.bar.time_s(at));
    let more = if brakings.len() > 2 {
        " or any other"
    } else {
        ""
    };
    Some(format!(
        "the stop is measured from the pedal at {stop_s:.2} s, not from its application at {other_s:.2} s{more}"
    ))
}
