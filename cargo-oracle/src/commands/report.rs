//! `cargo oracle report`: reads stored reports, for the model to merge.

use std::path::{Path, PathBuf};

use clap::Args;
use oracle_core::__cli::{decode_text, listed, shortened};

use crate::error::{BadFile, Result};
use crate::report::{OutputFlags, Report};
use crate::system::files;
use crate::system::walk::walk;

const MAX_MEBIBYTES: u64 = 1024;

const HELP: &str = "\
Examples:
  cargo oracle report reports/                   Give one verdict for the parts of a --shard run
  cargo oracle report saved.json --format html   Print a saved report as a web page";

#[derive(Args)]
#[command(after_help = HELP)]
pub struct Merge {
    /// Files from `--format json` or ORACLE_REPORT, or folders of them
    #[arg(value_name = "PATH", required = true)]
    pub reports: Vec<PathBuf>,
    #[command(flatten)]
    pub output: OutputFlags,
}

/// A file that can't be read may be the shard that failed, so the verdict is then unknown.
pub fn run(options: &Merge, report: &mut Report) -> Result<()> {
    let (mut reports, mut unread) = (Vec::new(), Vec::new());
    for path in &options.reports {
        let is_json =
            |file: &Path| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        let (files, others) = if path.is_dir() {
            walk(path, &|_| true).into_iter().partition(|file| is_json(file))
        } else {
            (vec![path.clone()], Vec::new())
        };
        unread.extend(others.into_iter().filter(|file| !options.reports.contains(file)));
        if files.is_empty() {
            let what = format!("there is no `.json` file in {}", path.display());
            report.unknown(what, "name the folder that the reports were written to");
        }
        for file in files {
            match read(&file) {
                Ok(read) => reports.push((file.display().to_string(), read)),
                Err(why) => report.unknown(
                    format!("cannot read the report {}: {why}", file.display()),
                    "write it again, with `--format json` or ORACLE_REPORT; if a later release wrote it, update cargo-oracle",
                ),
            }
        }
    }
    report.merge(reports);
    if !unread.is_empty() {
        let names: Vec<_> = unread.iter().map(|file| file.display().to_string()).collect();
        report.warnings.push(format!(
            "only the `.json` files of a folder are read, and not {}; to read another, give its path",
            shortened(&listed(&names), 1000)
        ));
    }
    Ok(())
}

fn read(path: &Path) -> Result<Report, BadFile> {
    match &files::read(path, MAX_MEBIBYTES)?[..] {
        [] => Err(BadFile::Invalid("it is empty".into())),
        bytes => Report::from_json(&decode_text(bytes)?),
    }
}
