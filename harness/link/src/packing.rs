//! Leaves out the words of a structure that have their default value, as most have in most ticks.
//!
//! A mask byte says which of the next eight words follow. No frame depends on an earlier one.

pub const WORD_BYTES: usize = 4;
const GROUP_BYTES: usize = 8 * WORD_BYTES;

/// The words of `structure` that are not zero.
pub fn pack(structure: &[u8]) -> Vec<u8> {
    let mut packed = Vec::with_capacity(structure.len());
    for group in structure.chunks(GROUP_BYTES) {
        let mask_place = packed.len();
        packed.push(0);
        for (bit, word) in group.chunks(WORD_BYTES).enumerate() {
            if word != [0; WORD_BYTES] {
                packed[mask_place] |= 1 << bit;
                packed.extend(word);
            }
        }
    }
    packed
}

/// Lays the words of `packed` over the defaults in `structure`. Returns what follows them, unless
/// they do not fit it.
pub fn unpack<'a>(mut packed: &'a [u8], structure: &mut [u8]) -> Option<&'a [u8]> {
    for group in structure.chunks_mut(GROUP_BYTES) {
        let mask = *packed.split_off_first()?;
        for bit in (0..8).filter(|bit| mask >> bit & 1 == 1) {
            let word = group.get_mut(bit * WORD_BYTES..(bit + 1) * WORD_BYTES)?;
            word.copy_from_slice(packed.split_off(..WORD_BYTES)?);
        }
    }
    Some(packed)
}
