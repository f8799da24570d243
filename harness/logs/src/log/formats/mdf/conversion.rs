//! From a channel's raw values to physical ones.

use super::blocks::{Block, Blocks, damaged};
use super::formula::Formula;
use super::version_3;
use crate::code_text::says_unavailable;

const MAX_DEPTH: usize = 8;
/// The links of a conversion before those to its texts.
const FIXED_LINKS: usize = 4;

pub enum Conversion {
    Same,
    /// Offset and factor.
    Linear([f64; 2]),
    /// The coefficients of two parabolas, from the square down, whose quotient it is.
    Rational([f64; 6]),
    Algebraic(Formula),
    /// Raw and physical values. Beyond its ends it is flat.
    Table {
        points: Vec<[f64; 2]>,
        interpolates: bool,
    },
    /// Sorted by their lower ends, and what applies outside them.
    Ranges(Vec<Range>, Box<Self>),
    /// No sample, unless [`Self::settle_texts`] finds that it names a state.
    Text {
        says_unavailable: bool,
    },
}

pub struct Range {
    ends: [f64; 2],
    includes_upper: bool,
    conversion: Conversion,
}

impl Conversion {
    /// The conversion at `address`, and the unit that it gives.
    pub fn read(
        blocks: &mut Blocks,
        address: u64,
        is_float: bool,
    ) -> Result<(Self, String), String> {
        if blocks.is_version_3 {
            return version_3::conversion(blocks, address, is_float);
        }
        let mut reader = Reader {
            blocks,
            is_float,
            unit: String::new(),
        };
        let conversion = match reader.conversion(address, 0)? {
            Self::Text { .. } => Self::Same,
            conversion => conversion,
        };
        Ok((conversion, reader.unit))
    }

    pub fn text(text: &str) -> Self {
        Self::Text {
            says_unavailable: says_unavailable(text),
        }
    }

    pub fn formula(text: &str) -> Result<Self, String> {
        let unknown = || format!("the formula `{text}` is not understood");
        Formula::parse(text)
            .map(Self::Algebraic)
            .ok_or_else(unknown)
    }

    /// Raw and physical values take turns in `values`.
    pub fn table(values: &[f64], interpolates: bool) -> Self {
        let mut points = values.as_chunks().0.to_vec();
        points.sort_by(|a: &[f64; 2], b| a[0].total_cmp(&b[0]));
        Self::Table {
            points,
            interpolates,
        }
    }

    /// A range of floats leaves out its upper end.
    pub fn ranges(
        rows: impl Iterator<Item = ([f64; 2], Self)>,
        otherwise: Self,
        is_float: bool,
    ) -> Self {
        let mut ranges = Vec::from_iter(rows.map(|(ends, conversion)| Range {
            ends,
            includes_upper: !is_float || ends[0] == ends[1],
            conversion,
        }));
        ranges.sort_by(|a, b| a.ends[0].total_cmp(&b.ends[0]));
        Self::Ranges(ranges, Box::new(otherwise))
    }

    /// Among the values of a quantity, a text such as "not available" is no sample. In a channel of
    /// states, such as gears, it names a code, which stays.
    pub fn settle_texts(&mut self, file_has_unit: bool, signal_has_unit: bool) {
        let (mut has_numbers, mut is_scaled) = (false, false);
        self.for_each_leaf(false, &mut |leaf, _| {
            has_numbers |= !matches!(leaf, Self::Text { .. });
            is_scaled |= !matches!(
                leaf,
                Self::Text { .. } | Self::Same | Self::Linear([0.0, 1.0])
            );
        });
        self.for_each_leaf(false, &mut |leaf, is_default| {
            let &mut Self::Text { says_unavailable } = leaf else {
                return;
            };
            let is_missing = match has_numbers {
                true => is_scaled || file_has_unit || signal_has_unit || says_unavailable,
                false => file_has_unit && !is_default,
            };
            if !is_missing {
                *leaf = Self::Same;
            }
        });
    }

    fn for_each_leaf(&mut self, is_default: bool, visit: &mut impl FnMut(&mut Self, bool)) {
        let Self::Ranges(ranges, otherwise) = self else {
            return visit(self, is_default);
        };
        for range in ranges {
            range.conversion.for_each_leaf(false, visit);
        }
        otherwise.for_each_leaf(true, visit);
    }

