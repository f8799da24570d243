//! CAN frames in an MDF 4 file, as the standard for bus logging lays them out.
//!
//! Their bytes may be stored apart from their ids. A second pass then fetches those that are wanted.

use std::collections::{BTreeMap, HashMap};
use std::iter::Peekable;

use bytemuck::{Pod, Zeroable};

use super::blocks::{Blocks, OPEN_OFFSETS, damaged, field};
use super::channel::{Channel, Column, PLAIN, VARIABLE};
use super::data::{Source, check_size};
use super::index::{Group, Index, Place};
use super::seconds_per_count;
use crate::LogTime;
use crate::dbc::frame_id;
use crate::log::check_samples;
use crate::log::formats::can::{Bus, Decoder, Frame, fd_length};
use crate::store::{self, Spill, Store};

const FRAME: &str = "CAN_DataFrame";

/// The place of one of a frame's fields, which are named with or without `CAN_DataFrame.`.
fn member(index: &Index, group: usize, name: &str) -> Option<Place> {
    let is_it = |channel: &Channel| {
        let own = channel.name.strip_prefix(FRAME);
        own.and_then(|rest| rest.strip_prefix('.'))
            .unwrap_or(&channel.name)
            == name
    };
    let channel = index.groups[group].channels.iter().position(is_it)?;
    Some(Place::new(group, channel))
}

/// The groups that hold any data frames.
pub fn groups(index: &Index) -> Vec<usize> {
    let holds_frames = |group: &Group| {
        let mut owners = group
            .channels
            .iter()
            .map(|each| each.name.split('.').next());
        group.records > 0 && owners.any(|owner| owner == Some(FRAME))
    };
    Vec::from_iter((0..index.groups.len()).filter(|&group| holds_frames(&index.groups[group])))
}

/// A frame without its bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    time_ns: i64,
    id: u32,
    bus: u16,
    length: u16,
}

impl Header {
    fn hand_over(self, bytes: &[u8], decoder: &mut Decoder<'_>) -> Result<(), String> {
        decoder.take(&Frame {
            time_ns: self.time_ns,
            bus: Bus::Numbered(self.bus.into()),
            id: self.id,
            data: &bytes[..bytes.len().min(self.length.into())],
        })
    }
}

enum Bytes {
    InRecord(std::ops::Range<usize>),
    /// The link to them, and where those of each frame begin there.
    Apart(u64, Box<Column>),
}

/// How the records of one group hold frames.
struct Layout {
    time: Column,
    seconds_per_count: f64,
    id: Column,
    /// The bus, whether the id is extended, the length, and the length code.
    optional: [Option<Column>; 4],
    bytes: Bytes,
    records: u64,
}

impl Layout {
    fn new(
        blocks: &mut Blocks,
        index: &Index,
        group: usize,
        time: &LogTime,
    ) -> Result<Self, String> {
        let lacking = |what| {
            damaged(format_args!(
                "the CAN frames of group {group} have no {what}"
            ))
        };
        let master = index.master(group).filter(|master| master.group == group);
        let clock = Column::new(blocks, index, master.ok_or_else(|| lacking("times"))?, true)?;
        let mut column = |name| {
            let place = member(index, group, name).filter(|&at| index.channel(at).is_number());
            place
                .map(|place| Column::new(blocks, index, place, false))
                .transpose()
        };
        let id = column("ID")?.ok_or_else(|| lacking("ids"))?;
        let optional = [
            column("BusChannel")?,
            column("IDE")?,
            column("DataLength")?,
            column("DLC")?,
        ];
        let place = member(index, group, "DataBytes").ok_or_else(|| lacking("data"))?;
        let channel = index.channel(place);
        let bytes = if channel.kind == VARIABLE {
            let offsets = Channel {
                kind: PLAIN,
                data_type: 0,
                conversion: 0,
                ..channel.clone()
            };
            Bytes::Apart(
                channel.data,
                Column::of(blocks, index, place, offsets, false)?.into(),
            )
        } else {
            let elements = channel.shape.as_ref().map_or(1, |shape| shape.count());
            let end = channel.byte_offset + channel.bit_count as usize / 8 * elements;
            if end > index.groups[group].value_bytes {
                return Err(lacking("room for their data"));
            }
            Bytes::InRecord(channel.byte_offset..end)
        };
        Ok(Self {
            seconds_per_count: seconds_per_count(&clock, time)?,
            time: clock,
            id,
            optional,
            bytes,
            records: 0,
        })
    }

    fn load(&mut self, records: &[u8], record_bytes: usize) {
        let offsets = match &mut self.bytes {
            Bytes::Apart(_, offsets) => Some(&mut **offsets),
            Bytes::InRecord(_) => None,
        };
        let optional = self.optional.iter_mut().flatten().chain(offsets);
        for column in [&mut self.time, &mut self.id].into_iter().chain(optional) {
            column.clear();
            column.extend(records, record_bytes);
        }
    }

    /// That of one of the loaded records, unless it is marked as invalid.
    fn header(&self, row: usize) -> Option<Header> {
        let [bus, is_extended, length, code] =
            (self.optional.each_ref()).map(|column| Some(column.as_ref()?.values[row]));
        let (time_s, id) = (
            self.time.values[row] * self.seconds_per_count,
            self.id.values[row],
        );
        let coded = code.map(|code| fd_length(code as u64) as u8);
        (time_s.is_finite() && id.is_finite()).then(|| Header {
            time_ns: (time_s * 1e9).round() as i64,
            id: frame_id(id as u32, is_extended == Some(1.0)),
            bus: bus.map_or(1, |bus| bus as u16),
            length: length
                .map(|length| length as u8)
                .or(coded)
                .unwrap_or(u8::MAX)
                .into(),
        })
    }
}

