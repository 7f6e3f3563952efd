//! What clippy says of one test target.

use std::collections::BTreeSet;

use cargo_metadata::{Message, Package};

use super::{Workspace, invoke};
use crate::error::{Error, Result};
use crate::system::process::tool::run_tool;

/// The names of the lints that it sets off.
pub fn lints(workspace: &Workspace, package: &Package, test: &str) -> Result<BTreeSet<String>> {
    let mut command = invoke::command("clippy", &workspace.selection);
    command.args(["--package", &package.id.repr, "--test", test, "--message-format=json"]);
    command
        .args(workspace.selection.feature_flags())
        .arg("--target-dir")
        .arg(&workspace.target_dir);
    // What the library itself sets off must not end the build.
    let output = run_tool(command.args(["--", "--cap-lints=warn"]))?;
    if !output.success {
        return Err(Error::Build(
            output.stderr.trim().lines().last().unwrap_or_default().to_owned(),
        ));
    }
    let lint = |message| match message {
        Message::CompilerMessage(it) if it.target.name == test => Some(it.message.code?.code),
        _ => None,
    };
    Ok(Message::parse_stream(&output.stdout[..]).flatten().filter_map(lint).collect())
}
