//! What must hold for our own parsers on any bytes, for the targets in the repository's `fuzz/`.

use std::path::PathBuf;
use std::{env, fs, process};

use crate::engine::evaluate::harness::Harness;
use crate::foreign::wire;
use crate::generate::{Recipe, Rejection};
use crate::json::Json;
use crate::render::terminal;
use crate::report::Report;
use crate::store::packed::{pack, unpack};
use crate::store::token::{ReplayToken, checksum};
use crate::store::{data, saved};
use crate::suite::Suite;
use crate::suite::settings::Settings;
use crate::text::{Kind, sort_unordered, tokens};

/// Bytes survive packing, and so does whatever text unpacks to.
pub fn packed_bytes(bytes: &[u8]) {
    let unpacked = str::from_utf8(bytes).ok().and_then(unpack);
    for bytes in [bytes].into_iter().chain(unpacked.as_deref()) {
        assert_eq!(unpack(&pack(bytes)).as_deref(), Some(bytes));
    }
}

/// A token that is read prints as one that reads the same.
pub fn token(text: &str) {
    // No fuzzer would get past the checksum.
    let texts = [text.to_owned(), format!("{text}{}", checksum(text))];
    for token in texts.iter().filter_map(|text| ReplayToken::parse(text)) {
        assert_eq!(ReplayToken::parse(&token.to_string()), Some(token));
    }
}

/// The tokens cover all but white space, and sorting only moves text about.
pub fn debug_text(text: &str) {
    let mut end = 0;
    for token in tokens(text) {
        assert!(text[end..token.start].trim_ascii().is_empty() && !token.text.is_empty());
        end = token.end();
        if matches!(token.kind, Kind::Str | Kind::Char) {
            assert!(token.chars().len() < token.text.len());
        }
    }
    assert!(text[end..].trim_ascii().is_empty());
    assert_eq!(sort_unordered(text).len(), text.len());
}

/// A report that is read can be printed, and survives being written and read again.
pub fn report(bytes: &[u8]) {
    let json = serde_json::from_slice(bytes).unwrap_or_default();
    let Ok(report) = Report::from_value(&json) else { return };
    let again = Report::from_value(&report.to_value()).expect("what we write, we read");
    assert_eq!(terminal::report(&again, true), terminal::report(&report, true));
}

/// A worker's line gives a value of the type, or a reason. JSON is never called malformed, unless it
/// may hold a tag.
pub fn worker_reply<T: serde_core::de::DeserializeOwned + std::fmt::Debug>(line: &str) {
    match wire::parse(line) {
        Ok(datum) => {
            let value = wire::read::<T>(&datum, wire::Numbers::Apart);
            assert!(value.err().is_none_or(|why| !why.to_string().is_empty()))
        }
        Err(why) => {
            let is_json = serde_json::from_str::<serde_json::Value>(line).is_ok();
            assert!(!is_json || line.contains(['$', '\\']), "{why}");
        }
    }
}

/// A saved case gives an input, or a reason.
pub fn saved_case(suite: &Suite, bytes: &[u8]) {
    in_file(bytes, |path| match saved::load(suite.outline.owner(), path.as_ref(), path) {
        Ok(case) => {
            [case.kept.by_value(), case.kept.by_bytes()].iter().for_each(|it| draw(suite, it))
        }
        Err(problem) => assert!(problem.message.contains(path)),
    });
}

/// Each line of data gives an input, or a reason.
pub fn data_lines(suite: &Suite, bytes: &[u8]) {
    in_file(bytes, |path| {
        for sample in data::samples(suite.outline.owner(), path) {
            match sample {
                Ok((_, recipe)) => draw(suite, &recipe),
                Err(problem) => assert!(problem.message.contains(path)),
            }
        }
    });
}

fn in_file(bytes: &[u8], read: impl FnOnce(&str)) {
    let path: PathBuf = env::temp_dir().join(format!("oracle-fuzz-{}", process::id()));
    fs::write(&path, bytes).expect("the temporary folder is writable");
    read(&path.to_string_lossy());
    fs::remove_file(&path).expect("it was just written");
}

/// With no guard around it, so that a panic is a crash.
fn draw(suite: &Suite, recipe: &Recipe) {
    let settings = Settings::resolve(&suite.outline).0;
    let mut tape = Harness::new(suite, &settings).tape();
    tape.start(recipe, false);
    if let Err(Rejection::Broken(why)) = suite.subject.inputs().draw(&mut tape) {
        assert!(!why.is_empty());
    }
}
