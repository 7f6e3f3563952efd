//! Changes that a build leaves out, and the features that would bring them in.

use std::collections::BTreeSet;

use oracle_core::__cli::Arrange;

use super::source::{Definition, Kind};
use crate::cargo::features::{Features, implied};
use crate::source::Predicate;
use crate::source::cfg::{CfgOptions, feature_in};

/// With more features than this in one condition, not every choice of them is tried.
const MOST_FEATURES: usize = 10;

/// A change that is compiled only if `condition` holds.
pub struct Conditional<'a> {
    pub condition: Predicate,
    pub definition: &'a Definition,
    /// Otherwise the code under the condition is the same, and only uses what has changed.
    pub is_edited: bool,
}

/// `all` are the definitions of the new version. Those that are edited come first.
pub fn conditional<'a>(
    edited: &[[Option<&'a Definition>; 2]],
    all: &[&'a Definition],
) -> Vec<Conditional<'a>> {
    let mut found = Vec::new();
    for pair in edited {
        let Some(definition) =
            pair[1].or(pair[0]).filter(|it| !matches!(it.kind, Kind::Import | Kind::Header))
        else {
            continue;
        };
        // Only its condition has changed, which takes it into a build or out of one, whole.
        let has_one = |it: &&Definition| it.conditions().len() == 1;
        if matches!(pair, [Some(old), Some(new)] if old.is_like(new))
            && pair.iter().flatten().all(has_one)
        {
            continue;
        }
        let mut conditions: Vec<_> =
            pair.iter().flatten().flat_map(|it| it.conditions()).flatten().collect();
        conditions.dedup();
        for condition in conditions {
            let [old, new] = pair.map(|it| {
                let tokens = it.into_iter().flat_map(|it| &it.tokens);
                tokens
                    .filter(|it| it.condition.as_deref() == Some(condition))
                    .map(|it| &it.text)
                    .collect::<Vec<_>>()
            });
            // A derive that a feature turns on sees all of its type.
            let is_edited = old != new || definition.kind == Kind::Type;
            found.push(Conditional { condition: condition.clone(), definition, is_edited });
        }
        if matches!(definition.kind, Kind::Constant | Kind::Alias | Kind::Macro)
            && pair.iter().all(Option::is_some)
        {
            for &user in all {
                let mut mentions: Vec<_> = user
                    .tokens
                    .iter()
                    .filter(|it| it.text == definition.name)
                    .filter_map(|it| it.condition.as_deref())
                    .collect();
                mentions.dedup();
                found.extend(mentions.into_iter().map(|it| Conditional {
                    condition: it.clone(),
                    definition: user,
                    is_edited: false,
                }));
            }
        }
    }
    found.arrange_by_key(|it| !it.is_edited);
    found
}

/// The features that meet `condition` and are nearest to the `usual` ones, if any do.
pub fn features_for(
    condition: &Predicate,
    usual: &BTreeSet<String>,
    declared: &Features,
    options: &CfgOptions,
) -> Option<BTreeSet<String>> {
    let named: Vec<_> =
        condition.options().into_iter().filter_map(feature_in).take(MOST_FEATURES).collect();
    let choice = |off: u32| {
        let [on, off] = [0, 1].map(|bit| {
            Vec::from_iter((0..named.len()).filter(|at| off >> at & 1 == bit).map(|at| named[at]))
        });
        let is_kept =
            |name: &&String| off.iter().all(|off| !implied(declared, [name]).contains(*off));
        implied(declared, usual.iter().filter(is_kept).map(String::as_str).chain(on))
    };
    let is_enough = |features: &BTreeSet<String>| {
        condition.holds(&|option| {
            feature_in(option).map_or(options.contains(option), |it| features.contains(it))
        })
    };
    (0..1 << named.len())
        .map(choice)
        .filter(is_enough)
        .min_by_key(|it| it.symmetric_difference(usual).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_are_turned_on_or_off_and_another_system_is_not() {
        let declared =
            [("default", vec!["std", "a"]), ("std", vec![]), ("a", vec![]), ("b", vec![])];
        let declared = declared
            .map(|(name, more)| (name.into(), more.into_iter().map(Into::into).collect()))
            .into();
        let of = |condition: &str| {
            let (condition, usual) =
                (syn::parse_str(condition).unwrap(), implied(&declared, ["default"]));
            features_for(&condition, &usual, &declared, &["unix".into()].into())
                .map(|it| Vec::from_iter(it).join(" "))
        };
        assert_eq!(of(r#"all(unix, feature = "b")"#).unwrap(), "a b default std");
        assert_eq!(of(r#"not(feature = "std")"#).unwrap(), "a");
        assert_eq!([of("windows"), of(r#"feature = "undeclared""#)], [None, None]);
    }
}
