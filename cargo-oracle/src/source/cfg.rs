//! Decides `#[cfg]` and `#[cfg_attr]` as the compiler will.

use std::collections::BTreeSet;

use syn::{Attribute, Meta};

use super::declarations::attribute_name;
use super::predicate::{Predicate, unfolded};

/// The attributes of suites and tests, by the last part of their path. A naked function can hold
/// nothing but assembly.
const EXEMPTING: [&str; 9] = [
    "suite",
    "differential",
    "invariant",
    "test",
    "bench",
    "rstest",
    "test_case",
    "quickcheck",
    "naked",
];

pub const DEBUG: &str = "debug_assertions";

/// As rustc prints them: `unix`, `feature="std"`.
pub type CfgOptions = BTreeSet<String>;

/// Whether no build for the system with these options meets the condition.
pub fn excludes(condition: &Predicate, system: &CfgOptions) -> bool {
    condition.decide(&|it| is_of_platform(it).then(|| system.contains(it))) == Some(false)
}

pub fn is_of_platform(option: &str) -> bool {
    ["unix", "windows"].contains(&option) || option.starts_with("target_")
}

pub fn feature_option(name: &str) -> String {
    format!("feature=\"{name}\"")
}

/// The name, if it is such an option.
pub fn feature_in(option: &str) -> Option<&str> {
    option.strip_prefix("feature=\"")?.strip_suffix('"')
}

/// Those of an ordinary build with `features`, for a target that sets `options`.
pub fn with_features(options: &CfgOptions, features: &BTreeSet<String>) -> CfgOptions {
    let own = features.iter().map(|name| feature_option(name)).chain([DEBUG.to_owned()]);
    own.chain(options.clone()).collect()
}

pub struct Cfg {
    options: CfgOptions,
    is_test: bool,
    admits_all: bool,
}

impl Cfg {
    pub fn new(options: impl IntoIterator<Item: Into<String>>, is_test: bool) -> Self {
        Self { options: options.into_iter().map(Into::into).collect(), is_test, admits_all: false }
    }

    /// For finding where something is written, whether or not it is compiled.
    pub fn admitting_all() -> Self {
        Self { admits_all: true, ..Self::new(CfgOptions::new(), false) }
    }

    /// Whether code with these attributes is compiled, and is neither a test nor a suite.
    pub fn admits(&self, attributes: &[Attribute]) -> bool {
        self.admits_all
            || self.expand(attributes).iter().all(|meta| {
                self.holds(meta, self.is_test) && self.holds(meta, false) && !is_exempting(meta)
            })
    }

    /// Whether the compiler keeps code with these attributes.
    pub fn compiles(&self, attributes: &[Attribute]) -> bool {
        self.expand(attributes).iter().all(|meta| self.holds(meta, self.is_test))
    }

    /// The attributes, with each `cfg_attr` replaced by what it stands for.
    pub fn expand(&self, attributes: &[Attribute]) -> Vec<Meta> {
        let others = attributes.iter().filter(|attribute| !attribute.path().is_ident("doc"));
        let applies = |given: &[Predicate]| given.iter().all(|it| self.decides(it, self.is_test));
        let metas = others.flat_map(|attribute| unfolded(&attribute.meta));
        metas.filter(|(given, _)| applies(given)).map(|(_, meta)| meta).collect()
    }

    /// True for any attribute but a `cfg` that is false.
    fn holds(&self, meta: &Meta, is_test: bool) -> bool {
        match meta {
            Meta::List(list) if list.path.is_ident("cfg") => {
                list.parse_args().is_ok_and(|predicate| self.decides(&predicate, is_test))
            }
            _ => true,
        }
    }

    fn decides(&self, predicate: &Predicate, is_test: bool) -> bool {
        predicate.holds(&|it| if it == "test" { is_test } else { self.options.contains(it) })
    }
}

fn is_exempting(meta: &Meta) -> bool {
    match meta {
        Meta::List(list) if list.path.is_ident("unsafe") => {
            list.parse_args().is_ok_and(|inner| is_exempting(&inner))
        }
        _ => EXEMPTING.contains(&&*attribute_name(meta)),
    }
}
