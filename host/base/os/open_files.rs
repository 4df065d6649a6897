//! Which files other processes have open, as far as this user may see.

use std::path::Path;

#[cfg(target_os = "linux")]
pub fn is_open_elsewhere(file: &Path) -> bool {
    use crate::base::files::paths_in;

    let own = std::process::id().to_string();
    let is_another_process = |folder: &std::path::PathBuf| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.bytes().all(|byte| byte.is_ascii_digit()) && name != own
    };
    // By name, since looking at the files themselves could hang on a dead disk.
    let holds_it = |process: std::path::PathBuf| {
        paths_in(&process.join("fd")).any(|link| std::fs::read_link(link).is_ok_and(|target| target == file))
    };
    paths_in(Path::new("/proc")).filter(is_another_process).any(holds_it)
}

#[cfg(not(target_os = "linux"))]
pub fn is_open_elsewhere(file: &Path) -> bool {
    let own = std::process::id().to_string();
    let holders = std::process::Command::new("/usr/sbin/lsof").arg("-t").arg("--").arg(file).output();
    holders.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).lines().any(|process| process != own))
}
