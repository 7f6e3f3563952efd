//! The workspace's dependencies, resolved.

use std::collections::{BTreeSet, HashMap, HashSet};

use cargo_metadata::{DependencyKind, Metadata, Node, Package, PackageId};
use indexmap::IndexMap;

/// The package that runs suites.
pub const ENGINE: &str = "oracle-core";

#[derive(Clone, Debug)]
pub(super) struct Graph {
    pub packages: Vec<Package>,
    nodes: HashMap<PackageId, Node>,
}

/// A package that another is built from.
#[derive(Clone)]
pub struct Dependency {
    pub package: Package,
    pub features: BTreeSet<String>,
    /// Otherwise it runs only in the build, as a macro or for a build script.
    pub is_linked: bool,
}

impl Graph {
    pub fn of(metadata: Metadata) -> Self {
        let nodes = metadata.resolve.into_iter().flat_map(|resolve| resolve.nodes);
        let nodes = nodes.map(|node| (node.id.clone(), node)).collect();
        Self { packages: metadata.packages, nodes }
    }

    pub fn dependents(&self, package: &Package) -> impl Iterator<Item = &Package> {
        let uses = |node: &Node| node.dependencies.contains(&package.id);
        self.packages.iter().filter(move |it| self.nodes.get(&it.id).is_some_and(uses))
    }

    /// What the library of `package` is built from, itself first.
    pub fn dependencies(&self, package: &PackageId) -> Vec<Dependency> {
        let (mut found, mut pending) = (IndexMap::new(), vec![(package, true)]);
        while let Some((id, is_linked)) = pending.pop() {
            let (Some(package), Some(node)) =
                (self.packages.iter().find(|it| it.id == *id), self.nodes.get(id))
            else {
                continue;
            };
            let is_linked = is_linked && !package.targets.iter().any(|it| it.is_proc_macro());
            if found.get(id).is_some_and(|known: &Dependency| known.is_linked >= is_linked) {
                continue;
            }
            let features = node.features.iter().map(ToString::to_string).collect();
            found.insert(id, Dependency { package: package.clone(), features, is_linked });
            for dependency in &node.deps {
                let is_normal =
                    dependency.dep_kinds.iter().any(|it| it.kind == DependencyKind::Normal);
                pending.push((&dependency.pkg, is_linked && is_normal));
            }
        }
        found.into_values().collect()
    }

    /// The first dependency of `package` that has this name there.
    pub fn dependency_named(&self, package: &PackageId, name: &str) -> Option<&PackageId> {
        self.nodes.get(package)?.deps.iter().find(|it| it.name == name).map(|it| &it.pkg)
    }

    /// The packages that the tests of `members` link, themselves included.
    pub fn linked_by(&self, members: &[&Package]) -> impl Iterator<Item = &Package> + use<'_> {
        let mut linked = HashSet::new();
        let mut pending: Vec<_> = members.iter().map(|member| (&member.id, true)).collect();
        while let Some((id, is_tested)) = pending.pop() {
            if !linked.insert(id.clone()) && !is_tested {
                continue;
            }
            for dependency in self.nodes.get(id).into_iter().flat_map(|node| &node.deps) {
                let is_linked = dependency.dep_kinds.iter().any(|info| match info.kind {
                    DependencyKind::Normal => true,
                    DependencyKind::Development => is_tested,
                    _ => false,
                });
                pending.extend(is_linked.then_some((&dependency.pkg, false)));
            }
        }
        self.packages.iter().filter(move |package| linked.contains(&package.id))
    }
}
