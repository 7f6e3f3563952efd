//! Whether a file still declares a suite that this system does not compile.

use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const ATTRIBUTES: [&str; 3] = ["differential", "invariant", "suite"];

/// One that was deleted is gone from every system.
pub fn is_declared(id: &str, file: &Path) -> bool {
    std::fs::read(file).is_ok_and(|bytes| declares(&String::from_utf8_lossy(&bytes), id))
}

fn declares(text: &str, id: &str) -> bool {
    text.parse().is_ok_and(|tokens| has_suite(tokens, &plain(id), "", Within::Module))
}

/// As in an id, where a trait's name is in snake case.
fn plain(path: &str) -> String {
    let path = path.to_lowercase().replace("r#", "").replace(".mod-", ".");
    path.replace(|c: char| !c.is_alphanumeric() && c != '.', "")
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Module,
    /// What a macro is given among items, of which it may make a suite.
    MacroCall,
    Code,
}

/// `modules` are those of the file around `tokens`, each with a dot after it.
fn has_suite(tokens: TokenStream, id: &str, modules: &str, within: Within) -> bool {
    let trees: Vec<_> = tokens.into_iter().collect();
    let before = |at: usize, back| at.checked_sub(back).map(|at: usize| &trees[at]);
    let follows = |at, back, word: &str| {
        before(at, back)
            .is_some_and(|it| !matches!(it, TokenTree::Group(_)) && it.to_string() == word)
    };
    let is_named = |name: &str| id.ends_with(&plain(&format!(".{modules}{name}")));
    let mut has_attribute = false;
    trees.iter().enumerate().any(|(at, tree)| match tree {
        TokenTree::Group(group)
            if follows(at, 1, "#") || follows(at, 2, "#") && follows(at, 1, "!") =>
        {
            has_attribute |= makes_a_suite(group.stream());
            false
        }
        TokenTree::Group(group) => {
            let module = before(at, 1).filter(|_| follows(at, 2, "mod"));
            let inner = match within {
                _ if module.is_some() => within,
                Within::Module if follows(at, 1, "!") || follows(at, 3, "macro_rules") => {
                    Within::MacroCall
                }
                Within::MacroCall if group.delimiter() != Delimiter::Brace => within,
                _ => Within::Code,
            };
            let modules = module.map_or(modules.into(), |name| format!("{modules}{name}."));
            has_suite(group.stream(), id, &modules, inner)
        }
        TokenTree::Ident(name) if ["fn", "trait", "mod"].iter().any(|it| follows(at, 1, it)) => {
            (std::mem::take(&mut has_attribute) || within == Within::MacroCall)
                && is_named(&name.to_string())
        }
        TokenTree::Ident(name) => within == Within::MacroCall && is_named(&name.to_string()),
        // A suite from the builder is named by a string.
        TokenTree::Literal(text) => syn::parse_str(&text.to_string())
            .is_ok_and(|it: syn::LitStr| id.ends_with(&plain(&format!(".{}", it.value())))),
        TokenTree::Punct(_) => false,
    })
}

/// Also inside `cfg_attr`.
fn makes_a_suite(attribute: TokenStream) -> bool {
    attribute.into_iter().any(|tree| match tree {
        TokenTree::Ident(name) => ATTRIBUTES.iter().any(|it| name == it),
        TokenTree::Group(group) => makes_a_suite(group.stream()),
        _ => false,
    })
}

#[test]
fn a_mention_of_its_name_is_no_suite() {
    let id = "code.test-suites.windows.drive_letter";
    for kept in [
        "#[differential(f)] #[cfg(windows)] pub(crate) async fn drive_letter(n: u8) -> u8;",
        "mod windows { #[oracle_core::differential(a, b)] trait DriveLetter {} }",
        "#[cfg_attr(windows, invariant)] fn r#drive_letter() {}",
        "#[test] fn test() { Suite::builder(\"drive_letter\").build().test() }",
        "\u{feff}#![cfg(windows)]\r\n/// It\r\n#[invariant]\r\nfn drive_letter() {}\r\n",
        "suites! { drive_letter: u8 }",
    ] {
        assert!(declares(kept, id), "{kept}");
    }
    assert!(declares("#[suite] mod paths {}", "code.lib.mod-paths"));
    for deleted in [
        "// #[invariant] fn drive_letter() {}",
        "/// drive_letter\nfn f() {}",
        "#[invariant] fn other() {} fn drive_letter() {}",
        "#[invariant] fn drive_letter_too() { assert!(drive_letter()) }",
        "#[cfg(unix)] mod unix { #[invariant] fn drive_letter() {} }",
    ] {
        assert!(!declares(deleted, id), "{deleted}");
    }
}
