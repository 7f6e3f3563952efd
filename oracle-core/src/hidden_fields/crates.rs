//! The source files of the crates in this program.
//!
//! rustc lists each crate's files in a `.d` file beside the test binary. Where there is none, as for
//! a doctest or a binary that was moved, the workspace's own files stand for every crate.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::{env, fs};

use super::items::{self, SourceItem};
use super::lexer::lex;
use crate::package::{self, Manifest};
use crate::sync::locked;
use crate::vecs::{CollectVec, PushAll};

pub(super) type Crate = &'static [File];

pub(super) struct File {
    text: &'static str,
    pub module: items::Path,
    /// It is part of a package from a registry.
    pub is_published: bool,
    items: OnceLock<Vec<SourceItem>>,
}

impl File {
    pub fn new(text: &'static str, module: items::Path, is_published: bool) -> File {
        File { text, module, is_published, items: OnceLock::new() }
    }

    /// Nothing, unless it has `word`: most files need never be taken apart.
    pub fn items_if_it_has(&self, word: &str) -> &[SourceItem] {
        if !self.text.contains(word) {
            return &[];
        }
        self.items.get_or_init(|| items::of(lex(self.text), &self.module))
    }

    /// `top` is the crate's first file.
    fn read(path: &Path, top: &Path) -> Option<File> {
        let text = fs::read_to_string(path).ok()?;
        let inside = path.strip_prefix(top.parent()?).ok().filter(|_| path != top);
        let inside = inside.unwrap_or(Path::new("")).with_extension("");
        let names = inside.iter().filter(|name| *name != "mod");
        let module = names.map(|name| &*name.to_string_lossy().into_owned().leak());
        let is_published = path.ancestors().any(|folder| folder.ends_with("registry/src"));
        Some(File::new(text.leak(), module.collect_vec(), is_published))
    }
}

static PACKAGE: OnceLock<PathBuf> = OnceLock::new();

/// Says where a suite's package was when it was compiled.
pub(crate) fn look_in(package: &str) {
    PACKAGE.get_or_init(|| package.into());
}

/// Empty if there is no such crate, or its source is gone.
pub(super) fn named(name: &str) -> Crate {
    static READ: Mutex<Vec<(String, Crate)>> = Mutex::new(Vec::new());
    let program = env::current_exe().unwrap_or_default();
    let is_listed = program.with_extension("d").is_file();
    let is_doctest = name == "rust_out" || name.starts_with("doctest_");
    let name = if is_listed || is_doctest { name } else { "" };
    let mut read = locked(&READ);
    if let Some((_, known)) = read.iter().find(|known| known.0 == name) {
        return known;
    }
    let packages = [PACKAGE.get().cloned(), env::current_dir().ok(), Some(program.clone())];
    let folders = packages.iter().flatten().flat_map(|package| package.ancestors());
    let workspaces = folders.filter(|folder| folder.join("Cargo.lock").is_file()).collect_vec();
    let mut files = Vec::new();
    if is_listed {
        // Those of the crates so far, one of which may have asked for this one by another name.
        static MANIFESTS: Mutex<Vec<Manifest>> = Mutex::new(Vec::new());
        let mut manifests = locked(&MANIFESTS);
        let mut builds = listed(name, &program, &workspaces);
        if builds.is_empty()
            && let Some(real) = manifests.iter().find_map(|it| it.real_name(name))
        {
            builds = listed(&real, &program, &workspaces);
        }
        for paths in builds {
            let folders = paths.iter().take(1).flat_map(|top| top.ancestors());
            manifests.push_all(folders.map(Manifest::read));
            files.push_all(paths.iter().filter_map(|path| File::read(path, &paths[0])));
        }
    } else if let Some(workspace) = workspaces.first() {
        read_folder(workspace, is_doctest, &mut files);
    }
    let files = &*files.leak();
    read.push((name.to_owned(), files));
    files
}

/// The files of each build of a crate: this program, and any library of that name.
fn listed(name: &str, program: &Path, workspaces: &[&Path]) -> Vec<Vec<PathBuf>> {
    let (own, mut builds) = (program.with_extension("d"), Vec::new());
    // An example lies apart from the libraries.
    let libraries = program.parent().unwrap_or(program).with_file_name("deps");
    let lists = fs::read_dir(&libraries).into_iter().flatten().flatten().map(|entry| entry.path());
    for list in lists.chain([own.clone()]) {
        let file = list.file_name().unwrap_or_default().to_string_lossy();
        let Some(stem) = file.strip_suffix(".d") else { continue };
        if stem.split('-').next() != Some(name)
            || (list != own && !libraries.join(format!("lib{stem}.rlib")).is_file())
        {
            continue;
        }
        let text = fs::read_to_string(&list).unwrap_or_default().replace("\\ ", " ");
        let paths = text.lines().filter_map(|line| line.strip_suffix(':'));
        let paths = paths.filter(|path| path.ends_with(".rs")).collect_vec();
        // A relative path starts at the root of the workspace.
        let roots = workspaces.iter().copied().chain([Path::new("")]);
        let mut wholes = roots.map(|root| paths.iter().map(|path| root.join(path)).collect_vec());
        let found = wholes.find(|paths: &Vec<_>| paths.iter().all(|path| path.is_file()));
        builds.extend(found.filter(|paths| !builds.contains(paths)));
    }
    builds
}

fn read_folder(folder: &Path, is_doctest: bool, files: &mut Vec<File>) {
    for path in package::files(folder, &|_| false) {
        let is = |kind: &str| path.extension().is_some_and(|it| it == kind);
        if is_doctest && (is("rs") || is("md")) {
            let text = fs::read_to_string(&path).unwrap_or_default();
            let text = text.replace("///", "").replace("//!", "").replace("# ", "");
            let examples = text.split("```").skip(1).step_by(2);
            files.push_all(examples.map(|it| File::new(it.to_owned().leak(), Vec::new(), false)));
        } else if is("rs") {
            let source = path.ancestors().find(|folder| folder.ends_with("src"));
            files.extend(File::read(&path, &source.map_or(path.clone(), |it| it.join("lib.rs"))));
        }
    }
}
