//! How well the car kept to a path, to its lanes and to a gap.

use brakebench_reports::Absence;

use super::Columns;

/// The extremes and the mean square of one signal.
pub struct Spread {
    name: &'static str,
    column: Option<usize>,
    least: f64,
    most: f64,
    /// Carries any NaN into every result.
    squares: f64,
    rows: f64,
}

impl Spread {
    fn new(columns: Columns<'_>, name: &'static str) -> Self {
        Self {
            name,
            column: columns.find(name),
            least: f64::INFINITY,
            most: f64::NEG_INFINITY,
            squares: 0.0,
            rows: 0.0,
        }
    }

    fn observe(&mut self, row: &[f64]) {
        if let Some(value) = self.column.map(|column| row[column]) {
            if value < self.least {
                self.least = value;
            }
            if value > self.most {
                self.most = value;
            }
            self.squares += value * value;
            self.rows += 1.0;
        }
    }

    fn result(&self, value: f64) -> Result<f64, Absence> {
        match self.column {
            None => Err(super::missing(self.name)),
            Some(_) if self.squares.is_nan() => Ok(f64::NAN),
            Some(_) => Ok(value),
        }
    }

    pub fn least(&self) -> Result<f64, Absence> {
        self.result(self.least)
    }

    pub fn peak(&self) -> Result<f64, Absence> {
        self.result(self.most.abs().max(self.least.abs()))
    }

    pub fn rms(&self) -> Result<f64, Absence> {
        self.result((self.squares / self.rows).sqrt())
    }
}

pub struct TrackingErrors {
    pub path_error_m: Spread,
    pub gap_m: Spread,
    pub gap_error_m: Spread,
    cone_clearance_m: Spread,
    to_finish_m: Spread,
}

impl TrackingErrors {
    pub fn new(columns: Columns<'_>) -> Self {
        Self {
            path_error_m: Spread::new(columns, "path_error_m"),
            gap_m: Spread::new(columns, "gap_m"),
            gap_error_m: Spread::new(columns, "gap_error_m"),
            cone_clearance_m: Spread::new(columns, "cone_clearance_m"),
            to_finish_m: Spread::new(columns, "to_finish_m"),
        }
    }

    pub fn observe(&mut self, row: &[f64]) {
        self.path_error_m.observe(row);
        self.gap_m.observe(row);
        self.gap_error_m.observe(row);
        self.cone_clearance_m.observe(row);
        self.to_finish_m.observe(row);
    }

    /// A car that has touched nothing is clear only once it is through.
    pub fn least_cone_clearance_m(&self) -> Result<f64, Absence> {
        let least_m = self.cone_clearance_m.least()?;
        if least_m < 0.0 || self.to_finish_m.least()? <= 0.0 {
            Ok(least_m)
        } else {
            Err("the car did not finish the course".into())
        }
    }

    /// Whether `metric` is about a task that these signals do not have.
    pub fn has_no_task_for(&self, metric: &str) -> bool {
        let signal = match metric {
            "peak_path_error_m" | "rms_path_error_m" => &self.path_error_m,
            "least_cone_clearance_m" => &self.cone_clearance_m,
            "least_gap_m" | "rms_gap_error_m" => &self.gap_m,
            _ => return false,
        };
        signal.column.is_none()
    }
}
