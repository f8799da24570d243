//! What can go wrong, where, and the key that says how badly.

use super::{FaultTarget, Part};
use crate::format::keys::Range;

/// What goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// A sensor reads zero; a wheel gives no edges.
    Dropout,
    /// A sensor keeps its last reading.
    Freeze,
    /// Single readings are off by the size.
    Spikes,
    /// Every reading is off by the size.
    Bias,
    /// The error grows by the size each second.
    Drift,
    /// Readings are multiplied by the size.
    Gain,
    /// Readings have the wrong sign.
    ReversedSign,
    /// More white noise, whose standard deviation is the size.
    Noise,
    /// As many neighbouring teeth as the size give no edge.
    MissingTooth,
    /// Messages arrive later by the size, in milliseconds.
    LateMessages,
    /// The size is the share of messages that never arrive.
    LostMessages,
    /// The size is the share of ticks in which the controller does not run.
    SkippedTicks,
    /// A valve stays at the size as its opening, or else where it was.
    StuckValve,
    /// A valve closes no further than the size.
    LeakingValve,
    /// The pump's flow is multiplied by the size.
    WeakPump,
    /// The pump does not run.
    DeadPump,
    /// A circuit holds no pressure, from the pedal or the pump.
    FailedCircuit,
    /// Brake torque is multiplied by the size.
    PadFade,
    /// A wheel's radius is multiplied by the size.
    SpareWheel,
}

/// The key that holds a fault's size.
pub(super) struct Size {
    pub key: &'static str,
    pub range: Range,
    pub default: Option<f64>,
}

impl FaultKind {
    /// Each kind with its name in scenario files.
    pub const ALL: [(&'static str, Self); 19] = [
        ("dropout", Self::Dropout),
        ("freeze", Self::Freeze),
        ("spikes", Self::Spikes),
        ("bias", Self::Bias),
        ("drift", Self::Drift),
        ("gain", Self::Gain),
        ("reversed-sign", Self::ReversedSign),
        ("noise", Self::Noise),
        ("missing-tooth", Self::MissingTooth),
        ("late-messages", Self::LateMessages),
        ("lost-messages", Self::LostMessages),
        ("skipped-ticks", Self::SkippedTicks),
        ("stuck-valve", Self::StuckValve),
        ("leaking-valve", Self::LeakingValve),
        ("weak-pump", Self::WeakPump),
        ("dead-pump", Self::DeadPump),
        ("failed-circuit", Self::FailedCircuit),
        ("pad-fade", Self::PadFade),
        ("spare-wheel", Self::SpareWheel),
    ];

    /// Its name in scenario files.
    pub fn name(self) -> &'static str {
        let found = Self::ALL.into_iter().find(|(_, kind)| *kind == self);
        found.expect("every kind is listed").0
    }

    /// Whether it can happen to `target`.
    pub fn suits(self, target: FaultTarget) -> bool {
        match self {
            Self::Dropout | Self::Freeze | Self::Gain => target.part == Part::Sensor,
            Self::Spikes | Self::Bias | Self::Drift | Self::Noise => target.unit_keys.is_some(),
            Self::ReversedSign => target.part == Part::Sensor && !target.is_wheel_sensor(),
            Self::MissingTooth => target.is_wheel_sensor(),
            Self::LateMessages | Self::LostMessages => target.is_on_bus(),
            Self::SkippedTicks => target.part == Part::Controller,
            Self::StuckValve | Self::LeakingValve => {
                matches!(target.part, Part::Inlet | Part::Outlet | Part::Isolation)
            }
            Self::WeakPump | Self::DeadPump => target.part == Part::Pump,
            Self::FailedCircuit => target.part == Part::Circuit,
            Self::PadFade => target.part == Part::Brake,
            Self::SpareWheel => target.part == Part::Wheel,
        }
    }

    pub(super) fn default_target(self) -> Option<&'static str> {
        match self {
            Self::SkippedTicks => Some("controller"),
            Self::WeakPump | Self::DeadPump => Some("pump"),
            Self::PadFade => Some("brakes"),
            _ => None,
        }
    }

    pub(super) fn ramps(self) -> bool {
        matches!(
            self,
            Self::Bias | Self::Gain | Self::LeakingValve | Self::WeakPump | Self::PadFade
        )
    }

    pub(super) fn size(self, target: FaultTarget) -> Option<Size> {
        let (key, range, default) = match self {
            Self::Spikes | Self::Bias => (target.unit_keys?[0], -1000.0..=1000.0, None),
            Self::Noise => (target.unit_keys?[0], 0.0..=1000.0, None),
            Self::Drift => (target.unit_keys?[1], -1000.0..=1000.0, None),
            Self::Gain => ("factor", 0.0..=10.0, None),
            Self::MissingTooth => ("teeth", 1.0..=1024.0, Some(1.0)),
            Self::LateMessages => ("delay_ms", 0.0..=10_000.0, None),
            Self::LostMessages | Self::SkippedTicks => ("share", 0.0..=1.0, Some(1.0)),
            Self::StuckValve | Self::LeakingValve => ("opening", 0.0..=1.0, None),
            Self::WeakPump | Self::PadFade => ("factor", 0.0..=1.0, None),
            Self::SpareWheel => ("radius_factor", 0.5..=1.5, None),
            Self::Dropout
            | Self::Freeze
            | Self::ReversedSign
            | Self::DeadPump
            | Self::FailedCircuit => return None,
        };
        Some(Size {
            key,
            range,
            default,
        })
    }
}
