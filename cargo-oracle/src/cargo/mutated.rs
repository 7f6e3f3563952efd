//! The build that holds every mutant. Cargo runs as usual, with this program as its rustc wrapper.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use cargo_metadata::{Artifact, Package};
use fs4::FileExt;

use super::doctests::Rustdoc;
use super::graph::ENGINE;
use super::manifest::{kind, package_root};
use super::profile::Profiles;
use super::release::Release;
use super::storage::open_lock;
use super::wrapper::orders::{self, PackageSetup, Setup};
use super::wrapper::{self, DepInfo};
use super::{Scope, TestBinary, Toolchain, Workspace, freshness, invoke};
use crate::error::{Error, Result};
use crate::rewrite::Subject;
use crate::rewrite::catalog::Catalog;
use crate::system::process::children;
use crate::system::process::deadline::poll;

/// Folders in ours.
const MIRRORS: &str = "mirrors";
const OUTPUT: &str = "build";

/// The checks of `cargo test`, whatever the level of optimisation.
pub(super) const PROFILE: [&str; 8] = [
    "inherits='test'",
    "overflow-checks=true",
    "debug-assertions=true",
    "panic='unwind'",
    "debug=false",
    "incremental=false",
    "lto='off'",
    "codegen-units=4",
];

/// For a package's tests. Its rewritten crates get their subject's level instead.
pub(super) const FAST_BUILD: [&str; 3] = ["opt-level=0", "incremental=true", "codegen-units=256"];

/// Another setting gives the artifacts other names, so that those with every mutant are not replaced.
const APART: &str = "codegen-units=255";

/// The same for a few files, so that `--in-diff` and the gate do not undo each other's work.
const NARROWED: &str = "codegen-units=254";

/// The same for a crate that `diff` traces, since another library may be built from it as it is.
pub(super) const TRACED: &str = "codegen-units=5";

/// Builds the selected tests with the code in `scope` rewritten.
///
/// Another mutated build of this workspace waits for this one, but not for its binaries to be run.
pub fn mutated(workspace: &Workspace, scope: &Scope) -> Result<(Vec<TestBinary>, Catalog)> {
    MutatedBuild::new(workspace, scope).map(|build| (build.binaries, build.catalog))
}

#[derive(Default)]
pub struct MutatedBuild {
    pub binaries: Vec<TestBinary>,
    pub catalog: Catalog,
    /// These two are empty unless the scope has ordinary tests.
    pub without_harness: Vec<TestBinary>,
    pub doctests: Vec<Rustdoc>,
    /// Unlike the binaries, what the doctests link and the programs that tests start are no copies.
    pub lock: Option<File>,
    pub has_programs: bool,
    /// It holds no switch, so a suite in it is a test like any other.
    pub is_apart: bool,
    /// What the tests know as `CARGO_TARGET_TMPDIR`.
    pub temporary: PathBuf,
}

