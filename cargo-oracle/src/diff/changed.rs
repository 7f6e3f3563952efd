//! The code that has changed, and whether it was run.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use oracle_switch::INAPPLICABLE;

use super::api::{Piece, PieceKind, words};
use super::library::Library;
use crate::catalog::Catalog;
use crate::paths::{normalize, slashed};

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

/// The text of each of a piece's lines, without its spaces.
fn lines(
    piece: &Piece,
    files: &mut BTreeMap<std::path::PathBuf, Vec<String>>,
) -> Vec<(usize, String)> {
    let read = || {
        fs::read_to_string(&piece.file)
            .unwrap_or_default()
            .lines()
            .map(|line| line.split_whitespace().collect())
            .collect()
    };
    let file = files.entry(piece.file.clone()).or_insert_with(read);
    piece.lines.clone().filter_map(|line| Some((line, file.get(line - 1)?.clone()))).collect()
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

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.places.iter().map(|&place| self.new.source.pieces[place].file.as_path())
    }

    /// Each changed piece that was not run in full, with the first line that was not.
    pub fn unrun(&self, coverage: &Coverage) -> Vec<(&'a Piece, usize)> {
        let (old, new) = (&self.old.source.pieces, &self.new.source.pieces);
        let mut files = BTreeMap::new();
        let mut unrun = Vec::new();
        for &place in &self.places {
            let piece = &new[place];
            let earlier: Vec<_> = old
                .iter()
                .filter(|old| (&old.owner, &old.name) == (&piece.owner, &piece.name))
                .collect();
            if !self.was_run(place, coverage, &mut BTreeSet::new()) {
                // New code changes nothing until something that was there before calls it.
                unrun.extend((!earlier.is_empty()).then_some((piece, *piece.lines.start())));
                continue;
            }
            // A line that has only moved, as into a new helper, is no change.
            let before = if earlier.is_empty() { old.iter().collect() } else { earlier };
            let before: HashSet<_> = before
                .iter()
                .flat_map(|old| lines(old, &mut files))
                .map(|(_, text)| text)
                .collect();
            let changed: BTreeSet<_> = lines(piece, &mut files)
                .into_iter()
                .filter(|(_, text)| !before.contains(text))
                .map(|(line, _)| line)
                .collect();
            let sites = coverage
                .catalog
                .mutants
                .iter()
                .filter(|site| site.rejected.is_none() && changed.contains(&site.line));
            let mut sites = sites.filter(|site| site.path == normalize(&piece.file));
            let missed = sites.find(|site| {
                ![site.probe, site.probe | INAPPLICABLE]
                    .iter()
                    .any(|probe| coverage.probes.contains(probe))
            });
            unrun.extend(missed.map(|site| (piece, site.line)));
        }
        unrun
    }

    fn was_run(&self, place: usize, coverage: &Coverage, seen: &mut BTreeSet<usize>) -> bool {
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
                            && !package.ends_with(super::OLD_MARK)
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
                        .any(|other| self.was_run(other, coverage, seen))
            }
            PieceKind::Expansion => false,
        }
    }
}
