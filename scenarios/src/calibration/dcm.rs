//! Reads a DCM file, in which INCA, CANape and ASCET exchange calibrations.

use std::collections::{HashMap, HashSet};

use brakebench_interface::limits::{MAX_PARAMETERS, plain_name};
use brakebench_text::{Error, Origin, did_you_mean, excerpt};

use super::Sieve;
use crate::input::tree::{Node, Table, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Single,
    Block,
    Curve,
    Map,
    /// Breakpoints that several curves and maps share.
    Axis,
    /// It holds no values.
    Other,
}

const KINDS: [(&str, Kind); 12] = [
    ("FESTWERT", Kind::Single),
    ("TEXTSTRING", Kind::Single),
    ("FESTWERTEBLOCK", Kind::Block),
    ("KENNLINIE", Kind::Curve),
    ("FESTKENNLINIE", Kind::Curve),
    ("GRUPPENKENNLINIE", Kind::Curve),
    ("KENNFELD", Kind::Map),
    ("FESTKENNFELD", Kind::Map),
    ("GRUPPENKENNFELD", Kind::Map),
    ("STUETZSTELLENVERTEILUNG", Kind::Axis),
    ("FUNKTIONEN", Kind::Other),
    ("VARIANTENKODIERUNG", Kind::Other),
];
/// The lines that may stand outside any entry.
const HEADINGS: [&str; 2] = ["KONSERVIERUNG_FORMAT", "MODULKOPF"];
const COMMENT_MARKS: [char; 3] = ['*', '!', '.'];
/// Begins the key of an axis that only its curves and maps take.
pub(super) const SHARED_AXIS: char = '*';
pub(super) const BRACKETS: [char; 2] = ['[', '('];
/// The places of an entry's lists.
const X: usize = 0;
const Y: usize = 1;
const VALUES: usize = 2;
const LIST_KEYWORDS: [[&str; 2]; 3] = [["ST/X", "ST_TX/X"], ["ST/Y", "ST_TX/Y"], ["WERT", "TEXT"]];

/// A line that is not blank.
struct Line<'a> {
    /// Its first word, in capitals.
    keyword: String,
    rest: &'a str,
    whole: &'a str,
    origin: Origin,
}

fn lines(source: &Origin) -> impl Iterator<Item = Line<'_>> {
    let mut end = 0;
    source.text().split_inclusive('\n').filter_map(move |line| {
        let origin = source.at(end);
        end += line.len();
        let whole = line.trim();
        let (first, rest) = whole.split_once(char::is_whitespace).unwrap_or((whole, ""));
        let keyword = first.to_ascii_uppercase();
        (!whole.is_empty()).then(|| Line {
            keyword,
            rest: rest.trim(),
            whole,
            origin,
        })
    })
}

impl Line<'_> {
    fn kind(&self) -> Option<Kind> {
        Some(KINDS.iter().find(|(word, _)| *word == self.keyword)?.1)
    }

    /// Its second word, and those after that.
    fn label_and_sizes(&self) -> (&str, &str) {
        self.rest
            .split_once(char::is_whitespace)
            .unwrap_or((self.rest, ""))
    }

    fn is_comment(&self) -> bool {
        self.whole.starts_with(COMMENT_MARKS)
    }
}

/// The numbers and quoted texts of a line, up to any comment.
fn cells(text: &str, origin: &Origin) -> Vec<Node> {
    let mut words = Vec::new();
    for (place, piece) in text.split('"').enumerate() {
        if place % 2 == 1 {
            words.push(piece);
            continue;
        }
        let (bare, comment) = piece.split_once('!').unzip();
        words.extend(bare.unwrap_or(piece).split_whitespace());
        if comment.is_some() {
            break;
        }
    }
    let cell = |word: &str| {
        // A German locale writes a decimal comma, and the format groups no thousands.
        let number = word.trim().replacen(',', ".", 1).parse().map(Value::Float);
        let flag = |_| word.to_ascii_lowercase().parse().map(Value::Bool);
        Node::new(
            number.or_else(flag).unwrap_or(Value::Text(word.into())),
            origin,
        )
    };
    words.into_iter().map(cell).collect()
}

