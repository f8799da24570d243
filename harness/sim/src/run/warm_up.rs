//! The drive before time 0, in which a controller tests itself and learns its sensors.
//!
//! It is simulated in closed loop on a dry road, and ends straight at the scenario's speed. The
//! scenario's car then takes over under the same sensors, so that no signal, count or clock jumps.

use brakebench_interface::{Clock, Controller, Description, Failure, Sensed, seconds};
use brakebench_plant::{Batch, Input, Measurable, Truth};
use brakebench_scenarios::{Profile, Scenario};

use super::Run;
use super::ignition::Ignition;
use crate::ecu::{Ecu, setup_of};
use crate::rig::{Rig, SpeedLoop, bar_per_mps2};

/// The malfunction test of FMVSS 126 S7.10.2 drives at 48 ± 8 km/h, turns both ways and brakes.
const TOWN_MPS: f64 = 50.0 / 3.6;
/// Every turn, stop and change of speed is this gentle.
const GENTLE_MPS2: f64 = 2.0;
const STANDING_S: f64 = 1.0;
/// Both turns and the brake application, with the straights between them.
const MANOEUVRES_S: f64 = 10.0;
const BRAKING_S: f64 = 2.0;
/// The end of the drive is steady for this long.
const SETTLING_S: f64 = 3.0;

/// The controller as a run of `scenario` has it at time 0: started, and warmed up if the scenario
/// says so. From there it follows the scenario's ignition by the clock of what it senses.
///
/// Fed the `sensor.` columns of that run's trace, it repeats the `controller.` columns exactly.
pub fn power_on<'a>(
    scenario: &'a Scenario,
    software: &'a dyn Ecu,
) -> Result<Ignition<'a>, Failure> {
    Ok(prepare(scenario, software)?.0)
}

/// The same, with the rig of the warm-up drive if there was one.
pub(super) fn prepare<'a>(
    scenario: &'a Scenario,
    software: &'a dyn Ecu,
) -> Result<(Ignition<'a>, Option<Rig>), Failure> {
    let mut controller = software.start(&setup_of(scenario))?;
    let mut drive = WarmUp::new(scenario, software.describe());
    if let Some(drive) = &mut drive {
        while !drive.is_over() {
            drive.step(&mut *controller)?;
        }
    }
    let rig = drive.map(|drive| drive.rig);
    Ok((Ignition::new(scenario, software, controller), rig))
}

/// How many steps `controller` takes before time 0.
pub fn warm_up_ticks(scenario: &Scenario, controller: &Description) -> i64 {
    Clock::micros(scenario.driver.warm_up_s) / i64::from(controller.period_us)
}

/// The drive, a tick at a time.
pub(super) struct WarmUp {
    batch: Batch,
    pub truth: [Truth; 1],
    pub rig: Rig,
    /// What the controller receives in the coming tick.
    pub sensed: Sensed,
    inputs: Vec<Input>,
    measured: Vec<Measurable>,
    speed_loop: SpeedLoop,
    speed_mps: Profile,
    last_mps: f64,
    nm_per_mps2: f64,
    period_us: i64,
    tick: i64,
    ticks: i64,
}

impl WarmUp {
    /// At its first tick, if `scenario` has one.
    pub fn new(scenario: &Scenario, description: &Description) -> Option<Self> {
        let ticks = Some(warm_up_ticks(scenario, description)).filter(|&ticks| ticks > 0)?;
        let period_s = seconds(description.period_us.into());
        let (run, speed_mps) = route(scenario, description, ticks as f64 * period_s);
        let (clock, vehicle) = (run.clock(description), scenario.loaded_vehicle());
        let batch = Batch::single(&run.car(description));
        let mut truth = [Truth::default()];
        batch.read(&mut truth);
        let mut rig = Rig::new(&run.scenario, clock, &truth[0]);
        Some(Self {
            sensed: rig.sense(&truth[0]),
            inputs: vec![Input::default(); clock.steps()],
            measured: vec![Measurable::default(); clock.steps()],
            speed_loop: SpeedLoop {
                steady_mps2: -truth[0].ax_mps2,
            },
            batch,
            truth,
            rig,
            speed_mps,
            last_mps: scenario.driver.speed_kph / 3.6,
            nm_per_mps2: vehicle.mass_kg * vehicle.wheel_radius_m / 4.0,
            period_us: clock.period_us,
            tick: 0,
            ticks,
        })
    }

    /// The scenario's time, which is negative until the drive is over.
    pub fn time_us(&self) -> i64 {
        (self.tick - self.ticks) * self.period_us
    }

    pub fn is_over(&self) -> bool {
        self.tick == self.ticks
    }

    pub fn step(&mut self, controller: &mut dyn Controller) -> Result<(), Failure> {
        let time_s = seconds(self.time_us());
        let failed = |cause| Failure(format!("{cause}, at {time_s} s in the warm-up drive"));
        let command = (controller.step(&self.sensed)).map_err(|failure| failed(failure.0))?;
        if let Some(fault) = self.rig.refusal(&command) {
            return Err(failed(fault));
        }
        let coasting = self.rig.controls().master_pressure_bar > 0.0;
        self.rig.plan(&command, &self.truth[0], &mut self.inputs);
        if !coasting {
            self.keep_speed();
        }
        self.batch.advance(&self.inputs, &mut self.measured);
        self.batch.read(&mut self.truth);
        self.rig.absorb(&self.measured);
        self.tick += 1;
        if self.is_over() {
            return self.check_end();
        }
        self.sensed = self.rig.sense(&self.truth[0]);
        Ok(())
    }

