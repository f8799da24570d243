//! What a page says and in which order, apart from whether it becomes SVG or HTML.

use crate::svg::{Align, Sketch, Tone};
use crate::{Chart, Table};

#[derive(Default)]
pub struct Document<'a> {
    pub title: &'a str,
    pub verdict: Option<(&'a str, Tone)>,
    pub blocks: Vec<Block<'a>>,
}

pub enum Block<'a> {
    Text(Role, String),
    /// A command. A run's number goes between its pieces, if it has several.
    Code(Vec<String>),
    /// One row of large figures.
    Tiles(Vec<Tile>),
    /// The first stands out.
    Bars(Vec<Bar>),
    Facts(Vec<(String, String)>),
    /// Each column's heading and alignment, and the rows.
    Table(Vec<(String, Align)>, Vec<Vec<Cell>>),
    Charts(Vec<&'a Chart>),
    /// Where a browser lets the reader explore the signals.
    Viewer,
    /// A source file, which only a browser shows.
    Listing(Vec<ListedLine>),
}

/// One line of a source file, and what is to be said of it.
#[derive(Default)]
pub struct ListedLine {
    pub code: String,
    /// Stands in the margin.
    pub mark: String,
    pub tone: Tone,
    /// Stands under it.
    pub note: String,
}

impl Block<'_> {
    /// The lines of `text`, each with what `remark` says of its number.
    pub fn listing(text: &str, remark: impl Fn(usize) -> ListedLine) -> Self {
        let line = |(number, code): (usize, &str)| ListedLine {
            code: code.replace('\t', "    "),
            ..remark(number)
        };
        Self::Listing((1..).zip(text.lines()).map(line).collect())
    }
}

/// What a paragraph is there for.
#[derive(Clone, Copy)]
pub enum Role {
    /// The answer, in a sentence.
    Conclusion,
    /// What the page is about.
    Lead,
    Heading,
    /// Small print.
    Remark,
    /// Text in a tinted box.
    Callout(Tone),
}

/// A figure shown large.
pub struct Tile {
    pub label: String,
    pub value: String,
    pub remark: String,
    /// Shown when the pointer rests on it.
    pub hint: String,
}

/// A horizontal bar from zero.
pub struct Bar {
    pub label: String,
    /// Its length, from 0 to 1.
    pub share: f64,
    pub caption: String,
}

/// One cell of a table.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub text: String,
    /// Small print under the text.
    pub detail: String,
    pub tone: Tone,
    /// The id of the scenario that it leads to.
    pub link: Option<String>,
    /// Takes the place of the text.
    pub sketch: Option<Sketch>,
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}

impl Cell {
    /// A cell in colour. A bad one tints its row.
    pub fn toned(text: impl Into<String>, tone: Tone) -> Self {
        Self {
            tone,
            ..Self::from(text)
        }
    }

    /// `text` that leads to the section `id`.
    pub fn linked(text: impl Into<String>, id: impl Into<String>) -> Self {
        Self {
            link: Some(id.into()),
            ..Self::from(text)
        }
    }

    /// Names, quotes and leads to a `line` of the listing of `file`, whose `text` that is.
    pub fn at_line(file: &str, line: usize, text: &str) -> Self {
        let (place, code) = (
            format!("{file}:{line}"),
            text.lines().nth(line.wrapping_sub(1)),
        );
        Self::linked(&place, &place).with_detail(code.unwrap_or_default().trim())
    }

    pub fn drawn(sketch: Option<Sketch>) -> Self {
        Self {
            sketch,
            ..Self::default()
        }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self {
            detail: detail.into(),
            ..self
        }
    }

    fn is_empty(&self) -> bool {
        self.text.is_empty() && self.detail.is_empty() && self.sketch.is_none()
    }

    pub fn is_any_bad(row: &[Self]) -> bool {
        row.iter().any(|cell| cell.tone == Tone::Bad)
    }
}

impl Document<'_> {
    /// Adds a paragraph, unless it is empty.
    pub fn text(&mut self, role: Role, text: impl Into<String>) {
        let text = Some(text.into()).filter(|text| !text.is_empty());
        self.blocks.extend(text.map(|text| Block::Text(role, text)));
    }

    /// Adds those of the named values that are not empty.
    pub fn facts<'n>(&mut self, facts: impl IntoIterator<Item = (&'n str, &'n str)>) {
        let given = facts.into_iter().filter(|(_, value)| !value.is_empty());
        let facts = Vec::from_iter(given.map(|(name, value)| (name.into(), value.into())));
        self.blocks
            .extend((!facts.is_empty()).then_some(Block::Facts(facts)));
    }

    /// Adds a table under its `title`, unless it has no rows. Empty columns are left out.
    pub fn table(
        &mut self,
        title: &str,
        columns: &[(&str, Align)],
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) {
        fn keep<T>(items: &mut Vec<T>, is_kept: &[bool]) {
            let mut is_kept = is_kept.iter();
            items.retain(|_| is_kept.next() == Some(&true));
        }
        let mut rows = Vec::from_iter(rows);
        if rows.is_empty() {
            return;
        }
        rows.iter_mut()
            .for_each(|row| row.resize(columns.len(), Cell::default()));
        let is_filled = Vec::from_iter(
            (0..columns.len()).map(|index| rows.iter().any(|row| !row[index].is_empty())),
        );
        let mut columns = Vec::from_iter(columns.iter().map(|&(name, align)| (name.into(), align)));
        keep(&mut columns, &is_filled);
        rows.iter_mut().for_each(|row| keep(row, &is_filled));
        self.text(Role::Heading, title);
        self.blocks.push(Block::Table(columns, rows));
    }

    /// Adds a caller's table. Columns of numbers are set to the right.
    pub fn plain_table(&mut self, table: &Table) {
        let is_number = |text: &String| {
            ["", "-", "none"].contains(&text.as_str())
                || (text.trim_start_matches(['-', '+'])).starts_with(|c: char| c.is_ascii_digit())
        };
        let heading = |index: usize| table.header.get(index).map_or("", String::as_str);
        let column = |index: usize| {
            let mut cells = table.rows.iter().filter_map(|row| row.get(index));
            match index > 0 && cells.all(is_number) {
                true => (heading(index), Align::Right),
                false => (heading(index), Align::Left),
            }
        };
        // Elsewhere these words may be the user's, as in the name of a step.
        let judges = |index: usize| ["Result", "Verdict"].contains(&heading(index));
        let row = |(place, row): (usize, &Vec<String>)| {
            let cell = |(index, text): (usize, &String)| Cell {
                tone: match text.to_lowercase().as_str() {
                    "pass" if judges(index) => Tone::Good,
                    "fail" | "error" if judges(index) => Tone::Bad,
                    _ => Tone::Plain,
                },
                link: table.links.get(place).filter(|_| index == 0).cloned(),
                ..Cell::from(text)
            };
            row.iter().enumerate().map(cell).collect()
        };
        let count = table.rows.iter().map(Vec::len).max().unwrap_or(0);
        let columns = Vec::from_iter((0..count).map(column));
        self.table(
            &table.title,
            &columns,
            table.rows.iter().enumerate().map(row),
        );
    }
}
