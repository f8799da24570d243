//! Each criterion of UN R13-H and FMVSS 135, just inside and just outside its limit.

use std::f64::consts::TAU;

use brakebench_plant::WHEELS;
use brakebench_procedures::RunRecord;
use brakebench_procedures::{axle_k, least_split_rate, mean_time_s, weighted_k};
use brakebench_sim::run::Outcome;

use crate::made_up::{Formula, assert_limit, built_in, failed, judged, log, smooth, trace};

/// A stop whose pedal moves at 1 s, and whose deceleration is constant in parts.
#[derive(Clone, Copy)]
pub struct Stop {
    pub speed_kph: f64,
    /// From the pedal to the first deceleration.
    pub delay_s: f64,
    pub mps2: f64,
    /// From this long after the pedal, this deceleration holds.
    pub later: [f64; 2],
    /// When, after the pedal, the surface changes.
    pub jump_s: f64,
    /// The rear right wheel stands still from this speed, for this long.
    pub lock: [f64; 2],
    pub yaw_deg: f64,
    pub offset_m: f64,
    /// At 1.5 s and at 3 s after the pedal.
    pub steering_deg: [f64; 2],
    pub cycles_hz: f64,
    pub lamp: f64,
    pub pedal_bar: f64,
    /// After the pedal moves, the log ends, or the pedal is released.
    pub cut_s: f64,
    pub released_s: f64,
    /// What every wheel's pressure gains with the pedal.
    pub rise_bar: f64,
}

pub const SOUND: Stop = Stop {
    speed_kph: 100.0,
    delay_s: 0.0,
    mps2: 8.0,
    later: [99.0, 0.0],
    jump_s: 1.0,
    lock: [0.0; 2],
    yaw_deg: 0.0,
    offset_m: 0.0,
    steering_deg: [0.0; 2],
    cycles_hz: 4.0,
    lamp: 1.0,
    pedal_bar: 180.0,
    cut_s: 99.0,
    released_s: 99.0,
    rise_bar: 0.0,
};

impl Stop {
    pub fn log(self, label: &str) -> RunRecord {
        let [later_s, later_mps2] = self.later;
        let speed = |t: f64| {
            let first = self.mps2 * ((t - 1.0).min(later_s) - self.delay_s).max(0.0);
            (self.speed_kph / 3.6 - first - later_mps2 * (t - 1.0 - later_s).max(0.0)).max(0.0)
        };
        let lock_s = 1.0 + self.delay_s + (self.speed_kph - self.lock[0]) / 3.6 / self.mps2;
        let locked = |t: f64| {
            if (lock_s..lock_s + self.lock[1]).contains(&t) {
                0.0
            } else {
                speed(t)
            }
        };
        let swing = |to: f64| move |t| smooth(&[[1.2, 0.0], [1.8, to], [2.4, 0.0]], t);
        let [early_deg, late_deg] = self.steering_deg;
        let steering = |t| {
            smooth(
                &[
                    [1.5, 0.0],
                    [2.5, early_deg],
                    [3.2, early_deg],
                    [4.0, late_deg],
                ],
                t,
            )
        };
        let pressure = |t: f64| {
            50.0 + 5.0 * libm::sin(TAU * self.cycles_hz * t)
                + self.rise_bar * (t - 1.0).clamp(0.0, 1.0)
        };
        let names = WHEELS.map(|wheel| {
            [
                format!("wheel_speed_{wheel}_mps"),
                format!("pressure_{wheel}_bar"),
            ]
        });
        let (yaw, offset) = (swing(self.yaw_deg), swing(self.offset_m));
        let body: [Formula<'_>; 10] = [
            ("yaw_rate_degps", &|_| 0.0),
            ("speed_mps", &speed),
            ("master_pressure_bar", &|t| {
                ((t - 1.0).min(1.0 + self.released_s - t) * 1200.0).clamp(0.0, self.pedal_bar)
            }),
            ("wheel_speed_rr_mps", &locked),
            ("x_m", &|t| t),
            ("y_m", &offset),
            ("yaw_deg", &yaw),
            ("steering_wheel_deg", &steering),
            ("mu_fl", &|t| if t < 1.0 + self.jump_s { 0.2 } else { 0.8 }),
            ("controller.warning_lamp", &|_| self.lamp),
        ];
        let mut formulas = body.to_vec();
        for [wheel_speed, wheel_pressure] in &names {
            formulas.extend([
                (wheel_speed.as_str(), &speed as _),
                (wheel_pressure.as_str(), &pressure as _),
            ]);
        }
        let duration_s =
            3.0 + self.speed_kph / 3.6 / self.mps2 + if later_s < 99.0 { 6.0 } else { 0.0 };
        log(
            label,
            &trace(200, duration_s.min(1.0 + self.cut_s), &formulas),
        )
    }

