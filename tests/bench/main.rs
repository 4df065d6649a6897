//! Times toolcell beside its peers, with default settings, and checks every answer.
//!
//! Only ratios from one run mean anything. `docs/performance.md` has the command and the method.

mod calls;
mod files;
mod hosts;
mod load;
mod measure;
mod report;
mod scale;
mod scripts;
mod soak;
mod stdio;
#[path = "../all/support/web.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod web;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
pub struct Setup {
    /// The Wassette binary
    #[arg(long)]
    wassette: Option<PathBuf>,
    /// The ACT binary
    #[arg(long, requires = "act_greet")]
    act: Option<PathBuf>,
    /// A component for ACT with a tool `greet(name)`
    #[arg(long)]
    act_greet: Option<PathBuf>,
    /// A source tree to search [default: a generated one of 7,000 files]
    #[arg(long)]
    tree: Option<PathBuf>,
    /// Further components to time, each a `greet(name)`
    #[arg(long)]
    greet: Vec<PathBuf>,
    /// Write a chart of the rows that have goals, as SVG
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Run only these groups of rows [default: all but soak]
    #[arg(long, value_delimiter = ',', value_parser = GROUPS.map(|(name, _)| name))]
    only: Vec<String>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

type Group = (&'static str, fn(&Setup));

const GROUPS: [Group; 14] = [
    ("greet", calls::greet),
    ("sizes", calls::sizes),
    ("fronts", calls::fronts),
    ("https", calls::https),
    ("read", files::read),
    ("search", files::search),
    ("write", files::write),
    ("load", load::load),
    ("tools", scale::tools),
    ("directory", scale::directory),
    ("busy", scale::busy),
    ("languages", scripts::languages),
    ("given", scripts::given),
    ("soak", soak::soak),
];

fn main() {
    let setup = Setup::parse();
    report::print_heading();
    for (name, run) in GROUPS {
        if (setup.only.is_empty() && name != "soak") || setup.only.iter().any(|wanted| wanted == name) {
            run(&setup);
        }
    }
    setup.chart.iter().for_each(|path| hosts::write(path, report::chart()));
}
