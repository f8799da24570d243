//! Logs that are not of the test, and what logs cannot show.

use brakebench_logs::Trace;
use brakebench_reports::Verdict;

use crate::braking_limits::{SOUND, SURFACES, Stop};
use crate::made_up::{judged, log, untested};

#[test]
fn logs_of_another_test_do_not_pass() {
    let from = |speed_kph, mps2| Stop {
        speed_kph,
        mps2,
        ..SOUND
    };
    let (split, drop) = (
        from(50.0, 3.0),
        Stop {
            later: [1.0, 1.8],
            ..from(68.8, 8.0)
        },
    );
    let rise = Stop {
        later: [1.0, 7.0],
        ..from(57.2, 2.0)
    };
    for (name, stop, cause) in [
        ("r13h/type-0-laden", from(130.0, 8.0), "starts at 130 km/h"),
        (
            "r13h/type-0-laden",
            Stop {
                pedal_bar: 0.0,
                ..from(0.0, 8.0)
            },
            "pedal",
        ),
        (
            "r13h/secondary-laden",
            Stop {
                rise_bar: 40.0,
                ..SOUND
            },
            "no circuit has failed",
        ),
        ("r13h/split-unladen", from(50.0, 7.0), "side by side"),
        (
            "r13h/split-unladen",
            Stop {
                cut_s: 2.5,
                ..split
            },
            "ends at 23 km/h",
        ),
        (
            "r13h/split-unladen",
            Stop {
                released_s: 1.0,
                ..split
            },
            "must go on",
        ),
        (
            "r13h/high-to-low-laden",
            Stop { cut_s: 2.2, ..drop },
            "2 s after the jump",
        ),
        ("r13h/high-to-low-laden", rise, "not the low one"),
        ("r13h/high-to-low-laden", from(46.0, 1.7), "before the jump"),
        ("r13h/low-to-high-laden", from(78.8, 8.0), "not the low one"),
    ] {
        let set = if name.contains("type-0") || name.contains("secondary") {
            &[][..]
        } else {
            &SURFACES
        };
        let outcome = judged(name, set, &[stop.log("stop")]);
        let found = outcome.cause().unwrap_or_default();
        assert!(found.contains(cause), "{name}, {cause}: {found}");
    }
    let cut = Stop {
        cut_s: 3.0,
        ..SOUND
    }
    .judged("fmvss135/cold-laden");
    assert_ne!(cut.verdict(), Verdict::Pass);
    let dry = judged("iso/14512", &[], &[from(80.0, 9.5).log("dry")]);
    assert!(dry.cause().unwrap().contains("side by side"));
}

#[test]
fn a_copy_of_a_log_is_not_another_run() {
    let original = SOUND.log("first");
    // From `first_row` on, in single precision, with another clock and only the first columns.
    let exported = |first_row: usize, columns: usize| {
        let mut trace = Trace::new(&original.trace.columns()[..columns]);
        for row in original.trace.rows().skip(first_row) {
            let mut row =
                Vec::from_iter(row[..columns].iter().map(|&value| f64::from(value as f32)));
            row[0] += 100.0;
            trace.push_row(&row);
        }
        log("second", &trace)
    };
    let with = |second| judged("fmvss135/cold-laden", &[], &[original.clone(), second]);
    for copy in [SOUND.log("second"), exported(0, 5), exported(40, 10)] {
        let outcome = with(copy);
        let error = outcome.error().unwrap_or_default();
        assert!(
            error.contains("`first` and `second` hold the same"),
            "{error}"
        );
    }
    let repeated = Stop {
        mps2: 8.01,
        ..SOUND
    };
    assert_eq!(with(repeated.log("second")).verdict(), Verdict::Pass);
}

#[test]
fn what_logs_or_a_category_leave_out_is_listed() {
    let split = [Stop {
        speed_kph: 50.0,
        mps2: 3.0,
        ..SOUND
    }
    .log("split")];
    let lists_rate = |name, category| {
        let outcome = judged(name, &[SURFACES[0], SURFACES[1], category], &split);
        untested(&outcome).contains(&"UN R13-H Annex 6, 5.3.5")
    };
    assert!(lists_rate("r13h/split-laden", "procedure.category=2"));
    assert!(!lists_rate("r13h/split-laden", "procedure.category=1"));
    // The laden scenario tests it.
    assert!(!lists_rate("r13h/split-unladen", "procedure.category=1"));
    let stop = SOUND.judged("fmvss135/circuit-failed-laden");
    for clause in ["FMVSS 135 S7.10", "FMVSS 135 S7.12"] {
        assert!(untested(&stop).contains(&clause), "{clause}");
    }
}
