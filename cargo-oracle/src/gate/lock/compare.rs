//! What has changed in the verifier: what needs approval, and what only adds to it.

use std::collections::{BTreeMap, BTreeSet};

use oracle_core::__cli::{counted, grouped, quoted};

use super::kind::{Kind, phrase};
use super::sharing::newly_shared;
use super::{Frozen, Lock, LockedSuite, Profile, Settings, Surveyed, settings};
use crate::project::config;
use crate::report::Place;
use crate::report::gate::Unapproved;
use crate::system::file_filter::FileFilter;

const UNDO: &str = "undo that, and mend the code instead";
const RESTORE: &str = "put it back";
/// For a change that may go either way, such as to a pattern.
pub const APPROVE_OR_RESTORE: &str = "if the suite now checks as much or more, have a person approve \
    that; otherwise put it back, and mend the code instead";

#[derive(Default)]
pub struct Differences {
    pub unapproved: Vec<Unapproved>,
    pub additions: Vec<String>,
}

fn keys<'a, T>(a: &'a BTreeMap<String, T>, b: &'a BTreeMap<String, T>) -> BTreeSet<&'a String> {
    a.keys().chain(b.keys()).collect()
}

impl Differences {
    pub fn object(&mut self, suite: Option<&str>, place: Place, what: String, edit: &str) {
        let change =
            Unapproved { suite: suite.map(str::to_owned), place, what, edit: edit.to_owned() };
        if !self.unapproved.contains(&change) {
            self.unapproved.push(change);
        }
    }

    /// `text` is that of the file that `new` came from.
    pub fn of_settings(&mut self, old: &Settings, new: &Settings, text: &str) {
        for key in keys(old, new) {
            if let Some(how) = settings::laxer(key, old, new) {
                let place = Place::new(config::FILE, config::line_of(key, text));
                self.object(None, place, format!("the configuration is laxer: {how}"), UNDO);
            }
        }
    }

    /// All but the configuration and the suites.
    pub fn of_files(&mut self, old: &Lock, new: &Lock) {
        for file in keys(&old.files, &new.files) {
            let (what, edit) = match (old.files.get(file), new.files.get(file)) {
                (Some(_), None) => ("is gone", RESTORE),
                (Some(old), Some(new)) if old != new => {
                    ("has changed", "if that is meant, have a person approve it")
                }
                (None, _) if was_protected(old, file) => ("is new", "take it out"),
                (None, _) => {
                    self.additions.push(format!("the protected file {file}"));
                    continue;
                }
                _ => continue,
            };
            self.object(
                None,
                Place::new(file, 1),
                format!("the protected file {file} {what}"),
                edit,
            );
        }
        let (what, edit) = match (&old.directive, &new.directive) {
            (Some(_), None) => ("the frozen directive is gone", RESTORE),
            (None, Some(_)) => {
                ("the directive is not frozen", "have it approved before the work begins")
            }
            (Some(old), Some(new)) if old.digest != new.digest => (
                "the directive has been edited since it was frozen",
                "undo that, and meet it as it was",
            ),
            _ => return,
        };
        self.object(None, Place::new(Frozen::FILE, 1), what.to_owned(), edit);
    }

    pub fn of_missing_suite(&mut self, id: &str, old: &LockedSuite) {
        let what = format!("the suite `{id}` is gone, ignored or compiled out, or has moved");
        self.object(Some(id), Place::new(&old.file, 1), what, RESTORE);
    }

    /// All that can be told without running it.
    pub fn of_suite(&mut self, id: &str, old: Option<&LockedSuite>, now: &Surveyed) {
        let Some(old) = old else { return self.additions.push(format!("the suite `{id}`")) };
        let new = &now.suite;
        for key in keys(&old.items, &new.items) {
            let (item, excuses) = (phrase(key), Kind::of_key(key).is_some_and(Kind::excuses));
            let (what, edit) = match (old.items.get(key), new.items.get(key)) {
                (Some(_), None) if !excuses => {
                    (format!("{item} is gone or compiled out, or has another name"), RESTORE)
                }
                (Some(old), Some(new)) if old.tokens().0 != new.tokens().0 => {
                    (format!("{item} has changed"), APPROVE_OR_RESTORE)
                }
                (Some(old), Some(new)) if old.tokens() != new.tokens() => (
                    format!("a constant, macro, file or helper that {item} names has changed"),
                    APPROVE_OR_RESTORE,
                ),
                (None, _) if excuses => {
                    (format!("{item} is new"), "take it out, and mend the code instead")
                }
                (None, _) => {
                    self.additions.push(format!("{item} of `{id}`"));
                    continue;
                }
                _ => continue,
            };
            self.object(Some(id), now.places.get(key).unwrap_or(&now.place).clone(), what, edit);
        }
        for name in keys(&old.options, &new.options) {
            let laxer = laxer_option(name, old.options.get(name), new.options.get(name));
            laxer.into_iter().for_each(|what| self.object(Some(id), now.place.clone(), what, UNDO));
        }
    }

