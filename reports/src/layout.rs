//! Lays out a [`Document`] as an SVG page, from top to bottom.

mod charts;
mod sheets;
mod table;

use crate::Chart;
use crate::document::{Bar, Block, Document, Role, Tile};
use crate::summary::BENCH_VERSION;
use crate::svg::{
    Align, BLUE, BODY, Face, Font, INK, MUTED, PANEL, RULE, SMALL, Svg, Tone, WHITE, escaped,
};
use sheets::Strip;

const PAGE_WIDTH: f64 = 1120.0;
const MARGIN: f64 = 32.0;
const WIDTH: f64 = PAGE_WIDTH - 2.0 * MARGIN;
const GAP: f64 = 12.0;
/// No paragraph or cell is longer.
const MOST_LINES: usize = 40;
/// Charts lose detail until the page fits.
const MOST_BYTES: usize = 290_000;

impl Document<'_> {
    pub fn to_svg(&self) -> String {
        let mut layout = PageLayout::new(self.title, self.verdict);
        let mut charts = (0, &[][..]);
        for block in &self.blocks {
            match block {
                Block::Text(role, text) => layout.text(*role, text),
                Block::Code(pieces) => {
                    _ = layout.boxed(
                        BODY.in_face(Face::Mono).sized(12.5),
                        PANEL,
                        &pieces.join("N"),
                    )
                }
                Block::Tiles(tiles) => layout.tiles(tiles),
                Block::Bars(bars) => layout.bars(bars),
                Block::Facts(facts) => layout.facts(facts),
                Block::Table(columns, rows) => layout.table(columns, rows),
                Block::Charts(own) => charts = (layout.strips.len(), own),
                Block::Viewer | Block::Listing(_) => {}
            }
            // A heading stays with what follows it.
            if !matches!(block, Block::Text(Role::Heading, _)) {
                layout.end_strip();
            }
        }
        layout.finish(charts)
    }
}

/// A page being written.
struct PageLayout<'a> {
    title: &'a str,
    strips: Vec<Strip>,
    /// The strip being written, and how far down it is filled.
    svg: Svg,
    y: f64,
}

impl<'a> PageLayout<'a> {
    /// Starts a page with its title and, on the right, a verdict.
    fn new(title: &'a str, verdict: Option<(&str, Tone)>) -> Self {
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
        let height = 32.0 + height.max(BADGE_HEIGHT);
        Self {
            title,
            strips: vec![Strip { svg, height }],
            svg: Svg::default(),
            y: 0.0,
        }
    }

    /// A new sheet may begin here.
    fn end_strip(&mut self) {
        let (svg, height) = (std::mem::take(&mut self.svg), std::mem::take(&mut self.y));
        self.strips
            .extend((height > 0.0).then_some(Strip { svg, height }));
    }

    fn paragraph(&mut self, font: Font, text: &str) {
        if !text.is_empty() {
            let lines = font.wrap(text, WIDTH, MOST_LINES);
            self.y += self.svg.lines([0.0, self.y], font, &lines) + GAP;
        }
    }

    fn text(&mut self, role: Role, text: &str) {
        match role {
            Role::Conclusion => self.paragraph(BODY.sized(18.0), text),
            Role::Lead => self.paragraph(BODY.sized(15.0).coloured(MUTED), text),
            Role::Remark => self.paragraph(SMALL, text),
            Role::Heading => {
                self.y += GAP;
                self.paragraph(BODY.sized(16.0).bold(), text);
                self.y -= GAP / 2.0;
            }
            Role::Callout(tone) => {
                let top = self.y;
                let height = self.boxed(BODY, tone.tint(), text);
                self.svg.rect([0.0, top], [4.0, height], 0, tone.ink());
            }
        }
    }

    fn boxed(&mut self, font: Font, fill: &str, text: &str) -> f64 {
        let lines = font.wrap(text, WIDTH - 32.0, MOST_LINES);
        let height = font.line_height() * lines.len() as f64 + 18.0;
        self.svg.rect([0.0, self.y], [WIDTH, height], 3, fill);
        self.svg.lines([16.0, self.y + 9.5], font, &lines);
        self.y += height + GAP;
        height
    }

    fn tiles(&mut self, tiles: &[Tile]) {
        let pitch = (WIDTH + GAP) / tiles.len().max(4) as f64;
        let has_remarks = tiles.iter().any(|tile| !tile.remark.is_empty());
        let height = if has_remarks { 80.0 } else { 64.0 };
        for (index, tile) in tiles.iter().enumerate() {
            let (left, room) = (pitch * index as f64, pitch - GAP - 16.0);
            write!(self.svg, "<g><title>{}</title>", escaped(&tile.hint));
            self.svg
                .rect([left, self.y], [pitch - GAP, height], 4, PANEL);
            let large = BODY.sized(22.0).bold();
            for (down, font, text) in [
                (9.0, SMALL, &tile.label),
                (26.0, large, &tile.value),
                (55.0, SMALL, &tile.remark),
            ] {
                self.svg
                    .label([left + 12.0, self.y + down], room, font, text);
            }
            writeln!(self.svg, "</g>");
        }
        self.y += height + GAP;
    }

    fn bars(&mut self, bars: &[Bar]) {
        const CAPTION_WIDTH: f64 = 150.0;
        let widest = (bars.iter().map(|bar| BODY.width(&bar.label))).fold(0.0, f64::max);
        let left = widest.min(WIDTH / 3.0) + GAP;
        for (index, bar) in bars.iter().enumerate() {
            let length = bar.share * (WIDTH - left - CAPTION_WIDTH);
            let (fill, font) = match index {
                0 => (BLUE, BODY.bold()),
                _ => ("#b4bcc5", BODY),
            };
            self.svg.label([0.0, self.y], left - GAP, BODY, &bar.label);
            self.svg.rect([left, self.y + 1.0], [length, 15.0], 2, fill);
            (self.svg).label(
                [left + length + 8.0, self.y],
                CAPTION_WIDTH,
                font,
                &bar.caption,
            );
            self.y += 22.0;
        }
        self.y += GAP / 2.0;
    }

    /// Adds the footer, and the `charts` before the strip at `place`. They get the bytes that are left.
    fn finish(mut self, (place, charts): (usize, &[&Chart])) -> String {
        self.y += GAP;
        self.svg.rect([0.0, self.y], [WIDTH, 1.0], 0, RULE);
        self.y += GAP;
        let footer = format!(
            "Made by brakebench {BENCH_VERSION}. A pass on this bench is not type approval."
        );
        self.text(Role::Remark, &footer);
        self.end_strip();
        let bytes_left = MOST_BYTES.saturating_sub(Strip::bytes(&self.strips));
        self.strips
            .splice(place..place, charts::draw(charts, bytes_left));
        sheets::stacked(self.title, &self.strips)
    }
}