    #[inline]
    pub fn apply(&self, raw: f64) -> f64 {
        match self {
            Self::Same => raw,
            Self::Text { .. } => f64::NAN,
            Self::Linear([offset, factor]) => raw * factor + offset,
            Self::Rational([a, b, c, d, e, f]) => {
                (a * raw * raw + b * raw + c) / (d * raw * raw + e * raw + f)
            }
            Self::Algebraic(formula) => formula.at(raw),
            _ if raw.is_nan() => raw,
            Self::Table {
                points,
                interpolates,
            } => look_up(points, *interpolates, raw),
            Self::Ranges(ranges, otherwise) => {
                let started = &ranges[..ranges.partition_point(|range| range.ends[0] <= raw)];
                let within = started.last().filter(|range| {
                    raw < range.ends[1] || raw == range.ends[1] && range.includes_upper
                });
                (within.map_or(&**otherwise, |range| &range.conversion)).apply(raw)
            }
        }
    }
}

fn look_up(points: &[[f64; 2]], interpolates: bool, raw: f64) -> f64 {
    let above = points.partition_point(|point| point[0] <= raw);
    let [x0, y0] = points[above.saturating_sub(1)];
    match points.get(above).filter(|_| above > 0) {
        Some([x1, y1]) if interpolates => y0 + (y1 - y0) * (raw - x0) / (x1 - x0),
        Some([x1, y1]) if x1 - raw < raw - x0 => *y1,
        _ => y0,
    }
}

struct Reader<'a> {
    blocks: &'a mut Blocks,
    is_float: bool,
    /// The first that any of the nested conversions states.
    unit: String,
}

impl Reader<'_> {
    /// No link is an empty text.
    fn conversion(&mut self, address: u64, depth: usize) -> Result<Conversion, String> {
        if address == 0 {
            return Ok(Conversion::text(""));
        } else if depth > MAX_DEPTH {
            return Err(format!("it nests more than {MAX_DEPTH} deep"));
        }
        let heading = self.blocks.heading(address, &[b"CC", b"TX", b"MD"])?;
        if &heading.id != b"CC" {
            return Ok(Conversion::text(&self.blocks.text(address)?));
        }
        let block = self.blocks.content(&heading)?;
        if self.unit.is_empty() {
            self.unit = self.blocks.text(block.link(1))?;
        }
        let words = block.data.get(24..).unwrap_or_default().as_chunks().0;
        let words = words.iter().take(block.field::<2>(6) as usize);
        let values = Vec::from_iter(words.copied().map(f64::from_le_bytes));
        // Conversions may share one another, and each use takes far more room than the block.
        (self.blocks).spend((values.len() * size_of::<Range>()) as u64)?;
        let kind = block.field::<1>(0);
        Ok(match (kind, &values[..]) {
            // The last gives texts for single bits.
            (0 | 11, _) => Conversion::Same,
            (1, &[offset, factor, ..]) => Conversion::Linear([offset, factor]),
            (2, _) if let Some(&all) = values.first_chunk() => Conversion::Rational(all),
            (3, _) => Conversion::formula(&self.blocks.text(block.link(FIXED_LINKS))?)?,
            (4 | 5, [_, _, ..]) => Conversion::table(&values, kind == 4),
            (6, [rows @ .., otherwise]) => {
                let constant = |value| Conversion::Linear([value, 0.0]);
                let rows = rows.as_chunks().0.iter();
                let rows = rows.map(|&[lower, upper, value]| ([lower, upper], constant(value)));
                Conversion::ranges(rows, constant(*otherwise), self.is_float)
            }
            (7, keys) => self.with_texts(&block, keys.iter().map(|&key| [key; 2]), depth)?,
            (8, ends) => self.with_texts(&block, ends.as_chunks().0.iter().copied(), depth)?,
            _ => return Err(damaged(format_args!("type {kind} gives no numbers"))),
        })
    }

    /// Each range has a text or a conversion.
    fn with_texts(
        &mut self,
        block: &Block,
        ends: impl ExactSizeIterator<Item = [f64; 2]>,
        depth: usize,
    ) -> Result<Conversion, String> {
        let links = (0..=ends.len()).map(|index| block.link(FIXED_LINKS + index));
        let each = links.map(|link| self.conversion(link, depth + 1));
        let mut each = each.collect::<Result<Vec<_>, _>>()?.into_iter();
        let otherwise = each.next_back().expect("there is one more than ranges");
        Ok(Conversion::ranges(ends.zip(each), otherwise, self.is_float))
    }
}
