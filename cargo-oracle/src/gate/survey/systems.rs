//! Which systems have a suite, and each of its items.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use syn::spanned::Spanned;

use super::read_source;
use crate::cargo::suites::Suite;
use crate::cargo::{Toolchain, Workspace};
use crate::error::Result;
use crate::gate::lock::Surveyed;
use crate::gate::systems::WHOLE;
use crate::source::cfg::{CfgOptions, excludes, is_of_platform};
use crate::source::predicate::unfolded;
use crate::source::{Declaration, Predicate, Region, Regions, declarations};
use crate::system::paths::normalize;

/// The regions of each crate with a suite, by its root file.
#[derive(Default)]
pub struct Conditions(BTreeMap<PathBuf, Vec<Region>>);

impl Conditions {
    /// Notes which systems have the suite and each of its items.
    pub fn record(
        &mut self,
        workspace: &Workspace,
        suite: &Suite,
        now: &mut Surveyed,
    ) -> Result<()> {
        let (root, here) = (&suite.binary.source, Toolchain::find()?.cfg()?);
        let regions =
            self.0.entry(root.clone()).or_insert_with(|| Regions::of(root, Vec::new()).regions);
        let path = normalize(&workspace.root.join(&now.place.file));
        let syntax = syn::parse_file(&read_source(&path)?).map(|it| it.items).unwrap_or_default();
        let declared = declarations(&syntax);
        let at = |line| condition_at((&path, line), regions, &declared, here);
        let whole = at(now.place.line);
        for (key, place) in now.places.iter().filter(|it| it.1.file == now.place.file) {
            let own = at(place.line).filter(|own| Some(own) != whole.as_ref());
            now.suite.systems.extend(own.map(|own| (key.clone(), own)));
        }
        now.suite.systems.extend(whole.map(|whole| (WHOLE.to_owned(), whole)));
        Ok(())
    }
}

/// What a system must be for a line to be compiled and not ignored, unless any will do.
fn condition_at(
    (path, line): (&Path, usize),
    regions: &[Region],
    declared: &[Declaration],
    here: &CfgOptions,
) -> Option<String> {
    let around = regions.iter().filter(|it| it.path == path && !it.is_absence);
    let around = around.filter(|it| (it.line..=last_line(&it.tokens)).contains(&line));
    let mut parts: Vec<_> = around.map(|it| it.predicate.clone()).collect();
    unless_ignored(declared, line, &mut parts);
    parts.retain(|part| part.options().into_iter().any(is_of_platform) && !excludes(part, here));
    (!parts.is_empty()).then(|| Predicate::all(&parts).to_string())
}

fn last_line(tokens: &TokenStream) -> usize {
    tokens.clone().into_iter().map(|tree| tree.span().end().line).max().unwrap_or(0)
}

fn unless_ignored(declared: &[Declaration], line: usize, parts: &mut Vec<Predicate>) {
    let holds = |it: &&Declaration| {
        (it.code.span().start().line..=it.code.span().end().line).contains(&line)
    };
    for declaration in declared.iter().filter(holds) {
        let attributes = declaration.attributes.iter().flat_map(|it| unfolded(&it.meta));
        let ignored = attributes.filter(|(_, meta)| meta.path().is_ident("ignore"));
        parts.extend(ignored.map(|(given, _)| Predicate::all(&given).negated()));
        unless_ignored(&declaration.members, line, parts);
    }
}
