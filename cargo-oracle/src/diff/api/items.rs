//! From rustdoc's items to a library's functions, types and impls.

use std::path::PathBuf;

use oracle_core::__cli::Arrange;

use super::exports::{Key, raw};
use super::lower::Lowering;
use super::rustdoc::{self, Item};
use super::ty::{Bindings, Bound, Ty, last_segment};
use super::{Api, Callee, Function, Generics, Impl, Type, Variant};
use crate::system::paths::normalize;

/// What a member has from the `impl` that it is in.
struct Block<'a> {
    block: &'a Impl,
    item: &'a Item,
    /// `Self`, and for a method that the trait provides, the trait's parameters.
    bindings: Bindings,
    is_ours: bool,
}

fn place(item: &Item) -> Option<(PathBuf, usize)> {
    item.span.as_ref().map(|span| (normalize(&span.filename), span.begin.0))
}

/// `Self::Output` is that of this `impl`, where the type has several of one trait.
fn with_associated(ty: &Ty, block: &Impl) -> Ty {
    let own = match ty {
        Ty::Associated(of, name, arguments)
            if arguments.is_empty() && **of == Ty::Parameter("Self".into()) =>
        {
            block.associated.iter().find(|it| it.0 == *name)
        }
        _ => None,
    };
    own.map_or_else(|| ty.map(&mut |part| with_associated(part, block)), |it| it.1.clone())
}

