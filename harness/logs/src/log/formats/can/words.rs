//! The words and numbers in a line of a CAN log. They are bytes, as comments come in any encoding.

use crate::dbc::MAX_FRAME_BYTES;

/// What is wrong with a line.
pub type Fault = &'static str;

pub const BAD_TIME: Fault = "this line has no readable time stamp";
pub const BAD_ID: Fault = "this frame has no readable id";
pub const BAD_LENGTH: Fault = "this frame has no readable length of up to 64 bytes";
pub const BAD_DATA: Fault = "the data of this frame is damaged or cut short";

/// What is left of a line.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a [u8]);

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.0.trim_ascii_start();
        let length = rest.iter().position(u8::is_ascii_whitespace);
        let word;
        (word, self.0) = rest.split_at(length.unwrap_or(rest.len()));
        (!word.is_empty()).then_some(word)
    }
}

impl<'a> Words<'a> {
    /// The next, which is empty at the end of the line.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.next().unwrap_or_default()
    }

    /// The next `length` words as bytes, in `data`.
    #[inline]
    pub fn bytes<'d>(
        &mut self,
        length: u64,
        radix: u8,
        data: &'d mut [u8; MAX_FRAME_BYTES],
    ) -> Result<&'d [u8], Fault> {
        let data = data.get_mut(..length as usize).ok_or(BAD_LENGTH)?;
        for byte in &mut *data {
            let word = self.word();
            // A lone digit at the very end is half of a byte.
            let is_whole = word.len() > 1 || !self.0.is_empty();
            let value = number(word, radix).filter(|_| is_whole);
            *byte = (value.and_then(|value| value.try_into().ok())).ok_or(BAD_DATA)?;
        }
        Ok(data)
    }
}

/// The value of each byte as a digit, or 255.
const DIGITS: [u8; 256] = {
    let (mut digits, mut byte) = ([u8::MAX; 256], 0);
    while byte < 128 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            digits[byte] = digit as u8;
        }
        byte += 1;
    }
    digits
};

/// A whole number of up to 15 digits.
#[inline]
pub fn number(word: &[u8], radix: u8) -> Option<u64> {
    let (mut value, mut highest) = (0_u64, 0);
    for &byte in word {
        let digit = DIGITS[usize::from(byte)];
        value = (value.wrapping_mul(radix.into())).wrapping_add(digit.into());
        highest = highest.max(digit);
    }
    (highest < radix && (1..=15).contains(&word.len())).then_some(value)
}

#[inline]
pub fn id(word: &[u8], radix: u8) -> Result<u32, Fault> {
    (number(word, radix).and_then(|id| id.try_into().ok())).ok_or(BAD_ID)
}

/// A time with or without decimals, whose unit has 10^`places` nanoseconds.
#[inline]
pub fn time_ns(word: &[u8], places: u32) -> Option<i64> {
    let (sign, word) = word.strip_prefix(b"-").map_or((1, word), |rest| (-1, rest));
    let (whole, fraction) = match word.iter().position(|byte| b".,".contains(byte)) {
        Some(mark) => (&word[..mark], &word[mark + 1..]),
        None => (word, &b"0"[..]),
    };
    let fraction = &fraction[..fraction.len().min(places as usize)];
    let part_ns = number(fraction, 10)? as i64 * 10_i64.pow(places - fraction.len() as u32);
    let whole_ns = (number(whole, 10)? as i64).checked_mul(10_i64.pow(places))?;
    Some(sign * whole_ns.checked_add(part_ns)?)
}

pub fn is_direction(word: &[u8]) -> bool {
    word.eq_ignore_ascii_case(b"rx") || word.eq_ignore_ascii_case(b"tx")
}
