//! The `toolcell` binary.

mod cli;

fn main() -> std::process::ExitCode {
    toolcell::serve_as_compiler();
    cli::main()
}
