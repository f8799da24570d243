//! Logs of CAN frames. Each format only finds its frames; the [`Decoder`] makes signals of them.

mod asc;
mod blf;
mod candump;
mod decoder;
mod lines;
mod selection;
mod trc;
mod words;

use std::path::Path;

use brakebench_text::Error;

use super::{Format, Recording, Request};
use crate::Database;
use crate::log::Contents;
pub(super) use decoder::{Bus, Decoder, Frame};
use lines::Lines;
pub(super) use selection::{Selection, list_signals};

pub(super) const ASC: Format = format::<Lines<asc::Asc>>();
pub(super) const BLF: Format = format::<blf::Blf>();
pub(super) const CANDUMP: Format = format::<Lines<candump::Candump>>();
pub(super) const TRC: Format = format::<Lines<trc::Trc>>();

pub(super) const NEEDS_DBC: &str =
    "it holds CAN frames; name their DBC file with `--dbc` or the key `dbc`";

/// A format that holds nothing but frames.
trait FrameFormat {
    const NAME: &str;

    fn recognises(path: &Path, start: &[u8]) -> bool;

    /// Hands every data frame to `decoder`. The warning says where a file was cut off.
    fn scan(path: &Path, decoder: &mut Decoder<'_>) -> Result<Option<String>, Error>;
}

const fn format<F: FrameFormat>() -> Format {
    Format {
        recognises: F::recognises,
        read: read::<F>,
        list: list::<F>,
    }
}

fn read<F: FrameFormat>(
    request: Request<'_>,
    warnings: &mut Vec<String>,
) -> Result<Recording, Error> {
    let Request { path, time, .. } = request;
    if time.period_ms.is_some() || time.is_hhmmss {
        let cause =
            "a CAN log has its own time stamps; remove `period_ms` or `hhmmss` from the map";
        return Err(Error::in_file(path, cause));
    }
    let selection = Selection::new(path, request.database, request.mapped)?;
    let mut decoder = selection.decoder(request.spill);
    let cut = F::scan(path, &mut decoder)?;
    let decoded = selection.choose(decoder, warnings).map_err(|mut error| {
        error.cause.extend(cut.iter().map(|cut| format!("; {cut}")));
        error
    })?;
    warnings.extend(cut);
    let zero_us = decoded.first_sample_us();
    (decoded.into_recording(zero_us, time.even)).map_err(|cause| Error::in_file(path, cause))
}

fn list<F: FrameFormat>(path: &Path, database: &Database) -> Result<Contents, Error> {
    if database.is_empty() {
        return Err(Error::in_file(path, NEEDS_DBC));
    }
    let (mut contents, mut decoder) = (Contents::new(F::NAME), Decoder::tallying(database));
    contents.warnings.extend(F::scan(path, &mut decoder)?);
    list_signals(&decoder, &mut contents);
    Ok(contents)
}

/// How many bytes the length code of a CAN FD frame stands for.
pub(super) fn fd_length(code: u64) -> usize {
    match code {
        0..=8 => code as usize,
        9..=12 => 4 * code as usize - 24,
        13 => 32,
        14 => 48,
        _ => 64,
    }
}
