//! How car and controller behaved over a whole run: peaks, durations and counts.

use brakebench_interface::seconds;
use brakebench_plant::WHEELS;
use brakebench_reports::Absence;

use super::Columns;

/// Locks and spins count above this speed, as in UN R13-H.
pub(super) const COUNTING_SPEED_MPS: f64 = 15.0 / 3.6;
/// Ours: a wheel is locked beyond this slip.
pub(super) const LOCK_SLIP: f64 = -0.9;
/// Ours: a car spins beyond this sideslip.
const SPIN_SIDESLIP_DEG: f64 = 20.0;
/// Below walking pace, sideslip says nothing about stability.
const SIDESLIP_SPEED_MPS: f64 = 1.5;

/// A figure that follows one column, or the name of the column that is missing.
struct Tally {
    column: Result<usize, &'static str>,
    value: f64,
}

impl Tally {
    fn new(columns: Columns<'_>, name: &'static str) -> Self {
        Self {
            column: columns.find(name).ok_or(name),
            value: 0.0,
        }
    }

    fn read(&self, row: &[f64]) -> f64 {
        self.column.map_or(0.0, |column| row[column])
    }

    /// Keeps the largest magnitude. A NaN stays.
    fn peak(&mut self, value: f64) {
        // Magnitudes order as their bits do, with NaN on top, and this needs no branch.
        self.value = f64::from_bits(self.value.to_bits().max(value.abs().to_bits()));
    }

    fn result(&self) -> Result<f64, Absence> {
        self.column.map(|_| self.value).map_err(missing)
    }
}

/// Why there is no figure without the signal `name`.
pub fn missing(name: &str) -> Absence {
    Absence::MissingSignal(name.into())
}

/// Where the car was at the first row, and which way it pointed.
#[derive(Clone, Copy)]
struct StartingLine {
    origin_m: [f64; 2],
    yaw_deg: f64,
    sin_cos: (f64, f64),
}

/// One wheel's present lock.
struct Lock {
    wheel: &'static str,
    slip_column: usize,
    rows: i64,
    /// Those of its rows in which the warning lamp was dark.
    unwarned_rows: i64,
}

pub struct Stability {
    period_us: i64,
    brake_start_s: Option<f64>,
    speed: Tally,
    x: Tally,
    line: Option<StartingLine>,
    locks: Vec<Lock>,
    longest_lock_rows: i64,
    lamp: Tally,
    unwarned_lock_rows: i64,
    /// Each wheel's outlet command, and whether it is open.
    outlets: Vec<(usize, bool)>,
    outlet_openings: u32,
    yaw_rate: Tally,
    sideslip: Tally,
    spin_rows: i64,
    heading: Tally,
    deviation: Tally,
    steering: Tally,
    steering_at_pedal_deg: Option<f64>,
    intervention: Tally,
    intervention_rows: i64,
    /// Sums the squares of the relative error.
    estimate: Tally,
    estimate_rows: u32,
    vx: Tally,
}

impl Stability {
    pub fn new(columns: Columns<'_>, brake_start_s: Option<f64>) -> Self {
        let tally = |name| Tally::new(columns, name);
        let slip = |wheel| Some((wheel, columns.find(&format!("slip_{wheel}"))?));
        let slips = Vec::from_iter(WHEELS.into_iter().filter_map(slip));
        // A model with fewer wheels ignores the commands for the others.
        let outlets = columns
            .of_wheels(["controller.outlet_", ""])
            .into_iter()
            .take(if slips.is_empty() { 4 } else { slips.len() });
        let rolling = |(wheel, slip_column)| Lock {
            wheel,
            slip_column,
            rows: 0,
            unwarned_rows: 0,
        };
        Self {
            period_us: columns.period_us,
            brake_start_s,
            speed: tally("speed_mps"),
            x: tally("x_m"),
            line: None,
            outlets: outlets.map(|column| (column, false)).collect(),
            outlet_openings: 0,
            locks: slips.into_iter().map(rolling).collect(),
            longest_lock_rows: 0,
            lamp: tally("controller.warning_lamp"),
            unwarned_lock_rows: 0,
            yaw_rate: tally("yaw_rate_degps"),
            sideslip: tally("sideslip_deg"),
            spin_rows: 0,
            heading: tally("yaw_deg"),
            deviation: tally("y_m"),
            steering: tally("steering_wheel_deg"),
            steering_at_pedal_deg: None,
            intervention: tally("intervention"),
            intervention_rows: 0,
            estimate: tally("controller.speed_mps"),
            estimate_rows: 0,
            vx: tally("vx_mps"),
        }
    }

    /// Forgets any earlier application of the pedal.
    pub fn begin_stop_at(&mut self, brake_start_s: f64) {
        self.brake_start_s = Some(brake_start_s);
        (self.steering_at_pedal_deg, self.steering.value) = (None, 0.0);
    }

