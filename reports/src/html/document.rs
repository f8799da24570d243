//! A [`Document`] as HTML, which fits any window and prints on upright sheets.

use askama::Template;
use brakebench_text::printable;

use crate::Chart;
use crate::document::{Block, Cell, Document, Role};
use crate::plot::Plot;
use crate::svg::{Align, SVG_STYLE, Svg, Tone};

/// The widths of an ordinary and of a wide chart. Both fit an upright A4 sheet unscaled.
const CHART_WIDTHS: [f64; 2] = [560.0, 700.0];

#[derive(Template)]
#[template(path = "document.html")]
pub(crate) struct Markup<'a> {
    document: &'a Document<'a>,
    /// About how many points each series of a chart keeps.
    most_points: usize,
}

impl<'a> Markup<'a> {
    pub fn of(document: &'a Document<'a>) -> String {
        // A low and a high for each pixel.
        Self::coarse(document, 1300)
    }

    pub fn coarse(document: &'a Document<'a>, most_points: usize) -> String {
        let markup = Self {
            document,
            most_points,
        };
        printable(&markup.render().expect("writing to memory cannot fail"))
    }

    fn chart(&self, chart: &Chart) -> String {
        let width = CHART_WIDTHS[usize::from(chart.wide)];
        let (plot, mut svg) = (Plot::new(chart, width), Svg::default());
        let top = plot.draw_heading(&mut svg);
        let height = plot.draw(&mut svg, top, self.most_points);
        plot.draw_spots(&mut svg, top);
        format!(
            r#"<svg width="{width}" height="{height}" viewBox="0 0 {width} {height}" {SVG_STYLE}>{}</svg>"#,
            svg.0
        )
    }
}

impl Tone {
    fn css_class(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Muted => "not-applicable",
            Self::Good => "pass",
            Self::Bad => "fail",
            Self::Warning => "unchecked",
        }
    }
}

/// The attribute of a cell, if it needs one.
fn classes(align: &Align, tone: &Tone) -> String {
    let number = if *align == Align::Right {
        "number "
    } else {
        ""
    };
    match format!("{number}{}", tone.css_class()).trim() {
        "" => String::new(),
        classes => format!(r#" class="{classes}""#),
    }
}
