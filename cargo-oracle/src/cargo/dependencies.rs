//! The dependencies that the user's own builds have compiled, so that a copy need not do so again.
//!
//! Nothing of the workspace's own packages is taken: cargo could mistake it for the copy's. Cargo
//! still decides what is fresh, so if it lays its folder out in another way, only time is lost.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Built, Workspace, plain, read_manifest};
use crate::error::Result;
use crate::system::platform;
use crate::system::walk::walk;

/// Above this, copying is no saving.
const MAX_SIZE: u64 = 2 << 30;

pub struct Dependencies {
    /// Each file is in one of them.
    outputs: [PathBuf; 2],
    files: Vec<PathBuf>,
}

impl Dependencies {
    pub fn none(workspace: &Workspace) -> Self {
        Self { outputs: workspace.outputs().map(Path::to_owned), files: Vec::new() }
    }

    /// Those of the ordinary tests, which are built if they are not fresh.
    pub fn of(workspace: &Workspace) -> Result<Self> {
        if workspace.suite_holders()?.is_empty() {
            return Ok(Self::none(workspace));
        }
        let Built { artifacts, scripts } = plain::build(workspace)?;
        let built = artifacts.iter().filter(|artifact| !workspace.is_member(&artifact.package_id));
        let ran = scripts.iter().filter(|script| !workspace.is_member(&script.package_id));
        let outputs = built.flat_map(|it| &it.filenames).chain(ran.map(|it| &it.out_dir));
        // Each lies in `PROFILE/build/NAME/HASH/out/`, or before cargo 1.100, in
        // `PROFILE/deps/NAME-HASH.*` or `PROFILE/build/NAME-HASH/`.
        let units = outputs.map(|it| it.as_std_path()).filter_map(|it| {
            let whole = it.ancestors().take(3).find(|it| is_whole(it));
            whole.or_else(|| it.ancestors().take(2).find(|it| parts(it).is_some()))
        });
        let units: Vec<_> = units.collect();
        let mut dependencies = Self::none(workspace);
        dependencies.add(&units);
        Ok(dependencies)
    }

    /// Adds those of whatever build with mutants there has been.
    pub fn with_mutated(mut self, workspace: &Workspace) -> Self {
        let lock = read_manifest(&workspace.root.join("Cargo.lock")).unwrap_or_default();
        let locked = lock.get("package").and_then(toml::Value::as_array).into_iter().flatten();
        let mut names: BTreeSet<_> = locked.filter_map(|it| it.get("name")?.as_str()).collect();
        names.retain(|name| workspace.packages.iter().all(|member| *member.name != **name));
        // One profile's folder is for the host, and one for the target.
        let output = workspace.oracle_dir().join("build");
        let profiles = entries(&output).chain([output.clone()]).map(|it| it.join("oracle"));
        let mut units = Vec::new();
        for profile in profiles {
            let is_wanted = |it: &PathBuf| parts(it).is_some_and(|(name, _)| names.contains(name));
            units.extend(entries(&profile.join(".fingerprint")).filter(is_wanted));
            units.extend(names.iter().flat_map(|name| entries(&profile.join("build").join(name))));
        }
        self.add(&units.iter().map(PathBuf::as_path).collect::<Vec<_>>());
        self.files.extend(walk(&workspace.oracle_dir().join("switch"), &|_| true));
        self
    }

    /// Adds every file that has the hash of one of `units`, unless that is too much.
    fn add(&mut self, units: &[&Path]) {
        let (whole, units): (BTreeSet<&Path>, _) = units.iter().partition(|unit| is_whole(unit));
        let hashes: BTreeSet<_> = units.iter().filter_map(|unit| Some(parts(unit)?.1)).collect();
        let profiles: BTreeSet<_> = units.iter().filter_map(|it| it.ancestors().nth(2)).collect();
        let folders = profiles
            .iter()
            .flat_map(|it| ["deps", "build", ".fingerprint"].map(|name| it.join(name)));
        let mut files: Vec<_> = whole.iter().flat_map(|unit| walk(unit, &|_| true)).collect();
        for unit in folders.flat_map(|folder| entries(&folder)) {
            if parts(&unit).is_some_and(|(_, hash)| hashes.contains(hash)) {
                files.extend(if unit.is_dir() { walk(&unit, &|_| true) } else { vec![unit] });
            }
        }
        // These name the original's folders, and cargo does without them.
        files.retain(|file| {
            !file.ends_with("root-output") && file.extension().is_none_or(|it| it != "d")
        });
        if files.iter().flat_map(fs::metadata).map(|file| file.len()).sum::<u64>() <= MAX_SIZE {
            self.files.extend(files);
        }
    }

    /// Fills a target folder that does not exist yet.
    pub fn seed(&self, target_dir: &Path) {
        let copy = |file: &PathBuf| -> io::Result<()> {
            let inside = self.outputs.iter().filter_map(|output| file.strip_prefix(output).ok());
            let inside = inside.min_by_key(|path| path.as_os_str().len());
            let to = target_dir.join(inside.ok_or(io::ErrorKind::NotFound)?);
            fs::create_dir_all(to.parent().unwrap_or(target_dir))?;
            fs::copy(file, &to)?;
            platform::set_modified(&to, fs::metadata(file)?.modified()?)
        };
        if self.files.iter().try_for_each(copy).is_err() {
            let _ = fs::remove_dir_all(target_dir);
        }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Whether it is a folder with all of a unit's files.
fn is_whole(unit: &Path) -> bool {
    unit.file_name().and_then(|name| name.to_str()).is_some_and(is_hash)
}

/// The name and the hash.
fn parts(unit: &Path) -> Option<(&str, &str)> {
    unit.file_stem()?.to_str()?.rsplit_once('-').filter(|(_, hash)| is_hash(hash))
}

fn is_hash(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|it| it.is_ascii_hexdigit())
}