    fn keep_speed(&mut self) {
        let period_s = seconds(self.period_us);
        let [now_mps, next_mps] =
            [self.tick, self.tick + 1].map(|at| self.speed_mps.at(at as f64 * period_s));
        let wanted_mps2 = (self.speed_loop).wanted_mps2(now_mps - self.truth[0].vx_mps, period_s)
            + (next_mps - now_mps) / period_s;
        for input in &mut self.inputs {
            input.drive_nm = [(self.nm_per_mps2 * wanted_mps2) as f32; 4];
        }
    }

    /// At any other speed than the scenario's, every wheel speed would jump at time 0.
    fn check_end(&self) -> Result<(), Failure> {
        let end_mps = self.truth[0].vx_mps;
        if (..0.5).contains(&(end_mps - self.last_mps).abs()) {
            return Ok(());
        }
        let [end_kph, wanted_kph] = [end_mps, self.last_mps].map(|mps| mps * 3.6);
        let cause = format!("the warm-up drive ended at {end_kph:.1} km/h, not {wanted_kph:.1}");
        Err(Failure(cause))
    }
}

/// The drive, and its speed against time: as much of standing, driving off, manoeuvring and
/// reaching the scenario's speed as `duration_s` has room for.
fn route(scenario: &Scenario, description: &Description, duration_s: f64) -> (Run, Profile) {
    let mut run = Run::new(Scenario {
        model: scenario.model,
        step_ms: scenario.step_ms,
        integrator: scenario.integrator,
        seed: scenario.seed,
        vehicle: scenario.vehicle.clone(),
        deviation: scenario.deviation.clone(),
        tyre: scenario.tyre.clone(),
        sensors: scenario.sensors.clone(),
        actuator: scenario.actuator.clone(),
        fault: Vec::from_iter(
            scenario
                .fault
                .iter()
                .filter(|fault| fault.is_fitted() && !scenario.steps_start(fault))
                .cloned(),
        ),
        ..Scenario::default()
    });
    // The ECU's clock is counted back from time 0.
    run.scenario.controller.clock_start_s = scenario.controller.clock_start_s;
    run.scenario.driver.warm_up_s = scenario.driver.warm_up_s;
    let steers = run.columns(description).contains(&"yaw_deg".into());
    let Scenario { driver, road, .. } = &mut run.scenario;
    // The scenario's car starts with no side force in its tyres. This one must end so, or the
    // lateral acceleration would jump: it meets no wind, and only what it climbs of the bank.
    let (sin, cos) = libm::sincos(scenario.driver.heading_deg.to_radians());
    let climbed_percent = scenario.road.bank_percent * sin;
    road.grade_percent = scenario.road.grade_percent + climbed_percent * cos;
    road.bank_percent = climbed_percent * sin;
    driver.heading_deg = scenario.driver.heading_deg;

    let (last_mps, braked_mps) = (
        scenario.driver.speed_kph / 3.6,
        TOWN_MPS - GENTLE_MPS2 * BRAKING_S,
    );
    let steady_s = duration_s - SETTLING_S;
    let released_s = steady_s - (last_mps - braked_mps).abs() / GENTLE_MPS2;
    let start_s = released_s - MANOEUVRES_S;
    if start_s < 0.0 {
        driver.speed_kph = scenario.driver.speed_kph;
        return (run, Profile::Constant(last_mps));
    }

    let vehicle = scenario.loaded_vehicle();
    let pressed_s = released_s - BRAKING_S;
    let bar = (GENTLE_MPS2 * bar_per_mps2(&vehicle)).min(100.0);
    let pedal = [[0.0, 0.0], [0.15, bar], [0.85, bar], [1.0, 0.0]];
    let pedal = pedal.map(|[share, bar]| [pressed_s + share * BRAKING_S, bar]);
    driver.brake_bar = Profile::Points(pedal.into());
    if steers {
        let road_rad = GENTLE_MPS2 * vehicle.wheelbase_m() / (TOWN_MPS * TOWN_MPS);
        let deg = road_rad.to_degrees() * vehicle.steering_ratio;
        let left = [[1.0, 0.0], [2.0, deg], [3.0, deg]];
        let right = [[5.0, -deg], [6.0, -deg], [7.0, 0.0]];
        let turns = left.into_iter().chain(right);
        let turns = turns.map(|[after_s, deg]| [start_s + after_s, deg]);
        driver.steering_wheel_deg = Profile::Points(turns.collect());
    }

    let mut speeds = Vec::new();
    let in_town_s = STANDING_S + TOWN_MPS / GENTLE_MPS2;
    if start_s >= in_town_s {
        speeds.extend([[STANDING_S, 0.0], [in_town_s, TOWN_MPS]]);
    }
    speeds.extend([
        [pressed_s, TOWN_MPS],
        [released_s, braked_mps],
        [steady_s, last_mps],
    ]);
    driver.speed_kph = speeds[0][1] * 3.6;
    (run, Profile::Points(speeds))
}
