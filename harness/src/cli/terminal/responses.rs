//! What each command prints when it ends.

use std::collections::BTreeMap;
use std::path::Path;

use brakebench_analysis::commands::{
    AcceptResponse, Accepted, CampaignResponse, CommandError, CompareResponse, FitResponse,
    HistoryResponse, Report, Response, TyreResponse,
};
use brakebench_reports::{ScenarioResult, Verdict};
use brakebench_text::counted;

use super::comparison::differences;
use super::verdicts::{too_noisy, verdicts};
use super::{MOST_ROWS, Terminal, aligned};

impl Terminal {
    /// Prints what came of a command.
    pub fn response(&self, response: &Response) -> Result<(), CommandError> {
        self.bar.finish_and_clear();
        match response {
            Response::Run(run) => {
                self.verdicts(&run.report);
                if let Some(command) = &run.accept_command {
                    self.line(&format!(
                        "The bench changed, which says nothing about the controller. With the controller that was last accepted, run:\n  {command}"
                    ));
                }
                self.untested_targets(&run.report);
            }
            Response::Compare(CompareResponse { report, not_judged }) => {
                verdicts(self, report, None, |result| {
                    differences(result, !not_judged.contains(&result.id))
                });
                self.untested_targets(report);
            }
            Response::Accept(accept) => self.accept(accept),
            Response::Campaign(campaign) => self.campaign(campaign),
            Response::Calibrate(calibrated) => self.calibration(calibrated),
            Response::Judge(report) => self.verdicts(report),
            Response::Replay(replay) => {
                self.verdicts(&replay.report);
                replay.agreement.iter().for_each(|words| self.line(words));
            }
            Response::Fit(fit) => self.fit(fit),
            Response::Inspect(inspected) => self.inspection(inspected),
            Response::Tyre(tyre) => self.tyre(tyre)?,
            Response::History(history) => self.history(history),
            Response::Coverage(done) => {
                self.findings(done.report.gaps(), &done.report.headline(), &done.page)
            }
            Response::Mutate(done) => {
                self.findings(done.report.findings(), &done.report.headline(), &done.page)
            }
        }
        Ok(())
    }

    fn verdicts(&self, report: &Report) {
        verdicts(self, report, None, |_| Vec::new());
    }

    pub(super) fn untested_targets(&self, report: &Report) {
        for target in &report.untested_targets {
            self.line(&format!(
                "Nothing in `{target}` was applicable, so that target is not tested."
            ));
        }
    }

    fn accept(&self, accept: &AcceptResponse) {
        let (report, file) = (&accept.report, accept.baseline.display());
        self.verdicts(report);
        self.untested_targets(report);
        let accepted = match &accept.accepted {
            Ok(accepted) => accepted,
            Err(refusal) => return self.error(&format!("{refusal}, so {file} was not written")),
        };
        if let Some(most) = accepted.extended_seeds.iter().max() {
            self.line(&format!(
                "{} took up to {most} seeds, because the results scatter widely.",
                counted(accepted.extended_seeds.len(), "scenario")
            ));
        }
        let noisy = (accepted.too_noisy.iter())
            .map(|(id, names)| (id.as_str(), names.iter().map(String::as_str).collect()));
        too_noisy(self, noisy);
        let results = report.summary.scenarios.iter();
        let known = match results.filter(|result| result.known_failure).count() {
            0 => String::new(),
            count => format!(", {count} of them as known failures"),
        };
        let rest = match (accepted.pruned, accepted.unchanged) {
            (0, 0) => String::new(),
            (0, unchanged) => format!("; {unchanged} more kept as before"),
            (pruned, _) => format!("; {pruned} removed"),
        };
        let Accepted { entries, seeds, .. } = accepted;
        let at_least = match accepted.extended_seeds.is_empty() {
            true => "",
            false => "at least ",
        };
        self.line(&format!(
            "Baseline: {file} ({entries} accepted with {at_least}{seeds} seeds each{known}{rest})"
        ));
    }

