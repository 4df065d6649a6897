//! From a file to a tool: look at it, digest it, and find or make its compiled code.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::{Cache, Compiled, Verdict};
use super::compiler::Compiler;
use super::describe::Contents;
use super::file::Identity;
use super::servers::{Servers, Variables};
use super::suite::Suite;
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
use crate::sandbox::{Capabilities, Outlook, Program, Sandbox, Unusable};

pub struct Loader {
    sandbox: &'static Sandbox,
    cache: Cache,
    compiler: Compiler,
    pub servers: Servers,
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
            servers: Servers::new(places),
            policy,
            readers: tokio::sync::Semaphore::new(4),
        })
    }

    /// `mebibytes` stands in for the tool's approved limit on its file's size, and `variables` for its table's.
    pub async fn load(
        self: &Arc<Self>,
        name: String,
        path: PathBuf,
        mebibytes: Option<u64>,
        variables: Option<Variables>,
    ) -> Loaded {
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
        let (mut identity, mut contents, compiled) = self.recall(&name, digest, size, verdict, variables)?;
        if let Some(variables) = identity.listed_with.take_if(|_| contents.is_none()) {
            let suite = self.list_with(&compiled, &variables).await?;
            self.servers.keep_list(digest, &variables, &suite).map_err(Unusable::for_now)?;
            (identity.listed_with, contents) = (Some(variables), Some(Contents::Suite(Box::new(suite))));
        }
        let contents = contents.expect("only a suite's list can be missing, and it was made above");
        ToolFile::new(name, identity, contents, compiled).map(Arc::new)
    }

    /// Describes a suite again, with nothing granted.
    async fn list_with(&self, compiled: &Compiled, variables: &Variables) -> Result<Suite, Unusable> {
        let environment = variables.iter().map(|(name, value)| (name.to_string(), value.clone())).collect();
        let program = self.map_code(compiled.clone()).await?;
        Suite::describe(&program, Capabilities { environment, ..Capabilities::default() }).await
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
        let verdict = self.cache.find(digest)?;
        let (identity, contents, compiled) = self.recall(name, digest, size, verdict, None).ok()?;
        ToolFile::new(name.into(), identity, contents?, compiled).map(Arc::new).ok()
    }

    /// Adds what is known of a suite. There are no contents where it has yet to be listed with its variables.
    fn recall(
        &self,
        name: &str,
        digest: Digest,
        size: u64,
        verdict: Verdict,
        variables: Option<Variables>,
    ) -> Result<(Identity, Option<Contents>, Compiled), Unusable> {
        let (contents, compiled) = match verdict {
            Verdict::Usable { contents, code } => (contents, self.cache.compiled(digest, code)),
            Verdict::Broken(message) => return Err(Unusable::for_good(message)),
        };
        if !matches!(&contents, Contents::Suite(suite) if suite.varies) {
            return Ok((Identity { digest, size, built_from: None, listed_with: None }, Some(contents), compiled));
        }
        let known = self.servers.known(digest);
        let variables = variables.unwrap_or_else(|| self.policy.current().variables(name).clone());
        let built_from = known.built_from;
        let kept = known.into_list(&variables).map(|suite| Contents::Suite(Box::new(suite)));
        let contents = kept.or_else(|| variables.is_empty().then_some(contents));
        Ok((Identity { digest, size, built_from, listed_with: Some(variables) }, contents, compiled))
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
        let is_a_server =
            policy.iter().flat_map(|policy| policy.pins()).any(|(stem, pin)| stem == name && pin.is_of_a_server());
        let largest = is_a_server.then(|| *Limit::ComponentMib.range().end());
        fits(
            mebibytes.or(largest).or_else(|| policy.as_ref()?.asked_limit(name, Limit::ComponentMib)).unwrap_or(usual),
        )?;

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
        // The limit is for strangers' files. The person has already waited for a server that was built here.
        let largest = largest.filter(|_| self.servers.known(digest).built_from.is_some());
        fits(
            mebibytes
                .or(largest)
                .or_else(|| Some(policy?.limits(name, digest).get(Limit::ComponentMib)))
                .unwrap_or(usual),
        )?;
        Ok((digest, stamp.size))
    }

    async fn map_code(&self, compiled: Compiled) -> Result<Arc<Program>, Unusable> {
        let sandbox = self.sandbox;
        off_thread(move || {
            if !compiled.is_intact() {
                return Err(Unusable::for_now("its compiled code is no longer in the cache; try again"));
            }
            sandbox.load(&compiled.path)
        })
        .await
    }

    pub async fn ready(&self, tool: &Arc<Tool>) -> Result<Arc<Ready>, Unusable> {
        let prepare = async {
            let program = tool.shared.program.get_or_make(self.map_code(tool.shared.compiled.clone())).await?;
            let tool = tool.clone();
            off_thread(move || Ready::new(program, tool.export(), &tool.definition).map(Arc::new)).await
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
