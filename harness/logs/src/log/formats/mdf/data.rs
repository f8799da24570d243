//! The records of a file, a piece at a time: from lists of blocks, unpacked, and sorted by group.

use std::collections::{BTreeMap, HashMap};

use super::blocks::{Blocks, Heading, damaged, field};
use super::channel::Column;
use super::index::{Group, Index, Store};
use super::packing;

/// Of one record, and of one block that must be held whole.
const MAX_BLOCK_BYTES: u64 = 256 << 20;
/// Of all the data that is read, unpacked.
const MAX_DATA_BYTES: u64 = 16 << 30;
/// Every channel passes over a piece while it is in the cache.
const PIECE_BYTES: usize = 256 << 10;
const ZIP_FIELD_BYTES: u64 = 24;
const DATA: [&[u8; 2]; 4] = [b"DT", b"DZ", b"DV", b"DI"];
/// A flag of a list of column blocks.
const HAS_INVALIDATION_BLOCKS: u64 = 1 << 31;

/// Reads every sample of `columns`.
pub fn fill(blocks: &mut Blocks, index: &Index, columns: &mut [Column<'_>]) -> Result<(), String> {
    let mut by_group: BTreeMap<usize, Vec<&mut Column<'_>>> = BTreeMap::new();
    for column in columns {
        by_group.entry(column.place.group).or_default().push(column);
    }
    let mut source = Source {
        blocks,
        bytes_left: MAX_DATA_BYTES,
        unpacked: Vec::new(),
    };
    for store in &index.stores {
        if by_group.range(store.groups.clone()).next().is_none() {
            continue;
        }
        let sinks = store.groups.clone().map(|group| Sink {
            group: &index.groups[group],
            columns: by_group.remove(&group).unwrap_or_default(),
            waiting: Vec::new(),
            records: 0,
        });
        let mut sorter = Sorter::new(store, sinks.collect())?;
        let first = &index.groups[store.groups.start];
        source.read(store.data, first, &mut |piece| sorter.take(piece))?;
        sorter.sinks.iter().try_for_each(Sink::check_complete)?;
    }
    Ok(())
}

type Take<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), String>;

struct Source<'a> {
    blocks: &'a mut Blocks,
    bytes_left: u64,
    /// Serves every compressed block in turn.
    unpacked: Vec<u8>,
}

impl Source<'_> {
    /// Hands `take` the records behind a data group's link. `first` is its first group.
    fn read(&mut self, mut address: u64, first: &Group, take: Take<'_>) -> Result<(), String> {
        if address == 0 {
            return Ok(());
        }
        let kinds = [&DATA[..], &[b"HL", b"DL", b"LD"]].concat();
        if &self.blocks.heading(address, &kinds)?.id == b"HL" {
            address = self.blocks.block(address, b"HL")?.link(0);
        }
        let id = self.blocks.heading(address, &kinds)?.id;
        if &id != b"DL" && &id != b"LD" {
            return self.stream(address, take);
        }
        while let Some(list) = self.blocks.next(&mut address, &id)? {
            let count = (list.field::<4>(4) as usize).min(list.links.len().saturating_sub(1));
            let has_marks = list.field::<4>(0) & HAS_INVALIDATION_BLOCKS != 0;
            for at in (1..=count).filter(|&at| list.link(at) != 0) {
                if &id == b"DL" || first.invalidation_bytes == 0 {
                    self.stream(list.link(at), take)?;
                } else {
                    let marks = if has_marks { list.link(at + count) } else { 0 };
                    self.join(list.link(at), marks, first, take)?;
                }
            }
        }
        Ok(())
    }

    fn spend(&mut self, bytes: u64) -> Result<(), String> {
        let too_much = || format!("it has over {MAX_DATA_BYTES} bytes of data to read");
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(too_much)?;
        Ok(())
    }

    fn stream(&mut self, address: u64, take: Take<'_>) -> Result<(), String> {
        self.blocks.visit(address)?;
        let heading = self.blocks.heading(address, &DATA)?;
        if &heading.id == b"DZ" {
            return self.unpack(&heading, take);
        }
        self.spend(heading.data_bytes)?;
        for done in (0..heading.data_bytes).step_by(PIECE_BYTES) {
            let count = (heading.data_bytes - done).min(PIECE_BYTES as u64);
            take(&self.blocks.bytes(heading.data + done, count)?)?;
        }
        Ok(())
    }

    /// RawSignal by column, the invalidation bytes of the records are in a block of their own.
    fn join(
        &mut self,
        values: u64,
        marks: u64,
        group: &Group,
        take: Take<'_>,
    ) -> Result<(), String> {
        check_size(group.invalidation_bytes as u64)?;
        let mut whole = |address| {
            let mut bytes = Vec::new();
            let mut keep = |piece: &[u8]| {
                bytes.extend_from_slice(piece);
                check_size(bytes.len() as u64)
            };
            if address != 0 {
                self.stream(address, &mut keep)?;
            }
            Ok::<_, String>(bytes)
        };
        let (values, marks, width) = (whole(values)?, whole(marks)?, group.invalidation_bytes);
        let (count, all_valid) = (values.len() / group.value_bytes.max(1), vec![0; width]);
        if !marks.is_empty() && marks.len() / width != count {
            return Err(damaged(
                "its samples and their invalidation bits differ in number",
            ));
        }
        self.spend((count * width) as u64)?;
        let mut marks = marks.chunks_exact(width);
        for record in values.chunks_exact(group.value_bytes.max(1)) {
            take(record)?;
            take(marks.next().unwrap_or(&all_valid))?;
        }
        Ok(())
    }

    fn unpack(&mut self, heading: &Heading, take: Take<'_>) -> Result<(), String> {
        let fields = self.blocks.bytes(heading.data, ZIP_FIELD_BYTES)?;
        let (method, width) = (fields[2], field::<4>(&fields, 4) as usize);
        let (size, packed_size) = (field::<8>(&fields, 8), field::<8>(&fields, 16));
        check_size(size.max(packed_size))?;
        self.spend(size.max(packed_size))?;
        let packed = (self.blocks).bytes(heading.data + ZIP_FIELD_BYTES, packed_size)?;
        packing::unpack(method, &packed, size, &mut self.unpacked)
            .ok_or_else(|| format!("its compression, number {method}, is unknown"))?
            .map_err(|cause| damaged(format_args!("at byte {}, {cause}", heading.data)))?;
        match method % 2 {
            0 => self.unpacked.chunks(PIECE_BYTES).try_for_each(take),
            _ => packing::transpose_back(&self.unpacked, width, PIECE_BYTES, take),
        }
    }
}