    pub fn observe(&mut self, time_s: f64, row: &[f64]) {
        let speed_mps = self.speed.read(row);
        self.speed.peak(speed_mps);
        let counts = speed_mps > COUNTING_SPEED_MPS;
        // A lamp that is missing from a log warns nobody.
        let dark = 1 - i64::from(self.lamp.read(row) > 0.5);
        for lock in &mut self.locks {
            let locked = i64::from(counts & (row[lock.slip_column] < LOCK_SLIP));
            lock.rows = (lock.rows + 1) * locked;
            lock.unwarned_rows = (lock.unwarned_rows + dark) * locked;
            self.longest_lock_rows = self.longest_lock_rows.max(lock.rows);
            self.unwarned_lock_rows = self.unwarned_lock_rows.max(lock.unwarned_rows);
        }
        for (column, was_open) in &mut self.outlets {
            let open = row[*column] > 0.0;
            self.outlet_openings += u32::from(open & !std::mem::replace(was_open, open));
        }

        self.yaw_rate.peak(self.yaw_rate.read(row));
        let sideslip_deg = if speed_mps > SIDESLIP_SPEED_MPS {
            self.sideslip.read(row)
        } else {
            0.0
        };
        self.sideslip.peak(sideslip_deg);
        self.spin_rows += i64::from(counts && sideslip_deg.abs() > SPIN_SIDESLIP_DEG);

        let (position_m, yaw_deg) = (
            [self.x.read(row), self.deviation.read(row)],
            self.heading.read(row),
        );
        let line = *self.line.get_or_insert_with(|| StartingLine {
            origin_m: position_m,
            yaw_deg,
            sin_cos: libm::sincos(yaw_deg.to_radians()),
        });
        self.heading.peak(yaw_deg - line.yaw_deg);
        self.deviation.peak(
            line.sin_cos.1 * (position_m[1] - line.origin_m[1])
                - line.sin_cos.0 * (position_m[0] - line.origin_m[0]),
        );
        if self.brake_start_s.is_some_and(|start_s| time_s >= start_s) {
            let steering_deg = self.steering.read(row);
            self.steering
                .peak(steering_deg - *self.steering_at_pedal_deg.get_or_insert(steering_deg));
        }

        if self.intervention.read(row) > 0.0 {
            self.intervention_rows += 1;
            let vx_mps = self.vx.read(row);
            if vx_mps > COUNTING_SPEED_MPS {
                let error = self.estimate.read(row) / vx_mps - 1.0;
                self.estimate.value += error * error;
                self.estimate_rows += 1;
            }
        }
    }

    /// The duration of `rows`, if the signals that they were counted from were sound.
    fn duration_s(&self, rows: i64, from: &[&Tally]) -> Result<f64, Absence> {
        let sum: f64 = from
            .iter()
            .map(|tally| tally.result())
            .sum::<Result<_, _>>()?;
        Ok(if sum.is_nan() {
            sum
        } else {
            seconds(rows * self.period_us)
        })
    }

    pub fn has_locked(&self) -> bool {
        self.longest_lock_rows > 0
    }

    /// The wheel that has now been locked for longest, and the time since its first locked row.
    pub fn present_lock(&self) -> Option<(&'static str, i64)> {
        let lock = self.locks.iter().min_by_key(|lock| -lock.rows)?;
        Some((lock.wheel, (lock.rows - 1) * self.period_us))
    }

    pub fn longest_lock_s(&self) -> Result<f64, Absence> {
        self.locks.first().ok_or_else(|| missing("slip_fl"))?;
        self.duration_s(self.longest_lock_rows, &[&self.speed])
    }

    pub fn unwarned_lock_s(&self) -> Result<f64, Absence> {
        self.longest_lock_s()?;
        Ok(seconds(self.unwarned_lock_rows * self.period_us))
    }

    pub fn valve_cycles(&self) -> Result<f64, Absence> {
        self.outlets
            .first()
            .ok_or_else(|| missing("controller.outlet_fl"))?;
        Ok(self.outlet_openings.into())
    }

    pub fn peak_yaw_rate_degps(&self) -> Result<f64, Absence> {
        self.yaw_rate.result()
    }

    pub fn peak_sideslip_deg(&self) -> Result<f64, Absence> {
        self.speed.result().and(self.sideslip.result())
    }

    pub fn spin_s(&self) -> Result<f64, Absence> {
        self.duration_s(self.spin_rows, &[&self.speed, &self.sideslip])
    }

    pub fn heading_change_deg(&self) -> Result<f64, Absence> {
        self.heading.result()
    }

    pub fn lateral_deviation_m(&self) -> Result<f64, Absence> {
        self.x.result().and(self.deviation.result())
    }

    pub fn steering_correction_deg(&self) -> Result<f64, Absence> {
        self.steering_at_pedal_deg.ok_or("the pedal never moved")?;
        self.steering.result()
    }

    pub fn intervention_s(&self) -> Result<f64, Absence> {
        self.duration_s(self.intervention_rows, &[&self.intervention])
    }

    pub fn speed_error_percent(&self) -> Result<f64, Absence> {
        let squares = self.estimate.result()?;
        if self.estimate_rows == 0 {
            return Err("nothing intervened above 15 km/h".into());
        }
        Ok(100.0 * (squares / f64::from(self.estimate_rows)).sqrt())
    }
}
