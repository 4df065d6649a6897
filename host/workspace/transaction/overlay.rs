//! What a transaction has staged, and what it takes to go back to each savepoint.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::sync::Arc;
use std::time::SystemTime;

use crate::workspace::disk::Info;
use crate::workspace::path::{self, fold};

pub type NodeId = u64;

/// What stands at a path in place of whatever is on disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Removed,
    /// It has a mode if it was moved here. What was below a removed one has entries of its own.
    Dir {
        id: NodeId,
        mode: Option<u32>,
    },
    File(NodeId),
}

/// A file apart from its name, so that open handles survive a rename or removal.
#[derive(Default)]
pub struct Node {
    /// The file on disk that this one started as.
    pub origin: Option<(String, Info)>,
    /// That file, while a handle may read it.
    pub file: Option<File>,
    /// The content, once it may differ from the origin's.
    pub bytes: Option<Vec<u8>>,
    pub written_at: Option<SystemTime>,
    /// A time that the tool set, and that the commit keeps.
    pub chosen_time: Option<SystemTime>,
    /// Likewise, permission bits.
    pub chosen_mode: Option<u32>,
    pub handles: usize,
    /// The entries that lead here, now or at a savepoint.
    pub names: usize,
}

impl Node {
    /// What it counts for in [`Overlay::byte_count`].
    pub fn staged_size(&self) -> u64 {
        self.bytes.as_ref().map_or(0, |bytes| bytes.len() as u64)
    }

    pub fn size(&self) -> u64 {
        let on_disk = || self.origin.as_ref().map_or(0, |(_, info)| info.stamp.size);
        self.bytes.as_ref().map_or_else(on_disk, |bytes| bytes.len() as u64)
    }
}

/// An entry, and the tool that last wrote it.
#[derive(Clone)]
pub struct Written {
    pub entry: Entry,
    pub tool: Arc<str>,
}

/// How each path and node that has changed since a savepoint was then.
struct Saved {
    /// Later nodes go away with their entries.
    last_id: NodeId,
    entries: HashMap<String, Option<Written>>,
    contents: HashMap<NodeId, Node>,
}

#[derive(Default)]
pub struct Overlay {
    /// By directory, then by name.
    entries: HashMap<String, BTreeMap<String, Written>>,
    /// Each path that has had an entry, by its folded form.
    spellings: HashMap<String, Vec<String>>,
    /// The innermost is last.
    savepoints: Vec<Saved>,
    nodes: HashMap<NodeId, Node>,
    /// Files that are open and have no entry, so that a later write reaches their readers.
    untouched: HashMap<String, NodeId>,
    ids_made: u64,
    pub entry_count: u64,
    /// The logical size of all staged content, in removed files that are still open too.
    pub byte_count: u64,
}

impl Overlay {
    pub fn get(&self, path: &str) -> Option<Entry> {
        let (dir, name) = path::split(path);
        Some(self.entries.get(dir)?.get(name)?.entry)
    }

    /// Whether a staged file or directory is at `path`.
    pub fn holds(&self, path: &str) -> bool {
        self.get(path).is_some_and(|entry| entry != Entry::Removed)
    }

    pub fn children(&self, dir: &str) -> Option<&BTreeMap<String, Written>> {
        self.entries.get(dir)
    }

    pub fn all(&self) -> impl Iterator<Item = (String, &Written)> {
        self.entries
            .iter()
            .flat_map(|(dir, names)| names.iter().map(|(name, written)| (path::join(dir, name), written)))
    }

    /// The staged files and directories whose paths some disk would take for `path`.
    pub fn look_alikes(&self, path: &str) -> Vec<String> {
        let spellings = self.spellings.get(&*fold(path)).into_iter().flatten();
        spellings.filter(|other| *other != path && self.holds(other)).cloned().collect()
    }

    /// Sets an entry, or with `None` lets the disk show through again.
    pub fn set(&mut self, path: &str, new: Option<Written>) {
        if let Some(Written { entry: Entry::File(id), .. }) = new {
            self.node(id).names += 1;
        }
        let spellings = self.spellings.entry(fold(path).into()).or_default();
        if !spellings.iter().any(|known| known == path) {
            spellings.push(path.into());
        }
        let old = self.exchange(path, new);
        self.save_or_forget(path, old);
    }

