//! The inputs that the project's own suites make: from their generators, seeds, data and saved cases.

use std::collections::BTreeSet;
use std::fs;

use cargo_metadata::Package;
use oracle_core::__cli::claims::ClaimRequest;

use crate::cargo::suites::Suite;
use crate::cargo::{self, ENGINE, Selection, Workspace, package_root};
use crate::error::Result;
use crate::report::Report;
use crate::runner::discovery;
use crate::runner::questions::Question;
use crate::source::tokens::words;
use crate::system::files::temporary_folder;
use crate::system::process::sandbox::Sandbox;
use crate::system::walk::walk;

pub struct SuiteInputs {
    /// Those of the `functions` that the suite names.
    pub functions: BTreeSet<String>,
    /// For each input, the `Debug` text of each argument.
    pub inputs: Vec<Vec<String>>,
}

/// `functions` are names with no path. The tests are built only if a suite may name one.
pub fn of(
    workspace: &Workspace,
    package: &Package,
    functions: &BTreeSet<&str>,
    is_sandboxed: bool,
) -> Result<Vec<SuiteInputs>> {
    let named = |text: &str| {
        words(text).filter(|it| functions.contains(it)).map(str::to_owned).collect::<BTreeSet<_>>()
    };
    let may_name_one = |text: String| text.contains("oracle") && !named(&text).is_empty();
    let files =
        || walk(&package_root(package), &|path| path.extension().is_some_and(|it| it == "rs"));
    // A build would write a lock file, where there is none.
    let can_build = package.dependencies.iter().any(|it| it.name == ENGINE)
        && workspace.root.join("Cargo.lock").exists();
    if !can_build || !files().iter().flat_map(fs::read_to_string).any(may_name_one) {
        return Ok(Vec::new());
    }
    let package = vec![package.name.to_string()];
    let selection = Selection {
        package,
        workspace: false,
        exclude: Vec::new(),
        lib: false,
        locked: true,
        ..workspace.selection.clone()
    };
    let binaries = cargo::plain(&workspace.select(selection)?)?;
    let (scratch, mut all) = (temporary_folder()?, Vec::new());
    for suite in discovery::find(&binaries, None, &mut Report::default())? {
        let functions = named(&suite.declared.source);
        if !functions.is_empty() {
            let suite = Suite {
                sandbox: is_sandboxed.then(|| Sandbox::new(vec![scratch.path().into()])),
                ..suite
            };
            all.push(SuiteInputs {
                functions,
                inputs: Question::new(&suite.id, ClaimRequest::Inputs).put(&suite)?,
            });
        }
    }
    Ok(all)
}
