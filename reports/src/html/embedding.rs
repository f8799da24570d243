//! How much of each failure's page the index holds itself, so that it stays small enough to mail.

use super::{Markup, ScenarioPage};
use crate::report::brief;
use crate::{ScenarioResult, Verdict};

/// With the rest of an index of 150 scenarios, this stays under 3 MB.
const MOST_BYTES: usize = 1_900_000;

/// What the index holds of one scenario.
pub struct Section {
    pub html: String,
    /// Whether that is its whole page.
    pub is_whole: bool,
    /// The viewer's data, for the signals that its charts draw.
    pub viewer_json: String,
}

/// JSON that cannot end the `<script>` element around it.
pub fn inline_json(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_string(value).expect("it is plain data");
    json.replace('<', "\\u003c")
}

impl Section {
    /// There is none of a page whose signals alone are too much for any index.
    fn whole(page: ScenarioPage) -> Option<Self> {
        let viewer = page.viewer.as_ref();
        let may_fit = viewer.is_none_or(|viewer| viewer.packed_bytes() <= MOST_BYTES);
        may_fit.then(|| Self {
            html: page.html,
            is_whole: true,
            viewer_json: viewer.map_or(String::new(), inline_json),
        })
    }

    fn bytes(&self) -> usize {
        self.html.len() + self.viewer_json.len()
    }
}

/// A section for each of `results`, of which the worst come first. All have their checks. While
/// there is room, each failure gets one chart, and then its whole page.
pub fn sections(
    results: &[&ScenarioResult],
    page_of: impl Fn(&str) -> Option<ScenarioPage>,
) -> Vec<Section> {
    let mut sections = Vec::from_iter(results.iter().map(|result| Section {
        html: Markup::of(&brief(result)),
        is_whole: false,
        viewer_json: String::new(),
    }));
    let failures = results
        .iter()
        .take_while(|result| result.verdict <= Verdict::Fail);
    let (mut room, mut wholes) = (MOST_BYTES, Vec::new());
    for (place, page) in failures
        .enumerate()
        .filter_map(|(place, result)| Some((place, page_of(&result.id)?)))
    {
        let Some(left) = room.checked_sub(page.excerpt.len()) else {
            break;
        };
        sections[place].html += &page.excerpt;
        room = left;
        wholes.extend(Section::whole(page).map(|whole| (place, whole)));
    }
    for (place, whole) in wholes {
        if let Some(left) = (room + sections[place].bytes()).checked_sub(whole.bytes()) {
            (sections[place], room) = (whole, left);
        }
    }
    sections
}