    fn exchange(&mut self, path: &str, new: Option<Written>) -> Option<Written> {
        let (dir, name) = path::split(path);
        let names = self.entries.entry(dir.into()).or_default();
        self.entry_count += u64::from(new.is_some());
        let old = match new {
            Some(written) => names.insert(name.into(), written),
            None => names.remove(name),
        };
        if names.is_empty() {
            self.entries.remove(dir);
        }
        self.entry_count -= u64::from(old.is_some());
        self.untouched.remove(path);
        old
    }

    fn save_or_forget(&mut self, path: &str, old: Option<Written>) {
        match self.savepoints.last_mut() {
            Some(saved) if !saved.entries.contains_key(path) => {
                saved.entries.insert(path.into(), old);
            }
            _ => self.forget(old),
        }
    }

    fn forget(&mut self, written: Option<Written>) {
        if let Some(Written { entry: Entry::File(id), .. }) = written {
            self.node(id).names -= 1;
            self.tidy(id);
        }
    }

    /// Must come before each change to a node's content.
    pub fn save_content(&mut self, id: NodeId) {
        if let Some(saved) = self.savepoints.last_mut().filter(|saved| id <= saved.last_id) {
            let node = &self.nodes[&id];
            saved.contents.entry(id).or_insert_with(|| Node {
                file: node.file.as_ref().and_then(|file| file.try_clone().ok()),
                bytes: node.bytes.clone(),
                written_at: node.written_at,
                chosen_time: node.chosen_time,
                chosen_mode: node.chosen_mode,
                ..Node::default()
            });
        }
    }

    /// Makes a savepoint, and returns how many lie around it.
    pub fn save(&mut self) -> usize {
        self.savepoints.push(Saved { last_id: self.ids_made, entries: HashMap::new(), contents: HashMap::new() });
        self.savepoints.len() - 1
    }

    fn end_savepoint(&mut self, depth: usize) -> Option<Saved> {
        if self.savepoints.len() > depth { self.savepoints.pop() } else { None }
    }

    pub fn release(&mut self, depth: usize) {
        while let Some(Saved { entries, contents, .. }) = self.end_savepoint(depth) {
            for (path, old) in entries {
                self.save_or_forget(&path, old);
            }
            if let Some(outer) = self.savepoints.last_mut() {
                for (id, old) in contents.into_iter().filter(|(id, _)| *id <= outer.last_id) {
                    outer.contents.entry(id).or_insert(old);
                }
            }
        }
    }

    pub fn roll_back(&mut self, depth: usize) {
        while let Some(Saved { entries, contents, .. }) = self.end_savepoint(depth) {
            for (path, old) in entries {
                let dropped = self.exchange(&path, old);
                self.forget(dropped);
            }
            for (id, old) in contents {
                let Some(node) = self.nodes.get_mut(&id) else { continue };
                self.byte_count = self.byte_count - node.staged_size() + old.staged_size();
                *node = Node { origin: node.origin.take(), handles: node.handles, names: node.names, ..old };
            }
        }
    }

    pub fn new_id(&mut self) -> NodeId {
        self.ids_made += 1;
        self.ids_made
    }

    pub fn add_node(&mut self, node: Node) -> NodeId {
        let id = self.new_id();
        self.nodes.insert(id, node);
        id
    }

    /// The node for a file that has no entry.
    pub fn node_on_disk(&mut self, path: &str, info: Info) -> NodeId {
        if let Some(id) = self.untouched.get(path) {
            return *id;
        }
        let id = self.add_node(Node { origin: Some((path.into(), info)), ..Node::default() });
        self.untouched.insert(path.into(), id);
        id
    }

    pub fn node(&mut self, id: NodeId) -> &mut Node {
        self.nodes.get_mut(&id).expect("a node lives as long as a handle or an entry has its id")
    }

    /// Frees what a node no longer needs, after it lost a handle or its name.
    pub fn tidy(&mut self, id: NodeId) {
        let node = self.node(id);
        if node.handles > 0 {
            return;
        }
        node.file = None;
        if node.names == 0
            && let Some(node) = self.nodes.remove(&id)
        {
            self.byte_count -= node.staged_size();
            if let Some((path, _)) = node.origin.filter(|(path, _)| self.untouched.get(path) == Some(&id)) {
                self.untouched.remove(&path);
            }
        }
    }
}
