//! Splits a DBC file into statements. Only those that decoding needs are parsed, so that an odd
//! comment or attribute, which most large files have, does no harm.

use brakebench_text::{Error, Origin};

use super::frame_id;

/// Messages, signals, value tables, floats, and nested multiplexing.
const NEEDED: [&str; 5] = ["BO_", "SG_", "VAL_", "SIG_VALTYPE_", "SG_MUL_VAL_"];

/// The keyword of each needed statement, its text on one line, and its place.
pub fn needed(source: &Origin) -> Result<Vec<(&'static str, String, Origin)>, Error> {
    let (mut statements, mut current) = (Vec::<(_, String, _)>::new(), "");
    let (mut offset, mut open_quote) = (0, None);
    for line in source.text().split_inclusive('\n') {
        let (start, text) = (offset, line.trim());
        offset += line.len();
        if open_quote.is_none() && (text.is_empty() || text.starts_with("//")) {
            continue;
        }
        let word = text.split([' ', '\t', ':']).next().unwrap_or_default();
        if open_quote.is_none() && is_keyword(word) {
            if word == "SG_" && !["BO_", "SG_"].contains(&current) {
                return Err(source.at(start).error("this signal follows no message"));
            }
            // The file's list of the keywords that it may use has each alone on a line.
            current = if word == text { "" } else { word };
            let keyword = NEEDED.into_iter().find(|&needed| needed == current);
            statements.extend(keyword.map(|word| (word, with_full_id(text), source.at(start))));
        } else if let Some((_, statement, _)) = statements.last_mut()
            && NEEDED.contains(&current)
        {
            statement.extend([" ", text]);
        }
        // A backslash escapes a quotation mark, unless it ends a text as it may a folder's name.
        let escaped = text.matches("\\\"").count() - usize::from(text.ends_with("\\\";"));
        if (text.matches('"').count() - escaped) % 2 == 1 {
            open_quote = open_quote.xor(Some(start));
        }
    }
    match open_quote {
        Some(start) => Err((source.at(start)).error("a quotation mark is never closed")),
        None => Ok(statements),
    }
}

fn is_keyword(word: &str) -> bool {
    word.ends_with('_') && (word.bytes()).all(|byte| byte == b'_' || byte.is_ascii_uppercase())
}

/// The parser would cut a long id that lacks its mark down to 16 bits.
fn with_full_id(statement: &str) -> String {
    let parts = statement
        .split_once([' ', '\t'])
        .and_then(|(keyword, rest)| {
            let (id, rest) = rest.trim_start().split_once([' ', '\t'])?;
            Some((keyword, id.parse().ok()?, rest))
        });
    match parts {
        Some((keyword, id, rest)) if keyword != "SG_" => {
            format!("{keyword} {} {rest}", frame_id(id, false))
        }
        _ => statement.into(),
    }
}
