//! Stacks the strips of a page, so that none is cut when it is printed.

use super::{GAP, MARGIN, PAGE_WIDTH};
use crate::svg::{Px, SVG_STYLE, Svg, WHITE, escaped};

/// A4 in landscape is as wide as the page, and this high.
const SHEET_HEIGHT: f64 = 793.7;

/// A part of a page, as wide as its text, that stays on one sheet.
#[derive(Default)]
pub struct Strip {
    pub svg: Svg,
    pub height: f64,
}

impl Strip {
    /// What `strips` take in the document.
    pub fn bytes(strips: &[Self]) -> usize {
        const PLACING_BYTES: usize = 50;
        (strips.iter().map(|strip| strip.svg.0.len() + PLACING_BYTES)).sum()
    }
}

/// The document. On a screen its strips follow one another without gaps.
pub fn stacked(title: &str, strips: &[Strip]) -> String {
    let (mut body, mut rules) = (Svg::default(), String::new());
    let (mut y, mut shift, mut sheet) = (0.0, 0.0, 0.0_f64);
    write!(body, "<g>");
    for strip in strips {
        if y + shift + strip.height > (sheet + 1.0) * SHEET_HEIGHT - MARGIN {
            sheet = ((y + shift) / SHEET_HEIGHT).ceil();
            shift = sheet * SHEET_HEIGHT + MARGIN - y;
            rules += &format!(".sheet{sheet}{{transform:translateY({}px)}}", Px(shift));
            write!(body, r#"</g><g class="sheet{sheet}">"#);
        }
        body.place([MARGIN, y], &strip.svg);
        y += strip.height;
    }
    let (height, printed) = ((y + GAP).ceil(), (y + shift).ceil());
    let mut page = Svg::default();
    writeln!(
        page,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{PAGE_WIDTH}" height="{height}" viewBox="0 0 {PAGE_WIDTH} {height}" preserveAspectRatio="xMidYMin" {SVG_STYLE}>
<title>{}</title>
<style>@page{{size:A4 landscape;margin:0}}@media print{{svg:root{{height:{printed}px}}{rules}}}</style>"#,
        escaped(title)
    );
    page.rect([0.0; 2], [PAGE_WIDTH, height], 0, WHITE);
    page.0 + &body.0 + "</g></svg>\n"
}
