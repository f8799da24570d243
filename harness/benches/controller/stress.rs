//! Random stops and swerves, and single faults at random moments.

use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::run::{Outcome, Run};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::cases::{Case, Rig, metric, report_failures};

const RANDOM_RUNS_PER_SEED: u64 = 500;
const FAULT_RUNS_PER_SEED: u64 = 5;

/// The random numbers of one run, by name.
struct Dice(u64);

impl Dice {
    fn between(&self, name: &str, low: f64, high: f64) -> f64 {
        let share = xxh3_64_with_seed(name.as_bytes(), self.0) as f64 / u64::MAX as f64;
        ((low + share * (high - low)) * 100.0).round() / 100.0
    }

    fn pick<T: Clone>(&self, name: &str, options: &[T]) -> T {
        options[(xxh3_64_with_seed(name.as_bytes(), self.0) % options.len() as u64) as usize]
            .clone()
    }

    /// One of `fleet`, with this run's seed.
    fn car(&self, fleet: &[Case]) -> Case {
        self.pick("car", fleet).seed(self.0)
    }
}

pub fn random(rig: &Rig<'_>) {
    let fleets = ["abs/dry-100", "esc/swerve-left"].map(|target| Case::new(target).fleet());
    let case = |number| {
        let dice = Dice(number);
        let grade = dice.between("grade", -10.0, 10.0);
        let mu = dice.between("mu", (0.05 - grade / 100.0).max(0.1), 1.2);
        let road = format!(
            "road.mu={mu} road.stiffness={:.2} road.grade_percent={grade} driver.speed_kph={} \
             actuator.delay_ms={} sensors.noise_scale={} deviation.pad_friction={}",
            (0.2 + 0.8 * mu).min(1.0),
            dice.between("speed", 30.0, 200.0),
            dice.between("delay", 0.0, 15.0),
            dice.between("noise", 1.0, 2.0),
            dice.between("pads", 0.75, 1.25),
        );
        let manoeuvre = if number % 2 == 0 {
            let (full_s, bar) = (
                dice.between("rise", 1.1, 1.6),
                dice.between("pedal", 60.0, 180.0),
            );
            format!("driver.brake_bar=[[1,0],[{full_s},{bar}]]")
        } else {
            format!(
                "driver.steering_wheel_deg.amplitude={}",
                dice.between("steering", -270.0, 270.0)
            )
        };
        dice.car(&fleets[number as usize % 2])
            .set(&road)
            .set(&manoeuvre)
    };
    let cases: Vec<Case> = (1..=rig.seeds * RANDOM_RUNS_PER_SEED).map(case).collect();
    let failed = |outcome: &Outcome, name: &str| {
        outcome.checks.iter().any(|check| {
            check.name == name && check.status != brakebench_reports::CheckStatus::Pass
        })
    };
    let results = rig.run(
        cases.iter().map(|case| Run::new(case.scenario())),
        |outcome| {
            let [spin_s, lock_s] = ["spin_s", "longest_lock_s"].map(|name| metric(outcome, name));
            let sound = spin_s == 0.0 && lock_s <= 0.3;
            let alarm = ["lamp", "saturations"]
                .into_iter()
                .find(|name| failed(outcome, name));
            (
                (!sound).then(|| format!("spin {spin_s} s, lock {lock_s} s")),
                alarm.map(String::from),
            )
        },
    );
    let (lost, alarms): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    report_failures(
        "random stops and swerves, spins or locks over 0.3 s",
        &cases,
        &lost,
    );
    report_failures("the same, lamps or saturations", &cases, &alarms);
}

/// Every kind of fault of every sensor, as settings.
fn sensor_faults(dice: &Dice) -> Vec<String> {
    let wheel = format!(
        "wheel_speed_{}",
        dice.pick("wheel", &brakebench_plant::WHEELS)
    );
    let sensors = [
        (wheel.as_str(), "mps", 10.0),
        ("yaw_rate", "degps", 30.0),
        ("ax", "mps2", 5.0),
        ("ay", "mps2", 5.0),
        ("steering_wheel", "deg", 180.0),
        ("master_pressure", "bar", 100.0),
    ];
    let mut faults = Vec::new();
    for (target, unit, most) in sensors {
        let size = dice.between("size", -most, most);
        let mut kinds = vec![
            "dropout".to_owned(),
            "freeze".to_owned(),
            format!("spikes fault.one.size_{unit}={size}"),
            format!("bias fault.one.size_{unit}={size}"),
            format!("drift fault.one.rate_{unit}_per_s={:.2}", size / 5.0),
            format!("gain fault.one.factor={}", dice.between("gain", 0.5, 1.5)),
            format!("noise fault.one.size_{unit}={:.2}", size.abs() / 5.0),
        ];
        kinds.push(
            if unit == "mps" {
                "missing-tooth"
            } else {
                "reversed-sign"
            }
            .to_owned(),
        );
        if !["mps", "bar"].contains(&unit) {
            kinds.push("lost-messages".to_owned());
            kinds.push(format!(
                "late-messages fault.one.delay_ms={}",
                dice.between("late", 10.0, 200.0)
            ));
        }
        faults.extend(
            kinds
                .iter()
                .map(|kind| format!("fault.one.target={target} fault.one.kind={kind}")),
        );
    }
    faults
}

pub fn faults(rig: &Rig<'_>) {
    let fleet = Case::new("abs/dry-100").fleet();
    let open_loop = Rig {
        software: &OpenLoop,
        tyres: Vec::new(),
        seeds: 1,
    };
    let (mut cases, mut complaints) = (Vec::new(), Vec::new());
    for number in 1..=rig.seeds * FAULT_RUNS_PER_SEED {
        let dice = Dice(number);
        let surface = dice.pick("surface", &["dry", "wet", "snow", "ice"]);
        let speed_kph = dice.between("speed", 50.0, 120.0);
        let sound = dice.car(&fleet).set(&format!(
            "road.surface={surface} driver.speed_kph={speed_kph}"
        ));
        let open = open_loop.run([Run::new(sound.scenario())], |outcome| {
            ["mfdd_mps2", "stopping_time_s"].map(|name| metric(outcome, name))
        });
        let [open_mps2, stop_s] = open[0];
        let moment = format!(
            "fault.one.at_s={}",
            dice.between("moment", 1.0, 1.0 + 0.6 * stop_s)
        );
        let faulty: Vec<Case> = sensor_faults(&dice)
            .iter()
            .map(|fault| sound.set(fault).set(&moment))
            .collect();
        complaints.extend(rig.run(
            faulty.iter().map(|case| Run::new(case.scenario())),
            |outcome| {
                let (sideslip_deg, share) = (
                    metric(outcome, "peak_sideslip_deg"),
                    metric(outcome, "mfdd_mps2") / open_mps2,
                );
                let sound = sideslip_deg < 5.0 && share >= 0.9;
                (!sound).then(|| format!("sideslip {sideslip_deg:.1}°, deceleration {share:.2}"))
            },
        ));
        cases.extend(faulty);
    }
    report_failures("single sensor faults, failed", &cases, &complaints);
}
