//! A list of names that turns most other names away without searching.

const SLOTS: usize = 1024;

pub struct Table {
    pub entries: &'static [&'static str],
    /// For each slot, the start and end of the run of entries that holds all whose first word falls in it.
    runs: [(u8, u8); SLOTS],
}

impl Table {
    pub const fn new(entries: &'static [&'static str]) -> Self {
        assert!(entries.len() <= u8::MAX as usize, "split this table");
        let mut runs = [(0, 0); SLOTS];
        let mut index = 0;
        while index < entries.len() {
            let (start, end) = &mut runs[slot(entries[index])];
            if *end == 0 {
                *start = index as u8;
            }
            index += 1;
            *end = index as u8;
        }
        Self { entries, runs }
    }

    /// The entries that have the same first word as `text`, and perhaps some others.
    #[inline]
    pub fn candidates(&self, text: &str) -> &'static [&'static str] {
        let (start, end) = self.runs[slot(text)];
        &self.entries[usize::from(start)..usize::from(end)]
    }

    pub fn contains(&self, text: &str) -> bool {
        self.candidates(text).contains(&text)
    }
}

/// Hashes the first word: one byte of any kind, and the letters that follow it.
#[inline]
const fn slot(text: &str) -> usize {
    let bytes = text.as_bytes();
    let (mut hash, mut index) = (0_usize, 0);
    while index < bytes.len() && (index == 0 || bytes[index].is_ascii_lowercase()) {
        hash = hash.wrapping_mul(31).wrapping_add(bytes[index] as usize);
        index += 1;
    }
    hash % SLOTS
}
