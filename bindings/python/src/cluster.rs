//! A calibration's runs on a Dask cluster, which `_cluster.py` drives.

use brakebench_analysis::commands::{Cluster, CommandError};
use brakebench_sim::exec::Interrupt;
use pyo3::prelude::*;

/// Has `submit(goal, runs)`, and `answers()`, which gives `None` after a short wait until all are in.
pub struct Dask(pub Py<PyAny>);

impl Cluster for Dask {
    fn trials(&self, goal: &str, runs: Vec<String>) -> Result<Vec<String>, CommandError> {
        let failed = |cause| CommandError::Incomplete(format!("the cluster failed: {cause}"));
        Python::attach(|py| self.0.call_method1(py, "submit", (goal, runs)).map(drop))
            .map_err(failed)?;
        loop {
            Interrupt::heed();
            let answers = Python::attach(|py| self.0.call_method0(py, "answers")?.extract(py));
            if let Some(answers) = answers.map_err(failed)? {
                return Ok(answers);
            }
        }
    }
}
