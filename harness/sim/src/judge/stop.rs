//! The course of a stop: where the car was as it passed each speed that a metric needs.

use brakebench_reports::Absence;

use super::{Columns, Rest};

const KPH: f64 = 1.0 / 3.6;
/// Slower than this at the pedal, there is no stop to measure.
const LEAST_ONSET_MPS: f64 = 0.5;

/// A car at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CarSnapshot {
    /// When.
    pub time_s: f64,
    /// Path length so far.
    pub distance_m: f64,
    /// Speed.
    pub speed_mps: f64,
    /// World position; 0 where the rows have none.
    pub position_m: [f64; 2],
    /// Direction of travel.
    pub course_rad: f64,
    /// Whether it moves backwards.
    pub is_reversing: bool,
}

/// A part of a stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlowDown {
    /// Where it begins.
    pub from: CarSnapshot,
    /// The speed at which it ends.
    pub to_mps: f64,
    /// The steady leftward acceleration that would leave the car as far from its course as it ended.
    pub drift_mps2: f64,
}

impl SlowDown {
    pub(super) fn along([from, to]: [CarSnapshot; 2], to_mps: f64) -> Self {
        let [x_m, y_m] = [0, 1].map(|axis| to.position_m[axis] - from.position_m[axis]);
        let ((sin, cos), duration_s) = (libm::sincos(from.course_rad), to.time_s - from.time_s);
        Self {
            from,
            to_mps,
            drift_mps2: 2.0 * (cos * y_m - sin * x_m) / (duration_s * duration_s).max(1e-6),
        }
    }
}

impl CarSnapshot {
    fn towards(self, next: Self, share: f64) -> Self {
        let mix = |a: f64, b: f64| a + (b - a) * share;
        Self {
            time_s: mix(self.time_s, next.time_s),
            distance_m: mix(self.distance_m, next.distance_m),
            speed_mps: mix(self.speed_mps, next.speed_mps),
            position_m: [0, 1].map(|axis| mix(self.position_m[axis], next.position_m[axis])),
            ..self
        }
    }
}

/// The first time that the car falls below a speed.
#[derive(Clone, Copy, Default)]
struct Gate {
    speed_mps: f64,
    passed: Option<CarSnapshot>,
}

struct Inputs {
    speed: usize,
    distance: usize,
    vx: Option<usize>,
    position: [Option<usize>; 2],
    /// Yaw and sideslip, which add up to the course.
    course_deg: [Option<usize>; 2],
}

pub struct StopProgress {
    inputs: Option<Inputs>,
    brake_start_s: Option<f64>,
    rest: Rest,
    last: Option<CarSnapshot>,
    /// From the row before that one to it.
    deceleration_mps2: f64,
    onset: Option<CarSnapshot>,
    /// At 0.8 and 0.1 of the initial speed (UN R13-H Annex 3, 1.1.2), then at 45 and 15 km/h.
    gates: [Gate; 4],
    end: Option<CarSnapshot>,
}

impl StopProgress {
    pub fn new(columns: Columns<'_>, brake_start_s: Option<f64>) -> Self {
        let find = |name| columns.find(name);
        Self {
            inputs: find("speed_mps")
                .zip(find("distance_m"))
                .map(|(speed, distance)| Inputs {
                    speed,
                    distance,
                    vx: find("vx_mps"),
                    position: ["x_m", "y_m"].map(find),
                    course_deg: ["yaw_deg", "sideslip_deg"].map(find),
                }),
            brake_start_s,
            rest: Rest::default(),
            last: None,
            deceleration_mps2: 0.0,
            onset: None,
            gates: Default::default(),
            end: None,
        }
    }

