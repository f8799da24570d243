//! Joins an FMU's variables to the bench's signals: as the map says, or else by their names.

mod calibration;
mod inputs;
mod outputs;

use std::path::{Path, PathBuf};

use brakebench_interface::{Commander, Description, Function};
use brakebench_scenarios::{FmuMap, MappedVariable};
use brakebench_text::{Error, did_you_mean};

use super::model::{Model, Role};
use super::plan::{Bound, Linear, Plan, Source, Targets};
use super::ports::{Names, Place, Port};
use super::scalars::{Scalar, Scalars};
use super::timing::Timing;
use super::units;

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
    let parameters = binder.calibration(&map.tables)?;
    binder.command(map)?;
    binder.check_commands()?;
    let mut signals = binder.trace(&map.signals)?;
    let commands = binder.kind();
    signals.extend(Commander::signal_names(commands));

    let source = |index: usize| binder.sources[index];
    let mut outputs = binder.bound(&[Role::Output, Role::Local], |at| {
        Some(binder.targets[at].clone())
    });
    outputs.retain(|output| output.elements.iter().any(|targets| !targets.is_empty()));
    let timing = Timing::new(model, map, map_path)?;
    Ok(Plan {
        description: Description {
            name: model.name.clone(),
            hash: String::new(),
            period_us: timing.period_us,
            // No scenario is passed over unless the map says that it does not apply.
            functions: map.functions.clone().unwrap_or(Function::ALL.into()),
            signals,
            parameters,
        },
        version: model.version,
        identifier: model.identifier.clone(),
        token: model.token.clone(),
        binary,
        timing,
        logging: map.logging,
        inputs: binder.bound(&[Role::Input], source),
        parameters: binder.bound(&[Role::Parameter], source),
        outputs,
        commands,
    })
}

/// How a variable's name may tell what it is. An earlier way wins over a later one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    Exact,
    /// As `Parameters.mass_kg` or `wheel[0].speed_kph` do.
    Structured,
    /// The exact name is that of a local variable with the same value reference.
    LocalAlias,
}

impl Likeness {
    const ALL: [Self; 3] = [Self::Exact, Self::Structured, Self::LocalAlias];
}

/// What a scalar or its array is named as.
struct Namesake<'n> {
    /// As a map would say it.
    entry: MappedVariable,
    all: &'n [Port],
    /// The scalar's own among them, unless the sizes differ.
    own: Option<&'n Port>,
}

struct Binder<'a> {
    model: &'a Model,
    scalars: &'a Scalars<'a>,
    map_path: &'a Path,
    /// For each scalar. Of aliases, only the first has a source.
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

    /// The scalars whose names count for `role`, each with the first of its aliases.
    fn candidates(&self, role: Role, likeness: Likeness) -> Vec<(usize, usize)> {
        let named = self.scalars.with_role(match likeness {
            Likeness::LocalAlias => Role::Local,
            _ => role,
        });
        Vec::from_iter(named.filter_map(|(at, _)| Some((at, self.scalars.leader(at, role)?))))
    }

    fn namesake<'n>(
        &self,
        index: usize,
        names: &'n Names,
        likeness: Likeness,
    ) -> Option<Namesake<'n>> {
        let scalar = &self.scalars.all[index];
        let (name, array) = (&scalar.array_name, self.scalars.around(scalar));
        let (known, all) = match likeness {
            // An output in another unit, such as `pressure_kpa`, is as likely to be an estimate.
            Likeness::Structured => {
                names.find_within(name, scalar.variable.role != Role::Output)?
            }
            _ => (name.as_str(), names.find(name)?),
        };
        let own = (array.len() == all.len())
            .then(|| Some(&all[array.iter().position(|&member| member == index)?]));
        Some(Namesake {
            entry: MappedVariable::plain(name, vec![known.into()], &scalar.variable.origin),
            all,
            own: own.flatten(),
        })
    }

    /// The variables that have one of `roles`, and for whose scalars `each` gives something.
    fn bound<T>(&self, roles: &[Role], each: impl Fn(usize) -> Option<T>) -> Vec<Bound<T>> {
        let scalars = self.scalars.all.iter().enumerate();
        let firsts = scalars.filter(|(_, of)| of.element == 0 && roles.contains(&of.variable.role));
        let bound = firsts.filter_map(|(first, Scalar { variable, .. })| {
            Some(Bound {
                reference: variable.reference,
                kind: variable.kind,
                elements: (first..first + variable.dimensions.iter().product::<usize>())
                    .map(&each)
                    .collect::<Option<_>>()?,
            })
        });
        bound.collect()
    }
}
