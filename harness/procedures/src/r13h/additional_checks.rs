//! UN R13-H Annex 6, 5.3: lock, both jumps of friction, and split friction.

mod criteria;
mod report;
mod runs;
mod validity;

use brakebench_plant::{GRAVITY_MPS2, Vehicle};
use brakebench_reports::Better::{Higher, Lower, Neither};
use brakebench_scenarios::{AbsCheck, AbsTest, Scenario};
use brakebench_sim::judge::MetricKind;

use super::axle_adhesion::AxleAdhesion;
use super::formulas::surface_k;
use super::{R13H_UNTESTED, is_laden};
use crate::shared::car::top_speed_kph;
use crate::shared::conditions::SPEED_ERROR;
use crate::shared::stop::full_braking::FullBraking;
use crate::shared::stop::{CYCLES, LANE, LOCK, YAW};
use crate::shared::{Abort, Coverage, Evaluation, ProvingGround, RunRecord, TestProcedure};
use criteria::conclude;
use runs::{make_runs, test_surfaces};
use validity::check_both_surfaces;

/// Ours, for 5.3.3: deceleration has recovered once it reaches this share of the high surface's k.
const RECOVERED_SHARE: f64 = 0.75;
const RATE: &str = "UN R13-H Annex 6, 5.3.5";
const STEERING: &str = "UN R13-H Annex 6, 5.3.7";
/// 5.3.7: the steering allowed in the first seconds, and in all.
const EARLY_S: f64 = 2.0;
const STEERING_DEG: [f64; 2] = [120.0, 240.0];
/// Ours: how far from its prescribed speed a run may be.
const SPEED_TOLERANCE_KPH: f64 = 5.0;

#[rustfmt::skip]
static METRICS: [MetricKind; 13] = [
    MetricKind::declared("z_split", Higher, [0.0, 1.0], [0.0, 8.0]),
    MetricKind::declared("recovery_s", Lower, [0.02, 0.0], [0.15, 0.0]),
    LOCK,
    YAW,
    LANE,
    MetricKind::declared("early_steering_deg", Lower, [2.0, 3.0], [20.0, 30.0]),
    MetricKind::standard("steering_correction_deg"),
    MetricKind::declared("line_clearance_m", Higher, [0.05, 0.0], [0.3, 0.0]),
    CYCLES,
    MetricKind::declared("k_high", Neither, [0.005, 0.0], [0.02, 0.0]),
    MetricKind::declared("k_low", Neither, [0.005, 0.0], [0.02, 0.0]),
    MetricKind::declared("k_ratio", Neither, [0.05, 0.0], [0.2, 0.0]),
    SPEED_ERROR,
];

/// What the runs are judged against.
struct TestConditions {
    test: AbsTest,
    car: Vehicle,
    /// Whether 5.3.5 applies.
    rate_is_judged: bool,
    category: u64,
    /// The speeds that the runs must have, at the pedal or at the jump.
    speeds_kph: Vec<f64>,
    /// Of the high and the low surface. The lock test needs neither.
    k: Option<[f64; 2]>,
    full: FullBraking,
}

impl TestConditions {
    fn new(keys: &AbsCheck, basis: &Scenario, k: Option<[f64; 2]>) -> Self {
        let top_kph = keys.top_speed_kph.unwrap_or_else(|| top_speed_kph(basis));
        let low_mu = k.map_or(keys.low_mu, |[_, k_low]| k_low);
        Self {
            test: keys.test,
            full: FullBraking {
                pedal_bar: keys.full_pedal_bar,
                ..FullBraking::on_road(basis, Some(low_mu))
            },
            car: basis.loaded_vehicle(),
            rate_is_judged: is_laden(basis) && keys.category == 1,
            category: keys.category,
            speeds_kph: match keys.test {
                AbsTest::Lock | AbsTest::HighToLow => vec![40.0, (0.8 * top_kph).min(120.0)],
                AbsTest::LowToHigh | AbsTest::Split => vec![50.0],
            },
            k,
        }
    }

    fn is_jump(&self) -> bool {
        matches!(self.test, AbsTest::HighToLow | AbsTest::LowToHigh)
    }

    fn recovered_mps2(&self) -> Option<f64> {
        let [k_high, _] = self.k.filter(|_| self.test == AbsTest::LowToHigh)?;
        Some(RECOVERED_SHARE * k_high * GRAVITY_MPS2)
    }
}

fn clause(test: AbsTest) -> &'static str {
    match test {
        AbsTest::Lock => "UN R13-H Annex 6, 5.3.1",
        AbsTest::HighToLow => "UN R13-H Annex 6, 5.3.2",
        AbsTest::LowToHigh => "UN R13-H Annex 6, 5.3.3",
        AbsTest::Split => "UN R13-H Annex 6, 5.3.4",
    }
}

impl TestProcedure for AbsCheck {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn coverage(&self) -> Coverage {
        let mut coverage = Coverage::new(R13H_UNTESTED, &[("lock", clause(self.test))]);
        if self.test == AbsTest::Split {
            coverage
                .tested
                .extend([("braking-rate", RATE), ("steering", STEERING)]);
        }
        coverage
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let (car, surfaces) = (
            ground.basis.loaded_vehicle(),
            test_surfaces(self, &ground.basis)?,
        );
        let (mut k, mut measured) = ([0.0; 2], Vec::new());
        let needs_k = self.test != AbsTest::Lock;
        let given = [("High", self.k_high), ("Low", self.k_low)];
        for (index, (name, given)) in given.into_iter().enumerate().filter(|_| needs_k) {
            k[index] = match given {
                Some(k) => k,
                None => {
                    let friction = AxleAdhesion::measure(ground, surfaces[index])?;
                    let k = surface_k(&car, friction.k);
                    measured.push((name, friction));
                    k
                }
            };
        }
        let conditions = TestConditions::new(self, &ground.basis, needs_k.then_some(k));
        let records = make_runs(self, ground, &conditions, surfaces, evaluation)?;
        conclude(&conditions, records, evaluation)?;
        if !measured.is_empty() {
            let named = Vec::from_iter(measured.iter().map(|(name, friction)| (*name, friction)));
            AxleAdhesion::table(evaluation, &named);
            evaluation.note(
                "Ours: a surface's k weights its axles' by their loads at a braking rate of k.",
            );
        }
        evaluation.note("Not simulated: pedal force. Every wheel counts as directly controlled.");
        Ok(())
    }

    fn evaluate(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let k = match (self.test, self.k_high, self.k_low) {
            (AbsTest::Lock, ..) => None,
            (_, Some(high), Some(low)) => Some([high, low]),
            _ => {
                let cause = "logs need the k of both surfaces; set `procedure.k_high` and `procedure.k_low` to the measured values";
                return Err(Abort::InvalidTest(cause.into()));
            }
        };
        let conditions = TestConditions::new(self, basis, k);
        conclude(&conditions, logs.to_vec(), evaluation)?;
        if self.test == AbsTest::Lock {
            evaluation.check_validity(check_both_surfaces(&conditions, logs));
        }
        Ok(())
    }
}
