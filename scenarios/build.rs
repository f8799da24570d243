//! Rebuilds the crate when an embedded file changes, appears or goes.

fn main() {
    println!("cargo::rerun-if-changed=library");
    println!("cargo::rerun-if-changed=vehicles");
}
