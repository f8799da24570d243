//! A text that may be too long to hold, such as an hour's log.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::file::{encoding_of, open_within, unreadable, with_line_feeds};
use crate::{Error, Origin};

/// So much of a file is held: its titles, its header and some rows, however wide they are.
const START_BYTES: u64 = 4 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// The start of a text, and the means to read through all of it.
#[derive(Clone)]
pub struct TextFile {
    start: Origin,
    /// Unless the start is all of it.
    file: Option<LongFile>,
}

#[derive(Clone)]
struct LongFile {
    path: PathBuf,
    /// Its size when it was opened, as a logger may still be writing.
    bytes: u64,
    encoding: &'static Encoding,
    line_end: u8,
}

impl LongFile {
    /// Its text as UTF-8, from the byte `offset` of that.
    fn text_from(&self, offset: usize) -> io::Result<impl BufRead + use<>> {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.encoding))
            .bom_override(true)
            .strip_bom(true)
            .build_with_buffer(
                File::open(&self.path)?.take(self.bytes),
                vec![0; BUFFER_BYTES],
            )?;
        let mut text = BufReader::with_capacity(BUFFER_BYTES, text);
        io::copy(&mut (&mut text).take(offset as u64), &mut io::sink())?;
        Ok(text)
    }

    fn line_at(&self, offset: usize) -> io::Result<Origin> {
        let (mut text, mut line) = (self.text_from(0)?, Vec::new());
        let (mut lines_before, mut end) = (0, 0);
        loop {
            line.clear();
            end += (&mut text)
                .take(START_BYTES)
                .read_until(self.line_end, &mut line)?;
            if end > offset || line.is_empty() {
                let line = String::from_utf8_lossy(&line).into_owned();
                return Ok(Origin::of_line(&self.path, lines_before, line));
            }
            lines_before += usize::from(line.ends_with(&[self.line_end]));
        }
    }
}

impl From<Origin> for TextFile {
    fn from(whole: Origin) -> Self {
        Self {
            start: whole,
            file: None,
        }
    }
}

impl TextFile {
    /// A file of at most `max_bytes`, in any encoding that [`read_text`](crate::read_text) takes.
    pub fn open(path: &Path, max_bytes: u64) -> Result<Self, Error> {
        let failed = |cause| unreadable(path, &cause);
        let opened = open_within(path, max_bytes).map_err(failed)?;
        let bytes = opened.metadata().map_err(failed)?.len();
        if bytes <= START_BYTES {
            return Origin::read(path, max_bytes).map(Self::from);
        }
        let mut file = LongFile {
            path: path.into(),
            bytes,
            encoding: encoding_of(BufReader::with_capacity(BUFFER_BYTES, opened))
                .map_err(failed)?,
            line_end: b'\n',
        };
        let mut start = Vec::new();
        (file.text_from(0))
            .and_then(|text| text.take(START_BYTES).read_to_end(&mut start))
            .map_err(failed)?;
        if !start.contains(&b'\n') {
            file.line_end = b'\r';
        }
        let start = with_line_feeds(String::from_utf8_lossy(&start).into_owned());
        Ok(Self {
            start: Origin::of_text(path, start),
            file: Some(file),
        })
    }

    /// Its first megabytes.
    pub fn start(&self) -> &Origin {
        &self.start
    }

    /// The text as UTF-8, from the byte `offset` of its start.
    pub fn text_from(&self, offset: usize) -> Result<Box<dyn BufRead + '_>, Error> {
        Ok(match &self.file {
            None => Box::new(&self.start.text().as_bytes()[offset..]),
            Some(file) => Box::new(
                file.text_from(offset)
                    .map_err(|cause| self.unreadable(&cause))?,
            ),
        })
    }

    /// The error for a read that failed.
    pub fn unreadable(&self, cause: &io::Error) -> Error {
        unreadable(self.start.file().unwrap_or(Path::new("")), cause)
    }

    /// The place of the first byte from `offset` on that ends no line. This may read the file again.
    pub fn at(&self, offset: usize) -> Origin {
        let is_line_end = |byte: &io::Result<u8>| matches!(byte, Ok(b'\r' | b'\n'));
        let empty =
            (self.text_from(offset)).map(|text| text.bytes().take_while(is_line_end).count());
        let offset = offset + empty.unwrap_or(0);
        match &self.file {
            None => self.start.at(offset),
            Some(file) => file.line_at(offset).unwrap_or_else(|_| self.start.clone()),
        }
    }
}
