//! What a regulation asks of a stop.

use brakebench_scenarios::StopTest;

use crate::shared::{Clause, UntestedClause};
use crate::{fmvss135, r13h};

/// What has failed during the stop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FailedPart {
    None,
    Abs,
    Circuit,
}

/// The conditions and limits of one stop, each with its clause.
pub struct StopRules {
    /// Where the limits on distance and MFDD stand.
    pub clause: &'static str,
    /// The distance may be 0.1 v plus this times v², with v in km/h.
    pub distance_factor: f64,
    pub least_mfdd_mps2: Option<f64>,
    /// In gear from 80 % of the top speed, or else in neutral from 100 km/h.
    pub in_gear: bool,
    pub failure: FailedPart,
    pub most_stops: usize,
    pub lock: Clause,
    pub course: Clause,
    pub speed: Clause,
    pub build_up: Option<Clause>,
    pub lamp: Option<Clause>,
    /// FMVSS 135 S5.5.4 allows it.
    pub lamp_may_flash: bool,
    /// Where a warning of the failed circuit is asked for, if that is part of the stop's test.
    pub circuit_warning: Option<&'static str>,
    pub untested: &'static [UntestedClause],
}

impl StopRules {
    /// The rules of `test`, which stand with their regulation.
    pub fn of(test: StopTest) -> Self {
        match test {
            StopTest::Type0 => r13h::stops::type_0(),
            StopTest::Type0InGear => r13h::stops::type_0_in_gear(),
            StopTest::R13hAbsFailed => r13h::stops::abs_failed(),
            StopTest::Secondary => r13h::stops::secondary_braking(),
            StopTest::Cold => fmvss135::cold_effectiveness(),
            StopTest::HighSpeed => fmvss135::high_speed_effectiveness(),
            StopTest::Fmvss135AbsFailed => fmvss135::abs_failed(),
            StopTest::CircuitFailed => fmvss135::circuit_failed(),
        }
    }

    pub fn limit_m(&self, speed_kph: f64) -> f64 {
        0.1 * speed_kph + self.distance_factor * speed_kph * speed_kph
    }

    /// The slowest start that counts.
    pub fn least_kph(prescribed_kph: f64) -> f64 {
        0.98 * prescribed_kph
    }

    /// Ours: a faster start is another test.
    pub fn most_kph(prescribed_kph: f64) -> f64 {
        1.1 * prescribed_kph
    }
}
