//! Times plant and closed loop against VDSim, in one run. See `docs/speed.md`.
//!
//!     cargo bench -p brakebench --bench speed -- TYRE.tir [CONTROLLER.so]

mod parts;

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use brakebench_interface::Software;
use brakebench_plant::{Batch, Input, Instructions, Measurable, Width};
use brakebench_reference::Reference;
use brakebench_scenarios::{Loaded, Overrides};
use brakebench_sim::exec::run_one;
use brakebench_sim::run::Run;

/// How many times as fast as VDSim the fastest simulator that we know of is, at 7 and 14 degrees
/// of freedom: uwsbel/low-fidelity-dynamic-models, measured on a 2.6 GHz Ice Lake Xeon.
const PEER_OVER_VDSIM: [f64; 2] = [4.45, 4.06];
const MODELS: [&str; 2] = ["planar", "full"];
const STEPS: usize = 4000;
const SWEEP_RUNS: usize = 1000;

/// VDSim's manoeuvre, but with the pedal far enough down that ABS works throughout.
const MANOEUVRE: &str = "duration_s = 4\nstop_at_rest = false\nroad.surface = 'wet'\n\
    driver.brake_bar = [[0.5, 0], [0.7, 162]]\n\
    driver.steering_wheel_deg = { shape = 'sine', amplitude = 27.5, frequency_hz = 0.7, start_s = 0 }\n\
    [[check]]\nmetric = 'spin_s'\nmax = 4\n[[check]]\nsignal = 'slip_fl'\nmin = -2\ntolerate_s = 0.1\n";

/// The shortest time of `work` in nanoseconds, which other load on the machine disturbs least.
fn fastest_ns(repeats: usize, mut work: impl FnMut()) -> f64 {
    let once = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e9
    };
    (0..repeats).map(once).fold(f64::INFINITY, f64::min)
}

fn vdsim_ns() -> Vec<f64> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/speed/time_vdsim.py");
    let output = Command::new("python3")
        .arg(script)
        .output()
        .expect("python3 runs");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout)
        .split_whitespace()
        .map(|figure| figure.parse().expect("a time"))
        .collect()
}

/// Per car and step, five steps a call as in a closed loop.
fn plant_ns(run: &Run, width: Width) -> f64 {
    let car = run.car(Reference.describe());
    let mut batch = Batch::new(&car, width, Instructions::Best);
    let input = |step: usize| {
        let (driver, time_s) = (&run.scenario.driver, step as f64 / 1e3);
        let steer_rad =
            (driver.steering_wheel_deg.at(time_s) / car.vehicle.steering_ratio).to_radians() as f32;
        Input {
            master_bar: [driver.brake_bar.at(time_s) as f32 / 4.0; 2],
            steer_rad,
            ..Input::default()
        }
    };
    let ticks: Vec<Vec<Input>> = (0..STEPS / 5)
        .map(|tick| {
            (0..5 * batch.lanes())
                .map(|index| input(5 * tick + index % 5))
                .collect()
        })
        .collect();
    let mut measured = vec![Measurable::default(); ticks[0].len()];
    let whole_ns = fastest_ns(100, || {
        (0..batch.lanes()).for_each(|lane| batch.load(lane, &car));
        ticks
            .iter()
            .for_each(|inputs| batch.advance(inputs, &mut measured));
        black_box(&measured);
    });
    whole_ns / (STEPS * batch.lanes()) as f64
}

/// Per step of the whole command, with its rows and reports.
fn sweep_ns(run: &Run, controller: &str, jobs: usize) -> f64 {
    let folder = tempfile::tempdir().expect("a scratch folder");
    std::fs::write(folder.path().join("stop.toml"), run.scenario.to_toml())
        .expect("it is writable");
    let mut attempt = 0;
    let whole_ns = fastest_ns(3, || {
        attempt += 1;
        let words = format!(
            "sweep stop.toml --vary road.mu=0.4..0.7 --runs {SWEEP_RUNS} --jobs {jobs} --out {attempt} --controller"
        );
        // A worker process would otherwise borrow a second core.
        let output = Command::new("taskset")
            .args([
                "-c",
                &format!("0-{}", jobs - 1),
                env!("CARGO_BIN_EXE_brakebench"),
            ])
            .args(words.split(' '))
            .arg(controller)
            .current_dir(&folder)
            .output()
            .expect("it starts");
        assert!(output.status.success(), "{output:?}");
    });
    whole_ns / (STEPS * SWEEP_RUNS) as f64
}

fn main() {
    let files: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .map(|file| std::fs::canonicalize(&file).expect(&file))
        .collect();
    let runs = MODELS.map(|model| {
        let overrides = Overrides {
            tyre: files.first().cloned(),
            set: vec![format!("model={model}")],
            ..Overrides::default()
        };
        Run::new(
            Loaded::from_toml("manoeuvre", MANOEUVRE, &overrides)
                .unwrap_or_else(|error| panic!("{error}"))
                .scenario,
        )
    });
    let vdsim_ns = vdsim_ns();
    println!(
        "Tyre: {}. VDSim: {:.0} and {:.0} ns a step.\n",
        runs[0].scenario.tyre.label(),
        vdsim_ns[0],
        vdsim_ns[1]
    );
    println!("| Work | 7-DOF | 14-DOF |\n|---|--:|--:|");
    let row = |work: &str, time_ns: &dyn Fn(&Run) -> f64| {
        let times_ns = runs.each_ref().map(time_ns);
        let [planar, full] = [0, 1].map(|model| {
            format!(
                "{:.0} ns, {:.1}×",
                times_ns[model],
                vdsim_ns[model] / PEER_OVER_VDSIM[model] / times_ns[model]
            )
        });
        println!("| {work} | {planar} | {full} |");
        times_ns[0]
    };
    row("Plant alone, one car", &|run| plant_ns(run, Width::One));
    row("Plant alone, cars in lanes", &|run| {
        plant_ns(run, Width::Four)
    });
    row("Closed loop, one car", &|run| {
        fastest_ns(100, || drop(black_box(run_one(&Reference, run)))) / STEPS as f64
    });
    let one_core_ns = row("Closed loop in a sweep", &|run| {
        sweep_ns(run, "reference", 1)
    });
    if let Some(library) = files.get(1) {
        row("The same with a C controller, isolated", &|run| {
            sweep_ns(run, &library.to_string_lossy(), 1)
        });
    }
    println!(
        "\nTwo cores give {:.2} times one.",
        one_core_ns / sweep_ns(&runs[0], "reference", 2)
    );
    parts::print(&runs[0]);
}
