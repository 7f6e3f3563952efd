//! The causes of divergence that a person has accepted: `oracle-cases/SUITE/accepted.txt`.
//!
//! Each line is a key and a value. A `cause` has a `reason` and one or more symptoms, each of which
//! starts at its `example`.

use std::path::Path;
use std::{fs, io};

use super::saved::FOLDER;
use super::token::ReplayToken;
use crate::cause::Symptom;
use crate::cause::condition::Condition;
use crate::cause::difference::Difference;
use crate::report::{Cause, Problem};
use crate::text::decode::decode_text;
use crate::text::layout::shortened;
use crate::vecs::CollectVec;

const VERSION: u64 = 1;

/// A cause, as it is written down.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "public only for the CLI")]
pub struct AcceptedCause {
    pub id: String,
    pub reason: String,
    /// Where it starts in the file.
    pub line: usize,
    pub(crate) examples: Vec<Example>,
}

/// A symptom, with the input that showed it.
#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub token: ReplayToken,
    /// Each argument's name and text.
    pub inputs: Vec<(String, String)>,
    /// Each side's name and text.
    pub outputs: Vec<(String, String)>,
    pub symptom: Symptom,
}

impl Example {
    /// Its lines in the file.
    pub fn render(&self) -> String {
        let mut text = line("example", &self.token.to_string());
        for (name, value) in &self.inputs {
            text += &line("input", &format!("{name} = {}", shortened(value, 200)));
        }
        for (name, value) in &self.outputs {
            // A closure's name may have an arrow or a line's end of its own.
            let name = name.replace("->", "").split_whitespace().collect_vec().join(" ");
            text += &line("output", &format!("{name} -> {value}"));
        }
        self.symptom.when.iter().for_each(|it| text += &line("when", &it.to_string()));
        for Difference { place, traits, .. } in &self.symptom.differs {
            let colon = if traits.is_empty() { "" } else { ": " };
            text += &line("differs", &format!("{place}{colon}{}", traits.join(", ")));
        }
        text
    }
}

fn line(key: &str, value: &str) -> String {
    format!("{key:8} {}\n", value.replace(['\n', '\r'], " ").trim_end())
}

#[allow(missing_docs, reason = "public only for the CLI")]
impl AcceptedCause {
    /// Relative to the package root.
    pub fn path(suite: &str) -> String {
        format!("{FOLDER}/{suite}/accepted.txt")
    }

    /// What a new file starts with.
    #[cfg(any(feature = "cli", feature = "switch"))]
    pub fn header() -> String {
        let comment = "# Known divergences. `cargo oracle accept` adds a cause; delete its lines to withdraw it.";
        format!("{comment}\n{}", line("version", &VERSION.to_string()))
    }

    /// The lines for a cause, given those of its `examples`.
    #[cfg(any(feature = "cli", feature = "switch"))]
    pub fn entry(id: &str, reason: &str, examples: &str) -> String {
        format!("\n{}{}{examples}", line("cause", id), line("reason", reason))
    }

    /// The examples in a finding's entry: the text of each, its name, and whether it has a `when`.
    #[cfg(feature = "cli")]
    pub fn examples(entry: &str) -> Vec<(String, String, bool)> {
        let lines = entry.split_inclusive('\n').collect_vec();
        let example = |lines: &[&str]| {
            let inputs = lines.iter().filter(|it| it.starts_with("input "));
            let inputs =
                inputs.filter_map(|it| Some(it.split_once(" = ")?.1.trim_end().to_owned()));
            let has_when = lines.iter().any(|it| it.starts_with("when "));
            (lines.concat(), super::name_of(&Vec::from_iter(inputs)), has_when)
        };
        lines.chunk_by(|_, next| !next.starts_with("example ")).map(example).collect_vec()
    }

    /// All that decides what it excuses. Comments and spacing are not part of it.
    #[cfg(any(feature = "cli", feature = "switch"))]
    pub fn terms(&self) -> String {
        self.examples.iter().map(Example::render).collect()
    }

    /// None, if there is no file.
    pub fn load(root: &Path, suite: &str) -> Result<Vec<AcceptedCause>, Problem> {
        let path = Self::path(suite);
        let problem = |place: String, why: String| {
            let cure = "mend the file, or delete the cause and accept it again";
            Problem::new(Cause::Configuration, format!("{path}{place}: {why}"), cure)
        };
        let text = match fs::read(root.join(&path)) {
            Ok(bytes) => decode_text(&bytes).map_err(|why| why.to_string()),
            Err(error) => match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => return Ok(Vec::new()),
                _ => Err(format!("it could not be read: {error}")),
            },
        };
        let text = text.map_err(|why| problem(String::new(), why))?;
        parse(&text).map_err(|(line, why)| problem(format!(":{line}"), why))
    }
}

