//! Features, for the builds that cargo can't unify them in: those of a crate that we write.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::{DependencyKind, Package};

use super::{Selection, Workspace};

/// What each of a package's features turns on.
pub type Features = BTreeMap<String, Vec<String>>;

/// These features, and those of the same package that they turn on.
pub fn implied(
    declared: &Features,
    names: impl IntoIterator<Item: AsRef<str>>,
) -> BTreeSet<String> {
    let names = Vec::from_iter(names);
    let (mut all, mut pending) = (BTreeSet::new(), Vec::from_iter(names.iter().map(AsRef::as_ref)));
    while let Some(name) = pending.pop().and_then(|it| it.split('/').next()) {
        if let Some(more) = declared.get(name).filter(|_| all.insert(name.to_owned())) {
            pending.extend(more.iter().map(String::as_str));
        }
    }
    all
}

/// Those that the flags turn on in the package of that name.
pub fn selected(selection: &Selection, package: &str, declared: &Features) -> BTreeSet<String> {
    let own = format!("{package}/");
    let named = selection.named_features().map(|it| it.strip_prefix(&own).unwrap_or(it));
    let every = declared.keys().map(String::as_str).filter(|_| selection.all_features);
    implied(
        declared,
        named.chain(every).chain((!selection.no_default_features).then_some("default")),
    )
}

/// Those of `package` that the other selected members turn on, each as `PACKAGE/FEATURE`.
pub fn unified(workspace: &Workspace, package: &Package) -> Vec<String> {
    let mut all = BTreeSet::new();
    for member in workspace.selected().into_iter().filter(|it| it.id != package.id) {
        let own = selected(&workspace.selection, &member.name, &member.features);
        let effects: Vec<_> = own.iter().flat_map(|name| &member.features[name]).collect();
        let uses =
            member.dependencies.iter().filter(|it| it.path.is_some() && it.name == *package.name);
        for used in uses.filter(|it| it.kind != DependencyKind::Build) {
            let key = used.rename.as_ref().unwrap_or(&used.name);
            let passed = |mark| {
                effects.iter().filter_map(move |it| it.strip_prefix(key)?.strip_prefix(mark))
            };
            if !used.optional
                || effects.contains(&&format!("dep:{key}"))
                || passed("/").next().is_some()
            {
                all.extend(used.features.iter().map(String::as_str));
                all.extend(passed("/").chain(passed("?/")));
            }
        }
    }
    all.iter().map(|name| format!("{}/{name}", package.name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selected_member_turns_on_what_it_asks_for_and_passes_on() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text| {
            oracle_core::__cli::write_atomically(&folder.path().join(name), text).unwrap()
        };
        write(
            "Cargo.toml",
            "package.name = 'app'\nfeatures = { default = ['own/b'], more = ['own/c'] }\n\
            dependencies.own = { package = 'part', path = 'part', features = ['a'] }\n[workspace]",
        );
        write("part/Cargo.toml", "package.name = 'part'\nfeatures = { a = [], b = [], c = [] }");
        ["src/lib.rs", "part/src/lib.rs"].into_iter().for_each(|name| write(name, ""));
        let of = |selection: Selection| {
            let manifest_path = Some(folder.path().join("Cargo.toml"));
            let workspace = Workspace::load(&Selection { manifest_path, ..selection }).unwrap();
            unified(&workspace, workspace.packages.iter().find(|it| *it.name == "part").unwrap())
        };
        assert_eq!(of(Selection { workspace: true, ..Selection::default() }), ["part/a", "part/b"]);
        assert_eq!(
            of(Selection { all_features: true, ..Selection::default() }),
            ["part/a", "part/b", "part/c"]
        );
        assert!(of(Selection { package: vec!["part".into()], ..Selection::default() }).is_empty());
    }
}