    pub fn judged(self, name: &str) -> Outcome {
        judged(name, &[], &[self.log("stop")])
    }
}

#[test]
fn each_stop_has_its_distance() {
    for (name, speed_kph, limit_m, mps2) in [
        ("r13h/type-0-unladen", 100.0, 70.0, 6.5),
        ("r13h/type-0-in-gear-laden", 160.0, 187.52, 5.9),
        ("r13h/abs-failed-laden", 100.0, 85.0, 6.0),
        ("r13h/secondary-laden", 100.0, 168.0, 3.0),
        ("fmvss135/cold-laden", 100.0, 70.0, 6.0),
        // The limit follows the speed that was driven.
        ("fmvss135/cold-laden", 99.0, 68.706, 6.0),
        ("fmvss135/high-speed-laden", 160.0, 187.52, 5.9),
        ("fmvss135/abs-failed-laden", 100.0, 85.0, 6.0),
        ("fmvss135/circuit-failed-laden", 100.0, 168.0, 3.0),
    ] {
        assert_limit("distance", [limit_m - 0.05, limit_m + 0.05], |distance_m| {
            let speed_mps = speed_kph / 3.6;
            let delay_s = distance_m / speed_mps - speed_mps / (2.0 * mps2);
            Stop {
                speed_kph,
                mps2,
                delay_s,
                ..SOUND
            }
            .judged(name)
        });
    }
}

#[test]
fn r13h_also_limits_the_mean_fully_developed_deceleration() {
    for (name, speed_kph, limit) in [
        ("r13h/type-0-unladen", 100.0, 6.43),
        ("r13h/type-0-in-gear-unladen", 160.0, 5.76),
        ("r13h/abs-failed-unladen", 100.0, 5.15),
        ("r13h/secondary-unladen", 100.0, 2.44),
    ] {
        // The harder first half second ends above 80 % of the speed, so it does not count.
        assert_limit("mfdd", [limit + 0.01, limit - 0.01], |mps2| {
            let stop = Stop {
                speed_kph,
                later: [0.5, mps2],
                ..SOUND
            };
            stop.judged(name)
        });
    }
}

#[test]
fn every_stop_must_be_prompt_fast_straight_and_rolling() {
    let type_0 = |stop: Stop| stop.judged("r13h/type-0-laden");
    // The slope over 0.1 s reaches 6.43 of 8 m/s² 0.03 s after the step.
    assert_limit("build-up", [0.56, 0.58], |delay_s| {
        type_0(Stop { delay_s, ..SOUND })
    });
    assert_limit("test-speed", [98.1, 97.9], |speed_kph| {
        type_0(Stop { speed_kph, ..SOUND })
    });
    for name in ["r13h/type-0-laden", "fmvss135/cold-laden"] {
        assert_limit("lock", [0.1, 0.11], |for_s| {
            Stop {
                lock: [50.0, for_s],
                ..SOUND
            }
            .judged(name)
        });
        assert_limit("lock", [15.0, 19.0], |kph| {
            Stop {
                lock: [kph, 9.0],
                ..SOUND
            }
            .judged(name)
        });
        assert_limit("yaw", [-14.9, -15.1], |yaw_deg| {
            Stop { yaw_deg, ..SOUND }.judged(name)
        });
        // The car is 1.8 m wide.
        assert_limit("lane", [0.84, 0.86], |offset_m| {
            Stop { offset_m, ..SOUND }.judged(name)
        });
    }
    for name in ["r13h/abs-failed-laden", "fmvss135/abs-failed-laden"] {
        assert_limit("lamp", [1.0, 0.0], |lamp| {
            Stop { lamp, ..SOUND }.judged(name)
        });
    }
}

