//! The code that has changed, and whether it was run.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::library::Library;
use super::lines::Lines;
use crate::cargo::wrapper::OLD_MARK;
use crate::rewrite::catalog::Catalog;
use crate::source::index::{Piece, PieceKind};
use crate::source::tokens::words;
use crate::system::paths::{normalize, slashed};

/// The pieces of one library whose tokens the old version does not have.
pub struct Changed<'a> {
    old: &'a Library,
    new: &'a Library,
    /// By their places in the new version.
    places: Vec<usize>,
}

/// What is known to have been run and compared.
pub struct Coverage<'a> {
    pub catalog: &'a Catalog,
    pub probes: &'a HashSet<u64>,
    /// The pieces that were called directly.
    pub called: &'a BTreeSet<usize>,
}

fn namesakes<'a>(pieces: &'a [Piece], piece: &Piece) -> Vec<&'a Piece> {
    pieces.iter().filter(|it| (&it.owner, &it.name) == (&piece.owner, &piece.name)).collect()
}

impl<'a> Changed<'a> {
    pub fn new(old: &'a Library, new: &'a Library) -> Self {
        let known: HashSet<_> = old
            .source
            .pieces
            .iter()
            .map(|piece| (&piece.owner, &piece.name, &piece.tokens))
            .collect();
        let pieces = new.source.pieces.iter().enumerate();
        let changed = pieces
            .filter(|(_, piece)| !known.contains(&(&piece.owner, &piece.name, &piece.tokens)));
        Self { old, new, places: changed.map(|(place, _)| place).collect() }
    }

    /// Those that the old version has in another form.
    pub fn edited(&self) -> Vec<&'a Piece> {
        let changed = self.places.iter().map(|&place| &self.new.source.pieces[place]);
        changed.filter(|piece| !namesakes(&self.old.source.pieces, piece).is_empty()).collect()
    }

    /// The files, of both versions, in which each step must be traced.
    pub fn files(&self) -> Vec<&Path> {
        let (old, new) = (&self.old.source.pieces, &self.new.source.pieces);
        let changed = || self.places.iter().map(|&place| &new[place]);
        let mut pieces: Vec<_> =
            changed().flat_map(|piece| namesakes(old, piece)).chain(changed()).collect();
        if changed().any(|piece| piece.kind == PieceKind::Mentioned) {
            pieces.extend(new);
        }
        pieces.into_iter().map(|piece| piece.file.as_path()).collect()
    }

    /// Each changed piece that was not run in full, with the first line that was not.
    pub fn unrun(&self, coverage: &Coverage) -> Vec<(&'a Piece, usize)> {
        let (old, new) = (&self.old.source.pieces, &self.new.source.pieces);
        let lines = Lines::new(old.iter().chain(new), coverage.catalog, coverage.probes);
        let (all_old, all_new) = (lines.text(old), lines.text(new));
        let mut unrun = Vec::new();
        for &place in &self.places {
            let piece = &new[place];
            let (earlier, start) = (namesakes(old, piece), *piece.lines.start());
            if !self.was_run(place, coverage, &lines, &mut BTreeSet::new()) {
                // New code changes nothing until something that was there before calls it.
                unrun.extend((!earlier.is_empty()).then_some((piece, start)));
                continue;
            }
            // A line that has only moved, as into a new helper, is no change.
            let own = lines.text(earlier.iter().copied());
            let added = lines.first_unrun(piece, if earlier.is_empty() { &all_old } else { &own });
            let removed = || {
                let is_unrun = |old: &&Piece| lines.first_unrun_of_removed(old, &all_new).is_some();
                earlier.iter().any(is_unrun).then_some(start)
            };
            unrun.extend(added.or_else(removed).map(|line| (piece, line)));
        }
        unrun
    }

    fn was_run(
        &self,
        place: usize,
        coverage: &Coverage,
        lines: &Lines,
        seen: &mut BTreeSet<usize>,
    ) -> bool {
        let pieces = &self.new.source.pieces;
        let piece = &pieces[place];
        if coverage.called.contains(&place) && piece.kind != PieceKind::Function {
            return true;
        }
        match piece.kind {
            PieceKind::Function => {
                let relative = piece.file.strip_prefix(&self.new.root).unwrap_or(&piece.file);
                let file = slashed(&normalize(relative));
                // The catalog names a file by its package, version and path.
                let is_ours = |shown: &str| {
                    shown.split_once('/').is_some_and(|(package, path)| {
                        path == file
                            && package.starts_with(&self.new.package)
                            && !package.ends_with(OLD_MARK)
                    })
                };
                let mut entries = coverage
                    .catalog
                    .functions
                    .iter()
                    .filter(|it| {
                        it.end_line == *piece.lines.end()
                            && it.name.ends_with(&piece.name)
                            && is_ours(&it.file)
                    })
                    .peekable();
                // What is never given a probe, such as `Debug`, can only have been called directly.
                if entries.peek().is_none() {
                    coverage.called.contains(&place)
                } else {
                    entries.any(|entry| coverage.probes.contains(&entry.probe))
                }
            }
            PieceKind::Mentioned => {
                let mentions = |other: &usize| {
                    *other != place && words(&pieces[*other].tokens).any(|word| word == piece.name)
                };
                seen.insert(place)
                    && (0..pieces.len())
                        .filter(mentions)
                        .filter(|&other| lines.reaches_mention(&pieces[other], &piece.name))
                        .any(|other| self.was_run(other, coverage, lines, seen))
            }
            PieceKind::Expansion => false,
        }
    }
}
