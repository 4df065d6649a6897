//! toolcell starts copies of itself: to compile a stranger's file, and to watch over a command.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::os;

static IS_A_HELPER_TOO: AtomicBool = AtomicBool::new(false);

/// The program to start as such a helper, if there is one.
#[derive(Clone)]
pub struct Helper(Option<Arc<Path>>);

impl Helper {
    /// What an embedder must do where there is none.
    pub const REMEDY: &str = "call `toolcell::serve_as_compiler()` first in `main`, or set `Options::compiler`";

    pub fn new(program: Option<PathBuf>) -> Self {
        let own = || os::own_executable().filter(|_| IS_A_HELPER_TOO.load(Ordering::Relaxed));
        Self(program.or_else(own).map(Arc::from))
    }

    /// Says that this very program knows a helper's arguments.
    pub fn offer_own_program() {
        IS_A_HELPER_TOO.store(true, Ordering::Relaxed);
    }

    pub fn program(&self) -> Option<&Path> {
        self.0.as_deref()
    }
}
