//! All that must be seen before a change counts as exercised.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;

use oracle_core::__cli::Arrange;

use super::declarations::Name;
use super::pairs::{Pair, differing};
use super::source::{Definition, Kind};
use super::steps::{Goal, Steps};
use super::tokens::{Token, enclosing, members};
use super::{Changes, NEW, OLD};

pub struct Need {
    pub name: String,
    pub package: String,
    /// In the new version, if that has the definition.
    pub file: PathBuf,
    pub line: usize,
    pub proof: Proof,
    /// The definition that it is about, in the version that the proof is for.
    pub definition: Option<(usize, usize)>,
}

pub enum Proof {
    /// With `if_entered`, it is asked for only once one of those is reached: code that only one
    /// version has does nothing until it is called.
    Reached { version: usize, goal: Goal, if_entered: Option<Vec<u64>> },
    /// Some function that may use it is compared.
    Compared,
    /// Some function that may use it differs.
    Shown,
    /// The same, or it is public and so is seen whole.
    ShownConstant,
}

struct Collector<'a> {
    changes: &'a Changes,
    steps: &'a [Steps<'a>; 2],
    /// How often each version has a statement, in the code that changed.
    statements: [HashMap<u64, usize>; 2],
    /// The functions that changed code passes on, and so may or may not call.
    passed: [HashSet<&'a str>; 2],
    known: HashSet<(usize, Goal)>,
    needs: Vec<Need>,
}

impl Changes {
    pub fn needs<'a>(&'a self, steps: &'a [Steps<'a>; 2]) -> Vec<Need> {
        let (statements, passed, known, needs) = Default::default();
        let mut it = Collector { changes: self, steps, statements, passed, known, needs };
        let places: Vec<_> = self.changed.iter().map(|&pair| it.survey(pair)).collect();
        for ((&pair, places), effects) in self.changed.iter().zip(places).zip(&self.effects) {
            for (version, definition) in self.sides(pair) {
                if matches!(definition.kind, Kind::Function | Kind::Macro | Kind::Expansion) {
                    it.exercise(pair, version, &places[version], true);
                }
            }
            let [Some(_), Some(new)] = self.both(pair) else { continue };
            if effects.must_be_shown {
                let is_constant = new.kind == Kind::Constant;
                it.add(
                    pair,
                    NEW,
                    *new.lines.start(),
                    if is_constant { Proof::ShownConstant } else { Proof::Shown },
                );
            } else if new.kind == Kind::Type && new.mentions("derive") {
                it.add(pair, NEW, *new.lines.start(), Proof::Compared);
            }
        }
        it.mentions(self.effects.iter().flat_map(|it| it.names.clone()).collect());
        // What the new version has says more than what the old one had.
        it.needs.arrange_by_key(|need| (need.definition.is_some_and(|it| it.0 == OLD), need.line));
        it.needs
    }
}

/// The `_` arms whose patterns are at these places. A `match` that has lost one still compiles, so
/// whatever took that arm now takes another.
fn last_arms(tokens: &[Token], places: &[usize]) -> Vec<Range<usize>> {
    let arm = |&at: &usize| {
        (tokens[at].text == "_" && tokens.get(at + 1)?.text == "=>").then_some(())?;
        let block = enclosing(tokens, at, "{")?;
        members(tokens, block.start + 1..block.end - 1).into_iter().find(|it| it.start == at)
    };
    places.iter().filter_map(arm).collect()
}

impl<'a> Collector<'a> {
    /// Gives the places of the tokens that changed.
    fn survey(&mut self, pair: Pair) -> [Vec<usize>; 2] {
        let both = self.changes.both(pair);
        let places = differing(both.map(|it| it.map_or(&[][..], |it| &it.tokens)));
        for (version, definition) in self.changes.sides(pair) {
            for (_, digest) in self.steps[version].statements(definition) {
                *self.statements[version].entry(digest).or_default() += 1;
            }
            let tokens = &definition.tokens;
            let is_passed = |&at: &usize| {
                tokens.get(at + 1).is_some_and(|it| matches!(&*it.text, ")" | "," | ";"))
            };
            let passed =
                places[version].iter().copied().filter(is_passed).map(|at| &*tokens[at].text);
            self.passed[version].extend(passed.filter(|_| !pair.contains(&None)));
        }
        places
    }

