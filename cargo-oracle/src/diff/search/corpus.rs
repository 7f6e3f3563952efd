//! The programs that did something new, and the choice of what to run next.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use oracle_core::__cli::Leaf;
use oracle_driver::wire::{Operands, Step};

use super::generate::{Generator, remember};
use super::given::returned_text;
use super::program::{Program, Value};
use super::runner::Transcript;
use crate::system::digest::digest;

const MOST_PROGRAMS: usize = 8192;
const MOST_PARTED: usize = 256;
const MOST_SWEPT: usize = 64;
const MOST_PARENTS: usize = 200;
const MOST_TRIMMED: usize = 2000;
const MOST_TEXTS: usize = 2048;

/// One program in this many is made large.
const LARGE: usize = 200;

/// A program that costs more than this is not worth varying.
const MOST_WORK: u64 = 200_000;

/// With its version before it.
pub type Probe = (usize, u64);

#[derive(Default)]
pub struct Corpus {
    programs: Vec<Program>,
    /// For each, how many statements, values and bytes it has.
    sizes: Vec<usize>,
    /// For each watched probe, the programs that reached it in a call that was refused, and in one that was not.
    reaching: BTreeMap<(Probe, bool), Vec<usize>>,
    /// The probes that are nearest to what has yet to be exercised.
    pub focus: Vec<Probe>,
    /// For each probe of the old version, the same one in the new.
    twins: HashMap<u64, u64>,
    /// For each of those, the programs that reached it in one version only, and a digest of each one's path.
    parted: BTreeMap<u64, Vec<usize>>,
    paths: HashSet<u64>,
    /// What programs compared, until each comparison has been tried the other way. Those that ran
    /// changed code are second.
    hints: [Vec<(usize, Vec<Operands>)>; 2],
    /// To be run as they are, from last to first.
    pub waiting: Vec<Program>,
    /// The calls whose arguments have been gone through in order.
    swept: HashSet<usize>,
    /// How many programs were made by emptying a field in one that succeeded.
    trimmed: usize,
    turns: usize,
}

impl Corpus {
    pub fn new(twins: &[[u64; 2]]) -> Self {
        Self { twins: twins.iter().map(|&[old, new]| (old, new)).collect(), ..Self::default() }
    }

    /// A condition at which the versions parted, if that was on a new path.
    fn parting(&mut self, [old, new]: &[Transcript; 2]) -> Option<u64> {
        for ((old, _), (new, _)) in old.steps.iter().zip(&new.steps) {
            let old: Vec<_> = old.path.iter().map(|it| self.twins[it]).collect();
            if old == new.path {
                continue;
            }
            let (old, new) = (BTreeSet::from_iter(&old), BTreeSet::from_iter(&new.path));
            let Some(&&first) = old.symmetric_difference(&new).next() else { continue };
            let has_room = self.parted.get(&first).is_none_or(|it| it.len() < MOST_PARTED);
            if has_room
                && self.paths.insert(digest(old.iter().chain(&new).map(|it| it.to_le_bytes())))
            {
                return Some(first);
            }
        }
        None
    }

    /// Gives whether it did something new that involves changed code.
    pub fn learn(
        &mut self,
        program: &Program,
        transcripts: &mut [Transcript; 2],
        generator: &mut Generator,
    ) -> bool {
        let mut reached = Vec::new();
        for (version, transcript) in transcripts.iter().enumerate() {
            for (step, _) in &transcript.steps {
                reached.extend(step.reached.iter().map(|&it| ((version, it), is_accepted(step))));
            }
        }
        let parting = self.parting(transcripts);
        parting.iter().for_each(|&it| self.parted.entry(it).or_default().push(self.programs.len()));
        let is_first =
            parting.is_some() || reached.iter().any(|it| !self.reaching.contains_key(it));
        let is_new = transcripts.iter().any(|it| !it.summary.features.is_empty())
            && transcripts.iter().all(|it| it.summary.work < MOST_WORK);
        if !is_first && (!is_new || self.programs.len() >= MOST_PROGRAMS) {
            return false;
        }
        reached.sort_unstable();
        reached.dedup();
        reached
            .iter()
            .for_each(|&it| self.reaching.entry(it).or_default().push(self.programs.len()));
        let mut operands: Vec<_> = transcripts
            .iter_mut()
            .flat_map(|it| std::mem::take(&mut it.summary.operands))
            .collect();
        // Chance is least likely to make long operands equal, so they are tried first.
        operands.sort_by_cached_key(|it| {
            (it.both[0].iter().skip(1).any(|&byte| byte != 0), it.both.clone())
        });
        operands.dedup_by(|a, b| a.both == b.both);
        self.hints[usize::from(!reached.is_empty())].push((self.programs.len(), operands));

        let steps = &transcripts[1].steps;
        generator.learn_recipes(program, &Vec::from_iter(steps.iter().map(|it| it.0.kept)));
        let strings = steps.iter().flat_map(|it| &it.0.texts).filter(|it| it.1.contains('"'));
        let given = strings
            .filter_map(|it| Some(Leaf::Text { is_utf8: true, value: returned_text(&it.1)? }));
        let accepted = program.0.iter().zip(steps).filter(|(_, it)| is_accepted(&it.0));
        let taken =
            accepted.flat_map(|(it, _)| it.nodes(generator.plan)).filter_map(|(_, value)| {
                match value {
                    Value::Leaf(leaf @ Leaf::Text { value, .. }) if value.len() < 512 => {
                        Some(leaf.clone())
                    }
                    _ => None,
                }
            });
        for text in given.chain(taken).collect::<Vec<_>>() {
            if !generator.texts.contains(&text) {
                remember(&mut generator.texts, text, MOST_TEXTS, &mut generator.values);
            }
        }
        let ran_changed_code =
            |it: &usize| steps.get(*it).is_some_and(|it| !it.0.reached.is_empty());
        for at in (0..program.0.len())
            .filter(ran_changed_code)
            .filter(|&at| self.swept.len() < MOST_SWEPT && self.swept.insert(program.0[at].call))
            .collect::<Vec<_>>()
        {
            let slice = program.slice(generator.plan, program.0[at].label, at + 1);
            self.waiting.extend(generator.sweep(&slice, 1));
        }
        let has_succeeded = |at: &usize| ran_changed_code(at) && is_accepted(&steps[*at].0);
        if let Some(at) =
            (0..program.0.len()).rfind(has_succeeded).filter(|_| self.trimmed < MOST_TRIMMED)
        {
            let slice = program.slice(generator.plan, program.0[at].label, at + 1);
            let trimmed = generator.with_each_field_empty(&slice);
            self.trimmed += trimmed.len();
            self.waiting.extend(trimmed);
        }
        let nodes = program.0.iter().flat_map(|it| it.nodes(generator.plan));
        let size = |(_, value): (_, &Value)| {
            if let Value::Leaf(Leaf::Text { value, .. }) = value { value.len() } else { 2 }
        };
        self.sizes.push(8 * program.0.len() + nodes.map(size).sum::<usize>());
        self.programs.push(program.clone());
        !reached.is_empty()
    }

