//! Writes files for the benchmark. It imports only WASI, so other hosts run it too.

use toolcell_sdk::{Result, tool};

/// Writes `count` files of `size` bytes into `dir`, each filled with `byte`.
#[tool(needs(write = "."))]
fn file_writer(dir: String, count: u32, size: usize, byte: u8) -> Result<u32> {
    let content = vec![byte; size];
    for index in 0..count {
        std::fs::write(format!("{dir}/{index}.bin"), &content)?;
    }
    Ok(count)
}
