//! `cargo oracle trust`.

use std::path::{self, PathBuf};

use clap::Args;

use crate::cargo::{Selection, Workspace};
use crate::error::{Error, Result};
use crate::system::platform::resolve_links;
use crate::system::progress::say;
use crate::system::trust::Trusted;

const MORE: &str = "\
`diff` and `mutants` call your functions with made-up arguments, and `critique` runs
code that a model wrote. They do so in a sandbox, and Windows has none. In a trusted
folder they go ahead without one, so that code can do whatever you can, such as delete
files. Where there is a sandbox, it is still used.

The list is kept with your own settings, outside the project.";

#[derive(Args)]
#[command(after_help = MORE)]
pub struct Trust {
    /// The folder, with all the projects in it [default: this workspace]
    folder: Option<PathBuf>,
    /// Take it off the list
    #[arg(long)]
    revoke: bool,
}

impl Trust {
    pub fn run(self) -> Result<bool> {
        let folder = match self.folder {
            Some(folder) => folder,
            None => Workspace::load(&Selection::default())?.root,
        };
        // One that is gone can still be revoked.
        let real = resolve_links(&folder)
            .or_else(|error| if self.revoke { path::absolute(&folder) } else { Err(error) });
        let folder = real.map_err(|why| Error::Usage(format!("{}: {why}", folder.display())))?;
        let (mut trusted, shown) = (Trusted::read()?, folder.display());
        if folder.to_str().is_none_or(|name| name.contains(['\n', '\r'])) {
            return Err(Error::Usage(format!("{folder:?} has a name that can't be listed")));
        }
        trusted.folders.retain(|other| *other != folder);
        trusted.folders.extend((!self.revoke).then(|| folder.clone()));
        trusted.write()?;
        match trusted.around(&folder) {
            Some(outer) if self.revoke => {
                let outer = outer.display();
                return Err(Error::Usage(format!("{shown} lies in {outer}; revoke that too")));
            }
            Some(_) => say(&format!(
                "where there is no sandbox, code in {shown} may now run without one; that is noted in {}",
                trusted.file.display()
            )),
            None => say(&format!("{shown} is not trusted")),
        }
        Ok(true)
    }
}
