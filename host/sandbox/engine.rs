//! How wasmtime is set up.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wasmtime::{Config, Engine, PoolingAllocationConfig, WasmFeatures};

use super::function_cache::FunctionCache;

pub const MAX_MEMORIES: u32 = 4;
pub const MAX_TABLES: u32 = 8;
pub const MAX_CORE_INSTANCES: u32 = 128;
const MAX_TABLE_ELEMENTS: usize = 200_000;

/// Interpreters recurse deeply, and should meet their own limit before this one.
const GUEST_STACK: usize = 2 << 20;
const HOST_STACK: usize = 1 << 20;

/// Up to this much of a used memory is zeroed in place, which beats faulting it in again.
const MEMORY_KEPT_RESIDENT: usize = 32 << 20;
const TABLE_KEPT_RESIDENT: usize = 64 << 10;
/// Beyond this, a new tool takes over a used slot. Each slot that was ever used keeps its resident part,
/// and spares hold on to the slots of the tools in use anyway.
const MAX_WARM_SLOTS: u32 = 2;

/// How guest memory is laid out. Code compiled for one does not run on the other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    /// Slots reserved in advance, each with guard pages in place of bounds checks.
    Pooled,
    /// For a process whose address space is capped: memory is mapped as needed, and checked.
    Compact,
}

pub fn build(layout: Layout, slots: u32, functions: Option<Arc<FunctionCache>>) -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(GUEST_STACK)
        .async_stack_size(GUEST_STACK + HOST_STACK)
        .concurrency_support(false)
        .generate_address_map(false)
        .native_unwind_info(false)
        .wasm_backtrace_details(wasmtime::WasmBacktraceDetails::Disable)
        // No guest toolchain needs these yet, and each is more for a hostile one to reach.
        .wasm_features(WasmFeatures::MEMORY64 | WasmFeatures::THREADS | WasmFeatures::CM_ASYNC, false);
    match layout {
        Layout::Pooled => config.allocation_strategy(pool(slots)),
        Layout::Compact => {
            config.memory_reservation(0).memory_reservation_for_growth(16 << 20).memory_guard_size(64 << 10)
        }
    };
    if let Some(functions) = functions {
        config.enable_incremental_compilation(functions)?;
    }
    Engine::new(&config)
}

/// Each total is the per-component cap times the slots, so that no tool can drain the pool.
fn pool(slots: u32) -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(slots)
        .total_stacks(slots)
        .max_core_instances_per_component(MAX_CORE_INSTANCES)
        .total_core_instances(slots * MAX_CORE_INSTANCES)
        .max_memories_per_component(MAX_MEMORIES)
        .max_memories_per_module(MAX_MEMORIES)
        .total_memories(slots * MAX_MEMORIES)
        .max_tables_per_component(MAX_TABLES)
        .max_tables_per_module(MAX_TABLES)
        .total_tables(slots * MAX_TABLES)
        .table_elements(MAX_TABLE_ELEMENTS)
        .linear_memory_keep_resident(MEMORY_KEPT_RESIDENT)
        .table_keep_resident(TABLE_KEPT_RESIDENT)
        .max_unused_warm_slots(MAX_WARM_SLOTS);
    pool
}
