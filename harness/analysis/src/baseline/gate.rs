//! Whether a figure has moved by more than noise explains.
//!
//! A run looks at its seeds several times, doubling them while a regression is suspected. An early
//! look may let a scenario pass, but only the last raises an alarm at the stated chance, so looking
//! again adds no false alarms. The exception is a change far beyond doubt.

use brakebench_reports::{Better, Change, Outlier, Share, Spread};
use brakebench_sim::judge::Tolerance;

use super::file::as_stored;
use crate::samples::common_seeds;
use crate::statistics::{Mean, chance_of_excess};

/// A change is beyond doubt if noise explains it with this share of a test's chance.
const BEYOND_DOUBT: f64 = 1e-4;
/// A rise in the share of seeds that fail deserves more seeds if luck explains it less often.
const SUSPICIOUS_CHANCE: f64 = 0.02;

/// Where rare bad runs make most of the spread, one set of seeds can show this many times as much as
/// another.
const SPREAD_ALLOWANCE: f64 = 2.0;

/// Single runs of an ABS have far longer tails than a normal distribution. One run is therefore an
/// outlier only if it is beyond the worst accepted one by this many times its normal prediction bound.
const OUTLIER_ALLOWANCE: f64 = 2.0;

/// Ours: outliers recur if there are this many, and luck would have kept them out of the accepted
/// seeds less often than [`RECURRENCE_CHANCE`].
const LEAST_RECURRENCE: usize = 3;
const RECURRENCE_CHANCE: f64 = 0.01;

/// Which outliers fail the gate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutlierRule {
    /// One is enough, as a check must hold at every seed.
    Any,
    /// They must recur. Among thousands of metrics, some have a rare bad run that the accepted
    /// seeds missed, and any harmless change may bring it out.
    Recurring,
}

/// How sure a regression is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    None,
    /// More seeds are to decide, if there are any left.
    Suspected,
    /// More seeds would not change the verdict.
    Certain,
}

/// How one figure's mean has moved.
pub struct Shift {
    pub before: f64,
    /// `None` if it has gone missing.
    pub now: Option<f64>,
    /// Whether those means are of the seeds that both sides have, and not of all.
    is_paired: bool,
    pub allowed: f64,
    /// The judgement if no more seeds are run.
    pub change: Change,
    pub certainty: Certainty,
    pub outlier: Option<Outlier>,
}

/// The tests between one entry's seeds and a run's.
pub struct Gate<'a> {
    /// The place of each seed that both have, in the entry and in the run.
    common: Vec<[usize; 2]>,
    /// Those of the run.
    seeds: &'a [u64],
    /// The chance of a false alarm that each figure may take.
    chance: f64,
    /// Whether the controller repeats the accepted runs exactly. Asking may cost runs.
    pub is_unchanged: &'a dyn Fn() -> bool,
}

pub fn mean(values: &[Option<f64>]) -> Option<Mean> {
    Mean::of(values.iter().flatten().map(|&value| as_stored(value)))
}

/// Whether `spread_factor` times the noise of `accepted` may move the mean of a run with `seeds` beyond the cap.
pub fn is_too_noisy(
    accepted: &[Option<f64>],
    tolerance: &Tolerance,
    seeds: usize,
    chance: f64,
    spread_factor: f64,
) -> bool {
    mean(accepted).is_some_and(|mean| {
        spread_factor * mean.forecast_bound(seeds, chance / 2.0) > tolerance.cap_at(mean.value)
    })
}

impl<'a> Gate<'a> {
    pub fn new(
        accepted_seeds: &[u64],
        seeds: &'a [u64],
        chance: f64,
        is_unchanged: &'a dyn Fn() -> bool,
    ) -> Self {
        Self {
            common: common_seeds(accepted_seeds, seeds),
            seeds,
            chance,
            is_unchanged,
        }
    }

