//! A controller in a shared library, loaded into this process. Only workers do that.
#![allow(unsafe_code, reason = "calls C")]

mod image;
mod running;
mod statics;
mod tables;

use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use brakebench_interface::limits::{MAX_PARAMETERS, MAX_SIGNALS, check_count};
use brakebench_interface::{
    CommandKind, Commander, Controller, Description, Parameter, Refusal, Setup, Software, Table,
    abi,
};

use crate::guarded::Guarded;
use crate::{FileHash, Lent};
use image::Image;
pub use image::offset_in_library;
pub(super) use image::open_for_good;
use running::{Board, Idle, Running};

/// Code behind `brakebench.h`.
pub struct Library {
    description: Description,
    /// Of the single values, which come before those of the tables.
    initial_values: Vec<f64>,
    tables: Vec<Table>,
    nvm_size: usize,
    /// Of its own header, which may be older than ours.
    outputs_size: usize,
    signal_count: usize,
    commands: CommandKind,
    /// The file, from which each later power-on gets an image of its own.
    file: File,
    unused: Mutex<Option<Image>>,
    /// Where all state lies in an image, and those that can be used again, if many runs share the process.
    reuse: Option<(Vec<Range<usize>>, Idle)>,
}

/// Empty for NULL.
pub(super) unsafe fn text(pointer: *const c_char) -> String {
    match pointer.is_null() {
        true => String::new(),
        // SAFETY: the caller passes a C string.
        false => unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into(),
    }
}

