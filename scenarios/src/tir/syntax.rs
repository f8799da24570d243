//! The lines of a `.tir` file: sections, comments, tables and `KEY = value`.

use std::{cell::OnceCell, collections::HashMap};

use brakebench_plant::tyre::MagicFormula;
use brakebench_text::{Error, Origin, excerpt};

/// One `KEY = value` line.
struct Entry<'a> {
    value: &'a str,
    offset: usize,
}

/// A parsed file. Keys are upper case; those of `[UNITS]` are `UNITS.LENGTH` and so on.
pub(super) struct File<'a> {
    source: &'a Origin,
    entries: HashMap<String, Vec<Entry<'a>>>,
    decimal_commas: OnceCell<bool>,
    /// The section that it ends in.
    pub last_section: String,
    /// The key and value on its last line, if no comment or line break follows them.
    pub open_end: Option<(String, &'a str)>,
}

impl<'a> File<'a> {
    pub fn parse(source: &'a Origin) -> Result<Self, Error> {
        let mut file = Self {
            source,
            entries: HashMap::new(),
            decimal_commas: OnceCell::new(),
            last_section: String::new(),
            open_end: None,
        };
        let mut offset = 0;
        for line in source.text().split_inclusive(['\n', '\r']) {
            file.add_line(line, offset)?;
            offset += line.len();
        }
        Ok(file)
    }

    fn add_line(&mut self, line: &'a str, offset: usize) -> Result<(), Error> {
        let code = without_comment(line).trim();
        let is_open = !line.ends_with(['\n', '\r']) && line.trim() == code;
        let refuse = |expected: &str| {
            let hint = if is_open {
                "; the file seems cut off"
            } else {
                ""
            };
            Err(self
                .source
                .at(offset)
                .error(format!("expected {expected}{hint}")))
        };
        if let Some(heading) = code.strip_prefix('[') {
            let Some((name, _)) = heading.split_once(']') else {
                return refuse("`]` after the section's name");
            };
            self.last_section = name.trim().to_uppercase();
        } else if let Some((key, value)) = code.split_once('=') {
            let (key, value) = (self.qualified(key), value.trim());
            if is_open {
                self.open_end = Some((key.clone(), value));
            }
            let entry = Entry { value, offset };
            self.entries.entry(key).or_default().push(entry);
        } else if let Some(word) = code.split([' ', '\t', ':', ',', ';']).next() {
            // Titles and table rows are passed over, but never what may be a coefficient.
            let among_coefficients = (self.last_section.strip_suffix("COEFFICIENTS"))
                .is_some_and(|of| !UNUSED_SECTIONS.iter().any(|name| of.starts_with(name)));
            if MagicFormula::known(&word.to_uppercase()).is_some()
                || (is_open && word == code && word.starts_with(char::is_alphabetic))
                || (among_coefficients && word.starts_with(char::is_alphanumeric))
            {
                return refuse("`KEY = value`");
            }
        }
        Ok(())
    }

    fn qualified(&self, key: &str) -> String {
        match key.trim().to_uppercase() {
            key if MagicFormula::known(&key).is_some() => key,
            // A common slip for the letter O.
            key if key == "LFZ0" => "LFZO".to_owned(),
            key if self.last_section == "UNITS" => format!("UNITS.{key}"),
            key => key,
        }
    }

    /// Whether `key` has a line, even one without a value.
    pub fn mentions(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    /// The line of the first of `keys` that has one, else the last line.
    pub fn origin(&self, keys: &[&str]) -> Origin {
        let entry = keys.iter().find_map(|key| self.entries.get(*key)?.first());
        self.source
            .at(entry.map_or(usize::MAX, |entry| entry.offset))
    }

    /// The value of `key` in upper case, without quotes, and with `_` between words.
    pub fn word(&self, key: &str) -> Result<Option<String>, Error> {
        self.value(key, |text| Ok(text.to_uppercase().replace(['-', ' '], "_")))
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>, Error> {
        self.value(key, |text| {
            if may_be_thousands(text)
                && !self
                    .decimal_commas
                    .get_or_init(|| self.has_decimal_commas())
            {
                return Err(format!(
                    "the comma in `{text}` may mark decimals or thousands; use a point or nothing"
                ));
            }
            // Fortran writes exponents with a D.
            let plain = text
                .replace(',', ".")
                .replace(['d', 'D'], "e")
                .replace('−', "-");
            let number = plain.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| format!("{key} must be a finite number, not `{}`", excerpt(text)))
        })
    }

    /// An empty value counts as absent. Repeats must agree.
    fn value<T: PartialEq>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Error> {
        let mut first: Option<(T, Origin)> = None;
        for entry in self.entries.get(key).into_iter().flatten() {
            let text = entry.value.trim_matches(QUOTES).trim();
            if text.is_empty() {
                continue;
            }
            let origin = self.source.at(entry.offset);
            let value = parse(text).map_err(|cause| origin.error(cause))?;
            match &first {
                None => first = Some((value, origin)),
                Some((earlier, _)) if *earlier == value => {}
                Some((_, at)) => {
                    return Err(origin.error(format!("{key} has another value at {at}")));
                }
            }
        }
        Ok(first.map(|(value, _)| value))
    }

    /// Whether its coefficients show beyond doubt that a comma marks decimals.
    fn has_decimal_commas(&self) -> bool {
        let coefficients = self
            .entries
            .iter()
            .filter(|(key, _)| MagicFormula::known(key).is_some());
        let mut values = coefficients
            .flat_map(|(_, entries)| entries)
            .map(|entry| entry.value);
        !values.clone().any(|value| value.contains('.'))
            && values.any(|value| value.contains(',') && !may_be_thousands(value))
    }
}

/// How the sections of coefficients begin that give no force along or across the tyre.
const UNUSED_SECTIONS: [&str; 5] = ["ALIGNING", "OVERTURNING", "ROLLING", "TURNSLIP", "LOADED"];

const QUOTES: [char; 6] = ['\'', '"', '‘', '’', '“', '”'];

fn without_comment(line: &str) -> &str {
    let mut quoted = false;
    let end = line.find(|character| {
        quoted ^= QUOTES.contains(&character);
        !quoted && matches!(character, '$' | '!' | '#')
    });
    &line[..end.unwrap_or(line.len())]
}

/// Whether `text` is like `3,800`.
fn may_be_thousands(text: &str) -> bool {
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let parts = text.trim_start_matches(['-', '+']).split_once(',');
    parts.is_some_and(|(high, low)| {
        (1..=3).contains(&high.len())
            && !high.starts_with('0')
            && low.len() == 3
            && digits(high)
            && digits(low)
    })
}