fn check_size(bytes: u64) -> Result<(), String> {
    match bytes <= MAX_BLOCK_BYTES {
        true => Ok(()),
        false => Err(damaged(format_args!(
            "a block or record has over {MAX_BLOCK_BYTES} bytes"
        ))),
    }
}

/// Hands the records of one group to its columns.
struct Sink<'a, 'b> {
    group: &'a Group,
    columns: Vec<&'a mut Column<'b>>,
    /// Bytes that the columns have not seen yet.
    waiting: Vec<u8>,
    records: u64,
}

impl Sink<'_, '_> {
    fn record_bytes(&self) -> usize {
        self.group.value_bytes + self.group.invalidation_bytes
    }

    fn take(&mut self, bytes: &[u8]) {
        if self.columns.is_empty() || self.records == self.group.records {
            return;
        }
        self.waiting.extend_from_slice(bytes);
        let size = self.record_bytes();
        let count = (self.group.records - self.records).min((self.waiting.len() / size) as u64);
        if count > 0 {
            let whole = count as usize * size;
            for column in &mut self.columns {
                column.extend(&self.waiting[..whole], size);
            }
            self.waiting.drain(..whole);
            self.records += count;
        }
    }

    fn check_complete(&self) -> Result<(), String> {
        let (found, stated) = (self.records, self.group.records);
        match self.columns.is_empty() || found == stated {
            true => Ok(()),
            false => Err(damaged(format_args!(
                "a group has {found} of its {stated} records"
            ))),
        }
    }
}

/// Splits the records of a data group by their ids.
struct Sorter<'a, 'b> {
    id_bytes: usize,
    sinks: Vec<Sink<'a, 'b>>,
    by_id: HashMap<u64, usize>,
    /// The start of a record.
    waiting: Vec<u8>,
}

impl<'a, 'b> Sorter<'a, 'b> {
    fn new(store: &Store, sinks: Vec<Sink<'a, 'b>>) -> Result<Self, String> {
        if store.id_bytes > 8 || store.id_bytes == 0 && sinks.len() > 1 {
            return Err(damaged("its records cannot be told apart"));
        }
        for sink in sinks.iter().filter(|sink| !sink.columns.is_empty()) {
            check_size(sink.record_bytes() as u64)?;
            if sink.record_bytes() == 0 || sink.group.is_variable {
                return Err(damaged("a group's records have no size"));
            }
        }
        let ids = sinks.iter().map(|sink| sink.group.record_id);
        Ok(Self {
            id_bytes: store.id_bytes,
            by_id: ids.zip(0..).collect(),
            sinks,
            waiting: Vec::new(),
        })
    }

    fn take(&mut self, piece: &[u8]) -> Result<(), String> {
        if self.id_bytes == 0 {
            self.sinks[0].take(piece);
            return Ok(());
        }
        self.waiting.extend_from_slice(piece);
        let mut rest = &self.waiting[..];
        while let Some((id, after)) = rest.split_at_checked(self.id_bytes) {
            let id = id.iter().rfold(0, |id, &byte| id << 8 | u64::from(byte));
            let unknown = || damaged(format_args!("a record has the unknown id {id}"));
            let sink = &mut self.sinks[*self.by_id.get(&id).ok_or_else(unknown)?];
            let size = match sink.group.is_variable {
                true => 4 + field::<4>(after, 0) as usize,
                false => sink.record_bytes(),
            };
            check_size(size as u64)?;
            let Some((record, later)) = after.split_at_checked(size) else {
                break;
            };
            sink.take(record);
            rest = later;
        }
        self.waiting.drain(..self.waiting.len() - rest.len());
        Ok(())
    }
}
