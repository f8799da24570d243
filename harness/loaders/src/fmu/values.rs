//! The types of an FMU's variables, and their values as its functions take them.

use bytemuck::{cast_slice, cast_slice_mut};
use serde::{Deserialize, Serialize};

use super::plan::{Bound, Version};

macro_rules! kinds {
    ($($kind:ident: $type:ty, $round:expr;)*) => {
        /// How a value lies in memory. The names are those of FMI 3.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Kind {
            $($kind,)*
            Boolean,
            /// That of FMI 2, which is an `int`.
            WideBoolean,
        }

        impl Kind {
            fn of_number(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($kind) => Some(Self::$kind),)*
                    _ => None,
                }
            }

            /// The least and the most that it holds.
            pub fn range(self) -> [f64; 2] {
                match self {
                    $(Self::$kind => [<$type>::MIN as f64, <$type>::MAX as f64],)*
                    Self::Boolean | Self::WideBoolean => [0.0, 1.0],
                }
            }

            /// An integer is rounded, and stops at the ends of its range.
            fn store(self, words: &mut [u64], index: usize, value: f64) {
                match self {
                    $(Self::$kind => cast_slice_mut(words)[index] = $round(value) as $type,)*
                    Self::Boolean => cast_slice_mut(words)[index] = u8::from(value != 0.0),
                    Self::WideBoolean => cast_slice_mut(words)[index] = i32::from(value != 0.0),
                }
            }

            fn load(self, words: &[u64], index: usize) -> f64 {
                match self {
                    $(Self::$kind => cast_slice::<_, $type>(words)[index] as f64,)*
                    Self::Boolean => (Self::UInt8.load(words, index) != 0.0).into(),
                    Self::WideBoolean => (Self::Int32.load(words, index) != 0.0).into(),
                }
            }
        }
    };
}

kinds! {
    Float32: f32, std::convert::identity;
    Float64: f64, std::convert::identity;
    Int8: i8, f64::round;
    UInt8: u8, f64::round;
    Int16: i16, f64::round;
    UInt16: u16, f64::round;
    Int32: i32, f64::round;
    UInt32: u32, f64::round;
    Int64: i64, f64::round;
    UInt64: u64, f64::round;
}

impl Kind {
    /// The kind of an XML element, unless that holds no number.
    pub fn named(tag: &str, version: Version) -> Option<Self> {
        match (version, tag) {
            (Version::Two, "Real") => Some(Self::Float64),
            (Version::Two, "Integer" | "Enumeration") => Some(Self::Int32),
            (Version::Two, "Boolean") => Some(Self::WideBoolean),
            (Version::Two, _) => None,
            (Version::Three, "Enumeration") => Some(Self::Int64),
            (Version::Three, "Boolean") => Some(Self::Boolean),
            (Version::Three, _) => Self::of_number(tag),
        }
    }

    /// What the names of its `Get` and `Set` functions end in.
    pub fn in_functions(self, version: Version) -> String {
        match (version, self) {
            (Version::Two, Self::Float64) => "Real".into(),
            (Version::Two, Self::Int32) => "Integer".into(),
            (_, Self::WideBoolean) => "Boolean".into(),
            _ => format!("{self:?}"),
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }

    /// What a counter of this kind shows after `count`.
    pub fn wrapped(self, count: f64) -> f64 {
        let [least, most] = self.range();
        match count > most {
            true => (count.round() - least).rem_euclid(most - least + 1.0) + least,
            false => count,
        }
    }
}

/// The variables of one kind, which one call sets or gets.
pub struct Batch<T: 'static> {
    pub kind: Kind,
    pub references: Vec<u32>,
    pub elements: Vec<&'static T>,
    /// The values, packed from the start.
    pub words: Vec<u64>,
}

impl<T> Batch<T> {
    pub fn of(variables: impl IntoIterator<Item = &'static Bound<T>>) -> Vec<Self> {
        let mut batches: Vec<Self> = Vec::new();
        for variable in variables {
            let found = batches.iter().position(|of| of.kind == variable.kind);
            let batch = match found {
                Some(index) => &mut batches[index],
                None => batches.push_mut(Self {
                    kind: variable.kind,
                    references: Vec::new(),
                    elements: Vec::new(),
                    words: Vec::new(),
                }),
            };
            batch.references.push(variable.reference);
            batch.elements.extend(&variable.elements);
            batch.words.resize(batch.elements.len(), 0);
        }
        batches
    }

    pub fn fill(&mut self, value: impl Fn(&T, Kind) -> f64) {
        for (index, element) in self.elements.iter().enumerate() {
            (self.kind).store(&mut self.words, index, value(element, self.kind));
        }
    }

    pub fn values(&self) -> impl Iterator<Item = (&T, f64)> {
        let elements = self.elements.iter().enumerate();
        elements.map(|(index, &element)| (element, self.kind.load(&self.words, index)))
    }
}