impl MutatedBuild {
    pub fn new(workspace: &Workspace, scope: &Scope) -> Result<Self> {
        let toolchain = Toolchain::find()?;
        let graph = workspace.graph(true)?;
        let selected = workspace.selected();
        let linked: Vec<_> = graph.linked_by(&selected).collect();
        let mut subjects = scope.subjects(workspace, &linked)?;
        let holders = workspace.suite_holders()?;
        // Ordinary tests run few cases each, so it pays to optimise only the rewritten code, a little.
        let is_optimised = !(scope.has_ordinary_tests && holders.is_empty());
        let packages = if scope.without_suites { selected } else { holders };
        if packages.is_empty() {
            return Ok(Self::default());
        }
        // The others are built only for the features that they turn on.
        let roots: Vec<_> = graph.linked_by(&packages).map(package_root).collect();
        subjects.retain(|subject| roots.contains(&subject.root));
        if !is_optimised && scope.apart.is_none() {
            subjects.iter_mut().for_each(|subject| subject.opt_level = 1);
        }

        let folder = workspace.oracle_dir();
        let lock = lock(&folder)?;
        let switch = toolchain.build_switch(&folder.join("switch"))?;
        // Only a killed run leaves any.
        let _ = fs::remove_dir_all(folder.join(MIRRORS));
        let rewriting = Rewriting { workspace, scope, linked, subjects, switch, is_optimised };
        let mut cargo = rewriting.of(workspace.cargo_build_tests())?;
        let mut built = match scope.apart.as_ref().and_then(|it| it.limit) {
            // The original has just been built, so no file is stale.
            Some(limit) => invoke::build_within(&mut cargo, limit)?,
            None => freshness::build(workspace, &mut cargo)?,
        };

        let mut build =
            Self { lock: Some(lock), is_apart: scope.apart.is_some(), ..Self::default() };
        build.binaries = TestBinary::collect(workspace, &built, &packages)?;
        if scope.has_ordinary_tests {
            build.without_harness =
                TestBinary::collect_by_harness(workspace, &built, &packages, false)?;
            let cargo = rewriting.of(workspace.cargo_test())?;
            build.doctests = Rustdoc::ask_cargo(workspace, cargo, &rewriting.switch, &mut built)?;
        }
        build
            .binaries
            .iter_mut()
            .chain(&mut build.without_harness)
            .try_for_each(TestBinary::detach)?;
        let is_subject = |artifact: &&Artifact| {
            let root = artifact.manifest_path.as_std_path().parent();
            rewriting.subjects.iter().any(|subject| root == Some(&subject.root))
        };
        let target = Path::new(&toolchain.target).file_name().unwrap_or_default();
        let for_target = folder.join(OUTPUT).join(target);
        let mut catalogs = Vec::new();
        for artifact in built.artifacts.iter().filter(is_subject) {
            let is_program = artifact.target.is_bin() && !artifact.profile.test;
            catalogs.push(match &artifact.executable {
                Some(program) if is_program && scope.has_ordinary_tests => {
                    build.has_programs = true;
                    catalog_of_program(program.as_ref(), &artifact.target.name)?
                }
                _ => read_catalog(artifact, &for_target)?,
            });
        }
        let compiled = built.compiled(&workspace.path_packages()?)?;
        let catalog = Catalog { compiled, ..Catalog::merge(catalogs) };
        Ok(Self { catalog, temporary: for_target.join("tmp"), ..build })
    }
}

struct Rewriting<'a> {
    workspace: &'a Workspace,
    scope: &'a Scope,
    linked: Vec<&'a Package>,
    subjects: Vec<Subject>,
    switch: PathBuf,
    is_optimised: bool,
}

impl Rewriting<'_> {
    /// Has a command of cargo's build with the subjects rewritten.
    fn of(&self, mut command: Command) -> Result<Command> {
        let Self { workspace, scope, linked, subjects, switch, is_optimised } = self;
        let (toolchain, folder) = (Toolchain::find()?, workspace.oracle_dir());
        command.args(workspace.keep_lock_flag());
        // Cargo passes `--target` on for all but build scripts, macros and their dependencies.
        command.args(["--target", &toolchain.target, "--profile=oracle"]);
        command.args(PROFILE.map(|setting| format!("--config=profile.oracle.{setting}")));
        // The flag would win over cargo's own variable, with which a user trades speed for build time.
        let is_level_given = env::var_os("CARGO_PROFILE_ORACLE_OPT_LEVEL").is_some();
        command.args(
            (*is_optimised && !is_level_given).then_some("--config=profile.oracle.opt-level=2"),
        );
        // By package, so that both kinds of build share their dependencies.
        let is_built_fast = |package: &&Package| {
            (scope.apart.is_some() || (scope.builds_fast && workspace.is_member(&package.id)))
                && subjects.iter().any(|it| it.root == package_root(package))
        };
        let profiles = Profiles::read(workspace)?;
        for package in linked.iter().copied().filter(is_built_fast) {
            let table = profiles.flag("oracle", package);
            command.args(FAST_BUILD.map(|setting| format!("{table}.{setting}")));
            let mark = if scope.apart.is_some() {
                Some(APART)
            } else {
                (!scope.files.is_empty()).then_some(NARROWED)
            };
            command.args(mark.map(|mark| format!("{table}.{mark}")));
        }
        let output = folder.join(OUTPUT);
        command.arg("--target-dir").arg(&output).env("CARGO_BUILD_BUILD_DIR", &output);

        let (this_program, rewriter) = this_program()?;
        command.env("RUSTC_WRAPPER", &this_program);
        let (options, wrapper) = (Vec::new(), toolchain.wrapper.clone());
        let mirrors = folder.join(MIRRORS);
        let setup =
            Setup { switch: switch.clone(), mirrors, notes_commands: false, options, wrapper };
        orders::pass(&mut command, orders::SETUP, &setup);
        let switch = switch.strip_prefix(&folder).unwrap_or(switch).to_owned();
        for package in linked {
            let (root, is_engine) = (package_root(package), *package.name == ENGINE);
            if is_engine {
                // It may not even compile with the switch of another protocol.
                let protocol = package.metadata["oracle"]["protocol"].as_u64();
                Release { version: Some(package.version.clone()), protocol }
                    .check("this workspace")?;
            }
            let subject = subjects.iter().find(|subject| subject.root == root).cloned();
            if is_engine || subject.is_some() {
                let rewriter = subject.is_some().then(|| rewriter.clone());
                let setup = PackageSetup { switch: switch.clone(), is_engine, subject, rewriter };
                orders::pass(&mut command, &orders::variable(&root), &setup);
            }
        }

        Ok(command)
    }
}

