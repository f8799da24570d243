//! The charts and the table of a lane change.

use brakebench_reports::Chart;
use brakebench_reports::procedure_charts::{Direction, Figure, RunsPerSide};
use brakebench_sim::driver_task::driven_course;
use brakebench_sim::rig::{Outline, Track};

use super::Attempt;
use crate::shared::{Evaluation, RunRecord, fixed};

pub fn attempts_table(all: &[Attempt], evaluation: &mut Evaluation) {
    let mut sorted = Vec::from_iter(all);
    sorted.sort_by(|a, b| {
        (a.turn as u8)
            .cmp(&(b.turn as u8))
            .then(a.entry_kph.total_cmp(&b.entry_kph))
    });
    let row = |attempt: &Attempt| {
        let result = match &attempt.failure {
            Some(cause) => cause,
            None if attempt.clearance_m < 0.0 => "touches a cone",
            None if attempt.exit_kph.is_none() => "does not finish",
            None => "clean",
        };
        [
            attempt.label.clone(),
            fixed(attempt.entry_kph, 1),
            fixed(attempt.exit_kph, 1),
            fixed(attempt.clearance_m, 3),
            result.into(),
        ]
    };
    let header = [
        "Run",
        "Entry (km/h)",
        "Exit (km/h)",
        "Clearance (m)",
        "Result",
    ];
    evaluation.table("Attempts", header, sorted.into_iter().map(row));
}

pub fn charts(
    all: &[Attempt],
    best: &[Option<(usize, Track, RunRecord)>; 2],
    body: Outline,
) -> Vec<Chart> {
    let best = || best.iter().flatten();
    let mut charts: Vec<Chart> = best()
        .filter_map(|(_, track, record)| {
            driven_course(track, body, &record.trace)
                .chart(&format!("Fastest clean run: {}", record.label))
        })
        .collect();
    let clearances = all.iter().map(|attempt| {
        (
            Direction::of(attempt.turn.sign()),
            [attempt.entry_kph, attempt.clearance_m],
        )
    });
    let clearance = Figure::new(
        "Clearance to the cones",
        "Entry speed (km/h)",
        "Least clearance (m)",
    );
    charts.extend(clearance.limit("touches", 0.0).results_by_side(clearances));
    for (title, unit, name, scale) in [
        ("Steering wheel angle", "°", "steering_wheel_deg", 1.0),
        ("Yaw rate", "°/s", "yaw_rate_degps", 1.0),
        ("Lateral acceleration", "m/s²", "ay_mps2", 1.0),
        ("Sideslip", "°", "sideslip_deg", 1.0),
        ("Speed", "km/h", "speed_mps", 3.6),
    ] {
        let line = |(index, track, record): &(usize, Track, RunRecord)| {
            let (start_m, end_m) = (track.lanes[0].x_m[0], track.lanes[2].x_m[1]);
            let pairs = record.trace.column("x_m")?.zip(record.trace.column(name)?);
            let within = pairs.filter(|(x_m, _)| (start_m..=end_m).contains(x_m));
            Some((
                Direction::of(all[*index].turn.sign()),
                within
                    .map(|(x_m, value)| [x_m - start_m, value * scale])
                    .collect(),
            ))
        };
        let figure = Figure::of_signal(title, unit, "Along the course (m)");
        charts.extend(figure.curves_by_side(RunsPerSide::One, best().filter_map(line)));
    }
    charts
}
