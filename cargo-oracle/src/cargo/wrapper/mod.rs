//! This program as cargo's `RUSTC_WRAPPER`.

pub mod coverage;
mod dep_info;
mod diagnostics;
mod invocation;
mod mirror;
mod noted;
pub mod orders;
mod subject;

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

pub use dep_info::{DepInfo, catalog_beside};
pub use mirror::Mirror;
pub use noted::Noted;

use crate::error::Result;
use invocation::RustcCommand;
use orders::{PackageSetup, Setup};
use subject::Compilation;

/// Does the wrapper's job, if that is what this process was started for.
pub fn intercept() -> Option<ExitCode> {
    let rustc = |wrapper: &Option<PathBuf>| {
        RustcCommand::new(wrapper.iter().map(Into::into).chain(env::args_os().skip(1)).collect())
    };
    let compiled = if let Some(setup) = orders::receive::<coverage::Setup>(coverage::SETUP) {
        rustc(&setup.wrapper).and_then(|rustc| coverage::compile(rustc, &setup))
    } else {
        let setup: Setup = orders::receive(orders::SETUP)?;
        rustc(&setup.wrapper).and_then(|rustc| compile(rustc, &setup))
    };
    Some(match compiled {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    })
}

/// Returns whether rustc succeeded.
fn compile(mut rustc: RustcCommand, setup: &Setup) -> Result<bool> {
    let package_root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let emits_dep_info = rustc.values("--emit").any(|kinds| kinds.contains("dep-info"));
    let is_for_target = rustc.value("--target").is_some() && emits_dep_info;
    let (Some(package_root), Some(dep_info), true) =
        (package_root, rustc.dep_info(), is_for_target)
    else {
        return run(&rustc);
    };

    // Any crate may depend on a rewritten one, and must then find what that one links.
    rustc.push_path("-L", "dependency", setup.switch.parent().unwrap_or(Path::new(".")));
    let variable = orders::variable(&package_root);
    let orders: Option<PackageSetup> = orders::receive(&variable);
    if orders.as_ref().is_some_and(|orders| orders.is_engine) {
        rustc.push("--cfg", r#"feature="switch""#);
        rustc.push_path("--extern", "oracle_switch", &setup.switch);
    }
    let subject = orders.and_then(|orders| orders.subject);
    let succeeded = match subject.and_then(|subject| Compilation::find(&rustc, setup, &subject)) {
        Some(compilation) => compilation.run(&dep_info)?,
        None => run(&rustc)?,
    };
    if succeeded && setup.notes_commands {
        Noted::of(&rustc).write_beside(&dep_info)?;
    }
    if succeeded {
        let mut dep_info = DepInfo::read(&dep_info)?;
        dep_info.add_variable(&variable);
        dep_info.write()?;
    }
    Ok(succeeded)
}

fn run(rustc: &RustcCommand) -> Result<bool> {
    Ok(rustc.run(Command::status)?.success())
}
