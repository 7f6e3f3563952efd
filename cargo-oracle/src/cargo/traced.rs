//! The build of one version of a library for `diff`: its code reports each step that it takes, and a
//! harness is linked to it. The workspace is one that we wrote, with the library as a dependency.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, Once};

use cargo_metadata::{BuildScript, Package, PackageId};
use oracle_core::__cli::locked;

use super::edges::{Edges, File};
use super::guided::build_callbacks;
use super::manifest::{kind, package_root};
use super::mutated::{FAST_BUILD, PROFILE, TRACED, read_catalog, this_program};
use super::profile::Profiles;
use super::scope::is_large;
use super::storage::COVERAGE;
use super::wrapper::coverage::{FOR_A_TEST, INSTRUMENTING};
use super::wrapper::orders::{self, PackageSetup, Setup};
use super::wrapper::{DepInfo, Noted};
use super::{Dependency, Toolchain, Workspace, freshness, invoke, undocumented};
use crate::error::{Error, Result};
use crate::rewrite::catalog::{Catalog, Mutant};
use crate::rewrite::{Rewrite, SourceEdit, Subject};
use crate::source::cfg::{CfgOptions, DEBUG};
use crate::system::paths::normalize;
use crate::system::process::tool::run_tool;

/// Libraries that are compared at once may have a crate in common.
static DOCUMENTING: Mutex<()> = Mutex::new(());

/// A library that was compiled.
pub struct Crate {
    pub package: PackageId,
    pub name: String,
    root_file: PathBuf,
    rlib: PathBuf,
    dep_info: PathBuf,
}

#[derive(Clone, PartialEq)]
pub enum Build {
    Debug,
    /// Overflow checks and debug assertions are off.
    Release,
    /// With mutants in the place of steps. Their ids rest on how reports show the package's folder.
    Mutated {
        /// As in a [`Subject`], so that both builds have the same mutants.
        fixed: crate::rewrite::Fixed,
        shown_root: PathBuf,
    },
}

pub struct Traced<'a> {
    workspace: &'a Workspace,
    subjects: Vec<&'a Package>,
    switch: PathBuf,
    how: Build,
    pub catalog: Catalog,
    pub crates: Vec<Crate>,
    pub scripts: Vec<BuildScript>,
    /// A build script may have run. If so it may run in every build, and have our crates replaced.
    pub may_be_rebuilt: bool,
}

/// The dependency that the workspace's package has under this name, and then all that it is built from.
pub fn dependencies(workspace: &Workspace, name: &str) -> Result<Vec<Dependency>> {
    let graph = workspace.graph(false)?;
    let library = graph.dependency_named(&workspace.packages[0].id, name);
    Ok(library.map(|id| graph.dependencies(id)).unwrap_or_default())
}

/// Whether a harness is to be linked with what instrumented code calls.
pub fn is_instrumented() -> Result<bool> {
    Ok(Toolchain::find()?.can_instrument())
}

fn instrumenting() -> Result<Vec<String>> {
    let options = INSTRUMENTING.into_iter().chain(["debuginfo=line-tables-only"]);
    Ok(if is_instrumented()? { options.map(str::to_owned).collect() } else { Vec::new() })
}

impl<'a> Traced<'a> {
    pub fn build(workspace: &'a Workspace, subjects: Vec<&'a Package>, how: Build) -> Result<Self> {
        static TIDIED: Once = Once::new();
        let switch = Toolchain::find()?.build_switch(&workspace.oracle_dir().join("switch"))?;
        let (catalog, crates, scripts, may_be_rebuilt) = Default::default();
        let mut traced =
            Self { workspace, subjects, switch, how, catalog, crates, scripts, may_be_rebuilt };
        // Only a killed run leaves any.
        TIDIED.call_once(|| _ = fs::remove_dir_all(traced.folder().join("mirrors")));
        let built = freshness::build(workspace, traced.cargo("build", None)?.arg("--lib"))?;

        let target = Path::new(&Toolchain::find()?.target).file_name().unwrap_or_default();
        let (for_target, mut catalogs) = (traced.folder().join(target), Vec::new());
        for artifact in built.artifacts.iter().filter(|it| kind(&it.target) == Some("lib")) {
            if traced.subjects.iter().any(|it| it.id == artifact.package_id) {
                catalogs.push(read_catalog(artifact, &for_target)?);
            }
            let rlib = artifact.filenames.iter().find(|it| it.extension() == Some("rlib"));
            let rlib = rlib.filter(|it| it.starts_with(&for_target));
            traced.crates.extend(rlib.zip(DepInfo::find(artifact)).map(|(rlib, dep_info)| Crate {
                package: artifact.package_id.clone(),
                name: artifact.target.name.replace('-', "_"),
                root_file: artifact.target.src_path.clone().into(),
                rlib: rlib.into(),
                dep_info,
            }));
        }
        let has_script = |id: &PackageId| built.scripts.iter().any(|it| it.package_id == *id);
        traced.may_be_rebuilt =
            built.artifacts.iter().any(|it| !it.fresh && has_script(&it.package_id));
        // Cargo lists them as they finish.
        traced.crates.sort_by(|a, b| a.package.cmp(&b.package));
        Ok(Self { catalog: Catalog::merge(catalogs), scripts: built.scripts, ..traced })
    }