/// A frame whose bytes are stored apart.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Apart {
    /// That of its entry.
    place: u64,
    header: Header,
}

/// The wanted frames whose bytes are in one stream of entries, each of which starts with its length.
struct Waiting<'a> {
    /// In the order of their entries.
    frames: Peekable<store::Column<'a, Apart>>,
    position: u64,
}

impl<'a> Waiting<'a> {
    fn new(frames: &'a mut Store<Apart>) -> Self {
        // Loggers write both in one order, so the frames are seldom held to be sorted.
        if !frames.iter().is_sorted_by_key(|frame| frame.place) {
            let mut sorted = Vec::from_iter(frames.iter());
            sorted.sort_by_key(|frame| frame.place);
            *frames = Store::of(sorted, frames.spill());
        }
        Self {
            frames: frames.iter().peekable(),
            position: 0,
        }
    }

    /// Where a logger has not written the offsets, a place is the number of an entry.
    fn take(
        &mut self,
        entry: &[u8],
        by_number: bool,
        decoder: &mut Decoder<'_>,
    ) -> Result<(), String> {
        while let Some(frame) = self.frames.next_if(|frame| frame.place == self.position) {
            frame.header.hand_over(&entry[4..], decoder)?;
        }
        self.position += if by_number { 1 } else { entry.len() as u64 };
        Ok(())
    }
}

/// Hands `decoder` the frames of all groups.
pub fn scan(
    blocks: &mut Blocks,
    index: &Index,
    time: &LogTime,
    decoder: &mut Decoder<'_>,
) -> Result<(), String> {
    let (groups, by_number) = (groups(index), blocks.lacks(OPEN_OFFSETS));
    let mut layouts = BTreeMap::new();
    for &group in &groups {
        layouts.insert(group, Layout::new(blocks, index, group, time)?);
    }
    let (mut by_link, mut count, spill) = (BTreeMap::new(), 0, Spill::new());
    Source::new(blocks).records(index, &groups, &mut |group, records| {
        let Some(layout) = layouts.get_mut(&group) else {
            return Ok(());
        };
        let record_bytes = index.groups[group].record_bytes();
        layout.load(records, record_bytes);
        for (row, record) in records.chunks_exact(record_bytes).enumerate() {
            layout.records += 1;
            let header = layout.header(row);
            let Some(header) = header.filter(|header| decoder.wants(header.time_ns, header.id))
            else {
                continue;
            };
            match &layout.bytes {
                Bytes::InRecord(span) => header.hand_over(&record[span.clone()], decoder)?,
                Bytes::Apart(link, offsets) => {
                    let place = if by_number {
                        layout.records - 1
                    } else {
                        offsets.values[row] as u64
                    };
                    let frames = by_link
                        .entry(*link)
                        .or_insert_with(|| Store::new(1, &spill));
                    frames.push(Apart { place, header });
                    count += (size_of::<Apart>() / size_of::<f64>()) as u64;
                }
            }
        }
        check_samples(count)
    })?;
    spill.check()?;
    let each = by_link
        .iter_mut()
        .map(|(&link, frames)| (link, Waiting::new(frames)));
    let mut waiting = BTreeMap::from_iter(each);
    fetch_bytes(blocks, index, &mut waiting, decoder)?;
    // A logger may stop between a frame and its bytes.
    let most_left = usize::from(blocks.unfinished.is_some());
    match waiting.values().all(|left| left.frames.len() <= most_left) {
        true => Ok(()),
        false => Err(damaged(
            "the bytes of some CAN frames are not where their records say",
        )),
    }
}

/// Reads the streams that frames are `waiting` for, by link. Each is a group, or blocks of its own.
fn fetch_bytes(
    blocks: &mut Blocks,
    index: &Index,
    waiting: &mut BTreeMap<u64, Waiting<'_>>,
    decoder: &mut Decoder<'_>,
) -> Result<(), String> {
    let by_number = blocks.lacks(OPEN_OFFSETS);
    let (mut source, mut by_group) = (Source::new(blocks), HashMap::new());
    for (&link, frames) in waiting {
        if let Some(group) = index
            .group_at(link)
            .filter(|&at| index.groups[at].is_variable)
        {
            by_group.insert(group, frames);
            continue;
        }
        let mut bytes = Vec::new();
        source.read(link, &Group::default(), &mut |piece| {
            bytes.extend_from_slice(piece);
            let mut rest = &bytes[..];
            while let Some((entry, later)) = rest.split_at_checked(4 + field::<4>(rest, 0) as usize)
            {
                frames.take(entry, by_number, decoder)?;
                rest = later;
            }
            bytes.drain(..bytes.len() - rest.len());
            check_size(bytes.len() as u64)
        })?;
    }
    let mut groups = Vec::from_iter(by_group.keys().copied());
    groups.sort_unstable();
    source.records(index, &groups, &mut |group, entry| {
        let frames = by_group.get_mut(&group);
        frames.map_or(Ok(()), |frames| frames.take(entry, by_number, decoder))
    })
}
