//! The inputs that a campaign starts from: saved cases, data, and the first generated ones.

use std::path::Path;
use std::{fs, io};

use super::transcribe::transcribe;
use crate::call::case::{Case, Origin};
use crate::engine::evaluate::input_maker::InputMaker;
use crate::engine::search::phase::{self, Phase};
use crate::generate::{Part, Recipe};
use crate::json::Json;
use crate::protocol::campaign::TargetHello;
use crate::protocol::reply::hello;
use crate::store::corpus::MARK;
use crate::suite::settings::Settings;

/// Of each source.
const MAX_SEEDS: usize = 256;

/// libFuzzer makes inputs as long as its longest seed, and long ones are slow.
const MAX_GENERATED_SIZE: usize = 4096;

/// Writes the seeds to `folder`, and beside it what the target is, for the CLI to check.
pub(super) fn write(maker: &mut InputMaker, settings: &Settings, folder: &Path) -> io::Result<()> {
    let outline = maker.harness.outline.clone();
    let sides = outline.implementations.iter().map(|side| side.name.as_str());
    let target = TargetHello {
        names: sides.chain(outline.checks().iter().map(|it| it.0)).map(Into::into).collect(),
        timeout: settings.timeout.saturating_mul(outline.implementations.len() as u32),
        memory: settings.memory,
    };
    fs::write(folder.with_extension("json"), hello(target.to_value()).to_string())?;

    let settings = Settings { cases: MAX_SEEDS as u64, only: None, ..settings.clone() };
    for (place, phase) in phase::phases(&outline, &settings, &mut Vec::new()).iter().enumerate() {
        let cases: Vec<_> = phase.cases(&outline).take(MAX_SEEDS).collect();
        let longest =
            if matches!(phase, Phase::Generated(_)) { MAX_GENERATED_SIZE } else { usize::MAX };
        for (number, case) in cases.iter().enumerate().filter(|(_, case)| !case.is_example()) {
            if let Some(bytes) = bytes_of(maker, case).filter(|bytes| bytes.len() <= longest) {
                fs::write(folder.join(format!("{place}-{number}")), bytes)?;
            }
        }
    }
    Ok(())
}

fn bytes_of(maker: &mut InputMaker, case: &Case) -> Option<Vec<u8>> {
    let case = match &case.origin {
        Origin::Saved(saved) => case.with_recipe(saved.kept.by_bytes()),
        _ => case.clone(),
    };
    let (input, mut parts, mut trace) = maker.trace(&case)?;
    if parts.iter().any(|part| !matches!(part, Part::Bytes(_))) {
        for argument in 0..parts.len() {
            if !matches!(parts[argument], Part::Bytes(_)) {
                let value = maker.value(&*input, argument).unwrap_or_default();
                parts[argument] = Part::Bytes(transcribe(maker, &case, &parts, argument, &value));
            }
        }
        (_, parts, trace) = maker.trace(&case.with_recipe(Recipe::Parts(parts.into())))?;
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
