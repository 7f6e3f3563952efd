//! The verifier as it stands in this tree, in the form that the lock holds it in.

mod builder;
mod c;
mod code;
mod foreign;
mod helpers;
mod items;
mod line_ends;
mod sharing;
mod systems;
mod untraced;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use oracle_core::__cli::AcceptedCause;

use super::baseline::Baseline;
use super::lock::{Item, Kind, Lock, LockedSuite, Surveyed};
use crate::cargo::Workspace;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::mutation::{Traced, lasting};
use crate::project::toml_file::TomlFile;
use crate::project::tree::Tree;
use crate::report::{Place, Report};
use crate::rewrite::catalog::Catalog;
use crate::source::{BYTE_ORDER_MARK, declarations, without_byte_order_mark};
use crate::system::digest::seal;
use crate::system::file_filter::FileFilter;
use crate::system::paths::{normalize, relative, slashed};
use crate::system::platform::resolve_links;
use helpers::{Helpers, Location, is_cfg_test};
use items::Parts;

pub use code::Code;
pub use items::is_ours;
pub use sharing::TestedCode;
pub use systems::Conditions;

pub struct Surveyor<'a> {
    workspace: &'a Workspace,
    catalog: &'a Catalog,
    /// Of each test binary and suite's file, since many suites may share them.
    helpers: BTreeMap<(PathBuf, PathBuf), Helpers>,
}

pub fn read_source(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(Error::io("read", path))?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(without_byte_order_mark(&text).replace("\r\n", "\n"))
}

/// The hash of each file that `gate.protected` names, by its path from the workspace root.
pub fn protected_files(baseline: &Baseline, tree: &Tree) -> Result<BTreeMap<String, String>> {
    let globs = [&baseline.config, &baseline.own_config]
        .map(|config| config.gate.protected.clone())
        .concat();
    let filter = FileFilter::new(&globs).expect("the configuration has been checked");
    let root = resolve_links(&baseline.workspace.root)
        .map_err(Error::io("find", &baseline.workspace.root))?;
    let mut files = BTreeMap::new();
    for path in tree.files.keys().map(|path| tree.top.join(path)) {
        let shown = slashed(&relative(&root, &path));
        let is_named = !globs.is_empty() && filter.admits(&shown, Path::new(&shown));
        if shown != Lock::NAME && (is_named || lasting::is_locked(&shown)) {
            files.insert(shown, digest_of_file(&path)?);
        }
    }
    Ok(files)
}

/// git may change line ends on the way to another machine.
pub fn digest_of_file(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(Error::io("read", path))?;
    let lines = bytes
        .strip_prefix(BYTE_ORDER_MARK.as_bytes())
        .unwrap_or(&bytes)
        .split(|&byte| byte == b'\n');
    Ok(short(lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line))))
}

pub fn short(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    seal(parts)[..16].to_owned()
}

impl<'a> Surveyor<'a> {
    pub fn new(workspace: &'a Workspace, catalog: &'a Catalog) -> Self {
        Self { workspace, catalog, helpers: BTreeMap::new() }
    }

