//! The drive in which the warning lamp is watched, from ignition on to ignition off.

use brakebench_plant::Gear;
use brakebench_reports::Better::Lower;
use brakebench_scenarios::{IgnitionOff, Profile, Scenario};
use brakebench_sim::judge::MetricKind;

use super::clauses::Clause;
use super::evaluation::Evaluation;
use super::lamp::Lamp;
use super::procedure::Abort;
use super::proving_ground::ProvingGround;
use super::record::RunRecord;

/// FMVSS 126 S7.10.2: 48 ± 8 km/h for at least two minutes. The drive is ours for the other tests.
const SLOWEST_KPH: f64 = 40.0;
pub const TOWN_KPH: f64 = 48.0;
pub const WATCHED_S: f64 = 120.0;
/// The speed is held for longer, as a slow car reaches it late.
const HELD_S: f64 = WATCHED_S + 5.0;
/// Both turns and the brake application are over after this much of it.
const MANOEUVRES_S: f64 = 12.0;
const BRAKED_TO_KPH: f64 = 43.0;
const TURNING_MPS2: f64 = 2.0;
const STOPPING_S: f64 = 6.0;
/// A controller without power has no clock, so this stands for five minutes.
pub const OFF_S: f64 = 1.0;

pub const FALSE_ALARM: MetricKind =
    MetricKind::declared("false_alarm_s", Lower, [0.0, 0.0], [0.0, 0.0]);

/// One cycle of the ignition: the car stands, pulls away, drives with a turn to each side and one
/// use of the brake, and stops.
#[derive(Clone, Copy)]
pub struct IgnitionCycle {
    pub on_s: f64,
    pub standing_s: f64,
    pub pulling_away_s: f64,
}

impl IgnitionCycle {
    /// Ours, from power-on.
    pub const FIRST: Self = Self {
        on_s: 0.0,
        standing_s: 5.0,
        pulling_away_s: 8.0,
    };

    /// The same after a restart, standing for `standing_s`.
    pub fn next(self, standing_s: f64) -> Self {
        Self {
            on_s: self.off_s() + OFF_S,
            standing_s,
            ..self
        }
    }

    /// Ours: by then any check of the lamp itself is over.
    pub fn at_speed_s(self) -> f64 {
        self.on_s + self.standing_s + self.pulling_away_s
    }

    pub fn off_s(self) -> f64 {
        self.at_speed_s() + HELD_S + STOPPING_S + 1.0
    }

    /// Just before the key turns, whatever the controller's period.
    pub fn last_s(self) -> f64 {
        self.off_s() - 0.1
    }

    /// When the car reached the speed, if it then kept it for as long as it must.
    pub fn reached_s(self, record: &RunRecord) -> Result<f64, Abort> {
        let speed_kph = record.signal("speed_mps")?.map(|mps| mps * 3.6);
        let is_kept = |&from_s: &f64| {
            // The first sample may still be a hair slower.
            let [least_kph, _] = speed_kph.extent(from_s + 1.0, from_s + WATCHED_S);
            from_s + WATCHED_S <= self.off_s() && least_kph >= SLOWEST_KPH
        };
        (speed_kph.rises_to(SLOWEST_KPH, self.on_s).filter(is_kept)).ok_or_else(|| {
            record.abort(format!(
                "the car did not keep {SLOWEST_KPH} km/h for {WATCHED_S} s"
            ))
        })
    }

    /// Makes this drive without any fault. The lamp must be out from `from_s` on, or else it would
    /// pass every other test by being lit for nothing.
    pub fn require_dark(
        self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
        from_s: f64,
        clause: Clause,
    ) -> Result<(), Abort> {
        let mut sound = ignition_cycles_run(&ground.basis, &[self]);
        sound.fault.clear();
        ground.run(vec![("No fault".into(), sound)], |record| {
            self.reached_s(&record)?;
            let lamp = Lamp::of(&record)?;
            let lit_s = lamp.duration_s(true, [from_s, self.last_s()]);
            evaluation.measure(FALSE_ALARM.name, Ok(lit_s));
            let chart = lamp.chart(&record, 1)?;
            evaluation.charts(|| [chart]);
            Ok(())
        })?;
        evaluation.require("no-false-alarm", clause, FALSE_ALARM.name, ..=0.0);
        Ok(())
    }

    /// [`Self::require_dark`] from when the car is at speed.
    pub fn require_dark_at_speed(
        self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
        clause: Clause,
    ) -> Result<(), Abort> {
        self.require_dark(ground, evaluation, self.at_speed_s(), clause)
    }

    /// Whether the lamp warns from the end of the turns and the braking until the key turns.
    pub fn is_warned(self, record: &RunRecord, may_flash: bool) -> Result<bool, Abort> {
        self.reached_s(record)?;
        let span_s = [self.at_speed_s() + MANOEUVRES_S, self.last_s()];
        Ok(Lamp::of(record)?.warns(span_s, may_flash))
    }
}

/// The car of `basis` on each of `drives`, with the ignition off between them.
pub fn ignition_cycles_run(basis: &Scenario, drives: &[IgnitionCycle]) -> Scenario {
    let town_mps = TOWN_KPH / 3.6;
    let car = basis.true_vehicle();
    let road_rad = TURNING_MPS2 * car.wheelbase_m() / (town_mps * town_mps);
    let turn_deg = road_rad.to_degrees() * car.steering_ratio;
    let (mut speeds_kph, mut steering_deg) = (Vec::new(), Vec::new());
    for drive in drives {
        let timed = |[after_s, value]: [f64; 2]| [drive.at_speed_s() + after_s, value];
        let turns = [
            [0.5, 0.0],
            [1.5, turn_deg],
            [3.0, turn_deg],
            [5.0, -turn_deg],
            [6.5, -turn_deg],
            [7.5, 0.0],
        ];
        let speeds = [
            [-drive.pulling_away_s, 0.0],
            [0.0, TOWN_KPH],
            [8.0, TOWN_KPH],
            [8.7, BRAKED_TO_KPH],
            [11.0, TOWN_KPH],
            [HELD_S, TOWN_KPH],
            [HELD_S + STOPPING_S, 0.0],
        ];
        steering_deg.extend(turns.map(timed));
        speeds_kph.extend(speeds.map(timed));
    }
    let mut scenario = basis.clone();
    (scenario.duration_s, scenario.stop_at_rest) = (drives[drives.len() - 1].off_s(), false);
    let driver = &mut scenario.driver;
    (driver.speed_kph, driver.warm_up_s, driver.gear.0) = (0.0, 0.0, Gear::Automatic);
    driver.target_speed_kph = Some(Profile::Points(speeds_kph));
    driver.steering_wheel_deg = Profile::Points(steering_deg);
    let pauses = drives.windows(2).map(|two| [two[0].off_s(), two[1].on_s]);
    driver.ignition_off_s = IgnitionOff(pauses.collect());
    scenario
}
