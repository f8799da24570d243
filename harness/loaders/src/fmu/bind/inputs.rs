//! What an FMU's inputs and parameters receive.

use std::collections::HashMap;

use brakebench_scenarios::MappedVariable;
use brakebench_text::Error;

use super::{Binder, Likeness, miscounted, ports};
use crate::fmu::model::Role;
use crate::fmu::plan::Source;
use crate::fmu::ports::{Names, Port};

/// In a map, this keeps a parameter that is named like a value of the car from being set to it.
const CALIBRATION: &str = "calibration";

impl Binder<'_> {
    fn source(&self, entry: &MappedVariable, scalar: usize, port: &Port) -> Result<Source, Error> {
        let linear = self.linear(entry, scalar, &port.name)?;
        Ok(match port.is_setup {
            true => Source::Setup(port.place, linear),
            false => Source::Sensor(port.place, linear),
        })
    }

    /// Rounding would run the FMU with another value than the map's.
    fn constant(&self, entry: &MappedVariable, scalar: usize) -> Result<Source, Error> {
        let (scalar, value) = (&self.scalars.all[scalar], entry.offset);
        let (kind, name) = (scalar.variable.kind, &scalar.name);
        let [least, most] = kind.range();
        if !kind.is_float() && (value.fract() != 0.0 || !(least..=most).contains(&value)) {
            let cause = format!("`{name}` must be a whole number from {least} to {most}");
            return Err(entry.origin.error(cause));
        }
        Ok(Source::Constant(value))
    }

    /// Gives the scalars of `role` what `entries` say, and the others what they are named as.
    pub(super) fn feed(
        &mut self,
        entries: &[MappedVariable],
        role: Role,
        names: &Names,
    ) -> Result<(), Error> {
        let (variable, signal) = match role {
            Role::Input => ("input", "sensor signal"),
            _ => ("parameter", "value of the car"),
        };
        // For each variable that is settled, the alias under which it was.
        let mut settled = HashMap::new();
        for entry in entries {
            let scalars = self.scalars.find(entry, &[role], variable)?;
            let is_kept = role == Role::Parameter && entry.signals == [CALIBRATION];
            let ports = match is_kept {
                true => Vec::new(),
                false => ports(entry, names, signal)?,
            };
            if !ports.is_empty() && ports.len() != scalars.len() {
                return Err(miscounted(entry, scalars.len(), ports.len()));
            }
            for (position, &scalar) in scalars.iter().enumerate() {
                let leader = self.scalars.leader(scalar, role).expect("`find` checked");
                if let Some(earlier) = settled.insert(leader, scalar) {
                    let cause = format!("{} is given twice", self.both(earlier, scalar));
                    return Err(entry.origin.error(cause));
                }
                self.sources[leader] = match ports.get(position) {
                    Some(port) => Some(self.source(entry, scalar, port)?),
                    None if is_kept => None,
                    None => Some(self.constant(entry, scalar)?),
                };
            }
        }
        for likeness in Likeness::ALL {
            let mut claimed = HashMap::new();
            for (index, leader) in self.candidates(role, likeness) {
                if settled.contains_key(&leader) {
                    continue;
                }
                let Some(namesake) = self.namesake(index, names, likeness) else {
                    continue;
                };
                let Some(port) = namesake.own else { continue };
                let (first, place) = *claimed.entry(leader).or_insert((index, &port.name));
                if *place != port.name {
                    return Err(namesake.entry.origin.error(format!(
                        "{} cannot be both `{place}` and `{}`; say which it is in {}",
                        self.both(first, index),
                        port.name,
                        self.map_path.display()
                    )));
                }
                self.sources[leader] = Some(self.source(&namesake.entry, index, port)?);
            }
            settled.extend((claimed.into_iter()).map(|(leader, (index, _))| (leader, index)));
        }
        Ok(())
    }

    /// One variable, by the one or two names under which it was met.
    fn both(&self, first: usize, second: usize) -> String {
        let [one, other] = [first, second].map(|index| &self.scalars.all[index].name);
        match first == second {
            true => format!("`{one}`"),
            false => format!("`{one}`, whose alias is `{other}`,"),
        }
    }

    pub(super) fn check_inputs(&self) -> Result<(), Error> {
        let mut inputs = self.scalars.with_role(Role::Input);
        let is_unfed = |&member: &usize| {
            let leader = self.scalars.leader(member, Role::Input);
            leader.is_some_and(|leader| self.sources[leader].is_none())
        };
        let Some((_, scalar)) = inputs.find(|(index, _)| is_unfed(index)) else {
            return Ok(());
        };
        let name = match self.scalars.around(scalar).iter().all(is_unfed) {
            true => &scalar.array_name,
            false => &scalar.name,
        };
        Err(scalar.variable.origin.error(format!(
            "nothing feeds the input `{name}`; under `[inputs]` in {}, give it a sensor signal or \
             a constant: `\"{name}\" = 0`",
            self.map_path.display()
        )))
    }
}
