//! Reading a file that may be missing or huge, and temporary folders.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tempfile::TempDir;

use crate::error::{BadFile, Error};

pub fn read(path: &Path, max_mebibytes: u64) -> Result<Vec<u8>, BadFile> {
    let (file, most, mut bytes) = (File::open(path)?, max_mebibytes << 20, Vec::new());
    // A pipe has no size.
    if file.metadata()?.len() > most || file.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        return Err(BadFile::TooLarge(match max_mebibytes {
            ..1024 => format!("{max_mebibytes} MiB"),
            _ => format!("{} GiB", max_mebibytes >> 10),
        }));
    }
    Ok(bytes)
}

pub fn read_if_there(path: &Path, max_mebibytes: u64) -> Result<Option<Vec<u8>>, BadFile> {
    match read(path, max_mebibytes) {
        Err(BadFile::Io(error)) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some),
    }
}

pub fn temporary_folder() -> Result<TempDir, Error> {
    tempfile::tempdir().map_err(Error::io("create a folder in", std::env::temp_dir()))
}
