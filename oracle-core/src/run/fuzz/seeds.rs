//! The inputs that a campaign starts from: saved cases, data, and the first generated ones.

use std::path::Path;
use std::{fs, io};

use serde_json::json;

use super::transcribe::transcribe;
use crate::call::case::{Case, Origin};
use crate::input::{Part, Recipe};
use crate::protocol;
use crate::run::source::{self, Phase};
use crate::run::tally::Tally;
use crate::run::trial::Trial;
use crate::store::corpus::MARK;
use crate::suite::settings::Settings;

/// Of each source.
const MAX_SEEDS: usize = 256;

/// libFuzzer makes inputs as long as its longest seed, and long ones are slow.
const MAX_GENERATED_SIZE: usize = 4096;

/// Writes the seeds to `folder`, and beside it what the target is, for the CLI to check.
pub(super) fn write(trial: &mut Trial, settings: &Settings, folder: &Path) -> io::Result<()> {
    let outline = trial.lineup.outline.clone();
    let sides = outline.implementations.iter().map(|side| side.name.as_str());
    let names: Vec<_> = sides.chain(outline.checks().iter().map(|check| check.0)).collect();
    let hello = protocol::hello(json!({
        "names": names,
        "timeout": settings.timeout.as_secs_f64() * outline.implementations.len() as f64,
        "memory": settings.memory,
    }));
    fs::write(folder.with_extension("json"), hello.to_string())?;

    let settings = Settings { cases: MAX_SEEDS as u64, only: None, ..settings.clone() };
    for (place, phase) in source::plan(&outline, &settings, &mut Vec::new()).iter().enumerate() {
        let (mut source, mut cases, mut batch) = (phase.open(&outline, 0), Vec::new(), Vec::new());
        while cases.len() < MAX_SEEDS && source.next_batch(&mut batch, &mut Tally::default()) {
            cases.append(&mut batch);
        }
        let longest =
            if matches!(phase, Phase::Generated(_)) { MAX_GENERATED_SIZE } else { usize::MAX };
        for (number, case) in cases.iter().enumerate().filter(|(_, case)| !case.is_example()) {
            if let Some(bytes) = bytes_of(trial, case).filter(|bytes| bytes.len() <= longest) {
                fs::write(folder.join(format!("{place}-{number}")), bytes)?;
            }
        }
    }
    Ok(())
}

fn bytes_of(trial: &mut Trial, case: &Case) -> Option<Vec<u8>> {
    let case = match &case.origin {
        Origin::Saved(saved) => case.with_recipe(saved.kept.by_bytes()),
        _ => case.clone(),
    };
    let (input, mut parts, mut trace) = trial.trace(&case)?;
    if parts.iter().any(|part| !matches!(part, Part::Bytes(_))) {
        for argument in 0..parts.len() {
            if !matches!(parts[argument], Part::Bytes(_)) {
                let value = trial.value(&*input, argument).unwrap_or_default();
                parts[argument] = Part::Bytes(transcribe(trial, &case, &parts, argument, &value));
            }
        }
        (_, parts, trace) = trial.trace(&case.with_recipe(Recipe::Parts(parts.into())))?;
    }
    let mut parts: Vec<_> = parts.iter().map(|part| part.bytes().to_vec()).collect();
    // An `Arbitrary` value is given more bytes than it reads, and changing those is wasted work.
    for blob in trace.blobs.iter().rev().filter(|blob| blob.used.back == 0) {
        let (bytes, start) = (&mut parts[blob.span.argument], blob.span.bytes.start);
        bytes.drain(start + blob.used.front..blob.span.bytes.end);
        let count = (blob.used.front as u32).to_le_bytes();
        bytes[start - count.len()..start].copy_from_slice(&count);
    }
    Some(parts.join(&MARK[..]))
}
