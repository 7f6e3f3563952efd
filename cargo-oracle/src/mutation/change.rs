//! A mutant's change, in the lines of source around it.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use crate::report::Change;
use crate::rewrite::catalog::Mutant;

/// How much of a long line is shown on each side of a change.
const CONTEXT: usize = 200;

/// Each file's text, or `None` once it is seen to have been edited since the build.
#[derive(Default)]
pub struct SourceTexts(HashMap<String, Option<String>>);

/// On one line. Of a body or a statement that takes many, only the ends.
fn flattened(text: &str) -> String {
    match &text.lines().map(str::trim).collect::<Vec<_>>()[..] {
        [first, _, _, _, .., last] => format!("{first} … {last}"),
        lines => lines.join(" "),
    }
}

impl SourceTexts {
    pub fn into_texts(self) -> impl Iterator<Item = (String, String)> {
        self.0.into_iter().filter_map(|(file, text)| Some((file, text?)))
    }

    /// Takes in a file that may have no mutant, from the first of `paths` that is there.
    pub fn keep(&mut self, file: &str, mut paths: impl Iterator<Item = PathBuf>) {
        let read = || paths.find_map(|path| fs::read_to_string(path).ok());
        self.0.entry(file.to_owned()).or_insert_with(read);
    }

    pub fn change(&mut self, mutant: &Mutant) -> Change {
        let read = || fs::read_to_string(&mutant.path).ok();
        let source = self.0.entry(mutant.file.clone()).or_insert_with(read);
        source.take_if(|source| source.get(mutant.span.clone()) != Some(&mutant.original));
        let (before, after) = source
            .as_ref()
            .map_or(("", ""), |source| (&source[..mutant.span.start], &source[mutant.span.end..]));
        let in_line = |c: &char| *c != '\n';
        let before = crate::source::without_byte_order_mark(before);
        let before: Vec<_> = before.chars().rev().take_while(in_line).take(CONTEXT).collect();
        let (before, after): (String, String) = (
            before.iter().rev().collect(),
            after.chars().take_while(in_line).take(CONTEXT).collect(),
        );
        Change {
            id: mutant.id.clone(),
            file: mutant.file.clone(),
            line: mutant.line,
            column: mutant.column,
            end_line: mutant.end_line,
            span: [mutant.span.start, mutant.span.end],
            function: mutant.function.clone(),
            operator: mutant.operator,
            source_line: flattened(&format!("{before}{}{after}", mutant.original)),
            mutated_line: flattened(&format!("{before}{}{after}", mutant.replacement)),
            original: mutant.original.clone(),
            replacement: mutant.replacement.clone(),
        }
    }
}
