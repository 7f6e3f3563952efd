//! The folders whose code the user lets run uncontained where there is no sandbox.
//!
//! The list is among the user's own settings, so no project can bring it along.

use std::path::{Path, PathBuf};

use oracle_core::__cli::{decode_text, write_atomically};

use super::files::read_if_there;
use super::platform::{resolve_links, settings_folder};
use crate::error::{BadFile, Error, Result};

const HEADER: &str = "# `cargo oracle trust` writes this file. Each line is a folder.\n";

pub struct Trusted {
    pub file: PathBuf,
    pub folders: Vec<PathBuf>,
}

impl Trusted {
    pub fn read() -> Result<Self> {
        let homeless = || Error::Usage("there is no folder for the user's settings".into());
        let file = settings_folder().ok_or_else(homeless)?.join("cargo-oracle").join("trusted");
        let text = read_if_there(&file, 1)
            .and_then(|bytes| decode_text(&bytes.unwrap_or_default()).map_err(BadFile::from));
        let text = text.map_err(|why| why.at(&file))?;
        let folders = text.lines().map(PathBuf::from).filter(|it| it.is_absolute()).collect();
        Ok(Self { file, folders })
    }

    pub fn write(&self) -> Result<()> {
        let lines: String = self.folders.iter().map(|it| format!("{}\n", it.display())).collect();
        write_atomically(&self.file, &(HEADER.to_owned() + &lines))
            .map_err(Error::io("write", &self.file))
    }

    /// The listed folder that this one is or lies in. It must have no links.
    pub fn around(&self, folder: &Path) -> Option<&PathBuf> {
        self.folders.iter().find(|trusted| folder.starts_with(trusted))
    }
}

/// A list that can't be read allows nothing, and `cargo oracle trust` says what is wrong with it.
pub fn covers(root: &Path) -> bool {
    let (Ok(trusted), Ok(root)) = (Trusted::read(), resolve_links(root)) else { return false };
    trusted.around(&root).is_some()
}
