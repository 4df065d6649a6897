//! Bounds an instance's memory, summed over all its memories and tables.

use wasmtime::{ResourceLimiter, Result};

use super::engine::{MAX_CORE_INSTANCES, MAX_MEMORIES, MAX_TABLES};

pub struct MemoryMeter {
    pub limit: usize,
    pub used: usize,
    /// Guests tend to trap when an allocation fails, and that is then the limit's doing.
    pub has_refused: bool,
}

impl MemoryMeter {
    /// A growth that fails later is not refunded: wasmtime also reports failures that it never asked about.
    fn grow(&mut self, current: usize, desired: usize, maximum: Option<usize>, unit: usize) -> Result<bool> {
        let total = self.used.saturating_add(desired.saturating_sub(current).saturating_mul(unit));
        let fits = total <= self.limit && maximum.is_none_or(|maximum| desired <= maximum);
        if fits {
            self.used = total;
        }
        self.has_refused |= !fits;
        Ok(fits)
    }
}

impl ResourceLimiter for MemoryMeter {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        self.grow(current, desired, maximum, 1)
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        self.grow(current, desired, maximum, size_of::<usize>())
    }

    fn instances(&self) -> usize {
        MAX_CORE_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        MAX_TABLES as usize
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES as usize
    }
}
