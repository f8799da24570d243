//! A trace as ASAM MDF 4.10: one group of `f64` channels, with `time_s` as its master.

use std::io::{self, Write};

use brakebench_interface::units::unit_of;

use crate::Trace;

const IDENTIFICATION_BYTES: usize = 64;
const HEADER_BLOCK_BYTES: usize = 104;
const HISTORY: &str = concat!(
    "<FHcomment xmlns=\"http://www.asam.net/mdf/v4\"><TX>Recorded</TX><tool_id>brakebench</tool_id>",
    "<tool_vendor>brakebench</tool_vendor><tool_version>",
    env!("CARGO_PKG_VERSION"),
    "</tool_version></FHcomment>"
);
const LITTLE_ENDIAN_FLOAT: u8 = 4;
/// A channel's type and what it is synchronised by.
const TIME_MASTER: [u8; 2] = [2, 1];
const PLAIN_VALUE: [u8; 2] = [0, 0];

/// The start of a block that has `data_bytes` after its `links`.
fn heading(id: &str, links: &[u64], data_bytes: usize) -> Vec<u8> {
    let length = (24 + 8 * links.len() + data_bytes) as u64;
    let words = [length, links.len() as u64]
        .into_iter()
        .chain(links.iter().copied());
    let start = ["##", id, "\0\0\0\0"].concat().into_bytes().into_iter();
    start.chain(words.flat_map(u64::to_le_bytes)).collect()
}

/// All of a file but its data. A block is added after those it links to.
struct Blocks(Vec<u8>);

impl Blocks {
    /// Returns its address. `data` is filled up with zeros to `data_bytes`.
    fn add(&mut self, id: &str, links: &[u64], data: &[u8], data_bytes: usize) -> u64 {
        let address = self.0.len() as u64;
        self.0.extend(heading(id, links, data_bytes));
        self.0.extend(data);
        self.0.resize(self.0.len() + data_bytes - data.len(), 0);
        address
    }

    fn text(&mut self, id: &str, text: &str) -> u64 {
        match text.len() {
            0 => 0,
            bytes => self.add(id, &[], text.as_bytes(), (bytes + 1).next_multiple_of(8)),
        }
    }

    fn channel(&mut self, column: usize, name: &str, next: u64) -> u64 {
        let role = if name == "time_s" {
            TIME_MASTER
        } else {
            PLAIN_VALUE
        };
        let [byte_offset, bit_count] = [8 * column as u32, 64].map(u32::to_le_bytes);
        let data = [
            &role[..],
            &[LITTLE_ENDIAN_FLOAT, 0],
            &byte_offset,
            &bit_count,
        ]
        .concat();
        let (name, unit) = (self.text("TX", name), self.text("TX", unit_of(name)));
        self.add("CN", &[next, 0, name, 0, 0, 0, unit, 0], &data, 72)
    }
}

impl Trace {
    /// Writes MDF4, with each column's unit. Values keep their bits, and every date is zero.
    pub fn write_mf4(&self, mut out: impl Write) -> io::Result<()> {
        let mut blocks = Blocks(vec![0; IDENTIFICATION_BYTES + HEADER_BLOCK_BYTES]);
        let columns = self.columns.iter().enumerate().rev();
        let first = columns.fold(0, |next, (column, name)| blocks.channel(column, name, next));
        // The record's id, the number of records, no flags, and the bytes of a record.
        let sizes = [0, self.len() as u64, 0, 8 * self.columns.len() as u64].map(u64::to_le_bytes);
        let group = blocks.add("CG", &[0, first, 0, 0, 0, 0], sizes.as_flattened(), 32);
        let comment = blocks.text("MD", HISTORY);
        let history = blocks.add("FH", &[0, comment], &[], 16);
        // The data follows the data group, which takes 64 bytes.
        let data = blocks.0.len() as u64 + 64;
        let data_group = blocks.add("DG", &[0, group, data, 0], &[], 8);

        let Blocks(mut bytes) = blocks;
        let identification = [
            &b"MDF     4.10    brakeben\0\0\0\0"[..],
            &410_u16.to_le_bytes(),
        ]
        .concat();
        bytes[..identification.len()].copy_from_slice(&identification);
        let header = heading("HD", &[data_group, history, 0, 0, 0, 0], 32);
        bytes[IDENTIFICATION_BYTES..][..header.len()].copy_from_slice(&header);
        bytes.extend(heading("DT", &[], 8 * self.len() * self.columns.len()));
        out.write_all(&bytes)?;
        let mut record = Vec::new();
        for row in self.rows() {
            record.clear();
            record.extend(row.iter().map(|value| value.to_le_bytes()));
            out.write_all(record.as_flattened())?;
        }
        out.flush()
    }
}
