//! The blocks of MDF 3, as the groups, channels and conversions of MDF 4.

use super::blocks::{Blocks, ROOT, damaged, field};
use super::channel::{BY_TIME, Channel, FLOAT, MASTER, PLAIN, VIRTUAL_MASTER};
use super::conversion::Conversion;
use super::index::{Group, Index, Store};

/// Where the parameters of a conversion begin.
const PARAMETERS: usize = 46;

/// The bytes of a block, with its id and length. Fields that an early version lacks read as zero.
fn block(blocks: &mut Blocks, address: u64, id: &[u8; 2]) -> Result<Vec<u8>, String> {
    let heading = blocks.bytes(address, 4)?;
    if !heading.starts_with(id) {
        let id = id.escape_ascii();
        return Err(damaged(format_args!(
            "there is no {id} block at byte {address}"
        )));
    }
    blocks.spend(field::<2>(&heading, 2))?;
    blocks.bytes(address, field::<2>(&heading, 2))
}

/// The blocks of the list that begins at `address`.
fn list(blocks: &mut Blocks, mut address: u64, id: &[u8; 2]) -> Result<Vec<Vec<u8>>, String> {
    let mut all = Vec::new();
    while address != 0 {
        blocks.visit(address)?;
        let bytes = block(blocks, address, id)?;
        address = field::<4>(&bytes, 4);
        all.push(bytes);
    }
    Ok(all)
}

/// The text in up to `most` bytes from `offset`. The standard has Latin-1, but some tools write UTF-8.
fn text(bytes: &[u8], offset: usize, most: usize) -> String {
    let rest = bytes.iter().skip(offset).take(most).copied();
    let text = String::from_utf8(rest.take_while(|&byte| byte != 0).collect());
    let text =
        text.unwrap_or_else(|other| other.into_bytes().into_iter().map(char::from).collect());
    text.trim().into()
}

fn linked_text(blocks: &mut Blocks, address: u64) -> Result<String, String> {
    const MOST_BYTES: usize = 1024;
    match address {
        0 => Ok(String::new()),
        _ => Ok(text(&block(blocks, address, b"TX")?, 4, MOST_BYTES)),
    }
}

fn real(bytes: &[u8], offset: usize) -> f64 {
    f64::from_bits(field::<8>(bytes, offset))
}

pub fn index(blocks: &mut Blocks) -> Result<Index, String> {
    let (mut index, header) = (Index::default(), block(blocks, ROOT, b"HD")?);
    for store in list(blocks, field::<4>(&header, 4), b"DG")? {
        let (first, ids, mut bytes) = (index.groups.len(), field::<2>(&store, 22).min(2), 0_u64);
        for group in list(blocks, field::<4>(&store, 8), b"CG")? {
            let (size, records) = (field::<2>(&group, 20), field::<4>(&group, 22));
            bytes = bytes.saturating_add(records * (size + ids));
            let channels = list(blocks, field::<4>(&group, 8), b"CN")?;
            let channels = channels.iter().map(|bytes| channel(blocks, bytes));
            index.add(Group {
                channels: channels.collect::<Result<_, _>>()?,
                name: linked_text(blocks, field::<4>(&group, 12))?,
                record_id: field::<2>(&group, 16),
                records,
                value_bytes: size as usize,
                ..Group::default()
            });
        }
        let data = field::<4>(&store, 16);
        index.stores.push(Store {
            data,
            bare_bytes: Some(if data == 0 { 0 } else { bytes }),
            id_bytes: usize::from(ids > 0),
            closing_bytes: usize::from(ids > 1),
            groups: first..index.groups.len(),
        });
    }
    Ok(index)
}