#[test]
fn one_good_stop_is_enough_but_a_short_one_with_lock_does_not_count() {
    let (long, locked) = (
        Stop { mps2: 5.0, ..SOUND },
        Stop {
            lock: [50.0, 1.0],
            mps2: 9.0,
            ..SOUND
        },
    );
    let of = |stops: &[Stop]| {
        let logs = stops.iter().map(|stop| stop.log("stop"));
        judged("fmvss135/cold-laden", &[], &Vec::from_iter(logs))
    };
    assert_eq!(failed(&of(&[long, locked, SOUND])), [""; 0]);
    assert_eq!(failed(&of(&[locked, long])), ["distance"]);
    let seven = [8.0, 8.1, 8.2, 8.3, 8.4, 8.5, 8.6].map(|mps2| Stop { mps2, ..SOUND });
    assert!(of(&seven).cause().unwrap().contains("allows 6 stops"));
}

/// By hand, for `sedan`: 1.5 / 2.55 of its weight is on the driven front axle, and h / E is 0.2157.
#[test]
fn k_follows_appendix_2() {
    let car = built_in("r13h/adhesion-high-unladen", &[]).vehicle;
    // (0.566 − 0.010 × 0.4118) / (0.5882 + 0.2157 × 0.566)
    assert_eq!(axle_k(&car, 0, 1.0), 0.791);
    // (0.283 − 0.015 × 0.5882) / (0.4118 − 0.2157 × 0.283)
    assert_eq!(axle_k(&car, 1, 2.0), 0.782);
    // 0.8 × (0.5882 + 0.1510) + 0.9 × (0.4118 − 0.1510)
    assert!((weighted_k(&car, [0.8, 0.9], 0.7) - 0.8261).abs() < 1e-4);
    assert!((mean_time_s(&[1.3, 1.04, 1.0, 1.02]).unwrap() - 1.02).abs() < 1e-12);
    assert_eq!(mean_time_s(&[1.06, 1.0, 1.02]), Some(1.0));
    assert!((least_split_rate(0.8, 0.2) - 0.24).abs() < 1e-12);
    assert_eq!(least_split_rate(0.8, 0.35), 0.35);
}

#[test]
fn utilisation_is_rounded_to_two_decimals_before_it_is_judged() {
    let from = |speed_kph, mps2| Stop {
        speed_kph,
        mps2,
        ..SOUND
    };
    let with = |z_al: f64, cycles_hz| {
        // From 40 to 20 km/h in 1 s and 2 s, as above. The harder stop locks, and does not count.
        let mut logs = vec![
            from(50.0, 20.0 / 3.6).log("Front 1"),
            Stop {
                lock: [25.0, 0.05],
                ..from(50.0, 7.0)
            }
            .log("Front 2"),
            from(50.0, 10.0 / 3.6).log("rear"),
        ];
        let abs = Stop {
            cycles_hz,
            ..from(55.0, z_al / 0.849 * 30.0 / 3.6)
        };
        logs.extend([54.5, 55.0, 55.5].map(|speed_kph| Stop { speed_kph, ..abs }.log("ABS")));
        judged("r13h/adhesion-high-unladen", &[], &logs)
    };
    // k_M is 0.7884 here, and 0.7890 at the upper limit.
    assert_limit("utilisation", [0.746, 0.744], |share| {
        with(share * 0.7884, 4.0)
    });
    assert_limit("k-is-plausible", [1.104, 1.106], |share| {
        with(share * 0.789, 4.0)
    });
    assert_limit("fully-cycling", [4.0, 0.0], |cycles_hz| {
        with(0.7, cycles_hz)
    });
}

