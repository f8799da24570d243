//! After ISO 7401: a step of the steering, and one period of a sine.

use brakebench_logs::Sampled;
use brakebench_reports::Better::{Lower, Neither};
use brakebench_reports::{Chart, Colour, Marker, Style};
use brakebench_scenarios::{Scenario, Shape, SineSteer, StepSteer};
use brakebench_sim::judge::MetricKind;

use super::{Bench, Clause, Evaluation, Halt, RunRecord, SIDES, START_S, around, by_side, fixed};
use crate::Method;
use crate::measure::handling::{Manoeuvre, Rise};
use crate::scope::{ISO_7401, Scope};

const STANDARD: &str = "after ISO 7401";
/// The steering must rise from 10 to 90 % within this. Ours takes this long for all of it.
const STEP_RISE_S: f64 = 0.15;
/// Ours: the least share of the steady level that the yaw rate of a sine must stand for.
const LEAST_SINE_SHARE: f64 = 0.25;
/// Recorded after the steering has stopped moving.
const SETTLING_S: f64 = 5.0;

const fn time(name: &'static str) -> MetricKind {
    MetricKind::declared(name, Lower, [0.005, 2.0], [0.03, 15.0])
}

const fn gain(name: &'static str) -> MetricKind {
    MetricKind::declared(name, Neither, [0.0, 1.0], [0.0, 5.0])
}

#[rustfmt::skip]
static STEP_METRICS: [MetricKind; 12] = [
    time("yaw_response_time_s"),
    MetricKind::declared("yaw_overshoot_percent", Lower, [1.0, 0.0], [5.0, 0.0]),
    gain("yaw_gain_per_s"),
    time("lateral_response_time_s"),
    MetricKind::declared("lateral_overshoot_percent", Lower, [1.0, 0.0], [5.0, 0.0]),
    time("yaw_peak_time_s"),
    time("lateral_peak_time_s"),
    MetricKind::declared("tb_factor_deg_s", Lower, [0.01, 3.0], [0.1, 20.0]),
    time("steering_rise_s"),
    super::LATERAL_ERROR,
    super::SPEED_ERROR,
    super::MISSING_RUNS,
];

#[rustfmt::skip]
static SINE_METRICS: [MetricKind; 9] = [
    time("yaw_lag_first_s"),
    time("yaw_lag_second_s"),
    time("lateral_lag_first_s"),
    time("lateral_lag_second_s"),
    gain("peak_yaw_gain_per_s"),
    gain("peak_lateral_gain_mps2_per_deg"),
    MetricKind::declared("frequency_error_percent", Lower, [1.0, 0.0], [5.0, 0.0]),
    super::SPEED_ERROR,
    super::MISSING_RUNS,
];

/// One run to each side, of a `shape` that moves for `moving_s`.
fn both_ways(
    bench: &mut Bench<'_>,
    [speed_kph, lateral_mps2]: [f64; 2],
    shape: Shape,
    moving_s: f64,
) -> Result<Vec<RunRecord>, Halt> {
    let angle_deg = super::angle_for(bench, speed_kph, lateral_mps2)?;
    let run = |(number, (direction, side, _)): (usize, (f64, &str, _))| {
        let mut scenario =
            super::cruising(bench, number, speed_kph, START_S + moving_s + SETTLING_S);
        scenario.driver.steering_wheel_deg = super::wave(shape, direction * angle_deg, START_S);
        (side.to_owned(), scenario)
    };
    let runs = SIDES.into_iter().enumerate().map(run).collect();
    bench.run(runs, Ok)
}

