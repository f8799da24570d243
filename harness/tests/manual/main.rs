//! Keeps the manual in step with the code.
//!
//! A page marks a generated table with `<!-- generated: WHAT -->` and `<!-- end -->`.
//! `UPDATE_EXPECT=1 cargo test --test manual` rewrites those tables.

mod keys;
mod links;
mod options;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use brakebench_interface::ports::{COMMAND_PORTS, SENSOR_PORTS};
use brakebench_plant::Surface;
use brakebench_reports::{Better, MetricTerm, TRUE_SIGNALS};
use brakebench_sim::judge::{METRICS, MetricKind};

const START: &str = "<!-- generated: ";
const END: &str = "<!-- end -->";

/// Each page of the manual, with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let docs = fs::read_dir(root.join("docs")).unwrap();
    (docs.map(|entry| entry.unwrap().path()))
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .chain(["README.md", "CHANGELOG.md"].map(|name| root.join(name)))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

#[test]
fn generated_tables_are_current() {
    for (path, page) in pages() {
        let (mut current, mut rest) = (String::new(), page.as_str());
        while let Some((before, marked)) = rest.split_once(&format!("\n{START}")) {
            let (what, marked) = marked.split_once(" -->").expect("a marker is closed");
            rest = marked.split_once(END).expect("a table has its end").1;
            current += &format!("{before}\n{START}{what} -->\n{}\n{END}", generate(what));
        }
        expect_test::expect_file![path].assert_eq(&(current + rest));
    }
}

fn generate(what: &str) -> String {
    match Vec::from_iter(what.split(' '))[..] {
        ["keys"] => keys::plain("", &[]),
        ["keys", table] => keys::plain(table, &[]),
        ["keys", table, "with", key] => keys::plain(table, &[(key, "any")]),
        ["keys", table, "by", choice] => keys::by_choice(table, choice),
        ["sensor-keys"] => keys::of_sampled_sensors(),
        ["fault-keys"] => keys::of_every_fault(),
        ["fault-kinds"] => keys::of_fault_kinds(),
        ["surfaces"] => surfaces(),
        ["metrics"] => metrics(METRICS.iter()),
        ["procedure-metrics"] => procedure_metrics(),
        ["procedure-metric-definitions"] => {
            let mut listed = HashSet::<_>::from_iter(METRICS.iter().map(|kind| kind.name));
            metrics(brakebench_procedures::all_metrics().filter(|kind| listed.insert(kind.name)))
        }
        ["signals"] => signals("", TRUE_SIGNALS.iter().copied()),
        ["sensor-signals"] => {
            let ports = SENSOR_PORTS.iter();
            signals(
                "sensor.",
                ports.map(|port| (port.column, port.field.meaning)),
            )
        }
        ["command-signals"] => {
            let ports = COMMAND_PORTS.iter();
            signals(
                "controller.",
                ports.map(|port| (port.column, port.field.meaning)),
            )
        }
        ["options"] => options::all(),
        _ => panic!("nothing generates `{what}`"),
    }
}

/// A Markdown table.
fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    table_of_any_width(
        head.map(String::from).into(),
        rows.into_iter().map(Vec::from),
    )
}

fn table_of_any_width(head: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        let cells = cells
            .iter()
            .map(|cell| cell.replace('|', "\\|").replace('\n', " "));
        format!("| {} |\n", Vec::from_iter(cells).join(" | "))
    };
    let (rows, rule) = (String::from_iter(rows.map(line)), "|---".repeat(head.len()));
    assert!(!rows.is_empty(), "the table {head:?} is empty");
    line(head) + &rule + "|\n" + &rows
}

/// The names as code, with commas between them.
fn code(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names = names.into_iter();
    Vec::from_iter(names.map(|name| format!("`{}`", name.as_ref()))).join(", ")
}

/// Each different item once, in the order of first appearance, with all that have it.
fn grouped<T: PartialEq, O>(items: impl IntoIterator<Item = (T, O)>) -> Vec<(T, Vec<O>)> {
    let mut groups: Vec<(T, Vec<O>)> = Vec::new();
    for (item, owner) in items {
        match groups.iter_mut().find(|(known, _)| *known == item) {
            Some((_, owners)) => owners.push(owner),
            None => groups.push((item, vec![owner])),
        }
    }
    groups
}

fn surfaces() -> String {
    let row = |(name, surface): (&str, Surface)| {
        let mu = (surface.mu).map_or("the tyre's own".into(), |mu| mu.to_string());
        [
            code([name]),
            mu,
            surface.stiffness.to_string(),
            surface.plough.to_string(),
        ]
    };
    table(
        ["`surface`", "`mu`", "`stiffness`", "`plough`"],
        Surface::NAMED.map(row),
    )
}

fn metrics<'a>(kinds: impl Iterator<Item = &'a MetricKind>) -> String {
    let row = |kind: &MetricKind| {
        let term = MetricTerm::named(kind.name);
        let term = term.unwrap_or_else(|| panic!("the glossary lacks `{}`", kind.name));
        let better = match kind.better {
            Better::Higher => "higher",
            Better::Lower => "lower",
            Better::Neither => "neither",
        };
        [code([kind.name]), better.into(), term.meaning.into()]
    };
    table(["Metric", "Better", "Definition"], kinds.map(row))
}

fn procedure_metrics() -> String {
    let lists = brakebench_procedures::kinds()
        .map(|(procedure, kinds)| (code(kinds.iter().map(|kind| kind.name)), procedure));
    let rows = grouped(lists).into_iter();
    table(
        ["`kind`", "Metrics"],
        rows.map(|(names, procedures)| [code(procedures), names]),
    )
}

fn signals<'a>(prefix: &str, columns: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let row = |(name, meaning): (&str, &str)| [format!("`{prefix}{name}`"), meaning.into()];
    table(["Signal", "Meaning"], columns.map(row))
}
