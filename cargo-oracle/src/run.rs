//! `cargo oracle run`.

use serde_json::json;

use crate::build::{self, Workspace};
use crate::discovery;
use crate::error::Result;
use crate::options::Run;
use crate::progress::Progress;
use crate::report::Report;
use crate::session::run_suite;
use crate::shard::Shard;
use crate::suites::Suite;

pub fn run(options: &Run, report: &mut Report) -> Result<()> {
    let workspace = Workspace::load(&options.selection)?;
    let binaries = build::plain(&workspace)?;
    let suites = discovery::find_in(&workspace, &binaries, options.filter.as_deref(), report)?;
    run_each(&suites, true, options.shard, report)
}

/// One after another, since each uses every core.
pub fn run_each(
    suites: &[Suite],
    saves: bool,
    shard: Option<Shard>,
    report: &mut Report,
) -> Result<()> {
    let progress = Progress::new(suites.len());
    for suite in suites {
        progress.begin(&format!("running {}", suite.id));
        let result = run_suite(suite, json!({ "saves": saves, "shard": shard }), &[], report)?;
        report.suites.extend(result);
        progress.step();
    }
    Ok(())
}
