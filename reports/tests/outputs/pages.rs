//! What `report.svg`, `index.html` and `junit.xml` say.

use crate::{made_up, text_of};
use brakebench_reports::*;

pub fn index_html(results: Vec<ScenarioResult>) -> String {
    let root = tempfile::tempdir().unwrap();
    let folder = OutputFolder::open(root.path(), ["any"]).unwrap();
    folder
        .finish(&Summary::new("brakebench run", results))
        .unwrap();
    std::fs::read_to_string(root.path().join("index.html")).unwrap()
}

/// Each case as `name: outcome`.
fn cases(summary: &Summary) -> Vec<String> {
    let xml = junit_xml(summary);
    let document = roxmltree::Document::parse(&xml).unwrap();
    let describe = |case: roxmltree::Node| {
        let mut tags = case.children().map(|child| child.tag_name().name());
        let outcome = tags.find(|tag| ["failure", "error", "skipped"].contains(tag));
        format!(
            "{}: {}",
            case.attribute("name").unwrap(),
            outcome.unwrap_or("pass")
        )
    };
    document
        .descendants()
        .filter(|node| node.has_tag_name("testcase"))
        .map(describe)
        .collect()
}

fn cases_of(edit: impl FnOnce(&mut ScenarioResult)) -> Vec<String> {
    let mut result = made_up::result("stop", 40.0);
    edit(&mut result);
    cases(&Summary::new("", vec![result]))
}

#[test]
fn junit_has_a_case_for_each_check_even_of_one_name() {
    let cases = cases_of(|result| {
        result.verdict = Verdict::Fail;
        result.checks.push(made_up::distance_check(60.0));
        result.checks.push(CheckResult {
            name: "lamp".into(),
            ..CheckResult::default()
        });
    });
    assert_eq!(
        cases,
        [
            "stops in time: pass",
            "stops in time (2): failure",
            "lamp: failure"
        ]
    );
}

#[test]
fn junit_never_shows_as_passed_what_did_not_pass() {
    let ended = |verdict| cases_of(|result| result.verdict = verdict);
    assert_eq!(
        ended(Verdict::Error),
        ["stops in time: error", "run: error"]
    );
    assert_eq!(
        ended(Verdict::Fail),
        ["stops in time: pass", "run: failure"]
    );
    assert_eq!(
        ended(Verdict::NotApplicable),
        ["stops in time: skipped", "run: skipped"]
    );

    let worse = BaselineComparison::Compared(vec![BaselineMetric {
        outlier: None,
        spreads: None,
        name: "mfdd_mps2".into(),
        baseline_mean: Some(9.9),
        current_mean: None,
        allowed_change: 0.1,
        change: Change::Worse,
        too_noisy: false,
    }]);
    for baseline in [
        BaselineComparison::Missing,
        BaselineComparison::Edited,
        worse,
    ] {
        let cases = cases_of(|result| result.baseline = Some(baseline));
        assert_eq!(cases, ["stops in time: pass", "baseline: failure"]);
    }

    let mut unchecked = Summary::new("", vec![ScenarioResult::default()]);
    assert_eq!(cases(&unchecked), ["run: failure"]);
    unchecked.allow_unchecked = true;
    assert_eq!(cases(&unchecked), ["run: skipped"]);
}

pub fn skipped(requirement: &str) -> SkippedCheck {
    SkippedCheck {
        name: "lamp colour".into(),
        requirement: Some(requirement.into()),
        reason: "the lamp is a flag".into(),
    }
}

