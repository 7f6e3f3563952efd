//! The inputs that a search learns from at first: a few generated ones, and the user's own.

use std::sync::Arc;

use serde_json::Value;

use super::seeds::{self, MAX_SAMPLES};
use crate::call::case::{Case, Origin};
use crate::engine::evaluate::input_maker::InputMaker;
use crate::engine::search::phase::Phase;
use crate::generate::argument::Argument;
use crate::generate::edit::tree::{Node, Tree};
use crate::generate::edit::{imitate, is_path_name};
use crate::generate::mix::OPENING;
use crate::generate::{Part, Recipe};
use crate::hidden_fields;
use crate::literals::Literals;
use crate::store::corpus;
use crate::suite::outline::Outline;
use crate::vecs::CollectVec;

const GENERATED: u64 = 32;

/// In bytes. A larger input makes slow edits, few of which matter.
const MAX_SIZE: usize = 8192;

#[derive(Default)]
pub(super) struct Models {
    pub generated: Vec<Tree>,
    /// Seeds, samples and saved cases, as near as the generators can come to them.
    pub given: Vec<Tree>,
    /// The texts and numbers in those.
    pub examples: Literals,
    /// The seeds as they are.
    pub seeds: Vec<(Origin, Recipe)>,
    /// What earlier runs kept.
    pub kept: Vec<Tree>,
}

impl Models {
    pub fn of(maker: &mut InputMaker, phases: &[Phase]) -> Models {
        let (mut models, outline) = (Models::default(), &*maker.harness.outline);
        let parts = |number| Some(maker.trace(&case(Recipe::Fresh(number)))?.1);
        let generated = (OPENING..OPENING + GENERATED).filter_map(parts).collect_vec();
        models.generated = generated.iter().filter_map(|parts| tree_of(maker, parts)).collect_vec();

        models.seeds = seeds::of_arguments(&outline.arguments, &generated);
        let of_methods = outline.interface.iter().flat_map(|interface| interface.arguments());
        of_methods.flat_map(|argument| &argument.seeds).for_each(|seed| models.note(seed));
        let stored =
            phases.iter().filter(|phase| matches!(phase, Phase::Saved(_) | Phase::Data(_)));
        let stored = stored.flat_map(|phase| phase.cases(outline).take(MAX_SAMPLES));
        let seeded = models.seeds.clone().into_iter().map(|seed| seed.1);
        for (at, recipe) in seeded.chain(stored.map(|case| case.recipe)).enumerate() {
            let Recipe::Parts(parts) = recipe else { continue };
            models.add_given(maker, &parts, at);
        }
        if let Some(interface) = &outline.interface {
            models.seeds.extend(seeds::of_methods(interface, &models.generated));
        }
        models
    }

    /// `bytes` are in the fuzzer's layout.
    pub fn add_kept(&mut self, maker: &mut InputMaker, bytes: &[u8]) {
        if let Recipe::Parts(parts) = corpus::recipe(bytes, maker.harness.outline.arguments.len()) {
            self.kept.extend(tree_of(maker, &parts));
        }
    }

    fn add_given(&mut self, maker: &mut InputMaker, parts: &[Part], turn: usize) -> Option<()> {
        if parts.iter().all(|part| matches!(part, Part::Bytes(_))) {
            self.given.push(tree_of(maker, parts)?);
            return Some(());
        }
        let mut tree = self.generated.get(turn % self.generated.len().max(1))?.clone();
        for (at, part) in parts.iter().enumerate() {
            let value = match part {
                Part::Stored(value) | Part::Sample(value) => value.clone(),
                Part::File(bytes) if bytes.len() <= MAX_SIZE => Arc::new(bytes.to_vec().into()),
                _ => continue,
            };
            self.note(&value);
            let mut shapes = self.generated.iter().map(|model| model.0[at].clone());
            match shapes.find_map(|mut nodes| imitate(&mut nodes, &value).then_some(nodes)) {
                Some(nodes) => tree.0[at] = nodes,
                None => _ = imitate(&mut tree.0[at], &value),
            }
        }
        self.given.push(tree_of(maker, &tree.parts()?)?);
        Some(())
    }

    fn note(&mut self, value: &Value) {
        let Literals { texts, ints, .. } = &mut self.examples;
        match value {
            Value::String(text) if text.len() <= MAX_SIZE => texts.push(text.clone().into()),
            Value::Number(number) => ints.extend(number.as_i128().map(|int| int as u128)),
            Value::Array(items) => {
                let bytes = items.iter().map(|item| u8::try_from(item.as_u64()?).ok());
                match bytes.take(MAX_SIZE).collect() {
                    Some(bytes) => texts.push(bytes),
                    None => items.iter().take(16).for_each(|item| self.note(item)),
                }
            }
            Value::Object(fields) => fields.values().for_each(|field| self.note(field)),
            _ => {}
        }
    }
}

fn case(recipe: Recipe) -> Case {
    Case { index: 0, origin: Origin::Generated, recipe }
}

fn tree_of(maker: &mut InputMaker, parts: &[Part]) -> Option<Tree> {
    if parts.iter().map(|part| part.bytes().len()).sum::<usize>() > MAX_SIZE {
        return None;
    }
    let (parts, trace) = maker.describe(&case(Recipe::Parts(parts.into())))?;
    let mut tree = Tree::new(&parts, &trace);
    fix_paths(&maker.harness.outline, &mut tree);
    Some(tree)
}

/// Keeps edits away from paths, since the code may write to one, or delete it.
fn fix_paths(outline: &Outline, tree: &mut Tree) {
    let Some(interface) = &outline.interface else {
        let arguments = outline.arguments.iter().zip(&mut tree.0);
        return arguments.for_each(|(argument, nodes)| fix_paths_of(&[argument], nodes));
    };
    let Some(Node::List(calls)) = tree.0[0].first_mut() else { return };
    for call in &mut calls.items {
        let Some(Node::Fixed(start)) = call.first() else { continue };
        let parameters = interface.methods[usize::from(start[0])].parameters.iter();
        fix_paths_of(&parameters.map(|it| &it.argument).collect_vec(), call);
    }
}

fn fix_paths_of(arguments: &[&Argument], nodes: &mut Vec<Node>) {
    let is_path = |argument: &&Argument| {
        let has_type = |name| argument.type_name.contains(name);
        is_path_name(argument.name) || has_type("::PathBuf") || has_type("::OsString")
    };
    if arguments.iter().any(is_path) {
        return Node::fix(nodes);
    }
    // Which of a value's strings is the path can't be seen.
    let holds_one = || arguments.iter().any(|it| hidden_fields::of(it.type_name).holds_a_path());
    Node::empty_opaque_strings_if(nodes, &holds_one);
}

pub(crate) fn seeded_cases(maker: &mut InputMaker, phases: &[Phase]) -> Vec<Case> {
    Models::of(maker, phases).seeds.into_iter().map(|(_, recipe)| case(recipe)).collect_vec()
}
