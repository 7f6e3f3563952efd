//! The parts of rustdoc's JSON that we use.
//!
//! Its format changes with most releases of Rust, but these parts have not since 1.88. So the
//! format's number is not checked, and a kind of item or type that is not known here is passed over.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::path::PathBuf;

use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

pub type Id = u32;

/// An enum, read as a struct with a field for each variant that has data.
#[derive(Default)]
pub struct Variants<T>(Box<T>);

impl<T> Deref for Variants<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'a, T: Deserialize<'a> + Default> Deserialize<'a> for Variants<T> {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);
        impl<'a, T: Deserialize<'a> + Default> Visitor<'a> for Either<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a variant")
            }

            fn visit_str<E>(self, _: &str) -> Result<T, E> {
                Ok(T::default())
            }

            fn visit_map<M: MapAccess<'a>>(self, map: M) -> Result<T, M::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }
        }
        from.deserialize_any(Either(PhantomData)).map(|it| Self(Box::new(it)))
    }
}

#[derive(Deserialize)]
pub struct Crate {
    pub root: Id,
    pub index: BTreeMap<Id, Item>,
    pub paths: HashMap<Id, Summary>,
}

#[derive(Deserialize)]
pub struct Summary {
    pub crate_id: u32,
    /// Where it is defined.
    pub path: Vec<String>,
    pub kind: String,
}

#[derive(Deserialize)]
pub struct Item {
    pub crate_id: u32,
    pub name: Option<String>,
    pub span: Option<Span>,
    /// Text in some formats, and data in others.
    attrs: Vec<serde_json::Value>,
    pub inner: Variants<Inner>,
}

impl Item {
    pub fn has_attribute(&self, name: &str) -> bool {
        let is_it =
            |text: &str| text.replace('_', "").to_lowercase().contains(&name.replace('_', ""));
        self.attrs.iter().filter_map(serde_json::Value::as_str).any(is_it)
    }
}

#[derive(Deserialize)]
pub struct Span {
    pub filename: PathBuf,
    pub begin: (usize, usize),
}

#[derive(Default, Deserialize)]
pub struct Inner {
    pub module: Option<Members>,
    pub r#use: Option<Use>,
    pub r#struct: Option<Struct>,
    pub r#enum: Option<Enum>,
    pub variant: Option<Struct>,
    pub struct_field: Option<Type>,
    pub function: Option<Function>,
    pub r#trait: Option<Members>,
    pub r#impl: Option<Impl>,
    pub type_alias: Option<Typed>,
    pub constant: Option<Typed>,
    pub r#static: Option<Typed>,
    pub assoc_const: Option<Typed>,
    pub assoc_type: Option<Typed>,
}

#[derive(Deserialize)]
pub struct Members {
    pub items: Vec<Id>,
    #[serde(default)]
    pub generics: Generics,
}

#[derive(Deserialize)]
pub struct Use {
    pub name: String,
    pub id: Option<Id>,
    pub is_glob: bool,
}

#[derive(Deserialize)]
pub struct Struct {
    pub kind: Variants<Style>,
    #[serde(default)]
    pub generics: Generics,
}

#[derive(Default, Deserialize)]
pub struct Style {
    /// A private field is `None`.
    pub tuple: Option<Vec<Option<Id>>>,
    #[serde(alias = "struct")]
    pub plain: Option<Fields>,
}

#[derive(Deserialize)]
pub struct Fields {
    pub fields: Vec<Id>,
    pub has_stripped_fields: bool,
}

#[derive(Deserialize)]
pub struct Enum {
    pub generics: Generics,
    pub variants: Vec<Id>,
}

#[derive(Deserialize)]
pub struct Typed {
    pub r#type: Option<Type>,
    #[serde(default)]
    pub generics: Generics,
    #[serde(default)]
    pub is_mutable: bool,
}

#[derive(Deserialize)]
pub struct Function {
    pub sig: Signature,
    pub generics: Generics,
    pub header: Header,
}

#[derive(Deserialize)]
pub struct Signature {
    pub inputs: Vec<(String, Type)>,
    pub output: Option<Type>,
}

#[derive(Deserialize)]
pub struct Header {
    pub is_unsafe: bool,
    pub is_async: bool,
}

