//! Results as text that is the same for the same content, whichever version's types hold it.

use std::collections::BTreeMap;

use super::{Code, Unit, in_version, joined};
use crate::diff::api::{Api, Form, MAPS, Own, POINTERS, SEQUENCES, Ty};

/// How one of the library's types is shown.
#[derive(Clone)]
enum View {
    Debug,
    Serde,
    /// Each with a label, and for each version an expression on `it` and its type.
    Parts(Vec<(String, [(String, Ty); 2])>),
    /// By a `match` on its variants.
    Variants,
}

pub struct Showing<'a> {
    apis: &'a [Api; 2],
    withdrawn: &'a BTreeMap<Unit, String>,
    views: Vec<(&'a String, View)>,
}

impl<'a> Showing<'a> {
    pub fn new(apis: &'a [Api; 2], withdrawn: &'a BTreeMap<Unit, String>) -> Self {
        let mut showing = Self { apis, withdrawn, views: Vec::new() };
        let mut pending: Vec<_> =
            apis[1].types.keys().filter(|key| apis[0].types.contains_key(*key)).collect();
        while let Some((place, view)) =
            pending.iter().enumerate().find_map(|(place, key)| Some((place, showing.view(key)?)))
        {
            showing.views.push((pending.remove(place), view));
        }
        showing
    }

    fn types(&self, key: &str) -> [&'a Own; 2] {
        self.apis.each_ref().map(|api| &api.types[key])
    }

    fn unit(key: &str, name: &str) -> Unit {
        Unit::Showing(key.to_owned(), name.to_owned())
    }

    /// `Debug` shows private fields, so where those have changed, what callers can see is used.
    fn view(&self, key: &str) -> Option<View> {
        let [old, new] = self.types(key);
        let stands = |name: &str| !self.withdrawn.contains_key(&Self::unit(key, name));
        let has =
            |name: &str| old.traits.contains(name) && new.traits.contains(name) && stands(name);
        let shows_address =
            ["NonNull", "* const", "* mut"].iter().any(|pointer| new.definition.contains(pointer));
        if has("Debug") && old.definition == new.definition && !shows_address {
            return Some(View::Debug);
        }
        let can_show = |own: &Own, version| {
            own.variants
                .iter()
                .flat_map(|variant| &variant.fields)
                .all(|field| self.show(&field.1, "it", version, false).is_ok())
        };
        if new.variants.iter().any(|variant| !variant.name.is_empty())
            && stands("variants")
            && can_show(old, 0)
            && can_show(new, 1)
        {
            return Some(View::Variants);
        }
        if has("Serialize") {
            return Some(View::Serde);
        }
        let mut parts = self.visible_parts(key, has("Display"));
        parts.retain(|(label, both)| {
            stands(label)
                && (0..2).all(|version| self.show(&both[version].1, "it", version, false).is_ok())
        });
        match parts.is_empty() {
            false => Some(View::Parts(parts)),
            true => has("Debug").then_some(View::Debug),
        }
    }

    /// Public fields, what `Display` gives, and what each method that only looks at it returns.
    fn visible_parts(&self, key: &str, displays: bool) -> Vec<(String, [(String, Ty); 2])> {
        let fields = self.types(key).map(|own| {
            own.variants
                .iter()
                .filter(|variant| variant.name.is_empty())
                .flat_map(|variant| &variant.fields)
        });
        let [old_fields, new_fields] = fields;
        let fields = new_fields.filter_map(|(name, new)| {
            let (_, old) = old_fields.clone().find(|field| field.0 == *name)?;
            Some((
                name.clone(),
                [old, new].map(|ty| (format!("&it.{name}"), ty.clone().reference(false))),
            ))
        });
        let text = displays
            .then(|| ("to_string()".to_owned(), [0, 1].map(|_| ("it".to_owned(), Ty::Displayed))));
        let looks = Ty::Own(key.to_owned()).reference(false);
        let methods = self.apis[1].functions.iter().filter_map(|(name, new)| {
            let both = [self.apis[0].functions.get(name)?, new];
            let is_look = both.iter().all(|it| {
                it.form == Form::Call
                    && it.obstacle.is_none()
                    && matches!(&it.parameters[..], [(_, only)] if *only == looks)
            });
            let label = format!("{}()", name.rsplit("::").next()?);
            (is_look && new.owner.as_deref() == Some(key))
                .then(|| (label, both.map(|it| (format!("{}(it)", it.path), it.output.clone()))))
        });
        fields.chain(text).chain(methods).collect()
    }

