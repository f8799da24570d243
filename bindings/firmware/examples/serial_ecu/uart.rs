//! The first serial port of Arm's MPS2 board. The processor sleeps while it waits for a byte.

use cortex_m::interrupt::InterruptNumber;
use cortex_m::peripheral::NVIC;

const CLOCK_HZ: u32 = 25_000_000;
const BAUD: u32 = 921_600;

// Bits of the registers.
const STATE_SENDING: u32 = 1;
const STATE_RECEIVED: u32 = 2;
const CONTROL_SEND_AND_RECEIVE: u32 = 3;
const CONTROL_INTERRUPT_ON_RECEIPT: u32 = 8;
const INTERRUPT_RECEIVED: u32 = 2;

#[derive(Clone, Copy)]
enum Register {
    Data = 0x4000_4000,
    State = 0x4000_4004,
    Control = 0x4000_4008,
    InterruptClear = 0x4000_400c,
    BaudDivider = 0x4000_4010,
}

impl Register {
    fn read(self) -> u32 {
        // SAFETY: the board has this register.
        unsafe { (self as usize as *const u32).read_volatile() }
    }

    fn write(self, value: u32) {
        // SAFETY: as above.
        unsafe { (self as usize as *mut u32).write_volatile(value) }
    }
}

#[derive(Clone, Copy)]
struct Received;

// SAFETY: that is the number of this port's interrupt.
unsafe impl InterruptNumber for Received {
    fn number(self) -> u16 {
        0
    }
}

pub fn open() {
    cortex_m::interrupt::disable();
    // SAFETY: interrupts stay disabled, so this one only wakes the processor.
    unsafe { NVIC::unmask(Received) };
    Register::BaudDivider.write(CLOCK_HZ / BAUD);
    Register::Control.write(CONTROL_SEND_AND_RECEIVE | CONTROL_INTERRUPT_ON_RECEIPT);
    // An emulator offers the next byte only once the last has been read.
    Register::Data.read();
}

pub fn receive() -> u8 {
    while Register::State.read() & STATE_RECEIVED == 0 {
        cortex_m::asm::wfi();
        Register::InterruptClear.write(INTERRUPT_RECEIVED);
        NVIC::unpend(Received);
    }
    Register::Data.read() as u8
}

pub fn send(byte: u8) {
    while Register::State.read() & STATE_SENDING != 0 {}
    Register::Data.write(byte.into());
}
