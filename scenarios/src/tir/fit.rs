//! Which forces a file was fitted for. Tools fill the coefficients of the others with placeholders.

use brakebench_text::{Error, Origin};

use super::syntax::File;

/// A range of slip, or of slip angle, that ends short of this shows none of the curve.
const LEAST_SLIP: f64 = 0.01;

/// For braking and for cornering, the line that says the file was not fitted for it.
pub(super) fn lacks(file: &File<'_>) -> Result<[Option<Origin>; 2], Error> {
    const MODE: &str = "USE_MODE";
    // The other digits choose relaxation and contact models, and the sign mirrors the tyre.
    let [brakes, corners] = match file.number(MODE)?.map(|mode| mode.abs() % 10.0) {
        Some(0.0) => [false, false],
        Some(1.0) => [true, false],
        Some(2.0) => [false, true],
        None | Some(3.0 | 4.0 | 5.0) => [true, true],
        Some(_) => {
            let cause = "USE_MODE must end in a digit from 0 to 5; 4 stands for all forces";
            return Err(file.origin(&[MODE]).error(cause));
        }
    };
    // A limit that is absent or unreadable says nothing.
    let limit = |key, open| file.number(key).ok().flatten().unwrap_or(open);
    let range = |[min, max]: [&'static str; 2]| (limit(min, f64::MIN), limit(max, f64::MAX));
    let (slips, angles) = (["KPUMIN", "KPUMAX"], ["ALPMIN", "ALPMAX"]);
    let ((least_slip, most_slip), (least_angle, most_angle)) = (range(slips), range(angles));
    let has_slips = least_slip <= -LEAST_SLIP && least_slip < most_slip;
    let has_angles = most_angle - least_angle >= LEAST_SLIP;
    let line = |by_mode: bool, by_range: bool, keys: &[&str]| match (by_mode, by_range) {
        (_, false) => Some(file.origin(keys)),
        (false, _) => Some(file.origin(&[MODE])),
        _ => None,
    };
    Ok([
        line(brakes, has_slips, &slips),
        line(corners, has_angles, &angles),
    ])
}
