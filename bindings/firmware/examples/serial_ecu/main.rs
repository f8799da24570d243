//! The reference controller as an ECU in the loop: firmware that serves the bench over its serial
//! port, through `brakebench_link.c`. `in-the-loop.sh` builds it and runs it in QEMU.

#![no_std]
#![no_main]
#![allow(unsafe_code, reason = "works the processor, and is called from C")]

mod adapter;
mod header;
#[path = "../../../../harness/reference/src/scaling.rs"]
mod scaling;
mod uart;

use cortex_m::peripheral::SCB;
use cortex_m_rt::entry;

use header::Vehicle;

unsafe extern "C" {
    fn brakebench_link_receive(bytes: *const u8, count: usize);
    fn brakebench_link_crc(crc: u32, bytes: *const u8, count: usize) -> u32;
    // The linker puts code and constants between these.
    static __stext: u8;
    static __erodata: u8;
}

/// No interrupt is ever taken, so one entry does in the place of the default 240.
#[unsafe(link_section = ".vector_table.interrupts")]
#[unsafe(no_mangle)]
static __INTERRUPTS: [u32; 1] = [0];

#[entry]
fn main() -> ! {
    uart::open();
    loop {
        // SAFETY: the byte outlives the call.
        unsafe { brakebench_link_receive(&uart::receive(), 1) };
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn brakebench_link_send(bytes: *const u8, count: usize) {
    // SAFETY: the link passes that many bytes.
    let frame = unsafe { core::slice::from_raw_parts(bytes, count) };
    frame.iter().copied().for_each(uart::send);
}

#[unsafe(no_mangle)]
extern "C" fn brakebench_link_restart() {
    SCB::sys_reset();
}

#[unsafe(no_mangle)]
extern "C" fn brakebench_link_build_id() -> u32 {
    let (start, end) = (&raw const __stext, &raw const __erodata);
    // SAFETY: all between the two is flash.
    unsafe { brakebench_link_crc(0, start, end.addr() - start.addr()) }
}

/// The bench reports an ECU that has restarted by itself.
#[panic_handler]
fn restart(_: &core::panic::PanicInfo<'_>) -> ! {
    SCB::sys_reset()
}
