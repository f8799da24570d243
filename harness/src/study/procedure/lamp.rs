//! The warning lamp: FMVSS 126 S7.10, and UN R13-H Annex 6, 4.1.1.

use brakebench_plant::{Gear, WHEELS};
use brakebench_reports::Better::Lower;
use brakebench_reports::{Chart, Series, Shade};
use brakebench_scenarios::{FaultKind, IgnitionOff, Malfunction, Profile, Scenario, SensorFault};

use super::braking::cell;
use super::car::fault;
use super::{Bench, Clause, Finding, Halt, Method, Record};
use crate::ecu::OpenLoop;
use crate::judge::{MetricKind, Sampled};

/// Ours: the car stands this long after each start, which outlasts any check of the lamp itself.
const STANDING_S: f64 = 5.0;
/// S7.10.2: 48 ± 8 km/h, for up to two minutes.
const TOWN_KPH: [f64; 2] = [40.0, 48.0];
const LONGEST_S: f64 = 120.0;
/// Both turns and the brake application fit into this, which is tried first.
const SHORTEST_S: f64 = 12.0;
const PULLING_AWAY_S: f64 = 8.0;
const STOPPING_S: f64 = 6.0;
const TURNING_MPS2: f64 = 2.0;
/// A controller without power has no clock, so this stands for five minutes.
const OFF_S: f64 = 1.0;
/// Ours: after a restart, the lamp has this long to come on.
const RESTART_S: f64 = 1.0;
/// Ours: the pull-away in which a wheel sensor's fault must be found, at 1 m/s².
const CREEP: [f64; 2] = [20.0 / 3.6, 20.0];
/// Ours: the anomaly is a sensor that reads this share of its wheel's speed.
const ANOMALY: f64 = 0.5;

#[rustfmt::skip]
static MALFUNCTION: [MetricKind; 3] = [
    MetricKind::declared("lamp_on_after_s", Lower, [0.5, 0.0], [5.0, 0.0]),
    MetricKind::declared("dark_after_restart_s", Lower, [0.0, 0.0], [0.0, 0.0]),
    MetricKind::declared("lamp_off_after_s", Lower, [0.5, 0.0], [5.0, 0.0]),
];

#[rustfmt::skip]
static SENSOR_FAULT: [MetricKind; 3] = [
    MetricKind::declared("silence_found_at_kph", Lower, [0.3, 0.0], [2.0, 0.0]),
    MetricKind::declared("anomaly_found_at_kph", Lower, [0.3, 0.0], [2.0, 0.0]),
    MetricKind::declared("false_alarm_s", Lower, [0.0, 0.0], [0.0, 0.0]),
];

/// The lamp's signal.
struct Lamp(Sampled);

impl Lamp {
    fn of(record: &Record) -> Result<Self, Halt> {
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
}

/// Speed against time, shaded while the lamp is lit.
fn chart(record: &Record, lamp: &Lamp) -> Result<Chart, Halt> {
    let speed_mps = record.signal("speed_mps")?;
    let points = speed_mps
        .since(0.0)
        .map(|[time_s, mps]| [time_s, mps * 3.6]);
    let mut chart = Chart::new(&record.label, "Time (s)", "Speed (km/h)");
    let samples = Vec::from_iter(lamp.0.since(0.0));
    let stretches = samples.chunk_by(|a, b| (a[1] > 0.5) == (b[1] > 0.5));
    let lit = stretches.filter(|stretch| stretch[0][1] > 0.5);
    chart.shades.push(Shade {
        label: "lamp lit".into(),
        spans: Vec::from_iter(lit.map(|stretch| [stretch[0][0], stretch[stretch.len() - 1][0]])),
    });
    Ok(chart.with(Series::line("", points)))
}

/// A car that stands, ready to follow `speeds_kph` to their end.
fn driving(basis: &Scenario, speeds_kph: Vec<[f64; 2]>) -> Scenario {
    let mut scenario = basis.clone();
    (scenario.duration_s, scenario.stop_at_rest) = (speeds_kph[speeds_kph.len() - 1][0], false);
    let driver = &mut scenario.driver;
    (driver.speed_kph, driver.warm_up_s, driver.gear.0) = (0.0, 0.0, Gear::Automatic);
    driver.target_speed_kph = Some(Profile::Points(speeds_kph));
    scenario
}

/// A drive with the fault, a restart with it, and a drive after its repair.
struct Timeline {
    /// How long each drive keeps its speed.
    held_s: f64,
    /// When the ignition goes off before the restart, and for the repair.
    off_s: [f64; 2],
}

impl Timeline {
    fn new(held_s: f64) -> Self {
        let first_s = STANDING_S + PULLING_AWAY_S + held_s + STOPPING_S + 1.0;
        Self {
            held_s,
            off_s: [first_s, first_s + OFF_S + 2.0 * STANDING_S],
        }
    }

