//! The questions that wait for a person, where every process of theirs finds them.
//!
//! Each has two files: `ID.json` says what it is bound to, and `ID.txt` has its text. The process
//! that asked keeps the second locked, which tells others that the question is not theirs to use.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Question;
use super::postpone::Held;
use crate::base::digest::{Digest, random_hex};
use crate::base::error::{During, Error, Result};
use crate::base::files::{
    create_private_dir, from_versioned_json, if_present, is_older_than, lock_briefly_held, paths_in, read_text,
    save_json, write_atomically,
};
use crate::base::home::Places;

/// Each may hold a call's staged files. Beyond this many for one project, the oldest lapses.
const MAX_WAITING: usize = 32;

/// A question that waits for a person.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PendingQuestion {
    pub id: String,
    pub about: About,
    pub tool: String,
    pub client: Option<String>,
    pub project: PathBuf,
    pub workspace: PathBuf,
    pub expires: Timestamp,
}

/// What a yes would do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum About {
    /// Grant what the tool asks for.
    Grants,
    /// Let one call run.
    Call,
    /// Let one call's changes be committed.
    Changes,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stored {
    pub question: PendingQuestion,
    /// Stands for the caller, the tool's bytes and grants, and the input.
    pub binding: Digest,
    /// Stands for the review or the changes.
    pub seal: Option<Digest>,
    pub answer: Option<Answer>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Answer {
    pub yes: bool,
    /// Where the person gave it.
    pub by: String,
}

/// Who a question belongs to.
#[derive(Clone)]
pub(super) struct Asker {
    pub binding: Digest,
    /// Tells apart the connections of one process.
    pub conversation: Option<Arc<str>>,
}

/// What this process keeps of a question that it asked.
struct Own {
    _lock: File,
    conversation: Option<Arc<str>>,
    held: Option<Held>,
}

pub(crate) struct Waiting {
    dir: PathBuf,
    own: Mutex<HashMap<String, Own>>,
}

/// The questions, which no other thread or process changes meanwhile.
pub(crate) struct Locked<'a> {
    waiting: &'a Waiting,
    all: Vec<Stored>,
    _lock: File,
}

impl Waiting {
    pub(super) fn open(places: &Places) -> Arc<Self> {
        let waiting = Self { dir: places.data.join("questions"), own: Mutex::default() };
        if paths_in(&waiting.dir).any(|path| path.extension().is_some() && is_older_than(&path, Question::LIFETIME)) {
            // If this fails, the next use of the questions says why.
            let _ = waiting.lock();
        }
        Arc::new(waiting)
    }

    /// Unlike [`Self::lock`], it creates nothing.
    pub fn all(&self) -> Result<Vec<Stored>> {
        if self.dir.exists() { Ok(self.lock()?.all) } else { Ok(Vec::new()) }
    }

    /// Also removes the questions that have expired.
    pub fn lock(&self) -> Result<Locked<'_>> {
        create_private_dir(&self.dir)?;
        let lock = lock_briefly_held(&self.dir.join("lock"))?;
        let (mut all, now) = (Vec::new(), Timestamp::now());
        for path in paths_in(&self.dir).filter(|path| path.extension().is_some_and(|extension| extension == "txt")) {
            match read(&path.with_extension("json")) {
                Ok(Some(stored)) if stored.question.expires > now => all.push(stored),
                // A newer toolcell's question, which is not ours to remove before its time.
                Err(_) if !is_older_than(&path, Question::LIFETIME * 2) => {}
                _ => remove_files(&path)?,
            }
        }
        all.sort_by_key(|stored| stored.question.expires);
        self.own.lock().retain(|id, _| all.iter().any(|stored| stored.question.id == *id));
        Ok(Locked { waiting: self, all, _lock: lock })
    }

    /// Ends once the question is gone, so that its input and changes do not outlast it in an idle server.
    pub(super) fn expire_in_time(self: &Arc<Self>, id: String) -> impl Future<Output = ()> + use<> {
        let waiting = Arc::downgrade(self);
        async move {
            let mut wait = Question::LIFETIME;
            loop {
                tokio::time::sleep(wait).await;
                let Some(waiting) = waiting.upgrade() else { return };
                let Some(expires) = waiting.lock().ok().and_then(|locked| Some(locked.get(&id).ok()?.question.expires))
                else {
                    return;
                };
                wait = Timestamp::now().duration_until(expires).unsigned_abs();
            }
        }
    }

    fn text_path(&self, id: &str) -> PathBuf {
        self.dir.join(format!("{id}.txt"))
    }
}

