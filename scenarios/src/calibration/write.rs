//! Writes a calibration as a TOML or DCM file.

use std::collections::{BTreeMap, HashMap};

use brakebench_interface::{Parameter, Part, Table};

/// Older readers of DCM take only short lines.
const NUMBERS_PER_LINE: usize = 6;

/// A kind of calibration file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CalibrationFormat {
    /// The keys of `[controller.calibration]`.
    #[default]
    Toml,
    /// `KONSERVIERUNG_FORMAT 2.0`.
    Dcm,
}

impl CalibrationFormat {
    /// The text of a file with those of `parameters` that have `values`, below a `remark`.
    ///
    /// A table is written as one if all its numbers have values, and otherwise number by number.
    pub fn text(
        self,
        parameters: &[Parameter],
        values: &BTreeMap<String, f64>,
        remark: &str,
    ) -> String {
        let mut tables = Table::all_among(parameters);
        tables.retain(|table| table.is_all_set_in(values));
        let mut whole =
            HashMap::<_, _>::from_iter(tables.iter().map(|table| (&table.name, Some(table))));
        let mut text = match self {
            Self::Toml => format!("# {}\n", one_line(remark)),
            Self::Dcm => format!("* {}\n\nKONSERVIERUNG_FORMAT 2.0\n", one_line(remark)),
        };
        for parameter in parameters {
            let table = (parameter.member.as_ref()).and_then(|member| whole.get_mut(&member.table));
            let (description, (heading, body)) =
                match (table.map(Option::take), values.get(&parameter.name)) {
                    (Some(Some(table)), _) => {
                        (&table.description, self.table(&table.calibrated(values)))
                    }
                    (None, Some(&value)) => {
                        (&parameter.description, self.single(&parameter.name, value))
                    }
                    _ => continue,
                };
            let description = one_line(description);
            text += &match self {
                Self::Toml if description.is_empty() => format!("\n{body}"),
                Self::Toml => format!("\n# {description}\n{body}"),
                Self::Dcm => {
                    let description = description.replace('"', "'").replace('\\', "/");
                    format!("\n{heading}\n  LANGNAME \"{description}\"\n{body}END\n")
                }
            };
        }
        text
    }

    /// The first line of a DCM entry, and the lines of values.
    fn single(self, name: &str, value: f64) -> (String, String) {
        match self {
            Self::Toml => (String::new(), format!("{name} = {value:?}\n")),
            Self::Dcm => (format!("FESTWERT {name}"), dcm_line("WERT", &[value])),
        }
    }

    /// The same of a table.
    fn table(self, table: &Table) -> (String, String) {
        match self {
            Self::Toml => (String::new(), toml_table(table)),
            Self::Dcm => dcm_table(table),
        }
    }
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn toml_table(table: &Table) -> String {
    let line = |(key, part): (&str, Part)| {
        let numbers = Some(table.part(part)).filter(|numbers| !numbers.is_empty())?;
        let list = match table.shape.rows.filter(|_| part == Part::Values) {
            Some(_) => {
                let rows = numbers.chunks(table.shape.columns);
                format!(
                    "[\n{}]",
                    String::from_iter(rows.map(|row| format!("    {row:?},\n")))
                )
            }
            None => format!("{numbers:?}"),
        };
        Some(match table.x.is_empty() {
            true => format!("{} = {list}\n", table.name),
            false => format!("{}.{key} = {list}\n", table.name),
        })
    };
    Part::NAMED.into_iter().filter_map(line).collect()
}

fn dcm_line(keyword: &str, numbers: &[f64]) -> String {
    let numbers = String::from_iter(numbers.iter().map(|number| format!(" {number:?}")));
    format!("  {keyword}{numbers}\n")
}

fn dcm_table(table: &Table) -> (String, String) {
    let Table {
        name,
        shape,
        x,
        y,
        values,
        ..
    } = table;
    let wrapped = |keyword, numbers: &[f64]| {
        String::from_iter(
            numbers
                .chunks(NUMBERS_PER_LINE)
                .map(|line| dcm_line(keyword, line)),
        )
    };
    let (columns, rows) = (shape.columns, values.chunks(shape.columns));
    match shape.rows {
        // Some readers take each line of a block for one row.
        count if x.is_empty() => {
            let second_size = count.map_or(String::new(), |count| format!(" @ {count}"));
            (
                format!("FESTWERTEBLOCK {name} {columns}{second_size}"),
                rows.map(|row| dcm_line("WERT", row)).collect(),
            )
        }
        None => (
            format!("KENNLINIE {name} {columns}"),
            wrapped("ST/X", x) + &wrapped("WERT", values),
        ),
        Some(count) => {
            let rows = y
                .iter()
                .zip(rows)
                .map(|(&y, row)| dcm_line("ST/Y", &[y]) + &wrapped("WERT", row));
            (
                format!("KENNFELD {name} {columns} {count}"),
                wrapped("ST/X", x) + &String::from_iter(rows),
            )
        }
    }
}
