//! Each language's toolchain.

mod rust;
pub mod scripts;

use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::Deserialize;

pub use rust::{SDK_FOLDER, vendor_sdk};

use super::checks::Described;
use super::hints::Hints;
use super::{Language, Source};
use crate::base::error::{During, Error, Result};
use crate::base::home::Places;
use crate::base::notices::Notices;

pub struct Dirs {
    /// Kept from one build of a source to the next.
    pub work: PathBuf,
    /// Empty. The tools go here as `0.wasm`, `1.wasm` and so on, since their names are yet to be checked.
    pub out: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Product {
    pub tools: Vec<String>,
    /// Each tool that a model will see. A compiler has checked those of Rust.
    pub described: Vec<Described>,
    pub inputs: Vec<PathBuf>,
    #[serde(flatten)]
    pub hints: Hints,
}

pub fn build(places: &Places, source: &Source, dirs: &Dirs, notices: &Notices) -> Result<Product> {
    match source.language {
        Language::Rust => rust::build(places, source, dirs, notices),
        Language::TypeScript => scripts::build(&scripts::TYPESCRIPT, places, source, dirs, notices),
        Language::Python => scripts::build(&scripts::PYTHON, places, source, dirs, notices),
    }
}

impl Language {
    /// The version of what builds this language. The error says what to install.
    pub(crate) fn toolchain(self) -> Result<String, String> {
        let (requirement, probes): (_, &[&[&str]]) = match self {
            Self::Rust => (rust::REQUIREMENT, &[&["cargo", "--version"]]),
            Self::TypeScript => (
                scripts::TYPESCRIPT.requirement,
                &[
                    &["npm", "--version"],
                    &[
                        "node",
                        "-p",
                        "parseInt(process.versions.node) < 20 ? process.exit(1) : 'Node.js ' + process.version",
                    ],
                ],
            ),
            Self::Python => (
                scripts::PYTHON.requirement,
                &[&[
                    "python3",
                    "-Ic",
                    "import ensurepip, sys; assert sys.version_info >= (3, 10); print('Python', sys.version.split()[0])",
                ]],
            ),
        };
        probes.iter().try_fold(String::new(), |_, probe| {
            // Not in the project, whose own toolchain files could name any program.
            let output = Command::new(probe[0]).args(&probe[1..]).current_dir("/").stdin(Stdio::null()).output();
            let version = output.ok().filter(|output| output.status.success());
            version
                .map(|output| String::from_utf8_lossy(&output.stdout).trim().into())
                .ok_or_else(|| format!("`{}` is missing or will not do; install {requirement}", probe[0]))
        })
    }
}

/// Runs a toolchain's program, passes on what it says as notices, and returns its standard output.
fn run(command: &mut Command, task: &str, requirement: &str, notices: &Notices) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|error| {
        Error::System(match error.kind() {
            io::ErrorKind::NotFound => {
                format!("{task} needs `{program}`, which is not on the PATH; install {requirement}")
            }
            _ => format!("cannot start {program}: {error}"),
        })
    })?;
    let stderr = child.stderr.take().map(BufReader::new);
    let output = std::thread::scope(|scope| {
        scope.spawn(|| {
            for line in stderr.into_iter().flat_map(|stderr| stderr.split(b'\n')).map_while(Result::ok) {
                notices.tell(String::from_utf8_lossy(&line));
            }
        });
        child.wait_with_output()
    });
    match output.during("run", &program)? {
        output if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        _ => Err(Error::Build(format!("{task} failed, as shown above"))),
    }
}
