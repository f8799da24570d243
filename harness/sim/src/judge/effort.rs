//! What a run cost in wear, comfort and pace, and how well the controller knew the car's state.
//!
//! These sum over a whole run, so they are steadier than peaks and show smaller changes.

use std::collections::VecDeque;
use std::hint::select_unpredictable;

use brakebench_interface::seconds;
use brakebench_reports::Absence;

use super::Columns;
use super::stability::{COUNTING_SPEED_MPS, missing};

/// Ours: jerk is the change of the mean acceleration from one such span to the next. No controller's
/// period is longer, so every run's rows can show it.
const JERK_SPAN_US: i64 = 100_000;
/// Ours: a smaller fall of pressure is ripple or a sensor's noise, of which faster rows hold more.
const LEAST_RELEASE_BAR: f64 = 2.0;

/// The columns that one figure reads, and its sum so far.
struct Sum<const N: usize> {
    /// Or the name of one that is missing.
    columns: Result<[usize; N], Absence>,
    last: Option<[f64; N]>,
    total: f64,
    rows: f64,
}

impl<const N: usize> Sum<N> {
    fn new(columns: Columns<'_>, names: [&str; N]) -> Self {
        let lacking = names.iter().find(|name| columns.find(name).is_none());
        Self {
            columns: match lacking {
                Some(name) => Err(missing(name)),
                None => Ok(names.map(|name| columns.find(name).unwrap_or_default())),
            },
            last: None,
            total: 0.0,
            rows: 0.0,
        }
    }

    #[inline(always)]
    fn read(&self, row: &[f64]) -> Option<[f64; N]> {
        let columns = self.columns.as_ref().ok()?;
        Some(std::array::from_fn(|at| row[columns[at]]))
    }

    /// Adds a term of this row's values.
    #[inline(always)]
    fn add(&mut self, row: &[f64], term: impl FnOnce([f64; N]) -> f64) {
        if let Some(values) = self.read(row) {
            self.total += term(values);
            self.rows += 1.0;
        }
    }

    /// Adds a term of each value's change since the last row.
    #[inline(always)]
    fn add_changes(&mut self, row: &[f64], term: impl Fn(f64) -> f64) {
        if let Some(now) = self.read(row) {
            let last = self.last.replace(now).unwrap_or(now);
            self.total += (0..N).map(|at| term(now[at] - last[at])).sum::<f64>();
            self.rows += 1.0;
        }
    }

    fn total(&self) -> Result<f64, Absence> {
        self.columns.clone().map(|_| self.total)
    }

    fn mean(&self) -> Result<f64, Absence> {
        let total = self.total()?;
        match self.rows {
            0.0 => Err("the car never passed 15 km/h".into()),
            rows => Ok(total / rows),
        }
    }
}

fn square(value: f64) -> f64 {
    value * value
}

/// The jerk along the path. It is taken from the speed, which holds all of the acceleration between
/// two rows, where a sample of the acceleration would alias a rough road.
struct Jerk {
    /// The rows in one span, which need not be whole.
    span_rows: f64,
    /// One and two spans, in whole rows and a share of the next.
    ages: [(usize, f64); 2],
    /// Two spans, the latest first.
    speeds_mps: VecDeque<f64>,
    most_rows: usize,
    squares: f64,
    rows: f64,
}

impl Jerk {
    fn new(period_us: i64) -> Self {
        let most_rows = (2 * JERK_SPAN_US as usize).div_ceil(period_us as usize) + 1;
        let span_rows = JERK_SPAN_US as f64 / period_us as f64;
        Self {
            span_rows,
            ages: [span_rows, 2.0 * span_rows].map(|rows| (rows as usize, rows.fract())),
            speeds_mps: VecDeque::with_capacity(most_rows),
            most_rows,
            squares: 0.0,
            rows: 0.0,
        }
    }

    #[inline(always)]
    fn speed_mps(&self, spans_ago: usize) -> f64 {
        let (row, share) = self.ages[spans_ago - 1];
        let later = self.speeds_mps[row];
        let earlier = self.speeds_mps.get(row + 1).unwrap_or(&later);
        later + (earlier - later) * share
    }

    fn observe(&mut self, speed_mps: f64) {
        self.speeds_mps.truncate(self.most_rows - 1);
        self.speeds_mps.push_front(speed_mps);
        if self.speeds_mps.len() < self.most_rows || speed_mps <= COUNTING_SPEED_MPS {
            return;
        }
        self.squares += square(speed_mps - 2.0 * self.speed_mps(1) + self.speed_mps(2));
        self.rows += 1.0;
    }

    fn rms_mps3(&self) -> Result<f64, Absence> {
        match self.rows {
            _ if self.span_rows < 1.0 => Err("the rows are more than 0.1 s apart".into()),
            0.0 => Err("the car was not above 15 km/h after the first 0.2 s".into()),
            rows => Ok((self.squares / rows).sqrt() / square(seconds(JERK_SPAN_US))),
        }
    }
}

/// Follows one wheel's pressure from turning point to turning point.
#[derive(Clone, Copy)]
struct Release {
    is_falling: bool,
    /// The highest pressure of this rise, or the lowest of this fall.
    extreme_bar: f64,
}

impl Release {
    const BEFORE_ANY_ROW: Self = Self {
        is_falling: false,
        extreme_bar: f64::NEG_INFINITY,
    };

