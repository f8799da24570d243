//! PEAK's TRC files, from version 1.0 on. Later ones list their columns by letters:
//!
//! ```text
//! ;$COLUMNS=N,O,T,B,I,d,R,L,D
//!       1      1250.000 DT 1      0123 Rx -  4    11 22 33 44
//! ```

use super::decoder::{Bus, Frame};
use super::fd_length;
use super::lines::Dialect;
use super::words::{self, BAD_LENGTH, BAD_TIME, Fault, Words, is_direction, number};
use crate::dbc::{MAX_FRAME_BYTES, frame_id};

/// The columns of each version that does not list them. In version 1, the frame's number and a
/// bracket come before them.
const COLUMNS: [(&[u8], &[u8]); 5] = [
    (b"1.0", b"OIlD"),
    (b"1.1", b"OTIlD"),
    (b"1.2", b"OBTIlD"),
    (b"1.3", b"OBTIRlD"),
    (b"2.0", b"NOTIdlD"),
];
const VERSION: &[u8] = b";$FILEVERSION=";
/// The id under which version 1.0 reports the state of the bus.
const STATUS_ID: u32 = u32::MAX;

pub struct Trc {
    columns: Vec<u8>,
    is_version_1: bool,
}

impl Default for Trc {
    fn default() -> Self {
        Self {
            columns: COLUMNS[0].1.into(),
            is_version_1: true,
        }
    }
}

impl Trc {
    fn read_setting(&mut self, line: &[u8]) {
        if let Some(version) = line.strip_prefix(VERSION).map(<[u8]>::trim_ascii) {
            let known = COLUMNS.iter().find(|(known, _)| *known == version);
            self.columns = known.map_or(Vec::new(), |(_, columns)| columns.to_vec());
            self.is_version_1 = version.starts_with(b"1");
        } else if let Some(letters) = line.strip_prefix(b";$COLUMNS=") {
            self.columns = Vec::from_iter(letters.iter().copied().filter(u8::is_ascii_alphabetic));
        }
    }
}

impl Dialect for Trc {
    const NAME: &str = "PCAN TRC";

    fn is_typical(line: &[u8]) -> bool {
        line.starts_with(VERSION) || matches!(Self::default().read(line, &mut [0; _]), Ok(Some(_)))
    }

    #[inline]
    fn read<'a>(
        &mut self,
        line: &'a [u8],
        data: &'a mut [u8; MAX_FRAME_BYTES],
    ) -> Result<Option<Frame<'a>>, Fault> {
        let mut words = Words(line.trim_ascii_start());
        if words.0.first().is_none_or(|&first| first == b';') {
            self.read_setting(words.0);
            return Ok(None);
        } else if self.is_version_1 {
            let digits = words.0.iter().take_while(|byte| byte.is_ascii_digit());
            let rest = words.0[digits.count()..].strip_prefix(b")");
            words.0 = rest.ok_or("this line does not start with the number of a frame")?;
        }
        let (mut time_ns, mut bus, mut id, mut length, mut is_fd) = (None, 1, None, None, false);
        for &column in self.columns.iter().take_while(|&&column| column != b'D') {
            match (column, words.word()) {
                (b'O', word) => time_ns = Some(words::time_ns(word, 6).ok_or(BAD_TIME)?),
                (b'T', b"FD" | b"FB" | b"FE" | b"BI") => is_fd = true,
                (b'T', word) if word == b"DT" || is_direction(word) => {}
                // Remote frames, errors, states of the bus and users' events.
                (b'T', b"Warng" | b"Error" | [b'A'..=b'Z', b'A'..=b'Z']) => return Ok(None),
                (b'T', _) => return Err("this line has no readable type"),
                (b'B', word) => bus = number(word, 10).ok_or("this frame has no readable bus")?,
                (b'I', word) => match words::id(word, 16)? {
                    STATUS_ID => return Ok(None),
                    number => id = Some(frame_id(number, word.len() > 4)),
                },
                (b'l' | b'L', word) => {
                    length = Some(match number(word, 10).ok_or(BAD_LENGTH)? {
                        code if column == b'L' && is_fd => fd_length(code) as u64,
                        bytes if is_fd => bytes,
                        code => code.min(8),
                    });
                }
                _ => {}
            }
        }
        let (Some(time_ns), Some(id), Some(length)) = (time_ns, id, length) else {
            return Err("the file's header does not say which columns hold time, id and length");
        };
        let rest = words.0.trim_ascii_start();
        if rest.starts_with(b"RTR") || rest.starts_with(b"ERROR") {
            return Ok(None);
        }
        Ok(Some(Frame {
            time_ns,
            bus: Bus::Numbered(bus),
            id,
            data: words.bytes(length, 16, data)?,
        }))
    }
}
