//! The bench's side of the link to an ECU, over a serial port or UDP.
//!
//! The bench asks and the ECU answers, one frame at a time. [`ECU_FILES`] is the other side.

mod address;
mod connection;
mod exchange;
mod firmware;
mod frame;
mod line;
mod packing;

pub use address::Address;
pub use connection::Connection;
pub use exchange::{Traffic, Waiting};
pub use firmware::Firmware;

use brakebench_interface::Failure;

/// The name and text of each C file for the ECU's side.
pub const ECU_FILES: [(&str, &str); 4] = [
    ("brakebench.h", brakebench_interface::abi::HEADER),
    (
        "brakebench_link.h",
        include_str!("../ecu/brakebench_link.h"),
    ),
    (
        "brakebench_link.c",
        include_str!("../ecu/brakebench_link.c"),
    ),
    (
        "brakebench_host.c",
        include_str!("../ecu/brakebench_host.c"),
    ),
];

/// Why the bench cannot go on with an ECU.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// The port, the controller or what it was told will not do.
    #[error("{0}")]
    Refused(String),
    /// The ECU is silent, or does not keep to the protocol.
    #[error("{0}")]
    Broken(String),
}

impl From<LinkError> for Failure {
    fn from(error: LinkError) -> Self {
        Self(error.to_string())
    }
}

/// An ECU's text as one line that cannot drive a terminal.
fn text_of(bytes: &[u8]) -> String {
    brakebench_text::printable(&String::from_utf8_lossy(bytes)).replace('\n', " ")
}
