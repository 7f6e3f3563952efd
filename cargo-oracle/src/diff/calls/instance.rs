//! Types for a generic function's parameters, chosen by their bounds. The compiler has the last
//! word: a call that it rejects is withdrawn.

use super::associated::associated;
use super::stand_ins::{self, bytes};
use crate::diff::api::ty::{Bindings, Bound, Ty, UNIT, last_segment};
use crate::diff::api::{Api, Function, Generics};

const MOST_INSTANCES: usize = 12;
/// Those of a whole type, each of which gets all of its methods.
const MOST_OF_AN_IMPL: usize = 4;
const DEEPEST: usize = 2;

/// A function with none of its parameters left.
#[derive(Clone, PartialEq)]
pub struct Instance {
    pub inputs: Vec<(String, Ty)>,
    pub output: Ty,
    pub self_type: Option<Ty>,
    pub of_trait: Option<Bound>,
    /// For its own parameters.
    pub arguments: Vec<Ty>,
}

/// `given` has the parameters that are fixed.
pub fn instances(api: &Api, function: &Function, given: &Bindings) -> Vec<Instance> {
    let (mut all, mut count) = (Vec::new(), 1);
    for turn in 0..MOST_INSTANCES {
        if turn == count {
            break;
        }
        let types: Vec<_> = function
            .self_type()
            .into_iter()
            .chain(function.inputs.iter().map(|it| &it.1))
            .collect();
        let mut chooser = Chooser {
            api,
            generics: &function.generics,
            types,
            bindings: given.clone(),
            turn,
            turns: 1,
            depth: 0,
        };
        let instance = chooser.instance(function);
        let is_of_the_type =
            |it: &Ty| matches!(it, Ty::Named(_, arguments) if !arguments.is_empty());
        let varies_the_type = function.own_parameters.is_empty()
            && function.self_type().is_some_and(|it| is_of_the_type(it.without_reference()));
        count = chooser.turns.min(if varies_the_type { MOST_OF_AN_IMPL } else { MOST_INSTANCES });
        all.extend((!all.contains(&instance)).then_some(instance));
    }
    all
}

struct Chooser<'a> {
    api: &'a Api,
    generics: &'a Generics,
    /// Those in which a parameter may stand where a type has a default.
    types: Vec<&'a Ty>,
    bindings: Bindings,
    /// Where there is a choice, which to take, and the most that there were.
    turn: usize,
    turns: usize,
    depth: usize,
}

fn owned(ty: Ty) -> Ty {
    match (ty.standard().0, &ty) {
        ("str", _) | (_, Ty::Dyn(_)) => Ty::named("String", []),
        ("Path", _) => Ty::named("std::path::PathBuf", []),
        ("OsStr", _) => Ty::named("std::ffi::OsString", []),
        (_, Ty::Slice(item)) => Ty::named("Vec", [(**item).clone()]),
        _ => ty,
    }
}

