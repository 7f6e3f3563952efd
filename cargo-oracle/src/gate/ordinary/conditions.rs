//! What may hold a test back, in the words of the lock and of a message.

use std::collections::BTreeSet;

use syn::Attribute;

use crate::source::Predicate;
use crate::source::cfg::{CfgOptions, feature_in};
use crate::source::predicate::unfolded;

/// Among the conditions of a test that the gate's features leave out.
pub const OFF: &str = "a feature that is off";

/// Only a `cfg` may be met on some machine.
pub fn can_run(conditions: &BTreeSet<String>) -> bool {
    conditions.iter().all(|it| it.starts_with("`cfg("))
}

/// Adds those of the attributes, and says whether they keep their item to tests. `features` are those that
/// are on, if the package was built.
pub fn add(
    attributes: &[Attribute],
    features: Option<&CfgOptions>,
    conditions: &mut BTreeSet<String>,
) -> bool {
    let mut is_test_code = false;
    for (given, meta) in attributes.iter().flat_map(|it| unfolded(&it.meta)) {
        let own = meta.require_list().ok().filter(|it| it.path.is_ident("cfg"));
        let (unless, own) = (Predicate::all(&given).negated(), own.map(|it| it.parse_args()));
        let condition = match own {
            Some(Ok(own)) if given.is_empty() => own,
            Some(Ok(own)) => Predicate::Any(vec![unless, own]),
            _ if !meta.path().is_ident("ignore") => continue,
            _ if !given.is_empty() => unless,
            _ => {
                conditions.insert("`#[ignore]`".into());
                continue;
            }
        };
        is_test_code |= condition.decide(&|it| (it == "test").then_some(false)) == Some(false);
        // The platform plays no part, so that the lock holds on any machine.
        let is_on = |option: &str| match option {
            "test" => Some(true),
            "miri" => Some(false),
            _ => feature_in(option).and(features).map(|on| on.contains(option)),
        };
        let parts = match Predicate::all(&[condition]) {
            Predicate::All(parts) => parts,
            one => vec![one],
        };
        for part in parts {
            let is_feature = part.options().into_iter().any(|it| feature_in(it).is_some());
            let holds = part.decide(&is_on);
            conditions.extend((holds != Some(true)).then(|| format!("`cfg({part})`")));
            conditions.extend((is_feature && holds == Some(false)).then(|| OFF.to_owned()));
        }
    }
    is_test_code
}
