//! What `candump` of Linux's can-utils writes, to a log file or to the screen:
//!
//! ```text
//! (1700000000.250000) can0 123#11223344
//! (1700000000.250000)  can0  123   [4]  11 22 33 44
//! ```

use chrono::NaiveDateTime;

use super::decoder::{Bus, Frame};
use super::lines::Dialect;
use super::words::{self, BAD_DATA, BAD_LENGTH, BAD_TIME, Fault, Words, is_direction, number};
use crate::dbc::{MAX_FRAME_BYTES, frame_id};

/// In the id of an error frame.
const ERROR: u32 = 1 << 29;
/// The size of an interface's name in Linux is 16, but other tools write longer ones.
const MAX_BUS_BYTES: usize = 64;

#[derive(Default)]
pub struct Candump {
    has_begun: bool,
}

/// A line's time stamp without its brackets, and the rest.
#[inline]
fn stamped(line: &[u8]) -> Option<(&[u8], Words<'_>)> {
    let rest = line.trim_ascii_start().strip_prefix(b"(")?;
    let end = rest.iter().position(|&byte| byte == b')')?;
    Some((&rest[..end], Words(&rest[end + 1..])))
}

/// As `-t A` writes it.
fn date_ns(stamp: &[u8]) -> Option<i64> {
    let time = NaiveDateTime::parse_from_str(str::from_utf8(stamp).ok()?, "%Y-%m-%d %H:%M:%S%.f");
    time.ok()?.and_utc().timestamp_nanos_opt()
}

fn bracketed(word: &[u8]) -> Option<u64> {
    number(word.strip_prefix(b"[")?.strip_suffix(b"]")?, 10)
}

/// The bytes after the `#`. `None` for a remote frame, and for one of CAN XL.
#[inline]
fn packed<'a>(text: &[u8], data: &'a mut [u8]) -> Result<Option<&'a [u8]>, Fault> {
    let mut digits = match text {
        [b'R' | b'r', ..] | [_, _, b':', ..] => return Ok(None),
        // CAN FD, with a digit of flags.
        [b'#', _, digits @ ..] => digits,
        // A classic frame's length code may be above 8.
        [digits @ .., b'_', _] | digits => digits,
    };
    let mut length = 0;
    while !digits.is_empty() {
        let (pair, rest) = digits.split_first_chunk::<2>().ok_or(BAD_DATA)?;
        *data.get_mut(length).ok_or(BAD_LENGTH)? = number(pair, 16).ok_or(BAD_DATA)? as u8;
        (digits, length) = (rest.strip_prefix(b".").unwrap_or(rest), length + 1);
    }
    Ok(Some(&data[..length]))
}

/// The word with the id, after those that `-x` adds.
#[inline]
fn id_word<'a>(words: &mut Words<'a>) -> &'a [u8] {
    match words.word() {
        word if is_direction(word) => words.nth(2).unwrap_or_default(),
        word => word,
    }
}

impl Dialect for Candump {
    const NAME: &str = "candump";

    fn is_typical(line: &[u8]) -> bool {
        let stamp = stamped(line);
        let mut words = stamp.map_or(Words(line), |(_, words)| words);
        let word = words.next().map_or(&[][..], |_bus| id_word(&mut words));
        let is_id = |id: &[u8]| [3, 8].contains(&id.len()) && number(id, 16).is_some();
        match word.iter().position(|&byte| byte == b'#') {
            Some(mark) => stamp.is_some() && is_id(&word[..mark]),
            None => is_id(word) && bracketed(words.word()).is_some(),
        }
    }

    #[inline]
    fn read<'a>(
        &mut self,
        line: &'a [u8],
        data: &'a mut [u8; MAX_FRAME_BYTES],
    ) -> Result<Option<Frame<'a>>, Fault> {
        let Some((stamp, mut words)) = stamped(line) else {
            // Comments, the details of an error, and counts of lost frames.
            let remarks = [&b"#"[..], b"\t", b"DROPCOUNT"];
            let is_remark = remarks.iter().any(|start| line.starts_with(start));
            return match line.trim_ascii().is_empty() || is_remark || !self.has_begun {
                _ if Self::is_typical(line) => {
                    Err("this frame has no time stamp; record with `candump -l` or `-t a`")
                }
                true => Ok(None),
                false => Err(BAD_TIME),
            };
        };
        self.has_begun = true;
        let time_ns = (words::time_ns(stamp, 9).or_else(|| date_ns(stamp))).ok_or(BAD_TIME)?;
        let (bus, word) = (words.word(), id_word(&mut words));
        if !bus.is_ascii() || bus.len() > MAX_BUS_BYTES {
            return Err("this frame has no readable name of a bus");
        }
        let (digits, data) = match word.iter().position(|&byte| byte == b'#') {
            Some(mark) => (&word[..mark], packed(&word[mark + 1..], data)?),
            None => match bracketed(words.word()).ok_or(BAD_LENGTH)? {
                _ if words.0.trim_ascii_start().starts_with(b"remote") => (word, None),
                length => (word, Some(words.bytes(length, 16, data)?)),
            },
        };
        let id = words::id(digits, 16)?;
        Ok(data.filter(|_| id & ERROR == 0).map(|data| Frame {
            time_ns,
            bus: Bus::Named(bus),
            id: frame_id(id, digits.len() > 3),
            data,
        }))
    }
}