impl Chooser<'_> {
    fn instance(&mut self, function: &Function) -> Instance {
        // What an impl is for decides the arguments of its trait.
        for (ty, bounds) in &self.generics.bounds {
            if bounds.iter().any(|it| it.standard().is_empty()) {
                self.resolve(ty, true);
            }
        }
        let self_type = function.self_type().map(|it| self.resolve(it, true));
        let inputs = function
            .inputs
            .iter()
            .map(|(name, ty)| (name.clone(), self.input(ty, function)))
            .collect();
        let is_inferred = |name: &String| {
            let parameter = Ty::Parameter(name.clone());
            let signature = function.inputs.iter().map(|it| &it.1).chain([&function.output]);
            let bounds = function.generics.bounds.iter().flat_map(|it| &it.1);
            signature.flat_map(Ty::all).all(|it| it != parameter)
                && bounds.flat_map(|it| &it.associated).any(|it| it.1 == parameter)
        };
        let mut argument = |name: &String| {
            if is_inferred(name) {
                Ty::Unknown
            } else {
                self.resolve(&Ty::Parameter(name.clone()), true)
            }
        };
        Instance {
            arguments: function.own_parameters.iter().map(&mut argument).collect(),
            output: self.resolve(&function.output, false),
            of_trait: function.of_trait().map(|it| it.map(&mut |ty| self.resolve(ty, true))),
            self_type,
            inputs,
        }
    }

    fn input(&mut self, ty: &Ty, function: &Function) -> Ty {
        // A value is coerced to a trait object at the call.
        let chosen = |ty: &Ty| {
            if let Ty::Dyn(bounds) = ty { Ty::Opaque(bounds.clone()) } else { ty.clone() }
        };
        let is_pointer =
            matches!(ty, Ty::Reference { .. }) || matches!(ty.standard().0, "Box" | "Rc" | "Arc");
        let is_fixed = function.self_type() == Some(ty.without_reference());
        let is_writer = self.bounds_of(ty).iter().any(|it| it.standard() == "Write");
        let is_new = !matches!(ty, Ty::Parameter(name) if self.bindings.contains_key(name));
        let resolved = self.resolve(
            &if is_pointer && !is_fixed { ty.map(&mut |it| chosen(it)) } else { ty.clone() },
            true,
        );
        // A writer that is not given back is lent, so that what was written can be seen.
        if !(is_writer && is_new) || function.output.all().contains(ty) {
            return resolved;
        }
        if let Ty::Parameter(name) = ty {
            self.bindings.insert(name.clone(), resolved.clone().reference(true));
        }
        resolved.reference(true)
    }

    /// In an input, `impl Trait` is for the caller to choose.
    fn resolve(&mut self, ty: &Ty, is_input: bool) -> Ty {
        match ty {
            Ty::Parameter(name) => {
                self.bindings.get(name).cloned().unwrap_or_else(|| self.choose(name))
            }
            Ty::Opaque(_) if is_input => self.satisfy(ty, None),
            Ty::Associated(of, name, arguments) => {
                let arguments: Vec<_> =
                    arguments.iter().map(|it| self.resolve(it, is_input)).collect();
                let of = self.resolve(of, is_input);
                associated(self.api, &of, name, &arguments, 0)
            }
            _ => ty.map(&mut |part| self.resolve(part, is_input)),
        }
    }

    fn choose(&mut self, name: &String) -> Ty {
        let Some(parameter) = self.generics.parameters.iter().find(|it| it.name == *name) else {
            return Ty::Unknown;
        };
        // Its bounds may lead back to it.
        self.bindings.insert(name.clone(), Ty::plain("i32"));
        let (ty, default) = (Ty::Parameter(name.clone()), self.default_of(name));
        let chosen = match parameter.constant.as_ref().map(|it| it.standard().0) {
            Some(kind) => {
                let values: &[&str] = match kind {
                    "bool" => &["false", "true"],
                    "char" => &["'a'"],
                    _ => &["4", "1", "0", "32"],
                };
                self.take(
                    default.into_iter().chain(values.iter().map(|it| Ty::plain(it))).collect(),
                )
            }
            None => self.satisfy(&ty, default),
        };
        self.bindings.insert(name.clone(), chosen.clone());
        chosen
    }

    fn take(&mut self, mut choices: Vec<Ty>) -> Ty {
        choices.dedup();
        self.turns = self.turns.max(choices.len());
        choices.swap_remove(self.turn % choices.len())
    }

    fn default_of(&mut self, name: &str) -> Option<Ty> {
        let types: Vec<_> = self.types.iter().flat_map(|it| it.all()).collect();
        let default = types.iter().find_map(|ty| {
            let (definition, Ty::Named(_, arguments)) = (self.api.definition(ty)?, ty) else {
                return None;
            };
            let place =
                arguments.iter().position(|it| matches!(it, Ty::Parameter(it) if it == name))?;
            Some(
                definition
                    .parameters
                    .get(place)?
                    .default
                    .as_ref()?
                    .substitute(&definition.bindings(arguments)),
            )
        });
        default.map(|it| self.resolve(&it, true))
    }

    fn bounds_of(&self, ty: &Ty) -> Vec<Bound> {
        let is_about = |it: &Ty| match (it, ty) {
            (Ty::Associated(a, ours, _), Ty::Associated(b, theirs, _)) => (a, ours) == (b, theirs),
            _ => it == ty,
        };
        let own = if let Ty::Opaque(bounds) = ty { &bounds[..] } else { &[] };
        own.iter()
            .chain(self.generics.bounds.iter().filter(|it| is_about(&it.0)).flat_map(|it| &it.1))
            .cloned()
            .collect()
    }

    fn satisfy(&mut self, ty: &Ty, default: Option<Ty>) -> Ty {
        let mut bounds = self.bounds_of(ty);
        let (mut implementors, mut is_open, mut is_unknown) = (None::<Vec<Ty>>, true, false);
        for bound in bounds
            .clone()
            .iter()
            .filter(|it| it.standard().is_empty() && !it.path.starts_with("serde"))
        {
            let (found, blanket) = self.implementors(bound);
            is_unknown |= found.is_empty() && blanket.is_none();
            is_open &= blanket.is_some() || found.is_empty();
            match (&mut implementors, &blanket) {
                (Some(known), None) if !found.is_empty() => known.retain(|it| found.contains(it)),
                (None, _) if !found.is_empty() => implementors = Some(found),
                _ => {}
            }
            bounds.extend(blanket.into_iter().flatten());
        }
        let mut choices = self.trait_arguments(ty);
        if is_open && choices.is_empty() {
            let fitting = bounds
                .iter()
                .find_map(|bound| self.fitting(ty, bound))
                .or_else(|| self.borrower(ty))
                .or_else(|| self.lender(ty));
            let is_hasher = bounds.iter().any(|it| it.standard() == "BuildHasher");
            match fitting.filter(|_| !(is_hasher && default.is_some())) {
                Some(fitting) => choices.push(fitting),
                None if default.is_some() => {}
                None if is_unknown => choices.extend([
                    Ty::plain("i32"),
                    Ty::plain("f64"),
                    Ty::plain("u64"),
                    Ty::named("String", []),
                    bytes(),
                ]),
                None => choices.push(Ty::plain("i32")),
            }
            let name = |it: &Bound| {
                if it.path == "std::fmt::Write" { "fmt::Write" } else { it.standard() }.to_owned()
            };
            let traits: Vec<_> = bounds.iter().map(name).collect();
            let holds_it = |it: &Ty| self.api.definition(it).is_some() && it.all().contains(ty);
            let is_bare = self.depth == 0
                && !self.types.iter().flat_map(|it| it.all()).any(|it| holds_it(&it));
            let counts_drops = self.api.counts_drops && choices == [Ty::plain("i32")];
            let traits: Vec<_> = traits.iter().map(String::as_str).collect();
            choices.extend(stand_ins::meeting(&traits, is_bare, counts_drops));
        }
        choices.splice(..0, default);
        choices.extend(implementors.into_iter().flatten());
        if choices.is_empty() {
            return Ty::Unknown;
        }
        let chosen = self.take(choices);
        for bound in &bounds {
            let Some((block, of_trait, own)) =
                self.api.impls_for(&chosen).find(|it| it.1.path == bound.path)
            else {
                continue;
            };
            let associated = bound.associated.iter().filter_map(|(name, ty)| {
                Some((ty, &block.associated.iter().find(|it| it.0 == *name)?.1))
            });
            for (wanted, has) in bound.arguments.iter().zip(&of_trait.arguments).chain(associated) {
                let has = has.substitute(&own);
                if has.all().iter().all(|it| !matches!(it, Ty::Parameter(_))) {
                    wanted.unify(&has, &mut self.bindings);
                }
            }
        }
        chosen
    }

    /// The types that a trait is implemented for, and the bounds under which it is for any type.
    fn implementors(&mut self, bound: &Bound) -> (Vec<Ty>, Option<Vec<Bound>>) {
        let (mut found, mut blanket) = (Vec::new(), None);
        for block in self
            .api
            .impls
            .iter()
            .filter(|it| it.of_trait.as_ref().is_some_and(|it| it.path == bound.path))
        {
            let mut bindings = Bindings::new();
            let (theirs, ours) = (
                block.of_trait.iter().flat_map(|it| &it.arguments),
                bound.arguments.iter().map(|it| it.substitute(&self.bindings)),
            );
            let is_open = |ty: &Ty| ty.all().iter().any(|it| matches!(it, Ty::Parameter(_)));
            if !theirs
                .zip(ours)
                .all(|(theirs, ours)| is_open(&ours) || theirs.unify(&ours, &mut bindings))
            {
                continue;
            }
            // `Deref` declares it, so the impl of a trait for pointers does not say what it is.
            if let Some(target) = bound.associated("Target").filter(|it| !is_open(it))
                && let [_, Ty::Parameter(name), ..] = &block.self_type.all()[..]
            {
                bindings.entry(name.clone()).or_insert_with(|| target.clone());
            }
            let types = vec![&block.self_type];
            let mut inner = Chooser {
                generics: &block.generics,
                types,
                bindings,
                turn: 0,
                turns: 1,
                depth: self.depth + 1,
                ..*self
            };
            let wraps_itself =
                block.generics.bounds.iter().flat_map(|it| &it.1).any(|it| it.path == bound.path);
            match &block.self_type {
                _ if self.depth >= DEEPEST => {}
                Ty::Parameter(_) => {
                    let bounds = inner.bounds_of(&block.self_type);
                    blanket.get_or_insert_with(|| {
                        bounds.iter().map(|it| it.map(&mut |ty| inner.resolve(ty, true))).collect()
                    });
                }
                _ if wraps_itself => {}
                ty => found.push(inner.resolve(ty, true)),
            }
        }
        found.retain(|it| self.api.spell(it).is_some());
        (found, blanket)
    }

    /// For the `T` of `Self: Contains<T>`, where that is a trait of the library's.
    fn trait_arguments(&self, ty: &Ty) -> Vec<Ty> {
        let mut found = Vec::new();
        for (subject, bound) in
            self.generics.bounds.iter().flat_map(|it| it.1.iter().map(move |bound| (&it.0, bound)))
        {
            let Some(place) = bound
                .arguments
                .iter()
                .position(|it| it == ty)
                .filter(|_| matches!(subject, Ty::Named(..)))
            else {
                continue;
            };
            let impls = self.api.impls_for(subject).filter(|it| it.1.path == bound.path);
            found.extend(impls.filter_map(|(_, of_trait, own)| {
                Some(of_trait.arguments.get(place)?.substitute(&own))
            }));
        }
        found.retain(|it| self.api.spell(it).is_some());
        found
    }

    /// For the `C` of `&C: IntoIterator<Item = T>`.
    fn lender(&mut self, ty: &Ty) -> Option<Ty> {
        let is_lent = |it: &Ty| matches!(it, Ty::Reference { to, .. } if **to == *ty);
        let mut bounds =
            self.generics.bounds.iter().filter(|it| is_lent(&it.0)).flat_map(|it| &it.1);
        let item = match bounds.find(|it| it.standard() == "IntoIterator")?.associated("Item") {
            Some(Ty::Reference { to, .. }) => self.resolve(to, true),
            item => {
                let lent = Ty::plain("i32").reference(false);
                item.into_iter().for_each(|item| _ = item.unify(&lent, &mut self.bindings));
                Ty::plain("i32")
            }
        };
        Some(Ty::named("Vec", [item]))
    }

    /// For the `Q` of `K: Borrow<Q>`.
    fn borrower(&mut self, ty: &Ty) -> Option<Ty> {
        let lends = |it: &Bound| it.standard() == "Borrow" && it.arguments.first() == Some(ty);
        let (borrower, _) = self.generics.bounds.iter().find(|it| it.1.iter().any(lends))?;
        let key = borrower.all().into_iter().find(|it| matches!(it, Ty::Parameter(_)))?;
        Some(self.resolve(&key, true))
    }

    /// The type that a bound calls for, if it is one that `i32` does not meet.
    fn fitting(&mut self, ty: &Ty, bound: &Bound) -> Option<Ty> {
        let mut member = |name: &str| match bound.associated(name) {
            Some(given) => self.resolve(given, true),
            None => self.satisfy(&Ty::Associated(ty.clone().into(), name.into(), Vec::new()), None),
        };
        let name = if matches!(last_segment(&bound.path), "Equivalent" | "Comparable") {
            "Into"
        } else {
            bound.standard()
        };
        Some(match name {
            "Fn" | "FnMut" | "FnOnce" => {
                let output =
                    bound.associated("Output").map_or(UNIT, |it| self.resolve(it, true)).into();
                Ty::Closure {
                    inputs: bound.arguments.iter().map(|it| self.resolve(it, true)).collect(),
                    output,
                    is_pointer: false,
                }
            }
            "IntoIterator" => Ty::named("Vec", [member("Item")]),
            "Iterator" | "DoubleEndedIterator" | "ExactSizeIterator" => {
                Ty::named("std::vec::IntoIter", [member("Item")])
            }
            "Future" | "IntoFuture" => Ty::named("std::future::Ready", [member("Output")]),
            "Deref" | "DerefMut" => Ty::named("Box", [member("Target")]),
            "Read" | "BufRead" | "Seek" => Ty::named("std::io::Cursor", [bytes()]),
            "Write" if bound.path == "std::fmt::Write" => Ty::named("String", []),
            "Write"
                if self.bounds_of(ty).iter().any(|it| matches!(it.standard(), "Seek" | "Read")) =>
            {
                return None;
            }
            "Write" => bytes(),
            "Error" => Ty::named("std::fmt::Error", []),
            "SliceIndex" => self
                .take(vec![Ty::plain("usize"), Ty::named("std::ops::Range", [Ty::plain("usize")])]),
            "Hasher" => Ty::named("std::hash::DefaultHasher", []),
            "BuildHasher" => Ty::named(
                "std::hash::BuildHasherDefault",
                [Ty::named("std::hash::DefaultHasher", [])],
            ),
            "AsRef" | "AsMut" | "Borrow" | "BorrowMut" | "Into" | "TryInto" | "RangeBounds"
            | "FromIterator" | "Extend" => {
                let argument = self.resolve(bound.arguments.first()?, true);
                match name {
                    "RangeBounds" => Ty::Tuple(vec![Ty::named("std::ops::Bound", [argument]); 2]),
                    "FromIterator" | "Extend" => Ty::named("Vec", [argument]),
                    "AsRef" | "AsMut" if owned(argument.clone()) == argument => {
                        Ty::named("Box", [argument])
                    }
                    _ if matches!(argument.standard(), ("Box", [Ty::Dyn(_)])) => {
                        Ty::named("String", [])
                    }
                    _ => owned(argument),
                }
            }
            _ => return None,
        })
    }
}
