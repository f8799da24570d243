//! Memory that is lent to a controller, between pages that nothing may touch.
#![allow(unsafe_code, reason = "maps memory")]

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// On each side. An index that is wrong by less than this cannot reach other data.
const GUARD_BYTES: usize = 1 << 24;
/// No system's pages are larger.
const MOST_PAGE_BYTES: usize = 1 << 16;
/// Pages cannot begin and end just anywhere, so whatever else is in them holds this.
static PATTERN: [u8; MOST_PAGE_BYTES] = [0xA5; MOST_PAGE_BYTES];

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
pub struct Guarded {
    pub start: *mut u8,
    bytes: usize,
    /// How many usable bytes lie before and after it.
    slack: [usize; 2],
    lent: Lent,
}

impl Guarded {
    /// A copy of `content` that ends at a guard, as nearly as a `double` allows.
    pub fn new(lent: Lent, content: &[u8]) -> Result<Self, String> {
        let bytes = content.len();
        let padded = bytes.next_multiple_of(align_of::<f64>());
        // SAFETY: it takes no pointers.
        let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let usable = padded.next_multiple_of(page_bytes);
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
            first.write_bytes(PATTERN[0], usable);
            start.copy_from(content.as_ptr(), bytes);
            ENDS[lent as usize].store(start.addr() + padded, Relaxed);
            Ok(Self {
                start,
                bytes,
                slack: [usable - padded, padded - bytes],
                lent,
            })
        }
    }

    /// What it holds, unless the controller has written just beside it.
    pub fn content(&mut self) -> Result<&mut [u8], Lent> {
        let [lead, padding] = self.slack;
        // SAFETY: `new` made all of this usable, and the controller does not run meanwhile.
        let all = unsafe {
            std::slice::from_raw_parts_mut(self.start.sub(lead), lead + self.bytes + padding)
        };
        let (before, rest) = all.split_at_mut(lead);
        let (content, after) = rest.split_at_mut(self.bytes);
        match PATTERN.starts_with(before) && PATTERN.starts_with(after) {
            true => Ok(content),
            false => Err(self.lent),
        }
    }
}
