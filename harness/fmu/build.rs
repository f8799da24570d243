//! Compiles what `embedded/` holds. Cargo cannot depend on a built library or program, but these
//! need only `std`, so `rustc` alone will do.

use std::env::{var, var_os};
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=embedded");
    println!("cargo::rerun-if-changed=src/wire.rs");
    let target = |key: &str| var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let can_export = ["OS", "ENV", "POINTER_WIDTH", "ENDIAN"].map(target)
        == ["linux", "gnu", "64", "little"]
        && !target("FEATURE").contains("crt-static");
    let folder = PathBuf::from(var_os("OUT_DIR").expect("Cargo sets it"));
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    for (name, kind, source) in [
        ("library", "cdylib", "embedded/library/lib.rs"),
        ("launcher", "bin", "embedded/launcher.rs"),
    ] {
        if !can_export {
            std::fs::write(folder.join(name), []).expect("the build folder is writable");
            continue;
        }
        let mut rustc = Command::new(var_os("RUSTC").expect("Cargo sets it"));
        rustc
            .args([source, "--crate-name", name, "--crate-type", kind])
            .args(["--edition=2024", "--cap-lints=allow"])
            .args(["-Copt-level=1", "-Cpanic=abort", "-Cstrip=symbols"])
            .args(["--target", &var("TARGET").expect("Cargo sets it")])
            .args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
            .args(flags.split('\x1f').filter(|flag| !flag.is_empty()))
            .arg("-o")
            .arg(folder.join(name));
        let is_built = rustc.status().is_ok_and(|status| status.success());
        assert!(is_built, "{rustc:?} failed");
    }
}
