//! The forms that programs read back.

use brakebench_interface::units::unit_of;
use brakebench_logs::Trace;
use brakebench_reports::*;
use serde_json::{Value, json};

use crate::made_up;

const AWKWARD: [f64; 8] = [
    0.1 + 0.2,
    -0.0,
    1e21,
    5e-324,
    f64::MAX,
    100.0,
    f64::NAN,
    f64::NEG_INFINITY,
];

fn awkward_trace() -> Trace {
    let mut trace = Trace::new(["a,\"b\"", "=cmd()"]);
    AWKWARD.chunks(2).for_each(|row| trace.push_row(row));
    trace
}

#[test]
fn csv_reads_back_to_the_same_bits() {
    let mut bytes = Vec::new();
    awkward_trace().write_csv(&mut bytes).unwrap();
    let mut reader = csv::Reader::from_reader(&bytes[..]);
    assert_eq!(reader.headers().unwrap(), vec!["a,\"b\"", "'=cmd()"]);
    let values = reader.deserialize::<[f64; 2]>().flat_map(Result::unwrap);
    assert_eq!(
        values.map(f64::to_bits).collect::<Vec<_>>(),
        AWKWARD.map(f64::to_bits)
    );
}

#[test]
fn csv_repeats_only_what_is_equal_to_the_bit() {
    let mut trace = Trace::new(["a"]);
    for value in [0.0, -0.0, -0.0, -f64::MIN_POSITIVE, 2.0, 2.0] {
        trace.push_row(&[value]);
    }
    let mut bytes = Vec::new();
    trace.write_csv(&mut bytes).unwrap();
    assert_eq!(bytes, b"a\n0\n-0\n-0\n-2.2250738585072014e-308\n2\n2\n");
}

#[test]
fn a_trace_without_rows_has_empty_columns() {
    let trace = Trace::new(["a", "b"]);
    assert_eq!(trace.column("b").unwrap().count(), 0);
    assert!(trace.column("c").is_none());
}

#[test]
fn the_summary_has_the_documented_shape() {
    let mut result = made_up::result("abs/dry", 40.0);
    result.metrics[2].value = Ok(f64::NAN);
    let json: Value = serde_json::from_str(&Summary::new("", vec![result]).to_json()).unwrap();
    let scenario = &json["scenarios"][0];
    assert_eq!(json["format"], 1);
    assert_eq!([&scenario["id"], &scenario["verdict"]], ["abs/dry", "pass"]);
    assert_eq!(scenario["trace_hash"], "00c0ffee00c0ffee");
    assert_eq!(scenario["checks"][0]["margin"], 10.0);
    assert_eq!(scenario["metrics"], json!({"stopping_distance_m": 40.0}));
    let absent = json!({"lamp_time_s": "the lamp never lit", "mfdd_mps2": "is NaN"});
    assert_eq!(scenario["absent_metrics"], absent);
}

#[test]
fn a_summary_reads_back_or_says_why_not() {
    let root = tempfile::tempdir().unwrap();
    let read = |json: &str| {
        std::fs::write(root.path().join("summary.json"), json).unwrap();
        Summary::read(root.path()).map_err(|error| error.to_string())
    };
    let mut result = made_up::result("abs/dry", 41.234_567_890_123_45);
    result.baseline = Some(BaselineComparison::Edited);
    result.comparison = Some(Comparison {
        metrics: result.metrics.clone(),
        ..Comparison::default()
    });
    let summary = Summary::new("brakebench run", vec![result]);
    assert_eq!(read(&summary.to_json()), Ok(summary));
    assert!(
        read(r#"{"format": 2}"#)
            .unwrap_err()
            .ends_with("summary.json: it has format 2, not 1")
    );
    assert!(read("{\n\"format\": 1,").unwrap_err().contains("line 2"));
}

#[test]
fn units_come_from_the_end_of_a_name() {
    let names = [
        "x_m",
        "mfdd_mps2",
        "sensor.yaw_rate_degps",
        "brake_front_nm_per_bar",
        "slip_fl",
    ];
    assert_eq!(names.map(unit_of), ["m", "m/s²", "°/s", "N·m/bar", ""]);
}
