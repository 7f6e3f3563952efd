//! The compiler that cargo would use here, as the user has configured it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use cargo_config2::{Config, EnvConfigValue, Walk};

use super::included::{self, Variable};
use super::once;
use crate::error::{Error, Result};
use crate::source::cfg::{CfgOptions, DEBUG};
use crate::system::digest::digest;
use crate::system::process::tool;

pub struct Toolchain {
    rustc: PathBuf,
    pub(super) rustdoc: PathBuf,
    /// All that `rustc -vV` says.
    pub(super) version: String,
    /// The folder of the standard library's dynamic libraries, and the options of `cfg`.
    printed: OnceLock<(PathBuf, CfgOptions)>,
    /// The user's own wrapper, such as sccache.
    pub wrapper: Option<PathBuf>,
    pub target: String,
    pub rustflags: Vec<String>,
    /// The `[env]` table, less what the environment overrides.
    pub env: Vec<(String, OsString)>,
}

impl Toolchain {
    /// It is looked for once, since that starts rustc.
    pub fn find() -> Result<&'static Self> {
        static FOUND: OnceLock<Toolchain> = OnceLock::new();
        once(&FOUND, Self::look)
    }

    fn look() -> Result<Self> {
        let unreadable = |error| Error::Usage(format!("cannot read cargo's settings: {error}"));
        let config = Config::load().map_err(unreadable)?;
        let rustc = config.build.rustc.clone().unwrap_or_else(|| "rustc".into());
        let version = ask(Command::new(&rustc).arg("-vV"))?;
        let configured = config.build_target_for_cli(None::<&str>).map_err(unreadable)?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: ")).map(Into::into);
        let target = configured.into_iter().chain(host).next();
        let target =
            target.ok_or_else(|| Error::Build(format!("{} names no host", rustc.display())))?;
        let rustflags = config.rustflags(&*target).map_err(unreadable)?.unwrap_or_default().flags;
        let included = included::variables(Walk::new(config.current_dir()))?;
        let variable =
            |entry: EnvConfigValue| Variable { value: entry.value, is_forced: entry.force };
        let own = config.env.into_iter().map(|(name, entry)| (name, variable(entry)));
        let mut env: BTreeMap<_, _> = own.chain(included).collect();
        env.retain(|name, entry| entry.is_forced || std::env::var_os(name).is_none());
        Ok(Self {
            rustdoc: config.build.rustdoc.unwrap_or_else(|| rustc.with_file_name("rustdoc")),
            rustc,
            version,
            printed: OnceLock::new(),
            wrapper: config.build.rustc_wrapper.filter(|path| !path.as_os_str().is_empty()),
            target,
            rustflags,
            env: env.into_iter().map(|(name, entry)| (name, entry.value)).collect(),
        })
    }

    /// The compiler's version, target and flags.
    pub fn facts(&self) -> BTreeMap<String, String> {
        let facts = [
            ("rustc", self.version.lines().next().unwrap_or_default()),
            ("target", &self.target),
            ("rustflags", &self.rustflags.join(" ")),
        ];
        facts.map(|(name, value)| (name.to_owned(), value.to_owned())).into()
    }

    /// The options that this build's target and flags set in any profile.
    pub fn cfg(&self) -> Result<&CfgOptions> {
        Ok(&self.printed()?.1)
    }

    /// Those of another target, with no flags.
    pub fn cfg_of(&self, target: &str) -> Result<CfgOptions> {
        Ok(self.print(target, &[])?.1)
    }

    pub(super) fn library_dir(&self) -> Result<&Path> {
        Ok(&self.printed()?.0)
    }

    fn printed(&self) -> Result<&(PathBuf, CfgOptions)> {
        once(&self.printed, || self.print(&self.target, &self.rustflags))
    }

    fn print(&self, target: &str, flags: &[String]) -> Result<(PathBuf, CfgOptions)> {
        let mut rustc = Command::new(&self.rustc);
        rustc.args(["--print=target-libdir", "--print=cfg", "--target", target]).args(flags);
        let printed = ask(&mut rustc)?;
        let mut lines = printed.lines();
        let folder = lines.next().unwrap_or_default().into();
        Ok((folder, lines.filter(|it| *it != DEBUG).map(str::to_owned).collect()))
    }

    pub(super) fn build_switch(&self, parent: &Path) -> Result<PathBuf> {
        self.build_own(parent, "oracle_switch", &oracle_switch::SOURCES, &["-Coverflow-checks=on"])
    }

    /// Compiles a crate of ours into a folder under `parent`, unless it is there already.
    pub(super) fn build_own(
        &self,
        parent: &Path,
        name: &str,
        sources: &[(&str, &str)],
        flags: &[&str],
    ) -> Result<PathBuf> {
        let texts = sources.iter().map(|(_, text)| text).chain(flags).copied();
        let key = digest(texts.chain([&*self.version, &self.target]));
        let folder = parent.join(format!("{key:016x}"));
        let library = folder.join(format!("lib{name}.rlib"));
        if library.exists() {
            return Ok(library);
        }
        fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
        for (name, text) in sources {
            let path = folder.join(name);
            fs::write(&path, text).map_err(Error::io("write", &path))?;
        }
        // Renamed once whole, so that a killed run leaves nothing that looks finished.
        let unfinished = folder.join("unfinished");
        let flags = [&["--crate-name", name, "-Cmetadata=cargo-oracle"], flags].concat();
        self.compile(&folder.join("lib.rs"), &unfinished, &flags)?;
        fs::rename(&unfinished, &library).map_err(Error::io("write", &library))?;
        Ok(library)
    }

    /// Whether its programs can guide a search by their coverage.
    pub(super) fn can_instrument(&self) -> bool {
        ["x86_64-", "aarch64-"].iter().any(|cpu| self.target.starts_with(cpu))
            && self.target.ends_with("-linux-gnu")
    }

    /// An optimised library of ours, with none of the user's flags.
    pub(super) fn compile(&self, root: &Path, output: &Path, flags: &[&str]) -> Result<()> {
        let mut rustc = Command::new(&self.rustc);
        rustc.args(["--target", &self.target, "--crate-type=rlib", "--edition=2024"]);
        ask(rustc.arg("-Copt-level=2").args(flags).arg(root).arg("-o").arg(output)).map(drop)
    }
}

fn ask(rustc: &mut Command) -> Result<String> {
    let output = tool::run_tool(rustc)?;
    if !output.success {
        let (rustc, said) = (rustc.get_program().display(), output.stderr.trim_end());
        return Err(Error::Build(format!("{rustc} failed:\n{said}")));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