/// What both tests require and show. The charts are of steering, yaw rate, lateral acceleration
/// and, if recorded, sideslip.
fn conclude<T>(
    runs: &[(&RunRecord, (Manoeuvre, T))],
    speed_kph: f64,
    shown_s: f64,
    evaluation: &mut Evaluation,
) -> Vec<Chart> {
    let manoeuvres = || runs.iter().map(|(_, (manoeuvre, _))| manoeuvre);
    super::require_speed(
        evaluation,
        STANDARD,
        speed_kph,
        runs.iter()
            .map(|(record, (run, _))| (*record, run.speed_kph)),
    );
    super::require_both_sides(evaluation, STANDARD, manoeuvres().map(|run| run.direction));
    super::disclaim(evaluation, STANDARD);
    evaluation.note("Signals are filtered at 10 Hz without delay, and runs to the right are drawn mirrored. Each metric is the larger of both sides.");
    if let Some((record, _)) = runs.first() {
        evaluation.show((*record).clone());
    }
    type Pick = fn(&Manoeuvre) -> Option<&Sampled>;
    let channels: [(&str, &str, Pick); 4] = [
        ("Steering wheel angle", "°", |run| Some(&run.steering_deg)),
        ("Yaw rate", "°/s", |run| Some(&run.yaw_rate_degps)),
        ("Lateral acceleration", "m/s²", |run| {
            Some(&run.lateral_mps2)
        }),
        ("Sideslip", "°", |run| run.sideslip_deg.as_ref()),
    ];
    let chart = |(title, unit, pick): (&str, &str, Pick)| {
        let chart = Chart::new(
            title,
            "Time since half the steering (s)",
            format!("{title} ({unit})"),
        );
        let line = |run: &Manoeuvre| {
            Some((
                run.direction,
                around(pick(run)?, run.half_way_s, [-0.5, shown_s]),
            ))
        };
        by_side(chart, Style::Bold, manoeuvres().filter_map(line))
    };
    channels.into_iter().filter_map(chart).collect()
}

fn marks(rise: &Rise) -> Vec<Marker> {
    let peak = rise.peak_s.map(|time_s| {
        (
            "peak",
            [time_s, rise.steady * (1.0 + rise.overshoot_percent / 100.0)],
        )
    });
    let marks = [("90 %", [rise.response_s, 0.9 * rise.steady])]
        .into_iter()
        .chain(peak);
    marks
        .map(|(label, at)| Marker {
            label: label.into(),
            at,
            colour: Colour::Vermilion,
        })
        .collect()
}

impl Method for StepSteer {
    fn metrics(&self) -> &'static [MetricKind] {
        &STEP_METRICS
    }

    fn scope(&self) -> Scope {
        Scope::new(ISO_7401, &[])
    }

    fn perform(&self, bench: &mut Bench<'_>, evaluation: &mut Evaluation) -> Result<(), Halt> {
        let shape = Shape::Step {
            rise_s: STEP_RISE_S,
        };
        let records = both_ways(
            bench,
            [self.speed_kph, self.lateral_mps2],
            shape,
            STEP_RISE_S,
        )?;
        self.judge(&bench.basis, &records, evaluation)
    }

    fn judge(
        &self,
        _: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Halt> {
        let runs = super::read_each(logs, |log| {
            Manoeuvre::of(&log.trace).and_then(|run| run.step().map(|step| (run, step)))
        })?;
        let steps = || runs.iter().map(|(record, (_, step))| (*record, step));
        for (record, step) in steps() {
            let peak_s = |rise: Rise| {
                rise.peak_s
                    .ok_or_else(|| "it does not overshoot".to_owned())
            };
            let sideslip_deg = step
                .sideslip_deg
                .ok_or_else(|| "there is no `sideslip_deg` signal".to_owned());
            for (name, value) in [
                ("yaw_response_time_s", Ok(step.yaw.response_s)),
                ("yaw_overshoot_percent", Ok(step.yaw.overshoot_percent)),
                ("yaw_gain_per_s", Ok(step.yaw.steady / step.steering_deg)),
                ("lateral_response_time_s", Ok(step.lateral.response_s)),
                (
                    "lateral_overshoot_percent",
                    Ok(step.lateral.overshoot_percent),
                ),
                ("yaw_peak_time_s", peak_s(step.yaw)),
                ("lateral_peak_time_s", peak_s(step.lateral)),
                (
                    "tb_factor_deg_s",
                    peak_s(step.yaw).and_then(|time_s| Ok(time_s * sideslip_deg?)),
                ),
                ("steering_rise_s", Ok(step.steering_rise_s)),
            ] {
                evaluation.worst(name, &record.label, value);
            }
        }
        evaluation.require(
            "steering-rate",
            Clause::cited(STANDARD),
            "steering_rise_s",
            ..=STEP_RISE_S,
        );
        super::require_lateral(
            evaluation,
            STANDARD,
            self.lateral_mps2,
            steps().map(|(record, step)| (record, step.lateral.steady)),
        );
        let mut charts = conclude(&runs, self.speed_kph, 2.5, evaluation);
        if let Some((_, step)) = steps().next() {
            (charts[1].markers, charts[2].markers) = (marks(&step.yaw), marks(&step.lateral));
        }
        evaluation.charts(|| charts);
        evaluation.table(
            "Step response",
            [
                "Run",
                "Steering (°)",
                "Signal",
                "Steady",
                "To 90 % (s)",
                "To the peak (s)",
                "Overshoot (%)",
            ],
            steps().flat_map(|(record, step)| {
                [
                    ("yaw rate (°/s)", step.yaw),
                    ("lateral acceleration (m/s²)", step.lateral),
                ]
                .map(|(signal, rise)| {
                    [
                        record.label.clone(),
                        fixed(step.steering_deg, 1),
                        signal.into(),
                        fixed(rise.steady, 2),
                        fixed(rise.response_s, 3),
                        fixed(rise.peak_s, 3),
                        fixed(rise.overshoot_percent, 1),
                    ]
                })
            }),
        );
        Ok(())
    }
}

