//! The changes to what a library is built from, other than its own code: files, build scripts and
//! dependencies.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{DependencyKind, Package, Target};

use super::source::{Definition, Source};
use super::tokens::enclosing;
use super::{NEW, OLD, edited};
use crate::cargo::traced::Traced;
use crate::cargo::{Dependency, package_root};
use crate::error::Result;
use crate::system::paths::{normalize, relative};
use crate::system::process::parallel::both;
use crate::system::walk::walk;

/// No library is built from what is in these, unless its code says so.
const UNBUILT: [&str; 7] =
    ["tests", "benches", "examples", "docs", "fuzz", "Cargo.toml", "Cargo.lock"];

/// A change that only a difference can account for.
#[derive(Clone, PartialEq)]
pub struct Input {
    pub name: String,
    pub file: PathBuf,
}

/// Both versions of a package.
pub struct Library<'a> {
    pub packages: [&'a Package; 2],
    pub sources: [Source; 2],
    /// Files that differ, and that it may be built from, by the way from its root. Each with whether
    /// a macro names it.
    files: BTreeMap<PathBuf, bool>,
    has_other_script: bool,
}

/// What differs between the two versions of a library, and of all that it is built from.
#[derive(Default)]
pub struct Libraries<'a> {
    /// The library first. Their code is traced.
    pub traced: Vec<Library<'a>>,
    pub inputs: Vec<Input>,
}

fn read(package: &Package, is_wanted: fn(&Target) -> bool) -> Result<Source> {
    let target = package.targets.iter().find(|target| is_wanted(target));
    target.map_or(Ok(Source::default()), |target| {
        Source::read(&package.name, target.src_path.as_ref())
    })
}

pub fn is_library(target: &Target) -> bool {
    !(target.is_bin()
        || target.is_test()
        || target.is_example()
        || target.is_bench()
        || target.is_custom_build())
}

fn definitions(sources: &[Source; 2]) -> [&[Definition]; 2] {
    sources.each_ref().map(|it| &it.definitions[..])
}

/// The strings that a definition gives to a macro or an attribute.
fn given_texts(definition: &Definition) -> impl Iterator<Item = String> {
    let tokens = &definition.tokens;
    let is_given = |&at: &usize| {
        let is_of_a_macro =
            |call: std::ops::Range<usize>| call.start > 0 && tokens[call.start - 1].text == "!";
        tokens[at].is_text()
            && (tokens[at].is_in_attribute || enclosing(tokens, at, "(").is_some_and(is_of_a_macro))
    };
    (0..tokens.len())
        .filter(is_given)
        .filter_map(|at| Some(syn::parse_str::<syn::LitStr>(&tokens[at].text).ok()?.value()))
}

