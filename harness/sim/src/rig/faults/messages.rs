//! The way from a sampled sensor to the ECU, on which messages are corrupted, delayed or lost.

use std::collections::VecDeque;

use brakebench_interface::Clock;
use brakebench_scenarios::{FaultKind, Part};

use super::Injected;

/// One reading of a sampled sensor.
#[derive(Clone, Copy, Debug)]
pub struct Message {
    /// When it arrives, if nothing is wrong.
    pub due_us: i64,
    pub value: f64,
}

#[derive(Default)]
pub struct MessageLine {
    sent: Option<Message>,
    on_the_way: VecDeque<Message>,
    received: Option<Message>,
}

impl MessageLine {
    /// The newest message to have got through, when the sound sensor's newest is `latest`.
    pub(super) fn pass(
        &mut self,
        latest: Message,
        sensor: usize,
        faults: &mut [Injected],
        now_us: i64,
    ) -> Message {
        let Message { due_us, mut value } = latest;
        if self.sent.is_none_or(|sent| sent.due_us != due_us) {
            let (last, mut lost) = (self.sent.unwrap_or(latest).value, false);
            for fault in faults.iter_mut() {
                if fault.spec.target.part == Part::Sensor {
                    // The trace holds no −0, and must hold exactly what the controller received.
                    value = fault.corrupt(sensor, due_us, value, last) + 0.0;
                    lost |= fault.is(FaultKind::LostMessages, sensor) && fault.strikes(due_us);
                }
            }
            self.sent = Some(Message { due_us, value });
            if !lost {
                self.on_the_way.push_back(Message { due_us, value });
            }
        }

        let late = faults.iter();
        let late = late.filter(|fault| fault.is(FaultKind::LateMessages, sensor));
        let delay_us: i64 = late.map(|fault| Clock::micros(fault.size() / 1e3)).sum();
        let arrived = |message: &mut Message| message.due_us + delay_us <= now_us;
        while let Some(message) = self.on_the_way.pop_front_if(arrived) {
            self.received = Some(message);
        }
        *self.received.get_or_insert(Message { due_us, value })
    }
}
