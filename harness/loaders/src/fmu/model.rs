//! What `modelDescription.xml` says, in the same terms for FMI 2 and 3.

use std::collections::HashMap;
use std::path::Path;
use std::str::FromStr;

use brakebench_text::xml::Element;
use brakebench_text::{Error, Origin, read_text};

use super::plan::Version;
use super::timing::Tool;
use super::units::Declared;
use super::values::Kind;

const FILE: &str = "modelDescription.xml";
const MAX_BYTES: u64 = 64 << 20;
/// Of all inputs, outputs and parameters together.
const MAX_ELEMENTS: usize = 1_000_000;
/// A larger local array could not be traced, and is left out.
const MAX_LOCAL_ELEMENTS: usize = brakebench_interface::limits::MAX_SIGNALS;

pub struct Model {
    pub version: Version,
    pub name: String,
    /// The name of its library.
    pub identifier: String,
    /// The GUID of FMI 2.
    pub token: String,
    pub tool: Tool,
    pub internal_step_s: Option<f64>,
    /// That of its default experiment.
    pub usual_step_s: Option<f64>,
    /// Those that hold numbers or flags. Each alias is one, with the same reference.
    pub variables: Vec<Variable>,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Input,
    Parameter,
    Output,
    Local,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub reference: u32,
    pub kind: Kind,
    pub role: Role,
    /// Empty for a scalar, as every variable of FMI 2 is.
    pub dimensions: Vec<usize>,
    pub unit: Option<Declared>,
    /// One value for each element, if it has them.
    pub start: Vec<f64>,
    pub range: [f64; 2],
    pub description: String,
    pub origin: Origin,
}

fn listed<'a>(root: &'a Element, list: &str) -> impl Iterator<Item = &'a Element> + use<'a> {
    root.child(list).into_iter().flat_map(|list| &list.children)
}

fn by<'a>(
    attribute: &str,
    nodes: impl Iterator<Item = &'a Element>,
) -> HashMap<&'a str, &'a Element> {
    (nodes.filter_map(|node| Some((node.attribute(attribute)?, node)))).collect()
}

fn make_room(room: &mut usize, count: usize, origin: &Origin) -> Result<(), Error> {
    let too_many = || origin.error(format!("its variables hold over {MAX_ELEMENTS} values"));
    *room = room.checked_sub(count).ok_or_else(too_many)?;
    Ok(())
}

impl Model {
    /// Reads it from the unpacked `content` of the file `fmu`, which messages name.
    pub fn read(content: &Path, fmu: &Path) -> Result<Self, Error> {
        let text = read_text(&content.join(FILE), MAX_BYTES)
            .map_err(|error| Error::in_file(fmu, format!("its `{FILE}` {}", error.cause)))?;
        let origin = Origin::of_text(&fmu.join(FILE), text);
        let root = &Element::parse(&origin)?;
        let version = match root.attribute("fmiVersion").unwrap_or("none") {
            stated if stated.starts_with("2.") => Version::Two,
            stated if stated.starts_with("3.") => Version::Three,
            stated => {
                let cause = format!("its FMI version is {stated}; export it as 2.0 or 3.0");
                return Err(Error::in_file(fmu, cause));
            }
        };
        let interface = root.child("CoSimulation").ok_or_else(|| {
            let only = match root.child("ModelExchange") {
                Some(_) => "it is for model exchange only",
                None => "it has no co-simulation interface",
            };
            Error::in_file(fmu, format!("{only}; export it for co-simulation"))
        })?;
        Reader {
            version,
            origin: &origin,
            units: by("name", listed(root, "UnitDefinitions")),
            types: by("name", listed(root, "TypeDefinitions")),
            references: by("valueReference", listed(root, "ModelVariables")),
        }
        .model(root, interface)
    }
}

struct Reader<'a> {
    version: Version,
    origin: &'a Origin,
    units: HashMap<&'a str, &'a Element>,
    types: HashMap<&'a str, &'a Element>,
    references: HashMap<&'a str, &'a Element>,
}

impl<'a> Reader<'a> {
    fn at(&self, node: &Element) -> Origin {
        self.origin.at(node.offset)
    }

    fn optional<T: FromStr>(&self, node: &Element, name: &str) -> Result<Option<T>, Error> {
        let unreadable = |_| self.at(node).error(format!("its `{name}` is not valid"));
        let text = node.attribute(name);
        (text.map(|text| text.trim().parse().map_err(unreadable))).transpose()
    }

    fn required<T: FromStr>(&self, node: &Element, name: &str) -> Result<T, Error> {
        let tag = &node.name;
        let lacking = || self.at(node).error(format!("`{tag}` lacks its `{name}`"));
        self.optional(node, name)?.ok_or_else(lacking)
    }

