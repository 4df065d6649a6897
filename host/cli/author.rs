//! `toolcell new`, `build`, `test` and `dev`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use clap::builder::PossibleValuesParser;
use toolcell::Project;
use toolcell::build::{self, Built, Language, Saves, Source, Start};
use toolcell::text::{join, one_line};

use super::Reported;
use super::terminal::{say, show};

/// Start a tool in tools/NAME/
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell new hello --lang ts
  toolcell new my_search --example repo_search")]
pub struct NewArgs {
    /// Letters, digits, `_` and `-`. The model calls the tool by it
    name: String,
    /// The language to write it in
    #[arg(long, value_name = "rust|ts|python", required_unless_present = "example")]
    lang: Option<Lang>,
    /// Start from this example, in its language
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(build::examples().into_iter().map(|(name, _)| name)))]
    example: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Lang {
    Rust,
    #[value(alias = "typescript")]
    Ts,
    #[value(alias = "py")]
    Python,
}

impl NewArgs {
    pub fn run(self, project: &Project) -> Result<()> {
        let language = self.lang.map(|lang| match lang {
            Lang::Rust => Language::Rust,
            Lang::Ts => Language::TypeScript,
            Lang::Python => Language::Python,
        });
        let start = match (&self.example, language) {
            (Some(example), Some(language)) => {
                let mut fitting =
                    build::examples().into_iter().filter(|(_, its)| *its == language).map(|(name, _)| name);
                let Some(name) = fitting.find(|name| name == example || name.strip_suffix("_ts") == Some(example))
                else {
                    return Err(super::Usage(format!(
                        "the example {example} is in another language; leave --lang out"
                    ))
                    .into());
                };
                Start::Example(name)
            }
            (Some(example), None) => Start::Example(example),
            (None, language) => Start::Template(language.unwrap_or(Language::TypeScript)),
        };
        let call = if self.example.is_some() { "list".into() } else { format!("call {} name=world", self.name) };
        let files = build::create(project, &self.name, start)?;
        show(join(files.iter().map(|file| file.display()), "\n"))?;
        say(format!("\nNext: `toolcell build {}`, then `toolcell {call}`.", self.name));
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct SourceArgs {
    /// A folder in tools/, or the path of a source folder or entry file [default: every source in tools/]
    #[arg(value_name = "NAME")]
    source: Option<String>,
}

impl SourceArgs {
    fn paths(&self, project: &Project) -> Result<Vec<PathBuf>> {
        let paths = match &self.source {
            Some(word) => vec![Source::locate(project, word)?],
            None => Source::all(project.places())?,
        };
        if paths.is_empty() {
            bail!("no folder in tools/ holds a tool's sources; `toolcell new NAME --lang ts` starts one");
        }
        Ok(paths)
    }

    /// One source's failure does not keep the others from being built.
    pub async fn build(self, project: &Project, with_tests: bool) -> Result<()> {
        let mut all_passed = true;
        for path in self.paths(project)? {
            all_passed &= round(project, &path, with_tests).await;
        }
        if all_passed { Ok(()) } else { Err(Reported.into()) }
    }

    pub async fn dev(self, project: &Project) -> Result<()> {
        let paths = self.paths(project)?;
        let folders = paths
            .iter()
            .map(|path| path.canonicalize().map(|path| if path.is_dir() { path } else { path.with_file_name("") }));
        let saves = Saves::watch(folders.collect::<Result<_, _>>()?)?;
        loop {
            for path in &paths {
                round(project, path, true).await;
            }
            say("Watching for changes. Ctrl-C stops.");
            saves.next().await;
        }
    }
}

/// Builds and perhaps tests one source, prints how that went, and returns whether it went well.
async fn round(project: &Project, path: &std::path::Path, with_tests: bool) -> bool {
    let attempt = async {
        let (started, source) = (Instant::now(), Source::open(path)?);
        let built = build::build(project, &source).await?;
        let state = if built.was_current {
            "is up to date".into()
        } else {
            format!("was built in {:.1} s", started.elapsed().as_secs_f64())
        };
        let summary = join(built.tools.iter().map(|tool| format!("tools/{tool}.wasm {state}")), "\n");
        for note in &built.notes {
            say(note);
        }
        for tool in &built.tools {
            let listed = project.inspect_all(tool).await.unwrap_or_default();
            super::list::warn_of_names(&listed);
            if listed.iter().any(|listed| listed.permit.lapsed) {
                say(format!(
                    "{tool} has new bytes, so its grants have lapsed. With `toolcell allow {tool} --dev`, it keeps them from now on."
                ));
            }
        }
        if with_tests {
            say(summary);
            test(project, &source, &built).await
        } else {
            show(summary).map(|()| true)
        }
    };
    attempt.await.inspect_err(|error| say(format!("error: {error:#}"))).unwrap_or(false)
}

async fn test(project: &Project, source: &Source, built: &Built) -> Result<bool> {
    let Some(results) = build::test(project, source, built).await? else {
        say(format!("{} has no tests.json, so nothing was tested.", source.name));
        return Ok(true);
    };
    for result in &results {
        show(format!("{}  {}", if result.faults.is_empty() { "ok  " } else { "FAIL" }, one_line(&result.name, 200)))?;
        result.faults.iter().try_for_each(|fault| show(format!("      {}", fault.replace('\n', "\n      "))))?;
    }
    let failed = results.iter().filter(|result| !result.faults.is_empty()).count();
    show(format!("{}: {} passed, {failed} failed", source.name, results.len() - failed))?;
    Ok(failed == 0)
}
