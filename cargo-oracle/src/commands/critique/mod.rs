//! `cargo oracle critique`.

mod claims;

use std::io::{self, IsTerminal, Write};

use clap::Args;
use oracle_core::__cli::escaped;

use super::check::{self, Check};
use crate::cargo::Selection;
use crate::critique::{Catalogue, Record, Review, roles};
use crate::diff::Base;
use crate::error::{Error, Result};
use crate::gate::Baseline;
use crate::gate::directive::DirectiveFile;
use crate::project::config::{Level, Role};
use crate::project::git::Git;
use crate::project::toml_file::TomlFile;
use crate::report::{OutputFlags, Report};
use crate::system::file_filter::FileFilter;
use crate::system::process::sandbox::Sandbox;
use crate::system::trust;
use claims::{Action, RecordFlag};

const HELP: &str = "\
A critic is any command that reads a prompt and prints an answer. Once `cargo oracle check` has
passed the change, the critic gets the diff, and backs each claim with an input, a test or a patch.
oracle runs those, and only a claim that a run confirms counts. Each run is a round: mend what was
confirmed, and run it again.

Examples:
  cargo oracle critique --critic 'claude -p'   Review your branch
  cargo oracle critique --packet               See what the critic would be sent
  cargo oracle critique keep                   Keep the confirmed claims as tests";

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
#[command(after_help = HELP)]
pub struct CritiqueFlags {
    #[command(subcommand)]
    pub action: Option<Action>,
    /// Review what you have changed since branching from this git revision [default: where this branch began, or HEAD on the main branch]
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// A shell command that reads a prompt and prints an answer, in place of those in oracle.toml
    #[arg(long, value_name = "COMMAND")]
    pub critic: Vec<String>,
    /// Ask for only this kind of review
    #[arg(long, value_enum)]
    pub role: Option<Role>,
    /// How much to check first, which also chooses the critics [default: `gate.level` in oracle.toml]
    #[arg(long, value_enum)]
    pub level: Option<Level>,
    /// Print the prompt that a critic would get, and call none. The default --role is quality
    #[arg(long)]
    pub packet: bool,
    /// Take the comments out of the Rust that critics see
    #[arg(long)]
    pub strip_comments: bool,
    /// Let critics see these files, folders or globs, though git does not track them
    #[arg(long, value_name = "PATH")]
    pub show: Vec<String>,
    /// Give the critics no notes from earlier rounds
    #[arg(long)]
    pub blind: bool,
    /// Go on after the limit on rounds. Confirmed claims stay open, as do serious ones that could not be run
    #[arg(long)]
    pub restart: bool,
    /// For CI: take oracle.lock and oracle.toml from the base, as `check --base` does
    #[arg(long, requires = "base")]
    pub lock_from_base: bool,
    /// With --lock-from-base, accept a new oracle.lock that has this hash
    #[arg(long, value_name = "HASH", requires = "lock_from_base")]
    pub approved: Vec<String>,
    /// Build and run a model's code with nothing to keep it from doing harm
    #[arg(long)]
    pub no_sandbox: bool,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub record: RecordFlag,
    #[command(flatten)]
    pub selection: Selection,
}

/// Gives the packet, if that is all that was asked for and there is one.
pub fn run(options: &CritiqueFlags, report: &mut Report) -> Result<Option<String>> {
    let mut baseline = Baseline::read(&options.selection, None)?;
    baseline.select()?;
    let mut record = Record::open(&baseline.workspace, options.record.path.as_deref())?;
    let (root, git) = (&baseline.workspace.root, Git::new(&baseline.workspace.root)?);
    let base = match &options.base {
        Some(name) => Base::named(git, name)?,
        None => Base::by_default(git)?.0,
    };
    let level = options.level.unwrap_or(baseline.config.gate.level);
    let show = (!options.show.is_empty()).then(|| FileFilter::new(&options.show)).transpose();
    let mut gate_flags = vec![format!("--level={level}")];
    gate_flags.extend(options.selection.flags());
    let review = Review {
        baseline: &baseline,
        revision: &base.name,
        commit: base.commit.clone(),
        critics: critics(options, &baseline, level)?,
        catalogue: Catalogue::of(root)?,
        show: show.map_err(|why| Error::Usage(format!("`--show`: {why}")))?,
        gate_flags,
        strips: options.strip_comments || baseline.config.critique.strip_comments,
        is_blind: options.blind,
        restarts: options.restart,
        confines: !(options.no_sandbox
            || trust::covers(root) && Sandbox::obstacle_to_building().is_some()),
        only_packet: options.packet,
    };
    let gate = Check {
        level: Some(level),
        base: options.base.clone().filter(|_| options.lock_from_base),
        approved: options.approved.clone(),
        selection: options.selection.clone(),
        ..Check::default()
    };
    let result = check::run(&gate, report).and_then(|()| review.run(&mut record, report));
    // However the run ended, what earlier ones found still stands.
    if report.critique.is_none() && record.critique.is_pending() && !matches!(result, Ok(Some(_))) {
        report.warnings.push("the claims are from earlier runs, and were not tried again".into());
        report.critique = Some(record.critique);
    }
    result
}

/// Each role that is to be heard, with a command. There is at least one.
fn critics(
    options: &CritiqueFlags,
    baseline: &Baseline,
    level: Level,
) -> Result<Vec<(Role, String)>> {
    let usual = if options.role.is_some() { options.role.as_slice() } else { roles(baseline) };
    let given = options.critic.iter().map(|run| (usual, &**run));
    let configured = baseline.config.critique.critics.iter();
    let configured = configured.filter(|it| it.levels.is_empty() || it.levels.contains(&level));
    let configured =
        configured.map(|it| (if it.roles.is_empty() { usual } else { &it.roles }, &*it.run));
    let commands: Vec<_> = match () {
        () if options.packet => vec![(&usual[..1], "")],
        () if options.critic.is_empty() => configured.collect(),
        () => given.collect(),
    };
    let critics =
        commands.iter().flat_map(|(roles, run)| roles.iter().map(|role| (*role, run.to_string())));
    let critics: Vec<_> =
        critics.filter(|(role, _)| options.role.is_none_or(|it| it == *role)).collect();
    if critics.is_empty() {
        return Err(Error::Usage(format!(
            "no critic is set for level {level}; give `--critic COMMAND`, or add a `[[critique.critics]]` to oracle.toml"
        )));
    }
    if baseline.directive.is_none() && critics.iter().any(|(role, _)| *role == Role::Conformance) {
        let file = DirectiveFile::NAME;
        return Err(Error::Usage(format!(
            "a conformance critic needs a directive; write {file}, and approve it"
        )));
    }
    Ok(critics)
}

/// The warnings go to standard error, so that the packet can be piped to a critic.
pub fn print(packet: &str, report: &Report) -> Result<bool> {
    report.warnings.iter().for_each(|warning| eprintln!("warning: {}", escaped(warning)));
    let mut stdout = io::stdout();
    // A terminal would obey what the change holds.
    let text = if stdout.is_terminal() { &escaped(packet) } else { packet };
    stdout.write_all(text.as_bytes()).map_err(Error::io("print", "the packet")).map(|()| true)
}
