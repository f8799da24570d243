//! What controller code says of itself.

use crate::Member;

/// Signals that scenarios may ask of any controller. A check on one that is missing fails.
pub const STANDARD_SIGNALS: [&str; 4] = ["abs_active", "esc_active", "speed_mps", "sideslip_deg"];

/// Something that a controller may be able to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "transfer", serde(rename_all = "kebab-case"))]
pub enum Function {
    /// Keeps braked wheels from locking.
    Abs,
    /// Keeps the car on the course that is steered.
    Esc,
    /// Keeps driven wheels from spinning or dragging.
    Traction,
    /// Detects faults, and lights the warning lamp.
    FaultMonitoring,
    /// Steadies the car with the torque of a motor at each wheel.
    TorqueVectoring,
}

impl Function {
    /// Every function, in the order of their bits in the C interface.
    pub const ALL: [Self; 5] = [
        Self::Abs,
        Self::Esc,
        Self::Traction,
        Self::FaultMonitoring,
        Self::TorqueVectoring,
    ];

    /// As a scenario spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Abs => "abs",
            Self::Esc => "esc",
            Self::Traction => "traction",
            Self::FaultMonitoring => "fault-monitoring",
            Self::TorqueVectoring => "torque-vectoring",
        }
    }
}

/// What controller code says of itself.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Description {
    /// For reports.
    pub name: String,
    /// Changes whenever the code does.
    pub hash: String,
    /// Time between steps; a multiple of [`PERIOD_GRAIN_US`](crate::PERIOD_GRAIN_US).
    pub period_us: u32,
    /// What it can do. Scenarios that need more are not applicable.
    pub functions: Vec<Function>,
    /// Its internal signals. Traces show them under `controller.`.
    pub signals: Vec<String>,
    /// The calibration values that scenarios may set.
    pub parameters: Vec<Parameter>,
}

impl Description {
    /// The name of each single calibration value and of each table, in order.
    pub fn labels(&self) -> Vec<&str> {
        let mut labels = Vec::from_iter(self.parameters.iter().map(Parameter::label));
        labels.dedup();
        labels
    }

    /// Why a scenario that `needs` these functions says nothing about this controller, if that is so.
    pub fn unfit_for(&self, needs: &[Function]) -> Option<String> {
        let lacking = needs
            .iter()
            .find(|function| !self.functions.contains(function))?;
        Some(format!(
            "it needs `{}`, which is not among the controller's functions",
            lacking.name()
        ))
    }
}

/// A calibration value, in the unit that ends its name.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Parameter {
    /// Its key under `[controller.calibration]`.
    pub name: String,
    /// Its value where nothing sets it, if that is one number for every car.
    pub initial: Option<f64>,
    /// The least allowed.
    pub min: f64,
    /// The most allowed.
    pub max: f64,
    /// What it does, in one line.
    pub description: String,
    /// `None`, unless it comes from [`Table::parameters`](crate::Table::parameters).
    pub member: Option<Member>,
}

impl Parameter {
    /// The name of its table, or else its own.
    pub fn label(&self) -> &str {
        self.member
            .as_ref()
            .map_or(&self.name, |member| &member.table)
    }

    /// Whether `value` is in its range, or beyond it only as a bound is in single precision.
    /// Calibration tools write such values, and the controller then gets the bound.
    pub fn takes(&self, value: f64) -> bool {
        (value - self.limited(value)).abs() <= value.abs() * f64::from(f32::EPSILON)
    }

    /// The value in its range that is nearest to `value`.
    pub fn limited(&self, value: f64) -> f64 {
        limited(value, self.min, self.max)
    }

    /// As a controller declares it: its range may be endless, and must hold `initial`.
    pub fn declared(
        name: String,
        initial: f64,
        [min, max]: [f64; 2],
        description: String,
    ) -> Result<Self, String> {
        if initial < min || initial > max {
            return Err(format!(
                "the initial value of `{name}`, {initial}, is not from {min} to {max}"
            ));
        }
        Ok(Self {
            name,
            initial: Some(initial).filter(|initial| initial.is_finite()),
            min: min.clamp(f64::MIN, f64::MAX),
            max: max.clamp(f64::MIN, f64::MAX),
            description,
            member: None,
        })
    }
}

/// Unlike `clamp`, it takes any bounds.
pub(crate) fn limited(value: f64, min: f64, max: f64) -> f64 {
    match value {
        _ if value < min => min,
        _ if value > max => max,
        _ => value,
    }
}
