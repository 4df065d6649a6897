//! From a file to a tool: look at it, digest it, and find or make its compiled code.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::{Cache, Verdict};
use super::compiler::Compiler;
use super::worker::Job;
use super::{Loaded, Ready, Tool, ToolFile};
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::files::open_regular;
use crate::base::helper::Helper;
use crate::base::home::Places;
use crate::base::limits::Limit;
use crate::base::threads::off_thread;
use crate::policy::Policy;
use crate::sandbox::{Outlook, Sandbox, Unusable};

pub struct Loader {
    sandbox: &'static Sandbox,
    cache: Cache,
    compiler: Compiler,
    pub policy: Arc<Policy>,
    /// Reading files in parallel gains little, and a thread for each of a thousand tools costs much.
    readers: tokio::sync::Semaphore,
}

impl Loader {
    pub fn new(places: &Places, policy: Arc<Policy>, helper: Helper) -> Result<Self> {
        let sandbox = Sandbox::shared()?;
        Ok(Self {
            sandbox,
            cache: Cache::new(&places.cache, sandbox.code_key()),
            compiler: Compiler::new(helper),
            policy,
            readers: tokio::sync::Semaphore::new(4),
        })
    }

    /// `mebibytes` stands in for the tool's approved limit on its file's size.
    pub async fn load(self: &Arc<Self>, name: String, path: PathBuf, mebibytes: Option<u64>) -> Loaded {
        let (loader, own_name, own_path) = (self.clone(), name.clone(), path.clone());
        let reader = self.readers.acquire().await;
        let (digest, size, cached) = off_thread(move || {
            let (digest, size) = loader.identify(&own_name, &own_path, mebibytes)?;
            Ok::<_, Unusable>((digest, size, loader.cache.find(digest)))
        })
        .await?;
        drop(reader);
        let verdict = match cached {
            Some(verdict) => verdict,
            None => self.compile(path, digest, size).await?,
        };
        self.assemble(name, digest, size, verdict)
    }

    async fn compile(&self, path: PathBuf, digest: Digest, size: u64) -> Result<Verdict, Unusable> {
        if let Some(message) = self.cache.recent_setback(digest) {
            return Err(Unusable::over_a_limit(message));
        }
        let (cache, layout, code_key) = (self.cache.clone(), self.sandbox.layout(), self.sandbox.code_key());
        match self.compiler.run(&Job { path, digest, size, cache: cache.clone(), layout, code_key }).await {
            Ok(()) => cache
                .find(digest)
                .ok_or_else(|| Unusable::for_now("its compiled code left the cache at once; check the cache's disk")),
            Err(Unusable { message, outlook: Outlook::Perhaps }) => {
                off_thread(move || Err(Unusable::over_a_limit(cache.note_setback(digest, message)))).await
            }
            Err(unusable) => Err(unusable),
        }
    }

    /// The file as the cache knows it, if it does. It compiles nothing.
    pub fn peek(&self, name: &str, path: &Path) -> Option<Arc<ToolFile>> {
        let (digest, size) = self.identify(name, path, None).ok()?;
        self.assemble(name.into(), digest, size, self.cache.find(digest)?).ok()
    }

    fn assemble(&self, name: String, digest: Digest, size: u64, verdict: Verdict) -> Loaded {
        match verdict {
            Verdict::Usable { contents, code } => {
                ToolFile::new(name, digest, size, contents, self.cache.compiled(digest, code)).map(Arc::new)
            }
            Verdict::Broken(message) => Err(Unusable::for_good(message)),
        }
    }

    fn identify(&self, name: &str, path: &Path, mebibytes: Option<u64>) -> Result<(Digest, u64), Unusable> {
        let unreadable =
            |error: io::Error| Unusable::for_now(format!("it cannot be read ({error}); make it a readable file"));
        let (file, stamp) = open_regular(path).map_err(unreadable)?;
        let usual = Limit::ComponentMib.default_value();
        let fits = |limit: u64| match stamp.size.div_ceil(1 << 20) {
            size if size > limit.max(usual) => Err(Unusable::for_now(format!(
                "it has {size} MiB, over the limit; strip its debug data, or run `toolcell allow {name} --limit component_mib={size}`"
            ))),
            _ => Ok(()),
        };
        let policy = (stamp.size > usual << 20).then(|| self.policy.current());
        fits(mebibytes.or_else(|| policy.as_ref()?.asked_limit(name, Limit::ComponentMib)).unwrap_or(usual))?;

        let digest = match self.cache.remembered_digest(&stamp) {
            Some(digest) => digest,
            None => {
                let is_settled = stamp.is_settled();
                let mut start = Vec::new();
                (&file).take(64).read_to_end(&mut start).map_err(unreadable)?;
                check_start(&start)?;
                let (digest, _) = Digest::copy(start.chain(&file).take(stamp.size), io::sink()).map_err(unreadable)?;
                if is_settled {
                    self.cache.remember_digest(&stamp, digest);
                }
                digest
            }
        };
        fits(mebibytes.or_else(|| Some(policy?.limits(name, digest).get(Limit::ComponentMib))).unwrap_or(usual))?;
        Ok((digest, stamp.size))
    }

    pub async fn ready(&self, tool: &Arc<Tool>) -> Result<Arc<Ready>, Unusable> {
        let map_code = async {
            let (sandbox, shared) = (self.sandbox, tool.shared.clone());
            off_thread(move || {
                if !shared.compiled.is_intact() {
                    return Err(Unusable::for_now("its compiled code is no longer in the cache; try again"));
                }
                sandbox.load(&shared.compiled.path)
            })
            .await
        };
        let prepare = async {
            let (program, tool) = (tool.shared.program.get_or_make(map_code).await?, tool.clone());
            off_thread(move || Ready::new(program, tool.export.as_ref(), &tool.definition).map(Arc::new)).await
        };
        tool.ready.get_or_make(prepare).await
    }
}

/// Names the usual mistakes, which the first bytes give away.
fn check_start(start: &[u8]) -> Result<(), Unusable> {
    let cause = match start {
        [0, b'a', b's', b'm', _, _, 1, 0, ..] => return Ok(()),
        [0, b'a', b's', b'm', _, _, 0, 0, ..] => "it is a core module, not a component; build it for wasm32-wasip2",
        [] => "it is empty; copy or build it again",
        _ if start.len() < 8 && start.starts_with(&b"\0asm"[..start.len().min(4)]) => {
            "it is cut off; copy or download it again, or delete and rebuild it"
        }
        _ if start.starts_with(b"version https://git-lfs") => {
            "it is a Git LFS pointer, not the file itself; run `git lfs pull`"
        }
        _ if start.trim_ascii_start().starts_with(b"<") => "it is a web page, not WebAssembly; download the raw file",
        _ => "it is not WebAssembly; put a compiled component here",
    };
    Err(Unusable::for_good(cause))
}
