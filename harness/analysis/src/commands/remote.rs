//! What the commands do about an ECU at the end of a link.

use brakebench_link::{Address, LinkError};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::exec::{RealTime, Remote};
use brakebench_text::Error;

use super::CommandError;
use super::controllers::patience;
use super::options::{require, require_within};

/// Ours. It is not 0, as a desktop system guarantees no deadline.
const DEFAULT_MAX_MISSED_PERCENT: f64 = 1.0;

/// The ECU at the address `name`. Only a request's own `controller` and `against` lead here, and no file does.
pub(super) fn connect(
    name: &str,
    real_time: Option<RealTime>,
) -> Result<Box<dyn Ecu>, CommandError> {
    let refused = |cause| CommandError::usage(format!("`{name}`: {cause}"));
    match Remote::connect(name.parse().map_err(refused)?, real_time, patience()?) {
        Ok(remote) => Ok(Box::new(remote)),
        Err(LinkError::Refused(cause)) => Err(refused(cause)),
        Err(LinkError::Broken(cause)) => {
            Err(CommandError::Incomplete(format!("`{name}`: {cause}")))
        }
    }
}

/// The ECU that `controller` names, paced by the wall clock.
pub(super) fn connect_in_real_time(
    controller: Option<&str>,
    max_missed_percent: Option<f64>,
) -> Result<Box<dyn Ecu>, CommandError> {
    require_within("max-missed-percent", max_missed_percent, 0.0..=100.0)?;
    let name = controller
        .filter(|name| Address::is_named(name))
        .ok_or_else(|| {
            Error::new(
                "`--realtime` needs an ECU: give `--controller serial:PORT` or `udp:IP:PORT`",
            )
        })?;
    let max_missed_percent = max_missed_percent.unwrap_or(DEFAULT_MAX_MISSED_PERCENT);
    connect(name, Some(RealTime { max_missed_percent }))
}

/// Refuses an ECU as the `controller` of a `work` that must load the code itself.
pub(super) fn refuse_ecu(controller: Option<&str>, work: &str) -> Result<(), Error> {
    let cause = format!("{work} needs the controller as a file, and cannot use an ECU");
    require(!controller.is_some_and(Address::is_named), &cause)
}

/// Refuses one ECU on both sides of a comparison, where each would take it from the other.
pub(super) fn refuse_same_ecu(controller: Option<&str>, against: &str) -> Result<(), Error> {
    let [ours, theirs] = [controller, Some(against)].map(|name| name?.parse::<Address>().ok());
    require(
        ours.is_none() || ours != theirs,
        "one ECU cannot be both sides; give `--against` a calibration file or its earlier results",
    )
}

/// Ends a campaign whose ECU was lost or broke off a run, as those errors say nothing about the controller.
pub(crate) fn require_answering(software: &dyn Ecu) -> Result<(), CommandError> {
    match software.remote().and_then(Remote::dropout) {
        Some(cause) => Err(CommandError::Incomplete(format!(
            "the link to the ECU broke, so there is no result: {cause}"
        ))),
        None => Ok(()),
    }
}
