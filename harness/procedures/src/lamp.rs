//! What the tests of the warning lamp share: the lamp's signal, and the drive in which it is watched.

mod malfunction;
mod sensor_fault;

use brakebench_logs::Sampled;
use brakebench_plant::Gear;
use brakebench_reports::Better::Lower;
use brakebench_reports::{Chart, Series, Shade};
use brakebench_scenarios::{IgnitionOff, Profile, Scenario};
use brakebench_sim::judge::MetricKind;

use crate::{Bench, Clause, Evaluation, Halt, RunRecord};

/// FMVSS 126 S7.10.2: 48 ± 8 km/h for at least two minutes. The drive is ours for the other tests.
const SLOWEST_KPH: f64 = 40.0;
const TOWN_KPH: f64 = 48.0;
const WATCHED_S: f64 = 120.0;
/// The speed is held for longer, as a slow car reaches it late.
const HELD_S: f64 = WATCHED_S + 5.0;
/// Both turns and the brake application are over after this much of it.
const MANOEUVRES_S: f64 = 12.0;
const BRAKED_TO_KPH: f64 = 43.0;
const TURNING_MPS2: f64 = 2.0;
const STOPPING_S: f64 = 6.0;
/// A controller without power has no clock, so this stands for five minutes.
const OFF_S: f64 = 1.0;
/// Ours: a lamp that may flash is dark for no longer than this at a time.
const FLASH_S: f64 = 1.0;

pub const FALSE_ALARM: MetricKind =
    MetricKind::declared("false_alarm_s", Lower, [0.0, 0.0], [0.0, 0.0]);

/// The lamp's signal.
pub struct Lamp(Sampled);

impl Lamp {
    pub fn of(record: &RunRecord) -> Result<Self, Halt> {
        record.signal("controller.warning_lamp").map(Self)
    }

    /// Since when it has been `lit`, or not, without a break up to `to_s`.
    fn since_s(&self, lit: bool, to_s: f64) -> Option<f64> {
        let backwards = self.0.between(0.0, to_s).rev();
        let unbroken = backwards.take_while(|&[_, value]| (value > 0.5) == lit);
        unbroken.last().map(|[time_s, _]| time_s)
    }

    /// For how long it is `lit`, or not, within a span.
    fn duration_s(&self, lit: bool, [from_s, to_s]: [f64; 2]) -> f64 {
        let samples = self.0.between(from_s, to_s);
        samples.filter(|&[_, value]| (value > 0.5) == lit).count() as f64 * self.0.period_s
    }

    /// The first and last time of each stretch within a span in which it is `lit`, or not.
    fn stretches_s(&self, lit: bool, [from_s, to_s]: [f64; 2]) -> Vec<[f64; 2]> {
        let samples = Vec::from_iter(self.0.between(from_s, to_s));
        let stretches = samples.chunk_by(|a, b| (a[1] > 0.5) == (b[1] > 0.5));
        let wanted = stretches.filter(|stretch| (stretch[0][1] > 0.5) == lit);
        Vec::from_iter(wanted.map(|stretch| [stretch[0][0], stretch[stretch.len() - 1][0]]))
    }

    /// Whether it warns throughout a span.
    pub fn warns(&self, span_s: [f64; 2], may_flash: bool) -> bool {
        let is_flash = |[from_s, to_s]: [f64; 2]| may_flash && to_s - from_s <= FLASH_S;
        self.duration_s(true, span_s) > 0.0
            && self.stretches_s(false, span_s).into_iter().all(is_flash)
    }

    /// Speed against time, shaded while the lamp is lit.
    fn chart(&self, record: &RunRecord) -> Result<Chart, Halt> {
        let speed_mps = record.signal("speed_mps")?;
        let points = (speed_mps.since(0.0)).map(|[time_s, mps]| [time_s, mps * 3.6]);
        let mut chart = Chart::new(&record.label, "Time (s)", "Speed (km/h)");
        chart.shades.push(Shade {
            label: "lamp lit".into(),
            spans: self.stretches_s(true, [0.0, speed_mps.end_s()]),
        });
        Ok(chart.with(Series::line("", points)))
    }
}

