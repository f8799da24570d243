//! The process that simulates one instance.

use std::io::{self, BufReader};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::wire::{COMMAND, LOADER, Message, PROGRAM};

pub struct Process {
    /// Its standard input. It ends when this closes.
    line: BufReader<UnixStream>,
    child: Child,
}

impl Process {
    pub fn start(resources: &Path) -> Result<Self, String> {
        Self::spawn(resources).map_err(|cause| {
            let folder = resources.display();
            format!("cannot start the simulation from the FMU's resources in `{folder}`: {cause}")
        })
    }

    fn spawn(resources: &Path) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        // Importers unpack files without the right to execute them, which the loader does not ask for.
        let child = Command::new(std::fs::read_to_string(resources.join(LOADER))?)
            .arg(std::path::absolute(resources.join(PROGRAM))?)
            .arg(COMMAND)
            .arg(std::path::absolute(resources)?)
            .env_remove("LD_PRELOAD")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            // Ctrl-C is for the importer to act on.
            .process_group(0)
            .spawn()?;
        Ok(Self {
            line: BufReader::new(ours),
            child,
        })
    }

    pub fn ask(&mut self, request: &Message) -> Result<Message, String> {
        let sent = request.send(self.line.get_ref());
        (sent.and_then(|()| Message::receive(&mut self.line))).map_err(|_| {
            let (said, status) = self.end();
            let status = status.map_or(String::new(), |status| format!(" ({status})"));
            let message = format!("the FMU's process has ended{status}. {said}");
            message.trim_end().into()
        })
    }

    /// Returns its last words, and how it ended.
    fn end(&mut self) -> (String, Option<std::process::ExitStatus>) {
        _ = self.line.get_ref().shutdown(Shutdown::Both);
        let said = (self.child.stderr.take()).and_then(|said| io::read_to_string(said).ok());
        (said.unwrap_or_default(), self.child.wait().ok())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}
