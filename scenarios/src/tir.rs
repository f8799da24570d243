//! The `.tir` tyre property file, read into ISO axes and SI units.

mod cut_off;
mod fit;
mod signs;
mod syntax;
mod units;
mod unused;

use std::path::Path;

use brakebench_plant::tyre::{Coefficients, MagicFormula, Side, Version};
use brakebench_text::{Error, Kind, Origin};

use self::syntax::File;
use crate::format::formula;
use crate::format::tyre::{FITTED_FOR, name_of};
use crate::input::tree::{Node, Table, Value};

/// Reads a `.tir` file.
pub fn read_tir(path: &Path) -> Result<MagicFormula, Error> {
    interpret(&File::parse(&brakebench_text::open(path)?)?)
}

/// Reads the text of a `.tir` file. Errors call it `name`.
pub fn parse_tir(name: &str, text: &str) -> Result<MagicFormula, Error> {
    interpret(&File::parse(&Origin::new(Kind::File, name, text))?)
}

/// The `[tyre]` keys that stand for the file, each pointing at its line.
pub(crate) fn read_keys(source: &Origin) -> Result<Table, Error> {
    let file = File::parse(source)?;
    let tyre = interpret(&file)?;
    let coefficients = tyre.given.iter().map(|(name, value)| {
        let node = Node::new(Value::Float(*value), &file.origin(&[name]));
        ((*name).to_owned(), node)
    });
    let coefficients = Value::Table(Table(coefficients.collect()));
    let text = |text: Option<&str>| Node::text(text.unwrap_or_default(), source);
    let keys = [
        ("model", text(Some("magic-formula"))),
        ("version", text(name_of(&formula::VERSIONS, tyre.version))),
        ("side", text(name_of(&formula::SIDES, tyre.side))),
        ("coefficients", Node::new(coefficients, source)),
    ];
    let unfitted = FITTED_FOR.into_iter().zip(fit::lacks(&file)?);
    let unfitted =
        unfitted.filter_map(|(key, line)| Some((key, Node::new(Value::Bool(false), &line?))));
    let keys = keys.into_iter().chain(unfitted);
    Ok(Table(
        keys.map(|(key, node)| (key.to_owned(), node)).collect(),
    ))
}

fn interpret(file: &File<'_>) -> Result<MagicFormula, Error> {
    let stated = version(file)?;
    let mut tyre = MagicFormula {
        version: stated.unwrap_or(Version::Mf52),
        side: side(file)?,
        given: Coefficients::default(),
    };
    unused::read_coefficients(file, &mut tyre)?;
    cut_off::check(file, &tyre)?;
    if let Some(name) = formula::later_term(&tyre).filter(|_| stated.is_none()) {
        let cause = format!("{name} acts only in MF 6; add FITTYP = 61, or FITTYP = 6 for MF 5.2");
        return Err(file.origin(&[name]).error(cause));
    }
    if tyre.version == Version::Mf52 {
        refuse_pressure_terms(file, &tyre)?;
    }
    signs::to_iso(file, &mut tyre)?;
    formula::validate(&tyre).map_err(|fault| file.origin(fault.names).error(fault.cause))?;
    Ok(tyre)
}

/// The equations that the file asks for, if it says.
fn version(file: &File<'_>) -> Result<Option<Version>, Error> {
    const FORMAT: &str = "PROPERTY_FILE_FORMAT";
    let refuse = |key, value: String| {
        Err(file.origin(&[key]).error(format!(
            "{key} {value} is not supported; use PAC2002, or FITTYP 5, 6, 21, 52, 61 or 62"
        )))
    };
    let fit_type = file.number("FITTYP")?;
    let format = match fit_type {
        Some(_) => None,
        None => file.word(FORMAT)?,
    };
    match (fit_type, format.as_deref()) {
        (Some(5.0 | 6.0 | 21.0 | 52.0), _) | (None, Some("PAC2002" | "MF_05")) => {
            Ok(Some(Version::Mf52))
        }
        (Some(61.0 | 62.0), _) => Ok(Some(Version::Mf61)),
        (Some(other), _) => refuse("FITTYP", other.to_string()),
        (None, None | Some("USER" | "MF_TYRE")) => Ok(None),
        (None, Some(other)) => refuse(FORMAT, brakebench_text::excerpt(other)),
    }
}

fn side(file: &File<'_>) -> Result<Side, Error> {
    match file.word("TYRESIDE")?.as_deref() {
        None | Some("LEFT" | "UNKNOWN" | "SYMMETRIC") => Ok(Side::Left),
        Some("RIGHT") => Ok(Side::Right),
        Some(_) => {
            let cause = "TYRESIDE must be 'LEFT', 'RIGHT' or 'UNKNOWN'";
            Err(file.origin(&["TYRESIDE"]).error(cause))
        }
    }
}

/// Later PAC2002 files have pressure terms of their own, which the MF 5.2 equations lack.
fn refuse_pressure_terms(file: &File<'_>, tyre: &MagicFormula) -> Result<(), Error> {
    let has_terms =
        (tyre.given.iter()).any(|(name, value)| name.starts_with("PP") && *value != 0.0);
    if !has_terms {
        return Ok(());
    }
    let scale = file.number("LIP")?.unwrap_or(1.0);
    match (file.number("IP")?, file.number("IP_NOM")?) {
        (Some(actual), Some(nominal)) if actual != nominal * scale => {
            let cause = "IP differs from IP_NOM, and the pressure terms of PAC2002 are not \
                         supported; set IP to IP_NOM, or export the tyre as MF 6.1";
            Err(file.origin(&["IP"]).error(cause))
        }
        _ => Ok(()),
    }
}
