//! Whether a type holds a path, which in its `Debug` text is a string like any other.

use super::crates::Crate;
use super::items::SourceItem;
use super::lexer::{Tokens, path};
use super::names::{Crates, Lookup};
use crate::vecs::PushAll;

const PATHS: [&str; 4] = ["PathBuf", "Path", "OsString", "OsStr"];

/// `name` is a type's, in full.
pub(super) fn holds_a_path(name: Tokens, crates: Crates) -> bool {
    let mut seen: Vec<&SourceItem> = Vec::new();
    let mut pending: Vec<(Tokens, Crate, &[&str])> = vec![(name, &[], &[])];
    while let Some((tokens, krate, scope)) = pending.pop() {
        let [_, after @ ..] = tokens else { continue };
        let (named, rest) = path(tokens);
        pending.push((if named.is_empty() { after } else { rest }, krate, scope));
        let found = Lookup::new(crates).find(krate, scope, &named).unwrap_or_default();
        // A type of the user's may have one of these names too.
        if found.is_empty() && named.last().is_some_and(|name| PATHS.contains(name)) {
            return true;
        }
        for found in found {
            if !seen.iter().any(|seen| std::ptr::eq(*seen, found.item)) {
                seen.push(found.item);
                let (fields, scope) = (&found.item.fields, &found.item.scope[..]);
                pending.push_all(fields.iter().map(|field| (field.1, found.krate, scope)));
            }
        }
    }
    false
}
