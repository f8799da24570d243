//! The records of a file, a piece at a time: from lists of blocks, and unpacked.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::blocks::{Blocks, Heading, OPEN_LAST_LIST, damaged, field};
use super::channel::Column;
use super::index::{Group, Index, Store};
use super::packing;
use super::sorter::{Found, Sorter, TakeRecords};
use crate::store::{self, Spill};

/// Of one record, and of one block that must be held whole.
const MAX_BLOCK_BYTES: u64 = 256 << 20;
/// Of all the data that is read, unpacked.
const MAX_DATA_BYTES: u64 = 16 << 30;
/// Every channel passes over a piece while it is in the cache.
const PIECE_BYTES: usize = 256 << 10;
const ZIP_FIELD_BYTES: u64 = 24;
const DATA: [&[u8; 2]; 5] = [b"DT", b"DZ", b"DV", b"DI", b"SD"];
/// A flag of a list of column blocks.
const HAS_INVALIDATION_BLOCKS: u64 = 1 << 31;

/// Reads every sample of `columns`.
pub fn read_all(
    blocks: &mut Blocks,
    index: &Index,
    columns: &mut [Column],
    spill: &Arc<Spill>,
) -> Result<Vec<store::Store<f64>>, String> {
    let mut all = vec![store::Store::new(1, spill); columns.len()];
    let mut by_group: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (column, samples) in columns.iter_mut().zip(&mut all) {
        (by_group.entry(column.place.group).or_default()).push((column, samples));
    }
    let wanted = Vec::from_iter(by_group.keys().copied());
    Source::new(blocks).records(index, &wanted, &mut |group, records| {
        for (column, samples) in by_group.get_mut(&group).into_iter().flatten() {
            column.extend(records, index.groups[group].record_bytes());
            samples.extend(&column.values);
            column.clear();
        }
        Ok(())
    })?;
    Ok(all)
}

/// Counts the records of a file that is not finalised. The warnings say what is left out.
pub fn count(blocks: &mut Blocks, index: &mut Index) -> Result<Vec<String>, String> {
    let (mut source, mut unread_bytes) = (Source::new(blocks), 0);
    (index.groups.iter_mut()).for_each(|group| group.records = u64::MAX);
    for place in 0..index.stores.len() {
        let groups = index.stores[place].groups.clone();
        let found = source.sort(index, &index.stores[place], &mut |_, _| Ok(()))?;
        unread_bytes += found.unread_bytes;
        for (group, records) in index.groups[groups].iter_mut().zip(found.records) {
            group.records = records;
        }
    }
    let warnings = [
        (unread_bytes > 0).then(|| {
            format!("it is cut off or damaged, and is read up to {unread_bytes} bytes before the end of its data")
        }),
        (source.blocks.lacks(OPEN_LAST_LIST))
            .then(|| "its recording was not finished, so its last samples may be missing".into()),
    ];
    Ok(warnings.into_iter().flatten().collect())
}

type Take<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), String>;

/// One pass over the data of a file.
pub struct Source<'a> {
    blocks: &'a mut Blocks,
    bytes_left: u64,
    /// Serves every compressed block in turn.
    unpacked: Vec<u8>,
}

impl<'a> Source<'a> {
    pub fn new(blocks: &'a mut Blocks) -> Self {
        blocks.forget_visits();
        Self {
            blocks,
            bytes_left: MAX_DATA_BYTES,
            unpacked: Vec::new(),
        }
    }

    /// Hands `take` all records of the `wanted` groups, which are sorted, and those stored with them.
    pub fn records(
        &mut self,
        index: &Index,
        wanted: &[usize],
        take: TakeRecords<'_>,
    ) -> Result<(), String> {
        for store in &index.stores {
            let [from, to] = [store.groups.start, store.groups.end]
                .map(|end| wanted.partition_point(|&group| group < end));
            if from == to {
                continue;
            }
            let groups = wanted[from..to].iter().map(|&at| (at, &index.groups[at]));
            // A group of variable records has no channels of its own.
            let fixed = Vec::from_iter(groups.filter(|(_, group)| !group.channels.is_empty()));
            if (fixed.iter()).any(|(_, group)| group.record_bytes() == 0 || group.is_variable) {
                return Err(damaged("a group's records have no size"));
            }
            let all = self.sort(index, store, take)?;
            for (at, group) in fixed {
                let (found, stated) = (all.records[at - store.groups.start], group.records);
                if found != stated {
                    return Err(damaged(format_args!(
                        "a group has {found} of its {stated} records"
                    )));
                }
            }
        }
        Ok(())
    }

    fn sort(
        &mut self,
        index: &Index,
        store: &Store,
        take: TakeRecords<'_>,
    ) -> Result<Found, String> {
        let mut sorter = Sorter::new(index, store, self.blocks.unfinished.is_some())?;
        let take = &mut |piece: &[u8]| sorter.take(piece, take);
        match (store.bare_bytes, index.groups[store.groups.clone()].first()) {
            (Some(count), _) => self.plain(store.data..store.data.saturating_add(count), take)?,
            (None, Some(first)) => self.read(store.data, first, take)?,
            (None, None) => {}
        }
        Ok(sorter.finish())
    }

    /// Hands `take` the bytes behind a link to data. `first` is the first group that they hold.
    pub fn read(&mut self, mut address: u64, first: &Group, take: Take<'_>) -> Result<(), String> {
        if address == 0 {
            return Ok(());
        } else if let Some(span) = self.blocks.open_data(address)? {
            return self.plain(span, take);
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
            let mut count = list.links.len().saturating_sub(1);
            if &id != b"DL" || !self.blocks.lacks(OPEN_LAST_LIST) {
                count = count.min(list.field::<4>(4) as usize);
            }
            let has_marks = list.field::<4>(0) & HAS_INVALIDATION_BLOCKS != 0;
            let linked = (1..=count).filter(|&at| list.link(at) != 0);
            let last = linked.clone().next_back().filter(|_| address == 0);
            for at in linked {
                if Some(at) == last
                    && let Some(span) = self.blocks.open_data(list.link(at))?
                {
                    self.plain(span, take)?;
                } else if &id == b"DL" || first.invalidation_bytes == 0 {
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
        self.plain(heading.data..heading.data + heading.data_bytes, take)
    }

    fn plain(&mut self, span: Range<u64>, take: Take<'_>) -> Result<(), String> {
        self.spend(span.end.saturating_sub(span.start))?;
        for start in span.clone().step_by(PIECE_BYTES) {
            take(
                &self
                    .blocks
                    .bytes(start, (span.end - start).min(PIECE_BYTES as u64))?,
            )?;
        }
        Ok(())
    }

    /// Stored by column, the invalidation bytes of the records are in a block of their own.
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

pub fn check_size(bytes: u64) -> Result<(), String> {
    match bytes <= MAX_BLOCK_BYTES {
        true => Ok(()),
        false => Err(damaged(format_args!(
            "a block or record has over {MAX_BLOCK_BYTES} bytes"
        ))),
    }
}
