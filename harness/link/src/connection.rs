//! The calls of `brakebench.h`, made on an ECU. Structures travel as they lie in little-endian memory.

use brakebench_interface::{Command, Sensed, Setup, abi};
use bytemuck::{bytes_of, bytes_of_mut, cast_slice, cast_slice_mut};

use crate::exchange::{Exchange, malformed};
use crate::firmware::REBUILD;
use crate::frame::Request;
use crate::packing::{pack, unpack};
use crate::{Address, Firmware, LinkError, Traffic, Waiting};

const LINK_VERSION: u32 = 1;
/// Whatever is longer travels in pieces of this size, so that the ECU's buffers stay small.
const PIECE_BYTES: usize = 256;
const MOST_DESCRIPTION_BYTES: usize = 4 << 20;

/// An ECU that has described its controller.
pub struct Connection {
    exchange: Exchange,
    firmware: Firmware,
}

impl Connection {
    /// Restarts the ECU at `address`, and asks what it runs.
    pub fn open(address: &Address, waiting: Waiting) -> Result<Self, LinkError> {
        let mut exchange = Exchange::open(address, waiting)?;
        let build_id = restart(&mut exchange)?;
        let bytes = read(&mut exchange, Request::Describe, MOST_DESCRIPTION_BYTES)?;
        let firmware = Firmware::parse(&bytes, build_id).map_err(LinkError::Refused)?;
        Ok(Self { exchange, firmware })
    }

    /// What it runs.
    pub fn firmware(&self) -> &Firmware {
        &self.firmware
    }

    /// What the last request took.
    pub fn traffic(&self) -> Traffic {
        self.exchange.traffic
    }

    /// Makes the ECU forget every earlier run.
    pub fn restart(&mut self) -> Result<(), LinkError> {
        match restart(&mut self.exchange)? == self.firmware.build_id {
            true => Ok(()),
            false => Err(LinkError::Broken(
                "the ECU's firmware has changed since this command began".into(),
            )),
        }
    }

    /// `brakebench_init`, which must follow a restart.
    pub fn start(&mut self, setup: &Setup<'_>) -> Result<(), LinkError> {
        let firmware = &self.firmware;
        let values = setup.values_of(&firmware.description.parameters, &firmware.initial_values);
        let areas = [
            &bytes_of(&setup.vehicle)[..firmware.vehicle_bytes],
            cast_slice(&values),
            &setup.nvm(firmware.nvm_bytes),
        ];
        for (area, bytes) in (0_u32..).zip(areas) {
            for (offset, piece) in (0..).step_by(PIECE_BYTES).zip(bytes.chunks(PIECE_BYTES)) {
                let payload = [cast_slice(&[area, offset]), piece].concat();
                self.exchange.ask(Request::Write, &payload)?;
            }
        }
        let words = [setup.teeth, setup.abs.into(), setup.esc.into()];
        (self.exchange.ask(Request::Start, cast_slice(&words))).map(drop)
    }

    /// `brakebench_step`. The start of `signals` takes the controller's own.
    pub fn step(
        &mut self,
        sensed: &Sensed,
        signals: &mut [f64],
    ) -> Result<abi::Outputs, LinkError> {
        let firmware = &self.firmware;
        let inputs = pack(&bytes_of(&abi::Inputs::from(sensed))[..firmware.inputs_bytes]);
        let answer = self.exchange.ask(Request::Step, &inputs)?;

        let mut outputs = abi::Outputs::new(&Command::PASSIVE, sensed);
        let signals = &mut signals[..firmware.signal_count];
        signals.fill(0.0);
        let known = &mut bytes_of_mut(&mut outputs)[..firmware.outputs_bytes];
        match unpack(&answer, known).and_then(|rest| unpack(rest, cast_slice_mut(signals))) {
            Some([]) => Ok(outputs),
            _ => Err(malformed(Request::Step)),
        }
    }

    /// `brakebench_shutdown`. Returns the non-volatile memory.
    pub fn stop(&mut self) -> Result<Vec<u8>, LinkError> {
        let memory = read(&mut self.exchange, Request::Stop, self.firmware.nvm_bytes)?;
        match memory.len() == self.firmware.nvm_bytes {
            true => Ok(memory),
            false => Err(malformed(Request::Stop)),
        }
    }
}

/// Returns the id of the ECU's build.
fn restart(exchange: &mut Exchange) -> Result<u32, LinkError> {
    let answer = exchange.ask(Request::Restart, &[])?;
    let words = answer.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    match Vec::from_iter(words)[..] {
        [LINK_VERSION, build_id] => Ok(build_id),
        [version, ..] if version != LINK_VERSION => Err(LinkError::Refused(format!(
            "its link has version {version}, but this bench has version {LINK_VERSION}; {REBUILD}"
        ))),
        _ => Err(malformed(Request::Restart)),
    }
}

/// Asks for one piece after another, until one is short.
fn read(exchange: &mut Exchange, request: Request, most: usize) -> Result<Vec<u8>, LinkError> {
    let mut bytes = Vec::new();
    loop {
        let piece = exchange.ask(request, &(bytes.len() as u32).to_le_bytes())?;
        bytes.extend(&piece);
        if bytes.len() > most {
            return Err(LinkError::Refused(format!(
                "the ECU sent more than the {most} bytes that it may"
            )));
        } else if piece.len() < PIECE_BYTES {
            return Ok(bytes);
        }
    }
}
