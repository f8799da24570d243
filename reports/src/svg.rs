//! Text and boxes in SVG. No font is read, so a page is the same on every machine.

use std::fmt::{self, Write};

use askama::filters::{Html, escape};
use brakebench_text::printable;

pub const INK: &str = "#1b2530";
pub const MUTED: &str = "#5a6572";
pub const RULE: &str = "#dde1e6";
pub const PANEL: &str = "#f3f5f7";
pub const WHITE: &str = "#fff";
pub const BLUE: &str = "#0072b2";
pub const GREY: &str = "#858d96";
/// What every drawing starts from. The three fonts share their glyph widths.
pub const SVG_STYLE: &str = r##"font-family="Helvetica,Arial,'Liberation Sans',sans-serif" font-size="13" fill="#1b2530" stroke-linecap="round" stroke-linejoin="round""##;
const MONO: &str = "Menlo,Consolas,'Liberation Mono',monospace";
const LINE_SPACING: f64 = 1.35;

/// What a colour says. Words always say it too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Muted,
    Good,
    Bad,
    Warning,
}

impl Tone {
    pub fn ink(self) -> &'static str {
        match self {
            Self::Plain => INK,
            Self::Muted => MUTED,
            Self::Good => "#00705a",
            Self::Bad => "#b83200",
            Self::Warning => "#855c00",
        }
    }

    pub fn tint(self) -> &'static str {
        match self {
            Self::Plain | Self::Muted => PANEL,
            Self::Good => "#e4f4ef",
            Self::Bad => "#fdece4",
            Self::Warning => "#fdf4d9",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Face {
    Regular,
    Bold,
    Mono,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// How a piece of text is set.
#[derive(Clone, Copy, Debug)]
pub struct Font {
    size: f64,
    face: Face,
    colour: &'static str,
    align: Align,
}

pub const BODY: Font = Font {
    size: 13.0,
    face: Face::Regular,
    colour: INK,
    align: Align::Left,
};
pub const SMALL: Font = BODY.sized(11.5).coloured(MUTED);

impl Font {
    pub const fn sized(self, size: f64) -> Self {
        Self { size, ..self }
    }

    pub const fn in_face(self, face: Face) -> Self {
        Self { face, ..self }
    }

    pub const fn bold(self) -> Self {
        self.in_face(Face::Bold)
    }

    pub const fn coloured(self, colour: &'static str) -> Self {
        Self { colour, ..self }
    }

    pub const fn aligned(self, align: Align) -> Self {
        Self { align, ..self }
    }

    pub fn line_height(self) -> f64 {
        (self.size * LINE_SPACING).round()
    }

    /// Helvetica's widths by class of glyph, rounded up.
    fn advance(self, c: char) -> f64 {
        let em = match c {
            '\u{2E80}'.. => return self.size * 1.1,
            _ if self.face == Face::Mono => return self.size * 0.61,
            'i' | 'j' | 'l' | '\'' | '|' => 0.24,
            ' ' | '\u{A0}' | 'f' | 't' | 'I' | '.' | ',' | ':' | ';' | '/' | '!' | '[' | ']' => {
                0.29
            }
            'r' | '(' | ')' | '-' | '"' | '²' | '°' | '·' => 0.37,
            'c' | 'k' | 's' | 'v' | 'x' | 'y' | 'z' => 0.51,
            'm' | 'M' | '%' => 0.88,
            'W' | '@' | '…' | '—' => 1.02,
            'w' | '&' | 'A'..='Z' => 0.74,
            _ if c.is_ascii() => 0.57,
            _ => 0.7,
        };
        em * self.size * if self.face == Face::Bold { 1.08 } else { 1.0 }
    }

    pub fn width(self, text: &str) -> f64 {
        text.chars().map(|c| self.advance(c)).sum()
    }

    /// Breaks after spaces, or inside a word too long for a line. Spaces are kept, so that a
    /// wrapped command copies as it was. Text past `most_lines` gives way to an ellipsis.
    pub fn wrap(self, text: &str, width: f64, most_lines: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for paragraph in printable(text).lines() {
            let (mut line, mut used) = (String::new(), 0.0);
            for word in paragraph.split_inclusive(' ') {
                let mut needed = self.width(word.trim_end());
                for c in word.chars() {
                    let fits = c == ' ' || used + needed.max(self.advance(c)) <= width + 1e-6;
                    if !fits && !line.is_empty() {
                        lines.push(std::mem::take(&mut line));
                        used = 0.0;
                    }
                    line.push(c);
                    used += self.advance(c);
                    needed = 0.0;
                }
            }
            lines.push(line);
        }
        if lines.len() > most_lines {
            lines.truncate(most_lines);
            if let Some(last) = lines.last_mut() {
                last.pop();
                last.push('…');
            }
        }
        lines
    }
}

/// SVG elements, without the enclosing document.
#[derive(Clone, Debug, Default)]
pub struct Svg(pub String);

/// A small drawing within a table.
#[derive(Clone, Debug)]
pub struct Sketch {
    pub svg: Svg,
    pub size: [f64; 2],
}

/// A coordinate to a tenth of a pixel.
pub struct Px(pub f64);

impl fmt::Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 10.0).round() / 10.0 + 0.0).fmt(f)
    }
}

