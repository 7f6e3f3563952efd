//! Where a suite is declared, and the id, folder and command that follow from it.
//!
//! Only compile-time facts go into an id, so it is the same in any profile and under any runner.

use std::env;
use std::path::{Path, PathBuf};

use super::features::Features;
use crate::vecs::CollectVec;

#[derive(Debug, Default)]
pub struct Site<'a> {
    pub package: Option<&'a str>,
    pub manifest_dir: Option<&'a str>,
    /// Cargo sets this for binaries and examples.
    pub binary: Option<&'a str>,
    /// Cargo sets this for integration tests and benchmarks.
    pub test_folder: Option<&'a str>,
    pub debug_assertions: bool,
    pub features: Features<'a>,
    pub file: &'static str,
    pub line: u32,
    /// Its tokens, or nothing for a suite from the builder.
    pub source: &'static str,
    /// The module that holds the suite's item, or nothing for a suite from the builder.
    pub module_path: &'a str,
    pub name: &'a str,
    pub is_module: bool,
    pub is_ignored: bool,
    pub should_panic: bool,
}

impl Site<'_> {
    /// The crate, and the modules inside it.
    fn path(&self) -> (&str, Vec<&str>) {
        let mut segments = self.module_path.split("::");
        let krate = segments.next().unwrap_or_default();
        let mut modules = segments.collect_vec();
        if self.is_module {
            // `module_path!()` was expanded inside the suite's own module.
            modules.pop();
        }
        (krate, modules)
    }

    /// `package.target.module.name`, which is safe as a file name and in a shell.
    pub(crate) fn id(&self) -> String {
        let (krate, modules) = self.path();
        let target = match (self.binary.is_some(), self.test_folder.is_some()) {
            _ if krate.is_empty() => {
                self.file.trim_end_matches(".rs").replace(['/', '\\', '.'], "-")
            }
            (true, _) if self.is_in("examples") => format!("example-{krate}"),
            (true, _) => format!("bin-{krate}"),
            (_, true) if self.is_in("benches") => format!("bench-{krate}"),
            (_, true) => format!("test-{krate}"),
            _ => "lib".to_owned(),
        };
        // A module and a function may share a name.
        let name = format!("{}{}", if self.is_module { "mod-" } else { "" }, self.name);
        let mut parts = vec![self.package.unwrap_or("crate"), &target];
        parts.extend(modules);
        parts.push(&name);
        let id = parts.join(".").replace("r#", "");
        id.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "-")
    }

    /// Whether the source file is under this folder of its package.
    fn is_in(&self, folder: &str) -> bool {
        self.file_in_package().starts_with(folder)
    }

    /// `file!()` is relative to the workspace, which may lie above the package.
    fn file_in_package(&self) -> &Path {
        let file = Path::new(self.file);
        let root = Path::new(self.manifest_dir.unwrap_or_default());
        let mut package = file.ancestors().skip(1).filter(|folder| root.ends_with(folder));
        package.next().and_then(|folder| file.strip_prefix(folder).ok()).unwrap_or(file)
    }

    /// The package root. The runner's word wins, since a test binary may have been moved.
    pub(crate) fn root(&self) -> PathBuf {
        let is_running = env::var("CARGO_PKG_NAME").ok().as_deref() == self.package;
        let now = env::var_os("CARGO_MANIFEST_DIR").filter(|_| is_running);
        now.map_or_else(|| self.manifest_dir.unwrap_or(".").into(), PathBuf::from)
    }

    pub(crate) fn command(&self) -> String {
        let mut command = "cargo test".to_owned();
        if let Some(package) = self.package {
            command += &format!(" -p {package}");
        }
        if !self.debug_assertions {
            command += " --release";
        }
        command += &self.features.flags();
        let (krate, mut modules) = self.path();
        if krate.is_empty() {
            return command;
        }
        // A target's name may have dashes where its crate's has underscores; the path shows which.
        let mut stems =
            self.file_in_package().iter().filter_map(|part| Path::new(part).file_stem()?.to_str());
        let target = stems.find(|stem| stem.replace('-', "_") == krate);
        command += &match (self.binary, self.test_folder.is_some(), target) {
            (Some(name), ..) if self.is_in("examples") => format!(" --example {name}"),
            (Some(name), ..) => format!(" --bin {name}"),
            (_, true, _) if self.is_in("benches") => " --benches".to_owned(),
            (_, true, Some(target)) => format!(" --test {target}"),
            (_, true, None) => " --tests".to_owned(),
            _ => " --lib".to_owned(),
        };
        let test = match self.is_module {
            true => format!("{}::oracle", self.name),
            false => format!("{}_oracle", self.name.trim_start_matches("r#").to_lowercase()),
        };
        modules.push(&test);
        let ignored = if self.is_ignored { " --include-ignored" } else { "" };
        format!("{command} -- --exact {}{ignored}", modules.join("::"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEST: Site = Site {
        package: Some("my-pkg"),
        manifest_dir: Some("/repo/examples/my-pkg"),
        binary: None,
        test_folder: Some("/repo/target/tmp"),
        debug_assertions: true,
        features: Features { enabled: &[], has_default: false },
        file: "examples/my-pkg/tests/my-pkg.rs",
        line: 1,
        source: "",
        module_path: "my_pkg::r#type",
        name: "sum",
        is_module: false,
        is_ignored: false,
        should_panic: false,
    };

    #[test]
    fn one_name_in_different_places_gives_different_ids() {
        let sites = [
            TEST,
            Site { test_folder: None, file: "examples/my-pkg/src/lib.rs", ..TEST },
            Site { binary: Some("my-pkg"), file: "examples/my-pkg/src/main.rs", ..TEST },
            Site { binary: Some("my-pkg"), file: "examples/my-pkg/examples/my_pkg.rs", ..TEST },
            Site { is_module: true, module_path: "my_pkg::r#type::sum", ..TEST },
        ];
        assert_eq!(
            sites.map(|site| site.id()),
            [
                "my-pkg.test-my_pkg.type.sum",
                "my-pkg.lib.type.sum",
                "my-pkg.bin-my_pkg.type.sum",
                "my-pkg.example-my_pkg.type.sum",
                "my-pkg.test-my_pkg.type.mod-sum",
            ]
        );
    }

    #[test]
    fn the_command_names_the_target_as_cargo_does() {
        assert_eq!(
            Site { debug_assertions: false, ..TEST }.command(),
            "cargo test -p my-pkg --release --test my-pkg -- --exact r#type::sum_oracle"
        );
    }
}