    /// Whether code that only this version has takes effect although no changed code calls it.
    fn acts_alone(&self, version: usize, it: &Definition) -> bool {
        let other = &self.changes.definitions[1 - version];
        let name = it.of_trait.split('<').next().unwrap_or_default();
        let is_implemented = |there: &Definition| match there.kind {
            Kind::Type => there.name == it.owner && (name == "Drop" || there.mentions(name)),
            _ => (&there.owner, &there.of_trait) == (&it.owner, &it.of_trait),
        };
        let is_passed = it.kind == Kind::Function
            && it.owner.is_empty()
            && self.passed[version].contains(&*it.name);
        is_passed || (!name.is_empty() && other.iter().any(is_implemented))
    }

    fn exercise(&mut self, pair: Pair, version: usize, places: &[usize], may_have_moved: bool) {
        let Some(definition) = self.changes.both(pair)[version] else { return };
        let steps = &self.steps[version];
        let is_optional = pair.contains(&None) && !self.acts_alone(version, definition);
        let if_entered = is_optional.then(|| steps.entry(definition));
        let mut moved = steps.statements(definition);
        let count = |version: usize, digest: &u64| {
            self.statements[version].get(digest).copied().unwrap_or(0)
        };
        moved.retain(|(_, digest)| {
            may_have_moved && count(1 - version, digest) >= count(version, digest)
        });
        let mut found = Vec::new();
        let last_arms =
            if version == OLD { last_arms(&definition.tokens, places) } else { Vec::new() };
        for &at in places.iter().filter(|at| !last_arms.iter().any(|arm| arm.contains(at))) {
            let token = &definition.tokens[at];
            let statement = moved.iter().map(|it| &it.0).find(|span| span.contains(&token.offset));
            let goals = steps.goals(definition, at, places, statement).into_iter();
            found.extend(goals.map(|goal| (token.place.0, goal)));
        }
        found.dedup();
        for (line, goal) in found {
            if goal.watched.is_empty() || self.known.insert((version, goal.clone())) {
                let proof = match goal.watched.is_empty() && definition.kind != Kind::Function {
                    true if is_optional => continue,
                    true => Proof::Shown,
                    false => Proof::Reached { version, goal, if_entered: if_entered.clone() },
                };
                self.add(pair, version, line, proof);
            }
        }
    }

    /// A name whose meaning has changed is a changed token wherever it stands.
    fn mentions(&mut self, mut names: Vec<Name>) {
        let changes = self.changes;
        for next in 0.. {
            let Some(name) = names.get(next).cloned() else { break };
            if names[..next].contains(&name) {
                continue;
            }
            for &pair in changes.pairs.iter().filter(|pair| changes.counts(**pair)) {
                let Some(it) = changes.both(pair)[NEW].filter(|it| name.is_seen_in(it)) else {
                    continue;
                };
                let is_mention = |&at: &usize| it.tokens[at].names().any(|text| text == name.text);
                let places: Vec<_> = (0..it.tokens.len()).filter(is_mention).collect();
                match it.kind {
                    _ if places.is_empty() => {}
                    Kind::Constant | Kind::Alias | Kind::Import if it.name != name.text => {
                        names.push(Name::anywhere(&it.name))
                    }
                    Kind::Function | Kind::Macro | Kind::Expansion => {
                        self.exercise(pair, NEW, &places, false)
                    }
                    // The size of a buffer, say, is met by code that never names it.
                    Kind::Type
                        if name.text.chars().all(|it| !it.is_lowercase())
                            && name.text.len() > 1
                            && !pair.contains(&None) =>
                    {
                        self.add(pair, NEW, *it.lines.start(), Proof::Shown);
                    }
                    _ => {}
                }
            }
        }
    }

    fn add(&mut self, pair: Pair, version: usize, line: usize, proof: Proof) {
        let both = self.changes.both(pair);
        let Some(shown) = both[NEW].or(both[version]) else { return };
        let is_elsewhere = version != NEW && both[NEW].is_some();
        self.needs.push(Need {
            name: shown.full_name(),
            package: shown.package.clone(),
            file: shown.file.clone(),
            line: if is_elsewhere { *shown.lines.start() } else { line },
            proof,
            definition: pair[version].map(|at| (version, at)),
        });
    }
}
