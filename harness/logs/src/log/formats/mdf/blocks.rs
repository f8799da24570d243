//! The blocks of an MDF file. No length or link is trusted.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

pub(super) use crate::log::formats::field;
use crate::log::formats::unreadable;

/// How a file starts: finished, and as a logger leaves it until it is.
pub const STARTS: [&[u8; 8]; 2] = [b"MDF     ", b"UnFinMF "];
/// The address of the block that leads to all others.
pub const ROOT: u64 = 64;
const HEADING_BYTES: u64 = 24;
/// Of names and units.
const MAX_TEXT_BYTES: u64 = 1024;
/// Of all blocks that are not data, each counted as often as it is read.
const MAX_DESCRIPTION_BYTES: u64 = 512 << 20;
/// What a block counts as at least.
const LEAST_BLOCK_BYTES: u64 = 128;

/// What a logger has left to be done in a file that is not finalised.
pub const OPEN_LAST_BLOCK: u64 = 1 << 2;
pub const OPEN_LAST_LIST: u64 = 1 << 4;
pub const OPEN_OFFSETS: u64 = 1 << 6;

pub struct Blocks {
    /// MDF 2 has the blocks of MDF 3.
    pub is_version_3: bool,
    /// `None` if the file is finalised.
    pub unfinished: Option<u64>,
    /// Where each data block ends whose length the logger did not write.
    open_ends: HashMap<u64, u64>,
    file: File,
    length: u64,
    description_bytes_left: u64,
    visited: HashSet<u64>,
}

/// What every block starts with.
pub struct Heading {
    pub id: [u8; 2],
    address: u64,
    links: u64,
    /// Where what follows the links lies.
    pub data: u64,
    pub data_bytes: u64,
}

/// A block that was read whole. Fields that it lacks read as zero.
pub struct Block {
    pub links: Vec<u64>,
    pub data: Vec<u8>,
}

pub fn damaged(cause: impl std::fmt::Display) -> String {
    format!("it is damaged or cut short: {cause}")
}

impl Block {
    pub fn link(&self, index: usize) -> u64 {
        self.links.get(index).copied().unwrap_or(0)
    }

    pub fn field<const N: usize>(&self, offset: usize) -> u64 {
        field::<N>(&self.data, offset)
    }
}

impl Blocks {
    pub fn open(path: &Path) -> Result<Self, String> {
        let file = File::open(path).map_err(unreadable)?;
        let mut blocks = Self {
            is_version_3: false,
            unfinished: None,
            open_ends: HashMap::new(),
            length: file.metadata().map_err(unreadable)?.len(),
            file,
            description_bytes_left: MAX_DESCRIPTION_BYTES,
            visited: HashSet::new(),
        };
        let start = blocks.bytes(0, ROOT)?;
        let version = field::<2>(&start, 28);
        let (major, minor) = (version / 100, version % 100);
        blocks.is_version_3 = major < 4;
        blocks.unfinished = start.starts_with(STARTS[1]).then(|| field::<2>(&start, 60));
        let needs_own_tool = blocks.is_version_3 || field::<2>(&start, 62) != 0;
        if !STARTS.iter().any(|known| start.starts_with(*known)) {
            Err("it is no MDF file".into())
        } else if blocks.unfinished.is_some() && needs_own_tool {
            Err("its recording was not finished; finalise it with the logger's tools".into())
        } else if major != 4 && field::<4>(&start, 24) != 0 {
            Err("its byte order or its floats are not a PC's; convert it to MDF 4".into())
        } else if !(2..=4).contains(&major) {
            Err(format!("it is MDF {major}.{minor:02}; convert it to MDF 4"))
        } else {
            Ok(blocks)
        }
    }

    /// Whether the logger has left this `step` to be done.
    pub fn lacks(&self, step: u64) -> bool {
        self.unfinished.is_some_and(|steps| steps & step != 0)
    }

    /// Where the records of the last data block of a group lie, if its length was never written.
    /// They reach up to the next block, or to the end of the file.
    pub fn open_data(&mut self, address: u64) -> Result<Option<Range<u64>>, String> {
        const PIECE_BYTES: u64 = 1 << 20;
        if !self.lacks(OPEN_LAST_BLOCK) || self.bytes(address, 4)? != b"##DT" {
            return Ok(None);
        }
        let stated_end =
            address.saturating_add(field::<8>(&self.bytes(address, HEADING_BYTES)?, 8));
        let start = address + HEADING_BYTES;
        let is_heading =
            |word: &[u8; 8]| matches!(word, [b'#', b'#', b'A'..=b'Z', b'A'..=b'Z', 0, 0, 0, 0]);
        let mut at = start.next_multiple_of(8);
        while !self.open_ends.contains_key(&address) && at < self.length {
            let piece = self.bytes(at, PIECE_BYTES.min(self.length - at))?;
            if let Some(word) = piece.as_chunks().0.iter().position(is_heading) {
                let next = at + 8 * word as u64;
                let is_right = stated_end <= next && next - stated_end < 8 && stated_end >= start;
                (self.open_ends).insert(address, if is_right { stated_end } else { next });
            }
            at += PIECE_BYTES;
        }
        Ok(Some(
            start..*self.open_ends.entry(address).or_insert(self.length),
        ))
    }

