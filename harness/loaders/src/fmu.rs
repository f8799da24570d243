//! A controller in an FMI 2.0 or 3.0 co-simulation FMU.
//!
//! The bench unpacks it once, and leaves a [`Plan`] beside its files. Only workers load its code.

mod archive;
mod bind;
mod instance;
mod logger;
mod model;
mod plan;
mod ports;
mod running;
mod scalars;
mod timing;
mod units;
mod values;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use brakebench_interface::{Controller, Description, Refusal, Setup, Software};
use brakebench_scenarios::FmuMap;
use brakebench_text::{Error, has_extension};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::FileHash;
use archive::Folder;
use instance::Binary;
use model::Model;
use plan::Plan;
use running::Running;

/// Within the temporary folder.
const CONTENT: &str = "fmu";
const PLAN: &str = "plan.json";

/// An FMU that was checked and unpacked. Dropping it removes its folder.
pub struct Unpacked {
    folder: Folder,
    plan: Plan,
}

impl Unpacked {
    /// Whether `path` is named as an FMU is.
    pub fn is_named(path: &Path) -> bool {
        has_extension(path, "fmu")
    }

    /// Reads `X.fmu` and, if there is one, `X.map.toml`. None of its code runs.
    pub fn new(path: &Path) -> Result<Self, Error> {
        let refuse = |cause: String| Error::in_file(path, cause);
        let map_path = FmuMap::beside(path);
        let map = match map_path.symlink_metadata() {
            Ok(_) => FmuMap::read(&map_path)?,
            Err(_) => FmuMap::default(),
        };
        let unwritten = |cause| refuse(format!("it cannot be unpacked: {cause}"));
        let folder = Folder::new().map_err(unwritten)?;
        let content = folder.path().join(CONTENT);
        let unreadable = |cause| refuse(format!("it cannot be read: {cause}"));
        let file = File::open(path).map_err(unreadable)?;
        archive::unpack(&file, &content).map_err(refuse)?;

        let model = Model::read(&content, path)?;
        let binary = archive::binary(&content, &model.identifier).map_err(refuse)?;
        let mut plan = bind::plan(&model, &map, &map_path, binary)?;
        plan.description.validate().map_err(refuse)?;
        let file = File::open(path).and_then(|file| FileHash::of(&file, None));
        let json = |plan: &Plan| serde_json::to_vec(plan).expect("a plan is plain data");
        let hash = xxh3_64_with_seed(&json(&plan), file.map_err(unreadable)?.hash);
        plan.description.hash = format!("{hash:016x}");
        fs::write(folder.path().join(PLAN), json(&plan)).map_err(unwritten)?;
        Ok(Self { folder, plan })
    }

    /// What a worker gives to [`Fmu::read`].
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// As [`Software::check_calibration`].
    pub fn check_calibration(&self, calibration: &BTreeMap<String, f64>) -> Result<(), Refusal> {
        self.plan.check_calibration(calibration)
    }
}

/// An unpacked FMU, as a worker has it.
#[derive(Clone)]
pub struct Fmu {
    plan: &'static Plan,
    content: PathBuf,
}

impl Fmu {
    /// Reads what [`Unpacked`] left in `folder`, once for all of a worker's jobs.
    pub fn read(folder: &Path) -> Result<Self, String> {
        let plan = fs::read(folder.join(PLAN)).and_then(|json| Ok(serde_json::from_slice(&json)?));
        let plan = plan.map_err(|cause| format!("its unpacked files are lost: {cause}"))?;
        Ok(Self {
            plan: Box::leak(Box::new(plan)),
            content: folder.join(CONTENT),
        })
    }

    /// Runs the FMU's code in this process, which it can then harm in any way.
    pub fn load(&self) -> Result<Box<dyn Software>, String> {
        let binary = Binary::load(&self.content.join(&self.plan.binary), self.plan)?;
        Ok(Box::new(Loaded {
            fmu: self.clone(),
            unused: Mutex::new(Some(binary)),
        }))
    }

    /// Loading the same file again would keep its globals, which a real power-on does not.
    fn load_copy(&self) -> Result<Binary, String> {
        let uncopied = |cause| format!("it cannot be copied for the next power-on: {cause}");
        // Beside the original, where it finds the libraries that it brought.
        let original = self.content.join(&self.plan.binary);
        let beside = original.parent().expect("it lies in a folder");
        let mut copy = tempfile::NamedTempFile::new_in(beside).map_err(uncopied)?;
        let copied = File::open(&original).and_then(|mut file| std::io::copy(&mut file, &mut copy));
        copied.map_err(uncopied)?;
        Binary::load(copy.path(), self.plan)
    }
}

struct Loaded {
    fmu: Fmu,
    unused: Mutex<Option<Binary>>,
}

impl Software for Loaded {
    fn describe(&self) -> &Description {
        &self.fmu.plan.description
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        let unused = self.unused.lock().expect("taking cannot panic").take();
        let resources = self.fmu.content.join("resources");
        let running = (unused.map_or_else(|| self.fmu.load_copy(), Ok))
            .and_then(|binary| Running::start(binary, self.fmu.plan, &resources, setup));
        Ok(Box::new(running.map_err(|cause| Refusal {
            key: "controller".into(),
            cause: format!("the controller did not start: {cause}"),
        })?))
    }
}
