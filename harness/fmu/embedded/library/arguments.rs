//! The pointers that an importer passes.

use std::ffi::{CStr, c_char};

use crate::instance::{Instance, Status};
use crate::wire::Type;

/// `fmi2Component` or `fmi3Instance`.
pub type Handle<'a> = Option<&'a mut Instance>;

pub fn with(it: Handle, call: impl FnOnce(&mut Instance) -> Status) -> Status {
    it.map_or(Status::Error, call)
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn text<'a>(text: *const c_char) -> &'a CStr {
    match text.is_null() {
        true => c"",
        // SAFETY: the caller vouches for it.
        false => unsafe { CStr::from_ptr(text) },
    }
}

/// # Safety
/// `place` is null or may be written.
pub unsafe fn store<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: the caller vouches for it.
        unsafe { place.write(value) }
    }
}

/// Variables of one type, and the importer's array of their values.
pub struct Access<T> {
    kind: Type,
    references: *const u32,
    count: usize,
    values: *mut T,
    room: usize,
}

impl<T: Copy> Access<T> {
    /// # Safety
    /// `references` has `count` elements and `values` has `room`, unless they are null. Those of
    /// `values` may be written for [`Self::get`].
    pub unsafe fn new(
        kind: Type,
        (references, count): (*const u32, usize),
        (values, room): (*const T, usize),
    ) -> Self {
        Self {
            kind,
            references,
            count,
            values: values.cast_mut(),
            room,
        }
    }

    fn each(&self, it: Handle, call: impl Fn(&mut Instance, u32, *mut T) -> Status) -> Status {
        with(it, |it| {
            let lacks_array = self.references.is_null() || self.values.is_null();
            if self.count != self.room || (self.count > 0 && lacks_array) {
                return it.refuse("each value reference needs exactly one value");
            }
            let mut statuses = (0..self.count).map(|index| {
                // SAFETY: both arrays have this element.
                let (reference, value) =
                    unsafe { (*self.references.add(index), self.values.add(index)) };
                call(it, reference, value)
            });
            (statuses.find(|&status| status != Status::Ok)).unwrap_or(Status::Ok)
        })
    }

    pub fn get(self, it: Handle, convert: fn(f64) -> T) -> Status {
        self.each(it, |it, reference, place| {
            // SAFETY: it is an element of `values`.
            it.get(self.kind, reference, |value| unsafe {
                place.write(convert(value))
            })
        })
    }

    pub fn set(self, it: Handle) -> Status
    where
        T: Into<f64>,
    {
        self.each(it, |it, reference, place| {
            // SAFETY: it is an element of `values`.
            it.set(self.kind, reference, unsafe { place.read() }.into())
        })
    }
}

/// Answers a call for `count` variables of a type that the FMU has none of.
pub fn none_of_type(it: Handle, count: usize) -> Status {
    with(it, |it| match count {
        0 => Status::Ok,
        _ => it.refuse("this FMU has no variable of that type"),
    })
}
