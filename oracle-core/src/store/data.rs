//! The user's own samples: a JSON Lines file, or a folder with a file per case. Both are streamed.

use std::any::TypeId;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::{FileError, Owner, names_in, parse_json};
use crate::generate::{Part, Recipe};
use crate::report::{Cause, Problem};
use crate::text::decode::{decode_text, is_utf16};
use crate::text::{Kind, counted, tokens};
use crate::vecs::CollectVec;

/// The largest line or file.
const MAX_SAMPLE_SIZE: u64 = 64 << 20;
const MAX_FOLDER_DEPTH: usize = 32;

/// Where a sample is, and its recipe.
type Loaded = Result<(Arc<str>, Recipe), Problem>;

pub(crate) fn bad_sample(place: &str, why: &str) -> Problem {
    Problem::new(Cause::Data, format!("{place}: {why}"), "mend the sample, or remove it")
}

fn unreadable(place: &str, error: &io::Error) -> Problem {
    let cure = "point `data` at a JSON Lines file or a folder, relative to the package root";
    Problem::new(Cause::Data, format!("{place} could not be read: {error}"), cure)
}

fn not_lines(place: &str) -> Problem {
    let what = format!("{place}: a value is spread over several lines, so the rest was not read");
    Problem::new(Cause::Data, what, "write one case per line; `jq -c '.[]'` does that to an array")
}

/// Every sample under `path`, or one problem if there is none.
pub(crate) fn samples(owner: Owner, path: &str) -> impl Iterator<Item = Loaded> + Send + use<> {
    let signature = Signature::of(owner);
    let root = Entry {
        path: owner.root.join(path),
        shown: path.trim_end_matches('/').to_owned(),
        depth: 0,
    };
    let mut samples = Samples { signature, unopened: vec![root], open: None }.peekable();
    let is_empty = samples.peek().is_none();
    let empty = Problem::new(
        Cause::Data,
        format!("{path} has no case in it"),
        "add samples, or remove `data`",
    );
    samples.chain(is_empty.then_some(Err(empty)))
}

/// One case, written as a line of data is.
pub(crate) fn sample(owner: Owner, place: &str, json: &str) -> Loaded {
    Signature::of(owner).sample(place, Ok(json.to_owned()))
}

/// The value of each argument in such a line.
pub(crate) fn values(owner: Owner, json: &str) -> Result<Vec<Value>, FileError> {
    Signature::of(owner).arguments(json)
}

struct Entry {
    path: PathBuf,
    shown: String,
    depth: usize,
}

struct Samples {
    signature: Signature,
    /// Last to first.
    unopened: Vec<Entry>,
    open: Option<Lines>,
}

impl Iterator for Samples {
    type Item = Loaded;

    fn next(&mut self) -> Option<Loaded> {
        loop {
            if let Some((place, line)) = self.open.as_mut().and_then(Lines::next) {
                // Every line of such a file would be an error, and none would name the cause.
                if line.as_ref().is_ok_and(|line| matches!(line.trim(), "[" | "{")) {
                    self.open = None;
                    return Some(Err(not_lines(&place)));
                }
                return Some(self.signature.sample(&place, line));
            }
            self.open = None;
            let entry = self.unopened.pop()?;
            match self.open(&entry) {
                Ok(None) => {}
                Ok(Some(sample)) => return Some(sample),
                Err(error) => return Some(Err(unreadable(&entry.shown, &error))),
            }
        }
    }
}

impl Samples {
    /// Lists a folder, starts on a file of lines, or reads a file that is one sample.
    fn open(&mut self, entry: &Entry) -> io::Result<Option<Loaded>> {
        let metadata = fs::metadata(&entry.path)?;
        if metadata.is_dir() {
            return self.list(entry).map(|()| None);
        }
        let has_lines = entry.path.extension().is_some_and(|end| end == "jsonl" || end == "ndjson");
        if entry.depth == 0 || (has_lines && !self.signature.takes_files_whole) {
            self.open = Some(Lines::open(&entry.path, &entry.shown)?);
            return Ok(None);
        }
        if metadata.len() > MAX_SAMPLE_SIZE {
            return Ok(Some(Err(bad_sample(&entry.shown, "it is over 64 MiB"))));
        }
        let bytes = fs::read(&entry.path)?;
        Ok(Some(if self.signature.takes_files_whole {
            Ok((entry.shown.as_str().into(), Recipe::Parts([Part::File(bytes.into())].into())))
        } else {
            self.signature.sample(&entry.shown, decode_text(&bytes).map_err(FileError::from))
        }))
    }

    fn list(&mut self, folder: &Entry) -> io::Result<()> {
        if folder.depth >= MAX_FOLDER_DEPTH {
            return Err(io::Error::other("folders are nested more than 32 deep"));
        }
        for name in names_in(&folder.path)?.iter().rev() {
            // What file managers leave beside the samples.
            if name != "Thumbs.db" && name != "desktop.ini" {
                let shown = format!("{}/{}", folder.shown, name.display());
                let (path, depth) = (folder.path.join(name), folder.depth + 1);
                self.unopened.push(Entry { path, shown, depth });
            }
        }
        Ok(())
    }
}

