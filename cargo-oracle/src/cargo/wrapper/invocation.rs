//! One command line that cargo gave for rustc.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

#[derive(Clone)]
pub(super) struct RustcCommand {
    /// Any further wrappers, then rustc, then its arguments.
    pub words: Vec<OsString>,
    /// Where the arguments start, if they are too long for a command line and so came in a file.
    in_file: Option<usize>,
}

impl RustcCommand {
    pub fn new(mut words: Vec<OsString>) -> Result<Self> {
        let last = words.last().and_then(|word| word.to_str()?.strip_prefix('@'));
        // The user's flags may end in one too, but cargo's own file stands for every argument.
        let Some(path) = last.filter(|_| words.iter().all(|word| word != "--crate-name")) else {
            return Ok(Self { words, in_file: None });
        };
        let text = fs::read_to_string(path).map_err(Error::io("read", path))?;
        let start = words.len() - 1;
        words.splice(start.., text.lines().map(Into::into));
        Ok(Self { words, in_file: Some(start) })
    }

    pub fn run<T>(&self, finish: impl FnOnce(&mut Command) -> io::Result<T>) -> Result<T> {
        let run = || {
            let Some(start) = self.in_file else { return finish(&mut command(&self.words)) };
            let file = NamedTempFile::new()?;
            fs::write(&file, self.words[start..].join(OsStr::new("\n")).as_encoded_bytes())?;
            finish(command(&self.words[..start]).arg(format!("@{}", file.path().display())))
        };
        run().map_err(Error::io("run", &self.words[0]))
    }

    pub fn has(&self, flag: &str) -> bool {
        self.words.iter().any(|word| word == flag)
    }

    /// The values of `--flag value` and `--flag=value`.
    pub fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.words.windows(2).filter_map(move |pair| {
            let word = pair[1].to_str()?;
            if pair[0] == flag { Some(word) } else { word.strip_prefix(flag)?.strip_prefix('=') }
        })
    }

    pub fn value(&self, flag: &str) -> Option<&str> {
        self.values(flag).next()
    }

    pub fn push(&mut self, flag: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.words.extend([flag.into(), value.as_ref().to_owned()]);
        self
    }

    /// Adds `flag key=path`.
    pub fn push_path(&mut self, flag: &str, key: impl AsRef<OsStr>, path: &Path) {
        self.push(flag, [key.as_ref(), path.as_os_str()].join(OsStr::new("=")));
    }

    /// Removes `--flag value` and `--flag=value`.
    pub fn remove(&mut self, flag: &str) {
        let mut is_value = false;
        self.words.retain(|word| {
            let is_joined =
                word.to_str().and_then(|word| word.split_once('=')).unzip().0 == Some(flag);
            let was_value = std::mem::replace(&mut is_value, word == flag);
            !(was_value || is_value || is_joined)
        });
    }

    pub fn dep_info(&self) -> Option<PathBuf> {
        let name = self.value("--crate-name")?;
        let suffix = self.values("-C").find_map(|option| option.strip_prefix("extra-filename="));
        let file = format!("{name}{}.d", suffix.unwrap_or_default());
        Some(Path::new(self.value("--out-dir")?).join(file))
    }
}

fn command(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_in_a_file_are_read_and_passed_on_in_one() {
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, "--crate-name\na b\n").unwrap();
        let words = vec!["rustc".into(), format!("@{}", file.path().display()).into()];
        let mut rustc = RustcCommand::new(words).unwrap();
        rustc.push("--cfg", "c");
        assert_eq!(rustc.value("--crate-name"), Some("a b"));
        let passed = rustc.run(|command| {
            let words: Vec<_> = command.get_args().collect();
            assert_eq!(words.len(), 1);
            fs::read_to_string(&words[0].to_str().unwrap()[1..])
        });
        assert_eq!(passed.unwrap(), "--crate-name\na b\n--cfg\nc");
    }
}
