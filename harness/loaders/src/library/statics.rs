//! Where a library keeps its state, as its ELF file tells.

use std::ops::Range;

use object::elf::{self, FileHeader64, Sym64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionTable, Sym};
use object::{NativeEndian as Native, SymbolIndex};

use super::image::own_names_first;
use crate::guarded::page_bytes;

/// Beyond this, setting its data back would take longer than loading it in a new process.
const MOST_DATA_BYTES: usize = 1 << 22;

const SYSTEM_LIBRARIES: [&str; 5] = [
    "libc.so.",
    "libm.so.",
    "libgcc_s.so.",
    "libstdc++.so.",
    "ld-linux",
];
/// Those of `math.h` that keep no state. Each has a twin with `f` and with `l` at its end.
const MATHEMATICS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc \
    exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ldexp llrint llround log log10 \
    log1p log2 logb lrint lround modf nearbyint nextafter pow remainder rint round scalbn sin sincos \
    sinh sqrt tan tanh trunc";
/// These use only what they are given, end the process, or are named by every compiler's start-up code.
const STATELESS: &str = "memchr memcmp bcmp memcpy memmove memset __memcpy_chk __memmove_chk __memset_chk \
    strchr strcmp strcpy strlen strncmp strncpy abs labs llabs \
    abort __assert_fail __stack_chk_fail __stack_chk_guard __cxa_pure_virtual _ZSt9terminatev \
    __cxa_guard_abort __cxa_guard_acquire __cxa_guard_release __gxx_personality_v0 _Unwind_Resume \
    _ZdlPv _ZdlPvm _ZTVN10__cxxabiv117__class_type_infoE _ZTVN10__cxxabiv120__si_class_type_infoE \
    __cxa_finalize __gmon_start__ _ITM_deregisterTMCloneTable _ITM_registerTMCloneTable";

fn is_stateless(function: &str) -> bool {
    let is_mathematical =
        |stem| (function.strip_prefix(stem)).is_some_and(|end| ["", "f", "l"].contains(&end));
    MATHEMATICS.split(' ').any(is_mathematical) || STATELESS.split(' ').any(|own| own == function)
}

fn sections(file: &[u8]) -> Option<SectionTable<'_, FileHeader64<Native>>> {
    FileHeader64::parse(file).ok()?.sections(Native, file).ok()
}

/// Whether it uses no code but the system's stateless functions.
fn imports_no_state(file: &[u8]) -> Option<bool> {
    let sections = sections(file)?;
    let (entries, strings) = sections.dynamic(Native, file).ok()??;
    let strings = sections.strings(Native, file, strings).ok()?;
    let is_system =
        |name: &[u8]| (SYSTEM_LIBRARIES.iter()).any(|own| name.starts_with(own.as_bytes()));
    let mut needed = (entries.iter()).filter(|entry| entry.d_tag(Native) == elf::DT_NEEDED);
    let symbols = sections.symbols(Native, file, elf::SHT_DYNSYM).ok()?;
    let mut imports = (symbols.iter().skip(1)).filter(|symbol| symbol.is_undefined(Native));
    let name_of = |symbol| str::from_utf8(symbols.symbol_name(Native, symbol).ok()?).ok();
    Some(
        !symbols.is_empty()
            && needed.all(|entry| entry.string(Native, strings).is_ok_and(is_system))
            && imports.all(|symbol| name_of(symbol).is_some_and(is_stateless)),
    )
}

/// The pages that the library in `file` can write to, from the start of its image, if all of its
/// state lies there: none on the heap, in a thread, in a file or in another library.
pub fn all_state(file: &[u8]) -> Option<Vec<Range<usize>>> {
    let header = FileHeader64::<Native>::parse(file).ok()?;
    let segments = header.program_headers(Native, file).ok()?;
    let of_type = |kind, flags| {
        let found = (segments.iter())
            .filter(move |own| own.p_type(Native) == kind && own.p_flags(Native) & flags == flags);
        found.map(|own| {
            let start = own.p_vaddr(Native);
            start as usize..start.saturating_add(own.p_memsz(Native)) as usize
        })
    };
    let (page_bytes, constants) = (page_bytes(), of_type(elf::PT_GNU_RELRO, 0).next());
    let pages = |data: Range<usize>| {
        // The loader locks the whole pages of what it has relocated.
        let locked = constants.as_ref().filter(|own| data.contains(&own.start));
        let start = locked.map_or(data.start, |locked| locked.end);
        Some(start - start % page_bytes..data.end.checked_next_multiple_of(page_bytes)?)
    };
    let state: Vec<_> = of_type(elf::PT_LOAD, elf::PF_W)
        .map(pages)
        .collect::<Option<_>>()?;
    let is_all = of_type(elf::PT_LOAD, 0).next()?.start == 0
        && of_type(elf::PT_TLS, 0).next().is_none()
        && state.iter().map(Range::len).sum::<usize>() <= MOST_DATA_BYTES
        && own_names_first().is_some()
        && imports_no_state(file)?;
    is_all.then_some(state)
}

/// Gives the library in `file` its own statics of C++ inline functions and templates. GCC marks
/// those as unique, and the loader would share them among all copies in a process.
pub fn unshare(file: &mut [u8]) -> Option<()> {
    let sections = sections(file)?;
    let symbols = sections.symbols(Native, &*file, elf::SHT_DYNSYM).ok()?;
    let first = std::ptr::from_ref(symbols.symbol(SymbolIndex(1)).ok()?);
    let (start, count) = (first.addr() - file.as_ptr().addr(), symbols.len() - 1);
    let (symbols, _) =
        object::slice_from_bytes_mut::<Sym64<Native>>(&mut file[start..], count).ok()?;
    for symbol in (symbols.iter_mut()).filter(|symbol| symbol.st_bind() == elf::STB_GNU_UNIQUE) {
        symbol.set_st_info(elf::STB_WEAK, symbol.st_type());
    }
    Some(())
}
