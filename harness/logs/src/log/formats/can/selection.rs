//! Which signal of which message, on which bus, a map's `column` is.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use brakebench_interface::seconds;
use brakebench_interface::units::unit_of;
use brakebench_text::{Error, counted, did_you_mean};

use super::NEEDS_DBC;
use super::decoder::{Decoder, Track, Wanted, Watched};
use crate::dbc::{DbcSignal, EXTENDED, Message};
use crate::log::formats::{Recording, prefer, signal_error};
use crate::log::time_stamps::space_evenly;
use crate::log::{Contents, RawSignal, own_name};
use crate::store::{Spill, Store};
use crate::{Database, MappedSignal};

/// The most choices or ids that a message lists.
const MOST_LISTED: usize = 8;

/// The signals to read from the frames of a log.
pub struct Selection<'a> {
    path: &'a Path,
    messages: Vec<(&'a Message, Vec<Wanted<'a>>)>,
    wishes: Vec<Wish>,
    /// Without a map, a signal that the log lacks is not missed.
    is_mapped: bool,
}

struct Wish {
    mapped: MappedSignal,
    bus: Option<String>,
    /// For each signal of that name, its message and its place among the wanted ones of that. Only
    /// the log can tell which of them were recorded.
    places: Vec<[usize; 2]>,
}

/// The samples of a [`Selection`], on the log's own clock.
pub struct Decoded {
    /// The times of each track that is used, by the places of its message and of itself.
    clocks_us: BTreeMap<[usize; 2], Store<i64>>,
    signals: Vec<Series>,
    first_frame_us: i64,
}

struct Series {
    mapped: MappedSignal,
    unit: Option<String>,
    clock: [usize; 2],
    values: Store<f64>,
}

fn signals_of(database: &Database) -> impl Iterator<Item = (&Message, &DbcSignal)> {
    (database.messages.iter())
        .flat_map(|message| message.signals.iter().map(move |signal| (message, signal)))
}

/// The signals that `SIGNAL` or `MESSAGE.SIGNAL` names.
fn named<'a>(database: &'a Database, name: &str) -> Vec<(&'a Message, &'a DbcSignal)> {
    let name = name.replace([' ', '-'], "_");
    let (owner, name) = name.rsplit_once('.').unwrap_or(("", &name));
    let mut found = Vec::from_iter(signals_of(database).filter(|(message, signal)| {
        signal.name.eq_ignore_ascii_case(name)
            && (owner.is_empty() || message.name.eq_ignore_ascii_case(owner))
    }));
    prefer(&mut found, |(_, signal)| signal.name == name);
    found
}

fn written_id(id: u32) -> String {
    match id & EXTENDED {
        0 => format!("0x{id:03X}"),
        _ => format!("0x{:08X}", id & !EXTENDED),
    }
}

/// What names a signal among those of all messages and buses.
fn column_of(watched: &Watched<'_>, signal: &DbcSignal, track: &Track) -> String {
    let name = format!("{}.{}", watched.message.name, signal.name);
    match watched.tracks.len() > 1 || watched.message.bus.is_some() {
        true => format!("{name}@{}", track.bus),
        false => name,
    }
}

fn short_frames_warning(message: &Message, track: &Track) -> Option<String> {
    (track.short_frames > 0).then(|| {
        format!(
            "`{}` has {} bytes in its DBC file, but fewer in {}; signals beyond their end are left out",
            message.name,
            message.bytes,
            counted(track.short_frames as usize, "frame")
        )
    })
}

impl<'a> Selection<'a> {
    /// The signals that are `mapped`, or else those that are named as the bench's own are.
    pub fn new(
        path: &'a Path,
        database: &'a Database,
        mapped: Option<&[MappedSignal]>,
    ) -> Result<Self, Error> {
        if database.is_empty() {
            return Err(Error::in_file(path, NEEDS_DBC));
        }
        let mut selection = Self {
            path,
            messages: Vec::new(),
            wishes: Vec::new(),
            is_mapped: mapped.is_some(),
        };
        let own = || {
            let mut seen = HashSet::new();
            let names = signals_of(database).map(|(_, signal)| (own_name(&signal.name), signal));
            let ours =
                names.filter(|(own, _)| !unit_of(own).is_empty() && seen.insert(own.clone()));
            ours.map(|(own, signal)| MappedSignal::plain(own, Some(signal.name.clone())))
                .collect()
        };
        for signal in mapped.map_or_else(own, <[_]>::to_vec) {
            selection.add(database, signal)?;
        }
        Ok(selection)
    }

