//! The ZIP file of an FMU, and the temporary folder that it is unpacked into.

use std::env::consts::{ARCH, DLL_SUFFIX, OS};
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;
use zip::ZipArchive;

/// Of the file, and of all that it holds.
const MAX_BYTES: u64 = 1 << 30;
const MAX_ENTRIES: usize = 100_000;
const MAX_DEPTH: usize = 64;

/// A private folder that is removed when dropped, or when the process ends in any other way.
pub struct Folder {
    folder: TempDir,
    /// Removes it when its standard input closes.
    remover: Child,
}

impl Folder {
    pub fn new() -> io::Result<Self> {
        let folder = (tempfile::Builder::new().prefix("brakebench-fmu-"))
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir()?;
        let remover = Command::new("/bin/sh")
            .args(["-c", r#"read -r _; command -p rm -rf -- "$0""#])
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Out of the reach of Ctrl-C.
            .process_group(0)
            .spawn()?;
        Ok(Self { folder, remover })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = self.remover.kill();
        _ = self.remover.wait();
    }
}

/// Writes only ordinary files and folders, and only below `folder`.
pub fn unpack(file: &File, folder: &Path) -> Result<(), String> {
    let too_large = || format!("it is larger than {MAX_BYTES} bytes, packed or unpacked");
    if file.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
        return Err(too_large());
    }
    let damaged = |cause| format!("it is damaged, or no FMU: {cause}");
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    if archive.len() > MAX_ENTRIES {
        return Err(format!("it holds more than {MAX_ENTRIES} files"));
    }
    let mut bytes_left = MAX_BYTES;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(damaged)?;
        // Some tools on Windows write their own separator.
        let name = entry.name().map_err(damaged)?.replace('\\', "/");
        let stays = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(&name).components().all(stays) {
            return Err(format!("its file `{name}` would lie outside its folder"));
        } else if entry.is_symlink() {
            return Err(format!("its file `{name}` is a link; pack the file itself"));
        } else if name.matches('/').count() > MAX_DEPTH {
            return Err(format!("its folders nest more than {MAX_DEPTH} deep"));
        }
        let (path, size) = (folder.join(&name), entry.size());
        bytes_left = bytes_left.checked_sub(size).ok_or_else(too_large)?;
        let written = match name.ends_with('/') {
            true => fs::create_dir_all(path),
            false => write_new(&path, &mut entry, size),
        };
        written.map_err(|cause| format!("its file `{name}` cannot be unpacked: {cause}"))?;
    }
    Ok(())
}

fn write_new(path: &Path, content: impl Read, size: u64) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    // Resources may be programs, and archives made on Windows do not say which.
    let mut options = OpenOptions::new();
    let mut file = options
        .write(true)
        .create_new(true)
        .mode(0o700)
        .open(path)?;
    match io::copy(&mut content.take(size + 1), &mut file)? == size {
        true => Ok(()),
        false => Err(io::Error::other("it is not of the size stated")),
    }
}

/// The library for this machine, relative to the unpacked `content`.
pub fn binary(content: &Path, identifier: &str) -> Result<PathBuf, String> {
    let system = if OS == "macos" { "darwin" } else { OS };
    // As FMI 3 names it, and as FMI 2 does.
    let platforms = [
        format!("{ARCH}-{system}"),
        format!("{system}{}", usize::BITS),
    ];
    let file = format!("{identifier}{DLL_SUFFIX}");
    let places = platforms
        .each_ref()
        .map(|name| format!("binaries/{name}/{file}"));
    if let Some(place) = places.iter().find(|place| content.join(place).is_file()) {
        return Ok(place.into());
    }
    let folders = fs::read_dir(content.join("binaries")).into_iter().flatten();
    let names = folders.flatten().map(|folder| folder.file_name());
    let mut names = Vec::from_iter(names.map(|name| name.display().to_string()));
    names.sort();
    let [new, old] = &platforms;
    Err(match names.iter().find(|name| platforms.contains(name)) {
        Some(name) => format!("it lacks `binaries/{name}/{file}`"),
        None if names.is_empty() => {
            format!("it holds no compiled code; export it with binaries for `{old}` or `{new}`")
        }
        None => format!(
            "it was built for another platform, `{}`; export it for `{old}` or `{new}`",
            names.join("`, `")
        ),
    })
}
