//! Which source each tool was built from on this machine. Unlike a tool's own claims, this is trusted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::approvals::{Approval, Approvals};
use super::store::approval_files;
use super::{Component, Policy};
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::files::{load_json, save_json};
use crate::base::repository::carried_over;

const EARLIER_BUILDS_KEPT: usize = 200;

#[derive(Default, Serialize, Deserialize)]
struct Builds {
    tools: BTreeMap<String, Build>,
    /// The latest builds that others have replaced since. Another branch or worktree may still have one.
    #[serde(default)]
    earlier: Vec<Digest>,
}

#[derive(Serialize, Deserialize)]
struct Build {
    entry: PathBuf,
    folder: PathBuf,
    digest: Digest,
}

impl Policy {
    fn builds(&self) -> Result<Builds> {
        load_json(&self.dir().join("builds.json"))
    }

    pub fn source_folder(&self, tool: &str) -> Result<Option<PathBuf>> {
        Ok(self.builds()?.tools.remove(tool).map(|build| build.folder))
    }

    /// The entry file of the source that built these very bytes on this machine.
    pub fn built_from(&self, component: &Component<'_>) -> Option<PathBuf> {
        let build = self.builds().ok()?.tools.remove(component.name)?;
        (build.digest == component.digest).then_some(build.entry)
    }

    /// Tools share a conversation's memory if this is the same for them: if one source built them.
    pub fn family(&self, component: &Component<'_>) -> String {
        self.built_from(component).map_or_else(|| component.name.into(), |entry| entry.display().to_string())
    }

    pub fn was_built_here(&self, tool: &str, digest: Digest) -> Result<bool> {
        let builds = self.builds()?;
        Ok(builds.tools.get(tool).is_some_and(|build| build.digest == digest) || builds.earlier.contains(&digest))
    }

    /// Notes what a source has just built, and carries over the approvals of the person's own tools.
    /// Returns the tools that it built before and no longer does.
    pub fn record_build(&self, entry: &Path, folder: &Path, tools: &[(&str, Digest)]) -> Result<Vec<(String, Digest)>> {
        let _lock = self.lock()?;
        let mut builds = self.builds()?;
        let is_rebuilt = |name: &str| tools.iter().any(|(tool, _)| *tool == name);
        let replaced = builds.tools.extract_if(.., |name, build| build.entry == entry || is_rebuilt(name));
        let mut gone: Vec<(String, Digest)> = replaced.map(|(name, build)| (name, build.digest)).collect();
        for (_, digest) in &gone {
            if !builds.earlier.contains(digest) {
                builds.earlier.insert(0, *digest);
            }
        }
        builds.earlier.truncate(EARLIER_BUILDS_KEPT);
        gone.retain(|(name, _)| !is_rebuilt(name));
        for (tool, digest) in tools {
            builds.tools.insert((*tool).into(), Build { entry: entry.into(), folder: folder.into(), digest: *digest });
        }
        save_json(&self.dir().join("builds.json"), &builds)?;

        for path in approval_files(self.dir()) {
            let mut approvals: Approvals = load_json(&path)?;
            let is_own = |approval: &Approval| approval.own_source.as_deref() == Some(folder);
            if !approvals.tools.values().any(is_own) {
                continue;
            }
            for (tool, digest) in tools {
                let approval = approvals.tools.entry((*tool).into()).or_insert_with(|| Approval::own(folder));
                if is_own(approval) {
                    approval.digest = *digest;
                }
            }
            save_json(&path, &approvals)?;
        }
        Ok(gone)
    }

    /// Rewrites the source folders that lay in the project when it was at `old`. The caller holds the lock.
    pub(super) fn carry_builds_over(&self, old: &Path) -> Result<()> {
        let moved = |path: &Path| carried_over(path, old, &self.places.project);
        let mut builds = self.builds()?;
        for build in builds.tools.values_mut() {
            build.entry = moved(&build.entry);
            build.folder = moved(&build.folder);
        }
        save_json(&self.dir().join("builds.json"), &builds)?;
        for path in approval_files(self.dir()) {
            let mut approvals: Approvals = load_json(&path)?;
            for approval in approvals.tools.values_mut() {
                approval.own_source = approval.own_source.as_deref().map(moved);
            }
            save_json(&path, &approvals)?;
        }
        Ok(())
    }

    /// Marks a tool that is yet to be built as the person's own, with nothing granted.
    pub fn mark_own(&self, tool: &str, folder: &Path) -> Result<()> {
        let _lock = self.lock()?;
        let mut approvals: Approvals = load_json(&self.approvals_path)?;
        approvals.tools.insert(tool.into(), Approval::own(folder));
        save_json(&self.approvals_path, &approvals)
    }
}
