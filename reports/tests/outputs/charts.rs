//! Charts of awkward data, and the choice of standard charts.

use crate::{made_up, text_of};
use brakebench_reports::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn page(chart: Chart) -> String {
    Page {
        charts: vec![chart],
        ..Page::default()
    }
    .to_svg()
}

/// A chart whose axes both run from 0 to 10.
fn ten_by_ten(points: impl IntoIterator<Item = [f64; 2]>) -> Chart {
    let mut chart = Chart::new("", "", "").with(Series::line("", points));
    (chart.x.range, chart.y.range) = (Some([0.0, 10.0]), Some([0.0, 10.0]));
    chart
}

fn polylines(svg: &str) -> Vec<Vec<[f64; 2]>> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let point =
        |pair: &str| <[&str; 2]>::from(pair.split_once(',').unwrap()).map(|n| n.parse().unwrap());
    (document.descendants())
        .filter(|node| node.parent().and_then(|parent| parent.attribute("class")) == Some("series"))
        .filter_map(|node| {
            Some(
                node.attribute("points")?
                    .split_whitespace()
                    .map(point)
                    .collect(),
            )
        })
        .collect()
}

/// The lines of a `ten_by_ten` chart in its own coordinates, to the nearest tenth.
fn drawn(svg: &str) -> Vec<Vec<[f64; 2]>> {
    let diagonal = &polylines(&page(ten_by_ten([[0.0, 0.0], [10.0, 10.0]])))[0];
    let (origin, corner) = (diagonal[0], diagonal[1]);
    let value = |p: [f64; 2]| {
        [0, 1].map(|i| (100.0 * (p[i] - origin[i]) / (corner[i] - origin[i])).round() / 10.0)
    };
    polylines(svg)
        .into_iter()
        .map(|line| line.into_iter().map(value).collect())
        .collect()
}

#[test]
fn data_out_of_range_is_clipped_and_not_drawn_along_the_border() {
    let svg = page(ten_by_ten([
        [0.0, 5.0],
        [2.0, 15.0],
        [8.0, 15.0],
        [10.0, 5.0],
    ]));
    assert_eq!(
        drawn(&svg),
        [[[0.0, 5.0], [1.0, 10.0]], [[9.0, 10.0], [10.0, 5.0]]]
    );
}

#[test]
fn a_sample_that_is_no_number_leaves_a_gap() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let svg = page(ten_by_ten([
            [0.0, 5.0],
            [4.0, 6.0],
            [5.0, bad],
            [6.0, 6.0],
            [10.0, 5.0],
        ]));
        assert_eq!(
            drawn(&svg),
            [[[0.0, 5.0], [4.0, 6.0]], [[6.0, 6.0], [10.0, 5.0]]]
        );
    }
}

#[test]
fn flat_tiny_huge_and_empty_data_give_small_pages() {
    let pairs = [
        [3.0, 3.0],
        [0.0, 0.0],
        [1.0, 1.0 + f64::EPSILON],
        [0.0, 5e-324],
        [-f64::MAX, f64::MAX],
        [f64::NEG_INFINITY, f64::INFINITY],
        [f64::NAN, f64::NAN],
    ];
    for ([a, b], given) in pairs
        .into_iter()
        .flat_map(|pair| [(pair, false), (pair, true)])
    {
        let mut chart = Chart::new("", "", "").with(Series::line("", [[a, a], [b, b]]));
        (chart.x.range, chart.y.range) = (given.then_some([a, b]), given.then_some([a, b]));
        let svg = page(chart);
        assert!(svg.len() < 20_000, "{} bytes for {a} to {b}", svg.len());
        assert_eq!(
            polylines(&svg).len(),
            usize::from(a.is_finite()),
            "{a} to {b}"
        );
    }
}

#[test]
fn a_million_noisy_points_keep_their_spikes() {
    let sample = |n: u32| match n {
        300_001 => 9.5,
        700_003 => 0.5,
        _ if n.is_multiple_of(97) => f64::NAN,
        _ => 4.0 + f64::from(n.wrapping_mul(2_654_435_761) >> 24) / 128.0,
    };
    let svg = page(ten_by_ten(
        (0..1_000_000).map(|n| [f64::from(n) / 1e5, sample(n)]),
    ));
    assert!(svg.len() < 200_000, "{} bytes", svg.len());
    let outliers = drawn(&svg)
        .concat()
        .into_iter()
        .filter(|p| !(4.0..=6.0).contains(&p[1]));
    assert_eq!(outliers.collect::<Vec<_>>(), [[3.0, 9.5], [7.0, 0.5]]);
}

#[test]
fn a_long_run_keeps_every_chart_within_300_kb() {
    let (ours, theirs) = (made_up::stop(120.0, true), made_up::stop(130.0, true));
    let charts = made_up::charts(&ours, Some(&theirs), &[]);
    let svg = report_svg(&made_up::result("long", 40.0), &charts);
    assert!(svg.len() < 300_000, "{} bytes", svg.len());
    let text = text_of(&svg);
    assert!(charts.iter().all(|chart| text.contains(&chart.title)) && !text.contains("No room"));
}

