//! The harness's code that writes a value as text: all that a caller can see of it, and no more.

use oracle_core::__cli::Arrange;

use super::associated::{associated, resolved};
use super::shape::Types;
use crate::diff::api::ty::{Bound, Ty};
use crate::diff::api::{Api, Variant};
use crate::diff::change::NEW;

/// The standard library's types whose `Debug` text says all there is, if that of their arguments does.
const PLAIN: [&str; 22] = [
    "String",
    "Vec",
    "VecDeque",
    "Option",
    "Result",
    "Box",
    "Rc",
    "Arc",
    "Cow",
    "BTreeMap",
    "BTreeSet",
    "Range",
    "RangeInclusive",
    "Duration",
    "SystemTime",
    "PathBuf",
    "Path",
    "NonZero",
    "Ordering",
    "Error",
    "Wrapping",
    "Bound",
];

/// The shape of a pointer to it is no matter.
const POINTERS: [&str; 9] = [
    "Box",
    "Rc",
    "Arc",
    "Cow",
    "Ref",
    "RefMut",
    "MutexGuard",
    "RwLockReadGuard",
    "RwLockWriteGuard",
];

/// It stands on both sides of a variant's number.
pub const NUMBER: &str = "\u{1}";

pub struct Showing<'a> {
    pub version: usize,
    /// This version's, and then the other's. What only one of them has is left out.
    pub apis: [&'a Api; 2],
    pub types: &'a Types,
}

fn put(text: &str) -> String {
    format!("c.text.put({text:?}); ")
}

fn is_plain(ty: &Ty) -> bool {
    let is_it = |it: &Ty| match it {
        Ty::Plain(_) | Ty::Reference { .. } | Ty::Slice(_) | Ty::Array(..) => true,
        Ty::Tuple(items) => items.len() <= 12,
        _ => PLAIN.contains(&it.standard().0),
    };
    ty.all().iter().all(is_it)
}

pub fn unknown(value: &str) -> String {
    format!("(&mut &mut &mut &mut Unknown({value})).show(c); ")
}

