//! The test code that a suite's items lean on. Stable Rust resolves no names for a tool, so a
//! mention counts for every helper of that name that is visible from there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use syn::Attribute;

use super::items::is_ours;
use crate::source::declarations::GLOB;
use crate::source::tokens::{mentions, normalized};
use crate::source::{Declaration, ItemKind};
use crate::system::digest::seal;

#[derive(Clone, Copy, PartialEq)]
enum HelperKind {
    /// A constant or a macro, which is as good as written out where it is used.
    Spliced,
    Called,
    Import,
    /// A private function beside a suite in a library. It may be under test itself.
    Neighbour,
}

/// Where some items are.
#[derive(Clone)]
pub struct Location {
    pub module: Vec<String>,
    /// Those that a path in a string may start from.
    pub folders: Vec<PathBuf>,
    pub is_test_code: bool,
    /// The file has the suite in it.
    pub is_home: bool,
}

#[derive(Clone)]
struct Helper {
    digest: String,
    role: HelperKind,
    module: Vec<String>,
    is_private: bool,
    /// A method counts once its type or trait has been named.
    owners: Vec<String>,
    mentions: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct Helpers(BTreeMap<String, Vec<Helper>>);

/// The digests of all that some words lead to.
#[derive(Default)]
pub struct HelperDigests {
    pub spliced: BTreeSet<String>,
    pub called: BTreeSet<String>,
    pub imports: BTreeSet<String>,
    pub neighbours: BTreeSet<String>,
    pub names: BTreeSet<String>,
}

impl Helpers {
    pub fn add(&mut self, all: &[Declaration], outer: &Location) {
        for it in all.iter().filter(|it| !it.attributes.iter().any(is_ours)) {
            // The lock's digests rest on these not being test code by a `cfg` of their own.
            let inherits = matches!(
                it.kind,
                ItemKind::Type | ItemKind::Alias | ItemKind::Trait | ItemKind::Import(..)
            );
            let is_marked = !inherits && it.attributes.iter().any(is_cfg_test);
            let mut location =
                Location { is_test_code: outer.is_test_code || is_marked, ..outer.clone() };
            match &it.kind {
                ItemKind::Module(_) => {
                    location.module.push(it.name.clone());
                    self.add(&it.members, &location);
                }
                _ if !location.is_test_code && !location.is_home => {}
                ItemKind::Impl(of) => {
                    self.add_members(it, of.map(|of| of.ident.to_string()), &location)
                }
                ItemKind::Import(path, original) => {
                    let path: String = path.iter().map(|part| format!("{part} ")).collect();
                    let helper =
                        Helper::new(it, vec![original.clone()], HelperKind::Import, &location);
                    self.insert(
                        it.name.clone(),
                        Helper { digest: seal([&path, original]), ..helper },
                    );
                }
                _ => {
                    let Some(role) = HelperKind::of(it, &location) else { continue };
                    self.insert(
                        it.name.clone(),
                        Helper::new(it, normalized(it.code), role, &location),
                    );
                }
            }
        }
    }

    fn add_members(
        &mut self,
        block: &Declaration,
        implemented: Option<String>,
        location: &Location,
    ) {
        let (owner, is_of_trait) = (&block.name, implemented.is_some());
        let owners: Vec<_> = [owner.clone()].into_iter().chain(implemented).collect();
        for it in block.members.iter().filter(|_| location.is_test_code || !is_of_trait) {
            let Some(role) = HelperKind::of(it, location) else { continue };
            let words = normalized(it.code).into_iter();
            let words = words.map(|word| if word == "Self" { owner.clone() } else { word });
            let helper = Helper::new(it, words.collect(), role, location);
            // A trait's methods are called with no mention: by operators, and by the suite itself.
            // A trait of the standard library's is too common a name to go by.
            for name in owners.iter().filter(|it| is_of_trait && !COMMON_TRAITS.contains(&&***it)) {
                self.insert(name.clone(), helper.clone());
            }
            self.insert(format!("{owner}::{}", it.name), helper.clone());
            self.insert(format!(".{}", it.name), Helper { owners: owners.clone(), ..helper });
        }
    }

