//! File steps in plain `std::fs`. The tests run this same code natively, to compare with the system.

use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

pub struct Session {
    root: PathBuf,
    held: HashMap<u64, File>,
}

impl Session {
    pub fn new(root: PathBuf) -> Self {
        Self { root, held: HashMap::new() }
    }

    /// A failure is answered as `"error: Kind"`.
    pub fn run(&mut self, step: &Value) -> Value {
        // On WASI, std gives this one no kind of its own.
        let kind = |error: io::Error| {
            if error.to_string().contains("not empty") { io::ErrorKind::DirectoryNotEmpty } else { error.kind() }
        };
        self.attempt(step).unwrap_or_else(|error| format!("error: {:?}", kind(error)).into())
    }

    fn attempt(&mut self, step: &Value) -> io::Result<Value> {
        let text = |index: usize| step[index].as_str().unwrap_or_default();
        let number = |index: usize| step[index].as_u64().unwrap_or_default();
        let path = self.root.join(text(1));
        let for_writing = || OpenOptions::new().write(true).open(&path);
        let held = || self.held.get(&number(1)).ok_or(io::ErrorKind::NotConnected);
        Ok(match text(0) {
            "read" => json!(fs::read_to_string(path)?),
            "write" => json!(fs::write(path, text(2))?),
            "write-zeros" => json!(fs::write(path, vec![0; number(2) as usize])?),
            "create-new" => json!(File::create_new(path)?.write_all(text(2).as_bytes())?),
            "append" => json!(OpenOptions::new().append(true).create(true).open(path)?.write_all(text(2).as_bytes())?),
            "write-at" => json!(write_at(&for_writing()?, number(2), text(3))?),
            "truncate" => json!(for_writing()?.set_len(number(2))?),
            "set-time" => {
                json!(for_writing()?.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(number(2)))?)
            }
            "increment" => {
                let count = fs::read_to_string(&path)?.parse::<u64>().map_err(io::Error::other)? + 1;
                fs::write(path, count.to_string()).map(|()| json!(count))?
            }
            "write-many" => {
                json!((0..number(2)).try_for_each(|index| fs::write(path.join(index.to_string()), text(3)))?)
            }
            "remove" => json!(fs::remove_file(path)?),
            "mkdir" => json!(fs::create_dir(path)?),
            "mkdirs" => json!(fs::create_dir_all(path)?),
            "rmdir" => json!(fs::remove_dir(path)?),
            "remove-tree" if path.is_dir() => json!(fs::remove_dir_all(path)?),
            "remove-tree" => Value::Null,
            "rename" => json!(fs::rename(path, self.root.join(text(2)))?),
            "hard-link" => json!(fs::hard_link(path, self.root.join(text(2)))?),
            #[allow(deprecated, reason = "the only way to ask for a link that every platform has")]
            "symlink" => json!(fs::soft_link(path, self.root.join(text(2)))?),
            "readlink" => json!(fs::read_link(path)?),
            "stat" => fs::metadata(path).map(|found| if found.is_dir() { json!("dir") } else { json!(found.len()) })?,
            "list" => {
                let mut names = fs::read_dir(path)?
                    .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
                    .collect::<io::Result<Vec<_>>>()?;
                names.sort();
                json!(names)
            }
            "hold" => json!(
                self.held
                    .insert(
                        number(2),
                        OpenOptions::new().read(true).write(step[3] == true).open(path).and_then(only_file)?
                    )
                    .is_some()
            ),
            "held-read" => {
                let (mut file, mut content) = (held()?, String::new());
                file.rewind().and_then(|()| file.read_to_string(&mut content)).map(|_| json!(content))?
            }
            "held-write" => json!(write_at(held()?, number(2), text(3)).is_ok()),
            "open-many" => json!((0..number(2)).map(|_| File::open(&path)).collect::<io::Result<Vec<_>>>()?.len()),
            other => panic!("no step is called {other}"),
        })
    }
}

fn write_at(mut file: &File, offset: u64, text: &str) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(text.as_bytes())
}

fn only_file(file: File) -> io::Result<File> {
    if file.metadata()?.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { Ok(file) }
}
