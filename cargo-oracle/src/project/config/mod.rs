//! `oracle.toml`, in the workspace root.

mod critics;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::toml_file::TomlFile;
use crate::error::BadFile;
use crate::system::file_filter::FileFilter;

pub use critics::{CritiqueSettings, Role};

pub const FILE: &str = "oracle.toml";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[allow(dead_code, reason = "`TomlFile` reads it")]
    version: Option<u64>,
    pub gate: GateSettings,
    pub commands: BTreeMap<String, CommandSettings>,
    pub hooks: HookSettings,
    pub mutants: MutantSettings,
    pub critique: CritiqueSettings,
    #[serde(skip)]
    pub text: String,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// Run the tests, and search only for the mutants in new or changed code
    Quick,
    /// Also search for every other mutant, and run the commands in oracle.toml
    #[default]
    Standard,
    /// Also try ten times as many new inputs
    Thorough,
}

/// The lock holds each of these, and of the hooks' settings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct GateSettings {
    pub level: Level,
    /// With none, it is the whole workspace.
    pub packages: Vec<String>,
    pub lib: bool,
    pub bins: bool,
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    /// Dependencies that get mutants as well.
    pub mutate: Vec<String>,
    /// If there are any, only these get mutants.
    pub files: Vec<String>,
    pub no_sandbox: bool,
    /// Saves the build that guides the search by coverage.
    pub no_guidance: bool,
    /// Leaves out the tests that are no suites.
    pub no_ordinary_tests: bool,
    /// The targets that the project's CI checks, so that code for them alone needs no approval.
    pub other_targets: Vec<String>,
    /// Globs of more files that are part of the verifier.
    pub protected: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandSettings {
    pub run: String,
    /// The lowest at which it runs.
    #[serde(default)]
    pub level: Level,
    #[serde(default = "half_an_hour", deserialize_with = "duration")]
    pub timeout: Duration,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct HookSettings {
    pub level: Level,
    pub max_rejections: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MutantSettings {
    /// Each id, with the reason why it may survive.
    pub accepted: BTreeMap<String, String>,
}

impl Default for HookSettings {
    fn default() -> Self {
        Self { level: Level::Quick, max_rejections: 5 }
    }
}

display_as_in_json!(Level);

/// The line that most likely sets a dotted key, or else the first.
pub fn line_of(key: &str, text: &str) -> usize {
    let mut found = 0;
    for part in key.split('.') {
        let has_it = |line: &str| !line.trim_start().starts_with('#') && line.contains(part);
        found += text.lines().skip(found).position(has_it).unwrap_or(0);
    }
    found + 1
}

fn half_an_hour() -> Duration {
    Duration::from_secs(30 * 60)
}

/// For a field that is written as in `"90s"`.
pub fn duration<'de, D: serde::Deserializer<'de>>(text: D) -> Result<Duration, D::Error> {
    let time = humantime::parse_duration(&String::deserialize(text)?).ok();
    time.filter(|time| !time.is_zero())
        .ok_or_else(|| serde::de::Error::custom("expected a time, such as \"90s\" or \"10m\""))
}

impl TomlFile for Config {
    const NAME: &'static str = FILE;

    fn validate(&mut self, text: &str) -> Result<(), BadFile> {
        let invalid = |why: &str| Err(BadFile::Invalid(why.into()));
        let is_blank = |text: &str| text.trim().is_empty();
        if let Some((id, _)) = self.mutants.accepted.iter().find(|(_, reason)| is_blank(reason)) {
            return invalid(&format!(
                "the accepted mutant `{id}` has no reason; say why it may survive"
            ));
        }
        if let Some((name, _)) = self.commands.iter().find(|(_, command)| is_blank(&command.run)) {
            return invalid(&format!("`commands.{name}.run` is empty; give a command line"));
        }
        if self.critique.critics.iter().any(|critic| is_blank(&critic.run)) {
            return invalid("a `run` in `critique.critics` is empty; give a command line");
        }
        if self.critique.max_rounds == 0 {
            return invalid("`critique.max-rounds` is 0; set it to 1 or more");
        }
        if self.hooks.max_rejections == 0 {
            return invalid("`hooks.max-rejections` is 0; set it to 1 or more");
        }
        for (key, globs) in [
            ("critique.hide", &self.critique.hide),
            ("gate.files", &self.gate.files),
            ("gate.protected", &self.gate.protected),
        ] {
            FileFilter::new(globs).map_err(|why| BadFile::Invalid(format!("`{key}`: {why}")))?;
        }
        text.clone_into(&mut self.text);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_version_1_loads() {
        let bytes = include_bytes!("../../../../tests/fixtures/v1/oracle.toml");
        let config = Config::from_bytes(bytes.into()).unwrap();
        assert_eq!(config.mutants.accepted["0123456789ab"], "the capacity is only a hint");
        assert_eq!((config.gate.level, config.hooks.max_rejections), (Level::Thorough, 3));
        assert_eq!(config.commands["clippy"].timeout, Duration::from_secs(300));
    }

    #[test]
    fn the_targets_of_version_1_load() {
        let bytes = include_bytes!("../../../../tests/fixtures/v1/oracle-targets.toml");
        let gate = Config::from_bytes(bytes.into()).unwrap().gate;
        assert!(gate.lib && gate.bins);
    }

    #[test]
    fn the_critique_table_of_version_1_loads() {
        let bytes = include_bytes!("../../../../tests/fixtures/v1/oracle-critique.toml");
        let table = Config::from_bytes(bytes.into()).unwrap().critique;
        assert_eq!((table.max_rounds, table.max_packet, table.strip_comments), (3, 50_000, true));
        assert_eq!((table.timeout.as_secs(), table.probe_timeout.as_secs()), (120, 90));
        assert_eq!(table.hide, ["notes/**"]);
        let [plain, full] = &table.critics[..] else { panic!("{table:?}") };
        assert_eq!((&*plain.run, &*full.run), ("./review", "./review --slowly"));
        assert!(plain.roles.is_empty() && plain.levels.is_empty());
        assert_eq!(full.roles, [Role::Quality, Role::Conformance]);
        assert_eq!(full.levels, [Level::Quick, Level::Standard, Level::Thorough]);
    }

    #[test]
    fn each_mistake_is_named() {
        for (text, expected) in [
            ("[mutants]\naccept = {}", "line 2"),
            ("[mutants]\naccept = {}", "did you mean `accepted`?"),
            ("[hooks]\nmax_rejections = 1", "did you mean `max-rejections`?"),
            ("[gate]\nlevel = \"Quick\"", "did you mean `quick`?"),
            ("[command.a]\nrun = \"true\"", "did you mean `commands`?"),
            ("[commands.a]\nrun = \"\"", "`commands.a.run` is empty"),
            ("[commands.a]\nrun = \"true\"\ntimeout = \"soon\"", "expected a time"),
            ("[gate]\nprotected = [\"[\"]", "`gate.protected`"),
            ("[critique]\nhide = [\"\"]", "`critique.hide`: a path is empty"),
            ("[mutants.accepted]\nabc = \" \"", "`abc` has no reason"),
            ("[mutants.accepted]\nabc = true", "expected a string"),
            ("text = \"\"", "unknown field `text`"),
            ("version = 2\n[later]", "needs a newer"),
            ("\n<<<<<<< HEAD", "line 2 has a merge conflict"),
        ] {
            let error = Config::from_bytes(text.into()).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
