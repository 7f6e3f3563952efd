//! Inputs outside the process: saved cases, replay tokens and the user's own data.

pub(crate) mod accepted;
pub(crate) mod corpus;
pub(crate) mod data;
pub(crate) mod packed;
pub(crate) mod saved;
pub(crate) mod token;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::Value;

use crate::generate::argument::Argument;
use crate::generate::{Part, Recipe};
use crate::order::Arrange;
use crate::text::{canonical, stable_hash};
use crate::vecs::CollectVec;

/// One input, in the forms that make it again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Kept {
    pub arguments: Vec<KeptArgument>,
}

/// Has a value, or bytes, or both.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct KeptArgument {
    pub name: String,
    pub text: String,
    pub value: Option<Arc<Value>>,
    pub bytes: Option<Vec<u8>>,
}

impl KeptArgument {
    fn part(&self, prefer_value: bool) -> Part {
        match (&self.value, &self.bytes) {
            (Some(value), bytes) if prefer_value || bytes.is_none() => Part::Stored(value.clone()),
            (_, bytes) => Part::Bytes(bytes.clone().unwrap_or_default()),
        }
    }
}

impl Kept {
    /// The form that outlives changes to the generators.
    pub fn by_value(&self) -> Recipe {
        Recipe::Parts(
            self.arguments.iter().map(|argument| argument.part(true)).collect_vec().into(),
        )
    }

    /// The form that can be shrunk inside the domain.
    pub fn by_bytes(&self) -> Recipe {
        Recipe::Parts(
            self.arguments.iter().map(|argument| argument.part(false)).collect_vec().into(),
        )
    }

    pub fn has_both_forms(&self) -> bool {
        self.arguments.iter().any(|argument| argument.value.is_some() && argument.bytes.is_some())
    }

    pub fn prefer_bytes(&mut self) {
        for argument in self.arguments.iter_mut().filter(|argument| argument.bytes.is_some()) {
            argument.value = None;
        }
    }

    pub fn texts(&self) -> Vec<String> {
        self.arguments.iter().map(|argument| argument.text.clone()).collect_vec()
    }
}

/// The suite whose files these are.
#[derive(Clone, Copy)]
pub(crate) struct Owner<'a> {
    pub id: &'a str,
    /// Of its package.
    pub root: &'a Path,
    pub arguments: &'a [Argument],
}

/// Identifies the arguments that are stored as bytes, so that a changed generator is noticed.
pub(crate) fn fingerprint(parts: &[Part], texts: &[String]) -> u32 {
    let by_bytes = parts.iter().zip(texts).filter(|(part, _)| matches!(part, Part::Bytes(_)));
    let texts = by_bytes.map(|(_, text)| canonical(text)).collect_vec();
    stable_hash(texts.join("\n").as_bytes()) as u32
}

/// What an input's saved case is called, and the cause that it is the minimal input of.
pub(crate) fn name_of(texts: &[String]) -> String {
    let texts = texts.iter().map(|text| canonical(text)).collect_vec();
    format!("{:012x}", stable_hash(texts.join("\n").as_bytes()) >> 16)
}

/// The names in a folder, in order, without those that editors, git and killed runs hide there.
fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.arrange();
    Ok(names)
}

/// A reader sees the old file or the new one, whenever the process or the machine stops.
pub fn write_atomically(path: &Path, text: &(impl AsRef<[u8]> + ?Sized)) -> io::Result<()> {
    static WRITES: AtomicU64 = AtomicU64::new(0);
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Hidden, so that what a killed run leaves behind is never loaded.
    let draft =
        folder.join(format!(".{}-{}.tmp", std::process::id(), WRITES.fetch_add(1, Relaxed)));
    let written = File::create(&draft).and_then(|mut file| {
        file.write_all(text.as_ref())?;
        file.sync_all()?;
        fs::rename(&draft, path)
    });
    if written.is_err() {
        let _never_made = fs::remove_file(&draft);
    }
    // Not every platform can sync a folder.
    let _best_effort = File::open(folder).and_then(|folder| folder.sync_all());
    written
}

/// Why a file, or a line of one, is of no use. It is only ever shown.
pub(crate) type FileError = Box<dyn std::error::Error + Send + Sync>;

/// It fails with serde_json's complaint, or the likely cause where that would not name it.
fn parse_json(text: &str) -> Result<Value, FileError> {
    let error = match serde_json::from_str(text) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let cause = if text.lines().any(|line| line.starts_with("<<<<<<<")) {
        return Err("it has merge conflict markers".into());
    } else if rest.starts_with("NaN") || rest.starts_with("Infinity") {
        r#"; write such a float as "NaN", "inf" or "-inf", with the quotes"#
    } else if rest.starts_with("//") || rest.starts_with('#') {
        "; JSON has no comments"
    } else if line.trim().contains('\r') {
        "; end each line with LF or CRLF, not with CR alone"
    } else {
        ""
    };
    let error = error.to_string();
    let error =
        if text.contains('\n') { error } else { error.replace(" line 1 column ", " column ") };
    Err(format!("it is not JSON: {error}{cause}").into())
}
