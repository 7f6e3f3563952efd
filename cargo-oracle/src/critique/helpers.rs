//! The functions that only a suite's checks call. They are the verifier's, wherever they lie.
//!
//! Calls are followed by name, so one that shares its name with code under test counts as that.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;

use crate::error::Result;
use crate::project::snapshot::Snapshot;
use crate::source::declarations::attribute_name;
use crate::source::tokens::words;
use crate::source::{Declaration, ItemKind, declarations};

const CHECKS: [&str; 7] =
    ["invariant", "relation", "example", "assume", "normalize", "compare", "waive"];
const TESTED: [&str; 3] = ["differential", "implementation", "invariant"];

#[derive(Default)]
struct HelperCalls {
    /// The text of each function, constant and macro, by its name.
    bodies: BTreeMap<String, String>,
    checks: String,
    tested: String,
}

/// The name of one that differs between the two.
pub fn edited(before: &Snapshot, after: &Snapshot) -> Result<Option<String>> {
    let (old, new) = (HelperCalls::of(before)?, HelperCalls::of(after)?);
    let (checking, tested) = (old.reach(&old.checks), old.reach(&old.tested));
    // What does not parse is left for the compiler to refuse.
    let differs = |name: &&&str| new.bodies.get(**name).is_some_and(|it| *it != old.bodies[**name]);
    Ok(checking.difference(&tested).find(differs).map(|name| name.to_string()))
}

impl HelperCalls {
    fn of(files: &Snapshot) -> Result<Self> {
        let mut calls = Self::default();
        for name in files.names().filter(|name| name.ends_with(".rs")) {
            if let Ok(file) = syn::parse_file(&files.text(name)?.unwrap_or_default()) {
                calls.add(&declarations(&file.items), false);
            }
        }
        Ok(calls)
    }

    fn reach<'a>(&'a self, from: &'a str) -> BTreeSet<&'a str> {
        let (mut reached, mut unread) = (BTreeSet::new(), vec![from]);
        while let Some(text) = unread.pop() {
            for word in words(text) {
                unread
                    .extend(self.bodies.get(word).filter(|_| reached.insert(word)).map(|it| &**it));
            }
        }
        reached
    }

    fn add(&mut self, all: &[Declaration], is_in_suite: bool) {
        for it in all {
            let has = |names: &[&str]| {
                it.attributes.iter().any(|it| names.contains(&&*attribute_name(&it.meta)))
            };
            match &it.kind {
                ItemKind::Module(_) => self.add(&it.members, has(&["suite"])),
                ItemKind::Impl(None) => self.add(&it.members, false),
                ItemKind::Function(_, body) if is_in_suite && has(&CHECKS) => {
                    append(&mut self.checks, body)
                }
                ItemKind::Function(..) if has(&TESTED) && !it.is_in_impl() => {
                    append(&mut self.tested, it.code)
                }
                ItemKind::Function(_, body) => self.define(it, body),
                ItemKind::Constant(value) | ItemKind::Static(value) if !it.is_in_impl() => {
                    self.define(it, value)
                }
                ItemKind::Macro(rules) => self.define(it, rules),
                ItemKind::Import(_, original) if *original != it.name => self.define(it, original),
                // These may be run with no mention of their names.
                ItemKind::Impl(Some(_)) | ItemKind::Trait | ItemKind::MacroCall(_) => {
                    append(&mut self.tested, it.code)
                }
                // A suite's signature has no body, so it is no Rust item.
                _ if matches!(it.item, syn::Item::Verbatim(_)) => append(&mut self.tested, it.code),
                _ => {}
            }
        }
    }

    fn define(&mut self, it: &Declaration, body: impl ToTokens) {
        append(self.bodies.entry(it.name.clone()).or_default(), body);
    }
}

fn append(text: &mut String, code: impl ToTokens) {
    *text += &format!("{} ", code.to_token_stream());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_checks_call_is_the_verifiers() {
        let source = "fn code() { shared(1) } fn shared() { 2 } impl T { fn is_right() { shared(inner(3)) } }
            fn inner() { 4 } fn encode() { 5 }";
        let suite = "#[suite] mod s { #[differential(c::code)] fn f(); #[invariant] fn g() { T::is_right() } }
            #[invariant] fn round_trips() { encode() }";
        let files =
            |source: &str| Snapshot::holding(&[("src/lib.rs", source), ("tests/s.rs", suite)]);
        let found = ["1", "2", "3", "4", "5"]
            .map(|it| edited(&files(source), &files(&source.replace(it, "9"))).unwrap());
        assert_eq!(found, [None, None, Some("is_right".into()), Some("inner".into()), None]);
    }
}
