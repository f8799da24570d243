//! What the driver was asked to follow and where the car went, as plain data for reports.

use brakebench_logs::Trace;
use brakebench_reports::{BodyPosition, ConeLane, DrivenCourse, DriverTask, RoadPatch, Scene};
use brakebench_scenarios::{PathSpec, Scenario, Step};

use crate::rig::{Outline, Pose, Track, seen_from};

fn poses(trace: &Trace) -> impl Iterator<Item = Pose> + Clone {
    let column = |name| trace.column(name).into_iter().flatten();
    let poses = column("x_m").zip(column("y_m")).zip(column("yaw_deg"));
    poses.map(|((x_m, y_m), yaw_deg)| ([x_m, y_m], yaw_deg.to_radians()))
}

/// The lanes of `track`, and the `body` as it passes them in `trace`.
pub fn driven_course(track: &Track, body: Outline, trace: &Trace) -> DrivenCourse {
    course_along(track, body, poses(trace))
}

fn course_along(
    track: &Track,
    body: Outline,
    poses: impl Iterator<Item = Pose> + Clone,
) -> DrivenCourse {
    let positions = poses.map(|(centre_m, yaw_rad)| BodyPosition {
        centre_m,
        corners_m: body.corners_m(centre_m, libm::sincos(yaw_rad)),
    });
    let lanes = track.lanes.iter().map(|lane| ConeLane {
        x_m: lane.x_m,
        y_m: lane.y_m,
    });
    DrivenCourse::new(lanes.collect(), -body.ends_m[0], positions)
}

/// The course of a step in which the car came nearest to a cone, and the row from which it was laid out.
fn closest_course<'a>(scenario: &'a Scenario, trace: &Trace) -> Option<(&'a PathSpec, usize)> {
    let numbers = trace.column(Step::NUMBER_COLUMN)?;
    let rows = numbers.clone().zip(trace.column("cone_clearance_m")?);
    let (closest, _) = rows.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let begun = (1..=closest as u32).zip(scenario.sequence());
    let paths = begun.filter_map(|(number, [step, _])| Some((number, step.path.as_ref()?)));
    let (number, path) = paths.last()?;
    let first_row = numbers.partition_point(|earlier| earlier < f64::from(number));
    Some((path, first_row.saturating_sub(1)))
}

/// The car and the road of `scenario`, from above.
pub fn scene(scenario: &Scenario, patches: Vec<RoadPatch>) -> Scene {
    let (body, vehicle) = (Outline::of(scenario), scenario.loaded_vehicle());
    let track = (scenario.driver.path.as_ref())
        .map(|path| Track::new(&path.route, scenario.true_vehicle().width_m));
    let lanes = track.map(|track| course_along(&track, body, std::iter::empty()).lanes);
    Scene {
        ends_m: body.ends_m,
        axles_m: [-vehicle.cg_to_rear_m, vehicle.cg_to_front_m],
        width_m: 2.0 * body.half_width_m,
        patches,
        cones_m: lanes.iter().flatten().flat_map(ConeLane::cones_m).collect(),
    }
}

/// The task of the driver of `scenario`, who drove `trace`.
pub fn driver_task(scenario: &Scenario, trace: &Trace) -> DriverTask {
    let track = |path: &PathSpec| Track::new(&path.route, scenario.true_vehicle().width_m);
    let body = Outline::of(scenario);
    let course = match closest_course(scenario, trace) {
        Some((path, row)) => poses(trace).nth(row).map(|origin| {
            let driven = poses(trace).skip(row).map(|pose| seen_from(origin, pose));
            course_along(&track(path), body, driven)
        }),
        None => {
            (scenario.driver.path.as_ref()).map(|path| driven_course(&track(path), body, trace))
        }
    };
    DriverTask {
        course: course.filter(|course| !course.lanes.is_empty()),
        keeps_speed: scenario.driver.works_pedals()
            || scenario.steps().any(|step| step.target_speed_kph.is_some()),
    }
}
