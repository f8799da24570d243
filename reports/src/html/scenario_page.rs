//! `page.js`: a scenario's page and signals, which the index loads when they are asked for.
//!
//! A page that was opened from a file may load a script beside it, but no other data.

use std::io;

use serde::{Deserialize, Serialize};

use super::Markup;
use crate::document::{Block, Document};
use crate::report::report;
use crate::viewer::{Signals, ViewerData};
use crate::{Chart, ScenarioResult, ShownRun, Verdict};

const CALL: [&str; 2] = ["brakebench.receive(", ");\n"];
/// The excerpt is what hundreds of failures can each have in one mail.
const EXCERPT_POINTS: usize = 120;

#[derive(Serialize, Deserialize)]
pub(crate) struct ScenarioPage {
    pub id: String,
    /// Tells it from the page of another run, if the index has been moved beside that.
    pub trace_hash: String,
    /// Its most telling chart as HTML, unless it passed.
    pub excerpt: String,
    pub html: String,
    pub viewer: Option<ViewerData>,
}

impl ScenarioPage {
    pub fn new(
        result: &ScenarioResult,
        charts: &[Chart],
        run: Option<&ShownRun<'_>>,
        signals: Signals,
    ) -> Self {
        let viewer = run.and_then(|run| ViewerData::new(run, charts, signals));
        let has_passed = result.verdict == Verdict::Pass;
        // Where scripts are blocked, a failure still shows the run as a whole.
        let mut stand_ins = 0..usize::from(!has_passed);
        let pictures = Vec::from_iter(charts.iter().filter(|chart| {
            !chart.is_only_in_viewer
                && (viewer.is_none() || !chart.is_zoomable() || stand_ins.next().is_some())
        }));
        let excerpt = Document {
            blocks: vec![Block::Charts(pictures.iter().copied().take(1).collect())],
            ..Document::default()
        };
        Self {
            id: result.id.clone(),
            trace_hash: result.trace_hash.clone(),
            excerpt: match has_passed {
                true => String::new(),
                false => Markup::coarse(&excerpt, EXCERPT_POINTS),
            },
            html: Markup::of(&report(result, pictures)),
            viewer,
        }
    }

    pub fn write_script(&self, out: &mut dyn io::Write) -> io::Result<()> {
        out.write_all(CALL[0].as_bytes())?;
        serde_json::to_writer(&mut *out, self)?;
        out.write_all(CALL[1].as_bytes())
    }

    pub fn from_script(script: &str) -> Option<Self> {
        serde_json::from_str(script.strip_prefix(CALL[0])?.strip_suffix(CALL[1])?).ok()
    }
}
