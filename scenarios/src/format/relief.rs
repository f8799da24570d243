//! The keys of `[road]` that make it uneven, and `[[road.bump]]`.

use brakebench_plant::{Bump, Roughness};
use brakebench_text::Error;

use super::keys::{Field, Key, Keys};
use super::road::UNBOUNDED;
use crate::input::tree::Node;

/// Every wheel is tested against every bump at every step.
const MAX_BUMPS: usize = 256;
/// Steeper than this, a hump is a kerb, which a tyre that touches at one point cannot climb.
const STEEPEST_HUMP: f64 = 1.0;

table! {
    /// How uneven a road is.
    pub struct ReliefSpec {
        /// The road's spectral density Gd(n₀) after ISO 8608, in place of a `roughness` class.
        #[serde(skip_serializing_if = "Option::is_none")]
        roughness_m3: Option<f64> = None, 0.0..=1.0;
        /// Humps and potholes.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        bump: Vec<BumpSpec> = Vec::new();
    }
    also {
        /// A class of ISO 8608.
        #[serde(skip_serializing_if = "Option::is_none")]
        roughness: Option<&'static str> = None;
        /// Decides the heights and the variation of friction, in place of the scenario's seed.
        #[serde(skip_serializing_if = "Option::is_none")]
        roughness_seed: Option<u64> = None;
    }
}

table! {
    /// A hump or a pothole, in world coordinates.
    pub struct BumpSpec {
        /// The bump's extent along x, as `[from, to]`. It is required.
        x_m: Option<[f64; 2]> = None;
        /// The bump's extent along y, as `[from, to]`. Without it, the bump crosses the whole road.
        #[serde(skip_serializing_if = "Option::is_none")]
        y_m: Option<[f64; 2]> = None;
        /// The height of a hump or, if it is negative, the depth of a pothole. It is required.
        height_m: f64 = 0.0, -0.5..=0.5;
        /// Whether a run may pass although no wheel reaches the bump.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        optional: bool = false;
    }
    also {
        /// Unique on its road.
        name: String = String::new();
    }
}

impl ReliefSpec {
    pub(crate) fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        keys.describe(&[
            ("roughness", "A roughness class of ISO 8608. `A` is a new motorway and `D` a very poor road."),
            ("roughness_seed", "The seed of the road's heights and of the variation of its friction, in place of `seed`. It keeps the road the same while `seed` varies."),
        ]);
        keys.has_default("roughness", &"none");
        let classes = [&[("none", 0.0)], Roughness::CLASSES.as_slice()].concat();
        self.roughness = keys.choice("roughness", &classes)?.map(|(name, _)| name);
        keys.read(
            "roughness_seed",
            &mut self.roughness_seed,
            &(0..=i64::MAX as u64),
        )?;
        self.read_keys(keys)?;
        keys.either(&["roughness"], &["roughness_m3"])
    }

    /// That of the whole road, under the scenario's `seed`.
    pub(crate) fn seed(&self, seed: u64) -> u64 {
        self.roughness_seed.unwrap_or(seed)
    }

    /// The random part, if there is one, under the scenario's `seed`.
    pub(crate) fn roughness(&self, seed: u64) -> Option<Roughness> {
        let mut classes = Roughness::CLASSES.into_iter();
        let class = classes.find(|(name, _)| Some(*name) == self.roughness);
        let density_m3 = self.roughness_m3.or(class.map(|(_, mean_m3)| mean_m3))?;
        let seed = self.seed(seed);
        (density_m3 > 0.0).then_some(Roughness { density_m3, seed })
    }

    pub(crate) fn bumps(&self) -> Vec<Bump> {
        let bumps = self.bump.iter().filter_map(|bump| {
            Some(Bump {
                x_m: bump.x_m?,
                y_m: bump.y_m.unwrap_or(UNBOUNDED),
                height_m: bump.height_m,
            })
        });
        bumps.collect()
    }
}

impl BumpSpec {
    fn read(name: &str, keys: &mut Keys<'_>, _earlier: &[Self]) -> Result<Self, Error> {
        let mut bump = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        bump.read_keys(keys)?;
        keys.finish()?;
        let Some([from, to]) = bump.x_m.filter(|_| keys.table.has("height_m")) else {
            return Err(keys.error(&[], format!("the bump `{name}` needs `x_m` and `height_m`")));
        };
        let shortest_m = std::f64::consts::PI * bump.height_m / STEEPEST_HUMP;
        if to - from < shortest_m {
            let cause = format!(
                "the bump `{name}` is too steep for a tyre that touches at one point; \
                 at this height it must be {:.2} m long or more",
                (shortest_m * 100.0).ceil() / 100.0
            );
            return Err(keys.error(&["x_m", "height_m"], cause));
        }
        Ok(bump)
    }
}

named_list!(BumpSpec, MAX_BUMPS, "bumps");
