//! Draws a [`Chart`] with plotters.
//!
//! Plotters neither clips nor thins, and hangs on an infinite range, so it is only ever given
//! finite ranges and points that lie inside them.

mod annotations;
mod gather;
mod labels;
mod legend;
mod scale;
mod thin;

pub use gather::{MOST_GATHERED, gathered_dots, gathered_line};
pub use legend::{hex, pens};
pub use scale::extent;

use crate::svg::{Align, BODY, Px, SMALL, Svg};
use crate::{Axis, Chart, Colour};
use labels::Label;
use legend::{Pen, Sample};
use plotters::coord::Shift;
use plotters::prelude::*;
use scale::Scale;
use thin::Point;

/// Plotters rounds to whole units, so it draws this many to a pixel.
const UNITS: f64 = 4.0;
/// Room for tick labels and axis titles around the plot.
const LEFT: f64 = 60.0;
const RIGHT: f64 = 12.0;
const ABOVE: f64 = 8.0;
const BELOW: f64 = 38.0;
const PLOT_HEIGHT: f64 = 190.0;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// A chart whose data has been brought to pixels, ready to draw at any level of detail.
pub struct Plot<'a> {
    chart: &'a Chart,
    /// The room for the vertical axis.
    left: f64,
    size: Point,
    scales: [Scale; 2],
    /// For each series, its unbroken pieces; dots are one piece.
    series: Vec<(Pen, Vec<Vec<Point>>)>,
    labels: Vec<Label<'a>>,
}

impl<'a> Plot<'a> {
    pub fn new(chart: &'a Chart, width: f64) -> Self {
        let names = chart.y.names.iter().map(|name| SMALL.width(name));
        let left = (names.fold(0.0, f64::max) + 28.0)
            .clamp(LEFT, width / 3.0)
            .ceil();
        let size = [width - left - RIGHT, PLOT_HEIGHT];
        let mut plot = Self {
            chart,
            left,
            size,
            scales: scale::scales(chart, size),
            series: Vec::new(),
            labels: Vec::new(),
        };
        plot.labels = plot.placed_labels();
        for (series, pen) in chart.series.iter().zip(pens(chart)) {
            let points = series.points.iter().map(|&point| plot.pixel(point));
            let pieces = if series.style.is_line() {
                thin::clipped(points, size)
                    .iter()
                    .map(|piece| thin::simplified(piece))
                    .collect()
            } else {
                vec![points.filter(|&point| plot.shows(point)).collect()]
            };
            plot.series.push((pen, pieces));
        }
        plot
    }

    fn x_pixel(&self, x: f64) -> f64 {
        self.scales[0].fraction(x) * self.size[0]
    }

    fn y_pixel(&self, y: f64) -> f64 {
        (1.0 - self.scales[1].fraction(y)) * self.size[1]
    }

    fn pixel(&self, [x, y]: Point) -> Point {
        match x.is_finite() && y.is_finite() {
            true => [self.x_pixel(x), self.y_pixel(y)],
            false => [f64::NAN; 2],
        }
    }

    fn shows(&self, [x, y]: Point) -> bool {
        (0.0..=self.size[0]).contains(&x) && (0.0..=self.size[1]).contains(&y)
    }

    /// Draws title and legend. Returns their height, with that of the labels above the plot.
    pub fn draw_heading(&self, svg: &mut Svg) -> f64 {
        let chart = self.chart;
        let title = BODY.bold().wrap(&chart.title, self.size[0], 2);
        let height = svg.lines([self.left, 0.0], BODY.bold(), &title) + 2.0;
        let pens = self.series.iter().map(|&(pen, _)| Sample::Pen(pen));
        let mut entries: Vec<_> = chart
            .series
            .iter()
            .map(|s| s.label.as_str())
            .zip(pens)
            .collect();
        entries.extend(
            self.shown_limits()
                .map(|limit| (limit.label.as_str(), Sample::Pen(Pen::limit()))),
        );
        entries.extend(
            self.shades()
                .map(|(shade, fill)| (shade.label.as_str(), Sample::Fill(fill))),
        );
        entries.extend(
            self.regions()
                .map(|(label, fill, _)| (label, Sample::Fill(fill))),
        );
        height
            + legend::draw(svg, &entries, [self.left, height], self.size[0])
            + self.labels_height()
    }

    /// Draws the plot under a heading that ends at `top`, with about `most_points` in each series.
    /// Returns where it ends.
    pub fn draw(&self, svg: &mut Svg, top: f64, most_points: usize) -> f64 {
        let mut plot = Svg::default();
        for (_, fill, [corner, size]) in self.regions() {
            plot.rect(corner, size, 0, fill);
        }
        self.draw_shades(&mut plot, most_points);
        self.draw_axes(&mut plot);
        self.draw_dividers(&mut plot);
        for (pen, pieces) in self.series.iter().rev() {
            if pen.style.is_line() {
                self.draw_line(&mut plot, *pen, &thin::envelope(pieces, most_points));
            } else {
                draw_dots(&mut plot, *pen, &thin::scattered(&pieces[0], most_points));
            }
        }
        self.draw_limits(&mut plot, most_points);
        self.draw_markers(&mut plot);
        self.draw_labels(&mut plot);
        svg.place([self.left, top + ABOVE], &plot);
        top + ABOVE + self.size[1] + BELOW
    }

