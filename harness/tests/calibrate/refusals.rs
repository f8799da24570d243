//! Bad input.

use crate::{BRIEF, CALIBRATE, probe_desk};

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let desk = probe_desk("x", "max = 20");
    desk.write("bare.toml", BRIEF).write("own.toml", "x = 2");
    for (words, cause) in [
        ("brief.toml --tune gian", "did you mean `gain`"),
        ("brief.toml --tune x --tune x=1..2", "given twice"),
        ("brief.toml --tune x=2..1", "the lower number first"),
        ("brief.toml --tune x=nan..1", "NAME=FROM..TO"),
        ("brief.toml --tune x=1..11", "takes it from 0 to 10"),
        ("brief.toml --tune endless", "`--tune endless=FROM..TO`"),
        ("brief.toml --minimise bowel", "did you mean `bowl`"),
        ("brief.toml --minimise x --maximise x", "not both"),
        ("brief.toml --margin-percent nan", "from 0 to 100"),
        ("brief.toml --seeds 1", "from 2 to 1000"),
        ("brief.toml --runs 5", "at least 55"),
        (
            "brief.toml --hold-out brief",
            "leaves no scenario to tune on",
        ),
        (
            "brief.toml --hold-out other",
            "`--hold-out`: no scenario among the targets matches",
        ),
        ("brief.toml --hold-out brief --no-hold-out", "not both"),
        (
            "brief.toml --tune x --matrix calibration=own.toml",
            "a value of their own",
        ),
        ("bare.toml", "`--allow-unchecked`"),
        ("abs/wet-80", "no scenario among the targets is applicable"),
    ] {
        desk.expect(2, &format!("{CALIBRATE} {words}"))
            .says(&[cause]);
    }
    desk.expect(2, "calibrate abs/wet-80 --controller none")
        .says(&["no calibration value to tune"]);
    assert!(!desk.path("brakebench-out").exists());
}
