//! Saved cases: one JSON file per finding, in `oracle-cases/SUITE/`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::packed::{pack, unpack};
use super::{
    FileError, Kept, KeptArgument, Owner, name_of, names_in, parse_json, write_atomically,
};
use crate::json::Json;
use crate::order::Arrange;
use crate::report::{Cause, FindingKind, Problem};
use crate::sync::locked;
use crate::text::decode::decode_text;
use crate::text::layout::escaped;
use crate::text::{canonical, counted};
use crate::vecs::CollectVec;

pub(super) const FOLDER: &str = "oracle-cases";
const VERSION: u64 = 1;
const MAX_FILE_SIZE: u64 = 1 << 30;

#[derive(Debug)]
pub(crate) struct SavedCase {
    /// Relative to the package root.
    pub shown_path: String,
    pub kind: String,
    /// False if the run that saved it ended before it was shrunk.
    pub is_minimal: bool,
    pub kept: Kept,
}

impl SavedCase {
    pub fn unloadable(&self, why: &str) -> Problem {
        let inputs =
            self.kept.arguments.iter().map(|a| format!("{} = {}", a.name, a.text)).collect_vec();
        let cure = format!(
            "it was {}; write that down as an `#[example]` and delete the file, or give the file a `value` that fits",
            inputs.join(", ")
        );
        unloadable(&self.shown_path, why, cure)
    }

    /// Whether this file already is the finished form of `kept`.
    pub fn holds(&self, kept: &Kept) -> bool {
        let mut arguments = self.kept.arguments.iter().zip(&kept.arguments);
        self.is_minimal
            && arguments.all(|(a, b)| {
                (a.value.is_some() && a.value == b.value)
                    || canonical(&a.text) == canonical(&b.text)
            })
    }
}

fn unloadable(shown_path: &str, why: &str, cure: impl Into<String>) -> Problem {
    Problem::new(
        Cause::SavedCase,
        format!("the saved case {shown_path} no longer loads: {why}"),
        cure,
    )
}

/// In order of name, but hangs and aborts last, since one of those may end the run.
pub(crate) fn load_all(owner: Owner, problems: &mut Vec<Problem>) -> Vec<Arc<SavedCase>> {
    let shown_folder = format!("{FOLDER}/{}", owner.id);
    let folder = owner.root.join(&shown_folder);
    let names = names_in(&folder).unwrap_or_else(|error| {
        if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
            let what = format!("the saved cases in {shown_folder} could not be listed: {error}");
            problems.push(Problem::new(Cause::SavedCase, what, "make the folder readable"));
        }
        Vec::new()
    });
    // Windows and macOS open a folder whose name differs in case, and that is another suite's.
    let others = if names.is_empty() { Ok(Vec::new()) } else { names_in(&owner.root.join(FOLDER)) };
    if others.is_ok_and(|all| !all.is_empty() && all.iter().all(|name| name != owner.id)) {
        let what = format!("{shown_folder} is spelled with other capitals on this disk");
        let cure =
            "rename the folder; if it is another suite's, give the two names that differ in more";
        problems.push(Problem::new(Cause::SavedCase, what, cure));
    }
    let mut cases = Vec::new();
    for name in names {
        let shown_path = format!("{shown_folder}/{}", name.display());
        if shown_path.to_lowercase().ends_with(".json") {
            let case = load(owner, &folder.join(&name), &shown_path);
            cases.extend(case.map_err(|problem| problems.push(problem)));
        }
    }
    cases.arrange_by_key(|case| {
        [FindingKind::Hang, FindingKind::Abort].iter().any(|kind| kind.name() == case.kind)
    });
    cases
}

pub(crate) fn load(owner: Owner, path: &Path, shown_path: &str) -> Result<Arc<SavedCase>, Problem> {
    let cure = "restore or mend the file, or delete it if the case no longer applies";
    let case = read(owner, path, shown_path);
    case.map(Arc::new).map_err(|why| unloadable(shown_path, &why.to_string(), cure))
}