    /// Both versions are built there, so they share the dependencies that they have in common.
    fn folder(&self) -> PathBuf {
        self.workspace.oracle_dir().join("traced")
    }

    fn cargo(&self, subcommand: &str, mutant: Option<&Mutant>) -> Result<Command> {
        let (toolchain, selection, folder) =
            (Toolchain::find()?, &self.workspace.selection, self.folder());
        let mut command = invoke::command(subcommand, selection);
        command.args(["--message-format=json", "--target", &toolchain.target, "--profile=oracle"]);
        // Unoptimised, so that the line table is exact.
        let checks = match self.how {
            Build::Release => ["overflow-checks=false", "debug-assertions=false"],
            _ => ["overflow-checks=true", "debug-assertions=true"],
        };
        let settings = PROFILE.iter().chain(&["opt-level=0", "strip='none'"]).chain(&checks);
        command.args(settings.map(|setting| format!("--config=profile.oracle.{setting}")));
        // The next edit leaves most of a large library as it was, and most of what is built on it.
        let is_slow =
            self.subjects.iter().any(|it| it.source.is_none() && is_large(&package_root(it)));
        let profiles = Profiles::read(self.workspace)?;
        for package in self.subjects.iter().copied().chain(self.workspace.packages.first()) {
            let table = profiles.flag("oracle", package);
            let settings =
                if is_slow && package.source.is_none() { &FAST_BUILD[..] } else { &[TRACED] };
            // The user's own table for every package would win over the profile's checks.
            command.args(settings.iter().chain(&checks).map(|it| format!("{table}.{it}")));
        }
        command
            .args(selection.feature_flags())
            .args(selection.jobs.map(|it| format!("--jobs={it}")));
        command.arg("--target-dir").arg(&folder).env("CARGO_BUILD_BUILD_DIR", &folder);

        let (this_program, rewriter) = this_program()?;
        let setup = Setup {
            switch: self.switch.clone(),
            mirrors: folder.join("mirrors"),
            notes_commands: true,
            options: instrumenting()?
                .into_iter()
                .chain(checks.map(|it| it.replace("false", "off").replace("true", "on")))
                .collect(),
            wrapper: toolchain.wrapper.clone(),
        };
        orders::pass(command.env("RUSTC_WRAPPER", this_program), orders::SETUP, &setup);
        for package in &self.subjects {
            let libraries = package.targets.iter().filter(|target| kind(target) == Some("lib"));
            let (rewrite, shown_root, fixed) = match &self.how {
                Build::Mutated { shown_root, fixed } => {
                    (Rewrite::Mutants, shown_root.clone(), fixed.clone())
                }
                _ => (Rewrite::Steps, package.version.to_string().into(), Default::default()),
            };
            let subject = Subject {
                package: package.name.to_string(),
                root: package_root(package),
                shown_root,
                crate_roots: libraries.map(|target| target.src_path.clone().into()).collect(),
                files: Vec::new(),
                fixed,
                rewrite: if mutant.is_some() { Rewrite::Fuel } else { rewrite },
                edit: mutant.map(SourceEdit::of),
                traces_other_files: true,
                has_programs: false,
                opt_level: 0,
            };
            let (variable, switch) = (orders::variable(&subject.root), self.switch.clone());
            let (subject, rewriter) = (Some(subject), Some(rewriter.clone()));
            let setup = PackageSetup { switch, is_engine: false, subject, rewriter };
            orders::pass(&mut command, &variable, &setup);
        }
        Ok(command)
    }

    pub fn crate_of(&self, package: &PackageId) -> Option<&Crate> {
        self.crates.iter().find(|it| it.package == *package)
    }

