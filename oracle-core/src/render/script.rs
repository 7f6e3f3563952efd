//! A script of many calls in a few lines: loops where it is regular, or else its two ends.

use super::abridge::repetition;
use crate::text::{Kind, counted, tokens};
use crate::vecs::CollectVec;

/// A script of up to this many lines is left as it is.
const GLANCE: usize = 40;
/// One that has more than this, even with loops, keeps this many at each end.
const MAX_LINES: usize = 120;
const END: usize = 12;

const FEWEST_COUNTED: usize = 8;
const LONGEST_PERIOD: usize = 4;

/// Only if it `may_cut` is any call left out.
pub fn abridged_script(script: &str, may_cut: bool) -> String {
    let lines: Vec<&str> = script.lines().collect_vec();
    if lines.len() <= GLANCE {
        return script.to_owned();
    }
    // Each with the number of lines that it stands for.
    let mut folded: Vec<(String, usize)> = Vec::new();
    let mut rest = &lines[..];
    while let [line, ..] = rest {
        let next = repeating(rest).or_else(|| counting(rest)).unwrap_or(((*line).to_owned(), 1));
        rest = &rest[next.1..];
        folded.push(next);
    }
    if may_cut && folded.len() > MAX_LINES {
        let calls: usize = folded.drain(END..folded.len() - END).map(|line| line.1).sum();
        folded.insert(END, (format!("    // … {} …", counted(calls as u64, "more call")), calls));
    }
    folded.into_iter().map(|line| line.0).collect_vec().join("\n")
}

/// A loop for the first lines, if they come again and again.
fn repeating(lines: &[&str]) -> Option<(String, usize)> {
    let (period, times) = repetition(lines, LONGEST_PERIOD)?;
    let body = lines[..period].iter().map(|line| line.trim()).collect_vec();
    Some((format!("    for _ in 0..{times} {{ {} }}", body.join(" ")), period * times))
}

/// A loop for the first lines, if they differ only in one number, which moves in equal steps.
fn counting(lines: &[&str]) -> Option<(String, usize)> {
    let [line, next, ..] = lines else { return None };
    let (ours, theirs) =
        tokens(line).into_iter().zip(tokens(next)).find(|it| it.0.text != it.1.text)?;
    let first: i128 = ours.text.parse().ok().filter(|_| ours.kind == Kind::Int)?;
    let step = theirs.text.parse::<i128>().ok()?.checked_sub(first)?;
    let (before, after) = (&line[..ours.start], &line[ours.end()..]);
    let numbers = std::iter::successors(Some(first), |number| number.checked_add(step));
    let regular = lines.iter().zip(numbers);
    let regular = regular.take_while(|(line, number)| **line == format!("{before}{number}{after}"));
    let (turns, (_, last)) = (1..).zip(regular).last().filter(|it| it.0 >= FEWEST_COUNTED)?;
    let range = match step {
        1 => format!("{first}..={last}"),
        -1 => format!("({last}..={first}).rev()"),
        0.. => format!("({first}..={last}).step_by({step})"),
        _ => format!("({last}..={first}).rev().step_by({})", step.unsigned_abs()),
    };
    Some((format!("    for i in {range} {{ {}i{after} }}", before.trim_start()), turns))
}

#[cfg(test)]
mod tests {
    use super::abridged_script;

    fn script(keys: impl Iterator<Item = i32>) -> String {
        keys.map(|key| format!("    state.put({key}, 0);\n")).collect()
    }

    #[test]
    fn regular_calls_are_loops() {
        let keys = (0..99).chain([5]).chain((-9..=90).rev().step_by(3)).chain([7; 30]);
        let loops = "    for i in 0..=98 { state.put(i, 0); }
    state.put(5, 0);
    for i in (-9..=90).rev().step_by(3) { state.put(i, 0); }
    for _ in 0..30 { state.put(7, 0); }";
        assert_eq!(abridged_script(&script(keys), true), loops);
    }

    #[test]
    fn other_calls_are_counted_unless_all_must_be_shown() {
        let squares = script((0..2000).map(|key| key * key));
        let ends = abridged_script(&squares, true);
        assert!(ends.contains("(121, 0);\n    // … 1,976 more calls …\n"), "{ends}");
        assert_eq!(abridged_script(&squares, false), squares.trim_end());
    }
}
