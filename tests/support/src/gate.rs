//! Projects that have adopted the gate.

use serde_json::Value;

use crate::{Project, Run};

pub const LIBRARY: &str = "pub fn halve(n: u8) -> u8 {\n    n / 2\n}\n";

pub const SUITES: &str = "
#[suite(cases = 200)]
mod halving {
    #[implementation]
    fn half(n: u8) -> u8 { code::halve(n) }

    #[invariant]
    fn is_half(n: u8, out: &u8) -> bool { *out == n >> 1 }
}
";

/// In the library of [`Project::small`].
pub const BUG: (&str, &str) = ("n / 2", "if n > 99 { 0 } else { n / 2 }");

impl Project {
    /// With one suite, approved and committed.
    pub fn small(name: &str) -> Self {
        let project = Self::new(name, LIBRARY, SUITES);
        project.adopt();
        project
    }

    /// With a suite of each form and an item of each kind, and no lock yet.
    pub fn full(name: &str) -> Self {
        let library = include_str!("../../fixtures/v1/gate/library.rs");
        let project = Self::new(name, library, include_str!("../../fixtures/v1/gate/suites.rs"));
        project.append("Cargo.toml", "[features]\ndefault = [\"strict\"]\nstrict = []\n");
        let case =
            r#"{"version": 1, "inputs": [{"name": "n", "debug": "777777", "value": 777777}]}"#;
        project.write(&format!("oracle-cases/{name}.test-suites.mod-digits/rare.json"), case);
        project
    }

    /// Unless the project has settings already, the gate is to run no ordinary tests and no guided
    /// search, which would each take another build at each change of the code.
    pub fn init(&self) {
        let has_settings = self.path("oracle.toml").exists();
        self.oracle(&["init"]).exits(0);
        if !has_settings {
            self.edit(
                "oracle.toml",
                "[gate]\n",
                "[gate]\nno-ordinary-tests = true\nno-guidance = true\n",
            );
        }
    }

    pub fn adopt(&self) {
        self.init();
        self.approve();
        self.commit();
    }

    /// Gives the lock's hash.
    pub fn approve(&self) -> String {
        self.oracle_json(&["approve", "--yes"]).exits(0).json()["lock"].as_str().unwrap().into()
    }

    pub fn quick(&self, flags: &[&str]) -> Run {
        self.oracle(&[&["check", "--level=quick"], flags].concat())
    }

    pub fn gate(&self, flags: &[&str]) -> Value {
        self.quick(&[flags, &["--format=json"]].concat()).json()["gate"].clone()
    }

    pub fn plant_bug(&self) {
        self.edit("src/lib.rs", BUG.0, BUG.1);
    }
}