    pub fn observe(&mut self, time_s: f64, row: &[f64]) {
        let (Some(inputs), Some(brake_start_s), None) =
            (&self.inputs, self.brake_start_s, self.end)
        else {
            return;
        };
        let value = |column: Option<usize>| column.map_or(0.0, |column| row[column]);
        let is_reversing = value(inputs.vx) < 0.0;
        let backwards_deg = if is_reversing { 180.0 } else { 0.0 };
        let now = CarSnapshot {
            time_s,
            distance_m: row[inputs.distance],
            speed_mps: row[inputs.speed],
            position_m: inputs.position.map(value),
            course_rad: (value(inputs.course_deg[0]) + value(inputs.course_deg[1]) + backwards_deg)
                .to_radians(),
            is_reversing,
        };
        let at_rest = self.rest.reached(now.speed_mps, value(inputs.vx));
        let last = self.last.replace(now).unwrap_or(now);
        let deceleration_mps2 = (last.speed_mps - now.speed_mps) / (time_s - last.time_s);
        let earlier_mps2 = std::mem::replace(&mut self.deceleration_mps2, deceleration_mps2);
        if time_s < brake_start_s {
            return;
        }
        if self.onset.is_none() {
            let onset = if last.time_s < brake_start_s {
                last.towards(now, (brake_start_s - last.time_s) / (time_s - last.time_s))
            } else {
                now
            };
            self.gates = [
                0.8 * onset.speed_mps,
                0.1 * onset.speed_mps,
                45.0 * KPH,
                15.0 * KPH,
            ]
            .map(|speed_mps| Gate {
                speed_mps,
                passed: None,
            });
            self.onset = Some(onset);
        }
        for gate in &mut self.gates {
            if gate.passed.is_none()
                && now.speed_mps <= gate.speed_mps
                && gate.speed_mps < last.speed_mps
            {
                gate.passed = Some(last.towards(
                    now,
                    (last.speed_mps - gate.speed_mps) / (last.speed_mps - now.speed_mps),
                ));
            }
        }
        self.end = at_rest.then(|| {
            // The car stopped between the two rows; the later one would favour short periods.
            let due_s = last.time_s + last.speed_mps / earlier_mps2;
            let is_between = (last.time_s.max(brake_start_s)..time_s).contains(&due_s);
            CarSnapshot {
                time_s: if is_between { due_s } else { time_s },
                ..now
            }
        });
    }

    /// Forgets any earlier application of the pedal.
    pub fn begin_at(&mut self, brake_start_s: f64) {
        (self.brake_start_s, self.onset, self.end) = (Some(brake_start_s), None, None);
    }

    /// The same, where rows have been left out since.
    pub fn begin_anew_at(&mut self, brake_start_s: f64) {
        (self.last, self.rest) = (None, Rest::default());
        self.begin_at(brake_start_s);
    }

    /// Whether it began with the car under way.
    pub fn has_begun(&self) -> bool {
        self.onset
            .is_some_and(|onset| onset.speed_mps >= LEAST_ONSET_MPS)
    }

    /// Whether it has also come to rest.
    pub fn has_ended(&self) -> bool {
        self.end.is_some() && self.has_begun()
    }

    pub fn onset(&self) -> Option<CarSnapshot> {
        self.onset
    }

    pub fn is_under_way(&self) -> bool {
        self.onset.is_some() && self.end.is_none() && self.rest.has_moved()
    }

    fn begun(&self) -> Result<CarSnapshot, Absence> {
        match self.onset {
            _ if self.inputs.is_none() => Err("there is no speed or distance signal".into()),
            None => Err("the pedal never moved, nor did a controller brake the car to rest".into()),
            Some(onset) if onset.speed_mps < LEAST_ONSET_MPS => {
                Err("the car was at rest when the pedal moved".into())
            }
            Some(onset) => Ok(onset),
        }
    }

    /// From the first movement of the pedal to rest.
    pub fn pedal_to_rest(&self) -> Result<[CarSnapshot; 2], Absence> {
        Ok([self.begun()?, self.end.ok_or("the car never stopped")?])
    }

    /// The fully developed part.
    pub fn developed(&self) -> Result<[CarSnapshot; 2], Absence> {
        self.between(0, "the car never slowed to a tenth of its speed")
    }

    /// From 45 to 15 km/h.
    pub fn timed(&self) -> Result<[CarSnapshot; 2], Absence> {
        self.between(2, "the car did not slow from 45 to 15 km/h")
    }

    fn between(&self, gate: usize, otherwise: &str) -> Result<[CarSnapshot; 2], Absence> {
        self.begun()?;
        match (self.gates[gate].passed, self.gates[gate + 1].passed) {
            (Some(from), Some(to)) if from.time_s < to.time_s => Ok([from, to]),
            _ => Err(otherwise.into()),
        }
    }
}