unsafe fn list<'a, T>(
    kind: &str,
    first: *const T,
    count: usize,
    most: usize,
) -> Result<&'a [T], String> {
    check_count(kind, count, most)?;
    match (count, first.is_null()) {
        (0, true) => Ok(&[]),
        (0, false) => Err(format!("it has a list of {kind}s, but their count is 0")),
        (_, true) => Err(format!("it has {count} {kind}s, but their list is NULL")),
        // SAFETY: the caller passes the first of `count` items in static storage.
        (_, false) => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

impl Library {
    /// Runs the file's code in this process, which it can then harm in any way.
    ///
    /// `known` spares reading the whole file again if it has not changed since.
    pub fn open(path: &Path, known: Option<FileHash>) -> Result<Self, String> {
        let unreadable = |cause| format!("it cannot be read: {cause}");
        // A bare name would be searched for among the system's libraries.
        let path = std::path::absolute(path).map_err(unreadable)?;
        let file = File::open(&path).map_err(unreadable)?;
        let FileHash { hash, .. } = FileHash::of(&file, known).map_err(unreadable)?;
        // SAFETY: this is sound if the file keeps to the header. If not, it harms only a worker.
        let (image, raw) = unsafe { Image::load(&path) }?;
        // SAFETY: the header promises lists of these lengths, in static storage.
        let (signals, parameters, tables) = unsafe {
            let kind = "calibration value";
            (
                list("signal", raw.signals, raw.signal_count, MAX_SIGNALS)?,
                list(kind, raw.parameters, raw.parameter_count, MAX_PARAMETERS)?,
                list("table", raw.tables, raw.table_count, MAX_PARAMETERS)?,
            )
        };
        let functions = abi::functions_of(raw.functions)?;
        let commands = abi::command_kind_of(raw.commands)?;
        abi::check_nvm_size(raw.nvm_size)?;

        let parameter = |raw: &abi::Parameter| {
            // SAFETY: the header promises C strings or NULL.
            let (name, description) = unsafe { (text(raw.name), text(raw.description)) };
            Parameter::declared(name, raw.initial, [raw.min, raw.max], description)
        };
        let mut declared: Vec<_> = parameters.iter().map(parameter).collect::<Result<_, _>>()?;
        for raw in tables {
            // SAFETY: the header promises lists of the table's sizes, in static storage.
            declared.extend(unsafe { tables::declared(raw) }?.parameters()?);
            check_count("calibration value", declared.len(), MAX_PARAMETERS)?;
        }
        let tables = Table::all_among(&declared);
        Ok(Self {
            description: Description {
                // SAFETY: the header promises a C string.
                name: unsafe { text(raw.name) },
                hash: format!("{hash:016x}"),
                period_us: raw.period_us,
                functions,
                // SAFETY: the header promises C strings.
                signals: (signals.iter().map(|&name| unsafe { text(name) }))
                    .chain(Commander::signal_names(commands))
                    .collect(),
                parameters: declared,
            },
            tables,
            initial_values: parameters.iter().map(|raw| raw.initial).collect(),
            nvm_size: raw.nvm_size as usize,
            outputs_size: size_of::<abi::Outputs>().min(raw.header.outputs_size as usize),
            signal_count: raw.signal_count,
            commands,
            file,
            unused: Mutex::new(Some(image)),
            reuse: None,
        })
    }

    /// Whether the library at `path` keeps all its state in its own statics. Copies of it in one
    /// process then share nothing.
    pub fn is_self_contained(path: &Path) -> bool {
        std::fs::read(path).is_ok_and(|file| statics::all_state(&file).is_some())
    }

    /// The same for many runs in this process, if it [is self-contained](Self::is_self_contained).
    ///
    /// A controller that has written beside what it was lent then ends the process when its run does.
    pub fn for_many_runs(mut self) -> Result<Self, String> {
        let file = self.content().map_err(|cause| cause.to_string())?;
        let state = statics::all_state(&file).ok_or("it keeps state outside its statics")?;
        self.reuse = Some((state, Idle::default()));
        // Copies only, or an ignition cycle would succeed here where a run that is alone can make none.
        self.unused = Mutex::new(None);
        Ok(self)
    }

    fn content(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (&self.file).rewind()?;
        (&self.file).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Loading the same file again would keep its globals, which a real power-on does not.
    fn fresh_image(&self) -> Result<Image, String> {
        if let Some(image) = self.unused.lock().expect("taking cannot panic").take() {
            return Ok(image);
        }
        let uncopied = |cause| format!("it cannot be copied for the next power-on: {cause}");
        let mut bytes = self.content().map_err(uncopied)?;
        // Only an ELF file has such statics.
        _ = statics::unshare(&mut bytes);
        let mut copy = tempfile::NamedTempFile::new().map_err(uncopied)?;
        copy.write_all(&bytes).map_err(uncopied)?;
        // SAFETY: as in `open`.
        Ok(unsafe { Image::load(copy.path()) }?.0)
    }

    /// An image as it is when it has just been loaded, and the memory that it is lent.
    fn board(&self) -> Result<Board, String> {
        if let Some(board) = self.reuse.as_ref().and_then(|(_, idle)| idle.take()) {
            return Ok(board);
        }
        let lent = [
            Guarded::new(Lent::Nvm, self.nvm_size)?,
            Guarded::new(Lent::Signals, size_of::<f64>() * self.signal_count)?,
            Guarded::new(Lent::Outputs, self.outputs_size)?,
        ];
        let state = self.reuse.as_ref().map_or(&[][..], |(state, _)| state);
        // SAFETY: those are the writable pages of the file that the image was loaded from.
        Ok(unsafe { Board::new(self.fresh_image()?, state, lent) })
    }
}

impl Software for Library {
    fn describe(&self) -> &Description {
        &self.description
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        let refusal = |cause| Refusal {
            key: "controller".into(),
            cause: format!("the controller did not start: {cause}"),
        };
        let mut board = match self.board() {
            // A run that is alone needs no copy, so the bench may still make it.
            Err(_) if self.reuse.is_some() => std::process::exit(1),
            board => board.map_err(refusal)?,
        };
        let calibration = setup.values_of(&self.description.parameters, &self.initial_values);
        let tables = self
            .tables
            .iter()
            .map(|table| table.calibrated(setup.calibration));
        (board.nvm.content()).copy_from_slice(&setup.nvm(self.nvm_size));
        // The image may keep these pointers, and it lasts as long as the process.
        let raw = Box::leak(Box::new(abi::Setup {
            vehicle: Box::leak(Box::new(setup.vehicle)),
            calibration: calibration.leak().as_ptr(),
            nvm: board.nvm.start,
            teeth: setup.teeth,
            abs_on: setup.abs.into(),
            esc_on: setup.esc.into(),
            reserved: [0; 2],
            tables: abi::lasting_list(tables.map(abi::Table::lasting)),
        }));
        let period_us = self.description.period_us;
        // Made first, so that a refusal gives the board back.
        let running = Running {
            board,
            idle: self.reuse.as_ref().map(|(_, idle)| idle.clone()),
            signals: vec![0.0; self.description.signals.len()],
            commander: Commander::new(setup, period_us, self.commands, abi::COMMAND_SPELLINGS),
        };
        // SAFETY: as in `open`.
        let complaint = unsafe { (board.image.init)(raw) };
        if !complaint.is_null() {
            // SAFETY: the header promises a C string.
            return Err(refusal(unsafe { text(complaint) }));
        }
        Ok(Box::new(running))
    }
}