/// Users' text as the content of an element.
pub fn escaped(text: &str) -> String {
    let Ok(escaped) = escape(printable(text), Html);
    escaped.to_string()
}

impl Svg {
    /// Appends markup; lets `write!` be used without a result to handle.
    pub fn write_fmt(&mut self, markup: fmt::Arguments<'_>) {
        self.0
            .write_fmt(markup)
            .expect("writing to memory cannot fail");
    }

    pub fn rect(&mut self, [x, y]: [f64; 2], [width, height]: [f64; 2], radius: u8, fill: &str) {
        let [x, y, width, height] = [x, y, width, height].map(Px);
        write!(
            self,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}""#
        );
        if radius > 0 {
            write!(self, r#" rx="{radius}""#);
        }
        writeln!(self, r#" fill="{fill}"/>"#);
    }

    /// One line of text, cut to `width`, whose box starts at `top`.
    pub fn label(&mut self, at: [f64; 2], width: f64, font: Font, text: &str) {
        self.lines(at, font, &font.wrap(text, width, 1));
    }

    /// Lines of text whose box starts at `top`. Returns their height.
    pub fn lines(&mut self, [x, top]: [f64; 2], font: Font, lines: &[String]) -> f64 {
        let Some((first, rest)) = lines.split_first() else {
            return 0.0;
        };
        write!(self, r#"<text x="{}" y="{}""#, Px(x), Px(top + font.size));
        if font.size != BODY.size {
            write!(self, r#" font-size="{}""#, font.size);
        }
        if font.colour != BODY.colour {
            write!(self, r#" fill="{}""#, font.colour);
        }
        match font.face {
            Face::Regular => {}
            Face::Bold => write!(self, r#" font-weight="bold""#),
            Face::Mono => write!(self, r#" font-family="{MONO}" xml:space="preserve""#),
        }
        match font.align {
            Align::Left => {}
            Align::Centre => write!(self, r#" text-anchor="middle""#),
            Align::Right => write!(self, r#" text-anchor="end""#),
        }
        write!(self, ">{}", escaped(first));
        for line in rest {
            let (x, dy) = (Px(x), font.line_height());
            write!(
                self,
                r#"<tspan x="{x}" dy="{dy}">{}</tspan>"#,
                escaped(line)
            );
        }
        writeln!(self, "</text>");
        font.line_height() * lines.len() as f64
    }

    /// Places other elements with their origin at `[x, y]`.
    pub fn place(&mut self, [x, y]: [f64; 2], other: &Svg) {
        writeln!(
            self,
            r#"<g transform="translate({} {})">{}</g>"#,
            Px(x),
            Px(y),
            other.0
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_loses_nothing_and_fits() {
        let text = format!(
            "brakebench run  'a b.toml' --set {} --seed 3",
            "x".repeat(200)
        );
        let lines = BODY.wrap(&text, 150.0, 99);
        assert_eq!(lines.concat(), text);
        assert!(
            lines
                .iter()
                .all(|line| BODY.width(line.trim_end()) <= 150.0)
        );
    }
}
