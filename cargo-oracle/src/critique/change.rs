//! The change under review, and the version of the files that a critic may see.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::markers::{CLOSING, OPENING};
use crate::error::Result;
use crate::gate;
use crate::gate::directive::DirectiveFile;
use crate::project::changes::differences;
use crate::project::config;
use crate::project::git::Git;
use crate::project::snapshot::Snapshot;
use crate::project::toml_file::TomlFile;
use crate::project::tree::Tree;
use crate::source::comments::stripped;
use crate::system::file_filter::FileFilter;
use crate::system::paths::slashed;

/// Files and folders, wherever they lie, that hold the intent or the author's own reasons.
const HIDDEN: &[&str] = &[
    DirectiveFile::NAME,
    gate::Lock::NAME,
    config::FILE,
    ".claude",
    ".codex",
    ".cursor",
    ".cursorrules",
    ".clinerules",
    ".continue",
    ".junie",
    ".kiro",
    ".opencode",
    ".roo",
    ".windsurf",
    ".windsurfrules",
    ".gemini",
    ".specstory",
    ".aider.chat.history.md",
    ".aider.input.history",
    "agents.md",
    "claude.md",
    "claude.local.md",
    "copilot-instructions.md",
    "gemini.md",
    "notes.md",
    "plan.md",
    "todo.md",
];

/// A file that has all the words of one of these is a record, a packet or a report of ours, in some
/// format. Those hold earlier rounds or the directive, whatever they are called.
const OURS: [&[&str]; 6] = [
    &["\"max_rounds\":", "\"hearings\":"],
    &["\"criteria\":", "\"frozen\":"],
    &["rounds: of at most "],
    &["directive: frozen at "],
    &["; the critic says: "],
    &[OPENING, CLOSING],
];

#[derive(Clone)]
pub struct ReviewedChange {
    pub commit: String,
    pub old: Snapshot,
    pub new: Snapshot,
    /// The files that differ.
    pub names: Vec<String>,
}

/// The change with all taken out that a critic is not to see.
pub struct Blinded {
    pub change: ReviewedChange,
    /// The changed files that were taken out.
    pub hidden: Vec<String>,
    /// Those that were taken out only since git does not track them.
    pub untracked: Vec<String>,
    /// The changed files that keep their comments, though that was not wanted.
    pub unstripped: Vec<String>,
    pub is_stripped: bool,
}

fn is_ours(text: &str) -> bool {
    OURS.iter().any(|words| words.iter().all(|word| text.contains(word)))
}

impl ReviewedChange {
    /// Of the working tree, since it parted from `commit`.
    pub fn since(commit: &str, tree: &Tree, new: Snapshot) -> Result<Self> {
        let git = Git::new(&tree.top)?;
        let commit = git.fork_point(commit);
        let (mut old, mut names) = (new.clone(), Vec::new());
        let mut files = BTreeMap::new();
        for (file, was) in differences(git, Some(&commit))? {
            files.entry(file).or_insert(None);
            files.extend(was.map(|blob| (blob.path(), Some(blob))));
        }
        for (file, was) in files {
            let name = new.name(&slashed(file.strip_prefix(&tree.top).unwrap_or(&file)));
            // A submodule is no file, and nor is what lies in the target folder.
            if new.has(&name) || !file.exists() {
                let before = was.and_then(|blob| blob.read().ok());
                names.extend((before != new.read(&name)?).then(|| name.clone()));
                old.set(&name, before);
            }
        }
        Ok(Self { commit, old, new, names })
    }

    pub fn blinded(
        &self,
        hide: &[String],
        withheld: &BTreeSet<String>,
        strips: bool,
    ) -> Result<Blinded> {
        let filter = FileFilter::new(hide).expect("the configuration is validated");
        let mut ours = BTreeSet::new();
        let both = self.names.iter().map(|name| (&self.old, &**name));
        for (files, name) in both.chain(self.new.names().map(|name| (&self.new, name))) {
            if !name.ends_with(".rs") && files.text(name)?.is_some_and(|text| is_ours(&text)) {
                ours.insert(name);
            }
        }
        let is_hidden = |name: &str| {
            ours.contains(name)
                || name.split('/').any(|part| HIDDEN.contains(&&*part.to_lowercase()))
                || (!hide.is_empty() && filter.admits(name, Path::new(name)))
        };
        let (mut change, mut unstripped) = (self.clone(), BTreeSet::new());
        let hidden = change.names.extract_if(.., |name| is_hidden(name)).collect();
        let untracked = change.names.extract_if(.., |name| withheld.contains(name)).collect();
        for (files, whole) in [(&mut change.old, &self.old), (&mut change.new, &self.new)] {
            files.is_sealed = true;
            for name in whole.names() {
                if is_hidden(name) || withheld.contains(name) {
                    files.set(name, None);
                } else if strips && !whole.is_link(name) {
                    let source = if name.ends_with(".rs") { whole.text(name)? } else { None };
                    match source.as_deref().and_then(stripped) {
                        Some(text) => files.set(name, Some(text.into())),
                        None => _ = unstripped.insert(name),
                    }
                }
            }
        }
        let unstripped = change.names.iter().filter(|name| unstripped.contains(name.as_str()));
        Ok(Blinded {
            unstripped: unstripped.cloned().collect(),
            change,
            hidden,
            untracked,
            is_stripped: strips,
        })
    }
}
