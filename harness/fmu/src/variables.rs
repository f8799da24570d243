//! The FMU's variables, which follow from the tables of ports and the columns of a trace.

use brakebench_interface::ports::{
    COMMAND_PORTS, CommandPort, Element, SENSOR_PORTS, SensorPort, VEHICLE_FIELDS, columns,
};
use brakebench_interface::units::{UnitDefinition, definition_of};
use brakebench_interface::{
    Command, CommandKind, FRONT_REAR_CIRCUITS, Sensed, Software, Vehicle, abi,
};
use brakebench_reports::TRUE_SIGNALS;
use brakebench_scenarios::{Fault, Step};
use brakebench_sim::ecu::setup_of;
use brakebench_sim::rig::Added;
use brakebench_sim::run::{Run, SKIPPED_COLUMN};

use crate::wire::{Role, Type};
use crate::{Plant, Version};

/// The value references of the first two variables.
pub const TIME: usize = 0;
pub const SEED: usize = 1;
/// As a seed, the scenario's own. It may be too large for an integer of FMI 2.
const OWN_SEED: f64 = -1.0;
/// As a request, what the pedal asks for.
const FOLLOW_PEDAL: f64 = -1.0;

/// What a variable stands for.
#[derive(Clone, Copy)]
pub enum Source {
    Time,
    Seed,
    Command(&'static CommandPort, usize),
    Driver(fn(&mut Added) -> &mut f64),
    Sensor(&'static SensorPort, usize),
    Column(usize),
    Ended,
    Constant,
}

/// One variable. Its place in the list is its value reference.
pub struct Variable {
    pub name: String,
    pub meaning: String,
    pub source: Source,
    pub kind: Type,
    pub unit: Option<&'static UnitDefinition>,
    /// It means nothing for an output.
    pub start: f64,
    pub range: Option<[f64; 2]>,
}

impl Variable {
    fn new(name: impl Into<String>, meaning: &str, source: Source, kind: Type) -> Self {
        let name = name.into();
        Self {
            unit: definition_of(&name).filter(|_| kind != Type::Flag),
            name,
            meaning: meaning.into(),
            source,
            kind,
            start: 0.0,
            range: None,
        }
    }

    pub fn role(&self) -> Role {
        match self.source {
            Source::Time => Role::Time,
            Source::Seed => Role::Parameter,
            Source::Command(..) | Source::Driver(_) => Role::Input,
            Source::Sensor(..) | Source::Column(_) | Source::Ended => Role::Output,
            Source::Constant => Role::Constant,
        }
    }

    /// Refuses a `value` beyond its range.
    pub fn check(&self, value: f64) -> Result<(), String> {
        match self.range {
            Some([min, max]) if !(min..=max).contains(&value) => Err(format!(
                "`{}` must be from {min} to {max}, not {value}",
                self.name
            )),
            _ => Ok(()),
        }
    }
}

impl Plant {
    pub(crate) fn variables(&self) -> Vec<Variable> {
        let time = Variable {
            unit: definition_of("time_s"),
            ..Variable::new("time", "The importer's time.", Source::Time, Type::Real)
        };
        let meaning =
            "The seed of the sensors' errors and of the road. With -1 it is the scenario's.";
        let seed = Variable {
            start: i32::try_from(self.scenario.seed).map_or(OWN_SEED, f64::from),
            range: Some([OWN_SEED, i32::MAX.into()]),
            ..Variable::new("seed", meaning, Source::Seed, Type::Signed)
        };
        let mut all = vec![time, seed];
        all.extend(self.command_inputs());
        all.extend(self.driver_inputs());
        all.extend(self.sensor_outputs());
        self.add_columns(&mut all);
        let meaning = "It is true once the bench would have ended the run. The FMU goes on.";
        all.push(Variable::new("ended", meaning, Source::Ended, Type::Flag));
        all.extend(self.constants());
        all
    }

    /// The run that the parameter `seed` chooses.
    pub(crate) fn run(&self, seed: f64) -> Run {
        let mut run = Run::for_figures(self.scenario.clone());
        if seed != OWN_SEED {
            run.scenario.seed = seed as u64;
        }
        run
    }

    fn type_of(&self, element: Element) -> Type {
        match element {
            Element::Unsigned if self.version == Version::Three => Type::Unsigned,
            // FMI 2 has no unsigned integer, and a real holds each one exactly.
            Element::Real | Element::Unsigned => Type::Real,
            Element::Signed => Type::Signed,
            Element::Flag => Type::Flag,
        }
    }

    fn command_inputs(&self) -> Vec<Variable> {
        let car = setup_of(&self.scenario).vehicle;
        let has_valves = self.commands == CommandKind::Valves;
        let is_taken = |port: &&CommandPort| match port.field.name {
            "inlet" | "outlet" | "pump_on" => has_valves,
            "isolation_shut" => has_valves && car.brake_kind == Vehicle::PUMP,
            "plunger_request_bar" => has_valves && car.brake_kind == Vehicle::ONE_BOX,
            "pressure_bar" => self.commands == CommandKind::Pressures,
            "brake_torque_nm" => self.commands == CommandKind::Torques,
            _ => true,
        };
        let pedal = Sensed {
            master_pressure_bar: FOLLOW_PEDAL,
            brake_request_nm: [FOLLOW_PEDAL; 4],
            ..Sensed::default()
        };
        let passive = abi::Outputs::new(&Command::PASSIVE, &pedal);
        let mut inputs = Vec::new();
        for port in COMMAND_PORTS.iter().filter(is_taken) {
            let field = &port.field;
            let bytes = &bytemuck::bytes_of(&passive)[field.offset..];
            for (element, mut column) in port.columns().enumerate() {
                if field.name == "isolation_shut" && car.front_rear_split != 0.0 {
                    column = port.column.replace('*', FRONT_REAR_CIRCUITS[element]);
                }
                let start = match field.element {
                    Element::Real => bytemuck::pod_read_unaligned(&bytes[8 * element..][..8]),
                    _ => 0.0,
                };
                // The rest of the header's words are about its constants.
                let meaning = match field.meaning.split_once(", with BRAKEBENCH") {
                    Some((own, _)) if start == FOLLOW_PEDAL => {
                        format!("{own}. With -1 it follows the pedal.")
                    }
                    Some((own, _)) => format!("{own}."),
                    None => field.meaning.into(),
                };
                let (name, source) = (
                    format!("controller.{column}"),
                    Source::Command(port, element),
                );
                inputs.push(Variable {
                    start,
                    range: ["inlet", "outlet"]
                        .contains(&field.name)
                        .then_some([0.0, 1.0]),
                    ..Variable::new(name, &meaning, source, self.type_of(field.element))
                });
            }
        }
        inputs
    }

    fn driver_inputs(&self) -> Vec<Variable> {
        let most = Added::most(&self.scenario);
        let input = |key: &str, field, range| {
            let meaning = format!("It is added to the scenario's driver.{key}.");
            let name = format!("driver.added_{key}");
            Variable {
                range: Some(range),
                ..Variable::new(name, &meaning, Source::Driver(field), Type::Real)
            }
        };
        let mut inputs = vec![input(
            "brake_bar",
            |all| &mut all.brake_bar,
            [0.0, most.brake_bar],
        )];
        if self.scenario.model.has_yaw() {
            let range = [-most.steering_wheel_deg, most.steering_wheel_deg];
            inputs.push(input(
                "steering_wheel_deg",
                |all| &mut all.steering_wheel_deg,
                range,
            ));
        }
        if self.scenario.uses_powertrain() {
            let range = [0.0, most.accelerator_percent];
            inputs.push(input(
                "accelerator_percent",
                |all| &mut all.accelerator_percent,
                range,
            ));
        }
        inputs
    }

    /// All of them, as a controller gets them, so that one model can be wired to any scenario.
    fn sensor_outputs(&self) -> impl Iterator<Item = Variable> {
        SENSOR_PORTS.iter().flat_map(move |port| {
            port.columns().enumerate().map(move |(element, column)| {
                let (source, kind) = (
                    Source::Sensor(port, element),
                    self.type_of(port.field.element),
                );
                Variable::new(format!("sensor.{column}"), port.field.meaning, source, kind)
            })
        })
    }

    /// Adds the other columns of a trace that are known before the controller answers.
    fn add_columns(&self, all: &mut Vec<Variable>) {
        let names = self.run(OWN_SEED).columns(self.hand().describe());
        for (index, column) in names.into_iter().enumerate() {
            let source = Source::Column(index);
            let variable = match column.split_once('.') {
                None if column == "intervention" => continue,
                None => {
                    let (meaning, kind) = true_signal(&column);
                    Variable::new(format!("truth.{column}"), meaning, source, kind)
                }
                _ if column == SKIPPED_COLUMN => {
                    let meaning = "The controller misses this tick, and its commands are ignored.";
                    Variable::new(column, meaning, source, Type::Flag)
                }
                Some(("sensor" | "controller", _)) => continue,
                Some((group, own)) => {
                    let mut name = format!("{group}.{}", identifier(own));
                    while all.iter().any(|other| other.name == name) {
                        name.push('_');
                    }
                    let meaning = format!("It is true during the {group} {own}.");
                    Variable::new(name, &meaning, source, Type::Flag)
                }
            };
            all.push(variable);
        }
    }

    /// What the bench tells a controller before it starts.
    fn constants(&self) -> Vec<Variable> {
        let setup = setup_of(&self.scenario);
        let constant = |name: &str, meaning: &str, kind, start| Variable {
            start,
            ..Variable::new(name, meaning, Source::Constant, kind)
        };
        let figures = bytemuck::cast_slice(std::slice::from_ref(&setup.vehicle));
        let vehicle = VEHICLE_FIELDS.iter().zip(figures).map(|(field, &value)| {
            constant(
                &format!("vehicle.{}", field.name),
                field.meaning,
                Type::Real,
                value,
            )
        });
        Vec::from_iter(vehicle.chain([
            constant(
                "setup.teeth",
                "Of each tone wheel.",
                Type::Signed,
                setup.teeth.into(),
            ),
            constant(
                "setup.abs_on",
                "ABS is switched on.",
                Type::Flag,
                setup.abs.into(),
            ),
            constant(
                "setup.esc_on",
                "ESC is switched on.",
                Type::Flag,
                setup.esc.into(),
            ),
        ]))
    }
}

/// The meaning and type of a column without a prefix.
fn true_signal(column: &str) -> (&'static str, Type) {
    let is_it = |pattern: &str| columns(pattern, 4).any(|name| name == column);
    let listed = TRUE_SIGNALS.iter().find(|(pattern, _)| is_it(pattern));
    match (column, listed) {
        (_, Some((_, meaning))) => (meaning, Type::Real),
        ("ignition", _) => ("The controller has power.", Type::Flag),
        (Fault::ANY_COLUMN, _) => ("A fault is active.", Type::Flag),
        (Step::NUMBER_COLUMN, _) => ("The number of the running step, from 1.", Type::Signed),
        (Step::TIME_COLUMN, _) => ("The time since the running step began.", Type::Real),
        _ if column.starts_with("accumulator_") => ("The fluid in the accumulator.", Type::Real),
        _ => ("", Type::Real),
    }
}

/// `name` as C, Modelica and MATLAB take it.
pub fn identifier(name: &str) -> String {
    let plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    match plain.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        true => plain,
        false => format!("x{plain}"),
    }
}
