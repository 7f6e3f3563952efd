//! The changes that a finding comes of: a digest by which to accept them, and a line to show it on.

use std::fs;
use std::path::Path;

use super::inputs::{Input, Libraries};
use super::pairs::{Pair, differing};
use super::source::Definition;
use super::{Changes, NEW, OLD};
use crate::cargo::{Dependency, package_root};
use crate::system::digest::seal;
use crate::system::walk::walk;

pub fn fingerprint<Part: AsRef<[u8]>>(parts: impl IntoIterator<Item = Part>) -> String {
    seal(parts)[..12].to_owned()
}

/// That of the changes to other things than code. Any function may depend on those.
pub fn of_inputs(inputs: &[Input], libraries: &Libraries, dependencies: &[Dependency]) -> String {
    let (mut parts, mut files) = (Vec::new(), Vec::new());
    for Input { name, file } in inputs {
        if file.ends_with("Cargo.toml") {
            for Dependency { package, features, .. } in
                dependencies.iter().filter(|it| *it.package.name == *name)
            {
                let source = package.source.as_ref().map(|it| (&it.repr, &package.version));
                parts.push(format!("{name} {source:?} {features:?}").into_bytes());
                let is_code = |path: &Path| path.extension().is_some_and(|it| it == "rs");
                files.extend(
                    source
                        .is_none()
                        .then(|| walk(&package_root(package), &is_code))
                        .into_iter()
                        .flatten(),
                );
            }
        } else {
            files.push(file.clone());
            files.extend(libraries.traced.iter().flat_map(|it| it.given_to(file)));
        }
    }
    // Git may give a file other line ends on another system.
    let read =
        |file| fs::read(file).unwrap_or_default().into_iter().filter(|&it| it != b'\r').collect();
    fingerprint(parts.into_iter().chain(files.into_iter().map(read)))
}

impl Changes {
    /// The changes that these definitions may run. If they name none, any may be to blame.
    fn reached(&self, definitions: [&[usize]; 2]) -> Vec<Pair> {
        let used = [OLD, NEW].map(|it| self.reach[it].used(definitions[it].iter().copied()));
        let is_used = |pair: &Pair| {
            [OLD, NEW].iter().any(|&it| pair[it].is_some_and(|at| used[it].contains(&at)))
        };
        let reached: Vec<_> = self.changed.iter().copied().filter(is_used).collect();
        if reached.is_empty() { self.changed.clone() } else { reached }
    }

    /// A digest of those changes, in both versions, and of `inputs`.
    pub fn fingerprint(&self, definitions: [&[usize]; 2], inputs: &str) -> String {
        let changed = self.reached(definitions).into_iter().flat_map(|pair| self.sides(pair));
        fingerprint(changed.flat_map(|(_, it)| it.texts().chain([&*it.name])).chain([inputs]))
    }

    /// The first changed line of the nearest of those changes that `is_shown` in the new version.
    pub fn changed_line(
        &self,
        definitions: [&[usize]; 2],
        is_shown: impl Fn(&Definition) -> bool,
    ) -> Option<(&Path, usize)> {
        let own = || definitions[NEW].iter().map(|&at| &self.definitions[NEW][at]);
        let reached = self.reached(definitions).into_iter();
        let shown = reached.filter_map(|pair| {
            let [old, new] = self.both(pair);
            Some((pair[NEW]?, old, new.filter(|it| is_shown(it))?))
        });
        let (_, old, new) = shown.min_by_key(|(at, old, new)| {
            (!definitions[NEW].contains(at), !own().any(|it| it.mentions(&new.name)), old.is_none())
        })?;
        let before = old.map_or(&[][..], |it| &it.tokens);
        // Where tokens were only taken out, it is the one that follows them.
        let shared =
            || before.iter().zip(&new.tokens).take_while(|(a, b)| a.text == b.text).count();
        let at = differing([before, &new.tokens])[NEW].first().copied().unwrap_or_else(shared);
        Some((&new.file, new.tokens.get(at).map_or(*new.lines.start(), |it| it.place.0)))
    }

    /// Where an item of the old interface is defined, or else was, or else what it was part of.
    pub fn definition_of(&self, package: &str, path: &str) -> Option<&Definition> {
        let whole = path.rsplit_once([':', '.']).map(|it| it.0.trim_end_matches(':'));
        [Some(path), whole].into_iter().flatten().find_map(|path| {
            let all = self.definitions[NEW].iter().chain(&self.definitions[OLD]);
            all.filter(|it| it.package == package).find(|it| {
                path.strip_suffix(&it.full_name())
                    .is_some_and(|it| it.is_empty() || it.ends_with("::"))
            })
        })
    }
}
