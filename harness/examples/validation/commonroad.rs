//! CommonRoad's cars and traces, and the scenarios that repeat them. Nothing is fitted.
//!
//! The figures are those of `commonroad-vehicle-models` 3.0.2 (Technical University of Munich).

use std::path::PathBuf;

use brakebench_plant::{GRAVITY_MPS2, WHEELS};
use brakebench_scenarios::{Loaded, Overrides};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::exec::run_one;
use brakebench_sim::run::Run;

/// A signal against time.
pub type Curve = Vec<[f64; 2]>;

/// Pairs are front and rear.
pub struct Car {
    pub number: u8,
    pub name: &'static str,
    mass_kg: f64,
    /// Roll, pitch and yaw.
    inertia_kgm2: [f64; 3],
    axle_kg: f64,
    wheelbase_m: f64,
    /// From the front axle to the centre of gravity of the whole car, and of the body.
    to_cg_m: [f64; 2],
    cg_height_m: f64,
    track_m: [f64; 2],
    spring_n_per_m: [f64; 2],
    damper_ns_per_m: [f64; 2],
    bar_nm_per_rad: [f64; 2],
    roll_nm_per_rad: [f64; 2],
    tyre_n_per_m: f64,
}

pub const CARS: [Car; 2] = [
    Car {
        number: 1,
        name: "Ford Escort",
        mass_kg: 1225.89,
        inertia_kgm2: [244.047, 1342.26, 1538.85],
        axle_kg: 65.6726,
        wheelbase_m: 2.39268,
        to_cg_m: [0.917394, 0.88392],
        cg_height_m: 0.557784,
        track_m: [1.38989, 1.42342],
        spring_n_per_m: [21898.3, 21898.3],
        damper_ns_per_m: [1459.39, 1459.39],
        bar_nm_per_rad: [12880.3, 0.0],
        roll_nm_per_rad: [28703.1, 19889.3],
        tyre_n_per_m: 189786.0,
    },
    Car {
        number: 2,
        name: "BMW 320i",
        mass_kg: 1093.3,
        inertia_kgm2: [207.265, 1565.82, 1791.6],
        axle_kg: 63.7922,
        wheelbase_m: 2.57891,
        to_cg_m: [1.17175, 1.1562],
        cg_height_m: 0.574869,
        track_m: [1.38684, 1.36398],
        spring_n_per_m: [24453.1, 19635.5],
        damper_ns_per_m: [1786.24, 1649.08],
        bar_nm_per_rad: [6914.88, 2643.6],
        roll_nm_per_rad: [25360.8, 18309.1],
        tyre_n_per_m: 158294.0,
    },
];

const CORNERING_PER_RAD: f64 = 21.92;

fn folder() -> PathBuf {
    let root = std::env::var_os("BRAKEBENCH_REFERENCE").expect("BRAKEBENCH_REFERENCE is set");
    PathBuf::from(root).join("commonroad")
}

/// `full`, with the contact patches held under the body as CommonRoad holds them.
pub const FIXED_PATCHES: &str = "full with fixed patches";

/// One of CommonRoad's traces and ours, at the same times.
pub struct Pair {
    theirs: Vec<(String, Vec<f64>)>,
    ours: brakebench_logs::Trace,
}

impl Pair {
    /// The bicycle is compared with their single-track model, and the others with their multibody one.
    pub fn run(car: &Car, model: &str, manoeuvre: &str) -> Self {
        let kind = if model == "bicycle" { "st" } else { "mb_plain" };
        let path = folder().join(format!("{kind}/vehicle{}_{manoeuvre}.csv", car.number));
        let mut reader = csv::Reader::from_path(&path).expect("the reference trace is there");
        let names: Vec<String> = reader.headers().unwrap().iter().map(String::from).collect();
        let rows: Vec<Vec<f64>> = reader.deserialize().map(Result::unwrap).collect();
        let columns = (0..).map(|index| rows.iter().map(|row| row[index]).collect());
        let theirs: Vec<(String, Vec<f64>)> = names.into_iter().zip(columns).collect();

        let table = |name: &str, factor: f64| format!("{:?}", curve(&theirs, name, factor));
        let mut driver = format!(
            "speed_kph = {:?}\nsteering_wheel_deg = {}\n",
            curve(&theirs, "vx_mps", 3.6)[0][1],
            table("steer_rad", 1.0_f64.to_degrees())
        );
        if model == "bicycle" {
            driver += "hold_speed = true\n";
        } else {
            for wheel in WHEELS {
                driver += &format!(
                    "brake_{wheel}_nm = {}\n",
                    table(&format!("torque_{wheel}_nm"), -1.0)
                );
            }
        }
        let (base, sways) = (
            car.scenario(model.split(' ').next().unwrap()),
            model != FIXED_PATCHES,
        );
        let toml = format!("{base}\npatch_sway = {sways}\n[driver]\n{driver}");
        let loaded = Loaded::from_toml("commonroad.toml", &toml, &Overrides::default());
        let run = Run::traced(loaded.unwrap_or_else(|error| panic!("{error}")).scenario);
        let outcome = run_one(&OpenLoop, &run);
        assert_eq!(outcome.cause(), None);
        Self {
            theirs,
            ours: outcome.trace.unwrap(),
        }
    }

