//! The cost of a closed loop by part: each part is fed what it got in one recorded run.

use std::hint::black_box;

use brakebench_interface::{Command, Sensed, Software};
use brakebench_plant::{Batch, Input, Measurable, Truth};
use brakebench_reference::Reference;
use brakebench_sim::ecu::setup_of;
use brakebench_sim::rig::Rig;
use brakebench_sim::run::{Ending, Recorder, Run};

use super::{STEPS, fastest_ns};

struct Tick {
    truth: Truth,
    sensed: Sensed,
    command: Command,
    inputs: Vec<Input>,
    measured: Vec<Measurable>,
}

pub fn print(run: &Run) {
    let (scenario, description) = (&run.scenario, Reference.describe());
    let (car, clock) = (run.car(description), run.clock(description));
    let controller = || Reference.start(&setup_of(scenario)).expect("the car fits");
    let (mut batch, mut truth, mut live) = (Batch::single(&car), [Truth::default()], controller());
    batch.read(&mut truth);
    let mut rig = Rig::new(scenario, clock, &truth[0]);
    let record = |_| {
        let (before, sensed) = (truth[0], rig.sense(&truth[0]));
        let command = live.step(&sensed).expect("it cannot fail");
        let (mut inputs, mut measured) = (
            vec![Input::default(); clock.steps()],
            vec![Measurable::default(); clock.steps()],
        );
        rig.plan(&command, &before, &mut inputs);
        batch.advance(&inputs, &mut measured);
        batch.read(&mut truth);
        rig.absorb(&measured);
        Tick {
            truth: before,
            sensed,
            command,
            inputs,
            measured,
        }
    };
    let ticks: Vec<Tick> = (0..STEPS / clock.steps()).map(record).collect();
    let trace = brakebench_sim::exec::run_one(&Reference, &Run::traced(scenario.clone()))
        .trace
        .expect("it was kept");

    let (mut inputs, mut measured) = (ticks[0].inputs.clone(), ticks[0].measured.clone());
    let part = |name: &str, work: &mut dyn FnMut()| {
        println!(
            "| {name} | {:.0} ns |",
            fastest_ns(200, work) / STEPS as f64
        )
    };
    println!("\n| Part of one 7-DOF car's loop | Per step |\n|---|--:|");
    part("Plant", &mut || {
        batch.load(0, &car);
        for tick in &ticks {
            batch.advance(&tick.inputs, &mut measured);
            batch.read(black_box(&mut truth));
        }
    });
    part("Sensors, driver and delay", &mut || {
        let mut rig = Rig::new(scenario, clock, &ticks[0].truth);
        for tick in &ticks {
            black_box(rig.sense(&tick.truth));
            rig.plan(&tick.command, &tick.truth, black_box(&mut inputs));
            rig.absorb(&tick.measured);
        }
    });
    part("Controller", &mut || {
        let mut controller = controller();
        ticks
            .iter()
            .for_each(|tick| _ = black_box(controller.step(&tick.sensed)));
    });
    part("Metrics, checks and hash", &mut || {
        let mut recorder = Recorder::new(run, description);
        trace.rows().for_each(|row| recorder.record(&row));
        black_box(recorder.finish(Ending::TimeUp));
    });
}
