//! DBC files: which bits of which CAN frame are which signal.

mod signal;
mod statements;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use brakebench_text::{Error, Origin};
use can_dbc::{Dbc, ValueDescription};

use signal::Draft;
pub(crate) use signal::{DbcSignal, Payload};

/// Marks an id of 29 bits, as DBC files do.
pub(crate) const EXTENDED: u32 = 1 << 31;
/// The most bytes in a frame, which is one of CAN FD.
pub(crate) const MAX_FRAME_BYTES: usize = 64;

/// A car maker's file for a whole bus has a few megabytes.
const MAX_DBC_BYTES: u64 = 64 << 20;
const MAX_MESSAGES: usize = 20_000;
const MAX_SIGNALS_IN_MESSAGE: usize = 5000;
/// Vector's editor keeps in this message the signals that belong to none.
const ORPHANAGE: &str = "VECTOR__INDEPENDENT_SIG_MSG";

/// The messages of any number of DBC files.
#[derive(Clone, Debug, Default)]
pub struct Database {
    pub(crate) messages: Vec<Message>,
    /// Each file, and the one bus that it is for.
    files: Vec<(Origin, Option<String>)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub name: String,
    /// With [`EXTENDED`].
    pub id: u32,
    pub bytes: usize,
    /// The only bus on which its id means this message.
    pub bus: Option<String>,
    pub signals: Vec<DbcSignal>,
}

/// An id with [`EXTENDED`]. Some tools leave that mark out where the number shows it.
pub(crate) fn frame_id(number: u32, is_extended: bool) -> u32 {
    match is_extended || number > 0x7ff {
        true => number & 0x1fff_ffff | EXTENDED,
        false => number,
    }
}

impl Database {
    /// Adds the file at `path`, for one `bus` or for all.
    pub fn add(&mut self, path: &Path, bus: Option<&str>) -> Result<(), Error> {
        let (source, bus) = (Origin::read(path, MAX_DBC_BYTES)?, bus.map(String::from));
        let is_it = |(known, its_bus): &(Origin, _)| {
            known.text() == source.text() && (bus.is_none() || bus == *its_bus)
        };
        if self.files.iter().any(is_it) {
            return Ok(());
        }
        let messages = read_messages(&source)?;
        self.messages
            .extend(messages.into_iter().map(|message| Message {
                bus: bus.clone(),
                ..message
            }));
        self.files.push((source, bus));
        Ok(())
    }

    /// Adds what `--dbc` names: `FILE`, or `BUS=FILE`.
    pub fn add_option(&mut self, given: &Path) -> Result<(), Error> {
        let parts = given.to_str().and_then(|text| text.split_once('='));
        match parts.filter(|(bus, _)| !given.exists() && !bus.contains(['/', '\\'])) {
            Some((bus, file)) => self.add(file.as_ref(), Some(bus)),
            None => self.add(given, None),
        }
    }

    /// Each file, and the one bus that it is for.
    pub fn files(&self) -> impl Iterator<Item = (PathBuf, Option<&str>)> {
        (self.files.iter())
            .filter_map(|(source, bus)| Some((source.file()?.to_owned(), bus.as_deref())))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }
}

/// The messages of a file while it is read.
#[derive(Default)]
struct Drafts {
    messages: Vec<(Message, Vec<Draft>)>,
    /// The message and the place in it of each signal, by id and name.
    places: HashMap<(u32, String), [usize; 2]>,
}

impl Drafts {
    /// Editors leave statements behind when a signal is deleted, so there may be none.
    fn signal(&mut self, id: can_dbc::MessageId, name: String) -> Option<&mut Draft> {
        let &[message, signal] = self.places.get(&(id.raw(), name))?;
        Some(&mut self.messages[message].1[signal])
    }

    fn add_message(&mut self, parsed: can_dbc::Message) -> Result<(), String> {
        if self.messages.len() == MAX_MESSAGES {
            return Err(format!("a file may have at most {MAX_MESSAGES} messages"));
        }
        let message = Message {
            name: parsed.name,
            id: parsed.id.raw(),
            bytes: parsed.size as usize,
            bus: None,
            signals: Vec::new(),
        };
        self.messages.push((message, Vec::new()));
        Ok(())
    }

    fn add_signal(&mut self, parsed: can_dbc::Signal, origin: &Origin) -> Result<(), String> {
        let index = self.messages.len() - 1;
        let (message, signals) = &mut self.messages[index];
        if signals.len() == MAX_SIGNALS_IN_MESSAGE {
            return Err(format!(
                "a message may have at most {MAX_SIGNALS_IN_MESSAGE} signals"
            ));
        }
        (self.places).insert((message.id, parsed.name.clone()), [index, signals.len()]);
        signals.push(Draft::new(parsed, origin));
        Ok(())
    }

    fn add(&mut self, keyword: &str, text: &str, origin: &Origin) -> Result<(), String> {
        // The parser knows a signal only within a message.
        let before = if keyword == "SG_" {
            "BO_ 0 m: 0 n\n"
        } else {
            ""
        };
        let parsed = Dbc::try_from(format!("{before}{text}\n").as_str())
            .map_err(|_| format!("this `{keyword}` statement is damaged or cut short"))?;
        for mut message in parsed.messages {
            let signals = std::mem::take(&mut message.signals);
            if keyword == "BO_" {
                self.add_message(message)?;
            }
            (signals.into_iter()).try_for_each(|signal| self.add_signal(signal, origin))?;
        }
        for table in parsed.value_descriptions {
            if let ValueDescription::Signal {
                message_id,
                name,
                value_descriptions,
            } = table
                && let Some(signal) = self.signal(message_id, name)
            {
                signal.codes = value_descriptions;
            }
        }
        for kind in parsed.signal_extended_value_type_list {
            if let Some(signal) = self.signal(kind.message_id, kind.signal_name) {
                signal.kind = kind.signal_extended_value_type;
            }
        }
        for each in parsed.extended_multiplex {
            if let Some(signal) = self.signal(each.message_id, each.signal_name) {
                signal.multiplexer = Some(each.multiplexor_signal_name);
                let ranges = each.mappings.iter();
                (signal.selected_by).extend(ranges.map(|range| range.min_value..=range.max_value));
            }
        }
        Ok(())
    }
}

fn read_messages(source: &Origin) -> Result<Vec<Message>, Error> {
    let mut drafts = Drafts::default();
    for (keyword, text, origin) in statements::needed(source)? {
        (drafts.add(keyword, &text, &origin)).map_err(|cause| origin.error(cause))?;
    }
    drafts.messages.retain(|(each, _)| each.name != ORPHANAGE);
    if drafts.messages.is_empty() {
        return Err(source.error("it is no DBC file, as it has no `BO_` line for a message"));
    }
    let finished = drafts.messages.into_iter().map(|(message, all)| Message {
        signals: signal::finish(&all),
        ..message
    });
    Ok(finished.collect())
}
