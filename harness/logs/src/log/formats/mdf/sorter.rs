//! Splits the bytes of a data group into the records of its groups.

use super::blocks::{damaged, field};
use super::data::check_size;
use super::index::{Index, Store};

/// Takes the number of a group and whole records of it. One of variable length comes alone, with
/// the four bytes of its length.
pub type TakeRecords<'a> = &'a mut dyn FnMut(usize, &[u8]) -> Result<(), String>;

pub struct Found {
    /// How many each group of the store has.
    pub records: Vec<u64>,
    /// Those at the end that make no record.
    pub unread_bytes: u64,
}

pub struct Sorter<'a> {
    index: &'a Index,
    store: &'a Store,
    /// The record id of each group, and its number, sorted.
    by_id: Vec<(u64, usize)>,
    /// A recording that was not finished may end in anything.
    may_break_off: bool,
    has_broken_off: bool,
    /// The start of a record.
    waiting: Vec<u8>,
    found: Found,
}

impl<'a> Sorter<'a> {
    pub fn new(index: &'a Index, store: &'a Store, may_break_off: bool) -> Result<Self, String> {
        if store.id_bytes > 8 || store.id_bytes == 0 && store.groups.len() > 1 {
            return Err(damaged("its records cannot be told apart"));
        }
        let groups = store.groups.clone();
        let mut by_id = Vec::from_iter(groups.map(|group| (index.groups[group].record_id, group)));
        by_id.sort_unstable();
        Ok(Self {
            index,
            store,
            by_id,
            may_break_off,
            has_broken_off: false,
            waiting: Vec::new(),
            found: Found {
                records: vec![0; store.groups.len()],
                unread_bytes: 0,
            },
        })
    }

    pub fn take(&mut self, piece: &[u8], take: TakeRecords<'_>) -> Result<(), String> {
        if self.has_broken_off {
            self.found.unread_bytes += piece.len() as u64;
            return Ok(());
        }
        self.waiting.extend_from_slice(piece);
        let used = match self.store.id_bytes {
            0 => self.take_sorted(take)?,
            _ => self.take_unsorted(take)?,
        };
        self.waiting.drain(..used);
        Ok(())
    }

    pub fn finish(mut self) -> Found {
        self.found.unread_bytes += self.waiting.len() as u64;
        self.found
    }

    fn take_sorted(&mut self, take: TakeRecords<'_>) -> Result<usize, String> {
        let (number, found) = (self.store.groups.start, &mut self.found.records[0]);
        let group = &self.index.groups[number];
        let size = group.record_bytes();
        if size == 0 || group.is_variable || *found == group.records {
            return Ok(self.waiting.len());
        }
        check_size(size as u64)?;
        let count = (group.records - *found).min((self.waiting.len() / size) as u64);
        *found += count;
        let used = count as usize * size;
        if used > 0 {
            take(number, &self.waiting[..used])?;
        }
        Ok(used)
    }

    fn take_unsorted(&mut self, take: TakeRecords<'_>) -> Result<usize, String> {
        let mut rest = &self.waiting[..];
        while let Some((id, after)) = rest.split_at_checked(self.store.id_bytes) {
            let id = id.iter().rfold(0, |id, &byte| id << 8 | u64::from(byte));
            let number = match self.by_id.binary_search_by_key(&id, |&(id, _)| id) {
                Ok(place) => self.by_id[place].1,
                Err(_) if self.may_break_off => {
                    self.has_broken_off = true;
                    break;
                }
                Err(_) => return Err(damaged(format_args!("a record has the unknown id {id}"))),
            };
            let group = &self.index.groups[number];
            let size = match group.is_variable {
                true => 4 + field::<4>(after, 0) as usize,
                false => group.record_bytes(),
            };
            check_size(size as u64)?;
            let Some(later) = after.get(size + self.store.closing_bytes..) else {
                break;
            };
            let found = &mut self.found.records[number - self.store.groups.start];
            if group.is_variable || *found < group.records {
                *found += 1;
                take(number, &after[..size])?;
            }
            rest = later;
        }
        Ok(self.waiting.len() - rest.len())
    }
}
