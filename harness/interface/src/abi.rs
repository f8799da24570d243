//! The structures of [`HEADER`], which documents their fields.

use std::ffi::c_char;

pub use crate::commands::Outputs;
pub use crate::sensors::Inputs;
pub use crate::setup::Vehicle;
use crate::{CommandKind, Function};

/// The text of `brakebench.h`.
pub const HEADER: &str = include_str!("../brakebench.h");

/// `BRAKEBENCH_VALVES`.
pub const VALVES: u32 = 0;
/// `BRAKEBENCH_PRESSURES`.
pub const PRESSURES: u32 = 1;
/// `BRAKEBENCH_TORQUES`.
pub const TORQUES: u32 = 2;

/// What the header calls each of [`CommandKind::ALL`].
pub const COMMAND_SPELLINGS: [&str; 3] = [
    "BRAKEBENCH_VALVES",
    "BRAKEBENCH_PRESSURES",
    "BRAKEBENCH_TORQUES",
];

const MAX_NVM_BYTES: u32 = 1 << 20;

/// What a description's `functions` stands for.
pub fn functions_of(bits: u32) -> Result<Vec<Function>, String> {
    if bits >> Function::ALL.len() != 0 {
        return Err(format!("its `functions`, {bits:#x}, has unknown bits"));
    }
    let numbered = Function::ALL.into_iter().enumerate();
    let set = numbered.filter(|(bit, _)| bits >> bit & 1 == 1);
    Ok(set.map(|(_, function)| function).collect())
}

/// What a description's `commands` stands for.
pub fn command_kind_of(number: u32) -> Result<CommandKind, String> {
    let [valves, pressures, torques] = COMMAND_SPELLINGS;
    let kind = CommandKind::ALL.get(number as usize).copied();
    kind.ok_or_else(|| format!("its `commands` must be {valves}, {pressures} or {torques}"))
}

/// Refuses more non-volatile memory than the header allows.
pub fn check_nvm_size(bytes: u32) -> Result<(), String> {
    match bytes > MAX_NVM_BYTES {
        true => Err(format!("its `nvm_size` must be at most {MAX_NVM_BYTES}")),
        false => Ok(()),
    }
}

/// How one structure lies in memory.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Its name in C.
    pub name: &'static str,
    /// Its size in bytes.
    pub size: usize,
    /// Each field's name, offset and size.
    pub fields: &'static [(&'static str, usize, usize)],
}

macro_rules! structures {
    ($($name:ident = $c_name:literal { $($field:ident: $type:ty,)* })*) => {
        $(
            #[doc = concat!("`", $c_name, "`.")]
            #[derive(Clone, Copy, Debug)]
            #[repr(C)]
            pub struct $name { $(#[doc = "See the header."] pub $field: $type,)* }
        )*

        /// The structures that do not follow from the tables of [`ports`](crate::ports).
        pub const LAYOUTS: &[Layout] = &[$(Layout {
            name: $c_name,
            size: size_of::<$name>(),
            fields: &[$((stringify!($field), std::mem::offset_of!($name, $field), size_of::<$type>())),*],
        }),*];
    };
}

structures! {
    Setup = "brakebench_setup" {
        vehicle: *const Vehicle,
        calibration: *const f64,
        nvm: *mut u8,
        teeth: u32,
        abs_on: u8,
        esc_on: u8,
        reserved: [u8; 2],
        tables: *const Table,
    }

    Table = "brakebench_table" {
        name: *const c_char,
        columns: usize,
        rows: usize,
        x: *const f64,
        y: *const f64,
        values: *const f64,
        min: f64,
        max: f64,
        description: *const c_char,
    }

    Parameter = "brakebench_parameter" {
        name: *const c_char,
        initial: f64,
        min: f64,
        max: f64,
        description: *const c_char,
    }

    Header = "brakebench_header" {
        version: u32,
        description_size: u32,
        vehicle_size: u32,
        setup_size: u32,
        inputs_size: u32,
        outputs_size: u32,
    }

    Description = "brakebench_description" {
        header: Header,
        name: *const c_char,
        period_us: u32,
        functions: u32,
        commands: u32,
        nvm_size: u32,
        parameters: *const Parameter,
        parameter_count: usize,
        signals: *const *const c_char,
        signal_count: usize,
        tables: *const Table,
        table_count: usize,
    }
}

/// A copy of `text` that lasts as long as the process.
pub(crate) fn lasting(text: &str) -> *const c_char {
    std::ffi::CString::new(text).unwrap_or_default().into_raw()
}

/// The same of `items`, or NULL for none.
pub fn lasting_list<T>(items: impl IntoIterator<Item = T>) -> *const T {
    match Vec::from_iter(items) {
        items if items.is_empty() => std::ptr::null(),
        items => items.leak().as_ptr(),
    }
}

impl Table {
    /// A copy of `table` that lasts as long as the process.
    pub fn lasting(table: crate::Table) -> Self {
        Self {
            name: lasting(&table.name),
            columns: table.shape.columns,
            rows: table.shape.rows.unwrap_or(1),
            x: lasting_list(table.x),
            y: lasting_list(table.y),
            values: lasting_list(table.values),
            min: table.min,
            max: table.max,
            description: lasting(&table.description),
        }
    }
}

impl Header {
    /// `BRAKEBENCH_HEADER`.
    pub const OURS: Self = Self {
        version: 1,
        description_size: size_of::<Description>() as u32,
        vehicle_size: size_of::<Vehicle>() as u32,
        setup_size: size_of::<Setup>() as u32,
        inputs_size: size_of::<Inputs>() as u32,
        outputs_size: size_of::<Outputs>() as u32,
    };

    /// Whether a library built with this header stays within our structures, and we within its.
    pub fn fits_ours(&self) -> bool {
        let without_tables = std::mem::offset_of!(Description, tables) as u32;
        [without_tables, Self::OURS.description_size].contains(&self.description_size)
            && self.vehicle_size <= Self::OURS.vehicle_size
            && self.setup_size <= Self::OURS.setup_size
            && self.inputs_size <= Self::OURS.inputs_size
            && self.outputs_size <= Self::OURS.outputs_size
    }
}
