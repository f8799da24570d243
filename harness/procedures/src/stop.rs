//! The stops of UN R13-H Annex 3 and FMVSS 135 S7: the shortest clean one must meet the limits.

mod failure;
mod rules;

use brakebench_plant::Vehicle;
use brakebench_reports::Better::{Higher, Lower, Neither};
use brakebench_reports::Metric;
use brakebench_scenarios::{FaultKind, IgnitionOff, Scenario, StraightStop};
use brakebench_sim::judge::{MetricKind, judge_trace};
use brakebench_text::quantity;

use crate::braking::charts::Charts;
use crate::braking::{
    LANE, LOCK, LOCK_S, PEDAL_S, StopBehaviour, YAW, braking, cell, pedal, pressing, real_car,
};
use crate::car::{fault, in_top_gear, top_speed_kph};
use crate::lamp::{FALSE_ALARM, Lamp};
use crate::{Bench, Clause, Evaluation, Halt, Method, RunRecord, Scope};
use rules::{Failure, Rules};

/// Every limit asks for more than this, so a stop that takes longer has failed anyway.
const FEEBLE_MPS2: f64 = 1.5;
/// With a fault, the controller has this long before the stop to find it.
const FAULTY_PEDAL_S: f64 = 3.0;

#[rustfmt::skip]
static METRICS: [MetricKind; 9] = [
    MetricKind::standard("stopping_distance_m"),
    MetricKind::standard("mfdd_mps2"),
    MetricKind::declared("build_up_s", Lower, [0.01, 0.0], [0.05, 0.0]),
    LOCK,
    YAW,
    LANE,
    MetricKind::declared("initial_speed_kph", Neither, [0.2, 0.0], [1.0, 0.0]),
    MetricKind::declared("lamp_lit", Higher, [0.0, 0.0], [0.0, 0.0]),
    FALSE_ALARM,
];

/// The figures of one stop.
#[derive(Clone)]
struct Row {
    label: String,
    speed_kph: f64,
    distance_m: Result<f64, String>,
    limit_m: f64,
    mfdd_mps2: Result<f64, String>,
    build_up_s: Result<f64, String>,
    behaviour: StopBehaviour,
    lamp_lit: Result<f64, String>,
    /// Whether it had the right speed and was clean.
    counts: bool,
}

impl Row {
    /// Above 1 if it misses a limit.
    fn share_of_limits(&self, rules: &Rules) -> f64 {
        let distance = (self.distance_m.as_ref()).map_or(f64::INFINITY, |m| m / self.limit_m);
        let mfdd = |least| (self.mfdd_mps2.as_ref()).map_or(f64::INFINITY, |mfdd| least / mfdd);
        distance.max(rules.least_mfdd_mps2.map_or(0.0, mfdd))
    }
}

/// The stops made in one state of the car, of which one decides.
struct Attempts<'a> {
    rules: &'a Rules,
    car: &'a Vehicle,
    speed_kph: f64,
    /// Whether the controller has power, and so can light the lamp.
    has_lamp: bool,
    rows: Vec<Row>,
    best: Option<(Row, RunRecord)>,
}

