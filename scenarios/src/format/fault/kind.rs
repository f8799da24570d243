//! What can go wrong, where, and the key that says how badly.

use documented::DocumentedVariants;

use super::{FaultTarget, Part};
use crate::format::keys::Range;

/// What goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DocumentedVariants)]
pub enum FaultKind {
    /// The sensor reads 0. A wheel sensor gives no edges, so its speed decays as that of a locked
    /// wheel does.
    Dropout,
    /// The sensor keeps its last reading, while its messages still arrive. A wheel sensor gives
    /// edges at its last rate.
    Freeze,
    /// One reading in each interval is wrong by the given size.
    Spikes,
    /// The given size is added to every reading.
    Bias,
    /// An error that grows at the given rate is added to the readings.
    Drift,
    /// The readings are multiplied by the factor.
    Gain,
    /// The readings have the wrong sign.
    ReversedSign,
    /// White noise with the given standard deviation is added to the readings.
    Noise,
    /// The given number of neighbouring teeth give no edge.
    MissingTooth,
    /// Messages arrive later by the delay. Their age counts from when they were due.
    LateMessages,
    /// The given share of messages, drawn from the seed, never arrives. The last value stays, and
    /// its age grows.
    LostMessages,
    /// The controller does not run in the given share of ticks, and its last commands stay.
    SkippedTicks,
    /// The valve ignores commands. It stays at the given opening, where 0 is shut, or else at the
    /// opening that was commanded. An outlet holds that opening steadily, without pulses.
    StuckValve,
    /// The valve closes no further than the opening, so an outlet leaks steadily between its
    /// pulses. A leaking isolation valve lowers the pressure that the pump can hold by that share.
    LeakingValve,
    /// The flow of the pump, or of a one-box unit's plunger, is multiplied by the factor.
    WeakPump,
    /// The pump gives no flow, so the accumulators fill and ABS can release no more pressure.
    /// A one-box unit loses its plunger, and leaves the brakes to the driver's unaided foot.
    DeadPump,
    /// The circuit gets no pressure from the pedal or the pump. The pressure sensor still reads the
    /// intact circuit.
    FailedCircuit,
    /// The torque of the brake's pads is multiplied by the factor.
    PadFade,
    /// The wheel's sensed speed and brake force are divided by the factor. The tyre's grip and the
    /// gearing stay the same.
    SpareWheel,
    /// The spindle of an electromechanical caliper jams, and its clamp force stays as it is.
    StuckCaliper,
    /// The caliper's motor has no power, so the pads go back and the wheel is not braked.
    DeadCaliper,
    /// The top speed of the caliper's spindle is multiplied by the factor, as at a low voltage.
    SlowCaliper,
}

/// The key that holds a fault's size.
pub(super) struct Size {
    pub key: &'static str,
    pub range: Range,
    pub default: Option<f64>,
}

impl FaultKind {
    /// Each kind with its name in scenario files.
    pub const ALL: [(&'static str, Self); 22] = [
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
        ("stuck-caliper", Self::StuckCaliper),
        ("dead-caliper", Self::DeadCaliper),
        ("slow-caliper", Self::SlowCaliper),
    ];

    /// Its name in scenario files.
    pub fn name(self) -> &'static str {
        let found = Self::ALL.into_iter().find(|(_, kind)| *kind == self);
        found.expect("every kind is listed").0
    }

    /// What it does, in whole sentences.
    pub fn meaning(self) -> &'static str {
        self.get_variant_docs()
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
            Self::StuckCaliper | Self::DeadCaliper | Self::SlowCaliper => {
                target.part == Part::Caliper
            }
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
            Self::Bias
                | Self::Gain
                | Self::LeakingValve
                | Self::WeakPump
                | Self::PadFade
                | Self::SlowCaliper
        )
    }

    pub(super) fn size(self, target: FaultTarget) -> Option<Size> {
        let is_force = target
            .unit_keys
            .is_some_and(|[size, _]| size.ends_with("_n"));
        let most = if is_force { 100_000.0 } else { 1000.0 };
        let (key, range, default) = match self {
            Self::Spikes | Self::Bias => (target.unit_keys?[0], -most..=most, None),
            Self::Noise => (target.unit_keys?[0], 0.0..=most, None),
            Self::Drift => (target.unit_keys?[1], -most..=most, None),
            Self::Gain => ("factor", 0.0..=10.0, None),
            Self::MissingTooth => ("teeth", 1.0..=1024.0, Some(1.0)),
            Self::LateMessages => ("delay_ms", 0.0..=10_000.0, None),
            Self::LostMessages | Self::SkippedTicks => ("share", 0.0..=1.0, Some(1.0)),
            Self::StuckValve | Self::LeakingValve => ("opening", 0.0..=1.0, None),
            Self::WeakPump | Self::PadFade | Self::SlowCaliper => ("factor", 0.0..=1.0, None),
            Self::SpareWheel => ("radius_factor", 0.5..=1.5, None),
            Self::Dropout
            | Self::Freeze
            | Self::ReversedSign
            | Self::DeadPump
            | Self::StuckCaliper
            | Self::DeadCaliper
            | Self::FailedCircuit => return None,
        };
        Some(Size {
            key,
            range,
            default,
        })
    }
}
