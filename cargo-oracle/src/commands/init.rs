//! `cargo oracle init`.

use clap::Args;
use oracle_core::__cli::Page;
use serde_json::json;

use super::plain::Plain;
use crate::cargo::{Selection, Workspace};
use crate::error::{Error, Result};
use crate::gate::hooks::Installer;
use crate::report::VERSION;

#[derive(Args)]
pub struct Init {
    /// Install a pre-commit hook for git
    #[arg(long)]
    pub git_hook: bool,
    /// Add a Stop hook for Claude Code to .claude/settings.json
    #[arg(long)]
    pub claude_hook: bool,
    /// Write a workflow for GitHub Actions
    #[arg(long)]
    pub github: bool,
    /// The git repository and commit that the workflow installs cargo-oracle from [default: those of this one]
    #[arg(long, value_name = "URL#COMMIT", requires = "github")]
    pub source: Option<String>,
    /// Spread that workflow over a matrix of this many jobs
    #[arg(long, value_name = "N", default_value_t = 1, requires = "github")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=256))]
    pub shards: u64,
    /// Add a job to that workflow which runs `diff` on each pull request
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
