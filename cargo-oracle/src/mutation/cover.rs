//! `--save`: few witnesses that between them catch all that a suite caught.

use oracle_core::__cli::Request;
use oracle_core::__cli::mutants::MutantRequest;

use super::scoring::Scores;
use super::workers::{Reply, Workers};
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::runner::session::Session;

/// The places of the witnesses that catch a mutant. One that ends the process is caught by none.
fn catches(reply: Option<Reply<Vec<usize>>>) -> Vec<usize> {
    reply.and_then(Reply::ok).unwrap_or_default()
}

/// Gives the saved files, relative to the package root.
pub fn save(workers: Workers, scores: &Scores) -> Result<Vec<String>> {
    let suite = workers.traced.suite;
    let mut caught = scores.witnesses_of(&suite.id);
    let traced = workers.traced;

    // Trying every witness on every mutant would be quadratic. Large ones tend to catch the most,
    // so they go first, and another is added only for a mutant that none so far catches.
    caught.sort_by_key(|(_, token)| std::cmp::Reverse(token.len()));
    let request = |mutant, tokens: &[String]| MutantRequest::Catches {
        mutant: traced.activate(mutant),
        tokens: tokens.to_vec(),
    };
    let (mut candidates, mut own, mut session) = (Vec::new(), Vec::new(), None);
    for &(mutant, token) in &caught {
        let reply = workers.ask(&mut session, request(mutant, &candidates))?;
        let known = catches(Some(reply)).first().copied();
        own.push(known.unwrap_or(candidates.len()));
        candidates.extend(known.is_none().then(|| token.to_owned()));
    }
    let request = |place: usize| request(caught[place].0, &candidates);
    let (replies, result) = workers.ask_all(caught.len(), &request, &|| ());
    result?;
    let catchers =
        replies.into_iter().zip(own).map(|(reply, own)| [catches(reply), vec![own]].concat());
    let tokens: Vec<_> = greedy_cover(catchers.collect(), candidates.len())
        .iter()
        .map(|&place| candidates[place].clone())
        .collect();

    // It calls no implementation, and has to write in the package.
    let outside = Suite { sandbox: None, ..suite.clone() };
    Session::start(&outside, &traced.settings, &[])?
        .ask(&Request::Mutants(MutantRequest::Save(tokens)))?
        .map_err(|why| Error::Build(format!("the witnesses could not be saved: {why}")))
}

/// Few numbers below `count`, such that each list has one of them.
fn greedy_cover(mut lists: Vec<Vec<usize>>, count: usize) -> Vec<usize> {
    let mut chosen = Vec::new();
    while !lists.is_empty() {
        let mut covered = vec![0_usize; count];
        lists.iter().flatten().for_each(|&number| covered[number] += 1);
        let best = (0..count).max_by_key(|&number| covered[number]).expect("no list is empty");
        lists.retain(|list| !list.contains(&best));
        chosen.push(best);
    }
    chosen
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_witness_that_others_make_needless_is_left_out() {
        let lists = vec![vec![0, 2], vec![1, 2], vec![2], vec![3]];
        assert_eq!(super::greedy_cover(lists, 4), [2, 3]);
    }
}
