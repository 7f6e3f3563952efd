//! The inputs in which seeds are run as they are.

use std::sync::Arc;

use serde_json::Value;

use crate::call::case::Origin;
use crate::generate::argument::Argument;
use crate::generate::edit::tree::{self, Node, Tree};
use crate::generate::{Part, Recipe};
use crate::stateful::interface::Interface;
use crate::stateful::sequence::stored::seeded_call;
use crate::vecs::{CollectVec, PushAll};

pub(super) const MAX_SAMPLES: usize = 256;

/// An argument without seeds takes its turn among the `generated` inputs.
pub(super) fn of_arguments(
    arguments: &[Argument],
    generated: &[Vec<Part>],
) -> Vec<(Origin, Recipe)> {
    let input = |(turn, seeds): (usize, Vec<Option<&Value>>)| {
        let other = generated.get(turn % generated.len().max(1));
        let part = |(at, seed): (usize, Option<&Value>)| match seed {
            None => other.map_or(Part::Bytes(Vec::new()), |parts| parts[at].clone()),
            Some(seed) => Part::Sample(Arc::new(seed.clone())),
        };
        sample(seeds.into_iter().enumerate().map(part).collect_vec())
    };
    combinations(&arguments.iter().collect_vec()).into_iter().enumerate().map(input).collect_vec()
}

/// Each seeded call is made first, where no other can end the sequence before it. Then come the
/// other methods' seeds, which may be the same keys, the calls of a `generated` input, and it again.
pub(super) fn of_methods(interface: &Interface, generated: &[Tree]) -> Vec<(Origin, Recipe)> {
    if interface.arguments().all(|argument| argument.seeds.is_empty()) {
        return Vec::new();
    }
    let (methods, sequences) = (&interface.methods, generated.iter().map(calls));
    let sequences = sequences.collect_vec();
    let seeded = methods.iter().enumerate().map(|(place, method)| {
        let own = sequences.iter().flatten().filter(|call| call.0 == place);
        let mut bytes = own.map(|call| &call.1[..]).cycle();
        let call = |seeds: Vec<_>| seeded_call(method, &seeds, bytes.next().unwrap_or_default());
        let arguments = method.parameters.iter().map(|it| &it.argument).collect_vec();
        combinations(&arguments).into_iter().map(call).collect_vec()
    });
    let seeded = seeded.filter(|calls| !calls.is_empty()).collect_vec();
    let steps = interface.steps.and_then(|steps| steps.try_into().ok()).unwrap_or(usize::MAX);
    let mut inputs = Vec::new();
    for (place, own) in seeded.iter().enumerate() {
        for (turn, call) in own.iter().enumerate() {
            let each = seeded[place..].iter().chain(&seeded[..place]);
            let mut all = each.map(|calls| calls[turn % calls.len()].clone()).collect_vec();
            let usual = sequences.get(inputs.len() % sequences.len().max(1)).into_iter().flatten();
            all.push_all(usual.map(|(method, bytes)| seeded_call(&methods[*method], &[], bytes)));
            all.push(call.clone());
            all.truncate(steps);
            inputs.push(sample(vec![Part::Sample(Arc::new(all.into()))]));
        }
    }
    inputs
}

/// The method of each, and the bytes of its arguments.
fn calls(sequence: &Tree) -> Vec<(usize, Vec<u8>)> {
    let Some(Node::List(calls)) = sequence.0[0].first() else { return Vec::new() };
    let call = |nodes: &Vec<Node>| {
        let mut bytes = Vec::new();
        tree::write(nodes, &mut bytes)?;
        bytes.split_first().map(|(method, rest)| (usize::from(*method), rest.to_vec()))
    };
    calls.items.iter().filter_map(call).collect_vec()
}

/// All of them if there are few, and otherwise each seed once.
fn combinations<'a>(arguments: &[&'a Argument]) -> Vec<Vec<Option<&'a Value>>> {
    let counts = || arguments.iter().map(|argument| argument.seeds.len());
    let all = counts().fold(1_usize, |product, count| product.saturating_mul(count.max(1)));
    let (most, is_whole) = (counts().max().unwrap_or(0), all <= MAX_SAMPLES);
    let combination = |mut rest: usize| {
        let seed = |argument: &&'a Argument| {
            let count = argument.seeds.len().max(1);
            let seed = argument.seeds.get(rest % count);
            rest /= if is_whole { count } else { 1 };
            seed
        };
        arguments.iter().map(seed).collect_vec()
    };
    (0..if is_whole && most > 0 { all } else { most }).map(combination).collect_vec()
}

fn sample(parts: Vec<Part>) -> (Origin, Recipe) {
    (Origin::Sample("the seeds".into()), Recipe::Parts(parts.into()))
}
