//! From a name to its file and its tool, without loading any other file.

use std::sync::Arc;

use super::names::{check_name, covers, owner};
use super::{Catalog, Ready, Slot, Tool, ToolFile, file_of};
use crate::base::error::{CallError, ErrorKind};
use crate::base::home::TOOLS_DIR;
use crate::base::text::{closest, join, one_line};
use crate::workspace::tool_entry;

impl Catalog {
    /// The tool as its file is now, which is looked at on every call. Waits for it to compile.
    pub async fn get(&self, name: &str) -> Result<Arc<Tool>, CallError> {
        let is_known = self.slots.lock().contains_key(name);
        let slot = if is_known { Some(self.slot(name)) } else { self.slot_of_function(name) };
        let slot = slot.filter(|slot| slot.stamp.is_some());
        let slot = slot.map_or_else(|| self.require(name).map(|stem| self.slot(&stem)), Ok)?;
        let file = slot.wait().await.map_err(|unusable| self.broken(name, &unusable.message))?;
        if let Some(cause) = file.tools[0].unlisted() {
            return Err(self.broken(name, &cause));
        }
        file.tool(name).cloned().ok_or_else(|| self.not_in(&file, name))
    }

    /// Spares a scan of the folder, where a typed component is known to give this tool.
    fn slot_of_function(&self, name: &str) -> Option<Arc<Slot>> {
        let stem = owner(name, &*self.stems.lock())?.clone();
        let file = self.slots.lock().get(&stem)?.listed()?.ok()?;
        file.tool(name).map(|_| self.slot(&stem))
    }

    /// [`Self::get`], then [`Self::prepare`].
    pub async fn ready(&self, name: &str) -> Result<(Arc<Tool>, Arc<Ready>), CallError> {
        let tool = self.get(name).await?;
        if let Ok(ready) = self.prepare(&tool).await {
            return Ok((tool, ready));
        }
        // Its code has left the cache since it was listed.
        self.slots.lock().remove(&tool.stem);
        let tool = self.get(name).await?;
        let ready = self.prepare(&tool).await.map_err(|unusable| self.broken(name, &unusable.message))?;
        Ok((tool, ready))
    }

    /// The tool of this name, or all those of the file with this stem: at least one. `mebibytes` is
    /// for a person who is about to raise the limit on the file's size.
    pub async fn named(&self, name: &str, mebibytes: Option<u64>) -> Result<Vec<Arc<Tool>>, CallError> {
        let stem = self.require(name)?;
        let loaded = match mebibytes {
            Some(_) => self.loader.load(stem.clone(), self.path(&stem), mebibytes, None).await,
            None => self.slot(&stem).wait().await,
        };
        let file = loaded.map_err(|unusable| self.broken(name, &unusable.message))?;
        match file.tool(name) {
            _ if name == stem => Ok(file.tools.clone()),
            Some(tool) => Ok(vec![tool.clone()]),
            None => Err(self.not_in(&file, name)),
        }
    }

    /// The stem of the file that gives this tool. A file that was never compiled is taken to.
    pub fn stem_of(&self, name: &str) -> Option<String> {
        let stem = self.require(name).ok()?;
        (stem == name || self.peek(&stem).is_none_or(|file| file.tool(name).is_some())).then_some(stem)
    }

    /// The names of all the tools in the same file as this one.
    pub fn siblings(&self, name: &str) -> Vec<String> {
        let file = self.stem_of(name).and_then(|stem| self.peek(&stem));
        file.map_or_else(|| vec![name.into()], |file| file.tools.iter().map(|tool| tool.name.clone()).collect())
    }

    pub(super) fn peek(&self, stem: &str) -> Option<Arc<ToolFile>> {
        self.loader.peek(stem, &self.path(stem))
    }

    /// How a file that is about to arrive would lose a tool's name to another, or take one from it.
    pub async fn collision(&self, new: &ToolFile) -> Option<String> {
        let stems = self.scan();
        if let Some(collision) = new.tools_among(&stems).1.pop() {
            return Some(collision);
        }
        for stem in stems.iter().filter(|stem| covers(stem, &new.stem) && !stems.contains(&new.stem)) {
            let Ok(file) = self.slot(stem).wait().await else { continue };
            if let Some(tool) = file.tools_among(&stems).0.iter().find(|tool| covers(&new.stem, &tool.name)) {
                return Some(format!("it would take the name of the tool {} from {}", tool.name, file_of(stem)));
            }
        }
        None
    }

    /// The stem of the file that this name belongs to.
    fn require(&self, name: &str) -> Result<String, CallError> {
        let stems = self.scan();
        if let Some(problem) = self.misnamed.lock().iter().find(|problem| problem.file == file_of(name)) {
            return Err(cannot_be_used(name, &problem.message));
        }
        let found = owner(name, &stems).filter(|stem| name.starts_with(*stem) && check_name(name).is_ok());
        found.cloned().ok_or_else(|| self.unknown(name, &stems))
    }

    fn not_in(&self, file: &ToolFile, name: &str) -> CallError {
        if file.tool(&file.stem).is_some() {
            return self.unknown(name, &self.scan());
        }
        let names = join(file.tools.iter().map(|tool| &tool.name), ", ");
        no_tool(name, &format!("{} gives {}", file_of(&file.stem), one_line(&names, 1000)))
    }

    fn unknown(&self, name: &str, stems: &[String]) -> CallError {
        let hint = match closest(name, stems.iter().map(String::as_str)) {
            _ if check_name(name).is_ok() && tool_entry(&self.folders.own.join(name)).is_some() => {
                format!("its sources are there, and a person can build them with `toolcell build {name}`")
            }
            _ if self.loader.policy.current().pins().any(|(stem, _)| covers(stem, name) && !stems.contains(stem)) => {
                "toolcell.toml pins it, and a person can fetch it with `toolcell sync`".into()
            }
            Some(meant) => format!("did you mean {meant}?"),
            None if stems.is_empty() => format!("there is no .wasm file in {TOOLS_DIR}/ yet"),
            None => "list the tools to see which there are".into(),
        };
        no_tool(name, &hint)
    }

    fn broken(&self, name: &str, cause: &str) -> CallError {
        cannot_be_used(owner(name, &*self.stems.lock()).map_or(name, String::as_str), cause)
    }
}

fn no_tool(name: &str, hint: &str) -> CallError {
    ErrorKind::UnknownTool.because(format!("there is no tool named \"{}\"; {hint}", one_line(name, 80)))
}

fn cannot_be_used(stem: &str, cause: &str) -> CallError {
    ErrorKind::UnknownTool.because(format!("{} cannot be used: {cause}", one_line(&file_of(stem), 120)))
}
