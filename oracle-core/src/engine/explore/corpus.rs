//! The inputs that did something new, and the cases that are made by editing them.
//!
//! Cases come in rounds. The corpus changes only between two, in the order of the cases, so the
//! search is the same on any number of threads.

use std::collections::HashSet;
use std::mem;
use std::sync::Arc;

use super::guide::Guide;
use super::hints::Hints;
use super::models::Models;
use super::tried::Tried;
use crate::call::case::{Case, Origin};
use crate::engine::evaluate::harness::Harness;
use crate::engine::search::feedback::{Features, Feedback, SHAPES, Watch};
use crate::engine::search::source::Source;
use crate::engine::search::tally::Tally;
use crate::generate::edit::Editor;
use crate::generate::edit::tree::{self, Node, Tree};
use crate::generate::mix::ints::Ints;
use crate::generate::{Part, Recipe};
use crate::literals::Literals;
use crate::suite::outline::DEFAULT_CASES;
use crate::sys::coverage::edge_of;
use crate::vecs::CollectVec;

const ROUND: usize = 256;
const BATCH: usize = 16;
const MAX_KEPT: usize = 4096;

/// The budget is in work, not time, so that a seed always gives the same cases. A case costs this
/// much, and one more for each of its bytes.
const CASE: u64 = 32;

/// Every suite gets one part in this many of the work of its generated cases.
const SHARE: u64 = 8;

/// These add to that for a suite of the default size, in cases. Others get them in proportion.
const FOR_TEXT: u64 = 1000;
const FOR_EACH_TEXT: u64 = 8;
/// More, where the code refuses many inputs, or is a property and so may do that unseen.
const FOR_EACH_TEXT_OF_A_PARSER: u64 = 50;
const FOR_EACH_EXAMPLE: u64 = 1500;
const FOR_EACH_INT: u64 = 4;
const FOR_EACH_FIND: u64 = 100;
const MOST_AT_FIRST: u64 = 15_000;
const MOST_FOR_A_PARSER: u64 = 20_000;
const MOST_FOR_FINDS: u64 = 40_000;

/// With a guide: the cases that any suite gets, those for each input that takes a new path, and the
/// most for all of them. Of these, heavy cases use more: one unit for so many edges.
const FOR_A_GUIDE: u64 = 10_000;
const FOR_EACH_PATH: u64 = 800;
const MOST_FOR_PATHS: u64 = 150_000;
const STEPS_IN_A_UNIT: u64 = 16;

pub(super) struct Corpus {
    editor: Editor,
    /// To be run as they are, from last to first.
    waiting: Vec<Tree>,
    /// The literals that are still to be tried as they are, each with how many there are: texts, or
    /// the constants that fit a range of an argument.
    unplaced: Vec<(Option<(usize, Ints)>, usize)>,
    generated: Vec<Tree>,
    accepted: Vec<Tree>,
    refused: Vec<Tree>,
    known: Arc<Features>,
    failing_edges: HashSet<u32>,
    tried: Tried,
    /// What an edit costs that gives no new input.
    wasted: u64,
    /// The marks that accepted texts have had.
    marks: [bool; 129],
    /// The cases of this round with their hashes, and the index of the first.
    round: Vec<(Tree, u64)>,
    start: u64,
    /// A search that has met its goal asks for no cases.
    is_wanted: bool,
    seen: u64,
    refusals: u64,
    /// The work that is left, what a find adds to it, and how much finds may still add.
    budget: u64,
    reward: u64,
    rewards: u64,
    /// What is added once the code is seen to refuse many inputs.
    for_a_parser: u64,
    guide: Option<&'static Guide>,
    hints: Hints,
    /// The last input that took a new path, which has been varied least.
    newest: Option<Arc<Tree>>,
    /// As `budget`, `reward` and `rewards`, for what the guide finds. It is spent last.
    earned: u64,
    for_a_path: u64,
    for_paths: u64,
}

