//! An FMU's variables as single numbers, and the names that find them.

use std::collections::{HashMap, HashSet};

use brakebench_interface::limits::{MAX_NAME_CHARS, plain_name};
use brakebench_scenarios::MappedVariable;
use brakebench_text::{Error, did_you_mean};

use super::model::{Model, Role, Variable};
use super::values::Kind;

/// A scalar variable, or an element of an array.
pub struct Scalar<'a> {
    pub variable: &'a Variable,
    /// Within an array of FMI 3.
    pub element: usize,
    /// Elements count from 1, as in `gain[2,1]`.
    pub name: String,
    /// That name without indices, which stands for its whole array.
    pub array_name: String,
}

/// In the order of the variables.
pub struct Scalars<'a> {
    pub all: Vec<Scalar<'a>>,
    /// What the name of a scalar, or of a whole array, stands for.
    named: HashMap<String, Vec<usize>>,
    /// The scalars of one role that are the same value under several names.
    aliases: HashMap<Storage, Vec<usize>>,
}

/// A type, value reference, element and role.
type Storage = (Kind, u32, usize, Role);

/// `("v", [2, 1])` for `v[2,1]` or `v(2,1)`. FMI 2 has arrays only in such names.
fn split(name: &str) -> Option<(&str, Vec<usize>)> {
    let (array, indices) = name.strip_suffix([']', ')'])?.rsplit_once(['[', '('])?;
    let indices = indices.split(',').map(|index| index.trim().parse().ok());
    Some((array, indices.collect::<Option<_>>()?))
}

/// `("wheel.v", [2, 1])` for `wheel[2].v[1]`.
fn without_indices(name: &str) -> (String, Vec<usize>) {
    let (mut parts, mut indices) = (Vec::new(), Vec::new());
    for part in name.split('.') {
        let (part, own) = split(part).unwrap_or((part, Vec::new()));
        parts.push(part);
        indices.extend(own);
    }
    (parts.join("."), indices)
}

fn element_name(variable: &Variable, element: usize) -> String {
    if variable.dimensions.is_empty() {
        return variable.name.clone();
    }
    let mut rest = element;
    let mut indices = Vec::from_iter(variable.dimensions.iter().rev().map(|size| {
        let index = rest % size + 1;
        rest /= size;
        index.to_string()
    }));
    indices.reverse();
    format!("{}[{}]", variable.name, indices.join(","))
}

impl Scalar<'_> {
    fn storage(&self, role: Role) -> Storage {
        (
            self.variable.kind,
            self.variable.reference,
            self.element,
            role,
        )
    }
}

impl<'a> Scalars<'a> {
    pub fn of(model: &'a Model) -> Self {
        let all = Vec::from_iter(model.variables.iter().flat_map(|variable| {
            (0..variable.dimensions.iter().product()).map(move |element| {
                let name = element_name(variable, element);
                Scalar {
                    variable,
                    element,
                    array_name: without_indices(&name).0,
                    name,
                }
            })
        }));
        let mut named: HashMap<String, Vec<usize>> = HashMap::new();
        let mut aliases: HashMap<Storage, Vec<usize>> = HashMap::new();
        for (index, scalar) in all.iter().enumerate() {
            let innermost = split(&scalar.name).map_or(&*scalar.name, |(array, _)| array);
            let mut names = vec![&*scalar.name, innermost, &scalar.array_name];
            names.dedup();
            for name in names {
                named.entry(name.into()).or_default().push(index);
            }
            let storage = scalar.storage(scalar.variable.role);
            aliases.entry(storage).or_default().push(index);
        }
        for members in named.values_mut() {
            members.sort_by_cached_key(|&index| without_indices(&all[index].name).1);
        }
        Self {
            all,
            named,
            aliases,
        }
    }

    /// The scalars of `role` that are the same value as this one, which has that role or is local.
    pub fn aliases(&self, index: usize, role: Role) -> &[usize] {
        let scalar = &self.all[index];
        let found = self.aliases.get(&scalar.storage(role));
        let found = found.filter(|_| [role, Role::Local].contains(&scalar.variable.role));
        found.map_or(&[], Vec::as_slice)
    }

    /// The first of [`Self::aliases`], which is set for them all.
    pub fn leader(&self, index: usize, role: Role) -> Option<usize> {
        self.aliases(index, role).first().copied()
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = (usize, &Scalar<'a>)> {
        let all = self.all.iter().enumerate();
        all.filter(move |(_, scalar)| scalar.variable.role == role)
    }

    /// The elements of the array that `scalar` belongs to, or itself alone.
    pub fn around(&self, scalar: &Scalar<'_>) -> &[usize] {
        &self.named[&scalar.array_name]
    }

    /// How many scalars the known `name` stands for.
    pub fn count(&self, name: &str) -> usize {
        self.named[name].len()
    }

    /// How many indices the known array `name` has in each of its dimensions.
    pub fn sizes(&self, name: &str) -> Vec<usize> {
        let indices = |&scalar: &usize| without_indices(&self.all[scalar].name).1;
        let ends = [self.named[name].first(), self.named[name].last()];
        let [first, last] = ends.map(|end| end.map(indices).unwrap_or_default());
        first
            .iter()
            .zip(last)
            .map(|(first, last)| last.abs_diff(*first) + 1)
            .collect()
    }

    /// Those that `entry` names, which must have one of `roles` or be aliases of such.
    /// `what` says so in words.
    pub fn find(
        &self,
        entry: &MappedVariable,
        roles: &[Role],
        what: &str,
    ) -> Result<&[usize], Error> {
        let fits = |&index: &usize| roles.iter().any(|&role| self.leader(index, role).is_some());
        let name = &entry.variable;
        let cause = match self.named.get(name) {
            Some(found) if found.iter().all(fits) => return Ok(found),
            Some(_) => format!("`{name}` is no {what} of the FMU"),
            None => {
                let mut seen = HashSet::new();
                let known = (0..self.all.len())
                    .filter(fits)
                    .map(|at| &self.all[at].array_name);
                let hint = did_you_mean(name, known.filter(|&name| seen.insert(name)));
                format!("the FMU has no {what} `{name}`{hint}")
            }
        };
        Err(entry.origin.error(cause))
    }
}

/// Gives out names that traces and calibration files can hold, and none twice.
#[derive(Default)]
pub struct PlainNames(HashSet<String>);

impl PlainNames {
    /// Whether `name` was still free, in any letter case.
    pub fn take(&mut self, name: &str) -> bool {
        self.0.insert(name.to_ascii_lowercase())
    }

    /// `bus_gain_2` for `bus.gain[2]`; a number is added to a name that is taken.
    pub fn like(&mut self, name: &str) -> String {
        let plain = plain_name(name);
        // The end of a long name says the most.
        let plain = &plain[plain.len().saturating_sub(MAX_NAME_CHARS - 10)..];
        let mut numbered = (2..).map(|number| format!("{plain}_{number}"));
        match !plain.is_empty() && self.take(plain) {
            true => plain.into(),
            false => numbered.find(|name| self.take(name)).expect("one is free"),
        }
    }
}
