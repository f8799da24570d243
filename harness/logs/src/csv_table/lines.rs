//! What one pass over the lines of a table's file tells, before any is split into cells.

use brakebench_text::{Error, TextFile};

/// Ten thousand long names fit. A line takes many times its size when it is split into cells.
const MAX_LINE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Lines {
    /// How many hold anything.
    pub filled: usize,
    /// The length of the text, if its last line has no end.
    pub open_end: Option<usize>,
}

impl Lines {
    /// Refuses a line that is too long.
    pub fn of(file: &TextFile) -> Result<Self, Error> {
        let (mut text, mut filled) = (file.text_from(0)?, 0);
        let (mut line_start, mut offset) = (0, 0);
        loop {
            let piece = text.fill_buf().map_err(|cause| file.unreadable(&cause))?;
            let (length, piece_start) = (piece.len(), offset);
            offset += length;
            let ends = memchr::memchr2_iter(b'\n', b'\r', piece).map(|at| piece_start + at);
            for end in ends.chain((length == 0).then_some(offset)) {
                if end - line_start > MAX_LINE_BYTES {
                    let cause = format!("a line may have at most {MAX_LINE_BYTES} bytes");
                    return Err(file.at(line_start).error(cause));
                }
                filled += usize::from(end > line_start);
                if length == 0 {
                    let open_end = (end > line_start).then_some(end);
                    return Ok(Self { filled, open_end });
                }
                line_start = end + 1;
            }
            text.consume(length);
        }
    }
}
