//! The formula of an algebraic conversion: arithmetic on the raw value `X`.

/// It bounds the nesting too.
const MAX_BYTES: usize = 500;

type Operator = fn(f64, f64) -> f64;
type Function = fn(f64) -> f64;

/// From the loosest binding to the tightest.
const OPERATORS: [[(&str, Operator); 2]; 2] = [
    [("+", |a, b| a + b), ("-", |a, b| a - b)],
    [("*", |a, b| a * b), ("/", |a, b| a / b)],
];
const FUNCTIONS: [(&str, Function); 8] = [
    ("abs(", f64::abs),
    ("sqrt(", f64::sqrt),
    ("exp(", libm::exp),
    ("log10(", libm::log10),
    ("log(", libm::log),
    ("sin(", libm::sin),
    ("cos(", libm::cos),
    ("(", |value| value),
];

pub enum Formula {
    Raw,
    Number(f64),
    Unary(Function, Box<Self>),
    Binary(Operator, Box<[Self; 2]>),
}

impl Formula {
    pub fn parse(text: &str) -> Option<Self> {
        let lower = text.to_ascii_lowercase();
        let mut parser = Parser(Some(lower.as_str()).filter(|text| text.len() <= MAX_BYTES)?);
        parser.chain(0).filter(|_| parser.0.trim().is_empty())
    }

    pub fn at(&self, raw: f64) -> f64 {
        match self {
            Self::Raw => raw,
            Self::Number(number) => *number,
            Self::Unary(function, inner) => function(inner.at(raw)),
            Self::Binary(operator, sides) => operator(sides[0].at(raw), sides[1].at(raw)),
        }
    }
}

/// The text that is left.
struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn take(&mut self, word: &str) -> bool {
        let rest = self.0.trim_start().strip_prefix(word);
        rest.inspect(|rest| self.0 = rest).is_some()
    }

    fn chain(&mut self, level: usize) -> Option<Formula> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.factor();
        };
        let mut left = self.chain(level + 1)?;
        while let Some(&(_, operator)) = operators.iter().find(|(sign, _)| self.take(sign)) {
            left = Formula::Binary(operator, Box::new([left, self.chain(level + 1)?]));
        }
        Some(left)
    }

    /// `^` is left out: it is a power to some tools, and an exclusive or to others.
    fn factor(&mut self) -> Option<Formula> {
        if self.take("-") {
            Some(Formula::Unary(|value| -value, self.factor()?.into()))
        } else if self.take("x1") || self.take("x") {
            Some(Formula::Raw)
        } else if self.take("pow(") {
            let sides = [self.closed_by(",")?, self.closed_by(")")?];
            Some(Formula::Binary(libm::pow, sides.into()))
        } else if let Some(&(_, function)) = FUNCTIONS.iter().find(|(name, _)| self.take(name)) {
            Some(Formula::Unary(function, self.closed_by(")")?.into()))
        } else {
            let text = self.0.trim_start();
            let mut ends = (1..=text.len()).rev();
            let (number, end) = ends.find_map(|end| Some((text.get(..end)?.parse().ok()?, end)))?;
            self.0 = &text[end..];
            Some(Formula::Number(number))
        }
    }

    fn closed_by(&mut self, end: &str) -> Option<Formula> {
        self.chain(0).filter(|_| self.take(end))
    }
}
