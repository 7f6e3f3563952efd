//! `oracle.lock`: the verifier as a person last approved it. Every table is sorted.

mod build;
mod compare;
pub mod history;
mod kind;
mod ordinary;
mod settings;
mod sharing;
#[cfg(test)]
mod suites;
mod surveyed;

use std::collections::BTreeMap;

use oracle_core::__cli::mutants::{CasesProfile, SuiteProfile};
use serde::{Deserialize, Serialize};

use crate::cargo::suites::Suite;
use crate::error::BadFile;
use crate::project::toml_file::TomlFile;
use crate::system::digest::seal;

pub use build::Build;
pub use compare::{APPROVE_OR_RESTORE, Differences};
pub use kind::Kind;
pub use ordinary::OrdinaryTests;
pub use settings::{Settings, settings_of};
pub use surveyed::{SharedUse, Surveyed};

const HEADER: &str = "\
# The tests and settings, as last approved. `cargo oracle approve` writes this file, and
# `cargo oracle check` holds the tree to it. Review a change to it as you would one to a test.
";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    version: u64,
    pub configuration: Settings,
    /// The hash of each protected file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    pub directive: Option<Frozen>,
    /// The first release wrote none, nor any `sides`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<Build>,
    /// What each mutant does that was `missed`, by its id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub holes: BTreeMap<String, String>,
    pub suites: BTreeMap<String, LockedSuite>,
    /// The ids of each function's mutants.
    pub mutants: BTreeMap<String, String>,
    /// By file, a digest of each item of the code under test. Earlier releases wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<BTreeMap<String, String>>,
    /// Nor did they write this, which is also absent if the gate runs no ordinary tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ordinary: Option<OrdinaryTests>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frozen {
    pub digest: String,
    pub frozen: String,
}

impl Frozen {
    /// The directive that is frozen.
    pub const FILE: &str = "oracle-directive.toml";
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockedSuite {
    pub file: String,
    pub options: BTreeMap<String, String>,
    pub items: BTreeMap<String, Item>,
    /// The `cfg` of the `suite`, and of each item, that only some systems have.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub systems: BTreeMap<String, String>,
    pub profiles: Profiles,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub shared: BTreeMap<String, Shared>,
    /// A digest of the code that each implementation runs, and not all of them do.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sides: BTreeMap<String, String>,
    /// For each input, or `example NAME`, the mutants that it caught.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub witnesses: BTreeMap<String, BTreeMap<String, Catch>>,
}

/// The digest of its tokens. After a `+`, that of the constants, macros and files that it names. After
/// a space, that of its other helpers and imports.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Item(String);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profiles {
    /// It rises with each release of the library in which a seed gives other inputs.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub generator: u64,
    pub generated: Profile,
    pub data: Option<Profile>,
    /// The samples whose CRLF is meant. In the others it counts as LF.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub crlf: Vec<String>,
    /// By the file's path in its package.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub saved: BTreeMap<String, Profile>,
}

/// What a suite did on some of its fixed inputs.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub cases: u64,
    pub inputs: String,
    /// None if the suite failed, since then they are meant to change.
    pub outputs: Option<String>,
    /// A digest of each implementation's outputs, if there are several.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sides: BTreeMap<String, String>,
    pub skipped: u64,
    pub waived: u64,
    /// The checks that called `skip`, and on how many cases.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub skipped_by: BTreeMap<String, u64>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shared {
    pub by: Vec<String>,
    /// A digest that outlasts a new name.
    pub body: String,
}

/// The checks that failed, and a digest of the outputs that they failed on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Catch(pub Vec<String>, pub String);

fn is_zero(number: &u64) -> bool {
    *number == 0
}

impl TomlFile for Lock {
    const NAME: &'static str = "oracle.lock";
    const ON_CONFLICT: &'static str = "keep either side whole, as with `git checkout --theirs oracle.lock`, \
        and then run `cargo oracle approve`";

    fn validate(&mut self, _: &str) -> Result<(), BadFile> {
        let mut keys = self.suites.values().flat_map(|suite| suite.items.keys());
        match keys.find(|key| Kind::of_key(key).is_none()) {
            Some(key) => Err(BadFile::Invalid(format!(
                "`{key}` is no kind of item; restore the file from git"
            ))),
            None => Ok(()),
        }
    }
}

