//! After ISO 7401: the response to a step, a sine and a sweep of the steering.

mod frequency_response;
mod sine_steer;
mod step_steer;
mod time_domain;

use crate::shared::UntestedClause;

const STANDARD: &str = "after ISO 7401";

/// Only this standard's list of contents was read.
#[rustfmt::skip]
const ISO_7401_UNTESTED: &[UntestedClause] = &[
    ["pulse", "after ISO 7401, 13", "there is no procedure with a pulse of steering"],
];