    fn model(&self, root: &'a Element, interface: &'a Element) -> Result<Model, Error> {
        let identifier: String = self.required(interface, "modelIdentifier")?;
        if identifier.contains(['/', '\\']) {
            let cause = "its `modelIdentifier` must be a name, not a path";
            return Err(self.at(interface).error(cause));
        }
        let (mut variables, mut room) = (Vec::new(), MAX_ELEMENTS);
        for node in listed(root, "ModelVariables") {
            let Some(variable) = self.variable(node, &mut room)? else {
                continue;
            };
            variables.push(variable.clone());
            for alias in node.all("Alias") {
                let origin = self.at(alias);
                make_room(&mut room, variable.dimensions.iter().product(), &origin)?;
                let description = alias.attribute("description");
                variables.push(Variable {
                    name: self.required(alias, "name")?,
                    description: description.unwrap_or(&variable.description).into(),
                    origin,
                    ..variable.clone()
                });
            }
        }
        let experiment = root
            .child("DefaultExperiment")
            .map(|at| self.optional(at, "stepSize"));
        let token = match self.version {
            Version::Two => "guid",
            Version::Three => "instantiationToken",
        };
        let name = root.attribute("modelName").filter(|name| !name.is_empty());
        let is_given = |step_s: &f64| *step_s > 0.0;
        Ok(Model {
            version: self.version,
            name: name.unwrap_or(&identifier).into(),
            token: self.required(root, token)?,
            identifier,
            tool: Tool::named(root.attribute("generationTool").unwrap_or_default()),
            internal_step_s: (self.optional(interface, "fixedInternalStepSize")?).filter(is_given),
            usual_step_s: experiment.transpose()?.flatten().filter(is_given),
            variables,
            origin: self.origin.clone(),
        })
    }

    /// The element that has the type's name and attributes.
    fn typed(&self, node: &'a Element) -> &'a Element {
        match self.version {
            Version::Two => node.children.first().unwrap_or(node),
            Version::Three => node,
        }
    }

    fn variable(&self, node: &'a Element, room: &mut usize) -> Result<Option<Variable>, Error> {
        let (typed, origin) = (self.typed(node), self.at(node));
        let is_constant = node.attribute("variability") == Some("constant");
        let role = match node.attribute("causality") {
            Some("input") => Role::Input,
            Some("parameter") if !is_constant => Role::Parameter,
            Some("output") => Role::Output,
            _ => Role::Local,
        };
        // The standard lets an FMU that has any clock run only in event mode.
        if typed.name == "Clock" {
            let what = match role {
                Role::Input => "nothing would tick this clock",
                _ => "nothing would handle the events of this clock",
            };
            let cause = format!("{what}; export the FMU without clocks or event mode");
            return Err(origin.error(cause));
        }
        let Some(kind) = Kind::named(&typed.name, self.version) else {
            return Ok(None);
        };
        let dimensions = node.all("Dimension");
        let dimensions: Vec<usize> = dimensions
            .map(|at| self.size(at))
            .collect::<Result<_, _>>()?;
        let count = (dimensions.iter()).fold(1_usize, |count, &size| count.saturating_mul(size));
        if count == 0 || (role == Role::Local && count > MAX_LOCAL_ELEMENTS) {
            return Ok(None);
        }
        make_room(room, count, &origin)?;

        // What a variable does not say, its declared type may.
        let declared = typed.attribute("declaredType");
        let declared = declared.and_then(|name| Some(self.typed(self.types.get(name)?)));
        let saying = |name| match typed.attribute(name).is_some() {
            true => typed,
            false => declared.unwrap_or(typed),
        };
        let [least, most] = kind.range();
        let bound = |name| self.optional::<f64>(saying(name), name);
        let unit = saying("unit").attribute("unit");
        Ok(Some(Variable {
            name: self.required(node, "name")?,
            reference: self.required(node, "valueReference")?,
            kind,
            role,
            dimensions,
            unit: unit.and_then(|name| Declared::new(name, self.base_unit(name))),
            start: match role {
                Role::Parameter => self.start(typed, count)?,
                _ => Vec::new(),
            },
            range: [
                bound("min")?.map_or(least, |min| min.max(least)),
                bound("max")?.map_or(most, |max| max.min(most)),
            ],
            description: node.attribute("description").unwrap_or_default().into(),
            origin,
        }))
    }

    fn base_unit(&self, name: &str) -> Option<&'a Element> {
        self.units.get(name)?.child("BaseUnit")
    }

    /// A dimension is a number, or the start value of another variable.
    fn size(&self, dimension: &Element) -> Result<usize, Error> {
        let other = dimension.attribute("valueReference");
        let other = other.and_then(|reference| self.references.get(reference));
        self.required(other.copied().unwrap_or(dimension), "start")
    }

    fn start(&self, typed: &Element, count: usize) -> Result<Vec<f64>, Error> {
        let words = typed.attribute("start").unwrap_or("").split_whitespace();
        let values = words.map(|word| match word {
            "true" => Some(1.0),
            "false" => Some(0.0),
            number => number.parse().ok(),
        });
        match values.collect::<Option<Vec<f64>>>() {
            Some(values) if values.len() == 1 => Ok(vec![values[0]; count]),
            Some(values) if values.len() == count || count == 1 && values.is_empty() => Ok(values),
            _ => Err((self.at(typed)).error(format!("its `start` must be {count} numbers"))),
        }
    }
}
