//! Starts the child process that compiles a file. A stranger's file can make a compiler hang,
//! exhaust memory or abort, and none of that may reach the host.

use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use tokio::sync::Semaphore;

use super::worker::{ARGUMENT, Job, NOT_THE_FILES_FAULT};
use crate::base::helper::Helper;
use crate::base::os;
use crate::base::text::one_line;
use crate::sandbox::Unusable;

pub const TIME_LIMIT: Duration = Duration::from_secs(180);
pub const MEMORY_LIMIT_GIB: u64 = 4;
/// Each uses every core. More than one runs so that a slow file does not hold up the rest.
const AT_ONCE: usize = 4;

pub struct Compiler {
    helper: Helper,
    places: Semaphore,
}

impl Compiler {
    pub fn new(helper: Helper) -> Self {
        Self { helper, places: Semaphore::new(AT_ONCE) }
    }

    /// On success the cache has the verdict, good or bad.
    pub async fn run(&self, job: &Job) -> Result<(), Unusable> {
        let program = self.helper.program();
        let program =
            program.ok_or_else(|| Unusable::for_now(format!("this program cannot compile it; {}", Helper::REMEDY)))?;
        let _place = self.places.acquire().await;
        let argument =
            serde_json::to_string(job).map_err(|_| Unusable::for_now("its path is not UTF-8; move the project"))?;
        let mut command = Command::new(program);
        command.args([ARGUMENT, &argument]).env_clear().stdin(Stdio::null()).kill_on_drop(true);
        let output = match tokio::time::timeout(TIME_LIMIT, command.output()).await {
            Ok(output) => output.map_err(|error| {
                Unusable::for_now(format!("the compiler {} cannot be started ({error})", program.display()))
            })?,
            Err(_) => {
                return Err(Unusable::over_a_limit(format!(
                    "compiling it took over {} s; try on a quieter machine, or build it smaller",
                    TIME_LIMIT.as_secs()
                )));
            }
        };
        let said = one_line(String::from_utf8_lossy(&output.stdout).trim(), 1000);
        match output.status {
            status if status.success() => Ok(()),
            status if status.code() == Some(NOT_THE_FILES_FAULT) => Err(Unusable::for_now(said)),
            status if os::was_interrupted(status) => Err(Unusable::for_now("compiling it was interrupted; try again")),
            _ if !said.is_empty() => Err(Unusable::over_a_limit(said)),
            status if os::ran_out_of_processor_time(status) => Err(Unusable::over_a_limit(format!(
                "compiling it took over {} s of processor time, far too long for its size; rebuild it with optimisation",
                job.cpu_seconds()
            ))),
            status => Err(Unusable::over_a_limit(format!(
                "the compiler died on it ({status}: {}); it may need more than the {MEMORY_LIMIT_GIB} GiB allowed, so build it smaller",
                one_line(String::from_utf8_lossy(&output.stderr).trim(), 200)
            ))),
        }
    }
}
