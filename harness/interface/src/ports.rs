//! Every input and output of a controller, by name.
//!
//! Trace columns, the inputs of a replay, an FMU's variables, Python's fields and the C header all
//! follow from [`SENSOR_PORTS`], [`COMMAND_PORTS`] and [`VEHICLE_FIELDS`].

pub use crate::commands::COMMAND_PORTS;
pub use crate::sensors::SENSOR_PORTS;
pub use crate::setup::VEHICLE_FIELDS;
use crate::{CIRCUITS, Sensed, WHEELS, abi};

/// A field of a structure in `brakebench.h`.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name, which ends in its unit.
    pub name: &'static str,
    /// The type of one element.
    pub element: Element,
    /// 1, or one for each circuit or wheel.
    pub count: usize,
    /// What it is, in one sentence.
    pub meaning: &'static str,
    /// Its place in the structure, in bytes.
    pub offset: usize,
}

/// The type of a field's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// `double`.
    Real,
    /// `uint32_t`.
    Unsigned,
    /// `int32_t`.
    Signed,
    /// `uint8_t`, which is 0 or 1.
    Flag,
}

/// What a sensor signal belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// A measurement that every log must have to be replayed.
    Measured,
    /// A signal that reads 0 in the replay of a log that lacks it.
    Optional,
    /// The clock and the tooth edges. They wrap, and mean something only together.
    Timing,
    /// A message of the powertrain. A car in neutral has none.
    Powertrain,
    /// A signal of equipment that only some cars have. Only their traces show it.
    Equipment,
}

impl Group {
    /// Whether it is among [`sensor_columns`].
    pub(crate) const fn is_traced_with(self, of_powertrain: bool) -> bool {
        !matches!(self, Self::Equipment) && matches!(self, Self::Powertrain) == of_powertrain
    }
}

/// One sensor signal.
#[derive(Clone, Copy, Debug)]
pub struct SensorPort {
    /// Its field in `brakebench_inputs`.
    pub field: Field,
    /// Its column in a trace, after `sensor.`, with `*` for each wheel.
    pub column: &'static str,
    /// What it belongs to.
    pub group: Group,
    /// The order of columns in a trace, which is not that of the structure.
    pub rank: usize,
    /// One element of it.
    pub read: fn(&Sensed, usize) -> f64,
    /// Sets one element.
    pub write: fn(&mut Sensed, usize, f64),
}

/// One command.
#[derive(Clone, Copy, Debug)]
pub struct CommandPort {
    /// Its field in `brakebench_outputs`.
    pub field: Field,
    /// Its column in a trace, after `controller.`, with `*` for each wheel or circuit.
    pub column: &'static str,
    /// Sets one element.
    pub write: fn(&mut abi::Outputs, usize, f64),
}

/// The column of each element: `pattern` with the wheel or circuit in place of `*`.
pub fn columns(pattern: &str, count: usize) -> impl Iterator<Item = String> {
    let places: &[&str] = if count == CIRCUITS.len() {
        &CIRCUITS
    } else {
        &WHEELS
    };
    (places.iter().take(count)).map(move |place| pattern.replace('*', place))
}

impl SensorPort {
    /// The column of each element, without `sensor.`.
    pub fn columns(&self) -> impl Iterator<Item = String> {
        columns(self.column, self.field.count)
    }
}

impl CommandPort {
    /// The column of each element, without `controller.`.
    pub fn columns(&self) -> impl Iterator<Item = String> {
        columns(self.column, self.field.count)
    }
}

/// The columns of the powertrain's signals, or else of the sensors that every car has, in the order of a trace.
pub fn sensor_columns(of_powertrain: bool) -> Vec<String> {
    let mut ports = Vec::from_iter(SENSOR_PORTS);
    ports.retain(|port| port.group.is_traced_with(of_powertrain));
    ports.sort_by_key(|port| port.rank);
    let columns = ports.into_iter().flat_map(SensorPort::columns);
    columns.map(|name| format!("sensor.{name}")).collect()
}

/// How many of those columns come before the port of this `rank`.
pub const fn sensor_columns_before(rank: usize, of_powertrain: bool) -> usize {
    let (mut count, mut index) = (0, 0);
    while index < SENSOR_PORTS.len() {
        let port = &SENSOR_PORTS[index];
        if port.rank < rank && port.group.is_traced_with(of_powertrain) {
            count += port.field.count;
        }
        index += 1;
    }
    count
}

/// A number of any type that a port has, on the Rust side or the C side.
pub(crate) trait Number: Copy {
    const ELEMENT: Element;

    fn from_f64(value: f64) -> Self;
}

macro_rules! numbers {
    ($($type:ty: $element:ident, |$value:ident| $convert:expr;)*) => {$(
        impl Number for $type {
            const ELEMENT: Element = Element::$element;

            #[inline]
            fn from_f64($value: f64) -> Self {
                $convert
            }
        }
    )*};
}

numbers! {
    f64: Real, |value| value;
    u32: Unsigned, |value| value as u32;
    i32: Signed, |value| value as i32;
    u8: Flag, |value| (value != 0.0).into();
    bool: Flag, |value| value != 0.0;
}

/// The type of a field: one number, or an array of them.
pub(crate) trait Shape: Sized {
    type Number: Number;
    const COUNT: usize;

    fn from_fn(element: impl FnMut(usize) -> Self::Number) -> Self;
    fn at(&mut self, index: usize) -> &mut Self::Number;

    fn get(mut self, index: usize) -> Self::Number {
        *self.at(index)
    }
}

impl<T: Number> Shape for T {
    type Number = T;
    const COUNT: usize = 1;

    #[inline]
    fn from_fn(mut element: impl FnMut(usize) -> T) -> T {
        element(0)
    }

    #[inline]
    fn at(&mut self, _: usize) -> &mut T {
        self
    }
}

impl<T: Number, const N: usize> Shape for [T; N] {
    type Number = T;
    const COUNT: usize = N;

    #[inline]
    fn from_fn(element: impl FnMut(usize) -> T) -> Self {
        std::array::from_fn(element)
    }

    #[inline]
    fn at(&mut self, index: usize) -> &mut T {
        &mut self[index]
    }
}

/// The [`Field`] that `$structure` calls `$field`.
macro_rules! field {
    ($structure:ty, $field:ident: $type:ty, $meaning:expr) => {
        $crate::ports::Field {
            name: stringify!($field),
            element: <<$type as $crate::ports::Shape>::Number as $crate::ports::Number>::ELEMENT,
            count: <$type as $crate::ports::Shape>::COUNT,
            meaning: $meaning.trim_ascii(),
            offset: std::mem::offset_of!($structure, $field),
        }
    };
}
pub(crate) use field;
