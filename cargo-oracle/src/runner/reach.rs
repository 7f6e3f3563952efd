//! How far a search got, in lines of the code under test.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

use oracle_core::__cli::Line;

use crate::cargo::edges::{Edge, Edges, Spot};
use crate::source::checks::Code;

pub(super) struct Reach<'a> {
    pub edges: &'a Edges,
    /// For each edge, 1 if it was.
    pub reached: &'a [u8],
}

impl Reach<'_> {
    fn each(&self) -> impl Iterator<Item = (&Edge, bool)> {
        self.edges.own.iter().zip(self.reached.iter().map(|&it| it == 1))
    }

    pub fn lines_of(&self, file: usize) -> Vec<String> {
        let text = fs::read_to_string(&self.edges.files[file].path).unwrap_or_default();
        text.lines().map(Into::into).collect()
    }

    /// Those of the functions that were entered, since the others may be for other suites. Code from a
    /// registry counts only if none of the user's own was entered, and the file of `tests` last of all.
    pub fn lines(&self, tests: Option<&PathBuf>) -> Vec<Line> {
        let entered: HashSet<_> = self.each().filter(|it| it.1).map(|it| it.0.function).collect();
        let mut files: BTreeMap<usize, BTreeMap<usize, bool>> = BTreeMap::new();
        for (edge, is_reached) in self.each().filter(|it| entered.contains(&it.0.function)) {
            for spot in &edge.spots {
                *files.entry(spot.file).or_default().entry(spot.line).or_default() |= is_reached;
            }
        }
        let mut all = Vec::new();
        for (file, lines) in files {
            let (texts, file) = (self.lines_of(file), &self.edges.files[file]);
            let rank = if Some(&file.path) == tests { 2 } else { u64::from(!file.is_local) };
            // A line of braces has only what drops values, as during a panic.
            let has_code = |text: &String| text.replace("else", "").contains(char::is_alphanumeric);
            for (line, is_reached) in lines {
                if texts.get(line - 1).is_some_and(has_code) {
                    all.push(Line {
                        rank,
                        file: file.shown.clone(),
                        line: line as u64,
                        missed: !is_reached,
                    });
                }
            }
        }
        all
    }

    /// The files in which some code ran.
    pub fn files(&self) -> BTreeSet<usize> {
        self.each().filter(|it| it.1).flat_map(|it| &it.0.spots).map(|spot| spot.file).collect()
    }

    /// `None` if the line table does not have that code.
    pub fn has_run(&self, file: usize, code: &Code) -> Option<bool> {
        let mut texts = BTreeMap::new();
        let mut is_inside = |spot: &Spot| match code {
            Code::Between(span) => spot.file == file && span.contains(&(spot.line, spot.column)),
            Code::Function(name) => {
                let texts = texts.entry(spot.file).or_insert_with(|| self.lines_of(spot.file));
                let rest = texts.get(spot.line - 1).and_then(|it| it.split_once("fn "));
                rest.and_then(|it| it.1.strip_prefix(name))
                    .is_some_and(|it| it.starts_with(['(', '<']))
            }
        };
        self.each().filter(|it| it.0.spots.iter().any(&mut is_inside)).map(|it| it.1).max()
    }
}