    /// Theirs and ours, for one of our columns.
    pub fn curves(&self, column: &str) -> [Curve; 2] {
        let theirs = match column.contains("_deg") {
            true => curve(
                &self.theirs,
                &column.replace("_deg", "_rad"),
                1.0_f64.to_degrees(),
            ),
            false => curve(&self.theirs, column, 1.0),
        };
        let [times, values] = ["time_s", column].map(|name| self.ours.column(name).unwrap());
        // Their rows are 10 ms apart, and ours 5 ms.
        let ours: Curve = times.zip(values).step_by(2).map(Into::into).collect();
        assert!(ours.len() == theirs.len() && ours.last().unwrap()[0] == theirs.last().unwrap()[0]);
        [theirs, ours]
    }
}

fn curve(columns: &[(String, Vec<f64>)], name: &str, factor: f64) -> Curve {
    let column = |name: &str| &columns.iter().find(|column| column.0 == name).unwrap().1;
    let points = column("time_s").iter().zip(column(name));
    points
        .map(|(&time_s, value)| [time_s, value * factor + 0.0])
        .collect()
}

impl Car {
    fn scenario(&self, model: &str) -> String {
        let Self {
            mass_kg,
            cg_height_m,
            tyre_n_per_m,
            ..
        } = self;
        let front_m = self.to_cg_m[usize::from(model == "bicycle")];
        let rear_m = self.wheelbase_m - front_m;
        let tyre = if model == "bicycle" {
            let [front, rear] = [rear_m, front_m]
                .map(|arm_m| CORNERING_PER_RAD * mass_kg * GRAVITY_MPS2 * arm_m / self.wheelbase_m);
            format!(
                "model = 'linear'\ncornering_stiffness_front_n_per_rad = {front}\ncornering_stiffness_rear_n_per_rad = {rear}"
            )
        } else {
            format!(
                "file = {}",
                toml::Value::from(folder().join("plain_tyre.tir").to_str().unwrap())
            )
        };
        let [roll_kgm2, pitch_kgm2, yaw_kgm2] = self.inertia_kgm2;
        let [track_front_m, track_rear_m] = self.track_m;
        let [spring_front, spring_rear] = self.spring_n_per_m;
        let [damper_front, damper_rear] = self.damper_ns_per_m;
        let roll_share = self.roll_nm_per_rad[0] / self.roll_nm_per_rad.iter().sum::<f64>();
        let (bars, corner_kg) = (self.bar_nm_per_rad.iter().sum::<f64>(), self.axle_kg / 2.0);
        format!(
            "model = '{model}'
            duration_s = 4
            stop_at_rest = false
            [tyre]
            relaxation = false
            {tyre}
            [vehicle]
            mass_kg = {mass_kg}
            cg_to_front_m = {front_m}
            cg_to_rear_m = {rear_m}
            cg_height_m = {cg_height_m}
            track_front_m = {track_front_m}
            track_rear_m = {track_rear_m}
            yaw_inertia_kgm2 = {yaw_kgm2}
            wheel_inertia_kgm2 = 1.7
            wheel_radius_m = 0.344
            steering_ratio = 1
            front_roll_share = {roll_share}
            drag_area_m2 = 0
            rolling_resistance = 0
            [vehicle.suspension]
            roll_inertia_kgm2 = {roll_kgm2}
            pitch_inertia_kgm2 = {pitch_kgm2}
            unsprung_front_kg = {corner_kg}
            unsprung_rear_kg = {corner_kg}
            spring_front_n_per_m = {spring_front}
            spring_rear_n_per_m = {spring_rear}
            damper_front_ns_per_m = {damper_front}
            damper_rear_ns_per_m = {damper_rear}
            anti_roll_nm_per_rad = {bars}
            stop_n_per_m = 0
            tyre_n_per_m = {tyre_n_per_m}
            tyre_ns_per_m = 0"
        )
    }
}
