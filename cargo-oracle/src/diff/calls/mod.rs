//! The calls that are made on both versions, and the harness that makes them.

mod associated;
mod call;
mod draft;
mod drafts;
pub mod harness;
mod instance;
mod literals;
mod making;
mod nearest;
pub mod parts;
mod selection;
pub mod shape;
mod show;
mod stand_ins;
mod traits;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::api::ty::{Bound, Ty};
use super::api::{Api, Function};
use super::change::{Changes, NEW, OLD};
use crate::system::process::parallel::both;
pub use call::Call;
use call::Written;
use draft::Draft;
pub use draft::Role;
use drafts::drafts;
use making::Shaper;
pub use nearest::AT_FIRST;
use oracle_core::__cli::Arrange;
use parts::has_lifetime;
use shape::{Shape, Types};
pub use show::NUMBER;

pub struct VariableType {
    pub ty: Ty,
    /// It may keep references to the arguments of its methods.
    pub has_lifetime: bool,
}

/// A function that both versions have.
pub struct Shared {
    pub definitions: [Vec<usize>; 2],
    pub is_target: bool,
    /// It may reach a change or show one, but is not among the nearest that a large plan keeps.
    pub is_far: bool,
    /// In the new version.
    pub place: Option<(PathBuf, usize)>,
    /// Why it has no call.
    pub obstacle: Option<String>,
}

pub struct Plan<'a> {
    apis: &'a [Api; 2],
    pub calls: Vec<Call>,
    pub types: Vec<VariableType>,
    numbers: Types,
    pub functions: BTreeMap<String, Shared>,
    sharing_a_field: HashSet<usize>,
}

/// Whether what has this name, and is at these definitions, is to be compared.
pub type Wanted<'a> = &'a dyn Fn(&str, &[Vec<usize>; 2]) -> bool;

/// With those that only the other version spells out: a method that the trait or a
/// blanket impl provides, or a `Drop`.
pub fn functions(ours: &Api, theirs: &Api) -> Vec<Function> {
    let names: BTreeSet<_> = ours.functions.iter().map(|it| &it.name).collect();
    let is_implied = |it: &&Function| {
        let (Some(ty), Some(of_trait), false) =
            (it.self_type(), it.of_trait(), names.contains(&it.name))
        else {
            return false;
        };
        let label = |ty: &Ty| ty.label(&ours.library);
        let is_same = |own: &Bound| {
            own.path == of_trait.path
                && own.arguments.iter().map(label).eq(of_trait.arguments.iter().map(label))
        };
        let converts = |name: &str| {
            let mut impls = of_trait.arguments.iter().flat_map(|to| ours.impls_for(to));
            impls.any(|(_, own, _)| {
                own.standard() == name.replace("Into", "From")
                    && own.arguments.iter().map(label).eq([label(ty)])
            })
        };
        match of_trait.standard() {
            "Drop" => ours.definition(ty).is_some(),
            "ToString" if ours.implements(ty, "Display") => true,
            name @ ("Into" | "TryInto") if converts(name) => true,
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
            sharing_a_field: changes.sharing_a_field(),
        };
        let all = [OLD, NEW].map(|it| functions(&apis[it], &apis[1 - it]));
        let definitions = |version: usize, place: &Option<(PathBuf, usize)>| {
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
                    is_far: false,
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

        let [old, new] = both(|version| drafts(&apis[version], &all[version], has_json));
        let [old, new] = [(OLD, old), (NEW, new)].map(|(version, (drafts, obstacles))| {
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
        let (mut left, floats) = (BTreeMap::<_, Vec<_>>::new(), changes.floats());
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
            plan.calls.push(Call::new([old, new], own, is_target, &apis[NEW], &floats));
        }
        let mut types: Vec<_> = plan.numbers.iter().collect();
        types.arrange_by_key(|it| it.1);
        let has_lifetime = |ty| apis.iter().any(|api| has_lifetime(api, ty));
        plan.types = types
            .into_iter()
            .map(|(ty, _)| VariableType { ty: ty.clone(), has_lifetime: has_lifetime(ty) })
            .collect();
        plan.drop_rebuilt_debug(changes);
        plan.select();
        plan
    }

    pub fn library(&self) -> &str {
        &self.apis[NEW].library
    }

    /// Whether it may show what changed code has left in a field.
    pub fn shares_a_field(&self, call: &Call) -> bool {
        call.definitions[NEW].iter().any(|it| self.sharing_a_field.contains(it))
    }

    fn blame(&mut self, name: &str, why: String) {
        if let Some(function) = self.functions.get_mut(name) {
            function.obstacle = Some(why);
        }
    }

    fn write(&mut self, version: usize, draft: Draft) -> Option<Written> {
        let api = &self.apis[version];
        let mut shaper =
            Shaper { api, types: &mut self.numbers, is_visitor: draft.gives_nothing() };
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
