//! A command that a result records, from which those for its single runs follow.

use std::fmt;

/// The words of a command line, the program first.
#[derive(Clone, Debug)]
pub struct ShellCommand(pub Vec<String>);

impl ShellCommand {
    /// Splits `command` as a shell does.
    pub fn parse(command: &str) -> Self {
        Self(shlex::split(command).unwrap_or_default())
    }

    /// Removes `option`, and returns its value.
    pub fn take(&mut self, option: &str) -> Option<String> {
        let place = self.0.iter().position(|word| word == option)?;
        self.0.drain(place..self.0.len().min(place + 2)).nth(1)
    }

    /// Adds `option` with its `value`.
    pub fn add(&mut self, option: &str, value: &str) {
        self.0.extend([option, value].map(String::from));
    }
}

impl fmt::Display for ShellCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoter = shlex::Quoter::new().allow_nul(true);
        let text = quoter.join(self.0.iter().map(String::as_str));
        f.write_str(&text.expect("only a NUL can be refused"))
    }
}
