//! `cargo oracle init`.

use clap::Args;
use oracle_core::__cli::Page;
use serde_json::json;

use super::plain::Plain;
use crate::cargo::{Selection, Workspace};
use crate::error::{Error, Result};
use crate::gate::hooks::Installer;
use crate::report::VERSION;

const HELP: &str = "\
The gate is `cargo oracle check`. This writes its settings to oracle.toml, and can have git, a
coding agent or GitHub run it. Files and hooks that you already have are kept. Afterwards, run
`cargo oracle approve`.

Examples:
  cargo oracle init                 Write the settings only
  cargo oracle init --git-hook      Also check each commit
  cargo oracle init --claude-hook   Also send Claude Code back to work until the check passes";

#[derive(Args)]
#[command(after_help = HELP)]
pub struct Init {
    /// Run the gate before each commit, from git's pre-commit hook
    #[arg(long)]
    pub git_hook: bool,
    /// Run the gate when Claude Code finishes, from a Stop hook in .claude/settings.json
    #[arg(long)]
    pub claude_hook: bool,
    /// Run the gate on each pull request, from a GitHub Actions workflow
    #[arg(long)]
    pub github: bool,
    /// The git repository and commit that the workflow installs cargo-oracle from [default: where this copy came from]
    #[arg(long, value_name = "URL#COMMIT", requires = "github")]
    pub source: Option<String>,
    /// Split the workflow into this many parallel jobs
    #[arg(long, value_name = "N", default_value_t = 1, requires = "github")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=256))]
    pub shards: u64,
    /// Have the workflow also run `cargo oracle diff` on each pull request
    #[arg(long, requires = "github")]
    pub diff: bool,
    /// What to print on standard output
    #[arg(long, value_enum, default_value_t = Plain::Text)]
    pub format: Plain,
    #[command(flatten)]
    pub selection: Selection,
}

pub fn run(options: &Init) -> Result<bool> {
    let workspace = Workspace::load(&options.selection)?;
    let mut done = Vec::new();
    let result = Installer::new(&workspace.root, options.git_hook).and_then(|mut setup| {
        let result = install(options, &mut setup);
        done = setup.done;
        result
    });
    let mut page = Page::new(false);
    for (file, is_written) in &done {
        page.line(if *is_written { "wrote" } else { "kept " }, 0, file);
    }
    if result.is_ok() && !workspace.root.join("oracle.lock").exists() {
        page.label("next")
            .row("run `cargo oracle approve`, and commit these files with oracle.lock");
    }
    let files =
        |wanted: bool| done.iter().filter(|it| it.1 == wanted).map(|it| &it.0).collect::<Vec<_>>();
    let json = json!({ "version": VERSION, "written": files(true), "kept": files(false) });
    options.format.print(&page.text, &json).map_err(Error::io("write", "the list of files"))?;
    result.map(|()| true)
}

fn install(options: &Init, setup: &mut Installer) -> Result<()> {
    // First, so that a refusal leaves nothing half done.
    let diff = options.diff.then_some(&options.selection);
    let draft = || setup.draft_workflow(options.source.as_deref(), options.shards, diff);
    let workflow = options.github.then(draft).transpose()?;
    setup.configuration(&options.selection)?;
    if options.claude_hook {
        setup.claude_hook()?;
    }
    if let Some(draft) = workflow {
        setup.workflow(draft)?;
    }
    if options.git_hook { setup.git_hook() } else { Ok(()) }
}
