//! Memory that is lent to a controller, between pages that nothing may touch.
#![allow(unsafe_code, reason = "maps memory")]

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// On each side. An index that is wrong by less than this cannot reach other data.
const GUARD_BYTES: usize = 1 << 24;
/// Pages cannot begin and end just anywhere, so whatever else is in them holds this.
const PATTERN: u8 = 0xA5;

pub fn page_bytes() -> usize {
    // SAFETY: it takes no pointers.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// What a controller is given to write to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lent {
    /// Its internal signals.
    Signals,
    /// Its commands.
    Outputs,
    /// Its non-volatile memory.
    Nvm,
}

/// For each of [`Lent::ALL`], where the latest one ends.
static ENDS: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

impl Lent {
    /// All of them, by number.
    pub const ALL: [Self; 3] = [Self::Signals, Self::Outputs, Self::Nvm];

    /// The one whose guard holds `address`. A signal handler may ask.
    pub fn around(address: usize) -> Option<Self> {
        Self::ALL.into_iter().find(|&lent| {
            let end = ENDS[lent as usize].load(Relaxed);
            end != 0 && address.abs_diff(end) < GUARD_BYTES
        })
    }

    /// What a controller did that used memory beside it.
    pub fn overrun(self) -> &'static str {
        match self {
            Self::Signals => "went outside `signals`, which has `signal_count` values,",
            Self::Outputs => "went outside its outputs",
            Self::Nvm => "went outside `nvm`, which has `nvm_size` bytes,",
        }
    }
}

/// It is never freed, as the controller may keep its address.
#[derive(Clone, Copy)]
pub struct Guarded {
    pub start: *mut u8,
    bytes: usize,
    /// How many usable bytes lie before and after it.
    slack: [usize; 2],
    lent: Lent,
}

// SAFETY: the memory belongs to no thread.
unsafe impl Send for Guarded {}

impl Guarded {
    /// So many zero `bytes`, which end at a guard as nearly as a `double` allows.
    pub fn new(lent: Lent, bytes: usize) -> Result<Self, String> {
        let padded = bytes.next_multiple_of(align_of::<f64>());
        let usable = padded.next_multiple_of(page_bytes());
        let (all, flags) = (usable + 2 * GUARD_BYTES, libc::MAP_PRIVATE | libc::MAP_ANON);
        // SAFETY: the mapping is new, and every offset lies within its usable part.
        unsafe {
            let mapped = libc::mmap(std::ptr::null_mut(), all, libc::PROT_NONE, flags, -1, 0);
            let first = mapped.wrapping_byte_add(GUARD_BYTES);
            if mapped == libc::MAP_FAILED
                || libc::mprotect(first, usable, libc::PROT_READ | libc::PROT_WRITE) != 0
            {
                return Err(format!(
                    "there is no memory for it: {}",
                    std::io::Error::last_os_error()
                ));
            }
            let start = first.cast::<u8>().add(usable - padded);
            first.write_bytes(PATTERN, usable);
            start.write_bytes(0, bytes);
            ENDS[lent as usize].store(start.addr() + padded, Relaxed);
            Ok(Self {
                start,
                bytes,
                slack: [usable - padded, padded - bytes],
                lent,
            })
        }
    }

    pub fn content(&mut self) -> &mut [u8] {
        // SAFETY: `new` made this usable, and the controller does not run meanwhile.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.bytes) }
    }

    /// Fails if the controller has written just beside it.
    pub fn check_bounds(&self) -> Result<(), Lent> {
        let [lead, padding] = self.slack;
        // SAFETY: as above.
        let all = unsafe {
            std::slice::from_raw_parts(self.start.sub(lead), lead + self.bytes + padding)
        };
        // Each byte equals its neighbour. A `memcmp` of nothing at a guard page would take 0.2 µs.
        let is_intact = |slack: &[u8]| match slack {
            [] => true,
            [only] => *only == PATTERN,
            [first, rest @ ..] => *first == PATTERN && slack.starts_with(rest),
        };
        match is_intact(&all[..lead]) && is_intact(&all[lead + self.bytes..]) {
            true => Ok(()),
            false => Err(self.lent),
        }
    }
}
