//! Every call that differs between systems. A port to another system changes this folder alone.

mod descendants;
mod desktop;
mod files;
mod open_files;
mod process;
mod stdio;

pub use descendants::*;
pub use desktop::{app_settings_dir, open_in_browser};
pub use files::*;
pub use open_files::is_open_elsewhere;
pub use process::*;
/// The numbers that file operations fail with. WASI has the same ones.
pub use rustix::io::Errno;
pub use stdio::{StandardStreams, stdout_has_reader};
