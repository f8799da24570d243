//! Where an ECU is, as `--controller` names it.

use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

const SERIAL: &str = "serial:";
const UDP: &str = "udp:";
const DEFAULT_BAUD: u32 = 115_200;
const BAUDS: RangeInclusive<u32> = 9600..=20_000_000;
/// A start bit, eight data bits and a stop bit.
const BITS_PER_BYTE: f64 = 10.0;

/// Where an ECU is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    /// `serial:PORT` or `serial:PORT@BAUD`.
    Serial {
        /// The port.
        path: PathBuf,
        /// Its bits per second.
        baud: u32,
    },
    /// `udp:IP:PORT`.
    Udp(SocketAddr),
}

impl Address {
    /// Whether `name` is meant as an address, valid or not.
    pub fn is_named(name: &str) -> bool {
        name.starts_with(SERIAL) || name.starts_with(UDP)
    }

    /// How long a serial line takes over so many `bytes`. A network's time is not known.
    pub fn line_time(&self, bytes: usize) -> Duration {
        match self {
            Self::Serial { baud, .. } => {
                Duration::from_secs_f64(bytes as f64 * BITS_PER_BYTE / f64::from(*baud))
            }
            Self::Udp(_) => Duration::ZERO,
        }
    }

    fn serial(text: &str) -> Result<Self, String> {
        let (path, baud) = match text.rsplit_once('@') {
            Some((path, baud)) => (path, baud.parse().ok()),
            None => (text, Some(DEFAULT_BAUD)),
        };
        if path.is_empty() {
            return Err("name the port, as in serial:/dev/ttyUSB0@921600".into());
        }
        let baud = baud.filter(|baud| BAUDS.contains(baud)).ok_or_else(|| {
            let (least, most) = BAUDS.into_inner();
            format!("the baud rate after `@` must be from {least} to {most}")
        })?;
        let path = path.into();
        Ok(Self::Serial { path, baud })
    }

    /// No name is looked up, so that only the machine that was typed is ever spoken to.
    fn udp(text: &str) -> Result<Self, String> {
        let text = text.strip_prefix("//").unwrap_or(text);
        let peer: SocketAddr = (text.replacen("localhost:", "127.0.0.1:", 1).parse())
            .map_err(|_| "give an IP address in numbers and a port, as in udp:127.0.0.1:5000")?;
        let ip = peer.ip().to_canonical();
        let is_broadcast = matches!(ip, IpAddr::V4(ip) if ip.is_broadcast());
        if is_broadcast || ip.is_multicast() || ip.is_unspecified() || peer.port() == 0 {
            return Err("it must name one machine, and a port other than 0".into());
        }
        Ok(Self::Udp(peer))
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match (name.strip_prefix(SERIAL), name.strip_prefix(UDP)) {
            (Some(port), _) => Self::serial(port),
            (_, Some(peer)) => Self::udp(peer),
            _ => Err(format!("it must begin with `{SERIAL}` or `{UDP}`")),
        }
    }
}