/// It fails with the number of a line, and what is wrong there.
fn parse(text: &str) -> Result<Vec<AcceptedCause>, (usize, String)> {
    let lines = text.lines().map(str::trim).zip(1..);
    let lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let mut causes = Vec::new();
    for (place, (line, number)) in lines.enumerate() {
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let result = match (place, key, value.trim()) {
            (_, "<<<<<<<" | "=======" | ">>>>>>>", _) => {
                Err("it has merge conflict markers".into())
            }
            (0, "version", version) => match version.parse() {
                Ok(VERSION) => Ok(()),
                Ok(VERSION..) => {
                    Err(format!("its format is version {version}, which needs a newer oracle-core"))
                }
                _ => Err(format!("its version is `{version}`; write it as `{VERSION}`")),
            },
            (0, ..) => Err(format!("the file must start with `version {VERSION}`")),
            (_, key, value) => add(&mut causes, key, value, number),
        };
        result.map_err(|why| (number, why))?;
    }
    for AcceptedCause { id, reason, line, examples } in &causes {
        let lack = match &examples[..] {
            _ if reason.is_empty() => "no `reason`",
            [] => "no `example`",
            all if all.iter().any(|it| it.outputs.len() < 2) => {
                "an example without its `output` lines"
            }
            all if all.iter().any(|it| it.symptom.differs.is_empty()) => {
                "an example with no `differs`"
            }
            _ => continue,
        };
        return Err((*line, format!("the cause `{id}` has {lack}")));
    }
    Ok(causes)
}

fn add(causes: &mut Vec<AcceptedCause>, key: &str, value: &str, line: usize) -> Result<(), String> {
    let shown = shortened(value, 80);
    if !["cause", "reason", "example", "input", "output", "when", "differs"].contains(&key) {
        let keys = "`cause`, `reason`, `example`, `input`, `output`, `when` or `differs`";
        return Err(format!("a line starts with {keys}, and not with `{}`", shortened(key, 40)));
    }
    if key == "cause" {
        if value.is_empty() || causes.iter().any(|known| known.id == value) {
            return Err("each cause needs a name of its own".into());
        }
        causes.push(AcceptedCause {
            id: value.into(),
            reason: String::new(),
            line,
            examples: Vec::new(),
        });
        return Ok(());
    }
    let cause = causes.last_mut().ok_or(format!("`{key}` comes before any `cause`"))?;
    let pair = |between: &str| {
        let (name, text) =
            value.split_once(between).ok_or(format!("`{shown}` has no `{between}`"))?;
        Ok::<_, String>((name.trim().to_owned(), text.trim().to_owned()))
    };
    match (key, cause.examples.last_mut()) {
        ("reason", _) => cause.reason = format!("{} {value}", cause.reason).trim().to_owned(),
        ("example", _) => cause.examples.push(Example {
            token: ReplayToken::parse(value).ok_or("the example's token is not whole")?,
            inputs: Vec::new(),
            outputs: Vec::new(),
            symptom: Symptom::default(),
        }),
        (_, None) => return Err(format!("`{key}` comes before any `example`")),
        ("input", Some(example)) => example.inputs.push(pair("=")?),
        ("output", Some(example)) => example.outputs.push(pair("->")?),
        ("when", Some(example)) => {
            let some = r#"`text contains "%"`, `n >= 100` or `items is longer than 3`"#;
            let condition = Condition::parse(value)
                .ok_or(format!("`{shown}` is not a condition, as are {some}"))?;
            let argument = condition.subject.split('.').next().unwrap_or_default();
            if example.inputs.iter().all(|input| input.0 != argument) {
                return Err(format!("`{argument}` is not one of the example's inputs"));
            }
            example.symptom.when.push(condition);
        }
        (_, Some(example)) => {
            let (place, traits) =
                value.split_once(": ").unwrap_or((value.trim_end_matches(':'), ""));
            let traits = traits.split(", ").map(str::trim).filter(|it| !it.is_empty());
            let (place, traits) = (place.to_owned(), traits.map(str::to_owned).collect_vec());
            example.symptom.differs.push(Difference { place, traits, values: Default::default() });
        }
    }
    Ok(())
}
