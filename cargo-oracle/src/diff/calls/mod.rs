//! The calls that are made on both versions, and the harness that makes them.

mod drafts;
pub mod harness;
mod instance;
pub mod parts;
pub mod shape;
mod show;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use super::api::ty::Ty;
use super::api::{Api, Function};
use super::change::{Changes, NEW, OLD};
pub use drafts::Role;
use drafts::{Draft, drafts};
use parts::{Part, has_lifetime};
use shape::{Access, Shape, Shaper, Types};
pub use show::NUMBER;

/// One call, as one version's harness makes it.
struct Written {
    draft: Draft,
    shapes: Vec<Shape>,
    parts: Vec<Part>,
    /// The statements that keep the parts.
    keeping: String,
}

pub struct Call {
    pub name: String,
    pub role: Role,
    pub parameters: Vec<(String, Shape)>,
    pub takes_variables: bool,
    pub gives_an_iterator: bool,
    pub parts: Vec<Part>,
    /// With `@0`, `@1` and so on for the arguments, and `@.` for the first as a receiver.
    pub shown: String,
    pub output: Ty,
    /// Its floats have single precision, so their last digits are larger.
    pub has_f32: bool,
    /// It may reach a change, or was asked for.
    pub is_target: bool,
    /// The definitions at its place, in each version.
    pub definitions: [Vec<usize>; 2],
    written: [Written; 2],
}

pub struct VariableType {
    pub ty: Ty,
    /// It may keep references to the arguments of its methods.
    pub has_lifetime: bool,
}

/// A function that both versions have.
pub struct Shared {
    pub definitions: [Vec<usize>; 2],
    pub is_target: bool,
    /// In the new version.
    pub place: Option<(std::path::PathBuf, usize)>,
    /// Why it has no call.
    pub obstacle: Option<String>,
}

pub struct Plan<'a> {
    apis: &'a [Api; 2],
    pub calls: Vec<Call>,
    pub types: Vec<VariableType>,
    numbers: Types,
    pub functions: BTreeMap<String, Shared>,
}

/// Whether what has this name, and is at these definitions, is to be compared.
pub type Wanted<'a> = &'a dyn Fn(&str, &[Vec<usize>; 2]) -> bool;

/// With those that only the other version spells out: a method that the trait provides, or a `Drop`.
pub fn functions(ours: &Api, theirs: &Api) -> Vec<Function> {
    let names: BTreeSet<_> = ours.functions.iter().map(|it| &it.name).collect();
    let is_implied = |it: &&Function| {
        let (Some(ty), Some(of_trait), false) =
            (it.self_type(), it.of_trait(), names.contains(&it.name))
        else {
            return false;
        };
        let label = |ty: &Ty| ty.label(&ours.library);
        let is_same = |own: &super::api::ty::Bound| {
            own.path == of_trait.path
                && own.arguments.iter().map(label).eq(of_trait.arguments.iter().map(label))
        };
        match of_trait.standard() {
            "Drop" => ours.definition(ty).is_some(),
            _ => {
                !of_trait.path.starts_with(&ours.library)
                    && ours.impls.iter().any(|it| {
                        it.of_trait.as_ref().is_some_and(is_same)
                            && label(&it.self_type) == label(ty)
                    })
            }
        }
    };
    let implied =
        theirs.functions.iter().filter(is_implied).map(|it| Function { place: None, ..it.clone() });
    ours.functions.iter().cloned().chain(implied).collect()
}

