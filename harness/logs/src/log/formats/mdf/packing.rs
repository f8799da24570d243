//! Compressed blocks, whose records may have been transposed first.

use std::array::from_fn;
use std::io::{self, Read};

/// The `size` bytes that `packed` holds, in place of what `bytes` had. `None` for an unknown method.
pub fn unpack(method: u8, packed: &[u8], size: u64, bytes: &mut Vec<u8>) -> Option<io::Result<()>> {
    // Each method has a second number for records that were transposed first.
    let unpacker: Box<dyn Read> = match method / 2 {
        0 => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        1 => match ruzstd::decoding::StreamingDecoder::new(packed) {
            Ok(decoder) => Box::new(decoder),
            Err(cause) => return Some(Err(io::Error::other(cause))),
        },
        2 => Box::new(lz4_flex::frame::FrameDecoder::new(packed)),
        _ => return None,
    };
    bytes.clear();
    bytes.reserve(size as usize);
    Some(match unpacker.take(size + 1).read_to_end(bytes) {
        Ok(count) if count as u64 == size => Ok(()),
        Ok(_) => Err(io::Error::other("the data is not of its stated size")),
        Err(cause) => Err(cause),
    })
}

/// Hands `take` the records of `width` bytes in their order, about `piece_bytes` at a time.
///
/// `bytes` has the first bytes of all records, then the second, and so on. What makes no whole
/// record follows.
pub fn transpose_back<E>(
    bytes: &[u8],
    width: usize,
    piece_bytes: usize,
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let count = bytes.len().checked_div(width).unwrap_or(0);
    let (per_piece, mut piece) = (piece_bytes.div_ceil(width.max(1)), Vec::new());
    for first in (0..count).step_by(per_piece) {
        piece.resize(per_piece.min(count - first) * width, 0);
        gather(&bytes[first..], count, &mut piece, width);
        take(&piece)?;
    }
    take(&bytes[count * width..])
}

/// Fills `records` from `planes`, in which the bytes of one record lie `stride` apart.
fn gather(planes: &[u8], stride: usize, records: &mut [u8], width: usize) {
    let count = records.len() / width;
    if count < 8 || width < 8 {
        for byte in 0..width {
            for (record, &value) in records
                .chunks_exact_mut(width)
                .zip(&planes[byte * stride..])
            {
                record[byte] = value;
            }
        }
        return;
    }
    // In squares of eight by eight bytes. The last overlaps the one before it.
    let eights = |length: usize| (0..length.div_ceil(8)).map(move |at| (8 * at).min(length - 8));
    for byte in eights(width) {
        let planes: [&[u8]; 8] = from_fn(|plane| &planes[(byte + plane) * stride..][..count]);
        for first in eights(count) {
            let word = |plane: usize| planes[plane][first..first + 8].try_into().expect("8 bytes");
            let square = transposed(from_fn(|plane| u64::from_le_bytes(word(plane))));
            for (record, word) in square.into_iter().enumerate() {
                let start = (first + record) * width + byte;
                records[start..start + 8].copy_from_slice(&word.to_le_bytes());
            }
        }
    }
}

/// Eight rows of eight bytes: swaps the corners of squares of two, then four, then eight.
#[inline(always)]
fn transposed(mut rows: [u64; 8]) -> [u64; 8] {
    for (half, tops, left) in [
        (1, [0, 2, 4, 6], 0x00ff_00ff_00ff_00ff),
        (2, [0, 1, 4, 5], 0x0000_ffff_0000_ffff),
        (4, [0, 1, 2, 3], 0x0000_0000_ffff_ffff),
    ] {
        for top in tops {
            let difference = (rows[top] >> (8 * half) ^ rows[top + half]) & left;
            rows[top] ^= difference << (8 * half);
            rows[top + half] ^= difference;
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_of_any_width_and_number_come_back_in_order() {
        for width in [1, 3, 7, 8, 9, 16, 21] {
            for length in [0, 5, 64, 200, 1001] {
                let records = Vec::from_iter((0..length).map(|at| (at % 251) as u8));
                let (count, mut stored) = (length / width, records.clone());
                for at in 0..count * width {
                    stored[at % width * count + at / width] = records[at];
                }
                let mut found = Vec::new();
                transpose_back(&stored, width, 250, |piece| {
                    io::Write::write_all(&mut found, piece)
                })
                .unwrap();
                assert_eq!(found, records, "{length} bytes in records of {width}");
            }
        }
    }
}
