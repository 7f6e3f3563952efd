//! Ports of a Python or JavaScript function, against the original.

use oracle_core::prelude::*;

#[differential(node = "../references/numbers.mjs:toFixed")]
pub fn to_fixed(x: f64, #[within(0..=20)] digits: u8) -> String {
    ryu_js::Buffer::new().format_to_fixed(x, digits).to_owned()
}

#[cfg(feature = "unfixed")]
#[differential(textwrap::dedent, python = "textwrap:dedent")]
pub fn dedent(#[matching("[a-z \t\n]{0,30}")] text: &str) -> String;

#[cfg(feature = "unfixed")]
#[differential(python = "../references/matching.py:matched_length")]
pub fn matched_length(
    #[matching("[a-z]{0,300}")] a: &str,
    #[matching("[a-z]{0,300}")] b: &str,
) -> usize {
    let mut matcher = difflib::sequencematcher::SequenceMatcher::new(a.as_bytes(), b.as_bytes());
    matcher.get_matching_blocks().iter().map(|block| block.size).sum()
}

/// The two differ in dialect, and neither is wrong. The data has a line for each difference, since
/// the second is too rare to be generated in every run.
#[suite(errors = "any", data = "../references/lines.jsonl")]
pub mod split {
    #[differential(|line| shlex::split(line).ok_or("unfinished"), python = "shlex:split")]
    fn split(#[matching("[ -~]{0,20}")] line: &str) -> Result<Vec<String>, _>;

    #[waive("Python's `split` knows no comments unless it is asked to")]
    fn has_a_comment(line: &str) -> bool {
        line.split(' ').any(|word| word.starts_with('#'))
    }

    #[waive("between double quotes, Python keeps the backslash before `$` and a backtick")]
    fn escapes_an_expansion(line: &str) -> bool {
        line.split_once('"').is_some_and(|(_, rest)| rest.contains("\\$") || rest.contains("\\`"))
    }
}