/// One cycle of the ignition: the car stands, pulls away, drives with a turn to each side and one
/// use of the brake, and stops.
#[derive(Clone, Copy)]
pub struct Drive {
    on_s: f64,
    standing_s: f64,
    pulling_away_s: f64,
}

impl Drive {
    /// Ours, from power-on.
    pub const FIRST: Self = Self {
        on_s: 0.0,
        standing_s: 5.0,
        pulling_away_s: 8.0,
    };

    /// The same after a restart, standing for `standing_s`.
    fn next(self, standing_s: f64) -> Self {
        Self {
            on_s: self.off_s() + OFF_S,
            standing_s,
            ..self
        }
    }

    /// Ours: by then any check of the lamp itself is over.
    fn at_speed_s(self) -> f64 {
        self.on_s + self.standing_s + self.pulling_away_s
    }

    fn off_s(self) -> f64 {
        self.at_speed_s() + HELD_S + STOPPING_S + 1.0
    }

    /// Just before the key turns, whatever the controller's period.
    fn last_s(self) -> f64 {
        self.off_s() - 0.1
    }

    /// When the car reached the speed, if it then kept it for as long as it must.
    fn reached_s(self, record: &RunRecord) -> Result<f64, Halt> {
        let speed_kph = record.signal("speed_mps")?.map(|mps| mps * 3.6);
        let is_kept = |&from_s: &f64| {
            // The first sample may still be a hair slower.
            let [least_kph, _] = speed_kph.extent(from_s + 1.0, from_s + WATCHED_S);
            from_s + WATCHED_S <= self.off_s() && least_kph >= SLOWEST_KPH
        };
        (speed_kph.rises_to(SLOWEST_KPH, self.on_s).filter(is_kept)).ok_or_else(|| {
            record.halt(format!(
                "the car did not keep {SLOWEST_KPH} km/h for {WATCHED_S} s"
            ))
        })
    }

    /// Makes this drive without any fault. The lamp must be out from `from_s` on, or else it would
    /// pass every other test by being lit for nothing.
    fn require_dark(
        self,
        bench: &mut Bench<'_>,
        evaluation: &mut Evaluation,
        from_s: f64,
        clause: Clause,
    ) -> Result<(), Halt> {
        let mut sound = driving(&bench.basis, &[self]);
        sound.fault.clear();
        bench.run(vec![("No fault".into(), sound)], |record| {
            self.reached_s(&record)?;
            let lamp = Lamp::of(&record)?;
            let lit_s = lamp.duration_s(true, [from_s, self.last_s()]);
            evaluation.measure(FALSE_ALARM.name, Ok(lit_s));
            let chart = lamp.chart(&record)?;
            evaluation.charts(|| [chart]);
            Ok(())
        })?;
        evaluation.require("no-false-alarm", clause, FALSE_ALARM.name, ..=0.0);
        Ok(())
    }

    /// [`Self::require_dark`] from when the car is at speed.
    pub fn require_dark_at_speed(
        self,
        bench: &mut Bench<'_>,
        evaluation: &mut Evaluation,
        clause: Clause,
    ) -> Result<(), Halt> {
        self.require_dark(bench, evaluation, self.at_speed_s(), clause)
    }

    /// Whether the lamp warns from the end of the turns and the braking until the key turns.
    pub fn is_warned(self, record: &RunRecord, may_flash: bool) -> Result<bool, Halt> {
        self.reached_s(record)?;
        let span_s = [self.at_speed_s() + MANOEUVRES_S, self.last_s()];
        Ok(Lamp::of(record)?.warns(span_s, may_flash))
    }
}

/// The car of `basis` on each of `drives`, with the ignition off between them.
pub fn driving(basis: &Scenario, drives: &[Drive]) -> Scenario {
    let town_mps = TOWN_KPH / 3.6;
    let road_rad = TURNING_MPS2 * basis.vehicle.wheelbase_m() / (town_mps * town_mps);
    let turn_deg = road_rad.to_degrees() * basis.vehicle.steering_ratio;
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
