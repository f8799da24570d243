//! A random surface with the spectrum of ISO 8608, as a pure function of position.
//!
//! Each of eight square grids holds a hashed height at every node, and blends them with weights
//! whose squares add up to one, so every line across the road is equally rough. Two wheel tracks
//! share the long waves and differ in the short ones, as on a real road.

use std::array::from_fn;
use std::f32::consts::{FRAC_PI_2, PI};

use super::relief::Ground;

const GRIDS: usize = 8;
const FINEST_CELL_M: f64 = 0.15;
const CELL_RATIO: f64 = 2.2;
/// Each grid's rms height over `√(Gd(n0)·cell)`. Fitted by least squares, so that the sum of their
/// spectra is within 12 % of `Gd(n0)·(n/n0)⁻²` from 0.011 to 2.83 cycles/m.
const WEIGHTS: [f64; GRIDS] = [
    0.2542, 0.1856, 0.2054, 0.2004, 0.2020, 0.2009, 0.2058, 0.1977,
];

/// Random unevenness of the whole road.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Roughness {
    /// ISO 8608's `Gd(n0)`: the one-sided spectral density of height at 0.1 cycles/m.
    pub density_m3: f64,
    /// Decides the heights.
    pub seed: u64,
}

impl Roughness {
    /// The mean `Gd(n0)` of each class of ISO 8608.
    pub const CLASSES: [(&str, f64); 8] = [
        ("A", 16e-6),
        ("B", 64e-6),
        ("C", 256e-6),
        ("D", 1024e-6),
        ("E", 4096e-6),
        ("F", 16384e-6),
        ("G", 65536e-6),
        ("H", 262144e-6),
    ];
}

pub struct Grids {
    cells_per_m: [f64; GRIDS],
    rms_m: [f64; GRIDS],
    keys: [u64; GRIDS],
}

/// The cell of each grid that a wheel was last in. It saves hashing, and changes no result.
#[derive(Clone, Copy)]
pub struct Cells {
    /// The lower corner, along x and y.
    corner: [[f64; GRIDS]; 2],
    /// At (0, 0), (1, 0), (0, 1) and (1, 1).
    heights_m: [[f32; GRIDS]; 4],
}

impl Cells {
    pub const UNKNOWN: Self = Self {
        corner: [[f64::INFINITY; GRIDS]; 2],
        heights_m: [[0.0; GRIDS]; 4],
    };
}

impl Grids {
    pub fn new(roughness: Roughness) -> Self {
        let cell_m: [f64; GRIDS] =
            from_fn(|grid| FINEST_CELL_M * libm::pow(CELL_RATIO, grid as f64));
        Self {
            cells_per_m: cell_m.map(f64::recip),
            rms_m: from_fn(|grid| WEIGHTS[grid] * (roughness.density_m3 * cell_m[grid]).sqrt()),
            keys: from_fn(|grid| mixed(mixed(roughness.seed).wrapping_add(grid as u64))),
        }
    }

    /// Written as plain loops over the grids, which the compiler turns into vectors.
    #[inline(always)]
    pub fn at(&self, position_m: [f64; 2], cells: &mut Cells) -> Ground {
        let (mut within, mut left) = self.within(position_m, cells);
        if left != 0 {
            while left != 0 {
                self.enter(left.trailing_zeros() as usize, position_m, cells);
                left &= left - 1;
            }
            within = self.within(position_m, cells).0;
        }

        let mut parts = [[0.0; GRIDS]; 3];
        for grid in 0..GRIDS {
            let [along, across] = [within[0][grid], within[1][grid]];
            let at = |corner: usize| cells.heights_m[corner][grid];
            let (near, near_slope) = blend(along, at(0), at(1));
            let (far, far_slope) = blend(along, at(2), at(3));
            let (height_m, slope_y) = blend(across, near, far);
            let per_m = self.cells_per_m[grid] as f32;
            parts[0][grid] = height_m;
            parts[1][grid] = blend(across, near_slope, far_slope).0 * per_m;
            parts[2][grid] = slope_y * per_m;
        }
        Ground {
            height_m: sum(parts[0]),
            slope: [sum(parts[1]), sum(parts[2])],
        }
    }

    /// The place within each of `cells` along x and y, and a bit for each that it lies outside.
    #[inline(always)]
    #[allow(
        clippy::needless_range_loop,
        reason = "the index runs through several arrays"
    )]
    fn within(&self, position_m: [f64; 2], cells: &Cells) -> ([[f32; GRIDS]; 2], u64) {
        let (mut within, mut left) = ([[0.0; GRIDS]; 2], 0);
        for grid in 0..GRIDS {
            for axis in 0..2 {
                let share = position_m[axis] * self.cells_per_m[grid] - cells.corner[axis][grid];
                left |= u64::from(!(0.0..1.0).contains(&share)) << grid;
                within[axis][grid] = share as f32;
            }
        }
        (within, left)
    }

    #[inline(never)]
    fn enter(&self, grid: usize, position_m: [f64; 2], cells: &mut Cells) {
        let [x, y] = position_m.map(|at_m| (at_m * self.cells_per_m[grid]).floor());
        (cells.corner[0][grid], cells.corner[1][grid]) = (x, y);
        for (corner, heights_m) in cells.heights_m.iter_mut().enumerate() {
            let x = (x as i64 as u64).wrapping_add(corner as u64 % 2);
            let y = (y as i64 as u64).wrapping_add(corner as u64 / 2);
            let bits = mixed(mixed(self.keys[grid] ^ x) ^ y);
            // Uniform, with a variance of 1.
            let unit = f64::from(bits as i32) * (3f64.sqrt() / f64::from(i32::MAX));
            heights_m[grid] = (unit * self.rms_m[grid]) as f32;
        }
    }
}

/// The value a `share` of the way between two nodes, and its derivative by that share.
#[inline(always)]
fn blend(share: f32, from: f32, to: f32) -> (f32, f32) {
    let ((leaving, fall), (nearing, rise)) = (quarter_sine(1.0 - share), quarter_sine(share));
    (from * leaving + to * nearing, to * rise - from * fall)
}

/// `sin(π/2·x)` within 4e-4, exact at 0 and 1, and its derivative.
#[inline(always)]
fn quarter_sine(x: f32) -> (f32, f32) {
    const FIFTH: f32 = (PI - 3.0) / 2.0;
    const THIRD: f32 = 1.0 - FRAC_PI_2 - FIFTH;
    let square = x * x;
    (
        x * (FRAC_PI_2 + square * (THIRD + square * FIFTH)),
        FRAC_PI_2 + square * (3.0 * THIRD + square * (5.0 * FIFTH)),
    )
}

#[inline(always)]
fn sum([a, b, c, d, e, f, g, h]: [f32; GRIDS]) -> f32 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

/// One step of SplitMix64.
fn mixed(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
