//! The parts of a car that can fail.

use brakebench_plant::CircuitSplit::{self, Diagonal, FrontRear};
use brakebench_text::{Error, did_you_mean};

use super::FaultKind;
use crate::format::keys::Keys;

/// A family of parts, whose members are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The four wheel speeds, then yaw rate, ax, ay, steering wheel and master pressure, then
    /// four clamp forces, four wheel pressures and the ground speed.
    Sensor,
    /// There is one.
    Controller,
    /// By wheel.
    Inlet,
    /// By wheel.
    Outlet,
    /// By circuit.
    Isolation,
    /// By circuit.
    Pump,
    /// By circuit.
    Circuit,
    /// By wheel.
    Brake,
    /// By wheel.
    Wheel,
    /// Electromechanical, by wheel.
    Caliper,
}

/// Where a fault is: some members of one family of parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultTarget {
    /// Its name in scenario files.
    pub name: &'static str,
    /// The family.
    pub part: Part,
    /// One bit per member.
    members: u32,
    /// For a circuit that is named by its wheels: the split that has it.
    pub(super) split: Option<CircuitSplit>,
    /// For sensors of one unit: the keys of an error in that unit, and of its growth.
    pub(super) unit_keys: Option<[&'static str; 2]>,
}

const WHEEL_SENSORS: u32 = 0b1111;
const BUS_SENSORS: u32 = 0b1111 << 4 | 1 << 17;

macro_rules! sensor {
    ($name:literal, $members:expr, $unit:literal) => {
        FaultTarget {
            unit_keys: Some([concat!("size_", $unit), concat!("rate_", $unit, "_per_s")]),
            ..FaultTarget::new($name, Part::Sensor, $members)
        }
    };
}

impl FaultTarget {
    /// Every target.
    pub const ALL: &[Self] = &[
        sensor!("wheel_speed_fl", 1, "mps"),
        sensor!("wheel_speed_fr", 1 << 1, "mps"),
        sensor!("wheel_speed_rl", 1 << 2, "mps"),
        sensor!("wheel_speed_rr", 1 << 3, "mps"),
        sensor!("wheel_speeds", WHEEL_SENSORS, "mps"),
        sensor!("yaw_rate", 1 << 4, "degps"),
        sensor!("ax", 1 << 5, "mps2"),
        sensor!("ay", 1 << 6, "mps2"),
        Self::new("inertial", Part::Sensor, 0b111 << 4),
        sensor!("steering_wheel", 1 << 7, "deg"),
        sensor!("master_pressure", 1 << 8, "bar"),
        sensor!("clamp_force_fl", 1 << 9, "n"),
        sensor!("clamp_force_fr", 1 << 10, "n"),
        sensor!("clamp_force_rl", 1 << 11, "n"),
        sensor!("clamp_force_rr", 1 << 12, "n"),
        sensor!("wheel_pressure_fl", 1 << 13, "bar"),
        sensor!("wheel_pressure_fr", 1 << 14, "bar"),
        sensor!("wheel_pressure_rl", 1 << 15, "bar"),
        sensor!("wheel_pressure_rr", 1 << 16, "bar"),
        sensor!("ground_speed", 1 << 17, "mps"),
        Self::new("controller", Part::Controller, 1),
        Self::new("inlet_fl", Part::Inlet, 1),
        Self::new("inlet_fr", Part::Inlet, 1 << 1),
        Self::new("inlet_rl", Part::Inlet, 1 << 2),
        Self::new("inlet_rr", Part::Inlet, 1 << 3),
        Self::new("outlet_fl", Part::Outlet, 1),
        Self::new("outlet_fr", Part::Outlet, 1 << 1),
        Self::new("outlet_rl", Part::Outlet, 1 << 2),
        Self::new("outlet_rr", Part::Outlet, 1 << 3),
        Self::new("isolation_1", Part::Isolation, 1),
        Self::new("isolation_2", Part::Isolation, 1 << 1),
        Self::new("isolation_fl_rr", Part::Isolation, 1).of(Diagonal),
        Self::new("isolation_fr_rl", Part::Isolation, 1 << 1).of(Diagonal),
        Self::new("isolation_front", Part::Isolation, 1).of(FrontRear),
        Self::new("isolation_rear", Part::Isolation, 1 << 1).of(FrontRear),
        Self::new("pump", Part::Pump, 0b11),
        Self::new("pump_1", Part::Pump, 1),
        Self::new("pump_2", Part::Pump, 1 << 1),
        Self::new("pump_fl_rr", Part::Pump, 1).of(Diagonal),
        Self::new("pump_fr_rl", Part::Pump, 1 << 1).of(Diagonal),
        Self::new("pump_front", Part::Pump, 1).of(FrontRear),
        Self::new("pump_rear", Part::Pump, 1 << 1).of(FrontRear),
        Self::new("circuit_1", Part::Circuit, 1),
        Self::new("circuit_2", Part::Circuit, 1 << 1),
        Self::new("circuit_fl_rr", Part::Circuit, 1).of(Diagonal),
        Self::new("circuit_fr_rl", Part::Circuit, 1 << 1).of(Diagonal),
        Self::new("circuit_front", Part::Circuit, 1).of(FrontRear),
        Self::new("circuit_rear", Part::Circuit, 1 << 1).of(FrontRear),
        Self::new("brake_fl", Part::Brake, 1),
        Self::new("brake_fr", Part::Brake, 1 << 1),
        Self::new("brake_rl", Part::Brake, 1 << 2),
        Self::new("brake_rr", Part::Brake, 1 << 3),
        Self::new("brakes_front", Part::Brake, 0b0011),
        Self::new("brakes_rear", Part::Brake, 0b1100),
        Self::new("brakes", Part::Brake, 0b1111),
        Self::new("wheel_fl", Part::Wheel, 1),
        Self::new("wheel_fr", Part::Wheel, 1 << 1),
        Self::new("wheel_rl", Part::Wheel, 1 << 2),
        Self::new("wheel_rr", Part::Wheel, 1 << 3),
        Self::new("caliper_fl", Part::Caliper, 1),
        Self::new("caliper_fr", Part::Caliper, 1 << 1),
        Self::new("caliper_rl", Part::Caliper, 1 << 2),
        Self::new("caliper_rr", Part::Caliper, 1 << 3),
        Self::new("calipers", Part::Caliper, 0b1111),
    ];

