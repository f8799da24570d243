//! The Magic Formula coefficients that the simulation uses.

use std::sync::LazyLock;

/// Values by name. Setting up a car looks up a thousand, so the hash is a quick one.
pub type Coefficients = std::collections::HashMap<&'static str, f64, QuickHash>;
type QuickHash = rapidhash::fast::GlobalState;

/// Which set of equations the coefficients belong to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    /// MF 5.2 and PAC2002.
    Mf52,
    /// MF 6.1 and 6.2.
    Mf61,
}

/// The side of the car on which coefficients apply as written. The other side is mirrored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Left.
    Left,
    /// Right.
    Right,
}

/// A Magic Formula tyre in ISO axes and SI units.
#[derive(Clone, Debug, PartialEq)]
pub struct MagicFormula {
    /// Which equations apply.
    pub version: Version,
    /// Where it was measured.
    pub side: Side,
    /// The values that were given, by their upper-case `.tir` names, all among [`Self::NAMES`].
    pub given: Coefficients,
}

/// How relaxation lengths vary with load.
pub(super) struct RelaxationCoefficients {
    pub x_m_per_n: [f64; 2],
    pub x_exponent: f64,
    pub y_m: f64,
    pub y_knee_n: f64,
}

impl MagicFormula {
    /// Every name that has an effect.
    #[rustfmt::skip]
    pub const NAMES: &[&str] = &[
        "FNOMIN", "FZMAX", "UNLOADED_RADIUS", "INFLPRES", "NOMPRES", "LONGVL", "LMUV",
        "LONGITUDINAL_STIFFNESS", "LATERAL_STIFFNESS",
        "PCFX1", "PCFX2", "PCFX3", "PCFY1", "PCFY2", "PCFY3",
        "LFZO", "LCX", "LMUX", "LEX", "LKX", "LHX", "LVX", "LGAX", "LXAL", "LSGKP",
        "LCY", "LMUY", "LEY", "LKY", "LKYC", "LHY", "LVY", "LGAY", "LYKA", "LVYKA", "LSGAL",
        "PCX1", "PDX1", "PDX2", "PDX3", "PEX1", "PEX2", "PEX3", "PEX4", "PKX1", "PKX2", "PKX3",
        "PHX1", "PHX2", "PVX1", "PVX2", "PPX1", "PPX2", "PPX3", "PPX4",
        "RBX1", "RBX2", "RBX3", "RCX1", "REX1", "REX2", "RHX1", "PTX1", "PTX2", "PTX3",
        "PCY1", "PDY1", "PDY2", "PDY3", "PEY1", "PEY2", "PEY3", "PEY4", "PEY5",
        "PKY1", "PKY2", "PKY3", "PKY4", "PKY5", "PKY6", "PKY7", "PHY1", "PHY2", "PHY3",
        "PVY1", "PVY2", "PVY3", "PVY4", "PPY1", "PPY2", "PPY3", "PPY4", "PPY5",
        "RBY1", "RBY2", "RBY3", "RBY4", "RCY1", "REY1", "REY2", "RHY1", "RHY2",
        "RVY1", "RVY2", "RVY3", "RVY4", "RVY5", "RVY6", "PTY1", "PTY2",
        "LTR", "LRES", "LGAZ", "LKZC", "LS", "PPZ1", "PPZ2", "SSZ1", "SSZ2", "SSZ3", "SSZ4",
        "QBZ1", "QBZ2", "QBZ3", "QBZ4", "QBZ5", "QBZ9", "QBZ10", "QCZ1",
        "QDZ1", "QDZ2", "QDZ3", "QDZ4", "QDZ6", "QDZ7", "QDZ8", "QDZ9", "QDZ10", "QDZ11",
        "QEZ1", "QEZ2", "QEZ3", "QEZ4", "QEZ5", "QHZ1", "QHZ2", "QHZ3", "QHZ4",
        "VERTICAL_STIFFNESS", "BREFF", "DREFF", "FREFF",
        "BELT_MASS", "BELT_IYY", "FREQ_LONG", "FREQ_WINDUP", "DAMP_LONG", "DAMP_WINDUP",
    ];

