//! Finds the file of a `mod` declaration by the compiler's rules.

use std::path::{Path, PathBuf};

use syn::ext::IdentExt;
use syn::{Expr, ExprLit, ItemMod, Lit, Meta};

use super::Cfg;

pub struct ModuleFile {
    pub path: PathBuf,
    pub folders: Folders,
}

/// Where the modules declared at some place are looked for.
#[derive(Clone)]
pub struct Folders {
    by_name: PathBuf,
    by_path_attribute: PathBuf,
}

impl ModuleFile {
    /// A crate's root, a `mod.rs`, or a file named by `#[path]`.
    pub fn owning_its_folder(path: PathBuf) -> Self {
        Self { folders: Folders::single(path.parent().unwrap_or(Path::new("")).to_owned()), path }
    }
}

impl Folders {
    fn single(folder: PathBuf) -> Self {
        Self { by_name: folder.clone(), by_path_attribute: folder }
    }

    /// Those for the inside of `mod name { … }`.
    pub fn inside(&self, module: &ItemMod, cfg: &Cfg) -> Self {
        self.of_body(&module.ident.unraw().to_string(), explicit(module, cfg).as_deref())
    }

    /// The file of `mod name;`.
    pub fn locate(&self, module: &ItemMod, cfg: &Cfg) -> ModuleFile {
        self.file_of(&module.ident.unraw().to_string(), explicit(module, cfg).as_deref())
    }

    pub fn of_body(&self, name: &str, path: Option<&str>) -> Self {
        Self::single(path.map_or(self.by_name.join(name), |it| self.by_path_attribute.join(it)))
    }

    pub fn file_of(&self, name: &str, path: Option<&str>) -> ModuleFile {
        if let Some(path) = path {
            return ModuleFile::owning_its_folder(self.by_path_attribute.join(path));
        }
        let folder = self.by_name.join(name);
        let path = folder.with_extension("rs");
        if !path.exists() {
            return ModuleFile::owning_its_folder(folder.join("mod.rs"));
        }
        ModuleFile {
            path,
            folders: Self { by_name: folder, by_path_attribute: self.by_name.clone() },
        }
    }
}

fn explicit(module: &ItemMod, cfg: &Cfg) -> Option<String> {
    cfg.expand(&module.attrs).iter().find_map(path_attribute)
}

pub fn path_attribute(meta: &Meta) -> Option<String> {
    match &meta.require_name_value().ok().filter(|it| it.path.is_ident("path"))?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) => Some(path.value()),
        _ => None,
    }
}
