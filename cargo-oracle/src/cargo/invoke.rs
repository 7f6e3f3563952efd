//! Runs cargo and reads what it says.

use std::env;
use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::Duration;

use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, BuildScript, Message, Metadata, Package};

use super::{Selection, Toolchain};
use crate::error::{Error, Result};
use crate::rewrite::catalog::Compiled;
use crate::source::cfg::{DEBUG, feature_option};
use crate::system::process::limited::{self, Finished, Limits};
use crate::system::process::tool::{ToolOutput, run_tool};

/// How cargo words the failures that are the command line's fault.
const BAD_USAGE: [&str; 8] = [
    "no test target ",
    "no bin target ",
    "no library targets ",
    "not contain this feature",
    "not contain these features",
    "none of the selected packages contains",
    "does not have the feature",
    "error: profile `",
];

/// The variables that name the folders that cargo writes to.
pub(super) const OUTPUTS: [&str; 2] = ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

/// What a successful build made.
#[derive(Default)]
pub(super) struct Built {
    pub artifacts: Vec<Artifact>,
    pub scripts: Vec<BuildScript>,
}

impl Built {
    /// How the crates of `packages` were compiled.
    pub fn compiled(&self, packages: &[&Package]) -> Result<Vec<Compiled>> {
        let of_target = Toolchain::find()?.cfg()?;
        let of = |artifact: &Artifact| {
            let package = packages.iter().find(|it| it.id == artifact.package_id)?;
            let scripts = self.scripts.iter().filter(|script| script.package_id == package.id);
            let mut options = of_target.clone();
            options.extend(scripts.flat_map(|it| &it.cfgs).map(|it| it.replacen(" = ", "=", 1)));
            options.extend(artifact.features.iter().map(|name| feature_option(name)));
            options.extend(artifact.profile.debug_assertions.then(|| DEBUG.to_owned()));
            options.extend(artifact.profile.test.then(|| "test".to_owned()));
            options.extend(Compiled::option_of(&artifact.target));
            Some(Compiled { package: package.name.to_string(), options })
        };
        Ok(self.artifacts.iter().filter(|it| !it.target.is_custom_build()).filter_map(of).collect())
    }
}

pub fn program() -> OsString {
    env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

pub fn command(subcommand: &str, selection: &Selection) -> Command {
    let mut command = Command::new(program());
    command.args([subcommand, "--color=never"]).args(selection.access_flags());
    if let Some(manifest) = &selection.manifest_path {
        command.arg("--manifest-path").arg(manifest);
    }
    command
}

pub(super) fn metadata(command: &mut Command) -> Result<Metadata> {
    let output = run_tool(command.arg("--format-version=1"))?;
    if !output.success {
        return Err(failure(&output.stderr));
    }
    serde_json::from_slice(&output.stdout)
        .map_err(|error| Error::Build(format!("cannot read what `cargo metadata` said: {error}")))
}

pub(super) fn build(command: &mut Command) -> Result<Built> {
    read_messages(&run_tool(command)?)
}

pub(super) fn build_within(command: &mut Command, time: Duration) -> Result<Built> {
    let limits = Limits { time, output: 256, sandbox: None };
    let Finished { status, stdout, stderr } = limited::run(command.stdin(Stdio::null()), &limits)?;
    let status = status.map_err(|why| Error::Build(format!("its build {why}")))?;
    read_messages(&ToolOutput { success: status.success(), stdout: stdout.into(), stderr })
}

fn read_messages(output: &ToolOutput) -> Result<Built> {
    let mut built = Built::default();
    let mut errors = Vec::new();
    for message in Message::parse_stream(output.stdout.as_slice()).flatten() {
        match message {
            Message::CompilerArtifact(artifact) => built.artifacts.push(artifact),
            Message::BuildScriptExecuted(script) => built.scripts.push(script),
            Message::CompilerMessage(said) => {
                let level = said.message.level;
                // A library and its unit tests are compiled apart, and report the same errors.
                if matches!(level, DiagnosticLevel::Error | DiagnosticLevel::Ice) {
                    errors.extend(said.message.rendered.filter(|text| !errors.contains(text)));
                }
            }
            // To pass over it would be to leave out a binary's suites.
            Message::TextLine(line) if line.starts_with(r#"{"reason":"compiler-artifact""#) => {
                let why = "cannot read what cargo says it built; update cargo-oracle";
                return Err(Error::Build(format!("{why}\n{line}")));
            }
            _ => {}
        }
    }
    match (output.success, errors.is_empty()) {
        (true, _) => Ok(built),
        (false, true) => Err(failure(&output.stderr)),
        (false, false) => Err(Error::Build(errors.concat().trim_end().to_owned())),
    }
}

fn failure(stderr: &str) -> Error {
    let message = stderr.trim();
    let message = message.strip_prefix("error: ").unwrap_or(message).to_owned();
    if stderr.contains("--locked was passed") {
        let cure = "run `cargo update --workspace`, then try again";
        Error::Usage(format!("Cargo.lock does not match the manifests; {cure}"))
    } else if BAD_USAGE.iter().any(|phrase| stderr.contains(phrase)) {
        Error::Usage(message)
    } else if stderr.contains("`git fetch ") {
        let cure = "if the fetch asks for a password or a passphrase, run `cargo fetch` first";
        Error::Build(format!("{message}\n{cure}"))
    } else {
        Error::Build(message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_macro_prints_is_passed_over_and_an_unreadable_artifact_is_not() {
        let read = |line: &str| {
            read_messages(&ToolOutput { success: true, stdout: line.into(), stderr: String::new() })
        };
        assert!(read("{ printed }").is_ok() && read(r#"{"reason":"later"}"#).is_ok());
        assert!(read(r#"{"reason":"compiler-artifact","target":1}"#).is_err());
    }
}