    fn campaign(&self, campaign: &CampaignResponse) {
        let report = &campaign.report;
        for result in report.summary.scenarios.iter().take(campaign.own_results) {
            self.tables_and_notes(result);
        }
        let headline = campaign.runs.as_ref().map(count_of_runs);
        verdicts(self, report, headline.as_deref(), |_| Vec::new());
        self.untested_targets(report);
    }

    fn tables_and_notes(&self, result: &ScenarioResult) {
        for table in &result.tables {
            let (shown, rest) = table.rows.split_at(table.rows.len().min(MOST_ROWS));
            let rows = [std::slice::from_ref(&table.header), shown].concat();
            let mut lines = aligned(&rows, usize::MAX);
            lines.extend(
                (!rest.is_empty()).then(|| format!("and {} more in the report", rest.len())),
            );
            self.line(&format!("{}\n  {}", table.title, lines.join("\n  ")));
            self.line("");
        }
        for note in &result.notes {
            self.line(note);
        }
        self.line("");
    }

    fn fit(&self, report: &FitResponse) {
        let fit = &report.fit;
        for identification in &fit.identifications {
            self.line(&format!(
                "{}. {}\n",
                identification.data.title(),
                identification.notes.join(" ")
            ));
            for table in identification.tables() {
                let lines = aligned(&[vec![table.header], table.rows].concat(), 1);
                self.line(&format!("{}\n{}\n", table.title, lines.join("\n")));
            }
        }
        if let Some(values) = &report.taken_as_known {
            self.line(&format!("Taken as known: {values}."));
        }
        for warning in &fit.warnings {
            self.line(&format!("Warning: {warning}"));
        }
        fit.history.iter().for_each(|words| self.line(words));
        self.line(&fit.conclusion());
        let names = report.files.join(", ");
        self.line(&format!("Wrote {names} in {}", report.out.display()));
    }

    fn history(&self, HistoryResponse { history, page }: &HistoryResponse) {
        let changed = history.changed_verdicts();
        let lines = changed
            .iter()
            .map(|(id, [before, now])| format!("{id}: {before} → {now}"));
        self.findings(lines.collect(), &history.headline(), page);
    }

    /// The first of `lines`, and then what they come to.
    fn findings(&self, lines: Vec<String>, headline: &str, page: &Path) {
        let (shown, rest) = lines.split_at(lines.len().min(2 * MOST_ROWS));
        shown.iter().for_each(|line| self.line(line));
        if !rest.is_empty() {
            self.line(&format!("and {} more in the report", rest.len()));
        }
        self.line(&format!("{headline} Report: {}", page.display()));
    }

    fn tyre(&self, output: &TyreResponse) -> Result<(), CommandError> {
        let (report, charts) = match output {
            TyreResponse::Forces(csv) => return self.data(csv),
            TyreResponse::Description { report, charts } => (report, charts),
        };
        self.line(&report.name);
        let facts = (report.facts().into_iter()).map(|(name, value)| vec![name, value]);
        self.line(&aligned(&Vec::from_iter(facts), 2).join("\n"));
        let table = report.table();
        let lines = aligned(&[vec![table.header], table.rows].concat(), 0);
        self.line(&format!("\n{}", lines.join("\n")));
        self.line(&format!("\nCharts: {}", charts.display()));
        Ok(())
    }
}

fn count_of_runs(runs: &BTreeMap<Verdict, u64>) -> String {
    let passed = runs.get(&Verdict::Pass).unwrap_or(&0);
    let all = counted(runs.values().sum::<u64>() as usize, "run");
    let others = runs
        .iter()
        .filter(|(verdict, _)| **verdict != Verdict::Pass);
    let others = others.map(|(verdict, count)| format!(", {count} {verdict}"));
    format!("{passed} of {all} passed{}", String::from_iter(others))
}
