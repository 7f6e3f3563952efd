//! The part of a large plan that is nearest to the change. A harness for all of a large library takes
//! minutes to build, and most of its functions reach a change only through other public ones.

use std::collections::{BTreeSet, HashMap, HashSet};

use oracle_core::__cli::Arrange;

use super::shape::Access;
use super::{Call, Plan, Role};
use crate::diff::api::ty::Ty;
use crate::diff::change::{Changes, NEW, OLD};

/// A plan of no more calls than this is built whole.
const WHOLE: usize = 2000;
/// About how many a larger one keeps at first.
pub const AT_FIRST: usize = WHOLE / 4;
/// The simplest way to make a type may not compile, or may always fail.
const MAKERS: usize = 3;

/// How much is seen of what a call gives or changes, beside its public fields.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Seen {
    Nothing,
    Text,
    All,
}

/// The calls that are kept, with all that they can't do without.
struct Kept<'a> {
    plan: &'a Plan<'a>,
    /// For each type, the calls that make it, with the simplest first, and the calls that take it.
    makers: HashMap<usize, Vec<(usize, Access)>>,
    users: HashMap<usize, Vec<(usize, Access)>>,
    calls: BTreeSet<usize>,
    followed: HashSet<(usize, Seen)>,
    with_methods: HashSet<usize>,
}

impl<'a> Kept<'a> {
    fn new(plan: &'a Plan) -> Self {
        let depths = plan.depths(&|_| true);
        let depth = |call: &Call| {
            call.parameters.iter().try_fold(0, |most, it| Some(it.1.depth(&depths)?.max(most)))
        };
        let calls = plan.calls.iter().enumerate();
        let mut possible = Vec::from_iter(calls.filter_map(|(at, it)| Some((depth(it)?, at))));
        possible.sort_unstable();
        let (makers, users, calls, followed, with_methods) = Default::default();
        let mut kept = Self { plan, makers, users, calls, followed, with_methods };
        for (_, at) in possible {
            for part in &plan.calls[at].parts {
                kept.makers.entry(part.ty).or_default().push((at, part.access));
            }
            for (ty, access) in plan.calls[at].variables() {
                kept.users.entry(ty).or_default().push((at, access));
            }
        }
        kept
    }

    fn makers(&self, ty: usize, access: Access) -> impl Iterator<Item = usize> {
        self.makers.get(&ty).into_iter().flatten().filter(move |it| it.1 >= access).map(|it| it.0)
    }

    fn users(&self, ty: usize) -> impl Iterator<Item = (usize, Access)> {
        self.users.get(&ty).into_iter().flatten().copied()
    }

    /// The types that a call gives or changes, without those in their fields.
    fn results(&self, at: usize) -> BTreeSet<usize> {
        let call = &self.plan.calls[at];
        let given =
            call.output.all().into_iter().filter_map(|ty| self.plan.numbers.get(&ty).copied());
        given
            .chain(call.variables().filter(|it| it.1 == Access::Exclusive).map(|it| it.0))
            .collect()
    }

    fn add(&mut self, at: usize, seen: Seen) {
        let mut pending = vec![(at, seen)];
        while let Some((at, seen)) = pending.pop() {
            self.calls.insert(at);
            if !self.followed.insert((at, seen)) {
                continue;
            }
            let call = &self.plan.calls[at];
            for (ty, access) in call.variables() {
                pending.extend(self.makers(ty, access).take(MAKERS).map(|at| (at, Seen::Nothing)));
            }
            if seen == Seen::Nothing {
                continue;
            }
            let results = self.results(at);
            for ty in &self.plan.within(&call.output) | &results {
                for (at, _) in
                    self.users(ty).filter(|it| self.plan.calls[it.0].observes() == Some(ty))
                {
                    let is_text = self.plan.calls[at].role < Role::Accessor;
                    pending.extend(match seen {
                        Seen::All if results.contains(&ty) => Some((at, Seen::Text)),
                        _ if is_text => Some((at, Seen::Nothing)),
                        _ => None,
                    });
                }
            }
        }
    }

