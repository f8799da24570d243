//! The groups and channels of a file, and the names that find them.

use std::collections::HashMap;

use brakebench_text::did_you_mean;

use super::blocks::{Blocks, ROOT};
use super::channel::Channel;
use crate::CsvTable;

const VARIABLE_LENGTH: u64 = 1;
const REMOTE_MASTER: u64 = 1 << 3;
/// The most channels of one name that a message lists.
const MOST_LISTED: usize = 8;

#[derive(Default)]
pub struct Index {
    pub stores: Vec<Store>,
    /// In the order of the file, which is how other tools number them.
    pub groups: Vec<Group>,
    /// By [`CsvTable::plain_name`].
    named: HashMap<String, Vec<Place>>,
    by_address: HashMap<u64, usize>,
}

/// A data group: the records of one or more groups.
pub struct Store {
    pub data: u64,
    /// Before each record. Zero if there is one group only.
    pub id_bytes: usize,
    pub groups: std::ops::Range<usize>,
}

/// A channel group: channels that are sampled together.
pub struct Group {
    name: String,
    pub record_id: u64,
    pub records: u64,
    pub value_bytes: usize,
    pub invalidation_bytes: usize,
    /// Whether each record states its own length, as those of texts do.
    pub is_variable: bool,
    /// The address of another group that holds its times.
    remote: Option<u64>,
    master: Option<usize>,
    channels: Vec<Channel>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub group: usize,
    channel: usize,
}

impl Index {
    pub fn read(blocks: &mut Blocks) -> Result<Self, String> {
        let mut index = Self::default();
        let mut next_store = blocks.block(ROOT, b"HD")?.link(0);
        while let Some(store) = blocks.next(&mut next_store, b"DG")? {
            let (first, mut next_group) = (index.groups.len(), store.link(1));
            while let (address, Some(group)) = (next_group, blocks.next(&mut next_group, b"CG")?) {
                let (flags, channels) =
                    (group.field::<2>(16), Channel::list(blocks, group.link(1))?);
                index.by_address.insert(address, index.groups.len());
                index.add(Group {
                    name: blocks.text(group.link(2))?,
                    record_id: group.field::<8>(0),
                    records: group.field::<8>(8),
                    value_bytes: group.field::<4>(24) as usize,
                    invalidation_bytes: group.field::<4>(28) as usize,
                    is_variable: flags & VARIABLE_LENGTH != 0,
                    remote: (flags & REMOTE_MASTER != 0).then(|| group.link(6)),
                    master: channels.iter().position(Channel::is_time),
                    channels,
                });
            }
            index.stores.push(Store {
                data: store.link(2),
                id_bytes: store.field::<1>(0) as usize,
                groups: first..index.groups.len(),
            });
        }
        Ok(index)
    }

    fn add(&mut self, added: Group) {
        let group = self.groups.len();
        for (channel, Channel { name, .. }) in added.channels.iter().enumerate() {
            let places = self.named.entry(CsvTable::plain_name(name)).or_default();
            places.push(Place { group, channel });
        }
        self.groups.push(added);
    }

    pub fn channel(&self, place: Place) -> &Channel {
        &self.groups[place.group].channels[place.channel]
    }

    /// The channel with the times of a group.
    pub fn master(&self, mut group: usize) -> Option<Place> {
        if let Some(address) = self.groups[group].remote {
            group = *self.by_address.get(&address)?;
        }
        let channel = self.groups[group].master?;
        Some(Place { group, channel })
    }

    /// Those of the channels that hold numbers against time.
    pub fn signal_names(&self) -> impl Iterator<Item = &str> {
        let groups = self.groups.iter().enumerate();
        let timed = groups.filter(|&(at, group)| group.records > 0 && self.master(at).is_some());
        (timed.flat_map(|(_, group)| &group.channels))
            .filter(|channel| channel.is_number() && !channel.is_time() && !channel.name.is_empty())
            .map(|channel| channel.name.as_str())
    }

    /// The one channel `name`, or `name@group` with the group's number or name.
    pub fn find(&self, wanted: &str) -> Result<Place, String> {
        let named = |name| self.named.get(&CsvTable::plain_name(name)).cloned();
        let (name, mut places) = match (named(wanted), wanted.rsplit_once('@')) {
            (None, Some((name, group))) => {
                let mut places = named(name).unwrap_or_default();
                places.retain(|at| {
                    group.parse() == Ok(at.group)
                        || group.eq_ignore_ascii_case(&self.groups[at.group].name)
                });
                (name, places)
            }
            (places, _) => (wanted, places.unwrap_or_default()),
        };
        // Of several, the one in the same letter case; then the one that was recorded at all.
        let preferences: [&dyn Fn(&Place) -> bool; 2] =
            [&|&at| self.channel(at).name == name, &|at| {
                self.groups[at.group].records > 0
            }];
        for is_preferred in preferences {
            if places.iter().any(is_preferred) {
                places.retain(is_preferred);
            }
        }
        match places[..] {
            [] => {
                let hint = did_you_mean(name, self.signal_names());
                Err(format!("there is no channel `{wanted}`{hint}"))
            }
            [place] if !self.channel(place).is_number() => Err(format!(
                "`{name}` is a text, an array or a structure, not one number"
            )),
            [place] if self.master(place.group).is_none() => {
                Err(format!("`{name}` was not recorded against time"))
            }
            [place] => Ok(place),
            _ => Err(self.ambiguous(name, &places)),
        }
    }

    fn ambiguous(&self, name: &str, places: &[Place]) -> String {
        let start = format!("there are {} channels `{name}`", places.len());
        if places.iter().all(|at| at.group == places[0].group) {
            return format!("{start} in group {}; rename one", places[0].group);
        }
        let choices = places.iter().take(MOST_LISTED).map(|&Place { group, .. }| {
            match self.groups[group].name.as_str() {
                "" => format!("`{name}@{group}`"),
                label => format!("`{name}@{group}` ({label})"),
            }
        });
        let choices = Vec::from_iter(choices).join(" or ");
        format!("{start}; in a `--map`, name one as {choices}")
    }
}
