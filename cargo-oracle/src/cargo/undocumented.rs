//! A crate's source as rustdoc must be shown it, to read what the compiler reads.
//!
//! rustdoc always sets `cfg(doc)`. Code under that is no part of the library, and need not compile.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

use super::wrapper::Mirror;
use crate::error::Result;
use crate::source::BYTE_ORDER_MARK;
use crate::source::tokens::is;

/// `None` if no file asks for `doc`.
pub fn mirror(folder: &Path, root: &Path, files: &[PathBuf]) -> Result<Option<Mirror>> {
    let rewritten =
        |file: &PathBuf| Some((file.clone(), without_doc(&fs::read_to_string(file).ok()?)?));
    let rewritten: Vec<_> = files.iter().filter_map(rewritten).collect();
    if rewritten.is_empty() || !root.is_absolute() {
        return Ok(None);
    }
    let paths = Vec::from_iter(rewritten.iter().map(|it| &*it.0));
    let mirror = Mirror::new(folder, &paths, |_| Ok(files.into()))?;
    rewritten.iter().try_for_each(|(file, text)| mirror.write(file, text))?;
    Ok(Some(mirror))
}

fn without_doc(text: &str) -> Option<String> {
    let (mut text, mut places) = (text.trim_start_matches(BYTE_ORDER_MARK).to_owned(), Vec::new());
    find(text.parse().ok()?, false, &mut places);
    places.iter().rev().for_each(|&at| text.insert_str(at, "never_"));
    (!places.is_empty()).then_some(text)
}

fn find(tokens: TokenStream, is_condition: bool, places: &mut Vec<usize>) {
    let mut name = String::new();
    for tree in tokens {
        match &tree {
            TokenTree::Ident(it) if is_condition && it == "doc" => {
                places.push(it.span().byte_range().start)
            }
            TokenTree::Group(group) if matches!(&*name, "cfg" | "cfg_attr") => {
                find(
                    group.stream().into_iter().take_while(|it| !is(it, ',')).collect(),
                    true,
                    places,
                );
            }
            TokenTree::Group(group) => find(group.stream(), is_condition, places),
            _ => {}
        }
        name = if let TokenTree::Ident(it) = tree { it.to_string() } else { String::new() };
    }
}

#[test]
fn only_a_condition_is_rewritten() {
    let text = without_doc("/* é */ #[cfg_attr(any(a, doc), doc(x))] #[cfg(doc)] mod doc;");
    assert_eq!(
        text.unwrap(),
        "/* é */ #[cfg_attr(any(a, never_doc), doc(x))] #[cfg(never_doc)] mod doc;"
    );
    assert_eq!(without_doc("#[doc(hidden)] fn doc() {}"), None);
}
