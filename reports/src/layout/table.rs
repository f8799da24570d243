//! Tables, and lists of named values.

use brakebench_text::counted;

use askama::filters::urlencode;

use super::{GAP, MOST_LINES, PageLayout, Strip, WIDTH};
use crate::document::{Cell, Role};
use crate::svg::{Align, BLUE, BODY, Font, RULE, SMALL, Svg, Tone};

const PADDING: f64 = 9.0;
/// Keeps a column set left away from one set right before it.
const GUTTER: f64 = 24.0;
/// Rows stop once a table has taken this much, which leaves the charts their share of the page.
const MOST_BYTES: usize = 60_000;

impl Cell {
    fn font(&self) -> Font {
        let font = BODY.coloured(self.link.as_ref().map_or(self.tone.ink(), |_| BLUE));
        if matches!(self.tone, Tone::Plain | Tone::Muted) {
            font
        } else {
            font.bold()
        }
    }

    fn width(&self) -> f64 {
        let details = self.detail.lines().map(|line| SMALL.width(line));
        let sketch = self.sketch.iter().map(|sketch| sketch.size[0]);
        details
            .chain(sketch)
            .fold(self.font().width(&self.text), f64::max)
    }

    /// Returns the height.
    fn draw(&self, svg: &mut Svg, [left, top]: [f64; 2], width: f64, align: Align) -> f64 {
        let x = if align == Align::Right {
            left + width
        } else {
            left
        };
        if let Some(sketch) = &self.sketch {
            svg.place([left + width - sketch.size[0], top], &sketch.svg);
            return sketch.size[1];
        }
        let mut height = 0.0;
        for (font, text) in [(self.font(), &self.text), (SMALL, &self.detail)] {
            let lines = font.wrap(text, width, MOST_LINES);
            height += svg.lines([x, top + height], font.aligned(align), &lines);
        }
        height
    }
}

/// Shares out the page's width: narrow columns get what they want, and wide ones wrap.
fn column_widths(wanted: &[f64]) -> Vec<f64> {
    let mut widths = wanted.to_vec();
    let mut narrow_first: Vec<usize> = (0..wanted.len()).collect();
    narrow_first.sort_by(|&a, &b| wanted[a].total_cmp(&wanted[b]));
    let mut room = WIDTH;
    for (done, &index) in narrow_first.iter().enumerate() {
        widths[index] = wanted[index].min(room / (wanted.len() - done) as f64);
        room -= widths[index];
    }
    widths
        .iter()
        .map(|width| width + room / wanted.len() as f64)
        .collect()
}

impl PageLayout<'_> {
    /// A table under a row of headings.
    pub(super) fn table(&mut self, columns: &[(String, Align)], rows: &[Vec<Cell>]) {
        let indent = |index: usize| match (
            index.checked_sub(1).map(|before| columns[before].1),
            columns[index].1,
        ) {
            (Some(Align::Right), Align::Left) => PADDING + GUTTER,
            _ => PADDING,
        };
        let header = Vec::from_iter(
            columns
                .iter()
                .map(|(name, _)| Cell::default().with_detail(name)),
        );
        let all = || std::iter::once(&header).chain(rows);
        let wanted = |index: usize| {
            indent(index) + all().map(|row| row[index].width()).fold(0.0, f64::max) + PADDING
        };
        let widths = column_widths(&Vec::from_iter((0..columns.len()).map(wanted)));
        let to_root = "../".repeat(self.title.split('/').count());

        let first = self.strips.len();
        for (done, row) in all().enumerate() {
            if Strip::bytes(&self.strips[first..]) > MOST_BYTES {
                self.y += GAP / 2.0;
                return self.no_room_for(rows.len() + 1 - done);
            }
            let (mut cells, mut left, mut height) = (Svg::default(), 0.0, 0.0_f64);
            for (index, (cell, width)) in row.iter().zip(&widths).enumerate() {
                let (at, room) = (
                    [left + indent(index), self.y + 5.0],
                    width - indent(index) - PADDING,
                );
                let mut drawn = Svg::default();
                height = height.max(cell.draw(&mut drawn, at, room, columns[index].1));
                match cell.link.as_ref().map(urlencode) {
                    Some(Ok(id)) => write!(
                        cells,
                        r#"<a href="{to_root}{id}/report.svg">{}</a>"#,
                        drawn.0
                    ),
                    _ => cells.0 += &drawn.0,
                }
                left += width;
            }
            height += 10.0;
            if Cell::is_any_bad(row) {
                (self.svg).rect([0.0, self.y], [WIDTH, height], 0, Tone::Bad.tint());
            }
            self.svg.0 += &cells.0;
            self.y += height;
            self.svg.rect([0.0, self.y - 1.0], [WIDTH, 1.0], 0, RULE);
            if done > 0 {
                self.end_strip();
            }
        }
        self.y += GAP;
    }

    /// Named values, read down each of three columns, or of fewer if they are long.
    pub(super) fn facts(&mut self, facts: &[(String, String)]) {
        let facts = Vec::from_iter(
            facts
                .iter()
                .map(|(name, value)| (name.as_str(), Cell::from(value))),
        );
        let name_font = BODY.coloured(Tone::Muted.ink());
        let is_short = |(name, value): &&(&str, Cell)| {
            name_font.width(name) + value.width() < WIDTH / 3.0 - 3.0 * GAP
        };
        let columns = if facts.iter().filter(is_short).count() * 4 >= facts.len() * 3 {
            3
        } else {
            2
        };
        let pitch = (WIDTH + 2.0 * GAP) / columns as f64;
        let (start, top) = (self.svg.0.len(), self.y);
        let mut drawn = 0;
        for (index, column) in facts.chunks(facts.len().div_ceil(columns)).enumerate() {
            let widest = column
                .iter()
                .map(|(name, _)| name_font.width(name))
                .fold(0.0, f64::max);
            let name_width = widest.min(0.68 * pitch);
            let (left, mut y) = (pitch * index as f64, top);
            for (name, value) in column {
                if self.svg.0.len() - start > MOST_BYTES {
                    break;
                }
                let name = Cell::toned(*name, Tone::Muted);
                let name_height = name.draw(&mut self.svg, [left, y], name_width, Align::Left);
                let (at, room) = ([left + name_width + GAP, y], pitch - name_width - 3.0 * GAP);
                y += value
                    .draw(&mut self.svg, at, room, Align::Left)
                    .max(name_height)
                    + 2.0;
                drawn += 1;
            }
            self.y = self.y.max(y + GAP);
        }
        if drawn < facts.len() {
            self.no_room_for(facts.len() - drawn);
        }
    }

    fn no_room_for(&mut self, rows: usize) {
        self.text(
            Role::Remark,
            &format!("No room for {}.", counted(rows, "more row")),
        );
    }
}
