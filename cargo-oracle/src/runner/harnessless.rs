//! Suites in targets with `harness = false`, which have no tests to list or start one by one.

use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

use crate::cargo::{self, Workspace};
use crate::error::Result;
use crate::report::Report;
use crate::source::Regions;

const ATTRIBUTES: [&str; 3] = ["differential", "invariant", "suite"];

/// Words that run a suite for its verdict. A benchmark only calls `run`.
const VERDICTS: [&str; 2] = ["test", "assert_pass"];

/// `is_known` says whether a file's suites were found in another target.
pub fn notice(
    workspace: &Workspace,
    is_known: impl Fn(&Path) -> bool,
    report: &mut Report,
) -> Result<()> {
    for package in workspace.suite_holders()? {
        for target in cargo::targets_without_harness(package)? {
            let selection = &workspace.selection;
            let is_named =
                selection.test.contains(&target.name) || (selection.lib && target.is_lib());
            if !(is_named || selection.tests || selection.named_targets().is_empty()) {
                continue;
            }
            let files = Regions::of(target.src_path.as_ref(), Vec::new()).files;
            let has_suite = |path: &&std::path::PathBuf| {
                let tokens = fs::read_to_string(path).ok().and_then(|text| text.parse().ok());
                !is_known(path) && tokens.is_some_and(|it| holds_a_suite(it, target.test))
            };
            if let Some(file) = files.iter().find(has_suite) {
                report.unknown(
                    format!("{} has a suite, which was not run since the target `{}` of `{}` has `harness = false`", workspace.shown(file), target.name, package.name),
                    "move the suite to a target with the standard harness",
                );
            }
        }
    }
    Ok(())
}

pub fn holds_a_suite(tokens: TokenStream, is_test: bool) -> bool {
    let mut words = Vec::new();
    flatten(tokens, &mut words);
    let is_attribute = |at: usize| {
        let path = words[at + 1..].iter().take_while(|word| *word != "(" && *word != ")");
        words[at] == "#(" && path.last().is_some_and(|last| ATTRIBUTES.contains(&last.as_str()))
    };
    let is_built = words.windows(4).any(|it| it == ["Suite", ":", ":", "builder"]);
    let is_judged = words.windows(2).any(|it| it[0] == "." && VERDICTS.contains(&it[1].as_str()));
    (0..words.len()).any(is_attribute) || (is_built && (is_test || is_judged))
}

/// An attribute opens with `#(`, and any other group with `(`.
fn flatten(tokens: TokenStream, words: &mut Vec<String>) {
    for tree in tokens {
        let TokenTree::Group(group) = tree else {
            words.push(tree.to_string());
            continue;
        };
        let hash = words.pop_if(|last| last == "#").unwrap_or_default();
        words.push(hash + "(");
        flatten(group.stream(), words);
        words.push(")".to_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suite_is_told_from_a_benchmark() {
        let holds = |source: &str, is_test| holds_a_suite(source.parse().unwrap(), is_test);
        assert!(holds("mod a { #[oracle_core::differential(f)] fn g(n: u8); }", false));
        assert!(holds("#[suite] mod a {}", false));
        assert!(holds("fn main() { Suite::builder(\"a\").build().test() }", false));
        let timed = "fn main() { time(|| Suite::builder(\"a\").build().run()) }";
        assert!(holds(timed, true) && !holds(timed, false));
        assert!(!holds(
            "// #[suite]\n#[doc = \"suite\"] fn suite() { invariant(\"#[suite]\") }",
            true
        ));
    }
}
