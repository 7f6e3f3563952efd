//! Places in the source, and the one that a finding points at.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use oracle_core::__cli::{Arrange, ReplayToken};
use oracle_core::{Finding, FindingKind};
use serde::{Deserialize, Serialize};

use super::Report;
use crate::cargo::suites::Suite;
use crate::system::paths::{normalize, slashed};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// Relative to the workspace root.
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SuitePlace {
    #[serde(flatten)]
    pub place: Place,
    /// They are looked for only if the suite has a finding.
    pub implementations: BTreeMap<String, Place>,
    /// Cargo's flags for the build that holds it, each after a space.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub flags: String,
    /// A report that was read back has none.
    #[serde(skip)]
    pub suite: Option<Suite>,
}

impl Place {
    pub fn new(file: impl Into<String>, line: usize) -> Self {
        Self { file: file.into(), line }
    }

    /// The first that a message from the compiler points at.
    pub fn of_compiler_error(message: &str) -> Option<Self> {
        let mut sites = message.lines().filter_map(|line| line.trim_start().strip_prefix("--> "));
        sites.find_map(Self::in_workspace)
    }

    /// From `file:line:column`. The compiler names a file of the workspace by a relative path.
    fn in_workspace(site: &str) -> Option<Self> {
        let (file, line) = site.rsplit_once(':')?.0.rsplit_once(':')?;
        let is_ours =
            !file.starts_with(['/', '\\']) && !file.contains(':') && !file.starts_with("library/");
        Some(Self { file: file.replace('\\', "/"), line: line.parse().ok()? }).filter(|_| is_ours)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Report {
    pub fn note_place(&mut self, suite: &Suite) {
        let place =
            Place { file: suite.declared.file.replace('\\', "/"), line: suite.declared.line };
        let (implementations, flags) = (BTreeMap::new(), suite.binary.flags.clone());
        let place = SuitePlace { place, implementations, flags, suite: Some(suite.clone()) };
        self.places.insert(suite.id.clone(), place);
    }

    /// What a command needs after its arguments in order to come to this suite.
    pub fn flags_for(&self, suite: &str) -> &str {
        self.places.get(suite).map_or("", |place| &place.flags)
    }

    pub fn replay_command(&self, token: &str) -> String {
        let suite = ReplayToken::parse(token).map(|it| it.suite).unwrap_or_default();
        format!("cargo oracle replay {token}{}", self.flags_for(&suite))
    }

    pub fn path_in_repository(&self, place: &Place) -> String {
        slashed(&normalize(&Path::new(&self.folder).join(&place.file)))
    }
}

impl SuitePlace {
    /// The places that bear on a finding, each with a few words on it. The likeliest is first.
    pub fn suspects(&self, finding: &Finding) -> Vec<(String, Place)> {
        let (outputs, blamed) = (&finding.exhibit.outputs, finding.implementation.as_ref());
        let mut own = outputs.iter().filter(|output| blamed == Some(&output.implementation));
        let panic = own.find_map(|output| panic_site(&output.text));
        let panic = panic.filter(|_| finding.kind() == FindingKind::Panic);

        let is_about_checks =
            finding.kind() == FindingKind::MissedMutant || finding.exhibit.specs.is_some();
        let mut sides: Vec<_> = self.implementations.iter().collect();
        sides.retain(|(name, _)| !is_about_checks && blamed.is_none_or(|blamed| blamed == *name));
        // No implementation is the right one, but one that stands alone is the first to look at.
        sides.arrange_by_key(|(name, place)| {
            let own = outputs.iter().position(|output| output.implementation == **name);
            let allies =
                outputs.iter().filter(|it| own.is_some_and(|own| it.group == outputs[own].group));
            (allies.count(), place.file == self.place.file, own)
        });
        let sides = sides.into_iter().map(|(name, place)| (format!("`{name}`"), place.clone()));
        let panic = panic.map(|site| ("the panic".to_owned(), site));
        panic
            .into_iter()
            .chain(sides)
            .chain([("the suite".to_owned(), self.place.clone())])
            .collect()
    }
}

fn panic_site(output: &str) -> Option<Place> {
    Place::in_workspace(output.strip_prefix("panicked at ")?.split_once(": ")?.0)
}