pub const SURFACES: [&str; 2] = ["procedure.k_high=0.8", "procedure.k_low=0.2"];

#[test]
fn split_friction_limits_braking_rate_steering_and_drift() {
    let sound = Stop {
        speed_kph: 50.0,
        mps2: 3.0,
        ..SOUND
    };
    let split = |stop: Stop| judged("r13h/split-laden", &SURFACES, &[stop.log("split")]);
    assert_limit("braking-rate", [0.241, 0.239], |z| {
        split(Stop {
            mps2: z * 9.8155,
            ..sound
        })
    });
    assert_limit("early-steering", [119.0, 121.0], |deg| {
        split(Stop {
            steering_deg: [deg, 0.0],
            ..sound
        })
    });
    assert_limit("steering", [-239.0, -241.0], |deg| {
        split(Stop {
            steering_deg: [0.0, deg],
            ..sound
        })
    });
    // Half the track, less half a tyre, is 0.675 m.
    assert_limit("boundary", [0.67, 0.68], |offset_m| {
        split(Stop { offset_m, ..sound })
    });

    let feeble = [Stop { mps2: 2.0, ..sound }.log("split")];
    let category_2 = [SURFACES[0], SURFACES[1], "procedure.category=2"];
    assert_eq!(
        failed(&judged("r13h/split-laden", &category_2, &feeble)),
        [""; 0]
    );
    assert_eq!(
        failed(&judged("r13h/split-unladen", &SURFACES, &feeble)),
        [""; 0]
    );

    let on = |high: f64, low: f64| {
        let set = [
            format!("procedure.k_high={high}"),
            format!("procedure.k_low={low}"),
        ];
        judged("r13h/split-unladen", &[&set[0], &set[1]], &feeble)
    };
    assert_limit("high-surface", [0.5, 0.49], |high| on(high, 0.2));
    assert_limit("surfaces-differ", [0.4, 0.41], |low| on(0.8, low));
}

#[test]
fn the_lock_test_takes_a_full_pedal_from_both_speeds_on_both_surfaces() {
    let of = |count: usize, pedal_bar| {
        let logs =
            [(40.0, 7.0), (120.0, 7.0), (40.0, 2.0), (120.0, 2.0)].map(|(speed_kph, mps2)| {
                Stop {
                    speed_kph,
                    mps2,
                    pedal_bar,
                    ..SOUND
                }
                .log("stop")
            });
        judged("r13h/lock-unladen", &[], &logs[..count])
    };
    assert_eq!(failed(&of(4, 163.0)), [""; 0]);
    assert!(of(4, 161.0).cause().unwrap().contains("not braked in full"));
    assert!(
        of(3, 180.0)
            .cause()
            .unwrap()
            .contains("120 km/h on the low surface")
    );
}

#[test]
fn deceleration_must_recover_after_a_jump_to_high_friction() {
    // At 50 km/h one second after the pedal. 0.75 × 0.8 g is passed 0.03 s after the step.
    assert_limit("recovery", [0.95, 0.99], |after_s| {
        let stop = Stop {
            speed_kph: 57.2,
            mps2: 2.0,
            later: [1.0 + after_s, 7.0],
            ..SOUND
        };
        judged("r13h/low-to-high-laden", &SURFACES, &[stop.log("jump")])
    });
}

#[test]
fn a_jump_to_low_friction_is_crossed_at_both_speeds_with_only_a_brief_lock() {
    let crossing = |kph: f64, lock_s| {
        Stop {
            speed_kph: kph + 28.8,
            lock: [kph, lock_s],
            later: [1.0, 1.8],
            ..SOUND
        }
        .log("jump")
    };
    let of = |logs: &[RunRecord]| judged("r13h/high-to-low-laden", &SURFACES, logs);
    assert_limit("lock", [0.29, 0.31], |lock_s| {
        of(&[crossing(40.0, lock_s), crossing(120.0, 0.0)])
    });
    assert_eq!(failed(&of(&[crossing(40.0, 0.0)])), ["test-speed"]);
}
