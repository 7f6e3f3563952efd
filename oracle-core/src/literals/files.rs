//! The names that are never learned, since the code under test might change or delete their files.

use std::ffi::OsString;
use std::path::{Component, Path};
use std::sync::LazyLock;
use std::{env, fs};

use crate::vecs::CollectVec;

/// `cargo oracle` sets it. Its verdicts must not depend on where a machine builds.
pub const UNDER_CLI: &str = "ORACLE_UNDER_CLI";

/// Any run may make these, so they count whether or not one has.
const KEPT: [&str; 3] = ["Cargo.lock", "oracle-cases", "oracle.lock"];

/// Whether it is the path of something that exists, and that can't just be built again.
pub(crate) fn names_a_file(text: &[u8]) -> bool {
    // Asking the system about every input would cost more than making it.
    static HERE: LazyLock<Vec<(OsString, bool)>> = LazyLock::new(|| {
        let is_under_cli = env::var_os(UNDER_CLI).is_some();
        let entries = fs::read_dir(".").into_iter().flatten().flatten();
        entries.map(|it| (it.file_name(), is_under_cli && is_a_build(&it.path()))).collect_vec()
    });
    let Ok(path) = str::from_utf8(text.trim_ascii()).map(Path::new) else { return false };
    let parts = || path.components().skip_while(|part| *part == Component::CurDir);
    let may_exist = match parts().next() {
        Some(Component::Normal(first)) => {
            if KEPT.iter().any(|name| first.eq_ignore_ascii_case(name)) {
                return true;
            }
            match HERE.iter().find(|entry| entry.0.eq_ignore_ascii_case(first)) {
                // It would lead out again, if the build were there.
                Some((_, true)) => parts().any(|part| part == Component::ParentDir),
                entry => entry.is_some(),
            }
        }
        _ => !path.as_os_str().is_empty(),
    };
    may_exist && path.symlink_metadata().is_ok()
}

/// Whether it is a folder that cargo builds in.
pub(super) fn is_a_build(folder: &Path) -> bool {
    let has = |name| folder.join(name).exists();
    let is_cargos = folder.ends_with("target") || has("CACHEDIR.TAG") || has(".rustc_info.json");
    let is_ours = has("oracle/.rustc_info.json") || has("oracle/sources");
    (is_cargos || is_ours) && folder.is_dir() && !has("Cargo.toml")
}
