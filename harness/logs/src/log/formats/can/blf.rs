//! Vector's BLF files: a header, then containers, most often deflated. Their contents are one stream
//! of objects, so a frame may begin in one container and end in the next.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use brakebench_text::Error;
use flate2::bufread::ZlibDecoder;

use super::FrameFormat;
use super::decoder::{Bus, Decoder, Frame};
use super::lines::has_only_zeros;
use crate::dbc::{MAX_FRAME_BYTES, frame_id};
use crate::log::formats::{field, has_extension, unreadable};

const FILE_START: &[u8] = b"LOGG";
const OBJECT_START: &[u8] = b"LOBJ";
/// Of the part of the file's header that is read: up to the file's size.
const FILE_HEADER_BYTES: usize = 24;
/// Of what every object starts with. A container's own header is as long again.
const HEADING_BYTES: usize = 16;
/// Of one object or container, unpacked. Vector's containers have 128 KiB.
const MAX_OBJECT_BYTES: usize = 64 << 20;
/// Of all containers, unpacked: a day of several busy buses.
const MAX_UNPACKED_BYTES: u64 = 64 << 30;
/// Between two objects.
const MOST_PADDING_BYTES: usize = 7;

const CLASSIC: u64 = 1;
const CONTAINER: u64 = 10;
const CLASSIC_2: u64 = 86;
const FD: u64 = 100;
const FD_64: u64 = 101;

pub struct Blf;

impl FrameFormat for Blf {
    const NAME: &str = "Vector BLF";

    fn recognises(path: &Path, start: &[u8]) -> bool {
        // A text may start with "LOGGER", but has no zero after that.
        has_extension(path, "blf") || start.starts_with(FILE_START) && start.get(7) == Some(&0)
    }

    fn scan(path: &Path, decoder: &mut Decoder<'_>) -> Result<Option<String>, Error> {
        let scanned = File::open(path).map_err(unreadable).and_then(|file| {
            let mut reader = Reader {
                file: BufReader::new(file),
                position: 0,
                stream: Vec::new(),
                unpacked_bytes: 0,
            };
            reader.scan(decoder)
        });
        scanned.map_err(|cause| Error::in_file(path, cause))
    }
}

struct Reader {
    file: BufReader<File>,
    position: u64,
    /// Unpacked objects that are not yet whole.
    stream: Vec<u8>,
    unpacked_bytes: u64,
}

/// That of the object whose heading `bytes` start with.
fn object_bytes(bytes: &[u8]) -> Result<usize, String> {
    let size = field::<4>(bytes, 8) as usize;
    if !bytes.starts_with(OBJECT_START) || size < HEADING_BYTES {
        Err("no object starts where one must".into())
    } else if size > MAX_OBJECT_BYTES {
        Err(format!("an object has over {MAX_OBJECT_BYTES} bytes"))
    } else {
        Ok(size)
    }
}

impl Reader {
    /// Adds `count` bytes to `bytes`, and tells whether the file had as many.
    fn read(&mut self, count: usize, bytes: &mut Vec<u8>) -> Result<bool, String> {
        let found = (&mut self.file).take(count as u64).read_to_end(bytes);
        let found = found.map_err(unreadable)?;
        self.position += found as u64;
        Ok(found == count)
    }

    fn scan(&mut self, decoder: &mut Decoder<'_>) -> Result<Option<String>, String> {
        let mut object = Vec::new();
        let has_size = self.read(FILE_HEADER_BYTES, &mut object)?;
        if !object.starts_with(FILE_START) {
            return Err("it is no BLF file".into());
        }
        let (header_bytes, stated_bytes) = (field::<4>(&object, 4), field::<8>(&object, 16));
        let rest = (header_bytes as usize).saturating_sub(FILE_HEADER_BYTES);
        if !(has_size && self.read(rest.min(MAX_OBJECT_BYTES), &mut object)?) {
            return Err("it is cut off within its header".into());
        }
        loop {
            let start = self.position;
            let damaged = |cause| format!("it is damaged at byte {start}: {cause}");
            let cut = || format!("it is cut off, and is read up to byte {start}");
            object.clear();
            if !self.read(HEADING_BYTES, &mut object)? {
                let is_whole = object.is_empty() && self.stream.len() <= MOST_PADDING_BYTES;
                return Ok((!is_whole || start < stated_bytes).then(cut));
            }
            let outcome = match object_bytes(&object) {
                Ok(size) if !self.read(size - HEADING_BYTES, &mut object)? => {
                    return Ok(Some(cut()));
                }
                Ok(_) => self.unpack(&object),
                Err(cause) => Err(cause),
            };
            if let Err(cause) = outcome {
                let is_cut = object.ends_with(&[0; 4])
                    && has_only_zeros(&mut self.file).map_err(unreadable)?;
                return is_cut.then(|| Some(cut())).ok_or_else(|| damaged(cause));
            }
            self.read(object.len() % 4, &mut Vec::new())?;
            let used = take_objects(&self.stream, decoder)
                .map_err(|cause| format!("in the container at byte {start}, {cause}"))?;
            self.stream.drain(..used);
        }
    }

