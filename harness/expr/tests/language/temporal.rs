//! Temporal formulas: their robustness, what they say of a failure, and that none passes vacuously.

use brakebench_expr::{Compiler, Finding, Formula, Program, Scope};
use proptest::prelude::*;

use crate::{PERIOD_US, finding_in, parsed, seeded};

fn finding(text: &str, a: &[f64], b: &[f64]) -> Finding {
    let mut b = b.to_vec();
    b.resize(a.len(), 0.0);
    let [found, at_once] = [1, 100].map(|block| finding_in(0, block, text, &[("a", a), ("b", &b)]));
    assert_eq!(found, at_once);
    found
}

fn holds(margin: f64) -> Finding {
    Finding::Holds { margin }
}

fn broken(margin: f64, part: &str, row: i64) -> Finding {
    Finding::Broken {
        margin,
        part: part.into(),
        time_us: row * PERIOD_US,
    }
}

fn undecided(part: &str, row: i64, is_cut_short: bool) -> Finding {
    Finding::Undecided {
        part: part.into(),
        time_us: row * PERIOD_US,
        is_cut_short,
    }
}

#[test]
fn a_bound_itself_has_no_margin_and_passes_only_if_it_is_included() {
    assert_eq!(finding("always(a <= 2)", &[1.0, 2.0], &[]), holds(0.0));
    assert_eq!(
        finding("always(a < 2)", &[1.0, 2.0], &[]),
        broken(0.0, "a < 2", 1)
    );
}

#[test]
fn a_flag_never_hides_the_margin_of_a_comparison() {
    let (a, b) = ([9.0, 1.0, 3.0], [0.0, 1.0, 1.0]);
    assert_eq!(finding("always(b -> a < 8)", &a, &b), holds(5.0));
    assert_eq!(finding("eventually(b)", &a, &b), holds(1.0));
    assert_eq!(finding("always(b)", &a, &b), broken(-1.0, "b", 0));
}

#[test]
fn a_failure_names_the_first_part_and_time_and_has_the_worst_margin() {
    let found = finding(
        "always(b -> a > 0 and a < 5)",
        &[-9.0, 1.0, 6.0, -3.0],
        &[0.0, 1.0, 1.0, 1.0],
    );
    assert_eq!(found, broken(-3.0, "a < 5", 2));
    let text = "eventually[0, 0.2](a > 5)";
    assert_eq!(
        finding(text, &[1.0, 4.0, 2.0, 9.0], &[]),
        broken(-1.0, text, 2)
    );
    assert_eq!(
        finding("a until b", &[1.0, 0.0, 1.0, 1.0], &[0.0, 0.0, 0.0, 1.0]),
        broken(-1.0, "a until b", 1)
    );
    let text = "not eventually(a > 5)";
    assert_eq!(finding(text, &[1.0, 7.0, 9.0], &[]), broken(-4.0, text, 1));
}

#[test]
fn a_part_that_looks_ahead_fails_when_it_is_seen_to() {
    let (a, b) = (
        [0.0, 1.0, 0.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 1.0, 0.0, 1.0, 1.0],
    );
    for (part, row) in [
        ("always[0, 0.3](b)", 3),
        ("always(b)", 3),
        ("b until a > 2", 3),
        ("next(a)", 2),
        ("eventually[0.1, 0.3](a)", 4),
    ] {
        let found = finding(&format!("always(a -> {part})"), &a, &b);
        assert_eq!(found, broken(-1.0, part, row));
    }
}

#[test]
fn a_window_that_is_cut_short_passes_only_if_the_rest_cannot_matter() {
    let (text, part) = (
        "always(rise(a) -> eventually[0, 0.2](b))",
        "eventually[0, 0.2](b)",
    );
    let a = [0.0, 0.0, 1.0, 1.0];
    assert_eq!(finding(text, &a, &[0.0, 0.0, 0.0, 1.0]), holds(1.0));
    assert_eq!(finding(text, &a, &[]), undecided(part, 2, true));
    assert_eq!(
        finding(text, &[0.0, 1.0, 1.0, 1.0], &[]),
        broken(-1.0, part, 3)
    );
    assert_eq!(finding("always[0, 0.3](a < 2)", &a, &[]), holds(1.0));
    assert_eq!(
        finding("always[0, 0.4](a < 2)", &a, &[]),
        undecided("a < 2", 3, true)
    );
    assert_eq!(
        finding("always[5, 6](a < 2)", &a, &[]),
        undecided("a < 2", 3, true)
    );
    assert_eq!(
        finding("always(a -> next(a))", &a, &[]),
        undecided("next(a)", 3, true)
    );
    let text = "not eventually[0, 9](b)";
    assert_eq!(finding(text, &a, &[]), undecided(text, 3, true));
    assert_eq!(
        finding("always(a < 2)", &[], &[]),
        undecided("a < 2", 0, true)
    );
}

