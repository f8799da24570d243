//! The process that isolates a controller from the bench.

use std::path::Path;

use brakebench_interface::Software;

use super::CommandError;

/// Makes the controller that a user's own program was built around.
pub type Make<'a> = &'a dyn Fn() -> Box<dyn Software>;

/// Serves the controller of a `library` or unpacked FMU, or else the program's `own`. It returns
/// only if it cannot.
#[cfg(unix)]
pub fn serve(library: Option<&Path>, own: Option<Make<'_>>) -> CommandError {
    // Whatever keeps it from being read, each job reports.
    let hashed =
        |path| brakebench_loaders::FileHash::of(&std::fs::File::open(path).ok()?, None).ok();
    let known = library.and_then(hashed);
    let folder = library.filter(|path| path.is_dir());
    let fmu = folder.map(brakebench_loaders::Fmu::read);
    let error = brakebench_sim::exec::serve(|tenancy| match (library, own) {
        _ if let Some(fmu) = &fmu => fmu.as_ref()?.load(),
        (Some(path), _) => {
            let library = brakebench_loaders::Library::open(path, known)?;
            Ok(Box::new(match tenancy {
                brakebench_sim::exec::Tenancy::Alone => library,
                brakebench_sim::exec::Tenancy::Shared => library.for_many_runs()?,
            }))
        }
        (None, Some(make)) => Ok(make()),
        (None, None) => Err("no controller was named".into()),
    });
    CommandError::usage(error.to_string())
}

#[cfg(not(unix))]
pub fn serve(_library: Option<&Path>, _own: Option<Make<'_>>) -> CommandError {
    CommandError::usage("workers run on Unix only")
}
