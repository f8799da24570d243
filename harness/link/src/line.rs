//! Bytes to and from a serial port or a UDP peer.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::path::Path;
use std::time::Duration;

use serial2::{KeepSettings, SerialPort};

use crate::Address;

/// How long a read or a write waits before the clock is looked at.
const LOOK: Duration = Duration::from_millis(5);

pub enum Line {
    Serial(SerialPort),
    Udp {
        socket: UdpSocket,
        /// Whether the peer's machine has said that nothing listens, since anything last arrived.
        is_unheard: bool,
    },
}

impl Line {
    pub fn open(address: &Address) -> io::Result<Self> {
        match address {
            Address::Serial { path, baud } => open_port(path, *baud).map(Self::Serial),
            Address::Udp(peer) => open_socket(*peer).map(|socket| Self::Udp {
                socket,
                is_unheard: false,
            }),
        }
    }

    /// What the line cannot take now is lost, as any frame may be.
    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let sent = match self {
            Self::Serial(port) => port.write_all(bytes),
            Self::Udp { socket, .. } => socket.send(bytes).map(drop),
        };
        sent.or_else(|error| self.unless_passing(error))
    }

    /// Returns how many bytes have arrived, which is none after a short wait.
    pub fn receive(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let received = match self {
            Self::Serial(port) => match port.read(buffer) {
                Ok(0) => Err(io::Error::other("the port has gone")),
                other => other,
            },
            Self::Udp { socket, is_unheard } => {
                socket.recv(buffer).inspect(|_| *is_unheard = false)
            }
        };
        received.or_else(|error| self.unless_passing(error).map(|()| 0))
    }

    pub fn is_unheard(&self) -> bool {
        matches!(self, Self::Udp { is_unheard, .. } if *is_unheard)
    }

    /// An ECU that restarts may close its UDP port for a while.
    fn unless_passing(&mut self, error: io::Error) -> io::Result<()> {
        match (error.kind(), self) {
            (ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted, _) => {}
            (
                ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset,
                Self::Udp { is_unheard, .. },
            ) => *is_unheard = true,
            _ => return Err(error),
        }
        Ok(())
    }
}

fn open_port(path: &Path, baud: u32) -> io::Result<SerialPort> {
    if path.is_file() {
        return Err(io::Error::other("it is a file, and no serial port"));
    }
    // Another command's port keeps its settings.
    let mut port = SerialPort::open(path, KeepSettings)?;
    #[cfg(unix)]
    lock(&port)?;
    let mut settings = port.get_configuration()?;
    settings.set_raw();
    settings.set_baud_rate(baud)?;
    port.set_configuration(&settings)?;
    port.set_read_timeout(LOOK)?;
    port.set_write_timeout(LOOK)?;
    port.discard_buffers()?;
    Ok(port)
}

/// The lock lasts as long as the port is open. Other systems open a port only once.
#[cfg(unix)]
fn lock(port: &SerialPort) -> io::Result<()> {
    use std::fs::{File, TryLockError};
    use std::os::fd::AsFd;

    let locked = File::from(port.as_fd().try_clone_to_owned()?).try_lock();
    locked.map_err(|error| match error {
        TryLockError::WouldBlock => io::Error::other("it is in use"),
        TryLockError::Error(error) => error,
    })
}

fn open_socket(peer: SocketAddr) -> io::Result<UdpSocket> {
    let own: IpAddr = match (peer.is_ipv4(), peer.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((own, 0))?;
    // From here on, the system drops what comes from anywhere else.
    socket.connect(peer)?;
    socket.set_read_timeout(Some(LOOK))?;
    Ok(socket)
}
