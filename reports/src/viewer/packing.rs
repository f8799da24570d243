//! One signal as text that a browser unpacks quickly. `viewer/recording.js` is the reverse.

use std::cell::RefCell;
use std::io::Write;
use std::iter::StepBy;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use brakebench_logs::Column;
use flate2::Compression;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize, Serializer};

/// The bytes of one value, and the deflated values in base64.
///
/// Each value's bits are XORed with those of the one before. Then come all lowest bytes, all
/// second bytes and so on, which leaves long runs of zeros where a signal changes slowly.
#[derive(Serialize, Deserialize)]
pub struct Packed(usize, String);

impl Packed {
    pub fn bytes(&self) -> usize {
        self.1.len()
    }
}

/// A signal that is packed only as it is written, so that one is in memory at a time.
pub struct Unpacked<'a> {
    values: StepBy<Column<'a>>,
    packer: Rc<RefCell<Packer>>,
}

impl<'a> Unpacked<'a> {
    pub fn new(values: StepBy<Column<'a>>, packer: &Rc<RefCell<Packer>>) -> Self {
        let packer = Rc::clone(packer);
        Self { values, packer }
    }
}

impl Serialize for Unpacked<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let packed = self.packer.borrow_mut().pack(self.values.clone());
        packed.serialize(out)
    }
}

/// Keeps its memory from one signal to the next.
pub struct Packer(DeflateEncoder<Vec<u8>>);

impl Default for Packer {
    fn default() -> Self {
        Self(DeflateEncoder::new(Vec::new(), Compression::fast()))
    }
}

impl Packer {
    fn pack(&mut self, values: impl Iterator<Item = f64>) -> Packed {
        let values = Vec::from_iter(values);
        // A clock or a counter must keep its last digit. Anything else is well served by seven.
        let is_rounded = |value: &f64| f64::from(*value as f32) != *value;
        let is_counter =
            values.iter().any(is_rounded) && values.iter().all(|value| value.fract() == 0.0);
        let (width, mut previous) = (if is_counter { 8 } else { 4 }, 0);
        let changes = Vec::from_iter(values.into_iter().map(|value| {
            let bits = if is_counter {
                value.to_bits()
            } else {
                (value as f32).to_bits().into()
            };
            bits ^ std::mem::replace(&mut previous, bits)
        }));
        let mut planes = Vec::with_capacity(width * changes.len());
        for plane in 0..width {
            planes.extend(changes.iter().map(|change| (change >> (8 * plane)) as u8));
        }
        let deflated = self
            .0
            .write_all(&planes)
            .and_then(|()| self.0.reset(Vec::new()));
        Packed(
            width,
            BASE64_STANDARD.encode(deflated.expect("writing to memory cannot fail")),
        )
    }
}
