//! The output folder of the current command. Every command takes it from here, so that its inputs
//! stay and the terminal says where earlier work went.

use std::path::Path;

use brakebench_reports::{Destination, Kept, Work};
use brakebench_text::FilesRead;
use clap::ArgMatches;

use super::{Running, terminal};

/// The folder `out`. Ask for it once all input has been read.
pub fn destination(out: &Path) -> Destination {
    Destination {
        inputs: Running::current().inputs.paths(),
        on_kept: announce,
        ..Destination::new(out)
    }
}

/// Counts whatever the command line names as input, as logs and controllers are not read as text.
pub fn note_named_files(matches: &ArgMatches) {
    let Some((_, own)) = matches.subcommand() else {
        return;
    };
    let values = own
        .ids()
        .filter_map(|id| own.try_get_raw(id.as_str()).ok()?);
    values.flatten().map(Path::new).for_each(FilesRead::note);
}

fn announce(kept: &Kept) {
    let (work, place) = (kept.work.as_str(), kept.path.display());
    terminal::line(&match kept.work {
        Work::Input => {
            format!("The earlier results hold this command's input, and are kept in {place}.")
        }
        _ if kept.is_unfinished => format!(
            "The unfinished {work} is kept in {place}. Only the scenario, controller and \
             bench that began it can resume it."
        ),
        _ => format!("The earlier {work} is kept in {place}."),
    });
}
