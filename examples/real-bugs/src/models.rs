//! What the functions should give, written from their definitions.

use rust_decimal::Decimal;
use similar::{Algorithm, DiffTag, capture_diff_slices};

pub fn jaro(a: &str, b: &str) -> f64 {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let reach = (a.len().max(b.len()) / 2).saturating_sub(1);
    let mut taken = vec![false; b.len()];
    let mut from_a = Vec::new();
    for (i, letter) in a.iter().enumerate() {
        let mut window = i.saturating_sub(reach)..b.len().min(i + reach + 1);
        if let Some(j) = window.find(|&j| !taken[j] && b[j] == *letter) {
            taken[j] = true;
            from_a.push(letter);
        }
    }
    if from_a.is_empty() {
        return if a == b { 1.0 } else { 0.0 };
    }
    let from_b = b.iter().zip(taken).filter_map(|(letter, taken)| taken.then_some(letter));
    let transpositions = from_b.zip(&from_a).filter(|(b, a)| b != *a).count() / 2;
    let matches = from_a.len() as f64;
    let in_order = matches - transpositions as f64;
    (matches / a.len() as f64 + matches / b.len() as f64 + in_order / matches) / 3.0
}

pub fn glob(pattern: &str, text: &str) -> bool {
    match (pattern.bytes().next(), text.bytes().next()) {
        (None, next) => next.is_none(),
        (Some(b'*'), _) => (0..=text.len()).any(|skip| glob(&pattern[1..], &text[skip..])),
        (Some(_), None) => false,
        (Some(wanted), Some(next)) => {
            (wanted == b'?' || wanted == next) && glob(&pattern[1..], &text[1..])
        }
    }
}

/// `a`, after similar's diff from it to `b`.
pub fn patched(a: &str, b: &str) -> String {
    let ops = capture_diff_slices(Algorithm::Lcs, a.as_bytes(), b.as_bytes());
    let pieces = ops.iter().map(|op| match op.tag() {
        DiffTag::Equal => &a[op.old_range()],
        DiffTag::Delete => "",
        DiffTag::Insert | DiffTag::Replace => &b[op.new_range()],
    });
    pieces.collect()
}

pub fn truncate(digits: i64, scale: u32, places: u32) -> Decimal {
    let dropped = scale.saturating_sub(places);
    Decimal::from_i128_with_scale(i128::from(digits) / 10_i128.pow(dropped), scale - dropped)
}
