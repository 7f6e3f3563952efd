//! The file in which rustc tells cargo what a crate was made from.

use std::path::{Path, PathBuf};
use std::{env, fs};

use cargo_metadata::Artifact;

use crate::error::{Error, Result};

pub struct DepInfo {
    path: PathBuf,
    text: String,
}

pub fn catalog_beside(dep_info: &Path) -> PathBuf {
    dep_info.with_extension("mutants.json")
}

impl DepInfo {
    /// The path of the one that rustc wrote with an artifact.
    pub fn find(artifact: &Artifact) -> Option<PathBuf> {
        let places = artifact.filenames.iter().filter_map(|file| {
            let (folder, stem) = (file.parent()?.as_std_path(), file.file_stem()?);
            let is_prefixed = artifact.executable.is_none() && file.extension() != Some("dll");
            let name =
                format!("{}.d", stem.strip_prefix("lib").filter(|_| is_prefixed).unwrap_or(stem));
            // Cargo may give a link to it, one folder up.
            Some([folder.join("deps").join(&name), folder.join(name)])
        });
        places.flatten().find(|path| path.exists())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).map_err(Error::io("read", path))?;
        Ok(Self { path: path.to_owned(), text })
    }

    /// Makes cargo rebuild the crate when the variable is set, unset or changed.
    pub fn add_variable(&mut self, name: &str) {
        let value = env::var(name).map(|value| format!("={}", value.replace('\\', r"\\")));
        self.text += &format!("\n# env-dep:{name}{}\n", value.unwrap_or_default());
    }

    pub fn replace_folder(&mut self, old: &Path, new: &Path) {
        let escaped = |folder: &Path| folder.join("").to_string_lossy().replace(' ', r"\ ");
        self.text = self.text.replace(&escaped(old), &escaped(new));
    }

    /// The files that rustc read. Each has an empty rule.
    pub fn sources(&self) -> impl Iterator<Item = PathBuf> {
        let lines = self.text.lines().filter(|line| !line.starts_with("# "));
        let rules = lines.filter_map(|line| line.strip_suffix(':'));
        rules.map(|file| file.replace(r"\ ", " ").into())
    }

    pub fn write(&self) -> Result<()> {
        fs::write(&self.path, &self.text).map_err(Error::io("write", &self.path))
    }
}
