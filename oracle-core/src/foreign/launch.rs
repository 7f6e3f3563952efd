//! From what a suite says to the command line of a worker.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::incidents::Loss;
use super::wire::Numbers;
use super::{Foreign, Language};
use crate::sys::worker;

pub(super) struct Launch {
    /// The program, and then its arguments.
    words: Vec<OsString>,
    language: Language,
    folder: PathBuf,
    memory: Option<u64>,
}

impl Launch {
    #[inline]
    pub fn new(foreign: &Foreign, folder: &Path, memory: Option<u64>) -> Result<Launch, Loss> {
        let unusable = |why| Loss::Unusable {
            what: format!("names nothing to run: {why}"),
            cure: "write \"file:function\" for `python` or `node`, and \"program args\" for `command`",
        };
        let mut words =
            split(&foreign.text).ok_or_else(|| unusable("a quote in it is not closed"))?;
        let adapter = match foreign.language {
            Language::Python => ["-Bc", include_str!("adapters/worker.py")].as_slice(),
            Language::Node => &["-e", include_str!("adapters/worker.cjs")],
            Language::Command => &[],
        };
        if words.is_empty() {
            return Err(unusable("it is empty"));
        } else if !adapter.is_empty() {
            let target = words.pop().filter(|target| target.to_string_lossy().contains(':'));
            let target = target.ok_or_else(|| unusable("it does not end in `file:function`"))?;
            if words.is_empty() {
                words.push(interpreter(foreign.language));
            }
            words.extend(adapter.iter().map(OsString::from));
            words.push(target);
        }
        Ok(Launch { words, language: foreign.language, folder: folder.to_owned(), memory })
    }

    #[inline]
    pub fn program(&self) -> String {
        self.words[0].to_string_lossy().into_owned()
    }

    #[inline]
    pub fn command(&self) -> Command {
        let is_apart = self.language == Language::Node;
        let mut command =
            worker::command(&worker::locate(&self.words[0], &self.folder), self.memory, is_apart);
        command.args(&self.words[1..]).current_dir(&self.folder);
        // Otherwise each Python process orders a set of strings anew, and a run can't be repeated.
        if env::var_os("PYTHONHASHSEED").is_none_or(|seed| seed.is_empty()) {
            command.env("PYTHONHASHSEED", "0");
        }
        command
    }

    #[inline]
    pub fn numbers(&self) -> Numbers {
        if self.language == Language::Python { Numbers::Apart } else { Numbers::Alike }
    }

    /// What to do about a worker that does not start, for the reason `why`.
    #[inline]
    pub fn cure(&self, why: &str, is_missing: bool) -> &'static str {
        let lacks_module = ["No module named", "Cannot find package", "Cannot find module"];
        let lacks_module = lacks_module.iter().any(|words| why.contains(words));
        let rejects_adapter = why.contains("File \"<string>\"") && why.contains("SyntaxError");
        match (self.language, is_missing) {
            (Language::Python, _) if rejects_adapter => {
                "this takes Python 3.7 or later; name such an interpreter in ORACLE_PYTHON"
            }
            (Language::Python, true) => "install Python, or name an interpreter in ORACLE_PYTHON",
            (Language::Node, true) => "install Node, or name an interpreter in ORACLE_NODE",
            (Language::Python, _) if lacks_module => {
                "install the module, and activate its virtual environment or name that interpreter in ORACLE_PYTHON; a file's name ends in `.py`"
            }
            (Language::Node, _) if lacks_module => {
                "install the package with npm in the package root; a file's name ends in `.js`, `.mjs` or `.cjs`"
            }
            _ => "mend it, or its name in the suite; paths are relative to the package root",
        }
    }
}

#[inline]
fn interpreter(language: Language) -> OsString {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    if language == Language::Node {
        return variable("ORACLE_NODE").unwrap_or("node".into());
    }
    let active = || Some(Path::new(&variable("VIRTUAL_ENV")?).join(worker::VIRTUAL_PYTHON).into());
    variable("ORACLE_PYTHON").or_else(active).unwrap_or("python3".into())
}

/// Splits at white space that is outside quotes of either kind.
#[inline]
pub(super) fn split(text: &str) -> Option<Vec<OsString>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for letter in text.chars().chain([' ']) {
        match quote {
            None if letter.is_whitespace() => words.extend(word.take().map(OsString::from)),
            None if matches!(letter, '"' | '\'') => {
                word.get_or_insert_default();
                quote = Some(letter);
            }
            Some(opening) if opening == letter => quote = None,
            _ => word.get_or_insert_default().push(letter),
        }
    }
    quote.is_none().then_some(words)
}

#[test]
fn quotes_keep_a_word_together() {
    assert_eq!(split(r#" a  'b "c' ""  d"e f" "#).unwrap(), ["a", "b \"c", "", "de f"]);
    assert_eq!(split("a 'b"), None);
}