    /// All that can be told without running it.
    pub fn read(&mut self, suite: &Suite) -> Result<Surveyed> {
        let declared = &suite.declared;
        let path = normalize(&self.workspace.root.join(&declared.file));
        let text = read_source(&path)?;
        let unreadable = |error| Error::Build(format!("cannot read {}: {error}", path.display()));
        let parts = match &*declared.source {
            "" => Parts::of_builder(declared, &syn::parse_file(&text).map_err(unreadable)?),
            _ => Parts::of_macro(declared).map_err(|error| {
                Error::Build(format!("cannot take the suite `{}` apart: {error}", suite.id))
            })?,
        };
        let mut helpers = self.helpers_around(suite, &path)?.clone();
        let mut module: Vec<_> = suite.test.split("::").map(str::to_owned).collect();
        module.pop();
        let location =
            Location { module, folders: folders(&path, suite), is_test_code: true, is_home: true };
        helpers.add(&declarations(&parts.others), &location);

        let place = Place { file: self.workspace.shown(&path), line: declared.line };
        let mut surveyed = Surveyed {
            suite: LockedSuite::declared_by(suite, &place.file, parts.options),
            places: BTreeMap::new(),
            contexts: BTreeMap::new(),
            is_measured: false,
            direct: BTreeSet::new(),
            by_side: BTreeMap::new(),
            checking: BTreeSet::new(),
            place,
        };
        for key in parts.items.keys() {
            let line = line_of(key, &text, declared.line);
            surveyed.places.insert(key.clone(), Place { line, ..surveyed.place.clone() });
        }
        surveyed.add_items(
            &parts.items,
            &|words| helpers.behind(words, &location),
            declared.source.starts_with("#[invariant"),
        );
        for text in &declared.foreign {
            let root = &suite.binary.package_root;
            let build = declared.c_builds.iter().find(|build| build.0 == *text).map(|it| &it.1);
            let files = build.map_or_else(|| foreign::files(text, root), |it| c::files(it, root));
            for (path, digest) in files {
                let file = self.workspace.shown(&path);
                let key = Kind::Reference.key(&file);
                surveyed.places.insert(key.clone(), Place { file, line: 1 });
                surveyed.suite.items.insert(key, Item::new(short([digest]), None, None));
            }
            let key = Kind::Implementation.key(text);
            // The folders of one machine are not those of the next.
            let build = build.into_iter().flatten().filter(|it| !c::is_absolute(it));
            let digest = short([text].into_iter().chain(build));
            surveyed.suite.items.insert(key, Item::new(digest, None, None));
        }
        self.add_accepted(suite, &mut surveyed);
        Ok(surveyed)
    }

    /// Each accepted cause is a waiver. A file that can't be read excuses nothing, and the run says so.
    fn add_accepted(&self, suite: &Suite, surveyed: &mut Surveyed) {
        let root = &suite.binary.package_root;
        let file = self.workspace.shown(&root.join(AcceptedCause::path(&suite.id)));
        for cause in AcceptedCause::load(root, &suite.id).unwrap_or_default() {
            let key = Kind::Waiver.key(&format!("accepted cause {}", cause.id));
            surveyed.places.insert(key.clone(), Place::new(&file, cause.line));
            let digest = short([cause.terms(), cause.reason]);
            surveyed.suite.items.insert(key, Item::new(digest, None, None));
        }
    }

    /// Those of the suite's whole crate.
    fn helpers_around(&mut self, suite: &Suite, home: &Path) -> Result<&Helpers> {
        let binary = &suite.binary;
        let key =
            (binary.path.clone(), if binary.kind == "test" { PathBuf::new() } else { home.into() });
        if !self.helpers.contains_key(&key) {
            let mut helpers = Helpers::default();
            for path in
                binary.sources()?.into_iter().map(|it| normalize(&self.workspace.root.join(it)))
            {
                let (is_home, is_tested) = (path == home, self.catalog.files.contains(&path));
                let is_written = path.extension().is_some_and(|it| it == "rs")
                    && !self.workspace.outputs().iter().any(|it| path.starts_with(it));
                let text = if is_written { read_source(&path)? } else { String::new() };
                // What is only `include!`d need not be a whole file.
                let has_helpers = is_home || !is_tested || text.contains("test");
                let Some(file) = has_helpers.then(|| syn::parse_file(&text).ok()).flatten() else {
                    continue;
                };
                let is_test_code = !is_tested || file.attrs.iter().any(is_cfg_test);
                let (module, folders) = (module_of(&path, &binary.source), folders(&path, suite));
                helpers.add(
                    &declarations(&file.items),
                    &Location { module, folders, is_test_code, is_home },
                );
            }
            self.helpers.insert(key.clone(), helpers);
        }
        Ok(&self.helpers[&key])
    }
}

fn folders(source: &Path, suite: &Suite) -> Vec<PathBuf> {
    source.parent().into_iter().chain([&*suite.binary.package_root]).map(Path::to_owned).collect()
}