    fn scenario(&self, basis: &Scenario, kind: FaultKind, target: &str) -> Scenario {
        let [slow_kph, town_kph] = TOWN_KPH;
        let road_rad =
            TURNING_MPS2 * basis.vehicle.wheelbase_m() * 3.6 * 3.6 / (town_kph * town_kph);
        let turn_deg = road_rad.to_degrees() * basis.vehicle.steering_ratio;
        let (mut speeds_kph, mut steering_deg) = (Vec::new(), Vec::new());
        for start_s in [0.0, self.off_s[1] + OFF_S] {
            let at_speed_s = start_s + STANDING_S + PULLING_AWAY_S;
            let timed = |[after_s, value]: [f64; 2]| [at_speed_s + after_s, value];
            let turns = [
                [0.5, 0.0],
                [1.5, 1.0],
                [3.0, 1.0],
                [5.0, -1.0],
                [6.5, -1.0],
                [7.5, 0.0],
            ];
            steering_deg.extend(turns.map(|[after_s, side]| timed([after_s, side * turn_deg])));
            let speeds = [
                [-PULLING_AWAY_S, 0.0],
                [0.0, town_kph],
                [8.0, town_kph],
                [9.0, slow_kph + 1.0],
                [11.0, town_kph],
                [self.held_s, town_kph],
                [self.held_s + STOPPING_S, 0.0],
            ];
            speeds_kph.extend(speeds.map(timed));
        }
        // The second drive need not stop.
        speeds_kph.pop();
        let mut scenario = driving(basis, speeds_kph);
        scenario.driver.steering_wheel_deg = Profile::Points(steering_deg);
        scenario.driver.ignition_off_s =
            IgnitionOff(self.off_s.map(|off_s| [off_s, off_s + OFF_S]).into());
        let mut fault = fault(kind, target);
        fault.duration_s = Some(self.off_s[1] + OFF_S / 2.0);
        scenario.fault.push(fault);
        scenario
    }

    /// The values of [`MALFUNCTION`].
    fn figures(&self, record: &Record) -> Result<[Result<f64, String>; 3], Halt> {
        let (lamp, speed_mps) = (Lamp::of(record)?, record.signal("speed_mps")?);
        let after_s = |start_s, end_s, lit, otherwise: &str| {
            let at_speed_s = speed_mps
                .rises_to(TOWN_KPH[0] / 3.6, start_s)
                .filter(|&at_s| at_s < end_s);
            let at_speed_s = at_speed_s.ok_or("the car never reached 40 km/h")?;
            Ok((lamp.since_s(lit, end_s).ok_or(otherwise)? - at_speed_s).max(0.0))
        };
        // Just before the key turns, whatever the controller's period.
        let [restart_s, repair_s] = self.off_s.map(|off_s| off_s - 0.1);
        Ok([
            after_s(0.0, restart_s, true, "the lamp did not come on and stay on"),
            Ok(lamp.duration_s(false, [self.off_s[0] + OFF_S + RESTART_S, repair_s])),
            after_s(
                repair_s,
                speed_mps.end_s(),
                false,
                "the lamp did not go out",
            ),
        ])
    }
}

impl Method for Malfunction {
    fn metrics(&self) -> &'static [MetricKind] {
        &MALFUNCTION
    }

