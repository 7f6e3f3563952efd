//! Whether a patch edits what does the checking, and not only the code that is checked.

use quote::ToTokens;
use syn::visit::{self, Visit};

use super::catalogue::Catalogue;
use super::helpers;
use crate::error::Result;
use crate::gate;
use crate::gate::directive::DirectiveFile;
use crate::project::patch::Patched;
use crate::project::snapshot::Snapshot;
use crate::project::toml_file::TomlFile;
use crate::project::{config, tree};
use crate::source::tokens::words;
use crate::system::file_filter::FileFilter;

/// Folders and files, wherever they lie. A manifest decides which tests are run.
const PLACES: [&str; 11] = [
    "tests",
    "tests.rs",
    ".cargo",
    "Cargo.toml",
    tree::CASES,
    crate::mutation::lasting::FOLDER,
    config::FILE,
    gate::Lock::NAME,
    DirectiveFile::NAME,
    Catalogue::NAME,
    ".github",
];
const ATTRIBUTES: [&str; 4] = ["suite", "differential", "invariant", "test"];
/// They make, show and compare values, so a change to one only looks like a changed output.
const LENSES: [&str; 3] = ["Arbitrary", "Debug", "PartialEq"];

/// The first file or function in which it does. `protected` is the project's own globs of such files.
pub fn edited(
    before: &Snapshot,
    patched: &Patched,
    protected: &[String],
    counts_lenses: bool,
) -> Result<Option<String>> {
    let filter = FileFilter::new(protected).expect("the configuration is validated");
    for name in &patched.changed {
        let items = |files: &Snapshot| -> Result<_> {
            let file = files.text(name)?.filter(|_| name.ends_with(".rs")).unwrap_or_default();
            let mut items = Items { counts_lenses, tokens: Vec::new() };
            Ok(syn::parse_file(&file)
                .ok()
                .map(|file| items.visit_file(&file))
                .map(|()| items.tokens))
        };
        // What does not parse is left for the compiler to refuse.
        let differs = items(before)?.zip(items(&patched.files)?).is_some_and(|(a, b)| a != b);
        let is_protected = !protected.is_empty() && filter.admits(name, name.as_ref());
        if differs || is_protected || name.split('/').any(|part| PLACES.contains(&part)) {
            return Ok(Some(name.clone()));
        }
    }
    Ok(helpers::edited(before, &patched.files)?
        .map(|name| format!("`{name}`, which only checks use")))
}

struct Items {
    counts_lenses: bool,
    tokens: Vec<String>,
}

fn names(tokens: &impl ToTokens, wanted: &[&str]) -> bool {
    let text = tokens.to_token_stream().to_string();
    words(&text).any(|word| wanted.contains(&word))
}

impl Visit<'_> for Items {
    fn visit_item(&mut self, item: &syn::Item) {
        let attributes = match item {
            syn::Item::Fn(item) => &item.attrs[..],
            syn::Item::Mod(item) => &item.attrs,
            syn::Item::Trait(item) => &item.attrs,
            syn::Item::Impl(item) => &item.attrs,
            // A suite's signature has no body, so it is no Rust item.
            syn::Item::Verbatim(tokens) => return self.tokens.push(tokens.to_string()),
            _ => &[],
        };
        let is_check = |it: &syn::Attribute| !it.path().is_ident("doc") && names(it, &ATTRIBUTES);
        let is_lens =
            matches!(item, syn::Item::Impl(it) if it.trait_.iter().any(|it| names(&it.0, &LENSES)));
        if attributes.iter().any(is_check) || (self.counts_lenses && is_lens) {
            self.tokens.push(item.to_token_stream().to_string());
        } else {
            visit::visit_item(self, item);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_code_under_test_may_change() {
        let source = "/// A test.\nfn code() -> u8 { 1 }\n#[differential(code)] fn f(x: [u8; 2]) -> u8;\n\
            #[cfg(test)] mod t { const N: u8 = 3; }\nimpl std::fmt::Debug for T { const N: u8 = 4; }";
        let before = Snapshot::holding(&[("src/lib.rs", source)]);
        let edits = |name: &str, digit: &str| {
            let mut files = before.clone();
            files.set(name, Some(source.replace(digit, "9").into()));
            let patched = Patched { files, changed: vec![name.into()], text: String::new() };
            edited(&before, &patched, &["*.csv".into()], true).unwrap().is_some()
        };
        assert_eq!(
            ["1", "2", "3", "4"].map(|it| edits("src/lib.rs", it)),
            [false, true, true, true]
        );
        assert_eq!(
            ["a/tests/x.txt", "x.csv", "x.txt"].map(|it| edits(it, "1")),
            [true, true, false]
        );
    }
}
