//! One version of a package's library or binary, and how it is configured.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::cargo::features::{self, Features};
use crate::cargo::{Selection, Toolchain, read_manifest};
use crate::error::Result;
use crate::source::cfg::{Cfg, with_features};
use crate::source::index::CrateIndex;

pub struct Library {
    pub package: String,
    pub root: PathBuf,
    /// Of those asked for, the ones that this version has, and all that they turn on.
    pub features: BTreeSet<String>,
    pub source: CrateIndex,
}

impl Library {
    /// `None` if the package has no library.
    pub fn read(package: &str, root: &Path, selection: &Selection) -> Result<Option<Self>> {
        let manifest = read_manifest(&root.join("Cargo.toml"))?;
        let path = manifest.get("lib").and_then(|lib| lib.get("path")?.as_str());
        let file = root.join(path.unwrap_or("src/lib.rs"));
        file.exists().then(|| Self::at(package, root, &file, selection)).transpose()
    }

    /// The crate whose root is `file`.
    pub fn at(package: &str, root: &Path, file: &Path, selection: &Selection) -> Result<Self> {
        let manifest = read_manifest(&root.join("Cargo.toml"))?;
        let features = features::selected(selection, package, &declared_features(&manifest));
        let cfg = Cfg::new(with_features(Toolchain::find()?.cfg()?, &features), false);
        let source = CrateIndex::read(file, &cfg)?;
        Ok(Self { package: package.to_owned(), root: root.to_owned(), features, source })
    }
}

/// As cargo's metadata has them, which there is none of for the old version.
fn declared_features(manifest: &toml::Table) -> Features {
    let table = manifest.get("features").and_then(|it| it.clone().try_into().ok());
    let mut declared: Features = table.unwrap_or_default();
    for (name, entry) in
        manifest.get("dependencies").and_then(|it| it.as_table()).into_iter().flatten()
    {
        let is_explicit =
            declared.values().flatten().any(|it| it.strip_prefix("dep:") == Some(name));
        if !is_explicit && entry.get("optional") == Some(&true.into()) {
            declared.entry(name.clone()).or_default();
        }
    }
    declared
}