/// What is read of a file. People edit these, so a field may be of any type.
#[derive(Json)]
struct CaseFile {
    version: Value,
    kind: Value,
    minimal: Value,
    inputs: Value,
}

#[derive(Json)]
struct InputLine {
    name: Value,
    debug: Value,
    bytes: Option<Value>,
}

fn read(owner: Owner, path: &Path, shown_path: &str) -> Result<SavedCase, FileError> {
    if fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_SIZE) {
        return Err("it is over 1 GiB".into());
    }
    let file = parse_file(&fs::read(path)?)?;
    if file.version != VERSION {
        return Err(wrong_version(&file.version).into());
    }
    let inputs = file.inputs.as_array().ok_or("it has no `inputs` list")?;
    let mut arguments = inputs.iter().map(parse_argument).collect::<Result<Vec<_>, _>>()?;
    if arguments.len() != owner.arguments.len() {
        let (saved, now) = (counted(arguments.len() as u64, "argument"), owner.arguments.len());
        return Err(format!("it has {saved}, and the suite now takes {now}").into());
    }
    // Arguments that were reordered are matched by name, and renamed ones by position.
    let place = |argument: &KeptArgument| {
        owner.arguments.iter().position(|known| known.name == argument.name)
    };
    if owner.arguments.iter().all(|known| arguments.iter().any(|saved| saved.name == known.name)) {
        arguments.arrange_by_key(place);
    }
    Ok(SavedCase {
        shown_path: shown_path.to_owned(),
        kind: text_of(&file.kind),
        is_minimal: file.minimal != false,
        kept: Kept { arguments },
    })
}

fn parse_file(bytes: &[u8]) -> Result<CaseFile, FileError> {
    Ok(CaseFile::from_value(&parse_json(&decode_text(bytes)?)?)?)
}

fn wrong_version(version: &Value) -> String {
    match version {
        Value::Null => format!("it has no `version`; add `\"version\": {VERSION}`"),
        _ if version.as_u64() > Some(VERSION) => {
            format!("its format is version {version}, which needs a newer oracle-core")
        }
        _ => {
            format!("its `version` is `{}`; write it as `{VERSION}`", escaped(&version.to_string()))
        }
    }
}

fn text_of(field: &Value) -> String {
    field.as_str().unwrap_or_default().to_owned()
}

fn parse_argument(input: &Value) -> Result<KeptArgument, FileError> {
    let InputLine { name, debug, bytes } = InputLine::from_value(input)?;
    // `null` is a value, which a derived field would not tell from none.
    let value = input.get("value").cloned().map(Arc::new);
    let name = text_of(&name);
    match (&value, bytes.map(|bytes| bytes.as_str().and_then(unpack))) {
        (None, None) => Err(format!("`{name}` has neither a `value` nor `bytes`").into()),
        (None, Some(None)) => Err(format!("the `bytes` of `{name}` are damaged").into()),
        (_, bytes) => {
            Ok(KeptArgument { name, text: text_of(&debug), value, bytes: bytes.flatten() })
        }
    }
}

/// Writes one suite's findings during one run.
pub(crate) struct Store {
    root: PathBuf,
    suite: String,
    /// The files of unshrunk cases, which go once every finding is safely in its final file.
    drafts: Mutex<Drafts>,
}

#[derive(Default)]
struct Drafts {
    paths: Vec<String>,
    a_save_failed: bool,
}

impl Store {
    pub fn new(owner: Owner) -> Store {
        Store { root: owner.root.into(), suite: owner.id.into(), drafts: Mutex::default() }
    }

    /// Named for the input, so that one found twice is stored once.
    fn path(&self, kept: &Kept, suffix: &str) -> String {
        format!("{FOLDER}/{}/{}{suffix}.json", self.suite, name_of(&kept.texts()))
    }

