//! What the two regulations ask of each stop.

use brakebench_scenarios::StopTest;

use super::Clause;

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
        };
        let fmvss135 = |clause, distance_factor| Self {
            least_mfdd_mps2: None,
            lock: Clause::cited(clause),
            course: Clause::cited("FMVSS 135 S6.5.4"),
            speed: Clause::ours(clause),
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

    pub fn not_simulated(&self) -> String {
        let lamp = match self.failure {
            Failure::None => "",
            Failure::Abs => " the lamp of a controller without power,",
            Failure::Circuit => " the warning of a failed circuit,",
        };
        let others = match self.least_mfdd_mps2 {
            Some(_) => "the fade and recovery test, the parking brake and a failed booster",
            None => "the wheel-lock sequence, S7.7, S7.9, S7.11 and all later tests",
        };
        format!(
            "Not simulated: pedal force, brake temperature,{lamp} and of this regulation {others}."
        )
    }
}
