//! What an ECU says of its controller.

use brakebench_interface::limits::{MAX_PARAMETERS, check_count};
use brakebench_interface::{CommandKind, Commander, Description, Parameter, Shape, Table, abi};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::packing::WORD_BYTES;
use crate::text_of;

/// With the outputs, so many always fit in a frame.
const MOST_SIGNALS: usize = 128;
pub const REBUILD: &str = "rebuild it with the files from `brakebench link-files`";

/// The controller on an ECU.
#[derive(Clone, Debug)]
pub struct Firmware {
    /// What it is, and what it reports.
    pub description: Description,
    /// What it commands of the brakes.
    pub commands: CommandKind,
    pub(crate) build_id: u32,
    pub(crate) initial_values: Vec<f64>,
    pub(crate) signal_count: usize,
    pub(crate) nvm_bytes: usize,
    // Those of its own header, which may be older than ours.
    pub(crate) vehicle_bytes: usize,
    pub(crate) inputs_bytes: usize,
    pub(crate) outputs_bytes: usize,
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    const CUT_OFF: &'static str = "its description is cut off";

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], String> {
        let (first, rest) = self.0.split_first_chunk().ok_or(Self::CUT_OFF)?;
        self.0 = rest;
        Ok(*first)
    }

    fn word(&mut self) -> Result<u32, String> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn real(&mut self) -> Result<f64, String> {
        self.bytes().map(f64::from_le_bytes)
    }

    fn text(&mut self) -> Result<String, String> {
        let text = std::ffi::CStr::from_bytes_until_nul(self.0).map_err(|_| Self::CUT_OFF)?;
        self.0 = &self.0[text.count_bytes() + 1..];
        Ok(text_of(text.to_bytes()))
    }

    /// The size of a structure of which we have `ours` bytes.
    fn size(&mut self, ours: u32) -> Result<usize, String> {
        match self.word()? as usize {
            size if size <= ours as usize && size.is_multiple_of(WORD_BYTES) => Ok(size),
            _ => Err(format!(
                "it was built with a newer or altered version of the interface; {REBUILD}"
            )),
        }
    }

    fn count(&mut self, kind: &str, most: usize) -> Result<usize, String> {
        let count = self.word()? as usize;
        check_count(kind, count, most).map(|()| count)
    }

    fn table(&mut self) -> Result<Table, String> {
        let [columns, rows, x_count, y_count] =
            [(); 4].map(|()| self.count("calibration value", MAX_PARAMETERS));
        let (x_count, y_count) = (x_count?, y_count?);
        let shape = Shape::declared(rows?, columns?, y_count > 0)?;
        let (min, max, name, description) =
            (self.real()?, self.real()?, self.text()?, self.text()?);
        let mut reals = |count| (0..count).map(|_| self.real()).collect::<Result<_, _>>();
        Ok(Table {
            name,
            shape,
            x: reals(x_count)?,
            y: reals(y_count)?,
            values: reals(shape.count())?,
            min,
            max,
            description,
        })
    }
}

impl Firmware {
    /// From all the answers to DESCRIBE.
    pub(crate) fn parse(bytes: &[u8], build_id: u32) -> Result<Self, String> {
        let (mut reader, ours) = (Reader(bytes), abi::Header::OURS);
        let version = reader.word()?;
        if version != ours.version {
            return Err(format!(
                "it was built for interface version {version}, but this bench has version {}; {REBUILD}",
                ours.version
            ));
        }
        let vehicle_bytes = reader.size(ours.vehicle_size)?;
        let inputs_bytes = reader.size(ours.inputs_size)?;
        let outputs_bytes = reader.size(ours.outputs_size)?;
        let period_us = reader.word()?;
        let functions = abi::functions_of(reader.word()?)?;
        let commands = abi::command_kind_of(reader.word()?)?;
        let nvm_bytes = reader.word()?;
        abi::check_nvm_size(nvm_bytes)?;
        let parameter_count = reader.count("calibration value", MAX_PARAMETERS)?;
        let signal_count = reader.count("signal", MOST_SIGNALS)?;
        let table_count = reader.count("table", MAX_PARAMETERS)?;
        let name = reader.text()?;

        let (mut parameters, mut initial_values, mut signals) = (vec![], vec![], vec![]);
        for _ in 0..parameter_count {
            let (initial, range) = (reader.real()?, [reader.real()?, reader.real()?]);
            let (name, meaning) = (reader.text()?, reader.text()?);
            parameters.push(Parameter::declared(name, initial, range, meaning)?);
            initial_values.push(initial);
        }
        for _ in 0..signal_count {
            signals.push(reader.text()?);
        }
        for _ in 0..table_count {
            let table = reader.table()?;
            initial_values.extend(table.numbers().map(|(_, number, _)| number));
            parameters.extend(table.parameters()?);
        }
        signals.extend(Commander::signal_names(commands));
        let description = Description {
            name,
            hash: format!("{:016x}", xxh3_64_with_seed(bytes, build_id.into())),
            period_us,
            functions,
            signals,
            parameters,
        };
        description.validate()?;
        Ok(Self {
            description,
            commands,
            build_id,
            initial_values,
            signal_count,
            nvm_bytes: nvm_bytes as usize,
            vehicle_bytes,
            inputs_bytes,
            outputs_bytes,
        })
    }
}
