//! From stored reports to one: the shards of a command, or the reports of single suites.

mod mutants;
mod shares;
#[cfg(test)]
mod suites;

use std::collections::{BTreeMap, BTreeSet};

use oracle_core::__cli::{listed, shortened};

use super::gate::Gate;
use super::{Report, Row, Severity, ShardInfo};
use crate::system::digest::digest;

const RUN_ALIKE: &str =
    "run every shard with one command, on one commit, and merge only their reports";

/// A report, and the file that it came from.
pub type Named = (String, Report);

impl Report {
    /// What does not fit with the rest leaves the verdict unknown, and its findings are kept.
    pub fn merge(&mut self, reports: Vec<Named>) {
        let (shards, wholes): (Vec<_>, Vec<_>) =
            reports.into_iter().partition(|(_, report)| report.shard.is_some());
        let mut misfits = Vec::new();
        if shards.is_empty() {
            self.join(wholes, &mut misfits);
        } else {
            self.add_shards(shards, &mut misfits);
            misfits.extend(
                wholes.into_iter().map(|(file, it)| (format!("{file} is not a shard"), it)),
            );
        }
        for (why, misfit) in misfits {
            self.unknown(format!("{why}, so only its findings were kept"), RUN_ALIKE);
            self.salvage(misfit);
        }
    }

    /// Suites can stand side by side, but the rest of two commands' reports can't.
    fn join(&mut self, reports: Vec<Named>, misfits: &mut Vec<Named>) {
        let mut first: Option<(String, bool)> = None;
        let (mut seen_reports, mut seen_suites) = (BTreeSet::new(), BTreeSet::new());
        for (file, mut report) in reports {
            if !seen_reports.insert(digest([report.to_json()])) {
                self.warnings.push(format!("{file} repeats another report, so it counts once"));
                continue;
            }
            if report.has_only_suites() {
                report.suites.retain(|it| seen_suites.insert(digest([shares::timeless(it)])));
            }
            match &first {
                None => {
                    first = Some((file, report.has_only_suites()));
                    report.problems.append(&mut self.problems);
                    *self = report;
                }
                Some((_, true)) if report.has_only_suites() => {
                    self.suites.append(&mut report.suites);
                    self.add_remarks(report);
                }
                Some((first, _)) => {
                    misfits.push((format!("{file} and {first} are not parts of one run"), report));
                }
            }
        }
    }

    fn add_shards(&mut self, shards: Vec<Named>, misfits: &mut Vec<Named>) {
        let stamp = |report: &Report| report.shard.clone().expect("it is a shard");
        let stamps: Vec<ShardInfo> = shards.iter().map(|(_, report)| stamp(report)).collect();
        let mut runs: BTreeMap<_, BTreeSet<u64>> = BTreeMap::new();
        for stamp in &stamps {
            runs.entry(stamp.run()).or_default().insert(stamp.shard.index);
        }
        // The run with the most shards is the one that was meant, or of two such, the first given.
        let meant =
            stamps.iter().rev().max_by_key(|it| runs[&it.run()].len()).expect("there is one");
        let mut parts: BTreeMap<u64, Named> = BTreeMap::new();
        for ((file, report), stamp) in shards.into_iter().zip(&stamps) {
            let repeated =
                parts.get(&stamp.shard.index).map(|(first, _)| format!("repeats {first}"));
            match stamp.difference_from(meant).or(repeated) {
                Some(how) => {
                    misfits.push((format!("{file}, shard {}, {how}", stamp.shard), report))
                }
                None => drop(parts.insert(stamp.shard.index, (file, report))),
            }
        }
        let count = meant.shard.count;
        let missing = (1..=count).filter(|index| !parts.contains_key(index));
        let missing: Vec<_> = missing.map(|index| format!("{index}/{count}")).collect();
        if !missing.is_empty() {
            let (noun, verb) = if missing.len() == 1 { ("shard", "is") } else { ("shards", "are") };
            let what = format!("{noun} {} {verb} missing", shortened(&listed(&missing), 400));
            self.note_missing_shards(what);
        }
        let mut parts: Vec<_> = parts.into_values().map(|(_, report)| report).collect();
        self.add_gates(parts.iter_mut().filter_map(|part| part.gate.take()).collect());
        self.add_suites(parts.iter_mut().map(|part| std::mem::take(&mut part.suites)).collect());
        self.add_mutants(parts.iter_mut().filter_map(|part| part.mutation.take()).collect());
        parts.into_iter().for_each(|part| self.add_remarks(part));
        self.judge_gate();
    }

    fn add_gates(&mut self, gates: Vec<Gate>) {
        // One name, such as `origin/main`, may have moved on between two shards.
        if gates.windows(2).any(|pair| pair[0].base != pair[1].base) {
            self.unknown(
                "the shards did not all have the same base",
                "give `--base` a commit's hash",
            );
        }
        self.gate = gates.into_iter().reduce(|mut whole, part| {
            whole.merge(part);
            whole
        });
    }

    fn has_only_suites(&self) -> bool {
        let Report { shard: None, campaign: None, gate: None, critique: None, .. } = self else {
            return false;
        };
        self.mutation.is_none()
            && self.revisions.is_none()
            && self.salvaged.is_empty()
            && self.lasting_mutants.is_empty()
    }

    /// All that needs no more than listing once.
    fn add_remarks(&mut self, other: Report) {
        add_new(&mut self.problems, other.problems, |problem| problem.message.clone());
        add_new(&mut self.warnings, other.warnings, String::clone);
        add_new(&mut self.salvaged, other.salvaged, Row::text);
        add_new(&mut self.lasting_mutants, other.lasting_mutants, |it| it.file.clone());
        self.is_partial |= other.is_partial;
        self.sources.extend(other.sources);
        self.skipped.extend(other.skipped);
        for (suite, place) in other.places {
            // Only a shard with a finding looked for the implementations.
            self.places
                .entry(suite)
                .or_insert(place.clone())
                .implementations
                .extend(place.implementations);
        }
        if self.folder.is_empty() {
            self.folder = other.folder;
        }
    }

    fn salvage(&mut self, mut misfit: Report) {
        let known: BTreeSet<_> = self.rows().iter().map(Row::text).collect();
        let is_news = |row: &Row| {
            row.severity != Severity::Unknown
                && row.severity != Severity::Note
                && !known.contains(&row.text())
        };
        let with_news: BTreeSet<_> =
            misfit.rows().into_iter().filter(is_news).filter_map(|row| row.suite).collect();
        let mut failed = std::mem::take(&mut misfit.suites);
        failed.retain(|suite| !suite.findings().is_empty() && with_news.contains(suite.suite()));
        self.suites.extend(failed);
        let salvaged = misfit.rows().into_iter().filter(is_news).collect();
        self.add_remarks(Report {
            salvaged,
            places: misfit.places,
            folder: misfit.folder,
            ..Report::default()
        });
    }
}

fn add_new<T, K: Ord>(known: &mut Vec<T>, more: Vec<T>, key: impl Fn(&T) -> K) {
    let mut keys: BTreeSet<_> = known.iter().map(&key).collect();
    known.extend(more.into_iter().filter(|item| keys.insert(key(item))));
}
