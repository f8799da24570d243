//! Finds the controller that `--controller` names.

use super::Stop;
use crate::ecu::{OpenLoop, Reference, Software};

pub fn load(name: Option<&str>) -> Result<Box<dyn Software>, Stop> {
    match name.unwrap_or("reference") {
        "reference" => Ok(Box::new(Reference)),
        "none" => Ok(Box::new(OpenLoop)),
        other => Err(Stop::usage(format!(
            "there is no controller `{other}`; use `reference` or `none`"
        ))),
    }
}