impl<'a> Attempts<'a> {
    fn new(rules: &'a Rules, car: &'a Vehicle, speed_kph: f64, has_lamp: bool) -> Self {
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
    fn add(&mut self, record: RunRecord) -> Result<bool, Halt> {
        let (stop, metrics) = (braking(&record)?, judge_trace(&record.trace, &[]).0);
        let metric = |name: &str| {
            let found = metrics.iter().find(|metric| metric.name == name);
            found
                .map(|Metric { value, .. }| value.clone().map_err(|reason| reason.to_string()))
                .expect("it is a standard metric")
        };
        let (speed_kph, behaviour) = (stop.initial_kph(), StopBehaviour::of(&stop, self.car));
        let is_clean = behaviour.is_clean();
        let level_mps2 = self.rules.least_mfdd_mps2;
        let built_s =
            level_mps2.and_then(|level| stop.deceleration_mps2().rises_to(level, stop.onset_s));
        let warns = |lamp: Lamp| lamp.warns([stop.onset_s, stop.end_s], self.rules.lamp_may_flash);
        let lamp_lit = (Lamp::of(&record).map(|lamp| u8::from(warns(lamp)).into()))
            .map_err(|_| "there is no whole `controller.warning_lamp` signal".into());
        let speeds_kph = Rules::least_kph(self.speed_kph)..=Rules::most_kph(self.speed_kph);
        let row = Row {
            label: record.label.clone(),
            speed_kph,
            distance_m: metric("stopping_distance_m"),
            limit_m: self.rules.limit_m(speed_kph),
            mfdd_mps2: metric("mfdd_mps2"),
            build_up_s: (built_s.map(|time_s| time_s - stop.onset_s))
                .ok_or_else(|| "the prescribed deceleration was never reached".into()),
            behaviour,
            lamp_lit,
            counts: is_clean && speeds_kph.contains(&speed_kph),
        };
        let rank = |row: &Row| (!row.counts, row.share_of_limits(self.rules));
        if (self.best.as_ref()).is_none_or(|(best, _)| rank(&row) < rank(best)) {
            self.best = Some((row.clone(), record));
        }
        self.rows.push(row);
        Ok(is_clean)
    }

    /// A full pedal, and the hardest clean constant one if that does not pass.
    fn make(&mut self, bench: &mut Bench<'_>, case: &Case, full_bar: f64) -> Result<(), Halt> {
        let run = |label: String, bar| {
            let scenario = pressing(case.scenario.clone(), bar, case.pedal_s);
            (format!("{}{label}", case.prefix), scenario)
        };
        let full = run("full pedal".into(), full_bar);
        let is_clean = bench.run(vec![full], |record| self.add(record))?[0];
        if is_clean && self.rows[0].share_of_limits(self.rules) <= 1.0 {
            return Ok(());
        }
        let [front_bar, rear_bar] = pedal::locking_bar(&case.scenario, case.sound_share);
        pedal::search(front_bar.min(rear_bar), full_bar, |bars| {
            let runs = bars.iter().map(|&bar| run(format!("{bar:.1} bar"), bar));
            bench.run(runs.collect(), |record| self.add(record))
        })
    }
}

/// One state of the car that the test covers.
struct Case {
    prefix: String,
    scenario: Scenario,
    pedal_s: f64,
    sound_share: f64,
}

fn cases(bench: &mut Bench<'_>, rules: &Rules, speed_kph: f64) -> Result<Vec<Case>, Halt> {
    let mut sound = bench.basis.clone();
    if rules.in_gear {
        sound = in_top_gear(sound);
    }
    let pedal_s = match rules.failure {
        Failure::Abs => FAULTY_PEDAL_S,
        _ => PEDAL_S,
    };
    // Both regulations let the driver steer.
    sound.driver.correct_steering = true;
    sound.duration_s = pedal_s + 1.0 + speed_kph / 3.6 / FEEBLE_MPS2;
    let sound = bench.arriving(sound, speed_kph, pedal_s)?;
    let case = |prefix: &str, sound_share, change: &dyn Fn(&mut Scenario)| {
        let mut scenario = sound.clone();
        change(&mut scenario);
        Case {
            prefix: prefix.into(),
            scenario,
            pedal_s,
            sound_share,
        }
    };
    let broken = |prefix: &str, sound_share, kind, target: &str| {
        case(prefix, sound_share, &|scenario| {
            scenario.fault.push(fault(kind, target))
        })
    };
    Ok(match rules.failure {
        Failure::None => vec![case("", 1.0, &|_| {})],
        Failure::Abs => {
            let silent = failure::SILENT_WHEELS.map(|wheel| {
                let (prefix, target) = (
                    format!("sensor {wheel} off, "),
                    format!("wheel_speed_{wheel}"),
                );
                broken(&prefix, 1.0, FaultKind::Dropout, &target)
            });
            let unpowered = case("no power, ", 1.0, &|scenario| {
                scenario.driver.ignition_off_s = IgnitionOff(vec![[0.0, 3600.0]]);
            });
            silent.into_iter().chain([unpowered]).collect()
        }
        Failure::Circuit => vec![
            broken(
                "no fl and rr, ",
                0.5,
                FaultKind::FailedCircuit,
                "circuit_fl_rr",
            ),
            broken(
                "no fr and rl, ",
                0.5,
                FaultKind::FailedCircuit,
                "circuit_fr_rl",
            ),
        ],
    })
}

fn speed_kph(keys: &StraightStop, rules: &Rules, basis: &Scenario) -> Result<f64, Halt> {
    if !rules.in_gear {
        return Ok(100.0);
    }
    match keys.top_speed_kph.unwrap_or_else(|| top_speed_kph(basis)) {
        top_kph if top_kph > 125.0 => Ok((0.8 * top_kph).min(160.0)),
        top_kph => Err(Halt::NotApplicable(format!(
            "the top speed of {top_kph} km/h is not above 125 km/h"
        ))),
    }
}

impl Method for StraightStop {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn scope(&self) -> Scope {
        let rules = Rules::of(self.test);
        let lamp = rules.lamp.map(|lamp| ("lamp", lamp.requirement));
        let tested = [("distance", rules.clause)].into_iter().chain(lamp);
        Scope::new(rules.gaps, &Vec::from_iter(tested))
    }

    fn perform(&self, bench: &mut Bench<'_>, evaluation: &mut Evaluation) -> Result<(), Halt> {
        let (rules, car) = (Rules::of(self.test), real_car(&bench.basis));
        let speed_kph = speed_kph(self, &rules, &bench.basis)?;
        let mut all = Vec::new();
        for case in cases(bench, &rules, speed_kph)? {
            let has_lamp = case.scenario.driver.ignition_off_s.0.is_empty();
            let mut attempts = Attempts::new(&rules, &car, speed_kph, has_lamp);
            attempts.make(bench, &case, self.full_pedal_bar)?;
            all.push(attempts);
        }
        evaluation.note(format!(
            "The driver tries a full pedal, {} for 500 N. If that stop does not pass, the hardest \
             clean constant pedal is searched for; those stops count as practice.",
            quantity(self.full_pedal_bar, "bar")
        ));
        evaluation.note("Not simulated: pedal force and brake temperature.");
        failure::list_gaps(&rules, false, evaluation);
        conclude(all, evaluation)?;
        failure::watch_lamp(bench, &rules, evaluation)
    }