    /// Whether `Debug` shows all of it as it should be shown.
    fn is_plain(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Own(key) => {
                self.views.iter().any(|(known, view)| *known == key && matches!(view, View::Debug))
                    && self.apis[1].types[key].item.is_none()
            }
            Ty::Iterator(_) | Ty::Displayed => false,
            Ty::Other(text) => !text.starts_with('*'),
            _ => ty.parts().into_iter().all(|part| self.is_plain(part)),
        }
    }

    /// An expression for the text of `value`, or the type that can't be shown. An iterator can be
    /// run only if it `is_owned`.
    pub fn show(
        &self,
        ty: &Ty,
        value: &str,
        version: usize,
        is_owned: bool,
    ) -> Result<String, String> {
        let inner = |ty: &Ty| self.show(ty, "it", version, is_owned);
        let list = |item: &Ty, open: &str| {
            Ok(format!(
                "revisions::list({open:?}, ({value}).into_iter().map(|it| {}))",
                inner(item)?
            ))
        };
        let own_item =
            |key: &String| self.apis[version].types.get(key).and_then(|own| own.item.as_ref());
        match ty {
            _ if self.is_plain(ty) => Ok(format!("format!(\"{{:?}}\", {value})")),
            Ty::Displayed => Ok(format!("format!(\"{{:?}}\", ({value}).to_string())")),
            Ty::Reference { to, .. } => self.show(to, &format!("(&*{value})"), version, false),
            Ty::Iterator(item) if is_owned => list(item, "["),
            Ty::Slice(item) | Ty::Array(item, _) => list(item, "["),
            Ty::Tuple(parts) => {
                let names = joined((0..parts.len()).map(|at| format!("it{at}")));
                let texts = parts
                    .iter()
                    .enumerate()
                    .map(|(at, part)| self.show(part, &format!("it{at}"), version, is_owned));
                Ok(format!(
                    "{{ let ({names}) = {value}; revisions::list(\"(\", [{}]) }}",
                    joined(texts.collect::<Result<Vec<_>, _>>()?)
                ))
            }
            Ty::Standard(name, parts) => match name.as_str() {
                "Option" => Ok(format!(
                    "match {value} {{ Some(it) => format!(\"Some({{}})\", {}), None => \"None\".into() }}",
                    inner(&parts[0])?
                )),
                "Result" => Ok(format!(
                    "match {value} {{ Ok(it) => format!(\"Ok({{}})\", {}), Err(it) => format!(\"Err({{}})\", {}) }}",
                    inner(&parts[0])?,
                    inner(&parts[1])?
                )),
                name if SEQUENCES.contains(&name) => {
                    list(&parts[0], if name.ends_with("Set") { "{" } else { "[" })
                }
                name if MAPS.contains(&name) => {
                    list(&Ty::Tuple(parts.iter().take(2).cloned().collect()), "{")
                }
                "Box" if matches!(parts[0], Ty::Iterator(_) | Ty::Displayed) => {
                    self.show(&parts[0], value, version, is_owned)
                }
                name if POINTERS.contains(&name) || name == "Cow" => {
                    self.show(&parts[0], &format!("({value}).as_ref()"), version, false)
                }
                _ => Err(name.clone()),
            },
            Ty::Own(key) => match (own_item(key), self.views.iter().position(|view| view.0 == key))
            {
                (Some(item), _) if is_owned && item != ty => list(item, "["),
                (_, Some(number)) => Ok(format!("show{number}_{version}(&{value})")),
                _ => Err(key.clone()),
            },
            Ty::Other(pointer) => Err(pointer.clone()),
            _ => Err("&impl Iterator".into()),
        }
    }

    pub fn write(&self, code: &mut Code) {
        for (number, (key, view)) in self.views.iter().enumerate() {
            for (version, own) in self.types(key).into_iter().enumerate() {
                let path = in_version(&own.path, version);
                let head = format!("fn show{number}_{version}(it: &{path}) -> String {{");
                let mut add =
                    |name: &str, line: String| code.add(Some(&Self::unit(key, name)), line);
                match view {
                    View::Debug => add("Debug", format!("{head} format!(\"{{it:?}}\") }}")),
                    View::Serde => add("Serialize", format!("{head} revisions::serialized(it) }}")),
                    View::Variants => add(
                        "variants",
                        format!(
                            "{head} match it {{ {} _ => \"..\".into() }} }}",
                            self.arms(own, &path, version)
                        ),
                    ),
                    View::Parts(parts) => {
                        add(
                            &parts[0].0,
                            format!("{head} {:?}.to_owned() + &revisions::list(\"(\", [", own.name),
                        );
                        for (label, both) in parts {
                            let (value, ty) = &both[version];
                            let text = self
                                .show(
                                    ty,
                                    &format!("({})", in_version(value, version)),
                                    version,
                                    true,
                                )
                                .unwrap_or_default();
                            add(label, format!("revisions::part({label:?}, || {text}),"));
                        }
                        add(&parts[0].0, "]) }".into());
                    }
                }
            }
        }
    }

    fn arms(&self, own: &Own, path: &str, version: usize) -> String {
        let arm = |variant: &crate::diff::api::Variant| {
            let mut fields: Vec<_> = variant.fields.iter().collect();
            fields.sort_by_key(|field| &field.0);
            let pattern = joined(
                fields.iter().enumerate().map(|(at, field)| format!("{}: field{at}", field.0)),
            );
            let texts = fields.iter().enumerate().map(|(at, field)| {
                self.show(&field.1, &format!("field{at}"), version, false).unwrap_or_default()
            });
            let list = if fields.is_empty() {
                String::new()
            } else {
                format!(" + &revisions::list(\"(\", [{}])", joined(texts))
            };
            format!(
                "{path}::{} {{ {pattern} .. }} => {:?}.to_owned(){list}",
                variant.name, variant.name
            )
        };
        joined(own.variants.iter().map(arm))
    }
}
