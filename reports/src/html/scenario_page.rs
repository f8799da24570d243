//! `page.js`: a scenario's page and signals, which the index loads when they are asked for.
//!
//! A page that was opened from a file may load a script beside it, but no other data.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Markup;
use crate::document::{Block, Document};
use crate::report::report;
use crate::viewer::{Packed, Signals, Unpacked, ViewerData};
use crate::{Chart, ScenarioResult, ShownRun, Verdict};

const CALL: [&str; 2] = ["brakebench.receive(", ");\n"];
/// The excerpt is what hundreds of failures can each have in one mail.
const EXCERPT_POINTS: usize = 120;
/// A page of up to this size is read at once, which is quicker.
const MOST_HELD_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct ScenarioPage<V = Packed> {
    pub id: String,
    /// Tells it from the page of another run, if the index has been moved beside that.
    pub trace_hash: String,
    /// Its most telling chart as HTML, unless it passed.
    pub excerpt: String,
    pub html: String,
    pub viewer: Option<ViewerData<V>>,
}

impl<'a> ScenarioPage<Unpacked<'a>> {
    pub fn new(
        result: &ScenarioResult,
        charts: &[Chart],
        run: Option<&ShownRun<'a>>,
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
}

impl ScenarioPage {
    /// The page in a script, with the values of only those signals that its charts draw.
    pub fn read_script(path: &Path) -> Option<Self> {
        let mut file = File::open(path).ok()?;
        let bytes = (file.metadata().ok()?.len()).checked_sub(CALL.concat().len() as u64)?;
        file.read_exact(&mut [0; CALL[0].len()]).ok()?;
        let json = file.take(bytes);
        match bytes <= MOST_HELD_BYTES {
            true => serde_json::from_str(&io::read_to_string(json).ok()?).ok(),
            false => serde_json::from_reader(BufReader::new(json)).ok(),
        }
    }
}