    /// Any of them may be the only one to show the state that a call leaves.
    fn add_methods(&mut self, at: usize) {
        for ty in self.results(at) {
            if self.with_methods.insert(ty) {
                let own = Some(&self.plan.types[ty].ty);
                let is_method =
                    |at: &usize| self.plan.calls[*at].self_type().map(Ty::without_reference) == own;
                for at in Vec::from_iter(self.users(ty).map(|it| it.0).filter(is_method)) {
                    self.add(at, Seen::Text);
                }
            }
        }
    }

    /// Adds more ways to make what the `targets` take and to use what they give, some for each type.
    fn fill(&mut self, targets: &[usize], most: usize) {
        let (mut lists, mut listed) = (Vec::<Vec<usize>>::new(), HashSet::new());
        for &at in targets {
            for (ty, access) in self.plan.calls[at].variables() {
                if listed.insert((ty, true)) {
                    lists.push(self.makers(ty, access).collect());
                    let changers = self.users(ty).filter(|it| it.1 == Access::Exclusive);
                    lists.push(changers.map(|it| it.0).collect());
                }
            }
            for ty in self.results(at).into_iter().filter(|&ty| listed.insert((ty, false))) {
                lists.push(self.users(ty).map(|it| it.0).collect());
            }
        }
        let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
        for &at in (0..longest).flat_map(|rank| lists.iter().filter_map(move |it| it.get(rank))) {
            if self.calls.len() < most {
                self.add(at, Seen::Text);
            }
        }
    }
}

impl Plan<'_> {
    /// Of a large plan, keeps every target at no distance from the `starts`, with the methods of what it
    /// gives or changes, and then others up to about `most` calls. Gives whether that left any out.
    pub fn keep_nearest(&mut self, most: usize, changes: &Changes, starts: [&[usize]; 2]) -> bool {
        if self.calls.len() <= most.max(WHOLE) {
            return false;
        }
        let distances = [OLD, NEW].map(|version| {
            let public = self.calls.iter().flat_map(|it| &it.definitions[version]).copied();
            changes.distances(version, starts[version], &public.collect())
        });
        let distance = |call: &Call| {
            let own = |it: usize| call.definitions[it].iter().map(move |at| (it, at));
            let known = own(OLD).chain(own(NEW)).filter_map(|(it, at)| distances[it].get(at));
            known.min().copied().unwrap_or(usize::MAX)
        };
        let targets = self.calls.iter().enumerate().filter(|it| it.1.is_target);
        let mut targets = Vec::from_iter(targets.map(|(at, it)| (distance(it), &*it.name, at)));
        targets.arrange_by_key(|&it| it);

        let (mut kept, mut names, mut near) = (Kept::new(self), HashSet::new(), Vec::new());
        for (distance, name, at) in targets {
            // The instances of a function stay together.
            if distance == 0 || kept.calls.len() < most / 4 * 3 || names.contains(name) {
                kept.add(at, Seen::All);
                if distance == 0 {
                    kept.add_methods(at);
                }
                names.insert(name.to_owned());
                near.push(at);
            }
        }
        kept.fill(&near, most.max(kept.calls.len() + most / 4));
        let (kept, mut places) = (kept.calls, 0..);
        let dropped =
            self.calls.extract_if(.., |_| places.next().is_some_and(|at| !kept.contains(&at)));
        let dropped: HashSet<_> = dropped.map(|it| it.name).collect();
        self.calls.iter_mut().for_each(|it| it.is_target &= names.contains(&it.name));
        for (name, function) in self.functions.iter_mut().filter(|it| !names.contains(it.0)) {
            function.is_far = std::mem::take(&mut function.is_target) || dropped.contains(name);
        }
        self.functions.values().any(|it| it.is_far)
    }
}