fn channel(blocks: &mut Blocks, bytes: &[u8]) -> Result<Channel, String> {
    let long_name = linked_text(blocks, field::<4>(bytes, 218))?;
    let (is_time, start_bit) = (field::<2>(bytes, 24) == 1, field::<2>(bytes, 186));
    let bit_count = field::<2>(bytes, 188) as u32;
    let is_virtual = is_time && bit_count == 0;
    Ok(Channel {
        name: if long_name.is_empty() {
            text(bytes, 26, 32)
        } else {
            long_name
        },
        kind: match (is_time, is_virtual) {
            (_, true) => VIRTUAL_MASTER,
            (true, _) => MASTER,
            _ => PLAIN,
        },
        synchronised: BY_TIME,
        data_type: match field::<2>(bytes, 190) {
            0 | 13 => 0,
            9 => 1,
            1 | 14 => 2,
            10 => 3,
            2 | 3 | 15 | 16 => FLOAT,
            11 | 12 => FLOAT + 1,
            _ => u8::MAX,
        },
        // The elements of an array are channels of their own.
        is_composed: bit_count == 0 && !is_virtual,
        bit_offset: start_bit as u32 % 8,
        byte_offset: (start_bit / 8 + field::<2>(bytes, 226)) as usize,
        bit_count,
        conversion: field::<4>(bytes, 8),
        step_s: is_virtual.then(|| real(bytes, 210)),
        ..Channel::default()
    })
}

/// The conversion at `address`, and the unit that it gives.
pub fn conversion(
    blocks: &mut Blocks,
    address: u64,
    is_float: bool,
) -> Result<(Conversion, String), String> {
    if address == 0 {
        return Ok((Conversion::Same, String::new()));
    }
    let bytes = block(blocks, address, b"CC")?;
    let (kind, count) = (field::<2>(&bytes, 42), field::<2>(&bytes, 44) as usize);
    // A long table outgrows the 16 bits of its block's length.
    let mut rows = |row_bytes: usize| {
        blocks.spend((count * row_bytes) as u64)?;
        let all = blocks.bytes(address + PARAMETERS as u64, (count * row_bytes) as u64)?;
        Ok::<_, String>(Vec::from_iter(all.chunks(row_bytes).map(<[u8]>::to_vec)))
    };
    let p: [f64; 6] = std::array::from_fn(|at| real(&bytes, PARAMETERS + 8 * at));
    let has = |parameters: usize| bytes.len() >= PARAMETERS + 8 * parameters;
    let conversion = match kind {
        0xffff => Conversion::Same,
        0 if has(2) => Conversion::Linear([p[0], p[1]]),
        1 | 2 if count > 0 => {
            let values = rows(16)?
                .into_iter()
                .flat_map(|row| [real(&row, 0), real(&row, 8)]);
            Conversion::table(&Vec::from_iter(values), kind == 1)
        }
        // (P2 − P4·(x − P5)) / (P3·(x − P5) − P1). Tools differ on what a P6 does.
        6 if has(6) && p[5] == 0.0 => Conversion::Rational([
            0.0,
            -p[3],
            p[1] + p[3] * p[4],
            0.0,
            p[2],
            -p[2] * p[4] - p[0],
        ]),
        9 if has(6) => Conversion::Rational(p),
        10 => Conversion::formula(&text(&bytes, PARAMETERS, bytes.len()))?,
        11 => {
            let row = |row: Vec<u8>| ([real(&row, 0); 2], Conversion::text(&text(&row, 8, 32)));
            Conversion::ranges(
                rows(40)?.into_iter().map(row),
                Conversion::text(""),
                is_float,
            )
        }
        12 if count > 0 => {
            let mut ranges = Vec::new();
            for row in rows(20)? {
                let text = linked_text(blocks, field::<4>(&row, 16))?;
                ranges.push(([real(&row, 0), real(&row, 8)], text_or_formula(&text)?));
            }
            // The first is for all other values.
            let (_, otherwise) = ranges.remove(0);
            Conversion::ranges(ranges.into_iter(), otherwise, is_float)
        }
        _ => return Err(format!("MDF 3's type {kind} is not understood")),
    };
    Ok((conversion, text(&bytes, 22, 20)))
}

/// CANape writes a scaling among texts as `LINEAR_CONV "0.5*{X}+0"`.
fn text_or_formula(text: &str) -> Result<Conversion, String> {
    match text.split('"').nth(1).filter(|_| text.contains("{X}")) {
        Some(formula) => Conversion::formula(&formula.replace("{X}", "X")),
        None => Ok(Conversion::text(text)),
    }
}
