//! The standard that a quality critic judges by: the project's classes of finding.

use std::collections::BTreeMap;
use std::path::Path;

use oracle_core::__cli::write_atomically;
use serde::Deserialize;
use toml_edit::DocumentMut;

use crate::error::{BadFile, Error, Result};
use crate::mutation::lasting;
use crate::project::toml_file::TomlFile;

/// It stands in until the project has a file of its own, which starts as a copy of it.
const BUILT_IN: &str = include_str!("catalogue.toml");

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    #[allow(dead_code, reason = "`TomlFile` reads it")]
    version: Option<u64>,
    /// Each name, with what to look for.
    pub classes: BTreeMap<String, String>,
    /// With its comments and layout.
    #[serde(skip)]
    document: DocumentMut,
}

impl TomlFile for Catalogue {
    const NAME: &'static str = lasting::CATALOGUE;

    fn validate(&mut self, text: &str) -> Result<(), BadFile> {
        self.document = text.parse().map_err(|why| BadFile::Invalid(format!("{why}")))?;
        Err(BadFile::Invalid(match self.classes.iter().find(|(_, text)| text.trim().is_empty()) {
            Some((name, _)) => format!("the class `{name}` is empty; say what to look for"),
            None if self.classes.is_empty() => {
                "it has no class; add one, or delete the file to have the usual ones".into()
            }
            None => return Ok(()),
        }))
    }
}

impl Catalogue {
    pub fn of(root: &Path) -> Result<Self> {
        let built_in = || Self::from_bytes(BUILT_IN.into()).expect("it is tested");
        Ok(Self::load(root)?.unwrap_or_else(built_in))
    }

    /// Adds a class, or a sentence to one that is there. False if it says that already.
    pub fn learn(root: &Path, class: &str, lesson: &str) -> Result<bool> {
        let Self { mut classes, mut document, .. } = Self::of(root)?;
        let known = classes.remove(class).unwrap_or_default();
        if known.contains(lesson) {
            return Ok(false);
        }
        let path = root.join(Self::NAME);
        document["classes"][class] = toml_edit::value(format!("{known} {lesson}").trim());
        write_atomically(&path, &document.to_string()).map_err(Error::io("write", &path))?;
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_version_1_loads() {
        let bytes = include_bytes!("../../../tests/fixtures/v1/oracle-catalogue.toml");
        assert!(Catalogue::from_bytes(bytes.into()).unwrap().classes["leap-days"].contains("29"));
        assert!(
            Catalogue::from_bytes("[classes]".into()).unwrap_err().to_string().contains("no class")
        );
    }

    #[test]
    fn a_lesson_joins_the_usual_classes_once() {
        let root = tempfile::tempdir().unwrap();
        let learn = |class| Catalogue::learn(root.path(), class, "Try \"29\"\nFebruary.").unwrap();
        assert_eq!([learn("leap days"), learn("leap days"), learn("load")], [true, false, true]);
        let classes = Catalogue::of(root.path()).unwrap().classes;
        assert_eq!((classes.len(), &*classes["leap days"]), (13, "Try \"29\"\nFebruary."));
        assert!(classes["load"].starts_with("Time") && classes["load"].ends_with("February."));
    }
}
