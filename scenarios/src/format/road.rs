//! `[road]` and `[[road.patch]]`.

use brakebench_plant::{Patch, Road, SideWind, Surface};
use brakebench_text::{Error, did_you_mean};
use serde::{Serialize, Serializer, ser::SerializeMap};

use super::keys::{Field, Key, Keys, Range, Section, number};
use super::schema::{self, Schema};
use crate::ReliefSpec;
use crate::input::tree::{Node, Value};

/// Every wheel is tested against every patch at every step.
const MAX_PATCHES: usize = 256;

/// Farther than an hour at top speed.
const FARTHEST_M: f64 = 1e9;
const VARIATION_PERCENT: Range = 0.0..=50.0;
pub(super) const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

table! {
    /// The `[road]` table.
    pub struct RoadSpec {
        /// The gradient along the world's x axis, positive uphill.
        grade_percent: f64 = 0.0, -100.0..=100.0;
        /// The gradient along the world's y axis, positive where the road rises to the left.
        bank_percent: f64 = 0.0, -100.0..=100.0;
        /// The standard deviation of friction over its mean, along and across the road, over
        /// lengths of 1 to 10 m.
        mu_variation_percent: f64 = 0.0, VARIATION_PERCENT;
        /// The density of the air.
        air_density_kgpm3: f64 = 1.2, 0.0..=2.0;
        /// The speed of a steady wind, positive where it blows to the left, towards the world's +y.
        side_wind_mps: f64 = 0.0, -60.0..=60.0;
        /// Where along x the wind blows, as `[from, to]`. Without it, the wind blows everywhere.
        #[serde(skip_serializing_if = "Option::is_none")]
        side_wind_x_m: Option<[f64; 2]> = None;
        /// Rectangles of another surface. Where they overlap, the later one applies.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        patch: Vec<PatchSpec> = Vec::new();
    }
    also {
        /// What lies outside every patch.
        #[serde(flatten)]
        surface: SurfaceSpec = SurfaceSpec::default();
        /// How uneven it is.
        #[serde(flatten)]
        relief: ReliefSpec = ReliefSpec::default();
    }
}

table! {
    /// A rectangle of another surface, in world coordinates.
    pub struct PatchSpec {
        /// The patch's extent along x, as `[from, to]`. Without it, the patch is endless along x.
        #[serde(skip_serializing_if = "Option::is_none")]
        x_m: Option<[f64; 2]> = None;
        /// The patch's extent along y, as `[from, to]`. Without it, the patch is endless along y.
        #[serde(skip_serializing_if = "Option::is_none")]
        y_m: Option<[f64; 2]> = None;
        /// How much the patch's friction varies. Without it, the road's figure applies.
        #[serde(skip_serializing_if = "Option::is_none")]
        mu_variation_percent: Option<f64> = None, VARIATION_PERCENT;
        /// Whether a run may pass although no wheel reaches the patch.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        optional: bool = false;
        /// Whether the car must be braking already when it comes on to the patch, or leaves the one that it starts on.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        under_braking: bool = false;
    }
    also {
        /// Unique on its road.
        name: String = String::new();
        /// What it is made of.
        #[serde(flatten)]
        surface: SurfaceSpec = SurfaceSpec::default();
    }
}

/// A surface, by name or by its figures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceSpec {
    /// Its name, unless `mu` was given.
    pub name: Option<&'static str>,
    /// Its figures, but for their variation, which the road or the patch gives.
    pub values: Surface,
}

impl RoadSpec {
    /// Whether a bank or a wind acts across the world's x axis.
    pub fn pushes_sideways(&self) -> bool {
        self.bank_percent != 0.0 || self.side_wind_mps != 0.0
    }

    /// Where along x a wind blows that does not blow everywhere.
    pub fn wind_zone_m(&self) -> Option<[f64; 2]> {
        self.side_wind_x_m.filter(|_| self.side_wind_mps != 0.0)
    }

    /// The highest `mu_variation_percent` of the road and its patches.
    pub fn most_variation_percent(&self) -> f64 {
        let own = self
            .patch
            .iter()
            .filter_map(|patch| patch.mu_variation_percent);
        own.fold(self.mu_variation_percent, f64::max)
    }

    pub(crate) fn build(&self, seed: u64) -> Road {
        let varying = |surface: &SurfaceSpec, own_percent: Option<f64>| Surface {
            mu_variation_percent: own_percent.unwrap_or(self.mu_variation_percent),
            ..surface.values
        };
        let patches = self.patch.iter().map(|patch| Patch {
            surface: varying(&patch.surface, patch.mu_variation_percent),
            x_m: patch.x_m.unwrap_or(UNBOUNDED),
            y_m: patch.y_m.unwrap_or(UNBOUNDED),
        });
        Road {
            surface: varying(&self.surface, None),
            patches: patches.collect(),
            grade_percent: self.grade_percent,
            bank_percent: self.bank_percent,
            friction_seed: self.relief.seed(seed),
            roughness: self.relief.roughness(seed),
            bumps: self.relief.bumps(),
            air_density_kgpm3: self.air_density_kgpm3,
            side_wind: (self.side_wind_mps != 0.0).then(|| SideWind {
                speed_mps: self.side_wind_mps,
                x_m: self.side_wind_x_m.unwrap_or(UNBOUNDED),
            }),
        }
    }
}