#[derive(Deserialize)]
pub struct Impl {
    pub generics: Generics,
    pub r#trait: Option<Path>,
    pub r#for: Type,
    pub items: Vec<Id>,
    pub is_negative: bool,
    pub is_synthetic: bool,
    pub blanket_impl: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
pub struct Generics {
    pub params: Vec<Parameter>,
    pub where_predicates: Vec<Variants<Where>>,
}

#[derive(Deserialize)]
pub struct Parameter {
    pub name: String,
    pub kind: Variants<ParameterKind>,
}

#[derive(Default, Deserialize)]
pub struct ParameterKind {
    pub r#type: Option<TypeParameter>,
    pub r#const: Option<ConstParameter>,
}

#[derive(Deserialize)]
pub struct TypeParameter {
    pub bounds: Vec<Bound>,
    pub default: Option<Type>,
    /// It stands for an `impl Trait`.
    pub is_synthetic: bool,
}

#[derive(Deserialize)]
pub struct ConstParameter {
    pub r#type: Type,
    pub default: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct Where {
    pub bound_predicate: Option<Predicate>,
}

#[derive(Deserialize)]
pub struct Predicate {
    pub r#type: Type,
    pub bounds: Vec<Bound>,
}

pub type Bound = Variants<BoundKind>;

#[derive(Default, Deserialize)]
pub struct BoundKind {
    pub trait_bound: Option<TraitBound>,
}

#[derive(Deserialize)]
pub struct TraitBound {
    pub r#trait: Path,
}

#[derive(Deserialize)]
pub struct Path {
    pub id: Id,
    pub args: Option<Variants<Arguments>>,
}

#[derive(Default, Deserialize)]
pub struct Arguments {
    pub angle_bracketed: Option<Angled>,
    pub parenthesized: Option<Parenthesized>,
}

#[derive(Deserialize)]
pub struct Angled {
    pub args: Vec<Variants<Term>>,
    pub constraints: Vec<Constraint>,
}

#[derive(Deserialize)]
pub struct Parenthesized {
    pub inputs: Vec<Type>,
    pub output: Option<Type>,
}

#[derive(Default, Deserialize)]
pub struct Term {
    pub r#type: Option<Type>,
    pub r#const: Option<Constant>,
}

#[derive(Deserialize)]
pub struct Constant {
    pub expr: String,
}

#[derive(Deserialize)]
pub struct Constraint {
    pub name: String,
    pub binding: Variants<Binding>,
}

#[derive(Default, Deserialize)]
pub struct Binding {
    pub equality: Option<Variants<Term>>,
    pub constraint: Option<Vec<Bound>>,
}

pub type Type = Variants<TypeKind>;

#[derive(Default, Deserialize)]
pub struct TypeKind {
    pub resolved_path: Option<Path>,
    pub dyn_trait: Option<Dyn>,
    pub generic: Option<String>,
    pub primitive: Option<String>,
    pub function_pointer: Option<FunctionPointer>,
    pub tuple: Option<Vec<Type>>,
    pub slice: Option<Type>,
    pub array: Option<Array>,
    pub impl_trait: Option<Vec<Bound>>,
    pub raw_pointer: Option<IgnoredAny>,
    pub borrowed_ref: Option<Reference>,
    pub qualified_path: Option<Qualified>,
}

#[derive(Deserialize)]
pub struct Dyn {
    pub traits: Vec<TraitBound>,
}

#[derive(Deserialize)]
pub struct FunctionPointer {
    pub sig: Signature,
}

#[derive(Deserialize)]
pub struct Array {
    pub r#type: Type,
    pub len: String,
}

#[derive(Deserialize)]
pub struct Reference {
    pub lifetime: Option<String>,
    pub is_mutable: bool,
    pub r#type: Type,
}

#[derive(Deserialize)]
pub struct Qualified {
    pub name: String,
    pub self_type: Type,
    pub r#trait: Option<Path>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_of_type_from_a_later_format_is_passed_over() {
        let read = |json| serde_json::from_str::<Type>(json).map(|it| it.primitive.clone());
        assert_eq!(read(r#"{"primitive": "u8"}"#).unwrap().unwrap(), "u8");
        assert!(
            read(r#"{"unheard_of": {"a": [1]}}"#).unwrap().is_none() && read(r#""infer""#).is_ok()
        );
        assert!(read(r#"{"primitive": 8}"#).is_err());
    }
}
