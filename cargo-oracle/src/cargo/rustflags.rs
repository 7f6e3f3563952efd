//! The flags that cargo gives the compiler, for a build that can't take them from cargo's settings.
//!
//! Cargo joins the flags that it finds in every folder above its own. A copy under `target/` would
//! get the project's twice, and a copy elsewhere would miss those from above the project.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use cargo_config2::{Config, Walk};
use oracle_core::__cli::write_atomically;

use super::{Selection, Toolchain, Workspace, invoke, read_manifest};
use crate::error::{Error, Result};
use crate::system::digest::digest;

const PLAIN: &str = "RUSTFLAGS";
/// It hides the plain one, and has `SEPARATOR` between its flags.
const ENCODED: &str = "CARGO_ENCODED_RUSTFLAGS";
const SEPARATOR: &str = "\x1f";

#[derive(Default)]
pub struct Rustflags(pub(super) Vec<String>);

impl Rustflags {
    /// As in the current folder if that is in the workspace, and otherwise as in its root.
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let here = env::current_dir().ok().filter(|here| here.starts_with(&workspace.root));
        let folder = here.as_deref().unwrap_or(&workspace.root);
        // cargo-config2 does not read the files that a file includes.
        if Walk::new(folder).any(|it| read_manifest(&it).is_ok_and(|it| it.contains_key("include")))
        {
            return Self::ask_cargo(folder);
        }
        let target = &*Toolchain::find()?.target;
        let flags = Config::load_with_cwd(folder).and_then(|config| config.rustflags(target));
        let unreadable = |error| Error::Usage(format!("cannot read cargo's settings: {error}"));
        Ok(Self(flags.map_err(unreadable)?.unwrap_or_default().flags))
    }

    /// Cargo tells only a build script.
    fn ask_cargo(folder: &Path) -> Result<Self> {
        let package =
            tempfile::tempdir().map_err(Error::io("create a folder in", env::temp_dir()))?;
        let script = format!(
            r#"fn main() {{ println!("cargo:rustc-env=FLAGS={{}}", std::env::var("{ENCODED}").unwrap()) }}"#
        );
        let manifest =
            "package = { name = 'flags', edition = '2021' }\nlib.path = 'lib.rs'\n[workspace]";
        for (name, text) in [("Cargo.toml", manifest), ("build.rs", &script), ("lib.rs", "")] {
            let path = package.path().join(name);
            fs::write(&path, text).map_err(Error::io("write", &path))?;
        }
        let manifest_path = Some(package.path().join("Cargo.toml"));
        let selection = Selection { manifest_path, offline: true, ..Selection::default() };
        let mut command = invoke::command("check", &selection);
        command.arg("--message-format=json").current_dir(folder);
        command.envs(invoke::OUTPUTS.map(|name| (name, package.path().join("target"))));
        let said = invoke::build(&mut command)?.scripts.into_iter().flat_map(|script| script.env);
        let said: String = said.map(|(_, flags)| flags).collect();
        Ok(Self(said.split_terminator(SEPARATOR).map(Into::into).collect()))
    }

    /// For a command that builds a copy. The plain variable is used where it can be, so that a
    /// script which sets its own is still heeded.
    pub fn pass(&self, command: &mut Command) {
        if self.0.iter().any(|flag| !is_one_word(flag)) {
            command.env(ENCODED, self.0.join(SEPARATOR));
        } else if !self.0.is_empty() {
            command.env(PLAIN, self.0.join(" "));
        }
    }

    /// For a tool that adds to the plain variable. A flag with a space goes in a file in `folder`,
    /// which rustc reads in its place.
    pub(super) fn pass_plainly(&self, command: &mut Command, folder: &Path) -> Result<()> {
        let has_no_space = is_one_word(&folder.to_string_lossy());
        let folder = if has_no_space { folder.to_owned() } else { env::temp_dir() };
        let mut words = self.0.clone();
        for word in words.iter_mut().filter(|flag| !is_one_word(flag)) {
            // Named for its flag, so that cargo sees a change.
            let path = folder.join(format!("rustflag-{:016x}", digest([word.as_str()])));
            write_atomically(&path, &format!("{word}\n")).map_err(Error::io("write", &path))?;
            *word = format!("@{}", path.display());
        }
        command.env(PLAIN, words.join(" ")).env_remove(ENCODED);
        Ok(())
    }
}

fn is_one_word(flag: &str) -> bool {
    !flag.is_empty() && !flag.contains(char::is_whitespace)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::system::process::tool;

    #[test]
    fn a_flag_with_a_space_survives_the_plain_variable() {
        let (folder, mut shell) = (tempfile::tempdir().unwrap(), Command::new("sh"));
        let flags = Rustflags(["--cfg", "words=\"a b\""].map(String::from).into());
        flags.pass_plainly(&mut shell, folder.path()).unwrap();
        let printed =
            tool::run_tool(shell.args(["-c", "rustc $RUSTFLAGS --print cfg"])).unwrap().stdout;
        assert!(String::from_utf8(printed).unwrap().contains("words=\"a b\""));
    }
}