/// From a keyword such as `KENNLINIE` to its `END`.
struct Entry {
    kind: Kind,
    name: String,
    /// Its name, or its label if that has an index.
    key: String,
    columns: usize,
    rows: usize,
    lists: [Vec<Node>; 3],
    /// The shared axes that it names for x and y.
    shared: [Option<String>; 2],
    origin: Origin,
}

impl Entry {
    fn begin(kind: Kind, line: Line<'_>) -> Result<Self, Error> {
        let (label, sizes) = line.label_and_sizes();
        let sizes = sizes
            .split(['!', '*'])
            .next()
            .unwrap_or_default()
            .replace('@', " ");
        let size = |word: &str| {
            word.parse()
                .ok()
                .filter(|size| (1..=MAX_PARAMETERS).contains(size))
        };
        let sizes: Option<Vec<usize>> = sizes.split_whitespace().map(size).collect();
        let name = plain_name(label);
        let key = if label.contains(BRACKETS) {
            label.into()
        } else {
            name.clone()
        };
        let (columns, rows) = match (kind, sizes.as_deref().filter(|_| !name.is_empty())) {
            (Kind::Single, Some([])) => (1, 1),
            (Kind::Block | Kind::Curve | Kind::Axis, Some(&[columns])) => (columns, 1),
            (Kind::Block | Kind::Map, Some(&[columns, rows])) => (columns, rows),
            _ => {
                let wanted = match kind {
                    Kind::Single => "a name alone".into(),
                    Kind::Map => format!(
                        "a name, and its numbers of columns and rows, from 1 to {MAX_PARAMETERS}"
                    ),
                    _ => format!("a name, and its number of values, from 1 to {MAX_PARAMETERS}"),
                };
                return Err(line
                    .origin
                    .error(format!("`{}` needs {wanted}", line.keyword)));
            }
        };
        Ok(Self {
            kind,
            name,
            key,
            columns,
            rows,
            lists: Default::default(),
            shared: Default::default(),
            origin: line.origin,
        })
    }

    /// Lines that only describe it are passed over.
    fn take(&mut self, line: &Line<'_>) -> Result<(), Error> {
        let is_list = |words: &[&str; 2]| words.contains(&line.keyword.as_str());
        if let Some(list) = LIST_KEYWORDS.iter().position(is_list) {
            // A value too many in one row and one too few in the next would shift those between.
            if list == Y && self.lists[VALUES].len() != self.lists[Y].len() * self.columns {
                let cause = format!(
                    "each `ST/Y` of `{}` must be followed by {} values",
                    self.name, self.columns
                );
                return Err(line.origin.error(cause));
            }
            self.lists[list].extend(cells(line.rest, &line.origin));
        } else if line.is_comment() {
            let mut words = line.whole[1..].split_whitespace();
            let mark = words.next().unwrap_or_default();
            if let Some(axis) = ["SSTX", "SSTY"]
                .iter()
                .position(|own| own.eq_ignore_ascii_case(mark))
            {
                self.shared[axis] = words.next().map(plain_name);
            }
        }
        Ok(())
    }

