//! Each of strsim's measures against its definition.

#![cfg(test)]

use std::collections::HashMap;

use oracle_core::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Swaps {
    None,
    Adjacent,
    Any,
}

fn edit_distance(a: &str, b: &str, swaps: Swaps) -> usize {
    let (a, b): (Vec<_>, Vec<_>) = (a.chars().collect(), b.chars().collect());
    let mut cost = vec![vec![0; b.len() + 1]; a.len() + 1];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            if i == 0 || j == 0 {
                cost[i][j] = i + j;
                continue;
            }
            let replaced = cost[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
            cost[i][j] = replaced.min(cost[i - 1][j] + 1).min(cost[i][j - 1] + 1);
            let k = a[..i - 1].iter().rposition(|&c| c == b[j - 1]);
            let l = b[..j - 1].iter().rposition(|&c| c == a[i - 1]);
            if let Some((k, l)) = k.zip(l) {
                let between = (i - k - 2) + (j - l - 2);
                if swaps == Swaps::Any || (swaps == Swaps::Adjacent && between == 0) {
                    cost[i][j] = cost[i][j].min(cost[k][l] + between + 1);
                }
            }
        }
    }
    cost[a.len()][b.len()]
}

fn similarity(a: &str, b: &str, swaps: Swaps) -> f64 {
    1.0 - edit_distance(a, b, swaps) as f64 / a.chars().count().max(b.chars().count()).max(1) as f64
}

fn jaro_by_definition(a: &str, b: &str) -> f64 {
    let (a, b): (Vec<_>, Vec<_>) = (a.chars().collect(), b.chars().collect());
    let reach = (a.len().max(b.len()) / 2).saturating_sub(1);
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for (i, letter) in a.iter().enumerate() {
        let is_free = |j: &usize| b[*j] == *letter && pairs.iter().all(|pair| pair.1 != *j);
        let partner = (0..b.len()).filter(|j| i.abs_diff(*j) <= reach).find(is_free);
        pairs.extend(partner.map(|j| (i, j)));
    }
    let mut in_b: Vec<_> = pairs.iter().map(|pair| pair.1).collect();
    in_b.sort_unstable();
    let swapped = pairs.iter().zip(in_b).filter(|((i, _), j)| a[*i] != b[*j]).count() / 2;
    match pairs.len() as f64 {
        0.0 => f64::from(a == b),
        m => (m / a.len() as f64 + m / b.len() as f64 + (m - swapped as f64) / m) / 3.0,
    }
}

#[differential(|a, b| strsim::hamming(a, b).ok())]
fn hamming(#[len(0..12)] a: &str, #[len(0..12)] b: &str) -> Option<usize> {
    let differing = a.chars().zip(b.chars()).filter(|(a, b)| a != b).count();
    (a.chars().count() == b.chars().count()).then_some(differing)
}

#[differential(|a, b| (strsim::levenshtein(a, b), strsim::normalized_levenshtein(a, b)), tolerance = 1e-9)]
fn levenshtein(#[len(0..12)] a: &str, #[len(0..12)] b: &str) -> (usize, f64) {
    (edit_distance(a, b, Swaps::None), similarity(a, b, Swaps::None))
}

#[differential(strsim::osa_distance)]
fn osa(#[len(0..12)] a: &str, #[len(0..12)] b: &str) -> usize {
    edit_distance(a, b, Swaps::Adjacent)
}

#[differential(strsim::normalized_damerau_levenshtein, tolerance = 1e-9)]
fn damerau(#[len(0..12)] a: &str, #[len(0..12)] b: &str) -> f64 {
    similarity(a, b, Swaps::Any)
}

#[differential(|a: &str, b: &str| strsim::generic_damerau_levenshtein(a.as_bytes(), b.as_bytes()))]
fn generic_damerau(
    #[matching("[a-z]{0,11}")] a: &str,
    #[matching("[a-z]{0,11}")] b: &str,
) -> usize {
    edit_distance(a, b, Swaps::Any)
}

#[differential(strsim::jaro_winkler, tolerance = 1e-9)]
fn jaro_winkler(#[len(0..12)] a: &str, #[len(0..12)] b: &str) -> f64 {
    let prefix = a.chars().zip(b.chars()).take(4).take_while(|(a, b)| a == b).count();
    let jaro = jaro_by_definition(a, b);
    if jaro > 0.7 { jaro + 0.1 * prefix as f64 * (1.0 - jaro) } else { jaro }
}

#[differential(strsim::sorensen_dice, tolerance = 1e-9)]
fn sorensen_dice(#[matching("[a-z ]{0,11}")] a: &str, #[matching("[a-z ]{0,11}")] b: &str) -> f64 {
    let (a, b) = (a.replace(' ', ""), b.replace(' ', ""));
    if a == b || a.len() < 2 || b.len() < 2 {
        return f64::from(a == b);
    }
    let mut counts: HashMap<&[u8], [usize; 2]> = HashMap::new();
    for (side, text) in [&a, &b].into_iter().enumerate() {
        text.as_bytes().windows(2).for_each(|pair| counts.entry(pair).or_default()[side] += 1);
    }
    let common: usize = counts.values().map(|[a, b]| a.min(b)).sum();
    2.0 * common as f64 / (a.len() + b.len() - 2) as f64
}
