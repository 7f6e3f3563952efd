//! What the lock holds of the tests that are no suites.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// By file and name, a digest of each statement. Each condition on running it follows a ` | `.
pub type Statements = BTreeMap<String, BTreeMap<String, String>>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OrdinaryTests {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tests: Statements,
    /// The test code that those use.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub helpers: Statements,
    /// A digest of each file that they read.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fixtures: BTreeMap<String, String>,
    /// The names that each file defines, by which a rename is seen. All but the library's free items
    /// start with a dot.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub names: BTreeMap<String, String>,
}
