//! Finds the file of a `mod` declaration by the compiler's rules.

use std::path::{Path, PathBuf};

use syn::ext::IdentExt;
use syn::{Expr, ExprLit, ItemMod, Lit, Meta};

use super::Cfg;

pub struct Module {
    pub path: PathBuf,
    pub folders: Folders,
}

/// Where the modules declared at some place are looked for.
#[derive(Clone)]
pub struct Folders {
    by_name: PathBuf,
    by_path_attribute: PathBuf,
}

impl Module {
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
        Self::single(self.explicit(module, cfg).unwrap_or_else(|| self.named(module)))
    }

    /// The file of `mod name;`.
    pub fn locate(&self, module: &ItemMod, cfg: &Cfg) -> Module {
        if let Some(path) = self.explicit(module, cfg) {
            return Module::owning_its_folder(path);
        }
        let folder = self.named(module);
        let path = folder.with_extension("rs");
        if !path.exists() {
            return Module::owning_its_folder(folder.join("mod.rs"));
        }
        Module { path, folders: Self { by_name: folder, by_path_attribute: self.by_name.clone() } }
    }

    fn named(&self, module: &ItemMod) -> PathBuf {
        self.by_name.join(module.ident.unraw().to_string())
    }

    fn explicit(&self, module: &ItemMod, cfg: &Cfg) -> Option<PathBuf> {
        cfg.expand(&module.attrs).into_iter().find_map(|meta| match meta {
            Meta::NameValue(pair) if pair.path.is_ident("path") => match pair.value {
                Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) => {
                    Some(self.by_path_attribute.join(path.value()))
                }
                _ => None,
            },
            _ => None,
        })
    }
}