#[test]
fn a_row_without_a_number_is_no_pass() {
    let a = [0.0, f64::NAN, 0.0, 0.0];
    assert_eq!(
        finding("always(a < 2)", &a, &[]),
        undecided("a < 2", 1, false)
    );
    assert_eq!(finding("always(b -> a < 2)", &a, &[1.0]), holds(2.0));
}

#[test]
fn a_premise_must_occur_where_the_formula_looks_at_it() {
    let untriggered = |premise: &str| Finding::Untriggered(format!("`{premise}`"));
    let (a, b) = ([1.0, 0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0, 0.0]);
    assert_eq!(finding("always(a > 5 -> b)", &a, &b), untriggered("a > 5"));
    assert_eq!(
        finding("always[0, 0.2](b -> a < 2)", &a, &b),
        untriggered("b")
    );
    assert_eq!(finding("always[0, 0.3](b -> a < 2)", &a, &b), holds(2.0));
    assert_eq!(
        finding("always(a -> always[0, 0.2](b -> a < 2))", &a, &b),
        untriggered("b")
    );
    assert_eq!(
        finding("always(a -> always[0, 0.3](b -> a < 2))", &a, &b),
        holds(2.0)
    );
    assert_eq!(finding("b -> always(a < 2)", &a, &b), untriggered("b"));
    assert_eq!(
        finding("always(a < 2) and always(b > 1 -> a)", &a, &b),
        untriggered("b > 1")
    );
    let found = finding("always(historically[5, 6](a > 9))", &a, &b);
    assert!(matches!(found, Finding::Untriggered(_)), "{found:?}");
}

#[test]
fn a_premise_must_occur_in_a_row_that_a_function_remembers() {
    // The premise `b` holds at 0.1 s alone, and `a` is the row's number.
    let (a, b) = ([0.0, 1.0, 2.0, 3.0, 4.0], [0.0, 1.0]);
    for (at_s, form, is_triggered) in [
        (0.3, "delay(P, 0.2)", true),
        (0.1, "delay(P, 0.1)", false),
        (0.2, "prev(P)", true),
        (0.1, "prev(P)", false),
        (0.2, "not fall(P)", true),
        (0.3, "not fall(P)", false),
        (0.4, "rate(P, 0.3) == 0", true),
        (0.4, "lowpass(P, 1) > 0", true),
        (0.4, "duration(P) > 0", true),
        (0.4, "lowest(P) > 0", true),
        (0.4, "lowest[0, 0.2](P) > 0", false),
        (0.1, "lowest(P, when = a < 1) > 0", false),
        (0.4, "lowest(P, from = a >= 1) > 0", true),
        (0.4, "lowest(P, from = a >= 2) > 0", false),
        (0.4, "at(P, a < 2)", true),
        (0.4, "at(P, a < 3)", false),
        (0.1, "P -> a < 9", true),
        (0.4, "P -> a < 9", false),
    ] {
        let part = form.replace('P', "(b -> a < 9)");
        match finding(&format!("always[{at_s}, {at_s}]({part})"), &a, &b) {
            Finding::Holds { .. } if is_triggered => {}
            Finding::Untriggered(premise) if !is_triggered && premise == "`b`" => {}
            other => panic!("{form} at {at_s} s: {other:?}"),
        }
    }
}

#[test]
fn windows_count_from_time_0_wherever_the_rows_begin() {
    let found =
        |start_us, text| finding_in(start_us, 1, text, &[("a", &[9.0, 8.0, 1.0, 2.0, 7.0])]);
    assert_eq!(found(-200_000, "always[0, 0.1](a < 3)"), holds(1.0));
    assert_eq!(found(100_000, "always[0.3, 0.4](a < 3)"), holds(1.0));
    assert_eq!(
        found(100_000, "always[0, 0.2](a < 10)"),
        undecided("a < 10", 1, true)
    );
}

#[test]
fn memory_is_bounded_by_the_windows() {
    let names = ["a".to_owned()];
    let mut compiler = Compiler::new(&names, PERIOD_US, Scope::PLAIN);
    let text = "always(a > 0 -> eventually[0, 50](mean[0, 20](a) > 0 since a > 1) and (a > 0 until a < 1)) and eventually(a > 5)";
    let mut formula = Formula::new(&mut compiler, &parsed(text), None, 0).unwrap();
    let (mut program, mut most) = (compiler.into_program(), [0; 2]);
    for row in 0..200_000 {
        if program.push(&[f64::from(row % 7)]) == Program::BLOCK {
            program.advance();
            formula.observe(&program);
            let held = &mut most[usize::from(row > 20_000)];
            *held = program.numbers_held().max(*held);
        }
    }
    // The windows have 700 rows between them.
    assert!(most[1] <= most[0] && most[0] < 20 * 700, "{most:?}");
}

