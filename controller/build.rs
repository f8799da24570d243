//! Hashes the source, so that a report can say which controller it tested.

use std::{error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            // By line, because a checkout on Windows may have other line ends.
            fs::read_to_string(path)?
                .lines()
                .for_each(|line| hash.update(line.as_bytes()));
        }
    }
    println!("cargo::rustc-env=SOURCE_HASH={:016x}", hash.digest());
    Ok(())
}
