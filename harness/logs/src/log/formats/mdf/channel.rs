//! One channel: where its bits lie in a record, and what they mean.

use std::slice::ChunksExact;

use super::array::Shape;
use super::blocks::{Blocks, damaged, field};
use super::conversion::Conversion;
use super::index::{Index, Place};

pub const PLAIN: u8 = 0;
/// Its record holds only the place of its bytes, which are stored apart.
pub const VARIABLE: u8 = 1;
pub const MASTER: u8 = 2;
/// The value of a virtual channel is the number of its record.
pub const VIRTUAL_MASTER: u8 = 3;
const VIRTUAL: u8 = 6;
/// Little-endian.
pub const FLOAT: u8 = 4;
pub const BY_TIME: u8 = 1;
const ALL_INVALID: u64 = 1;
const HAS_INVALIDATION_BIT: u64 = 1 << 1;

#[derive(Clone, Default)]
pub struct Channel {
    pub name: String,
    pub kind: u8,
    pub synchronised: u8,
    /// Unsigned, signed or float, each little-endian and then big-endian. Higher ones are no numbers.
    pub data_type: u8,
    pub is_composed: bool,
    /// That of an array. The other fields then describe its first element.
    pub shape: Option<Shape>,
    pub bit_offset: u32,
    pub byte_offset: usize,
    pub bit_count: u32,
    pub flags: u64,
    pub invalidation_bit: usize,
    pub conversion: u64,
    /// The time between records, where MDF 3 stores none.
    pub step_s: Option<f64>,
    pub unit: u64,
    /// Where the bytes of a [`VARIABLE`] channel are.
    pub data: u64,
}

impl Channel {
    /// The channels of the list at `first`, and the members of those that are structures.
    pub fn list(blocks: &mut Blocks, first: u64) -> Result<Vec<Self>, String> {
        let (mut channels, mut lists) = (Vec::new(), vec![first]);
        while let Some(mut next) = lists.pop() {
            while let Some(block) = blocks.next(&mut next, b"CN")? {
                let members = block.link(1);
                if members != 0 && blocks.bytes(members, 4)? == b"##CN" {
                    lists.push(members);
                }
                let shape = Shape::read(blocks, members)?;
                channels.push(Self {
                    name: blocks.text(block.link(2))?,
                    kind: block.field::<1>(0) as u8,
                    synchronised: block.field::<1>(1) as u8,
                    data_type: block.field::<1>(2) as u8,
                    is_composed: members != 0,
                    shape,
                    bit_offset: block.field::<1>(3) as u32,
                    byte_offset: block.field::<4>(4) as usize,
                    bit_count: block.field::<4>(8) as u32,
                    flags: block.field::<4>(12),
                    invalidation_bit: block.field::<4>(16) as usize,
                    conversion: block.link(4),
                    step_s: None,
                    unit: block.link(6),
                    data: block.link(5),
                });
            }
        }
        Ok(channels)
    }

    fn stores_numbers(&self) -> bool {
        [PLAIN, MASTER].contains(&self.kind) && self.data_type <= 5
    }

    pub fn is_number(&self) -> bool {
        (self.stores_numbers() || self.is_virtual()) && !self.is_composed
    }

    /// Its shape, if it is an array of numbers.
    pub fn array(&self) -> Option<&Shape> {
        self.shape.as_ref().filter(|_| self.stores_numbers())
    }

    /// Whether it is a field of a CAN or LIN frame, such as `CAN_DataFrame.ID`.
    pub fn is_of_frame(&self) -> bool {
        let owner = self.name.split('.').next().unwrap_or_default();
        (owner.starts_with("CAN_") || owner.starts_with("LIN_")) && owner.ends_with("Frame")
    }

    /// One element of an array as a channel of its own. Any other channel is its only element.
    pub fn element(&self, number: usize) -> Self {
        let mut element = self.clone();
        if let Some(shape) = element.shape.take() {
            let [bytes, bits] = shape.offsets(number);
            element.name += &shape.subscripts(number);
            element.is_composed = false;
            // One that lies outside the record is refused when it is read.
            element.byte_offset =
                (self.byte_offset.checked_add_signed(bytes)).unwrap_or(usize::MAX);
            element.invalidation_bit = self.invalidation_bit.saturating_add_signed(bits);
        }
        element
    }

    pub fn is_time(&self) -> bool {
        [MASTER, VIRTUAL_MASTER].contains(&self.kind)
            && self.synchronised == BY_TIME
            && self.is_number()
    }

    fn is_virtual(&self) -> bool {
        [VIRTUAL_MASTER, VIRTUAL].contains(&self.kind)
    }

    fn is_float(&self) -> bool {
        self.data_type >= FLOAT && !self.is_virtual()
    }

    fn byte_count(&self) -> usize {
        (self.bit_offset + self.bit_count).div_ceil(8) as usize
    }

    fn fits(&self, value_bytes: usize) -> bool {
        let has_size = match self.is_float() {
            true => [16, 32, 64].contains(&self.bit_count),
            false => (1..=64).contains(&self.bit_count),
        };
        self.is_virtual()
            || has_size
                && self.bit_offset < 8
                && self.byte_offset.saturating_add(self.byte_count()) <= value_bytes
    }

