//! Lays out an SVG page from top to bottom.

mod charts;
mod table;

pub use table::Cell;

use crate::Chart;
use crate::summary::BENCH_VERSION;
use crate::svg::{
    Align, BODY, Face, Font, INK, MUTED, PANEL, RULE, SANS, SMALL, Svg, Tone, WHITE, escaped,
};

const PAGE_WIDTH: f64 = 1120.0;
const MARGIN: f64 = 32.0;
const WIDTH: f64 = PAGE_WIDTH - 2.0 * MARGIN;
const GAP: f64 = 12.0;
/// No paragraph or cell is longer.
const MOST_LINES: usize = 40;
/// Charts lose detail until the page fits.
const MOST_BYTES: usize = 290_000;

/// A figure shown large.
pub struct Tile {
    pub label: String,
    pub value: String,
    pub remark: String,
}

/// A page being written.
pub struct PageLayout<'a> {
    title: &'a str,
    svg: Svg,
    y: f64,
    /// What came before the charts, and its height. They are drawn last, into the bytes left.
    before_charts: Option<(Svg, f64, &'a [Chart])>,
}

impl<'a> PageLayout<'a> {
    /// Starts a page with its title and, on the right, a verdict.
    pub fn new(title: &'a str, verdict: Option<(&str, Tone)>) -> Self {
        const BADGE_HEIGHT: f64 = 36.0;
        let mut svg = Svg::default();
        let mut room = WIDTH;
        svg.rect(
            [-MARGIN, 0.0],
            [PAGE_WIDTH, 6.0],
            0,
            verdict.map_or(INK, |(_, tone)| tone.ink()),
        );
        if let Some((word, tone)) = verdict {
            let font = BODY
                .sized(18.0)
                .bold()
                .coloured(WHITE)
                .aligned(Align::Centre);
            let word = word.to_uppercase();
            let width = font.width(&word) + 44.0;
            svg.rect([WIDTH - width, 28.0], [width, BADGE_HEIGHT], 5, tone.ink());
            svg.label([WIDTH - width / 2.0, 34.5], width, font, &word);
            room -= width + GAP;
        }
        let font = BODY.sized(26.0).bold();
        let height = svg.lines([0.0, 28.0], font, &font.wrap(title, room, 4));
        Self {
            title,
            svg,
            y: 32.0 + height.max(BADGE_HEIGHT),
            before_charts: None,
        }
    }

    fn paragraph(&mut self, font: Font, text: &str) {
        if !text.is_empty() {
            let lines = font.wrap(text, WIDTH, MOST_LINES);
            self.y += self.svg.lines([0.0, self.y], font, &lines) + GAP;
        }
    }

    /// The sentence under the title.
    pub fn lead(&mut self, text: &str) {
        self.paragraph(BODY.sized(15.0).coloured(MUTED), text);
    }

    /// Small print.
    pub fn remark(&mut self, text: &str) {
        self.paragraph(SMALL, text);
    }

    pub fn heading(&mut self, text: &str) {
        self.y += GAP;
        self.paragraph(BODY.sized(16.0).bold(), text);
        self.y -= GAP / 2.0;
    }

    /// Text in a tinted box with a coloured edge.
    pub fn callout(&mut self, tone: Tone, text: &str) {
        let top = self.y;
        let height = self.boxed(BODY, tone.tint(), text);
        self.svg.rect([0.0, top], [4.0, height], 0, tone.ink());
    }

    /// A command in a box.
    pub fn code(&mut self, text: &str) {
        self.boxed(BODY.in_face(Face::Mono).sized(12.5), PANEL, text);
    }

    fn boxed(&mut self, font: Font, fill: &str, text: &str) -> f64 {
        let lines = font.wrap(text, WIDTH - 32.0, MOST_LINES);
        let height = font.line_height() * lines.len() as f64 + 18.0;
        self.svg.rect([0.0, self.y], [WIDTH, height], 3, fill);
        self.svg.lines([16.0, self.y + 9.5], font, &lines);
        self.y += height + GAP;
        height
    }

