//! Cuts logs into the pieces that the plant drives, and sets some aside for validation.

use std::ops::Range;

use brakebench_logs::statistics::extent;

use crate::manoeuvre::Manoeuvre;
use crate::recording::{Channel, ROW_S, Recording};

/// The plant runs freely for this many rows before it is compared with the log.
pub const SETTLING_ROWS: usize = 50;
/// Short pieces keep one early error, or a spin, from swamping what follows.
const PIECE_ROWS: [usize; 2] = [100, 800];
/// A short log is cut finer, so that some of it can be held out.
const LEAST_PIECES: usize = 8;
/// Ours: more data than this, 20 minutes, costs time and no longer narrows an interval much.
const MOST_FITTED_ROWS: usize = 120_000;

/// Which data is kept from the fit, to judge it by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HoldOut {
    /// Every fourth piece of a few seconds.
    Pieces,
    /// Each log from this time, in seconds.
    After(f64),
    /// The logs from this index.
    Logs(usize),
}

/// Rows of one log.
#[derive(Clone, Debug)]
pub struct Piece {
    pub log: usize,
    /// Where the plant is compared with it.
    pub rows: Range<usize>,
    /// The unbroken stretch around those, which gives the plant its run-up.
    pub stretch: Range<usize>,
}

pub struct Pieces {
    pub fitted: Vec<Piece>,
    /// Neighbours are joined, so that the plant gets no fresh start.
    pub held_out: Vec<Piece>,
}

impl Pieces {
    pub fn of(
        manoeuvre: Manoeuvre,
        logs: &[Recording],
        hold_out: HoldOut,
        is_usable: impl Fn(&Recording, usize) -> bool,
    ) -> Self {
        let mut stretches = Vec::new();
        for (log, recording) in logs.iter().enumerate() {
            let usable = Vec::from_iter((0..recording.rows).map(|row| is_usable(recording, row)));
            let mut end = 0;
            for alike in usable.chunk_by(|a, b| a == b) {
                let stretch = end..end + alike.len();
                end = stretch.end;
                if alike[0] && alike.len() >= SETTLING_ROWS + PIECE_ROWS[0] {
                    let rows = stretch.start + SETTLING_ROWS..stretch.end;
                    stretches.push(Piece { log, rows, stretch });
                }
            }
        }
        let length = (rows_in(&stretches) / LEAST_PIECES).clamp(PIECE_ROWS[0], PIECE_ROWS[1]);
        let split = match hold_out {
            HoldOut::After(time_s) => (time_s / ROW_S) as usize,
            _ => usize::MAX,
        };
        let halves = stretches.iter().flat_map(|whole| {
            let split = split.clamp(whole.rows.start, whole.rows.end);
            [whole.rows.start..split, split..whole.rows.end].map(|rows| whole.part(rows))
        });
        let pieces = halves.flat_map(|half| half.cut(&logs[half.log], length));

        let (mut fitted, mut held_out) = (Vec::new(), Vec::<Piece>::new());
        for (index, piece) in pieces.enumerate() {
            let is_held_out = match hold_out {
                HoldOut::Pieces => index % 4 == 2,
                HoldOut::After(_) => piece.rows.start >= split,
                HoldOut::Logs(first) => piece.log >= first,
            };
            match held_out.last_mut() {
                _ if !is_held_out => fitted.push(piece),
                Some(last) if (last.log, last.rows.end) == (piece.log, piece.rows.start) => {
                    last.rows.end = piece.rows.end;
                }
                _ => held_out.push(piece),
            }
        }
        keep_liveliest(&mut fitted, logs, manoeuvre.outputs()[0].channel);
        Self { fitted, held_out }
    }
}

pub fn rows_in(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.rows.len()).sum()
}

fn keep_liveliest(pieces: &mut Vec<Piece>, logs: &[Recording], channel: Channel) {
    let mut ranked = Vec::from_iter(pieces.drain(..).map(|piece| {
        let [least, most] = extent(piece.measured(logs, channel));
        (most - least, piece)
    }));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut rows = 0;
    pieces.extend(
        ranked
            .into_iter()
            .map(|(_, piece)| piece)
            .take_while(|piece| {
                rows += piece.rows.len();
                rows <= MOST_FITTED_ROWS
            }),
    );
    pieces.sort_by_key(|piece| (piece.log, piece.rows.start));
}

impl Piece {
    pub fn measured(&self, logs: &[Recording], channel: Channel) -> impl Iterator<Item = f64> {
        (self.rows.clone()).map(move |row| logs[self.log].at(channel, row))
    }

    fn part(&self, rows: Range<usize>) -> Self {
        Self {
            rows,
            ..self.clone()
        }
    }

    /// Into parts of about `length`. The plant starts straight, so each begins where the car had
    /// lately turned least.
    fn cut(&self, recording: &Recording, length: usize) -> Vec<Self> {
        let turning = |row: usize| -> f64 {
            let lately = (row.saturating_sub(4 * SETTLING_ROWS)..row).step_by(SETTLING_ROWS / 2);
            lately
                .map(|row| recording.at(Channel::YawRate, row).abs())
                .sum()
        };
        let (mut parts, mut start) = (Vec::new(), self.rows.start);
        while start < self.rows.end {
            let ends = (start + length * 3 / 4..start + length * 5 / 4).step_by(10);
            let end = (ends.min_by(|&a, &b| turning(a).total_cmp(&turning(b))))
                .filter(|end| end + length / 2 < self.rows.end)
                .unwrap_or(self.rows.end);
            parts.push(self.part(start..end));
            start = end;
        }
        parts
    }
}
