//! All that an instance has been told. A run is a pure function of that, so it is the FMU's state.

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Where an instance stands in FMI's order of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Instantiated,
    Initialising,
    Stepping,
    Terminated,
    Failed,
}

impl Mode {
    const ALL: [Self; 5] = [
        Self::Instantiated,
        Self::Initialising,
        Self::Stepping,
        Self::Terminated,
        Self::Failed,
    ];
}

/// From this tick on, the input with this value reference has the value of these bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Change {
    pub tick: u32,
    pub reference: u32,
    pub bits: u64,
}

#[derive(Debug, PartialEq)]
pub struct State {
    pub mode: Mode,
    pub start_s: f64,
    /// By value reference, up to the last input: the time, the seed and the inputs as last set.
    pub given: Vec<f64>,
    /// What the ticks so far have taken, in their order.
    pub changes: Vec<Change>,
}

impl State {
    /// Its bytes, which only an FMU with this `token` takes back.
    pub fn to_bytes(&self, token: &str) -> Vec<u8> {
        let head = [self.mode as u64, self.start_s.to_bits()];
        let parts: [&[u8]; 3] = [
            bytemuck::cast_slice(&head),
            bytemuck::cast_slice(&self.given),
            bytemuck::cast_slice(&self.changes),
        ];
        let mut bytes = parts.concat();
        bytes.extend(checksum(&bytes, token));
        bytes
    }

    /// `None` if the bytes are damaged or another FMU's. Its `given` has `count` values.
    pub fn from_bytes(bytes: &[u8], token: &str, count: usize) -> Option<Self> {
        let (bytes, sum) = bytes.split_last_chunk()?;
        let (head, rest) = bytes
            .split_at_checked(16)
            .filter(|_| *sum == checksum(bytes, token))?;
        let [mode, start_bits]: [u64; 2] = bytemuck::pod_read_unaligned(head);
        let (given, changes) = rest.split_at_checked(8 * count)?;
        Some(Self {
            mode: *Mode::ALL.get(mode as usize)?,
            start_s: f64::from_bits(start_bits),
            given: read_all(given),
            changes: read_all(changes),
        })
    }
}

fn checksum(bytes: &[u8], token: &str) -> [u8; 8] {
    xxh3_64_with_seed(bytes, xxh3_64(token.as_bytes())).to_le_bytes()
}

fn read_all<T: Pod>(bytes: &[u8]) -> Vec<T> {
    let each = bytes.chunks_exact(size_of::<T>());
    each.map(bytemuck::pod_read_unaligned).collect()
}
