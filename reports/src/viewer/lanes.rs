//! Which signals are states, and so are shown as bars and not as curves.

use brakebench_interface::ports::{COMMAND_PORTS, CommandPort};
use brakebench_interface::units::unit_of;
use brakebench_logs::Trace;

const MOST_STATES: usize = 16;
const COMMANDS: [&str; 3] = ["intervention", "controller.warning_lamp", "controller.pump"];

/// Whether the column `name` takes only a few whole values, and has no unit.
pub fn is_state(trace: &Trace, name: &str) -> bool {
    let mut states = Vec::new();
    unit_of(name).is_empty()
        && trace.column(name).into_iter().flatten().all(|value| {
            if states.contains(&value) {
                return true;
            }
            states.push(value);
            value.fract() == 0.0 && states.len() <= MOST_STATES
        })
}

/// The signals that the controller reports beside its commands, unless they are zero throughout.
pub fn own_signals(trace: &Trace) -> impl Iterator<Item = &String> {
    let commands = Vec::from_iter(COMMAND_PORTS.iter().flat_map(CommandPort::columns));
    trace.columns().iter().filter(move |name| {
        let is_command =
            |own: &str| own.starts_with("isolation_") || commands.iter().any(|port| port == own);
        name.strip_prefix("controller.")
            .is_some_and(|own| !is_command(own))
            && is_ever_set(trace, name)
    })
}

fn is_ever_set(trace: &Trace, name: &str) -> bool {
    (trace.column(name)).is_some_and(|mut values| values.any(|value| value != 0.0))
}

/// The steps, the faults, what the controller commands, and its own states.
pub fn lanes(trace: &Trace) -> Vec<String> {
    let staged =
        (trace.columns().iter()).filter(|name| *name == "step" || name.starts_with("fault."));
    let commands = COMMANDS.into_iter().filter(|name| is_ever_set(trace, name));
    let states = own_signals(trace).filter(|name| is_state(trace, name));
    (staged
        .cloned()
        .chain(commands.map(String::from))
        .chain(states.cloned()))
    .collect()
}