impl Lock {
    pub fn new(configuration: Settings) -> Self {
        Self { version: Self::VERSION as u64, configuration, ..Self::default() }
    }

    pub fn text(&self) -> String {
        format!("{HEADER}{}", toml::to_string(self).expect("it holds nothing that TOML can't"))
    }

    /// What `--approved` takes. It is of the content, so line ends and the layout play no part.
    pub fn hash(&self) -> String {
        seal([serde_json::to_string(self).expect("every key is a string")])
    }
}

impl LockedSuite {
    pub fn declared_by(suite: &Suite, file: &str, mut options: BTreeMap<String, String>) -> Self {
        let declared = &suite.declared;
        let mut set = |name: &str, value: String| options.insert(name.to_owned(), value);
        set("cases", declared.cases.to_string());
        set("seed", declared.seed.to_string());
        set("timeout", format!("{}s", declared.timeout));
        declared.tolerance.map(|tolerance| set("tolerance", format!("{tolerance:e}")));
        for sign in &declared.allow {
            let snake =
                sign.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]));
            let snake = snake.skip(1).collect::<String>().to_lowercase();
            set(&format!("allow({snake})"), String::new());
        }
        Self { file: file.to_owned(), options, ..Self::default() }
    }

    /// Whether a helper has changed behind an item that both have.
    pub fn has_other_helpers(&self, other: &Self) -> bool {
        let differs = |(key, item): (&String, &Item)| {
            other.items.get(key).is_some_and(|other| other.helpers() != item.helpers())
        };
        self.items.iter().any(differs)
    }
}

impl Item {
    pub fn new(tokens: String, named: Option<String>, helpers: Option<String>) -> Self {
        let more = [named.map(|it| format!("+{it}")), helpers.map(|it| format!(" {it}"))];
        Self(tokens + &more.into_iter().flatten().collect::<String>())
    }

    /// Those of its own, and those that it names.
    fn tokens(&self) -> (&str, &str) {
        let tokens = self.0.split(' ').next().unwrap_or_default();
        tokens.split_once('+').unwrap_or((tokens, ""))
    }

    fn helpers(&self) -> Option<&str> {
        self.0.split_once(' ').map(|(_, helpers)| helpers)
    }
}

impl From<SuiteProfile> for Profiles {
    fn from(SuiteProfile { generator, generated, data, saved, with_crlf }: SuiteProfile) -> Self {
        let saved = saved.into_iter().map(|(path, it)| (path, it.into())).collect();
        let (generated, data) = (generated.into(), Some(data.into()));
        Self { generator, generated, data, crlf: with_crlf, saved }
    }
}

impl From<CasesProfile> for Profile {
    fn from(profile: CasesProfile) -> Self {
        let CasesProfile { cases, inputs, outputs, sides, skipped, waived, skipped_by } = profile;
        let (inputs, outputs) = (inputs.to_string(), Some(outputs.to_string()));
        let sides = sides.into_iter().map(|(name, it)| (name, it.to_string())).collect();
        Self { cases, inputs, outputs, sides, skipped, waived, skipped_by }
    }
}

impl Profiles {
    /// A case that is yet to be shrunk will give way to another file.
    pub fn tidied(mut self) -> Self {
        self.data.take_if(|data| data.cases == 0);
        self.saved.retain(|path, _| !path.ends_with("-unshrunk.json"));
        self
    }

    pub fn forget_outputs(&mut self) {
        let all =
            [&mut self.generated].into_iter().chain(&mut self.data).chain(self.saved.values_mut());
        all.for_each(|profile| profile.outputs = None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_of_version_1_opens_whole() {
        let text = include_str!("../../../../tests/fixtures/v1/gate/data-and-skips.lock");
        let lock = Lock::from_bytes(text.into()).unwrap();
        assert_eq!(lock.text().parse::<toml::Table>(), text.parse());
        assert_eq!(lock.hash(), "32a7c6e2d312801b96b5654138e00dc0");
        let data = lock.suites["plain.test-suites.mod-halving"].profiles.data.as_ref().unwrap();
        assert_eq!((data.cases, data.skipped_by["is_half"]), (2, 1));
        assert!(Lock::from_bytes(text.replace("skipped_by", "skipped_in").into()).is_err());
    }
}
