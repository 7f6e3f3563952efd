//! A scratch folder, in which cargo, git and the CLI are run.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use tempfile::TempDir;

use crate::{Run, cli, command_in, files, files_in, repository, shared_target};

pub struct Project {
    root: TempDir,
    target: PathBuf,
}

impl Project {
    /// A package with the library `code`, and with `tests/suites.rs`.
    pub fn new(name: &str, library: &str, suites: &str) -> Self {
        // Cargo would take two packages of one name in the shared folder for the same.
        static NAMES: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
        let is_new = NAMES.lock().unwrap().insert(name.to_owned());
        assert!(is_new, "another test has a project named `{name}`");

        Self::of(&[
            ("Cargo.toml", &manifest(name)),
            ("Cargo.lock", &lock_file(name)),
            ("src/lib.rs", library),
            ("tests/suites.rs", &format!("use oracle_core::prelude::*;\n{suites}")),
        ])
    }

    /// With these files and no others.
    pub fn of(files: &[(&str, &str)]) -> Self {
        Self { root: TempDir::new().unwrap(), target: shared_target() }.with(files)
    }

    /// The same with a target folder of its own, and with a space in its path.
    pub fn unshared(files: &[(&str, &str)]) -> Self {
        let root = TempDir::with_prefix("with space ").unwrap();
        Self { target: root.path().join("target"), root }.with(files)
    }

    fn with(self, files: &[(&str, &str)]) -> Self {
        files.iter().for_each(|(relative, text)| self.write(relative, text));
        self
    }

    /// To the repository's versions, which are downloaded and may be built already.
    pub fn lock_dependencies(&self) {
        fs::copy(repository().join("Cargo.lock"), self.path("Cargo.lock")).unwrap();
        self.cargo(&["update", "--workspace"]).exits(0);
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn write(&self, relative: &str, text: &str) {
        files::write(&self.path(relative), text);
    }

    pub fn write_bytes(&self, relative: &str, bytes: &[u8]) {
        files::write(&self.path(relative), bytes);
    }

    pub fn append(&self, relative: &str, text: &str) {
        let old = fs::read_to_string(self.path(relative)).unwrap_or_default();
        self.write(relative, &(old + text));
    }

    #[track_caller]
    pub fn edit(&self, relative: &str, old: &str, new: &str) {
        let text = self.read(relative);
        assert!(text.contains(old), "no {old:?} in {relative}");
        self.write(relative, &text.replace(old, new));
    }

    /// Every file under a folder, with its contents.
    pub fn files(&self, relative: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut unread) = (BTreeMap::new(), vec![self.path(relative)]);
        while let Some(path) = unread.pop() {
            unread.extend(files_in(&path));
            files.extend(fs::read(&path).map(|bytes| (path, bytes)));
        }
        files
    }

    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = command_in(self.root(), program, arguments);
        command.env("CARGO_TARGET_DIR", &self.target);
        command
    }

    pub fn run(&self, program: &str, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(program, arguments))
    }

    pub fn cargo(&self, arguments: &[&str]) -> Run {
        self.run(env!("CARGO"), arguments)
    }

    /// `mutants` is spared its second build.
    pub fn oracle_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(cli(), arguments);
        command.args((arguments.first() == Some(&"mutants")).then_some("--no-guidance"));
        command
    }

    pub fn oracle(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.oracle_command(arguments))
    }

    pub fn oracle_json(&self, arguments: &[&str]) -> Run {
        self.oracle(&[arguments, &["--format=json"]].concat())
    }

    pub fn git(&self, arguments: &[&str]) -> Run {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        self.run("git", &[&identity, &["-c", "commit.gpgsign=false"][..], arguments].concat())
    }

    /// Commits every file, in a new repository if there is none.
    pub fn commit(&self) {
        self.commit_as("Change");
    }

    pub fn commit_as(&self, message: &str) {
        for arguments in [&["init"][..], &["add", "--all"], &["commit", "-m", message]] {
            self.git(arguments).exits(0);
        }
    }

    pub fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"]).exits(0).stdout.trim().to_owned()
    }

    /// Back to the last commit.
    pub fn reset(&self) {
        self.git(&["reset", "--hard"]).exits(0);
        self.git(&["clean", "-fd"]).exits(0);
    }
}

fn manifest(name: &str) -> String {
    let core = repository().join("oracle-core");
    format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n[lib]\nname = \"code\"\ntest = false\ndoctest = false\n\
         [dev-dependencies]\noracle-core.path = {core:?}\n[profile.dev]\ndebug = false\nincremental = false\n"
    )
}

/// What cargo would write for [`manifest`]. It is slow to resolve, so it is asked only once.
fn lock_file(name: &str) -> String {
    const UNNAMED: &str = "unnamed-project";
    static LOCK: LazyLock<String> = LazyLock::new(|| {
        let project = Project::of(&[("Cargo.toml", &manifest(UNNAMED)), ("src/lib.rs", "")]);
        project.lock_dependencies();
        project.read("Cargo.lock")
    });
    let lock = LOCK.replace(UNNAMED, name);
    let mut parts: Vec<_> = lock.split("\n[[package]]\n").collect();
    parts[1..].sort_by_key(|package| package.lines().next());
    parts.join("\n[[package]]\n")
}
