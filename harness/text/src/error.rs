//! Where a value came from, and errors that say so.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

/// The most of a user's line or value that a message repeats.
const EXCERPT_CHARS: usize = 120;

/// What kind of text a value was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// A user's file; the source's name is its path.
    File,
    /// A scenario of the built-in library.
    BuiltIn,
    /// A built-in vehicle.
    Preset,
    /// A command-line option, whose paths start at the working folder.
    Option,
    /// A serialised scenario, which may name no files.
    Value,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Source {
    kind: Kind,
    name: PathBuf,
    text: String,
    /// Of the file, if `text` is only a part of it.
    #[serde(default)]
    lines_before: usize,
}

/// A place in a file, or a command-line option. Displays as `file:line` or as the option.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Origin {
    source: Arc<Source>,
    offset: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct Stored(Source, Option<usize>);

impl From<Origin> for Stored {
    fn from(Origin { source, offset }: Origin) -> Self {
        Self(Arc::unwrap_or_clone(source), offset)
    }
}

impl From<Stored> for Origin {
    fn from(Stored(source, offset): Stored) -> Self {
        let source = Arc::new(source);
        Self { source, offset }
    }
}

impl Origin {
    /// The whole of a text.
    pub fn new(kind: Kind, name: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let (name, text) = (name.into(), text.into());
        Self {
            source: Arc::new(Source {
                kind,
                name,
                text,
                lines_before: 0,
            }),
            offset: None,
        }
    }

    /// One line of a file that is too long to hold.
    pub(crate) fn of_line(path: &Path, lines_before: usize, text: String) -> Self {
        let (kind, name) = (Kind::File, path.into());
        Stored(
            Source {
                kind,
                name,
                text,
                lines_before,
            },
            Some(0),
        )
        .into()
    }

    /// A byte of the same text.
    pub fn at(&self, offset: usize) -> Self {
        Self {
            source: Arc::clone(&self.source),
            offset: Some(offset),
        }
    }

    /// What kind of text it points into.
    pub fn kind(&self) -> Kind {
        self.source.kind
    }

    /// The whole text that it points into.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The user's file, if it is one.
    pub fn file(&self) -> Option<&Path> {
        (self.kind() == Kind::File).then_some(&self.source.name)
    }

    /// The name of the built-in scenario or vehicle, if it is one.
    pub fn built_in(&self) -> Option<&str> {
        let is_ours = matches!(self.kind(), Kind::BuiltIn | Kind::Preset);
        self.source.name.to_str().filter(|_| is_ours)
    }

    /// The line, counted from 1. An option or a whole file has none.
    pub fn line(&self) -> Option<usize> {
        let offset = self.offset.filter(|_| self.kind() != Kind::Option)?;
        // An error at the very end belongs to the last line, not to an empty one after it.
        let text = self.text().trim_end().as_bytes();
        let before = &text[..offset.min(text.len())];
        Some(1 + self.source.lines_before + before.iter().filter(|&&byte| byte == b'\n').count())
    }

    /// An error at this place.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error {
            origin: Some(self.clone()),
            ..Error::new(cause)
        }
    }

    /// What a TOML parser found wrong with this text, and any cause that is hard to see in its line.
    pub fn toml_error(&self, what: &str, error: &toml::de::Error) -> Error {
        let origin = self.at(error.span().map_or(0, |span| span.start));
        let line = origin.line_text().unwrap_or_default();
        let code = line.split('#').next().unwrap_or_default();
        let hint = if code.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
            "; this line has a no-break space, as copied text may; type a plain one"
        } else if code.contains(['‘', '’', '“', '”', '„']) {
            "; this line has curly quotes; type straight ones"
        } else if code.contains('\\') {
            "; write a path with `/`, or in single quotes"
        } else {
            ""
        };
        origin.error(format!("{what}: {}{hint}", error.message()))
    }

    /// The bare value that begins here.
    pub fn word(&self) -> &str {
        let rest = self
            .text()
            .get(self.offset.unwrap_or(0)..)
            .unwrap_or_default();
        let ends = |character: char| character.is_whitespace() || ",]}#".contains(character);
        rest.split(ends).next().unwrap_or_default()
    }

    fn line_text(&self) -> Option<&str> {
        self.text()
            .lines()
            .nth(self.line()? - 1 - self.source.lines_before)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.source.name.to_string_lossy();
        match self.kind() {
            Kind::BuiltIn | Kind::Preset => write!(f, "built-in {name}")?,
            Kind::Option => f.write_str(&excerpt(&name))?,
            Kind::File | Kind::Value => f.write_str(&printable(&name))?,
        }
        self.line().map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Bad input. Displays as `file:line: cause`, with the offending line beneath.
#[derive(Clone, Debug)]
pub struct Error {
    /// Where, if anywhere in particular.
    pub origin: Option<Origin>,
    /// What is wrong.
    pub cause: String,
    /// Whether it is about a key unlike any that its table takes, as in a file of another format.
    pub is_foreign_key: bool,
}

impl Error {
    /// An error that belongs to no file.
    pub fn new(cause: impl Into<String>) -> Self {
        Self {
            origin: None,
            cause: cause.into(),
            is_foreign_key: false,
        }
    }

    /// An error about a whole file.
    pub fn in_file(path: &Path, cause: impl Into<String>) -> Self {
        Origin::new(Kind::File, path, "").error(cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = printable(&self.cause);
        let Some(origin) = &self.origin else {
            return f.write_str(&cause);
        };
        write!(f, "{origin}: {cause}")?;
        if let Some(line) = origin.line()
            && let Some(text) = origin.line_text()
        {
            write!(f, "\n{line:>5} | {}", excerpt(text.trim()))?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// Keeps a user's text from driving the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The start of a user's text, fit for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT_CHARS) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}
