//! The writes that a call has made, held in memory.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::time::SystemTime;

use crate::workspace::disk::Info;
use crate::workspace::path;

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
    pub handles: usize,
    pub named: bool,
}

impl Node {
    pub fn size(&self) -> u64 {
        let on_disk = || self.origin.as_ref().map_or(0, |(_, info)| info.stamp.size);
        self.bytes.as_ref().map_or_else(on_disk, |bytes| bytes.len() as u64)
    }
}

#[derive(Default)]
pub struct Overlay {
    /// By directory, then by name.
    entries: HashMap<String, BTreeMap<String, Entry>>,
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
        self.entries.get(dir)?.get(name).copied()
    }

    pub fn children(&self, dir: &str) -> Option<&BTreeMap<String, Entry>> {
        self.entries.get(dir)
    }

    pub fn all(&self) -> impl Iterator<Item = (String, Entry)> {
        self.entries.iter().flat_map(|(dir, names)| names.iter().map(|(name, entry)| (path::join(dir, name), *entry)))
    }

    /// Sets an entry, or with `None` lets the disk show through again. Returns the old entry.
    pub fn swap(&mut self, path: &str, entry: Option<Entry>) -> Option<Entry> {
        let (dir, name) = path::split(path);
        let names = self.entries.entry(dir.into()).or_default();
        let old = match entry {
            Some(entry) => names.insert(name.into(), entry),
            None => names.remove(name),
        };
        if names.is_empty() {
            self.entries.remove(dir);
        }
        self.untouched.remove(path);
        self.entry_count = self.entry_count + u64::from(entry.is_some()) - u64::from(old.is_some());
        if let Some(Entry::File(id)) = entry {
            self.node(id).named = true;
        }
        old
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
        if !node.named
            && let Some(node) = self.nodes.remove(&id)
        {
            self.byte_count -= node.bytes.map_or(0, |bytes| bytes.len() as u64);
            if let Some((path, _)) = node.origin.filter(|(path, _)| self.untouched.get(path) == Some(&id)) {
                self.untouched.remove(&path);
            }
        }
    }
}
