//! `modelDescription.xml`.

use std::collections::BTreeMap;
use std::io;

use brakebench_interface::units::UnitDefinition;
use brakebench_interface::{Clock, seconds};
use brakebench_text::printable;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, Event};

use crate::variables::{SEED, Variable};
use crate::wire::{Role, Type};
use crate::{Plant, Version};

/// An element that is still to be written.
struct Tag {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    children: Vec<Self>,
}

fn tag(name: &'static str) -> Tag {
    Tag {
        name,
        attributes: Vec::new(),
        children: Vec::new(),
    }
}

impl Tag {
    fn with(self, name: &'static str, value: impl ToString) -> Self {
        self.with_any(name, Some(value))
    }

    fn with_any(mut self, name: &'static str, value: Option<impl ToString>) -> Self {
        let text = value.map(|value| (name, printable(&value.to_string())));
        self.attributes.extend(text);
        self
    }

    fn around(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let attributes = self
            .attributes
            .iter()
            .map(|(name, text)| (*name, text.as_str()));
        let element = writer.create_element(self.name).with_attributes(attributes);
        match self.children.is_empty() {
            true => element.write_empty(),
            false => element.write_inner_content(|writer| {
                (self.children.iter()).try_for_each(|child| child.write(writer))
            }),
        }
        .map(drop)
    }
}

pub fn xml(plant: &Plant, identifier: &str, token: &str) -> io::Result<Vec<u8>> {
    let (version, variables) = (plant.version, plant.variables());
    let period_s = seconds(plant.period_us.into());
    let co_simulation = tag("CoSimulation")
        .with("modelIdentifier", identifier)
        .with("canHandleVariableCommunicationStepSize", true);
    let (root, co_simulation) = match version {
        Version::Two => (
            tag("fmiModelDescription")
                .with("fmiVersion", "2.0")
                .with("guid", token),
            co_simulation
                .with("canNotUseMemoryManagementFunctions", true)
                .with("canGetAndSetFMUstate", true)
                .with("canSerializeFMUstate", true),
        ),
        Version::Three => (
            tag("fmiModelDescription")
                .with("fmiVersion", "3.0")
                .with("instantiationToken", token),
            co_simulation
                .with("fixedInternalStepSize", period_s)
                .with("canGetAndSetFMUState", true)
                .with("canSerializeFMUState", true),
        ),
    };
    let units = variables.iter().filter_map(|variable| variable.unit);
    let units = BTreeMap::from_iter(units.map(|unit| (unit_name(unit), unit)));
    let categories = ["logStatusWarning", "logStatusError"];
    let stop_us = plant.warm_up_us() + Clock::micros(plant.scenario.duration_s);
    let declared =
        (variables.iter().enumerate()).map(|(place, each)| variable(version, place, each));
    let root = root
        .with("modelName", &plant.id)
        .with("description", &plant.scenario.description)
        .with(
            "generationTool",
            concat!("brakebench ", env!("CARGO_PKG_VERSION")),
        )
        .with("variableNamingConvention", "structured")
        .around([
            co_simulation,
            tag("UnitDefinitions").around(units.into_values().map(unit)),
            tag("LogCategories").around(categories.map(|name| tag("Category").with("name", name))),
            tag("DefaultExperiment")
                .with("startTime", 0)
                .with("stopTime", seconds(stop_us))
                .with("stepSize", period_s),
            tag("ModelVariables").around(declared),
            structure(version, &variables),
        ]);
    let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    root.write(&mut writer)?;
    Ok(writer.into_inner())
}

/// As Modelica writes it.
fn unit_name(unit: &UnitDefinition) -> String {
    let spellings = [("°", "deg"), ("µ", "u"), ("·", "."), ("²", "2"), ("³", "3")];
    (spellings.iter()).fold(unit.symbol.into(), |name, (ours, theirs)| {
        name.replace(ours, theirs)
    })
}

fn unit(unit: &UnitDefinition) -> Tag {
    let base = match unit.symbol {
        "°C" => tag("BaseUnit").with("K", 1).with("offset", 273.15),
        _ => (["kg", "m", "s", "rad"].into_iter().zip(unit.dimension))
            .filter(|&(_, power)| power != 0)
            .fold(tag("BaseUnit"), |base, (name, power)| {
                base.with(name, power)
            })
            .with("factor", unit.si),
    };
    tag("Unit").with("name", unit_name(unit)).around([base])
}

fn variable(version: Version, reference: usize, variable: &Variable) -> Tag {
    let (role, kind) = (variable.role(), variable.kind);
    let changing = if kind == Type::Real {
        "continuous"
    } else {
        "discrete"
    };
    let (causality, variability) = match role {
        Role::Time => ("independent", changing),
        Role::Parameter => ("parameter", "fixed"),
        Role::Input => ("input", changing),
        Role::Output => ("output", changing),
        Role::Constant => ("local", "constant"),
    };
    let named = |tag: Tag| {
        tag.with("name", &variable.name)
            .with("valueReference", reference)
            .with("description", &variable.meaning)
            .with("causality", causality)
            .with("variability", variability)
    };
    let start = match kind {
        Type::Flag => (variable.start != 0.0).to_string(),
        _ => variable.start.to_string(),
    };
    let has_start = !matches!(role, Role::Time | Role::Output);
    let unit = variable.unit.filter(|_| kind == Type::Real);
    let typed = |tag: Tag| {
        tag.with_any("unit", unit.map(unit_name))
            .with_any("min", variable.range.map(|[min, _]| min))
            .with_any("max", variable.range.map(|[_, max]| max))
            .with_any("start", has_start.then_some(&start))
    };
    let [old, new] = match kind {
        Type::Real => ["Real", "Float64"],
        Type::Signed => ["Integer", "Int32"],
        Type::Unsigned => ["Integer", "UInt32"],
        Type::Flag => ["Boolean"; 2],
    };
    match version {
        Version::Two => named(tag("ScalarVariable")).around([typed(tag(old))]),
        Version::Three => typed(named(tag(new))),
    }
}

/// No output follows an input at once, so a controller closes no algebraic loop.
fn structure(version: Version, variables: &[Variable]) -> Tag {
    let outputs = (0..variables.len()).filter(|&place| variables[place].role() == Role::Output);
    // FMI 2 counts the variables from 1.
    let (key, first) = match version {
        Version::Two => ("index", 1),
        Version::Three => ("valueReference", 0),
    };
    let unknowns = |name, known: &str| {
        let unknown = |place| {
            tag(name)
                .with(key, first + place)
                .with("dependencies", known)
        };
        Vec::from_iter(outputs.clone().map(unknown))
    };
    let seed = (first + SEED).to_string();
    match version {
        Version::Two => tag("ModelStructure").around([
            tag("Outputs").around(unknowns("Unknown", "")),
            tag("InitialUnknowns").around(unknowns("Unknown", &seed)),
        ]),
        Version::Three => tag("ModelStructure")
            .around(unknowns("Output", ""))
            .around(unknowns("InitialUnknown", &seed)),
    }
}
