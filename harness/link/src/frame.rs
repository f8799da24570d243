//! The one frame: a kind, a session, a number, a payload and a CRC-32, stuffed by COBS between zeros.

/// No frame on the wire is longer, so each fits in one Ethernet packet.
pub const MOST_WIRE_BYTES: usize = 1400;
/// Stands before and after a frame, and never within it.
pub const DELIMITER: u8 = 0;
/// An answer has the kind of its request with this bit, so that an echo is no answer.
pub const ANSWER: u8 = 0x80;
/// Answers a request that the ECU will not carry out. The payload says why.
pub const REFUSAL: u8 = 0xff;
/// Answers a request of a session that the ECU is not in.
pub const NO_SESSION: u8 = 0xfe;

/// What the bench asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Restart = 1,
    Describe,
    Write,
    Start,
    Step,
    Stop,
}

pub struct Frame {
    pub kind: u8,
    /// Each power-on has its own.
    pub session: u32,
    /// Counts the requests of a session. A request that is sent again keeps its number.
    pub number: u32,
    pub payload: Vec<u8>,
}

impl Frame {
    pub fn to_wire(&self) -> Vec<u8> {
        let [session, number] = [self.session, self.number].map(u32::to_le_bytes);
        let mut bytes = [&[self.kind][..], &session, &number, &self.payload].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        [&[DELIMITER][..], &cobs::encode_vec(&bytes), &[DELIMITER]].concat()
    }

    /// From the bytes between two delimiters, unless they are garbled.
    pub fn from_wire(stuffed: &[u8]) -> Option<Self> {
        let bytes = cobs::decode_vec(stuffed).ok()?;
        let (checked, crc) = bytes.split_last_chunk()?;
        let (&kind, rest) = checked.split_first()?;
        let (session, rest) = rest.split_first_chunk()?;
        let (number, payload) = rest.split_first_chunk()?;
        (crc32fast::hash(checked) == u32::from_le_bytes(*crc)).then(|| Self {
            kind,
            session: u32::from_le_bytes(*session),
            number: u32::from_le_bytes(*number),
            payload: payload.to_vec(),
        })
    }
}
