//! The map of an FMU: which of its variables is which signal of the bench.

use std::path::Path;

use brakebench_interface::Function;
use brakebench_text::{Error, Origin};

use crate::format::keys::{ANY, Field, Key, Keys, number};
use crate::input::tree::{Node, Table, Value};
use crate::log_map::read_scaling;

/// A table with none of these holds variables whose names have a dot, which TOML reads as nesting.
const ENTRY_KEYS: [&str; 5] = ["signal", "unit", "sign", "scale", "offset"];

/// What an FMU does not say of itself. The default is for one that needs no map.
#[derive(Clone, Debug, Default)]
pub struct FmuMap {
    /// The time between ticks, and where it is given.
    pub period_ms: Option<(f64, Origin)>,
    /// The length of one call of the FMU, if its description does not tell, and where it is given.
    pub step_ms: Option<(f64, Origin)>,
    /// What the controller can do, if the map says.
    pub functions: Option<Vec<Function>>,
    /// Whether to switch on the FMU's debug messages.
    pub logging: bool,
    /// What its inputs receive.
    pub inputs: Vec<MappedVariable>,
    /// What its parameters are set to.
    pub parameters: Vec<MappedVariable>,
    /// What its outputs command.
    pub outputs: Vec<MappedVariable>,
    /// What its outputs and local variables are traced as.
    pub signals: Vec<MappedVariable>,
    /// The arrays, curves and maps that its parameters make up.
    pub tables: Vec<MappedTable>,
}

/// The arrays of an FMU that make up one table of its calibration.
#[derive(Clone, Debug)]
pub struct MappedTable {
    /// Its label in calibration files.
    pub name: String,
    /// The breakpoints of a curve or a map.
    pub x: Option<MappedVariable>,
    /// The second breakpoints of a map.
    pub y: Option<MappedVariable>,
    /// What is looked up.
    pub values: MappedVariable,
    /// Whether the first index of a map's values counts along `x`.
    pub is_x_first: bool,
}

impl MappedTable {
    fn read(name: &str, keys: &mut Keys<'_>) -> Result<Self, Error> {
        let key = keys.key;
        let [x, y, values] = ["x", "y", "values"].map(|part| {
            let node = keys.node(part)?;
            let mut variable = String::new();
            let read = variable.read(node, key.child(part), &());
            Some(read.map(|()| MappedVariable::plain(&variable, Vec::new(), &node.origin)))
        });
        keys.finish()?;
        let (x, y) = (x.transpose()?, y.transpose()?);
        let lacking = |key| keys.error(&[], format!("the table `{name}` needs `{key}`"));
        let mut values = values.ok_or_else(|| lacking("values"))??;
        let mut is_x_first = false;
        if y.is_some() {
            x.as_ref().ok_or_else(|| lacking("x"))?;
            let (array, order) = values
                .variable
                .rsplit_once('[')
                .unwrap_or((&values.variable, ""));
            is_x_first = match order.replace(' ', "").as_str() {
                "x,y]" => true,
                "y,x]" => false,
                _ => {
                    return Err(values.origin.error(format!(
                        "say which index of the map `{name}` comes first: `{0}[x,y]` or `{0}[y,x]`",
                        values.variable
                    )));
                }
            };
            values.variable = array.into();
        }
        Ok(Self {
            name: name.into(),
            x,
            y,
            values,
            is_x_first,
        })
    }
}

/// One variable or array of an FMU, and what it is to the bench.
#[derive(Clone, Debug)]
pub struct MappedVariable {
    /// Its name in the FMU.
    pub variable: String,
    /// The bench's names for it. With none, it is the constant `offset`.
    pub signals: Vec<String>,
    /// The variable's unit, if the map gives it.
    pub unit: Option<String>,
    /// Sign and scale from the variable to the signal, applied after converting the unit.
    pub factor: f64,
    /// Added last.
    pub offset: f64,
    /// Its line.
    pub origin: Origin,
}

