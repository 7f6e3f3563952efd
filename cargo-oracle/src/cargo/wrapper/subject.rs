//! Compiles one crate in its rewritten form, withdrawing what the compiler rejects.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::dep_info::{DepInfo, catalog_beside};
use super::mirror::Mirror;
use super::{RustcCommand, Setup, diagnostics, run};
use crate::error::{Error, Result};
use crate::rewrite::catalog::Catalog;
use crate::rewrite::{self, File, RUNTIME, Rendered, Rewrite, Subject};
use crate::source::Cfg;
use crate::system::paths::normalize;
use crate::system::platform;

/// Where warnings are denied, these would make a mutant seem unviable.
const SET_OFF_BY_EDITS: [&str; 5] = [
    "unused",
    "unused_comparisons",
    "irrefutable_let_patterns",
    "overlapping_range_endpoints",
    "non_contiguous_range_endpoints",
];

/// A crate of a package that is to be rewritten.
pub(super) struct Compilation<'a> {
    rustc: &'a RustcCommand,
    setup: &'a Setup,
    subject: Subject,
    /// The index of the root file among the command's words.
    root_word: usize,
    cwd: PathBuf,
}

impl<'a> Compilation<'a> {
    /// `None` for integration tests, and for a program that no test is to switch.
    pub fn find(rustc: &'a RustcCommand, setup: &'a Setup, subject: &Subject) -> Option<Self> {
        let cwd = env::current_dir().ok()?;
        let roots: Vec<_> = subject.crate_roots.iter().flat_map(fs::canonicalize).collect();
        let is_root = |word| fs::canonicalize(word).is_ok_and(|path| roots.contains(&path));
        let root_word = rustc.words.iter().position(is_root)?;
        let mut subject = subject.clone();
        // The current folder is known without its links, and so is each path that starts from it.
        if Path::new(&rustc.words[root_word]).is_relative() {
            subject.root = platform::as_current_folder(&subject.root).ok()?;
        }
        let is_program = rustc.value("--crate-type") == Some("bin") && !rustc.has("--test");
        (!is_program || subject.has_programs).then_some(Self {
            rustc,
            setup,
            subject,
            root_word,
            cwd,
        })
    }

    /// Returns whether the crate compiled, in any form.
    pub fn run(&self, dep_info: &Path) -> Result<bool> {
        let printed = self.rustc.clone().push("--print", "cfg").run(Command::output)?.stdout;
        let cfg = Cfg::new(String::from_utf8_lossy(&printed).lines(), self.rustc.has("--test"));
        let root = self.cwd.join(&self.rustc.words[self.root_word]);
        let mut files = rewrite::plan_crate(&root, &self.subject, &cfg);

        let paths: Vec<_> = files.iter().map(|file| file.path.as_path()).collect();
        let mirror = Mirror::new(
            &self.setup.mirrors.join(dep_info.file_stem().unwrap_or_default()),
            &paths,
            |scratch| self.sources(scratch),
        )?;
        let is_built = match self.subject.rewrite {
            Rewrite::Nothing => self.compile_plain(&files, &mirror, &root)?,
            _ if self.compile_rewritten(&mut files, &mirror, &root)? => true,
            _ if self.subject.edit.is_some() => self.compile_plain(&files, &mirror, &root)?,
            // The original either compiles or gives the error to show.
            _ => run(self.rustc)?,
        };
        if !is_built {
            return Ok(false);
        }

        let (catalog, mut dep_info) = (&catalog_beside(dep_info), DepInfo::read(dep_info)?);
        dep_info.replace_folder(&mirror.locate(self.file_system_root()), self.file_system_root());
        dep_info.write()?;
        let read: HashSet<_> =
            dep_info.sources().map(|path| normalize(&self.cwd.join(path))).collect();
        let compiled = files.iter().filter(|file| read.contains(&normalize(&file.path)));
        let traced = Vec::from_iter(compiled.clone().filter(|file| !file.is_untraced));
        let state = rewrite::state(&traced);
        let json =
            serde_json::to_vec(&Catalog { state, ..Catalog::merge(compiled.map(File::catalog)) });
        let written = json.map_err(io::Error::from).and_then(|json| fs::write(catalog, json));
        written.map_err(Error::io("write", catalog))?;
        Ok(true)
    }

