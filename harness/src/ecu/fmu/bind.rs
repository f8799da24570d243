//! Joins an FMU's variables to the bench's signals: as the map says, or else by their names.

use std::path::{Path, PathBuf};

use brakebench_scenarios::{Error, FmuMap, Function, MappedVariable, did_you_mean};

use super::model::{Model, Role};
use super::plan::{Bound, Linear, Plan, Source, Target, Targets};
use super::ports::{COMMANDS, Names, Place, Port};
use super::scalars::{PlainNames, Scalar, Scalars};
use super::units;
use crate::ecu::limits::{MAX_PARAMETERS, MAX_SIGNALS, check_count, check_period};
use crate::ecu::{Commander, Description, Parameter};

/// That of the standard rig, for an FMU that prefers none.
const DEFAULT_PERIOD_US: u32 = 5000;
/// Steps are written in decimals, sometimes of single precision.
const STEP_TOLERANCE: f64 = 1e-6;

pub fn plan(model: &Model, map: &FmuMap, map_path: &Path, binary: PathBuf) -> Result<Plan, Error> {
    let scalars = Scalars::of(model);
    let mut binder = Binder {
        model,
        scalars: &scalars,
        map_path,
        sources: vec![None; scalars.all.len()],
        targets: vec![Vec::new(); scalars.all.len()],
        commanded: Vec::new(),
    };
    binder.feed(&map.inputs, Role::Input, &Names::of_inputs())?;
    binder.check_inputs()?;
    binder.feed(&map.parameters, Role::Parameter, &Names::of_setup())?;
    let parameters = binder.calibration()?;
    binder.command(&map.outputs)?;
    binder.check_commands()?;
    let mut signals = binder.trace(&map.signals)?;
    let asks_for_pressures = binder.commands("pressure_bar");
    signals.extend(Commander::signal_names(asks_for_pressures));

    let source = |index: usize| binder.sources[index].expect("each was given one");
    let mut outputs = binder.bound(&[Role::Output, Role::Local], |at| {
        binder.targets[at].clone()
    });
    outputs.retain(|output| output.elements.iter().any(|targets| !targets.is_empty()));
    Ok(Plan {
        description: Description {
            name: model.name.clone(),
            hash: String::new(),
            period_us: period_us(model, map, map_path)?,
            // No scenario is passed over unless the map says that it does not apply.
            functions: map.functions.clone().unwrap_or(Function::ALL.into()),
            signals,
            parameters,
        },
        version: model.version,
        identifier: model.identifier.clone(),
        token: model.token.clone(),
        binary,
        logging: map.logging,
        inputs: binder.bound(&[Role::Input], source),
        parameters: binder.bound(&[Role::Parameter], source),
        outputs,
        asks_for_pressures,
    })
}

fn period_us(model: &Model, map: &FmuMap, map_path: &Path) -> Result<u32, Error> {
    let own_s = model.internal_step_s.or(model.usual_step_s);
    let (period_s, origin, hint) = match (&map.period_ms, own_s) {
        (Some((period_ms, origin)), _) => (period_ms / 1e3, origin, String::new()),
        (None, Some(step_s)) => {
            let hint = format!("; set `period_ms` in {}", map_path.display());
            (step_s, &model.origin, hint)
        }
        (None, None) => return Ok(DEFAULT_PERIOD_US),
    };
    let is_whole = |count: f64| (count / count.round() - 1.0).abs() < STEP_TOLERANCE;
    let period_us = (period_s * 1e6).round() as u32;
    let checked = match model.internal_step_s {
        Some(step_s) if !is_whole(period_s / step_s) => Err(format!(
            "the period must be a multiple of the FMU's fixed internal step, {step_s} s"
        )),
        _ if !is_whole(period_s * 1e6) => Err("its period is no whole number of µs".into()),
        _ => check_period(period_us),
    };
    checked.map_err(|cause| origin.error(cause + &hint))?;
    Ok(period_us)
}

struct Binder<'a> {
    model: &'a Model,
    scalars: &'a Scalars<'a>,
    map_path: &'a Path,
    /// For each scalar.
    sources: Vec<Option<Source>>,
    targets: Vec<Targets>,
    commanded: Vec<Place>,
}

/// All that the signals of `entry` stand for. `what` names their kind.
fn ports(entry: &MappedVariable, names: &Names, what: &str) -> Result<Vec<Port>, Error> {
    let mut ports = Vec::new();
    for name in &entry.signals {
        ports.extend_from_slice(names.find(name).ok_or_else(|| {
            let hint = did_you_mean(name, names.all());
            (entry.origin).error(format!("there is no {what} `{name}`{hint}"))
        })?);
    }
    Ok(ports)
}

fn miscounted(entry: &MappedVariable, variables: usize, signals: usize) -> Error {
    let (variable, names) = (&entry.variable, entry.signals.join("`, `"));
    entry.origin.error(format!(
        "the sizes differ: {variables} in the FMU's `{variable}`, and {signals} in the bench's `{names}`"
    ))
}

