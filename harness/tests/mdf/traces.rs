//! Our own traces as MDF4.

use crate::*;

#[test]
fn a_trace_is_written_reproducibly_and_replays_as_its_csv_does() {
    let desk = Desk::new();
    let path = "brakebench-out/abs/in-gear-snow-50/trace.mf4";
    let run = "run abs/in-gear-snow-50 --trace mf4";
    desk.expect(0, run);
    let first = std::fs::read(desk.path(path)).unwrap();
    desk.expect(0, run);
    assert!(std::fs::read(desk.path(path)).unwrap() == first);
    assert!(desk.read("brakebench-out/index.html").contains("trace.mf4"));

    let trace = |path: &str| Log::read(&desk.path(path), None).unwrap().trace(5000);
    assert!(trace(path) == trace(&path.replace("mf4", "csv")));
    (desk.expect(0, &format!("replay {path} --trace mf4")))
        .says(&["match those of the log exactly"]);
    assert!(
        desk.path(path).exists() && desk.path("brakebench-out/replay/trace/trace.mf4").exists()
    );
}

#[test]
fn a_users_own_trace_is_never_replaced_and_ours_never_stays() {
    let desk = Desk::new();
    let path = "brakebench-out/abs/dry-100/trace.mf4";
    desk.expect(0, "run abs/dry-100 --trace mf4");
    desk.expect(0, "run abs/dry-100");
    assert!(!desk.path(path).exists());
    desk.write(path, "mine").expect(0, "run abs/dry-100");
    (desk.expect(3, "run abs/dry-100 --trace mf4")).says(&["trace.mf4 is in the way"]);
    assert!(desk.read(path) == "mine" && desk.path("brakebench-out/summary.json").exists());
    (desk.expect(2, "sweep abs/dry-100 --runs 2 --trace mf4")).says(&["writes no traces"]);
}