/// By the file's place beside the crate's root file.
fn module_of(file: &Path, root: &Path) -> Vec<String> {
    let inside =
        root.parent().and_then(|folder| file.strip_prefix(folder).ok()).filter(|_| file != root);
    let names = inside.unwrap_or(Path::new("")).with_extension("");
    names
        .iter()
        .filter(|name| *name != "mod")
        .map(|name| name.to_string_lossy().into_owned())
        .collect()
}

/// The first line from `start` on that looks like the item's.
fn line_of(key: &str, text: &str, start: usize) -> usize {
    let name = key.split_once(' ').map_or("", |(_, name)| name);
    let signs = [format!("fn {name}("), format!("fn {name}<"), format!("(\"{name}\"")];
    let mut lines = (1..).zip(text.lines()).skip(start.saturating_sub(1));
    let is_it = |line: &str| match name {
        "" | "model" => line.contains("#[differential"),
        _ => signs.iter().any(|sign| line.contains(sign)),
    };
    let far = if name.is_empty() || name == "model" { 20 } else { usize::MAX };
    lines.by_ref().take(far).find(|(_, line)| is_it(line)).map_or(start, |(number, _)| number)
}

impl Surveyed {
    fn add_items(
        &mut self,
        items: &BTreeMap<String, Vec<String>>,
        behind: &dyn Fn(&[String]) -> helpers::HelperDigests,
        is_property: bool,
    ) {
        let is_tested = |key: &str| is_property || Kind::of_key(key) == Some(Kind::Implementation);
        let tested = items.iter().filter(|(key, _)| is_tested(key)).flat_map(|(_, words)| words);
        let tested = behind(&tested.cloned().collect::<Vec<_>>());
        for (key, words) in items {
            let mut leaned = behind(words);
            if Kind::of_key(key) == Some(Kind::Implementation) {
                self.by_side.insert(key.clone(), leaned.names.clone());
            }
            // An edit to its helpers would show on no generated input.
            if Kind::of_key(key) == Some(Kind::Example) {
                leaned.spliced.append(&mut leaned.called);
            }
            // A mutant is often the code under test with a twist.
            if Kind::of_key(key) != Some(Kind::Mutant) {
                leaned.called.extend(leaned.neighbours.difference(&tested.neighbours).cloned());
            }
            self.checking.extend(leaned.names.difference(&tested.names).cloned());
            leaned.called.append(&mut leaned.imports);
            let [spliced, called] =
                [leaned.spliced, leaned.called].map(|it| (!it.is_empty()).then(|| short(it)));
            self.suite.items.insert(key.clone(), Item::new(short(words), spliced, called));
        }
        self.direct = tested.names;
    }

    /// Whether its checks call a function, and its implementations do not name it.
    pub fn checks_with(&self, function: &str) -> bool {
        let mut names = function.rsplit("::");
        let name = names.next().unwrap_or_default();
        match names.next().filter(|owner| owner.starts_with(char::is_uppercase)) {
            Some(owner) => [format!("{owner}::{name}"), format!(".{name}")]
                .iter()
                .any(|it| self.checking.contains(it)),
            None => self.checking.contains(name),
        }
    }

    /// Over as many inputs as `locked` was, so that more cases or more data are no change.
    pub fn measure(
        &mut self,
        traced: &Traced,
        locked: Option<&LockedSuite>,
        code: &TestedCode,
        report: &mut Report,
    ) -> Result<()> {
        // A lock with no sides knows of no shared macro either, so none can be told to be new.
        let follows_names = locked.is_none_or(|locked| !locked.sides.is_empty());
        let locked = locked.map(|locked| &locked.profiles);
        match line_ends::profiles(traced.suite, locked)? {
            Ok(profiles) => (self.suite.profiles, self.is_measured) = (profiles.tidied(), true),
            Err(why) => report.unknown(
                format!(
                    "the inputs of `{}` could not be compared with the lock's: {why}",
                    traced.suite.id
                ),
                "if it is only slow with the mutants built in, raise its `timeout`",
            ),
        }
        let (shared, sides) = sharing::find(traced, code, self, follows_names);
        self.suite.sides = sides;
        for (key, (shared, context)) in shared {
            self.suite.shared.insert(key.clone(), shared);
            self.contexts.insert(key, context);
        }
        Ok(())
    }
}
