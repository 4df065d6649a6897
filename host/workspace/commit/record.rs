//! The file that is a commit's journal while it runs, and its undo data afterwards.
//!
//! One byte gives the phase. A line of versioned JSON follows, and then the contents that it points into.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::checkpoint;
use super::filed::UNDONE_SUFFIX;
use super::sync::Syncer;
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::files::{from_versioned_json, to_versioned_json};
use crate::base::os;
use crate::workspace::changes::{Change, ChangeSet, FileChange, PathState};

/// The call that a commit belongs to.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Author {
    pub id: String,
    pub tool: String,
    pub digest: Digest,
    #[serde(default)]
    pub conversation: Option<String>,
}

/// Changes that were made to the workspace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Commit {
    pub author: Author,
    pub time: Timestamp,
    pub changed: Vec<FileChange>,
    /// False once the changes have been undone.
    pub stands: bool,
    pub(super) purpose: Purpose,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    #[default]
    Call,
    /// Once it is committed, these calls no longer stand.
    Undo { calls: Vec<String> },
    /// It reverses an undo, whose calls then stand again.
    Redo { undo: String, calls: Vec<String> },
    /// Its record goes once it is committed.
    ForGood,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Phase {
    /// No real file differs. Drafts may exist.
    Drafting = b'D',
    /// Every draft was written, and some may be in place.
    Applying = b'A',
    Committed = b'C',
}

#[derive(Serialize, Deserialize)]
struct Header {
    author: Author,
    time: Timestamp,
    #[serde(default)]
    purpose: Purpose,
    /// How the first release wrote an undo.
    #[serde(default, skip_serializing)]
    undoes: Option<String>,
    changes: Vec<StoredChange>,
    content_bytes: usize,
}

#[derive(Serialize, Deserialize)]
struct StoredChange {
    path: String,
    /// A content is its offset and length.
    before: PathState<(usize, usize)>,
    after: PathState<(usize, usize)>,
}

impl Header {
    /// `None` if the file ends before the header does.
    fn read(reader: &mut impl BufRead, path: &Path) -> Result<Option<(Phase, Self)>> {
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line).during("read", path)?;
        let phase = [Phase::Drafting, Phase::Applying, Phase::Committed]
            .into_iter()
            .find(|phase| line.first() == Some(&(*phase as u8)));
        let Some(phase) = phase.filter(|_| line.ends_with(b"\n")) else { return Ok(None) };
        Ok(Some((phase, from_versioned_json(&String::from_utf8_lossy(&line[1..]), path)?)))
    }

    fn commit(&self, path: &Path) -> Commit {
        Commit {
            author: self.author.clone(),
            time: self.time,
            changed: self
                .changes
                .iter()
                .map(|change| FileChange::new(&change.path, &change.before, &change.after))
                .collect(),
            stands: !path.to_string_lossy().ends_with(UNDONE_SUFFIX),
            purpose: match &self.undoes {
                Some(call) => Purpose::Undo { calls: vec![call.clone()] },
                None => self.purpose.clone(),
            },
        }
    }
}

pub struct Record {
    file: File,
    pub phase: Phase,
    pub commit: Commit,
    pub changes: ChangeSet,
}

impl Record {
    pub fn create(path: &Path, commit: Commit, changes: ChangeSet) -> io::Result<Self> {
        let (mut contents, mut placed, mut end) = (Vec::new(), HashMap::new(), 0);
        // A moved file's content is shared by two changes, and stored once.
        let mut place = |bytes: &Bytes| {
            *placed.entry((bytes.as_ptr(), bytes.len())).or_insert_with(|| {
                contents.push(bytes.clone());
                end += bytes.len();
                (end - bytes.len(), bytes.len())
            })
        };
        let stored = changes.changes.iter().map(|change| StoredChange {
            path: change.path.clone(),
            before: change.before.map_bytes(&mut place),
            after: change.after.map_bytes(&mut place),
        });
        let stored = stored.collect();
        let Commit { author, time, purpose, .. } = commit.clone();
        let header =
            to_versioned_json(&Header { author, time, purpose, undoes: None, changes: stored, content_bytes: end });

        checkpoint()?;
        let mut writer = BufWriter::with_capacity(1 << 16, os::private_file().write(true).create_new(true).open(path)?);
        for part in
            [&[Phase::Drafting as u8][..], &header, b"\n"].into_iter().chain(contents.iter().map(|bytes| &bytes[..]))
        {
            checkpoint()?;
            writer.write_all(part)?;
        }
        Ok(Self { file: writer.into_inner()?, phase: Phase::Drafting, commit, changes })
    }

    /// `None` if the file was cut short.
    pub fn read(file: File, path: &Path) -> Result<Option<Self>> {
        let mut reader = BufReader::new(&file);
        let Some((phase, header)) = Header::read(&mut reader, path)? else { return Ok(None) };
        let mut contents = Vec::new();
        reader.read_to_end(&mut contents).during("read", path)?;
        let contents = Bytes::from(contents);
        let mut is_whole = contents.len() == header.content_bytes;
        let mut load = |(offset, length): &(usize, usize)| {
            let part = contents.get(*offset..).and_then(|rest| rest.get(..*length));
            is_whole &= part.is_some();
            contents.slice_ref(part.unwrap_or_default())
        };
        let changes = header.changes.iter().map(|stored| {
            Change::new(&stored.path, stored.before.map_bytes(&mut load), None, stored.after.map_bytes(&mut load))
        });
        let changes = ChangeSet::new(changes.collect());
        Ok(is_whole.then(|| Self { commit: header.commit(path), phase, changes, file }))
    }

    /// Reads a filed record, contents and all.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(File::open(path).during("open", path)?, path)?.ok_or_else(|| cut_short(path))
    }

    /// Reads a filed record's header alone.
    pub fn peek(path: &Path) -> Result<Commit> {
        let mut reader = BufReader::new(File::open(path).during("open", path)?);
        Ok(Header::read(&mut reader, path)?.ok_or_else(|| cut_short(path))?.1.commit(path))
    }

    /// Moves on to a phase, durably.
    pub fn enter(&mut self, phase: Phase, syncer: &mut Syncer) -> io::Result<()> {
        checkpoint()?;
        os::write_at(&self.file, 0, &[phase as u8])?;
        if let Err(error) = syncer.timed(|| self.file.sync_data()) {
            // The caller will act on the old phase, so the file must not claim the new one.
            let _ = os::write_at(&self.file, 0, &[self.phase as u8]);
            return Err(error);
        }
        self.phase = phase;
        // The contents are on the disk now and seldom read again, so their pages can serve the next commit.
        os::drop_from_cache(&self.file, 1 << 20);
        Ok(())
    }
}

fn cut_short(path: &Path) -> Error {
    Error::Damaged(format!(
        "{} is cut short, so that call cannot be shown or undone; name another by its ID",
        path.display()
    ))
}