impl Corpus {
    pub fn new(harness: &Harness, cases: u64, models: Models, literals: &Arc<Literals>) -> Corpus {
        let Models { generated, given, examples, kept, .. } = models;
        let mut editor = Editor::new(harness.seed, literals.clone(), Arc::new(examples));
        let (mut has_text, mut can_edit, mut ranges) = (false, false, Vec::new());
        for (argument, nodes) in generated.iter().flat_map(|model| model.0.iter().enumerate()) {
            tree::each(nodes, &mut |node| {
                can_edit = true;
                match node {
                    Node::Text(_) => has_text = true,
                    Node::Int(ints, _) if !ranges.contains(&(argument, *ints)) => {
                        ranges.push((argument, *ints));
                    }
                    _ => {}
                }
            });
        }
        let texts = if has_text { literals.texts.len() } else { 0 };
        // Twice, since what a constant does often depends on the other arguments.
        let constants =
            ranges.iter().take(4).map(|range| (Some(*range), 2 * editor.fitting(&range.1)));
        let mut unplaced = constants.collect_vec();
        let ints: usize = unplaced.iter().map(|range| range.1).sum();
        unplaced.push((None, texts));
        let extra = FOR_TEXT * u64::from(has_text)
            + FOR_EACH_TEXT * texts as u64
            + FOR_EACH_EXAMPLE * given.len() as u64
            + FOR_EACH_INT * ints as u64;
        let scaled = |count: u64| (count * CASE).saturating_mul(cases) / DEFAULT_CASES;
        let costs = generated.iter().filter_map(Tree::parts).map(|parts| cost(&parts));
        let usual = costs.sum::<u64>() / generated.len().max(1) as u64;
        // Numbers have few edits that generating does not come on too, so a long run needs few more.
        let is_long = !has_text && cases > DEFAULT_CASES;
        let size = if is_long { cases.saturating_mul(DEFAULT_CASES).isqrt() } else { cases };
        let mut budget = usual.saturating_mul(size) / SHARE
            + (extra.min(MOST_AT_FIRST) * CASE).saturating_mul(size) / DEFAULT_CASES;
        let mut for_a_parser =
            scaled(MOST_FOR_A_PARSER.min(FOR_EACH_TEXT_OF_A_PARSER * texts as u64));
        if harness.outline.property.is_some() {
            budget += mem::take(&mut for_a_parser);
        }
        let most = budget / usual.max(1) * 3 / 4 / unplaced.len().saturating_sub(1).max(1) as u64;
        unplaced.iter_mut().for_each(|kind| kind.1 = kind.1.min(most as usize));
        unplaced.retain(|kind| kind.1 > 0);
        budget += kept.iter().filter_map(Tree::parts).map(|parts| cost(&parts)).sum::<u64>();
        let guide = Guide::get().filter(|_| can_edit);
        Corpus {
            editor,
            waiting: kept.iter().chain(&generated).chain(given.iter().rev()).cloned().collect_vec(),
            unplaced,
            generated,
            accepted: Vec::new(),
            refused: Vec::new(),
            known: Arc::new(vec![false; SHAPES + guide.map_or(0, |it| it.recorder.features)]),
            failing_edges: HashSet::new(),
            tried: Tried::new(),
            // Numbers have few edits, so a repeat is a sign that they have run out.
            wasted: if has_text { CASE / 4 } else { usual.max(CASE) },
            marks: [false; 129],
            round: Vec::new(),
            start: 0,
            is_wanted: true,
            seen: 0,
            refusals: 0,
            budget: if can_edit { budget } else { 0 },
            reward: scaled(FOR_EACH_FIND),
            rewards: scaled(MOST_FOR_FINDS),
            for_a_parser,
            guide,
            hints: Hints::default(),
            newest: None,
            earned: if guide.is_some() { scaled(FOR_A_GUIDE) } else { 0 },
            for_a_path: scaled(FOR_EACH_PATH),
            for_paths: scaled(MOST_FOR_PATHS),
        }
    }

    /// False if the budget is spent, unless a guided search `has_time` to go on.
    pub fn begin_round(&mut self, start: u64, has_time: bool) -> bool {
        self.start = start;
        if self.budget == 0 {
            let most = if has_time && self.guide.is_some() { u64::MAX } else { self.earned };
            self.budget = most.min(ROUND as u64 * CASE * 2);
            self.earned = self.earned.saturating_sub(self.budget);
        }
        mem::take(&mut self.is_wanted) && self.budget > 0
    }

    /// Keeps each case of the round that was the first to do something, unless it failed: most of its
    /// edits would only fail again. Notes those that took a new edge, as passing or failing.
    pub fn learn(
        &mut self,
        feedback: Vec<Feedback>,
        (passing, failing): &mut (Vec<Case>, Vec<u64>),
    ) {
        let mut round = mem::take(&mut self.round).into_iter().map(Some).collect_vec();
        self.seen += feedback.len() as u64;
        self.refusals += feedback.iter().filter(|it| !it.is_accepted).count() as u64;
        let is_choosy = self.is_choosy();
        if is_choosy {
            self.budget += mem::take(&mut self.for_a_parser);
        }
        for Feedback { index, is_accepted, has_failed, features, recording } in feedback {
            let Some((tree, hash)) = round[(index - self.start) as usize].take() else { continue };
            if is_accepted {
                self.tried.never_again(hash);
            }
            self.earned = self.earned.saturating_sub(recording.steps / STEPS_IN_A_UNIT);
            let is_new = |it: &&u32| !self.known[SHAPES + **it as usize];
            let mut edges = recording.features.iter().filter(is_new).filter_map(|&it| edge_of(it));
            if has_failed {
                let known = self.failing_edges.len();
                self.failing_edges.extend(edges);
                failing.extend((self.failing_edges.len() > known).then_some(index));
                continue;
            } else if edges.next().is_some() && passing.len() < MAX_KEPT / 4 {
                let recipe = tree.parts().map(|parts| Recipe::Parts(parts.into()));
                passing.extend(recipe.map(|recipe| Case {
                    index,
                    origin: Origin::Generated,
                    recipe,
                }));
            }
            let mut is_new = is_accepted && is_choosy && self.note_marks(&tree);
            for feature in features {
                let known = &mut Arc::make_mut(&mut self.known)[usize::from(feature)];
                is_new |= !mem::replace(known, true);
            }
            let mut has_new_path = false;
            for feature in recording.features {
                let known = &mut Arc::make_mut(&mut self.known)[SHAPES + feature as usize];
                has_new_path |= !mem::replace(known, true);
            }
            if has_new_path {
                let reward = self.for_a_path.min(self.for_paths);
                (self.earned, self.for_paths) = (self.earned + reward, self.for_paths - reward);
                self.newest = Some(Arc::new(tree.clone()));
                self.hints.add(&tree, recording.operands);
            }
            let kept = if is_accepted { &mut self.accepted } else { &mut self.refused };
            if (is_new || has_new_path) && kept.len() < MAX_KEPT {
                kept.push(tree);
                let reward = if is_choosy && is_new { self.reward.min(self.rewards) } else { 0 };
                self.budget = self.budget.saturating_add(reward);
                self.rewards -= reward;
            }
        }
    }

