//! What a library lets its users do, read with its types from rustdoc's JSON.

mod exports;
mod items;
mod lower;
mod rustdoc;
pub mod ty;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use crate::cargo::Dependency;
use crate::cargo::traced::{Crate, Traced};
use crate::error::{Error, Result};
use crate::system::digest::digest;
use exports::{Crates, Documented, Exports};
use lower::Lowering;
use oracle_core::__cli::Arrange;
use ty::{Bindings, Bound, Ty, standard};

/// Their traits have calls of their own, so they need not be documented.
const KNOWN_CRATES: [&str; 4] = ["serde", "serde_core", "arbitrary", "oracle_switch"];

#[derive(Default)]
pub struct Api {
    /// The crate's name.
    pub library: String,
    pub functions: Vec<Function>,
    pub types: BTreeMap<String, Type>,
    pub impls: Vec<Impl>,
    /// All that can be named, in the library and in the dependencies that it shows.
    pub paths: BTreeSet<String>,
    /// The library's own, with fields, variants and the members of traits, as a report names them.
    pub items: BTreeSet<String>,
    /// The paths of the types that have no fixed size.
    pub unsized_types: BTreeSet<String>,
    /// A type parameter is also tried as an `Arc<i32>`, whose drops are counted.
    pub counts_drops: bool,
}

/// Or a constant, or a static.
#[derive(Clone)]
pub struct Function {
    /// As a report names it.
    pub name: String,
    pub callee: Callee,
    pub inputs: Vec<(String, Ty)>,
    pub output: Ty,
    /// With those of its `impl`.
    pub generics: Generics,
    pub own_parameters: Vec<String>,
    pub is_called: bool,
    pub is_static: bool,
    pub is_async: bool,
    pub is_unsafe: bool,
    pub is_derived: bool,
    /// Otherwise it is a dependency's, and only makes arguments.
    pub is_ours: bool,
    pub place: Option<(PathBuf, usize)>,
}

#[derive(Clone)]
pub enum Callee {
    Path(String),
    Member { self_type: Ty, of_trait: Option<Bound>, name: String },
}

#[derive(Clone, Default)]
pub struct Generics {
    pub parameters: Vec<Parameter>,
    pub bounds: Vec<(Ty, Vec<Bound>)>,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub default: Option<Ty>,
    /// Its type, if it is a const parameter.
    pub constant: Option<Ty>,
}

pub struct Type {
    pub parameters: Vec<Parameter>,
    pub has_lifetime: bool,
    pub is_enum: bool,
    pub is_ours: bool,
    /// A struct has one, with no name.
    pub variants: Vec<Variant>,
    pub place: Option<(PathBuf, usize)>,
}

pub struct Variant {
    pub name: String,
    /// The public ones.
    pub fields: Vec<(String, Ty)>,
    pub is_tuple: bool,
    pub is_unit: bool,
    /// It has no others, and so a user can make one.
    pub is_whole: bool,
}

pub struct Impl {
    pub generics: Generics,
    pub self_type: Ty,
    pub of_trait: Option<Bound>,
    pub associated: Vec<(String, Ty)>,
}

impl Function {
    pub fn self_type(&self) -> Option<&Ty> {
        if let Callee::Member { self_type, .. } = &self.callee { Some(self_type) } else { None }
    }

    pub fn of_trait(&self) -> Option<&Bound> {
        if let Callee::Member { of_trait, .. } = &self.callee { of_trait.as_ref() } else { None }
    }
}

impl Generics {
    fn substitute(self, bindings: &Bindings) -> Self {
        let bound = |it: &Bound| it.map(&mut |ty| ty.substitute(bindings));
        let bounds = self
            .bounds
            .iter()
            .map(|(ty, all)| (ty.substitute(bindings), all.iter().map(bound).collect()));
        Self { bounds: bounds.collect(), parameters: self.parameters }
    }
}

impl Type {
    pub fn bindings(&self, arguments: &[Ty]) -> Bindings {
        self.parameters.iter().map(|it| it.name.clone()).zip(arguments.iter().cloned()).collect()
    }
}

impl Variant {
    /// What follows the path of its type.
    pub fn suffix(&self) -> String {
        if self.name.is_empty() { String::new() } else { format!("::{}", self.name) }
    }
}

impl Api {
    /// Of each build, `dependencies` has the library first.
    pub fn of_both(builds: [&Traced; 2], dependencies: [&[Dependency]; 2]) -> Result<[Self; 2]> {
        let mut crates = [Crates::default(), Crates::default()];
        let mut wanted =
            [0, 1].map(|it| Vec::from_iter(builds[it].crate_of(&dependencies[it][0].package.id)));
        if wanted.iter().any(Vec::is_empty) {
            let name = &dependencies[1][0].package.name;
            return Err(Error::Build(format!(
                "`{name}` can't be linked; add `rlib` to its `crate-type`"
            )));
        }
        let mut asked = [0, 1].map(|_| BTreeSet::from(KNOWN_CRATES.map(str::to_owned)));
        loop {
            for version in [0, 1] {
                for library in std::mem::take(&mut wanted[version]) {
                    match document(builds[version], library, dependencies[version]) {
                        Ok(documented) => crates[version].0.push(documented),
                        Err(error)
                            if crates[version].0.is_empty()
                                || matches!(error, Error::Interrupted) =>
                        {
                            return Err(error);
                        }
                        // Its types can't be made, which the functions that take them say.
                        Err(_) => {}
                    }
                }
            }
            let exports = crates.each_ref().map(Exports::of);
            let paths = exports.each_ref().map(|it| it.paths.values().flatten().cloned().collect());
            let apis = [0, 1].map(|version| {
                let (crates, exports, theirs) =
                    (&crates[version], &exports[version], &paths[1 - version]);
                let lowering =
                    Lowering { crates, exports, theirs, missing: exports.missing.clone().into() };
                let api = lowering.api();
                let missing = lowering.missing.take().into_iter().filter(|it| {
                    asked[version].len() < MOST_CRATES && asked[version].insert(it.clone())
                });
                let named =
                    |name: String| builds[version].crates.iter().filter(move |it| it.name == name);
                wanted[version].extend(missing.filter_map(|name| {
                    named(name).max_by_key(|it| is_direct(it, dependencies[version]))
                }));
                api
            });
            if wanted.iter().all(Vec::is_empty) {
                return Ok(apis);
            }
        }
    }