    const fn new(name: &'static str, part: Part, members: u32) -> Self {
        Self {
            name,
            part,
            members,
            split: None,
            unit_keys: None,
        }
    }

    const fn of(self, split: CircuitSplit) -> Self {
        Self {
            split: Some(split),
            ..self
        }
    }

    /// The names of both members of its family on a car with this `split`.
    pub(super) fn names_under(self, split: CircuitSplit) -> Vec<&'static str> {
        let is_there = |other: &&Self| other.part == self.part && other.split == Some(split);
        Vec::from_iter(Self::ALL.iter().filter(is_there).map(|other| other.name))
    }

    /// Whether it includes this member of its family.
    pub fn has(self, member: usize) -> bool {
        self.members >> member & 1 == 1
    }

    /// The true signals whose readings it spoils.
    pub fn sensed_signals(self) -> impl Iterator<Item = &'static str> {
        const SIGNALS: [&str; 18] = [
            "wheel_speed_fl_mps",
            "wheel_speed_fr_mps",
            "wheel_speed_rl_mps",
            "wheel_speed_rr_mps",
            "yaw_rate_degps",
            "ax_mps2",
            "ay_mps2",
            "steering_wheel_deg",
            "master_pressure_bar",
            "clamp_force_fl_n",
            "clamp_force_fr_n",
            "clamp_force_rl_n",
            "clamp_force_rr_n",
            "pressure_fl_bar",
            "pressure_fr_bar",
            "pressure_rl_bar",
            "pressure_rr_bar",
            "vx_mps",
        ];
        let members =
            (0..SIGNALS.len()).filter(move |&member| self.part == Part::Sensor && self.has(member));
        members.map(|member| SIGNALS[member])
    }

    pub(super) fn is_wheel_sensor(self) -> bool {
        self.part == Part::Sensor && self.members & WHEEL_SENSORS != 0
    }

    /// The other sensors are wired to the ECU, and send no messages.
    pub(super) fn is_on_bus(self) -> bool {
        self.part == Part::Sensor && self.members & BUS_SENSORS != 0
    }

    pub(super) fn read(keys: &mut Keys<'_>, kind: FaultKind) -> Result<Self, Error> {
        let mut given = kind.default_target().map(str::to_owned);
        keys.read("target", &mut given, &())?;
        let suited = || Self::ALL.iter().filter(|target| kind.suits(**target));
        keys.offers("target", &mut suited().map(|target| target.name));
        let is_given = |target: &&Self| {
            (given.as_deref()).is_some_and(|given| target.name.eq_ignore_ascii_case(given))
        };
        suited().find(is_given).copied().ok_or_else(|| {
            let names: Vec<_> = suited().map(|target| target.name).collect();
            let (kind, listed) = (kind.name(), names.join("`, `"));
            let cause = match &given {
                None => format!("the fault `{kind}` needs a `target`: one of `{listed}`"),
                Some(given) if Self::ALL.iter().any(|target| is_given(&target)) => {
                    format!("the fault `{kind}` cannot happen to `{given}`, only to `{listed}`")
                }
                Some(given) => {
                    let hint = did_you_mean(given, names);
                    format!("the fault `{kind}` has no target `{given}`{hint}")
                }
            };
            keys.error(&["target"], cause)
        })
    }
}
