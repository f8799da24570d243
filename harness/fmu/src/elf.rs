//! The few edits that a 64-bit, little-endian ELF file needs to travel in an FMU.

const PT_LOAD: usize = 1;
const PT_INTERP: usize = 3;
const SHT_DYNSYM: usize = 11;
const STB_WEAK: u8 = 2;
const SYMBOL_BYTES: usize = 24;

/// A program or shared library. Each method gives `None` for a file that is neither.
pub struct Elf(pub Vec<u8>);

impl Elf {
    fn number(&self, place: usize, size: usize) -> Option<usize> {
        let bytes = self.0.get(place..place.checked_add(size)?)?.iter().rev();
        Some(bytes.fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Where the entries of a table lie, from where the header has its start, and their size and number.
    fn table(&self, start_at: usize, size_at: usize) -> Option<Vec<usize>> {
        let (start, size) = (self.number(start_at, 8)?, self.number(size_at, 2)?);
        let entries = 0..self.number(size_at + 2, 2)?;
        Some(entries.map(|index| start + index * size).collect())
    }

    /// Where the segments of a `kind` begin and end in the file.
    fn segments(&self, kind: usize) -> Option<Vec<[usize; 2]>> {
        let headers = self.table(0x20, 0x36)?.into_iter();
        (headers.filter(|&header| self.number(header, 4) == Some(kind)))
            .map(|header| {
                let start = self.number(header + 8, 8)?;
                Some([start, start + self.number(header + 32, 8)?])
            })
            .collect()
    }

    /// The path of the system's loader for this program.
    pub fn loader(&self) -> Option<Vec<u8>> {
        let [start, end] = *self.segments(PT_INTERP)?.first()?;
        Some(self.0.get(start..end)?.strip_suffix(&[0])?.into())
    }

    /// Without all that is not loaded, such as symbols and debugging information.
    pub fn stripped(mut self) -> Option<Vec<u8>> {
        let end = self.segments(PT_LOAD)?.iter().map(|[_, end]| *end).max()?;
        self.0.truncate(end);
        // The header's references to the sections.
        self.0.get_mut(0x28..0x30)?.fill(0);
        self.0.get_mut(0x3C..0x40)?.fill(0);
        Some(self.0)
    }

    /// Lets it load without the functions and data whose names have one of these `starts`.
    pub fn doing_without(mut self, starts: &[&str]) -> Option<Self> {
        let sections = self.table(0x28, 0x3A)?;
        let is_symbols = |header: &&usize| self.number(**header + 4, 4) == Some(SHT_DYNSYM);
        let symbols = *sections.iter().find(is_symbols)?;
        let names = self.number(sections.get(self.number(symbols + 40, 4)?)? + 24, 8)?;
        let (first, size) = (self.number(symbols + 24, 8)?, self.number(symbols + 32, 8)?);
        for symbol in (first..first + size).step_by(SYMBOL_BYTES) {
            let name = self.0.get(names + self.number(symbol, 4)?..)?;
            let is_imported = self.number(symbol + 6, 2)? == 0;
            if is_imported
                && starts
                    .iter()
                    .any(|start| name.starts_with(start.as_bytes()))
            {
                let binding_and_type = &mut self.0[symbol + 4];
                *binding_and_type = STB_WEAK << 4 | *binding_and_type & 0xF;
            }
        }
        Some(self)
    }
}
