//! The same tool as in `typescript/` and `python/` beside it.

use std::fs;

use toolcell_sdk::{Command, Failure, Result, WorkspacePath, http, tool};

/// Does one ordinary thing.
#[tool]
fn alike(action: String, subject: String) -> Result<String> {
    Ok(match action.as_str() {
        "read" => fs::read_to_string(WorkspacePath::new(&subject)?)?,
        "write" => fs::write(WorkspacePath::new(&subject)?, "").map(|()| String::new())?,
        "mkdir" => fs::create_dir(WorkspacePath::new(&subject)?).map(|()| String::new())?,
        "run" => Command::named(&subject).run()?.stdout,
        "get" => http::Request::get(&subject)?.send()?.status.to_string(),
        "fail" => return Err(Failure::new(subject, "as asked")),
        _ => return Err("no such action".into()),
    })
}