/// A formula as text, with its robustness in each row by the textbook's definition.
#[derive(Clone, Debug)]
struct Defined(String, Vec<f64>);

const ROWS: usize = 24;

/// Rows past the end count as 0, which neither holds nor fails.
fn until(
    meanwhile: Option<&[f64]>,
    goal: &[f64],
    window: Option<[usize; 2]>,
    step: isize,
) -> Vec<f64> {
    let at = |values: &[f64], row: usize| values.get(row).copied().unwrap_or(0.0);
    Vec::from_iter((0..ROWS).map(|now| {
        let [near, far] = window.unwrap_or([0, if step > 0 { ROWS - 1 - now } else { now }]);
        let row = |away: usize| now.checked_add_signed(step * away as isize);
        let reached = (near..=far).filter_map(|away| {
            let held = (0..away).filter_map(|nearer| Some(at(meanwhile?, row(nearer)?)));
            Some(held.fold(at(goal, row(away)?), f64::min))
        });
        reached.fold(f64::NEG_INFINITY, f64::max)
    }))
}

fn negated(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| -value).collect()
}

fn formulas(signals: [Vec<f64>; 2]) -> impl Strategy<Value = Defined> {
    let comparison = (0..2_usize, -1.0..1.0).prop_map(move |(which, bound): (_, f64)| {
        let excess = signals[which].iter().map(|value| value - bound);
        Defined(format!("{} > {bound}", ["a", "b"][which]), excess.collect())
    });
    comparison.prop_recursive(4, 12, 2, |inner| {
        let window = prop::option::weighted(
            0.7,
            (0..4_usize, 0..6_usize).prop_map(|(near, more)| [near, near + more]),
        );
        (0..9, window, inner.clone(), inner).prop_map(
            |(kind, window, Defined(p, ps), Defined(q, qs))| {
                let span = window.map_or(String::new(), |[near, far]| {
                    format!("[{}, {}]", near as f64 / 10.0, far as f64 / 10.0)
                });
                let both = |join: fn(f64, f64) -> f64| {
                    Vec::from_iter(ps.iter().zip(&qs).map(|(&p, &q)| join(p, q)))
                };
                let throughout = |step| negated(&until(None, &negated(&ps), window, step));
                match kind {
                    0 => Defined(format!("not ({p})"), negated(&ps)),
                    1 => Defined(format!("({p}) and ({q})"), both(f64::min)),
                    2 => Defined(format!("({p}) or ({q})"), both(f64::max)),
                    3 => Defined(
                        format!("eventually{span}({p})"),
                        until(None, &ps, window, 1),
                    ),
                    4 => Defined(format!("once{span}({p})"), until(None, &ps, window, -1)),
                    5 => Defined(format!("always{span}({p})"), throughout(1)),
                    6 => Defined(format!("historically{span}({p})"), throughout(-1)),
                    7 => Defined(
                        format!("({p}) until{span} ({q})"),
                        until(Some(&ps), &qs, window, 1),
                    ),
                    _ => Defined(
                        format!("({p}) since{span} ({q})"),
                        until(Some(&ps), &qs, window, -1),
                    ),
                }
            },
        )
    })
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn robustness_is_as_defined_in_blocks_of_any_size(
        (signals, Defined(text, expected)) in prop::array::uniform2(prop::collection::vec(-1.0..1.0, ROWS))
            .prop_flat_map(|signals| (Just(signals.clone()), formulas(signals))),
        row in 0..ROWS,
        block in 1..30_usize,
    ) {
        let time_s = row as f64 / 10.0;
        for (text, expected) in [(format!("eventually[{time_s}, {time_s}]({text})"), expected[row]), (text, expected[0])] {
            let found = match finding_in(0, block, &text, &[("a", &signals[0]), ("b", &signals[1])]) {
                Finding::Holds { margin } | Finding::Broken { margin, .. } => margin,
                Finding::Undecided { .. } => 0.0,
                Finding::Untriggered(_) => {
                    prop_assert!(expected > 0.0 && text.contains("historically["));
                    continue;
                }
            };
            prop_assert_eq!(found, if expected.is_finite() { expected } else { expected.signum() }, "{}", text);
        }
    }
}