    /// `name` as [`Self::NAMES`] holds it, if it is among them.
    pub fn known(name: &str) -> Option<&'static str> {
        static KNOWN: LazyLock<std::collections::HashSet<&str, QuickHash>> =
            LazyLock::new(|| MagicFormula::NAMES.iter().copied().collect());
        KNOWN.get(name).copied()
    }

    /// Whether the coefficient `name` scales others, and so is 1 unless given.
    pub fn is_scale_factor(name: &str) -> bool {
        name.starts_with('L') && !name.ends_with("STIFFNESS") && !["LONGVL", "LMUV"].contains(&name)
    }

    /// Whether `name` leaves the shape of the built-in tyre's upright curves alone, so that it can
    /// be given without a full set: a scale factor, or a term of a further effect.
    pub fn adds_to_built_in(name: &str) -> bool {
        const CAMBER: [&str; 6] = ["PDX3", "PDY3", "PKY3", "PHY3", "PVY3", "PVY4"];
        const STARTS: [&str; 7] = ["Q", "SSZ", "BELT", "FREQ", "DAMP", "VERTICAL", "LMUV"];
        Self::is_scale_factor(name)
            || CAMBER.contains(&name)
            || name == "LONGVL"
            || name.ends_with("REFF")
            || STARTS.iter().any(|start| name.starts_with(start))
    }

    /// The value of `name`, or what an absent one stands for.
    #[inline(never)]
    pub fn get(&self, name: &str) -> f64 {
        debug_assert!(Self::NAMES.contains(&name), "{name} is no coefficient");
        self.given.get(name).copied().unwrap_or_else(|| match name {
            "PKY4" => 2.0,
            "INFLPRES" => self.get("NOMPRES"),
            "LONGVL" => 16.7,
            "FZMAX" => f64::INFINITY,
            name if Self::is_scale_factor(name) => 1.0,
            _ => 0.0,
        })
    }

    /// The load at which the load increment is zero.
    pub fn nominal_load_n(&self) -> f64 {
        self.get("FNOMIN") * self.get("LFZO")
    }

    /// How far the inflation pressure is above the nominal one, as a share of it. MF 5.2 has none.
    pub(super) fn pressure_increment(&self) -> f64 {
        match self.version {
            Version::Mf52 => 0.0,
            Version::Mf61 => self.get("INFLPRES") / self.get("NOMPRES") - 1.0,
        }
    }

    /// Friction is divided by one plus this times the speed of sliding.
    pub fn sliding_loss_per_mps(&self) -> f64 {
        match self.get("LMUV") {
            0.0 => 0.0,
            loss => loss / self.get("LONGVL"),
        }
    }

    /// Whether MF 5.2 relaxation coefficients are given, longitudinal and lateral.
    pub(super) fn has_relaxation_coefficients(&self) -> [bool; 2] {
        let given = |name| self.get(name) > 0.0;
        [given("PTX1"), given("PTY1") && given("PTY2")]
    }

    /// The MF 5.2 relaxation lengths. The built-in tyre stands in for what is not given.
    pub(super) fn relaxation_coefficients(&self) -> RelaxationCoefficients {
        static TYPICAL: LazyLock<MagicFormula> = LazyLock::new(|| MagicFormula::built_in(1.0));
        let source = |given| if given { self } else { &*TYPICAL };
        let [x, y] = self.has_relaxation_coefficients().map(source);
        let radius_m = source(self.get("UNLOADED_RADIUS") > 0.0).get("UNLOADED_RADIUS");
        RelaxationCoefficients {
            x_m_per_n: ["PTX1", "PTX2"]
                .map(|name| radius_m * x.get(name) * x.get("LSGKP") / self.get("FNOMIN")),
            x_exponent: -x.get("PTX3"),
            y_m: radius_m * y.get("PTY1") * y.get("LFZO") * y.get("LSGAL"),
            y_knee_n: y.get("PTY2") * self.nominal_load_n(),
        }
    }

    /// The tyre of the standard rig, sized for a car of `mass_kg`.
    pub fn built_in(mass_kg: f64) -> Self {
        #[rustfmt::skip]
        let given = [
            ("FNOMIN", 4000.0 * mass_kg / 1450.0), ("UNLOADED_RADIUS", 0.31),
            ("PCX1", 1.6), ("PDX1", 1.05), ("PDX2", -0.08), ("PEX1", 0.5), ("PKX1", 25.0),
            ("RBX1", 12.0), ("RBX2", 10.0), ("RCX1", 1.0), ("PTX1", 0.5),
            ("PCY1", 1.35), ("PDY1", 1.0), ("PDY2", -0.12), ("PEY1", -0.5), ("PKY1", -15.0), ("PKY2", 1.0),
            ("RBY1", 9.0), ("RBY2", 8.0), ("RCY1", 1.02), ("PTY1", 1.8), ("PTY2", 1.8),
        ];
        Self {
            version: Version::Mf52,
            side: Side::Left,
            given: given.into_iter().collect(),
        }
    }

    /// A tyre from `[B, C, D, E]` per direction, with forces in proportion to load.
    pub fn from_bcde(x: [f64; 4], y: [f64; 4], nominal_load_n: f64) -> Self {
        // So far below its knee, cornering stiffness is linear in load to within 1e-5.
        const KNEE: f64 = 1000.0;
        let stiffness = |[b, c, d, _]: [f64; 4]| b * c * d;
        #[rustfmt::skip]
        let given = [
            ("FNOMIN", nominal_load_n),
            ("PCX1", x[1]), ("PDX1", x[2]), ("PEX1", x[3]), ("PKX1", stiffness(x)),
            ("PCY1", y[1]), ("PDY1", y[2]), ("PEY1", y[3]), ("PKY1", -stiffness(y) * KNEE / 2.0), ("PKY2", KNEE),
        ];
        Self {
            version: Version::Mf52,
            side: Side::Left,
            given: given.into_iter().collect(),
        }
    }
}
