//! One signal of a message, and its value in a frame.

use std::ops::RangeInclusive;

use brakebench_text::Origin;
use can_dbc::{
    ByteOrder, MultiplexIndicator, NumericValue, SignalExtendedValueType, ValDescription, ValueType,
};

use super::MAX_FRAME_BYTES;
use crate::Unit;
use crate::code_text::{says_fault, says_invalid, says_unavailable};

/// Of multiplexers that select one another.
const MAX_DEPTH: usize = 8;

/// How the Volkswagen group's files spell units.
const UNIT_NAMES: [(&str, &str); 9] = [
    ("Unit_KiloMeterPerHour", "km/h"),
    ("Unit_MeterPerSeconSquar", "m/s2"),
    ("Unit_ForceOfGravi", "g"),
    ("Unit_DegreOfArc", "deg"),
    ("Unit_DegreOfArcPerSecon", "deg/s"),
    ("Unit_MinutInver", "rpm"),
    ("Unit_Bar", "bar"),
    ("Unit_NewtoMeter", "Nm"),
    ("Unit_PerCent", "%"),
];

/// The bytes of a frame, with room to read a whole word from any of them.
pub struct Payload {
    bytes: [u8; MAX_FRAME_BYTES + 16],
    length: usize,
}

impl Payload {
    pub fn new(data: &[u8]) -> Self {
        let (mut bytes, length) = ([0; _], data.len().min(MAX_FRAME_BYTES));
        bytes[..length].copy_from_slice(&data[..length]);
        Self { bytes, length }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Bits {
    first_byte: usize,
    end_byte: usize,
    /// How many bits of the first byte come before it, in its own byte order.
    skipped: u32,
    count: u32,
    is_big_endian: bool,
}

impl Bits {
    fn of(signal: &can_dbc::Signal) -> Result<Self, String> {
        let (name, start, count) = (&signal.name, signal.start_bit, signal.size);
        if !(1..=64).contains(&count) {
            return Err(format!(
                "`{name}` has {count} bits, and a number has 1 to 64"
            ));
        }
        // The start of a big-endian signal is its highest bit.
        let is_big_endian = signal.byte_order == ByteOrder::BigEndian;
        let skipped = if is_big_endian {
            7 - start % 8
        } else {
            start % 8
        };
        let end_byte = start / 8 + (skipped + count).div_ceil(8);
        if end_byte > MAX_FRAME_BYTES as u64 {
            return Err(format!(
                "`{name}` lies beyond the {MAX_FRAME_BYTES} bytes of a frame"
            ));
        }
        Ok(Self {
            first_byte: start as usize / 8,
            end_byte: end_byte as usize,
            skipped: skipped as u32,
            count: count as u32,
            is_big_endian,
        })
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.count)
    }

    /// `None` if the frame ends before they do.
    #[inline]
    fn raw(self, payload: &Payload) -> Option<u64> {
        let word = *payload.bytes[self.first_byte..].first_chunk()?;
        let shifted = match self.is_big_endian {
            true => u128::from_be_bytes(word) >> (128 - self.skipped - self.count),
            false => u128::from_le_bytes(word) >> self.skipped,
        };
        (self.end_byte <= payload.length).then_some(shifted as u64 & self.mask())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Number {
    Unsigned,
    Signed,
    Single,
    Double,
}

/// A multiplexer above a signal, and the values of it at which a frame holds that signal.
type Condition = (Bits, Vec<RangeInclusive<u64>>);

/// All that turns a frame into a signal's value.
#[derive(Clone, Debug, PartialEq)]
pub struct Coding {
    bits: Bits,
    number: Number,
    factor: f64,
    offset: f64,
    conditions: Vec<Condition>,
    /// The codes that are no sample if it is a state, and if it is a quantity. Both are sorted.
    no_samples: [Vec<u64>; 2],
}

impl Coding {
    #[inline]
    fn physical(&self, raw: u64) -> f64 {
        let spare = 64 - self.bits.count;
        let number = match self.number {
            Number::Unsigned => raw as f64,
            Number::Signed => ((raw << spare) as i64 >> spare) as f64,
            Number::Single => f32::from_bits(raw as u32).into(),
            Number::Double => f64::from_bits(raw),
        };
        number * self.factor + self.offset
    }

    /// NaN if the frame holds no sample of it.
    #[inline]
    pub fn value(&self, payload: &Payload, is_quantity: bool) -> f64 {
        let is_selected = self.conditions.iter().all(|(bits, ranges)| {
            (bits.raw(payload)).is_some_and(|raw| ranges.iter().any(|range| range.contains(&raw)))
        });
        let no_samples = &self.no_samples[usize::from(is_quantity)];
        match self.bits.raw(payload) {
            Some(raw) if is_selected && no_samples.binary_search(&raw).is_err() => {
                self.physical(raw)
            }
            _ => f64::NAN,
        }
    }

    /// The bits of a value table's `code`. Those of a signed signal are written with or without sign.
    fn raw_of(&self, code: i64) -> Option<u64> {
        let mask = self.bits.mask();
        match self.number {
            Number::Single if code < 1 << 24 => Some((code as f32).to_bits().into()),
            Number::Double if code < 1 << 53 => Some((code as f64).to_bits()),
            Number::Signed if code < 0 => (!code as u64 <= mask / 2).then_some(code as u64 & mask),
            _ => u64::try_from(code).ok().filter(|&raw| raw <= mask),
        }
    }
}

#[derive(Clone, Debug)]
pub struct DbcSignal {
    pub name: String,
    pub unit: Option<String>,
    /// Or why it cannot be decoded, which matters only to those who want it.
    pub coding: Result<Coding, String>,
    pub origin: Origin,
}

impl DbcSignal {
    /// Whether it measures something, as far as the file tells. Otherwise it codes a state.
    pub fn is_quantity(&self) -> bool {
        let is_scaled = |coding: &Coding| [coding.factor, coding.offset] != [1.0, 0.0];
        // Many files give a state a unit such as "SED" or "yes/no".
        let is_physical = self.unit.as_deref().and_then(Unit::spelt).is_some();
        (self.coding.as_ref())
            .is_ok_and(|coding| coding.bits.count > 1 && (is_physical || is_scaled(coding)))
    }
}

/// A signal, with what later statements say of it.
pub struct Draft {
    parsed: can_dbc::Signal,
    origin: Origin,
    pub codes: Vec<ValDescription>,
    pub kind: SignalExtendedValueType,
    /// The signal that selects it, where a message has several that could.
    pub multiplexer: Option<String>,
    pub selected_by: Vec<RangeInclusive<u64>>,
}

/// The signals of one message.
pub fn finish(all: &[Draft]) -> Vec<DbcSignal> {
    let signal = |draft: &Draft| {
        let unit = draft.parsed.unit.trim();
        let spelt = UNIT_NAMES.iter().find(|(name, _)| *name == unit);
        DbcSignal {
            name: draft.parsed.name.clone(),
            unit: (!["", "-", "Unit_None"].contains(&unit))
                .then(|| spelt.map_or(unit, |(_, unit)| unit).into()),
            coding: draft.coding(all),
            origin: draft.origin.clone(),
        }
    };
    all.iter().map(signal).collect()
}

impl Draft {
    pub fn new(parsed: can_dbc::Signal, origin: &Origin) -> Self {
        Self {
            parsed,
            origin: origin.clone(),
            codes: Vec::new(),
            kind: SignalExtendedValueType::SignedOrUnsignedInteger,
            multiplexer: None,
            selected_by: Vec::new(),
        }
    }

    fn coding(&self, all: &[Self]) -> Result<Coding, String> {
        let (parsed, bits) = (&self.parsed, Bits::of(&self.parsed)?);
        let number = match (&self.kind, bits.count) {
            (SignalExtendedValueType::IEEEfloat32Bit, 32) => Number::Single,
            (SignalExtendedValueType::IEEEdouble64bit, 64) => Number::Double,
            (SignalExtendedValueType::SignedOrUnsignedInteger, _) => match parsed.value_type {
                ValueType::Signed => Number::Signed,
                ValueType::Unsigned => Number::Unsigned,
            },
            (_, count) => {
                let name = &parsed.name;
                return Err(format!(
                    "`{name}` has {count} bits, unlike its kind of float"
                ));
            }
        };
        let mut coding = Coding {
            bits,
            number,
            factor: parsed.factor,
            offset: parsed.offset,
            conditions: self.conditions(all)?,
            no_samples: Default::default(),
        };
        coding.no_samples = self.no_samples(&coding);
        Ok(coding)
    }

    fn conditions(&self, all: &[Self]) -> Result<Vec<Condition>, String> {
        use MultiplexIndicator::*;
        let (name, mut conditions, mut signal) = (&self.parsed.name, Vec::new(), self);
        while conditions.len() <= MAX_DEPTH {
            let ranges = match signal.parsed.multiplexer_indicator {
                _ if signal.multiplexer.is_some() => signal.selected_by.clone(),
                MultiplexedSignal(code) | MultiplexorAndMultiplexedSignal(code) => {
                    vec![code..=code]
                }
                Multiplexor | Plain => return Ok(conditions),
            };
            let mut above = all.iter().filter(|other| match &signal.multiplexer {
                Some(name) => other.parsed.name == *name,
                None => other.parsed.multiplexer_indicator == Multiplexor,
            });
            let (Some(multiplexer), None) = (above.next(), above.next()) else {
                return Err(format!("no one multiplexer is named for `{name}`"));
            };
            conditions.push((Bits::of(&multiplexer.parsed)?, ranges));
            signal = multiplexer;
        }
        Err(format!(
            "the multiplexers of `{name}` nest more than {MAX_DEPTH} deep"
        ))
    }

    /// Ours. A code such as "Standstill" is a true value, and "Fault" is a true state.
    fn no_samples(&self, coding: &Coding) -> [Vec<u64>; 2] {
        let [least, most] = [&self.parsed.min, &self.parsed.max].map(|limit| match *limit {
            NumericValue::Uint(limit) => limit as f64,
            NumericValue::Int(limit) => limit as f64,
            NumericValue::Double(limit) => limit,
        });
        let slack = coding.factor.abs() / 2.0;
        let is_outside =
            |raw| least < most && !(least - slack..=most + slack).contains(&coding.physical(raw));
        // "Invalid" is all that a flag of validity has to say.
        let is_flag = coding.bits.count == 1
            || (self.codes.iter())
                .any(|code| code.description.trim().eq_ignore_ascii_case("valid"));
        let (mut of_state, mut of_quantity) = (Vec::new(), Vec::new());
        for ValDescription { id, description } in &self.codes {
            let Some(raw) = coding.raw_of(*id) else {
                continue;
            };
            let is_missing = says_unavailable(description) || says_invalid(description);
            of_state.extend((is_missing && !is_flag).then_some(raw));
            of_quantity
                .extend((is_missing || says_fault(description) || is_outside(raw)).then_some(raw));
        }
        [of_state, of_quantity].map(|mut codes| {
            codes.sort_unstable();
            codes
        })
    }
}
