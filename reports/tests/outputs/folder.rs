//! The rules of the output folder.

use std::fs;
use std::path::Path;

use brakebench_logs::Trace;
use brakebench_reports::*;

use crate::made_up;

/// Writes each scenario from its own thread, and leaves the run unfinished.
fn start(root: &Path, ids: &[&str]) -> Result<OutputFolder, OutputError> {
    let folder = OutputFolder::open(root, ids)?;
    let trace = Trace::new(["time_s"]);
    let write = |id| {
        folder.write_scenario(
            &made_up::result(id, 40.0),
            &[],
            Some((&trace).into()),
            Some("seed = 1"),
        )
    };
    std::thread::scope(|scope| {
        for id in ids {
            scope.spawn(|| write(id).unwrap());
        }
    });
    Ok(folder)
}

fn run(root: &Path, ids: &[&str]) -> Result<(), OutputError> {
    let results = ids.iter().map(|id| made_up::result(id, 40.0)).collect();
    start(root, ids)?.finish(&Summary::new("brakebench run", results))
}

fn listing(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    let mut names: Vec<String> = names.map(|name| name.into_string().unwrap()).collect();
    names.retain(|name| name != ".brakebench");
    names.sort();
    names
}

#[test]
fn a_smaller_run_leaves_nothing_of_the_one_before_but_the_users_files() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    run(root, &["abs", "abs/dry", "abs/wet", "esc/swerve"]).unwrap();
    fs::write(root.join("abs/wet/notes.txt"), "mine").unwrap();
    run(root, &["abs/dry"]).unwrap();
    assert_eq!(
        listing(root),
        [
            "abs",
            "index.html",
            "junit.xml",
            "summary.json",
            "summary.md"
        ]
    );
    assert_eq!(listing(&root.join("abs")), ["dry", "wet"]);
    assert_eq!(
        listing(&root.join("abs/dry")),
        ["page.js", "report.svg", "scenario.toml", "trace.csv"]
    );
    assert_eq!(listing(&root.join("abs/wet")), ["notes.txt"]);
}

#[test]
fn a_run_that_never_finishes_leaves_no_summary_and_is_cleared_by_the_next() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    run(root, &["first"]).unwrap();
    drop(start(root, &["second"]).unwrap());
    assert_eq!(listing(root), ["second"]);

    // What a kill in the middle of a write leaves.
    let private = root.join(".brakebench");
    fs::write(private.join("partial-0"), "<svg").unwrap();
    let manifest = fs::read_to_string(private.join("manifest")).unwrap();
    fs::write(private.join("manifest"), manifest + "\n{\"name\":\"sec").unwrap();
    drop(start(root, &["third"]).unwrap());
    assert_eq!(listing(root), ["third"]);
    assert_eq!(listing(&private), ["earlier", "manifest"]);
    let kept = [
        "first",
        "index.html",
        "junit.xml",
        "summary.json",
        "summary.md",
    ];
    assert_eq!(listing(&private.join("earlier")), kept);
    run(root, &["fourth"]).unwrap();
    assert_eq!(listing(&private), ["manifest"]);
}

#[test]
fn a_line_of_the_manifest_that_a_full_disk_cut_short_hides_no_later_file() {
    let root = tempfile::tempdir().unwrap();
    let (root, manifest) = (root.path(), root.path().join(".brakebench/manifest"));
    drop(start(root, &["a"]).unwrap());
    let later = fs::read_to_string(&manifest).unwrap();
    fs::write(&manifest, format!("\n{{\"name\":\"b/tra{later}")).unwrap();
    run(root, &["a"]).unwrap();
}

#[test]
fn a_failed_write_leaves_no_file_and_names_path_and_cause() {
    let root = tempfile::tempdir().unwrap();
    let folder = OutputFolder::open(root.path(), ["a"]).unwrap();
    let written = folder.write_with("runs.csv", |out| {
        out.write_all(&[b'x'; 200_000])?;
        Err(std::io::Error::other("the disk is full"))
    });
    assert!(
        written
            .unwrap_err()
            .to_string()
            .ends_with("runs.csv: the disk is full")
    );
    assert!(listing(root.path()).is_empty());
}

#[test]
fn a_users_file_in_the_way_stops_the_run_before_anything_is_removed() {
    for name in [
        "b",
        "b/trace.csv",
        "b/report.svg/inside",
        "a/scenario.toml",
        "index.html",
    ] {
        let root = tempfile::tempdir().unwrap();
        run(root.path(), &["a"]).unwrap();
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "mine").unwrap();
        let error = OutputFolder::open(root.path(), ["b"]).unwrap_err();
        assert!(
            matches!(&error, OutputError::Foreign(at) | OutputError::Edited(at) if path.starts_with(at)),
            "{error}"
        );
        assert_eq!(fs::read_to_string(path).unwrap(), "mine");
        assert!(root.path().join("summary.json").exists());
    }
}

#[test]
fn a_file_that_appears_during_the_run_is_not_overwritten() {
    let root = tempfile::tempdir().unwrap();
    let folder = start(root.path(), &["a"]).unwrap();
    fs::write(root.path().join("index.html"), "mine").unwrap();
    assert!(matches!(
        folder.finish(&Summary::new("", Vec::new())),
        Err(OutputError::Foreign(_))
    ));
    assert_eq!(
        fs::read_to_string(root.path().join("index.html")).unwrap(),
        "mine"
    );
}

#[test]
fn a_second_run_is_refused_until_the_first_has_finished() {
    let root = tempfile::tempdir().unwrap();
    let first = start(root.path(), &["a"]).unwrap();
    assert!(matches!(
        run(root.path(), &["b"]),
        Err(OutputError::Busy(_))
    ));
    assert_eq!(listing(root.path()), ["a"]);
    first.finish(&Summary::new("", Vec::new())).unwrap();
    run(root.path(), &["b"]).unwrap();
}

#[test]
fn ids_that_clash_or_leave_the_folder_are_refused_before_it_is_made() {
    let parent = tempfile::tempdir().unwrap();
    let absolute = parent.path().join("beside");
    let singles = [
        "",
        "..",
        "../x",
        "a//b",
        "a\\b",
        "a\n",
        "Index.HTML",
        "a/trace.csv",
        ".brakebench",
        absolute.to_str().unwrap(),
    ];
    let pairs = [["a", "a"], ["abs/Dry", "ABS/dry"], ["Ü", "ü"], ["a", "a."]];
    for ids in singles.chunks(1).chain(pairs.iter().map(|pair| &pair[..])) {
        let opened = OutputFolder::open(&parent.path().join("out"), ids);
        assert!(matches!(opened, Err(OutputError::Name { .. })), "{ids:?}");
    }
    assert!(listing(parent.path()).is_empty());
}

#[cfg(unix)]
#[test]
fn nothing_is_written_or_removed_through_a_link() {
    let parent = tempfile::tempdir().unwrap();
    let (root, kept) = (parent.path().join("out"), parent.path().join("kept"));
    run(&root, &["a"]).unwrap();
    fs::rename(root.join("a"), &kept).unwrap();
    std::os::unix::fs::symlink(&kept, root.join("a")).unwrap();
    assert!(matches!(run(&root, &["a"]), Err(OutputError::Foreign(_))));
    assert_eq!(listing(&kept).len(), 4);
}