    /// The file of rustdoc's JSON for a crate. It is made again only if the crate was.
    pub fn document(&self, library: &Crate) -> Result<PathBuf> {
        let _turn = locked(&DOCUMENTING);
        let (noted, folder) =
            (Noted::read_beside(&library.dep_info)?, library.dep_info.with_extension("doc"));
        let json = folder.join(format!("{}.json", library.name));
        let modified = |path: &Path| fs::metadata(path).and_then(|it| it.modified()).ok();
        if modified(&json) > modified(&Noted::path(&library.dep_info)) {
            return Ok(json);
        }
        let scratch =
            tempfile::tempdir_in(self.folder()).map_err(Error::io("write in", self.folder()))?;
        let mut command = Command::new(&Toolchain::find()?.rustdoc);
        let mirror = undocumented::mirror(
            &self.folder().join("mirrors").join(scratch.path().file_name().unwrap_or_default()),
            &library.root_file,
            &library.sources()?,
        )?;
        let root = mirror.as_ref().map(|it| it.locate(&library.root_file));
        command
            .arg(root.as_ref().unwrap_or(&library.root_file))
            .args(noted.flags)
            .current_dir(noted.folder);
        command.args(noted.cfg.iter().flat_map(|option| ["--cfg", option]));
        command.args(["--cap-lints=allow", "-Zunstable-options", "--output-format=json", "-o"]);
        let scripts = self.scripts.iter().filter(|script| script.package_id == library.package);
        command.envs(noted.variables).envs(scripts.flat_map(|script| script.env.clone()));
        let output = run_tool(command.arg(scratch.path()).env("RUSTC_BOOTSTRAP", "1"))?;
        if !output.success {
            let (name, said) = (&library.name, output.stderr.trim_end());
            return Err(Error::Build(format!("rustdoc cannot read `{name}`:\n{said}")));
        }
        if let Some(mirror) = mirror {
            let path = scratch.path().join(format!("{}.json", library.name));
            let top = library.root_file.ancestors().last().unwrap_or(&library.root_file);
            let [from, to] = [&mirror.locate(top).join(""), top].map(|it| {
                serde_json::Value::from(it.to_string_lossy())
                    .to_string()
                    .trim_matches('"')
                    .to_owned()
            });
            let written =
                fs::read_to_string(&path).and_then(|it| fs::write(&path, it.replace(&from, &to)));
            written.map_err(Error::io("write", &path))?;
        }
        // Renamed once whole, so that a killed run leaves nothing that looks finished.
        let _ = fs::remove_dir_all(&folder);
        fs::rename(scratch.path(), &folder).map_err(Error::io("write", &folder))?;
        Ok(json)
    }

    /// Builds the harness, which may name these crates. Gives its path.
    pub fn link(&self, crates: &[&Crate]) -> Result<PathBuf> {
        self.link_with(crates, None)
    }

    /// The same, with a mutant written into the library.
    pub fn link_with(&self, crates: &[&Crate], mutant: Option<&Mutant>) -> Result<PathBuf> {
        let (toolchain, folder) = (Toolchain::find()?, self.workspace.oracle_dir());
        let switch = format!("--extern=oracle_switch={}", self.switch.display());
        let sources = &oracle_driver::SOURCES;
        let driver =
            toolchain.build_own(&folder.join("driver"), "oracle_driver", sources, &[&switch])?;
        let mut options = instrumenting()?;
        if toolchain.can_instrument() {
            let callbacks = build_callbacks(toolchain, &folder.join(COVERAGE))?;
            options.push(format!("link-arg={}", callbacks.display()));
            options.extend(FOR_A_TEST.map(str::to_owned));
        }
        let named =
            crates.iter().map(|it| (&*it.name, &it.rlib)).chain([("oracle_driver", &driver)]);
        let mut command = self.cargo("rustc", mutant)?;
        command.args(["--bins", "--"]).args(options.iter().map(|option| format!("-C{option}")));
        command.args(named.map(|(name, rlib)| format!("--extern={name}={}", rlib.display())));
        let program =
            invoke::build(&mut command)?.artifacts.into_iter().find_map(|it| it.executable);
        program.map(Into::into).ok_or_else(|| Error::Build("cargo built no harness".into()))
    }

    pub fn edges(&self, harness: &Path) -> Result<Option<Edges>> {
        let roots: Vec<_> = self.subjects.iter().map(|package| package_root(package)).collect();
        let name = |path: &Path| {
            let is_ours = roots.iter().any(|root| path.starts_with(root))
                && !path.starts_with(harness.ancestors().nth(3)?)
                && !path.starts_with(&self.workspace.root);
            is_ours.then(|| File { path: path.into(), shown: String::new(), is_local: true })
        };
        Ok(Edges::read(&fs::read(harness).map_err(Error::io("read", harness))?, &name))
    }
}

impl Crate {
    /// The options of `cfg` that it was compiled with.
    pub fn options(&self, is_release: bool) -> Result<CfgOptions> {
        let own = Noted::read_beside(&self.dep_info)?
            .cfg
            .into_iter()
            .map(|it| it.replacen(" = ", "=", 1));
        let own = own.chain((!is_release).then(|| DEBUG.to_owned()));
        Ok(own.chain(Toolchain::find()?.cfg()?.iter().cloned()).collect())
    }

    /// The files that rustc read.
    pub fn sources(&self) -> Result<Vec<PathBuf>> {
        Ok(DepInfo::read(&self.dep_info)?.sources().map(|path| normalize(&path)).collect())
    }
}
