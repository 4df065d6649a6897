//! The person's browser, and where desktop programs keep their settings.

use std::env;
use std::path::PathBuf;
use std::process::Stdio;

use etcetera::BaseStrategy;

/// `None` for a user without a home directory.
pub fn app_settings_dir() -> Option<PathBuf> {
    let usual = etcetera::base_strategy::choose_native_strategy().ok()?;
    Some(if cfg!(target_os = "macos") { usual.data_dir() } else { usual.config_dir() })
}

/// Starts `$BROWSER`, or else the system's own. Returns whether that worked.
pub async fn open_in_browser(url: &str) -> bool {
    let usual = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    let program = env::var_os("BROWSER").filter(|program| !program.is_empty()).unwrap_or_else(|| usual.into());
    let mut browser = tokio::process::Command::new(program);
    // In a group of its own, so that Ctrl-C does not close it.
    browser.arg(url).process_group(0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    browser.status().await.is_ok_and(|status| status.success())
}
