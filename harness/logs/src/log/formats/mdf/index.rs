//! The groups and channels of a file, and the names that find them.

use std::collections::HashMap;

use brakebench_text::did_you_mean;

use super::blocks::{Blocks, ROOT};
use super::channel::Channel;
use super::{array, version_3};
use crate::CsvTable;
use crate::log::formats::prefer;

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
    /// The channel of each group that holds times.
    masters: Vec<Option<usize>>,
}

/// A data group: the records of one or more groups.
pub struct Store {
    pub data: u64,
    /// MDF 3 has no block around the records, so this is their length.
    pub bare_bytes: Option<u64>,
    /// Before each record. Zero if there is one group only.
    pub id_bytes: usize,
    /// After each record, where MDF 3 repeats the id.
    pub closing_bytes: usize,
    pub groups: std::ops::Range<usize>,
}

/// A channel group: channels that are sampled together.
#[derive(Default)]
pub struct Group {
    pub name: String,
    pub record_id: u64,
    pub records: u64,
    pub value_bytes: usize,
    pub invalidation_bytes: usize,
    /// Whether each record states its own length, as those of texts do.
    pub is_variable: bool,
    /// The address of another group that holds its times.
    pub remote: Option<u64>,
    pub channels: Vec<Channel>,
}

impl Group {
    pub fn record_bytes(&self) -> usize {
        self.value_bytes + self.invalidation_bytes
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub group: usize,
    channel: usize,
    /// Of an array, with the last index running fastest.
    pub element: usize,
}

impl Place {
    pub fn new(group: usize, channel: usize) -> Self {
        Self {
            group,
            channel,
            element: 0,
        }
    }
}

impl Index {
    pub fn read(blocks: &mut Blocks) -> Result<Self, String> {
        if blocks.is_version_3 {
            return version_3::index(blocks);
        }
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

                    channels,
                });
            }
            index.stores.push(Store {
                data: store.link(2),
                bare_bytes: None,
                id_bytes: store.field::<1>(0) as usize,
                closing_bytes: 0,
                groups: first..index.groups.len(),
            });
        }
        Ok(index)
    }

    pub fn add(&mut self, added: Group) {
        let group = self.groups.len();
        for (channel, Channel { name, .. }) in added.channels.iter().enumerate() {
            // INCA writes the device after the name, as in `Speed\ETKC:1`.
            let short = name.split_once('\\').map(|(short, _)| short);
            for name in [name.as_str()].into_iter().chain(short) {
                let places = self.named.entry(CsvTable::plain_name(name)).or_default();
                places.push(Place::new(group, channel));
            }
        }
        self.masters
            .push(added.channels.iter().position(Channel::is_time));
        self.groups.push(added);
    }

    /// The group whose block is at `address`.
    pub fn group_at(&self, address: u64) -> Option<usize> {
        self.by_address.get(&address).copied()
    }

    pub fn channel(&self, place: Place) -> &Channel {
        &self.groups[place.group].channels[place.channel]
    }

    /// The channel with the times of a group.
    pub fn master(&self, mut group: usize) -> Option<Place> {
        if let Some(address) = self.groups[group].remote {
            group = self.group_at(address)?;
        }
        Some(Place::new(group, self.masters[group]?))
    }

    /// The channels that hold numbers, or arrays of them, against time.
    pub fn signals(&self) -> impl Iterator<Item = Place> {
        let groups = self.groups.iter().enumerate();
        let timed = groups.filter(|&(at, group)| group.records > 0 && self.master(at).is_some());
        let places = timed.flat_map(|(at, group)| {
            (0..group.channels.len()).map(move |channel| Place::new(at, channel))
        });
        places.filter(|&place| {
            let channel = self.channel(place);
            (channel.is_number() || channel.array().is_some())
                && !(channel.is_time() || channel.is_of_frame() || channel.name.is_empty())
        })
    }

    /// The names of those that are no arrays.
    pub fn signal_names(&self) -> impl Iterator<Item = &str> {
        let channels = self.signals().map(|place| self.channel(place));
        (channels.filter(|channel| channel.is_number())).map(|channel| channel.name.as_str())
    }

    /// The name in `wanted`, its subscripts, and the likeliest channels of that name.
    fn candidates<'a>(&self, wanted: &'a str) -> (&'a str, Vec<usize>, Vec<Place>) {
        let named = |name| self.named.get(&CsvTable::plain_name(name));
        let (name, group) = match (named(wanted), wanted.rsplit_once('@')) {
            (None, Some((name, group))) => (name, Some(group)),
            _ => (wanted, None),
        };
        let (name, subscripts) = match named(name) {
            Some(_) => (name, Vec::new()),
            None => array::split_subscripts(name),
        };
        let mut places = named(name).cloned().unwrap_or_default();
        places.retain(|at| {
            group.is_none_or(|group| {
                group.parse() == Ok(at.group)
                    || group.eq_ignore_ascii_case(&self.groups[at.group].name)
            })
        });
        // Of several, the one in the same letter case; then the one that was recorded at all.
        prefer(&mut places, |&at| self.channel(at).name == name);
        prefer(&mut places, |at| self.groups[at.group].records > 0);
        (name, subscripts, places)
    }

    /// Whether a channel with samples answers to `wanted`.
    pub fn has(&self, wanted: &str) -> bool {
        let (.., places) = self.candidates(wanted);
        places.iter().any(|at| self.groups[at.group].records > 0)
    }

    /// The one channel `name`, or `name@group` with the group's number or name. An element of an
    /// array is `name[2]`.
    pub fn find(&self, wanted: &str) -> Result<Place, String> {
        let (name, subscripts, places) = self.candidates(wanted);
        match places[..] {
            [] => {
                let hint = did_you_mean(name, self.signal_names());
                Err(format!("there is no channel `{wanted}`{hint}"))
            }
            [place] if self.master(place.group).is_none() => {
                Err(format!("`{name}` was not recorded against time"))
            }
            [place] if let Some(shape) = self.channel(place).array() => {
                let element = shape.element(&subscripts).ok_or_else(|| {
                    let [first, last] = [0, shape.count() - 1].map(|at| shape.subscripts(at));
                    format!("`{name}` is an array; name one of `{name}{first}` to `{name}{last}`")
                })?;
                Ok(Place { element, ..place })
            }
            [place] if !self.channel(place).is_number() => Err(format!(
                "`{name}` is a text or a structure, not a number or an array of numbers"
            )),
            [_] if !subscripts.is_empty() => Err(format!("`{name}` is no array")),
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