impl Section for RoadSpec {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        // It is applied once the model is known.
        super::standard_road::is_standard(keys)?;
        self.surface.read_keys(keys)?;
        self.relief.read(keys)?;
        self.read_keys(keys)?;
        // Without a friction of its own, a patch on snow could mean the snow's or the tyre's.
        for patch in self
            .patch
            .iter()
            .filter(|_| self.surface.values.mu.is_some())
        {
            let (name, place) = (&patch.name, format!("patch.{}", patch.name));
            let has = |key| keys.table.find(&format!("{place}.{key}")).is_some();
            if !has("surface") && !has("mu") {
                let cause = format!(
                    "the patch `{name}` needs `surface` or `mu`, because a patch does not inherit the friction of the road"
                );
                return Err(keys.error(&[&place], cause));
            }
        }
        Ok(())
    }
}

impl Default for SurfaceSpec {
    fn default() -> Self {
        let (name, values) = Surface::NAMED[0];
        let name = Some(name);
        Self { name, values }
    }
}

impl SurfaceSpec {
    fn read_keys(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        keys.describe(&[(
            "surface",
            "A named surface, which sets `mu`, `stiffness` and `plough`. Give either this or `mu`.",
        )]);
        keys.has_default("surface", &self.name);
        if let Some((name, values)) = keys.choice("surface", &Surface::NAMED)? {
            (self.name, self.values) = (Some(name), values);
        }
        read_fields!(
            keys,
            &mut self.values,
            Surface {
                mu: 0.01..=3.0,
                stiffness: 0.01..=10.0,
                plough: 0.0..=2.0,
                water_mm: 0.0..=20.0,
            } but mu_variation_percent
        );
        if keys.table.has("mu") {
            self.name = None;
        }
        keys.either(&["surface"], &["mu"])
    }
}

/// A named surface keeps its own figures to itself, so that editing the name changes them all.
impl Serialize for SurfaceSpec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let named = Surface::NAMED
            .into_iter()
            .find(|(name, _)| Some(*name) == self.name);
        let mut map = serializer.serialize_map(None)?;
        match (named, self.values.mu) {
            (Some((name, _)), _) => map.serialize_entry("surface", name)?,
            (None, Some(mu)) => map.serialize_entry("mu", &mu)?,
            (None, None) => {}
        }
        if named.is_none_or(|(_, own)| own.stiffness != self.values.stiffness) {
            map.serialize_entry("stiffness", &self.values.stiffness)?;
        }
        if named.is_none_or(|(_, own)| own.plough != self.values.plough) {
            map.serialize_entry("plough", &self.values.plough)?;
        }
        if self.values.water_mm != 0.0 {
            map.serialize_entry("water_mm", &self.values.water_mm)?;
        }
        map.end()
    }
}

impl PatchSpec {
    fn read(name: &str, keys: &mut Keys<'_>, earlier: &[Self]) -> Result<Self, Error> {
        let mut patch = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        patch.surface.read_keys(keys)?;
        patch.read_keys(keys)?;
        keys.finish()?;
        // Most likely a misspelt name, which must not cover the whole road unnoticed.
        if patch.x_m.is_none() && patch.y_m.is_none() {
            let hint = did_you_mean(name, earlier.iter().map(|other| &other.name));
            let cause = format!(
                "the patch `{name}` has no `x_m` or `y_m`, and no patch of that name is inherited{hint}"
            );
            return Err(keys.error(&[], cause));
        }
        if ![
            "surface",
            "mu",
            "stiffness",
            "plough",
            "water_mm",
            "mu_variation_percent",
        ]
        .iter()
        .any(|key| keys.table.has(key))
        {
            return Err(keys.error(&[], format!("the patch `{name}` needs `surface` or `mu`")));
        }
        Ok(patch)
    }
}

named_list!(PatchSpec, MAX_PATCHES, "patches");

impl Field for Option<[f64; 2]> {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        let ends = match &node.value {
            Value::List(ends) if ends.len() == 2 => ends,
            _ => return Err(node.expected(key, "`[from, to]`")),
        };
        let end = |index: usize| number(&ends[index], key, &(-FARTHEST_M..=FARTHEST_M));
        let (from, to) = (end(0)?, end(1)?);
        if from >= to {
            let cause = format!("`{key}` must run from low to high, not from {from} to {to}");
            return Err(node.origin.error(cause));
        }
        *self = Some([from, to]);
        Ok(())
    }

    fn schema(&self, (): &()) -> Schema {
        schema::pair([&(-FARTHEST_M..=FARTHEST_M); 2])
    }
}