    fn draw_axes(&self, svg: &mut Svg) {
        let [width, height] = self.size;
        let [x, y] = self.scales;
        let x_room = (width / self.chart.x.names.len().max(1) as f64).max(45.0);
        let outer = [self.left + width + RIGHT, ABOVE + height + BELOW];
        layer(svg, [-self.left, -ABOVE], outer, "", |area| {
            // Plotters divides font sizes by 1.24.
            let font = ("inherit", 11.0 * UNITS * 1.24).into_font();
            ChartBuilder::on(area)
                .margin_top(units(ABOVE))
                .margin_right(units(RIGHT))
                .y_label_area_size(units(self.left))
                .x_label_area_size(units(BELOW))
                .build_cartesian_2d(x, y)?
                .configure_mesh()
                .x_labels((width / 45.0) as usize)
                .y_labels(self.chart.y.names.len().clamp(8, 14))
                .x_label_formatter(&|&at| tick(&self.chart.x, x, at, x_room))
                .y_label_formatter(&|&at| tick(&self.chart.y, y, at, self.left - 24.0))
                .label_style(font.color(&RGBColor(0x5a, 0x65, 0x72)))
                .set_all_tick_mark_size(units(3.0))
                .bold_line_style(BLACK.mix(0.09).stroke_width(UNITS as u32))
                .axis_style(Colour::Grey.rgb(0).stroke_width(UNITS as u32))
                .draw()
        });
        let font = SMALL.aligned(Align::Centre);
        svg.label(
            [width / 2.0, height + 20.0],
            width,
            font,
            &self.chart.x.label,
        );
        write!(svg, r#"<g transform="rotate(-90)">"#);
        svg.label(
            [-height / 2.0, -self.left],
            height + 2.0 * ABOVE,
            font,
            &self.chart.y.label,
        );
        writeln!(svg, "</g>");
    }

    fn draw_line(&self, svg: &mut Svg, pen: Pen, pieces: &[Vec<Point>]) {
        let style = pen.colour.stroke_width(units(pen.width()) as u32);
        let attributes = format!(r#" class="series"{}"#, pen.texture(UNITS));
        // One more pixel, so that a point on the far edge is still inside the area.
        layer(
            svg,
            [0.0; 2],
            self.size.map(|side| side + 1.0),
            &attributes,
            |area| {
                pieces.iter().try_for_each(|piece| {
                    let points: Vec<_> = piece.iter().map(|&[x, y]| (units(x), units(y))).collect();
                    area.draw(&PathElement::new(points, style))
                })
            },
        );
    }
}

/// The label of the tick `at` a place on `axis`. A name is cut to `room`.
fn tick(axis: &Axis, scale: Scale, at: f64, room: f64) -> String {
    if axis.names.is_empty() {
        return scale.label(at);
    }
    let name = (at.round() as usize)
        .checked_sub(1)
        .and_then(|place| axis.names.get(place));
    name.map_or(String::new(), |name| SMALL.wrap(name, room, 1).concat())
}

fn units(pixels: f64) -> i32 {
    (pixels * UNITS).round() as i32
}

/// Lets plotters draw on an area `size` pixels large, with its corner at `[x, y]`.
fn layer(
    svg: &mut Svg,
    [x, y]: Point,
    size: Point,
    attributes: &str,
    draw: impl FnOnce(&Area) -> Drawn,
) {
    let mut document = String::new();
    let [width, height] = size.map(|side| units(side) as u32);
    let area = SVGBackend::with_string(&mut document, (width, height)).into_drawing_area();
    draw(&area).expect("drawing to memory cannot fail");
    drop(area);
    // Without its own <svg> element, which would clip the strokes along its edges.
    let content = document.split_once('>').map_or("", |(_, rest)| rest);
    let content = content.trim_end().trim_end_matches("</svg>");
    // What plotters repeats on every element, though it is the default, is a third of a chart's bytes.
    let content = (content.replace(r#" opacity="1""#, "")).replace(r#" font-family="inherit""#, "");
    let scale = 1.0 / UNITS;
    writeln!(
        svg,
        r#"<g transform="translate({x} {y}) scale({scale})"{attributes}>{content}</g>"#
    );
}

/// One path of zero-length strokes: a tenth of the bytes of plotters' circles.
fn draw_dots(svg: &mut Svg, pen: Pen, dots: &[Point]) {
    let mut path = Svg::default();
    for &[x, y] in dots {
        write!(path, "M{} {}h0", Px(x), Px(y));
    }
    pen.stroke(svg, &path.0);
}
