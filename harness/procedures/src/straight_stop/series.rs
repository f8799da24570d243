//! The stops made in one state of the car, and which of them is the best.

use brakebench_plant::Vehicle;
use brakebench_reports::Metric;
use brakebench_sim::judge::judge_trace;

use super::cases::TestCase;
use super::rules::StopRules;
use crate::shared::car::with_pedal;
use crate::shared::lamp::Lamp;
use crate::shared::stop::pedal_search::{locking_bar, search_pedal};
use crate::shared::stop::{StopStability, stop_in};
use crate::shared::{Abort, ProvingGround, RunRecord};

/// The figures of one stop.
#[derive(Clone)]
pub struct StopResult {
    pub label: String,
    pub speed_kph: f64,
    pub distance_m: Result<f64, String>,
    pub limit_m: f64,
    pub mfdd_mps2: Result<f64, String>,
    pub build_up_s: Result<f64, String>,
    pub stability: StopStability,
    pub lamp_lit: Result<f64, String>,
    /// Whether it had the right speed and was clean.
    pub counts: bool,
}

impl StopResult {
    /// Above 1 if it misses a limit.
    fn share_of_limits(&self, rules: &StopRules) -> f64 {
        let distance = (self.distance_m.as_ref()).map_or(f64::INFINITY, |m| m / self.limit_m);
        let mfdd = |least| (self.mfdd_mps2.as_ref()).map_or(f64::INFINITY, |mfdd| least / mfdd);
        distance.max(rules.least_mfdd_mps2.map_or(0.0, mfdd))
    }
}

/// The stops made in one state of the car, of which one decides.
pub struct StopSeries<'a> {
    pub rules: &'a StopRules,
    pub car: &'a Vehicle,
    pub speed_kph: f64,
    /// Whether the controller has power, and so can light the lamp.
    pub has_lamp: bool,
    pub rows: Vec<StopResult>,
    pub best: Option<(StopResult, RunRecord)>,
}

impl<'a> StopSeries<'a> {
    pub fn new(rules: &'a StopRules, car: &'a Vehicle, speed_kph: f64, has_lamp: bool) -> Self {
        Self {
            rules,
            car,
            speed_kph,
            has_lamp,
            rows: Vec::new(),
            best: None,
        }
    }

    /// Evaluates a stop, and says whether it was clean.
    pub fn add(&mut self, record: RunRecord) -> Result<bool, Abort> {
        let (stop, metrics) = (stop_in(&record)?, judge_trace(&record.trace, &[]).0);
        let metric = |name: &str| {
            let found = metrics.iter().find(|metric| metric.name == name);
            found
                .map(|Metric { value, .. }| value.clone().map_err(|reason| reason.to_string()))
                .expect("it is a standard metric")
        };
        let (speed_kph, stability) = (stop.initial_kph(), StopStability::of(&stop, self.car));
        let is_clean = stability.is_clean();
        let level_mps2 = self.rules.least_mfdd_mps2;
        let built_s =
            level_mps2.and_then(|level| stop.deceleration_mps2().rises_to(level, stop.onset_s));
        let warns = |lamp: Lamp| lamp.warns([stop.onset_s, stop.end_s], self.rules.lamp_may_flash);
        let lamp_lit = (Lamp::of(&record).map(|lamp| u8::from(warns(lamp)).into()))
            .map_err(|_| "the signal `controller.warning_lamp` is missing or has gaps".into());
        let speeds_kph = StopRules::least_kph(self.speed_kph)..=StopRules::most_kph(self.speed_kph);
        let row = StopResult {
            label: record.label.clone(),
            speed_kph,
            distance_m: metric("stopping_distance_m"),
            limit_m: self.rules.limit_m(speed_kph),
            mfdd_mps2: metric("mfdd_mps2"),
            build_up_s: (built_s.map(|time_s| time_s - stop.onset_s))
                .ok_or_else(|| "the prescribed deceleration was never reached".into()),
            stability,
            lamp_lit,
            counts: is_clean && speeds_kph.contains(&speed_kph),
        };
        let rank = |row: &StopResult| (!row.counts, row.share_of_limits(self.rules));
        if (self.best.as_ref()).is_none_or(|(best, _)| rank(&row) < rank(best)) {
            self.best = Some((row.clone(), record));
        }
        self.rows.push(row);
        Ok(is_clean)
    }

    /// A full pedal, and the hardest clean constant one if that does not pass.
    pub fn make(
        &mut self,
        ground: &mut ProvingGround<'_>,
        case: &TestCase,
        full_bar: f64,
    ) -> Result<(), Abort> {
        let run = |label: String, bar| {
            let scenario = with_pedal(case.scenario.clone(), bar, case.pedal_s);
            (format!("{}{label}", case.prefix), scenario)
        };
        let full = run("full pedal".into(), full_bar);
        let is_clean = ground.run(vec![full], |record| self.add(record))?[0];
        if is_clean && self.rows[0].share_of_limits(self.rules) <= 1.0 {
            return Ok(());
        }
        let [front_bar, rear_bar] = locking_bar(&case.scenario, case.sound_share);
        search_pedal(front_bar.min(rear_bar), full_bar, |bars| {
            let runs = bars.iter().map(|&bar| run(format!("{bar:.1} bar"), bar));
            ground.run(runs.collect(), |record| self.add(record))
        })
    }
}
