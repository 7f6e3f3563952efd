//! The difference between two outputs, by pretty_assertions.

use pretty_assertions::StrComparison;

use crate::text::counted;
use crate::text::layout::{escaped, shortened};
use crate::vecs::CollectVec;

/// Unchanged lines that are kept on each side of a change.
const CONTEXT: usize = 3;
/// The diff is quadratic, in lines and within a line, so it only sees this much.
const MAX_LINES: usize = 400;
const MAX_LINE_LENGTH: usize = 400;
const MAX_SHOWN: usize = 60;

/// Lines that start with `<` for the left, `>` for the right, and a space for both.
pub(super) fn lines(left: &str, right: &str, colour: bool) -> Vec<String> {
    let (left, right) = (escaped(&unfolded(left)), escaped(&unfolded(right)));
    let (left, right): (Vec<_>, Vec<_>) = (left.lines().collect_vec(), right.lines().collect_vec());
    let same = left.iter().zip(&right).take_while(|(a, b)| a == b).count();
    let skipped = same.saturating_sub(CONTEXT);
    // Long lines are cut to start shortly before their first difference.
    let column = match (left.get(same), right.get(same)) {
        (Some(a), Some(b)) => a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count(),
        _ => 0,
    };
    let window = |lines: &[&str]| {
        let lines = lines.iter().enumerate().skip(skipped).take(MAX_LINES).map(|(at, line)| {
            if at != same || column < MAX_LINE_LENGTH / 2 {
                return shortened(line, MAX_LINE_LENGTH);
            }
            let rest: String = line.chars().skip(column - 40).collect();
            format!("… {}", shortened(&rest, MAX_LINE_LENGTH))
        });
        lines.collect_vec().join("\n")
    };
    let diff = StrComparison::new(&window(&left), &window(&right)).to_string();
    let diff: Vec<&str> = diff.lines().skip(1).collect_vec();

    let is_change = |line: &&str| !line.starts_with(' ');
    let is_near_change = |at: usize| {
        diff[at.saturating_sub(CONTEXT)..].iter().take(at.min(CONTEXT) + CONTEXT + 1).any(is_change)
    };
    let mut shown = Vec::new();
    let mut unchanged = skipped;
    for (at, line) in diff.iter().enumerate() {
        if !is_near_change(at) {
            unchanged += 1;
            continue;
        }
        if unchanged > 0 {
            shown.push(format!(
                " … {} unchanged",
                counted(std::mem::take(&mut unchanged) as u64, "line")
            ));
        }
        shown.push(if colour { (*line).to_owned() } else { plain(line) });
    }
    if shown.len() > MAX_SHOWN || left.len().max(right.len()) > skipped + MAX_LINES {
        shown.truncate(MAX_SHOWN);
        shown.push(" … the rest is left out; ORACLE_REPORT has the whole outputs".to_owned());
    } else if unchanged > 0 {
        shown.push(format!(" … {} unchanged", counted(unchanged as u64, "line")));
    }
    shown
}

/// Breaks the line after each `\n` inside a string, so that a long text is compared line by line.
fn unfolded(debug: &str) -> String {
    let pieces = debug.split(r"\\").map(|piece| piece.replace(r"\n", "\\n\n"));
    pieces.collect_vec().join(r"\\")
}

/// Without the colours that pretty_assertions always adds.
fn plain(line: &str) -> String {
    let mut pieces = line.split('\x1b');
    let first = pieces.next().unwrap_or_default();
    pieces.fold(first.to_owned(), |text, piece| {
        text + piece.split_once('m').map_or("", |(_, rest)| rest)
    })
}

#[cfg(test)]
mod tests {
    use super::lines;

    #[test]
    fn a_change_deep_in_a_long_output_is_shown() {
        let text = |odd| {
            (0..100_000)
                .map(|n| format!("{}\n", if n == 70_000 { odd } else { n }))
                .collect::<String>()
        };
        let diff = lines(&text(1), &text(2), false);
        assert_eq!(
            diff[..6],
            [" … 69,997 lines unchanged", " 69997", " 69998", " 69999", "<1", ">2"]
        );

        let line = |odd| format!("{}{odd}{}", "x".repeat(50_000), "y".repeat(50_000));
        let diff = lines(&line('1'), &line('2'), false);
        assert!(diff[0].contains("x1y") && diff[1].contains("x2y") && diff[0].len() < 600);
    }
}