    /// Most often one that came near to what is left, on which the versions parted, or that ran
    /// changed code, with each place as likely as any other.
    fn parent(&self, generator: &mut Generator) -> &Program {
        let reaching = self.reaching.values().nth(generator.values.below(self.reaching.len()));
        let parted = self
            .parted
            .values()
            .nth(generator.values.below(self.parted.len()))
            .filter(|_| generator.one_in(2));
        let focus = generator.pick(&self.focus).filter(|_| generator.one_in(2));
        let focus =
            focus.and_then(|it| [true, false].iter().find_map(|&ok| self.reaching.get(&(it, ok))));
        let reaching = focus.or(parted).or(reaching).filter(|_| !generator.one_in(5));
        let count = reaching.map_or(self.programs.len(), Vec::len);
        let drawn = [(); 3]
            .map(|()| generator.values.below(count))
            .map(|at| reaching.map_or(at, |all| all[at]));
        // The newest have been varied least, and an edit of the smallest is likeliest to matter.
        let chosen = if generator.one_in(3) {
            drawn.into_iter().max()
        } else {
            drawn.into_iter().min_by_key(|&at| self.sizes[at])
        };
        &self.programs[chosen.unwrap_or(0)]
    }

    /// Those that reached a probe, the smallest first.
    pub fn reaching(&self, probe: Probe) -> Vec<Program> {
        let lists = [true, false].into_iter().filter_map(|it| self.reaching.get(&(probe, it)));
        let mut all: Vec<_> = lists.flatten().map(|&at| (self.sizes[at], at)).collect();
        all.sort_unstable();
        all.dedup();
        all.into_iter().take(MOST_PARENTS).map(|it| self.programs[it.1].clone()).collect()
    }

    fn follow_a_hint(&mut self, generator: &mut Generator) {
        let hints = &mut self.hints[usize::from(!self.hints[1].is_empty() && !generator.one_in(4))];
        let at = if generator.one_in(2) {
            hints.len().saturating_sub(1)
        } else {
            generator.values.below(hints.len())
        };
        let Some((program, operands)) = hints.get_mut(at) else { return };
        match operands.pop() {
            Some(pair) => self.waiting.extend(generator.satisfy(&self.programs[*program], &pair)),
            None => drop(hints.remove(at)),
        }
    }

    pub fn next(&mut self, generator: &mut Generator, target: usize) -> Program {
        self.turns += 1;
        if self.waiting.is_empty() && generator.one_in(3) {
            self.follow_a_hint(generator);
        }
        if let Some(waiting) = self.waiting.pop() {
            waiting
        } else if self.programs.is_empty() || generator.one_in(4) {
            generator.program(target)
        } else if self.turns.is_multiple_of(LARGE) {
            let parent = self.parent(generator);
            generator.enlarge(parent, self.turns / LARGE)
        } else {
            let (parent, donor) = (self.parent(generator), self.parent(generator));
            generator.edit(parent, donor, target)
        }
    }
}

fn is_accepted(step: &Step) -> bool {
    step.texts.first().is_some_and(|it| !is_refusal(&it.1))
}

pub fn is_refusal(text: &str) -> bool {
    text.starts_with("Err(") || text.starts_with("None")
}