    /// The files that the original is made of. There are none if it does not get that far.
    fn sources(&self, scratch: &Path) -> Result<Vec<PathBuf>> {
        let (mut rustc, list) = (self.rustc.clone(), scratch.join("sources.d"));
        rustc.remove("--emit");
        rustc.push_path("--emit", "dep-info", &list);
        rustc.run(Command::output)?;
        Ok(DepInfo::read(&list)
            .iter()
            .flat_map(DepInfo::sources)
            .map(|it| self.cwd.join(it))
            .collect())
    }

    /// The lints are not capped, since one of them ends a constant's endless loop.
    fn compile_plain(&self, files: &[File], mirror: &Mirror, root: &Path) -> Result<bool> {
        files.iter().try_for_each(|file| mirror.write(&file.path, file.text()))?;
        let mut rustc = self.redirect(mirror, root);
        SET_OFF_BY_EDITS.iter().for_each(|lint| _ = rustc.push("--force-warn", lint));
        run(&rustc)
    }

    /// Each round withdraws at least one site, and ever more from a function that keeps failing.
    fn compile_rewritten(&self, files: &mut [File], mirror: &Mirror, root: &Path) -> Result<bool> {
        let edition = self.rustc.value("--edition").unwrap_or("2015");
        loop {
            let rendered: Vec<_> = files.iter().map(|file| file.render(edition)).collect();
            for (file, rendered) in files.iter().zip(&rendered) {
                mirror.write(&file.path, &rendered.text)?;
            }
            // Held back until the end: cargo starts on dependents as soon as it hears of metadata.
            let mut rustc = self.redirect(mirror, root);
            rustc.push_path("--extern", RUNTIME, &self.setup.switch);
            rustc.remove("--cap-lints");
            let output = rustc.push("--cap-lints", "allow").run(Command::output)?;
            if output.status.success() {
                io::stderr().write_all(&output.stderr).map_err(Error::io("write", "stderr"))?;
                return Ok(true);
            }
            if !self.withdraw(files, &rendered, &output.stderr) {
                return Ok(false);
            }
        }
    }

    /// Returns false, with every site withdrawn, if the errors point at none that is left.
    fn withdraw(&self, files: &mut [File], rendered: &[Rendered], stderr: &[u8]) -> bool {
        let errors = diagnostics::errors(stderr);
        let mut withdrew = false;
        // Such an error is at the call, which may be in any file.
        for error in errors.iter().filter(|it| it.message.starts_with("cannot call non-const")) {
            files.iter_mut().for_each(|file| withdrew |= file.restore_const(&error.message));
        }
        if withdrew {
            return true;
        }
        let place = |error, file: &File, in_macro| {
            let found =
                diagnostics::compile_error(error, &normalize(&file.path), &self.cwd, in_macro);
            found.filter(|it| !in_macro || file.is_in_rewritten_macro(it.line))
        };
        let is_in_macro = |error| files.iter().any(|file| place(error, file, true).is_some());
        let placed: Vec<_> = errors.iter().map(|error| (error, is_in_macro(error))).collect();
        for (file, rendered) in files.iter_mut().zip(rendered) {
            let own = placed.iter().filter_map(|&(error, in_macro)| place(error, file, in_macro));
            withdrew |= file.withdraw(rendered, &own.collect::<Vec<_>>());
        }
        if !withdrew {
            let message = errors.first().map_or("the compiler failed", |error| &error.message);
            files.iter_mut().for_each(|file| file.withdraw_all(message));
        }
        withdrew
    }

    /// The command that compiles the mirror, and names its files as cargo named the originals.
    fn redirect(&self, mirror: &Mirror, root: &Path) -> RustcCommand {
        let mut rustc = self.rustc.clone();
        rustc.words[self.root_word] = mirror.locate(root).into();
        let top = self.file_system_root();
        rustc.push_path("--remap-path-prefix", mirror.locate(top), top);
        if Path::new(&self.rustc.words[self.root_word]).is_relative() {
            rustc.push_path("--remap-path-prefix", mirror.locate(&self.cwd), Path::new(""));
        }
        // These win over any settings that the user's profiles have for this package.
        rustc.push("-C", format!("opt-level={}", self.subject.opt_level));
        rustc.push("-C", "overflow-checks=on").push("-C", "debug-assertions=on");
        self.setup.options.iter().for_each(|option| _ = rustc.push("-C", option));
        rustc
    }

    fn file_system_root(&self) -> &Path {
        self.cwd.ancestors().last().unwrap_or(&self.cwd)
    }
}
