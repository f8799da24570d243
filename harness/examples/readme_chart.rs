//! Draws the chart at the top of the README.
//!
//!     cargo run --example readme_chart > reports/sample/stop.svg

use brakebench_reference::Reference;
use brakebench_reports::{ChartInputs, Page, standard_charts};
use brakebench_scenarios as scenarios;
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_sim::exec::run_one;
use brakebench_sim::run::Run;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let run = Run::traced(scenarios::load_one("abs/dry-to-snow", &Default::default())?.scenario);
    let [closed, open] = [&Reference as &dyn Ecu, &OpenLoop]
        .map(|software| run_one(software, &run).trace.unwrap_or_default());
    let inputs = ChartInputs {
        trace: &closed,
        other: Some(("open loop", &open)),
        checks: &[],
        patches: &[],
        friction_curves: &[],
    };
    let charts = standard_charts(&inputs).into_iter().take(1).collect();
    print!(
        "{}",
        Page {
            title: "abs/dry-to-snow".into(),
            description: run.scenario.description,
            charts,
            ..Page::default()
        }
        .to_svg()
    );
    Ok(())
}