    pub fn bytes(&mut self, address: u64, count: u64) -> Result<Vec<u8>, String> {
        self.check_within(address, count)?;
        let mut bytes = vec![0; count as usize];
        (self.file.seek(SeekFrom::Start(address)))
            .and_then(|_| self.file.read_exact(&mut bytes))
            .map_err(unreadable)?;
        Ok(bytes)
    }

    fn check_within(&self, address: u64, count: u64) -> Result<(), String> {
        match address.saturating_add(count) <= self.length {
            true => Ok(()),
            false => Err(damaged(format_args!(
                "the block at byte {address} reaches beyond its end, at {}",
                self.length
            ))),
        }
    }

    /// That of the block at `address`, which must be of one of the kinds `ids`.
    pub fn heading(&mut self, address: u64, ids: &[&[u8; 2]]) -> Result<Heading, String> {
        let bytes = self.bytes(address, HEADING_BYTES)?;
        let (id, length, links) = (
            [bytes[2], bytes[3]],
            field::<8>(&bytes, 8),
            field::<8>(&bytes, 16),
        );
        let data_bytes = length.checked_sub(links.saturating_mul(8).saturating_add(HEADING_BYTES));
        let Some(data_bytes) =
            data_bytes.filter(|_| bytes.starts_with(b"##") && ids.contains(&&id))
        else {
            let id = ids[0].escape_ascii();
            return Err(damaged(format_args!(
                "there is no {id} block at byte {address}"
            )));
        };
        self.check_within(address, length)?;
        Ok(Heading {
            id,
            address,
            links,
            data: address + length - data_bytes,
            data_bytes,
        })
    }

    /// Counts memory that the description of channels takes.
    pub fn spend(&mut self, bytes: u64) -> Result<(), String> {
        let left = (self.description_bytes_left).checked_sub(bytes.max(LEAST_BLOCK_BYTES));
        self.description_bytes_left = left.ok_or_else(|| {
            format!("it takes over {MAX_DESCRIPTION_BYTES} bytes to describe its channels")
        })?;
        Ok(())
    }

    pub fn content(&mut self, heading: &Heading) -> Result<Block, String> {
        let count = 8 * heading.links + heading.data_bytes;
        self.spend(count)?;
        let mut bytes = self.bytes(heading.address + HEADING_BYTES, count)?;
        let data = bytes.split_off(8 * heading.links as usize);
        let links = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
        let links = links.collect();
        Ok(Block { links, data })
    }

    pub fn block(&mut self, address: u64, id: &[u8; 2]) -> Result<Block, String> {
        let heading = self.heading(address, &[id])?;
        self.content(&heading)
    }

    /// Refuses a second visit to a block that has only one place in a file, so no walk is endless.
    pub fn visit(&mut self, address: u64) -> Result<(), String> {
        match self.visited.insert(address) {
            true => Ok(()),
            false => Err(damaged(format_args!("two links lead to byte {address}"))),
        }
    }

    /// Lets the data be walked once more.
    pub fn forget_visits(&mut self) {
        self.visited.clear();
    }

    /// The next block of a list, whose first link leads on.
    pub fn next(&mut self, address: &mut u64, id: &[u8; 2]) -> Result<Option<Block>, String> {
        if *address == 0 {
            return Ok(None);
        }
        self.visit(*address)?;
        let block = self.block(*address, id)?;
        *address = block.link(0);
        Ok(Some(block))
    }

    /// A name or unit, which may be wrapped in XML. Empty if there is no link.
    pub fn text(&mut self, address: u64) -> Result<String, String> {
        if address == 0 {
            return Ok(String::new());
        }
        let heading = self.heading(address, &[b"TX", b"MD"])?;
        let count = heading.data_bytes.min(MAX_TEXT_BYTES);
        self.spend(count)?;
        let bytes = self.bytes(heading.data, count)?;
        let text = String::from_utf8_lossy(&bytes);
        let text = text.split('\0').next().unwrap_or_default().trim();
        let source = || brakebench_text::Origin::of_text("".as_ref(), text.into());
        let xml =
            (&heading.id == b"MD").then(|| brakebench_text::xml::Element::parse(&source()).ok());
        Ok(match xml.flatten() {
            Some(xml) => xml.child("TX").map_or("", |inner| inner.text.trim()).into(),
            None => text.into(),
        })
    }
}