impl FmuMap {
    /// Where the map of `fmu` lies, if it has one.
    pub fn beside(fmu: &Path) -> std::path::PathBuf {
        fmu.with_extension("map.toml")
    }

    /// Reads a map file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let origin = brakebench_text::open(path)?;
        let table = Table::parse(&origin)?;
        let mut keys = Keys::new(&table, Key::ROOT, &origin);
        let mut map = Self::default();
        let given_at = |name| table.get(name).map(|node| node.origin.clone());
        map.period_ms = (keys.number("period_ms", 0.05..=100.0)?).zip(given_at("period_ms"));
        map.step_ms = (keys.number("step_ms", 0.001..=100.0)?).zip(given_at("step_ms"));
        let mut functions = Vec::new();
        keys.read("functions", &mut functions, &())?;
        map.functions = table.has("functions").then_some(functions);
        keys.read("logging", &mut map.logging, &())?;
        for (name, entries) in [
            ("inputs", &mut map.inputs),
            ("parameters", &mut map.parameters),
            ("outputs", &mut map.outputs),
            ("signals", &mut map.signals),
        ] {
            if let Some(node) = keys.node(name) {
                read_entries(node, Key::ROOT.child(name), "", entries)?;
            }
        }
        if let Some(tables) = keys.node("tables") {
            let key = Key::ROOT.child("tables");
            for (name, node) in &Keys::of(tables, key)?.table.0 {
                map.tables.push(MappedTable::read(
                    name,
                    &mut Keys::of(node, key.child(name))?,
                )?);
            }
        }
        keys.finish()?;
        Ok(map)
    }
}

fn read_entries(
    table: &Node,
    key: Key<'_>,
    prefix: &str,
    entries: &mut Vec<MappedVariable>,
) -> Result<(), Error> {
    for (name, node) in &Keys::of(table, key)?.table.0 {
        let (variable, key) = (format!("{prefix}{name}"), key.child(name));
        let mut entry = MappedVariable::plain(&variable, Vec::new(), &node.origin);
        match &node.value {
            Value::Table(inner) if !ENTRY_KEYS.iter().any(|name| inner.has(name)) => {
                read_entries(node, key, &format!("{variable}."), entries)?;
                continue;
            }
            Value::Table(_) => entry.read_keys(&mut Keys::of(node, key)?)?,
            Value::Bool(flag) => entry.offset = f64::from(*flag),
            Value::Integer(_) | Value::Float(_) => entry.offset = number(node, key, &ANY)?,
            _ => entry.signals = names(node, key)?,
        }
        entries.push(entry);
    }
    Ok(())
}

/// One name, or a list of them.
fn names(node: &Node, key: Key<'_>) -> Result<Vec<String>, Error> {
    let nodes = match &node.value {
        Value::List(nodes) if !nodes.is_empty() => nodes.as_slice(),
        _ => std::slice::from_ref(node),
    };
    let name = |node| {
        let mut name = String::new();
        name.read(node, key, &()).map(|()| name)
    };
    nodes.iter().map(name).collect()
}

impl MappedVariable {
    /// `variable`, which is `signals` but for its unit.
    pub fn plain(variable: &str, signals: Vec<String>, origin: &Origin) -> Self {
        Self {
            variable: variable.into(),
            signals,
            unit: None,
            factor: 1.0,
            offset: 0.0,
            origin: origin.clone(),
        }
    }

    fn read_keys(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        let signal = keys.node("signal");
        keys.read("unit", &mut self.unit, &())?;
        [self.factor, self.offset] = read_scaling(keys)?;
        keys.finish()?;
        if self.factor == 0.0 {
            return Err(keys.error(&["scale"], "`scale` must not be 0"));
        }
        let lacking = || keys.error(&[], format!("`{}` needs a `signal`", self.variable));
        self.signals = names(signal.ok_or_else(lacking)?, keys.key.child("signal"))?;
        Ok(())
    }
}