impl Binder<'_> {
    fn linear(&self, entry: &MappedVariable, scalar: usize, signal: &str) -> Result<Linear, Error> {
        units::linear(entry, self.scalars.all[scalar].variable, signal)
            .map_err(|cause| entry.origin.error(cause))
    }

    /// If the scalar or its array is named as one of `names`: that entry, and its own port.
    fn namesake<'n>(&self, index: usize, names: &'n Names) -> Option<(MappedVariable, &'n [Port])> {
        let scalar = &self.scalars.all[index];
        let (name, array) = (scalar.whole(), self.scalars.around(scalar));
        let ports = names.find(name)?;
        let entry = MappedVariable::plain(name, vec![name.into()], &scalar.variable.origin);
        if array.len() != ports.len() {
            return Some((entry, &[]));
        }
        let position = array.iter().position(|&member| member == index)?;
        Some((entry, &ports[position..=position]))
    }

    fn source(&self, entry: &MappedVariable, scalar: usize, port: &Port) -> Result<Source, Error> {
        let linear = self.linear(entry, scalar, &port.name)?;
        Ok(match port.is_setup {
            true => Source::Setup(port.place, linear),
            false => Source::Sensor(port.place, linear),
        })
    }

    /// Gives the scalars of `role` what `entries` say, and the others what they are named as.
    fn feed(&mut self, entries: &[MappedVariable], role: Role, names: &Names) -> Result<(), Error> {
        let (variable, signal) = match role {
            Role::Input => ("input", "sensor signal"),
            _ => ("parameter", "value of the car"),
        };
        for entry in entries {
            let scalars = self.scalars.find(entry, &[role], variable)?;
            let ports = ports(entry, names, signal)?;
            if !ports.is_empty() && ports.len() != scalars.len() {
                return Err(miscounted(entry, scalars.len(), ports.len()));
            }
            for (position, &scalar) in scalars.iter().enumerate() {
                let source = match ports.get(position) {
                    Some(port) => self.source(entry, scalar, port)?,
                    None => Source::Constant(entry.offset),
                };
                if self.sources[scalar].replace(source).is_some() {
                    let name = &self.scalars.all[scalar].name;
                    return Err(entry.origin.error(format!("`{name}` is given twice")));
                }
            }
        }
        for (index, _) in self.scalars.with_role(role) {
            if self.sources[index].is_none()
                && let Some((entry, [port])) = self.namesake(index, names)
            {
                self.sources[index] = Some(self.source(&entry, index, port)?);
            }
        }
        Ok(())
    }

    fn check_inputs(&self) -> Result<(), Error> {
        let mut inputs = self.scalars.with_role(Role::Input);
        let Some((_, scalar)) = inputs.find(|&(index, _)| self.sources[index].is_none()) else {
            return Ok(());
        };
        let is_unfed = |&member: &usize| self.sources[member].is_none();
        let name = match self.scalars.around(scalar).iter().all(is_unfed) {
            true => scalar.whole(),
            false => &scalar.name,
        };
        Err(scalar.variable.origin.error(format!(
            "nothing feeds the input `{name}`; under `[inputs]` in {}, give it a sensor signal or \
             a constant: `\"{name}\" = 0`",
            self.map_path.display()
        )))
    }

    /// Every parameter that the bench does not set.
    fn calibration(&mut self) -> Result<Vec<Parameter>, Error> {
        let (mut parameters, mut names) = (Vec::new(), PlainNames::default());
        for (index, scalar) in self.scalars.with_role(Role::Parameter) {
            if self.sources[index].is_some() {
                continue;
            }
            let Scalar { variable, .. } = scalar;
            let start = variable.start.get(scalar.element).unwrap_or(&0.0);
            self.sources[index] = Some(Source::Calibration(parameters.len(), start.to_bits()));
            let unit = variable.unit.as_ref();
            let unit = unit.map_or(String::new(), |unit| format!(" ({})", unit.name));
            parameters.push(Parameter {
                name: names.like(&scalar.name),
                min: variable.range[0],
                max: variable.range[1],
                description: format!("{}{unit}", variable.description).trim().into(),
            });
            check_count("calibration value", parameters.len(), MAX_PARAMETERS)
                .map_err(|cause| variable.origin.error(cause))?;
        }
        Ok(parameters)
    }

    fn drive(&mut self, entry: &MappedVariable, scalar: usize, port: &Port) -> Result<(), Error> {
        if self.commanded.contains(&port.place) {
            let cause = format!("two outputs command `{}`", port.name);
            return Err(entry.origin.error(cause));
        }
        self.commanded.push(port.place);
        let linear = self.linear(entry, scalar, &port.name)?;
        self.targets[scalar].push((Target::Command(port.place), linear));
        Ok(())
    }

    fn command(&mut self, entries: &[MappedVariable]) -> Result<(), Error> {
        let names = Names::of_commands();
        for entry in entries {
            let scalars = self.scalars.find(entry, &[Role::Output], "output")?;
            let ports = ports(entry, &names, "command")?;
            if ports.is_empty() {
                return Err(entry.origin.error("an output takes a command's name"));
            } else if ![1, ports.len()].contains(&scalars.len()) {
                return Err(miscounted(entry, scalars.len(), ports.len()));
            }
            for (port, &scalar) in ports.iter().zip(scalars.iter().cycle()) {
                self.drive(entry, scalar, port)?;
            }
        }
        let by_the_map = self.commanded.clone();
        for (index, scalar) in self.scalars.with_role(Role::Output) {
            let Some((entry, own)) = self.namesake(index, &names) else {
                continue;
            };
            let all = names.find(scalar.whole()).unwrap_or_default();
            let is_free = |port: &Port| !by_the_map.contains(&port.place);
            match own {
                _ if !self.targets[index].is_empty() => {}
                [port] if is_free(port) => self.drive(&entry, index, port)?,
                [] if all.iter().all(is_free) => {
                    let size = self.scalars.around(scalar).len();
                    return Err(miscounted(&entry, size, all.len()));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// How many elements of a command have an output. `name` is as in the header.
    fn count(&self, name: &str) -> usize {
        let places = self.commanded.iter();
        places.filter(|at| COMMANDS[at.port].0 == name).count()
    }

    fn commands(&self, name: &str) -> bool {
        self.count(name) > 0
    }

    fn check_commands(&self) -> Result<(), Error> {
        let refuse = |cause: &str| {
            let (origin, map) = (&self.model.origin, self.map_path.display());
            Err(origin.error(format!("{cause}; see `[outputs]` in {map}")))
        };
        if self.commanded.is_empty() {
            return refuse("no output is a command, such as `inlet` or `pressure_bar`");
        }
        let mut valves = ["inlet", "outlet", "isolation_shut", "pump_on"].into_iter();
        if self.commands("pressure_bar")
            && let Some(valve) = valves.find(|name| self.commands(name))
        {
            return refuse(&format!(
                "it commands both `pressure_bar` and `{valve}`, which the bench's servo then works"
            ));
        }
        for (flag, torque) in [
            ("lower_drive", "drive_max_nm"),
            ("raise_drive", "drive_min_nm"),
        ] {
            if ![(0, 0), (1, 4)].contains(&(self.count(flag), self.count(torque))) {
                return refuse(&format!("`{flag}` and all four `{torque}` need each other"));
            }
        }
        Ok(())
    }

    /// The names of what `entries` list, and of every output that nothing has taken.
    fn trace(&mut self, entries: &[MappedVariable]) -> Result<Vec<String>, Error> {
        let (mut signals, mut names) = (Vec::new(), PlainNames::default());
        for column in Names::of_commands().columns() {
            names.take(column);
        }
        for entry in entries {
            let roles = [Role::Output, Role::Local];
            let scalars = self.scalars.find(entry, &roles, "output or local")?;
            if entry.signals.len() != scalars.len() {
                return Err(miscounted(entry, scalars.len(), entry.signals.len()));
            }
            for (name, &scalar) in entry.signals.iter().zip(scalars) {
                let name = name.strip_prefix("controller.").unwrap_or(name);
                if names.like(name) != name {
                    let cause = format!("`{name}` is taken, or is not letters, digits and `_`");
                    return Err(entry.origin.error(cause));
                }
                let linear = self.linear(entry, scalar, name)?;
                self.targets[scalar].push((Target::Signal(signals.len()), linear));
                signals.push(name.into());
            }
        }
        for (index, scalar) in self.scalars.with_role(Role::Output) {
            if !self.targets[index].is_empty() {
                continue;
            }
            let (name, origin) = (names.like(&scalar.name), &scalar.variable.origin);
            // Its name may end in a unit only by chance.
            let entry = MappedVariable::plain(&scalar.name, Vec::new(), origin);
            let linear = self.linear(&entry, index, &name).unwrap_or(Linear::SAME);
            self.targets[index].push((Target::Signal(signals.len()), linear));
            signals.push(name);
            check_count("signal", signals.len(), MAX_SIGNALS).map_err(|why| origin.error(why))?;
        }
        Ok(signals)
    }

    /// The variables that have one of `roles`, with what `each` gives for their scalars.
    fn bound<T>(&self, roles: &[Role], each: impl Fn(usize) -> T) -> Vec<Bound<T>> {
        let scalars = self.scalars.all.iter().enumerate();
        let firsts = scalars.filter(|(_, of)| of.element == 0 && roles.contains(&of.variable.role));
        let bound = firsts.map(|(first, Scalar { variable, .. })| Bound {
            reference: variable.reference,
            kind: variable.kind,
            elements: (first..first + variable.dimensions.iter().product::<usize>())
                .map(&each)
                .collect(),
        });
        bound.collect()
    }
}
