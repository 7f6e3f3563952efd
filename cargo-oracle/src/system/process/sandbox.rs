//! Keeps code that is given made-up inputs, or has a bug planted in it, from doing harm.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use super::children::{self, Child};
use crate::system::platform;

#[derive(Clone, Debug)]
pub struct Sandbox {
    /// Folders and files. Nothing else can be changed. The first is for temporary files.
    writable: Vec<PathBuf>,
    /// Cargo and a linker are to run in it.
    builds: bool,
}

impl Sandbox {
    pub fn new(writable: Vec<PathBuf>) -> Self {
        Self { writable, builds: false }
    }

    /// Setting a file's mode or times does nothing, but for making it executable. A process has
    /// limits on its memory, and on the size of a file.
    pub fn for_building(writable: Vec<PathBuf>) -> Self {
        Self { writable, builds: true }
    }

    /// Why there can be no sandbox on this machine, if there can't.
    pub fn obstacle() -> Option<String> {
        platform::try_sandbox(false).err().map(|error| error.to_string())
    }

    /// The same, for one that is to build, which needs more.
    pub fn obstacle_to_building() -> Option<String> {
        platform::try_sandbox(true).err().map(|error| error.to_string())
    }

    pub fn temporary(&self) -> Option<&PathBuf> {
        self.writable.first()
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.envs(self.temporary().map(|folder| ("TMPDIR", folder)));
        platform::spawn_confined(&self.writable, self.builds, command, children::spawn)
    }
}
