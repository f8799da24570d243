//! The straight stop of UN R13-H Annex 3 and FMVSS 135 S7: the shortest clean one must meet the
//! limits. Those limits stand with their regulation, in `r13h/stops.rs` and `fmvss135.rs`.

mod cases;
mod failed_part;
pub mod rules;
mod series;

use brakebench_reports::Better::{Higher, Lower, Neither};
use brakebench_reports::procedure_charts::StopCurves;
use brakebench_scenarios::{Scenario, StraightStop};
use brakebench_sim::judge::MetricKind;
use brakebench_text::quantity;

use crate::shared::car::top_speed_kph;
use crate::shared::ignition_cycle::FALSE_ALARM;
use crate::shared::stop::curves::stop_curves;
use crate::shared::stop::{LANE, LOCK, LOCK_S, StopStability, YAW, stop_in};
use crate::shared::{
    Abort, Clause, Coverage, Evaluation, NO_FORCE_OR_WARMING, ProvingGround, RunRecord,
    TestProcedure, result_cell,
};
use cases::cases;
use failed_part::{check_circuit, list_untested, watch_lamp};
use rules::StopRules;
use series::{StopResult, StopSeries};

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

fn test_speed_kph(keys: &StraightStop, rules: &StopRules, basis: &Scenario) -> Result<f64, Abort> {
    if !rules.in_gear {
        return Ok(100.0);
    }
    match keys.top_speed_kph.unwrap_or_else(|| top_speed_kph(basis)) {
        top_kph if top_kph > 125.0 => Ok((0.8 * top_kph).min(160.0)),
        top_kph => Err(Abort::NotApplicable(format!(
            "the top speed of {top_kph} km/h is not above 125 km/h"
        ))),
    }
}

impl TestProcedure for StraightStop {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn coverage(&self) -> Coverage {
        let rules = StopRules::of(self.test);
        let lamp = rules.lamp.map(|lamp| ("lamp", lamp.requirement));
        let tested = [("distance", rules.clause)].into_iter().chain(lamp);
        Coverage::new(rules.untested, &Vec::from_iter(tested))
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let (rules, car) = (StopRules::of(self.test), ground.basis.loaded_vehicle());
        let speed_kph = test_speed_kph(self, &rules, &ground.basis)?;
        let mut all = Vec::new();
        for case in cases(ground, &rules, speed_kph)? {
            let has_lamp = case.scenario.driver.ignition_off_s.0.is_empty();
            let mut attempts = StopSeries::new(&rules, &car, speed_kph, has_lamp);
            attempts.make(ground, &case, self.full_pedal_bar)?;
            all.push(attempts);
        }
        evaluation.note(format!(
            "The driver tries a full pedal, {} for 500 N. If that stop does not pass, the hardest \
             clean constant pedal is searched for; those stops count as practice.",
            quantity(self.full_pedal_bar, "bar")
        ));
        evaluation.note(NO_FORCE_OR_WARMING);
        list_untested(&rules, false, evaluation);
        conclude(all, evaluation)?;
        watch_lamp(ground, &rules, evaluation)
    }

    fn evaluate(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let (rules, car) = (StopRules::of(self.test), basis.loaded_vehicle());
        if logs.len() > rules.most_stops {
            let cause = format!(
                "the test allows {} stops, but {} logs were given",
                rules.most_stops,
                logs.len()
            );
            return Err(Abort::InvalidTest(cause));
        }
        let mut attempts =
            StopSeries::new(&rules, &car, test_speed_kph(self, &rules, basis)?, true);
        for log in logs {
            check_circuit(&rules, log)?;
            attempts.add(log.clone())?;
        }
        list_untested(&rules, true, evaluation);
        conclude(vec![attempts], evaluation)
    }
}

/// The best stop of each case is judged, and the worst of those is shown.
fn conclude(mut all: Vec<StopSeries<'_>>, evaluation: &mut Evaluation) -> Result<(), Abort> {
    let (rules, car, speed_kph) = (all[0].rules, all[0].car, all[0].speed_kph);
    let mut worst: Option<(StopResult, RunRecord)> = None;
    let mut deciding = Vec::new();
    for attempts in &mut all {
        let (row, record) =
            (attempts.best.take()).ok_or(Abort::Error("there is no stop".into()))?;
        row.stability.add_to(evaluation, &row.label);
        evaluation.measure_worst("mfdd_mps2", &row.label, row.mfdd_mps2.clone());
        if rules.build_up.is_some() {
            evaluation.measure_worst("build_up_s", &row.label, row.build_up_s.clone());
        }
        if rules.lamp.is_some() && attempts.has_lamp {
            evaluation.measure_worst("lamp_lit", &row.label, row.lamp_lit.clone());
        }
        deciding.push(row.label.clone());
        let share = |row: &StopResult| {
            row.distance_m
                .as_ref()
                .map_or(f64::INFINITY, |m| m / row.limit_m)
        };
        if (worst.as_ref()).is_none_or(|(worst, _)| share(&row) > share(worst)) {
            worst = Some((row, record));
        }
    }
    let (row, record) = worst.expect("there is a case");
    evaluation.measure_worst("stopping_distance_m", &row.label, row.distance_m);
    evaluation.measure("initial_speed_kph", Ok(row.speed_kph));

    if row.speed_kph > StopRules::most_kph(speed_kph) {
        let [made, wanted] = [row.speed_kph, speed_kph].map(|kph| quantity(kph, "km/h"));
        let label = &row.label;
        evaluation.check_validity(Err(format!(
            "{label} starts at {made}, but the test prescribes {wanted}"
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
    StopStability::require(evaluation, car, rules.lock, LOCK_S, rules.course);
    if let Some(clause) = rules.lamp {
        evaluation.require("lamp", clause, "lamp_lit", 1.0..);
    }
    evaluation.require(
        "test-speed",
        rules.speed,
        "initial_speed_kph",
        StopRules::least_kph(speed_kph)..,
    );

    let stop = stop_in(&record)?;
    evaluation.charts(|| {
        let curves = StopCurves {
            required_mps2: (rules.least_mfdd_mps2)
                .map(|mps2| (format!("least MFDD {mps2} m/s²"), mps2)),
            ..stop_curves(&stop, &row.label)
        };
        curves.charts()
    });
    let cells = |row: &StopResult| {
        let [lock, yaw, lane] = row.stability.cells();
        let role = match (deciding.contains(&row.label), row.counts) {
            (true, _) => "judged",
            (false, true) => "",
            (false, false) => "void",
        };
        [
            row.label.clone(),
            format!("{:.1}", row.speed_kph),
            result_cell(&row.distance_m, 2),
            result_cell(&row.mfdd_mps2, 2),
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
    evaluation.keep_trace_of(record);
    Ok(())
}
