//! The FMU as a file.

use std::env::consts::ARCH;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use brakebench_text::Error;
use xxhash_rust::xxh3::Xxh3;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::runtime::LIBRARY;
use crate::variables::identifier;
use crate::{Bench, Plant, Version, description, plant};

const DEPENDENCIES: &str = "\
This FMU needs Linux with libgcc, and a glibc that is no older than that of the machine which built brakebench.
It needs no installation of brakebench. Each instance runs the copy in `resources` as a process of its own, so
the importer must unpack that folder and pass its location.
";

const LICENCE: &str = concat!(
    "The library of this FMU and the program in `resources` are parts of brakebench, which is under the licence\n",
    env!("CARGO_PKG_LICENSE"),
    ". The program also holds the open-source libraries in brakebench's Cargo.lock, each under its\n\
     own licence. Whoever passes this FMU on must pass their notices on too. The scenario belongs to its author.\n"
);

/// Refuses a `path` that is not for an FMU, or holds one that this command did not write.
pub fn check_place(path: &Path) -> Result<(), Error> {
    if LIBRARY.is_empty() {
        let cause = "an FMU can be exported on 64-bit Linux with glibc only; on Windows, use WSL";
        return Err(Error::new(cause));
    }
    if !brakebench_text::has_extension(path, "fmu") {
        return Err(Error::in_file(
            path,
            "the name of an FMU must end in `.fmu`",
        ));
    }
    let is_exported = || {
        let archive = ZipArchive::new(File::open(path).ok()?).ok()?;
        archive.index_for_name(&format!("resources/{}", plant::FILE))
    };
    if path.exists() && !(path.is_file() && is_exported().is_some()) {
        let cause =
            "is there already, and is no exported plant; remove it, or give another `--out`";
        return Err(Error::in_file(path, cause));
    }
    Ok(())
}

impl Plant {
    /// Writes a whole FMU that runs on `bench` to `path`, or nothing.
    pub fn export(&self, bench: Bench, path: &Path) -> io::Result<()> {
        let name = identifier(&path.file_stem().unwrap_or_default().to_string_lossy());
        let files = self.files(bench, &name)?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = AtomicWriteFile::open(path)?;
        let mut zip = ZipWriter::new(BufWriter::new(&mut file));
        for (name, bytes) in files {
            zip.start_file(name, SimpleFileOptions::DEFAULT.compression_level(Some(1)))?;
            zip.write_all(&bytes)?;
        }
        zip.finish()?.flush()?;
        file.commit()
    }

    fn files(&self, bench: Bench, name: &str) -> io::Result<Vec<(String, Vec<u8>)>> {
        let mut resources = bench.resources()?;
        // It covers the code too, because another bench would make something else of a saved state.
        let mut hasher = Xxh3::new();
        hasher.update(&serde_json::to_vec(self)?);
        resources.iter().for_each(|(_, bytes)| hasher.update(bytes));
        let token = as_guid(hasher.digest128());
        resources.push((plant::FILE, serde_json::to_vec(&(&token, self))?));

        let platform = match self.version {
            Version::Two => "linux64".into(),
            Version::Three => format!("{ARCH}-linux"),
        };
        let mut files = vec![
            (
                "modelDescription.xml".into(),
                description::xml(self, name, &token)?,
            ),
            (format!("binaries/{platform}/{name}.so"), LIBRARY.into()),
            (
                "documentation/externalDependencies.txt".into(),
                DEPENDENCIES.into(),
            ),
            ("documentation/licenses/license.txt".into(), LICENCE.into()),
        ];
        let placed = |(name, bytes)| (format!("resources/{name}"), bytes);
        files.extend(resources.into_iter().map(placed));
        Ok(files)
    }
}

fn as_guid(hash: u128) -> String {
    let mut digits = format!("{hash:032x}");
    for place in [20, 16, 12, 8] {
        digits.insert(place, '-');
    }
    format!("{{{digits}}}")
}
