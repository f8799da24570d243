//! A line between the bench and a host that does to frames whatever a test says. It follows the
//! manual's description of the frame, and shares no code with either side.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::Host;

pub const DESCRIBE: u8 = 2;
pub const STEP: u8 = 5;
pub const ANSWER: u8 = 0x80;
pub const HEAD_BYTES: usize = 9;

/// A frame without its CRC.
#[derive(Clone)]
pub struct Frame(pub Vec<u8>);

impl Frame {
    fn from_wire(wire: &[u8]) -> Self {
        let [0, stuffed @ .., 0] = wire else {
            panic!("a frame stands between zeros");
        };
        let mut bytes = cobs::decode_vec(stuffed).unwrap();
        let crc = bytes.split_off(bytes.len() - 4);
        assert_eq!(crc, crc32fast::hash(&bytes).to_le_bytes());
        Self(bytes)
    }

    pub fn wire(&self) -> Vec<u8> {
        let checked = [&self.0[..], &crc32fast::hash(&self.0).to_le_bytes()].concat();
        [vec![0], cobs::encode_vec(&checked), vec![0]].concat()
    }

    pub fn kind(&self) -> u8 {
        self.0[0]
    }

    pub fn session(&self) -> u32 {
        u32::from_le_bytes(self.0[1..5].try_into().unwrap())
    }

    pub fn number(&self) -> u32 {
        u32::from_le_bytes(self.0[5..9].try_into().unwrap())
    }

    /// With one byte changed, under a right CRC.
    pub fn with(&self, place: usize, change: impl FnOnce(u8) -> u8) -> Self {
        let mut bytes = self.0.clone();
        bytes[place] = change(bytes[place]);
        Self(bytes)
    }
}

pub struct Relay {
    /// What to give to `--controller`.
    pub address: String,
    has_ended: Arc<AtomicBool>,
}

impl Relay {
    /// `meddle` is given each frame of either direction and where it is bound, and returns the
    /// datagrams that go on in its place.
    pub fn new(
        host: &Host,
        mut meddle: impl FnMut(Frame, SocketAddr) -> Vec<Vec<u8>> + Send + 'static,
    ) -> Self {
        let ecu: SocketAddr = host.address["udp:".len()..].parse().unwrap();
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket
            .set_read_timeout(Some(Duration::from_millis(50)))
            .unwrap();
        let relay = Self {
            address: format!("udp:{}", socket.local_addr().unwrap()),
            has_ended: Arc::default(),
        };
        let has_ended = Arc::clone(&relay.has_ended);
        std::thread::spawn(move || {
            let (mut buffer, mut bench) = ([0; 2048], ecu);
            while !has_ended.load(Relaxed) {
                let Ok((count, from)) = socket.recv_from(&mut buffer) else {
                    continue;
                };
                let to = if from == ecu { bench } else { ecu };
                bench = if from == ecu { bench } else { from };
                for datagram in meddle(Frame::from_wire(&buffer[..count]), to) {
                    socket.send_to(&datagram, to).unwrap();
                }
            }
        });
        relay
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.has_ended.store(true, Relaxed);
    }
}
