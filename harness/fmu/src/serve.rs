//! The process behind an instance of an FMU.

use std::io::{self, BufReader, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::parent_id;
use std::path::Path;
use std::time::Duration;

use crate::plant;
use crate::session::Session;
use crate::wire::Message;

const PARENT_LOOK: Duration = Duration::from_millis(200);

/// Answers the FMU's library, which is at the other end of standard input, until it hangs up.
pub fn serve(resources: &Path) -> io::Result<()> {
    end_with_parent()?;
    let line = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let read = || {
        Ok(serde_json::from_slice(&std::fs::read(
            resources.join(plant::FILE),
        )?)?)
    };
    let (token, plant) = read().map_err(|cause: io::Error| {
        io::Error::other(format!("cannot read the FMU's `{}`: {cause}", plant::FILE))
    })?;
    let mut session = Session::new(plant, token).map_err(io::Error::other)?;
    let mut requests = BufReader::new(&line);
    loop {
        match Message::receive(&mut requests) {
            Ok(request) => session.answer(&request).send(&line)?,
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => return Ok(()),
            Err(cause) => return Err(cause),
        }
    }
}

/// The line does not tell of a killed importer during a long step, or while its forks hold it open.
fn end_with_parent() -> io::Result<()> {
    let parent = parent_id();
    let watch = move || {
        while parent_id() == parent {
            std::thread::sleep(PARENT_LOOK);
        }
        std::process::exit(1)
    };
    std::thread::Builder::new().spawn::<_, ()>(watch).map(drop)
}
