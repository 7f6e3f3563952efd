//! `cargo oracle replay`.

use std::fs;
use std::path::{self, Path};

use oracle_core::__cli::{listed, suite_of_token};
use serde_json::{Value, json};

use crate::build::{self, Error, Result, Workspace};
use crate::cli::Replay;
use crate::report::Report;
use crate::session::run_suite;
use crate::suites::{self, Suite};

/// What to replay, and the ids that its suite may have, best first.
#[derive(Default)]
struct Case<'a> {
    request: Value,
    token: Option<&'a str>,
    ids: Vec<String>,
}

pub fn replay(options: &Replay, report: &mut Report) -> Result<()> {
    let (mut case, filter) = match (&options.input, &options.case) {
        (None, Some(case)) => (Case::named(case)?, options.filter.as_deref()),
        (input, filter) => {
            (Case { request: json!({ "input": input }), ..Case::default() }, filter.as_deref())
        }
    };
    let binaries = build::plain(&Workspace::load(&options.selection)?)?;
    let suites = suites::find(&binaries, filter, report)?;
    // They are about the other suites.
    report.warnings.clear();
    if suites.is_empty() {
        return Ok(());
    }
    let suite = case.choose(&suites, filter)?;
    case.request["saves"] = true.into();
    let result = run_suite(
        suite,
        case.request,
        &[("ORACLE_REPLAY", case.token.unwrap_or_default())],
        report,
    )?;
    report.suites.extend(result);
    Ok(())
}

impl<'a> Case<'a> {
    fn named(text: &'a str) -> Result<Self> {
        let token = text.trim().trim_start_matches("ORACLE_REPLAY=");
        if let Some(id) = suite_of_token(token) {
            return Ok(Self { token: Some(token), ids: vec![id], ..Self::default() });
        }
        let path = Path::new(text);
        let bytes = fs::read(path).map_err(|error| {
            Error::Usage(format!(
                "`{text:.200}` is not a whole token, and can't be read as a file: {error}"
            ))
        })?;
        let path = path::absolute(path).map_err(Error::io("find", path))?;
        let file =
            serde_json::from_slice::<Value>(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes));
        let folder = path.parent().and_then(Path::file_name).and_then(|name| name.to_str());
        let file = file.unwrap_or_default();
        let ids = folder.into_iter().chain(file["suite"].as_str()).map(str::to_owned).collect();
        Ok(Self { request: json!({ "file": path.to_string_lossy() }), token: None, ids })
    }

    fn choose<'s>(&self, suites: &'s [Suite], filter: Option<&str>) -> Result<&'s Suite> {
        let with_id = |id: &String| suites.iter().find(|suite| suite.id == *id);
        let is_named = |suite: &&Suite| suite.id.rsplit(['.', '-']).next() == filter;
        let named: Vec<_> = suites.iter().filter(is_named).collect();
        let names =
            || listed(&suites.iter().map(|suite| format!("`{}`", suite.id)).collect::<Vec<_>>());
        match (self.ids.iter().find_map(with_id), self.token, suites, &named[..]) {
            (Some(suite), ..) | (None, None, [suite], _) | (None, None, _, &[suite]) => Ok(suite),
            (None, Some(_), ..) => Err(Error::Usage(format!(
                "the token is for the suite `{}`, and here there is {}",
                self.ids[0],
                names()
            ))),
            _ => Err(Error::Usage(format!(
                "give part of the name of one suite; there is {}",
                names()
            ))),
        }
    }
}
