//! What a comparison comes to, in a sentence.

use brakebench_interface::units::unit_of;

use crate::figures::Pair;
use crate::glossary::is_effort;
use crate::{Change, Comparison, Contrast, ScenarioResult, Verdict, title_of};

const DISTANCE: &str = "stopping_distance_m";
const LOCK: &str = "longest_lock_s";
const SIDESLIP: &str = "peak_sideslip_deg";
/// Ours: less than these is not what a reader needs to hear first.
const NOTABLE_SIDESLIP_DEG: f64 = 10.0;
const NOTABLE_LOCK_S: f64 = 0.2;
const NOTABLE_SHARE: f64 = 0.02;
const MOST_OTHERS: usize = 2;
const DIGITS: i32 = 3;

impl ScenarioResult {
    /// `With ABS the car stops in 43.3 m, 15.2 m sooner, and no wheel locks.`
    pub fn conclusion(&self) -> Option<String> {
        let is_judged = ![Verdict::Error, Verdict::NotApplicable].contains(&self.verdict);
        let other = self.comparison.as_ref().filter(|_| is_judged)?;
        let side = match other.label.as_str() {
            Comparison::ACCEPTED => "the accepted controller",
            label => label,
        };
        let found = (!other.differences.is_empty()).then(|| self.differences_from(other, side));
        match (other.verdict, found) {
            (Verdict::Error, None) => Some(format!(
                "Nothing is compared, as the runs of {side} broke off."
            )),
            (Verdict::Error, Some(found)) => Some(format!(
                "Some runs of {side} broke off, and are left out. {found}"
            )),
            (_, found) => found,
        }
    }

    fn differences_from(&self, other: &Comparison, side: &str) -> String {
        let contrasts = self.contrasts();
        let named = |name| contrasts.iter().find(|contrast| contrast.name == name);
        let distance = named(DISTANCE);
        // A failure at a few seeds moves no mean beyond doubt.
        let regression = self.failing.iter().find(|each| each.fails_the_gate());
        let verdicts = match [self.verdict, other.verdict] {
            [Verdict::Fail, Verdict::Pass] => Some("The scenario fails here and passes".into()),
            [Verdict::Pass, Verdict::Fail] => Some("The scenario passes here and fails".into()),
            _ => regression.map(|worse| format!("Here {} more often or by more than", worse.kind)),
        };
        let unless_verdicts = |words: String| {
            verdicts.as_ref().map_or(words, |verdicts| {
                format!("{verdicts} with {side}, although no mean differs beyond doubt.")
            })
        };
        if !(contrasts.iter())
            .any(|each| each.matters && (each.means[0].is_none() || each.means[1].is_some()))
        {
            let is_apart = |distance: &&Contrast<'_>| matches!(distance.means, [Some(ours), Some(theirs)] if (ours - theirs).abs() > NOTABLE_SHARE * theirs);
            return match distance.filter(is_apart).map(stop_clause) {
                Some(stop) => {
                    let lead =
                        unless_verdicts(format!("No difference from {side} is beyond doubt."));
                    format!("{lead} On average {stop}.")
                }
                None => unless_verdicts(format!("No difference from {side} matters.")),
            };
        }
        let has_cycled = distance.is_some() && self.metric("valve_cycles") > Some(0.0);
        let lock = distance.and(named(LOCK)).and_then(lock_clause);
        let mut others = Vec::from_iter(
            contrasts
                .iter()
                .filter(|each| is_told(each, distance, other)),
        );
        others.sort_by_key(|each| {
            (
                each.name != SIDESLIP,
                each.change != Some(Change::Worse) || other.label == Comparison::OPEN_LOOP,
            )
        });
        let others = others
            .into_iter()
            .filter_map(other_clause)
            .take(MOST_OTHERS);
        let mut clauses = Vec::from_iter(
            distance
                .map(stop_clause)
                .into_iter()
                .chain(lock)
                .chain(others),
        );
        let Some(last) = clauses.pop() else {
            return unless_verdicts(format!("Against {side}, the car behaves much the same."));
        };
        let lead = match other.label.as_str() {
            Comparison::OPEN_LOOP if has_cycled => "With ABS".into(),
            Comparison::OPEN_LOOP => "With the controller".into(),
            _ => format!("Against {side},"),
        };
        let and = if clauses.is_empty() { "" } else { ", and " };
        let basis = match self.compared_seeds() {
            0 | 1 => String::new(),
            seeds => format!(" These are means of {seeds} seeds."),
        };
        format!("{lead} {}{and}{last}.{basis}", clauses.join(", "))
    }
}

