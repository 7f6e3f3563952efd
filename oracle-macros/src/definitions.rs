//! The definitions of the types that a signature names, read from the package's source.
//!
//! That is how a struct crosses to C with no derive. What is written from a definition names every
//! field or variant, so the compiler refuses a wrong guess.

use std::path::{Path, PathBuf};
use std::{env, fs};

use syn::Item;

/// The struct, enum or alias that `path` most likely means: in this file, the one nearest to the suite.
pub fn find(path: &syn::Path) -> Option<Item> {
    let name = path.segments.last()?.ident.to_string();
    let site = proc_macro::is_available().then(proc_macro::Span::call_site)?;
    let here = site.local_file().and_then(|file| fs::read_to_string(file).ok());
    let near = here.map(|text| in_text(&text, &name)).unwrap_or_default();
    let near = near.into_iter().min_by_key(|(line, _)| match line.checked_sub(site.line()) {
        Some(after) => (true, after),
        None => (false, site.line() - line),
    });
    let elsewhere = || {
        let mut files = package_files();
        let is_named = |file: &PathBuf| {
            let is_segment = |part| {
                path.segments
                    .iter()
                    .any(|it| Path::new(part).file_stem() == Some(it.ident.to_string().as_ref()))
            };
            file.iter().rev().take(2).any(is_segment)
        };
        files.sort_by_key(|file| !is_named(file));
        files
            .iter()
            .find_map(|file| in_text(&fs::read_to_string(file).ok()?, &name).into_iter().next())
    };
    let is_local = path.segments.len() == 1
        || ["self", "super", "crate"].iter().any(|it| path.segments[0].ident == it);
    if is_local { near.or_else(elsewhere) } else { elsewhere().or(near) }.map(|(_, item)| item)
}

/// Each with its line. The file as a whole need not parse, since a suite may be a function with no body.
fn in_text(text: &str, name: &str) -> Vec<(usize, Item)> {
    let (mut found, mut start) = (Vec::new(), 0);
    for (number, line) in text.split_inclusive('\n').enumerate() {
        for keyword in ["struct", "enum", "type"] {
            let Some(at) = line.find(&format!("{keyword} {name}")) else { continue };
            let rest = &text[start + at..];
            let is_whole = !rest[keyword.len() + 1 + name.len()..]
                .starts_with(|it: char| it.is_alphanumeric() || it == '_');
            let ends = rest
                .match_indices(['}', ';'])
                .take(if is_whole && !line[..at].contains("//") { 256 } else { 0 });
            let item = ends.into_iter().find_map(|(end, _)| syn::parse_str(&rest[..=end]).ok());
            found.extend(item.map(|item| (number + 1, item)));
        }
        start += line.len();
    }
    found
}

/// Those of this package, and then those of the packages that it names by path.
fn package_files() -> Vec<PathBuf> {
    let (root, mut files) =
        (PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()), Vec::new());
    let manifest = fs::read_to_string(root.join("Cargo.toml")).unwrap_or_default();
    let paths = manifest.split("path").skip(1).filter_map(|rest| rest.split(['"', '\'']).nth(1));
    let others =
        paths.filter(|path| !path.ends_with("oracle-core")).map(|path| root.join(path).join("src"));
    for folder in [root.join("src"), root.join("tests")].into_iter().chain(others) {
        add_files(&folder, &mut files);
    }
    files
}

fn add_files(folder: &Path, files: &mut Vec<PathBuf>) {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    for path in paths {
        if path.extension().is_some_and(|it| it == "rs") {
            files.push(path);
        } else if !path.is_symlink() {
            add_files(&path, files);
        }
    }
}
