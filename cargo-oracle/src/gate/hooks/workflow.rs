//! The GitHub Actions workflow.

pub const PATH: &str = ".github/workflows/oracle.yml";

const WHOLE: &str = include_str!("templates/workflow.yml");
const SHARDED: &str = include_str!("templates/sharded.yml");

/// `folder` is the workspace root, from the top of the repository.
pub fn text(folder: &str, shards: u64, has_submodules: bool) -> String {
    let matrix: Vec<_> = (1..=shards).map(|index| index.to_string()).collect();
    // A JSON string is a YAML one, but GitHub would still evaluate an expression in it.
    let folder = serde_json::Value::from(folder.replace("${{", "${{ '$' }}{{")).to_string();
    (if shards > 1 { SHARDED } else { WHOLE })
        .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
        .replace("@MATRIX@", &matrix.join(", "))
        .replace("@SHARDS@", &shards.to_string())
        .replace("@SUBMODULES@", if has_submodules { "recursive" } else { "false" })
        .replace("@FOLDER@", &folder)
}
