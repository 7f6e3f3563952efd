//! Where the names of constants occur. It goes by the text, so as to see into macros and doctests.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::evaluated::{Calls, evaluated};
use crate::source::tokens::words;
use crate::system::walk::walk;

pub(super) struct Mention<'a> {
    pub offset: usize,
    /// The word before it, as in `Self::LIMIT`.
    pub qualifier: Option<&'a str>,
    pub name: &'a str,
    pub is_definition: bool,
}

pub(super) fn is_constant_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(super) fn mentions(text: &str) -> Vec<Mention<'_>> {
    let (mut all, mut is_in_doctest) = (Vec::new(), false);
    for line in text.lines() {
        let is_comment = line.trim_start().starts_with("//");
        is_in_doctest ^= is_comment && line.contains("```");
        let code = match is_comment {
            true if is_in_doctest => line,
            true => continue,
            false => line.split(" // ").next().unwrap_or(line),
        };
        for name in words(code).filter(|it| is_constant_name(it)) {
            let offset = name.as_ptr().addr() - text.as_ptr().addr();
            let before = &text[..offset];
            if !before.ends_with(['"', '\'']) {
                let qualifier =
                    before.strip_suffix("::").and_then(|it| it.rsplit(|it| !is_in_word(it)).next());
                let is_definition = before.ends_with("const ") || before.ends_with("static ");
                all.push(Mention { offset, qualifier, name, is_definition });
            }
        }
    }
    all
}

/// The names in a package that no run-time switch can reach.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fixed {
    /// The constants that its tests or its binaries name, or another package does.
    pub(super) constants: BTreeSet<String>,
    /// The functions and macros that the compiler evaluates. `None` if its users are not known.
    pub(super) evaluated: Option<BTreeSet<String>>,
}

/// The constants that each file of a workspace defines, the others that it names, and what it calls.
pub struct ConstantNames(Vec<(PathBuf, [BTreeSet<String>; 2], Calls)>);

impl ConstantNames {
    pub fn read(package_roots: impl Iterator<Item = PathBuf>) -> Self {
        let folders = package_roots
            .flat_map(|root| ["src", "tests", "examples", "benches"].map(|it| root.join(it)));
        let is_rust = |path: &Path| path.extension().is_some_and(|it| it == "rs");
        let with_included = |path: PathBuf| {
            let text = fs::read_to_string(&path).unwrap_or_default();
            // Those are not rewritten, and so count as lying outside every package.
            let mut all = Vec::from_iter(included(&path, &text).map(|it| (PathBuf::new(), it)));
            all.push((path, text));
            all
        };
        let read = |(path, text): (PathBuf, String)| {
            let all = mentions(&text);
            let [defined, named]: [BTreeSet<_>; 2] = [true, false].map(|is_definition| {
                let own = all.iter().filter(|it| it.is_definition == is_definition);
                let is_of_primitive = |it: &Mention| it.qualifier.is_some_and(is_integer);
                own.filter(|it| !is_of_primitive(it)).map(|it| it.name.to_owned()).collect()
            });
            let named = &named - &defined;
            (path, [defined, named], Calls::read(&text))
        };
        Self(
            folders
                .flat_map(|folder| walk(&folder, &is_rust))
                .flat_map(with_included)
                .map(read)
                .collect(),
        )
    }

    pub fn fixed(&self, root: &Path) -> Fixed {
        let source = root.join("src");
        let is_inside = |path: &Path| {
            path.strip_prefix(&source).is_ok_and(|it| {
                let is_program = it.starts_with("bin") || it == Path::new("main.rs");
                !(it.to_string_lossy().contains("test")
                    || (is_program && source.join("lib.rs").exists()))
            })
        };
        let (inside, outside): (Vec<_>, Vec<_>) = self.0.iter().partition(|it| is_inside(&it.0));
        let defined = inside.iter().flat_map(|it| &it.1[0]);
        let named = defined.filter(|name| outside.iter().any(|it| it.1[1].contains(*name)));
        let calls = Vec::from_iter(self.0.iter().map(|it| (&it.2, is_inside(&it.0))));
        let evaluated = (!inside.is_empty()).then(|| evaluated(&calls));
        Fixed { constants: named.cloned().collect(), evaluated }
    }
}

/// The code and the documentation that a file includes, the latter as comments.
fn included(path: &Path, text: &str) -> impl Iterator<Item = String> {
    let calls = ["include!(", "include_str!("].into_iter().flat_map(|it| text.split(it).skip(1));
    calls.filter_map(|rest| {
        let name =
            rest.split('"').nth(1).filter(|it| it.ends_with(".rs") || it.ends_with(".md"))?;
        let text = fs::read_to_string(path.with_file_name(name)).ok()?;
        Some(match name.ends_with(".md") {
            true => text.lines().map(|line| format!("/// {line}\n")).collect(),
            false => text,
        })
    })
}

pub(super) fn is_integer(name: &str) -> bool {
    name.strip_prefix(['u', 'i'])
        .is_some_and(|it| ["8", "16", "32", "64", "128", "size"].contains(&it))
}