    /// The move from the `accepted` values to the `current`; `None` if none were accepted. It is
    /// worse if the mean is, or if the seeds that lie far beyond all accepted ones meet `rule`.
    pub fn shift(
        &self,
        values: [&[Option<f64>]; 2],
        better: Better,
        bounds @ [_, cap]: [f64; 2],
        rule: OutlierRule,
    ) -> Option<Shift> {
        let mut shift = self.shift_of_mean(values, better, bounds)?;
        if shift.change == Change::Worse
            && let Some(Outlier { value, allowed, .. }) = self.outlier(values, better, cap)
            && (self.is_unchanged)()
        {
            // The outliers of unchanged code are no regression, so neither is what they add to its mean.
            let usual = |own: &Option<f64>| {
                own.map(|own| {
                    if (own - allowed) * (value - allowed) > 0.0 {
                        shift.before
                    } else {
                        own
                    }
                })
            };
            let current = Vec::from_iter(values[1].iter().map(usual));
            let without = self.shift_of_mean([values[0], &current], better, bounds)?;
            if without.change != Change::Worse {
                (shift.change, shift.certainty) = (Change::Unchanged, without.certainty);
            }
        }
        if shift.change != Change::Worse {
            // Code that repeats the accepted runs had this seed's result in it when it was accepted.
            shift.outlier = (self.outlier(values, better, cap)).filter(|_| !(self.is_unchanged)());
        }
        let recurs = |outliers: usize| {
            let [accepted, now] = [(0, values[0].len()), (outliers, values[1].len())]
                .map(|(failed, seeds)| Share { failed, seeds });
            outliers >= LEAST_RECURRENCE && chance_of_excess(now, accepted) < RECURRENCE_CHANCE
        };
        match shift.outlier {
            Some(outlier) if rule == OutlierRule::Any || recurs(outlier.seeds) => {
                (shift.change, shift.certainty) = (Change::Worse, Certainty::Certain);
            }
            Some(_) => shift.certainty = shift.certainty.max(Certainty::Suspected),
            None => {}
        }
        Some(shift)
    }

    /// How the `current` and the `accepted` values scatter, at the seeds whose means `shift` compares.
    pub fn spreads(
        &self,
        [accepted, current]: [&[Option<f64>]; 2],
        shift: &Shift,
    ) -> Option<[Spread; 2]> {
        let [before, now] = match shift.is_paired {
            true => [0, 1].map(|side| {
                Spread::of(self.paired_values(accepted, current).map(|pair| pair[side]))
            }),
            false => [accepted, current].map(|values| Spread::of(values.iter().flatten().copied())),
        };
        Some([now?, before?])
    }

    fn paired_values(
        &self,
        accepted: &[Option<f64>],
        current: &[Option<f64>],
    ) -> impl Iterator<Item = [f64; 2]> {
        let pair =
            |&[before, now]: &[usize; 2]| Some([accepted[before]?, current[now]?].map(as_stored));
        self.common.iter().filter_map(pair)
    }

    /// The worst seed, if it is far beyond all accepted ones. A mean would hide it.
    fn outlier(
        &self,
        [accepted, current]: [&[Option<f64>]; 2],
        better: Better,
        cap: f64,
    ) -> Option<Outlier> {
        // One accepted value tells nothing of the spread.
        let before = mean(accepted).filter(|mean| mean.count > 1)?;
        let noise = before.forecast_bound(1, self.chance / self.seeds.len() as f64);
        let leeway = cap.max(OUTLIER_ALLOWANCE * noise);
        let worse_signs: &[f64] = match better {
            Better::Lower => &[1.0],
            Better::Higher => &[-1.0],
            Better::Neither => &[1.0, -1.0],
        };
        worse_signs.iter().find_map(|sign| {
            let worst = |values: &[Option<f64>]| {
                let present = (values.iter().enumerate())
                    .filter_map(|(place, value)| Some((place, as_stored((*value)?))));
                present.min_by(|a, b| (sign * b.1).total_cmp(&(sign * a.1)))
            };
            let ((_, accepted_worst), (place, value)) = (worst(accepted)?, worst(current)?);
            let is_beyond = |value: &&f64| sign * (as_stored(**value) - accepted_worst) > leeway;
            let seeds = current.iter().flatten().filter(is_beyond).count();
            (seeds > 0).then(|| Outlier {
                seeds,
                seed: self.seeds[place],
                value,
                accepted_worst,
                allowed: accepted_worst + sign * leeway,
            })
        })
    }

