//! Reading a versioned TOML file that people edit, save and merge.

use std::path::Path;

use oracle_core::__cli::decode_text;
use serde::de::DeserializeOwned;

use crate::error::{BadFile, Result};
use crate::system::files::read_if_there;

pub const MAX_MEBIBYTES: u64 = 64;

/// One kind of file, which lies in the workspace root.
pub trait TomlFile: DeserializeOwned {
    const NAME: &'static str;
    /// The newest that can be read. A file that gives none is of version 1.
    const VERSION: i64 = 1;
    const ON_CONFLICT: &'static str = "finish the merge";

    /// Finds what is wrong beyond the types. `text` is what it was read from.
    fn validate(&mut self, text: &str) -> Result<(), BadFile>;

    /// `None` if there is no such file.
    fn load(root: &Path) -> Result<Option<Self>> {
        let path = root.join(Self::NAME);
        let bytes = read_if_there(&path, MAX_MEBIBYTES).transpose();
        bytes.map(|bytes| Self::from_bytes(bytes?)).transpose().map_err(|why| why.at(&path))
    }

    fn from_bytes(bytes: Vec<u8>) -> Result<Self, BadFile> {
        let text = decode_text(&bytes)?.replace("\r\n", "\n");
        let is_marker = |line: &str| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>");
        if let Some(line) = text.lines().position(is_marker) {
            let cure = Self::ON_CONFLICT;
            return Err(BadFile::Invalid(format!(
                "line {} has a merge conflict marker; {cure}",
                line + 1
            )));
        }
        // Read apart, since a later version's keys would be unknown here.
        let table: toml::Table = text.parse().map_err(explained)?;
        match table.get("version").and_then(toml::Value::as_integer).unwrap_or(1) {
            version if version > Self::VERSION => Err(BadFile::Newer(version.to_string())),
            version if version < 1 => Err(BadFile::Invalid(format!(
                "`version` is {version}; set it to {}",
                Self::VERSION
            ))),
            _ => {
                let mut file: Self = toml::from_str(&text).map_err(explained)?;
                file.validate(&text).map(|()| file)
            }
        }
    }
}

/// With the nearest of the names that serde expected, if it met an unknown one.
fn explained(error: toml::de::Error) -> BadFile {
    let mut names = error.message().split('`').skip(1).step_by(2);
    let unknown = names.next().filter(|_| error.message().starts_with("unknown "));
    let help = match unknown.map(|unknown| nearest(unknown, names)) {
        Some(Some(near)) => format!("\nhelp: did you mean `{near}`?"),
        Some(None) => "\nhelp: if a later release added that, update cargo-oracle".to_owned(),
        None => String::new(),
    };
    BadFile::Toml { source: Box::new(error), help }
}

/// The one of `known` that `name` is probably a misspelling of.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = known.into_iter().map(|known| (strsim::jaro(&name.to_lowercase(), known), known));
    scored.filter(|it| it.0 > 0.7).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}