    /// One row of large figures.
    pub fn tiles(&mut self, tiles: &[Tile]) {
        if tiles.is_empty() {
            return;
        }
        let pitch = (WIDTH + GAP) / tiles.len().max(4) as f64;
        let has_remarks = tiles.iter().any(|tile| !tile.remark.is_empty());
        let height = if has_remarks { 80.0 } else { 64.0 };
        for (index, tile) in tiles.iter().enumerate() {
            let (left, room) = (pitch * index as f64, pitch - GAP - 24.0);
            self.svg
                .rect([left, self.y], [pitch - GAP, height], 4, PANEL);
            let large = BODY.sized(22.0).bold();
            for (down, font, text) in [
                (9.0, SMALL, &tile.label),
                (26.0, large, &tile.value),
                (55.0, SMALL, &tile.remark),
            ] {
                self.svg
                    .label([left + 14.0, self.y + down], room, font, text);
            }
        }
        self.y += height + GAP;
    }

    /// Horizontal bars from zero, each with a label, a length and a caption. The first stands out.
    pub fn bars(&mut self, bars: &[(&str, f64, String)]) {
        const CAPTION_WIDTH: f64 = 150.0;
        let widest = bars
            .iter()
            .map(|(label, ..)| BODY.width(label))
            .fold(0.0, f64::max);
        let left = widest.min(WIDTH / 3.0) + GAP;
        let longest = crate::plot::extent(bars.iter().map(|bar| bar.1)).map_or(1.0, |ends| ends[1]);
        for (index, (label, value, caption)) in bars.iter().enumerate() {
            let share = value / longest;
            let share = if (0.0..=1.0).contains(&share) {
                share
            } else {
                0.0
            };
            let length = share * (WIDTH - left - CAPTION_WIDTH);
            let (fill, font) = if index == 0 {
                ("#0072b2", BODY.bold())
            } else {
                ("#b4bcc5", BODY)
            };
            self.svg.label([0.0, self.y], left - GAP, BODY, label);
            self.svg.rect([left, self.y + 1.0], [length, 15.0], 2, fill);
            self.svg
                .label([left + length + 8.0, self.y], CAPTION_WIDTH, font, caption);
            self.y += 22.0;
        }
        self.y += GAP / 2.0;
    }

    /// Reserves this place for the page's charts.
    pub fn charts(&mut self, charts: &'a [Chart]) {
        let above = std::mem::take(&mut self.svg);
        self.before_charts = Some((above, std::mem::take(&mut self.y), charts));
    }

    /// Adds the footer and gives the document.
    pub fn finish(mut self) -> String {
        self.y += GAP;
        self.svg.rect([0.0, self.y], [WIDTH, 1.0], 0, RULE);
        self.y += GAP;
        self.remark(&format!(
            "Made by brakebench {BENCH_VERSION}. A pass on this bench is not type approval."
        ));
        let (mut body, mut height, charts) = self.before_charts.unwrap_or_default();
        let bytes_left = MOST_BYTES.saturating_sub(body.0.len() + self.svg.0.len());
        let (drawn, charts_height) = charts::draw(charts, bytes_left);
        body.place([0.0, height], &drawn);
        height += charts_height;
        body.place([0.0, height], &self.svg);
        let height = (height + self.y + GAP).ceil();

        let mut page = Svg::default();
        write!(
            page,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{PAGE_WIDTH}" height="{height}""#
        );
        write!(
            page,
            r#" viewBox="0 0 {PAGE_WIDTH} {height}" font-family="{SANS}" font-size="13""#
        );
        writeln!(
            page,
            r#" fill="{INK}" stroke-linecap="round" stroke-linejoin="round">"#
        );
        writeln!(page, "<title>{}</title>", escaped(self.title));
        page.rect([0.0; 2], [PAGE_WIDTH, height], 0, WHITE);
        page.place([MARGIN, 0.0], &body);
        page.0 + "</svg>\n"
    }
}