impl Lowering<'_> {
    pub fn api(&self) -> Api {
        let mut api = Api { library: self.crates.0[0].name.clone(), ..Api::default() };
        api.items.extend(self.exports.own.iter().map(|path| api.label(path)).collect::<Vec<_>>());
        api.paths.extend(self.exports.paths.values().flatten().cloned());
        for (at, documented) in self.crates.0.iter().enumerate() {
            let mut own: Vec<_> =
                documented.json.index.iter().filter(|(_, it)| it.crate_id == 0).collect();
            own.arrange_by_key(|(_, item)| (place(item), &item.name));
            for (&id, item) in own {
                self.add((at, id), item, &mut api);
            }
        }
        api
    }

    fn is_ours(&self, key: Key) -> bool {
        self.crates.0[key.0].is_local
            && self.public_path(key).is_some_and(|it| self.exports.own.contains(it))
    }

    fn add(&self, key: Key, item: &Item, api: &mut Api) {
        if let Some(block) = &item.inner.r#impl {
            if !(block.is_negative || block.is_synthetic || block.blanket_impl.is_some()) {
                self.add_impl(key.0, item, block, api);
            } else if let (true, Some(of_trait), Some(ty)) =
                (block.is_negative, &block.r#trait, &block.r#for.resolved_path)
            {
                let is_about_size = self.path((key.0, of_trait.id)) == "std::marker::Sized";
                api.unsized_types.extend(is_about_size.then(|| self.path((key.0, ty.id))));
            }
        } else if let Some(ty) = self.definition(key, item) {
            let path = self.path(key);
            for variant in ty.variants.iter().filter(|_| ty.is_ours) {
                let name = format!("{}{}", api.label(&path), variant.suffix());
                api.items.extend(
                    variant
                        .fields
                        .iter()
                        .map(|(field, _)| format!("{name}.{field}"))
                        .chain([name.clone()]),
                );
            }
            api.types.insert(path, ty);
        } else if let (Some(path), true) = (self.public_path(key), self.is_ours(key)) {
            api.functions.extend(self.function(
                key.0,
                item,
                api.label(path),
                Callee::Path(path.clone()),
            ));
            for member in item.inner.r#trait.iter().flat_map(|it| &it.items) {
                let name = self.crates.item((key.0, *member)).and_then(|it| it.name.as_ref());
                api.items.extend(name.map(|name| format!("{}::{name}", api.label(path))));
            }
        }
    }

    fn definition(&self, key: Key, item: &Item) -> Option<Type> {
        let (generics, variants) = match (&item.inner.r#struct, &item.inner.r#enum) {
            (Some(it), _) => (
                &it.generics,
                vec![Variant { name: String::new(), ..self.variant(key.0, item, it) }],
            ),
            (_, it) => {
                let items =
                    it.as_ref()?.variants.iter().filter_map(|&id| self.crates.item((key.0, id)));
                let variants = items.filter_map(|item| {
                    Some(self.variant(key.0, item, item.inner.variant.as_ref()?))
                });
                (&it.as_ref()?.generics, variants.collect())
            }
        };
        Some(Type {
            parameters: self.generics(key.0, generics).parameters,
            has_lifetime: generics.params.iter().any(|it| it.name.starts_with('\'')),
            is_enum: item.inner.r#enum.is_some(),
            is_ours: self.is_ours(key),
            variants,
            place: place(item),
        })
    }

    fn variant(&self, at: usize, item: &Item, it: &rustdoc::Struct) -> Variant {
        let (ids, has_private) = match (&it.kind.tuple, &it.kind.plain) {
            (Some(ids), _) => (ids.iter().flatten().copied().collect(), ids.contains(&None)),
            (_, Some(plain)) => (plain.fields.clone(), plain.has_stripped_fields),
            _ => (Vec::new(), false),
        };
        let fields = ids.into_iter().filter_map(|id| {
            let field = self.crates.item((at, id))?;
            Some((raw(field.name.as_ref()?), self.ty(at, field.inner.struct_field.as_ref()?)))
        });
        Variant {
            name: raw(item.name.as_deref().unwrap_or_default()),
            fields: fields.collect(),
            is_tuple: it.kind.tuple.is_some(),
            is_unit: it.kind.tuple.is_none() && it.kind.plain.is_none(),
            is_whole: !has_private && !item.has_attribute("non_exhaustive"),
        }
    }

    /// A function, a constant or a static.
    fn function(&self, at: usize, item: &Item, name: String, callee: Callee) -> Option<Function> {
        let inner = &item.inner;
        let (inputs, output, generics) = match (
            &inner.function,
            inner.constant.as_ref().or(inner.assoc_const.as_ref()).or(inner.r#static.as_ref()),
        ) {
            (Some(it), _) => {
                let (inputs, output) = self.signature(at, &it.sig);
                (inputs, output, self.generics(at, &it.generics))
            }
            (_, it) => (Vec::new(), self.ty(at, it?.r#type.as_ref()?), Generics::default()),
        };
        let header = inner.function.as_ref().map(|it| &it.header);
        Some(Function {
            name,
            callee,
            inputs,
            output: if inner.r#static.is_some() { output.reference(false) } else { output },
            own_parameters: generics.parameters.iter().map(|it| it.name.clone()).collect(),
            generics,
            is_called: header.is_some(),
            is_static: inner.r#static.is_some(),
            is_async: header.is_some_and(|it| it.is_async),
            is_unsafe: header.is_some_and(|it| it.is_unsafe)
                || inner.r#static.as_ref().is_some_and(|it| it.is_mutable),
            is_derived: false,
            is_ours: true,
            place: place(item),
        })
    }

    fn add_impl(&self, at: usize, item: &Item, it: &rustdoc::Impl, api: &mut Api) {
        let self_type = self.ty(at, &it.r#for);
        let own = Bindings::from([("Self".to_owned(), self_type.clone())]);
        let of_trait =
            it.r#trait.as_ref().map(|path| self.bound(at, path).map(&mut |it| it.substitute(&own)));
        let members: Vec<_> =
            it.items.iter().filter_map(|&id| self.crates.item((at, id))).collect();
        let associated = members.iter().filter_map(|it| {
            Some((
                it.name.clone()?,
                self.ty(at, it.inner.assoc_type.as_ref()?.r#type.as_ref()?).substitute(&own),
            ))
        });
        let block = Impl {
            generics: self.generics(at, &it.generics).substitute(&own),
            self_type,
            of_trait,
            associated: associated.collect(),
        };

        let is_own = |path: &String| self.exports.own.contains(path);
        let named = block
            .self_type
            .all()
            .into_iter()
            .chain(block.of_trait.iter().flat_map(|it| it.arguments.iter().flat_map(Ty::all)));
        let named: Vec<_> = named
            .filter_map(|it| if let Ty::Named(path, _) = it { Some(path) } else { None })
            .collect();
        let is_ours = self.crates.0[at].is_local
            && named.iter().chain(block.of_trait.iter().map(|it| &it.path)).any(is_own);
        let mut context = Block { block: &block, item, bindings: own, is_ours };
        // No caller can name a type or a trait of the library's that it does not export.
        let is_hidden = |path: &String| {
            (path.starts_with("?::") || path.starts_with(&format!("{}::", self.crates.0[at].name)))
                && !api.paths.contains(path)
        };
        if !named.iter().chain(block.of_trait.iter().map(|it| &it.path)).any(is_hidden) {
            let marker = block
                .of_trait
                .as_ref()
                .map(Bound::standard)
                .filter(|it| is_ours && matches!(*it, "Copy" | "Eq" | "Error"));
            api.items.extend(
                marker.map(|name| format!("<{} as {name}>", block.self_type.label(&api.library))),
            );
            members.iter().for_each(|member| self.add_member(at, member, &context, api));
            let key = it
                .r#trait
                .as_ref()
                .and_then(|path| self.crates.resolve((at, path.id)).ok())
                .filter(|&it| self.is_ours(it));
            if let Some((home, declared)) =
                key.and_then(|key| Some((key.0, self.crates.item(key)?.inner.r#trait.as_ref()?)))
            {
                let arguments = block.of_trait.as_ref().map_or(&[][..], |it| &it.arguments);
                context.bindings =
                    self.bind(home, &declared.generics, arguments, context.bindings).1;
                let provided = declared.items.iter().filter_map(|&id| self.crates.item((home, id)));
                for member in provided.filter(|it| members.iter().all(|own| own.name != it.name)) {
                    self.add_member(home, member, &context, api);
                }
            }
        }
        api.impls.push(block);
    }

    fn add_member(&self, at: usize, member: &Item, context: &Block, api: &mut Api) {
        let (Some(name), Block { block, bindings, .. }) = (&member.name, context) else { return };
        let label = match (&block.of_trait, &block.self_type) {
            (Some(Bound { path, arguments, .. }), ty) => {
                let arguments =
                    if arguments.iter().all(|it| it == ty) { &[][..] } else { arguments };
                let of_trait = Ty::named(
                    if api.paths.contains(path) && self.exports.own.contains(path) {
                        path
                    } else {
                        last_segment(path)
                    },
                    arguments,
                );
                format!("<{} as {}>::{name}", ty.label(&api.library), of_trait.label(&api.library))
            }
            (None, Ty::Named(path, _)) => format!("{}::{name}", api.label(path)),
            (None, ty) => format!("<{}>::{name}", ty.label(&api.library)),
        };
        let callee = Callee::Member {
            self_type: block.self_type.clone(),
            of_trait: block.of_trait.clone(),
            name: raw(name),
        };
        let Some(mut function) = self.function(at, member, label, callee) else { return };
        for ty in function.inputs.iter_mut().map(|it| &mut it.1).chain([&mut function.output]) {
            *ty = with_associated(ty, block).substitute(bindings);
        }
        function.generics = function.generics.substitute(bindings);
        function.generics.parameters.extend(block.generics.parameters.clone());
        function.generics.bounds.extend(block.generics.bounds.clone());
        function.is_derived = context.item.has_attribute("automatically_derived");
        api.functions.push(Function { is_ours: context.is_ours, ..function });
    }
}
