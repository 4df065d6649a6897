//! Steps that try the sandbox's limits.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

static CALLS_SEEN: AtomicU32 = AtomicU32::new(0);
const STAIN: u64 = 0x5a17_ed5e_c2e7_d00d;

/// `None` if the step is none of these.
pub fn run(step: &Value) -> Option<Value> {
    let amount = step[1].as_u64().unwrap_or_default();
    let text = step[1].as_str().unwrap_or_default();
    Some(match step[0].as_str()? {
        "loop" => loop {
            black_box(());
        },
        "sleep" => json!(std::thread::sleep(Duration::from_millis(amount))),
        "allocate" => json!(black_box(vec![1u8; (amount as usize) << 20]).len()),
        "overflow" => json!(descend(black_box(u64::MAX))),
        "panic" => panic!("{}", super::expand(text)),
        "exit" => std::process::exit(3),
        "print" => json!((0..step[2].as_u64().unwrap_or(1)).for_each(|_| println!("{}", super::expand(text)))),
        "eprint" => json!((0..step[2].as_u64().unwrap_or(1)).for_each(|_| eprintln!("{text}"))),
        "create-in-removed" => json!(create_in_removed(text)),
        "socket" => json!(std::net::TcpStream::connect(text).map(drop).map_err(|error| format!("{:?}", error.kind()))),
        "count" => json!(CALLS_SEEN.fetch_add(1, Ordering::Relaxed)),
        "random" => json!(wasip2::random::random::get_random_u64()),
        "stain" => json!(black_box(vec![STAIN; (amount as usize) << 17].leak()).len()),
        "find-stains" => json!(find_stains(amount as usize)),
        _ => return None,
    })
}

/// Whether a file can be made through the handle of a directory, before and after its removal.
fn create_in_removed(dir: &str) -> [bool; 2] {
    use wasip2::filesystem::types::{DescriptorFlags, OpenFlags, PathFlags};
    let root = wasip2::filesystem::preopens::get_directories().remove(0).0;
    root.create_directory_at(dir).unwrap();
    let held = root.open_at(PathFlags::empty(), dir, OpenFlags::DIRECTORY, DescriptorFlags::READ).unwrap();
    let create = || held.open_at(PathFlags::empty(), "file", OpenFlags::CREATE, DescriptorFlags::WRITE).is_ok();
    let before = create();
    held.unlink_file_at("file").and_then(|()| root.remove_directory_at(dir)).unwrap();
    [before, create()]
}

fn descend(depth: u64) -> u64 {
    if depth == 0 { 0 } else { black_box(descend(black_box(depth - 1))) + 1 }
}

/// Grows the memory, and counts the runs of three stains anywhere in it.
#[cfg(target_arch = "wasm32")]
fn find_stains(mebibytes: usize) -> usize {
    let end = (std::arch::wasm32::memory_grow::<0>(mebibytes * 16) + mebibytes * 16) << 16;
    // SAFETY: every address below `end` is within this instance's own linear memory.
    let word = |address: usize| unsafe { (address as *const u64).read_volatile() };
    (8..end - 24).step_by(8).filter(|at| (0..3).all(|index| word(at + 8 * index) == STAIN)).count()
}

#[cfg(not(target_arch = "wasm32"))]
fn find_stains(_: usize) -> usize {
    unreachable!("the probe runs only as a component")
}