    fn extend_raw(&self, values: &mut Vec<f64>, records: ChunksExact<'_, u8>) {
        let start = self.byte_offset;
        // Plain floats are most of the bytes of most files, and need no shifting.
        match (self.data_type, self.bit_offset, self.bit_count) {
            (FLOAT, 0, 64) => {
                values.extend(records.map(|all| f64::from_bits(field::<8>(all, start))))
            }
            (FLOAT, 0, 32) => {
                let singles = records.map(|all| f32::from_bits(field::<4>(all, start) as u32));
                values.extend(singles.map(f64::from));
            }
            _ => values.extend(records.map(|record| self.raw(record))),
        }
    }

    #[inline]
    fn raw(&self, record: &[u8]) -> f64 {
        let bytes = &record[self.byte_offset..][..self.byte_count()];
        let shifted = |word: u128, &byte: &u8| word << 8 | u128::from(byte);
        let word = match (self.data_type % 2, bytes.try_into()) {
            (0, Ok(whole)) => u64::from_le_bytes(whole).into(),
            (0, _) => bytes.iter().rfold(0, shifted),
            _ => bytes.iter().fold(0, shifted),
        };
        // At the top of a word, from where shifting back clears or extends the rest.
        let spare = 64 - self.bit_count;
        let top = ((word >> self.bit_offset) as u64) << spare;
        match (self.data_type / 2, self.bit_count) {
            (0, _) => (top >> spare) as f64,
            (1, _) => (top as i64 >> spare) as f64,
            (_, 16) => half::f16::from_bits((top >> spare) as u16).into(),
            (_, 32) => f32::from_bits((top >> spare) as u32).into(),
            _ => f64::from_bits(top),
        }
    }
}

/// A channel being read.
pub struct Column {
    pub place: Place,
    pub unit: String,
    /// In that unit, and NaN where a sample is invalid.
    pub values: Vec<f64>,
    /// How many samples came before those.
    cleared: usize,
    pub channel: Channel,
    conversion: Conversion,
    /// The byte of a record, and the bit in it, that marks an invalid sample.
    invalidation: Option<(usize, u8)>,
}

impl Column {
    /// `has_unit` tells whether the signal that it becomes has one.
    pub fn new(
        blocks: &mut Blocks,
        index: &Index,
        place: Place,
        has_unit: bool,
    ) -> Result<Self, String> {
        let channel = index.channel(place).element(place.element);
        Self::of(blocks, index, place, channel, has_unit)
    }

    /// The same for a `channel` that stands in for the one at `place`.
    pub fn of(
        blocks: &mut Blocks,
        index: &Index,
        place: Place,
        channel: Channel,
        has_unit: bool,
    ) -> Result<Self, String> {
        let group = &index.groups[place.group];
        let (name, bit) = (&channel.name, channel.invalidation_bit);
        // Some tools set the flag though their records have no such bits.
        let has_bit = channel.flags & HAS_INVALIDATION_BIT != 0 && group.invalidation_bytes > 0;
        if !channel.fits(group.value_bytes) || has_bit && bit / 8 >= group.invalidation_bytes {
            return Err(damaged(format_args!("`{name}` does not fit its record")));
        }
        let (mut conversion, converted_unit) =
            Conversion::read(blocks, channel.conversion, channel.is_float())
                .map_err(|cause| format!("{cause}, in the conversion of `{name}`"))?;
        if let Some(step_s) = channel.step_s {
            conversion = Conversion::Linear([0.0, step_s]);
        }
        let own_unit = Some(blocks.text(channel.unit)?).filter(|unit| !unit.is_empty());
        let unit = own_unit.unwrap_or(converted_unit);
        conversion.settle_texts(!["", "-"].contains(&unit.as_str()), has_unit);
        Ok(Self {
            place,
            unit,
            values: Vec::new(),
            cleared: 0,
            channel,
            conversion,
            invalidation: has_bit.then_some((group.value_bytes + bit / 8, 1 << (bit % 8))),
        })
    }

    /// Forgets the samples so far.
    pub fn clear(&mut self) {
        self.cleared += self.values.len();
        self.values.clear();
    }

    /// Adds the samples of whole `records`, each of `record_bytes`.
    pub fn extend(&mut self, records: &[u8], record_bytes: usize) {
        let (channel, before) = (&self.channel, self.values.len());
        let records = records.chunks_exact(record_bytes);
        if channel.is_virtual() {
            let numbers = (self.cleared + before..).take(records.len());
            self.values.extend(numbers.map(|number| number as f64));
        } else {
            channel.extend_raw(&mut self.values, records.clone());
        }
        let added = &mut self.values[before..];
        if channel.flags & ALL_INVALID != 0 {
            return added.fill(f64::NAN);
        }
        if !matches!(self.conversion, Conversion::Same) {
            for value in &mut *added {
                *value = self.conversion.apply(*value);
            }
        }
        if let Some((byte, bit)) = self.invalidation {
            for (value, record) in added.iter_mut().zip(records) {
                if record[byte] & bit != 0 {
                    *value = f64::NAN;
                }
            }
        }
    }
}
