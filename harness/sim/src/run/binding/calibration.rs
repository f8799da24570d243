//! Checks a scenario's calibration against what the controller declares.

use std::collections::HashMap;

use brakebench_interface::{Description, Parameter, Part, Shape, Table};
use brakebench_scenarios::{CALIBRATION_KEY, Label, Loaded};
use brakebench_text::{Error, did_you_mean, number};

const SIEVE: &str = "`brakebench export-calibration --drop-unknown`";

/// Refuses unknown names, arrays of another size, values out of range and breakpoints that fall.
pub fn check(loaded: &Loaded, controller: &Description) -> Result<(), Error> {
    let values = &loaded.scenario.controller.calibration;
    if values.is_empty() {
        return Ok(());
    }
    let parameters = &controller.parameters;
    let declared = HashMap::<_, _>::from_iter(parameters.iter().map(|own| (&*own.name, own)));
    for label in loaded.calibration_labels() {
        let (name, array) = (&label.name, || {
            Shape::of_named(&label.name, |name| declared.contains_key(name))
        });
        let shape = match declared.get(&**name) {
            _ if label.is_shared_axis => match array() {
                None => continue,
                Some(_) => return Err(label.origin.error(format!(
                    "`{name}` is both an axis in this file and an array of the controller; {SIEVE} writes a file that sets both"
                ))),
            },
            Some(Parameter { member: Some(member), .. }) if label.is_indexed => {
                let cause = format!("an index may count from 0 or from 1, so give all of `{}` as one entry", member.table);
                return Err(label.origin.error(cause));
            }
            Some(_) => None,
            None => Some(array().ok_or_else(|| unknown(&label, controller))?),
        };
        if shape != label.shape {
            let [wanted, given] = [shape, label.shape].map(|shape| {
                shape.map_or("a single value".into(), |shape| {
                    format!("a list of {shape}")
                })
            });
            return Err(label
                .origin
                .error(format!("`{}` must be {wanted}, not {given}", label.name)));
        }
    }

    let refuse = |name: &str, cause| Err(loaded.error(&format!("{CALIBRATION_KEY}{name}"), cause));
    for (name, value) in values {
        if let Some(parameter @ Parameter { min, max, .. }) = declared.get(&**name)
            && !parameter.takes(*value)
        {
            let (min, max) = (number(*min), number(*max));
            return refuse(
                name,
                format!("`{name}` must be from {min} to {max}, not {value}"),
            );
        }
    }
    for table in Table::all_among(parameters) {
        let numbers = Vec::from_iter(table.calibrated(values).numbers());
        for [(earlier, from, axis), (later, to, part)] in numbers.array_windows() {
            let set = [later, earlier]
                .into_iter()
                .find(|name| values.contains_key(*name));
            if let Some(set) = set.filter(|_| axis == part && *axis != Part::Values && to < from) {
                let cause = format!(
                    "the breakpoints of `{}` must not fall, but {to} follows {from}",
                    table.name
                );
                return refuse(set, cause);
            }
        }
    }
    Ok(())
}

fn unknown(label: &Label<'_>, controller: &Description) -> Error {
    let mut hint = did_you_mean(&label.name, controller.labels());
    if label.is_of_dcm {
        hint += &format!(" ({SIEVE} takes this controller's part of a larger file)");
    }
    label.origin.error(format!(
        "the controller `{}` has no calibration value `{}`{hint}",
        controller.name, label.name
    ))
}
