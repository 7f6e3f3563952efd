//! A mutant's change, in the lines of source around it.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use crate::catalog::Mutant;
use crate::report::Change;

/// How much of a long line is shown on each side of a change.
const CONTEXT: usize = 200;

#[derive(Default)]
pub struct Sources(HashMap<PathBuf, String>);

/// On one line. Of a body or a statement that takes many, only the ends.
fn flattened(text: &str) -> String {
    match &text.lines().map(str::trim).collect::<Vec<_>>()[..] {
        [first, _, _, _, .., last] => format!("{first} … {last}"),
        lines => lines.join(" "),
    }
}

impl Sources {
    pub fn change(&mut self, mutant: &Mutant) -> Change {
        let read = || fs::read_to_string(&mutant.path).unwrap_or_default();
        let source = self.0.entry(mutant.path.clone()).or_insert_with(read);
        // The file may have been edited since the build.
        let is_unchanged = source.get(mutant.span.clone()) == Some(&mutant.original);
        let (before, after) = if is_unchanged {
            (&source[..mutant.span.start], &source[mutant.span.end..])
        } else {
            ("", "")
        };
        let in_line = |c: &char| !matches!(c, '\n' | '\u{feff}');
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
