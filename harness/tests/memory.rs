//! Runs and logs that are too long to hold in memory.

#![cfg(unix)]

mod support;

use std::fmt::Write;
use std::process::Stdio;

use brakebench_logs::Log;

use support::Desk;

/// Both are past the length from which a trace is kept in a file.
const LENGTHS_S: [u32; 2] = [100, 300];
/// The trace of the further 200 s alone takes 34 MB.
const MOST_GROWTH_MB: f64 = 9.0;

fn drive(duration_s: u32) -> String {
    format!(
        "duration_s = {duration_s}\nstop_at_rest = false\n\
         driver.steering_wheel_deg = [[1, 0], [2, 5]]\n\
         [[check]]\nname = 'early'\nsignal = 'time_s'\nmax = 90\n"
    )
}

/// The most memory that the command held. It must end with the exit `code`.
#[allow(
    unsafe_code,
    reason = "the standard library does not tell a child's memory"
)]
#[allow(clippy::zombie_processes, reason = "`wait4` waits for it")]
fn peak_mb(desk: &Desk, code: i32, words: &str) -> f64 {
    let child = desk.command(words).stdout(Stdio::null()).spawn().unwrap();
    let mut status = -1;
    // SAFETY: `rusage` is plain numbers, and both pointers are valid for the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, code << 8, "brakebench {words}");
    usage.ru_maxrss as f64 / if cfg!(target_os = "macos") { 1e6 } else { 1e3 }
}

#[test]
fn memory_does_not_grow_with_the_length_of_a_run_or_its_replay() {
    let desk = Desk::new();
    let [short_mb, long_mb] = LENGTHS_S.map(|duration_s| {
        desk.write("drive.toml", drive(duration_s));
        [
            "run drive.toml -j1 --trace mf4 --out run",
            "replay run/drive/trace.mf4 -j1 --trace none --out replay",
        ]
        .map(|words| peak_mb(&desk, 1, words))
    });
    for (short_mb, long_mb) in short_mb.into_iter().zip(long_mb) {
        assert!(
            long_mb < short_mb + MOST_GROWTH_MB,
            "{short_mb} MB, then {long_mb} MB"
        );
    }
}

#[test]
fn only_a_long_run_needs_a_temporary_file_and_says_so_if_it_has_none() {
    let desk = Desk::new();
    let run = |duration_s| {
        desk.write("drive.toml", drive(duration_s));
        let mut command = desk.command("run drive.toml --trace none");
        command
            .env("TMPDIR", desk.path("missing"))
            .output()
            .unwrap()
    };
    assert_eq!(run(30).status.code(), Some(0));
    let long = run(LENGTHS_S[0]);
    assert_eq!(long.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&long.stdout).contains("`TMPDIR`"));
}

#[test]
fn a_fault_far_into_a_long_table_is_shown_at_its_line() {
    const ROWS: usize = 5000;
    let (desk, mut table) = (Desk::new(), String::from("time_s,vx_mps,note\r\n"));
    // Over 4 MiB, which is more than is read at once.
    let note = "x".repeat(900);
    (0..ROWS).for_each(|row| write!(table, "{row},1,{note}\r\n").unwrap());
    let read = |ending: &[u8]| {
        desk.write("log.csv", [table.as_bytes(), ending].concat());
        Log::as_recorded(&desk.path("log.csv"), None)
    };
    assert_eq!(read(b"").unwrap().duration_us(), 4_999_000_000);
    let refusal = |ending| read(ending).err().unwrap().to_string();
    let bad = refusal(b"\r\n5000,20 \xb0C,\r\n5001,1,\r\n");
    assert!(
        bad.contains("log.csv:5003: ") && bad.ends_with("5003 | 5000,20 °C,"),
        "{bad}"
    );
    assert!(refusal(b"5000,1").contains("log.csv:5002: this row has 2 cells"));
}
