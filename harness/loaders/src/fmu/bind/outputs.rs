//! What an FMU's outputs command, and what is traced.

use std::collections::HashSet;

use brakebench_interface::CommandKind;
use brakebench_interface::limits::{MAX_SIGNALS, check_count};
use brakebench_interface::ports::COMMAND_PORTS;
use brakebench_scenarios::{FmuMap, MappedVariable};
use brakebench_text::Error;

use super::{Binder, Likeness, miscounted, ports};
use crate::fmu::model::Role;
use crate::fmu::plan::{Linear, Target};
use crate::fmu::ports::{Names, Port};
use crate::fmu::scalars::PlainNames;

/// The commands that the bench's servo gives where the FMU asks for pressures or torques.
const VALVES: [&str; 5] = [
    "inlet",
    "outlet",
    "isolation_shut",
    "pump_on",
    "plunger_request_bar",
];
const TORQUES: &str = "brake_torque_nm";

impl Binder<'_> {
    fn drive(&mut self, entry: &MappedVariable, scalar: usize, port: &Port) -> Result<(), Error> {
        if self.commanded.contains(&port.place) {
            let cause = format!(
                "two outputs command `{}`; name the right one alone under `[outputs]` in {}",
                port.name,
                self.map_path.display()
            );
            return Err(entry.origin.error(cause));
        }
        self.commanded.push(port.place);
        let linear = self.linear(entry, scalar, &port.name)?;
        self.targets[scalar].push((Target::Command(port.place), linear));
        Ok(())
    }

    pub(super) fn command(&mut self, map: &FmuMap) -> Result<(), Error> {
        let names = Names::of_commands();
        for entry in &map.outputs {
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
        let mut traced = HashSet::new();
        for entry in &map.signals {
            traced.extend(self.traced(entry)?);
        }
        // Beside valves or pressures, an output `brake_torque_nm` is an estimate and no request.
        for of_torques in [false, true] {
            if of_torques && (self.commands("pressure_bar") || self.valve().is_some()) {
                break;
            }
            for likeness in Likeness::ALL {
                self.command_by_name(&names, likeness, &traced, of_torques)?;
            }
        }
        Ok(())
    }

    pub(super) fn kind(&self) -> CommandKind {
        match (self.commands("pressure_bar"), self.commands(TORQUES)) {
            (true, _) => CommandKind::Pressures,
            (_, true) => CommandKind::Torques,
            _ => CommandKind::Valves,
        }
    }

    /// Gives each command that is still free to the output that is named as it: the brake
    /// torques, or else all others.
    fn command_by_name(
        &mut self,
        names: &Names,
        likeness: Likeness,
        traced: &HashSet<usize>,
        of_torques: bool,
    ) -> Result<(), Error> {
        let is_exact = likeness == Likeness::Exact;
        let taken = self.commanded.clone();
        // Beside valve commands, `estimate.pressure_bar` is no request.
        let (kind, has_valve) = (self.kind(), self.valve().is_some());
        let is_rival = |name: &str| match kind {
            _ if is_exact => false,
            CommandKind::Pressures => VALVES.contains(&name),
            CommandKind::Torques => VALVES.contains(&name) || name == "pressure_bar",
            CommandKind::Valves => has_valve && name == "pressure_bar",
        };
        let mut driven = HashSet::new();
        for (index, leader) in self.candidates(Role::Output, likeness) {
            if !self.targets[index].is_empty() || !is_exact && traced.contains(&index) {
                continue;
            }
            let Some(namesake) = self.namesake(index, names, likeness) else {
                continue;
            };
            let is_free = |port: &Port| {
                let name = COMMAND_PORTS[port.place.port].field.name;
                !taken.contains(&port.place) && !is_rival(name) && (name == TORQUES) == of_torques
            };
            match namesake.own {
                // Two aliases may be named as the same command.
                Some(port) if is_free(port) && driven.insert((leader, &port.name)) => {
                    self.drive(&namesake.entry, index, port)?;
                }
                None if likeness != Likeness::LocalAlias && namesake.all.iter().all(is_free) => {
                    let size = self.scalars.around(&self.scalars.all[index]).len();
                    let mut error = miscounted(&namesake.entry, size, namesake.all.len());
                    let map = self.map_path.display();
                    error.cause = format!("{}; say what it is in {map}", error.cause);
                    return Err(error);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A valve command that has an output.
    fn valve(&self) -> Option<&'static str> {
        VALVES.into_iter().find(|name| self.commands(name))
    }

    /// How many elements of a command have an output. `name` is as in the header.
    fn count(&self, name: &str) -> usize {
        let places = self.commanded.iter();
        places
            .filter(|at| COMMAND_PORTS[at.port].field.name == name)
            .count()
    }

    pub(super) fn commands(&self, name: &str) -> bool {
        self.count(name) > 0
    }

    pub(super) fn check_commands(&self) -> Result<(), Error> {
        let refuse = |cause: &str| {
            let (origin, map) = (&self.model.origin, self.map_path.display());
            Err(origin.error(format!("{cause}; see `[outputs]` in {map}")))
        };
        if self.commanded.is_empty() {
            return refuse("no output is a command, such as `inlet` or `pressure_bar`");
        }
        let mut requests = ["pressure_bar", TORQUES]
            .into_iter()
            .filter(|name| self.commands(name));
        if let Some(request) = requests.next()
            && let Some(other) = self.valve().or(requests.next())
        {
            return refuse(&format!(
                "it commands both `{request}` and `{other}`, which the bench's servo then works"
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

    fn traced(&self, entry: &MappedVariable) -> Result<Vec<usize>, Error> {
        let roles = [Role::Output, Role::Local];
        Ok(self.scalars.find(entry, &roles, "output or local")?.into())
    }

    /// The names of what `entries` list, and of every output that nothing has taken.
    pub(super) fn trace(&mut self, entries: &[MappedVariable]) -> Result<Vec<String>, Error> {
        let (mut signals, mut names) = (Vec::new(), PlainNames::default());
        for column in Names::of_commands().columns() {
            names.take(column);
        }
        for entry in entries {
            let scalars = self.traced(entry)?;
            if entry.signals.len() != scalars.len() {
                return Err(miscounted(entry, scalars.len(), entry.signals.len()));
            }
            for (name, scalar) in entry.signals.iter().zip(scalars) {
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
}