    /// What shows in a run: the inputs, and the code that they reach.
    pub fn of_behaviour(&mut self, id: &str, old: &LockedSuite, now: &Surveyed) {
        let (before, after) = (&old.profiles, &now.suite.profiles);
        let none = Profile::default();
        let mut pairs =
            vec![("the fixed seed's inputs".to_owned(), &before.generated, &after.generated)];
        let data = after.data.as_ref().unwrap_or(&none);
        pairs.extend(before.data.iter().map(|old| ("the inputs of `data`".to_owned(), old, data)));
        let by_inputs: BTreeMap<_, _> = after.saved.values().map(|it| (&it.inputs, it)).collect();
        for (file, saved) in &before.saved {
            match (by_inputs.get(&saved.inputs), after.saved.contains_key(file)) {
                (Some(new), _) => pairs.push((format!("the inputs of {file}"), saved, new)),
                (None, is_there) => {
                    let (how, edit) = if is_there {
                        ("gives another input", APPROVE_OR_RESTORE)
                    } else {
                        ("is gone", RESTORE)
                    };
                    let what = format!("the saved case {file} {how}");
                    self.object(Some(id), now.place.clone(), what, edit);
                }
            }
        }
        let locked: BTreeSet<_> = before.saved.values().map(|it| &it.inputs).collect();
        let added = after.saved.iter().filter(|(_, it)| !locked.contains(&it.inputs));
        self.additions.extend(added.map(|(file, _)| format!("the saved case {file}")));
        let changed = changed_alike(old, &now.suite, &pairs);
        if changed.len() > 1 {
            let what = format!(
                "{} have each changed, and every implementation answers differently on the locked inputs",
                quoted(changed)
            );
            let edit = "they may have been given the same bug; if the new answers are meant, have a person approve them";
            self.object(Some(id), now.place.clone(), what, edit);
        }
        for (inputs, before, after) in pairs {
            let found = weaker_profile(&inputs, before, after, old, &now.suite);
            found.into_iter().for_each(|what| {
                self.object(Some(id), now.place.clone(), what, APPROVE_OR_RESTORE)
            });
        }

        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for key in newly_shared(old, now) {
            groups.entry(&now.suite.shared[key].by).or_default().push(key);
        }
        for (sides, functions) in groups {
            let names = functions.iter().map(|key| key.split_once(' ').map_or(&***key, |it| it.1));
            let what = format!("{} newly share {}", quoted(sides), quoted(names));
            let place = now.contexts[functions[0]].place.clone();
            self.object(
                Some(id),
                place,
                what,
                "give each its own code: what they share, they get wrong alike",
            );
        }
    }
}

/// The implementations whose code has changed, if none answers as it did.
fn changed_alike<'a>(
    old: &'a LockedSuite,
    new: &LockedSuite,
    profiles: &[(String, &Profile, &Profile)],
) -> Vec<&'a String> {
    let answers_differently = |side: &String| {
        let mut comparable =
            profiles.iter().filter(|(_, before, after)| before.inputs == after.inputs);
        comparable.any(|(_, before, after)| {
            match before.sides.get(side).zip(after.sides.get(side)) {
                Some((before, after)) => before != after,
                None => before.outputs.is_some() && before.outputs != after.outputs,
            }
        })
    };
    let mut kept: Vec<_> = old.sides.keys().filter(|side| new.sides.contains_key(*side)).collect();
    let is_unanchored = kept.iter().all(|side| answers_differently(side));
    kept.retain(|side| is_unanchored && old.sides[*side] != new.sides[*side]);
    kept
}

/// A new file can do as much as an edit: `build.rs`, or cargo's settings.
fn was_protected(old: &Lock, file: &str) -> bool {
    let globs = old.configuration.get("gate.protected").cloned();
    let globs = globs.and_then(|globs| globs.try_into::<Vec<String>>().ok());
    globs.is_some_and(|it| FileFilter::new(&it).is_ok_and(|it| it.admits(file, file.as_ref())))
}

fn laxer_option(name: &str, old: Option<&String>, new: Option<&String>) -> Option<String> {
    let number = |text: &str| text.trim_end_matches('s').parse::<f64>().ok();
    match (name, old, new) {
        ("data", Some(old), None) => Some(format!("`data = \"{old}\"` is gone")),
        ("data", ..) | (_, _, None) => None,
        (_, None, Some(new)) if new.is_empty() => Some(format!("`{name}` is new")),
        (_, None, Some(new)) => Some(format!("the option `{name}` is new, at {new}")),
        (_, Some(old), Some(new)) => {
            let is_laxer = match name {
                "cases" => number(new) < number(old),
                "timeout" | "tolerance" => number(new) > number(old),
                _ => old != new,
            };
            is_laxer.then(|| format!("the option `{name}` was {old}, and is {new}"))
        }
    }
}

fn weaker_profile(
    inputs: &str,
    before: &Profile,
    after: &Profile,
    old: &LockedSuite,
    new: &LockedSuite,
) -> Vec<String> {
    if after.cases < before.cases {
        return vec![format!(
            "{inputs} are {}, and were {}",
            grouped(after.cases),
            grouped(before.cases)
        )];
    } else if after.inputs != before.inputs {
        return vec![format!(
            "{inputs} have changed, through an attribute, a generator, `Debug` or earlier data"
        )];
    }
    let is_locked =
        |check: &String| old.items.keys().any(|key| key.ends_with(&format!(" {check}")));
    let by_checks =
        after.skipped_by.iter().filter(|(check, _)| is_locked(check)).map(|(check, now)| {
            (
                format!("skipped by `{check}`"),
                before.skipped_by.get(check).copied().unwrap_or(0),
                *now,
            )
        });
    let counts =
        [("skipped", before.skipped, after.skipped), ("waived", before.waived, after.waived)];
    let counts = counts.map(|(how, before, after)| (how.to_owned(), before, after));
    let more = counts.into_iter().chain(by_checks).filter(|(_, before, after)| after > before);
    let mut found: Vec<_> = more
        .map(|(how, before, after)| {
            format!(
                "more of {inputs} are {how}: {}, and it was {}",
                counted(after, "case"),
                grouped(before)
            )
        })
        .collect();
    // Either alone is ordinary: a fix changes outputs, and a helper may be tidied.
    let is_comparable = found.is_empty() && before.outputs.is_some();
    if is_comparable && before.outputs != after.outputs && old.has_other_helpers(new) {
        found.push(format!(
            "a helper of the suite has changed, and so have the outputs on {inputs}"
        ));
    }
    found
}
