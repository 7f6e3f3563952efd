//! What a user may ask to see on standard error, beside progress.

use std::process::Command;
use std::sync::OnceLock;

use super::progress::say;

#[derive(Clone, Copy, Default)]
pub struct Verbosity {
    pub commands: bool,
    /// What the code of a suite prints.
    pub prints: bool,
}

static SHOWN: OnceLock<Verbosity> = OnceLock::new();

pub fn show(shown: Verbosity) {
    SHOWN.get_or_init(|| shown);
}

pub fn shown() -> Verbosity {
    SHOWN.get().copied().unwrap_or_default()
}

/// Its variables are left out, since they may hold secrets.
pub fn command(command: &Command) {
    if !shown().commands {
        return;
    }
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    let line = shlex::try_join(words.iter().map(|word| &**word)).unwrap_or_default();
    let folder = command.get_current_dir().map(|folder| format!(" (in {})", folder.display()));
    say(&format!("$ {line}{}", folder.unwrap_or_default()));
}
