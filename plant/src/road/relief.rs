//! The height of the road under each wheel.
//!
//! Wheels look up different places, which lanes cannot share, so this runs car by car.

use std::f64::consts::{PI, TAU};

use super::Road;
use super::roughness::{Cells, Grids};
use crate::lanes::Lanes;

/// The sides of a bump are rounded off over about half a tyre's width.
const SIDE_M: f64 = 0.1;

/// A bump or a pothole, across a rectangle of the road.
#[derive(Clone, Debug, PartialEq)]
pub struct Bump {
    /// From and to along x; finite.
    pub x_m: [f64; 2],
    /// From and to along y.
    pub y_m: [f64; 2],
    /// Positive: the top of a cosine hump. Negative: the floor of a pothole with sharp edges.
    pub height_m: f64,
}

/// The road at one point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ground {
    /// Above the plane of the grade.
    pub height_m: f32,
    /// Rise over run along world x and y.
    pub slope: [f32; 2],
}

/// A road's roughness and bumps, as the wheels of one car meet them.
pub struct Relief {
    grids: Option<Grids>,
    cells: [Cells; 4],
    bumps: Vec<Bump>,
    wheel_radius_m: f64,
}

impl Relief {
    /// The relief of `road`. Small potholes are bridged by wheels of this radius.
    pub fn new(road: &Road, wheel_radius_m: f64) -> Self {
        Self {
            grids: road.roughness.map(Grids::new),
            cells: [Cells::UNKNOWN; 4],
            bumps: road.bumps.clone(),
            wheel_radius_m,
        }
    }

    /// The road at a world position. It is the same for every `wheel`, from 0 to 3, but is found
    /// sooner near the place that the same wheel last asked for.
    #[inline(always)]
    pub fn at(&mut self, wheel: usize, position_m: [f64; 2]) -> Ground {
        let mut ground = match &self.grids {
            Some(grids) => grids.at(position_m, &mut self.cells[wheel]),
            None => Ground::default(),
        };
        for bump in &self.bumps {
            let covers = |[from, to]: [f64; 2], at: f64| from < at && at < to;
            if covers(bump.x_m, position_m[0]) && covers(bump.y_m, position_m[1]) {
                bump.add_to(&mut ground, position_m, self.wheel_radius_m);
            }
        }
        ground
    }

    /// Height, slope along x and slope along y under four wheels, placed from `centre_m`.
    #[inline(never)]
    pub(crate) fn under(
        &mut self,
        lanes: impl Lanes,
        centre_m: [f64; 2],
        [x_m, y_m]: [[f32; 4]; 2],
    ) -> [[f32; 4]; 3] {
        let mut found = [[0.0; 4]; 3];
        lanes.vectorize(
            #[inline(always)]
            || {
                for wheel in 0..4 {
                    let [x_m, y_m] = [f64::from(x_m[wheel]), f64::from(y_m[wheel])];
                    let ground = self.at(wheel, [centre_m[0] + x_m, centre_m[1] + y_m]);
                    found[0][wheel] = ground.height_m;
                    [found[1][wheel], found[2][wheel]] = ground.slope;
                }
            },
        );
        found
    }
}

impl Bump {
    #[inline(never)]
    fn add_to(&self, ground: &mut Ground, [x_m, y_m]: [f64; 2], wheel_radius_m: f64) {
        let ((height_m, slope), (share, share_per_m)) =
            (self.profile(x_m, wheel_radius_m), self.side(y_m));
        ground.height_m += (height_m * share) as f32;
        ground.slope[0] += (slope * share) as f32;
        ground.slope[1] += (height_m * share_per_m) as f32;
    }

    /// Height and slope along x.
    fn profile(&self, x_m: f64, wheel_radius_m: f64) -> (f64, f64) {
        let [from, to] = self.x_m;
        if self.height_m >= 0.0 {
            let (sin, cos) = libm::sincos(TAU * (x_m - from) / (to - from));
            return (
                self.height_m * (1.0 - cos) / 2.0,
                self.height_m * sin * PI / (to - from),
            );
        }
        // The wheel pivots on the nearer edge until it meets the floor.
        let past_edge_m = from_nearer(self.x_m, x_m);
        let pivoting_m = -past_edge_m * past_edge_m / (2.0 * wheel_radius_m);
        if pivoting_m > self.height_m {
            (pivoting_m, -past_edge_m / wheel_radius_m)
        } else {
            (self.height_m, 0.0)
        }
    }

    /// The share of the height that is left near a side, and its slope along y.
    fn side(&self, y_m: f64) -> (f64, f64) {
        let past_edge_m = from_nearer(self.y_m, y_m);
        let depth = (past_edge_m.abs() / SIDE_M).min(1.0);
        (
            depth * depth * (3.0 - 2.0 * depth),
            (6.0 * depth * (1.0 - depth) / SIDE_M).copysign(past_edge_m),
        )
    }
}

/// `at` less the nearer end.
fn from_nearer([from, to]: [f64; 2], at: f64) -> f64 {
    if at - from < to - at {
        at - from
    } else {
        at - to
    }
}
