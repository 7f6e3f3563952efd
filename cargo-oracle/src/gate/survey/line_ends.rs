//! A suite's profiles, the same whether or not git has changed the line ends of its samples.

use std::collections::BTreeSet;
use std::path::Path;

use oracle_core::__cli::mutants::{MutantRequest, ProfileRequest, SuiteProfile};
use oracle_core::__cli::{Request, RunSettings};

use crate::cargo::suites::Suite;
use crate::error::Result;
use crate::gate::lock::Profiles;
use crate::project::git::Git;
use crate::runner::session::{Answer, Session};
use crate::system::paths::{normalize, slashed};

/// `locked` says which line ends the samples were locked with.
pub fn profiles(suite: &Suite, locked: Option<&Profiles>) -> Result<Answer<Profiles>> {
    let exact = locked.map(|it| it.crlf.clone()).unwrap_or_default();
    let samples = locked.map(|it| it.data.as_ref().map_or(0, |data| data.cases));
    let ask = |cases, exact: &[String], ending: &str| {
        let settings =
            RunSettings { seed: Some(suite.declared.seed), cases, ..RunSettings::default() };
        let request = ProfileRequest { samples, exact: exact.to_vec(), ending: ending.into() };
        let request = Request::Mutants(MutantRequest::Profile(request));
        let answer = Session::start(suite, &settings, &[])?.ask::<SuiteProfile>(&request);
        answer.map(|answer| answer.map(Profiles::from))
    };
    let mut profiles = match ask(locked.map(|it| it.generated.cases), &exact, "\n")? {
        Ok(profiles) => profiles,
        failed => return Ok(failed),
    };
    let with_crlf = std::mem::replace(&mut profiles.crlf, exact);
    let meant = || meant(&with_crlf, &suite.binary.package_root);
    let Some(locked) = locked else {
        let crlf = meant();
        if crlf.is_empty() {
            return Ok(Ok(profiles));
        }
        let again = ask(Some(0), &crlf, "\n")?;
        return Ok(again.map(|again| Profiles { data: again.data, crlf, ..profiles }));
    };
    let Some(data) = &locked.data else { return Ok(Ok(profiles)) };
    let fits = |it: &Profiles| it.data.as_ref().is_some_and(|it| it.inputs == data.inputs);
    if fits(&profiles) {
        return Ok(Ok(profiles));
    }
    // An earlier release locked the samples as they stood, here or on a machine with other line ends.
    let mut ways = vec![(meant(), "\n"), (with_crlf.clone(), "\n")];
    ways.retain(|way| way.0 != locked.crlf);
    ways.dedup();
    ways.extend(locked.crlf.is_empty().then(|| (Vec::new(), "\r\n")));
    for (exact, ending) in ways {
        if let Some(again) = ask(Some(0), &exact, ending)?.ok().filter(fits) {
            return Ok(Ok(Profiles { data: again.data, ..profiles }));
        }
    }
    Ok(Ok(profiles))
}

/// Those of these files that git keeps with CRLF, so that every checkout has it.
fn meant(files: &[String], root: &Path) -> Vec<String> {
    let Some(Ok(git)) = (!files.is_empty()).then(|| Git::new(root)) else { return Vec::new() };
    let setting = git.run(&["config", "--type=bool-or-str", "core.autocrlf"]).unwrap_or_default();
    let converts_all = ["true", "input"].contains(&setting.trim());
    let folders: BTreeSet<_> =
        files.iter().map(|it| it.rsplit_once('/').map_or(".", |(folder, _)| folder)).collect();
    let mut arguments = vec!["ls-files", "--eol", "-z", "--cached", "--others", "--"];
    arguments.extend(folders);
    let entries = git.list(&arguments).unwrap_or_default();
    let kept = entries.iter().filter_map(|entry| {
        // As in `i/lf w/crlf attr/text=auto`, for the index, the working tree and the attributes.
        let (facts, path) = entry.split_once('\t')?;
        let is_kept = match facts.split(' ').next()? {
            _ if facts.contains("attr/-text") => true,
            "i/" => !converts_all && !facts.contains("attr/text"),
            index => index == "i/crlf" || index == "i/mixed",
        };
        is_kept.then(|| slashed(&normalize(&root.join(path))))
    });
    let kept: BTreeSet<_> = kept.collect();
    files.iter().filter(|it| kept.contains(&slashed(&normalize(&root.join(it))))).cloned().collect()
}