impl Method for SineSteer {
    fn metrics(&self) -> &'static [MetricKind] {
        &SINE_METRICS
    }

    fn scope(&self) -> Scope {
        Scope::new(ISO_7401, &[])
    }

    fn perform(&self, bench: &mut Bench<'_>, evaluation: &mut Evaluation) -> Result<(), Halt> {
        let shape = Shape::Sine {
            frequency_hz: self.frequency_hz,
            cycles: Some(1.0),
        };
        let records = both_ways(
            bench,
            [self.speed_kph, self.lateral_mps2],
            shape,
            1.0 / self.frequency_hz,
        )?;
        self.judge(&bench.basis, &records, evaluation)
    }

    fn judge(
        &self,
        _: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Halt> {
        let runs = super::read_each(logs, |log| {
            Manoeuvre::of(&log.trace).and_then(|run| run.sine().map(|sine| (run, sine)))
        })?;
        let sines = || runs.iter().map(|(record, (_, sine))| (*record, sine));
        for (record, sine) in sines() {
            let peak_degps = sine.amplitude_deg * sine.yaw[0].gain.max(sine.yaw[1].gain);
            let level_mps2 = peak_degps.to_radians() * self.speed_kph / 3.6;
            if level_mps2 < LEAST_SINE_SHARE * self.lateral_mps2 {
                evaluation.insist(Err(format!(
                    "{} is steered for about {level_mps2:.1} m/s², not {}",
                    record.label, self.lateral_mps2
                )));
            }
            for (name, value) in [
                ("yaw_lag_first_s", sine.yaw[0].lag_s),
                ("yaw_lag_second_s", sine.yaw[1].lag_s),
                ("lateral_lag_first_s", sine.lateral[0].lag_s),
                ("lateral_lag_second_s", sine.lateral[1].lag_s),
                (
                    "peak_yaw_gain_per_s",
                    sine.yaw[0].gain.max(sine.yaw[1].gain),
                ),
                (
                    "peak_lateral_gain_mps2_per_deg",
                    sine.lateral[0].gain.max(sine.lateral[1].gain),
                ),
                (
                    "frequency_error_percent",
                    super::tenths(100.0 * (sine.frequency_hz / self.frequency_hz - 1.0)),
                ),
            ] {
                evaluation.worst(name, &record.label, Ok(value));
            }
        }
        evaluation.require(
            "test-frequency",
            Clause::ours(STANDARD),
            "frequency_error_percent",
            ..=10.0,
        );
        let charts = conclude(
            &runs,
            self.speed_kph,
            1.0 / self.frequency_hz + 1.0,
            evaluation,
        );
        evaluation.note(
            "Ours: a half-wave is timed midway between its two crossings of 80 % of its peak.",
        );
        evaluation.charts(|| charts);
        evaluation.table(
            "Half-waves",
            [
                "Run",
                "Steering (°)",
                "Half",
                "Yaw lag (s)",
                "Yaw gain (1/s)",
                "Lateral lag (s)",
                "Lateral gain (m/s² per °)",
            ],
            sines().flat_map(|(record, sine)| {
                [(0, "first"), (1, "second")].map(|(half, name)| {
                    let (yaw, lateral) = (sine.yaw[half], sine.lateral[half]);
                    [
                        record.label.clone(),
                        fixed(sine.amplitude_deg, 1),
                        name.into(),
                        fixed(yaw.lag_s, 3),
                        fixed(yaw.gain, 3),
                        fixed(lateral.lag_s, 3),
                        fixed(lateral.gain, 3),
                    ]
                })
            }),
        );
        Ok(())
    }
}