/// The lines of a file that are not blank, each with its place.
struct Lines {
    reader: Box<dyn BufRead + Send>,
    shown: String,
    number: u64,
}

impl Lines {
    fn open(path: &Path, shown: &str) -> io::Result<Lines> {
        let mut file = BufReader::new(File::open(path)?);
        let reader: Box<dyn BufRead + Send> = match file.fill_buf()? {
            // What PowerShell's `>` writes. It is converted whole, so it has the limit of one sample.
            start if is_utf16(start) => {
                let mut bytes = Vec::new();
                if file.take(MAX_SAMPLE_SIZE + 1).read_to_end(&mut bytes)? as u64 > MAX_SAMPLE_SIZE
                {
                    return Err(io::Error::other("it is UTF-16 and over 64 MiB; save it as UTF-8"));
                }
                Box::new(io::Cursor::new(decode_text(&bytes).map_err(io::Error::other)?))
            }
            _ => Box::new(file),
        };
        Ok(Lines { reader, shown: shown.to_owned(), number: 0 })
    }

    fn next(&mut self) -> Option<(String, Result<String, FileError>)> {
        loop {
            let mut bytes = Vec::new();
            let read = self.reader.by_ref().take(MAX_SAMPLE_SIZE + 1).read_until(b'\n', &mut bytes);
            self.number += 1;
            let line = match read {
                Ok(0) => return None,
                Ok(size) if size as u64 <= MAX_SAMPLE_SIZE => {
                    decode_text(&bytes).map_err(FileError::from)
                }
                failed => {
                    self.reader = Box::new(io::empty());
                    let why = failed.map_or_else(
                        |error| error.to_string(),
                        |_| "the line is over 64 MiB".into(),
                    );
                    Err(format!("{why}, so the rest of the file was not read").into())
                }
            };
            if !line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
                return Some((format!("{}:{}", self.shown, self.number), line));
            }
        }
    }
}

struct Signature {
    names: Vec<&'static str>,
    /// The one argument is a string or bytes, so a file in a folder is its value as it stands.
    takes_files_whole: bool,
}

impl Signature {
    fn of(owner: Owner) -> Signature {
        let is_raw = |id| id == TypeId::of::<String>() || id == TypeId::of::<Vec<u8>>();
        Signature {
            names: owner.arguments.iter().map(|argument| argument.name).collect_vec(),
            takes_files_whole: matches!(owner.arguments, [only] if is_raw(only.owned_type)),
        }
    }

    fn sample(&self, place: &str, text: Result<String, FileError>) -> Loaded {
        let values = text.and_then(|text| self.arguments(&text));
        let values = values.map_err(|why| bad_sample(place, &why.to_string()))?;
        let parts = values.into_iter().map(|value| Part::Sample(Arc::new(value)));
        Ok((place.into(), Recipe::Parts(parts.collect())))
    }

    /// One argument is the value itself. Several are an array, or an object with their names.
    fn arguments(&self, text: &str) -> Result<Vec<Value>, FileError> {
        let text = text.trim_end();
        // An error's column is that of the text as written.
        let value = parse_json(text)?;
        let exact = quote_wide_integers(text).and_then(|quoted| parse_json(&quoted).ok());
        let names = self.names.join(", ");
        match exact.unwrap_or(value) {
            value if self.names.len() == 1 => Ok(vec![value]),
            Value::Array(values) if values.len() == self.names.len() => Ok(values),
            Value::Object(mut fields) => {
                let missing = |name| format!("the argument `{name}` is missing").into();
                self.names
                    .iter()
                    .map(|name| fields.remove(*name).ok_or_else(|| missing(name)))
                    .collect()
            }
            Value::Array(values) => {
                let items = counted(values.len() as u64, "item");
                Err(format!("the array has {items}, but the arguments are [{names}]").into())
            }
            _ => Err(format!(
                "expected the arguments as an array, [{names}], or as an object with those keys"
            )
            .into()),
        }
    }
}

/// serde_json would round an integer beyond 64 bits to a float. As a string it is read exactly.
fn quote_wide_integers(json: &str) -> Option<String> {
    let has_long_number =
        json.as_bytes().split(|byte| !byte.is_ascii_digit()).any(|digits| digits.len() > 18);
    let tokens = has_long_number.then(|| tokens(json))?;
    let (mut quoted, mut copied) = (String::new(), 0);
    for token in tokens.iter().filter(|token| token.kind == Kind::Int) {
        if token.text.parse::<i64>().is_err() && token.text.parse::<u64>().is_err() {
            quoted += &format!("{}\"{}\"", &json[copied..token.start], token.text);
            copied = token.end();
        }
    }
    Some(quoted + &json[copied..])
}
