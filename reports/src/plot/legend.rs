//! How each thing on a chart looks, and the key that says what it is.

use crate::svg::{INK, Px, SMALL, Svg};
use crate::{Chart, Colour, Style};
use plotters::style::RGBColor;

const ROW_HEIGHT: f64 = 17.0;
const SAMPLE_WIDTH: f64 = 20.0;
const MOST_ENTRIES: usize = 24;

/// The colour and style of a series.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub colour: RGBColor,
    pub style: Style,
}

impl Colour {
    /// `turn` counts the series before this one that also left the choice open.
    pub(crate) fn rgb(self, turn: usize) -> RGBColor {
        use Colour::*;
        match self {
            Auto => [Blue, Orange, Green, Purple, Sky, Vermilion, Black][turn % 7].rgb(0),
            Black => RGBColor(0x1b, 0x25, 0x30),
            Grey => RGBColor(0x85, 0x8d, 0x96),
            Blue => RGBColor(0x00, 0x72, 0xb2),
            Orange => RGBColor(0xe6, 0x9f, 0x00),
            Green => RGBColor(0x00, 0x9e, 0x73),
            Purple => RGBColor(0xcc, 0x79, 0xa7),
            Sky => RGBColor(0x56, 0xb4, 0xe9),
            Vermilion => RGBColor(0xd5, 0x5e, 0x00),
        }
    }
}

pub fn hex(RGBColor(red, green, blue): RGBColor) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The pen of each series of `chart`.
pub fn pens(chart: &Chart) -> impl Iterator<Item = Pen> {
    chart.series.iter().scan(0, |turn, series| {
        let colour = series.colour.rgb(*turn);
        *turn += usize::from(series.colour == Colour::Auto);
        Some(Pen {
            colour,
            style: series.style,
        })
    })
}

impl Pen {
    pub fn limit() -> Self {
        Self {
            colour: Colour::Vermilion.rgb(0),
            style: Style::Dashed,
        }
    }

    /// The width of a line or dot in pixels.
    pub fn width(self) -> f64 {
        match self.style {
            Style::Faint => 1.0,
            Style::Line => 1.25,
            Style::Dashed => 1.5,
            Style::Bold => 2.0,
            Style::Dots => 3.0,
            Style::Points => 7.0,
        }
    }

    /// Attributes for dashes and transparency, where a pixel is `units` long.
    pub fn texture(self, units: f64) -> String {
        match self.style {
            Style::Dashed => format!(r#" stroke-dasharray="{} {}""#, 4.0 * units, 4.5 * units),
            Style::Faint | Style::Dots => r#" stroke-opacity=".6""#.to_owned(),
            Style::Line | Style::Bold | Style::Points => String::new(),
        }
    }

    /// Draws path data given in pixels.
    pub fn stroke(self, svg: &mut Svg, path: &str) {
        let (colour, width, texture) = (hex(self.colour), self.width(), self.texture(1.0));
        writeln!(
            svg,
            r#"<path d="{path}" stroke="{colour}" stroke-width="{width}"{texture}/>"#
        );
    }
}

/// What stands beside a label in the legend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sample {
    Pen(Pen),
    Fill(&'static str),
}

/// Draws the entries in as many rows as they need. Returns the height.
pub fn draw(svg: &mut Svg, entries: &[(&str, Sample)], [left, top]: [f64; 2], width: f64) -> f64 {
    let font = SMALL.coloured(INK);
    let mut shown = Vec::new();
    let (mut x, mut y) = (left, top);
    for &(label, sample) in entries {
        if label.is_empty() || shown.contains(&(label, sample)) {
            continue;
        }
        let length = SAMPLE_WIDTH + 5.0 + font.width(label);
        if x > left && x + length > left + width {
            (x, y) = (left, y + ROW_HEIGHT);
        }
        if shown.len() == MOST_ENTRIES {
            svg.label([x, y], width, font, "…");
            break;
        }
        shown.push((label, sample));
        let middle = Px(y + 7.5);
        match sample {
            Sample::Fill(fill) => svg.rect([x, y + 2.0], [SAMPLE_WIDTH, 11.0], 0, fill),
            Sample::Pen(pen) if pen.style.is_line() => {
                pen.stroke(svg, &format!("M{} {middle}h{SAMPLE_WIDTH}", Px(x)));
            }
            Sample::Pen(pen) => {
                let large = Pen {
                    style: Style::Points,
                    ..pen
                };
                large.stroke(svg, &format!("M{} {middle}h0", Px(x + SAMPLE_WIDTH - 4.0)));
            }
        }
        svg.label(
            [x + SAMPLE_WIDTH + 5.0, y],
            width - SAMPLE_WIDTH - 5.0,
            font,
            label,
        );
        x += length + 12.0;
    }
    if shown.is_empty() {
        0.0
    } else {
        y + ROW_HEIGHT - top
    }
}
