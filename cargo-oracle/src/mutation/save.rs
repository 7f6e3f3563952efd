//! `--save`: few witnesses that between them catch all that a suite caught.

use oracle_core::__cli::mutants::MutantRequest;
use oracle_core::__cli::{Arrange, Request};

use super::trace::Traced;
use super::trials::Trials;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::runner::session::Session;

/// Gives the saved files, relative to the package root.
pub fn witnesses(traced: &Traced, trials: &Trials) -> Result<Vec<String>> {
    let mut caught: Vec<_> = trials.witnesses_of(&traced.suite.id).collect();
    // Trying every witness on every mutant would be quadratic. Large ones tend to catch the most,
    // so they go first, and another is added only for a mutant that none so far catches.
    caught.arrange_by_key(|(_, token)| std::cmp::Reverse(token.len()));
    let request = |mutant, tokens: &[String]| MutantRequest::Catches {
        mutant: traced.activate(mutant),
        tokens: tokens.to_vec(),
    };
    let (mut tokens, mut catchers, mut session) = (Vec::new(), Vec::new(), None);
    for &(mutant, token) in &caught {
        // A mutant that ends the process is caught by none.
        let known: Vec<usize> =
            traced.ask(&mut session, request(mutant, &tokens))?.unwrap_or_default();
        catchers.push(vec![known.first().copied().unwrap_or(tokens.len())]);
        tokens.extend(known.is_empty().then(|| token.clone()));
    }
    let (replies, result) = traced.ask_all(&caught, |it| request(it.0, &tokens), || ());
    result?;
    for (catchers, more) in catchers.iter_mut().zip(replies) {
        catchers.extend::<Vec<usize>>(more.and_then(Result::ok).unwrap_or_default());
    }
    let chosen = greedy_cover(catchers, tokens.len()).into_iter().map(|it| tokens[it].clone());

    // It calls no implementation, and has to write in the package.
    let outside = Suite { sandbox: None, ..traced.suite.clone() };
    Session::start(&outside, &traced.settings, &[])?
        .ask(&Request::Mutants(MutantRequest::Save(chosen.collect())))?
        .map_err(|why| {
            Error::Build(format!("the inputs that caught mutants could not be saved: {why}"))
        })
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
