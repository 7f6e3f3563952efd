//! The features that a suite's test was built with, without which it may not exist.

use std::{env, fs};

use serde_json::Value;

use crate::vecs::CollectVec;

#[derive(Debug, Default)]
pub struct Features<'a> {
    pub enabled: &'a [&'a str],
    /// The package has a feature named `default`.
    pub has_default: bool,
}

impl Features<'_> {
    /// No macro sees a suite from the builder, so cargo's record of this program has to say.
    pub(crate) fn of_this_program(package: &str) -> Option<(Vec<String>, bool)> {
        let program = env::current_exe().ok()?;
        let (folder, hash) =
            (program.parent()?, program.file_stem()?.to_str()?.rsplit('-').next()?);
        let records = folder.with_file_name(".fingerprint").join(format!("{package}-{hash}"));
        let mut files = fs::read_dir(records).ok()?.flatten().map(|entry| entry.path());
        let file = files.find(|path| path.extension().is_some_and(|it| it == "json"))?;
        let record: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let list = |name: &str| serde_json::from_str::<Vec<String>>(record[name].as_str()?).ok();
        let has_default = list("declared_features")?.iter().any(|name| name == "default");
        Some((list("features")?, has_default))
    }

    /// The flags that make cargo choose the same, each after a space.
    pub(super) fn flags(&self) -> String {
        let named = self.enabled.iter().copied().filter(|name| *name != "default").collect_vec();
        let lacks_default = self.has_default && named.len() == self.enabled.len();
        let mut flags = String::from(if lacks_default { " --no-default-features" } else { "" });
        if !named.is_empty() {
            flags += &format!(" --features {}", named.join(","));
        }
        flags
    }
}