    /// It changes when a call that did not compile may have come to.
    pub fn bounds_digest(&self) -> u64 {
        let impls = self
            .impls
            .iter()
            .map(|it| format!("{:?}", (&it.self_type, &it.of_trait, &it.generics.bounds)));
        let functions = self.functions.iter().map(|it| format!("{:?}", it.generics.bounds));
        digest(impls.chain(functions))
    }

    /// A path as a report names it.
    pub fn label(&self, path: &str) -> String {
        path.strip_prefix(&self.library)
            .and_then(|it| it.strip_prefix("::"))
            .unwrap_or(path)
            .replace("r#", "")
    }

    pub fn definition(&self, ty: &Ty) -> Option<&Type> {
        if let Ty::Named(path, _) = ty { self.types.get(path) } else { None }
    }

    /// As the harness writes a type or a trait. A default is left out, since it may have no public path.
    pub fn spell_named(
        &self,
        path: &str,
        arguments: &[Ty],
        before_arguments: &str,
    ) -> Option<String> {
        let mut count = arguments.len();
        if let Some(definition) = self.types.get(path) {
            let bindings = definition.bindings(arguments);
            let is_default = |at: usize| {
                definition.parameters[at]
                    .default
                    .as_ref()
                    .is_some_and(|it| it.substitute(&bindings) == arguments[at])
            };
            let kept = (0..count.min(definition.parameters.len()))
                .rfind(|&at| !is_default(at))
                .map_or(0, |at| at + 1);
            // With no argument at all, an expression would have them inferred.
            let is_first_needed = count > 0 && kept == 0 && self.spell(&arguments[0]).is_some();
            count = kept.max(usize::from(is_first_needed));
        }
        let arguments =
            arguments[..count].iter().map(|it| self.spell(it)).collect::<Option<Vec<_>>>()?;
        let arguments = if count == 0 {
            String::new()
        } else {
            format!("{before_arguments}<{}>", arguments.join(", "))
        };
        (standard(path).is_some() || self.paths.contains(path))
            .then(|| format!("{path}{arguments}"))
    }

    pub fn spell(&self, ty: &Ty) -> Option<String> {
        ty.written(&|path, arguments| self.spell_named(path, arguments, ""))
    }

    /// The impls of traits for a type, each with what its parameters then are.
    pub fn impls_for(&self, ty: &Ty) -> impl Iterator<Item = (&Impl, &Bound, Bindings)> {
        self.impls.iter().filter_map(move |it| {
            let mut bindings = Bindings::new();
            it.self_type.unify(ty, &mut bindings).then_some((it, it.of_trait.as_ref()?, bindings))
        })
    }

    /// Whether it has an impl of that trait of the standard library, whatever its bounds.
    pub fn implements(&self, ty: &Ty, name: &str) -> bool {
        self.impls_for(ty).any(|(_, of_trait, _)| of_trait.standard() == name)
    }
}

/// A library that shows more crates than this has the types of the others left unmade.
const MOST_CRATES: usize = 16;

fn is_direct(library: &Crate, dependencies: &[Dependency]) -> bool {
    let Some(Dependency { package, .. }) =
        dependencies.iter().find(|it| it.package.id == library.package)
    else {
        return false;
    };
    let own = &dependencies[0].package;
    package.id == own.id
        || own.dependencies.iter().any(|it| {
            it.name == *package.name && (it.path.is_some() || it.req.matches(&package.version))
        })
}

/// The crates that a harness may name.
pub fn nameable<'a>(build: &'a Traced, dependencies: &[Dependency]) -> Vec<&'a Crate> {
    let mut crates: Vec<_> = build.crates.iter().filter(|it| is_direct(it, dependencies)).collect();
    crates.arrange_by_key(|it| (&it.name, it.package != dependencies[0].package.id));
    crates.dedup_by_key(|it| &it.name);
    crates
}

fn document(build: &Traced, library: &Crate, dependencies: &[Dependency]) -> Result<Documented> {
    let path = build.document(library)?;
    let json = serde_json::from_slice(&fs::read(&path).map_err(Error::io("read", &path))?)
        .map_err(|error| {
            let name = &library.name;
            Error::Build(format!(
                "cannot read what rustdoc says of `{name}`: {error}; update cargo-oracle"
            ))
        })?;
    let is_local = |it: &Dependency| {
        it.package.source.is_none() || it.package.id == dependencies[0].package.id
    };
    let is_local = dependencies.iter().any(|it| it.package.id == library.package && is_local(it));
    Ok(Documented::new(library.name.clone(), json, is_local, is_direct(library, dependencies)))
}
