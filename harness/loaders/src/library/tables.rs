//! The arrays, curves and maps of a C library.

use brakebench_interface::{Shape, Table, abi};

use super::text;

/// The table that a library declares.
///
/// # Safety
/// Each of its pointers must be NULL, or to as many numbers as the header says.
pub unsafe fn declared(raw: &abi::Table) -> Result<Table, String> {
    let shape = Shape::declared(raw.rows, raw.columns, !raw.y.is_null())?;
    let copy = |first: *const f64, count| match first.is_null() {
        true => Vec::new(),
        // SAFETY: the caller promises that many.
        false => unsafe { std::slice::from_raw_parts(first, count) }.to_vec(),
    };
    // SAFETY: the header promises C strings or NULL.
    let (name, description) = unsafe { (text(raw.name), text(raw.description)) };
    Ok(Table {
        name,
        shape,
        x: copy(raw.x, raw.columns),
        y: copy(raw.y, raw.rows),
        values: copy(raw.values, shape.count()),
        min: raw.min,
        max: raw.max,
        description,
    })
}
