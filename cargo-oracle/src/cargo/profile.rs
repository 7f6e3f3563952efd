//! Settings of a profile for one package, beside those that the user has for it.

use std::env;

use cargo_config2::Walk;
use cargo_metadata::Package;
use toml::{Table, Value};

use super::included::includes;
use super::manifest::read_manifest;
use super::workspace::{Workspace, spec_matches};
use crate::error::{Error, Result};
use crate::system::paths::normalize;

/// The `[profile]` tables of cargo's settings and of the manifest.
pub(super) struct Profiles(Vec<Value>);

impl Profiles {
    pub fn read(workspace: &Workspace) -> Result<Self> {
        let here = env::current_dir().map_err(Error::io("find", "."))?;
        let mut files: Vec<_> =
            Walk::new(&here).chain([workspace.root.join("Cargo.toml")]).collect();
        let (mut tables, mut next) = (Vec::new(), 0);
        while let Some(path) = files.get(next).cloned() {
            let mut table = if path.exists() { read_manifest(&path)? } else { Table::new() };
            for included in includes(&table).map(|it| normalize(&path.with_file_name(it))) {
                files.extend((!files.contains(&included)).then_some(included));
            }
            tables.extend(table.remove("profile"));
            next += 1;
        }
        Ok(Self(tables))
    }

    /// The start of a flag that sets a key for `package`. Cargo refuses two tables for one package,
    /// also from a profile that is inherited, so this spells it as the user has.
    pub fn flag(&self, profile: &str, package: &Package) -> String {
        let is_its = |spec: &&String| {
            let spec = spec.rsplit(['#', '/']).next().unwrap_or_default().replace(':', "@");
            spec != "*" && spec_matches(&spec, package)
        };
        let own = format!("{}@{}", package.name, package.version);
        let spec = self.specs(profile).find(is_its).unwrap_or(&own);
        format!("--config=profile.{profile}.package.'{spec}'")
    }

    fn specs<'a>(&'a self, profile: &'a str) -> impl Iterator<Item = &'a String> {
        let tables = |name: &'a str| self.0.iter().filter_map(move |all| all.get(name));
        let parent = move |name: &&'a str| match *name {
            "test" => Some("dev"),
            "bench" => Some("release"),
            "oracle" => Some("test"),
            name => tables(name).find_map(|it| it.get("inherits")?.as_str()),
        };
        // Cargo reports a loop itself.
        let all = std::iter::successors(Some(profile), parent).take(16).flat_map(tables);
        all.filter_map(|it| it.get("package")?.as_table()).flat_map(Table::keys)
    }
}
