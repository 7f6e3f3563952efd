//! Commands that start with the same variables on every machine, and share their builds.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

/// `target/debug`. Cargo gives its paths only to the tests themselves, when it compiles them.
fn profile_folder() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}

/// `target/tmp`.
pub(crate) fn tmp() -> PathBuf {
    profile_folder().with_file_name("tmp")
}

/// Projects build in this one folder, so that oracle-core is built once.
pub fn shared_target() -> PathBuf {
    tmp().join("scratch")
}

/// The `cargo-oracle` that cargo built for these tests.
pub fn cli() -> PathBuf {
    let beside = || profile_folder().join(format!("cargo-oracle{}", env::consts::EXE_SUFFIX));
    env::var_os("CARGO_BIN_EXE_cargo-oracle").map_or_else(beside, PathBuf::from)
}

/// A `PATH` on which `cargo oracle` is [`cli`].
pub fn path_with_cli() -> OsString {
    let (own, path) = (cli().with_file_name(""), env::var_os("PATH").unwrap());
    env::join_paths([own].into_iter().chain(env::split_paths(&path))).unwrap()
}

pub fn command_in(folder: &Path, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars().filter(|(name, _)| name.starts_with("ORACLE_")) {
        command.env_remove(name);
    }
    command.args(arguments).current_dir(folder).env("CARGO_TARGET_DIR", shared_target());
    // Optimising oracle-core would take longer than these small suites spend in it.
    command.env("CARGO_PROFILE_ORACLE_OPT_LEVEL", "0");
    // What the developer has trusted plays no part.
    command.envs(
        ["XDG_CONFIG_HOME", "LOCALAPPDATA"].map(|name| (name, folder.join("target/settings"))),
    );
    command.env("CARGO_NET_OFFLINE", "true").env("RUST_BACKTRACE", "0");
    command
}

pub fn oracle_in(folder: &Path, arguments: &[&str]) -> Command {
    command_in(folder, cli(), arguments)
}
