//! Channels that are arrays: where each element lies in a record.

use super::blocks::Blocks;

const MAX_DIMENSIONS: usize = 8;
const MAX_ELEMENTS: u64 = 1 << 30;
/// All elements are in one record. Other arrays give each a group of its own.
const IN_ONE_RECORD: u64 = 0;
/// The first index runs fastest.
const INVERSE_LAYOUT: u64 = 1 << 6;

#[derive(Clone)]
pub struct Shape(Vec<Dimension>);

#[derive(Clone, Copy)]
struct Dimension {
    size: usize,
    /// From one index to the next: in bytes of the record, and in invalidation bits.
    steps: [isize; 2],
}

impl Shape {
    /// That of the array at `address`, with the arrays that are its elements. `None` for anything else.
    pub fn read(blocks: &mut Blocks, mut address: u64) -> Result<Option<Self>, String> {
        let (mut dimensions, mut elements) = (Vec::new(), 1_u64);
        while address != 0 {
            if blocks.bytes(address, 4)? != b"##CA" {
                return Ok(None);
            }
            let block = blocks.block(address, b"CA")?;
            let count = block.field::<2>(2) as usize;
            let is_too_deep = count == 0 || dimensions.len() + count > MAX_DIMENSIONS;
            if block.field::<1>(1) != IN_ONE_RECORD || is_too_deep {
                return Ok(None);
            }
            let is_inverse = block.field::<4>(4) & INVERSE_LAYOUT != 0;
            let mut steps = [8, 12].map(|at| block.field::<4>(at) as i32 as isize);
            // From the index that runs fastest.
            let mut added = Vec::new();
            for place in (0..count).map(|at| if is_inverse { at } else { count - 1 - at }) {
                let size = block.field::<8>(16 + 8 * place);
                elements = elements.saturating_mul(size);
                if !(1..=MAX_ELEMENTS).contains(&elements) {
                    return Ok(None);
                }
                let size = size as usize;
                added.push(Dimension { size, steps });
                steps = steps.map(|step| step.saturating_mul(size as isize));
            }
            if !is_inverse {
                added.reverse();
            }
            dimensions.extend(added);
            address = block.link(0);
        }
        Ok((!dimensions.is_empty()).then_some(Self(dimensions)))
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|dimension| dimension.size).product()
    }

    /// The number of the element with these `subscripts`.
    pub fn element(&self, subscripts: &[usize]) -> Option<usize> {
        let mut each = self.0.iter().zip(subscripts);
        let number = each.try_fold(0, |number, (dimension, &index)| {
            (index < dimension.size).then(|| number * dimension.size + index)
        });
        number.filter(|_| subscripts.len() == self.0.len())
    }

    fn indices(&self, element: usize) -> impl Iterator<Item = (Dimension, usize)> {
        let mut within = self.count();
        self.0.iter().map(move |&dimension| {
            within /= dimension.size;
            (dimension, element / within % dimension.size)
        })
    }

    /// As in `[2][0]`.
    pub fn subscripts(&self, element: usize) -> String {
        String::from_iter(self.indices(element).map(|(_, index)| format!("[{index}]")))
    }

    /// How many bytes and invalidation bits an element lies after the first.
    pub fn offsets(&self, element: usize) -> [isize; 2] {
        [0, 1].map(|kind| {
            let parts = (self.indices(element))
                .map(|(dimension, index)| dimension.steps[kind].saturating_mul(index as isize));
            parts.fold(0, isize::saturating_add)
        })
    }
}

/// The name and the subscripts in `name[2][0]`.
pub fn split_subscripts(mut name: &str) -> (&str, Vec<usize>) {
    let mut subscripts = Vec::new();
    while let Some((before, index)) = name
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once('['))
        && let Ok(index) = index.parse()
    {
        subscripts.insert(0, index);
        name = before;
    }
    (name, subscripts)
}
