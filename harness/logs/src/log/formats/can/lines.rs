//! CAN logs that are text, read a line at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::marker::PhantomData;
use std::path::Path;

use brakebench_text::{Error, Kind, Origin, excerpt, read_text};

use super::FrameFormat;
use super::decoder::{Decoder, Frame};
use super::words::Fault;
use crate::MAX_CSV_BYTES;
use crate::dbc::MAX_FRAME_BYTES;
use crate::log::formats::{is_utf16, start_of, unreadable};

/// A frame takes 400 bytes at most, but other events may hold whole files.
const MAX_LINE_BYTES: u64 = 1 << 20;
const BUFFER_BYTES: usize = 256 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How one tool writes its lines.
pub trait Dialect: Default {
    const NAME: &str;

    /// Whether only this format has such a line.
    fn is_typical(line: &[u8]) -> bool;

    /// The data frame in `line`, if it is one. The line has its end, unless the file lacks it.
    fn read<'a>(
        &mut self,
        line: &'a [u8],
        data: &'a mut [u8; MAX_FRAME_BYTES],
    ) -> Result<Option<Frame<'a>>, Fault>;

    /// Whether the lines so far need more to follow.
    fn is_unfinished(&self) -> bool {
        false
    }
}

pub struct Lines<D>(PhantomData<D>);

impl<D: Dialect> FrameFormat for Lines<D> {
    const NAME: &str = D::NAME;

    fn recognises(_: &Path, start: &[u8]) -> bool {
        // What is left of UTF-16 without its zeros serves to tell the format.
        let is_kept = |byte: &u8| byte.is_ascii() && *byte != 0;
        let ascii = Vec::from_iter(start.iter().copied().filter(is_kept));
        ascii
            .split(|byte| b"\r\n".contains(byte))
            .any(D::is_typical)
    }

    fn scan(path: &Path, decoder: &mut Decoder<'_>) -> Result<Option<String>, Error> {
        let start = start_of(path);
        // Such files were saved again by an editor or a shell, and are seldom long.
        if is_utf16(&start) || !start.contains(&b'\n') && start.contains(&b'\r') {
            return scan::<D>(path, read_text(path, MAX_CSV_BYTES)?.as_bytes(), decoder);
        }
        let file = File::open(path).map_err(|cause| Error::in_file(path, unreadable(cause)))?;
        scan::<D>(path, BufReader::with_capacity(BUFFER_BYTES, file), decoder)
    }
}

fn scan<D: Dialect>(
    path: &Path,
    mut text: impl BufRead,
    decoder: &mut Decoder<'_>,
) -> Result<Option<String>, Error> {
    let failed = |cause| Error::in_file(path, unreadable(cause));
    if text
        .fill_buf()
        .map_err(failed)?
        .starts_with(BYTE_ORDER_MARK)
    {
        text.consume(BYTE_ORDER_MARK.len());
    }
    let (mut dialect, mut line, mut data) = (D::default(), Vec::new(), [0; MAX_FRAME_BYTES]);
    for number in 1_u64.. {
        line.clear();
        let length = (&mut text)
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line);
        let read = match length.map_err(failed)? as u64 {
            0 => break,
            MAX_LINE_BYTES => Err("a line may have at most 1 MiB"),
            _ => dialect.read(&line, &mut data),
        };
        let cause = match read {
            Ok(None) if !line.contains(&0) => continue,
            Ok(Some(frame)) => match decoder.take(&frame) {
                Ok(()) => continue,
                Err(cause) => cause,
            },
            _ if !line.ends_with(b"\n") && has_only_zeros(&mut text).map_err(failed)? => {
                return Ok(Some(format!(
                    "it is cut off in line {number}, and is read up to there"
                )));
            }
            Ok(None) => "this line is damaged, as it holds bytes that are no text".into(),
            Err(fault) => fault.into(),
        };
        // The text is not kept, so the place goes into the file's name.
        let place = Origin::new(Kind::File, format!("{}:{number}", path.display()), "");
        let line = excerpt(String::from_utf8_lossy(&line).trim());
        return Err(place.error(format!("{cause}: `{line}`")));
    }
    let warning = "its closing line is missing, so it may be cut off";
    Ok(dialect.is_unfinished().then(|| warning.into()))
}

/// A logger that loses power may leave zeros after the last that it wrote.
pub fn has_only_zeros(rest: &mut impl BufRead) -> io::Result<bool> {
    let written = rest.bytes().find(|byte| !matches!(byte, Ok(0)));
    Ok(written.transpose()?.is_none())
}
