//! Makes a chosen step of a commit fail, on this thread alone.

use crate::base::os::Errno;
use std::cell::Cell;
use std::io;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Once(Errno),
    /// Every later step fails too, those of rolling back included.
    FromThenOn(Errno),
    /// Unwinds without a message. A commit cleans up nothing on the way, just as after a kill.
    Death,
}

thread_local! {
    static ARMED: Cell<Option<(usize, Fault)>> = const { Cell::new(None) };
    /// Stands in for a file system that has only the plain rename.
    pub static HAS_RENAME_FLAGS: Cell<bool> = const { Cell::new(true) };
    static HAS_STRUCK: Cell<bool> = const { Cell::new(false) };
}

pub fn arm(steps_to_pass: usize, fault: Fault) {
    ARMED.set(Some((steps_to_pass, fault)));
}

/// Returns whether the fault struck.
pub fn disarm() -> bool {
    ARMED.set(None);
    HAS_STRUCK.take()
}

pub fn strike() -> io::Result<()> {
    let Some((steps_to_pass, fault)) = ARMED.take() else { return Ok(()) };
    if steps_to_pass > 0 {
        arm(steps_to_pass - 1, fault);
        return Ok(());
    }
    HAS_STRUCK.set(true);
    match fault {
        Fault::Once(number) => Err(number.into()),
        Fault::FromThenOn(number) => {
            arm(0, fault);
            Err(number.into())
        }
        Fault::Death => std::panic::resume_unwind(Box::new(())),
    }
}