    fn perform(&self, bench: &mut Bench<'_>, finding: &mut Finding) -> Result<(), Halt> {
        let mut open = vec![
            (
                "Wheel sensor fl disconnected",
                FaultKind::Dropout,
                "wheel_speed_fl",
            ),
            (
                "Inertial sensor disconnected",
                FaultKind::LostMessages,
                "inertial",
            ),
            (
                "Steering sensor disconnected",
                FaultKind::LostMessages,
                "steering_wheel",
            ),
        ];
        let mut rows = Vec::new();
        for timeline in [SHORTEST_S, LONGEST_S].map(Timeline::new) {
            // Waiting for the lamp of no controller is pointless.
            let is_last = timeline.held_s == LONGEST_S || OpenLoop::is(bench.software());
            let runs = (open.iter()).map(|&(label, kind, target)| {
                (label.into(), timeline.scenario(&bench.basis, kind, target))
            });
            let is_settled = bench.run(runs.collect(), |record| {
                let figures = timeline.figures(&record)?;
                if !is_last && figures.iter().any(Result::is_err) {
                    return Ok(false);
                }
                let [on, dark, off] = figures.each_ref().map(|figure| cell(figure, 2));
                rows.push([record.label.clone(), on, dark, off]);
                let is_telling = rows.len() == 1 || figures.iter().any(Result::is_err);
                for (kind, figure) in MALFUNCTION.iter().zip(figures) {
                    finding.worst(kind.name, &record.label, figure);
                }
                let mut chart = chart(&record, &Lamp::of(&record)?)?;
                chart.wide = true;
                finding.charts(|| [chart]);
                if is_telling {
                    finding.show(record);
                }
                Ok(true)
            })?;
            let unsettled = open
                .into_iter()
                .zip(is_settled)
                .filter(|(_, is_settled)| !is_settled);
            open = unsettled.map(|(case, _)| case).collect();
        }
        let cited = Clause::cited;
        finding.require(
            "lamp-on",
            cited("FMVSS 126 S7.10.2"),
            "lamp_on_after_s",
            ..=LONGEST_S,
        );
        finding.require(
            "lamp-after-restart",
            cited("FMVSS 126 S7.10.3"),
            "dark_after_restart_s",
            ..=0.0,
        );
        finding.require(
            "lamp-off",
            cited("FMVSS 126 S7.10.4"),
            "lamp_off_after_s",
            ..=LONGEST_S,
        );
        let header = [
            "Fault",
            "On after (s)",
            "Dark after the restart (s)",
            "Off after (s)",
        ];
        finding.table("The lamp, timed from reaching 40 km/h", header, rows);
        finding.note(
            "Each run is a drive with the fault, a restart, the repair and a second drive. A drive \
             lasts the full two minutes only if a short one does not settle the lamp.",
        );
        finding.note(format!(
            "Ours: after the restart the lamp has {RESTART_S} s to come on. Not simulated: the lamp \
             check of S5.3.4, faults of valves and pump, and the five minutes without power."
        ));
        Ok(())
    }
}

impl Method for SensorFault {
    fn metrics(&self) -> &'static [MetricKind] {
        &SENSOR_FAULT
    }

    fn perform(&self, bench: &mut Bench<'_>, finding: &mut Finding) -> Result<(), Halt> {
        let [for_s, to_kph] = CREEP;
        let sound = driving(
            &bench.basis,
            vec![[STANDING_S, 0.0], [STANDING_S + for_s, to_kph]],
        );
        let (mut runs, mut metrics) = (Vec::new(), Vec::new());
        for (metric, what, kind, size) in [
            (
                "silence_found_at_kph",
                "gives no signal",
                FaultKind::Dropout,
                None,
            ),
            (
                "anomaly_found_at_kph",
                "reads half",
                FaultKind::Gain,
                Some(ANOMALY),
            ),
        ] {
            for wheel in WHEELS {
                let (mut scenario, mut fault) =
                    (sound.clone(), fault(kind, &format!("wheel_speed_{wheel}")));
                fault.size = size;
                scenario.fault.push(fault);
                runs.push((format!("Sensor {wheel} {what}"), scenario));
                metrics.push(metric);
            }
        }
        runs.push(("No fault".into(), sound));

        let (mut metrics, mut rows) = (metrics.into_iter(), Vec::new());
        bench.run(runs, |record| {
            let (lamp, speed_mps) = (Lamp::of(&record)?, record.signal("speed_mps")?);
            let chart = chart(&record, &lamp)?;
            finding.charts(|| [chart]);
            let Some(metric) = metrics.next() else {
                let lit_s = lamp.duration_s(true, [STANDING_S, f64::INFINITY]);
                finding.measure("false_alarm_s", Ok(lit_s));
                return Ok(());
            };
            let found_kph = (lamp.since_s(true, speed_mps.end_s()))
                .map(|lit_s| speed_mps.peak(0.0, lit_s) * 3.6)
                .ok_or_else(|| "the lamp did not come on and stay on".to_owned());
            rows.push([record.label.clone(), cell(&found_kph, 1)]);
            finding.worst(metric, &record.label, found_kph);
            if rows.len() == 1 {
                finding.show(record);
            }
            Ok(())
        })?;
        let clause = "UN R13-H Annex 6, 4.1.1";
        finding.require(
            "silent-sensor",
            Clause::cited(clause),
            "silence_found_at_kph",
            ..=15.0,
        );
        finding.require(
            "sensor-anomaly",
            Clause::cited(clause),
            "anomaly_found_at_kph",
            ..=10.0,
        );
        finding.require(
            "no-false-alarm",
            Clause::ours(clause),
            "false_alarm_s",
            ..=0.0,
        );
        finding.table("Faults", ["Run", "Lamp on for good at (km/h)"], rows);
        finding.note(format!(
            "Ours: the car stands for {STANDING_S} s and pulls away at 1 m/s², and the anomaly is a \
             sensor that reads half its wheel's speed. Not simulated: electrical faults that show at rest."
        ));
        Ok(())
    }
}