impl Showing<'_> {
    /// Statements for `x`, which is a reference to a `ty`. An iterator is run only through an exclusive one.
    pub fn show(&self, ty: &Ty, is_exclusive: bool) -> String {
        let (api, borrow) = (self.apis[0], if is_exclusive { "&mut " } else { "&" });
        let inner = |ty: &Ty| self.show(ty, is_exclusive);
        let list = |items: &str, item: String, is_ordered: bool| {
            format!(
                "c.text.open({is_ordered}); for x in {items} {{ c.text.item(); {item} }} c.text.close({is_ordered}); "
            )
        };
        let variant = |name: &str, ty: &Ty| {
            format!("{name}(x) => {{ {}{}{} }}", put(&format!("{name}(")), inner(ty), put(")"))
        };
        if api.definition(ty).is_some() {
            let own = self.types.get(ty).map(|number| format!("show{number}(&*x, c); "));
            return match (own, is_exclusive && api.implements(ty, "Iterator")) {
                (Some(own), true) => format!(
                    "if c.drains() {{ {} }} else {{ {own} }} ",
                    self.items(&associated(api, ty, "Item", &[], 0))
                ),
                (None, true) => self.items(&associated(api, ty, "Item", &[], 0)),
                (own, false) => own.unwrap_or_else(|| unknown("x")),
            };
        }
        match (ty, ty.standard()) {
            _ if is_plain(ty) => "c.text.debug(&x); ".into(),
            (Ty::Reference { to, is_mutable, .. }, _) => {
                let is_exclusive = is_exclusive && *is_mutable;
                format!(
                    "{{ let x = {}**x; {} }} ",
                    if is_exclusive { "&mut " } else { "&" },
                    self.show(to, is_exclusive)
                )
            }
            (Ty::Tuple(items), _) => {
                let each = items
                    .iter()
                    .enumerate()
                    .map(|(at, it)| format!("{{ let x = {borrow}x.{at}; {} }} ", inner(it)));
                put("(") + &each.collect::<Vec<_>>().join(&put(", ")) + &put(")")
            }
            (_, ("Option", [item])) => {
                format!("match x {{ {} None => {{ {} }} }} ", variant("Some", item), put("None"))
            }
            (_, ("Result", [ok, error])) => {
                format!("match x {{ {} {} }} ", variant("Ok", ok), variant("Err", error))
            }
            (Ty::Slice(item) | Ty::Array(item, _), _) => list("x", inner(item), true),
            (_, ("Vec" | "VecDeque" | "LinkedList", [item, ..])) => list("x", inner(item), true),
            (_, (name @ ("BTreeSet" | "HashSet" | "BinaryHeap"), [item, ..])) => {
                list("&*x", self.show(item, false), name == "BTreeSet")
            }
            (_, (name @ ("BTreeMap" | "HashMap"), [key, value, ..])) => {
                let [key, value] = [key, value].map(|it| self.show(it, false));
                list(
                    "&*x",
                    format!("{{ let x = x.0; {key} }} {}{{ let x = x.1; {value} }}", put(": ")),
                    name == "BTreeMap",
                )
            }
            (_, ("Box", [item, ..])) => format!("{{ let x = {borrow}**x; {} }} ", inner(item)),
            (_, (name, [item, ..])) if POINTERS.contains(&name) => {
                format!("{{ let x = &**x; {} }} ", self.show(item, false))
            }
            // When a full buffer is written out depends on the sizes of the writes.
            (_, ("BufWriter", [inner])) if inner.standard().0 == "Vec" => format!(
                "{{ let all = [x.get_ref(), x.buffer()].concat(); c.text.debug(&all); \
                 if all.len() < x.capacity() && !x.buffer().is_empty() {{ {} }} }} ",
                put(" (not flushed)")
            ),
            (_, ("DefaultHasher", _)) => "c.text.debug(&std::hash::Hasher::finish(&*x)); ".into(),
            (_, ("RandomState" | "BuildHasherDefault", _)) => put("(a hasher)"),
            (Ty::Pointer, _) => {
                "c.text.put(if x.is_null() { \"(null)\" } else { \"(a pointer)\" }); ".into()
            }
            (_, ("NonNull", _)) => put("(a pointer)"),
            (Ty::Opaque(bounds) | Ty::Dyn(bounds), _) => bounds
                .iter()
                .find_map(|it| self.by_bound(it, is_exclusive))
                .unwrap_or_else(|| unknown("x")),
            _ => unknown("x"),
        }
    }

    fn items(&self, item: &Ty) -> String {
        format!(
            "c.text.open(true); for mut x in x {{ if !c.item() {{ break }} let x = &mut x; {} }} c.text.close(true); ",
            self.show(item, true)
        )
    }

    fn by_bound(&self, bound: &Bound, is_exclusive: bool) -> Option<String> {
        let through =
            |call: &str, ty: &Ty| format!("{{ let x = {call}; {} }} ", self.show(ty, false));
        Some(match bound.standard() {
            "Iterator" | "DoubleEndedIterator" | "ExactSizeIterator" | "FusedIterator"
                if is_exclusive =>
            {
                self.items(bound.associated("Item")?)
            }
            "Display" => "c.text.display(&x); ".into(),
            "Error" => self.error(),
            "Read" | "BufRead" if is_exclusive => "c.text.debug(&read_all(x)); ".into(),
            "AsRef" => through("(*x).as_ref()", bound.arguments.first()?),
            "Deref" => through("&**x", bound.associated("Target")?),
            _ => return None,
        })
    }

    /// A caller may downcast it.
    fn error(&self) -> String {
        let is_error = |ty: &&Ty| self.apis.iter().all(|api| api.implements(ty, "Error"));
        let own = self
            .types
            .keys()
            .filter(is_error)
            .filter_map(|ty| Some((self.apis[0].spell(ty)?, self.show(ty, false))));
        let io = ("std::io::Error".to_owned(), "c.text.debug(&x.kind()); ".to_owned());
        let each = own.chain([io]).map(|(name, shown)| {
            format!(
                "if let Some(x) = as_error(x).downcast_ref::<{name}>() {{ {}{shown} }} ",
                put(" as ")
            )
        });
        "c.text.display(&x); ".to_owned() + &each.collect::<String>()
    }

    /// Whether its own text says anything of it.
    pub fn has_structure(&self, ty: &Ty) -> bool {
        self.apis.iter().all(|api| {
            api.definition(ty).is_some_and(|it| {
                it.is_enum || it.variants.iter().any(|it| !it.fields.is_empty() || it.is_whole)
            })
        })
    }

    /// The body of a type's own function, less its observers.
    pub fn structure(&self, ty: &Ty) -> String {
        let (Ty::Named(path, arguments), Some(ours), Some(theirs)) =
            (ty, self.apis[0].definition(ty), self.apis[1].definition(ty))
        else {
            return String::new();
        };
        let (bindings, label) =
            (ours.bindings(arguments), path.rsplit("::").next().unwrap_or_default());
        let is_numbered = [ours, theirs]
            .iter()
            .all(|it| it.is_enum && it.variants.iter().all(|it| it.is_unit && it.is_whole));
        let arm = |variant: &Variant| {
            let other = theirs.variants.iter().find(|it| it.name == variant.name);
            let mut fields: Vec<_> = variant
                .fields
                .iter()
                .filter(|(name, _)| other.is_none_or(|it| it.fields.iter().any(|it| it.0 == *name)))
                .collect();
            let newer = other.filter(|_| self.version != NEW).unwrap_or(variant);
            fields.arrange_by_key(|(name, _)| newer.fields.iter().position(|it| it.0 == *name));
            let pattern: String = fields
                .iter()
                .enumerate()
                .map(|(at, (name, _))| format!("{name}: f{at}, "))
                .collect();
            let mut each: Vec<_> = fields
                .iter()
                .enumerate()
                .map(|(at, (name, ty))| {
                    let name =
                        if variant.is_tuple { String::new() } else { put(&format!("{name}: ")) };
                    format!(
                        "{name}{{ let x = f{at}; {} }} ",
                        self.show(&resolved(self.apis[0], &ty.substitute(&bindings), 0), false)
                    )
                })
                .collect();
            let is_whole = variant.is_whole
                && other.is_none_or(|it| it.is_whole && it.fields.len() == variant.fields.len());
            each.extend((!is_whole).then(|| put("..")));
            let (name, whole) = (
                if ours.is_enum { &variant.name } else { label },
                format!("{path}{}", variant.suffix()),
            );
            let [open, close] =
                if variant.is_tuple && !fields.is_empty() { ["(", ")"] } else { [" { ", " }"] };
            let rest = match (is_numbered, each.is_empty()) {
                (true, _) => format!(
                    "{}c.text.debug(&({whole} as i128)); {}",
                    put(&format!("{NUMBER} = ")),
                    put(NUMBER)
                ),
                (_, true) => String::new(),
                _ => put(open) + &each.join(&put(", ")) + &put(close),
            };
            format!("{whole} {{ {pattern}.. }} => {{ {}{rest} }} ", put(name))
        };
        format!(
            "match x {{ {}_ => {{ {} }} }} ",
            ours.variants.iter().map(arm).collect::<String>(),
            put("(a hidden variant)")
        )
    }
}
