//! Which of all the calls a harness gets, and which of those can then be made.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use oracle_core::__cli::Arrange;

use super::shape::Access;
use super::{Call, Plan, Role, no_way_to_make};
use crate::diff::api::ty::{Ty, last_segment};
use crate::diff::change::{Changes, NEW, OLD};

const MOST_ENCODERS: usize = 16;

/// What a harness must be able to do with a type. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Want {
    Shown,
    Made,
    Used,
}

impl Plan<'_> {
    /// Where a type now holds other things, unless its `Debug` was edited too.
    pub(super) fn drop_rebuilt_debug(&mut self, changes: &Changes) {
        let rebuilt = changes.with_other_representation();
        self.drop_debug(&|call, ty| {
            let is_derived = |version: usize| changes.is_type(version, &call.definitions[version]);
            let is_edited = [OLD, NEW]
                .iter()
                .any(|&it| !is_derived(it) && changes.is_changed(it, &call.definitions[it]));
            let is_other = |ty: &Ty| match ty {
                Ty::Named(path, _) => rebuilt.contains(last_segment(path)),
                _ => false,
            };
            !is_edited && ty.all().iter().any(is_other)
        });
    }

    /// Where it is derived, and prints private fields. No test should expect those.
    pub fn drop_private_debug(&mut self, changes: &Changes) {
        let api = &self.apis[NEW];
        self.drop_debug(&|call, ty| {
            changes.is_type(NEW, &call.definitions[NEW])
                && api
                    .definition(ty)
                    .is_some_and(|it| !it.is_enum && it.variants.iter().all(|it| !it.is_whole))
        });
    }

    /// `Debug` shows how a type is built, which is no concern of a caller who has any other way to see it.
    fn drop_debug(&mut self, is_dropped: &dyn Fn(&Call, &Ty) -> bool) {
        let is_seen = |ty: &Ty| {
            let is_method = |it: &&Call| {
                matches!(it.role, Role::Display | Role::Accessor | Role::Literal)
                    || it.name.contains("Iterator>::")
            };
            self.calls
                .iter()
                .filter(is_method)
                .any(|it| it.self_type().map(Ty::without_reference) == Some(ty))
        };
        let is_private = |call: &Call| {
            call.name.ends_with(" as Debug>::fmt")
                && call.self_type().is_some_and(|ty| is_dropped(call, ty) && is_seen(ty))
        };
        let private: BTreeSet<_> =
            self.calls.iter().filter(|it| is_private(it)).map(|it| it.name.clone()).collect();
        self.calls.retain(|it| !private.contains(&it.name));
        let functions = self.functions.iter_mut().filter(|it| private.contains(it.0));
        functions.for_each(|(_, it)| it.is_target = false);
    }

    /// The calls whose results a target that takes text may accept. Those nearest to one by name are taken.
    pub fn encoders(&self) -> impl Iterator<Item = usize> {
        let decoders = self.calls.iter().filter(|it| it.is_target && it.takes_text());
        let decoders = BTreeSet::from_iter(decoders.map(|it| &it.name));
        let nearness = |name: &String| {
            let neighbours = decoders.range::<&String, _>(..name).next_back().into_iter();
            let others = decoders.range::<&String, _>(name..).find(|it| **it != name);
            let shared =
                |it: &&String| name.bytes().zip(it.bytes()).take_while(|(a, b)| a == b).count();
            neighbours.chain(others).map(shared).max()
        };
        let giving = self.calls.iter().enumerate().filter(|it| it.1.gives_text());
        let mut ranked =
            Vec::from_iter(giving.filter_map(|(at, it)| Some((Reverse(nearness(&it.name)?), at))));
        ranked.arrange_by_key(|&it| it);
        ranked.into_iter().take(MOST_ENCODERS).map(|it| it.1)
    }

    /// Keeps the targets and the encoders, all the methods of the targets' types, and what makes and shows
    /// any type that those need.
    pub(super) fn select(&mut self) {
        let (mut uses, mut makers) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (at, call) in self.calls.iter().enumerate() {
            call.variables()
                .for_each(|(ty, access)| uses.entry(ty).or_default().push((at, access)));
            call.parts.iter().for_each(|part| makers.entry(part.ty).or_default().push(at));
        }
        let mut pending: VecDeque<_> = (0..self.calls.len())
            .filter(|&at| self.calls[at].is_target)
            .map(|at| (at, Want::Used))
            .chain(self.encoders().map(|at| (at, Want::Made)))
            .collect();
        let (mut kept, mut wanted) = (BTreeSet::new(), BTreeSet::new());
        while let Some((at, want)) = pending.pop_front() {
            if !kept.insert(at) {
                continue;
            }
            let call = &self.calls[at];
            let taken = call.variables().map(|(ty, _)| (ty, want.max(Want::Made)));
            let given = self
                .within(&call.output)
                .into_iter()
                .map(|ty| (ty, if want == Want::Used { want } else { Want::Shown }));
            for (ty, want) in taken.chain(given).filter(|it| wanted.insert(*it)) {
                for &(at, access) in uses.get(&ty).into_iter().flatten() {
                    let user = &self.calls[at];
                    let is_ours = user.written[NEW].draft.is_ours;
                    let changes_it = access == Access::Exclusive && want >= Want::Made;
                    if user.observes() == Some(ty) || changes_it || (want == Want::Used && is_ours)
                    {
                        pending.push_back((at, Want::Made));
                    }
                }
                pending.extend(
                    makers
                        .get(&ty)
                        .into_iter()
                        .flatten()
                        .filter(|_| want >= Want::Made)
                        .map(|&at| (at, Want::Made)),
                );
            }
        }
        let mut places = 0..;
        self.calls.retain(|_| places.next().is_some_and(|at| kept.contains(&at)));
    }

    /// The numbers of the types in a type and in their public fields, and of what an error may be.
    pub(super) fn within(&self, ty: &Ty) -> BTreeSet<usize> {
        let (mut found, mut pending) = (BTreeSet::new(), ty.all());
        while let Some(ty) = pending.pop() {
            if matches!(&ty, Ty::Dyn(all) | Ty::Opaque(all) if all.iter().any(|it| it.standard() == "Error"))
            {
                let errors = self.numbers.iter().filter(|it| !found.contains(it.1)).map(|it| it.0);
                pending.extend(errors.filter(|it| self.apis[NEW].implements(it, "Error")).cloned());
            }
            if let (Some(&number), Ty::Named(_, arguments)) = (self.numbers.get(&ty), &ty)
                && found.insert(number)
            {
                for definition in self.apis.iter().filter_map(|api| api.definition(&ty)) {
                    let fields = definition.variants.iter().flat_map(|it| &it.fields);
                    pending.extend(fields.flat_map(|(_, field)| {
                        field.substitute(&definition.bindings(arguments)).all()
                    }));
                }
            }
        }
        found
    }

    /// For each type, how many calls deep the simplest way to make it is, for each kind of access.
    pub fn depths(&self, is_usable: &dyn Fn(usize) -> bool) -> Vec<[Option<usize>; 3]> {
        let mut depths = vec![[None; 3]; self.types.len()];
        for depth in 0.. {
            let known = depths.clone();
            for call in (0..self.calls.len()).filter(|&at| is_usable(at)).map(|at| &self.calls[at])
            {
                if call.parameters.iter().all(|(_, shape)| shape.depth(&known).is_some()) {
                    for part in &call.parts {
                        depths[part.ty][..=part.access as usize]
                            .iter_mut()
                            .for_each(|it| _ = it.get_or_insert(depth));
                    }
                }
            }
            if depths == known {
                break;
            }
        }
        depths
    }

    /// Says which calls can be made, now that those in `rejected` do not compile, and why no other can.
    pub fn settle(&mut self, rejected: &BTreeMap<usize, String>) -> Vec<bool> {
        let depths = self.depths(&|at| !rejected.contains_key(&at));
        let obstacle = |(at, call): (usize, &Call)| {
            let mut unmade = call
                .parameters
                .iter()
                .filter(|(_, shape)| shape.depth(&depths).is_none())
                .flat_map(|(_, shape)| shape.variables());
            let unmade = unmade.find(|&(ty, access)| depths[ty][access as usize].is_none());
            let unmade = unmade.map(|(ty, _)| no_way_to_make(&self.types[ty].ty, &self.apis[NEW]));
            rejected.get(&at).map(|why| format!("the call does not compile: {why}")).or(unmade)
        };
        let obstacles: Vec<_> = self.calls.iter().enumerate().map(obstacle).collect();
        // One instance that can be called is enough.
        for is_usable in [false, true] {
            for (call, obstacle) in
                self.calls.iter().zip(&obstacles).rev().filter(|it| it.1.is_none() == is_usable)
            {
                self.functions
                    .get_mut(&call.name)
                    .into_iter()
                    .for_each(|it| it.obstacle.clone_from(obstacle));
            }
        }
        obstacles.iter().map(Option::is_none).collect()
    }
}
