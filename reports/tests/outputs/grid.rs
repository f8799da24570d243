//! The grid of scenario against variant.

use brakebench_reports::{Grid, ScenarioResult, VariantOf};

use crate::made_up;
use crate::pages::index_html;

fn variant(scenario: &str, values: &[(&str, &str)], distance_m: f64) -> ScenarioResult {
    let values = values
        .iter()
        .map(|&(key, value)| (key.into(), value.into()));
    ScenarioResult {
        variant: Some(VariantOf {
            scenario: scenario.into(),
            values: values.collect(),
        }),
        ..made_up::result(&format!("{scenario}/{distance_m}"), distance_m)
    }
}

#[test]
fn a_grid_has_gaps_where_nothing_ran_and_is_cut_between_cars() {
    let of = |scenario, car, tyre| variant(scenario, &[("car", car), ("tyre", tyre)], 40.0);
    let results = [
        of("dry", "a", "x"),
        of("dry", "b", "x"),
        of("dry", "b", "y"),
        made_up::result("plain", 40.0),
        variant("lone", &[("load", "full")], 40.0),
        of("wet", "a", "y"),
    ];
    let [grid] = &Grid::all(&results)[..] else {
        panic!("only `car` and `tyre` have several variants")
    };
    assert_eq!(
        grid.variants,
        [["a", "x"], ["a", "y"], ["b", "x"], ["b", "y"]]
    );
    assert_eq!(grid.headings(0), [("a", 2), ("b", 2)]);
    assert_eq!(grid.rows[0], ("dry", vec![Some(0), None, Some(1), Some(2)]));
    assert_eq!(grid.rows[1], ("wet", vec![None, Some(5), None, None]));
    let sizes = |most| {
        let pieces = grid.pieces(most).into_iter();
        Vec::from_iter(pieces.map(|piece| (piece.variants.len(), piece.rows.len())))
    };
    assert_eq!(sizes(4), [(4, 2)]);
    assert_eq!(sizes(3), [(2, 2), (2, 1)]);
    assert_eq!(sizes(1), [(1, 1); 4]);
}

#[test]
fn a_cell_shows_its_figure_and_leads_to_its_report() {
    let cars = [("<i>", 40.0), ("b", 41.0), ("c", 60.0)];
    let index = index_html(
        cars.map(|(car, m)| variant("dry", &[("car", car)], m))
            .into(),
    );
    assert!(!index.contains("<i>") && index.contains("dry (2 variants)"));
    let cells = Vec::from_iter(index.split("<td class=\"cell").skip(1));
    assert_eq!(cells.len(), 3);
    for (cell, (mark, figure)) in cells.iter().zip([("pass", 40), ("pass", 41), ("FAIL", 60)]) {
        let cell = cell.split("</td>").next().unwrap();
        assert!(cell.contains(&format!("<b>{mark}</b>{figure} m")), "{cell}");
        assert!(cell.contains(&format!("href=\"#dry/{figure}\"")), "{cell}");
        let section = format!(" id=\"dry/{figure}\"");
        assert!(index.contains(&section), "{section}");
    }
}