impl Locked<'_> {
    pub fn get(&self, id: &str) -> Result<&Stored> {
        self.all.iter().find(|stored| stored.question.id == id).ok_or_else(no_such_question)
    }

    pub fn text(&self, id: &str) -> Result<String> {
        read_text(&self.waiting.text_path(&self.get(id)?.question.id), u64::MAX)?.ok_or_else(no_such_question)
    }

    /// The asker's question of this kind. One whose process has ended passes to whoever has the same binding.
    pub(super) fn find(&self, asker: &Asker, about: About) -> Option<Stored> {
        let is_theirs = |id: &str| match self.waiting.own.lock().get(id) {
            _ if about == About::Grants => true,
            Some(own) => own.conversation == asker.conversation,
            None => File::open(self.waiting.text_path(id)).is_ok_and(|file| file.try_lock().is_ok()),
        };
        let mut alike =
            self.all.iter().filter(|stored| stored.binding == asker.binding && stored.question.about == about);
        alike.find(|stored| is_theirs(&stored.question.id)).cloned()
    }

    /// Returns the new question's id.
    pub(super) fn add(&mut self, mut stored: Stored, text: &str, asker: &Asker, held: Option<Held>) -> Result<String> {
        let of_project: Vec<&Stored> =
            self.all.iter().filter(|other| other.question.project == stored.question.project).collect();
        if of_project.len() >= MAX_WAITING {
            let oldest = of_project.iter().find(|other| other.answer.is_none()).unwrap_or(&of_project[0]);
            self.remove(&oldest.question.id.clone())?;
        }
        let id = random_hex::<4>();
        let path = self.waiting.text_path(&id);
        stored.question.id.clone_from(&id);
        write_atomically(&path, text.as_bytes(), 0o600)?;
        let file = File::open(&path).and_then(|file| file.lock().map(|()| file)).during("lock", &path)?;
        save_json(&path.with_extension("json"), &stored)?;
        self.waiting.own.lock().insert(id.clone(), Own { _lock: file, conversation: asker.conversation.clone(), held });
        self.all.push(stored);
        Ok(id)
    }

    /// The answer holds for as long as the question did. The text, with the input, goes at once.
    pub fn set_answer(&mut self, id: &str, answer: Answer) -> Result<()> {
        let mut stored =
            self.get(id).ok().filter(|stored| stored.answer.is_none()).ok_or_else(no_such_question)?.clone();
        stored.answer = Some(answer);
        stored.question.expires = Timestamp::now() + Question::LIFETIME;
        let path = self.waiting.text_path(id);
        save_json(&path.with_extension("json"), &stored)?;
        // Emptied in place, since the asker's lock is on this very file.
        File::create(&path).map(drop).during("empty", &path)
    }

    pub(super) fn holds_changes(&self, id: &str) -> bool {
        self.waiting.own.lock().get(id).is_some_and(|own| own.held.is_some())
    }

    pub fn remove(&mut self, id: &str) -> Result<()> {
        self.use_up(id).map(drop)
    }

    /// Removes a question, and gives its changes if this process holds them.
    pub(super) fn use_up(&mut self, id: &str) -> Result<Option<Held>> {
        remove_files(&self.waiting.text_path(&self.get(id)?.question.id))?;
        self.all.retain(|stored| stored.question.id != id);
        Ok(self.waiting.own.lock().remove(id).and_then(|own| own.held))
    }
}

fn read(path: &Path) -> Result<Option<Stored>> {
    read_text(path, 1 << 20)?.map(|text| from_versioned_json(&text, path)).transpose()
}

fn remove_files(text_path: &Path) -> Result<()> {
    for path in [&text_path.with_extension("json"), text_path] {
        if_present(fs::remove_file(path)).during("remove", path)?;
    }
    Ok(())
}

pub(crate) fn no_such_question() -> Error {
    Error::NotFound(
        "no such question is waiting; it may have expired or been answered. `toolcell pending` lists them".into(),
    )
}