/// Waits until no other run is using the folder.
pub fn lock(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
    let path = folder.join("build.lock");
    let file = open_lock(&path)?;
    if FileExt::try_lock(&file).is_err() {
        eprintln!("waiting for another `cargo oracle` that uses {}", folder.display());
        poll(Duration::MAX, || match FileExt::try_lock(&file) {
            Ok(()) => Ok(Some(())),
            Err(fs4::TryLockError::Error(error)) => Err(Error::io("lock", &path)(error)),
            Err(_) if children::interrupted() => Err(Error::Interrupted),
            Err(_) => Ok(None),
        })?;
    }
    Ok(file)
}

/// Its path, and what tells one build of it from another, since each may rewrite differently.
pub fn this_program() -> Result<(PathBuf, String)> {
    let program = env::current_exe().map_err(Error::io("find", "cargo-oracle"))?;
    let modified = fs::metadata(&program).and_then(|metadata| metadata.modified());
    let modified = modified.map_err(Error::io("read", &program))?;
    let time = modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    Ok((program, format!("{} {time}", env!("CARGO_PKG_VERSION"))))
}

/// What the wrapper left beside an artifact. It is empty for a target that is not rewritten.
pub(super) fn read_catalog(artifact: &Artifact, for_target: &Path) -> Result<Catalog> {
    let path = DepInfo::find(artifact).map(|path| wrapper::catalog_beside(&path));
    let Some(path) = path.filter(|path| path.exists()) else {
        let is_for_target = artifact.filenames.iter().any(|file| file.starts_with(for_target));
        if is_for_target && kind(&artifact.target) == Some("lib") {
            return Err(Error::Build(format!(
                "the mutants of the library `{}` were not found; if it is only a `dylib`, add \
                 `rlib` to its `crate-type`",
                artifact.target.name
            )));
        }
        return Ok(Catalog::default());
    };
    catalog_at(&path)
}

/// Cargo names only a link to the program, or a copy. The catalog is beside the original.
fn catalog_of_program(program: &Path, name: &str) -> Result<Catalog> {
    // With MSVC, the original's name has no hash.
    let (start, bytes) = (name.replace('-', "_"), fs::read(program).ok());
    let others = fs::read_dir(program.with_file_name("deps")).into_iter().flatten().flatten();
    let length = bytes.as_ref().map(|bytes| bytes.len() as u64);
    let mut alike = others.filter(|it| {
        it.file_name().to_string_lossy().starts_with(&start)
            && it.metadata().ok().map(|file| file.len()) == length
    });
    let original = alike.find(|it| fs::read(it.path()).ok() == bytes);
    let path = original.map(|it| wrapper::catalog_beside(&it.path())).filter(|it| it.exists());
    path.map_or_else(|| Ok(Catalog::default()), |path| catalog_at(&path))
}

fn catalog_at(path: &Path) -> Result<Catalog> {
    let text = fs::read(path).map_err(Error::io("read", path))?;
    serde_json::from_slice(&text).map_err(|error| Error::io("read", path)(error.into()))
}