    fn judge(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Halt> {
        let (rules, car) = (Rules::of(self.test), real_car(basis));
        if logs.len() > rules.most_stops {
            let cause = format!(
                "the test allows {} stops, not {}",
                rules.most_stops,
                logs.len()
            );
            return Err(Halt::Unmeasurable(cause));
        }
        let mut attempts = Attempts::new(&rules, &car, speed_kph(self, &rules, basis)?, true);
        for log in logs {
            failure::check_circuit(&rules, log)?;
            attempts.add(log.clone())?;
        }
        failure::list_gaps(&rules, true, evaluation);
        conclude(vec![attempts], evaluation)
    }
}

/// The best stop of each case is judged, and the worst of those is shown.
fn conclude(mut all: Vec<Attempts<'_>>, evaluation: &mut Evaluation) -> Result<(), Halt> {
    let (rules, speed_kph) = (all[0].rules, all[0].speed_kph);
    let mut worst: Option<(Row, RunRecord)> = None;
    let mut deciding = Vec::new();
    for attempts in &mut all {
        let (row, record) = (attempts.best.take()).ok_or(Halt::Error("there is no stop".into()))?;
        row.behaviour.add_to(evaluation, &row.label);
        evaluation.worst("mfdd_mps2", &row.label, row.mfdd_mps2.clone());
        if rules.build_up.is_some() {
            evaluation.worst("build_up_s", &row.label, row.build_up_s.clone());
        }
        if rules.lamp.is_some() && attempts.has_lamp {
            evaluation.worst("lamp_lit", &row.label, row.lamp_lit.clone());
        }
        deciding.push(row.label.clone());
        let share = |row: &Row| {
            row.distance_m
                .as_ref()
                .map_or(f64::INFINITY, |m| m / row.limit_m)
        };
        if (worst.as_ref()).is_none_or(|(worst, _)| share(&row) > share(worst)) {
            worst = Some((row, record));
        }
    }
    let (row, record) = worst.expect("there is a case");
    evaluation.worst("stopping_distance_m", &row.label, row.distance_m);
    evaluation.measure("initial_speed_kph", Ok(row.speed_kph));

    if row.speed_kph > Rules::most_kph(speed_kph) {
        let [made, wanted] = [row.speed_kph, speed_kph].map(|kph| quantity(kph, "km/h"));
        let label = &row.label;
        evaluation.insist(Err(format!(
            "{label} starts at {made}, and the test at {wanted}"
        )));
    }

    let limits = Clause::cited(rules.clause);
    evaluation.require("distance", limits, "stopping_distance_m", ..=row.limit_m);
    if let Some(least_mps2) = rules.least_mfdd_mps2 {
        evaluation.require("mfdd", limits, "mfdd_mps2", least_mps2..);
    }
    if let Some(clause) = rules.build_up {
        evaluation.require("build-up", clause, "build_up_s", ..=0.6);
    }
    StopBehaviour::require(evaluation, rules.lock, LOCK_S, rules.course);
    if let Some(clause) = rules.lamp {
        evaluation.require("lamp", clause, "lamp_lit", 1.0..);
    }
    evaluation.require(
        "test-speed",
        rules.speed,
        "initial_speed_kph",
        Rules::least_kph(speed_kph)..,
    );

    let stop = braking(&record)?;
    evaluation.charts(|| {
        let charts = Charts {
            stop: &stop,
            label: &row.label,
        };
        let level = (rules.least_mfdd_mps2).map(|y| (format!("least MFDD {y} m/s²"), y));
        let always = [charts.speeds(), charts.deceleration(level)];
        always
            .into_iter()
            .chain(charts.pressures())
            .chain(charts.offset())
    });
    let cells = |row: &Row| {
        let [lock, yaw, lane] = row.behaviour.cells();
        let role = match (deciding.contains(&row.label), row.counts) {
            (true, _) => "judged",
            (false, true) => "",
            (false, false) => "void",
        };
        [
            row.label.clone(),
            format!("{:.1}", row.speed_kph),
            cell(&row.distance_m, 2),
            cell(&row.mfdd_mps2, 2),
            lock,
            yaw,
            lane,
            role.into(),
        ]
    };
    let header = [
        "Stop",
        "Speed (km/h)",
        "Distance (m)",
        "MFDD (m/s²)",
        "Lock (s)",
        "Yaw (°)",
        "Lane (m)",
        "Use",
    ];
    evaluation.table(
        "Stops",
        header,
        all.iter().flat_map(|of| &of.rows).map(cells),
    );
    evaluation.show(record);
    Ok(())
}
