//! Which project someone means who names none.

use std::env;
use std::path::{Path, PathBuf};

use super::files::paths_in;
use super::home::{SETTINGS_FILE, TOOLS_DIR, has_user_tools};
use super::os;
use super::repository::{self, Checkout, carried_over};

/// The nearest folder at or above `start` that has tools or settings, or else `start` itself.
///
/// The search ends at the repository's root, and before the home directory or a folder that others control.
pub fn nearest_project(start: &Path) -> PathBuf {
    let Ok(real) = start.canonicalize() else { return start.into() };
    let (checkout, home) = (Checkout::containing(&real), env::home_dir().and_then(|home| home.canonicalize().ok()));
    for dir in real.ancestors() {
        let is_trusted = dir.metadata().is_ok_and(|metadata| os::is_own(&metadata) && !os::anyone_can_write(&metadata));
        if !is_trusted || dir.parent().is_none() || Some(dir) == home.as_deref() {
            break;
        }
        let in_main = checkout.as_ref().map(|checkout| carried_over(dir, &checkout.root, &checkout.main));
        // Those tools are in every project, so any repository is one.
        let is_home_of_user_tools = || repository::is_root(dir) && has_user_tools();
        if is_project(dir) || in_main.is_some_and(|dir| is_project(&dir)) || is_home_of_user_tools() {
            return if dir == real { start.into() } else { dir.into() };
        }
        if repository::is_root(dir) {
            break;
        }
    }
    start.into()
}

/// Many folders have a `tools/` of scripts, so that alone is not enough.
fn is_project(dir: &Path) -> bool {
    let is_component = |file: PathBuf| file.extension().is_some_and(|extension| extension == "wasm");
    dir.join(SETTINGS_FILE).exists() || paths_in(&dir.join(TOOLS_DIR)).any(is_component)
}

/// What `path` is in the checkout that holds `current_dir`, if both are in checkouts of one repository.
pub fn in_same_checkout(path: &Path, current_dir: &Path) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    let (named, current) = (Checkout::containing(&path)?, Checkout::containing(&current_dir.canonicalize().ok()?)?);
    (current.is_linked() && current.main == named.main).then(|| carried_over(&path, &named.root, &current.root))
}
