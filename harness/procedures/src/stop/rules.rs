//! What the two regulations ask of each stop.

use brakebench_scenarios::StopTest;

use super::Clause;
use crate::scope::{FMVSS_135, Gap, R13H};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    None,
    Abs,
    Circuit,
}

pub struct Rules {
    /// Where the limits on distance and MFDD stand.
    pub clause: &'static str,
    /// The distance may be 0.1 v plus this times v², with v in km/h.
    distance_factor: f64,
    pub least_mfdd_mps2: Option<f64>,
    /// In gear from 80 % of the top speed, or else in neutral from 100 km/h.
    pub in_gear: bool,
    pub failure: Failure,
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
    pub gaps: &'static [Gap],
}

impl Rules {
    pub fn of(test: StopTest) -> Self {
        let r13h = |clause, distance_factor, least_mfdd_mps2| Self {
            clause,
            distance_factor,
            least_mfdd_mps2: Some(least_mfdd_mps2),
            in_gear: false,
            failure: Failure::None,
            most_stops: 6,
            lock: Clause::ours("UN R13-H Annex 3, 1.2.7"),
            course: Clause::cited("UN R13-H Annex 3, 1.2.7"),
            speed: Clause::cited("UN R13-H Annex 3, 1.1.2"),
            build_up: None,
            lamp: None,
            lamp_may_flash: false,
            circuit_warning: None,
            gaps: R13H,
        };
        let fmvss135 = |clause, distance_factor| Self {
            least_mfdd_mps2: None,
            lock: Clause::cited(clause),
            course: Clause::cited("FMVSS 135 S6.5.4"),
            speed: Clause::ours(clause),
            lamp_may_flash: true,
            gaps: FMVSS_135,
            ..r13h(clause, distance_factor, 0.0)
        };
        let build_up = Some(Clause::cited("UN R13-H Annex 3, 3.1"));
        match test {
            StopTest::Type0 => Self {
                build_up,
                ..r13h("UN R13-H Annex 3, 2.1.1(A)", 0.0060, 6.43)
            },
            StopTest::Type0InGear => Self {
                in_gear: true,
                build_up,
                ..r13h("UN R13-H Annex 3, 2.1.1(B)", 0.0067, 5.76)
            },
            StopTest::R13hAbsFailed => Self {
                failure: Failure::Abs,
                lamp: Some(Clause::cited("UN R13-H Annex 6, 4.1")),
                ..r13h("UN R13-H Annex 6, 4.2", 0.0075, 5.15)
            },
            StopTest::Secondary => Self {
                failure: Failure::Circuit,
                ..r13h("UN R13-H Annex 3, 2.2.2", 0.0158, 2.44)
            },
            StopTest::Cold => fmvss135("FMVSS 135 S7.5", 0.0060),
            StopTest::HighSpeed => Self {
                in_gear: true,
                ..fmvss135("FMVSS 135 S7.6", 0.0067)
            },
            StopTest::Fmvss135AbsFailed => Self {
                failure: Failure::Abs,
                lamp: Some(Clause::cited("FMVSS 135 S7.8")),
                ..fmvss135("FMVSS 135 S7.8", 0.0075)
            },
            StopTest::CircuitFailed => Self {
                failure: Failure::Circuit,
                most_stops: 4,
                circuit_warning: Some("FMVSS 135 S7.10"),
                ..fmvss135("FMVSS 135 S7.10", 0.0158)
            },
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
