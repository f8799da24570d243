//! When a moving car has come to rest.

/// A car has been under way once it passes this, so settling on a grade is no stop.
pub const UNDER_WAY_MPS: f64 = 0.5;
const AT_REST_MPS: f64 = 0.01;
/// Rocking back on its tyres, a car can pass through rest between two rows, but no faster than this.
const ROCKING_MPS: f64 = 0.25;

/// Watches a car's speed, row by row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rest {
    under_way: bool,
    last_vx_mps: f64,
}

impl Rest {
    /// Whether the car has been under way.
    pub fn has_moved(&self) -> bool {
        self.under_way
    }

    /// Whether the car, having moved, is now at rest.
    pub fn reached(&mut self, speed_mps: f64, vx_mps: f64) -> bool {
        let reversed = vx_mps * std::mem::replace(&mut self.last_vx_mps, vx_mps) < 0.0;
        self.under_way |= speed_mps > UNDER_WAY_MPS;
        self.under_way && (speed_mps < AT_REST_MPS || (reversed && speed_mps < ROCKING_MPS))
    }
}
