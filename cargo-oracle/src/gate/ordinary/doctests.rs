//! The examples in doc comments that rustdoc compiles.

use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::gate::survey::read_source;
use crate::source::tokens::{identifiers, is, is_group, normalized};

pub struct Example {
    pub line: usize,
    /// With `should_panic` or `compile_fail` as an attribute in front.
    pub words: Vec<String>,
    pub is_run: bool,
}

/// Those of every doc comment in `code`, at any depth. `file` has the code.
pub fn examples(code: TokenStream, file: &Path) -> Vec<Example> {
    let (mut found, mut lines) = (Vec::new(), Vec::new());
    for tree in code {
        match &tree {
            TokenTree::Group(group) if is_group(&tree, Delimiter::Bracket) => {
                let names = identifiers(&group.stream());
                if names.iter().any(|it| it == "doc") {
                    let (line, text) = (group.span().start().line, text_of(group.stream(), file));
                    lines.extend(text.split('\n').map(|it| (line, it.to_owned())));
                }
            }
            _ if is(&tree, '#') || is(&tree, '!') => {}
            _ => {
                found.extend(in_markdown(&std::mem::take(&mut lines)));
                if let TokenTree::Group(group) = tree {
                    found.extend(examples(group.stream(), file));
                }
            }
        }
    }
    found.extend(in_markdown(&lines));
    found
}

/// The strings after `doc =`, with the files that are included.
fn text_of(attribute: TokenStream, file: &Path) -> String {
    let words = normalized(attribute);
    let start = words.windows(2).position(|it| it == ["doc", "="]).unwrap_or(words.len());
    let text = |at: usize| {
        let text = syn::parse_str::<syn::LitStr>(&words[at]).ok()?.value();
        if !words[..at].iter().any(|it| it == "include_str") {
            return Some(text);
        }
        let mut paths = file.ancestors().skip(1).map(|it| it.join(text.trim_start_matches('/')));
        read_source(&paths.find(|it| it.is_file())?).ok()
    };
    (start..words.len()).filter_map(text).collect()
}

fn in_markdown(lines: &[(usize, String)]) -> Vec<Example> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let written = lines.iter().filter(|it| !it.1.trim().is_empty());
    let margin = written.map(|it| indent(&it.1)).min().unwrap_or(0);
    let (mut found, mut rest, mut follows_gap) = (Vec::new(), lines.iter().peekable(), true);
    while let Some((line, text)) = rest.next() {
        let start = text.trim_start();
        let tags = start.trim_start_matches(['`', '~']);
        let fence = &start[..start.len() - tags.len()];
        if fence.len() >= 3 && !tags.contains('`') {
            let code = rest.by_ref().take_while(|it| !it.1.trim_start().starts_with(fence));
            found.extend(example(*line, tags, code.map(|it| &*it.1).collect()));
        } else if follows_gap && !start.is_empty() && indent(text) >= margin + 4 {
            let is_code = |it: &&(_, String)| it.1.trim().is_empty() || indent(&it.1) >= margin + 4;
            let more = std::iter::from_fn(|| rest.next_if(is_code)).map(|it| &*it.1);
            let code: Vec<_> = [&**text].into_iter().chain(more).collect();
            // The paragraphs of a list are indented too.
            let is_rust = code.iter().any(|it| it.trim_end().ends_with(");"));
            found.extend(is_rust.then(|| example(*line, "", code)).flatten());
        }
        follows_gap = start.is_empty();
    }
    found
}

fn example(line: usize, tags: &str, code: Vec<&str>) -> Option<Example> {
    const KNOWN: [&str; 8] = [
        "rust",
        "no_run",
        "should_panic",
        "compile_fail",
        "test_harness",
        "edition",
        "standalone",
        "ignore-",
    ];
    let tags: Vec<_> =
        tags.split([',', ' ', '\t', '{', '}', '.']).filter(|it| !it.is_empty()).collect();
    let is_rust =
        tags.is_empty() || tags.iter().any(|tag| KNOWN.iter().any(|it| tag.starts_with(it)));
    if !is_rust || tags.contains(&"ignore") {
        return None;
    }
    let shown = |line: &&str| match line.trim() {
        "#" => String::new(),
        line => line.strip_prefix("# ").unwrap_or(line).to_owned() + "\n",
    };
    let marks = tags
        .iter()
        .filter(|it| ["should_panic", "compile_fail"].contains(it) || it.starts_with("ignore-"));
    let text: String = marks.map(|it| format!("#[{it}];")).chain(code.iter().map(shown)).collect();
    let words = text.parse::<TokenStream>().map_or_else(|_| vec![text.clone()], normalized);
    Some(Example { line, words, is_run: !tags.contains(&"no_run") })
}