#[test]
fn too_much_for_one_page_is_left_out_and_said_so() {
    let mut result = made_up::result("many", 40.0);
    result.checks = vec![made_up::distance_check(40.0); 2000];
    result.checks.push(made_up::distance_check(77.5));
    let svg = report_svg(&result, &vec![ten_by_ten([[0.0, 0.0], [1.0, 1.0]]); 100]);
    assert!(svg.len() < 300_000, "{} bytes", svg.len());
    let text = text_of(&svg);
    assert!(
        ["FAIL", "more rows", "more charts"]
            .iter()
            .all(|words| text.contains(words))
    );
}

#[test]
fn a_logarithmic_axis_spaces_decades_evenly() {
    let mut chart = Chart::default().with(Series::line("", [[0.1, 0.0], [1.0, 1.0], [10.0, 0.0]]));
    chart.log_x = true;
    let line = &polylines(&page(chart))[0];
    assert_eq!(line[1][0] - line[0][0], line[2][0] - line[1][0]);
}

#[test]
fn equal_aspect_draws_a_square_square() {
    let mut chart = Chart::default().with(Series::line("", [[0.0, 0.0], [7.0, 7.0]]));
    chart.equal_aspect = true;
    let line = &polylines(&page(chart))[0];
    assert!(((line[1][0] - line[0][0]) / (line[0][1] - line[1][1]) - 1.0).abs() < 0.01);
}

fn signal_check(signal: &str, min: f64) -> CheckResult {
    CheckResult {
        status: CheckStatus::Pass,
        min: Some(min),
        subject: Some(Subject::Signal(signal.into())),
        ..CheckResult::default()
    }
}

#[test]
fn a_straight_stop_has_lateral_charts_only_for_a_failed_check() {
    let trace = made_up::stop(3.0, true);
    let titles = |checks| {
        Vec::from_iter(
            made_up::charts(&trace, None, checks)
                .into_iter()
                .map(|c| c.title),
        )
    };
    let usual = [
        "Speed",
        "Slip",
        "Brake pressure",
        "Friction against slip",
        "Deceleration",
    ];
    assert_eq!(titles(&[]), usual);
    let checks =
        ["yaw_rate_degps", "fz_fl_n", "fz_rr_n", "slip_fl"].map(|name| signal_check(name, -1.0));
    assert_eq!(titles(&checks), [&usual[..], &["fz_*_n"]].concat());
    let failed = [CheckResult {
        status: CheckStatus::Fail,
        ..signal_check("yaw_rate_degps", 1.0)
    }];
    assert_eq!(titles(&failed), [&usual[..], &["Yaw rate"]].concat());
}

#[test]
fn a_long_stop_gets_close_ups_of_its_first_cycles() {
    let charts = made_up::charts(&made_up::stop(20.0, true), None, &[]);
    let close = charts
        .iter()
        .filter(|chart| chart.title.ends_with("close up"));
    let seconds = close.map(|chart| chart.x.range.unwrap().map(f64::round));
    assert_eq!(seconds.collect::<Vec<_>>(), [[0.0, 2.0]; 2]);
}

#[test]
fn limits_and_interventions_land_where_they_apply() {
    let checks = [
        signal_check("slip_fl", -0.9),
        signal_check("slip_fr", -0.9),
        signal_check("ax_mps2", -12.0),
    ];
    let charts = made_up::charts(&made_up::stop(3.0, true), None, &checks);
    let limits = |title| {
        let chart = charts.iter().find(|chart| chart.title == title).unwrap();
        Vec::from_iter(
            chart
                .limits
                .iter()
                .map(|limit| (limit.label.as_str(), limit.y)),
        )
    };
    assert_eq!(limits("Slip"), [("min -0.9", -0.9)]);
    assert_eq!(limits("Deceleration"), [("max 12", 12.0)]);
    assert_eq!(charts[0].shades[0].spans, [[0.205, 3.0]]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_numbers_give_a_small_well_formed_page(
        points in prop::collection::vec([prop::num::f64::ANY, prop::num::f64::ANY], 2..12),
        [log_x, equal_aspect, ranged] in any::<[bool; 3]>(),
    ) {
        let (a, b) = (points[0], points[1]);
        let mut chart = Chart { log_x, equal_aspect, ..Chart::default() }
            .with(Series::line("line", points.clone()))
            .with(Series::line("dots", points.clone()).styled(Style::Dots));
        (chart.x.range, chart.y.range) = (ranged.then_some(a), ranged.then_some(b));
        chart.limits.push(Limit { label: "limit".into(), y: a[0], spans: points.clone() });
        chart.shades.push(Shade { label: "shade".into(), spans: points });
        chart.regions.push(Region { label: "region".into(), x: a, y: b });
        chart.markers.push(Marker { at: b, ..Marker::default() });
        let svg = page(chart);
        prop_assert!(svg.len() < 30_000 && !svg.contains("NaN") && !svg.contains("inf"));
        prop_assert!(polylines(&svg).concat().iter().flatten().all(|at| (0.0..4500.0).contains(at)));
    }
}