impl<'a> Library<'a> {
    pub fn read(packages: [&'a Package; 2]) -> Result<Self> {
        let [old, new] = both(|version| read(packages[version], is_library));
        let sources = [old?, new?];
        let scripts = [
            read(packages[OLD], Target::is_custom_build)?,
            read(packages[NEW], Target::is_custom_build)?,
        ];
        let roots = packages.map(package_root);
        let mut files = BTreeMap::new();
        for version in [OLD, NEW] {
            let (root, script) = (&roots[version], &scripts[version]);
            let is_scripted = |name: &str| {
                script
                    .definitions
                    .iter()
                    .flat_map(|it| it.texts())
                    .any(|it| it.starts_with('"') && it.contains(name))
            };
            let may_be_built = |path: &Path| {
                let first = path
                    .strip_prefix(root)
                    .ok()
                    .and_then(|it| it.iter().next()?.to_str())
                    .unwrap_or_default();
                let is_prose = first.starts_with(['.'])
                    || first.starts_with("LICEN")
                    || path.extension().is_some_and(|it| it == "md");
                let is_read = sources[version].files.contains(path) || script.files.contains(path);
                let is_of_another = path
                    .ancestors()
                    .skip(1)
                    .take_while(|it| it != root)
                    .any(|it| it.join("Cargo.toml").exists());
                !is_read
                    && !is_of_another
                    && (!(is_prose || UNBUILT.contains(&first)) || is_scripted(first))
            };
            for file in walk(root, &may_be_built) {
                files.entry(relative(root, &file)).or_insert(false);
            }
            for definition in &sources[version].definitions {
                for text in given_texts(definition) {
                    let folders =
                        [definition.file.with_file_name(""), root.clone(), root.join("src")];
                    let named = folders.map(|it| normalize(&it.join(text.trim_start_matches('/'))));
                    files.extend(
                        named.iter().filter(|it| it.is_file()).map(|it| (relative(root, it), true)),
                    );
                }
            }
        }
        files.retain(|file, _| {
            fs::read(roots[OLD].join(file)).ok() != fs::read(roots[NEW].join(file)).ok()
        });
        Ok(Self {
            packages,
            has_other_script: !edited(definitions(&scripts)).is_empty(),
            sources,
            files,
        })
    }

    pub fn edited(&self) -> Vec<[Option<&Definition>; 2]> {
        edited(definitions(&self.sources))
    }

    /// If this is its build script, the files that differ and that it may read.
    pub fn given_to(&self, script: &Path) -> impl Iterator<Item = PathBuf> {
        let package = self.packages[NEW];
        let is_ours =
            package.targets.iter().any(|it| it.is_custom_build() && it.src_path == script);
        self.files.keys().filter(move |_| is_ours).map(|it| package_root(package).join(it))
    }

    pub fn is_local(&self) -> bool {
        self.packages[NEW].source.is_none()
    }

    /// Its code reads what cargo says of the package, and that is no longer the same.
    pub fn has_other_variables(&self) -> bool {
        let [old, new] = self
            .packages
            .map(|it| (&it.version, &it.name, &it.description, &it.authors, &it.repository));
        old != new
            && self.sources[NEW]
                .definitions
                .iter()
                .flat_map(|it| it.texts())
                .any(|it| it.contains("CARGO_PKG_"))
    }

    pub fn has_other_edition(&self) -> bool {
        self.packages[OLD].edition != self.packages[NEW].edition
    }

    pub fn may_differ(&self) -> bool {
        self.sources[OLD].surface != self.sources[NEW].surface
            || self.has_other_script
            || !self.files.is_empty()
            || self.has_other_variables()
            || self.has_other_edition()
            || !self.edited().is_empty()
    }

    /// Of the files that differ, those that the compiler read, and a build script that gave something else.
    pub fn built_inputs(&self, builds: [&Traced; 2]) -> Result<Vec<Input>> {
        let (roots, mut read) = (self.packages.map(package_root), BTreeSet::new());
        for version in [OLD, NEW] {
            let sources = builds[version]
                .crate_of(&self.packages[version].id)
                .map(|it| it.sources())
                .transpose()?;
            read.extend(sources.iter().flatten().map(|file| relative(&roots[version], file)));
        }
        let files = self.files.iter().filter(|(file, is_named)| **is_named || read.contains(*file));
        let input = |file: &Path| Input {
            name: file.display().to_string(),
            file: normalize(&roots[NEW].join(file)),
        };
        let mut inputs: Vec<_> = files.map(|(file, _)| input(file)).collect();

        let made = [OLD, NEW].map(|version| {
            let script = builds[version]
                .scripts
                .iter()
                .find(|it| it.package_id == self.packages[version].id);
            let folder = script.map(|it| it.out_dir.as_std_path()).unwrap_or(Path::new(""));
            let files = walk(folder, &|_| true)
                .into_iter()
                .map(|file| (relative(folder, &file), fs::read(file).ok()));
            (
                files.collect::<Vec<_>>(),
                script
                    .map(|it| (&it.env, &it.linked_libs))
                    .filter(|it| !it.0.is_empty() || !it.1.is_empty()),
            )
        });
        // What it compiles holds paths, so it differs even when nothing has changed.
        if (self.has_other_script || !self.files.is_empty()) && made[OLD] != made[NEW] {
            let script = self.packages[NEW].targets.iter().find(|it| it.is_custom_build());
            inputs.push(input(
                &script.map_or("build.rs".into(), |it| relative(&roots[NEW], it.src_path.as_ref())),
            ));
        }
        Ok(inputs)
    }
}

impl<'a> Libraries<'a> {
    pub fn read([old, new]: [&'a [Dependency]; 2]) -> Result<Self> {
        let mut libraries = Self {
            traced: vec![Library::read([&old[0].package, &new[0].package])?],
            inputs: Vec::new(),
        };
        let manifest = PathBuf::from(&new[0].package.manifest_path);
        let mut name = |name: &str| {
            libraries.inputs.push(Input { name: name.to_owned(), file: manifest.clone() })
        };
        let direct = |it: &'a [Dependency]| {
            it[0].package.dependencies.iter().filter(|it| it.kind != DependencyKind::Development)
        };
        for is in direct(new).filter(|is| direct(old).all(|was| was.name != is.name)) {
            if direct(old).any(|was| {
                was.rename.as_ref().unwrap_or(&was.name) == is.rename.as_ref().unwrap_or(&is.name)
            }) {
                name(&is.name);
            }
        }
        let mut more = Vec::new();
        for is in &new[1..] {
            let namesakes = old[1..].iter().filter(|it| it.package.name == is.package.name);
            let likeness = |it: &&Dependency| {
                (
                    it.package.id == is.package.id,
                    it.package.version.major == is.package.version.major,
                )
            };
            // The code that uses a new dependency is new itself.
            let Some(was) = namesakes.max_by_key(likeness) else { continue };
            if was.package.id == is.package.id && is.package.source.is_some() {
                if is.is_linked && was.features != is.features {
                    name(&is.package.name);
                }
                continue;
            }
            let library = Library::read([&was.package, &is.package])?;
            match is.is_linked && was.is_linked {
                true => more.push(library),
                false if library.may_differ() => name(&is.package.name),
                false => {}
            }
        }
        libraries.traced.extend(more);
        Ok(libraries)
    }
}