    /// Adds what `object` holds to the stream. Old files have their frames outside any container.
    fn unpack(&mut self, object: &[u8]) -> Result<(), String> {
        let (before, packed) = (self.stream.len(), object.get(2 * HEADING_BYTES..));
        match (field::<4>(object, 12), field::<2>(object, 16), packed) {
            (CONTAINER, 0, Some(plain)) => self.stream.extend(plain),
            (CONTAINER, 2, Some(packed)) => {
                let mut inflated = ZlibDecoder::new(packed).take(MAX_OBJECT_BYTES as u64 + 1);
                let count = inflated.read_to_end(&mut self.stream);
                if count.map_err(|cause: io::Error| cause.to_string())? > MAX_OBJECT_BYTES {
                    return Err(format!("a container holds over {MAX_OBJECT_BYTES} bytes"));
                }
            }
            (CONTAINER, method, _) => {
                return Err(format!("its compression, number {method}, is unknown"));
            }
            _ => self.stream.extend(object),
        }
        self.unpacked_bytes += (self.stream.len() - before) as u64;
        match self.unpacked_bytes <= MAX_UNPACKED_BYTES {
            true => Ok(()),
            false => Err(format!("it unpacks to over {MAX_UNPACKED_BYTES} bytes")),
        }
    }
}

/// Hands over the frames among the whole objects of `stream`, and tells how many bytes those take.
fn take_objects(stream: &[u8], decoder: &mut Decoder<'_>) -> Result<usize, String> {
    let mut rest = stream;
    while rest.len() >= HEADING_BYTES + MOST_PADDING_BYTES {
        // How an object is padded depends on its type and on the tool that wrote it.
        let padding = (0..=MOST_PADDING_BYTES).find(|&at| rest[at..].starts_with(OBJECT_START));
        let start = &rest[padding.unwrap_or(0)..];
        let size = object_bytes(start).map_err(|cause| format!("it is damaged: {cause}"))?;
        let Some((object, later)) = start.split_at_checked(size) else {
            break;
        };
        take_frame(object, decoder)?;
        rest = later;
    }
    Ok(stream.len() - rest.len())
}

#[inline]
fn take_frame(object: &[u8], decoder: &mut Decoder<'_>) -> Result<(), String> {
    const IN_TENS_OF_MICROSECONDS: u64 = 1;
    let header_bytes = field::<2>(object, 4) as usize;
    let body = object.get(header_bytes..).unwrap_or_default();
    let (byte, channel) = (|at| field::<1>(body, at) as usize, field::<2>(body, 0));
    let mut padded = [0; MAX_FRAME_BYTES];
    let (bus, is_remote, data) = match field::<4>(object, 12) {
        CLASSIC | CLASSIC_2 => (channel, byte(2) & 0x80, body.get(8..8 + byte(3).min(8))),
        FD => (channel, byte(2) & 0x80, body.get(20..20 + byte(14))),
        FD_64 => {
            // Some loggers store fewer bytes than they count, and Vector's tools read those as zeros.
            let end =
                (byte(35).checked_sub(header_bytes)).map_or(body.len(), |end| end.min(body.len()));
            let data = body.get(40..end).and_then(|stored| {
                let data = padded.get_mut(..byte(2))?;
                (data.iter_mut().zip(stored)).for_each(|(to, from)| *to = *from);
                Some(&*data)
            });
            (channel & 0xff, byte(12) & 0x10, data)
        }
        _ => return Ok(()),
    };
    let tick_ns = match field::<4>(object, 16) {
        IN_TENS_OF_MICROSECONDS => 10_000,
        _ => 1,
    };
    match data {
        _ if is_remote != 0 => Ok(()),
        None => Err("it is damaged: a frame is shorter than its data".into()),
        Some(data) => decoder.take(&Frame {
            time_ns: (field::<8>(object, 24) as i64).saturating_mul(tick_ns),
            bus: Bus::Numbered(bus),
            id: frame_id(field::<4>(body, 4) as u32, false),
            data,
        }),
    }
}