    fn add(&mut self, database: &'a Database, mapped: MappedSignal) -> Result<(), Error> {
        let Some(column) = &mapped.column else {
            return Ok(());
        };
        let (name, bus) = match column.rsplit_once('@') {
            Some((name, bus)) => (name, Some(bus.to_owned())),
            None => (column.as_str(), None),
        };
        let mut places = Vec::new();
        for (message, signal) in named(database, name) {
            let is_it = |(known, _): &(&Message, _)| std::ptr::eq(*known, message);
            let at = self.messages.iter().position(is_it).unwrap_or_else(|| {
                self.messages.push((message, Vec::new()));
                self.messages.len() - 1
            });
            let wanted = &mut self.messages[at].1;
            places.push([at, wanted.len()]);
            wanted.push(Wanted {
                signal,
                is_quantity: signal.is_quantity() || !unit_of(&mapped.name).is_empty(),
            });
        }
        if places.is_empty() {
            let names = signals_of(database).map(|(message, signal)| match name.contains('.') {
                true => format!("{}.{}", message.name, signal.name),
                false => signal.name.clone(),
            });
            let hint = did_you_mean(name, names);
            let cause = format!("no DBC file has a signal `{name}`{hint}");
            return Err(signal_error(self.path, &mapped, cause));
        }
        self.wishes.push(Wish {
            mapped,
            bus,
            places,
        });
        Ok(())
    }

    pub fn decoder(&self, spill: &Arc<Spill>) -> Decoder<'a> {
        let watched = (self.messages.iter())
            .map(|(message, wanted)| Watched::new(message, wanted.clone(), spill));
        Decoder::new(watched.collect())
    }

    /// Takes from `decoder`, which has seen the whole log, the one series of each signal.
    pub fn choose(
        self,
        mut decoder: Decoder<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Decoded, Error> {
        let refuse = |cause: &str| Error::in_file(self.path, cause);
        let mut decoded = Decoded {
            clocks_us: BTreeMap::new(),
            signals: Vec::new(),
            first_frame_us: (decoder.first_us).ok_or_else(|| refuse("it holds no data frames"))?,
        };
        for mut wish in self.wishes {
            let is_recorded = |&[at, _]: &[usize; 2]| !decoder.watched[at].tracks.is_empty();
            if !self.is_mapped && !wish.places.iter().any(is_recorded) {
                continue;
            }
            let [at, place, track] = (wish.only_series(&decoder.watched))
                .map_err(|cause| signal_error(self.path, &wish.mapped, cause))?;
            let watched = &mut decoder.watched[at];
            let (message, signal) = (watched.message, watched.wanted[place].signal);
            (signal.coding.as_ref()).map_err(|cause| signal.origin.error(cause))?;
            let (clock, track) = ([at, track], &mut watched.tracks[track]);
            let (values, name) = (track.values[place].take(), &signal.name);
            let short = short_frames_warning(message, track);
            if values.iter().all(|value| value.is_nan()) {
                let why = short.unwrap_or("each is invalid, or multiplexed to others".into());
                let cause = format!("no frame holds a sample of `{name}`: {why}");
                return Err(signal_error(self.path, &wish.mapped, cause));
            }
            decoded.clocks_us.entry(clock).or_insert_with(|| {
                warnings.extend(short);
                track.times_us.take()
            });
            wish.mapped.column = Some(name.clone());
            (decoded.signals).push(Series {
                mapped: wish.mapped,
                unit: signal.unit.clone(),
                clock,
                values,
            });
        }
        match decoded.signals.is_empty() {
            true => Err(refuse(
                "none of its signals has one of the bench's names; give a `--map`, which `inspect` drafts",
            )),
            false => Ok(decoded),
        }
    }
}

