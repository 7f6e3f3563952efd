//! The workspace's dependencies, resolved.

use std::collections::{HashMap, HashSet};

use cargo_metadata::{DependencyKind, Metadata, Node, Package, PackageId};

/// The package that runs suites.
pub const ENGINE: &str = "oracle-core";

#[derive(Clone, Debug)]
pub(super) struct Graph {
    pub packages: Vec<Package>,
    nodes: HashMap<PackageId, Node>,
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
