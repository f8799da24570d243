//! The sections above the table of a Racelogic VBOX file.

use crate::Unit;

/// They must be among this many first lines.
const MAX_LINES: usize = 2000;

/// Where the line of column names begins, if `text` is such a file.
pub fn names_offset(text: &str) -> Option<usize> {
    let mut offset = 0;
    text.split_inclusive('\n').take(MAX_LINES).find_map(|line| {
        offset += line.len();
        (line.trim().eq_ignore_ascii_case("[column names]")).then_some(offset)
    })
}

fn section<'a>(text: &'a str, title: &str) -> Vec<&'a str> {
    let lines = text.lines().map(str::trim);
    let lines = lines.skip_while(|line| !line.eq_ignore_ascii_case(title));
    let mut lines = Vec::from_iter(lines.skip(1).take_while(|line| !line.starts_with('[')));
    // One empty line ends the section. Others are channels without a unit.
    lines.pop_if(|line| line.is_empty());
    lines
}

/// The unit of each column. The logger's own channels have theirs in `[header]`, as in
/// `velocity kmh`. `[channel units]` lists those of the others, which come last.
pub fn units(sections: &str, columns: &[String]) -> Vec<Option<String>> {
    let mut titles = section(sections, "[header]");
    titles.retain(|title| !title.is_empty());
    if titles.len() != columns.len() {
        titles.clear();
    }
    let listed = section(sections, "[channel units]");
    let unit = |column: usize| {
        let titled = titles.get(column).and_then(|title| title.rsplit_once(' '));
        let titled =
            titled.filter(|&(name, unit)| name == "velocity" || Unit::spelt(unit).is_some());
        let listed = (column + listed.len())
            .checked_sub(columns.len())
            .map(|at| listed[at]);
        let unit = titled.map(|(_, unit)| unit).or(listed)?;
        (!["", "-", "(null)"].contains(&unit)).then(|| unit.to_owned())
    };
    (0..columns.len()).map(unit).collect()
}