#[test]
fn what_was_not_tested_is_listed_in_every_output() {
    let mut result = made_up::result("stop", 40.0);
    result.checks[0].requirement = Some("R-1".into());
    let standings = |result: &ScenarioResult| {
        let index = index_html(vec![result.clone()]);
        let table = index.split(">Requirements</h2>").nth(1).unwrap();
        let badges = table.split("</table>").next().unwrap().split("\"badge ");
        let text = |badge: &str| badge.split(['>', '<']).nth(1).unwrap().to_owned();
        Vec::from_iter(badges.skip(1).map(text))
    };
    assert_eq!(standings(&result), ["pass"]);
    result.skipped_checks = vec![skipped("R-1"), skipped("R-2")];
    assert_eq!(standings(&result), ["partly tested", "not tested"]);
    assert!(text_of(&report_svg(&result, &[])).contains("the lamp is a flag"));
    assert_eq!(
        cases(&Summary::new("", vec![result.clone()]))[1..],
        ["lamp colour: skipped", "lamp colour (2): skipped"]
    );

    (result.verdict, result.cause) = (Verdict::Fail, Some("the ice was never reached".into()));
    assert_eq!(standings(&result), ["fail", "not tested"]);
}

/// The elements and attributes are those that `junit-10.xsd` of Jenkins's xUnit plugin allows.
#[test]
fn junit_keeps_to_the_jenkins_schema() {
    let mut results = [40.0, 60.0].map(|distance_m| made_up::result("stop", distance_m));
    results[0].skipped_checks.push(skipped("R-1"));
    let xml = junit_xml(&Summary::new("", results.into()));
    let document = roxmltree::Document::parse(&xml).unwrap();
    for element in document.descendants().filter(|node| node.is_element()) {
        let (parent, allowed) = match element.tag_name().name() {
            "testsuites" => ("", "name time tests failures errors"),
            "testsuite" => (
                "testsuites",
                "name tests failures errors skipped group time",
            ),
            "properties" => ("testsuite", ""),
            "property" => ("properties", "name value"),
            "testcase" => ("testsuite", "name time classname group"),
            "failure" | "error" | "skipped" => ("testcase", "type message"),
            "system-out" => ("testcase", ""),
            other => panic!("<{other}> is not in the schema"),
        };
        assert_eq!(element.parent().unwrap().tag_name().name(), parent);
        for attribute in element.attributes() {
            assert!(allowed.split(' ').any(|name| name == attribute.name()));
        }
    }
    assert!(
        xml.contains(r#"tests="3" failures="1" errors="0""#),
        "{xml}"
    );
    assert!(xml.contains(r#"name="lamp colour.requirement" value="R-1""#));
}

#[test]
fn users_text_stays_text_everywhere() {
    let text = || "µ<script>&\"']]>\u{1b}[31m\u{1}\0\u{FFFF}".to_owned();
    let mut result = made_up::result(&text(), 60.0);
    (result.description, result.cause, result.notes) = (text(), Some(text()), vec![text()]);
    result.provenance.controller = text();
    result.metrics[0].name = text();
    result.settings.push(Setting {
        key: text(),
        value: text(),
        inherited: true,
    });
    result.comparison = Some(Comparison {
        label: text(),
        ..Comparison::default()
    });
    result.tables.push(Table {
        title: text(),
        header: vec![text()],
        rows: vec![vec![text(); 2]],
        links: vec![text()],
    });
    let check = &mut result.checks[0];
    (check.name, check.asked, check.unit, check.requirement) =
        (text(), text(), text(), Some(text()));
    let mut chart =
        Chart::new(text(), text(), text()).with(Series::line(text(), [[0.0; 2], [1.0; 2]]));
    chart.limits.push(Limit {
        label: text(),
        ..Limit::default()
    });
    chart.markers.push(Marker {
        label: text(),
        ..Marker::default()
    });

    let svg = report_svg(&result, &[chart]);
    let junit = junit_xml(&Summary::new(text(), vec![result.clone()]));
    for xml in [&svg, &junit] {
        assert!(text_of(xml).contains("µ<script>&\"']]>"));
    }
    let index = index_html(vec![result]);
    assert_eq!(
        index.matches("<script").count(),
        index_html(Vec::new()).matches("<script").count()
    );
    assert!(!svg.contains("<script") && !junit.contains("<script"));
    for output in [svg, junit, index] {
        assert!(!output.contains("µ<script") && !output.contains(['\u{1b}', '\u{1}', '\0']));
    }
}

#[test]
fn a_report_gives_verdict_margin_and_command_in_the_same_bytes_each_time() {
    let result = made_up::result("abs/dry", 52.5);
    let render = || {
        report_svg(
            &result,
            &made_up::charts(&made_up::stop(3.0, true), None, &[]),
        )
    };
    assert_eq!(render(), render());
    let text = text_of(&render());
    for words in [
        "FAIL",
        "≤ 50 m",
        "-2.5 m",
        "the lamp never lit",
        "brakebench run abs/dry",
        "not type approval",
    ] {
        assert!(text.contains(words), "no {words:?}");
    }
}

#[test]
fn inherited_settings_are_marked() {
    let mut result = made_up::result("stop", 40.0);
    for (key, inherited) in [("vehicle.width_m", true), ("vehicle.mass_kg", false)] {
        result.settings.push(Setting {
            key: key.into(),
            value: "2".into(),
            inherited,
        });
    }
    let text = text_of(&report_svg(&result, &[])).replace('\u{A0}', " ");
    assert!(text.contains("vehicle\nmass_kg = 2\nInherited: width_m = 2\n"));
}

#[test]
fn a_value_just_past_its_limit_does_not_round_on_to_it() {
    assert_eq!(
        made_up::distance_check(50.0002).outcome(),
        "50.0002 m, limit ≤ 50 m, margin -0.0002 m"
    );
}

#[test]
fn a_difference_is_better_or_worse_only_outside_its_confidence_interval_and_floor() {
    for (name, mean, floor, word) in [
        ("stopping_distance_m", -1.1, 0.0, "better"),
        ("stopping_distance_m", -0.9, 0.0, "unchanged"),
        ("stopping_distance_m", -1.1, 1.2, "unchanged"),
        ("mfdd_mps2", -1.1, 0.0, "worse"),
    ] {
        let mut result = made_up::result("stop", 40.0);
        let differences = vec![Difference {
            name: name.into(),
            mean,
            half_width: Some(1.0),
            pairs: 10,
            floor,
            spreads: None,
        }];
        result.comparison = Some(Comparison {
            differences,
            ..Comparison::default()
        });
        let text = text_of(&report_svg(&result, &[]));
        let words = ["better", "unchanged", "worse"]
            .into_iter()
            .filter(|word| text.contains(word));
        assert_eq!(words.collect::<Vec<_>>(), [word]);
    }
}

#[test]
fn the_index_puts_failures_first_and_needs_nothing_else() {
    let html = index_html(vec![
        made_up::result("good", 40.0),
        made_up::result("bad", 60.0),
    ]);
    assert!(html.find("<b>bad</b>").unwrap() < html.find("<b>good</b>").unwrap());
    let (_, requirements) = html.split_once(">Requirements</h2>").unwrap();
    let (before_name, _) = requirements.split_once("ABS-12").unwrap();
    assert!(before_name.contains("badge fail"));
    assert_eq!(html.matches("<section").count(), 2);
    assert!(!html.contains(" src=") && !html.contains("href=\"http"));
}

#[test]
fn the_index_tells_a_known_failure_from_a_new_one() {
    let known = ScenarioResult {
        known_failure: true,
        ..made_up::result("known", 60.0)
    };
    let html = index_html(vec![known, made_up::result("new", 60.0)]);
    for (id, badge) in [("known", "known failure"), ("new", "fail")] {
        let (before, _) = html.split_once(&format!("<b>{id}</b>")).unwrap();
        let (_, row) = before.rsplit_once("<tr ").unwrap();
        assert!(row.starts_with("class=\"row fail"), "{row}");
        assert!(row.contains(&format!("\">{badge}<")), "{row}");
    }
}

#[test]
fn an_index_of_nothing_is_no_pass() {
    assert!(index_html(Vec::new()).contains("<header class=\"unchecked\">"));
}

#[test]
fn no_font_library_is_linked() {
    let mut folders = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let read = |folder: &std::path::Path| std::fs::read_to_string(folder.join("Cargo.lock")).ok();
    let lock = folders.find_map(read).unwrap();
    for library in ["font-kit", "fontconfig", "freetype", "ab_glyph"] {
        assert!(!lock.contains(library), "{library} is a dependency");
    }
}
