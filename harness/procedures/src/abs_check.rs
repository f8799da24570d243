//! UN R13-H Annex 6, 5.3: lock, both jumps of friction, and split friction.

mod conditions;
mod page;
mod runs;

use brakebench_plant::{GRAVITY_MPS2, Vehicle};
use brakebench_reports::Better::{Higher, Lower, Neither};
use brakebench_scenarios::{AbsCheck, AbsTest, Scenario};
use brakebench_sim::judge::MetricKind;
use brakebench_sim::judge::braking::Braking;
use brakebench_text::{number, quantity};

use crate::braking::friction::Friction;
use crate::braking::full::FullBraking;
use crate::braking::{CYCLES, LANE, LOCK, LOCK_S, StopBehaviour, YAW, braking, real_car};
use crate::car::top_speed_kph;
use crate::measure::adhesion::{ABS_TIMED_KPH, abs_rate, least_split_rate, surface_k};
use crate::scope::{R13H, Scope};
use crate::series::SPEED_ERROR;
use crate::{Bench, Clause, Evaluation, Halt, Method, RunRecord};

/// Ours, for 5.3.3: deceleration must reach this share of the high surface's k within that time.
const RECOVERED_SHARE: f64 = 0.75;
const RECOVERY_S: f64 = 1.0;
const RATE: &str = "UN R13-H Annex 6, 5.3.5";
const STEERING: &str = "UN R13-H Annex 6, 5.3.7";
/// 5.3.7: the steering allowed in the first seconds, and in all.
const EARLY_S: f64 = 2.0;
const STEERING_DEG: [f64; 2] = [120.0, 240.0];
/// Ours: how far from its prescribed speed a run may be.
const SPEED_TOLERANCE_KPH: f64 = 5.0;
/// Ours: the "brief" lock that 5.3.6 allows after a jump to low friction. An outlet that opens
/// fully at the very jump still leaves over 0.1 s.
const JUMP_LOCK_S: f64 = 0.3;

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
struct Track {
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

impl Track {
    fn new(keys: &AbsCheck, basis: &Scenario, k: Option<[f64; 2]>) -> Self {
        let top_kph = keys.top_speed_kph.unwrap_or_else(|| top_speed_kph(basis));
        let is_laden = basis.deviation.payload_kg >= basis.vehicle.laden_payload_kg;
        let low_mu = k.map_or(keys.low_mu, |[_, k_low]| k_low);
        Self {
            test: keys.test,
            full: FullBraking {
                pedal_bar: keys.full_pedal_bar,
                ..FullBraking::on_road(basis, Some(low_mu))
            },
            car: real_car(basis),
            rate_is_judged: is_laden && keys.category == 1,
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

impl Method for AbsCheck {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn scope(&self) -> Scope {
        let mut scope = Scope::new(R13H, &[("lock", clause(self.test))]);
        if self.test == AbsTest::Split {
            scope
                .tested
                .extend([("braking-rate", RATE), ("steering", STEERING)]);
        }
        scope
    }

    fn perform(&self, bench: &mut Bench<'_>, evaluation: &mut Evaluation) -> Result<(), Halt> {
        let (car, surfaces) = (real_car(&bench.basis), runs::surfaces(self, &bench.basis)?);
        let (mut k, mut measured) = ([0.0; 2], Vec::new());
        let needs_k = self.test != AbsTest::Lock;
        let given = [("High", self.k_high), ("Low", self.k_low)];
        for (index, (name, given)) in given.into_iter().enumerate().filter(|_| needs_k) {
            k[index] = match given {
                Some(k) => k,
                None => {
                    let friction = Friction::measure(bench, surfaces[index])?;
                    let k = surface_k(&car, friction.k);
                    measured.push((name, friction));
                    k
                }
            };
        }
        let track = Track::new(self, &bench.basis, needs_k.then_some(k));
        let records = runs::make(self, bench, &track, surfaces, evaluation)?;
        conclude(&track, records, evaluation)?;
        if !measured.is_empty() {
            let named = Vec::from_iter(measured.iter().map(|(name, friction)| (*name, friction)));
            Friction::table(evaluation, &named);
            evaluation.note(
                "Ours: a surface's k weights its axles' by their loads at a braking rate of k.",
            );
        }
        evaluation.note("Not simulated: pedal force. Every wheel counts as directly controlled.");
        Ok(())
    }

    fn judge(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Halt> {
        let k = match (self.test, self.k_high, self.k_low) {
            (AbsTest::Lock, ..) => None,
            (_, Some(high), Some(low)) => Some([high, low]),
            _ => {
                let cause = "set `procedure.k_high` and `procedure.k_low` to what was measured";
                return Err(Halt::Unmeasurable(cause.into()));
            }
        };
        let track = Track::new(self, basis, k);
        conclude(&track, logs.to_vec(), evaluation)?;
        if self.test == AbsTest::Lock {
            evaluation.insist(conditions::check_both_surfaces(&track, logs));
        }
        Ok(())
    }
}

fn conclude(
    track: &Track,
    mut records: Vec<RunRecord>,
    evaluation: &mut Evaluation,
) -> Result<(), Halt> {
    let (mut rows, mut speeds_kph, mut shown) = (Vec::new(), Vec::new(), (0, (false, 0.0)));
    for (index, record) in records.iter().enumerate() {
        let (stop, label) = (braking(record)?, &record.label);
        let judged_s = match track.is_jump() {
            true => stop.crossing_s().map_err(|cause| record.halt(cause))?,
            false => stop.onset_s,
        };
        evaluation.insist(track.full.check(record));
        evaluation.insist(conditions::check(track, record, &stop, judged_s));
        let behaviour = StopBehaviour::of(&stop, &track.car);
        behaviour.add_to(evaluation, label);
        let figures = figures(track, &stop, judged_s);
        for (name, value) in &figures {
            evaluation.worst(name, label, value.clone());
        }
        evaluation.charts(|| page::charts(track, &stop, label, judged_s));

        let speed_kph = stop.speed_kph.at(judged_s);
        let [lock, yaw, lane] = behaviour.cells();
        let own = figures.iter().map(|(name, value)| {
            format!(
                "{name} {}",
                value.as_ref().map_or("none".into(), |&value| number(value))
            )
        });
        let own = own.collect::<Vec<_>>().join(", ");
        rows.push([
            label.clone(),
            format!("{speed_kph:.1}"),
            lock,
            yaw,
            lane,
            own,
        ]);
        speeds_kph.push(speed_kph);
        let badness = (!behaviour.is_clean(), behaviour.lock_s.unwrap_or(0.0));
        if badness >= shown.1 {
            shown = (index, badness);
        }
    }
    for &wanted_kph in &track.speeds_kph {
        let errors_kph = speeds_kph
            .iter()
            .map(|speed_kph| (speed_kph - wanted_kph).abs());
        let label = format!("the run nearest to {}", quantity(wanted_kph, "km/h"));
        evaluation.worst(
            "speed_error_kph",
            &label,
            Ok(errors_kph.fold(f64::INFINITY, f64::min)),
        );
    }
    if let Some([high, low]) = track.k {
        for (name, value) in [("k_high", high), ("k_low", low), ("k_ratio", high / low)] {
            evaluation.measure(name, Ok(value));
        }
    }
    require(track, evaluation);
    let speed = if track.is_jump() {
        "At the jump (km/h)"
    } else {
        "Speed (km/h)"
    };
    let header = [
        "Run",
        speed,
        "Lock (s)",
        "Yaw (°)",
        "Lane (m)",
        "Other figures",
    ];
    evaluation.table("Runs", header, rows);
    evaluation.show(records.swap_remove(shown.0));
    Ok(())
}

/// The metrics of one run beside its behaviour. `judged_s` is the time of the jump, if there is one.
fn figures(
    track: &Track,
    stop: &Braking<'_>,
    judged_s: f64,
) -> Vec<(&'static str, Result<f64, String>)> {
    let mut figures = Vec::new();
    if track.is_jump() {
        figures.push((CYCLES.name, stop.releases(judged_s).map(f64::from)));
    }
    if let Some(level_mps2) = track.recovered_mps2() {
        let reached_s = stop.deceleration_mps2().rises_to(level_mps2, judged_s);
        let never = || {
            format!(
                "deceleration never reached {}",
                quantity(level_mps2, "m/s²")
            )
        };
        figures.push((
            "recovery_s",
            reached_s.map(|at_s| at_s - judged_s).ok_or_else(never),
        ));
    }
    if track.test == AbsTest::Split {
        let steering_deg = |within_s| stop.peak_change("steering_wheel_deg", within_s);
        figures.extend([
            (
                "z_split",
                stop.time_s(ABS_TIMED_KPH[0], ABS_TIMED_KPH[1])
                    .map(abs_rate),
            ),
            ("early_steering_deg", steering_deg(EARLY_S)),
            ("steering_correction_deg", steering_deg(f64::INFINITY)),
            ("line_clearance_m", stop.line_clearance_m(&track.car)),
        ]);
    }
    figures
}

fn require(track: &Track, evaluation: &mut Evaluation) {
    let clause = clause(track.test);
    let (ours, cited) = (Clause::ours(clause), Clause::cited);
    let lock_s = match track.test {
        AbsTest::HighToLow => JUMP_LOCK_S,
        _ => LOCK_S,
    };
    StopBehaviour::require(evaluation, ours, lock_s, cited("UN R13-H Annex 6, 5.3.6"));
    if track.test == AbsTest::LowToHigh {
        evaluation.require("recovery", ours, "recovery_s", ..=RECOVERY_S);
    }
    if let (AbsTest::Split, Some([k_high, k_low])) = (track.test, track.k) {
        if track.rate_is_judged {
            let least = least_split_rate(k_high, k_low);
            evaluation.require("braking-rate", cited(RATE), "z_split", least..);
        } else if track.category != 1 {
            evaluation.skip("braking-rate", RATE, "an ABS of category 2 is excused it");
        }
        let steering = cited(STEERING);
        evaluation.require(
            "early-steering",
            steering,
            "early_steering_deg",
            ..=STEERING_DEG[0],
        );
        evaluation.require(
            "steering",
            steering,
            "steering_correction_deg",
            ..=STEERING_DEG[1],
        );
        evaluation.require("boundary", steering, "line_clearance_m", 0.0..);
        evaluation.note(
            "Ours: the braking rate is timed from 45 to 15 km/h, and tyres are 0.2 m wide. That \
             rate is judged only for a laden car of category 1.",
        );
    }
    if track.is_jump() {
        evaluation.require("fully-cycling", ours, CYCLES.name, 2.0..);
    }
    if track.k.is_some() {
        evaluation.require("high-surface", cited(clause), "k_high", 0.5..);
        evaluation.require("surfaces-differ", cited(clause), "k_ratio", 2.0..);
    }
    evaluation.require(
        "test-speed",
        ours,
        "speed_error_kph",
        ..=SPEED_TOLERANCE_KPH,
    );
}