    fn insert(&mut self, name: String, helper: Helper) {
        self.0.entry(name).or_default().push(helper);
    }

    /// A constant that only a function uses counts as part of that function.
    pub fn behind(&self, words: &[String], location: &Location) -> HelperDigests {
        let mut leaned = HelperDigests {
            spliced: files_in(words, location).collect(),
            ..HelperDigests::default()
        };
        let names = mentions(words).into_iter().chain([GLOB.to_owned()]);
        let mut pending: Vec<_> = names.map(|name| (name, &location.module, true)).collect();
        let (mut seen, mut ownerless) = (BTreeSet::new(), Vec::new());
        while let Some((name, from, is_direct)) = pending.pop() {
            if seen.insert((name.clone(), from, is_direct)) {
                let helpers = self.0.get(&name).into_iter().flatten();
                let visible = helpers.filter(|it| !it.is_private || from.starts_with(&it.module));
                ownerless.extend(visible.map(|helper| (helper, is_direct)));
                leaned.names.insert(name);
            }
            let is_owned = |(helper, _): &mut (&Helper, bool)| {
                helper.owners.is_empty() || helper.owners.iter().any(|it| leaned.names.contains(it))
            };
            for (helper, is_direct) in ownerless.extract_if(.., is_owned).collect::<Vec<_>>() {
                let is_direct =
                    is_direct && matches!(helper.role, HelperKind::Spliced | HelperKind::Import);
                let digests = match helper.role {
                    HelperKind::Neighbour => &mut leaned.neighbours,
                    HelperKind::Import => &mut leaned.imports,
                    _ if is_direct => &mut leaned.spliced,
                    _ => &mut leaned.called,
                };
                digests.insert(helper.digest.clone());
                pending.extend(
                    helper.mentions.iter().map(|name| (name.clone(), &helper.module, is_direct)),
                );
            }
        }
        leaned
    }
}

const COMMON_TRAITS: [&str; 8] =
    ["Arbitrary", "Clone", "Debug", "Default", "Display", "From", "Iterator", "PartialEq"];

impl HelperKind {
    fn of(it: &Declaration, location: &Location) -> Option<Self> {
        match it.kind {
            ItemKind::Function(..) if !location.is_test_code => {
                it.is_private().then_some(Self::Neighbour)
            }
            _ if !location.is_test_code => None,
            ItemKind::Function(..) | ItemKind::Type | ItemKind::Trait => Some(Self::Called),
            ItemKind::Alias if it.is_in_impl() => None,
            ItemKind::Alias | ItemKind::Constant(_) | ItemKind::Static(_) | ItemKind::Macro(_) => {
                Some(Self::Spliced)
            }
            _ => None,
        }
    }
}

impl Helper {
    fn new(it: &Declaration, words: Vec<String>, role: HelperKind, location: &Location) -> Self {
        Self {
            digest: seal(words.iter().cloned().chain(files_in(&words, location))),
            role,
            module: location.module.clone(),
            is_private: it.is_private() && !it.is_in_impl(),
            owners: Vec::new(),
            mentions: mentions(&words),
        }
    }
}

/// The digest of each file that a string names, such as one of expected output.
fn files_in<'a>(words: &'a [String], location: &'a Location) -> impl Iterator<Item = String> + 'a {
    words.iter().enumerate().filter_map(|(at, word)| {
        let path = word.strip_prefix('"')?.strip_suffix('"')?.trim_start_matches('/');
        let is_included = words[..at].ends_with(&["include", "!", "("].map(String::from));
        // The project's own sources make handy inputs, and change all the time.
        let is_own =
            path.ends_with(".rs") || path.contains("Cargo.") || path.ends_with("README.md");
        let mut paths = location.folders.iter().map(|folder| folder.join(path));
        let file =
            paths.find(|it| path.contains('.') && (is_included || !is_own) && it.is_file())?;
        super::digest_of_file(&file).ok()
    })
}

pub fn is_cfg_test(attribute: &Attribute) -> bool {
    let condition = normalized(&attribute.meta).concat();
    condition == "cfg(test)"
        || (condition.starts_with("cfg(all(")
            && (condition.contains("(test,") || condition.contains(",test)")))
}
