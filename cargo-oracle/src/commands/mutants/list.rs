//! `cargo oracle mutants --list`.

use std::io::{self, Write};

use oracle_core::__cli::escaped;
use serde_json::json;

use super::{Mutants, build_selected};
use crate::cargo::{Scope, Workspace};
use crate::error::{Error, Result};
use crate::mutation::apart_in;
use crate::mutation::change::SourceTexts;
use crate::report::shard::share_of;
use crate::report::{Format, VERSION, no_mutant};

pub fn list(options: &Mutants) -> Result<bool> {
    if !matches!(options.output.format, Format::Text | Format::Json) {
        return Err(Error::Usage(
            "`--list` has no verdict, so its `--format` is text or json".into(),
        ));
    }
    let scope = Scope { without_suites: true, ..options.scope() };
    let workspace = Workspace::open(&options.selection)?;
    let catalog = build_selected(options, &workspace, scope, &mut Vec::new())?.catalog;
    let mut sources = SourceTexts::default();
    let changes: Vec<_> = share_of(options.shard, &catalog.mutants)
        .chain(apart_in(options.shard, &catalog))
        .map(|mutant| sources.change(mutant))
        .collect();
    let text = match options.output.format {
        Format::Json => format!("{:#}\n", json!({ "version": VERSION, "mutants": changes })),
        _ => changes.iter().map(|change| escaped(&change.on_one_line()) + "\n").collect(),
    };
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write", "the list")(error))
        }
        _ if !catalog.has_mutants() => {
            let (message, cure) = no_mutant(options.is_narrowed());
            Err(Error::Build(format!("{message}: {cure}")))
        }
        _ => Ok(true),
    }
}