    fn shift_of_mean(
        &self,
        [accepted, current]: [&[Option<f64>]; 2],
        better: Better,
        [floor, cap]: [f64; 2],
    ) -> Option<Shift> {
        let before = mean(accepted)?;
        let had_every_seed = before.count == accepted.len();
        // A figure that every accepted run had must not go missing, as when a stop no longer ends.
        let is_kept =
            |now: &Mean| !had_every_seed || now.count == current.len() || (self.is_unchanged)();
        let Some(now) = mean(current).filter(is_kept) else {
            let (change, certainty) = match had_every_seed {
                true => (Change::Worse, Certainty::Certain),
                false => (Change::Unchanged, Certainty::None),
            };
            return Some(Shift {
                before: before.value,
                now: None,
                is_paired: false,
                allowed: floor,
                change,
                certainty,
                outlier: None,
            });
        };
        let test = MeanTest {
            better,
            floor,
            cap,
            // A figure with no direction can raise an alarm on either side.
            chance: self.chance / if better == Better::Neither { 2.0 } else { 1.0 },
        };
        // The spread of a controller that has become noisier must not hide a change beyond the cap.
        let unpaired = |before: Mean, now: Mean, chance: f64| {
            let accepted_noise = SPREAD_ALLOWANCE * before.forecast_bound(now.count, chance / 2.0);
            before
                .noise_bound(now, chance / 2.0)
                .min(accepted_noise.max(cap))
        };
        let Some([common_before, common_now, difference]) = self.pairs(accepted, current) else {
            return Some(test.of([before, now], |chance| unpaired(before, now, chance)));
        };

        // With equal seeds each run has the same sensor errors as the accepted one. Their
        // differences then show a change that the spread between seeds would hide, unless ABS has
        // scrambled them.
        let has_own_seeds = self.common.len() < current.len();
        let mut paired = test.of([common_before, common_now], |chance| match has_own_seeds {
            true => difference.bound(chance / 2.0),
            false => unpaired(common_before, common_now, chance / 2.0)
                .min(difference.bound(chance / 2.0)),
        });
        let is_shown_by_pairs = paired.change == Change::Worse
            && difference.value.abs() > difference.bound(test.chance / 2.0);
        if is_shown_by_pairs && self.common.len() == accepted.len() {
            paired.certainty = Certainty::Certain;
        }
        Some(match has_own_seeds && paired.change != Change::Worse {
            true => test.of([before, now], |chance| unpaired(before, now, chance / 2.0)),
            false => Shift {
                is_paired: true,
                ..paired
            },
        })
    }

    /// The means before and now, and of their differences, over the seeds that have both.
    fn pairs(&self, accepted: &[Option<f64>], current: &[Option<f64>]) -> Option<[Mean; 3]> {
        let pairs = Vec::from_iter(self.paired_values(accepted, current));
        let mean =
            |of: fn(&[f64; 2]) -> f64| Mean::of(pairs.iter().map(of)).filter(|mean| mean.count > 1);
        Some([
            mean(|pair| pair[0])?,
            mean(|pair| pair[1])?,
            mean(|pair| pair[1] - pair[0])?,
        ])
    }

    /// Whether something fails at more of the seeds than it did, if no more are run, and how surely.
    pub fn fails_more_often(&self, accepted: Share, now: Share) -> (bool, Certainty) {
        let luck = chance_of_excess(now, accepted);
        let certainty = match luck {
            _ if luck < self.chance * BEYOND_DOUBT => Certainty::Certain,
            _ if luck < self.chance.max(SUSPICIOUS_CHANCE) => Certainty::Suspected,
            _ => Certainty::None,
        };
        (luck < self.chance, certainty)
    }

    /// Whether the run has the same seeds as the entry, or the first of them, and fails at the same.
    pub fn repeats(&self, accepted: &[bool], now: &[bool]) -> bool {
        let is_same = |&[before, place]: &[usize; 2]| accepted[before] == now[place];
        self.common.len() == now.len() && self.common.iter().all(is_same)
    }
}

/// What is asked of one figure's mean.
struct MeanTest {
    better: Better,
    floor: f64,
    cap: f64,
    chance: f64,
}

impl MeanTest {
    /// `noise` tells how far noise alone moves the mean, but with a given chance.
    fn of(&self, [before, now]: [Mean; 2], noise: impl Fn(f64) -> f64) -> Shift {
        let rise = now.value - before.value;
        let loss = match self.better {
            Better::Lower => rise,
            Better::Higher => -rise,
            Better::Neither => rise.abs(),
        };
        let allowed = noise(self.chance).max(self.floor);
        Shift {
            before: before.value,
            now: Some(now.value),
            is_paired: false,
            allowed,
            outlier: None,
            change: match loss {
                _ if loss > allowed => Change::Worse,
                _ if loss < -allowed => Change::Better,
                _ => Change::Unchanged,
            },
            certainty: match loss {
                // A loss that is just the cap shows as less in half of all first looks.
                _ if loss <= (allowed.min(self.cap) / 2.0).max(self.floor) => Certainty::None,
                _ if loss > allowed.max(before.noise_bound(now, self.chance * BEYOND_DOUBT)) => {
                    Certainty::Certain
                }
                _ => Certainty::Suspected,
            },
        }
    }
}