impl<'a> Plan<'a> {
    pub fn new(apis: &'a [Api; 2], changes: &Changes, has_json: bool, wanted: Wanted) -> Self {
        let mut plan = Self {
            apis,
            calls: Vec::new(),
            types: Vec::new(),
            numbers: Types::new(),
            functions: BTreeMap::new(),
        };
        let all = [OLD, NEW].map(|it| functions(&apis[it], &apis[1 - it]));
        let definitions = |version: usize, place: &Option<(std::path::PathBuf, usize)>| {
            place
                .iter()
                .flat_map(|(file, line)| changes.at(version, file, *line))
                .collect::<Vec<_>>()
        };
        let old: BTreeSet<_> = all[OLD].iter().filter(|it| it.is_ours).map(|it| &it.name).collect();
        for Function { name, place, .. } in
            all[NEW].iter().filter(|it| it.is_ours && old.contains(&it.name))
        {
            let obstacle = Some("its parameters have changed".into());
            plan.functions.insert(
                name.clone(),
                Shared {
                    definitions: Default::default(),
                    is_target: false,
                    place: place.clone(),
                    obstacle,
                },
            );
        }
        for (version, function) in [OLD, NEW]
            .into_iter()
            .flat_map(|version| all[version].iter().map(move |it| (version, it)))
        {
            if let Some(shared) = plan.functions.get_mut(&function.name) {
                shared.definitions[version].extend(definitions(version, &function.place));
            }
        }
        plan.functions
            .iter_mut()
            .for_each(|(name, it)| it.is_target = wanted(name, &it.definitions));

        let [old, new] = [OLD, NEW].map(|version| {
            let (drafts, obstacles) = drafts(&apis[version], &all[version], has_json);
            obstacles.into_iter().for_each(|(name, why)| plan.blame(&name, why));
            drafts.into_iter().filter_map(|draft| plan.write(version, draft)).collect::<Vec<_>>()
        });
        let key = |it: &Written| {
            (
                it.draft.name.clone(),
                it.draft.role,
                it.draft.self_type.clone(),
                it.shapes.iter().map(Shape::outline).collect::<Vec<_>>(),
            )
        };
        let mut left = BTreeMap::<_, Vec<_>>::new();
        old.into_iter().for_each(|it| left.entry(key(&it)).or_default().push(it));
        for mut new in new {
            let Some(namesakes) = left.get_mut(&key(&new)) else { continue };
            let fits = |it: &Written| {
                it.draft.arguments == new.draft.arguments
                    || it.draft.arguments.len() != new.draft.arguments.len()
            };
            let Some(mut old) = namesakes.iter().position(fits).map(|at| namesakes.remove(at))
            else {
                continue;
            };
            if old.parts != new.parts {
                (old.keeping, new.keeping, new.parts) = Default::default();
            }
            let own = [definitions(OLD, &old.draft.place), definitions(NEW, &new.draft.place)];
            let is_target = plan.functions.get(&new.draft.name).map_or_else(
                || new.draft.is_ours && wanted(&new.draft.name, &own),
                |it| it.is_target,
            );
            plan.calls.push(Call::new([old, new], own, is_target, &apis[NEW], changes));
        }
        let mut types: Vec<_> = plan.numbers.iter().collect();
        types.sort_by_key(|it| it.1);
        let has_lifetime = |ty| apis.iter().any(|api| has_lifetime(api, ty));
        plan.types = types
            .into_iter()
            .map(|(ty, _)| VariableType { ty: ty.clone(), has_lifetime: has_lifetime(ty) })
            .collect();
        plan.drop_private_debug(changes);
        plan.select();
        plan
    }

    fn blame(&mut self, name: &str, why: String) {
        if let Some(function) = self.functions.get_mut(name) {
            function.obstacle = Some(why);
        }
    }

    fn write(&mut self, version: usize, draft: Draft) -> Option<Written> {
        let api = &self.apis[version];
        let mut shaper = Shaper { api, types: &mut self.numbers };
        let shapes = draft
            .inputs
            .iter()
            .map(|(_, ty)| ty.as_ref().map_or_else(|own| Ok(own.clone()), |ty| shaper.shape(ty)));
        match shapes.collect::<Result<Vec<_>, _>>() {
            Ok(shapes) => {
                let (parts, keeping) = parts::parts(&mut shaper, &draft.output);
                draft.output.all().iter().for_each(|ty| _ = shaper.variable(ty));
                Some(Written { draft, shapes, parts, keeping })
            }
            Err(ty) => {
                self.blame(&draft.name, no_way_to_make(&ty, api));
                None
            }
        }
    }

