//! The `toolcell` binary.

mod cli;

/// A call makes some hundred small allocations, and this takes a fifth off a quick one.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    toolcell::serve_as_compiler();
    cli::main()
}
