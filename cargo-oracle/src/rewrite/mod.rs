//! Rewrites a crate's source so that it holds all its mutants, each behind the run-time switch.
//!
//! No types are known, so each operator has a form that compiles for nearly any. Text is spliced
//! rather than printed from the syntax tree, which keeps every line number.

pub mod catalog;
mod evaluated;
mod file;
mod link;
mod mentions;
mod operators;
mod render;
mod shape;
mod site;
mod state;
mod subject;
#[cfg(test)]
mod tests;
mod text;
mod walk;
mod withdraw;

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use crate::source::{Cfg, ModuleFile};
use crate::system::file_filter::FileFilter;
use crate::system::paths::{normalize, slashed};
use crate::system::process::parallel::on_large_stack;
use file::Treatment;

pub use file::File;
pub use mentions::{ConstantNames, Fixed};
pub use render::Rendered;
pub use state::state;
pub use subject::{Rewrite, SourceEdit, Subject};
pub use withdraw::CompileError;

/// The name under which rewritten code knows `oracle-switch`.
pub const RUNTIME: &str = "__oracle";

/// Sites inside this many others get no mutants. It bounds the work for each token, both ours and
/// the compiler's.
const NESTING_LIMIT: usize = 64;

/// Plans the rewriting of the crate whose root file is `root`, and of the modules that it declares.
pub fn plan_crate(root: &Path, subject: &Subject, cfg: &Cfg) -> Vec<File> {
    on_large_stack(|| plan_modules(root, subject, cfg))
}

fn plan_modules(root: &Path, subject: &Subject, cfg: &Cfg) -> Vec<File> {
    let filter = FileFilter::new(&subject.files).expect("checked before the build");
    let mut files = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = vec![ModuleFile::owning_its_folder(root.to_owned())];
    while let Some(module) = pending.pop() {
        let path = normalize(&module.path);
        // A file that cannot be read is for the compiler to report.
        let (true, Ok(mut text)) = (seen.insert(path.clone()), fs::read_to_string(&module.path))
        else {
            continue;
        };
        let shown = slashed(&subject.show(&path));
        subject.edit.iter().for_each(|edit| edit.apply(&shown, &mut text));
        let treatment = match (subject.rewrite, filter.admits(&shown, &path)) {
            (Rewrite::Mutants, true) => Treatment::Mutants,
            (Rewrite::Steps, true) => Treatment::Steps,
            _ => Treatment::Nothing,
        };
        let mut file = File::new(&subject.package, module.path.clone(), shown, text);
        file.treatment = treatment;
        file.is_untraced = !subject.traces_other_files && treatment == Treatment::Nothing;
        pending.extend(file.plan(module, cfg));
        files.push(file);
    }
    link::link(&mut files, &subject.fixed);
    for File { sites, hosts, .. } in files.iter_mut().filter(|file| file.is_untraced) {
        sites.retain(|site| {
            let host = &hosts[site.function];
            site.uses.is_some()
                || host.is_twin
                || (host.const_name.is_some() && site.form.is_empty())
        });
    }
    files
}