impl Wish {
    /// The places of its message, of itself in that, and of its track.
    fn only_series(&self, all: &[Watched<'_>]) -> Result<[usize; 3], String> {
        let column = self.mapped.column.as_deref().unwrap_or_default();
        let parts = |[at, place, track]: [usize; 3]| {
            let watched = &all[at];
            (
                watched,
                watched.wanted[place].signal,
                &watched.tracks[track],
            )
        };
        let recorded = Vec::from_iter(self.places.iter().flat_map(|&[at, place]| {
            (0..all[at].tracks.len()).map(move |track| [at, place, track])
        }));
        let listed = |series: &[[usize; 3]]| {
            let names = series.iter().take(MOST_LISTED).map(|&series| {
                let (watched, signal, track) = parts(series);
                let name = &watched.message.name;
                format!("`{name}.{}@{}`", signal.name, track.bus)
            });
            Vec::from_iter(names).join(" or ")
        };
        let on_bus = Vec::from_iter(recorded.iter().copied().filter(|&series| {
            (self.bus.as_ref()).is_none_or(|bus| bus.eq_ignore_ascii_case(&parts(series).2.bus))
        }));
        let Some(&first) = on_bus.first() else {
            let Message { name, id, bus, .. } = all[self.places[0][0]].message;
            let place = bus.as_ref().map(|bus| format!(" on bus {bus}"));
            return Err(match recorded.is_empty() {
                true => format!(
                    "it has no frame of `{name}`, id {}{}, which holds `{column}`",
                    written_id(*id),
                    place.unwrap_or_default()
                ),
                false => format!("there is no `{column}`, but {}", listed(&recorded)),
            });
        };
        // Several files may describe one signal alike.
        let meaning = |series| {
            let (watched, signal, track) = parts(series);
            (watched.message.id, &track.bus, &signal.coding, &signal.unit)
        };
        match (on_bus.iter()).find(|&&other| meaning(other) != meaning(first)) {
            None => Ok(first),
            Some(&other) if listed(&[other]) == listed(&[first]) => Err(format!(
                "{} and {} describe `{column}` differently; keep one of them",
                parts(first).1.origin,
                parts(other).1.origin
            )),
            Some(_) => Err(format!(
                "`{column}` is in several messages or on several buses; name one as {}",
                listed(&on_bus)
            )),
        }
    }
}

impl Decoded {
    pub fn first_sample_us(&self) -> i64 {
        let firsts_us = self.clocks_us.values().filter_map(|all| all.iter().next());
        firsts_us.min().unwrap_or(0)
    }

    /// With times that count from `zero_us`, and spaced evenly if `even`.
    pub(in crate::log) fn into_recording(
        self,
        zero_us: i64,
        even: bool,
    ) -> Result<Recording, String> {
        let mut clocks_us = BTreeMap::new();
        for (clock, stamps_us) in self.clocks_us {
            let from_zero = stamps_us
                .iter()
                .map(|stamp_us| stamp_us.saturating_sub(zero_us));
            let mut times_us = Store::of(from_zero, stamps_us.spill());
            if even {
                times_us = space_evenly(&times_us)?;
            }
            clocks_us.insert(clock, Arc::new(times_us));
        }
        let signals = (self.signals.into_iter()).map(|each| {
            RawSignal::without_gaps(each.mapped, each.unit, &clocks_us[&each.clock], each.values)
        });
        Ok(Recording {
            signals: signals.collect(),
            lead_s: seconds(zero_us.saturating_sub(self.first_frame_us)),
            first_row_s: 0.0,
        })
    }
}

/// Adds to `contents` all that a [tallying](Decoder::tallying) `decoder` has seen.
pub fn list_signals(decoder: &Decoder<'_>, contents: &mut Contents) {
    let mut seen = HashSet::new();
    for watched in &decoder.watched {
        for track in &watched.tracks {
            (contents.warnings).extend(short_frames_warning(watched.message, track));
            for (Wanted { signal, .. }, tally) in watched.wanted.iter().zip(&track.tallies) {
                let column = column_of(watched, signal, track);
                match &signal.coding {
                    _ if !seen.insert(column.clone()) => {}
                    Ok(_) => {
                        (contents.signals).push(tally.listed(column, signal.unit.clone(), 1e-6))
                    }
                    Err(cause) => contents
                        .warnings
                        .push(format!("{cause}, so it is left out")),
                }
            }
        }
    }
    let bound = decoder
        .watched
        .iter()
        .filter_map(|watched| Some((watched.message.bus.as_ref()?, watched)));
    let (silent, heard): (Vec<_>, Vec<_>) =
        bound.partition(|(_, watched)| watched.tracks.is_empty());
    let heard = HashSet::<_>::from_iter(heard.into_iter().map(|(bus, _)| bus));
    if let Some((bus, _)) = silent.iter().find(|(bus, _)| !heard.contains(bus)) {
        (contents.warnings).push(format!(
            "the log has none of the messages for bus `{bus}`; inspect it with no bus before the DBC file"
        ));
    }
    if let Some(ids) = decoder.unknown_ids.as_ref().filter(|ids| !ids.is_empty()) {
        let first = Vec::from_iter(ids.iter().take(MOST_LISTED).map(|&id| written_id(id)));
        let more = if ids.len() > MOST_LISTED { ", …" } else { "" };
        let (count, first) = (counted(ids.len(), "id"), first.join(", "));
        (contents.warnings).push(format!(
            "no DBC file describes {count} of the log: {first}{more}"
        ));
    }
}
