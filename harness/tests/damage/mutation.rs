//! Seeded damage to a text file. `PROPTEST_CASES` sets how many inputs each test tries.

use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "", "0", "1", "-1", "2", "0.5", "1e-9", "14000", "1e15", "1e99", "1e308", "-1e308", "1e-320", "1e999",
    "4294967296", "9223372036854775807", "18446744073709551615", "99999999999999999999", "nan", "inf",
    "null", "true", "[]", "{}", "\"\"", "..", "é", "°", "\u{feff}", "\"", "'", "[", "<", "&", "=", ",", ";",
    "#", "\r", "\n", "\0", "12:00:00",
];

#[derive(Clone, Debug)]
enum Change {
    ReplaceNumber(&'static str),
    ReplaceWord(&'static str),
    CopyWord(Index),
    Insert(&'static str),
    DropLine,
    RepeatLine,
    Cut,
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        6 => select(&SCRAPS[..21]).prop_map(Change::ReplaceNumber),
        3 => select(SCRAPS).prop_map(Change::ReplaceWord),
        4 => any::<Index>().prop_map(Change::CopyWord),
        2 => select(SCRAPS).prop_map(Change::Insert),
        2 => Just(Change::DropLine),
        1 => Just(Change::RepeatLine),
        1 => Just(Change::Cut),
    ]
}

/// One of the `parts` of `text`, as a range of it.
fn pick<'a>(text: &'a str, parts: impl Iterator<Item = &'a str>, index: Index) -> Range<usize> {
    let parts = Vec::from_iter(parts.filter(|part| !part.is_empty()));
    let part = if parts.is_empty() {
        text
    } else {
        *index.get(&parts)
    };
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn changed(text: &str, place: Index, change: &Change) -> String {
    let words = || text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
    let word = pick(text, words(), place);
    let line = pick(text, text.split_inclusive('\n'), place);
    let (range, new) = match *change {
        Change::ReplaceNumber(scrap) => {
            let numbers = words().filter(|word| word.parse::<f64>().is_ok());
            (pick(text, numbers, place), scrap)
        }
        Change::ReplaceWord(scrap) => (word, scrap),
        Change::CopyWord(other) => (word, &text[pick(text, words(), other)]),
        Change::Insert(scrap) => (word.end..word.end, scrap),
        Change::DropLine => (line, ""),
        Change::RepeatLine => (line.end..line.end, &text[line]),
        Change::Cut => (word.end..text.len(), ""),
    };
    [&text[..range.start], new, &text[range.end..]].concat()
}

/// Hands `accepts` damaged copies of `whole`. It must not panic, and must take `whole` itself.
#[track_caller]
pub fn try_damaged(whole: &str, cases: u32, accepts: impl Fn(&str) -> bool) {
    assert!(accepts(whole), "the undamaged file is refused");
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    };
    let damaged = prop::collection::vec((any::<Index>(), change()), 1..4).prop_map(|changes| {
        let apply =
            |text: String, (place, change): &(Index, Change)| changed(&text, *place, change);
        changes.iter().fold(whole.to_owned(), apply)
    });
    proptest!(config, |(text in damaged)| {
        accepts(&text);
    });
}