    /// `Debug` shows how a type is built, which is no concern of a caller who has any other way to see it.
    fn drop_private_debug(&mut self, changes: &Changes) {
        let is_debug = |call: &Call| call.name.ends_with(" as Debug>::fmt");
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
            let is_derived = |version: usize| changes.is_type(version, &call.definitions[version]);
            let is_edited = [OLD, NEW]
                .iter()
                .any(|&it| !is_derived(it) && changes.is_changed(it, &call.definitions[it]));
            let is_rebuilt = |ty: &Ty| {
                ty.all().iter().any(|it| matches!(it, Ty::Named(path, _) if changes.has_other_representation(super::api::ty::last_segment(path))))
            };
            is_debug(call)
                && !is_edited
                && call.self_type().is_some_and(|ty| is_rebuilt(ty) && is_seen(ty))
        };
        let private: BTreeSet<_> =
            self.calls.iter().filter(|it| is_private(it)).map(|it| it.name.clone()).collect();
        self.calls.retain(|it| !private.contains(&it.name));
        for function in
            private.iter().filter_map(|name| self.functions.remove_entry(name)).collect::<Vec<_>>()
        {
            self.functions.insert(function.0, Shared { is_target: false, ..function.1 });
        }
    }

    /// Keeps the targets, all the methods of their types, and what makes and shows any type that those need.
    fn select(&mut self) {
        let (mut uses, mut makers) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (at, call) in self.calls.iter().enumerate() {
            call.variables()
                .for_each(|(ty, access)| uses.entry(ty).or_default().push((at, access)));
            call.parts.iter().for_each(|part| makers.entry(part.ty).or_default().push(at));
        }
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        enum Want {
            Shown,
            Made,
            Used,
        }
        let mut pending: VecDeque<_> = (0..self.calls.len())
            .filter(|&at| self.calls[at].is_target)
            .map(|at| (at, Want::Used))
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

    /// The numbers of the types in a type, and in their public fields.
    fn within(&self, ty: &Ty) -> BTreeSet<usize> {
        let (mut found, mut pending) = (BTreeSet::new(), ty.all());
        while let Some(ty) = pending.pop() {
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

fn no_way_to_make(ty: &Ty, api: &Api) -> String {
    match ty {
        Ty::Pointer => "it takes a raw pointer".into(),
        Ty::Named(..) | Ty::Plain(_) | Ty::Dyn(_) => {
            format!("there is no way to make a `{}`", ty.label(&api.library))
        }
        _ => "no type was found that meets its bounds".into(),
    }
}

impl Call {
    fn new(
        written: [Written; 2],
        definitions: [Vec<usize>; 2],
        is_target: bool,
        api: &Api,
        changes: &Changes,
    ) -> Self {
        let Written { draft, shapes, parts, .. } = &written[NEW];
        let results: Vec<_> = draft
            .inputs
            .iter()
            .flat_map(|it| &it.1)
            .filter(|it| matches!(it, Ty::Reference { is_mutable: true, .. }))
            .chain([&draft.output])
            .flat_map(Ty::all)
            .collect();
        let has = |float: &str| {
            results.iter().any(|ty| match ty {
                Ty::Named(path, _) => {
                    ty.standard().0.is_empty()
                        && changes.holds(super::api::ty::last_segment(path), float)
                }
                _ => ty.standard().0 == float,
            })
        };
        Self {
            name: draft.name.clone(),
            role: draft.role,
            parameters: draft
                .inputs
                .iter()
                .map(|it| it.0.clone())
                .zip(shapes.iter().cloned())
                .collect(),
            takes_variables: shapes.iter().any(|it| !it.variables().is_empty()),
            gives_an_iterator: draft
                .output
                .all()
                .iter()
                .any(|it| api.definition(it).is_some() && api.implements(it, "Iterator")),
            parts: parts.clone(),
            shown: draft.shown.clone(),
            output: draft.output.clone(),
            has_f32: changes.has_f32() && has("f32") && !has("f64"),
            is_target,
            definitions,
            written,
        }
    }

    pub fn self_type(&self) -> Option<&Ty> {
        self.written[NEW].draft.self_type.as_ref()
    }

    pub fn place(&self) -> Option<&(std::path::PathBuf, usize)> {
        self.written[NEW].draft.place.as_ref()
    }

    pub fn variables(&self) -> impl Iterator<Item = (usize, Access)> {
        self.parameters.iter().flat_map(|(_, shape)| shape.variables())
    }

    /// The type of the values that it is made on whenever a result holds one.
    pub fn observes(&self) -> Option<usize> {
        let [(_, Shape::Variable { ty, access: Access::Shared, .. })] = self.parameters[..] else {
            return None;
        };
        let is_telling =
            self.parts.iter().all(|part| part.ty != ty) && self.output != super::api::ty::UNIT;
        (self.role < Role::Accessor
            || (self.role == Role::Accessor && self.written[NEW].draft.is_ours && is_telling))
            .then_some(ty)
    }
}