    /// A shared axis is repeated in each curve and map, or else taken from its own entry.
    fn take_shared(&mut self, axes: &HashMap<String, Vec<Node>>) -> Result<(), Error> {
        let spelt =
            |cells: &[Node]| Vec::from_iter(cells.iter().map(|cell| format!("{:?}", cell.value)));
        for (own, name) in self.lists.iter_mut().zip(&self.shared) {
            match name.as_ref().and_then(|name| axes.get_key_value(name)) {
                Some((_, points)) if own.is_empty() => own.clone_from(points),
                Some((name, points)) if spelt(own) != spelt(points) => {
                    let cause = format!(
                        "the breakpoints of `{}` differ from those of its axis `{name}`",
                        self.name
                    );
                    return Err(self.origin.error(cause));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn check_sizes(&self) -> Result<(), Error> {
        let (columns, rows) = (self.columns, self.rows);
        let wanted = match self.kind {
            Kind::Axis => [columns, 0, 0],
            Kind::Curve => [columns, 0, columns],
            Kind::Map => [columns, rows, columns * rows],
            _ => [0, 0, columns * rows],
        };
        let Some(list) = (0..3).find(|&list| self.lists[list].len() != wanted[list]) else {
            return Ok(());
        };
        Err(self.origin.error(format!(
            "the count of numbers after `{}` in `{}` must be {}, not {}",
            LIST_KEYWORDS[list][0],
            self.name,
            wanted[list],
            self.lists[list].len()
        )))
    }

    /// As a TOML file would give it.
    fn into_keys(self) -> Vec<(String, Node)> {
        let list = |cells: Vec<Node>| Node::new(Value::List(cells), &self.origin);
        let [x, y, mut values] = self.lists;
        let values = match self.kind {
            Kind::Single => values.remove(0),
            Kind::Axis => return vec![(self.key, list(x))],
            kind if kind == Kind::Map || self.rows > 1 => list(
                values
                    .chunks(self.columns)
                    .map(|row| list(row.into()))
                    .collect(),
            ),
            _ => list(values),
        };
        let axes = [("x", x), ("y", y)]
            .into_iter()
            .filter(|(_, points)| !points.is_empty());
        let axes = axes.map(|(axis, points)| (format!("{}.{axis}", self.key), list(points)));
        [(self.key.clone(), values)]
            .into_iter()
            .chain(axes)
            .collect()
    }
}

/// Hands `take` the lines of the entry that `begins`, up to its `END`.
fn read_body<'a>(
    begins: &Origin,
    lines: &mut impl Iterator<Item = Line<'a>>,
    mut take: impl FnMut(Line<'a>) -> Result<(), Error>,
) -> Result<(), Error> {
    for line in lines.take_while(|line| line.kind().is_none()) {
        if line.keyword == "END" {
            return Ok(());
        }
        take(line)?;
    }
    Err(begins.error("this entry has no `END`; the file may be cut off"))
}

/// The keys of `[controller.calibration]` that stand for the file, each pointing at its line.
pub(crate) fn read_keys(source: &Origin, sieve: &mut Sieve) -> Result<Table, Error> {
    let (mut lines, mut entries) = (lines(source), Vec::new());
    let mut has_begun = false;
    while let Some(line) = lines.next() {
        let (kind, is_heading) = (line.kind(), HEADINGS.contains(&line.keyword.as_str()));
        has_begun |= kind.is_some() || is_heading;
        if let Some(kind) = kind {
            let name = plain_name(line.label_and_sizes().0);
            if kind == Kind::Other || kind != Kind::Axis && !sieve.passes(&name) {
                read_body(&line.origin, &mut lines, |_| Ok(()))?;
                continue;
            }
            let mut entry = Entry::begin(kind, line)?;
            read_body(&entry.origin.clone(), &mut lines, |line| entry.take(&line))?;
            entries.push(entry);
        } else if !is_heading && !line.is_comment() && !is_title(&line, has_begun) {
            let hint = did_you_mean(&line.keyword, KINDS.map(|(word, _)| word));
            let cause = format!(
                "no entry of a DCM file begins with `{}`{hint}",
                excerpt(&line.keyword)
            );
            return Err(line.origin.error(cause));
        }
    }
    if !has_begun {
        return Err(source.error("this is no DCM file: it has neither `KONSERVIERUNG_FORMAT` nor an entry such as `FESTWERT`"));
    }

    let axes = entries.iter().filter(|entry| entry.kind == Kind::Axis);
    let axes = HashMap::from_iter(axes.map(|axis| (axis.name.clone(), axis.lists[X].clone())));
    for entry in &mut entries {
        entry.take_shared(&axes)?;
        entry.check_sizes()?;
    }
    let shared = entries
        .iter()
        .flat_map(|entry| entry.shared.iter().flatten().cloned());
    let shared = HashSet::<_>::from_iter(shared);
    for axis in entries.iter_mut().filter(|entry| entry.kind == Kind::Axis) {
        if shared.contains(&axis.name) && !sieve.knows(&axis.name) {
            axis.key.insert(0, SHARED_AXIS);
        }
    }
    Ok(Table(
        entries.into_iter().flat_map(Entry::into_keys).collect(),
    ))
}

/// Any words may stand above the first heading, but no remains of an entry.
fn is_title(line: &Line<'_>, has_begun: bool) -> bool {
    let mut of_entries = LIST_KEYWORDS.iter().flatten().chain(&["END"]);
    !has_begun && !of_entries.any(|word| *word == line.keyword)
}
