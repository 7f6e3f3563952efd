//! `cargo oracle replay`.

use std::fs;
use std::path::{self, Path};

use clap::Args;
use oracle_core::__cli::{Only, ReplayToken, RunSettings, decode_text};
use serde_json::Value;

use crate::cargo::suites::{self, Suite};
use crate::cargo::{self, Selection, Workspace};
use crate::error::{Error, Result};
use crate::fuzz::FuzzTarget;
use crate::report::{OutputFlags, Report};
use crate::runner::discovery;
use crate::runner::session::run_suite;
use crate::system::files::temporary_folder;

const HELP: &str = "\
Examples:
  cargo oracle replay oracle-cases/SUITE/CASE.json   Run a saved input
  cargo oracle replay gcd --input '[12, 18]'         Run the suite `gcd` on these two arguments";

#[derive(Args)]
#[command(after_help = HELP)]
pub struct Replay {
    /// The text after ORACLE_REPLAY= in a report, or a file that oracle or a fuzzer saved.
    /// With --input, part of the suite's name
    #[arg(value_name = "CASE", required_unless_present = "input")]
    pub case: Option<String>,
    /// Part of the suite's name, for a file that does not name one
    #[arg(conflicts_with = "input")]
    pub filter: Option<String>,
    /// The arguments as JSON: the value of one, or an array or object of several
    #[arg(long, value_name = "JSON", allow_hyphen_values = true)]
    pub input: Option<String>,
    /// Refuse an --input that the suite could not generate. A type without serde can then be given
    /// as its Debug text
    #[arg(long, requires = "input")]
    pub in_domain: bool,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub selection: Selection,
}

/// What to replay, and the ids that its suite may have, best first.
#[derive(Default)]
struct Case<'a> {
    only: Option<Only>,
    token: Option<&'a str>,
    ids: Vec<String>,
}

/// What tells a saved case from an artifact, even if the rest is damaged.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct CaseHeader {
    suite: Value,
    inputs: Value,
}

pub fn replay(options: &Replay, report: &mut Report) -> Result<()> {
    if let Some(Err(error)) = options.input.as_deref().map(serde_json::from_str::<Value>) {
        return Err(Error::Usage(format!("--input is not JSON: {error}")));
    }
    let (mut case, filter) = match (&options.input, &options.case) {
        (None, Some(case)) => (Case::named(case)?, options.filter.as_deref()),
        (input, filter) => {
            (Case { only: input.clone().map(Only::Input), ..Case::default() }, filter.as_deref())
        }
    };
    let workspace = Workspace::open(&options.selection)?;
    let binaries = cargo::plain(&workspace)?;
    let suites = discovery::find(&binaries, filter, report)?;
    // They are about the other suites.
    report.warnings.clear();
    if suites.is_empty() {
        return Ok(());
    }
    let suite = case.choose(&workspace, &suites, filter)?;
    let is_artifact = case.is_artifact();
    let scratch = temporary_folder()?;
    if let Some(json) = options.input.as_ref().filter(|_| options.in_domain) {
        let Some(text) = crate::runner::questions::admit(suite, json, report)? else {
            return Ok(());
        };
        let path = scratch.path().join("input.json");
        fs::write(&path, text).map_err(Error::io("write", &path))?;
        case.only = Some(Only::File(path.to_string_lossy().into()));
    }
    let settings = RunSettings { saves: true, only: case.only, ..RunSettings::default() };
    let result =
        run_suite(suite, &settings, &[("ORACLE_REPLAY", case.token.unwrap_or_default())], report)?;
    report.suites.extend(result);
    if is_artifact && !report.has_findings() {
        report.warnings.push(format!(
            "the file was read as an input of `oracle_core::fuzz_target!` for `{}`; any other target's bytes mean something else",
            suite.id
        ));
    }
    Ok(())
}

impl<'a> Case<'a> {
    fn named(text: &'a str) -> Result<Self> {
        let token = text.trim().trim_start_matches("ORACLE_REPLAY=");
        if let Some(ReplayToken { suite: id, .. }) = ReplayToken::parse(token) {
            return Ok(Self { token: Some(token), ids: vec![id], ..Self::default() });
        }
        let path = Path::new(text);
        let bytes = fs::read(path).map_err(|error| {
            Error::Usage(format!(
                "`{text:.200}` is not a whole token, and can't be read as a file: {error}"
            ))
        })?;
        let path = path::absolute(path).map_err(Error::io("find", path))?;
        let file = decode_text(&bytes)
            .ok()
            .and_then(|text| serde_json::from_str::<CaseHeader>(&text).ok());
        let folder = path.parent().and_then(Path::file_name).and_then(|name| name.to_str());
        let file = file.unwrap_or_default();
        let ids = folder.into_iter().chain(file.suite.as_str()).map(str::to_owned).collect();
        let is_saved = file.inputs.is_array()
            || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let form = if is_saved { Only::File } else { Only::Artifact };
        Ok(Self { only: Some(form(path.to_string_lossy().into())), token: None, ids })
    }

    fn choose<'s>(
        &self,
        workspace: &Workspace,
        suites: &'s [Suite],
        filter: Option<&str>,
    ) -> Result<&'s Suite> {
        let with_id = |id: &String| suites.iter().find(|suite| suite.id == *id);
        if let Some(suite) = self.ids.iter().find_map(with_id) {
            return Ok(suite);
        }
        if self.token.is_some() {
            let (id, here) = (&self.ids[0], suites::ids(suites));
            return Err(Error::Usage(format!(
                "the token is for the suite `{id}`, and here there is {here}"
            )));
        }
        // cargo-fuzz names an artifact's folder after its target.
        for suite in suites.iter().filter(|_| self.is_artifact()) {
            if FuzzTarget::find(workspace, suite)?
                .is_some_and(|target| self.ids.contains(&target.name))
            {
                return Ok(suite);
            }
        }
        suites::only(suites, filter)
    }

    fn is_artifact(&self) -> bool {
        matches!(self.only, Some(Only::Artifact(_)))
    }
}
