//! The parameters of an FMU that the bench does not set, which are its calibration.

use std::collections::{BTreeSet, HashMap};

use brakebench_interface::limits::{MAX_PARAMETERS, check_count, plain_name};
use brakebench_interface::{Member, Parameter, Part, Shape};
use brakebench_scenarios::{MappedTable, MappedVariable};
use brakebench_text::Error;

use super::Binder;
use crate::fmu::model::Role;
use crate::fmu::plan::Source;
use crate::fmu::scalars::PlainNames;

/// For the first alias of each scalar, its names in the map's tables. Tables may share an axis.
type Members = HashMap<usize, Vec<(String, Member)>>;

impl Binder<'_> {
    /// Every parameter that the bench does not set, under each of its names.
    pub(super) fn calibration(&mut self, tables: &[MappedTable]) -> Result<Vec<Parameter>, Error> {
        let (mut parameters, mut names) = (Vec::new(), PlainNames::default());
        let mut members = Members::new();
        for table in tables {
            self.add_members(table, &mut members, &mut names)?;
        }
        let mut arrays = BTreeSet::new();
        for (index, scalar) in self.scalars.with_role(Role::Parameter) {
            let group = self.scalars.aliases(index, Role::Parameter);
            if group[0] != index || self.sources[index].is_some() {
                continue;
            }
            let group = Vec::from_iter(group.iter().map(|&alias| &self.scalars.all[alias]));
            // FMI 2 gives one alias the start value, and each its own range.
            let start = (group.iter()).find_map(|of| of.variable.start.get(of.element));
            let ranges = || group.iter().map(|of| of.variable.range);
            let min = ranges().fold(f64::MIN, |min, range| min.max(range[0]));
            let max = ranges().fold(f64::MAX, |max, range| max.min(range[1]));
            let named = match members.remove(&index) {
                Some(own) => Vec::from_iter(
                    own.into_iter()
                        .map(|(name, member)| (name, Some(member), scalar)),
                ),
                None => Vec::from_iter(
                    group
                        .iter()
                        .map(|&alias| (names.like(&alias.name), None, alias)),
                ),
            };
            if let [(_, None, _)] = named[..] {
                arrays.insert(&scalar.array_name);
            }
            self.sources[index] = Some(Source::Calibration {
                names: [parameters.len(), parameters.len() + named.len()],
                start_bits: start.unwrap_or(&0.0).to_bits(),
            });
            for (name, member, scalar) in named {
                let variable = scalar.variable;
                let unit = variable.unit.as_ref();
                let unit = unit.map_or(String::new(), |unit| format!(" ({})", unit.name));
                parameters.push(Parameter {
                    name,
                    initial: start.copied().filter(|start| start.is_finite()),
                    min,
                    max,
                    description: format!("{}{unit}", variable.description).trim().into(),
                    member,
                });
                check_count("calibration value", parameters.len(), MAX_PARAMETERS)
                    .map_err(|cause| variable.origin.error(cause))?;
            }
        }
        let arrays = arrays
            .into_iter()
            .map(|name| (plain_name(name), self.scalars.count(name)));
        mark_arrays(arrays, &mut parameters, &mut names);
        Ok(parameters)
    }

    /// The first alias of each scalar of `entry`.
    fn unset(&self, entry: &MappedVariable) -> Result<Vec<usize>, Error> {
        let leader = |&scalar| {
            let leader = self
                .scalars
                .leader(scalar, Role::Parameter)
                .expect("`find` checked");
            let cause = format!(
                "`{}` is set by the bench, so it cannot be in a table",
                entry.variable
            );
            self.sources[leader].map_or(Ok(leader), |_| Err(entry.origin.error(cause)))
        };
        (self.scalars.find(entry, &[Role::Parameter], "parameter")?)
            .iter()
            .map(leader)
            .collect()
    }

    fn add_members(
        &self,
        table: &MappedTable,
        members: &mut Members,
        names: &mut PlainNames,
    ) -> Result<(), Error> {
        let refuse = |fault: String| {
            Err(table
                .values
                .origin
                .error(format!("the table `{}` {fault}", table.name)))
        };
        let axis = |entry: &Option<_>| {
            entry
                .as_ref()
                .map_or(Ok(Vec::new()), |entry| self.unset(entry))
        };
        let (x, y, mut values) = (axis(&table.x)?, axis(&table.y)?, self.unset(&table.values)?);
        let shape = Shape {
            rows: table.y.as_ref().map(|_| y.len()),
            columns: table.x.as_ref().map_or(values.len(), |_| x.len()),
        };
        if values.len() != shape.count() {
            return refuse(format!(
                "needs {shape} for its breakpoints, but has {}",
                values.len()
            ));
        }
        let sizes = if table.is_x_first {
            [x.len(), y.len()]
        } else {
            [y.len(), x.len()]
        };
        if let [first, second] = self.scalars.sizes(&table.values.variable)[..]
            && shape.rows.is_some()
            && [first, second] != sizes
        {
            return refuse(format!(
                "has {first} by {second} values, and its breakpoints give {} by {}",
                sizes[0], sizes[1]
            ));
        }
        if table.is_x_first {
            let transposed = |place| values[place % x.len() * y.len() + place / x.len()];
            values = (0..values.len()).map(transposed).collect();
        }
        let mut is_free = plain_name(&table.name) == table.name && names.take(&table.name);
        for (part, scalars) in [(Part::X, x), (Part::Y, y), (Part::Values, values)] {
            let member = Member {
                table: table.name.clone(),
                shape,
                part,
            };
            for (name, scalar) in member.names().into_iter().zip(scalars) {
                is_free &= names.take(&name);
                members
                    .entry(scalar)
                    .or_default()
                    .push((name, member.clone()));
            }
        }
        match is_free {
            true => Ok(()),
            false => refuse("needs a name of its own, of letters, digits and `_`".into()),
        }
    }
}

/// Makes a table of each of the `arrays`, given with its size, whose elements count from 1.
fn mark_arrays(
    arrays: impl Iterator<Item = (String, usize)>,
    parameters: &mut [Parameter],
    names: &mut PlainNames,
) {
    let singles = parameters
        .iter()
        .enumerate()
        .filter(|(_, own)| own.member.is_none());
    let places = HashMap::<_, _>::from_iter(singles.map(|(place, own)| (own.name.clone(), place)));
    for (table, count) in arrays {
        // A DCM file cannot tell a block of one row from a list.
        let shape = Shape::of_named(&table, |name| places.contains_key(name));
        let Some(shape) = shape.filter(|shape| shape.count() == count && shape.rows != Some(1))
        else {
            continue;
        };
        let member = Member {
            table,
            shape,
            part: Part::Values,
        };
        let own: Option<Vec<_>> = member.names().iter().map(|name| places.get(name)).collect();
        for &place in own
            .filter(|_| names.take(&member.table))
            .into_iter()
            .flatten()
        {
            parameters[place].member = Some(member.clone());
        }
    }
}