    /// What `bar` adds to the pressure released.
    #[inline(always)]
    fn step_to(&mut self, bar: f64) -> f64 {
        let fall_bar = self.extreme_bar - bar;
        // An ABS turns the pressure too often for a branch to be predicted.
        let (to_fall, to_rise) = select_unpredictable(
            self.is_falling,
            (0.0, LEAST_RELEASE_BAR),
            (LEAST_RELEASE_BAR, 0.0),
        );
        let stays = (-to_rise <= fall_bar) & (fall_bar <= to_fall);
        self.is_falling = select_unpredictable(stays, self.is_falling, fall_bar > 0.0);
        self.extreme_bar = select_unpredictable(stays, self.extreme_bar, bar);
        select_unpredictable(stays | (fall_bar < 0.0), 0.0, fall_bar)
    }
}

pub struct Effort {
    period_s: f64,
    speed: Sum<1>,
    pump: Sum<1>,
    lamp: Sum<1>,
    valves: Sum<8>,
    pressures: Sum<4>,
    releases: [Release; 4],
    jerk: Jerk,
    slips: [Sum<2>; 2],
    sideslip: Sum<1>,
    speed_estimate: Sum<2>,
    sideslip_estimate: Sum<2>,
    pressure_estimates: Sum<8>,
    friction_estimate: Sum<5>,
}

impl Effort {
    #[rustfmt::skip]
    pub fn new(columns: Columns<'_>) -> Self {
        Self {
            period_s: seconds(columns.period_us),
            speed: Sum::new(columns, ["speed_mps"]),
            pump: Sum::new(columns, ["controller.pump"]),
            lamp: Sum::new(columns, ["controller.warning_lamp"]),
            valves: Sum::new(columns, [
                "controller.inlet_fl", "controller.inlet_fr", "controller.inlet_rl", "controller.inlet_rr",
                "controller.outlet_fl", "controller.outlet_fr", "controller.outlet_rl", "controller.outlet_rr",
            ]),
            pressures: Sum::new(columns, ["pressure_fl_bar", "pressure_fr_bar", "pressure_rl_bar", "pressure_rr_bar"]),
            releases: [Release::BEFORE_ANY_ROW; 4],
            jerk: Jerk::new(columns.period_us),
            slips: [Sum::new(columns, ["slip_fl", "slip_fr"]), Sum::new(columns, ["slip_rl", "slip_rr"])],
            sideslip: Sum::new(columns, ["sideslip_deg"]),
            speed_estimate: Sum::new(columns, ["controller.speed_mps", "vx_mps"]),
            sideslip_estimate: Sum::new(columns, ["controller.sideslip_deg", "sideslip_deg"]),
            pressure_estimates: Sum::new(columns, [
                "controller.pressure_fl_bar", "controller.pressure_fr_bar",
                "controller.pressure_rl_bar", "controller.pressure_rr_bar",
                "pressure_fl_bar", "pressure_fr_bar", "pressure_rl_bar", "pressure_rr_bar",
            ]),
            friction_estimate: Sum::new(columns, ["controller.friction", "mu_fl", "mu_fr", "mu_rl", "mu_rr"]),
        }
    }

    pub fn observe(&mut self, row: &[f64]) {
        self.speed.add(row, |[mps]| mps);
        self.pump.add(row, |[on]| on);
        self.lamp.add(row, |[lit]| lit);
        self.valves.add_changes(row, f64::abs);
        self.pressures.add(row, |bar| {
            (0..4).map(|at| self.releases[at].step_to(bar[at])).sum()
        });
        self.speed_estimate
            .add(row, |[estimate, vx]| square(estimate - vx.abs()));
        self.pressure_estimates.add(row, |bar| {
            (0..4).map(|at| square(bar[at] - bar[at + 4])).sum::<f64>() / 4.0
        });
        if let Some([speed_mps]) = self.speed.read(row) {
            self.jerk.observe(speed_mps);
            if speed_mps <= COUNTING_SPEED_MPS {
                return;
            }
        }
        for axle in &mut self.slips {
            axle.add(row, |[left, right]| left.abs().midpoint(right.abs()));
        }
        self.sideslip.add(row, |[deg]| square(deg));
        self.sideslip_estimate
            .add(row, |[estimate, deg]| square(estimate - deg));
        self.friction_estimate.add(row, |[estimate, mu @ ..]| {
            square(estimate - mu.iter().sum::<f64>() / 4.0)
        });
    }

    pub fn mean_speed_mps(&self) -> Result<f64, Absence> {
        self.speed.mean()
    }

    pub fn pump_s(&self) -> Result<f64, Absence> {
        Ok(self.pump.total()? * self.period_s)
    }

    pub fn lamp_s(&self) -> Result<f64, Absence> {
        Ok(self.lamp.total()? * self.period_s)
    }

    pub fn valve_travel(&self) -> Result<f64, Absence> {
        self.valves.total()
    }

    pub fn released_pressure_bar(&self) -> Result<f64, Absence> {
        self.pressures.total()
    }

    pub fn rms_jerk_mps3(&self) -> Result<f64, Absence> {
        self.speed.total().and(self.jerk.rms_mps3())
    }

    pub fn slip_percent(&self, axle: usize) -> Result<f64, Absence> {
        Ok(100.0 * self.slips[axle].mean()?)
    }

    pub fn rms_sideslip_deg(&self) -> Result<f64, Absence> {
        self.sideslip.mean().map(f64::sqrt)
    }

    pub fn speed_error_mps(&self) -> Result<f64, Absence> {
        self.speed_estimate.mean().map(f64::sqrt)
    }

    pub fn sideslip_error_deg(&self) -> Result<f64, Absence> {
        self.sideslip_estimate.mean().map(f64::sqrt)
    }

    pub fn pressure_error_bar(&self) -> Result<f64, Absence> {
        self.pressure_estimates.mean().map(f64::sqrt)
    }

    pub fn friction_error(&self) -> Result<f64, Absence> {
        self.friction_estimate.mean().map(f64::sqrt)
    }
}