    pub fn render(&self, kept: &Kept, kind: &str, check: &str, is_minimal: bool) -> String {
        let inputs = kept.arguments.iter().map(|argument| {
            let mut input =
                format!("\"name\": {}, \"debug\": {}", json!(argument.name), json!(argument.text));
            if let Some(value) = &argument.value {
                input += &format!(", \"value\": {value}");
            }
            // Beside a value, the bytes serve only to go on shrinking.
            if let Some(bytes) =
                argument.bytes.as_ref().filter(|_| argument.value.is_none() || !is_minimal)
            {
                input += &format!(", \"bytes\": \"{}\"", pack(bytes));
            }
            format!("    {{ {input} }}")
        });
        // By hand, for a fixed order of keys and one line per argument.
        format!(
            "{{\n  \"version\": {VERSION},\n  \"suite\": {},\n  \"kind\": \"{}\",\n  \"check\": {},\n  \
             \"minimal\": {is_minimal},\n  \"inputs\": [\n{}\n  ]\n}}\n",
            json!(self.suite),
            kind,
            json!(check),
            inputs.collect_vec().join(",\n"),
        )
    }

    /// Saves a failure as it was first seen, and gives its path. If that fails, it is printed at
    /// once instead.
    pub fn save_unshrunk(&self, kept: &Kept, kind: &str, check: &str) -> Option<String> {
        let path = self.path(kept, UNSHRUNK);
        let mut drafts = locked(&self.drafts);
        if drafts.paths.contains(&path) {
            return Some(path);
        }
        drafts.paths.push(path.clone());
        drop(drafts);
        if write_atomically(&self.root.join(&path), &self.render(kept, kind, check, false)).is_err()
        {
            let token = super::token::ReplayToken::of(&self.suite, kept);
            let line = format!(
                "oracle: could not save a failing input; replay it with ORACLE_REPLAY={token}\n"
            );
            let _nowhere_else = io::stderr().write_all(escaped(&line).as_bytes());
            return None;
        }
        Some(path)
    }

    /// The path of an input's unshrunk file, if it has one.
    pub fn unshrunk(&self, kept: &Kept) -> Option<String> {
        Some(self.path(kept, UNSHRUNK)).filter(|path| self.root.join(path).exists())
    }

    /// Keeps the unshrunk file of a failure that this run does not report.
    pub fn leave(&self, kept: &Kept) {
        let path = self.path(kept, UNSHRUNK);
        locked(&self.drafts).paths.retain(|draft| *draft != path);
    }

    /// Lets an earlier run's file go with this run's drafts, if it is one itself.
    pub fn supersede(&self, earlier: &SavedCase) {
        if !earlier.is_minimal {
            locked(&self.drafts).paths.push(earlier.shown_path.clone());
        }
    }

    /// Saves a finding, which `earlier` is an unshrunk form of. Gives its path, or why it has none.
    pub fn save(
        &self,
        kept: &Kept,
        kind: &str,
        check: &str,
        earlier: Option<&SavedCase>,
    ) -> Result<String, FileError> {
        let text = self.render(kept, kind, check, true);
        let inputs = |bytes: &[u8]| parse_file(bytes).ok().map(|file| file.inputs);
        // Inputs that differ may print alike, and no saved case is ever overwritten.
        let mut path = self.path(kept, "");
        for number in 2.. {
            match fs::read(self.root.join(&path)) {
                Ok(existing) if inputs(&existing) == inputs(text.as_bytes()) => break,
                Ok(_) => path = self.path(kept, &format!("-{number}")),
                Err(_) => {
                    write_atomically(&self.root.join(&path), &text).map_err(|error| {
                        locked(&self.drafts).a_save_failed = true;
                        format!("it could not be saved in {FOLDER}/{}: {error}", self.suite)
                    })?;
                    break;
                }
            }
        }
        if let Some(earlier) = earlier.filter(|earlier| earlier.shown_path != path) {
            self.supersede(earlier);
        }
        Ok(path)
    }

    /// Removes the unshrunk files that finished ones have replaced.
    pub fn sweep(&self) {
        let drafts = std::mem::take(&mut *locked(&self.drafts));
        for path in drafts.paths.iter().filter(|_| !drafts.a_save_failed) {
            let _already_gone = fs::remove_file(self.root.join(path));
        }
    }
}

const UNSHRUNK: &str = "-unshrunk";
