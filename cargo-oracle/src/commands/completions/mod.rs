//! `cargo oracle completions`.
//!
//! Each shell's script only hands the command line back to this program, so it is never out of date.
//! Scripts that are generated for a program's own name would not work after the word `cargo`.

use std::collections::BTreeSet;
use std::io::{self, Write};

use cargo_metadata::{Package, Target};
use clap::builder::StyledStr;
use clap::{Arg, Args, Command, ValueEnum};

use crate::cargo::{Selection, Workspace};
use crate::error::{Error, Result};

const HELP: &str = "\
Add one line at the end of your shell's start-up file. Cargo's own completions go on working.

In ~/.bashrc:                   eval \"$(cargo oracle completions bash)\"
In ~/.zshrc:                    eval \"$(cargo oracle completions zsh)\"
In ~/.config/fish/config.fish:  cargo oracle completions fish | source
In PowerShell's $PROFILE:       cargo oracle completions powershell | Out-String | Invoke-Expression";

#[derive(Args)]
#[command(after_help = HELP)]
pub struct Completions {
    /// The shell that will run the script
    #[arg(value_enum)]
    shell: Shell,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
}

impl Completions {
    pub fn run(self) -> Result<bool> {
        print(match self.shell {
            Shell::Bash => include_str!("script.bash"),
            Shell::Zsh => include_str!("script.zsh"),
            Shell::Fish => include_str!("script.fish"),
            Shell::Powershell => include_str!("script.ps1"),
        })
    }
}

#[derive(Args)]
pub struct Complete {
    /// The command line, up to the cursor
    line: String,
}

impl Complete {
    /// Prints each word with a tab and its description. False if there is none, so that the shell
    /// offers files.
    pub fn run(self, cli: Command) -> Result<bool> {
        let lines = candidates(cli, &self.line).into_iter().map(|it| it.0 + "\t" + &it.1 + "\n");
        print(&lines.collect::<String>())
    }
}

fn print(text: &str) -> Result<bool> {
    write!(io::stdout(), "{text}").map_err(Error::io("print", "the completions"))?;
    Ok(!text.is_empty())
}

/// A word, and its description.
type Candidate = (String, String);

fn candidates(mut cli: Command, line: &str) -> Vec<Candidate> {
    // The mark keeps the last word from vanishing if it is empty.
    let mut words = shlex::split(&format!("{line}_")).unwrap_or_default();
    let mut typed = words.pop().unwrap_or_default();
    typed.pop();
    let is_ours = |word: &String| word.trim_end_matches(".exe").ends_with("oracle");
    let Some(start) = words.iter().position(is_ours) else { return Vec::new() };

    cli.build();
    let (mut command, mut awaited, mut positionals) = (&cli, None, 0);
    for word in &words[start + 1..] {
        if awaited.take().is_some() {
            continue;
        } else if word == "--" {
            return Vec::new();
        } else if word.starts_with('-') {
            awaited = flag(command, word).filter(|it| !it.is_require_equals_set());
        } else if let Some(subcommand) = command.find_subcommand(word) {
            command = subcommand;
        } else {
            positionals += 1;
        }
    }

    let mut found = match (awaited, typed.split_once('=')) {
        (Some(flag), _) => values(flag),
        (None, Some((name, _))) => {
            let values = flag(command, name).map(values).unwrap_or_default();
            values.into_iter().map(|(value, help)| (format!("{name}={value}"), help)).collect()
        }
        _ if typed.starts_with('-') => {
            let shown = command.get_arguments().filter(|it| !it.is_hide_set());
            let long = |it: &Arg| Some((format!("--{}", it.get_long()?), text(it.get_help())));
            shown.filter_map(long).collect()
        }
        _ => {
            let shown = command.get_subcommands().filter(|it| !it.is_hide_set());
            let names = shown.map(|it| (it.get_name().to_owned(), text(it.get_about())));
            names
                .chain(command.get_positionals().nth(positionals).into_iter().flat_map(values))
                .collect()
        }
    };
    found.retain(|(word, _)| word.starts_with(&typed));
    found
}

/// The flag that is spelled so, if it takes a value.
fn flag<'a>(command: &'a Command, word: &str) -> Option<&'a Arg> {
    command.get_arguments().filter(|it| it.get_action().takes_values()).find(|it| {
        it.get_long().is_some_and(|long| word == format!("--{long}"))
            || it.get_short().is_some_and(|short| word == format!("-{short}"))
    })
}

fn values(argument: &Arg) -> Vec<Candidate> {
    let names: fn(&Package) -> Vec<String> = match argument.get_long().unwrap_or_default() {
        "package" | "exclude" => |package| vec![package.name.to_string()],
        "features" => |package| package.features.keys().cloned().collect(),
        "test" => |package| targets(package, Target::is_test),
        "bin" => |package| targets(package, Target::is_bin),
        _ => {
            let values = argument.get_possible_values().into_iter();
            return values.map(|it| (it.get_name().to_owned(), text(it.get_help()))).collect();
        }
    };
    let packages = Workspace::load(&Selection::default()).map(|it| it.packages).unwrap_or_default();
    let names: BTreeSet<_> = packages.iter().flat_map(names).collect();
    // A target may have any name, and bash puts a word on the command line as it is.
    let is_plain =
        |name: &String| name.chars().all(|it| it.is_alphanumeric() || "-_+.".contains(it));
    names.into_iter().filter(is_plain).map(|name| (name, String::new())).collect()
}

fn targets(package: &Package, is_wanted: fn(&Target) -> bool) -> Vec<String> {
    package.targets.iter().filter(|it| is_wanted(it)).map(|it| it.name.clone()).collect()
}

fn text(help: Option<&StyledStr>) -> String {
    help.map(ToString::to_string).unwrap_or_default()
}
