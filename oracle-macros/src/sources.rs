//! Embeds the library's files, for the CLI to carry.

use std::path::{Path, PathBuf};
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;

/// The manifest and sources of the calling crate and of this one, each as `(package, path, bytes)`.
pub fn embed() -> TokenStream {
    let caller = env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it");
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut entries = Vec::new();
    for (package, root) in [("oracle-core", Path::new(&caller)), ("oracle-macros", own)] {
        for file in [root.join("Cargo.toml")].into_iter().chain(files(&root.join("src"))) {
            let path = file.strip_prefix(root).unwrap_or(&file).to_string_lossy();
            let file = file.to_string_lossy();
            entries.push(quote!((#package, #path, include_bytes!(#file))));
        }
    }
    quote!(&[#(#entries),*])
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the crate's sources are there").flatten();
    let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<_> = shown.map(|entry| entry.path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] })
        .collect()
}
