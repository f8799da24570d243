//! What a chart shows beside its series: regions, shading, dividers, limits, markers and spots.

use askama::filters::urlencode;

use super::legend::{Pen, hex};
use super::thin::{self, Point};
use super::{ABOVE, Plot, extent};
use crate::svg::{Px, Svg, Tone, escaped};
use crate::{Limit, Shade};

const SHADE_FILLS: [&str; 3] = ["#fdf8e6", "#e6f1fa", "#f6e9f1"];
const REGION_FILLS: [&str; 4] = ["#dcecf8", "#e9e4d8", "#e0f1e8", "#f1e3ec"];

impl Plot<'_> {
    /// The regions in view: label, fill, and corner and size.
    pub(super) fn regions(&self) -> impl Iterator<Item = (&str, &'static str, [Point; 2])> {
        let regions = &self.chart.regions;
        regions.iter().filter_map(|region| {
            let [left, right] = extent(region.x.map(|x| self.x_pixel(x).clamp(0.0, self.size[0])))?;
            let [top, bottom] = extent(region.y.map(|y| self.y_pixel(y).clamp(0.0, self.size[1])))?;
            let first_alike = regions
                .iter()
                .position(|other| other.label == region.label)?;
            let fill = REGION_FILLS[first_alike % REGION_FILLS.len()];
            let outline = [[left, top], [right - left, bottom - top]];
            (left < right && top < bottom).then_some((region.label.as_str(), fill, outline))
        })
    }

    /// The shades that cover anything, and their fills.
    pub(super) fn shades(&self) -> impl Iterator<Item = (&Shade, &'static str)> {
        let shades = self
            .chart
            .shades
            .iter()
            .zip(SHADE_FILLS.into_iter().cycle());
        shades.filter(|(shade, _)| !shade.spans.is_empty())
    }

    fn spans(&self, spans: &[[f64; 2]], most_points: usize) -> Vec<[f64; 2]> {
        let in_pixels = spans.iter().map(|span| span.map(|x| self.x_pixel(x)));
        thin::merged(
            in_pixels,
            self.size[0],
            4.0 * self.size[0] / most_points as f64,
        )
    }

    pub(super) fn draw_shades(&self, svg: &mut Svg, most_points: usize) {
        for (shade, fill) in self.shades() {
            write!(svg, r#"<path fill="{fill}" d=""#);
            for [from, to] in self.spans(&shade.spans, most_points) {
                // The briefest span still shows.
                let (width, height) = (Px((to - from).max(1.0)), self.size[1]);
                write!(svg, "M{} 0h{width}v{height}h-{width}z", Px(from));
            }
            writeln!(svg, r#""/>"#);
        }
    }

    pub(super) fn draw_dividers(&self, svg: &mut Svg) {
        /// Lines that stand closer would only darken the chart.
        const LEAST_APART_PX: f64 = 4.0;
        let ([width, height], mut last_x) = (self.size, 0.0);
        for x in (self.chart.dividers.iter()).map(|divider| self.x_pixel(divider.x)) {
            if (last_x + LEAST_APART_PX..width).contains(&x) {
                writeln!(
                    svg,
                    r##"<path d="M{} 0v{height}" stroke="#8a949e" stroke-dasharray="2 3"/>"##,
                    Px(x)
                );
                last_x = x;
            }
        }
        let violations = self
            .chart
            .violations
            .iter()
            .map(|each| self.x_pixel(each.x));
        for x in violations.filter(|&x| self.shows([x, 0.0])) {
            let (x, ink) = (Px(x), Tone::Bad.ink());
            writeln!(
                svg,
                r#"<path class="violation" d="M{x} -{ABOVE}V{height}" stroke="{ink}" stroke-width="1.5"/>"#
            );
        }
    }

    /// The limits that are in view.
    pub(super) fn shown_limits(&self) -> impl Iterator<Item = &Limit> {
        self.chart.limits.iter().filter(|limit| {
            let applies = limit.spans.is_empty() || !self.spans(&limit.spans, 1).is_empty();
            applies && self.shows([0.0, self.y_pixel(limit.y)])
        })
    }

    pub(super) fn draw_limits(&self, svg: &mut Svg, most_points: usize) {
        for limit in self.shown_limits() {
            let spans = match limit.spans.is_empty() {
                true => vec![[0.0, self.size[0]]],
                false => self.spans(&limit.spans, most_points),
            };
            let y = Px(self.y_pixel(limit.y));
            let stretch = |&[from, to]: &[f64; 2]| format!("M{} {y}H{}", Px(from), Px(to));
            Pen::limit().stroke(svg, &spans.iter().map(stretch).collect::<String>());
        }
    }

    pub(super) fn draw_markers(&self, svg: &mut Svg) {
        for marker in &self.chart.markers {
            let [x, y] = self.pixel(marker.at);
            if !self.shows([x, y]) {
                continue;
            }
            let (x, apex, fill) = (Px(x), Px(y - 5.0), hex(marker.colour.rgb(1)));
            writeln!(svg, r#"<path d="M{x} {apex}l5 9h-10z" fill="{fill}"/>"#);
            if !marker.label.is_empty() {
                writeln!(
                    svg,
                    r#"<path d="M{x} -{ABOVE}V{apex}" stroke="{fill}" stroke-dasharray="1 3"/>"#
                );
            }
        }
    }

    /// Lays a target for the pointer over each spot of a plot whose heading ends at `top`.
    pub fn draw_spots(&self, svg: &mut Svg, top: f64) {
        for spot in &self.chart.spots {
            let [x, y] = self.pixel(spot.at);
            if !self.shows([x, y]) {
                continue;
            }
            let (x, y, hint) = (Px(self.left + x), Px(top + ABOVE + y), escaped(&spot.hint));
            let circle = format!(
                r##"<circle cx="{x}" cy="{y}" r="5" fill="#0000" data-run="{}"><title>{hint}</title></circle>"##,
                spot.run
            );
            match spot.link.as_ref().map(urlencode) {
                Some(Ok(id)) => writeln!(svg, r##"<a href="#{id}">{circle}</a>"##),
                _ => writeln!(svg, "{circle}"),
            }
        }
    }
}
