//! Vector's ASC files. Among many other events, they have classic and FD frames:
//!
//! ```text
//! 1.250000 1  18FEF100x  Rx   d 4 11 22 33 44  Length = 240015 BitCount = 124 ID = 419361024x
//! 1.250000 CANFD   1 Rx  123  WheelSpeeds  1 0 9 12 11 22 33 44 55 66 77 88 99 aa bb cc  102203 …
//! ```

use super::decoder::{Bus, Frame};
use super::lines::Dialect;
use super::words::{self, BAD_DATA, BAD_LENGTH, BAD_TIME, Fault, Words, is_direction, number};
use crate::dbc::{MAX_FRAME_BYTES, frame_id};

const NO_DIRECTION: Fault = "this frame has no `Rx` or `Tx` after its id";
const NAMED: Fault = "this frame has a name in place of its id; export the log with numeric ids";

#[derive(Default)]
pub struct Asc {
    is_decimal: bool,
    /// The time so far, if each stamp counts from the event before it.
    elapsed_ns: Option<i64>,
    is_in_block: bool,
}

/// The bus, id and data of a frame.
type Parts<'a> = Option<(u64, u32, &'a [u8])>;

fn is(word: &[u8], text: &str) -> bool {
    word.eq_ignore_ascii_case(text.as_bytes())
}

#[inline]
fn id_of(word: &[u8], radix: u8) -> Result<u32, Fault> {
    Ok(match word {
        [digits @ .., b'x' | b'X'] => frame_id(words::id(digits, radix)?, true),
        digits => frame_id(words::id(digits, radix)?, false),
    })
}

impl Asc {
    fn radix(&self) -> u8 {
        if self.is_decimal { 10 } else { 16 }
    }

    fn read_setting(&mut self, first: &[u8], mut words: Words<'_>) {
        if is(first, "base") {
            self.is_decimal = is(words.word(), "dec");
            self.elapsed_ns = words.any(|word| is(word, "relative")).then_some(0);
        } else if is(words.word(), "triggerblock") {
            self.is_in_block = is(first, "begin");
        }
    }

    #[inline]
    fn classic<'a>(
        &self,
        bus: u64,
        mut words: Words<'_>,
        data: &'a mut [u8; MAX_FRAME_BYTES],
    ) -> Result<Parts<'a>, Fault> {
        let name = words.word();
        let way = words.word();
        if !is_direction(way) {
            let is_id = name.is_empty() || id_of(name, self.radix()).is_ok();
            return if is_id && !is(way, "txrq") {
                Err(NO_DIRECTION)
            } else {
                Ok(None)
            };
        }
        match words.word() {
            b"d" | b"D" => {}
            b"r" | b"R" => return Ok(None),
            _ => return Err(BAD_DATA),
        }
        // Some tools write a long FD frame in this way too, with its length in place of a code.
        let code = number(words.word(), self.radix()).ok_or(BAD_LENGTH)?;
        let length = if code < 16 { code.min(8) } else { code };
        let data = words.bytes(length, self.radix(), data)?;
        if self.is_decimal && words.0.is_empty() {
            return Err(BAD_DATA);
        }
        // A message's name, such as `ACC`, may look like an id. The number then ends the line.
        let id = match name[0].is_ascii_digit() {
            true => id_of(name, self.radix())?,
            false => match words.find(|word| *word == b"ID").and(words.nth(1)) {
                Some(id) => id_of(id, 10)?,
                None if name.len() > 2 && !name.ends_with(b"x") => return Err(NAMED),
                None => id_of(name, self.radix()).map_err(|_| NAMED)?,
            },
        };
        Ok(Some((bus, id, data)))
    }

    fn flexible<'a>(
        &self,
        mut words: Words<'_>,
        data: &'a mut [u8; MAX_FRAME_BYTES],
    ) -> Result<Parts<'a>, Fault> {
        let (bus, pair) = (number(words.word(), 10), [words.word(), words.word()]);
        let id = match pair {
            [way, id] | [id, way] if is_direction(way) && !is(id, "errorframe") => id,
            _ => return Ok(None),
        };
        // An optional name, then the switch of bit rate, the error state and the length code.
        let has_name = number(words.word(), 10).is_none();
        let length = words.nth(2 + usize::from(has_name));
        let length = length.and_then(|word| number(word, 10)).ok_or(BAD_LENGTH)?;
        let (id, data) = (
            id_of(id, self.radix())?,
            words.bytes(length, self.radix(), data)?,
        );
        // A remote frame is written with no bytes.
        Ok(bus.filter(|_| length > 0).map(|bus| (bus, id, data)))
    }
}

impl Dialect for Asc {
    const NAME: &str = "Vector ASC";

    fn is_typical(line: &[u8]) -> bool {
        let mut words = Words(line);
        let [first, second] = [words.word(), words.word()];
        is(first, "base") && (is(second, "hex") || is(second, "dec"))
            || matches!(Self::default().read(line, &mut [0; _]), Ok(Some(_)))
    }

    #[inline]
    fn read<'a>(
        &mut self,
        line: &'a [u8],
        data: &'a mut [u8; MAX_FRAME_BYTES],
    ) -> Result<Option<Frame<'a>>, Fault> {
        let mut words = Words(line);
        let first = words.word();
        let Some(mut time_ns) = words::time_ns(first, 9) else {
            self.read_setting(first, words);
            let is_frame = !first.starts_with(b"//") && words.take(5).any(is_direction);
            return if is_frame { Err(BAD_TIME) } else { Ok(None) };
        };
        if let Some(elapsed_ns) = &mut self.elapsed_ns {
            *elapsed_ns = elapsed_ns.saturating_add(time_ns);
            time_ns = *elapsed_ns;
        }
        let parts = match words.word() {
            word if let Some(bus) = number(word, 10) => self.classic(bus, words, data)?,
            word if is(word, "canfd") => self.flexible(words, data)?,
            _ => None,
        };
        if parts.is_none() && !line.ends_with(b"\n") {
            return Err(BAD_DATA);
        }
        Ok(parts.map(|(bus, id, data)| Frame {
            time_ns,
            bus: Bus::Numbered(bus),
            id,
            data,
        }))
    }

    fn is_unfinished(&self) -> bool {
        self.is_in_block
    }
}