/// Whether `contrast` is worth a clause, beside that of the stopping `distance` if there is one.
fn is_told(contrast: &Contrast<'_>, distance: Option<&Contrast<'_>>, other: &Comparison) -> bool {
    let exceeds = |least: f64| contrast.means.iter().any(|&mean| mean > Some(least));
    let is_regression =
        other.label == Comparison::ACCEPTED && contrast.change == Some(Change::Worse);
    contrast.matters
        && match (contrast.name, distance) {
            (DISTANCE, _) | (LOCK, Some(_)) => false,
            (SIDESLIP, _) if exceeds(NOTABLE_SIDESLIP_DEG) => true,
            // A longer stop says it all.
            (_, Some(distance)) => is_regression && distance.change != Some(Change::Worse),
            _ if is_regression => true,
            (LOCK, None) => exceeds(NOTABLE_LOCK_S),
            (name, None) => !is_effort(name),
        }
}

fn alone(value: f64, name: &str) -> String {
    let [text, _] = Pair::new([value; 2], unit_of(name), DIGITS).values();
    text
}

fn stop_clause(distance: &Contrast<'_>) -> String {
    match distance.means {
        [None, _] => "the car does not come to rest".into(),
        [Some(ours), None] => format!("the car stops in {}", alone(ours, DISTANCE)),
        [Some(ours), Some(theirs)] if !distance.matters => {
            let [ours, theirs] = Pair::new([ours, theirs], "m", DIGITS).values();
            match ours == theirs {
                true => format!("the car stops in the same {ours}"),
                false => format!("the car stops in {ours} against {theirs} (no clear change)"),
            }
        }
        [Some(ours), Some(theirs)] => {
            let pair = Pair::new([ours, theirs], "m", DIGITS);
            let way = if ours < theirs { "sooner" } else { "later" };
            format!(
                "the car stops in {}, {} {way}",
                pair.values()[0],
                pair.distance()
            )
        }
    }
}

fn lock_clause(lock: &Contrast<'_>) -> Option<String> {
    Some(match (lock.means[0]?, lock.spreads[0]) {
        (0.0, _) => "no wheel locks".into(),
        // A mean would hide the rare long lock.
        (_, Some(ours)) if ours.least < ours.most => {
            let when = if ours.least == 0.0 {
                " at some seeds,"
            } else {
                ""
            };
            format!("a wheel locks{when} for up to {}", alone(ours.most, LOCK))
        }
        (lock_s, _) => format!("a wheel locks for {}", alone(lock_s, LOCK)),
    })
}

fn other_clause(contrast: &Contrast<'_>) -> Option<String> {
    let [ours, theirs] = Pair::new(
        [contrast.means[0]?, contrast.means[1]?],
        unit_of(contrast.name),
        DIGITS,
    )
    .values();
    let title = in_sentence(contrast.name);
    let is_plural = title.ends_with('s') && !title.ends_with("ss");
    let verb = if is_plural { "are" } else { "is" };
    Some(format!("the {title} {verb} {ours} instead of {theirs}"))
}

/// The title of the metric `name` without its capital, unless it begins with an acronym.
pub(crate) fn in_sentence(name: &str) -> String {
    let mut title = title_of(name);
    if title.chars().nth(1).is_some_and(char::is_lowercase)
        && let Some(first) = title.get_mut(..1)
    {
        first.make_ascii_lowercase();
    }
    title
}