    /// Whether it has a new one. Text that gets past a parser with that has met more of its grammar.
    fn note_marks(&mut self, tree: &Tree) -> bool {
        let mut is_new = false;
        for nodes in &tree.0 {
            tree::each(nodes, &mut |node| {
                let Node::Text(text) = node else { return };
                for &byte in text.bytes.iter().filter(|byte| !byte.is_ascii_alphanumeric()) {
                    is_new |= !mem::replace(&mut self.marks[usize::from(byte.min(0x80))], true);
                }
            });
        }
        is_new
    }

    /// Whether the code refuses many inputs, so that those it accepts are worth varying.
    fn is_choosy(&self) -> bool {
        self.refusals * 4 > self.seen
    }

    pub fn kept(&self) -> impl Iterator<Item = Vec<Part>> {
        self.accepted.iter().chain(&self.refused).filter_map(Tree::parts)
    }

    /// Inputs to make large ones from, the likeliest to be accepted first.
    pub fn models(&self) -> Vec<Tree> {
        let accepted = self.accepted.iter().take(if self.is_choosy() { 32 } else { 0 });
        accepted.chain(&self.generated).cloned().collect_vec()
    }

    fn next_input(&mut self) -> Option<Tree> {
        if let Some(waiting) = self.waiting.pop() {
            return Some(waiting);
        }
        if self.unplaced.is_empty()
            && self.guide.is_some()
            && self.editor.rng().one_in(2)
            && let Some(hinted) = self.hints.next(&mut self.editor)
        {
            return Some(hinted);
        }
        // What a guide keeps is worth varying, whatever the code answers.
        let is_choosy = self.is_choosy() || (self.guide.is_some() && self.editor.rng().one_in(2));
        let newest = self.newest.clone().filter(|_| self.editor.rng().one_in(4));
        let (generated, accepted, refused) = (&self.generated, &self.accepted, &self.refused);
        let mut pick = || {
            let rng = self.editor.rng();
            let pool = match rng.below(8) {
                ..6 if is_choosy && !accepted.is_empty() => accepted,
                ..3 if !accepted.is_empty() => accepted,
                ..7 if is_choosy && !refused.is_empty() => refused,
                _ => generated,
            };
            &pool[rng.below(pool.len())]
        };
        let (parent, donor) = (newest.as_deref().unwrap_or(pick()), pick());
        if let Some((range, left)) = self.unplaced.pop() {
            self.unplaced.extend((left > 1).then_some((range, left - 1)));
            return match range {
                Some((argument, ints)) => self.editor.with_next_int(parent, argument, &ints),
                None => self.editor.with_next_text(parent),
            };
        }
        let fresh = if is_choosy && !accepted.is_empty() { 2 } else { 7 };
        Some(self.editor.edit(parent, donor, fresh))
    }
}

fn cost(parts: &[Part]) -> u64 {
    CASE + parts.iter().map(|part| part.bytes().len() as u64).sum::<u64>()
}

impl Source for Corpus {
    fn next_batch(&mut self, cases: &mut Vec<Case>, _: &mut Tally) -> bool {
        cases.clear();
        self.is_wanted = true;
        while cases.len() < BATCH && self.round.len() < ROUND && self.budget > 0 {
            let tree = self.next_input().filter(|tree| !tree.names_a_file());
            let mut price = self.wasted;
            if let Some(tree) = tree
                && let Some(parts) = tree.parts()
                && let Some(hash) = self.tried.add(&parts)
            {
                price = cost(&parts);
                let recipe = Recipe::Parts(parts.into());
                cases.push(Case { index: self.next_index(), origin: Origin::Generated, recipe });
                self.round.push((tree, hash));
            }
            self.budget = self.budget.saturating_sub(price);
        }
        !cases.is_empty()
    }

    fn next_index(&self) -> u64 {
        self.start + self.round.len() as u64
    }

    fn workers(&self) -> usize {
        ROUND / BATCH
    }

    fn watch(&self) -> Option<Watch> {
        Some(match self.guide {
            Some(guide) => Watch::Coverage(self.known.clone(), &guide.recorder),
            None => Watch::Outputs(self.known.clone()),
        })
    }
}
